"""Looks for values at which the left side of an equation has a value and the right has none."""

from contextlib import suppress
from fractions import Fraction

from mpmath import mp

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import OutOfSteps
from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Goal
from proofdeck.algebra.core.numbers import Divergent, Inconclusive, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.refute import premises
from proofdeck.algebra.refute.counterexamples import describe_point
from proofdeck.algebra.refute.points import Point
from proofdeck.algebra.refute.rules import FullEvaluator

_STYLES = ("signed", "edge") * 8
_STEPS = 12_000
_BITS = 112
_PARTIAL = ("log", "asin", "acos", "acosh", "atanh", "root")


def find_gap(goal: Goal) -> str:
    """Such values, in words. Single points of a real letter do not count, as x = 1 in 1/(1 − x)."""
    claim = goal.claim
    if (claim.op, claim.name) != (Op.COMPARE, "=") or not _may_be_undefined(goal, claim.args[1]):
        return ""
    budget = Budget(_STEPS)
    with mp.workprec(_BITS), suppress(OutOfSteps):
        for seed, style in enumerate(_STYLES):
            point = Point(seed, style, [], 3)
            with suppress(Undefined, Inconclusive):
                if premises.satisfy(goal, point, budget, False) and _is_gap(goal, point, budget):
                    where = describe_point(FullEvaluator(goal, point, budget))
                    if _is_typical(goal, point) and _is_gap(goal, _nudged(point), budget):
                        return where
    return ""


def _may_be_undefined(goal: Goal, side: Term) -> bool:
    def is_partial(part: Term) -> bool:
        if part.op != Op.POW:
            return part.op == Op.INVERSE or (part.op == Op.FUNCTION and part.name in _PARTIAL)
        base, exponent = part.args
        kinds = (goal.variables[name].domain for name in base.free if name in goal.variables)
        is_whole = any(kind in INTEGER_DOMAINS for kind in kinds)
        return exponent.value.denominator > 1 or (exponent.value < 0 and is_whole)

    return any(part.free and is_partial(part) for part in terms.walk(side))


def _is_gap(goal: Goal, point: Point, budget: Budget) -> bool:
    evaluator = FullEvaluator(goal, point, budget)
    try:
        evaluator.value(goal.claim.args[1])
    except Divergent:
        return False
    except Undefined:
        evaluator.value(goal.claim.args[0])
        return all(map(evaluator.value, goal.premises))
    return False


def _is_typical(goal: Goal, point: Point) -> bool:
    """Nobody means a sample of one, or a matrix with one row."""
    sizes = (c for c in point.cells if "size" in premises.variable_at(goal, c).properties)
    return not point.is_solved and all(point.cells[cell] > 1 for cell in sizes)


def _nudged(point: Point) -> Point:
    for number, cell in enumerate(sorted(point.cells.keys() - point.fixed)):
        point.cells[cell] += Fraction(1 + number * number % 17, 1009)
    return point
