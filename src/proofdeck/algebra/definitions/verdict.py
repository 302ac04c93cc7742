"""Gives a formula its verdict against the definitions that it may be meant for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck.algebra.core.results import Result
from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.matching import Match, Search, is_piecewise
from proofdeck.algebra.definitions.naming import Candidate, Certainty
from proofdeck.algebra.definitions.proof import prove
from proofdeck.algebra.definitions.questions import introductions
from proofdeck.algebra.definitions.renaming import Hints, is_usual
from proofdeck.algebra.definitions.screening import POINTS
from proofdeck.algebra.definitions.spelling import bare, symbol_name, words
from proofdeck.algebra.definitions.variants import variants_of
from proofdeck.algebra.library.definitions import Definition, definitions
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, walk

_OWN_NAME = "if the card means something else by that name, add `ignore` to its `check` block"


class Formula(NamedTuple):
    left: Left | None
    right: Tokens
    question: str
    conditions: list[Chain]  # beside it, or in `given` lines
    is_conditional: bool  # whether some stand beside it


def verdict(formula: Formula, named: list[Candidate]) -> Result | None:
    searches = [
        (certainty, _search(formula, each))
        for definition, certainty in named
        for each in (definition, *(definitions()[name] for name in definition.includes))
        if _uses_argument(formula, each)
    ]
    if matches := [match for _, search in searches for match in search.agreements()]:
        results = (_verified(match) for match in matches if _is_meant(formula, match))
        return next(filter(None, results), None)
    fault = next((match for match in _faults(searches) if _can_be_held_to(formula, match)), None)
    # It may be right after all, if the author gives the letters unusual roles.
    if not fault or any(any(search.agreements(odd=True)) for _, search in searches):
        return None
    return _refuted(fault)


def _faults(searches: list[tuple[Certainty, Search]]) -> Iterator[Match]:
    for certainty, search in searches:
        if certainty >= Certainty.LIKELY and (slip := search.slip(certainty >= Certainty.SURE)):
            yield slip
    for certainty, search in searches:
        if certainty == Certainty.DECLARED:
            yield from filter(_fills_every_role, search.differences())


def _fills_every_role(match: Match) -> bool:
    roles = match.variant.setting.roles
    return {name for name in roles if not roles[name].is_closed} <= set(match.renaming.values())


def _search(formula: Formula, definition: Definition) -> Search:
    arguments = formula.left.arguments if formula.left else ()
    said: dict[str, set[str]] = {}
    for symbol, word in introductions(formula.question):
        said.setdefault(symbol, set()).add(word)
    if len(arguments) == len(definition.arguments.split()):
        for letter, word in zip(arguments, definition.arguments.split(), strict=True):
            said |= {letter: {word}, letter.swapcase(): {word}}
    starts = {
        symbol_name(spell(chain.sides[0])): start[1]
        for chain in formula.conditions
        if (start := re.match(r"\{?(\d),\d", spell(chain.sides[-1])))
    }
    entries = formula.left.indices if formula.left else ()
    return Search(definition, formula.right, Hints(said, starts), arguments, entries)


def _uses_argument(formula: Formula, definition: Definition) -> bool:
    """`\\sigma(z) = 1 / (1 + e^{-x})` defines no sigmoid, unless x is a vector's name for z."""
    if not (definition.uses_argument and formula.left and formula.left.arguments):
        return True
    letter = formula.left.arguments[: 1 + formula.left.is_event][-1].lower()
    return any(bare(t.text).lower() == letter for t in walk(formula.right) if t.kind == Tok.NAME)


def _is_meant(formula: Formula, match: Match) -> bool:
    """Not if the question speaks of a role, such as a temperature, that only other forms have."""
    setting = match.variant.setting
    letters = {re.split("[_^]", symbol)[0] for symbol in match.renaming}
    heeded = {w for s, w in introductions(formula.question) if re.split("[_^]", s)[0] in letters}
    said = set(words(formula.question)) - heeded - set(words(" ".join(setting.definition.names)))

    def spoken_of(roles: Iterator[str]) -> set[str]:
        return said.intersection(words(" ".join(roles)))

    own = spoken_of(role.words for role in setting.roles.values())
    others = (variant.setting for variant in variants_of(setting.definition.name))
    if any(spoken_of(role.words for role in each.roles.values()) > own for each in others):
        return False
    logs = {token.text for token in walk(formula.right) if token.kind == Tok.WORD}
    has_base = bool(re.search(r"log_", spell(formula.right)))
    is_other_unit = ("bit" in said and "ln" in logs) or ("nat" in said and has_base)
    return match.variant.is_accepted and not is_other_unit


def _can_be_held_to(formula: Formula, match: Match) -> bool:
    """Not if it is one of several cases, or if the card gives a letter a meaning of its own."""
    if formula.is_conditional and is_piecewise(match.variant):
        return False
    roles = match.variant.setting.roles
    for chain in formula.conditions:
        symbol = symbol_name(spell(chain.sides[0]))
        if chain.relations[0].text == "=" and symbol in match.renaming:
            is_negated = spell(chain.sides[1]).startswith(("-", "1-"))
            if is_negated or not is_usual(symbol, roles[match.renaming[symbol]]):
                return False
    return True


def _verified(match: Match) -> Result | None:
    variant = match.variant
    result = prove(match.placed, variant)
    if result.verdict == "refuted":  # at a point that the screening did not try, or ill-shaped
        return None
    name = variant.setting.definition.name
    steps = (f"the {name} is ${variant.tex}$", *result.steps[:1])
    if result.verdict == "proved":
        return Result(
            "proved", f"it is the standard {name}", assumptions=_reading(match), steps=steps
        )
    steps = (steps[0], f"the two agreed at {POINTS} sampled points")
    return Result("tested", f"it agrees with the {name}", assumptions=_reading(match), steps=steps)


def _refuted(match: Match) -> Result:
    name = match.variant.setting.definition.name
    how = f": it is off by {match.slip}" if match.slip else ""
    return Result(
        "refuted",
        f"this is not the {name}{how}. The standard form is `{match.variant.tex}`",
        f"correct it; {_OWN_NAME}",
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
    stem, *labels = symbol.split("_")
    return stem + (f"_{{{','.join(labels)}}}" if labels else "")
