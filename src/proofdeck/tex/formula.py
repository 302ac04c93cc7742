"""Turns a formula as typed into the TeX that a card shows, and finds what is wrong with it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proofdeck.tex.expansion import Expansion
from proofdeck.tex.macros import Macros
from proofdeck.tex.problems import ExpansionError, Problem
from proofdeck.tex.tokens import FIRST_MARK, Token, join, tokenize

__all__ = ["Blank", "ExpansionError", "Prepared", "Problem", "expand", "prepare", "states_relation"]

_RELATION = re.compile(
    r"[=<>]|\\(?:[lgn]eq?|[lg]eqslant|[lg]t|equiv|approx|propto|succ(?:eq)?|prec(?:eq)?)(?![A-Za-z])"
)


class Blank(NamedTuple):
    """A cloze deletion inside a formula, by its offsets in the source."""

    start: int
    body_start: int
    body_end: int
    end: int
    numbers: tuple[int, ...]
    hint: str | None


class Prepared(NamedTuple):
    tex: str  # macros expanded, Unicode translated, blanks filled in
    marked: str  # the same, with blank k between chr(0xF0000 + 2k) and chr(0xF0000 + 2k + 1)
    problems: tuple[Problem, ...]


def prepare(source: str, macros: Macros, blanks: Sequence[Blank] = ()) -> Prepared:
    try:
        tokens = Expansion(source, macros).run(_with_marks(source, blanks))
    except ExpansionError as error:
        return Prepared(source, source, (error.problem,))
    filled = [token for token in tokens if token[0][-1] < FIRST_MARK]
    tex = join(filled)
    return Prepared(tex, join(tokens), ()) if tex.strip() else Prepared("", "", ())


def expand(source: str, macros: Macros) -> str:
    """Expands macros and translates Unicode, without validating. Raises ExpansionError."""
    return join(Expansion(source, macros).run(tokenize(source)))


def states_relation(tex: str) -> bool:
    """Whether the formula looks like an equation or an inequality."""
    return _RELATION.search(tex) is not None


def _with_marks(source: str, blanks: Sequence[Blank]) -> list[Token]:
    ends = []
    for index, blank in enumerate(blanks):
        mark = ord(FIRST_MARK) + 2 * index
        ends += [(blank.start, blank.body_start, mark), (blank.body_end, blank.end, mark + 1)]
    tokens: list[Token] = []
    position = 0
    for start, end, mark in sorted(ends):
        tokens += tokenize(source[position:start], position)
        tokens.append((chr(mark), start, 0))
        position = end
    return tokens + tokenize(source[position:], position)
