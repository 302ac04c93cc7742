"""Rewrites the blanks of a field where Anki would show them wrongly."""

import re
from collections.abc import Iterator
from itertools import groupby

from proofdeck.apkg.syntax import Blank, filled, parse_cloze

_NEEDS_WORK = re.compile(r"\{\{c[0-9]+,|</(?:t[dh]|li|blockquote|dd)>")
_CONTAINERS = "table|[uod]l|blockquote|div"
_MEMBERS = "t[dhr]|thead|tbody|tfoot|li|d[dt]"
_STRUCTURE = re.compile(rf"<(?P<end>/?)(?:(?P<container>{_CONTAINERS})|{_MEMBERS})\b")
_BLOCK_TAG = re.compile(rf"(</?(?:{_CONTAINERS}|{_MEMBERS}|p|h[1-6])\b[^<>]*>)")

_Part = str | Blank


def portable(text: str) -> str:
    """`{{c1,2::x}}` becomes a blank in a blank, since AnkiDroid cannot read it. A blank that would
    take part of a table or list with it becomes one in each cell or item."""
    if not _NEEDS_WORK.search(text):
        return text
    return filled(list(_within_blocks(parse_cloze(text))), _spelled)


def _spelled(blank: Blank) -> str:
    text, hint = filled(blank.parts, _spelled), "" if blank.hint is None else f"::{blank.hint}"
    for number in reversed(blank.numbers):
        text = f"{{{{c{number}::{text}{hint}}}}}"
    return text


def _within_blocks(parts: list[_Part]) -> Iterator[_Part]:
    for part in parts:
        if isinstance(part, str):
            yield part
            continue
        inner = list(_within_blocks(part.parts))
        if not _breaks_structure(filled(inner)):
            yield Blank(part.numbers, inner, part.hint)
            continue
        pieces = (
            piece
            for one in inner
            for piece in (_BLOCK_TAG.split(one) if isinstance(one, str) else [one])
        )
        for is_between, run in groupby(pieces, _is_between_blocks):
            members = list(run)
            is_empty = is_between or not filled(members).strip()
            yield from members if is_empty else [Blank(part.numbers, members, part.hint)]


def _is_between_blocks(part: _Part) -> bool:
    return isinstance(part, str) and bool(_BLOCK_TAG.fullmatch(part))


def _breaks_structure(html: str) -> bool:
    depth = 0
    for tag in _STRUCTURE.finditer(html):
        if not depth and (tag["end"] or not tag["container"]):
            return True
        depth += bool(tag["container"]) * (-1 if tag["end"] else 1)
    return depth > 0
