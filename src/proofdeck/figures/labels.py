"""Finds where matplotlib draws the text that a script wrote as `{{c1::label}}`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from proofdeck import limits
from proofdeck.figures import style  # noqa: F401  (loads matplotlib in the house style)
from proofdeck.model import Mask
from proofdeck.source.blanks import blanks_in_tex

# isort: split
from matplotlib.text import Text
from PIL import Image

_MARGIN = 0.22  # of the font's size
_BLANKS = "proofdeck_blanks"  # the attribute in which a Text keeps what it was given
_UNREAD = re.compile(r"\{c[0-9]+::")


class Box(NamedTuple):
    """In pixels from the picture's left and top."""

    number: int
    left: float
    top: float
    right: float
    bottom: float


class _Blank(NamedTuple):
    number: int
    start: int  # in the text as it is shown
    end: int


class Labels:
    """Changes matplotlib for good: a Text shows its label without the blank's syntax."""

    def __init__(self) -> None:
        self.drawn: dict[Text, list[Box]] = {}  # a layout may draw a text twice; the last counts
        set_text, draw = Text.set_text, Text.draw

        def set_plain_text(text: Text, value: object) -> None:
            shown, blanks = _parted("" if value is None else str(value))
            if blanks or shown != text.get_text():
                setattr(text, _BLANKS, blanks)
            set_text(text, shown)

        def draw_and_measure(text: Text, renderer: Any) -> None:
            draw(text, renderer)
            if getattr(text, _BLANKS, None) and text.get_visible():
                self.drawn[text] = list(_boxes(text, renderer, set_text))

        for name, stand_in in (("set_text", set_plain_text), ("draw", draw_and_measure)):
            setattr(Text, name, stand_in)

    def take(self) -> list[Box]:
        """The labels that were drawn since the last call."""
        boxes = [box for boxes in self.drawn.values() for box in boxes]
        self.drawn.clear()
        return boxes


def masks_of(photographs: Sequence[tuple[Image.Image, list[Box]]]) -> tuple[Mask, ...]:
    """In the picture that `style.to_png` makes of them."""
    width = max(picture.width for picture, _ in photographs)
    height = sum(picture.height for picture, _ in photographs)
    masks, above = [], 0
    for picture, boxes in photographs:
        beside = (width - picture.width) // 2
        for number, left, top, right, bottom in boxes:
            left, top = max(left, 0), max(top, 0)
            right, bottom = min(right, picture.width), min(bottom, picture.height)
            if left < right and top < bottom:
                corner = 100 * (beside + left) / width, 100 * (above + top) / height
                size = 100 * (right - left) / width, 100 * (bottom - top) / height
                masks.append(Mask(number, *corner, *size))
        above += picture.height
    return tuple(masks)


def _parted(text: str) -> tuple[str, list[_Blank]]:
    """The text as it is shown, and where its blanks are in that. Raises ValueError."""
    if not _UNREAD.search(text):
        return text, []
    found = blanks_in_tex(text).blanks
    cuts = sorted(
        cut for one in found for cut in ((one.start, one.body_start), (one.body_end, one.end))
    )

    def without_cuts(stop: int) -> str:
        edges = [0, *(edge for cut in cuts if cut[1] <= stop for edge in cut), stop]
        return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    shown = without_cuts(len(text))
    if _UNREAD.search(shown):
        remedy = "write {{c1::label}}, with each brace doubled in an f-string"
        raise ValueError(f"`{text}` is no whole blank: {remedy}")
    blanks = [
        _Blank(number, len(without_cuts(one.body_start)), len(without_cuts(one.body_end)))
        for one in found
        for number in one.numbers
    ]
    if not all(1 <= blank.number <= limits.CLOZE_NUMBER for blank in blanks):
        raise ValueError(f"Anki numbers blanks from 1 to {limits.CLOZE_NUMBER}")
    return shown, blanks


def _boxes(text: Text, renderer: Any, set_text: Callable[[Text, str], None]) -> Iterator[Box]:
    """A blank in level text of one line is masked alone, and any other with all of its text."""
    shown = text.get_text()
    whole = Text.get_window_extent(text, renderer)  # without an annotation's arrow
    margin = _MARGIN * renderer.points_to_pixels(text.get_fontsize())

    def width_of(part: str) -> float:
        set_text(text, part)
        width = Text.get_window_extent(text, renderer).width if part else 0.0
        set_text(text, shown)
        return width

    is_level = not text.get_rotation() and "\n" not in shown and not text.get_wrap()
    for number, start, end in getattr(text, _BLANKS):
        left, right = whole.x0, whole.x1
        if is_level and not (shown.count("$", 0, start) % 2 or shown.count("$", 0, end) % 2):
            left, right = whole.x1 - width_of(shown[start:]), whole.x0 + width_of(shown[:end])
        top, bottom = renderer.height - whole.y1, renderer.height - whole.y0
        yield Box(number, left - margin, top - margin, right + margin, bottom + margin)
