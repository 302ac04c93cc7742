"""The diff for a terminal, where the end is what stays in view. The errors go to stderr."""

from collections.abc import Iterable, Iterator

from proofdeck.model import Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.edits import DiffLine, description_lines
from proofdeck.review.diff.report import ChangeEntry, DiffReport
from proofdeck.review.plain import title_of


def render(report: DiffReport) -> str:
    return "".join(f"{line}\n" for line in _lines(report))


def _lines(report: DiffReport) -> Iterator[str]:
    comparison = report.comparison
    yield wording.heading(comparison)
    yield from _section("Added", map(_note, comparison.added))
    singles = (group.entries[0] for group in report.groups if not group.title)
    yield from _section("Changed", (line for entry in singles for line in _change(entry)))
    for group in report.groups:
        if group.title:
            first, *others = group.entries
            lines = [*_change(first), *(_note(entry.change.new) for entry in others)]
            yield from _section(wording.group_title(group), lines)
    for (source, target), pairs in report.moves.items():
        yield from _section(f"Moved from {source} to {target}", (_note(new) for _, new in pairs))
    yield from _section("Removed", map(_note, comparison.removed))
    for was, now in comparison.descriptions:
        yield from _section(
            f"Description of {now}", _signed(description_lines(comparison, was, now))
        )
    shortfalls = (f"  {answer.card}  {answer.shortfall}" for answer in report.shortfalls)
    yield from _section(wording.ANSWERS_NOT_VERIFIED, shortfalls)
    yield from _section(wording.NOT_VERIFIED, _unverified(report))
    yield from _section(wording.FOR_LEARNERS, _caveats(report))
    yield ""
    yield from (f"Note: {sentence}" for sentence in wording.limitations(comparison))
    yield from (wording.totals(report), report.answer)


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return ["", title, *body] if body else []


def _note(note: Note) -> str:
    return f"  {note.id}  {title_of(note)}  ({wording.place_of(note)})"


def _change(entry: ChangeEntry) -> Iterator[str]:
    yield f"{_note(entry.change.new)}  [{', '.join(entry.change.aspects)}]"
    for edit in entry.edits:
        if edit.title:
            yield f"      {edit.title}"
        yield from _signed(edit.lines)
    yield from (f"      {line}" for line in wording.verdict_lines(entry.change))


def _signed(lines: Iterable[DiffLine]) -> Iterator[str]:
    return (f"      {sign} {line}" for sign, line in lines)


def _unverified(report: DiffReport) -> Iterator[str]:
    for one in report.formulas:
        yield f"  {one.note.id}  {' '.join(one.claim.source.split())}"
        yield f"      {wording.unverified_state(one)}: {one.claim.detail}".removesuffix(": ")


def _caveats(report: DiffReport) -> Iterator[str]:
    for caveat in report.caveats:
        yield from (f"  ! {caveat.message}", f"    {caveat.remedy}")
        yield from (f"      {line}" for line in caveat.lines)
