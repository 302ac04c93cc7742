"""A card as the checker sees it, with no places in it, and what it comes to. Light to import."""

import re
from enum import IntEnum
from typing import Any, NamedTuple

from proofdeck.algebra.core.results import Line, Result
from proofdeck.model import Status, Verdict

QUESTION, ANSWER, EXTRA, FIRST_OPTION = range(4)  # the parts of a card
MARK = re.compile(r"§(\d+)")  # stands in a card's words for the passage of that number
IN_WORDS = -1  # in place of a passage's number, for an answer such as "no solution"


class Passage(NamedTuple):
    """One formula or number, or several that read as one."""

    tex: str
    part: int
    exemption: str = ""  # "ignore" or "wrong", if such a line names it
    is_asked: bool = False  # its left side is the question, and its right side the answer


class Card(NamedTuple):
    passages: tuple[Passage, ...]
    words: tuple[str, ...]  # of each part, a paragraph to a line
    lines: tuple[Line, ...] = ()  # its `let` and `given`
    ties: tuple[Line, ...] = ()  # its `asks`, `answer` and `is`
    is_strict: bool = False
    is_derivation: bool = False  # each equation of the answer follows from the last
    marked: tuple[bool, ...] = ()  # whether each option is right
    library: str = ""  # the project's definitions.toml

    def said(self, keyword: str) -> list[str]:
        return [line.tex.strip() for line in self.ties if line.keyword == keyword]


class Grade(IntEnum):
    """What a counterexample counts for."""

    OPEN = 0  # nothing: the formula may be a law, a condition or an equation
    SUSPECT = 1
    REFUTED = 2


class Ruling(NamedTuple):
    """The verdict on a formula, or on a part of one."""

    result: Result
    tex: str = ""  # what was judged
    grade: Grade | None = None  # if it has a counterexample
    is_implied: bool = False  # the claim is made by the question and the answer together
    is_misplaced: bool = False  # it holds, on an option that is marked as wrong

    @property
    def is_fault(self) -> bool:
        return bool(self.grade)

    def saying(self, **fields: Any) -> "Ruling":
        """With these fields of its result changed."""
        return self._replace(result=self.result._replace(**fields))

    def as_(self, verdict: Verdict) -> "Ruling":
        return self.saying(verdict=verdict)


class Standing(NamedTuple):
    """How far a card's answer is verified."""

    status: Status
    statement: str = ""  # words, with TeX between dollars
    reason: str = ""
    remedy: str = ""
    lines: tuple[Line, ...] = ()  # that were tried, and verify it


class Judgement(NamedTuple):
    rulings: dict[int, Ruling]  # by passage; a formula that claims nothing has none
    standing: Standing
