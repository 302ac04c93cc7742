"""Carries the blanks that a learner has made over to the author's new text."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .markup import TAG, Stretch, aligned, is_balanced

_EDGE = re.compile(r"\{\{c([\d,]+)::|::|\}\}")
_TOKEN = re.compile(r"<[^<>]*>|\{\{c[\d,]+::|\}\}|&#?\w+;|\\[a-zA-Z]+|\\.|\w+|.", re.DOTALL)
_PAIRS = (("{", "}"), ("\\(", "\\)"), ("\\[", "\\]"))


class Blank(NamedTuple):
    numbers: frozenset[int]
    start: int
    text: range  # what it hides, without its hint
    end: int


def blanks_in(field: str) -> list[Blank]:
    """As Anki reads them: the first `}}` ends a blank, and the first `::` starts its hint."""
    blanks = []
    unclosed: list[list[re.Match[str]]] = []
    for edge in _EDGE.finditer(field):
        if edge[1]:
            unclosed.append([edge])
        elif unclosed:
            unclosed[-1].append(edge)
            if edge[0] == "}}":
                opening, closing, *_ = unclosed.pop()
                numbers = frozenset(int(one) for one in opening[1].split(",") if one)
                hidden = range(opening.end(), closing.start())
                blanks.append(Blank(numbers, opening.start(), hidden, edge.end()))
    return blanks


def unblanked(field: str, blanks: Collection[Blank]) -> str:
    return _edited(field, [(edge, "") for blank in blanks for edge in _edges(blank)])


def likely_own(
    theirs: str, ours: str, authors: frozenset[int] | None
) -> Iterator[tuple[list[Blank], bool]]:
    """Sets of blanks that may be the learner's, each with whether to assume so without proof.

    `authors` are the numbers that the author last used, which format 2 does not say. Anki's editor
    gives a new blank the next number, or on request the last one again.
    """
    blanks = blanks_in(theirs)
    if authors is None:
        last = max((max(one.numbers, default=0) for one in blanks_in(ours)), default=0)
        authors = frozenset(range(last + 1))
        for first in sorted({number for one in blanks for number in one.numbers})[:0:-1]:
            yield [one for one in blanks if min(one.numbers, default=0) >= first], False
    own = [one for one in blanks if not one.numbers & authors]
    yield own, True
    yield from (([*own, one], False) for one in blanks if one not in own)


def with_blanks(theirs: str, own: list[Blank], text: str, is_rewritten: bool) -> tuple[str, bool]:
    """`text` with their blanks, and whether all found a place in it.

    A blank follows words that the author replaced. If they have rewritten the field, those may be
    their own words, which then go on a line of their own.
    """
    plain = unblanked(theirs, own)
    stretches, edges = aligned(plain, text, _TOKEN), [edge for one in own for edge in _edges(one)]
    edits, lines, is_whole = [], "", True
    for blank in sorted(own, key=lambda one: one.start):
        start, end = (
            place - sum(len(edge) for edge in edges if edge.stop <= place)
            for place in (blank.text.start, blank.text.stop)
        )
        opening, closing = (theirs[edge.start : edge.stop] for edge in _edges(blank))
        over = [one for one in stretches if one.old.start < end and start < one.old.stop]
        if not over or opening + plain[start:end] + closing in text:  # the author has it too now
            continue
        first, last = _place(over[0], start, 0), _place(over[-1], end, -1)
        is_same = text[first:last] == plain[start:end]
        if _can_hide(text[first:last]) and (is_same or not is_rewritten):
            edits.append((range(first, first), opening))
            edits.insert(0, (range(last, last), closing))
        elif is_rewritten or not is_same:
            before = "" if over[0].is_same else plain[over[0].old.start : start]
            after = "" if over[-1].is_same else plain[end : over[-1].old.stop]
            before, hidden, after = map(_bare, (before, plain[start:end], after))
            lines += f"<div>{before}{opening}{hidden}{closing}{after}</div>" * is_rewritten
            is_whole = False
    return _edited(text, edits) + lines, is_whole


def _place(stretch: Stretch, old: int, side: int) -> int:
    """Within text that differs, it is that end of the stretch."""
    if stretch.is_same:
        return stretch.new.start + old - stretch.old.start
    return (stretch.new.start, stretch.new.stop)[side]


def _can_hide(html: str) -> bool:
    is_paired = all(html.count(opening) == html.count(closing) for opening, closing in _PAIRS)
    outside_blanks = unblanked(html, blanks_in(html))
    return (
        bool(html.strip()) and is_paired and is_balanced(html) and not _EDGE.search(outside_blanks)
    )


def _bare(html: str) -> str:
    return _EDGE.sub("", TAG.sub("", html))


def _edges(blank: Blank) -> tuple[range, range]:
    return range(blank.start, blank.text.start), range(blank.text.stop, blank.end)


def _edited(text: str, edits: list[tuple[range, str]]) -> str:
    """Edits at one place are made in the order given."""
    parts: list[str] = []
    done = 0
    for place, new in sorted(edits, key=lambda edit: edit[0].start):
        parts += text[done : place.start], new
        done = place.stop
    return "".join(parts) + text[done:]
