"""Finds each figure in the cache, or has it drawn in another process."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from proofdeck.cache import cache_key
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.figures.pictures import Drawing, state_of
from proofdeck.model import Mask, MediaRequest
from proofdeck.world import World

SECONDS = 30.0  # for one figure
_GRACE = 5.0  # a script that runs out of time first gets the chance to say at which line

Name = tuple[str, str]  # a request's kind and source


class Figure(NamedTuple):
    content: bytes
    suffix: str
    inputs: tuple[str, ...]  # the script, and every file of the project that it read
    masks: tuple[Mask, ...]
    drawn: bool  # not from the cache


def draw_figures(
    requests: Sequence[MediaRequest], world: World
) -> tuple[dict[Name, Figure], list[Diagnostic]]:
    """The figures of the scripts and plot blocks among `requests`, by kind and source."""
    diagnostics = []
    wanted: dict[Name, list[MediaRequest]] = {}
    for request in requests:
        if request.kind == "script" and not world.allow_scripts:
            message = f"`{request.source}` is a script, and scripts run only under --allow-scripts"
            hint = "read the script, and pass --allow-scripts if you trust it"
            diagnostics.append(Diagnostic("scripts-not-allowed", request.span, message, hint))
        elif request.kind != "file":
            wanted.setdefault((request.kind, request.source), []).append(request)

    figures = _from_cache(list(wanted), world)
    missing = [uses[0] for name, uses in wanted.items() if name not in figures]
    for request, result in _draw(missing, world) if missing else ():
        name = request.kind, request.source
        if isinstance(result, Drawing):
            figures[name] = _figure(result, drawn=True)
            paths = sorted(result.states)
            world.cache.put({cache_key(*name): paths, _key(name, result.states): result})
        elif request.kind == "script":
            diagnostics += result
        else:
            diagnostics += [_moved(d, request, use) for use in wanted[name] for d in result]
    in_order = {name: figures[name] for name in wanted if name in figures}
    return in_order, sorted(set(diagnostics), key=lambda problem: (problem.span, problem.message))


def _from_cache(names: list[Name], world: World) -> dict[Name, Figure]:
    """The cache holds the paths that a figure last read, and a figure for each state of them."""
    if not names:
        return {}
    state = cache(partial(state_of, world.root))
    by_key = {cache_key(*name): name for name in names}
    by_key = {
        _key(by_key[key], {path: state(path) for path in paths}): by_key[key]
        for key, paths in world.cache.get(by_key).items()
    }
    found = world.cache.get(by_key)
    return {by_key[key]: _figure(drawing, drawn=False) for key, drawing in found.items()}


def _key(name: Name, states: dict[str, str]) -> bytes:
    return cache_key(*name, ascii(sorted(states.items())))


def _figure(drawing: Drawing, *, drawn: bool) -> Figure:
    inputs = (path for path, state in drawing.states.items() if state and not path.endswith("/"))
    return Figure(drawing.content, ".png", tuple(inputs), drawing.masks, drawn)


def _moved(problem: Diagnostic, drawn: MediaRequest, copy: MediaRequest) -> Diagnostic:
    """A plot block's problem, at the same place in another block of the same text."""
    line = problem.span.line - drawn.span.line + copy.span.line
    column = problem.span.column - drawn.span.column + copy.span.column
    return problem._replace(span=Span(copy.span.path, line, column))


def _draw(
    requests: list[MediaRequest], world: World
) -> Iterator[tuple[MediaRequest, Drawing | list[Diagnostic]]]:
    from proofdeck.workers import Stopped, can_fork, core_count, run_in_workers

    if len(requests) > core_count() and can_fork():
        from proofdeck.figures import style

        style.warm_up()
    task = partial(_draw_one, world.root, SECONDS)
    done = 0
    world.progress("Drawing figures", done, len(requests))
    for kind in ("script", "plot"):
        batch = [request for request in requests if request.kind == kind]
        results = run_in_workers(task, batch, seconds=SECONDS + _GRACE, fresh=kind == "script")
        for index, result in results:
            request = batch[index]
            done += 1
            world.progress("Drawing figures", done, len(requests))
            if isinstance(result, Stopped):
                yield request, [_stopped(request, result.timed_out)]
            else:
                yield request, result


def _draw_one(root: Path, seconds: float, request: MediaRequest) -> Drawing | list[Diagnostic]:
    if request.kind == "script":
        from proofdeck.figures.scripts import run_script

        return run_script(root, request, seconds)
    from proofdeck.figures.plots import draw_plot

    return draw_plot(request)


def _stopped(request: MediaRequest, timed_out: bool) -> Diagnostic:
    what = f"`{request.source}`" if request.kind == "script" else "this plot"
    if timed_out:
        message = f"{what} took more than {SECONDS:g} seconds to draw"
        return Diagnostic("figure-timeout", request.span, message, "make it do less work")
    hint = "it may have run out of memory, or ended its own process"
    return Diagnostic("figure-crash", request.span, f"the process that draws {what} died", hint)
