"""Carries a plan out: after a backup, as one step to undo, and wholly or not at all."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from anki.collection import AddNoteRequest, Collection, ImportAnkiPackageRequest, OpChanges
from anki.decks import DeckId
from anki.models import NotetypeId
from anki.notes import Note

from .base import checksum
from .decks import top_down
from .holdings import PUT_KEY, RETIRED_KEY, SAMPLE, HeldCard, HeldNote
from .ledger import write_ledger
from .options import GIVEN_KEY, OPTIONS, paced_decks
from .package import COLLECTION, opened_collection, read_media
from .plan import Plan
from .planning import packed_spare

if TYPE_CHECKING:  # it fails to load before anki.collection has
    from anki.cards import Card, CardId

_ID_SHIFT = 10**11  # three years
_DEFAULT_PRESET = 1
_OPTIONS = ("conf", GIVEN_KEY, *(option.key for option in OPTIONS.values()))
_PRESETS = "get_import_anki_package_presets"


class Applied(NamedTuple):
    changes: OpChanges
    entry: int = 0  # in the history of steps to undo, which a next step can be joined to
    last_step: int = 0  # Anki's count of steps, which shows whether another has come since


def back_up(collection: Collection, *, force: bool = True) -> Path:
    """Among Anki's own backups, which File → Switch Profile → Open Backup lists."""
    folder = Path(collection.path).with_name("backups")
    folder.mkdir(exist_ok=True)
    collection.create_backup(backup_folder=str(folder), force=force, wait_for_completion=True)
    return folder


def apply_plan(collection: Collection, plan: Plan) -> Applied:
    """The collection must be as it was when the plan was made."""
    assert collection.db
    _write_media(collection, plan)
    changes, entry = OpChanges(), 0

    def merge() -> None:
        nonlocal changes, entry
        entry = collection.add_custom_undo_entry(f"Update {plan.package.name}")
        for _ in _steps(collection, plan):
            changes = collection.merge_undo_entries(entry)  # each time, as Anki keeps only 30

    try:
        collection.db.transact(merge)  # so that even a process that is killed leaves no half
    except BaseException:
        # Any direct write clears the history of steps, which now has some that never happened.
        collection.db.execute("UPDATE col SET mod = mod")
        raise
    return Applied(changes, entry, collection.undo_status().last_step)


def _steps(collection: Collection, plan: Plan) -> Iterator[object]:
    """Yields after each operation on the collection."""
    homes = dict(plan.decks.homes)
    yield collection.remove_notes(plan.samples)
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
        yield collection.sched.suspend_cards(list(_cards_of_new_blanks(collection, plan.paused)))
    if plan.added:
        requests = list(_new_notes(collection, plan, homes))
        yield collection.add_notes(requests)
        yield collection.update_cards(list(_queued(plan, [one.note for one in requests])))
    yield from _retire_and_restore(collection, plan)
    yield from _remove_emptied_decks(collection, plan, homes)
    yield from map(collection.decks.update_dict, paced_decks(collection, plan.package, homes))
    yield from write_ledger(collection, plan.package.id, *plan.record(homes))


def _write_media(collection: Collection, plan: Plan) -> None:
    """Their names are made from their content, so nothing needs undoing. The exception is the
    deck's style sheet, whose last version goes to Anki's media trash."""
    for name in plan.media:
        content = read_media(plan.package, name)
        if Path(collection.media.dir(), name).exists():
            collection.media.trash_files([name])
        collection.media.write_data(name, content)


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
                UPDATE notes SET id = id - {_ID_SHIFT}, guid = '{SAMPLE}' || id, tags = '';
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
        # It does not promise a way to ask for them.
        presets = getattr(getattr(collection, "_backend", None), _PRESETS, lambda: None)
        request = ImportAnkiPackageRequest(package_path=str(path), options=presets())
        log = collection.import_anki_package(request).log
    yield log
    yield collection.remove_notes([sample.id.nid for sample in log.new])


def _move(collection: Collection, held: list[HeldCard], deck: DeckId) -> Iterator[object]:
    yield collection.set_deck([card.id for card in held if not card.is_borrowed], deck)
    cards = [_marked(collection, card, PUT_KEY, deck) for card in held]
    for card in cards:
        card.odid = card.odid and deck  # `set_deck` would pull it out of its filtered deck
    yield collection.update_cards(cards)


def _cards_of_new_blanks(collection: Collection, notes: list[HeldNote]) -> Iterator["CardId"]:
    for note in notes:
        yield from set(collection.card_ids_of_note(note.id)) - {card.id for card in note.cards}


def _queued(plan: Plan, notes: list[Note]) -> Iterator["Card"]:
    for note in notes:
        for card in note.cards() if note.guid in plan.positions else ():
            card.due = plan.positions[note.guid]
            yield card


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
    marked = [_marked(collection, one, RETIRED_KEY, 1 - one.is_suspended) for one in plan.retired]
    marked += (_marked(collection, card, RETIRED_KEY, None) for card in plan.restored)
    if marked:
        yield collection.update_cards(marked)
        yield collection.sched.suspend_cards([card.id for card in plan.retired])
        ours = [card.id for card in plan.restored if card.retired and card.is_suspended]
        yield collection.sched.unsuspend_cards(ours)


def _marked(collection: Collection, held: HeldCard, key: str, mark: int | None) -> "Card":
    card = collection.get_card(held.id)
    data = json.loads(card.custom_data or "{}") | {key: mark}
    if mark is None:
        del data[key]
    card.custom_data = json.dumps(data, separators=(",", ":")) if data else ""
    return card


def _remove_emptied_decks(
    collection: Collection, plan: Plan, homes: dict[str, int]
) -> Iterator[object]:
    """Those that the author has given up, unless the learner has made anything of them."""
    decks = collection.decks

    def is_empty(deck: DeckId) -> bool:
        return not (decks.children(deck) or decks.card_count(deck, include_subdecks=False))

    def remove(deck: DeckId) -> Iterator[object]:
        row = decks.get(deck)
        heir = decks.get(DeckId(homes.get(plan.decks.heirs.get(deck, ""), 0)), default=False)
        if row and heir and heir["conf"] == _DEFAULT_PRESET:
            yield decks.update_dict(heir | {key: row.get(key) for key in _OPTIONS})
        yield decks.remove([deck])

    for deck in sorted(map(DeckId, plan.decks.strays), key=decks.name, reverse=True):
        if plan.decks.strays[deck] and is_empty(deck):
            yield from remove(deck)
    given_up = homes.keys() - plan.package.decks.keys() if plan.package.is_whole else ()
    for name in sorted(given_up, reverse=True):
        deck = DeckId(homes[name])
        if (
            list(homes.values()).count(deck) == 1
            and not plan.decks.is_renamed_by_learner(name)
            and is_empty(deck)
            and (row := decks.get(deck))
            and checksum(row["desc"]) in (plan.description_sums.get(name), checksum(""))
        ):
            del homes[name]
            yield from remove(deck)
