"""A formula in one variable as a function, for plotting."""

import math
from collections.abc import Callable

from mpmath import mp

from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.core.errors import FormulaError, OutOfSteps
from proofdeck.algebra.core.numbers import Undefined, real
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import label

_BITS = 80
_MAX_STEPS = 2_000_000  # for all the points of one curve


class CurveError(Exception):
    """The formula is not a curve."""


def read_curve(tex: str, variable: str) -> Callable[[float], float]:
    """The function gives nan where the formula is undefined, or where the work runs out."""
    try:
        name = label(parse(tokenize(variable), lambda name, stem: False))
        function = Numeric(tokenize(tex), [name], (), Budget(_MAX_STEPS))
    except FormulaError as error:
        raise CurveError(error.message) from None
    if others := [other.strip("() ") for other in function.parameters]:
        raise CurveError(f"`{others[0]}` has no value; a curve can depend only on `{variable}`")
    if function.term.shape or function.term.op in (Op.COMPARE, Op.AND):
        raise CurveError("a curve has to be a single number, not a list or a relation")

    def curve(x: float) -> float:
        with mp.workprec(_BITS):
            try:
                value = function(mp.mpf(float(x)))
                return math.nan if value is None else float(real(value))
            except (Undefined, OutOfSteps, OverflowError):
                return math.nan

    return curve
