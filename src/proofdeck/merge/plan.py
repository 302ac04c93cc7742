"""What a package would change in a collection."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .base import Base
from .corrections import Correction
from .decks import Decks
from .holdings import HeldCard, HeldNote, Layout
from .ledger import Ledger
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
    ledger: Ledger  # as it will be, but for the decks that are yet to be made
    doubts: list[str] = field(default_factory=list)  # reasons to ask before applying
    added: list[PackedNote] = field(default_factory=list)
    edits: list[NoteEdit] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    retagged: int = 0
    moves: dict[str, list[HeldCard]] = field(default_factory=lambda: defaultdict(list))
    retired: list[HeldCard] = field(default_factory=list)
    restored: list[HeldCard] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)  # by the author's name
    stylings: list[Styling] = field(default_factory=list)
    deleted: list[PackedNote] = field(default_factory=list)  # by the learner, and left so
    foreign: list[PackedNote] = field(default_factory=list)  # held under another note type
    is_on_record: bool = False  # the collection has this ledger already

    @property
    def missing_types(self) -> set[int]:
        return {note.type_id for note in self.added + self.foreign} - self.layouts.keys()

    @property
    def changes_nothing(self) -> bool:
        cards = self.moves or self.retired or self.restored
        settings = self.decks.renames or self.descriptions or self.stylings or self.missing_types
        return self.is_on_record and not (self.added or self.edits or cards or settings)
