"""Python-Markdown, set up for emphasis and tables. The scanner has taken out all else."""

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


@cache
def converter(tables: bool) -> markdown.Markdown:
    extensions = [TableExtension(use_align_attribute=True)] if tables else []
    made = markdown.Markdown(extensions=extensions, output_format="html")
    made.preprocessors = _only(made.preprocessors)
    made.postprocessors = _only(made.postprocessors)
    made.parser.blockprocessors = _only(made.parser.blockprocessors, "table", "paragraph")
    made.inlinePatterns = _only(made.inlinePatterns, "em_strong")
    made.treeprocessors = _only(made.treeprocessors, "unescape")
    made.treeprocessors.register(InlineProcessor(made), "inline", 1)
    assert made.delimiters  # from here on no public interface, hence the tight pin
    made.delimiters.add("~", "del", double=True)
    made.delimiters.delimiters["*"].boundary = _STARS
    return made


def _only(registry: "Registry[Processor]", *names: str) -> "Registry[Processor]":
    kept: Registry[Processor] = Registry()
    for rank, name in enumerate(names):
        if name in registry:
            kept.register(registry[name], name, -rank)
    return kept
