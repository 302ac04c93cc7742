"""Loads matplotlib in the house style, and turns its figures into a PNG."""

import contextlib
import io
import logging
import os
from collections.abc import Sequence
from pathlib import Path

_FOLDER = Path(__file__).parent
_WIDTH = 1350  # pixels: four to each of a phone's, and over two to each of a desktop card's
_MAX_HEIGHT = 4 * _WIDTH

# Threads would add numbers in a different order on each machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["MPLBACKEND"] = "agg"
logging.getLogger("matplotlib").setLevel(logging.ERROR)
# matplotlib reads the first matplotlibrc that it finds, and looks in the current folder first.
with contextlib.chdir(_FOLDER):
    import matplotlib
import matplotlib.pyplot  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from PIL import Image  # noqa: E402

_save = Figure.savefig  # a script's own calls are diverted


def reset() -> None:
    matplotlib.rc_file(_FOLDER / "matplotlibrc")


def warm_up() -> None:
    """Does the work that matplotlib leaves until the first figure, so that forks inherit it."""
    reset()
    figure = Figure(figsize=(4, 1))
    figure.subplots().set_title("$x^2$")
    to_png([photograph(figure)])


def photograph(figure: Figure, *, tight: bool = False) -> Image.Image:
    """The figure on white, which night mode can invert. Its size in inches only sets its shape."""
    width, height = figure.get_size_inches()
    dpi = min(_WIDTH / width, _MAX_HEIGHT / height)
    file = io.BytesIO()
    # A tight box takes in the labels that a layout of the script's own leaves outside.
    box = "tight" if tight or not figure.get_constrained_layout() else None
    with matplotlib.rc_context({"savefig.bbox": box, "savefig.transparent": False}):
        _save(figure, file, format="tiff", dpi=dpi)
    picture = Image.open(file).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def to_png(pictures: Sequence[Image.Image]) -> bytes:
    """The pictures, one under another, in a file with no date or version in it."""
    width = max(picture.width for picture in pictures)
    sheet = Image.new("RGB", (width, sum(picture.height for picture in pictures)), "white")
    top = 0
    for picture in pictures:
        sheet.paste(picture, ((width - picture.width) // 2, top))
        top += picture.height
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()
