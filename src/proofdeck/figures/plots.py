"""Draws a `plot` block."""

import math
import re
import warnings
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from proofdeck.algebra.curves import CurveError, read_curve
from proofdeck.diagnostics import Diagnostic, InputError
from proofdeck.figures import sampling, style
from proofdeck.figures.pictures import Drawing
from proofdeck.figures.plot_blocks import AxisRange, Plot, PlotText, plot_error, read_plot
from proofdeck.figures.sampling import CurveFunction, Interval
from proofdeck.model import MediaRequest

# isort: split
import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Annotation
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

_DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.2)), (0, (5, 1.4, 1, 1.4)))  # colour is never the only cue
_GREY = "#9aa1ad"
_SIDES = ((1, 1), (1, 0), (0, 1), (-1, 1), (1, -1), (-1, -1), (-1, 0), (0, -1))  # of a point
_FORMULA = re.compile(r"(?<!\\)\$(\S(?:.*?\S)??)\$(?![0-9])")
_LARGEST = 1e150  # matplotlib squares coordinates
# matplotlib reads a part of TeX only.
_LABEL_SPELLINGS = {
    r"\\[lr]?vert(?![A-Za-z])": "|",
    r"\\[tdc]?frac\s*(\w)\s*(\w)": r"\\frac{\1}{\2}",
    r"(?<![{^])\\[tc]?frac": r"\\dfrac",
    r"\\begin\{cases\}": r"\\{",
    r"\\end\{cases\}": r"\\}",
    r"\\\\": r";\\ ",
    r",?\s*&": r",\\ ",
    r"\\sqrt\s*(\w)": r"\\sqrt{\1}",
    r"\\([lg]e)(?![A-Za-z])": r"\\\1q",
    r"\\operatorname\*": r"\\operatorname",
    r"\\(?:[bB]igg?[lrm]?|displaystyle|limits)(?![A-Za-z])": " ",
}


def draw_plot(request: MediaRequest) -> Drawing | list[Diagnostic]:
    style.reset()
    try:
        with warnings.catch_warnings(action="ignore"):
            figure = plot_figure(read_plot(request.source, request.span))
            return Drawing(style.to_png([style.photograph(figure)]), {})
    except InputError as error:
        return list(error.diagnostics)


class _Scale(NamedTuple):
    """Curves are sampled by their places on the paper, so that a log axis is as smooth."""

    is_log: bool

    def place(self, value: float) -> float:
        return value if not self.is_log else math.log10(value) if value > 0 else math.nan

    def value(self, place: float) -> float:
        return float(10 ** min(place, 300)) if self.is_log else place


def plot_figure(plot: Plot) -> Figure:
    x, y = _Scale(plot.across.is_log), _Scale(bool(plot.up and plot.up.is_log))
    across = _interval(plot.across, x)
    functions, extents = _read_curves(plot, across, x, y)
    marks = [(x.place(_bound(one.x)), y.place(_bound(one.y))) for one in plot.marks]
    up = sampling.view_of(
        extents + [(height, height) for _, height in marks if math.isfinite(height)]
    )
    up = _interval(plot.up, y, up) if plot.up else up

    figure = Figure()
    axes = figure.subplots()
    axes.set(xscale="log" if x.is_log else "linear", yscale="log" if y.is_log else "linear")
    axes.set(xlim=[*map(x.value, across)], ylim=[*map(y.value, up)])
    axes.set_xlabel(_words(plot.across.label, plot.across.name) or _label(plot.across.name.tex))
    axes.grid()
    for axis, scale, draw_zero in (axes.yaxis, y, axes.axhline), (axes.xaxis, x, axes.axvline):
        if scale.is_log:
            axis.grid(True, "minor", alpha=0.4)
        else:
            draw_zero(0, color=_GREY, linewidth=0.8, zorder=1)
    if not x.is_log:
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=(1, 2, 5)))
        if r"\pi" in plot.across.low.tex + plot.across.high.tex:
            _mark_multiples_of_pi(axes.xaxis, across)

    names = [curve.name for curve in plot.curves]
    for index, (curve, function) in enumerate(zip(plot.curves, functions, strict=True)):
        # A curve with a name of its own goes by it, which also keeps its formula off a question.
        unique = names.count(curve.name) == 1 and curve.name != "y"
        label = _label(curve.name if unique else f"{curve.name} = {curve.formula.tex}")
        xs, ys = zip(*sampling.trace(function, across, up), strict=True)
        dashes = _DASHES[index % len(_DASHES)]
        axes.plot([*map(x.value, xs)], [*map(y.value, ys)], label=label, linestyle=dashes)
    for mark, (left, height) in zip(plot.marks, marks, strict=True):
        if not (across[0] <= left <= across[1] and up[0] <= height <= up[1]):
            message = "this point is outside the plot"
            raise InputError(plot_error(mark.x.span, message, "widen the range"))
        _draw_mark(axes, x.value(left), y.value(height), _words(mark.label, mark.x))
    if plot.up and plot.up.label:
        axes.set_ylabel(_words(plot.up.label, plot.up.name))
    elif len(set(names)) == 1:
        axes.set_ylabel(_label(names[0]))
    if len(names) > 1:
        _add_legend(figure)
    return figure


def _draw_mark(axes: Axes, x: float, y: float, label: str) -> None:
    """With lines to the axes, by which it is read. Its label goes where it covers the least."""
    left, bottom = axes.get_xlim()[0], axes.get_ylim()[0]
    ink = np.vstack(
        [
            axes.transData.transform(np.array(line.get_xydata()))
            for line in axes.lines
            if line.get_transform() is axes.transData
        ]
    )
    axes.plot([left, x, x], [y, y, bottom], color=_GREY, linewidth=0.9, linestyle=":", zorder=1.5)
    axes.plot(x, y, "o", color=rcParams["text.color"], markersize=5, clip_on=False, zorder=3)

    def written(side: tuple[int, int], distance: int) -> Annotation:
        across, up = ("center", "left", "right")[side[0]], ("center", "bottom", "top")[side[1]]
        offset = (distance * side[0], distance * side[1])
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}  # over the grid
        return axes.annotate(
            label,
            (x, y),
            offset,
            textcoords="offset points",
            ha=across,
            va=up,
            bbox=paper,
            zorder=1.8,
        )

    def cost(place: tuple[tuple[int, int], int]) -> tuple[int, int]:
        text = written(*place)
        box = text.get_window_extent()
        text.remove()
        return -axes.bbox.count_contains(box.corners()), box.padded(2).count_contains(ink)

    if label:
        written(*min(((side, distance) for distance in (6, 16, 26) for side in _SIDES), key=cost))


def _read_curves(
    plot: Plot, across: Interval, x: _Scale, y: _Scale
) -> tuple[list[CurveFunction], list[Interval]]:
    functions, extents = [], []
    problems: list[Diagnostic] = []
    variable = plot.across.name.tex

    def on_paper(function: CurveFunction) -> CurveFunction:
        return lambda place: y.place(function(x.value(place)))

    for _, formula in plot.curves:
        try:
            function = on_paper(_read(formula, variable))
        except InputError as error:
            problems += error.diagnostics
            continue
        if extent := sampling.visible_values(function, across):
            functions.append(function)
            extents.append(extent)
        else:
            kind, (low, high) = "positive" if y.is_log else "real", map(x.value, across)
            message = f"this curve has no {kind} value for `{variable}` from {low:g} to {high:g}"
            problems.append(plot_error(formula.span, message, "change the range, or the formula"))
    if problems:
        raise InputError(*problems)
    return functions, extents


def _read(piece: PlotText, variable: str) -> CurveFunction:
    try:
        function = read_curve(piece.tex, variable)
    except CurveError as error:
        hint = rf"a curve is made of `{variable}`, numbers, and functions such as `\sin`"
        raise InputError(plot_error(piece.span, str(error), hint)) from None
    first_defined = math.nan

    @cache
    def curve(x: float) -> float:
        nonlocal first_defined
        y = function(x)
        if math.isnan(first_defined):
            first_defined = x if math.isfinite(y) else math.nan
        # A function that has run out of work is nan everywhere, which must not pass for a gap.
        elif math.isnan(y) and math.isnan(function(first_defined)):
            message = "this curve is too much work to compute"
            raise InputError(plot_error(piece.span, message, "draw it with a script"))
        return y if abs(y) < _LARGEST else math.nan

    return curve


def _interval(range_: AxisRange, scale: _Scale, automatic: Interval | None = None) -> Interval:
    low, high = (
        automatic[end] if automatic and not bound.tex else scale.place(_bound(bound))
        for end, bound in enumerate((range_.low, range_.high))
    )
    if math.isnan(low + high):
        message = "a log axis has only positive numbers"
        raise InputError(plot_error(range_.low.span, message, "start it at 0.1, say"))
    if high - low <= max(abs(low), abs(high), 1e-100) * 1e-9:
        message = f"this range, from {scale.value(low):g} to {scale.value(high):g}, is empty"
        raise InputError(plot_error(range_.low.span, message, "put the smaller number first"))
    return low, high


def _bound(piece: PlotText) -> float:
    try:
        value = float(piece.tex)  # as a formula, 1e-3 would be e minus 3
    except ValueError:
        try:
            # With no value for the variable, only a constant comes to a number.
            value = read_curve(piece.tex, "x")(math.nan)
        except CurveError:
            value = math.nan
    if not abs(value) < _LARGEST:
        message = f"`{piece.tex}` is not a finite number" if piece.tex else "a bound is missing"
        hint = r"a range looks like `x : -3 .. 3` or `x : 0 .. 2\pi`"
        raise InputError(plot_error(piece.span, message, hint))
    return value


def _add_legend(figure: Figure) -> None:
    """Above the axes, where it hides nothing, in as many columns as fit."""
    for columns in range(min(len(figure.axes[0].get_legend_handles_labels()[0]), 4), 0, -1):
        legend = figure.legend(loc="outside upper center", ncols=columns, borderaxespad=0)
        box = legend.get_window_extent()
        if box.width <= figure.bbox.width or columns == 1:
            break
        legend.remove()
    width, height = figure.get_size_inches()
    figure.set_size_inches(max(width, box.width / figure.dpi), height + box.height / figure.dpi)


def _mark_multiples_of_pi(axis: Axis, across: Interval) -> None:
    def name(x: float, _: int) -> str:
        times, over = Fraction(x / math.pi).limit_denominator(1024).as_integer_ratio()
        top = {0: "0", 1: r"\pi", -1: r"-\pi"}.get(times, rf"{times}\pi")
        return f"${top}/{over}$" if over > 1 else f"${top}$"

    half_turns = (across[1] - across[0]) / math.pi
    axis.set_major_locator(MultipleLocator(math.pi * 2 ** math.ceil(math.log2(half_turns / 6))))
    axis.set_major_formatter(FuncFormatter(name))


def _words(label: str, place: PlotText) -> str:
    """A label, whose formulas are between dollars."""
    runs = _FORMULA.split(label)
    font = get_font(findfont(FontProperties()))
    if lacking := [letter for letter in "".join(runs[::2]) if not font.get_char_index(ord(letter))]:
        message = f"the figures' font has no `{lacking[0]}`"
        raise InputError(plot_error(place.span, message, "name it in the card's text instead"))
    runs[::2] = (re.sub(r"\\?\$", r"\\$", run).replace("{,}", ",") for run in runs[::2])
    runs[1::2] = map(_label, runs[1::2])
    return "".join(runs)


def _label(tex: str) -> str:
    """`tex` typeset if matplotlib can, and otherwise as it was typed."""
    label = f"${tex}$"
    for pattern, spelling in _LABEL_SPELLINGS.items():
        label = re.sub(pattern, spelling, label)
    try:
        MathTextParser("path").parse(label)
    except (ValueError, RecursionError):
        return (tex if len(tex) <= 40 else tex[:39] + "…").replace("$", r"\$")
    return label
