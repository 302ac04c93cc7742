"""How a quotient behaves as a letter becomes small or large."""

from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from mpmath import mp

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.errors import OutOfSteps
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.numbers import Inconclusive, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.refute import premises
from proofdeck.algebra.refute.evaluator import Evaluator
from proofdeck.algebra.refute.points import Point
from proofdeck.algebra.refute.rules import FullEvaluator

_STEP = terms.make(Op.BOUND, name="h#growth")
_BITS = 1200
_STEPS = 60_000
_ROUGH = (Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.OF_MATRIX)  # known to few digits
_STYLES = ("fraction", "plain", "unit", "fraction", "plain", "unit")
_ENOUGH = 3


class Trend(Enum):
    VANISHES = auto()
    SETTLES = auto()  # at a value other than 0
    WAVERS = auto()  # between bounds
    GROWS = auto()
    UNKNOWN = auto()


class Regime(NamedTuple):
    text: str
    centres: dict[Term, Term]  # what each letter tends to

    @property
    def is_large(self) -> bool:
        return terms.INFINITY in self.centres.values()

    def at_centre(self, term: Term) -> Term:
        return terms.substitute(term, {x.name: centre for x, centre in self.centres.items()})


def trend(goal: Goal, above: Term, below: Term, regime: Regime) -> Trend:
    """The same at several values of the other letters, or unknown."""
    moved = {
        x.name: _STEP if centre is terms.INFINITY else terms.add(centre, terms.mul(_STEP, x))
        for x, centre in regime.centres.items()
    }
    pair = [terms.substitute(_size(term), moved) for term in (above, below)]
    is_rough = any(part.op in _ROUGH or part is terms.INFINITY for part in terms.walk(*pair))
    if any(p.op == Op.POW and p.args[1].value.denominator > 100 for p in terms.walk(*pair)):
        return Trend.UNKNOWN  # n^0.001 overtakes log n too late to be seen
    scales = [(3, 5, 7)] if is_rough else [(16, 32, 64), (4, 7, 10)]
    if (
        regime.is_large
        and not is_rough
        and not any(p.op == Op.ADD and len(p.args) > 1 and _cancels(p) for p in terms.walk(pair[0]))
    ):
        scales.insert(0, (64, 256, 1000))
    kept = [p for p in goal.premises if p.free.isdisjoint(moved)]
    goal, found = goal._replace(premises=tuple(kept)), list[Trend]()
    with mp.workprec(112 if is_rough else _BITS), suppress(OutOfSteps):
        for seed, style in enumerate(_STYLES):
            point, budget = Point(seed, style, [], 3), Budget(_STEPS)
            with suppress(Undefined, Inconclusive):
                if len(found) < _ENOUGH and premises.satisfy(goal, point, budget, persist=False):
                    found.append(
                        _trend_at(FullEvaluator(goal, point, budget), pair, scales, regime)
                    )
    # A coefficient may happen to be zero at one point.
    kinds = set(found) - {Trend.VANISHES} or set(found)
    if is_rough and Trend.VANISHES not in kinds:
        return Trend.UNKNOWN
    return kinds.pop() if len(kinds) == 1 else Trend.UNKNOWN


def _size(term: Term) -> Term:
    return terms.power(terms.Names().inner_product(term, term), terms.HALF) if term.shape else term


def _cancels(total: Term) -> bool:
    return any(part.op == Op.MUL and part.args[0].value < 0 for part in total.args)


def _trend_at(
    evaluator: Evaluator, pair: list[Term], scales: list[tuple[int, int, int]], regime: Regime
) -> Trend:
    for exponents in scales:
        steps = [2**k if regime.is_large else mp.ldexp(1, -k) for k in exponents]
        try:
            values = [
                [abs(evaluator.at(term, _STEP, numbers.narrowed(h))) for term in pair]
                for h in steps
            ]
        except Inconclusive:
            continue
        if not all(below for _, below in values):
            raise Undefined
        if not values[-1][0]:
            return Trend.VANISHES
        first, second, third = (mp.log(mp.convert(a) / b or 1e-300, 2) for a, b in values)
        if abs(third - second) < 0.05:
            return Trend.SETTLES
        is_wavy = regime.is_large and any(p.name in ("sin", "cos") for p in terms.walk(*pair))
        if is_wavy and max(map(abs, (first, second, third))) < 8:
            return Trend.WAVERS
        if third < second - 0.4:
            return Trend.VANISHES
        return Trend.GROWS if first + 0.2 < second < third - 0.2 else Trend.UNKNOWN
    raise Inconclusive
