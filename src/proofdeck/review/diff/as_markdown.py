"""The diff for a pull request or release notes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from proofdeck.model import Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.caveats import Caveat
from proofdeck.review.diff.changes import Change, Comparison, Pair
from proofdeck.review.plain import shortened, title_of

# GitHub refuses a comment of over 65,536 characters. Each section gets a share, so that a long
# one cannot crowd out the others.
MAX_CHARACTERS = 60_000
_MAX_LINES = 40  # of one card
_LINE_LENGTH = 2_000
_MARKUP = re.compile(r"[\\`*_\[\]|~$]|(?<=www)\.|:(?=//|\w+:)|^[-+=#]")
_REFERENCE = re.compile(r"[@#](?=\w)")  # GitHub would notify a person, or link an issue
_FORMULA = re.compile(r"\\[(\[](.*?)\\[)\]]")

Item = TypeVar("Item")


class _Section(NamedTuple):
    items: list[str]  # as many as could ever fit
    total: int


def render(comparison: Comparison, caveats: list[Caveat]) -> str:
    head = [
        f"## {_escaped(wording.heading(comparison))}",
        _escaped(wording.totals(comparison)),
        *(f"> {_escaped(sentence)}" for sentence in wording.limitations(comparison)),
    ]
    moves = list(wording.moves(comparison).items())
    sections = {
        "For learners who already have the deck": _section(_caveat, caveats),
        "Added": _section(_entry, comparison.added),
        "Changed": _section(_change, comparison.changed),
        "Moved": _section(lambda move: _move(*move), moves),
        "Removed": _section(_entry, comparison.removed),
        "Deck descriptions": _section(partial(_description, comparison), comparison.descriptions),
    }
    room = MAX_CHARACTERS - sum(map(len, head))
    shortest_first = sorted(sections, key=lambda title: sum(map(len, sections[title].items)))
    bodies = {}
    for done, title in enumerate(shortest_first):
        bodies[title] = "\n".join(_fitting(sections[title], room // (len(sections) - done)))
        room -= len(bodies[title])
    body = [f"### {title}\n\n{bodies[title]}" for title in sections if bodies[title]]
    return "\n\n".join(head + body) + "\n"


def _section(show: Callable[[Item], str], values: Sequence[Item]) -> _Section:
    items, size = [], 0
    for value in values:
        items.append(show(value))
        size += len(items[-1])
        if size > MAX_CHARACTERS:
            break
    return _Section(items, len(values))


def _fitting(section: _Section, room: int) -> Iterator[str]:
    left_out = section.total
    for item in section.items:
        if len(item) < room:
            room -= len(item) + 1
            left_out -= 1
            yield item
    if left_out:
        yield f"- … and {left_out:,} more, which the text and HTML formats list."


def _move(route: tuple[str, str], pairs: list[Pair]) -> str:
    ids = ", ".join(_code(pair.new.id) for pair in pairs[:_MAX_LINES])
    more = f" and {len(pairs) - _MAX_LINES:,} more" if pairs[_MAX_LINES:] else ""
    return f"- From {_code(route[0])} to {_code(route[1])}: {ids}{more}"


def _description(comparison: Comparison, deck: str) -> str:
    return f"- {_code(deck)}{_edits(wording.description_lines(comparison, deck), ())}"


def _caveat(caveat: Caveat) -> str:
    sentences = f"- **{_escaped(caveat.message)}** {_escaped(caveat.remedy)}"
    lines = list(caveat.lines[:1])
    more = f"\n  The text format has {len(caveat.lines) - 1} more." if caveat.lines[1:] else ""
    return sentences + _fenced("text", lines) + more


def _entry(note: Note) -> str:
    # Formulas are left as code: GitHub's mathematics is not Anki's, and is not plain text.
    pieces = _FORMULA.split(title_of(note))
    # The space for an empty piece keeps two code spans from running together.
    title = "".join(_code(p) if n % 2 else _escaped(p or " ") for n, p in enumerate(pieces)).strip()
    return f"- {_code(note.id)} {title} ({_code(wording.place_of(note))})"


def _change(change: Change) -> str:
    edits = _edits(wording.edited_lines(change), wording.other_edits(change))
    return f"{_entry(change.new)}: {', '.join(change.aspects)}{edits}"


def _edits(lines: list[wording.Line], others: Iterable[str]) -> str:
    rows = [f"{sign} {line}" for sign, line in lines] + [f"  {edit}" for edit in others]
    if len(rows) > _MAX_LINES:
        rows[_MAX_LINES:] = [f"  … and {len(rows) - _MAX_LINES:,} more lines"]
    return _fenced("diff", [shortened(row, _LINE_LENGTH) for row in rows])


def _fenced(language: str, lines: list[str]) -> str:
    if not lines:
        return ""
    fence = "``" + _backticks("".join(lines))
    rows = (fence + language, *lines, fence)
    return "".join(f"\n  {' '.join(row.splitlines())}" for row in rows)


def _code(text: str) -> str:
    text, marks = " ".join(text.split()), _backticks(text)
    return f"{marks} {text} {marks}" if "`" in text or not text else f"`{text}`"


def _backticks(text: str) -> str:
    """A run longer than any in `text`."""
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", re.sub(r"[\r\n]", " ", text))
    text = _REFERENCE.sub("\\g<0>\u2060", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
