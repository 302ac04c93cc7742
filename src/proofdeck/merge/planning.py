"""Works out what a package would change in a collection. Nothing is written here."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from anki.collection import Collection
from anki.consts import REM_NOTE
from anki.decks import DeckId

from . import doubts, format1, placing, traces
from .additions import is_drill
from .base import base_text, checksum, own_text, owner_mark, version_text
from .corrections import Correction, field_changes, filled_in
from .decks import Decks
from .fields import kept_text, merged_fields, merged_tags, merged_text
from .holdings import SAMPLE, HeldNote, Holdings, read_holdings
from .ledger import Titles, empty_ledger, note_key, present_titles, read_ledger
from .media import as_pulled, find_lacking_media
from .options import changed_pace
from .package import Package, PackedNote
from .plan import RETIRED_TAG, NoteEdit, Pair, Plan
from .styles import merged_styling


def plan_merge(collection: Collection, package: Package, restore_deleted: bool = False) -> Plan:
    """Raises Refusal."""
    holdings, stored = read_holdings(collection, package), read_ledger(collection, package.id)
    packed = {note.guid for note in package.notes}
    held = [
        note
        for note in holdings.notes
        if note.guid in packed
        or note_key(note.guid) in stored.delivered
        or _is_from_deck(note, package.id)
    ]
    # Whoever deletes a whole deck and imports it again wants it back.
    ledger = stored if held else empty_ledger()
    titles = present_titles(collection, package.id, ledger)
    decks = Decks(collection, {name: deck for deck, names in titles.items() for name in names})
    sums = {name: checked for names in titles.values() for name, checked in names.items()}
    plan = Plan(package, holdings.layouts, decks, ledger, sums, is_first=not held)
    plan.was_merged = ledger.release == package.release
    plan.samples = [note.id for note in holdings.notes if note.guid.startswith(SAMPLE)]
    is_same_name = doubts.has_same_name(plan, ledger, held)

    unseen = [one for one in held if note_key(one.guid) not in ledger.delivered]
    times, card_times = traces.package_times(unseen)
    pairs = _pair_notes(collection, holdings, held, times, plan, restore_deleted)
    delivered = placing.place_cards(collection, plan, held, pairs, card_times)
    placing.queue_new_notes(plan, pairs)
    folder = Path(collection.media.dir())
    for pair in pairs:
        _merge_note(pair, plan, folder)
    staying = packed | package.withheld
    absent = [one for one in held if one.guid not in staying]
    for one in absent if package.is_whole else ():
        _retire(one, plan)
    first_titles = _merge_descriptions(collection, plan)
    for type_id in holdings.layouts.keys() & package.note_types.keys():
        theirs, ours = holdings.layouts[type_id].note_type, package.note_types[type_id]
        plan.stylings += filter(None, [merged_styling(theirs, ours)])
    find_lacking_media(plan, held, folder)
    plan.pace = changed_pace(collection, plan)

    if doubts.is_another_deck(plan, pairs, sum(not one.is_retired for one in absent), is_same_name):
        plan.doubts.append(
            f"“{package.name}” looks like another deck than the one that you have under its id,"
            f" “{package.id}”, and would overwrite that. Its author should change the id."
        )
    elif doubts.is_older(plan, ledger, held, pairs):
        plan.doubts.append(f"This is an older release of “{package.name}” than you have.")
    plan.ledger = ledger._replace(
        name=package.name,
        release=package.release if plan.doubts else max(package.release, ledger.release),
        delivered=delivered,
        decks=first_titles | ledger.decks,
        is_in_settings=False,
    )
    plan.is_on_record = plan.record(decks.homes) == (stored, {k: v for k, v in titles.items() if v})
    return plan


def _pair_notes(
    collection: Collection,
    holdings: Holdings,
    held: list[HeldNote],
    times: Mapping[str, int],
    plan: Plan,
    restore_deleted: bool,
) -> list[Pair]:
    """The package's other notes go into the plan, as added, deleted or foreign."""
    assert collection.db
    package = plan.package
    copies = defaultdict(list)  # two devices may each have added a note before they synced
    for one in held:
        copies[one.guid].append(one)
    graves = set(collection.db.list("SELECT oid FROM graves WHERE type = ?", REM_NOTE))
    by_guid = {one.guid: one for one in held}
    gone = {one.guid for one in traces.deleted_notes(package.notes, by_guid, times, graves)}
    pairs = []
    for note in package.notes:
        found = [one for one in copies[note.guid] if one.layout.packed_id == note.type_id]
        for one in found:
            packed_at = times.get(note.guid, 0)
            base = one.base or format1.guessed_base(one, note, package, packed_at, plan.decks)
            pairs.append(Pair(one, note, base))
        if found:
            continue
        if copies[note.guid] or note.guid in holdings.other_guids:
            plan.foreign.append(note)
        elif not restore_deleted and (
            note.guid in gone or note_key(note.guid) in plan.ledger.delivered
        ):
            plan.deleted.append(note)
        else:
            plan.added.append(note)
    return pairs


def packed_spare(package: Package, note: PackedNote) -> str:
    """Worked out, since packages of formats 1 and 2 have only a part of it, or none."""
    base = base_text(owner_mark(package.id, note.guid), note.deck, note.fields, note.tags)
    return base + version_text(note.time, note.fields[0])


def _is_from_deck(note: HeldNote, deck_id: str) -> bool:
    if note.base:
        return note.base.owner == owner_mark(deck_id, note.guid)
    return format1.is_from_deck(note, deck_id)


def _merge_note(pair: Pair, plan: Plan, folder: Path) -> None:
    held, note, base = pair
    layout, theirs = held.layout, held.layout.ours(held.fields)
    fields, tags, changes, kept_in = held.fields, held.tags, [], set[str]()
    owner = owner_mark(plan.package.id, note.guid)
    given = base_text(owner, note.deck, note.fields, note.tags)
    if given not in theirs[-1] or any(map(is_drill, theirs[:-1])):
        sides = zip(theirs, note.fields, strict=True)
        alike = [as_pulled(*texts, plan.package, folder) for texts in sides]
        merged, kept_in, unshown = merged_fields(layout.names, base, alike, note.fields)
        tags, our_tags = merged_tags(base, held.tags, note.tags)
        spare = base_text(owner, note.deck, note.fields, our_tags)
        # A note that is written anew can lose a tag in the next sync, so a time alone is no reason.
        if merged != theirs[:-1] or spare not in theirs[-1]:
            spare += version_text(note.time, note.fields[0])
            fields = layout.with_ours(fields, [*merged, own_text(theirs[-1]) + unshown + spare])
        changes = field_changes(layout.names, base, theirs, note.fields, merged)
        plan.retagged += set(tags) != set(held.tags)
    tags = [tag for tag in tags if tag.casefold() != RETIRED_TAG]
    if fields != held.fields or set(tags) != set(held.tags):
        plan.edits.append(NoteEdit(held.id, fields, tags))
        plan.paused += [held] * held.is_paused

    asking = [card for card in held.cards if layout.asks(fields, card.ordinal)]
    plan.restored += (card for card in asking if card.retired is not None)
    plan.retired += (card for card in held.cards if card not in asking and card.retired is None)
    seen_at = plan.ledger.release or held.time  # for want of the note's own time
    is_as_written = note.time == base.time if base.time else note.time <= seen_at
    if kept_in or not all(is_as_written and change.reads_the_same for change in changes):
        studied = [int(card.id) for card in asking if card.is_studied and not card.is_suspended]
        card_id, question = note.fields[layout.names.index("ID")], filled_in(note.fields[0])
        plan.corrections.append(Correction(card_id, question, changes, studied, kept_in))
    elif changes or (given in theirs[-1] and fields != held.fields):
        plan.redrawn += 1


def _retire(note: HeldNote, plan: Plan) -> None:
    """A retired card that the learner has taken up again is left to them."""
    plan.retired += (card for card in note.cards if card.retired is None)
    is_wanted = note.is_retired and not all(card.is_suspended for card in note.cards)
    if not is_wanted and RETIRED_TAG not in map(str.casefold, note.tags):
        plan.edits.append(NoteEdit(note.id, note.fields, [*note.tags, RETIRED_TAG]))
        plan.retagged += note.is_retired


def _merge_descriptions(collection: Collection, plan: Plan) -> dict[int, Titles]:
    """Returns the titles, until now, of the decks that it or a new title changes."""
    decks, package, sums = plan.decks, plan.package, plan.description_sums
    was = {new: old for old, new in decks.retitled.items()}
    first_titles = {}
    for name, ours in package.decks.items():
        base = sums.pop(was.get(name, name), None)
        # A part of a deck may lack the file that describes a deck above it.
        sums[name] = checksum(ours) if ours or package.is_whole else base
        if deck := name in decks.homes and collection.decks.get(DeckId(decks.homes[name])):
            if ours or package.is_whole:
                text, displaced = merged_text(base or checksum(""), deck["desc"], ours)
                text += kept_text("description", displaced, base is not None)
                if text != deck["desc"]:
                    plan.descriptions[name] = text
            if name in was or name in plan.descriptions:
                first_titles[deck["id"]] = {was.get(name, name): base}
    return first_titles
