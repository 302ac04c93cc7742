"""Anki's own syntax: the references and conditions of a template, and the blanks of a field."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from proofdeck.source.blanks import OPENER, numbers_of

BLANK_OPENING = re.compile(OPENER)
SOUND = re.compile(r"\[sound:([^\[\]]+)\]")
FORMULA = re.compile(r"\\[(\[]((?:(?!\\[(\[]).)*?)\\[)\]]", re.DOTALL)
TAG = re.compile(r"<[^<>]*>")

_REFERENCE = re.compile(r"\{\{+\s*([#^/]?)([^{}]*)\}\}+")
_EMPTY = re.compile(r"(?:\s|&nbsp;|</?(?:br|div) ?/?>)*+", re.IGNORECASE)
_BLANK_MARK = re.compile(rf"{OPENER}|\}}\}}|\Z")
_MAX_NESTING = 100  # deeper blanks stay text, so that no package can overflow the stack

TokenKind = Literal["text", "field", "if", "unless", "end"]
_KINDS: dict[str, TokenKind] = {"": "field", "#": "if", "^": "unless", "/": "end"}


class Token(NamedTuple):
    kind: TokenKind
    value: str  # the text itself, or a field's name
    end: int  # its offset in the template
    filters: tuple[str, ...] = ()  # in the order in which they apply


def is_empty(value: str) -> bool:
    """As a template's conditions judge a field."""
    return _EMPTY.fullmatch(value) is not None


def template_tokens(template: str) -> Iterator[Token]:
    position = 0
    for found in _REFERENCE.finditer(template):
        yield Token("text", template[position : found.start()], found.start())
        *filters, name = (word.strip() for word in found[2].split(":"))
        position = found.end()
        yield Token(_KINDS[found[1]], name, position, tuple(reversed(filters)))
    yield Token("text", template[position:], len(template))


def shown_tokens(
    tokens: Iterable[Token], is_set: Callable[[str], bool]
) -> Iterator[tuple[Token, int]]:
    """The text and fields whose conditions hold, each with how many conditions it is inside."""
    conditions = [True]
    for token in tokens:
        if token.kind in ("if", "unless"):
            conditions.append(conditions[-1] and is_set(token.value) == (token.kind == "if"))
        elif token.kind == "end":
            del conditions[max(1, len(conditions) - 1) :]
        elif conditions[-1]:
            yield token, len(conditions) - 1


@dataclass
class Blank:
    numbers: list[int]
    parts: "list[str | Blank]" = field(default_factory=list)
    hint: str | None = None


def parse_cloze(text: str) -> list[str | Blank]:
    whole = Blank([])
    open_blanks = [whole]

    def add_text(text: str) -> None:
        current = open_blanks[-1]
        body, has_hint, hint = (text, "", "") if current is whole else text.partition("::")
        current.parts.append(body)
        if has_hint:
            current.hint = hint

    position = 0
    for mark in _BLANK_MARK.finditer(text):
        add_text(text[position : mark.start()])
        position = mark.end()
        if mark["numbers"] and len(open_blanks) <= _MAX_NESTING:
            open_blanks.append(Blank(sorted(set(numbers_of(mark)))))
        elif mark[0] == "}}" and open_blanks[1:]:
            closed = open_blanks.pop()
            open_blanks[-1].parts.append(closed)
        else:
            add_text(mark[0])
    return whole.parts


def blanks_in(parts: list[str | Blank]) -> Iterator[Blank]:
    """Outer ones first."""
    for part in parts:
        if isinstance(part, Blank):
            yield part
            yield from blanks_in(part.parts)


def filled(parts: list[str | Blank], show: Callable[[Blank], str] | None = None) -> str:
    """The text with what `show` gives for each outermost blank, or else with all revealed."""
    return "".join(
        part if isinstance(part, str) else show(part) if show else filled(part.parts)
        for part in parts
    )


def cloze_side(text: str, number: int, *, asking: bool) -> str:
    """What `{{cloze:Text}}` gives on one side of one card."""

    def show(blank: Blank) -> str:
        active = number in blank.numbers
        if active and asking:
            body = f"[{'...' if blank.hint is None else blank.hint}]"
        else:
            body = filled(blank.parts, show)
        style, numbers = "cloze" if active else "cloze-inactive", ",".join(map(str, blank.numbers))
        return f'<span class="{style}" data-ordinal="{numbers}">{body}</span>'

    # Tags would split a formula, so inside one Anki leaves a blank unmarked.
    return FORMULA.sub(lambda formula: TAG.sub("", formula[0]), filled(parse_cloze(text), show))
