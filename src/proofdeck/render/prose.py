"""Emphasis and tables, by Python-Markdown. The scanner has taken out all that it must not see."""

import re
from functools import cache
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


def inline_html(html: str) -> str:
    """Escaped text with its emphasis applied."""
    return _converter(tables=False).convert(html).removeprefix("<p>").removesuffix("</p>")


def table_html(html: str) -> str:
    return _converter(tables=True).convert(html)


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
