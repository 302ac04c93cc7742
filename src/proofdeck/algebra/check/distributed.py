"""Judges `X \\sim …`, that something has a named distribution."""

from collections.abc import Callable

from proofdeck.algebra.check.goals import elaborator_for, with_premises
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.context.laws import parse_law, read_law, unnamed_letter
from proofdeck.algebra.context.randomness import subject_and_given
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.probability.lowering import only_tested
from proofdeck.algebra.probability.matching import Equation, Match
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tree import Syntax
from proofdeck.model import FROM_WORST

_Method = Callable[[Match], list[Equation]]
_UNJUDGED = Result("skipped", "this distribution is not judged")


def judge_distribution(context: Context, pair: Chain, neighbours: list[Syntax]) -> Result | None:
    """None if the right side names no distribution."""
    try:
        law = parse_law(context, pair.sides[1])
        if not (stated := read_law(context, law)):
            is_law = pair.sides[1][0].text in NAMES or unnamed_letter(context, law) in (
                "p",
                "q",
                "P",
                "Q",
                "F",
            )
            return _UNJUDGED if is_law else None
        subject, given = subject_and_given(context, pair.sides[0])

        def match() -> Match:
            return Match(elaborator_for(context, [subject, *given, law]), subject, given, stated)

        if (result := _all_of(match, Match.preconditions, is_brief=True)).verdict != "refuted":
            result = _all_of(match, Match.equations)
        is_large_sample = context.mode.is_lenient and stated.name == "normal" and not given
        if (
            result.verdict == "refuted"
            and is_large_sample
            and _all_of(match, Match.moments).verdict in VERIFIED
        ):
            return Result(
                "skipped", "it has this mean and variance, but is only approximately normal"
            )
    except Unreadable as error:
        return Result("skipped", error.message, error.hint)
    return result._replace(verdict="skipped") if result.verdict == "undecided" else result


def _all_of(match: Callable[[], Match], method: _Method, is_brief: bool = False) -> Result:
    results = []
    for place in range(len(method(match()))):
        found = match()  # anew, since lowering an equation uses up its elaborator
        results.append(_decided(found, method(found)[place], is_brief))
        if results[-1].verdict == "refuted":
            break
    worst = min(results, key=lambda result: FROM_WORST.index(result.verdict), default=_UNJUDGED)
    steps = tuple(step for result in results for step in result.steps)
    return worst._replace(steps=steps if worst.verdict in VERIFIED else ())


def _decided(match: Match, equation: Equation, is_brief: bool) -> Result:
    context, assumed = match.elab.context, match.named.special_case
    opening = (*[f"{equation.reason}."] * bool(equation.reason), f"Compare the {equation.about}.")
    found = with_premises(
        match.elab, equation.claim, context.premises, f"these are the {equation.about}"
    )
    # A premise may contradict the independence that was assumed.
    is_tied = any(
        match.named.laws.keys() & context.reach([p.condition])[0] for p in context.premises
    )
    found = found._replace(
        doubt=found.doubt or (assumed if is_tied else None),
        special_case=found.special_case or assumed,
        is_screening=found.is_screening or is_brief,
        opening=opening,
    )
    result = decide(found if equation.is_provable else only_tested(found), suggests=False)
    return result._replace(steps=opening + result.steps) if result.verdict == "tested" else result
