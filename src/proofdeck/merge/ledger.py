"""What the collection remembers of a deck between merges.

A sync takes all the settings from whichever device was used last, so the ledger is kept in a note
type of its own, which only a merge changes. A sync can also put back the earlier row of a deck or a
card. So the ledger has only what these were at first, and a row that a merge changes carries its
own mark, which goes back with it.
"""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from anki.collection import Collection
from anki.decks import DeckId
from anki.models import ModelManager

from .package import NoteTypeJson

_KEY = "proofdeck"  # in a note type's or a deck's JSON, where Anki keeps what it does not know
_KEY_LENGTH = 8
_ABOUT = "proofdeck remembers a deck's updates in this note type. Leave it, and add no notes to it."

Titles = dict[str, int | None]  # the author's names for one deck, each with its description's sum


class Ledger(NamedTuple):
    name: str
    release: int
    delivered: dict[str, int]  # the deck that each came in, by note key; also if deleted since
    decks: dict[int, Titles]  # by the id of the learner's deck
    is_in_settings: bool = False  # as format 2 had it


def note_key(guid: str) -> str:
    return base64.b64encode(hashlib.sha256(guid.encode()).digest()[:6]).decode()


def empty_ledger() -> Ledger:
    return Ledger("", 0, {}, {})


def note_types(collection: Collection) -> list[NoteTypeJson]:
    """Not from the collection's own cache, which a sync leaves stale."""
    return ModelManager(collection).all()


def read_ledger(collection: Collection, deck_id: str) -> Ledger:
    """Two devices may each have started one."""
    earlier = _from_settings(collection.get_config(f"proofdeck:{deck_id}", {}))
    if not (stored := [holder[_KEY] for holder in _holders(collection, deck_id)]):
        return earlier
    delivered = earlier.delivered | {
        key: int(deck)
        for one in stored
        for deck, keys in one["delivered"].items()
        for key in _parted(keys)
    }
    decks = {int(deck): titles for one in stored for deck, titles in one["decks"].items()}
    return Ledger(stored[-1]["name"], stored[-1]["release"], delivered, decks)


def present_titles(collection: Collection, deck_id: str, ledger: Ledger) -> dict[int, Titles]:
    """Of the ledger's decks that are still there."""
    return {
        deck["id"]: deck.get(_KEY, {}).get(deck_id, ledger.decks[deck["id"]])
        for deck in collection.decks.all()
        if deck["id"] in ledger.decks
    }


def write_ledger(
    collection: Collection, deck_id: str, ledger: Ledger, titles: Mapping[int, Titles]
) -> Iterator[object]:
    """Yields after each operation on the collection."""
    for deck, present in present_titles(collection, deck_id, ledger).items():
        if present != titles.get(deck, {}) and (row := collection.decks.get(DeckId(deck))):
            marks = row.get(_KEY, {}) | {deck_id: titles.get(deck, {})}
            yield collection.decks.update_dict(row | {_KEY: marks})
    by_deck = defaultdict(list)
    for key, deck in sorted(ledger.delivered.items()):
        by_deck[str(deck)].append(key)
    stored = {
        "id": deck_id,
        "name": ledger.name,
        "release": ledger.release,
        "delivered": {deck: "".join(keys) for deck, keys in by_deck.items()},
        "decks": {str(deck): first for deck, first in ledger.decks.items()},
    }
    if not (holders := _holders(collection, deck_id)):
        yield from _add_holder(collection, stored)
    elif holders[-1][_KEY] != stored:
        yield collection.models.update_dict(holders[-1] | {_KEY: stored})


def _holders(collection: Collection, deck_id: str) -> list[NoteTypeJson]:
    """The one that was changed last comes last."""
    found = (one for one in note_types(collection) if one.get(_KEY, {}).get("id") == deck_id)
    return sorted(found, key=lambda one: (one["mod"], one["id"]))


def _add_holder(collection: Collection, stored: dict[str, Any]) -> Iterator[object]:
    models, chosen = collection.models, collection.get_config("curModel", None)
    holder = models.new(f"proofdeck record of {stored['name']}")
    models.add_field(holder, models.new_field("Unused"))
    models.add_template(holder, models.new_template("Unused") | {"qfmt": _ABOUT + "{{Unused}}"})
    yield models.add_dict(holder | {_KEY: stored})
    if chosen:  # Anki would offer the new type for the learner's next note
        yield collection.set_config("curModel", chosen, undoable=True)


def _from_settings(stored: dict[str, Any]) -> Ledger:
    if not stored:
        return empty_ledger()
    decks: dict[int, Titles] = {}
    for name, deck in stored["homes"].items():
        decks.setdefault(deck, {})[name] = stored["descriptions"].get(name)
    delivered = {
        key: stored["homes"].get(name, 0)
        for name, keys in stored["delivered"].items()
        for key in _parted(keys)
    }
    return Ledger(stored["name"], stored["release"], delivered, decks, is_in_settings=True)


def _parted(keys: str) -> list[str]:
    return [keys[start : start + _KEY_LENGTH] for start in range(0, len(keys), _KEY_LENGTH)]
