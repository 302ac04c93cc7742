"""Gives each note its time: the same as before unless the author has changed what it shows.

That takes both another source and other content. A reformatted card shows the same, and one that
only we or our libraries render otherwise is not worth a learner's tags.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from proofdeck.model import Deck, Note
from proofdeck.updates.record import (
    NO_ENTRY,
    WHOLE_DECK,
    Record,
    digest,
    look_digest,
    outline_digest,
)

if TYPE_CHECKING:
    from proofdeck.updates.history import Changes

HistoryFault = Literal["partial", "future"]
History = Callable[[list[Note]], "Changes | None"]  # see `last_changes`
Edited = Callable[[list[Note], Record], list[Note]]  # see `edited_notes`


class Stamps(NamedTuple):
    times: list[int]  # in the order of the notes
    sources: Sequence[str]  # their digests, likewise
    release: int  # orders the states of the deck, for the merge
    news: Record  # what the record lacks
    from_clock: int  # how many times only a record could give again
    has_new_outline: bool = False
    from_git: int = 0
    fault: HistoryFault | None = None


def by_release(
    deck: Deck, sources: list[str], released: Record, record: Record, edited: Edited, now: int
) -> Stamps:
    """The last release alone says what is unchanged. A change also outdates any local build."""

    def later(key: str, content: str) -> int:
        built, built_at, _ = record.get(key, NO_ENTRY)
        return max(now, released.get(key, NO_ENTRY)[1] + 1, built_at + (built != content))

    entries, changed, has_new_content = _compared(deck.notes, sources, released, edited)
    for note in changed:
        content, _, source = entries[note.guid]
        entries[note.guid] = content, later(note.guid, content), source
    times = [time for _, time, _ in entries.values()]
    outline = outline_digest(deck.notes, deck.descriptions, look_digest(deck))
    was, release, _ = released[WHOLE_DECK]
    release = later(WHOLE_DECK, outline) if outline != was else release + has_new_content
    release = max(release, *times)
    entries[WHOLE_DECK] = outline, release, ""
    return Stamps(times, sources, release, _news(entries, record), len(changed))


def by_record(
    deck: Deck, sources: list[str], record: Record, edited: Edited, history: History, now: int
) -> Stamps:
    """What the record lacks is dated by git, or failing that by the clock."""
    entries, changed, has_new_content = _compared(deck.notes, sources, record, edited)
    changes, from_git = None, 0
    fault: HistoryFault | None = None
    if unknown := [note for note in changed if note.guid not in record]:
        try:
            changes = history(unknown)
            fault = "future" if changes and changes.has_future_commit else None
        except FileNotFoundError:
            fault = "partial"
    for note in changed:
        content, time, source = entries[note.guid]
        if changes and note.guid not in record:
            time = changes.times[note.id]
            from_git += time < changes.uncommitted
        else:
            time = max(now, time + 1)
        entries[note.guid] = content, time, source

    times = [time for _, time, _ in entries.values()]
    outline = outline_digest(deck.notes, deck.descriptions, look_digest(deck))
    built, release, _ = record.get(WHOLE_DECK, NO_ENTRY)
    if changes and not record:
        release = changes.last_commit
    elif outline != built or has_new_content:
        release = max(now, release + 1)
    release = max(release, *times)
    entries[WHOLE_DECK] = outline, release, ""
    news, from_clock = _news(entries, record), len(changed) - from_git
    return Stamps(times, sources, release, news, from_clock, outline != built, from_git, fault)


def _compared(
    notes: list[Note], sources: list[str], known: Record, edited: Edited
) -> tuple[Record, list[Note], bool]:
    """Their entries with the times that are known, those that need a later one, and whether any
    note's content differs at all."""
    entries, changed, unsure, has_new_content = {}, [], [], False
    for note, source in zip(notes, sources, strict=True):
        content = digest(note.fields, note.tags)
        was, time, was_source = known.get(note.guid, NO_ENTRY)
        entries[note.guid] = content, time, source
        if content != was:
            has_new_content = True
            if was and not was_source:
                unsure.append(note)
            elif source != was_source:
                changed.append(note)
    return entries, changed + (unsure and edited(unsure, known)), has_new_content


def _news(entries: Record, record: Record) -> Record:
    return {key: entry for key, entry in entries.items() if entry != record.get(key)}
