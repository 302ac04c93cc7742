"""A card as the checker sees it, with no places in it. Light to import."""

import re
from typing import NamedTuple

from proofdeck.algebra.core.results import Line, Result

QUESTION, ANSWER, EXTRA, FIRST_OPTION = range(4)  # the parts of a card
MARK = re.compile(r"§(\d+)")  # stands in a card's words for the passage of that number


class Passage(NamedTuple):
    """One formula, or several that read as one."""

    tex: str
    part: int
    exemption: str = ""  # "ignore" or "wrong", if such a line names it
    is_asked: bool = False  # its left side is the question, and its right side the answer


class Card(NamedTuple):
    passages: tuple[Passage, ...]
    words: tuple[str, ...]  # of each part, a paragraph to a line
    lines: tuple[Line, ...] = ()  # its `let` and `given`
    is_strict: bool = False
    standard: str = ""  # the definition that an `is` line names
    is_derivation: bool = False  # each equation of the answer follows from the last

    def numbers_in(self, part: int) -> list[int]:
        return [n for n, passage in enumerate(self.passages) if passage.part == part]


class Ruling(NamedTuple):
    result: Result
    tex: str  # what was judged
    is_implied: bool = False  # the claim is made by the question and the answer together
    is_open: bool = False  # it fails as an identity, but may well be no claim

    def withdrawn(self, reason: str = "") -> "Ruling":
        """For a refutation that is not to be held against the card."""
        message = reason or f"the card may mean something else, but {self.result.message}"
        return self._replace(
            result=self.result._replace(verdict="undecided", message=message), is_open=True
        )
