"""The diff for programs."""

import json

from proofdeck.model import Note
from proofdeck.review.diff import wording
from proofdeck.review.diff.changes import Change
from proofdeck.review.diff.report import DiffReport
from proofdeck.review.diff.searches import anki_searches
from proofdeck.review.plain import parts_of, plain_text, title_of


def render(report: DiffReport) -> str:
    comparison = report.comparison

    def search(note: Note) -> str | None:
        return None if note.guid in comparison.old.foreign else anki_searches(comparison, [note])[0]

    facts = {
        "old": comparison.old.label,
        "new": comparison.new.label,
        "outcome": report.outcome,
        "answer": report.answer,
        "errors": [
            error.data() | {"ids": [note.id for note in error.notes]}
            for error in comparison.new.errors
        ],
        "not_verified": [
            {"id": note.id, "tex": claim.source, "old": earlier.verdict if earlier else "none"}
            | {"new": claim.verdict}
            for note, claim, earlier in report.unverified
        ],
        "answers_not_verified": [answer.data() for answer in report.shortfalls],
        "rewritten": wording.rewritten_notes(comparison),
        "notes": len(comparison.new.notes),
        "added": list(map(_note, comparison.added)),
        "changed": list(map(_change, comparison.changed)),
        "moved": [
            _note(new) | {"old_deck": old.deck, "old_path": old.path or None}
            for old, new in comparison.moved
        ],
        "removed": [_note(note) | {"search": search(note)} for note in comparison.removed],
        "not_compared": list(map(_note, comparison.unread)),
        "descriptions": [name for _, name in comparison.descriptions],
        "renamed_decks": comparison.renamed_decks,
        "warnings": [
            {"code": code, "ids": [note.id for note in notes]}
            | {"message": message, "remedy": remedy, "lines": lines}
            for code, notes, message, remedy, lines in report.caveats
        ],
        "limitations": wording.limitations(comparison),
    }
    return json.dumps(facts, indent=2) + "\n"


def _note(note: Note) -> dict[str, object]:
    return {
        "id": note.id,
        "question": title_of(note),
        "kind": note.kind,
        "deck": note.deck,
        "path": note.path or None,
        "line": note.line or None,
        "draft": note.draft,
        "release": note.release or None,
    }


def _change(change: Change) -> dict[str, object]:
    return _note(change.new) | {
        "what": change.aspects,
        "status": dict(zip(("old", "new"), change.statuses, strict=False)) or None,
        "before": _content(change.old),
        "after": _content(change.new),
        "verdicts": [
            {"tex": pair.tex, "old": pair.verdicts[0], "new": pair.verdicts[1]}
            for pair in change.verdicts
        ],
    }


def _content(note: Note) -> dict[str, object]:
    return {part: plain_text(field) for part, field in parts_of(note).items()} | {"tags": note.tags}
