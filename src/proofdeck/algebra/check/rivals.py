"""Withdraws a verdict that another reasonable reading of the formula would overturn."""

from collections.abc import Callable, Sequence
from itertools import islice

from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.core.results import VERIFIED, Line, Result

_MAX_RIVALS = 16


def weighed(
    result: Result,
    assumptions: Sequence[Assumption],
    retry: Callable[[Rival], Result],
    lenient: bool,
) -> Result:
    if result.verdict not in (*VERIFIED, "refuted"):
        return result
    if result.is_ill_shaped and any(assumption.name == "arrays" for assumption in assumptions):
        hint = "declare each vector and matrix with a `let` line"
        return Result(
            "undecided", f"with the shapes that were guessed, {result.message}", hint, result.at
        )
    texts = (assumption.text for assumption in assumptions if assumption.text)
    result = result._replace(assumptions=tuple(dict.fromkeys((*texts, *result.assumptions))))
    guards = Guards.PROOF if result.verdict in VERIFIED else Guards.REFUTATION
    if lenient and result.verdict == "refuted":
        guards |= Guards.LENIENT_REFUTATION
    rivals = {rival: a for a in assumptions for rival in a.rivals if rival.guards & guards}
    for rival, assumption in islice(rivals.items(), _MAX_RIVALS):
        if result.verdict == "refuted" and Guards.UNTRIED in rival.guards:
            return _undecided(
                result,
                f"it is false if {assumption.text}, but perhaps {rival.text}",
                assumption.lines,
            )
        other = retry(rival)
        if rival.reading is Reading.ENTRYWISE and result.is_ill_shaped and not other.is_ill_shaped:
            return other._replace(assumptions=(*result.assumptions, rival.text))
        if result.verdict == "refuted" and (other.is_verified or other.reason == "differs"):
            message = f"it holds if {rival.text}, but otherwise {result.message}"
            return _undecided(result, message, rival.lines)
        if result.verdict in VERIFIED and other.verdict == "refuted" and not other.is_ill_shaped:
            message = f"it holds if {assumption.text}, but not if {rival.text}"
            return _undecided(result, message, assumption.lines)
    return result


def _undecided(result: Result, message: str, lines: tuple[Line, ...]) -> Result:
    written = " and ".join(f"`{keyword} {tex}`" for keyword, tex in lines)
    hint = f"if that is meant, add {written}" if lines else "write it so that it has one reading"
    return Result(
        "undecided",
        message.replace("$", "`"),
        hint,
        result.at,
        assumptions=result.assumptions,
        remedy=lines,
    )
