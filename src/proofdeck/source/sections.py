"""Cuts a file at its titles and cards. Each section can then be read, and cached, by itself."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from proofdeck.diagnostics import Span
from proofdeck.limits import CARD_CHARACTERS
from proofdeck.source.blocks import BlockScanner

_HEADING = re.compile(r"\n[ ]{0,3}\#{1,2}(?=\s|\Z)")
_LEVEL = re.compile(r"[ ]{0,3}(\#{1,2})(?:\s|\Z)")


class Section(NamedTuple):
    level: int  # 2 for a card, 1 for a title, 0 for the text before either
    line: int
    text: str


def split_sections(text: str, line: int) -> Iterator[Section]:
    """The sections of `text`, whose first line has the number `line`."""
    first_line, start = line, 0
    lines: list[str] = []
    while start < len(text):
        heading = _HEADING.search(text, start)
        body = text[start : heading.start() if heading else None]
        if (
            heading
            and len(body) <= CARD_CHARACTERS
            and (heading[0][1] == " " or _may_stay_open(body))
        ):
            lines = lines or text.split("\n")
            index = line - first_line
            body = "\n".join(lines[index : _end_of_section(lines, index)])
        level = _LEVEL.match(body)
        yield Section(len(level[1]) if level else 0, line, body)
        start += len(body) + 1
        line += body.count("\n") + 1


def _may_stay_open(body: str) -> bool:
    """Only code blocks and comments can hold a line that starts with `##`."""
    if (comment := body.rfind("<!--")) > body.rfind("-->") or comment > body.find("<!--"):
        return True
    return ("```" in body or "~~~" in body) and not _closes_its_fences(body)


@lru_cache(maxsize=4096)  # the history and the preview read much the same file again and again
def _closes_its_fences(body: str) -> bool:
    lines = [*body.split("\n"), "##"]
    return _end_of_section(lines, 0) == len(lines) - 1


def _end_of_section(lines: list[str], start: int) -> int:
    """One that is far too long takes the rest of the file along, for a quick refusal."""
    end = BlockScanner(lines, start, Span("")).end
    return end if end - start < CARD_CHARACTERS else len(lines)
