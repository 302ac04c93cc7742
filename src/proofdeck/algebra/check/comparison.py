"""Judges one step between two expressions, by its relation."""

from collections.abc import Callable
from contextlib import suppress

from mpmath import mp

from proofdeck.algebra.check import asymptotics, rounding
from proofdeck.algebra.check.goals import Comparison, elaborate_claim
from proofdeck.algebra.check.proportion import judge_proportion
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core.errors import IllShaped, OutOfSteps, Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Elaborated
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.refute import premises
from proofdeck.algebra.refute.points import Point
from proofdeck.algebra.refute.rules import FullEvaluator
from proofdeck.algebra.refute.search import BITS
from proofdeck.algebra.syntax.tree import Node, Syntax

_Judge = Callable[[Context, Comparison, list[Syntax]], Result]


def _exact(context: Context, step: Comparison, neighbours: list[Syntax]) -> Result:
    return decide(elaborate_claim(context, [step], neighbours))


def _member(context: Context, step: Comparison, neighbours: list[Syntax]) -> Result:
    """Never refuted, since it is as often a condition as a claim."""
    if step.right.op == Node.BRACKET and not any(n.op == Node.DOTS for n in step.right.walk()):
        with suppress(IllShaped):
            if (result := _exact(context, step, neighbours)).verdict in VERIFIED:
                return result
    return Result("skipped", r"this `\in` is not judged")


def _equal(context: Context, step: Comparison, neighbours: list[Syntax]) -> Result:
    if found := asymptotics.remainder(context, step.right):
        step = step._replace(right=found[0])
        if found[1].op == Node.CALL:
            return asymptotics.of_order(context, step, found[1], neighbours)
        elaborated = elaborate_claim(context, [step], neighbours)
        result = asymptotics.approximately(elaborated, r"\approx", context.mode.is_lenient)
        if result.verdict == "skipped":
            raise Unreadable(
                "cannot tell what the dots stand for", found[1].at, r"write it with `\sum`"
            )
        return result
    plain = Comparison(rounding.without_tail(step.left), "=", rounding.without_tail(step.right))
    result = _exact(context, plain, neighbours)
    if result.verdict != "refuted" or result.is_ill_shaped:
        return result
    return rounding.to_the_digits(context, plain, neighbours, is_cut=plain != step) or result


def _approximate(context: Context, step: Comparison, neighbours: list[Syntax]) -> Result:
    """What cannot be read is skipped, since `≈` and `∼` have so many uses."""
    right = (asymptotics.remainder(context, step.right) or (step.right,))[0]
    step = step._replace(right=rounding.without_tail(right))
    is_cut = step.right != right
    try:
        elaborated = elaborate_claim(context, [step._replace(relation="=")], neighbours)
    except Unreadable as error:
        return Result("skipped", error.message)
    goal = elaborated.goal
    if goal.claim.op != Op.COMPARE:
        return Result("skipped", "an approximation with `±` is not judged")
    exact = decide(elaborated._replace(is_screening=True), suggests=False)
    if exact.verdict == "tested":
        return decide(elaborated)
    if exact.reason == "limit":
        return exact
    is_closed = all(name.startswith(HIDDEN) for name in goal.claim.free)
    if step.relation == r"\approx" and (
        rounded := rounding.to_the_digits(context, step, neighbours, is_cut)
    ):
        return rounded
    is_worked = step.relation == r"\approx" and exact.verdict == "refuted"
    if (
        is_worked
        and rounding.has_figures(step)
        and step.right.text != "0"
        and (is_closed or _is_fixed_ratio(elaborated))
    ):
        return exact
    if is_closed:
        result = (
            asymptotics.roughly(elaborated) if is_worked else Result("skipped", "it is not judged")
        )
        return exact if result.verdict == "refuted" else result
    return asymptotics.approximately(
        elaborated,
        step.relation,
        context.mode.is_lenient
        or (step.relation == r"\sim" and not goal.claim.free <= {"n", "N", "x"}),
    )


def _is_fixed_ratio(elaborated: Elaborated) -> bool:
    """Whether it is a number with symbols around it, as 0.63 V₀ is."""
    goal, found = elaborated.goal, list[Number]()
    with mp.workprec(BITS), suppress(OutOfSteps):
        for seed in range(6):
            point, budget = Point(seed, "plain" if seed % 2 else "fraction", [], 3), Budget(40_000)
            with suppress(Undefined, Inconclusive, ZeroDivisionError):
                if len(found) < 3 and premises.satisfy(goal, point, budget, persist=False):
                    left, right = (
                        FullEvaluator(goal, point, budget).matrix(side)[0][0]
                        for side in goal.claim.args
                    )
                    found.append(mp.convert(left) / right)
    return len(found) == 3 and all(abs(ratio - found[0]) < 1e-7 * abs(ratio) for ratio in found)


JUDGES: dict[str, _Judge] = dict.fromkeys(COMPARISONS, _exact) | {
    "=": _equal,
    r"\approx": _approximate,
    r"\sim": _approximate,
    r"\in": _member,
    r"\propto": judge_proportion,
}
