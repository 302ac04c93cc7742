"""Judges `X \\sim …`, that something has a named distribution."""

from collections.abc import Callable, Iterator
from itertools import count

from proofdeck.algebra.check.goals import elaborator_for, with_premises
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.context.laws import parse_law, read_law, unnamed_letter
from proofdeck.algebra.context.randomness import subject_and_given
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import FROM_WORST, VERIFIED, Result
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.probability.lowering import only_tested
from proofdeck.algebra.probability.matching import Equation, Match
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tree import Syntax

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


def _all_of(match: Callable[[], Match], method: Callable[[Match], list[Equation]]) -> Result:
    results = list(_decided(match, method))
    worst = min(results, key=lambda result: FROM_WORST.index(result.verdict))
    steps = tuple(step for result in results for step in result.steps)
    return worst._replace(steps=steps if worst.verdict in VERIFIED else ())


def _decided(
    match: Callable[[], Match], method: Callable[[Match], list[Equation]]
) -> Iterator[Result]:
    """Each equation is made anew, since lowering one uses up its elaborator."""
    for place in count():
        found = match()
        equations = method(found)
        claim, about, reason, is_provable = equations[place]
        elaborated = with_premises(
            found.elab, claim, found.elab.context.premises, f"these are the {about}"
        )
        elaborated = elaborated._replace(
            special_case=elaborated.special_case or found.named.special_case,
            opening=(*[f"{reason}."] * bool(reason), f"Compare the {about}."),
        )
        if found.named.special_case and _ties(found):
            elaborated = elaborated._replace(doubt=found.named.special_case)
        result = decide(elaborated if is_provable else only_tested(elaborated), suggests=False)
        yield (
            result
            if result.verdict != "tested"
            else result._replace(steps=elaborated.opening + result.steps)
        )
        if result.verdict == "refuted" or place + 1 == len(equations):
            return


def _ties(match: Match) -> bool:
    """Whether a premise says something of its variables that independence may contradict."""
    context = match.elab.context
    return any(match.named.laws.keys() & context.reach([p.condition])[0] for p in context.premises)
