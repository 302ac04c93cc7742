"""The places where a formula is likeliest to fail, which chance would seldom hit."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from mpmath import mp

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.numbers import Inconclusive, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.refute.evaluator import Evaluator
from proofdeck.algebra.refute.points import Point, Value

_ARITHMETIC = (Op.NUMBER, Op.CONSTANT, Op.ADD, Op.MUL, Op.POW, Op.FUNCTION)
_SCALING = (Op.MUL, Op.POW, Op.FUNCTION)
_MAX_COEFFICIENTS = 4
_BITS = 1700  # more than any point is judged at


def edges(claim: Term) -> list[Term]:
    """The terms at whose zeros an inequality is tight, or a function has a kink or a jump."""
    found = []
    is_strict = claim.name in ("<", ">", r"\ne")
    for part in terms.walk(claim):
        if part.op in (Op.COMPARE, Op.DELTA) and (part is not claim or is_strict):
            found.append(terms.sub(*part.args))
        elif part.name in ("abs", "sign") or (part.op == Op.POW and is_strict):
            found.append(part.args[0])
        elif part.op == Op.FUNCTION and part.name in ("min", "max"):
            found.append(terms.sub(*part.args[:2]))
        elif part.op == Op.POW and part.args[0].op == Op.POW:  # as in the root of a square
            found.append(part.args[0].args[0])
    shifts = (terms.number(Fraction(n, 1000)) for n in (0, 1000, -1000, 1, -1, 0, 0, 0))
    return [terms.add(edge, shift) for shift in shifts for edge in _movable(found)][::-1]


def coefficients(claim: Term) -> list[Term]:
    """The factors and exponents, such as a − 37, at whose zeros a limit or an integral can jump."""
    products = (part for part in terms.walk(claim) if part.op in _SCALING)
    sums = dict.fromkeys(arg for part in products for arg in part.args if arg.op == Op.ADD)
    return _movable(list(sums))[:_MAX_COEFFICIENTS]


def root_of(term: Term) -> Fraction | None:
    """The zero of a line in one variable."""
    if len(term.free) != 1 or degree(term, set(term.free)) != 1:
        return None
    start, end = (
        terms.substitute(term, dict.fromkeys(term.free, x)) for x in (terms.ZERO, terms.ONE)
    )
    is_sloped = start.op == end.op == Op.NUMBER and start is not end
    return start.value / (start.value - end.value) if is_sloped else None


def _movable(found: list[Term]) -> list[Term]:
    return [
        term
        for term in found
        if term.free and not term.shape and not any("#" in name for name in term.free)
    ]


def numbers_in(goal: Goal, parts: list[Term]) -> list[Value]:
    """The numbers in a formula and their neighbours, where its behaviour is likeliest to change."""
    found: dict[Value, None] = {}
    for value in _constants(goal, parts):
        found |= {Fraction(round(abs(value) ** (1 / k))): None for k in (2, 3) if abs(value) > 20}
        for x in (value, -value, *([1 / value] if value else [])):
            found |= dict.fromkeys(
                (x, x + 1, x - 1, x + Fraction(1, 10), x - Fraction(1, 10), 2 * x, 4 * x)
            )
    if any(part is terms.PI or part.name in ("sin", "cos", "tan") for part in parts):
        with mp.workprec(_BITS):
            found |= dict.fromkeys(mp.pi * n / 4 for n in (-4, -2, 1, 2, 3, 4, 6, 8))
    if any(part is terms.E or part.name in ("log", "exp") for part in parts):
        with mp.workprec(_BITS):
            found |= dict.fromkeys((+mp.e, 1 / mp.e))
    return list(found)


def _constants(goal: Goal, parts: list[Term]) -> Iterator[Fraction]:
    """Those that are written as 10^6 or 1000π too."""
    evaluator = Evaluator(goal, Point(0, "plain", [], 0), Budget(10**6))
    for part in parts:
        if part.op == Op.NUMBER and abs(part.value) < 10**12:
            yield part.value
        elif not part.free and all(p.op in _ARITHMETIC for p in terms.walk(part)):
            with suppress(Undefined, Inconclusive):
                if 3 < numbers.magnitude(value := numbers.real(evaluator.value(part))) < 40:
                    yield Fraction(int(value))
