"""Carries a plan out: after a backup, as one step to undo, and wholly or not at all."""

import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from anki.collection import AddNoteRequest, Collection, ImportAnkiPackageRequest, OpChanges
from anki.decks import DeckId
from anki.models import NotetypeId
from anki.notes import Note

from .base import checksum
from .decks import top_down
from .holdings import RETIRED_KEY, HeldCard
from .ledger import write_ledger
from .package import COLLECTION, opened_collection, read_media
from .plan import Plan
from .planning import packed_spare

if TYPE_CHECKING:  # it fails to load before anki.collection has
    from anki.cards import Card

_ID_SHIFT = 10**11  # three years
_FILE_NAME = re.compile(r"[\w-]+\.\w+")


def back_up(collection: Collection, *, force: bool = True) -> Path:
    """Among Anki's own backups, which File → Switch Profile → Open Backup lists."""
    folder = Path(collection.path).with_name("backups")
    folder.mkdir(exist_ok=True)
    collection.create_backup(backup_folder=str(folder), force=force, wait_for_completion=True)
    return folder


def apply_plan(collection: Collection, plan: Plan) -> OpChanges:
    """The collection must be as it was when the plan was made."""
    _write_media(collection, plan)
    entry = collection.add_custom_undo_entry(f"Update {plan.package.name}")
    try:
        for _ in _steps(collection, plan):
            collection.merge_undo_entries(entry)  # each time, as Anki keeps only 30
    except BaseException:
        collection.merge_undo_entries(entry)
        collection.undo()
        # Any direct write clears the history, whose Redo would now apply half of the merge.
        assert collection.db
        collection.db.execute("UPDATE col SET mod = mod")
        raise
    return collection.merge_undo_entries(entry)


def _steps(collection: Collection, plan: Plan) -> Iterator[object]:
    """Yields after each operation on the collection."""
    homes = dict(plan.decks.homes)
    yield from _make_decks(collection, plan, homes)
    if plan.missing_types:
        yield from _add_note_types(collection, plan)
    for styling in plan.stylings:
        yield collection.models.update_dict(styling.note_type)
    # Before the notes change, so that the card of a new blank is made beside the others.
    for name, cards in plan.moves.items():
        yield from _move(collection, cards, DeckId(homes[name]))
    if plan.edits:
        yield collection.update_notes(list(_edited_notes(collection, plan)))
    if plan.added:
        yield collection.add_notes(list(_new_notes(collection, plan, homes)))
    yield from _retire_and_restore(collection, plan)
    yield from _remove_emptied_decks(collection, plan, homes)
    write_ledger(collection, plan.package.id, plan.ledger._replace(homes=homes))
    yield None


def _write_media(collection: Collection, plan: Plan) -> None:
    """Their names are made from their content, so nothing is overwritten, or needs undoing."""
    if plan.package.media:
        fields = [field for note in plan.added for field in note.fields]
        text = " ".join(fields + [field for edit in plan.edits for field in edit.fields])
        for name in plan.package.media.keys() & set(_FILE_NAME.findall(text)):
            if not collection.media.have(name):
                collection.media.write_data(name, read_media(plan.package, name))


def _make_decks(collection: Collection, plan: Plan, homes: dict[str, int]) -> Iterator[object]:
    decks = collection.decks
    for deck_id, name in plan.decks.renames:  # first, since a new deck may take an old name
        yield decks.rename(DeckId(deck_id), name)
    needed = [*plan.moves, *(note.deck for note in plan.added), *plan.decks.retitled.values()]
    for name in top_down(needed):
        if name not in homes:
            made = decks.add_normal_deck_with_name(plan.decks.name_for(name))
            homes[name] = made.id
            yield made
            deck = decks.get(DeckId(made.id))
            parent = decks.get(DeckId(homes.get(name.rpartition("::")[0], made.id)))
            assert deck and parent
            description = deck["desc"] or plan.package.decks.get(name, "")
            yield decks.update_dict(deck | {"conf": parent["conf"], "desc": description})
    for name, description in plan.descriptions.items():
        deck = decks.get(DeckId(homes[name]))
        assert deck
        yield decks.update_dict(deck | {"desc": description})


def _add_note_types(collection: Collection, plan: Plan) -> Iterator[object]:
    """Only an import can both keep a note type's id and be undone, and it needs a note of each."""
    types = ", ".join(map(str, plan.missing_types))
    default = collection.decks.get(DeckId(1))
    assert default
    with opened_collection(plan.package.archive) as database:
        database.executescript(
            f"""DELETE FROM notes WHERE id NOT IN
                    (SELECT min(id) FROM notes WHERE mid IN ({types}) GROUP BY mid);
                DELETE FROM cards WHERE nid NOT IN (SELECT id FROM notes);
                -- Sync passes deletions on by id, so these must not be those of real notes.
                UPDATE notes SET id = id - {_ID_SHIFT}, guid = 'proofdeck sample ' || id, tags = '';
                UPDATE cards SET id = id - {_ID_SHIFT}, nid = nid - {_ID_SHIFT}, did = 1;"""
        )
        database.execute("UPDATE col SET decks = ?", (json.dumps({"1": default}),))
        database.commit()
        samples = database.serialize()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "types.apkg")
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(COLLECTION, samples)
            archive.writestr("media", "{}")
        # Anki remembers the options of every import, so these are the ones that it has.
        options = collection._backend.get_import_anki_package_presets()
        request = ImportAnkiPackageRequest(package_path=str(path), options=options)
        log = collection.import_anki_package(request).log
    yield log
    yield collection.remove_notes([sample.id.nid for sample in log.new])


def _move(collection: Collection, cards: list[HeldCard], deck: DeckId) -> Iterator[object]:
    yield collection.set_deck([card.id for card in cards if not card.is_borrowed], deck)
    # `set_deck` would pull these out of their filtered deck.
    borrowed = [collection.get_card(card.id) for card in cards if card.is_borrowed]
    for card in borrowed:
        card.odid = deck
    yield collection.update_cards(borrowed)


def _edited_notes(collection: Collection, plan: Plan) -> Iterator[Note]:
    for edit in plan.edits:
        note = collection.get_note(edit.id)
        note.fields, note.tags = edit.fields, edit.tags
        yield note


def _new_notes(
    collection: Collection, plan: Plan, homes: dict[str, int]
) -> Iterator[AddNoteRequest]:
    for packed in plan.added:
        note = Note(collection, NotetypeId(packed.type_id))
        fields = [*packed.fields[:-1], packed_spare(plan.package, packed)]
        layout = plan.layouts.get(packed.type_id)
        note.fields = layout.with_ours(note.fields, fields) if layout else fields
        note.guid, note.tags = packed.guid, list(packed.tags)
        yield AddNoteRequest(note, DeckId(homes[packed.deck]))


def _retire_and_restore(collection: Collection, plan: Plan) -> Iterator[object]:
    marked = [_marked(collection, card, int(not card.is_suspended)) for card in plan.retired]
    marked += (_marked(collection, card, None) for card in plan.restored)
    if marked:
        yield collection.update_cards(marked)
        yield collection.sched.suspend_cards([card.id for card in plan.retired])
        ours = [card.id for card in plan.restored if card.retired and card.is_suspended]
        yield collection.sched.unsuspend_cards(ours)


def _marked(collection: Collection, held: HeldCard, retired: int | None) -> "Card":
    card = collection.get_card(held.id)
    data = json.loads(card.custom_data or "{}") | {RETIRED_KEY: retired}
    if retired is None:
        del data[RETIRED_KEY]
    card.custom_data = json.dumps(data, separators=(",", ":")) if data else ""
    return card


def _remove_emptied_decks(
    collection: Collection, plan: Plan, homes: dict[str, int]
) -> Iterator[object]:
    """Those that the author has given up, unless the learner has made anything of them."""
    if not plan.package.is_whole:
        return
    for name in sorted(homes.keys() - plan.package.decks.keys(), reverse=True):
        deck = DeckId(homes[name])
        if (
            list(homes.values()).count(deck) == 1
            and not plan.decks.is_renamed_by_learner(name)
            and not collection.decks.children(deck)
            and not collection.decks.card_count(deck, include_subdecks=False)
            and _has_no_own_description(collection, deck, plan.ledger.descriptions.get(name))
        ):
            del homes[name]
            yield collection.decks.remove([deck])


def _has_no_own_description(collection: Collection, deck: DeckId, base: int | None) -> bool:
    found = collection.decks.get(deck)
    return bool(found and checksum(found["desc"]) in (base, checksum("")))
