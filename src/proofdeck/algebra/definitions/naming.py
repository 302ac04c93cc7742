"""Decides which definitions a card names, and how surely. Light to import."""

import difflib
import re
from collections.abc import Sequence

from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.questions import (
    Candidate,
    Certainty,
    by_name,
    may_alter,
    may_redefine,
    mentions,
)
from proofdeck.algebra.definitions.spelling import bare, squashed, words
from proofdeck.algebra.library.definitions import Definition, definitions, per_library

# A norm, a numbered name such as F_2, or a known function of something.
_NO_FREE_NAME = r"|.*\d.*|(arc|sin|cos|tan|cot|sec|csc|log|ln|exp|det).*"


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
    asked = [each for each in found if each.certainty > Certainty.POSSIBLE]
    if by_word := _by_word(left):
        certainty = Certainty.LIKELY if may_alter(question) else Certainty.SURE
        return _narrowed(by_word, certainty, _usual(asked, left, left.keys))
    if keys := [key for key in left.keys if key in _by_left()]:
        by_symbol = [each for key in keys for each in _by_left()[key]]
        certainty = Certainty.POSSIBLE if may_redefine(question) else Certainty.LIKELY
        return _narrowed(by_symbol, certainty, _usual(found, left, keys))
    if usual := _usual(asked, left, left.keys):
        return usual
    if usual := _usual(found, left, left.keys):
        return [] if may_alter(question) else usual
    return [
        Candidate(each, Certainty.LIKELY if _is_initial(each, left) else Certainty.POSSIBLE)
        for each, _ in asked
        if not _means_something_else(each, left)
    ]


def _narrowed(
    named: list[Definition], certainty: Certainty, usual: list[Candidate]
) -> list[Candidate]:
    """The question may say more exactly what the left side is: `s^2` for "the pooled variance"."""
    return [
        Candidate(each, max(own, certainty) if each in named else own) for each, own in usual
    ] or [Candidate(each, certainty) for each in named]


def _usual(found: list[Candidate], left: Left, keys: Sequence[str]) -> list[Candidate]:
    """Those that authors write with this left side."""
    return [each for each in found if _is_usual(each.definition, left, keys)]


@per_library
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
    return is_described or definition in _by_word(left) or not usual.isdisjoint(keys)


def _is_initial(definition: Definition, left: Left) -> bool:
    return any(name[0].lower() == left.word for name in definition.names)


def _means_something_else(definition: Definition, left: Left) -> bool:
    """As `s^2` does on a card about the standard deviation, or `F(x)` on one about a density."""
    relatives = (each for each in definitions().values() if each.topic == definition.topic)
    is_marked = left.is_squared or left.is_event or re.fullmatch(_NO_FREE_NAME, left.word)
    return bool(is_marked) or any(_is_usual(each, left, left.keys) for each in relatives)
