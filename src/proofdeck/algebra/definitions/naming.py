"""Decides which definitions a card names, and how surely. Light to import."""

import difflib
import re
from collections.abc import Sequence
from functools import cache

from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.questions import (
    Candidate,
    Certainty,
    by_name,
    may_alter,
    mentions,
)
from proofdeck.algebra.definitions.spelling import bare, squashed, words
from proofdeck.algebra.library.definitions import Definition, definitions

# A norm, a numbered name such as F_2, or a known function of something.
_NO_FREE_NAME = r"|.*\d.*|(arc|sin|cos|tan|cot|sec|csc|log|ln|exp|det).*"


def names_definition(question: str) -> bool:
    """Whether a bare expression that answers the question is worth comparing."""
    return bool(candidates(None, question))


def called(name: str) -> list[Definition]:
    """What `is NAME` refers to. An exact name wins over an alias."""
    found = by_name().get(squashed(name))
    found = found or [each.definition for each in candidates(None, name)]
    return [each for each in found if squashed(each.name) == squashed(name)] or found


def unknown_name(name: str) -> str:
    """A hint if the library has no such name, or else ""."""
    if called(name):
        return ""
    near = difflib.get_close_matches(squashed(name), by_name(), 1)
    guess = f"did you mean `{by_name()[near[0]][0].name}`? " if near else ""
    return f"{guess}`proofdeck definitions` lists the names"


def candidates(left: Left | None, question: str) -> list[Candidate]:
    """For a formula with this left side, or with None for a bare answer."""
    found = mentions(question)
    if left is None:
        return [each for each in found if each.certainty == Certainty.SURE]
    by_word = _by_word(left)
    keys = [key for key in left.keys if key in _by_left()]
    named = by_word or [each for key in keys for each in _by_left()[key]]
    is_altered = bool(found or named) and may_alter(question)
    # The question can say more exactly what the left side means: `s^2` for "the pooled variance".
    usual = [
        (each, certainty)
        for each, certainty in found
        if each in named
        or (
            _is_usual(each, left, keys if named and not by_word else left.keys)
            and (certainty > Certainty.POSSIBLE or not by_word)
        )
    ]
    asked = [Candidate(*pair) for pair in usual if pair[1] > Certainty.POSSIBLE]
    if named and (by_word or not usual or any(each in named for each, _ in usual)):
        unasked = Certainty((Certainty.SURE if by_word else Certainty.LIKELY) - is_altered)
        best = {each.name: max(certainty, unasked) for each, certainty in asked}
        if by_word and asked and not any(each in named for each, _ in asked):
            return asked
        return [Candidate(each, best.get(each.name, unasked)) for each in named]
    if usual:
        return asked or [Candidate(*pair) for pair in usual if not is_altered]
    return [
        Candidate(each, Certainty.LIKELY if _is_initial(each, left) else Certainty.POSSIBLE)
        for each, certainty in found
        if certainty > Certainty.POSSIBLE and not _means_something_else(each, left)
    ]


@cache
def _by_left() -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for definition in definitions().values():
        for key in definition.named_by.split():
            found.setdefault(bare(key), []).append(definition)
    return found


def _by_word(left: Left) -> list[Definition]:
    """`Recall`, `F1 score`, `L_{hinge}`; but `\\beta` is a letter, and no distribution."""
    stem = left.word.removesuffix("score").removesuffix("loss")
    spellings = [left.word, stem]
    if any(key.startswith(("L_", "J_", r"\ell_")) for key in left.keys):
        spellings += [left.word[1:] + "loss", left.word[1:]]
    is_greek = any(key.startswith("\\") and "_" not in key for key in left.keys)
    found = next((by_name()[word] for word in spellings if word in by_name()), [])
    return (
        []
        if is_greek or left.is_event
        else [each for each in found if not each.needs or left.arguments[1:]]
    )


def _is_usual(definition: Definition, left: Left, keys: Sequence[str]) -> bool:
    usual = {bare(key) for key in f"{definition.written} {definition.named_by}".split()}
    is_described = len(left.word) > 2 and left.word in words(definition.context)
    return is_described or not usual.isdisjoint(keys)


def _is_initial(definition: Definition, left: Left) -> bool:
    return any(name[0].lower() == left.word for name in definition.names)


def _means_something_else(definition: Definition, left: Left) -> bool:
    """As `s^2` does on a card about the standard deviation, or `F(x)` on one about a density."""
    relatives = (each for each in definitions().values() if each.topic == definition.topic)
    is_marked = left.is_squared or left.is_event or re.fullmatch(_NO_FREE_NAME, left.word)
    return bool(is_marked) or any(_is_usual(each, left, left.keys) for each in relatives)
