"""Records and packages of formats 1 and 2 have no digest of a note's source. This finds out by
other means whether the author has left alone a note that now renders otherwise."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from proofdeck.model import Note
from proofdeck.updates.record import Record, digest, digest_with_topic
from proofdeck.updates.times import History

Figures = Mapping[str, Mapping[str, str]]  # a digest of each input, by the figure's name

# Today's form and the earlier one, the latest change first.
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r'<span hidden="" data-answer="[^"]*"></span>', ""),
    (r'<li><div dir="\w+">(.*?)</div>', r"<li>\1"),
    (r'(<(?:p|div|[uo]l|blockquote|h\d|pre|hr)(?: class="[^"]*")?) dir="(?:rtl|ltr)"', r"\1"),
    (r"\[&#91;type", "[[type"),
    (r"<(/?rb)>", r"&lt;\1&gt;"),
    (r'<img width="(\d+)" alt="([^"]*)"', r'<img alt="\2|\1"'),
    (r"&#(6[34]\d{3}|19[45]\d{3});", lambda kanji: chr(int(kanji[1]))),
]


def edited_notes(
    notes: list[Note], known: Record, history: History, figures: Figures, earlier_figures: Figures
) -> list[Note]:
    """An entry that has the very time of the note's last commit was made from that commit."""
    names = {repr(inputs): name for name, inputs in earlier_figures.items()}
    redrawn = {name: names.get(repr(inputs), name) for name, inputs in figures.items()}
    notes = [one for one in notes if known[one.guid][0] not in _earlier_digests(one, redrawn)]
    with suppress(FileNotFoundError):
        if changes := notes and history(notes):
            committed = {key: at for key, at in changes.times.items() if at < changes.uncommitted}
            return [note for note in notes if committed.get(note.id) != known[note.guid][1]]
    return notes


def _earlier_digests(note: Note, redrawn: Mapping[str, str]) -> Iterator[str]:
    spellings = {note.fields, (note.unsplit or note.fields[0], *note.fields[1:])}
    figure = r'(?<=src=")[^"]+', lambda name: redrawn.get(name[0], name[0])
    for pattern, earlier in (figure, *_RESPELLINGS):
        spellings |= {tuple(re.sub(pattern, earlier, text) for text in one) for one in spellings}
    for fields in spellings:
        yield digest(fields, note.tags)
        yield digest_with_topic(fields, note.tags)
