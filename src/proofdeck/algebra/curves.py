"""A formula in one variable as a function, for plotting."""

import math
from collections.abc import Callable

from mpmath import mp

from proofdeck.algebra.check.rules import FullElaborator
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import FormulaError, OutOfSteps
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.numbers import Inconclusive, Undefined, real
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.refute.evaluator import Budget
from proofdeck.algebra.refute.points import Point
from proofdeck.algebra.refute.rules import FullEvaluator
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import label

_BITS = 80
_MAX_STEPS = 2_000_000  # for all the points of one curve
_NOT_NUMBERS = (Op.ANTIDERIVATIVE, Op.EXPECT, Op.OUTCOMES, Op.RANDOM)


class CurveError(Exception):
    """The formula is not a curve."""


def read_curve(tex: str, variable: str) -> Callable[[float], float]:
    """The function gives nan where the formula is undefined, or where the work runs out."""
    try:
        tokens = tokenize(tex)
        context = read_context([Line("let", f"{variable} : real")], tokens)
        node, name = context.parse(tokens), label(context.parse(tokenize(variable)))
        elab = FullElaborator(context, [node])
        x = elab.shapes.fresh(name)
        body = elab.scalar(node, {name: x}, "a curve")
    except FormulaError as error:
        raise CurveError(error.message) from None
    if others := sorted(other.strip("() ") for other in body.free - {x.name}):
        raise CurveError(f"`{others[0]}` has no value; a curve can depend only on `{variable}`")
    if any(part.op in _NOT_NUMBERS for part in terms.walk(body)):
        raise CurveError("this formula has no single value to plot")
    goal = Goal(body, (), elab.variables, is_complex=False)
    budget = Budget(_MAX_STEPS)

    def curve(value: float) -> float:
        with mp.workprec(_BITS):
            evaluator = FullEvaluator(goal, Point(0, "plain", [], 0), budget)
            try:
                return float(real(evaluator.at(body, x, mp.mpf(float(value)))))
            except (Undefined, Inconclusive, OutOfSteps, OverflowError):
                return math.nan

    return curve
