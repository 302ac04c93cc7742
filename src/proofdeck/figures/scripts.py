"""Runs a figure script. It changes the process for good, so each script gets one of its own."""

import itertools
import os
import random
import runpy
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.figures import style
from proofdeck.figures.inputs import Inputs
from proofdeck.figures.labels import Box, Labels, masks_of
from proofdeck.figures.pictures import Drawing
from proofdeck.model import MediaRequest

# isort: split
import matplotlib
import numpy.random
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image


class _OutOfTime(BaseException):
    """Not an Exception, which the script might catch."""


def run_script(root: Path, request: MediaRequest, seconds: float) -> Drawing | list[Diagnostic]:
    script = root / request.source
    style.reset()
    _seed_everything()
    camera = _Camera()
    inputs = Inputs(root)
    try:
        _isolate(script, seconds)
        sys.addaudithook(inputs.audit)
        if photographs := camera.finish(_run(script)):
            content = style.to_png([picture for picture, _ in photographs])
            return Drawing(content, inputs.states, masks_of(photographs))
    except BaseException as error:
        return [_explain(error, request, inputs, seconds)]
    finally:
        _set_alarm(0)
    message = f"`{request.source}` draws no figure"
    hint = "draw with matplotlib, as in `plt.plot(x, y)`, and call any function that does so"
    return [Diagnostic("no-figure", Span(request.source), message, hint)]


def _run(script: Path) -> dict[str, object]:
    """Returns the script's variables."""
    try:
        return runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
        return {}


def _isolate(script: Path, seconds: float) -> None:
    """Sets the scene as `python script.py` would in the script's folder, but without a voice."""
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    os.dup2(sys.stdout.fileno(), 1)
    os.dup2(sys.stdout.fileno(), 2)
    os.chdir(script.parent)
    sys.argv = [str(script)]
    sys.path.insert(0, str(script.parent))
    sys.dont_write_bytecode = True
    _set_alarm(seconds)


def _set_alarm(seconds: float) -> None:
    def ring(*_: object) -> NoReturn:
        raise _OutOfTime

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _seed_everything() -> None:
    random.seed(0)
    numpy.random.seed(0)
    # Where `default_rng()` gets its entropy. Each generator still has a stream of its own.
    seeds = itertools.count()
    vars(numpy.random.bit_generator)["randbits"] = lambda _: next(seeds)


class _Camera:
    """Takes the place of windows and files: keeps each figure that is shown, saved or left open."""

    def __init__(self) -> None:
        self._pictures: dict[object, tuple[Image.Image, list[Box]]] = {}
        self._labels = Labels()
        for owner, name, stand_in in (
            (
                Figure,
                "savefig",
                lambda figure, *_, **how: self._take(figure, how.get("bbox_inches")),
            ),
            (Figure, "show", lambda figure, *_, **__: self._take(figure)),
            (pyplot, "show", lambda *_, **__: self._take_open_figures()),
            # The style's own layout does this job, and the two clash over colour bars.
            (Figure, "tight_layout", lambda *_, **__: None),
            (matplotlib, "use", lambda *_, **__: None),
        ):
            setattr(owner, name, stand_in)

    def finish(self, variables: dict[str, object]) -> list[tuple[Image.Image, list[Box]]]:
        self._take_open_figures()
        if not self._pictures:  # it may have done without pyplot, or closed its figure
            for value in variables.values():
                if isinstance(value, Figure):
                    self._take(value)
        return list(self._pictures.values())

    def _take_open_figures(self) -> None:
        for number in pyplot.get_fignums():
            self._take(pyplot.figure(number))

    def _take(self, figure: Figure, box: object = None) -> None:
        # A figure that was cleared and drawn on again has new contents, and counts as another.
        contents = figure.get_children()[1:]
        if contents:
            key = (figure.axes or contents)[0]
            if figure.stale or key not in self._pictures:
                self._labels.take()  # those of the script's own draws
                picture = style.photograph(figure, tight=box == "tight")
                self._pictures[key] = picture, self._labels.take()
                figure.stale = False


def _explain(
    error: BaseException, request: MediaRequest, inputs: Inputs, seconds: float
) -> Diagnostic:
    """The error, at the innermost line of the project's own code that led to it."""
    span = Span(request.source)
    for frame in traceback.extract_tb(error.__traceback__):
        if path := inputs.in_project(frame.filename):
            span = Span(path, frame.lineno or 1, (frame.colno or 0) + 1)
    detail = str(error)
    if isinstance(error, SyntaxError) and (path := inputs.in_project(error.filename or "")):
        span, detail = Span(path, error.lineno or 1, error.offset or 1), error.msg
    elif isinstance(error, ValueError) and detail.startswith("\n"):
        span = _find_label(detail, inputs.root, request.source) or span

    hint = f"the card at {request.span} shows this figure"
    if isinstance(error, _OutOfTime):
        message = f"the script was still running here after {seconds:g} seconds"
        return Diagnostic("figure-timeout", span, message, "make it do less work")
    if isinstance(error, ModuleNotFoundError):
        hint = "install it beside proofdeck; numpy, sympy and matplotlib are always there"
    elif isinstance(error, FileNotFoundError):
        hint = "a relative path starts from the script's own folder"
    detail = " ".join(detail.replace(f"{inputs.root}{os.sep}", "").split())[:400]
    message = f"{type(error).__name__}: {detail}".removesuffix(": ")
    return Diagnostic("script", span, message, hint)


def _find_label(complaint: str, root: Path, script: str) -> Span | None:
    """A label's TeX is read only when it is drawn, long after its line. The complaint quotes it."""
    text = (root / script).read_text(encoding="utf-8", errors="replace")
    offset = text.find(complaint.split("\n")[1])
    return Span(script).advanced(text, offset) if offset > 0 else None
