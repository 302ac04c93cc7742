"""Spells the `masks` block of an occlusion."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Shape = Literal["", "ellipse", "polygon"]
Point = tuple[float, float]  # in per cent of the picture


class Outline(NamedTuple):
    number: int
    shape: Shape
    points: list[Point]  # a polygon's corners, or two corners of a box
    label: str = ""


def masks_block(outlines: Iterable[Outline], *, hides_all: bool) -> str:
    """Empty if no mask covers any of the picture."""
    lines = list(filter(None, map(_line, outlines)))
    return "\n".join(["```masks", *["hide : one"] * (not hides_all), *lines, "```"]) * bool(lines)


def _line(outline: Outline) -> str:
    points = [(_inside(x), _inside(y)) for x, y in outline.points]
    xs, ys = zip(*points, strict=True)
    box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    if not (box[2] and box[3]) or (outline.shape == "polygon" and len(points) < 3):
        return ""
    numbers = [f"{value:g}%" for value in box]
    if outline.shape == "polygon":
        numbers = [f"{x:g}% {y:g}%" for x, y in points]
    place = f"{outline.shape} {', '.join(numbers)}".strip()
    return " : ".join(filter(None, [f"c{outline.number}", place, outline.label]))


def _inside(per_cent: float) -> float:
    return round(min(100, max(0, per_cent)), 2)
