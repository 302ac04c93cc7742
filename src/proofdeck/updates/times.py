"""Gives each note its time: the same as last time if it is unchanged, and later if it is not."""

from typing import NamedTuple

from proofdeck.model import Deck, Progress
from proofdeck.project import Project
from proofdeck.updates.record import Record, digest


class Stamps(NamedTuple):
    times: list[int]  # in the order of the notes
    news: Record  # what the record lacks
    from_clock: int  # how many times only a record could give again
    history_is_partial: bool = False


def stamp_notes(
    deck: Deck, project: Project, record: Record, now: int, progress: Progress
) -> Stamps:
    times, news, unknown = [], {}, []
    for index, note in enumerate(deck.notes):
        content = digest(note)
        built, time = record.get(note.guid) or ("", 0)
        if content != built:
            time = max(now, time + 1)
            news[note.guid] = content, time
            if not built:
                unknown.append(index)
        times.append(time)
    if not unknown:
        return Stamps(times, news, len(news))

    from proofdeck.updates.history import last_changes

    try:
        changes = last_changes(
            [deck.notes[index] for index in unknown], deck, project, now, progress
        )
    except FileNotFoundError:
        return Stamps(times, news, len(news), history_is_partial=True)
    from_clock = len(news)
    if not changes:
        return Stamps(times, news, from_clock)
    for index in unknown:
        note = deck.notes[index]
        times[index] = changes.times[note.id] + note.revision
        news[note.guid] = news[note.guid][0], times[index]
        from_clock -= changes.times[note.id] < changes.uncommitted
    return Stamps(times, news, from_clock)
