"""Reads what the learner holds: the notes of our note types, and their cards."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from anki.collection import Collection
from anki.consts import CARD_TYPE_NEW, MODEL_CLOZE, QUEUE_TYPE_SUSPENDED
from anki.notes import NoteId
from anki.utils import ids2str

from .base import Base, blank_numbers, read_base
from .ledger import note_types
from .package import NoteTypeJson, Package, Refusal

if TYPE_CHECKING:  # it fails to load before anki.collection has
    from anki.cards import CardId

# In a retired card's custom data: 1 if the merge suspended it, 0 if the learner already had.
RETIRED_KEY = "pdgone"
PUT_KEY = "pdhome"  # likewise: the deck that a merge last moved it to
SAMPLE = "proofdeck sample "  # starts the GUID of a note that only brings its note type


class Layout(NamedTuple):
    """One of our note types as the learner has it, perhaps with fields added or reordered."""

    note_type: NoteTypeJson
    packed_id: int
    names: tuple[str, ...]  # of our fields
    places: tuple[int, ...]  # where each of them is

    def ours(self, fields: Sequence[str]) -> list[str]:
        return [fields[place] for place in self.places]

    def with_ours(self, fields: Sequence[str], ours: Sequence[str]) -> list[str]:
        changed = dict(zip(self.places, ours, strict=True))
        return [changed.get(place, text) for place, text in enumerate(fields)]

    def asks(self, fields: Sequence[str], ordinal: int) -> bool:
        """Whether a note with these fields has anything to ask on that card."""
        if self.note_type["type"] == MODEL_CLOZE:
            return ordinal + 1 in blank_numbers("".join(fields))
        needs = (needed for card, _, needed in self.note_type["req"] if card == ordinal and needed)
        return all(any(fields[place].strip() for place in needed) for needed in needs)


class HeldCard(NamedTuple):
    id: "CardId"
    ordinal: int
    deck: int  # its home, if a filtered deck has borrowed it
    is_borrowed: bool
    is_suspended: bool
    is_studied: bool
    position: int  # in the queue, while it is new
    retired: int | None  # see RETIRED_KEY
    put_in: int  # see PUT_KEY; 0 if none has


class HeldNote(NamedTuple):
    id: NoteId
    guid: str
    time: int
    layout: Layout
    fields: list[str]  # in the learner's order
    tags: list[str]
    cards: list[HeldCard]
    base: Base | None

    @property
    def is_retired(self) -> bool:
        return all(card.retired is not None for card in self.cards)

    @property
    def is_paused(self) -> bool:
        """The learner has suspended all its cards, but for those that a merge had retired."""
        cards = [card for card in self.cards if card.retired is None] or self.cards
        return all(card.retired == 0 or (card.is_suspended and not card.retired) for card in cards)


class Holdings(NamedTuple):
    layouts: dict[int, Layout]  # by the id of the learner's note type
    notes: list[HeldNote]  # of all decks
    other_guids: set[str]  # of notes of other types


def read_holdings(collection: Collection, package: Package) -> Holdings:
    assert collection.db
    layouts = _layouts(collection, package)
    types = ids2str(layouts)
    cards = defaultdict(list)
    for nid, cid, ordinal, did, odid, queue, stage, due, data in collection.db.all(
        "SELECT nid, cards.id, ord, did, odid, queue, type, iif(odid, odue, due), cards.data"
        f" FROM cards JOIN notes ON notes.id = nid WHERE mid IN {types} ORDER BY ord"
    ):
        state = queue == QUEUE_TYPE_SUSPENDED, stage != CARD_TYPE_NEW, due, *_marks(data)
        cards[nid].append(HeldCard(cid, ordinal, odid or did, bool(odid), *state))
    notes = []
    for nid, guid, time, mid, text, tags in collection.db.all(
        f"SELECT id, guid, mod, mid, flds, tags FROM notes WHERE mid IN {types} ORDER BY id"
    ):
        layout, fields = layouts[mid], text.split("\x1f")
        base = read_base(fields[layout.places[-1]])
        if base and len(base.fields) != len(layout.places) - 1:  # its note type was changed
            base = None
        notes.append(HeldNote(nid, guid, time, layout, fields, tags.split(), cards[nid], base))
    others = collection.db.list(f"SELECT guid FROM notes WHERE mid NOT IN {types}")
    return Holdings(layouts, notes, set(others))


def _layouts(collection: Collection, package: Package) -> dict[int, Layout]:
    layouts = {}
    for held in note_types(collection):
        by_id = {field.get("id"): field["ord"] for field in held["flds"]}
        by_name = {field["name"]: field["ord"] for field in held["flds"]}
        for packed_id, packed in package.note_types.items():
            places = {
                field["name"]: by_id.get(field["id"], by_name.get(field["name"]))
                for field in packed["flds"]
            }
            missing = [name for name, place in places.items() if place is None]
            if not missing and held["type"] == packed["type"]:
                found = tuple(place for place in places.values() if place is not None)
                layouts[held["id"]] = Layout(held, packed_id, tuple(places), found)
            elif missing and held["id"] == packed_id:
                raise Refusal(
                    f"the note type “{held['name']}” has lost its field “{missing[0]}”;"
                    " add it again under Tools → Manage Note Types → Fields"
                )
    return layouts


def _marks(data: str) -> tuple[int | None, int]:
    marks = json.loads(json.loads(data)["cd"]) if '"cd"' in data else {}
    return marks.get(RETIRED_KEY), marks.get(PUT_KEY, 0)
