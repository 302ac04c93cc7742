"""Works out what a package would change in a collection. Nothing is written here."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from anki.collection import Collection
from anki.decks import DeckId
from anki.notes import NoteId

from . import format1
from .base import Base, checksum, own_text, owner_mark, spare_text, tag_checksum
from .corrections import Correction, field_changes, filled_in
from .decks import Decks, top_down
from .fields import kept_text, merged_fields, merged_tags, merged_text
from .holdings import HeldCard, HeldNote, Layout, read_holdings
from .ledger import Ledger, empty_ledger, note_key, read_ledger
from .package import Package, PackedNote
from .styles import Styling, merged_styling

RETIRED_TAG = "proofdeck::retired"

_FEWEST_TO_COMPARE = 3


class NoteEdit(NamedTuple):
    id: NoteId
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


class _Pair(NamedTuple):
    held: HeldNote
    note: PackedNote
    base: Base


def plan_merge(collection: Collection, package: Package, restore_deleted: bool = False) -> Plan:
    """Raises Refusal."""
    layouts, notes, other_guids = read_holdings(collection, package)
    stored = read_ledger(collection, package.id)
    packed = {note.guid: note for note in package.notes}
    held = [
        note
        for guid, note in notes.items()
        if guid in packed or note_key(guid) in stored.delivered or _is_from_deck(note, package.id)
    ]
    # Whoever deletes a whole deck and imports it again wants it back.
    ledger = stored if held else empty_ledger()
    decks = Decks(collection, ledger.homes)
    plan = Plan(package, layouts, decks, ledger)

    times = format1.package_times(note for note in held if not note.base)
    pairs = []
    for note in package.notes:
        if (found := notes.get(note.guid)) and found.layout.packed_id == note.type_id:
            base = found.base or format1.guessed_base(found, note, package, times, decks.names)
            # A plain import renews the base, and yet moves no card.
            was_in = ledger.delivered.get(note_key(note.guid), base.deck)
            pairs.append(_Pair(found, note, base._replace(deck=was_in)))
        elif found or note.guid in other_guids:
            plan.foreign.append(note)
        elif note_key(note.guid) in ledger.delivered and not restore_deleted:
            plan.deleted.append(note)
        else:
            plan.added.append(note)

    imported = [pair for pair in pairs if note_key(pair.note.guid) not in ledger.delivered]
    decks.recognise((base.deck, card.deck) for one, _, base in imported for card in one.cards)
    is_known_by_name = package.name == ledger.name if ledger.name else _has_deck(plan, pairs)
    decks.follow(package, ((base.deck, note.deck) for _, note, base in pairs))
    for pair in pairs:
        _merge_note(pair, plan)
        _move_cards(pair, plan)
    absent = [one for one in held if one.guid not in packed and one.guid not in package.withheld]
    leaving = [one for one in absent if any(card.retired is None for card in one.cards)]
    for one in leaving if package.is_whole else ():
        plan.edits.append(NoteEdit(one.id, one.fields, [*one.tags, RETIRED_TAG]))
        plan.retired += (card for card in one.cards if card.retired is None)
    _merge_descriptions(collection, plan)
    for type_id, layout in layouts.items():
        ours = package.note_types.get(type_id)
        if ours and (styling := merged_styling(layout.note_type, ours)):
            plan.stylings.append(styling)

    plan.ledger = _next_ledger(plan, held)
    plan.is_on_record = plan.ledger == stored
    if _is_another_deck(plan, pairs, leaving, is_known_by_name):
        plan.doubts.append(
            f"“{package.name}” looks like another deck than the one that you have under its id,"
            f" “{package.id}”, and would overwrite that. Its author should change the id."
        )
    elif _is_older(plan, ledger, held):
        plan.doubts.append(f"This is an older release of “{package.name}” than you have.")
    return plan


def packed_spare(package: Package, note: PackedNote, tags: list[str] | None = None) -> str:
    """Worked out, since a package of format 1 has none."""
    owner = owner_mark(package.id, note.guid)
    return spare_text(owner, note.deck, note.fields, note.tags if tags is None else tags)


def _is_from_deck(note: HeldNote, deck_id: str) -> bool:
    if note.base:
        return note.base.owner == owner_mark(deck_id, note.guid)
    return format1.is_from_deck(note, deck_id)


def _merge_note(pair: _Pair, plan: Plan) -> None:
    held, note, base = pair
    layout, theirs = held.layout, held.layout.ours(held.fields)
    fields, tags, has_kept_text = held.fields, held.tags, False
    changes = []
    if theirs[-1] != packed_spare(plan.package, note):
        merged, has_kept_text = merged_fields(layout.names, base, theirs, note.fields)
        tags, our_tags = merged_tags(base, held.tags, note.tags)
        spare = own_text(theirs[-1]) + packed_spare(plan.package, note, our_tags)
        fields = layout.with_ours(held.fields, [*merged, spare])
        changes = field_changes(layout.names, base, theirs, note.fields)
        plan.retagged += set(tags) != set(held.tags)
    tags = [tag for tag in tags if tag.casefold() != RETIRED_TAG]
    if fields != held.fields or set(tags) != set(held.tags):
        plan.edits.append(NoteEdit(held.id, fields, tags))

    asking = [card for card in held.cards if layout.asks(fields, card.ordinal)]
    plan.restored += (card for card in asking if card.retired is not None)
    plan.retired += (card for card in held.cards if card not in asking and card.retired is None)
    if changes or has_kept_text:
        studied = [int(card.id) for card in asking if card.is_studied and not card.is_suspended]
        card_id, question = note.fields[layout.names.index("ID")], filled_in(note.fields[0])
        plan.corrections.append(Correction(card_id, question, changes, studied, has_kept_text))


def _move_cards(pair: _Pair, plan: Plan) -> None:
    """A card that the learner has filed elsewhere stays there."""
    decks, new = plan.decks, pair.note.deck
    home = decks.homes.get(decks.retitled.get(pair.base.deck, pair.base.deck))
    if home != decks.homes.get(new):
        for card in pair.held.cards:
            if card.deck == home:
                plan.moves[new].append(card)


def _merge_descriptions(collection: Collection, plan: Plan) -> None:
    bases = {plan.decks.retitled.get(k, k): v for k, v in plan.ledger.descriptions.items()}
    for name, ours in _described(plan.package).items():
        if name in plan.decks.homes:
            deck = collection.decks.get(DeckId(plan.decks.homes[name]))
            theirs = deck["desc"] if deck else ""
            text, displaced = merged_text(bases.get(name, checksum("")), theirs, ours)
            text += kept_text("description", displaced, name in bases)
            if text != theirs:
                plan.descriptions[name] = text


def _described(package: Package) -> dict[str, str]:
    """A part of a deck may lack the file that describes a deck above it."""
    return {name: text for name, text in package.decks.items() if text or package.is_whole}


def _next_ledger(plan: Plan, held: list[HeldNote]) -> Ledger:
    package, ledger, retitled = plan.package, plan.ledger, plan.decks.retitled
    delivered = {note_key(note.guid): note.base.deck if note.base else "" for note in held}
    delivered = {key: retitled.get(one, one) for key, one in (delivered | ledger.delivered).items()}
    foreign = {note.guid for note in plan.foreign}
    delivered |= {note_key(one.guid): one.deck for one in package.notes if one.guid not in foreign}
    descriptions = ledger.descriptions | {k: checksum(v) for k, v in _described(package).items()}
    return Ledger(
        package.name,
        package.release if package.is_whole else max(package.release, ledger.release),
        dict(plan.decks.homes),
        {name: descriptions[name] for name in descriptions.keys() - retitled.keys()},
        delivered,
    )


def _has_deck(plan: Plan, pairs: list[_Pair]) -> bool:
    """Before the first merge: whether the notes came in a deck of the package's name."""
    if marked := {held.base.deck for held, _, _ in pairs if held.base}:
        return plan.package.name in top_down(marked)
    return plan.package.name in plan.decks.names.values()


def _is_another_deck(
    plan: Plan, pairs: list[_Pair], leaving: list[HeldNote], is_known_by_name: bool
) -> bool:
    """A renamed deck keeps most of its cards, and an updated one at least some."""
    if is_known_by_name:
        return bool(plan.package.is_whole and not pairs and len(leaving) >= _FEWEST_TO_COMPARE)
    alike = sum(map(_is_same_card, pairs))
    compared = len(pairs) + (len(leaving) if plan.package.is_whole or not pairs else 0)
    return 2 * alike < compared


def _is_same_card(pair: _Pair) -> bool:
    """Its question or its answer is as it was."""
    sides = zip(
        pair.note.fields[:2],
        pair.base.fields,
        pair.held.layout.ours(pair.held.fields),
        strict=False,
    )
    return any(ours and checksum(ours) in (was, checksum(theirs)) for ours, was, theirs in sides)


def _is_older(plan: Plan, ledger: Ledger, held: list[HeldNote]) -> bool:
    edited = {edit.id for edit in plan.edits}
    imported = (one for one in held if one.id in edited and _is_as_imported(one, ledger))
    newest = max([ledger.release, *(note.time for note in imported)])
    alters_held = plan.corrections or plan.retagged or plan.moves or plan.retired or plan.restored
    # Parts of a deck may be taken in any order, so long as they only add.
    matters = alters_held or (plan.package.is_whole and (plan.added or plan.decks.renames))
    return plan.package.release < newest and bool(matters)


def _is_as_imported(note: HeldNote, ledger: Ledger) -> bool:
    """Neither a merge nor the learner has changed it, so it still has its package's time."""
    if not note.base or note_key(note.guid) in ledger.delivered:
        return False
    fields = tuple(map(checksum, note.layout.ours(note.fields)[:-1]))
    return (fields, frozenset(map(tag_checksum, note.tags))) == (note.base.fields, note.base.tags)
