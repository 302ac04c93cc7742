"""Anki's card templates: which fields each side of a card shows, and the text around them."""

import html
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from proofdeck.apkg.syntax import BLANK_OPENING, TAG, Token, is_empty, shown_tokens, template_tokens
from proofdeck.importers.markup import cascade

_UNSHOWN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL)
_STYLE = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)
WRAPPER = re.compile(r"</?(?:div|span|section|main|article)\b[^<>]*>", re.IGNORECASE)
_READING = re.compile(r"[ ]?(?<![^ >\]])([^ >\[]++)\[(?!sound:)([^\[\]]+)\]")
_READING_FILTERS = {"furigana": r"<ruby>\1<rt>\2</rt></ruby>", "kana": r"\2", "kanji": r"\1"}


class Part(NamedTuple):
    """A piece of one side of a card: a field, or the template's own text."""

    html: str
    field: str = ""
    filters: tuple[str, ...] = ()
    depth: int = 0  # how many conditions it is inside


def words_of(markup: str) -> str:
    return " ".join(html.unescape(TAG.sub(" ", markup)).split())


def without_blanks(field: str) -> str:
    """Outside a cloze field, `{{c1::` is only text."""
    return BLANK_OPENING.sub(lambda match: "&#123;" + match[0][1:], field)


@cache
def switches(template: str) -> set[str]:
    """The fields that the template's conditions test."""
    return {token.value for token in _tokens(template) if token.kind in ("if", "unless")}


@cache
def rules_of(template: str, css: str) -> tuple[cascade.Rule, ...]:
    """Those of the note type's style sheet, and of any in the template."""
    return cascade.rules_of(css + "".join(_STYLE.findall(template)))


def open_wrappers(parts: list[Part]) -> list[Part]:
    """The tags still open after these parts, which give what follows its language and style."""
    opened = []
    for tag in WRAPPER.findall("".join(part.html for part in parts if not part.field)):
        if tag[1] != "/":
            opened.append(tag)
        elif opened:
            opened.pop()
    return [Part("".join(opened))] if opened else []


def fill(
    template: str, fields: Mapping[str, str], rules: tuple[cascade.Rule, ...] = (), ordinal: int = 0
) -> list[Part]:
    """One side of a card. {{FrontSide}}, {{Tags}} and their like show nothing."""

    def is_set(name: str) -> bool:
        return not is_empty(fields[name]) if name in fields else bool(re.match(r"c\d", name))

    parts = []
    for (kind, value, _, filters), depth in shown_tokens(_tokens(template, rules, ordinal), is_set):
        if kind == "text":
            parts.append(Part(value, depth=depth))
        elif not is_empty(fields.get(value, "")):
            filters = ("tts",) if any(step.startswith("tts") for step in filters) else filters
            parts.append(Part(_filtered(value, fields, filters), value, filters, depth))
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
def _tokens(
    template: str, rules: tuple[cascade.Rule, ...] = (), ordinal: int = 0
) -> tuple[Token, ...]:
    shown = _without_hidden(_UNSHOWN.sub("", template), rules, ordinal)
    tokens = template_tokens(shown)
    return tuple(one for one in tokens if one.kind != "field" or not _is_in_tag(shown, one.end))


def _without_hidden(template: str, rules: tuple[cascade.Rule, ...], ordinal: int) -> str:
    page = LexborHTMLParser(f"<body>{cascade.on_card(template, ordinal)}")
    cascade.apply(page, rules)
    nodes = (node for node in page.css("body *") if node.tag == "button" or cascade.is_hidden(node))
    if not (hidden := list(nodes)):
        return template
    for node in reversed(hidden):
        node.remove()
    return (page.body and page.body.inner_html) or ""


def _is_in_tag(template: str, end: int) -> bool:
    """A field that only makes up an attribute, such as a link's address, is not shown."""
    if template.endswith(('src="', "src='", "[sound:"), 0, template.rfind("{{", 0, end)):
        return False
    return re.compile(r"[^<>]{0,500}>").match(template, end) is not None and (
        template.rfind("<", 0, end) > template.rfind(">", 0, end)
    )
