import math

import pytest
from support import report, write

from proofdeck.diagnostics import InputError, Span
from proofdeck.figures.plot_blocks import read_plot
from proofdeck.figures.plots import plot_figure

START = Span("a.md", 10)


def axes_of(text):
    return plot_figure(read_plot(text, START)).axes[0]


def stretches(axes):
    """The unbroken runs of the last curve, each as its first and last x."""
    runs = [[]]
    for x, y in axes.lines[-1].get_xydata():
        if math.isnan(y):
            runs.append([])
        else:
            runs[-1].append(x)
    return [(round(run[0], 3), round(run[-1], 3)) for run in runs if len(run) > 1]


@pytest.mark.parametrize(
    ("formula", "span", "expected"),
    [
        (r"\frac{1}{x}", "-2 .. 3", [(-2, 0), (0, 3)]),
        (r"\tan x", r"0 .. \pi", [(0, 1.571), (1.571, 3.142)]),
        (r"\lfloor x \rfloor", "0.5 .. 2.5", [(0.5, 1), (1, 2), (2, 2.5)]),
        (r"\sqrt{x^2 - 2}", "-3 .. 3", [(-3, -1.414), (1.414, 3)]),
        (r"\tanh(500 x)", "-1 .. 2", [(-1, 2)]),
        (r"|x|", "-1e-1 .. 1e-1", [(-0.1, 0.1)]),
    ],
)
def test_a_curve_breaks_at_poles_jumps_and_gaps_only(formula, span, expected):
    assert stretches(axes_of(f"y = {formula}\nx : {span}")) == expected


@pytest.mark.parametrize("span", ["-4.9 .. 5", "-5 .. 5", "-3 .. 5"])
@pytest.mark.parametrize(
    ("formula", "least", "most"),
    [(r"\frac{1}{x}", 1.5, 10), (r"\frac{1}{x^2}", 2, 50), ("e^{-100 x^2}", 1, 1.1), ("e^x", 148, 160), ("3", 3.1, 7)],
)  # fmt: skip
def test_the_view_holds_every_peak_but_no_pole(formula, least, most, span):
    assert least < axes_of(f"y = {formula}\nx : {span}").get_ylim()[1] < most


def test_a_log_axis_is_smooth_in_every_decade():
    axes = axes_of("G = 1/\\sqrt{1 + w^2}\nlog w : 1e-3 .. 10^5 : $\\omega$ in rad/s\nlog G : .. 2")
    xs, ys = axes.lines[-1].get_data()
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_xlabel()) == (
        "log",
        "log",
        r"$\omega$ in rad/s",
    )
    assert (*axes.get_xlim(), axes.get_ylim()[1]) == pytest.approx((1e-3, 1e5, 2))
    assert 1e-6 < axes.get_ylim()[0] < 1e-5
    assert sum(0.1 < x < 1 for x in xs) > 30
    assert ys == pytest.approx([(1 + x * x) ** -0.5 for x in xs])


def test_a_point_is_marked_and_labelled_clear_of_the_curves():
    axes = axes_of(
        "S = 2 + q\nD = 10 - q\nq : 0 .. 8\ny : 0 .. : Price ($)\npoint : (4, 2 \\cdot 3) : Equilibrium"
    )
    (label,) = axes.texts
    assert (label.get_text(), label.xy, axes.get_ylabel(), axes.get_ylim()[0]) == (
        "Equilibrium",
        (4, 6),
        r"Price (\$)",
        0,
    )
    assert axes.lines[-1].get_xydata().tolist() == [[4, 6]]
    for curve in axes.get_legend_handles_labels()[0]:
        assert not label.get_window_extent().count_contains(
            axes.transData.transform(curve.get_xydata())
        )


def test_ranges_labels_and_legend():
    axes = axes_of("% note\nf(t) = t^2\n\ny = \\lvert t \\rvert\nt : -\\pi .. 2\\pi\ny : 0..4")
    assert (axes.get_xlim(), axes.get_ylim()) == (pytest.approx((-math.pi, 2 * math.pi)), (0, 4))
    assert axes.get_xlabel() == "$t$"
    assert r"$\pi/2$" in [label.get_text() for label in axes.get_xticklabels()]
    labels = [text.get_text() for text in axes.figure.legends[0].get_texts()]
    assert labels == ["$f(t)$", "$y = | t |$"]


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("y = x", 10, 1, "x : -5 .. 5"),
        ("x : 0 .. 1", 10, 1, "no curve"),
        ("x : 0 .. 1\nx^2", 11, 1, "neither"),
        ("y = x\nx : 0 to 1", 11, 1, "neither"),
        ("y = x\nx : 1 .. 0", 11, 5, "smaller number first"),
        ("y = x\nx : 0 .. n", 11, 10, "not a finite number"),
        ("y = x\nx : 0 .. x", 11, 10, "not a finite number"),
        ("y = x\nx : 0 .. \\infty", 11, 10, "not a finite number"),
        ("y = x\nx : 0 .. 1\nt : 0 .. 1", 12, 1, "already"),
        ("x : 0 .. 1\ny = a x", 11, 5, "`a`"),
        ("x : -2 .. -1\ny = \\sqrt{x}", 11, 5, "no real value"),
        ("y = x\nx : 0 ..", 11, 9, "missing"),
        ("y = x\nlog x : 0 .. 1", 11, 9, "only positive"),
        ("y = -x\nx : 1 .. 2\nlog y : ..", 10, 5, "no positive value"),
        ("y = x\nx : 0 .. 1\npoint : 2, 1", 12, 9, "outside"),
        ("y = x\nx : 0 .. 1\npoint : 2", 12, 1, "two coordinates"),
        ("y = x\nx : 0 .. 1 : 時間", 11, 1, "font"),
        ("x : 0 .. 1" + "\ny = x" * 8, 18, 5, "at most 7"),
    ],
)
def test_errors_are_at_their_line(text, line, column, words):
    with pytest.raises(InputError) as raised:
        axes_of(text)
    (error,) = raised.value.diagnostics
    assert error.span == Span("a.md", line, column)
    assert words in error.message + error.hint


def test_plots_on_cards_need_no_flag_and_report_the_line_of_the_file(tmp_path):
    plot = "## {}\n\n```plot\nx : 0 .. π\ny = {}\n```\n\n"
    cards = (
        plot.format("Good", r"\half x²") + plot.format("Bad", "k x") + plot.format("Same", "k x")
    )
    write(tmp_path, {"deck.toml": "id = 'x'\n[macros]\nhalf = '\\frac12'", "a.md": cards})
    found = [(d["code"], d["line"]) for d in report(tmp_path)["diagnostics"]]
    assert found == [("plot", 12), ("plot", 19)]
