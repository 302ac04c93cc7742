"""Gives each note its time: the same as last time if it is unchanged, and later if it is not."""

from typing import NamedTuple

from proofdeck.config import CONFIG_FILE
from proofdeck.model import Deck, Note
from proofdeck.project import Project
from proofdeck.updates.commits import read_history
from proofdeck.updates.record import Record, digest


class Stamps(NamedTuple):
    times: list[int]  # in the order of the notes
    news: Record  # what the record lacks
    from_clock: int  # how many times only a record could give again
    history_is_partial: bool


def stamp_notes(deck: Deck, project: Project, record: Record, now: int) -> Stamps:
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

    from_clock, partial = len(news), False
    try:
        history = _from_history([deck.notes[index] for index in unknown], deck, project, now)
    except FileNotFoundError:
        history, partial = None, True
    if history:
        by_id, uncommitted = history
        for index in unknown:
            note = deck.notes[index]
            times[index] = by_id[note.id]
            news[note.guid] = news[note.guid][0], times[index]
            from_clock -= times[index] < uncommitted
    return Stamps(times, news, from_clock, partial)


def _from_history(
    notes: list[Note], deck: Deck, project: Project, now: int
) -> tuple[dict[str, int], int] | None:
    """Times by note id, and the time that stands for "not committed"."""
    if not notes:
        return None
    inputs = {path for media in deck.note_media.values() for one in media for path in one.inputs}
    history = read_history(project.root, {CONFIG_FILE, *project.files, *inputs}, now)
    if not history:
        return None
    from proofdeck.render.fields import RENDERING_REVISION
    from proofdeck.updates.history import last_changes

    changes = last_changes(notes, deck, project, history)
    times = {note_id: time + RENDERING_REVISION for note_id, time in changes.items()}
    return times, history.commits[0].time + RENDERING_REVISION
