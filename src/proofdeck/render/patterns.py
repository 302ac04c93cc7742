"""Emphasis and tables, by way of patterns.

Python-Markdown takes longer over one paragraph than all else over a card. But it only looks at the
marks and at what stands beside them. So it is given a pattern without the words, and those repeat.
"""

import re
import string
from functools import cache, lru_cache

from proofdeck.cache import remembered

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
        return _converted("\n".join([header, rule, *rows]), tables=True)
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
    return "0" if character.isalnum() else "." if character in string.punctuation else "§"


@remembered
@lru_cache(maxsize=4096)
def _inline_template(pattern: str) -> str:
    html = _converted(pattern, tables=False)
    return _WORDS.sub("%s", html.removeprefix("<p>").removesuffix("</p>"))


@remembered
@lru_cache(maxsize=256)
def _table_template(row: str, rule: str, rows: int) -> str:
    """Empty if Python-Markdown sees no table there."""
    html = _converted("\n".join([row, rule, *[row] * rows]), tables=True)
    return html.replace("#", "%s") if html.startswith("<table>") else ""


def _converted(text: str, tables: bool) -> str:
    from proofdeck.render.prose import converter

    return converter(tables).convert(text)
