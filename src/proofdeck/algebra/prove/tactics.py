"""The ways to prove a claim, in the order in which they are tried.

A tactic returns None, or a function that puts its proof into steps.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import sympy

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.proof import ProofStep
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.library.printing import Unprintable, formula
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.algebra.prove.metering import metered
from proofdeck.algebra.prove.state import ProofState
from proofdeck.algebra.prove.wording import both_sides, equation, step, verb

Explanation = Callable[[], list[ProofStep]]
Tactic = Callable[[ProofState], Explanation | None]

_SIGNS = {
    (1,): "positive",
    (-1,): "negative",
    (0, 1): "never negative",
    (-1, 0): "never positive",
    (-1, 1): "never zero",
}
_MAX_PARTS = 3


def _equated(state: ProofState) -> list[tuple[Term, ...]]:
    """The sides of an equation, in both orders."""
    claim = state.claim
    return [claim.args, claim.args[::-1]] if (claim.op, claim.name) == (Op.COMPARE, "=") else []


def _placed_optimum(state: ProofState) -> tuple[Term, ...] | None:
    pairs = (pair for pair in _equated(state) if pair[0].op == Op.OPTIMUM != pair[1].op)
    return next((pair for pair in pairs if pair[0].name.startswith("arg")), None)


def one_factor_vanishes(state: ProofState) -> Explanation | None:
    """`x = 1 or x = 2`"""
    parts = state.claim.args
    if state.claim.op != Op.OR or not all(p.name == "=" and not p.args[0].shape for p in parts):
        return None
    product = terms.mul(*(terms.sub(*part.args) for part in parts))
    if not state.are_equal(product, terms.ZERO):
        return None
    vanishes = terms.compare("=", product, terms.ZERO)
    words = f"The product {{}} is 0 {state.identities.reason}, so one of its factors is"
    return lambda: step(
        words, product, otherwise=words.format("of the differences"), claim=vanishes
    )


def known_sign(state: ProofState) -> Explanation | None:
    claim = state.claim
    if (
        claim.op != Op.COMPARE
        or claim.name == "="
        or not state.is_ordered(claim.args[0], claim.name, claim.args[1])
    ):
        return None
    record, reason, gap = RELATIONS[claim.name], state.signs.reason, terms.sub(*claim.args)
    subject = "Its quadratic form" if record.definiteness else "That"

    def explain() -> list[ProofStep]:
        value = state.reflector.value(gap, partial(metered, sympy.factor))
        first = equation(
            "The left side less the right is {}", gap, value, "Take the right side from the left"
        )
        return [
            *_parts(state),
            *first,
            ProofStep(f"{subject} is {_SIGNS[record.signs]}, {reason}", claim),
        ]

    return explain


def stationary_point(state: ProofState) -> Explanation | None:
    if not (pair := _placed_optimum(state)) or not state.optima.is_attained_at(*pair):
        return None
    optimum, place = pair
    body, variable, _ = optimum.args
    is_least = optimum.name.endswith("min")
    ending = f", so that is the only {optimum.name[3:]}imum"

    def explain() -> list[ProofStep]:
        point = state.translator.new_variable(
            variable.shape, letter=variable.name.partition("#")[0]
        )
        if variable.shape:
            slope, noun = state.optima.gradient(body, variable), "gradient"
        else:
            slope, noun = state.translator.calculus.rate(body, variable), "derivative"
        there, anywhere = (terms.substitute(slope, {variable.name: x}) for x in (place, point))
        steps = equation(
            f"The {noun} of the objective is {{}}", anywhere, state.reflector.value(anywhere)
        )
        if not variable.shape:
            moves = ("falls", "rises")[:: 1 if is_least else -1]
            words = f"The objective {moves[0]} until the stated value and {moves[1]} after it"
            return [*steps, ProofStep(words + ending)]
        flat = terms.compare("=", there, terms.zeros(there.shape))
        steps.append(ProofStep("The gradient vanishes at the stated point", flat))
        hessian = (
            state.optima.hessian(body, variable, point) if variable.columns is terms.ONE else None
        )
        words = f" is {'positive' if is_least else 'negative'} definite{ending}"
        value = hessian and state.reflector.value(hessian)
        return (
            steps + (equation("The Hessian {}" + words, hessian, value) if hessian else [])
            if value
            else [*steps, ProofStep("The Hessian" + words)]
        )

    return explain


def product_is_identity(state: ProofState) -> Explanation | None:
    for one, other in _equated(state):
        if one.op == Op.INVERSE != other.op:
            product = terms.matmul(one.args[0], other)
            identity = state.translator.calculus.build(one.shape, terms.delta)
            if state.are_equal(product, identity):
                words = (
                    f"The product {{}} is the identity, {state.identities.reason or 'term by term'}"
                )
                claim = terms.compare("=", product, identity)
                return partial(
                    step,
                    words,
                    product,
                    otherwise=words.format("with what is inverted"),
                    claim=claim,
                )
    return None


def same_normal_form(state: ProofState) -> Explanation | None:
    if not _equated(state) or _placed_optimum(state) or not state.are_equal(*state.claim.args):
        return None
    reason, (left, right) = state.identities.reason, state.stated.args

    def explain() -> list[ProofStep]:
        one, other = map(state.reflector.value, state.claim.args)
        if (one is other or not reason) and (steps := both_sides(state.stated, one)):
            return [*_parts(state), *steps]
        steps = equation(verb(left) + ", the left side is {}", left, one)
        steps += equation(verb(right) + ", the right side is {}", right, other)
        last = f"The difference of the sides is 0, {reason or 'term by term'}"
        return [*_parts(state), *steps, ProofStep(last, state.stated)]

    return explain


def _parts(state: ProofState) -> list[ProofStep]:
    """The values of the derivatives, integrals and limits within the sides."""
    found: list[ProofStep] = []
    for part in terms.walk(*(arg for side in state.stated.args for arg in side.args)):
        is_closed = not any("#" in name for name in part.free)
        if part.op in terms.ANALYTIC and is_closed and len(found) < _MAX_PARTS:
            value = state.reflector.value(state.translator.calculus.worked_out(part))
            claim = value and terms.compare("=", part, value)
            with suppress(Unprintable):
                found += (
                    step("First, {}", claim, claim=claim)
                    if value and formula(part) != formula(value)
                    else []
                )
    return found


TACTICS: list[Tactic] = [
    one_factor_vanishes,
    known_sign,
    stationary_point,
    product_is_identity,
    same_normal_form,
]
