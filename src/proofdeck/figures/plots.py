"""Draws a `plot` block."""

import math
import re
import warnings
from fractions import Fraction
from functools import cache

from proofdeck.algebra.curves import CurveError, read_curve
from proofdeck.diagnostics import Diagnostic, InputError
from proofdeck.figures import sampling, style
from proofdeck.figures.pictures import Drawing
from proofdeck.figures.plot_blocks import AxisRange, Plot, PlotText, plot_error, read_plot
from proofdeck.figures.sampling import CurveFunction, Interval
from proofdeck.model import MediaRequest

# isort: split
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

_DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.2)), (0, (5, 1.4, 1, 1.4)))  # colour is never the only cue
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


def plot_figure(plot: Plot) -> Figure:
    across = _interval(plot.across)
    functions, extents = _read_curves(plot, across)
    up = _interval(plot.up) if plot.up else sampling.view_of(extents)

    figure = Figure()
    axes = figure.subplots()
    axes.set(xlim=across, ylim=up, xlabel=_label(plot.across.name.tex))
    axes.grid()
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=(1, 2, 5)))
    axes.axhline(0, color="#9aa1ad", linewidth=0.8, zorder=1)
    axes.axvline(0, color="#9aa1ad", linewidth=0.8, zorder=1)
    if r"\pi" in plot.across.low.tex + plot.across.high.tex:
        _mark_multiples_of_pi(axes.xaxis, across)

    names = [curve.name for curve in plot.curves]
    for index, (curve, function) in enumerate(zip(plot.curves, functions, strict=True)):
        # A curve with a name of its own goes by it, which also keeps its formula off a question.
        unique = names.count(curve.name) == 1 and curve.name != "y"
        label = _label(curve.name if unique else f"{curve.name} = {curve.formula.tex}")
        xs, ys = zip(*sampling.trace(function, across, up), strict=True)
        axes.plot(xs, ys, label=label, linestyle=_DASHES[index % len(_DASHES)])
    if len(set(names)) == 1:
        axes.set_ylabel(_label(names[0]))
    if len(names) > 1:
        _add_legend(figure)
    return figure


def _read_curves(plot: Plot, across: Interval) -> tuple[list[CurveFunction], list[Interval]]:
    functions, extents = [], []
    problems: list[Diagnostic] = []
    variable = plot.across.name.tex
    for _, formula in plot.curves:
        try:
            function = _read(formula, variable)
        except InputError as error:
            problems += error.diagnostics
            continue
        if extent := sampling.visible_values(function, across):
            functions.append(function)
            extents.append(extent)
        else:
            message = (
                f"this curve has no real value for `{variable}` from {across[0]:g} to {across[1]:g}"
            )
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


def _interval(range_: AxisRange) -> Interval:
    low, high = _bound(range_.low), _bound(range_.high)
    if high - low <= max(abs(low), abs(high), 1e-100) * 1e-9:
        message = f"this range, from {low:g} to {high:g}, is empty"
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
