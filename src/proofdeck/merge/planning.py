"""Works out what a package would change in a collection. Nothing is written here."""

from anki.collection import Collection
from anki.consts import REM_NOTE
from anki.decks import DeckId

from . import doubts, format1, traces
from .base import checksum, own_text, owner_mark, spare_text
from .corrections import Correction, field_changes, filled_in
from .decks import Decks
from .fields import kept_text, merged_fields, merged_tags, merged_text
from .holdings import HeldNote, Holdings, read_holdings
from .ledger import Ledger, empty_ledger, note_key, read_ledger
from .package import Package, PackedNote
from .plan import RETIRED_TAG, NoteEdit, Pair, Plan
from .styles import merged_styling


def plan_merge(collection: Collection, package: Package, restore_deleted: bool = False) -> Plan:
    """Raises Refusal."""
    holdings, stored = read_holdings(collection, package), read_ledger(collection, package.id)
    packed = {note.guid for note in package.notes}
    held = [
        note
        for guid, note in holdings.notes.items()
        if guid in packed or note_key(guid) in stored.delivered or _is_from_deck(note, package.id)
    ]
    # Whoever deletes a whole deck and imports it again wants it back.
    ledger = stored if held else empty_ledger()
    plan = Plan(package, holdings.layouts, Decks(collection, ledger.homes), ledger)
    is_same_name = doubts.has_same_name(plan, ledger, held)

    pairs = _pair_notes(collection, holdings, held, plan, restore_deleted)
    plan.decks.follow(package, ((base.deck, note.deck) for _, note, base in pairs))
    for pair in pairs:
        _merge_note(pair, plan)
        _move_cards(pair, plan)
    staying = packed | package.withheld
    absent = [one for one in held if one.guid not in staying and not one.is_retired]
    for one in absent if package.is_whole else ():
        plan.edits.append(NoteEdit(one.id, one.fields, [*one.tags, RETIRED_TAG]))
        plan.retired += (card for card in one.cards if card.retired is None)
    _merge_descriptions(collection, plan)
    for type_id in holdings.layouts.keys() & package.note_types.keys():
        theirs, ours = holdings.layouts[type_id].note_type, package.note_types[type_id]
        plan.stylings += filter(None, [merged_styling(theirs, ours)])

    if doubts.is_another_deck(plan, pairs, len(absent), is_same_name):
        plan.doubts.append(
            f"“{package.name}” looks like another deck than the one that you have under its id,"
            f" “{package.id}”, and would overwrite that. Its author should change the id."
        )
    elif doubts.is_older(plan, ledger, held):
        plan.doubts.append(f"This is an older release of “{package.name}” than you have.")
    plan.ledger = _next_ledger(plan, held)
    plan.is_on_record = plan.ledger == stored
    return plan


def _pair_notes(
    collection: Collection,
    holdings: Holdings,
    held: list[HeldNote],
    plan: Plan,
    restore_deleted: bool,
) -> list[Pair]:
    """The package's other notes go into the plan, as added, deleted or foreign."""
    assert collection.db
    package, delivered = plan.package, plan.ledger.delivered
    imported = {note.guid: note for note in held if note_key(note.guid) not in delivered}
    times = traces.package_times(imported.values())
    graves = set(collection.db.list("SELECT oid FROM graves WHERE type = ?", REM_NOTE))
    gone = {one.guid for one in traces.deleted_notes(package.notes, holdings.notes, times, graves)}
    pairs = []
    for note in package.notes:
        found, was_in = holdings.notes.get(note.guid), delivered.get(note_key(note.guid))
        if found and found.layout.packed_id == note.type_id:
            packed_at = times.get(note.guid, 0)
            base = found.base or format1.guessed_base(found, note, package, packed_at, plan.decks)
            # A plain import renews the base, and yet moves no card.
            pairs.append(Pair(found, note, base._replace(deck=was_in or base.deck)))
        elif found or note.guid in holdings.other_guids:
            plan.foreign.append(note)
        elif (was_in is not None or note.guid in gone) and not restore_deleted:
            plan.deleted.append(note)
        else:
            plan.added.append(note)
    unplaced = [pair for pair in pairs if pair.note.guid in imported]
    plan.decks.recognise((base.deck, card.deck) for one, _, base in unplaced for card in one.cards)
    return pairs


def packed_spare(package: Package, note: PackedNote, tags: list[str] | None = None) -> str:
    """Worked out, since a package of format 1 has none."""
    owner = owner_mark(package.id, note.guid)
    return spare_text(owner, note.deck, note.fields, note.tags if tags is None else tags)


def _is_from_deck(note: HeldNote, deck_id: str) -> bool:
    if note.base:
        return note.base.owner == owner_mark(deck_id, note.guid)
    return format1.is_from_deck(note, deck_id)


def _merge_note(pair: Pair, plan: Plan) -> None:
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


def _move_cards(pair: Pair, plan: Plan) -> None:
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
        package.release if plan.doubts else max(package.release, ledger.release),
        dict(plan.decks.homes),
        {name: descriptions[name] for name in descriptions.keys() - retitled.keys()},
        delivered,
    )
