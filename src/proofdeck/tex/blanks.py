"""Cloze deletions inside a formula: their marks, their hints, and what each card's front shows."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from proofdeck.tex.tokens import FIRST_MARK, SUBSCRIPTS, SUPERSCRIPTS, Token, group_end, tokenize

_LOOKS_LIKE_TEX = re.compile(r"[\\^_{}]")
_LOOKS_LIKE_WORDS = re.compile(rf"[^\W\d_{SUPERSCRIPTS}{SUBSCRIPTS}]{{2}}|[%#&]")


class Blank(NamedTuple):
    """One `{{c1::body::hint}}`, by its offsets in the formula's source."""

    start: int
    body_start: int
    body_end: int
    end: int
    numbers: tuple[int, ...]
    hint: str | None


def opening_mark(index: int) -> str:
    return chr(ord(FIRST_MARK) + 2 * index)


def closing_mark(index: int) -> str:
    return chr(ord(FIRST_MARK) + 2 * index + 1)


def closes_blank(text: str) -> bool:
    return text >= FIRST_MARK and ord(text[0]) % 2 == 1


def with_marks(source: str, blanks: Sequence[Blank]) -> list[Token]:
    """The source's tokens, with a mark in place of each end of each blank."""
    ends = []
    for index, blank in enumerate(blanks):
        ends.append((blank.start, blank.body_start, opening_mark(index)))
        ends.append((blank.body_end, blank.end, closing_mark(index)))
    tokens: list[Token] = []
    position = 0
    for start, end, mark in sorted(ends):
        tokens += tokenize(source[position:start], position)
        tokens.append((mark, start, 0))
        position = end
    return tokens + tokenize(source[position:], position)


def filled(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token[0][-1] < FIRST_MARK]


def front(tokens: list[Token], hidden: Collection[int], hints: Sequence[str]) -> list[Token]:
    """The tokens with `[...]`, or the hint in brackets, in place of each hidden blank."""
    shown: list[Token] = []
    awaited = ""
    for token in tokens:
        text, offset, _ = token
        if awaited:
            awaited = "" if text == awaited else awaited
        elif text[-1] < FIRST_MARK:
            shown.append(token)
        else:
            index, closes = divmod(ord(text[-1]) - ord(FIRST_MARK), 2)
            tex = text[:-1]  # braces that only the marked formula has
            if index in hidden and not closes:
                tex += f"[{hints[index] or '...'}]"
                awaited = closing_mark(index)
            shown += [(piece, offset, 0) for piece, _, _ in tokenize(tex)]
    return shown


def hint_source(hint: str) -> str:
    """A hint as TeX. Anki puts it inside the formula, where words would run together in italics."""
    is_text = "$" in hint or (_LOOKS_LIKE_WORDS.search(hint) and not _LOOKS_LIKE_TEX.search(hint))
    return rf"\text{{{hint}}}" if is_text else hint


def hint_for_text(tex: str) -> str:
    """The same hint, for a blank that is inside text already."""
    if tex.startswith(r"\text{") and group_end(tex, len(r"\text"), len(tex)) == len(tex):
        return tex[len(r"\text{") : -1]
    return f"${tex}$"
