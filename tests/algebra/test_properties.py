"""Seeded random formulas. PROOFDECK_FUZZ=50 runs fifty times as many."""

import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest
import sympy
from support import SCALE

from proofdeck.algebra.check.audit import audit
from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.syntax.statements import may_state_relation
from proofdeck.model import FROM_WORST

ACCEPTED = ("proved", "tested")
X, Y = sympy.symbols("x y", real=True)
MATRIX_LINES = [Line("let", "A, B, C : matrix(n, n)")]
CLAIMS = [
    json.loads(line)
    for file in sorted((Path(__file__).parents[1] / "claims").glob("*.jsonl"))
    for line in file.read_text(encoding="utf-8").splitlines()
]


def scalar(random, depth):
    if not depth:
        return random.choice([X, X, Y, sympy.Integer(random.randint(1, 4))])
    a, b = scalar(random, depth - 1), scalar(random, random.randrange(depth))
    forms = [a + b, a - 2 * b, a * b, a / (b**2 + 1), a**2, sympy.sin(a), sympy.cos(a) * b]
    return random.choice([*forms, sympy.exp(b) + a, sympy.atan(a), sympy.sqrt(a**2 + 2)])


def latex(expr):
    return sympy.latex(expr, mul_symbol="dot")


def scalar_identity(random):
    """The left side as TeX, and the right as an expression."""
    expr = scalar(random, 3)
    if random.random() < 0.5:
        return rf"\frac{{d}}{{dx}} \left[ {latex(expr)} \right]", expr.diff(X)
    return latex(expr), random.choice([sympy.expand, sympy.together])(expr)


@pytest.mark.parametrize("seed", range(7 * SCALE))
def test_scalar_identities_pass_and_damaged_ones_fail(seed):
    random = Random(seed)
    left, right = scalar_identity(random)
    assert judge(f"0 + {left} = {latex(right)}", []).verdict in ACCEPTED
    damage = random.choice([X / 1000, sympy.Abs(Y) - Y, sympy.floor(X**2 / 9), X * Y * (X - 1)])
    assert judge(f"0 + {left} = {latex(right + damage)}", []).verdict == "refuted"


def matrix(random, depth):
    """TeX for a matrix, TeX for its transpose by the rules, and its value at fixed 3×3 matrices."""
    if not depth:
        name = random.choice("ABC")
        return name, name + "^T", np.random.default_rng(ord(name)).normal(size=(3, 3))
    (a, at, x), (b, bt, y) = matrix(random, depth - 1), matrix(random, random.randrange(depth))
    return random.choice(
        [
            (f"({a} + {b})", f"({bt} + {at})", x + y),
            (f"({a} {b})", f"({bt} {at})", x @ y),
            (f"({a})^T", a, x.T),
            (rf"(\mathrm{{tr}}({b}) {a})", rf"(\mathrm{{tr}}({bt}) {at})", np.trace(y) * x),
        ]
    )


@pytest.mark.parametrize("seed", range(5 * SCALE))
def test_matrix_identities_are_proved_and_damaged_ones_refuted(seed):
    random = Random(seed)
    (a, transposed, x), (b, _, y) = matrix(random, 3), matrix(random, 2)
    assert judge(f"({a})^T = {transposed}", MATRIX_LINES).verdict == "proved"
    expected = "proved" if np.allclose(x @ y, y @ x) else "refuted"
    assert judge(f"({a})({b}) = ({b})({a})", MATRIX_LINES).verdict == expected


def mangled(random, tex, donor):
    pieces, spare = (re.findall(r"\\[a-zA-Z]+ ?|\\.|.", text) for text in (tex, donor))
    for _ in range(random.randint(1, 3)):
        place, start = random.randrange(len(pieces) + 1), random.randrange(len(spare))
        pieces[place : place + random.randrange(3)] = spare[start : start + random.randrange(3)]
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_mangled_formulas_get_a_verdict(seed):
    random = Random(seed)
    for _ in range(25):
        claim, donor = random.choice(CLAIMS), random.choice(CLAIMS)["claim"]
        lines = [Line("let", f"{name} : {kind}") for name, kind in claim["symbols"].items()]
        lines += [Line("given", premise) for premise in claim["given"]]
        if lines and random.random() < 0.3:
            place = random.randrange(len(lines))
            lines[place] = lines[place]._replace(tex=mangled(random, lines[place].tex, donor))
            assert all(fault.message and fault.hint for fault in audit(lines)), lines
        tex = mangled(random, claim["claim"], donor)
        if may_state_relation(tex):
            assert judge(tex, lines).verdict in FROM_WORST, (tex, lines)


@pytest.mark.parametrize(
    "tex",
    [
        "x+" * 6000 + "x",
        "(" * 500 + "x" + ")" * 500,
        "{" * 500 + "x" + "}" * 500,
        r"\sin " * 500 + "x",
        r"\sqrt" * 500 + " x",
        "-" * 500 + "x",
        "x" + "!" * 500,
        "x" + "/x" * 500,
        "|" * 501 + "x",
        "9" * 5000,
        "1=" * 500 + "1",
        "9^{9^{9^{9}}} x",
        r"\sum_{i=1}^{9999} \sum_{j=1}^{9999} \sum_{k=1}^{9999} \sin(ijk)",
        r"\frac{d^{999}}{dx^{999}} e^{x^2}",
    ],
    ids=lambda tex: tex[:12],
)
def test_what_is_too_large_is_undecided(tex):
    assert judge(tex + " = 0", []).verdict == "undecided"


def test_definitions_cannot_double_without_end():
    lines = [Line("given", f"f_{{{n + 1}}}(x) = f_{{{n}}}(x) + f_{{{n}}}(2x)") for n in range(40)]
    assert judge("f_{40}(1) = 0", lines).verdict == "undecided"


def assert_told_apart(left, value):
    """The right value may be undecided, but it is never refuted, nor a wrong one accepted."""
    assert judge(f"{left} = {latex(value)}", []).verdict != "refuted"
    for wrong in (value + sympy.Rational(1, 500), 2 * value + 1):
        assert wrong == value or judge(f"{left} = {latex(wrong)}", []).verdict not in ACCEPTED


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_integrals(seed):
    random = Random(seed)
    primitive = scalar(random, 2).subs(Y, random.randint(1, 3)) + X
    low, high = sorted(random.sample(range(-2, 4), 2))
    left = rf"\int_{{{low}}}^{{{high}}} \left[ {latex(primitive.diff(X))} \right] dx"
    assert_told_apart(left, primitive.subs(X, high) - primitive.subs(X, low))


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_an_integral_over_a_pole_has_no_value(seed):
    random = Random(seed)
    pole, power = sympy.Rational(random.randint(1, 19), 10), random.choice([2, 3, 4])
    primitive = sympy.integrate((X - pole) ** -power, X)
    value = primitive.subs(X, 2) - primitive.subs(X, 0)
    left = rf"\int_0^2 \frac{{1}}{{(x - {latex(pole)})^{power}}} dx"
    assert judge(f"{left} = {latex(value)}", []).verdict not in ACCEPTED


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_limits(seed):
    random = Random(seed)
    function, at = scalar(random, 2).subs(Y, 2) + X, random.randint(0, 2)
    above = latex(function - function.subs(X, at))
    assert_told_apart(
        rf"\lim_{{x \to {at}}} \frac{{{above}}}{{x - {at}}}", function.diff(X).subs(X, at)
    )


@pytest.mark.parametrize("seed", range(2 * SCALE))
def test_sums(seed):
    random = Random(seed)
    k, shift = sympy.Symbol("k"), random.randint(1, 4)
    partial = random.choice([1 / (k + shift), k / (shift + 1) ** k, 1 / (k + shift) ** 2])
    term = sympy.factor(partial - partial.subs(k, k + 1))
    assert_told_apart(rf"\sum_{{k=1}}^\infty \left[ {latex(term)} \right]", partial.subs(k, 1))
