"""What the collection remembers of a deck between merges, in its synced settings."""

import base64
import hashlib
from collections import defaultdict
from typing import Any, NamedTuple

from anki.collection import Collection

_KEY_LENGTH = 8


class Ledger(NamedTuple):
    name: str
    release: int
    homes: dict[str, int]  # the id of the learner's deck, by the author's name for it
    descriptions: dict[str, int]  # checksums, by the same names
    delivered: dict[str, str]  # the author's deck by note key, also for notes deleted since


def note_key(guid: str) -> str:
    """Short, since every sync sends all the settings."""
    return base64.b64encode(hashlib.sha256(guid.encode()).digest()[:6]).decode()


def empty_ledger() -> Ledger:
    return Ledger("", 0, {}, {}, {})


def read_ledger(collection: Collection, deck_id: str) -> Ledger:
    stored: dict[str, Any] = collection.get_config(_setting(deck_id), {})
    if not stored:
        return empty_ledger()
    delivered = {
        keys[start : start + _KEY_LENGTH]: deck
        for deck, keys in stored["delivered"].items()
        for start in range(0, len(keys), _KEY_LENGTH)
    }
    return Ledger(
        stored["name"], stored["release"], stored["homes"], stored["descriptions"], delivered
    )


def write_ledger(collection: Collection, deck_id: str, ledger: Ledger) -> None:
    by_deck = defaultdict(list)
    for key, deck in ledger.delivered.items():
        by_deck[deck].append(key)
    delivered = {deck: "".join(sorted(keys)) for deck, keys in by_deck.items()}
    stored = ledger._asdict() | {"delivered": delivered}
    collection.set_config(_setting(deck_id), stored, undoable=True)


def _setting(deck_id: str) -> str:
    return f"proofdeck:{deck_id}"
