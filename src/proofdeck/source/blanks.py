"""Finds cloze blanks in code and formulas, where `}}` and `::` also have other meanings."""

import re
from typing import NamedTuple

from proofdeck import limits
from proofdeck.tex.formula import Blank

OPENER = r"\{\{c(?P<numbers>[0-9]{1,9}(?:,[0-9]{1,9}){0,99})::"

_IN_TEX = re.compile(rf"\\.|{OPENER}|[{{}}]|::", re.DOTALL)
_IN_CODE = re.compile(rf"\\(?=\{{\{{c[0-9])..|{OPENER}|[{{}}\[\]]|::")
_IN_UNBALANCED_CODE = re.compile(rf"\\(?=\{{\{{c[0-9])..|{OPENER}|\}}|::")
_ESCAPED_OPENER = re.compile(rf"\\(?={OPENER})")
_BEFORE_NO_HINT = re.compile(r"|(?:std|boost)(?:::\w+)*")  # a slice's step, or a name in C++
# In these languages `::` joins names, so it never starts a hint.
_SCOPED_LANGUAGES = frozenset("c++ cc cpp cxx hpp haskell hs perl php r rb rs ruby rust".split())


class Found(NamedTuple):
    blanks: tuple[Blank, ...]
    unclosed: tuple[int, ...]  # the offsets of blanks that never end, or that nest too deep


class _Open:
    def __init__(self, opener: re.Match[str]) -> None:
        self.opener = opener
        self.braces = self.brackets = 0
        self.hint_at: int | None = None

    def closed_at(self, end: int) -> Blank:
        text = self.opener.string
        hint = None if self.hint_at is None else text[self.hint_at + 2 : end]
        body_end = end if self.hint_at is None else self.hint_at
        numbers = numbers_of(self.opener)
        return Blank(self.opener.start(), self.opener.end(), body_end, end + 2, numbers, hint)


def numbers_of(opener: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(number) for number in opener["numbers"].split(","))


def blanks_in_tex(tex: str) -> Found:
    return _find(_IN_TEX, tex, hints=True)


def blanks_in_code(code: str, language: str) -> Found:
    hints = language.lower() not in _SCOPED_LANGUAGES
    found = _find(_IN_CODE, code, hints)
    # A blank may hide half of a pair of braces: {{c1::int main() {}}
    return _find(_IN_UNBALANCED_CODE, code, hints) if found.unclosed else found


def unescaped(code: str) -> str:
    r"""Code as it is shown: the backslash in `\{{c1::` only says that this is no blank."""
    return _ESCAPED_OPENER.sub("", code) if "\\" in code else code


def _find(tokens: re.Pattern[str], text: str, hints: bool) -> Found:
    blanks: list[Blank] = []
    stack: list[_Open] = []
    position = 0
    while len(stack) <= limits.NESTING and (token := tokens.search(text, position)):
        position, mark = token.end(), token[0]
        if token["numbers"]:
            if stack:
                stack[-1].hint_at = None  # a hint holds no blanks
            stack.append(_Open(token))
        elif not stack:
            continue
        elif mark == "}" and not stack[-1].braces and text.startswith("}", position):
            blanks.append(stack.pop().closed_at(token.start()))
            position += 1
        elif mark in "{}":
            stack[-1].braces = max(0, stack[-1].braces + (1 if mark == "{" else -1))
        elif mark in "[]":
            stack[-1].brackets = max(0, stack[-1].brackets + (1 if mark == "[" else -1))
        elif mark == "::" and hints:
            blank = stack[-1]
            names_scope = _BEFORE_NO_HINT.fullmatch(text, blank.opener.end(), token.start())
            if blank.hint_at is None and not (blank.braces or blank.brackets or names_scope):
                blank.hint_at = token.start()
    blanks.sort(key=lambda blank: blank.start)
    return Found(tuple(blanks), tuple(blank.opener.start() for blank in stack[:1]))
