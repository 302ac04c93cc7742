"""The diff for a terminal."""

from collections.abc import Iterator

from proofdeck.model import Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.caveats import Caveat
from proofdeck.review.diff.changes import Comparison
from proofdeck.review.plain import title_of


def render(comparison: Comparison, caveats: list[Caveat]) -> str:
    return "".join(f"{line}\n" for line in _lines(comparison, caveats))


def _lines(comparison: Comparison, caveats: list[Caveat]) -> Iterator[str]:
    yield wording.heading(comparison)
    yield from _listed("Added", comparison.added)
    if comparison.changed:
        yield from ("", "Changed")
    for change in comparison.changed:
        yield f"{_entry(change.new)}  [{', '.join(change.aspects)}]"
        yield from (f"      {sign} {line}" for sign, line in wording.edited_lines(change))
        yield from (f"      {edit}" for edit in wording.other_edits(change))
    for (source, target), pairs in wording.moves(comparison).items():
        yield from _listed(f"Moved from {source} to {target}", [pair.new for pair in pairs])
    yield from _listed("Removed", comparison.removed)
    for deck in comparison.descriptions:
        yield from ("", f"Description of {deck}")
        lines = wording.description_lines(comparison, deck)
        yield from (f"      {sign} {line}" for sign, line in lines)
    if caveats:
        yield from ("", "For learners who already have the deck")
    for caveat in caveats:
        yield from (f"  ! {caveat.message}", f"    {caveat.remedy}")
        yield from (f"      {line}" for line in caveat.lines)
    yield ""
    yield from (f"Note: {sentence}" for sentence in wording.limitations(comparison))
    yield wording.totals(comparison)


def _listed(title: str, notes: list[Note]) -> Iterator[str]:
    if notes:
        yield from ("", title, *map(_entry, notes))


def _entry(note: Note) -> str:
    return f"  {note.id}  {title_of(note)}  ({wording.place_of(note)})"
