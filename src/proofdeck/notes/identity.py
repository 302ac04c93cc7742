"""Keeps ids and GUIDs unique across the whole deck."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import Note


def with_unique_ids(notes: list[Note], unpinned: set[Span], deck_id: str) -> list[Note]:
    """Two cards with the same text derive the same id. The later one gets a number."""
    if not unpinned:
        return notes
    from proofdeck.source.ids import derive_guid

    taken = {note.id for note in notes if note.span not in unpinned}
    copies: Counter[str] = Counter()
    unique = []
    for note in notes:
        if note.span in unpinned:
            new_id = note.id
            while new_id in taken:
                copies[note.id] += 1
                new_id = f"{note.id}-{copies[note.id] + 1}"
            taken.add(new_id)
            if new_id != note.id:
                cloze = note.kind.is_cloze
                imported = note.guid != derive_guid(deck_id, note.id, cloze)
                guid = note.guid if imported else derive_guid(deck_id, new_id, cloze)
                fields = list(note.fields)
                fields[note.kind.fields.index("ID")] = new_id
                note = note._replace(id=new_id, guid=guid, fields=tuple(fields))
        unique.append(note)
    return unique


def duplicate_identities(notes: list[Note]) -> list[Diagnostic]:
    """An error at each later holder of an id or GUID."""
    clashes = _clashes(notes, "id", attrgetter("id"))
    reported = {problem.span for problem in clashes}
    by_guid = _clashes(notes, "guid", attrgetter("guid"))
    return clashes + [clash for clash in by_guid if clash.span not in reported]


def _clashes(notes: list[Note], name: str, key: Callable[[Note], str]) -> list[Diagnostic]:
    if len(set(map(key, notes))) == len(notes):
        return []
    first: dict[str, Note] = {}
    clashes = []
    for note in notes:
        earlier = first.setdefault(key(note), note)
        if earlier is not note:
            place = f"{earlier.path}:{earlier.line}"
            message = f"the {name} `{key(note)}` is also that of the card at {place}"
            hint = f"remove the {name} from the newer of the two, and a build gives it its own"
            clashes.append(Diagnostic(f"duplicate-{name}", note.span, message, hint))
    return clashes


def missing_id(note: Note, reason: str) -> Diagnostic:
    from proofdeck.source.metadata import comment

    hint = f"add this line under the heading: {comment(id=note.id)}"
    return Diagnostic("missing-id", note.span, f"this card has no id, and {reason}", hint)
