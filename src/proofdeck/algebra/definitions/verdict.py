"""Gives a formula its verdict against the definitions that it may be meant for."""

import re
from collections.abc import Iterator, Sequence

from proofdeck.algebra.core.results import Result
from proofdeck.algebra.definitions.binding import bind
from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.matching import Match, Search
from proofdeck.algebra.definitions.proof import prove
from proofdeck.algebra.definitions.questions import Candidate, Certainty
from proofdeck.algebra.definitions.renaming import is_usual
from proofdeck.algebra.definitions.screening import POINTS
from proofdeck.algebra.definitions.surroundings import (
    Formula,
    can_be_held_to,
    fits_left,
    hints,
    is_meant,
)
from proofdeck.algebra.library.definitions import Definition, definitions
from proofdeck.algebra.syntax.tokens import Tokens, spell


def verdict(formula: Formula, named: list[Candidate], later: Sequence[Tokens]) -> Result | None:
    """`later` are further sides of the chain, which have to be the same variant."""
    searches = [
        (certainty, _search(formula, each, definition.arguments.split()))
        for definition, certainty in named
        for each in (definition, *(definitions()[name] for name in definition.includes))
    ]
    matches = [match for _, search in searches for match in search.agreements()]
    if not matches:
        return _refutation(formula, searches)
    for match in matches:
        if fits_left(formula, match) and is_meant(formula, match) and (result := _verified(match)):
            steps = [result, *(_further(formula._replace(right=side), match) for side in later)]
            return worst(steps)
    return None


def _further(formula: Formula, first: Match) -> Result | None:
    search = _search(formula, first.variant.setting.definition, [])
    search.keep_to(first)
    roles = first.variant.setting.roles

    def is_consistent(match: Match) -> bool:
        pairs = match.renaming.items()
        return all(first.renaming.get(s, r if roles[r].is_closed else "") == r for s, r in pairs)

    if match := next(filter(is_consistent, search.agreements()), None):
        return _verified(match)
    return _refutation(formula, [(Certainty.LIKELY, search)])


def _refutation(formula: Formula, searches: list[tuple[Certainty, Search]]) -> Result | None:
    faults = (match for match in _faults(formula, searches) if fits_left(formula, match))
    fault = next((match for match in faults if can_be_held_to(formula, match)), None)
    # It may be right after all, if the author gives the letters unusual roles.
    if not fault or any(any(search.agreements(odd=True)) for _, search in searches):
        return None
    return _refuted(fault)


def worst(results: Sequence[Result | None]) -> Result | None:
    """One refutation is enough, but all have to be verified."""
    order = ("refuted", None, "tested", "proved")
    return min(results, key=lambda result: order.index(result and result.verdict), default=None)


def _faults(formula: Formula, searches: list[tuple[Certainty, Search]]) -> Iterator[Match]:
    for certainty, search in searches:
        if certainty >= Certainty.LIKELY and (slip := search.slip(certainty >= Certainty.SURE)):
            yield slip
    for certainty, search in searches:
        matches = filter(
            _fills_every_role, search.differences() if certainty >= Certainty.SURE else ()
        )
        yield from (
            m for m in matches if certainty == Certainty.DECLARED or _is_an_attempt(formula, m)
        )


def _is_an_attempt(formula: Formula, match: Match) -> bool:
    """Whether it has just the usual letters, and no constant or inverse function of its own."""
    roles, form = match.variant.setting.roles, match.variant.form
    usual = (is_usual(s, roles[role]) and "(" not in s for s, role in match.renaming.items())
    has_own = bool(re.search(r"\d\.\d|[a-z]\^\{-1\}\(", spell(formula.right)))
    return all(usual) and {*match.renaming.values()} >= {*bind(form).ranks} and not has_own


def _fills_every_role(match: Match) -> bool:
    roles = match.variant.setting.roles
    return {name for name in roles if not roles[name].is_closed} <= set(match.renaming.values())


def _search(formula: Formula, definition: Definition, order: list[str]) -> Search:
    left = formula.left or Left((), "")
    return Search(definition, formula.right, hints(formula, order), left.arguments, left.indices)


def _verified(match: Match) -> Result | None:
    variant = match.variant
    result = prove(match.placed, variant)
    if result.verdict == "refuted":  # at a point that the screening did not try, or ill-shaped
        return None
    name = variant.setting.definition.name
    steps = (f"The {name} is ${variant.tex}$.", "The card's formula is that, in its own letters.")
    if result.verdict == "proved":
        return Result(
            "proved",
            f"it is the {name}, as usually defined",
            assumptions=_reading(match),
            steps=steps,
        )
    steps = (steps[0], f"The two agreed at {POINTS} sampled points.")
    return Result("tested", f"it agrees with the {name}", assumptions=_reading(match), steps=steps)


def _refuted(match: Match) -> Result:
    name = match.variant.setting.definition.name
    how = f": it is off by {match.slip}" if match.slip else ""
    return Result(
        "refuted",
        f"this is not the {name}{how}. The standard form is `{match.variant.tex}`",
        "correct it, unless the card means something else by that name",
        assumptions=_reading(match),
        steps=(f"the {name} is ${match.variant.tex}$", "no accepted variant agrees with the card"),
    )


def _reading(match: Match) -> tuple[str, ...]:
    setting = match.variant.setting
    renamed = [
        f"${_shown(symbol)}$ stands for ${setting.roles[role].symbol}$"
        for symbol, role in sorted(match.renaming.items())
        if symbol != role and "[" not in symbol
    ]
    return (f"the card defines the {setting.definition.name}", *renamed)


def _shown(symbol: str) -> str:
    symbol = re.sub(r"^\\(hat|bar|tilde)", r"\\\1 ", symbol)
    stem, *labels = re.sub(r"\(.*,.*\).*", r"(\\cdot)", symbol).split("_")
    return stem + (f"_{{{','.join(labels)}}}" if labels else "")
