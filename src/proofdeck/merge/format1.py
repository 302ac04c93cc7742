"""Works out a base for notes that have none, as those from packages of format 1.

Only here do times count, and only to spare the learner clutter: without such evidence, the
author's text arrives and the learner's is kept as well.
"""

import hashlib
from unicodedata import normalize

from .additions import addition_to
from .base import Base, checksum, tag_checksum
from .decks import Decks
from .holdings import HeldNote
from .package import Package, PackedNote

_UNKNOWN = -1  # the checksum of no text
_TOPIC, _ID = -3, -2
_AUTHORS_BLOCKS = ("<p>", "<div class", "<ul>", "<ol", "<table", "<pre", "<blockquote", "<h")


def is_from_deck(note: HeldNote, deck_id: str) -> bool:
    """By the recipe for GUIDs, which never changes."""
    kind = "cloze" if note.layout.note_type["type"] else "basic"
    identity = "\0".join((deck_id, note.layout.ours(note.fields)[_ID], kind))
    return note.guid == hashlib.sha256(normalize("NFC", identity).encode()).hexdigest()[:20]


def guessed_base(
    held: HeldNote, note: PackedNote, package: Package, packed_at: int, decks: Decks
) -> Base:
    """`packed_at` is the time of the package that first brought the note."""
    theirs = held.layout.ours(held.fields)
    first = min(held.cards, default=None)
    place = decks.names.get(first.deck, "") if first else ""
    deck = _packed_in(place, theirs[_TOPIC], note, package)
    # A deck's id is the moment at which it was made, here by the first import.
    if first and held.time <= packed_at and held.time < first.deck // 1000:
        tags = frozenset(map(tag_checksum, held.tags))
        return Base(deck, tuple(map(checksum, theirs[:-1])), tags)
    is_unchanged = note.time <= packed_at  # by the author, so what differs is the learner's
    fields = [
        checksum(ours) if _learner_added(text, ours, name, is_unchanged) else _UNKNOWN
        for name, text, ours in zip(held.layout.names, theirs, note.fields, strict=False)
    ]
    if theirs[_TOPIC] == place.rpartition("::")[2]:
        fields[_TOPIC] = checksum(theirs[_TOPIC])
    shared = frozenset(map(tag_checksum, held.tags)) & frozenset(map(tag_checksum, note.tags))
    return Base(deck, tuple(fields[:-1]), shared, is_certain=is_unchanged)


def _packed_in(place: str, topic: str, note: PackedNote, package: Package) -> str:
    """The author's deck for a card that is now in `place`. Its topic was that deck's title."""
    if not topic:
        return place if place in package.decks else note.deck
    if topic == note.fields[_TOPIC]:
        return note.deck
    beside = f"{note.deck.rpartition('::')[0] or note.deck}::{topic}"
    likely = [place] * place.startswith(f"{package.name}::") + list(package.decks)
    return next((name for name in likely if name.endswith(f"::{topic}")), beside)


def _learner_added(theirs: str, ours: str, name: str, ours_is_unchanged: bool) -> bool:
    """Whether they have our text and more, where the rest is not something that we took out."""
    if theirs == ours or not (addition := addition_to(checksum(ours), theirs)):
        return False
    if not (addition.is_at_end or addition.is_in_front):
        return False
    is_a_block = not (addition.before and addition.after) and (
        name == "Extra" or ours.endswith(">")
    )
    is_like_ours = addition.text.lstrip().startswith(_AUTHORS_BLOCKS)
    return (ours_is_unchanged or is_a_block) and not is_like_ours
