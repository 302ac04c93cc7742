"""Anki's card templates: which fields each side of a card shows, and the text around them."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from proofdeck.importers.markup.anki_syntax import BLANK_OPENING

_REFERENCE = re.compile(r"\{\{+\s*([#^/]?)([^{}]*)\}\}+")
_UNSHOWN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL)
_HIDDEN = 'button, [hidden], [style*="display:none"], [style*="display: none"]'
_TAG = re.compile(r"<[^<>]*>")
_EMPTY = re.compile(r"(?:\s|&nbsp;|</?(?:br|div) ?/?>)*+", re.IGNORECASE)
_READING = re.compile(r"[ ]?(?<![^ >\]])([^ >\[]++)\[(?!sound:)([^\[\]]+)\]")
_READING_FILTERS = {"furigana": r"<ruby>\1<rt>\2</rt></ruby>", "kana": r"\2", "kanji": r"\1"}


class Part(NamedTuple):
    """A stretch of one side of a card: a field, or the template's own text."""

    html: str
    field: str = ""
    filters: tuple[str, ...] = ()
    depth: int = 0  # how many conditions it is inside


class _Token(NamedTuple):
    kind: str  # "text", "field", or the "#", "^" or "/" of a condition
    value: str
    filters: tuple[str, ...] = ()


def is_empty(field: str) -> bool:
    return _EMPTY.fullmatch(field) is not None


def words_of(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())


def without_blanks(field: str) -> str:
    """Outside a cloze field, `{{c1::` is only text."""
    return BLANK_OPENING.sub(lambda match: "&#123;" + match[0][1:], field)


def switches(template: str) -> set[str]:
    """The fields that the template's conditions test."""
    return {token.value for token in _tokens(template) if token.kind in "#^"}


def fill(template: str, fields: Mapping[str, str]) -> list[Part]:
    """One side of a card. {{FrontSide}}, {{Tags}} and their like show nothing."""
    parts = []
    conditions = [True]
    for kind, value, filters in _tokens(template):
        if kind in "#^":
            is_set = (
                not is_empty(fields[value]) if value in fields else bool(re.match(r"c\d", value))
            )
            conditions.append(conditions[-1] and is_set == (kind == "#"))
        elif kind == "/":
            del conditions[max(1, len(conditions) - 1) :]
        elif not conditions[-1]:
            continue
        elif kind == "text":
            parts.append(Part(value, depth=len(conditions) - 1))
        elif not is_empty(fields.get(value, "")):
            parts.append(
                Part(_filtered(value, fields, filters), value, filters, len(conditions) - 1)
            )
    return parts


def _filtered(name: str, fields: Mapping[str, str], filters: tuple[str, ...]) -> str:
    value = fields[name]
    if "cloze" not in filters:
        value = without_blanks(value)
    for step in filters:
        if step in _READING_FILTERS:
            value = _READING.sub(_READING_FILTERS[step], value.replace("&nbsp;", " "))
        elif step == "hint":
            value = f"<details><summary>{html.escape(name)}</summary>{value}</details>"
    return value


@cache
def _tokens(template: str) -> tuple[_Token, ...]:
    shown = _UNSHOWN.sub("", template)
    if re.search(r"<button|hidden|display: ?none", shown):
        page = LexborHTMLParser(f"<body>{shown}")
        for node in page.css(_HIDDEN):
            node.remove()
        shown = (page.body and page.body.inner_html) or ""
    return tuple(_scan(shown))


def _scan(template: str) -> Iterator[_Token]:
    position = 0
    for found in _REFERENCE.finditer(template):
        before = template[position : found.start()]
        yield _Token("text", before)
        position = found.end()
        *filters, name = (word.strip() for word in found[2].split(":"))
        if found[1]:
            yield _Token(found[1], name)
        elif before.endswith(('src="', "src='", "[sound:")) or not _is_in_tag(template, position):
            is_spoken = any(step.startswith("tts") for step in filters)
            yield _Token("field", name, ("tts",) if is_spoken else tuple(reversed(filters)))
    yield _Token("text", template[position:])


def _is_in_tag(template: str, position: int) -> bool:
    """A field that only makes up an attribute, such as a link's address, is not shown."""
    return re.compile(r"[^<>]{0,500}>").match(template, position) is not None and (
        template.rfind("<", 0, position) > template.rfind(">", 0, position)
    )
