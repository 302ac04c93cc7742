import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from proofdeck.tex import mathjax
from proofdeck.tex.formula import prepare, states_relation
from proofdeck.tex.problems import MAX_LENGTH, MAX_NESTING
from proofdeck.workers import run_in_workers


def only_problem(marked):
    """The one problem of a formula in which » stands before the place that it must point at."""
    (problem,) = prepare(marked.replace("»", ""), {}).problems
    assert problem.offset == marked.index("»")
    return problem


@pytest.mark.parametrize(
    ("formula", "code", "remedy"),
    [
        (r"x + »\alpah", "unknown-command", r"did you mean `\alpha`?"),
        (r"\text{\lamda} »\lamda", "unknown-command", r"`\lambda`"),
        (r"»\alphax", "unknown-command", r"`\alpha x`"),
        (r"»\R^n", "unknown-command", r"\mathbb{R}"),
        (r"»\zzyzx", "unknown-command", "[macros]"),
        (r"a »\) b", "unknown-command", "inside another"),
        (r"»\begin{allign}a\end{allign}", "unknown-environment", "`align`"),
        (r"»\begin{tikzcd}a\end{tikzcd}", "unknown-environment", r"\begin{CD}"),
        (r"\frac{a}»{b", "unbalanced", "add `}`"),
        (r"a»} + b", "unbalanced", "remove it"),
        (r"\left( \frac{»\left[ x}{2} \right)", "unbalanced", r"\right."),
        (r"»\left( \left[ x \right]", "unbalanced", r"\right."),
        (r"x »\right)", "unbalanced", r"\left."),
        (r"x + »\begin{pmatrix} a", "unbalanced", "add it"),
        (r"\begin{pmatrix} a »\end{bmatrix}", "invalid-formula", "same name"),
        (r"1 + »\frac{a}", "missing-argument", "brace"),
        (r"{»\frac{a}} + 1", "missing-argument", "brace"),
        (r"\hat»\mathbf{x}", "missing-argument", "brace"),
        (r"a \iff \frac{1}{x^2»^3} + 1", "invalid-formula", "x^{ab}"),
        (r"𝐱 + 😀 + x_a»_b", "invalid-formula", "x_{a_b}"),
        (r"{x»^} + 1", "invalid-formula", "add the script"),
        (r"a »& b", "invalid-formula", r"\&"),
        ("a +\nb »# c", "invalid-formula", r"\#"),
        ("x»\\", "invalid-formula", r"\backslash"),
        ("x»\x01", "invalid-formula", "remove it"),
        ("x»\U000f0000", "invalid-formula", "remove it"),
        (r"x »\verb|\)|", "invalid-formula", "code"),
        (r"x »\prescript{a}{b}{c}", "invalid-formula", "{}^{a}"),
        (r"x »\href{javascript:alert(1)}{y}", "unsafe-formula", "https"),
        (r"x »\href{ JavaScript:alert(1)}{y}", "unsafe-formula", "https"),
        (r"x »\style{background:url(//example.com/a)}{y}", "unsafe-formula", "colour"),
        (r"x »\style{background:\75rl (a)}{y}", "unsafe-formula", "colour"),
        (r"x »\bbox[position:fixed]{y}", "unsafe-formula", "colour"),
        (r"x »\unicode[a;color:red]{41}", "unsafe-formula", "colour"),
        (r"x »\mmlToken{mi}[href='javascript:f']{y}", "unsafe-formula", "https"),
        (r"x »\mmlToken{mglyph}[src='a.png']{}", "unsafe-formula", "https"),
        (r"x »\mathtoolsset{centercolon}", "macro", "remove it"),
        (r"x »\require{nothing}", "macro", "remove it"),
    ],
)
def test_errors_have_a_place_and_a_remedy(formula, code, remedy):
    problem = only_problem(formula)
    assert (problem.code, problem.severity) == (code, "error")
    assert remedy in problem.hint


def test_every_unknown_command_is_reported():
    assert [problem.offset for problem in prepare(r"\foo + \baz^2^3", {}).problems] == [0, 7, 13]


@pytest.mark.parametrize(
    "formula",
    [
        "5»% of n",
        "50»%",
        r"\frac{5»%}{2}",
        r"\text{a»\_b\_c}",
        r"\text{»\textbf{x}}",
        r"\text{for»~all}",
        r"»\eqref{a}",
        r"\begin{aligned} »[a, b] &= c \end{aligned}",
    ],
)
def test_what_mathjax_garbles_is_a_warning(formula):
    problem = only_problem(formula)
    assert (problem.code, problem.severity) == ("garbled", "warning")


@pytest.mark.parametrize(
    "formula",
    [
        r"\text{5% of \{a\} for \$2}",
        r"\href{https://example.com/a%20b_(c)}{x}",
        r"\style{color:rgb(1,2,3)}{x} \bbox[yellow,5px]{y} \unicode{x41}",
        r"\ce{2H2 + O2 -> 2H2O}",
        r"\verb|50% \foo|",
        r"\begin{aligned}[t] a &= b \end{aligned}",
        r"\begin{prooftree}\AxiomC{a}\UnaryInfC{b}\end{prooftree}",
        r"\frac{1}{" * MAX_NESTING + "}" * MAX_NESTING,
    ],
)
def test_unusual_formulas_pass_unchanged(formula):
    assert prepare(formula, {})[:3] == (formula, formula, ())


def test_comments_that_are_meant_are_dropped_quietly():
    assert prepare("a +%\n% a note, with a {\nb", {})[:3] == ("a +\n\nb", "a +\n\nb", ())


def test_inner_delimiters_cannot_end_the_formula():
    assert prepare(r"\text{if \(x\)} [a\\]", {}).tex == r"\text{if $x$} [a\\ ]"


@pytest.mark.parametrize(
    "formula", ["x" * (MAX_LENGTH + 1), "{" * (MAX_NESTING + 1) + "}" * (MAX_NESTING + 1)]
)
def test_limits(formula):
    assert [problem.code for problem in prepare(formula, {}).problems] == ["formula-limit"]


def test_mathjax_recovers_from_a_formula_that_exhausts_it():
    assert mathjax.judge(r"\sqrt{" * 1500 + "}" * 1500).error == "Exhausted"
    assert mathjax.judge("after^1^2").error == "DoubleExponent"


def test_no_formula_changes_how_mathjax_reads_the_next():
    assert mathjax.judge(r"\def\leak{x}").error == "Lasting"
    assert mathjax.judge(r"\leak").unknown == [r"\leak"]


def test_mathjax_serves_threads_and_workers():
    formulas = [f"x^{n}^2" for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert {result.error for result in pool.map(mathjax.judge, formulas)} == {"DoubleExponent"}
    results = run_in_workers(mathjax.judge, ["y_1_2", "z_1_2"])
    assert [result.error for _, result in results] == ["DoubleSubscripts"] * 2


def test_plain_formulas_never_load_mathjax():
    program = r"""
import sys
from proofdeck.tex.formula import Blank, prepare
prepare(r"\bm{x}^\top ŵ \text{é}", {})
prepare("x^{{c1::2n}}", {}, [Blank(2, 8, 10, 12, (1,), None)])
sys.exit("quickjs" in sys.modules)
"""
    assert (
        subprocess.run([sys.executable, "-X", "utf8", "-"], input=program.encode()).returncode == 0
    )


@pytest.mark.parametrize(
    ("tex", "expected"),
    [("a = b", True), (r"a \le b", True), (r"\left( x \right)", False), (r"\sum_{i=1}^n i", False)],
)
def test_states_relation(tex, expected):
    assert states_relation(tex) is expected
