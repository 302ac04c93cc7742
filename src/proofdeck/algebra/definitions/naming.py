"""Decides which definitions a card names, and how surely. Light to import."""

import difflib
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.questions import by_name, may_alter, mentions
from proofdeck.algebra.definitions.spelling import bare, squashed, words
from proofdeck.algebra.library.definitions import Definition, definitions


class Certainty(IntEnum):
    """That the formula is meant to be the definition. It limits what can be held against it."""

    POSSIBLE = 1  # it can only agree
    LIKELY = 2  # a changed sign, number, letter or function is a slip
    SURE = 3  # so is a part that is missing or extra
    DECLARED = 4  # any difference is a mistake


class Candidate(NamedTuple):
    definition: Definition
    certainty: Certainty


def names_definition(question: str) -> bool:
    """Whether a bare expression that answers the question is worth comparing."""
    return any(mention.is_asked for mention in mentions(question))


def called(name: str) -> list[Definition]:
    """What `is NAME` refers to. An exact name wins over an alias."""
    found = by_name().get(squashed(name))
    found = found or [mention.definition for mention in mentions(name) if mention.is_asked]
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
        return [Candidate(each, Certainty.SURE) for each, is_asked in found if is_asked]
    asked = [each for each, is_asked in found if is_asked]
    by_word = _by_word(left)
    named = by_word or [each for key in left.keys for each in _by_left().get(key, ())]
    unasked = Certainty.SURE if by_word else Certainty.LIKELY
    if named and may_alter(question):
        unasked = Certainty(unasked - 1)
    result = [Candidate(each, Certainty.SURE if each in asked else unasked) for each in named]
    for each, is_asked in found:
        is_usual = _is_usual(each, left)
        if is_usual and by_word and is_asked:  # `Variance = …` for "the unbiased variance"
            return [Candidate(each, Certainty.SURE)]
        if is_usual and each not in named and not by_word:
            result = [c for c in result if not is_asked or c.definition in asked]
            result.append(Candidate(each, Certainty.SURE if is_asked else Certainty.POSSIBLE))
        elif is_asked and not named and not _belongs_to_a_relative(each, left):
            is_initial = any(name[0].lower() == left.word for name in each.names)
            result.append(Candidate(each, Certainty.LIKELY if is_initial else Certainty.POSSIBLE))
    return result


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
    return [] if is_greek or left.is_event else [each for each in found if not each.needs or left.arguments[1:]]


def _is_usual(definition: Definition, left: Left) -> bool:
    usual = {bare(key) for key in f"{definition.written} {definition.named_by}".split()}
    is_described = left.word in words(definition.context)
    return is_described or not usual.isdisjoint(left.keys)


def _belongs_to_a_relative(definition: Definition, left: Left) -> bool:
    """As `s^2` does on a card about the standard deviation, or `F(x)` on one about a density."""
    relatives = (each for each in definitions().values() if each.topic == definition.topic)
    return left.is_squared or left.is_event or any(_is_usual(each, left) for each in relatives)
