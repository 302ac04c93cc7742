"""Cuts Markdown into prose and the segments that no rule of prose may touch."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, cast

from proofdeck.source.delimiters import FORMULA_OPENER, Delimiters, closer_of

SegmentKind = Literal["prose", "fence", "code", "formula", "comment"]

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] |\d{1,9}[.)] )?[ ]*+(`{3,}+(?![^`\n]*`)|~{3,}+)")
_OPENER = re.compile(
    rf"(?P<fence>^{_FENCE.pattern})|(?P<formula>{FORMULA_OPENER})|(?P<dollar>\$)|(?P<code>`+)"
    r"|(?P<comment><!--)|\\[^\n]",
    re.MULTILINE,
)
_PARAGRAPH_END = re.compile(r"\n[ \t>]*\n|\Z")
_CARD_LINE = re.compile(r"\n(?:## |[QC]: |\?\??\n|<!--(?:SR|ID):)")
_LABEL_OF_FENCE = re.compile(r"^\w:(?=[ ]*(?:```|~~~))", re.MULTILINE)  # as in "A: ```python"
_LINE_END = re.compile(r"\n|\Z")
# Some programs allow a space inside just one dollar. What is between must then read as TeX.
_LOPSIDED = re.compile(r"(?<!\w)\$(?=[^$\n]*\\[A-Za-z]|(?![^$]*[A-Za-z]{2})[^$\n]*[A-Za-z=])")

Parts = dict[str, str]  # what the groups of a pattern hold, by their names


class Segment(NamedTuple):
    kind: SegmentKind
    start: int
    text: str  # with its delimiters


def segments(markdown: str, *, by_line: bool = False) -> Iterator[Segment]:
    """Segments whose texts, joined, are `markdown`. A fence that is not closed runs to the end.

    `by_line` is for text in which any line may start a card: a stray `$` or fence hides no other.
    """
    limit = _LINE_END if by_line else _PARAGRAPH_END
    delimiters = Delimiters(markdown)
    last_comment_end = markdown.rfind("-->")
    prose = position = paragraph_end = 0
    while found := _OPENER.search(markdown, position):
        kind, opener, position = found.lastgroup, found[0], found.end()
        if position > paragraph_end and (gap := limit.search(markdown, position)):
            paragraph_end = gap.start()
        end, closer = -1, opener
        if kind == "fence":
            closing = re.compile(rf"\n[ \t>]*+{found[2]}{found[2][0]}*+[ \t]*+$|\Z", re.MULTILINE)
            end, closer = next(closing.finditer(markdown, position)).end(), ""
            if by_line and _is_left_open(markdown[found.start() : end], found[2]):
                continue
        elif kind == "formula":
            end, closer = delimiters.formula_end(opener, position), closer_of(opener)
        elif kind == "comment" and position <= last_comment_end:
            end, closer = markdown.find("-->", position), "-->"
        elif kind == "code":
            end = delimiters.code_end(opener, position)
        elif kind == "dollar":
            end = delimiters.dollar_end(position)
            end = _lopsided_end(markdown, position, delimiters) if end < 0 else end
        is_inline = kind in ("code", "dollar")
        if by_line and kind == "formula":
            is_inline = markdown[found.start() - 1 : found.start()] not in ("", "\n")
            end = -1 if _CARD_LINE.search(markdown, position, max(end, 0)) else end
        if end < 0 or (is_inline and end > paragraph_end):
            continue
        yield Segment("prose", prose, markdown[prose : found.start()])
        prose = position = end + len(closer)
        kind = "formula" if kind == "dollar" else kind
        yield Segment(cast(SegmentKind, kind), found.start(), markdown[found.start() : position])
    yield Segment("prose", prose, markdown[prose:])


def _lopsided_end(markdown: str, start: int, delimiters: Delimiters) -> int:
    end = delimiters.next_dollar(start)
    if end <= start or markdown[start].isspace() == markdown[end - 1].isspace():
        return -1
    is_closed = not re.match(r"[\w\\{$]", markdown[end + 1 : end + 2])  # or it opens the next
    return end if is_closed and _LOPSIDED.match(markdown, start - 1, end) else -1


def _is_left_open(block: str, mark: str) -> bool:
    """It reaches the end of the text, or runs through a card into the start of another block."""
    is_reopened = re.search(rf"\n{mark}\w", block) and _CARD_LINE.search(block)
    _, *lines = block.split("\n")
    return bool(is_reopened) or not (lines and lines[-1].lstrip(" \t>").startswith(mark))


def masked(markdown: str, *, by_line: bool = False) -> str:
    """The text with every character that is not prose, but for line ends, replaced by NUL."""
    return "".join(
        text if kind == "prose" else re.sub(r"[^\n]", "\0", text)
        for kind, _, text in segments(markdown, by_line=by_line)
    )


def parts_of(found: re.Match[str], text: str) -> Parts:
    """Of a match in the masked `text`. Groups that differ only in a closing digit are one."""
    parts: Parts = {}
    for name in (name for name, value in found.groupdict().items() if value is not None):
        key = name.rstrip("0123456789")
        parts[key] = parts.get(key, "") + text[slice(*found.span(name))]
    return parts


def replaced(
    text: str, pattern: re.Pattern[str], by: str | Callable[[Parts], str], *, by_line: bool = False
) -> str:
    """`pattern.sub`, for matches that start and end in prose. They may hold code and formulas.

    A string is a template for `str.format`, whose fields are the pattern's groups.
    """
    if not pattern.search(text):
        return text
    fill = by.format_map if isinstance(by, str) else by
    pieces, position = [], 0
    for found in pattern.finditer(masked(text, by_line=by_line)):
        pieces += [text[position : found.start()], fill(parts_of(found, text))]
        position = found.end()
    return "".join(pieces) + text[position:]


def delimited(formula: str) -> tuple[str, str, str]:
    """A formula's opener, TeX and closer. A bare environment has only TeX."""
    size = 0 if formula.startswith(r"\begin") else 1 if formula[0] == "$" != formula[1] else 2
    return formula[:size], formula[size : len(formula) - size], formula[len(formula) - size :]


def fenced_lines(lines: list[str]) -> list[bool]:
    """Whether each line is in a fenced block, past its first. One never closed starts none."""
    text = _LABEL_OF_FENCE.sub("  ", "\n".join(lines))
    fenced = [False]
    for kind, _, part in segments(text, by_line=True):
        fenced += [kind == "fence"] * part.count("\n")
    return fenced[: len(lines)]
