"""hashcards' blanks, `[like this]`, told apart from the brackets of code and mathematics."""

import re
from typing import NamedTuple

from proofdeck.importers.harvest import Remark
from proofdeck.importers.markup.segments import replaced, segments

# These stand in for `\[` and `\]`, which would be taken for a formula.
_ESCAPED = {r"\[": "\x04", r"\]": "\x05"}
_BRACKET = re.compile(r"[\[\]]")
_TEX_SYNTAX = re.compile(r"\\(?:\\|sqrt|left|right|[bB]igg?[lr]?|x(?:left|right)arrow)\s*$")
_TEX_NOTATION = re.compile(r"(?:\b(?:E|Var|Cov)\}?(?:_\w|_\{[^{}]*\})?|\\in\s*)$")
_HINT_MARK = re.compile("::")


class _Pair(NamedTuple):
    start: int
    end: int  # of the closing bracket
    doubtful: bool  # it reads as part of the code or the formula


def with_blanks(text: str) -> tuple[str, list[Remark]]:
    """Each blank gets a number of its own, as each is a card of its own in hashcards."""
    text = re.sub(r"\\[\\\[\]]", lambda found: _ESCAPED.get(found[0], found[0]), text)
    pairs = _pairs(text)
    sure = [pair for pair in pairs if not pair.doubtful]
    # An author who escapes some brackets means the others as blanks.
    chosen = sure if sure and "\x04" not in text else pairs
    pieces, position, number = [], 0, 0
    for start, end, _ in chosen:
        if start >= position:
            number += 1
            hidden = replaced(text[start + 1 : end], _HINT_MARK, r":\:")
            pieces += [text[position:start], f"{{{{c{number}::{hidden}}}}}"]
            position = end + 1
    remarks = []
    if len(chosen) < len(pairs):
        start, end, _ = next(pair for pair in pairs if pair.doubtful)
        kept = text[start : end + 1]
        message = f"{kept[:40]} reads as code or mathematics, so it is kept and is no blank"
        remarks.append(Remark("brackets", message, kept))
    return ("".join(pieces) + text[position:]).translate({4: "[", 5: "]"}), remarks


def _pairs(text: str) -> list[_Pair]:
    pairs = []
    in_prose: list[int] = []
    for kind, offset, segment in segments(text):
        if kind == "comment" or (kind != "prose" and in_prose):
            continue
        opened = in_prose if kind == "prose" else []
        for bracket in _BRACKET.finditer(segment):
            place = offset + bracket.start()
            if bracket[0] == "[":
                opened.append(place)
            elif opened:
                start = opened.pop()
                before, after = text[max(0, start - 30) : start], text[place + 1 : place + 6]
                if place > start + 1 and not _is_syntax(kind, before, after):
                    is_notation = kind == "formula" and bool(_TEX_NOTATION.search(before))
                    pairs.append(_Pair(start, place, is_notation or kind in ("code", "fence")))
    return sorted(pairs)


def _is_syntax(kind: str, before: str, after: str) -> bool:
    """Whether a pair of brackets belongs to a picture, a link or a TeX command."""
    if kind == "prose":
        return before.endswith(("!", "![")) or after == "(http"
    return kind == "formula" and bool(_TEX_SYNTAX.search(before))
