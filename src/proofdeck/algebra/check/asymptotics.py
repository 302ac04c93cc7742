"""`≈`, `∼`, `+ O(x³)` and a series that trails off: claims about what is small or large."""

import itertools
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from proofdeck.algebra.check.goals import Comparison, elaborator_for, with_premises
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import ORDERS_OF_GROWTH, Context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import HIDDEN, INTEGER_DOMAINS, Elaborated, Goal
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term
from proofdeck.algebra.library.printing import Unprintable, formula
from proofdeck.algebra.refute.growth import Regime, Trend, trend
from proofdeck.algebra.syntax.ellipsis import without_dots
from proofdeck.algebra.syntax.tree import Node, Syntax, stem

_COUNTS = ("n", "N", "m", "k", "d")
_MAX_LETTERS = 5
_MAX_TERMS = 12
_MEANS = {
    "O": (Trend.VANISHES, Trend.SETTLES, Trend.WAVERS),
    "o": (Trend.VANISHES,),
    "Θ": (Trend.SETTLES,),
    "Ω": (Trend.SETTLES, Trend.GROWS),
}
_NO_REGIME = Result("skipped", "nothing says when this approximation is meant to hold")


def remainder(context: Context, side: Syntax) -> tuple[Syntax, Syntax] | None:
    """A side without its last term, and that term, if it is an O(…) or dots that hide a pattern."""
    *parts, last = side.args if side.op == Node.ADD else (side,)
    last = last.args[0] if last.op == Node.NEG else last
    is_order = (
        last.op == Node.CALL
        and stem(last.args[0]) in ORDERS_OF_GROWTH
        and context.is_free(last.args[0])
    )
    is_unknown = last.op == Node.DOTS and len(parts) > 1 and without_dots(side) == side
    rest = Syntax(Node.ADD, tuple(parts), at=side.at) if parts else Syntax(Node.NUMBER, text="0")
    return (rest, last) if is_order or is_unknown else None


def _holds(regime: Regime, words: str) -> Result:
    step = f"Where {regime.text}, {words}."
    return Result("tested", step.replace("$", "`"), assumptions=(regime.text,), steps=(step,))


def _regimes(goal: Goal, model: Term) -> list[Regime]:
    """Each letter small, near a value that the formula takes from it, or large."""
    letters = [
        p
        for p in terms.walk(model, goal.claim)
        if p.op == Op.VAR and not p.args and not p.name.startswith(HIDDEN)
    ]
    letters = [x for x in letters if goal.variables[x.name].domain != "index"][:_MAX_LETTERS]
    counts = [x for x in letters if goal.variables[x.name].domain in INTEGER_DOMAINS]
    real = [x for x in letters if x not in counts]
    centres = {x: terms.zeros(x.shape) for x in real}
    found = [Regime(f"${x.name}$ is small", {x: centres[x]}) for x in real if x.name not in _COUNTS]
    for part in terms.walk(model):
        if (
            part.op == Op.ADD
            and len(part.args) == 2
            and (x := part.args[0]) in real
            and x.name not in part.args[1].free
        ):
            centres[x] = terms.neg(part.args[1])
            with suppress(Unprintable):
                found.append(Regime(f"${x.name}$ is near {formula(centres[x])}", {x: centres[x]}))
    moved = {x: c for x, c in centres.items() if c.op == Op.NUMBER or c.op == Op.ZEROS}
    steps = {
        x: c
        for x, c in moved.items()
        if x.name.startswith((r"\Delta", r"\delta", r"\epsilon", "h", "k"))
    }
    for group in (group for group in (moved, steps) if len(group) > 1):
        found.append(
            Regime(f"${', '.join(x.name for x in group)}$ are near the point of expansion", group)
        )
    return found + [
        Regime(f"${x.name}$ is large", {x: terms.INFINITY}) for x in letters if not x.shape
    ]


def _terms_of(term: Term, regime: Regime) -> list[Term]:
    """With products multiplied out, but a small bracket such as (x − 1) left whole."""
    if term.free.isdisjoint(x.name for x in regime.centres):
        return [term]
    is_shift = (
        term.op == Op.ADD
        and len(term.args) == 2
        and regime.centres.get(term.args[0]) is terms.neg(term.args[1])
    )
    if term.op == Op.ADD and not is_shift:
        return [part for arg in term.args for part in _terms_of(arg, regime)][:_MAX_TERMS]
    if term.op == Op.MUL:
        products = itertools.product(*(_terms_of(arg, regime) for arg in term.args))
        return [terms.mul(*factors) for factors in islice(products, _MAX_TERMS)]
    return [term]


def approximately(elaborated: Elaborated, relation: str, is_lenient: bool) -> Result:
    """With `≈`, the error has to be smaller than each term that is shown."""
    goal = elaborated.goal
    left, right = goal.claim.args
    gap, misses = terms.sub(left, right), []
    is_lenient |= (
        sum(part.op in (Op.POW, Op.FUNCTION) for part in terms.walk(right) if part.free) < 2
    )  # a rule of thumb
    for regime in _regimes(goal, right):
        leading = trend(goal, gap, right, regime)
        if leading == Trend.VANISHES:
            parts = _terms_of(right, regime) if relation != r"\sim" else []
            if not regime.is_large and parts:
                parts.append(terms.sub(right, regime.at_centre(right)))
            trends = {trend(goal, gap, part, regime) for part in parts} - {Trend.UNKNOWN}
            if trends <= {Trend.VANISHES}:
                return _holds(regime, "the error is smaller than each term on the right")
            misses.append(f"where {regime.text}, the error is as large as a term that is shown")
        elif (
            leading == Trend.SETTLES
            and not is_lenient
            and all(
                trend(goal, side, ONE, regime) in (Trend.GROWS, Trend.VANISHES)
                for side in (left, right)
            )
        ):
            misses.append(f"where {regime.text}, the ratio of the sides does not tend to 1")
    if misses and not goal.has_decimals and not elaborated.doubt:
        return Result("refuted", misses[0].replace("$", "`"), "check each coefficient and sign")
    return _NO_REGIME


def roughly(elaborated: Elaborated) -> Result:
    """Two numbers, neither of which is written out in digits."""
    goal = elaborated.goal
    left, right = goal.claim.args

    def are_within(share: Fraction) -> bool:
        sizes = (terms.function("abs", term) for term in (left, right))
        room = terms.mul(terms.number(share), terms.function("max", *sizes))
        claim = terms.compare(r"\le", terms.function("abs", terms.sub(left, right)), room)
        return (
            decide(elaborated._replace(goal=goal._replace(claim=claim), is_screening=True)).verdict
            != "refuted"
        )

    if left.shape or ZERO in (left, right):
        return _NO_REGIME
    if are_within(Fraction(1, 50)):
        return Result(
            "tested", "the sides are within 2%", steps=("The sides are within 2% of each other.",)
        )
    return _NO_REGIME if are_within(Fraction(9, 10)) else Result("refuted")


def of_order(context: Context, step: Comparison, order: Syntax, neighbours: list[Syntax]) -> Result:
    """`step` is without its O(…)."""
    elab = elaborator_for(context, neighbours)
    left, right, bound = (elab.term(node, {}) for node in (step.left, step.right, order.args[1]))
    claim = elab.compare(left, "=", right, step.right.at)
    elaborated = with_premises(
        elab, terms.make(Op.AND, claim, terms.compare("=", bound, bound)), context.premises, ""
    )
    goal = elaborated.goal
    (left, right), bound = goal.claim.args[0].args, goal.claim.args[1].args[0]
    regimes = [
        r
        for r in _regimes(goal, bound)
        if not bound.free or bound.free & {x.name for x in r.centres}
    ]
    if not terms.is_zero(right):  # the remainder is the smallest term
        regimes = [r for r in regimes if trend(goal, bound, right, r) == Trend.VANISHES]
    allowed, name = _MEANS[ORDERS_OF_GROWTH[stem(order.args[0])]], f"${stem(order.args[0])}$"
    trends = [trend(goal, terms.sub(left, right), bound, regime) for regime in regimes]
    for regime, found in zip(regimes, trends, strict=True):
        if found in allowed:
            return _holds(regime, f"the rest is of the order that {name} states")
    if (
        not trends
        or Trend.UNKNOWN in trends
        or elaborated.doubt
        or (len(bound.free) > 1 and terms.is_zero(right))
    ):
        return Result("skipped", "this order of growth is not judged")
    return Result(
        "refuted",
        f"where {regimes[0].text}, the rest is not of that order".replace("$", "`"),
        "check each term, and the order",
    )
