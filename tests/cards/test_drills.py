"""Drills: what their values come to, how they are written, and what is refused."""

import html
import re
import subprocess
import sys

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REPOSITORY, report, run

from proofdeck.config import Config
from proofdeck.drills.evaluation import Calculator
from proofdeck.drills.neighbours import Filling
from proofdeck.drills.tidying import filled
from proofdeck.notes.compiling import compile_outline, outline_of
from proofdeck.notes.drills import compile_variants
from proofdeck.render.variants import variants_of

POWER = r"""## Differentiate $\val{a} x^{\val{n}}$
<!-- id: power -->

$\val{\frac{d}{dx} a x^n}$

```drill
a : 2 .. 9
n : 3, 4, 5
given a \ne n
```
"""


def compiled(text, seed=""):
    """With the heading on line 0, as a drill is worked out."""
    whole = compile_outline(outline_of(text.encode(), "a.md", Config("t", "T", False, {})), False)
    job = whole.drills[0].job
    return compile_variants(job, seed) if job else whole.moved(-1)


def card(tex, lines):
    return f"## ${tex}$\nA\n```drill\n" + lines.replace("; ", "\n") + "\n```\n"


def questions(text):
    fronts = (one.front for one in variants_of(compiled(text).notes[0]))
    return [html.unescape(re.search(r"\\\((.*)\\\)", front)[1]) for front in fronts]


VALUES = [
    (r"\frac{d}{dx} a x^n", "a : 1; n : 2", "2x"),
    (r"\frac{d}{dx} (a x + 1)^3", "a : 2", "6(2x + 1)^{2}"),
    (r"\frac{d}{dx} \frac{a x + 3}{x + 1}", "a : 2", r"-\frac{1}{(x + 1)^{2}}"),
    (r"\frac{d}{dx} x \sin(a x)", "a : 2", r"2x\cos(2x) + \sin(2x)"),
    (r"\frac{\partial}{\partial w} (t - w x)^2", "t : 3; x : 2; w : 1", "-4"),
    (r"\nabla (a x^2 + x y)", "a : 2", r"\begin{pmatrix} 4x + y \\ x \end{pmatrix}"),
    (r"\int \frac{a}{x} dx", "a : 2", r"2\ln |x|"),
    (r"\int_0^a x^2 dx", "a : 2", r"\frac{8}{3}"),
    (r"\lim_{x \to 0} \frac{\sin a x}{x}", "a : 3", "3"),
    (r"\sum_{k=0}^\infty a^{-k}", "a : 2", "2"),
    ("y = m x + b", "m : -1; b : -3", "y = -x - 3"),
    ("(a, a^2)", "a : -2", r"\left(-2, 4\right)"),
    ("a d - b c + e", "a : 1; b : 2; c : 3; d : 4; e : 5", "3"),
    (r"\begin{bmatrix} a & 1 \\ 1 & 1 \end{bmatrix}^{-1}", "a : 3", r"\begin{bmatrix} \frac{1}{2} & -\frac{1}{2} \\ -\frac{1}{2} & \frac{3}{2} \end{bmatrix}"),
    (r"A^\top A - I", r"A : 2 \times 2 of 1", r"\begin{pmatrix} 1 & 2 \\ 2 & 1 \end{pmatrix}"),
    (r"\mu + 2 mu", "mu : 1e3 # a remark", "3000"),
    ("2t", r"t : \{1, 2\}, [1, 2]", "2, 4"),
    ("a", r"a : 1 .. 2; given a \text{ is odd}", "1"),
    (r"\int a \sqrt{x} dx", "a : 3", "2x^{3/2}"),
    (r"\operatorname{eig}(A), \operatorname{rank}(A)", "A : 2 x 2 of 3", "6, 0, 1"),
    ("t", "t : 3 of 4", "4, 4, 4"),
    (r"\bar{t} + \sum_i t_i + \operatorname{median}(t)", r"t = \begin{pmatrix} 1 \\ 2 \\ 9 \end{pmatrix}", "18"),
    (r"\sum_{j=1}^2 x_j + x_{2} + rate", "x_1 : 1; x_2 : 10; rate : 100", "121"),
    (r"\binom{3}{1} p (1 - p)^2", "p : 0.1", "0.243"),
    ("p / 0.7", "p : 0.3", r"\frac{3}{7}"),
    (r"p \pi + p x", "p : 0.5", r"0.5x + 0.5\pi"),
    (r"\sqrt{a} + \log_2 a + \sqrt[3]{-a}", "a : 8", r"1 + 2\sqrt{2}"),
    ("(a + i)(1 - i)", "a : 2", "3 - i"),
    (r"\frac{d}{dx} f", r"f : \sin x", r"\cos x"),
    ("c", r"a : 3; b : 1 .. 6; c = \sqrt{a^2 + b^2}; given c \in \mathbb{Z}", "5"),
    ("a", r"a : 1 .. 9; given a != 3 and a <= 6; given 3 \mid a", "6"),
    ("a", "a : 2 to 7 step 2; given a % 3 == 0 % a remark", "6"),
    ("a", "a : 8 .. 12; given a is prime", "11"),
    ("a", r"a : \pm 2; given a < 0", "-2"),
    ("a", r"a : 15\%", "0.15"),
    (r"\frac{b \pm \sqrt{b^2 + 12}}{2}", "b : 2", "3, -1"),
    (r"1 \mp a", "a : 0", "1"),
    (r"\frac{d}{dx} \ln(a x^2 + a)", "a : 3", r"\frac{2x}{x^{2} + 1}"),
    (r"a \cdot 10^{-19}, a \cdot 10^{23}, a \cdot 10^6", "a : 1.6", r"1.6 \times 10^{-19}, 1.6 \times 10^{23}, 1600000"),
    ("a", "a : -3..-1; given a < -2", "-3"),
    ("axyz", "a : 2", "2xyz"),
    ("|a + jb|, (a + jb)^2", "a : 3; b : 4", "5, -7 + 24j"),
    (r"\overline{z}, \overline{a + 2i}, z z^*", "a : 1; z = a - i", "1 + i, 1 - 2i, 2"),
    (r"\sum_{j=1}^2 a j", "a : 2", "6"),
    ("i + j i", "i : 2", "2 + 2j"),
    ("c, c / 300, 2 / c", "c : 3e8", r"3 \times 10^{8}, 1 \times 10^{6}, 6.67 \times 10^{-9}"),
    ("N, N / 10^{20}", r"N : 6 \times 10^{23}", r"6 \times 10^{23}, 6000"),
    ("k q^2 / r^2", "k : 8.99e9; q : 1.6e-19; r : 0.3", r"2.56 \times 10^{-27}"),
    (r"9 \times 10^9 q^2", r"a : 2; q = a \cdot 10^{-19}", r"3.6 \times 10^{-28}"),
    (r"\frac{q}{4 \pi k}", "k : 8.85e-12; q : 2e-6", "18000"),
    ("10^{-a}", "a : 2", r"\frac{1}{100}"),
    ("3p", "p : 1{,}25", "3{,}75"),
    ("3p", "p : 1{,}250", "3750"),
    ("a", "a : 1..1,5..7; given a < 2", "1"),
]  # fmt: skip


@pytest.mark.parametrize(("tex", "lines", "value"), VALUES)
def test_value(tex, lines, value):
    assert questions(card(rf"\val{{{tex}}}", lines)) == [value]


@pytest.mark.parametrize(
    ("val", "value"),
    [("[2]{a/8}", "0.13"), ("[2]{-a/8}", "-0.13"), ("[2]{a/2}", "0.50"), ("[0]{5a/2}", "3"),
     (r"[3]{\sigma(a)}", "0.731"), ("[1]{a x^2/3 + 2}", "0.3x^{2} + 2"), ("[expand]{(x+a)^2}", "x^{2} + 2x + 1"), ("[factor]{x^2-a}", "(x - 1)(x + 1)"),
     ("[2]{a - 1}", "0.00"), (r"[2]{\sqrt{3 + 2\sqrt{2}} - a - \sqrt{2}}", "0.00"), ("[2 d.p.]{a/8}", "0.13"), ("[3 s.f.]{a/8}", "0.125"), ("[3 s.f.]{2a}", "2.00"), ("[2 s.f.]{9.96a}", "10"),
     ("[2 s.f.]{1250a}", "1300"), ("[3 s.f.]{-a/7000}", r"-1.43 \times 10^{-4}"), ("[2 s.f.]{2^{30} a}", r"1.1 \times 10^{9}"),
     ("[2 s.f.]{a x / 70000}", r"1.4 \times 10^{-5}x"), (r"[2]{6.022 \cdot 3 \cdot 10^{23} a}", r"1.81 \times 10^{24}"),
     (r"[1]{\begin{pmatrix} a \\ a/99 \end{pmatrix}}", r"\begin{pmatrix} 1.0 \\ 0.0 \end{pmatrix}"), ("[2]{a/(1 + 2j)}", "0.20 - 0.40j"),
     ("[mixed]{11a/4}", r"2\frac{3}{4}"), ("[mixed]{-2.5a}", r"-2\frac{1}{2}"), ("[mixed]{a/4}", r"\frac{1}{4}"), ("[mixed]{2a}", "2"),
     (r"[degrees]{\arctan a}", r"45^\circ"), (r"[degrees]{a\pi/8}", r"22.5^\circ"), (r"[degrees, 1]{\arg(3a + 4j)}", r"53.1^\circ"),
     ("[solve]{x^2 + a x = 6}", "-3, 2"), (r"[solve]{\sqrt{x + 2a} = x}", "2"), ("[solve, 2]{2^x = 3a}", "1.58"), ("[solve]{0.4 x = a}", "2.5"),
     ("[solve y]{2y + a x = 0}", r"-\frac{x}{2}"), ("[solve]{x + y = 3, x - y = a}", "x = 2, y = 1")],
)  # fmt: skip
def test_rounding_and_forms(val, value):
    assert questions(card(rf"\val{val}", "a : 1")) == [value]


FITTED = [
    ("@x^{@} + @", "1 1 -3", "x - 3"),
    ("@x^2 + @x + @", "-1 0 5", "-x^2 + 5"),
    ("y = @x + @", "0 -1", "y = -1"),
    ("y = @x + @", "0 0", "y = 0"),
    (r"@ \cdot x + @.@y", "1 2 1", "x + 2.1y"),
    (r"\frac1@", "12", r"\frac1{12}"),
    ("x = -@", "-3", "x = 3"),
    ("@x^@", "3 0", "3"),
    ("2(x - @)^2 - @", "0 -4", "2x^2 + 4"),
    ("f(x + @)", "0", "f(x)"),
    ("@^2 - 4@@", "-3 1 -2", r"(-3)^2 - 4 \cdot 1(-2)"),
    ("{@}^2", r"\frac{1}{2}", r"\left(\frac{1}{2}\right)^2"),
    (r"\frac{@ + @ - @}{3}", "1 0 -2", r"\frac{1 + 0 - (-2)}{3}"),
    (r"@\frac{1}{2} + 1/@", "3 -2", r"3 \cdot \frac{1}{2} + 1/(-2)"),
    (r"\sin @x + \frac{d}{dx} @x^2", "-2 3", r"\sin (-2x) + \frac{d}{dx} 3x^2"),
    (r"\int_@^@ @\,dx", "0 1 1", r"\int_{0}^{1} 1\,dx"),
    (r"\left[x\right]_0^{@} + e^{-@t}", "1 -1", r"\left[x\right]_0^{1} + e^{t}"),
    (r"@\,\mathrm{m} + @\%", "1 0", r"1\,\mathrm{m} + 0\%"),
    ("2@ - @", "x+1 x+1", "2(x+1) - (x+1)"),
    (r"\text{with @ of}", "1", r"\text{with $1$ of}"),
    (r"\textcolor{red}{@}", "12", r"\textcolor{red}{12}"),
    (r"@\sqrt{2} + @\ln 3", "1 -1", r"\sqrt{2} - \ln 3"),
    ("2@x + @@x + @@x", "1 1 1 1 3", "2x + x + 3x"),
    (r"\sin @^\circ + \cos(@^{\circ})", "-60 -30", r"\sin (-60^\circ) + \cos(-30^{\circ})"),
    (r"x + \frac{@}{x} - \frac{x + @}{@}", "-2 3 1", r"x - \frac{2}{x} - (x + 3)"),
    (r"1 + \frac{@}{@}", "-2 1", r"1 + \frac{-2}{1}"),
    ("2@ = @", "3,1 6,2", "2(3,1) = 6,2"),
]


def fitted(template, values, wrap=Filling):
    texts = template.split("@")
    return [texts[0], *(one for value, text in zip(values, texts[1:], strict=True) for one in (wrap(value), text))]  # fmt: skip


@pytest.mark.parametrize(("template", "values", "tex"), FITTED)
def test_values_are_fitted_in_as_a_person_would(template, values, tex):
    assert filled(fitted(template, values.split())) == tex


SHAPES = ["# + #", "# - #", "-#", "@ #", "@(#)", r"\frac{#}{7}", "(#)^2", r"# \cdot @", "y^{#}", r"\left(#\right) @", r"\sin(#)", "|#|"]  # fmt: skip


@st.composite
def templates(draw, depth=3):
    if not depth or not draw(st.integers(0, 4)):
        return draw(st.sampled_from(["@", "@x", "@^2", "x", "@x^{@}", "2@", "@@", r"@\sqrt{x}"]))
    shape = draw(st.sampled_from(SHAPES if depth == 1 else [s for s in SHAPES if s[0] not in "|y"]))
    template = re.sub("#", lambda _: draw(templates(depth - 1)), shape)
    return re.sub(r"([-+@]) ?-", r"\1 x - ", template)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(templates(), st.data())
def test_fitting_in_never_changes_the_value(template, data):
    pool = st.sampled_from(["0", "1", "-1", "2", "-3", r"\frac{1}{2}", r"-\frac{2}{3}", "x + 1", "-x + 2", "2x"])  # fmt: skip
    values = [data.draw(pool) for _ in range(template.count("@"))]
    plain = "".join(fitted(template, values, lambda value: f"(0 + ({value}))"))
    at = {"x": Calculator({}).value("0.7", {}), "y": Calculator({}).value("1.3", {})}
    tidy, exact = (Calculator({"x": "x", "y": "y"}).value(tex, at).expr for tex in (filled(fitted(template, values)), plain))  # fmt: skip
    assert abs(sympy.N(tidy - exact)) < 1e-9 * (1 + abs(sympy.N(exact)))


@pytest.mark.parametrize(
    ("words", "tex", "shown"),
    [("Expand", "(x+a)^2", "x^{2} + 2x + 1"), ("Développer", "(x+a)^2", "x^{2} + 2x + 1"), ("Faktorisiere", "x^2+ax", "x(x + 1)"),
     ("Simplify", "(x^2-a)/(x+1)", "x - 1"), ("Combine", "x^2+ax", "x^{2} + x"), ("Find the factor in", "x^2+ax", "x^{2} + x")],
)  # fmt: skip
def test_the_answer_takes_the_form_that_the_question_asks_for(words, tex, shown):
    assert backs(drill(rf"{words} $f(\val{{a}})$", rf"$\val{{{tex}}}$", "a : 1")) == [shown]


MATRIX = r"A = \begin{pmatrix} 1 & 2 \\ 3 & 2 \end{pmatrix}"


@pytest.mark.parametrize(
    ("val", "lines", "value"),
    [("[derivative]{a x^3}", "a : 2", "6x^{2}"), ("[derivative t]{a x t^2}", "a : 0.3", "0.6tx"), (r"[second derivative]{\theta^3, a}", "a : 2", "12"),
     ("[antiderivative]{a x^2}", "a : 3", "x^{3}"), ("[integral, 2]{x^2, 0, a}", "a : 2", "2.67"), (r"[limit]{\frac{\sin a x}{x}, 0}", "a : 3", "3"),
     ("[derivative, factor]{x^3 - a x}", "a : 3", "3(x - 1)(x + 1)"), ("[critical points]{x^3 - a x}", "a : 3", "-1, 1"),
     ("[gradient]{a x y, (1, 2)}", "a : 2", r"\begin{pmatrix} 4 \\ 2 \end{pmatrix}"), ("[hessian]{a x y}", "a : 2", r"\begin{pmatrix} 0 & 2 \\ 2 & 0 \end{pmatrix}"),
     ("[divergence]{(a x y, y)}", "a : 2", "2y + 1"), ("[curl]{(a y, 0, 0)}", "a : 2", r"\begin{pmatrix} 0 \\ 0 \\ -2 \end{pmatrix}"), ("[jacobian]{(a x, x y)}", "a : 2", r"\begin{pmatrix} 2 & 0 \\ y & x \end{pmatrix}"),
     ("[cross product]{(a, 0, 0), (0, 1, 0)}", "a : 2", r"\begin{pmatrix} 0 \\ 0 \\ 2 \end{pmatrix}"),
     ("[determinant]{A}", MATRIX, "-4"), ("[eigenvalues]{A}", MATRIX, "4, -1"), ("[characteristic polynomial]{A}", MATRIX, r"\lambda^{2} - 3\lambda - 4"),
     ("[inverse]{A/4}", MATRIX, r"\begin{pmatrix} -2 & 2 \\ 3 & -1 \end{pmatrix}"), ("[row reduce]{A}", MATRIX, r"\begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}"),
     ("[partial fractions]{a/(x^2 + x)}", "a : 1", r"-\frac{1}{x + 1} + \frac{1}{x}"), ("[completed square]{a x^2 + 4x}", "a : 2", "2(x + 1)^{2} - 2"),
     ("[mean]{t}", "t : [1, 2, 9], [2, 9, 1]; variants : 1", "4"), ("[median]{a, 9, 2}", "a : 1", "2"), ("[sample variance]{t}", "t : [1, 2, 9], [2, 9, 1]; variants : 1", "19"), ("[population standard deviation]{1, a}", "a : 5", "2"),
     ("[gcd]{a, 12}", "a : 8", "4"), ("[slope]{(1, a), (3, 8)}", "a : 2", "3"), ("[angle, degrees]{(a, 0), (1, 1)}", "a : 2", r"45^\circ"), ("[conjugate]{a + 2j}", "a : 1", "1 - 2j")],
)  # fmt: skip
def test_a_task_is_worked_out(val, lines, value):
    assert questions(card(rf"\val{val}", lines)) == [value]


def test_blanks_stay_whole():
    text = card(r"\val{a} + {{c1::\val{a}}} + {{c2::\val{b}::\val{a}}} x", "a : 0; b : -1")
    assert questions(text) == ["{{c1::0}} + {{c2::(-1)::0}} x"]
    text = card(r"y = {{c1::\val{a}x + \val{b}}} = {{c2::x + \val{a}x}} {{c3::+ \val{a}}}", "a : 0; b : 2")  # fmt: skip
    assert questions(text) == ["y = {{c1::2}} = {{c2::x}} {{c3::+ 0}}"]


def test_variants_are_distinct_pass_the_filter_and_follow_the_id():
    def drawn(text, seed=""):
        return compiled(text, seed).notes[0].variants

    pairs = [re.findall(r"\d", label) for label in drawn(POWER)]
    assert len(set(map(tuple, pairs))) == 20
    assert all(a != n for a, n in pairs)
    assert drawn(POWER)[:2] == ("a = 9, n = 4", "a = 2, n = 3"), (
        "other numbers would rewrite every drill"
    )
    assert drawn(POWER.replace("Differentiate", "Find the derivative of")) == drawn(POWER)
    assert drawn(POWER) != drawn(POWER, "worksheet") != drawn(POWER.replace("id: power", "id: b"))


def test_a_small_drill_shows_every_case():
    text = card(r"\binom{\val{n}}{\val{k}}", "n : 1 .. 2; k : 1 .. n")
    assert sorted(questions(text)) == [r"\binom{1}{1}", r"\binom{2}{1}", r"\binom{2}{2}"]


def test_a_plot_may_use_the_parameters():
    text = "## Q\nA\n```plot\nf(x) = a \\tan x + \\val{2b}\nx : -a .. a\n```\n```drill\na : 1\nb : -1\n```"
    ((_, (plot,)),) = compiled(text).media
    assert plot.source == "f(x) = \\tan x - 2\nx : -1 .. 1"


@pytest.mark.parametrize(
    ("tex", "lines", "line", "words"),
    [
        (r"\val{a}", "a : 9 .. 2", 3, "empty"),
        (r"\val{a}", "a : 1 .. 9; given a > 1; given a > 10", 5, "no numbers pass"),
        (r"\val{a}", "a : 0.1 .. 0.9", 3, "needs a step"),
        (r"\val{a}", "a : 1 .. 9 by 0", 3, "above zero"),
        (r"\val{a}", "a : 1 .. b; b : 1, 2", 3, "parameters above"),
        (r"\val{a}", "a : 1, 2; a : 3", 4, "already"),
        (r"\val{a}", "a = 1 .. 3", 3, "colon"),
        (r"\val{a}", "a : [1, 3]", 3, "range or a list"),
        (r"\val{a}", "a : 1, 2; a > 1", 4, "neither"),
        (r"\val{a}", "a : 1, 2; given b > 1", 4, "`b` is no parameter"),
        (r"\val{a}", "a : 1, 2; variants : 0", 4, "from 1 to"),
        (r"\val{a}", "a : 2-9", 3, "more than one way"),
        (r"\val{a}", "a : 1 2 3", 3, "more than one way"),
        (r"\val{a}", "a : 1,500 .. 2,500", 3, "more than one way"),
        (r"\val{a}", "a : 10%, 20%", 3, "comment"),
        (r"\val{a}", "a : red, green", 3, "product of letters"),
        (r"\val{sqrt(a)}", "a : 4", 0, "product of letters"),
        (r"\val{2pi a}", "a : 4", 0, "product of letters"),
        (r"\val{a}", "", 2, "no parameter"),
        (r"\val{b}", "a : 1, 2", 0, "`b` is no parameter"),
        ("a", "a : 1, 2", 0, "nothing on this card"),
        (r"\val{1/a}", "a : 0, 1", 0, "with a = 0"),
        (r"\val{\sqrt{a}}", "a : -1, 1", 0, "no real value"),
        (r"\val{\ln a}", "a : 0", 0, "no value"),
        (r"\val{A^{-1}}", "A : 2 x 2 of 1", 0, "A = (1 1; 1 1)"),
        (r"\val{9^{9^{9^a}}}", "a : 2", 0, "too large"),
        (r"\val[round]{a}", "a : 2", 0, "number of decimals"),
        (r"\val{a}", "a : 0,5 .. 2,5", 3, "more than one way"),
        (r"\val{a}", "a : 1,5..7,5", 3, "more than one way"),
        (r"\val{a}", "a : 1,5, 2,5", 3, "more than one way"),
        (r"\val[2]{h f}", "h : 6.63e-34; f : 5e14", 0, "turns it to zero"),
        (r"\val[1]{-a x/99 + 1}", "a : 1", 0, "turns it to zero"),
        (r"\val{1000 r^{10}}", "r : 1.05", 0, "no short exact form"),
        (r"\val{w}\frac{\val{r}}{\val{d}}", "w : 2; r : 3; d : 4", 0, "mixed number or a product"),
        (r"\val[degrees]{\arctan a}", "a : 2", 0, "no exact number"),
        (r"\val[mixed]{a x}", "a : 2", 0, "real number"),
        (r"\val{\hat{a + 1}}", "a : 2", 0, "one letter"),
        (r"\val[solve]{x^2 = a}", "a : -1", 0, "no real solution"),
        (r"\val[solve]{\sin x = a}", "a : 1", 0, "cannot list"),
        (r"\val[solve]{x + y = a}", "a : 1", 0, "[solve x]"),
        (r"\val[inverse]{x + a}", "a : 1", 0, "`inverse` cannot be worked out"),
        (r"\val[radians]{a}", "a : 1", 0, "`radians` cannot be worked out"),
        (r"\val[maximum]{a - x^2}", "a : 1", 0, "`maximum` cannot be worked out"),
        (r"\val[derivative]{a s t}", "a : 1", 0, "name its variable"),
        (r"\val[variance]{a, 2}", "a : 1", 0, "[sample variance]"),
        (r"\val[complete the square]{a x^3}", "a : 1", 0, "no quadratic"),
        (r"\val[determinnt]{a}", "a : 1", 0, "did you mean `determinant`"),
        (r"\val[solve]{x + a}", "a : 1", 0, "needs an equation"),
    ],
)
def test_a_bad_drill_gets_one_error_at_its_line(tex, lines, line, words):
    (problem,) = compiled(card(tex, lines)).diagnostics
    assert (problem.code, problem.span.line, problem.severity) == ("drill", line, "error")
    assert words in problem.message


def drill(question, answer, lines, settings=""):
    block = lines.replace("; ", "\n")
    return f"## {question}\n<!-- id: d{settings} -->\n\n{answer}\n```drill\n{block}\n```\n"


def backs(text):
    whole = compiled(text)
    assert whole.diagnostics == []
    return [
        html.unescape(re.sub(r"<[^>]*>|\\[()]", "", one.back))
        for one in variants_of(whole.notes[0])
    ]


@pytest.mark.parametrize(
    ("lang", "answer", "lines", "shown"),
    [
        ("de", r"$\val{3p}$, $\val[1]{3p}$", "p : 1{,}25", "3{,}75, 3{,}8"),
        ("fr", r"$\val{p}$", "p : 1{,}250", "1{,}25"),
        ("pt-BR", r"$\val{1 \pm p}$", "p : 0.5", "1{,}5; 0{,}5"),
        ("de", r"\val{-p} Euro", "p : 0.5", "−0,5 Euro"),
        ("de", r"$0.1 + \val{p}$", "p : 0.5", "0.1 + 0.5"),
        ("de-CH", r"$\val{p}$", "p : 0.5", "0.5"),
        ("en", r"**\val{w}**: \val[1]{p} or \val{1/3}, not `\val{p}`", r"p : 2; w : \text{red wine}", r"red wine: 2.0 or \frac{1}{3}, not \val{p}"),
    ],
)  # fmt: skip
def test_values_follow_the_language_and_may_stand_in_prose(lang, answer, lines, shown):
    assert backs(drill(r"Q \val{2p}", answer, lines, f"; lang: {lang}")) == [shown]


def test_the_checker_reads_a_comma_or_a_mixed_number_as_it_was_meant(project):
    text = drill(
        r"Q $\val{p}$", r"$2 \cdot \val{p} = \val{2p} = \val[mixed]{2p}$", "p : 1.125", "; lang: de"
    )
    found = report(project({"deck.toml": "id = 't'\ncheck = true", "a.md": text}))
    assert (found["diagnostics"], [one["verdict"] for one in found["claims"]]) == ([], ["proved"])


@pytest.mark.parametrize(
    ("question", "answer", "lines", "labels"),
    [
        (r"Reduce $\frac{\val{a}}{6}$", r"$\val{a/6}$", "a : 1 .. 5", "2 3 4"),
        (r"Solve $\val{a}x = 6$", r"$x = \val{6/a}$", "a : 1 .. 3", "2 3"),
        (r"Differentiate $y = \val{a}x^2$", r"$\val{2a}x$", "a : 0 .. 2", "1 2"),
        (r"Differentiate $\val{x^a}$", r"$\val{a x^{a-1}}$", "a : 0 .. 2", "1 2"),
        ("Reduce", r"$\frac{\val{a}}{4} = {{c1::\val{a/4}}}$", "a : 1 .. 3", "2"),
        (r"Differentiate $\val{f}$", r"$\val{\frac{d}{dx} f}$", "f : 5, x, e^x", "5 x"),
        (r"Is $\val{a}$ or $\val{5 - a}$ larger?", r"$\val{\max(a, 5 - a)}$", "a : 2, 3", "2 3"),
    ],
)
def test_a_trivial_variant_is_not_drawn(question, answer, lines, labels):
    (note,) = compiled(drill(question, answer, lines)).notes
    assert sorted(label[4:] for label in note.variants) == labels.split()


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        (drill(r"Reduce $\val{a/6}$", r"$\val{a/6}$", "a : 2, 3"), "warning", "answer is its question"),
        (drill(r"Weigh $\val{m}$ kg", r"$\val[1]{m g}$", "m : 2, 3"), "error", "`g` is no parameter"),
        (drill(r"$\val{p}$", "A", "p : 1,25", "; lang: de"), "error", "one number or two"),
        (drill("Q", "```plot\ny = a x\nx : 0 .. 1\n```", "a, x : 2, 3"), "error", "both this plot's variable"),
    ],
)  # fmt: skip
def test_a_drill_that_would_mislead_is_reported(text, severity, words):
    (problem,) = compiled(text).diagnostics
    assert (problem.severity, words in problem.message) == (severity, True)


def test_a_plots_labels_are_words():
    plot = (
        "```plot\ny = a x\nlog x : 1 .. a : Größe at \\val{a} °C (%)\npoint : a, 2a : a $x²$\n```"
    )
    ((_, (request,)),) = compiled(drill("Q", plot, "a : 2")).media
    assert (
        request.source
        == "y = 2 x\nlog x : 1 .. 2: Größe at 2 °C (%)\npoint : 2, 2 \\cdot 2: a $x^{2}$"
    )


def test_a_parameter_that_the_question_lacks_is_warned_of():
    (problem,) = compiled(POWER.replace(r"x^{\val{n}}", "x^n")).diagnostics
    assert "the question is the same" in problem.message


def test_options_that_coincide_name_the_numbers():
    text = "## $\\val{a}$\n<!-- kind: choice -->\n- [x] $\\val{a^2}$\n- [ ] $\\val{2a}$\n```drill\na : 1 .. 3\n```"
    (problem,) = compiled(text).diagnostics
    assert (problem.span.line, problem.severity, problem.message[:11]) == (
        3,
        "error",
        "with a = 2,",
    )


def test_a_sound_plays_once(imported):
    text = card(r"\val{a}", "a : 1 .. 3").replace("A", r"$\val{a}$ ![](a.mp3)")
    (one,) = imported({"content/a.md": text, "content/a.mp3": "sound"})
    assert len(one.answer_av_tags()) == 1


def test_an_unchanged_drill_is_not_rewritten_or_worked_out_again(project, imported):
    (before,) = imported(POWER)
    fields, time = before.note().fields, before.note().mod
    root = project("## New\n<!-- id: new -->\nCard\n\n" + POWER)
    script = "import sys; from proofdeck.cli.main import main; main(['build', sys.argv[1]]); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, root], capture_output=True).returncode == 0
    assert run("build", root).code == 0
    after = next(one for one in imported({}) if one.id == before.id).note()
    assert (after.fields, after.mod) == (fields, time)


@pytest.mark.parametrize("page", ["drills.md", "kinds.md"])
def test_the_manuals_cards_build(project, page):
    manual = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    cards = [
        text for _, text in re.findall(r"^(`{3,4})markdown\n(## .*?)^\1$", manual, re.S | re.M)
    ]
    source = "\n".join(cards).replace("variants : 8", "variants : 1")
    pictures = dict.fromkeys(re.findall(r"media/\w+.png", source), "png")
    found = report(project({"deck.toml": "id = 't'", "content/a.md": source, **pictures}))
    assert (len(cards) > 1, found["diagnostics"]) == (True, [])


def test_a_wrong_template_fails_the_build_and_names_the_numbers(project):
    wrong = "# T\n\n## Q $\\val{a}$\n$\\val{a}^2 = \\val{2a}$\n```drill\na : 0, 2, 3\n```"
    (problem,) = report(project({"deck.toml": "id = 't'", "a.md": wrong}))["diagnostics"]
    assert (problem["code"], problem["line"]) == ("refuted", 4)
    assert "a = 3" in problem["message"]
