"""The cards that this working copy has built as verified, so that none stops being so unseen."""

import json
from contextlib import suppress
from pathlib import Path

from proofdeck.diagnostics import Diagnostic
from proofdeck.files import replacing
from proofdeck.model import Deck, all_answers, no_longer_verified
from proofdeck.updates.record import FOLDER

_FILE = f"{FOLDER}/verified.json"


def keep_verified(deck: Deck, root: Path) -> list[Diagnostic]:
    """Adds to the record, and warns of each card on it that is neither verified nor skipped."""
    known: set[str] = set()
    with suppress(OSError, ValueError, TypeError):  # the record starts again
        known = set(json.loads((root / _FILE).read_bytes()))
    if not known and not deck.answers:
        return []
    answers = {note.guid: one for note, one in zip(deck.notes, all_answers(deck), strict=True)}
    now = {guid for guid, answer in answers.items() if answer.status == "verified"}
    skipped = {guid for guid, answer in answers.items() if answer.excuse == "skip"}
    if (kept := (known | now) - skipped) != known:
        with replacing(root / _FILE) as file:
            file.write(json.dumps(sorted(kept, key=str)).encode())
    lost = (answer for guid, answer in answers.items() if guid in kept - now)
    return [no_longer_verified(answer)._replace(severity="warning") for answer in lost]
