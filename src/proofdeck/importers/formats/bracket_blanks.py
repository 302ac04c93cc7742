"""hashcards' blanks, `[like this]`, told apart from the brackets of code and mathematics."""

import re
from typing import NamedTuple

from proofdeck.importers.cards import Remark
from proofdeck.importers.markup.from_markdown import replaced_in_prose
from proofdeck.importers.markup.stretches import stretches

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
            hidden = replaced_in_prose(text[start + 1 : end], _HINT_MARK, r":\:")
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
    for kind, offset, stretch in stretches(text):
        if kind == "comment" or (kind != "prose" and in_prose):
            continue
        opened = in_prose if kind == "prose" else []
        for bracket in _BRACKET.finditer(stretch):
            place = offset + bracket.start()
            if bracket[0] == "[":
                opened.append(place)
            elif opened:
                start = opened.pop()
                before = (
                    text[max(offset, start - 30) : start]
                    if kind != "prose"
                    else text[start - 1 : start]
                )
                is_link = before.endswith("!") or text.startswith("(http", place + 1)
                is_link |= kind == "prose" and text[start - 2 : start] == "!["
                if place > start + 1 and not (
                    is_link or (kind == "formula" and _TEX_SYNTAX.search(before))
                ):
                    doubtful = kind in ("code", "fence") or (
                        kind == "formula" and bool(_TEX_NOTATION.search(before))
                    )
                    pairs.append(_Pair(start, place, doubtful))
    return sorted(pairs)
