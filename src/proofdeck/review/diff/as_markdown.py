"""The diff for a pull request or release notes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from proofdeck.apkg.syntax import FORMULA
from proofdeck.model import Answer, Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.caveats import Caveat
from proofdeck.review.diff.changes import DeckComparison
from proofdeck.review.diff.edits import DiffLine, description_lines
from proofdeck.review.diff.pairing import NotePair
from proofdeck.review.diff.report import DiffReport, EditGroup, Unverified
from proofdeck.review.plain import shortened, title_of
from proofdeck.review.problems import PlacedProblem

# GitHub refuses a comment of over 65,536 characters. Each section gets a share, so that a long
# one cannot crowd out the others.
MAX_CHARACTERS = 60_000
_MAX_LINES = 40  # of one card
_LINE_LENGTH = 2_000
_MARKUP = re.compile(r"[\\`*_\[\]|~$]|(?<=www)\.|:(?=//|\w+:)|^[-+=#]")
_REFERENCE = re.compile(r"[@#](?=\w)")  # GitHub would notify a person, or link an issue
_QUOTED = re.compile(r"`([^`\n]+)`")
_SIGNS = {"error": "❌", "caution": "⚠️", "ready": "✅"}

Item = TypeVar("Item")


class _Section(NamedTuple):
    items: list[str]  # as many as could ever fit
    total: int


def render(report: DiffReport) -> str:
    comparison = report.comparison
    head = [
        f"## {_escaped(wording.heading(comparison))}",
        f"{_SIGNS[report.outcome]} **{_escaped(report.answer)}**",
        _escaped(wording.totals(report)),
        *(f"> {_escaped(sentence)}" for sentence in wording.limitations(comparison)),
    ]
    sections = {
        "Errors": _section(_error, comparison.new.errors),
        wording.FOR_LEARNERS: _section(_caveat, report.caveats),
        wording.NOT_VERIFIED: _section(_unverified, report.formulas),
        "Changed": _section(_group, report.groups),
        "Added": _section(_entry, comparison.added),
        wording.ANSWERS_NOT_VERIFIED: _section(_shortfall, report.shortfalls),
        "Moved": _section(lambda move: _move(*move), list(report.moves.items())),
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


def _error(error: PlacedProblem) -> str:
    _, span, message, hint, _ = error.diagnostic
    headline, *details = message.split("\n")
    cards = f" in {_ids(error.notes)}" if error.notes else ""
    rows = [row for row in ("".join(error.excerpt).strip(), *details) if row]
    words, *to_paste = (line.strip() for line in hint.split("\n"))
    advice = f"\n  Hint: {_prose(words)}{_fenced('text', to_paste)}" if hint else ""
    place = _code(f"{span.path}:{span.line}")
    return f"- {place}{cards}: **{_prose(headline)}**{_fenced('text', rows)}{advice}"


def _unverified(one: Unverified) -> str:
    reason = f" ({_prose(one.claim.detail)})" if one.claim.detail else ""
    state = f"{wording.unverified_state(one)}{reason}"
    remedy = _fenced("check", list(one.claim.remedy))
    advice = remedy and f". These lines in its `check` block would help:{remedy}"
    return f"- {_code(one.note.id)}: {_code(one.claim.source)} {state}{advice}"


def _shortfall(answer: Answer) -> str:
    return f"- {_code(answer.card)} is {_prose(answer.shortfall)}. Hint: {_prose(answer.remedy)}"


def _ids(notes: Sequence[Note]) -> str:
    more = f" and {len(notes) - _MAX_LINES:,} more" if notes[_MAX_LINES:] else ""
    return ", ".join(_code(note.id) for note in notes[:_MAX_LINES]) + more


def _move(route: tuple[str, str], pairs: list[NotePair]) -> str:
    return f"- From {_code(route[0])} to {_code(route[1])}: {_ids([new for _, new in pairs])}"


def _description(comparison: DeckComparison, names: tuple[str, str]) -> str:
    return f"- {_code(names[1])}{_fenced('diff', _signed(description_lines(comparison, *names)))}"


def _caveat(caveat: Caveat) -> str:
    sentences = f"- **{_escaped(caveat.message)}** {_escaped(caveat.remedy)}"
    lines = list(caveat.lines[:1])
    more = f"\n  The text format has {len(caveat.lines) - 1} more." if caveat.lines[1:] else ""
    return sentences + _fenced("text", lines, limit=None) + more  # a cut search is no use


def _entry(note: Note) -> str:
    # Formulas are left as code: GitHub's mathematics is not Anki's, and is not plain text.
    title = _with_code(FORMULA.split(title_of(note)))
    return f"- {_code(note.id)} {title} ({_code(wording.place_of(note))})"


def _group(group: EditGroup) -> str:
    """Like edits are shown once, on the first of their cards."""
    change, edits = group.entries[0]
    rows = [
        row for edit in edits for row in [f"  {edit.title}", *_signed(edit.lines)] if row.strip()
    ]
    lines = _fenced("diff", rows + [f"  {line}" for line in wording.verdict_lines(change)])
    if not group.title:
        return f"{_entry(change.new)}: {', '.join(change.aspects)}{lines}"
    ids = _ids([entry.change.new for entry in group.entries])
    return f"- **{_prose(wording.group_title(group))}**. They are {ids}. In the first:{lines}"


def _signed(lines: Iterable[DiffLine]) -> list[str]:
    return [f"{sign} {line}" for sign, line in lines]


def _fenced(language: str, lines: list[str], limit: int | None = _LINE_LENGTH) -> str:
    if not lines:
        return ""
    more = [f"  … and {len(lines) - _MAX_LINES:,} more lines"] if lines[_MAX_LINES:] else []
    shown = [shortened(line, limit) if limit else line for line in lines[:_MAX_LINES]] + more
    fence = "``" + _backticks("".join(shown))
    return "".join(f"\n  {' '.join(row.splitlines())}" for row in (fence + language, *shown, fence))


def _prose(message: str) -> str:
    """Messages quote the source in backticks."""
    return _with_code(_QUOTED.split(message))


def _with_code(pieces: list[str]) -> str:
    """Every other piece is code."""
    # The space for an empty piece keeps two code spans from running together.
    return "".join(_code(p) if n % 2 else _escaped(p or " ") for n, p in enumerate(pieces)).strip()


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
