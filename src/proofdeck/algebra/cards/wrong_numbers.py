"""Tells a wrong number from one that is rounded, estimated, or said of another case."""

from proofdeck.algebra.cards.card import QUESTION
from proofdeck.algebra.cards.facts import bearing_on
from proofdeck.algebra.cards.quantities import System
from proofdeck.algebra.cards.suspects import Promise, Suspect
from proofdeck.algebra.cards.trials import DIMENSIONS_DIFFER, is_verified
from proofdeck.algebra.cards.writing import related, tex_of, tokens_of
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.tokens import spell, tokenize, walk

_ROUNDING, _ESTIMATING = "0.02", "0.3"  # relative errors


def is_wrong_number(suspect: Suspect, result: Result, promise: Promise) -> bool:
    units = suspect.quantities.among(suspect.trials.reach(tokens_of(suspect.step), suspect.facts))
    is_result = suspect.quantities.is_quantity(suspect.right)
    if not all(unit.is_sure for unit in units) or (
        suspect.relation == r"\approx" and not is_result
    ):
        return False
    if (
        suspect.quantities.is_quantity(suspect.left)
        and is_result
        and suspect.relation not in ORDERS
    ):
        return _is_wrong_conversion(suspect, result)
    if any(fact.name for fact in suspect.facts) and promise == Promise.SHOWN:
        is_premise = suspect.reading.card.passages[suspect.number].part == QUESTION
        is_general = all(bearing_on(side, suspect.facts) for side in suspect.step.sides)
        if (
            is_premise
            or is_general
            or suspect.relation in ORDERS
            or suspect.prose.is_conditional(suspect.number)
        ):
            return False
    if result.message == DIMENSIONS_DIFFER or suspect.relation in ORDERS:
        return True
    has_decimals = any("." in token.text for token in walk(suspect.right))
    if suspect.prose.is_estimate and (has_decimals or suspect.relation == r"\approx"):
        return not _is_within(suspect, _ESTIMATING)
    is_rounded = any(fact.is_rounded for fact in suspect.facts) or (has_decimals and not is_result)
    if is_rounded and _is_within(suspect, _ROUNDING):
        return False
    is_measured = bool(units) and is_result
    return not (
        is_measured
        and suspect.trials.holds(related(suspect.left, r"\approx", suspect.right), suspect.facts)
    )


def _is_wrong_conversion(suspect: Suspect, result: Result) -> bool:
    """`1 = 0` is shown to be absurd, and `1 L = 1 kg` is said of water."""
    first, second = map(suspect.quantities.among, suspect.step.sides)
    if not first or not second:
        return (
            not first
            and not second
            and len(suspect.left) + len(suspect.right) > 3 - (r"\%" in spell(suspect.right))
        )
    if first[0].other_size / first[0].size != second[0].other_size / second[0].size:
        return result.message == DIMENSIONS_DIFFER and (
            first[0].is_compound or second[0].is_compound
        )
    return not suspect.trials.holds(related(suspect.left, r"\approx", suspect.right), suspect.facts)


def _is_within(suspect: Suspect, error: str) -> bool:
    for system in (System.SI, System.NONE):
        left, right = map(tex_of, suspect.quantities.sides_in(suspect.left, suspect.right, system))
        near = tokenize(rf"\left|\frac{{{left}}}{{{right}}} - 1\right| < {error}")
        if is_verified(suspect.trials.formula(near, suspect.facts, brief=True)):
            return True
    return False
