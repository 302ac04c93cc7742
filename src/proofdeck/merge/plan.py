"""What a package would change in a collection."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .base import Base
from .corrections import Correction
from .decks import Decks
from .holdings import HeldCard, HeldNote, Layout
from .ledger import Ledger, Titles, note_key
from .package import Package, PackedNote
from .styles import Styling

if TYPE_CHECKING:  # it fails to load before anki.collection has
    from anki.notes import NoteId

RETIRED_TAG = "proofdeck::retired"


class Pair(NamedTuple):
    """The three versions of a note that both the learner and the package have."""

    held: HeldNote
    note: PackedNote
    base: Base


class NoteEdit(NamedTuple):
    id: "NoteId"
    fields: list[str]
    tags: list[str]


@dataclass
class Plan:
    package: Package
    layouts: dict[int, Layout]
    decks: Decks
    ledger: Ledger  # as it will be, but for what depends on the decks that are yet to be made
    description_sums: dict[str, int | None]  # by the author's name for each deck
    doubts: list[str] = field(default_factory=list)  # reasons to ask before applying
    added: list[PackedNote] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)  # by GUID, for those that are not last
    edits: list[NoteEdit] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    retagged: int = 0
    redrawn: int = 0  # notes that change, though the author has not changed them
    moves: dict[str, list[HeldCard]] = field(default_factory=lambda: defaultdict(list))
    retired: list[HeldCard] = field(default_factory=list)
    restored: list[HeldCard] = field(default_factory=list)
    paused: list[HeldNote] = field(default_factory=list)  # edited, and suspended by the learner
    media: list[str] = field(default_factory=list)  # the names of the files to write
    lost_media: int = 0  # of those, the ones that the learner's notes show already
    descriptions: dict[str, str] = field(default_factory=dict)  # by the author's name
    stylings: list[Styling] = field(default_factory=list)
    has_new_style: bool = False  # for notes that the learner has
    pace: list[str] = field(default_factory=list)  # the options that change, in words
    deleted: list[PackedNote] = field(default_factory=list)  # by the learner, and left so
    foreign: list[PackedNote] = field(default_factory=list)  # held under another note type
    samples: list["NoteId"] = field(default_factory=list)  # left by an interrupted merge of 0.2.0
    is_first: bool = False  # the learner has no note of the deck
    was_merged: bool = False  # this very release was the last
    is_on_record: bool = False  # the collection has this ledger already

    @property
    def missing_types(self) -> set[int]:
        return {note.type_id for note in self.added + self.foreign} - self.layouts.keys()

    @property
    def changes_nothing(self) -> bool:
        notes = self.added or self.edits or self.samples or self.media
        cards = self.moves or self.retired or self.restored
        settings = self.decks.renames or self.descriptions or self.stylings or self.missing_types
        return self.is_on_record and not (notes or cards or settings or self.pace)

    @property
    def is_undone_in_part(self) -> bool:
        """As by a device that had not synced the merge yet."""
        cards = self.moves or self.retired or self.restored
        others = self.corrections or self.retagged or self.decks.renames or self.descriptions
        return self.was_merged and not self.doubts and bool(cards or others or self.pace)

    def record(self, homes: dict[str, int]) -> tuple[Ledger, dict[int, Titles]]:
        """The ledger and each deck's titles, once the author's decks are these."""
        titles: dict[int, Titles] = {}
        for name, deck in homes.items():
            titles.setdefault(deck, {})[name] = self.description_sums.get(name)
        foreign = {note.guid for note in self.foreign}
        packed = (note for note in self.package.notes if note.guid not in foreign)
        delivered = {note_key(note.guid): homes.get(note.deck, 0) for note in packed}
        delivered |= self.ledger.delivered
        delivered |= {note_key(note.guid): homes.get(note.deck, 0) for note in self.added}
        return self.ledger._replace(delivered=delivered, decks=titles | self.ledger.decks), titles
