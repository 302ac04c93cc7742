"""Reads the lines of a `masks` block."""

import re
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.model import Mask
from proofdeck.source.inline import InlineScanner

_LINE = re.compile(
    r"\s*+c(?P<number>[0-9]{1,9})\s*+:\s*+(?P<shape>[a-z]*+)(?P<numbers>[^:]*+)(?::(?P<label>.*))?",
    re.IGNORECASE,
)
_HIDE = re.compile(r"\s*+hide\s*+:\s*+(one|all)\s*+", re.IGNORECASE)
_PER_CENT = re.compile(r"[\s,]*+([-−+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++))\s*+%[\s,]*+")
_EXAMPLE = "a mask is left, top, width and height, as in `c1 : 10%, 20%, 30%, 15% : label`"
_SLACK = 0.05  # per cent, for numbers that were rounded


class Label(NamedTuple):
    number: int
    text: str  # scanned
    line: int


class MaskBlock(NamedTuple):
    masks: list[Mask]
    labels: list[Label]
    hides_all: bool  # else only the mask that is asked for is shut
    span: Span


def read_masks(text: str, start: Span, inline: InlineScanner) -> MaskBlock:
    masks, labels, hides_all = [], [], True
    for number, line in enumerate(text.split("\n"), start=start.line):
        span = start._replace(line=number)
        if not line.strip() or line.lstrip()[0] in "%#":
            continue
        if hide := _HIDE.fullmatch(line):
            hides_all = hide[1].lower() == "all"
        elif not (found := _LINE.fullmatch(line)):
            inline.report("mask", span, "this line is no mask", _EXAMPLE)
        else:
            try:
                masks.append(mask := _mask(found, span))
            except InputError as error:
                inline.problems += error.diagnostics
                continue
            place = span.advanced(line, max(0, found.start("label")))
            if label := inline.scan(found["label"] or "", place):
                labels.append(Label(mask.number, label, number))
    return MaskBlock(masks, labels, hides_all, start._replace(line=start.line - 1))


def _mask(found: re.Match[str], span: Span) -> Mask:
    def fault(message: str, hint: str = _EXAMPLE) -> InputError:
        return InputError(Diagnostic("mask", span, message, hint))

    number, shape = int(found["number"]), found["shape"].lower()
    if not 1 <= number <= limits.CLOZE_NUMBER:
        raise fault(f"Anki numbers masks from 1 to {limits.CLOZE_NUMBER}", "use another number")
    if shape not in ("", "ellipse", "polygon"):
        raise fault(f"`{shape}` is no shape", "write `ellipse`, `polygon`, or none for a rectangle")
    if _PER_CENT.sub("", found["numbers"]).strip():
        raise fault("each number of a mask is a share of the picture, and ends in `%`")
    values = [float(one.replace("−", "-")) for one in _PER_CENT.findall(found["numbers"])]
    if shape == "polygon":
        if len(values) < 6 or len(values) % 2:
            hint = "give each as left and top: `c1 : polygon 10% 20%, 40% 20%, 25% 50%`"
            raise fault("a polygon has three or more corners", hint)
        xs, ys = values[::2], values[1::2]
        box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
        mask = Mask(number, *box, corners=tuple(zip(xs, ys, strict=True)))
    elif len(values) == 4:
        left, top, width, height = values
        mask = Mask(number, left, top, width, height, shape == "ellipse")
    else:
        raise fault(f"this mask has {len(values)} numbers, and needs four")
    if min(mask.width, mask.height) <= 0:
        raise fault("this mask covers nothing", "give it a width and a height above 0%")
    for axis, start, size in (("across", mask.left, mask.width), ("down", mask.top, mask.height)):
        if start < -_SLACK or start + size > 100 + _SLACK:
            message = f"this mask leaves its picture: it runs from {start:g}% to {start + size:g}%"
            raise fault(f"{message} {axis}")
    return mask
