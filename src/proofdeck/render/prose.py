"""Emphasis and tables, by Python-Markdown. The scanner has taken out all that it must not see.

It takes longer over one paragraph than all else over a card. But it only looks at the marks and at
what stands beside them, so it is given a pattern without the words, and patterns repeat.
"""

import re
from functools import cache, lru_cache
from typing import TypeVar

import markdown
from markdown.extensions.tables import TableExtension
from markdown.treeprocessors import InlineProcessor
from markdown.util import Registry

Processor = TypeVar("Processor")

_PUNCTUATION = r"[!-)+-/:-@\[-`{-~]"
# GitHub's rule, which keeps the stars of a*(b+c)*d.
_OPENS = rf"(?:(?<![^\W_])|(?!\*++{_PUNCTUATION}))(?=\*++\S)"
_CLOSES = rf"(?<=\S)(?:(?<!{_PUNCTUATION})|(?!\*++[^\W_]))"
_STARS = re.compile(
    rf"(?<!\*)(?:(?P<ambiguous>{_OPENS}{_CLOSES}\*++)|(?P<end>{_CLOSES}\*++)|(?P<start>{_OPENS}\*++))"
)
_MARKS = re.compile(r"([*_~]+)")
_WORDS = re.compile(r"[ .0§]?#[ .0§]?")  # in a pattern, between the kinds of their two ends
_CELL = re.compile(r"(?<=\| )([^|\n]*)(?= \|)")


def inline_html(html: str) -> str:
    """Escaped text with its emphasis applied."""
    return _emphasised(html.lstrip())


def table_html(header: str, rule: str, rows: list[str]) -> str:
    """Each row is escaped text, as `| a | b |`."""
    text = "\n".join([header, *rows])
    cells = [cell.strip(" ") for cell in _CELL.findall(text)]
    template = _table_template(_CELL.sub("#", header), rule, len(rows))
    if "`" in text or template.count("%s") != len(cells):  # two lone backticks can join cells
        return _converter(tables=True).convert("\n".join([header, rule, *rows]))
    return template % tuple(map(_emphasised, cells))


def _emphasised(html: str) -> str:
    parts = _MARKS.split(html)
    if len(parts) == 1:
        return html
    words = parts[::2]
    parts[::2] = [run and f"{_kind(run[0])}#{_kind(run[-1])}" for run in words]
    return _inline_template("".join(parts)) % tuple(filter(None, words))


@cache
def _kind(character: str) -> str:
    """One character for all that have the same effect beside a mark."""
    if character.isspace():
        return " "
    return "0" if character.isalnum() else "." if re.match(_PUNCTUATION, character) else "§"


@lru_cache(maxsize=4096)
def _inline_template(pattern: str) -> str:
    html = _converter(tables=False).convert(pattern)
    return _WORDS.sub("%s", html.removeprefix("<p>").removesuffix("</p>"))


@lru_cache(maxsize=256)
def _table_template(row: str, rule: str, rows: int) -> str:
    """Empty if Python-Markdown sees no table there."""
    html = _converter(tables=True).convert("\n".join([row, rule, *[row] * rows]))
    return html.replace("#", "%s") if html.startswith("<table>") else ""


@cache
def _converter(tables: bool) -> markdown.Markdown:
    extensions = [TableExtension(use_align_attribute=True)] if tables else []
    converter = markdown.Markdown(extensions=extensions, output_format="html")
    converter.preprocessors = _only(converter.preprocessors)
    converter.postprocessors = _only(converter.postprocessors)
    converter.parser.blockprocessors = _only(converter.parser.blockprocessors, "table", "paragraph")
    converter.inlinePatterns = _only(converter.inlinePatterns, "em_strong")
    converter.treeprocessors = _only(converter.treeprocessors, "unescape")
    converter.treeprocessors.register(InlineProcessor(converter), "inline", 1)
    assert converter.delimiters  # from here on no public interface, hence the tight pin
    converter.delimiters.add("~", "del", double=True)
    converter.delimiters.delimiters["*"].boundary = _STARS
    return converter


def _only(registry: "Registry[Processor]", *names: str) -> "Registry[Processor]":
    kept: Registry[Processor] = Registry()
    for rank, name in enumerate(names):
        if name in registry:
            kept.register(registry[name], name, -rank)
    return kept
