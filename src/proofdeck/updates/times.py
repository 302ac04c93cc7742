"""Gives each note its time: the same as before if it is unchanged, and later if it is not."""

from typing import Literal, NamedTuple

from proofdeck.model import Deck, Progress
from proofdeck.project import Project
from proofdeck.updates.record import WHOLE_DECK, Record, digest, format_1_digest, outline_digest

HistoryFault = Literal["partial", "future"]


class Stamps(NamedTuple):
    times: list[int]  # in the order of the notes
    release: int  # orders the states of the deck, for the merge
    news: Record  # what the record lacks
    from_clock: int  # how many times only a record could give again
    has_new_outline: bool = False
    from_git: int = 0
    fault: HistoryFault | None = None


def by_release(deck: Deck, released: Record, record: Record, now: int) -> Stamps:
    """The last release alone says what is unchanged. A change also outdates any local build."""

    def entry(key: str, content: str) -> tuple[str, int]:
        was, time = released.get(key) or ("", 0)
        if content != was:
            built, built_at = record.get(key) or ("", 0)
            time = max(now, time + 1, built_at + (built != content))
        return content, time

    entries = {note.guid: entry(note.guid, digest(note.fields, note.tags)) for note in deck.notes}
    times = [time for _, time in entries.values()]
    outline, release = entry(WHOLE_DECK, outline_digest(deck.notes, deck.descriptions))
    changed = sum(entry != released.get(guid) for guid, entry in entries.items())
    release = max(release, released[WHOLE_DECK][1] + bool(changed), *times)
    entries[WHOLE_DECK] = outline, release
    return Stamps(times, release, dict(entries.items() - record.items()), changed)


def by_record(deck: Deck, project: Project, record: Record, now: int, progress: Progress) -> Stamps:
    """What the record lacks is dated by git, or failing that by the clock."""
    times, news, unknown, from_clock = [], {}, [], 0
    for index, note in enumerate(deck.notes):
        content = digest(note.fields, note.tags)
        built, time = record.get(note.guid) or ("", 0)
        if content != built:
            if not built or built != format_1_digest(note):
                time = max(now, time + 1)
                from_clock += 1
            if not built:
                unknown.append(index)
            news[note.guid] = content, time
        times.append(time)

    changes, from_git = None, 0
    fault: HistoryFault | None = None
    if unknown:
        from proofdeck.updates.history import last_changes

        try:
            changes = last_changes([deck.notes[i] for i in unknown], deck, project, now, progress)
        except FileNotFoundError:
            fault = "partial"
    if changes:
        fault = "future" if changes.has_future_commit else None
        for index in unknown:
            note = deck.notes[index]
            times[index] = changes.times[note.id] + note.revision
            news[note.guid] = news[note.guid][0], times[index]
            from_git += changes.times[note.id] < changes.uncommitted

    outline = outline_digest(deck.notes, deck.descriptions)
    built, release = record.get(WHOLE_DECK) or ("", 0)
    if changes and not record:
        release = changes.last_commit
    elif outline != built or from_clock:
        release = max(now, release + 1)
    release = max(release, *times)
    if (outline, release) != record.get(WHOLE_DECK):
        news[WHOLE_DECK] = outline, release
    return Stamps(times, release, news, from_clock - from_git, outline != built, from_git, fault)
