"""Reads the lines of a `plot` block."""

import re
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.tex.structure import split

MAX_CURVES = 7  # as many as the house style has colours

_RANGE = re.compile(r"\s*+([^:=]*+):(?!=)")
_DOTS = re.compile(r"\.\.++|\\l?dots\b")
_LABELLED = re.compile(r"(?!\s*[%#])[^:=]*:(?!=)[^:]*(?=:)")
_LOG = re.compile(r"\s*\\?log\s+(?=\S)")
_CALL = re.compile(r"\(([^()]+)\)$")
_EXAMPLE = "a plot has curves such as `y = x^2`, and a range such as `x : -3 .. 3`"


class PlotText(NamedTuple):
    tex: str
    span: Span


class Curve(NamedTuple):
    name: str  # the left side
    formula: PlotText


class AxisRange(NamedTuple):
    name: PlotText
    low: PlotText
    high: PlotText  # either end of the vertical range may be empty
    is_log: bool
    label: str


class Mark(NamedTuple):
    x: PlotText
    y: PlotText
    label: str


class Plot(NamedTuple):
    curves: list[Curve]
    across: AxisRange
    up: AxisRange | None
    marks: list[Mark]


def without_label(line: str) -> tuple[str, str]:
    """The rest of the line starts at its second colon."""
    end = found.end() if (found := _LABELLED.match(line)) else len(line)
    return line[:end], line[end:]


def read_plot(text: str, start: Span) -> Plot:
    """Raises InputError with every line that is wrong."""
    curves, ranges, marks, problems = [], [], [], []
    for number, whole in enumerate(text.split("\n")):
        span = Span(start.path, start.line + number, start.column)
        line, label = without_label(whole)
        if not line.strip() or line.lstrip()[0] in "%#":
            continue
        head = _RANGE.match(line)
        if head and head[1].strip() == "point":
            if mark := _mark(line, head.end(), span, label[1:].strip()):
                marks.append(mark)
            else:
                hint = "write `point : 2, 4`, and any label after a further `:`"
                problems.append(plot_error(span, "a point needs two coordinates", hint))
            continue
        if head:
            dots, log = _DOTS.search(line, head.end()), _LOG.match(head[1])
            if dots and head[1]:
                variable = head.start(1) + (log.end() if log else 0), head.end(1)
                cuts = (variable, (head.end(), dots.start()), (dots.end(), len(line)))
                first, low, high = (_piece(line, span, *cut) for cut in cuts)
                ranges.append(AxisRange(first, low, high, bool(log), label[1:].strip()))
                continue
        elif "=" in line.strip()[1:-1]:
            equals = line.index("=")
            name = line[:equals].strip(" \t$:")
            curves.append(Curve(name, _piece(line, span, equals + 1, len(line))))
            continue
        problems.append(plot_error(span, "this line is neither a curve nor a range", _EXAMPLE))
    if problems:
        raise InputError(*problems)
    if not curves:
        raise InputError(plot_error(start, "this plot has no curve", _EXAMPLE))
    if len(curves) > MAX_CURVES:
        message = f"a plot can show at most {MAX_CURVES} curves"
        raise InputError(plot_error(curves[MAX_CURVES].formula.span, message, "use two plots"))
    return Plot(curves, *_axes(curves, ranges, start), marks)


def plot_error(span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("plot", span, message, hint)


def _mark(line: str, start: int, span: Span, label: str) -> Mark | None:
    pair = _piece(line, span, start, len(line))
    for tex in (pair.tex, pair.tex.removeprefix("(").removesuffix(")")):
        if len(coordinates := split(tex, ",")) == 2:
            x, y = (PlotText(one.strip(), pair.span) for one in coordinates)
            return Mark(x, y, label)
    return None


def _axes(
    curves: list[Curve], ranges: list[AxisRange], start: Span
) -> tuple[AxisRange, AxisRange | None]:
    """A range is for the vertical axis if it is named `y`, or after a curve."""
    variables = [call[1].strip() for curve in curves if (call := _CALL.search(curve.name))]
    outputs = {name for curve in curves for name in (curve.name, curve.name.partition("(")[0])}
    if "y" not in variables and "x" not in outputs:
        outputs.add("y")
    across = [range_ for range_ in ranges if range_.name.tex not in outputs]
    up = [range_ for range_ in ranges if range_.name.tex in outputs]
    if not across:
        variable = next((name for name in variables if re.fullmatch(r"\\?\w+", name)), "x")
        message = f"this plot has no range for `{variable}`"
        raise InputError(plot_error(start, message, f"add a line such as `{variable} : -5 .. 5`"))
    for extra in (*across[1:], *up[1:]):
        message = "this axis already has a range"
        hint = "give one range for the variable, and at most one for `y`"
        raise InputError(plot_error(extra.name.span, message, hint))
    return across[0], up[0] if up else None


def _piece(line: str, span: Span, start: int, end: int) -> PlotText:
    text = line[start:end]
    indent = len(text) - len(text.lstrip(" \t$"))
    return PlotText(text.strip(" \t$"), span.advanced(line, start + indent))
