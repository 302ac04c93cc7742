"""A formula in one variable as a function, for plotting."""

import math
from collections.abc import Callable

from mpmath import mp

from proofdeck.algebra import terms
from proofdeck.algebra.errors import FormulaError, OutOfSteps
from proofdeck.algebra.meaning.elaboration import Elaborator
from proofdeck.algebra.meaning.givens import read_setting
from proofdeck.algebra.numeric.evaluation import Budget, Evaluator
from proofdeck.algebra.numeric.numbers import Inconclusive, Undefined, real
from proofdeck.algebra.numeric.points import Point
from proofdeck.algebra.problem import Problem
from proofdeck.algebra.reading.syntax import label
from proofdeck.algebra.reading.tokens import tokenize
from proofdeck.algebra.rulings import Line

_BITS = 80
_MAX_STEPS = 2_000_000  # for all the points of one curve
_NOT_NUMBERS = ("antiderivative", "expect", "outcomes", "random")


class CurveError(Exception):
    """The formula is not a curve."""


def read_curve(tex: str, variable: str) -> Callable[[float], float]:
    """The function gives nan where the formula is undefined, or where the work runs out."""
    try:
        tokens = tokenize(tex)
        setting = read_setting([Line("let", f"{variable} : real")], tokens)
        node, name = setting.parse(tokens), label(setting.parse(tokenize(variable)))
        meaning = Elaborator(setting, [node])
        x = meaning.shapes.fresh(name)
        body = meaning.scalar(node, {name: x}, "a curve")
    except FormulaError as error:
        raise CurveError(error.message) from None
    if others := sorted(other.strip("() ") for other in body.free - {x.name}):
        raise CurveError(f"`{others[0]}` has no value; a curve can depend only on `{variable}`")
    if any(part.op in _NOT_NUMBERS for part in terms.walk(body)):
        raise CurveError("this formula has no single value to plot")
    problem = Problem(body, (), meaning.variables, is_complex=False)
    budget = Budget(_MAX_STEPS)

    def curve(value: float) -> float:
        with mp.workprec(_BITS):
            evaluator = Evaluator(problem, Point(0, "plain", [], 0), budget)
            try:
                return float(real(evaluator.at(body, x, mp.mpf(float(value)))))
            except (Undefined, Inconclusive, OutOfSteps, OverflowError):
                return math.nan

    return curve
