"""The diff for programs."""

import json

from proofdeck.model import Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.caveats import Caveat
from proofdeck.review.diff.changes import Change, Comparison
from proofdeck.review.diff.searches import anki_searches
from proofdeck.review.plain import parts_of, plain_text, title_of


def render(comparison: Comparison, caveats: list[Caveat]) -> str:
    def search(note: Note) -> str | None:
        return None if note.guid in comparison.old.foreign else anki_searches(comparison, [note])[0]

    report = {
        "old": comparison.old.label,
        "new": comparison.new.label,
        "notes": len(comparison.new.notes),
        "added": list(map(_note, comparison.added)),
        "changed": list(map(_change, comparison.changed)),
        "moved": [
            _note(new) | {"old_deck": old.deck, "old_path": old.path or None}
            for old, new in comparison.moved
        ],
        "removed": [_note(note) | {"search": search(note)} for note in comparison.removed],
        "not_compared": list(map(_note, comparison.unread)),
        "descriptions": comparison.descriptions,
        "warnings": [
            {"code": code, "ids": [note.id for note in notes]}
            | {"message": message, "remedy": remedy, "lines": lines}
            for code, notes, message, remedy, lines in caveats
        ],
        "limitations": wording.limitations(comparison),
    }
    return json.dumps(report, indent=2) + "\n"


def _note(note: Note) -> dict[str, object]:
    return {
        "id": note.id,
        "question": title_of(note),
        "kind": note.kind,
        "deck": note.deck,
        "path": note.path or None,
        "line": note.line or None,
    }


def _change(change: Change) -> dict[str, object]:
    return _note(change.new) | {
        "what": change.aspects,
        "before": _content(change.old),
        "after": _content(change.new),
        "verdicts": [verdict._asdict() for verdict in change.verdicts],
    }


def _content(note: Note) -> dict[str, object]:
    return {part: plain_text(field) for part, field in parts_of(note).items()} | {"tags": note.tags}
