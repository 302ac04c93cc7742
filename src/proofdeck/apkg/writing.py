"""Writes a package. The same deck and times always give the same bytes."""

import hashlib
import json
import sqlite3
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from proofdeck.apkg import notetypes
from proofdeck.cache import Cache, cache_key
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.mediatypes import packed_name
from proofdeck.merge.base import base_text, owner_mark, version_text
from proofdeck.merge.package import COLLECTION, FORMAT, MANIFEST, SOURCES
from proofdeck.merge.styles import FIELD_OPTIONS, marked_style_sheet
from proofdeck.model import Deck, Media, Note, deck_names
from proofdeck.workers import meanwhile

__all__ = ["MANIFEST", "Manifest", "preparing", "write_package"]

# No import uses these, and they are a quarter of a large package's size and writing time.
_UNREAD_INDEXES = ("ix_notes_usn", "ix_notes_csum", "ix_cards_usn", "ix_cards_sched")
_ROWS_AT_ONCE = 100
_EMPTY = "empty collection"
_SAMPLE_DECK = 2  # the id of a deck in the empty collection, which the real ones are copies of


class Manifest(NamedTuple):
    """What the merge and the diff need to know of a package. `merge.package` says what it means."""

    id: str
    name: str
    release: int
    whole: bool
    withheld: list[str]
    figures: dict[str, dict[str, str]]  # a digest of each input, by the figure's name
    options: dict[str, float]
    look: str
    format: int = FORMAT


def preparing(cache: Cache) -> AbstractContextManager[None]:
    """Loading genanki takes as long as reading hundreds of cards, so the two go side by side."""
    if cache.get([cache_key(_EMPTY)]):
        return nullcontext()
    return meanwhile(lambda: _cached_empty_collection(cache))


def write_package(
    file: BinaryIO,
    deck: Deck,
    manifest: Manifest,
    times: Sequence[int],
    sources: Sequence[str],
    cache: Cache,
) -> None:
    """`times` has the second at which each note last changed, and `sources` a digest of each."""
    media = sorted(deck.media.items())
    with zipfile.ZipFile(file, "w") as archive:
        decks = {name: deck.descriptions.get(name, "") for name in sorted(deck_names(deck.notes))}
        _add(archive, COLLECTION, _collection(deck.notes, manifest.id, decks, times, cache), True)
        names = {str(number): name for number, (name, _) in enumerate(media)}
        _add(archive, "media", json.dumps(names).encode(), False)
        for number, (name, medium) in enumerate(media):
            _add(archive, str(number), _content(medium), name.endswith((".svg", ".css")))
        _add(archive, MANIFEST, json.dumps(manifest._asdict()).encode(), False)
        _add(archive, SOURCES, " ".join(sources).encode(), True)


def _add(archive: zipfile.ZipFile, name: str, data: bytes, compress: bool) -> None:
    entry = zipfile.ZipInfo(name)  # dated 1980, whatever the clock says
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, 1)


def _content(medium: Media) -> bytes:
    if isinstance(medium.content, bytes):
        return medium.content
    content = medium.content.read_bytes()
    if packed_name(content, Path(medium.name).suffix) != medium.name.lstrip("_"):
        message = "this file was saved during the build"
        raise InputError(Diagnostic("changed", Span(medium.inputs[0]), message, "build again"))
    return content


def _collection(
    notes: list[Note], deck_id: str, decks: Mapping[str, str], times: Sequence[int], cache: Cache
) -> bytes:
    empty = _cached_empty_collection(cache)
    # An id is also the date on which Anki says that a card was added.
    first_id = max(times) * 1000 - sum(len(note.cards) for note in notes)
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(empty)
        _add_decks(database, decks)
        # In bulk: genanki's own rows cost ten times as much, and cannot each have their own time.
        _insert(
            database,
            "notes",
            "(?, ?, ?, ?, -1, ?, ?, ?, 0, 0, '')",
            _note_rows(notes, deck_id, times, first_id),
        )
        _insert(
            database,
            "cards",
            "(?, ?, ?, ?, ?, -1, 0, 0, ?, 0, 0, 0, 0, 0, 0, 0, 0, '')",
            _card_rows(notes, times, first_id, {name: _deck_id(name) for name in decks}),
        )
        database.commit()
        return database.serialize()


def _insert(
    database: sqlite3.Connection, table: str, row: str, rows: Iterator[tuple[object, ...]]
) -> None:
    """Many to a statement, which takes a quarter less time than `executemany`."""
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        statement = f"INSERT INTO {table} VALUES {', '.join([row] * len(some))}"
        database.execute(statement, list(chain.from_iterable(some)))


def _note_rows(
    notes: list[Note], deck_id: str, times: Sequence[int], first: int
) -> Iterator[tuple[object, ...]]:
    basic, cloze = notetypes.BASIC.id, notetypes.CLOZE.id
    for note_id, (note, time) in enumerate(zip(notes, times, strict=True), start=first):
        tags = f" {' '.join(note.tags)} " if note.tags else ""
        type_id = cloze if note.kind.is_cloze else basic
        spare = base_text(owner_mark(deck_id, note.guid), note.deck, note.fields, note.tags)
        spare += version_text(time, note.fields[0])
        # Anki works out the sort field and its checksum as it imports.
        yield note_id, note.guid, type_id, time, tags, "\x1f".join(note.fields) + spare, note.id


def _card_rows(
    notes: list[Note], times: Sequence[int], first: int, deck_ids: Mapping[str, int]
) -> Iterator[tuple[int, ...]]:
    card_id = first
    for position, (note, time) in enumerate(zip(notes, times, strict=True)):
        for ordinal in note.cards:
            yield card_id, first + position, deck_ids[note.deck], ordinal, time, position + 1
            card_id += 1


def _deck_id(name: str) -> int:
    return 2**40 + int.from_bytes(hashlib.sha256(name.encode()).digest()[:6])


def _add_decks(database: sqlite3.Connection, decks: Mapping[str, str]) -> None:
    listed, models = map(json.loads, database.execute("SELECT decks, models FROM col").fetchone())
    sample = listed.pop(str(_SAMPLE_DECK))
    for name, text in decks.items():
        listed[str(_deck_id(name))] = sample | {"id": _deck_id(name), "name": name, "desc": text}
    for model in models.values():
        model["did"] = _deck_id(next(iter(decks)))
    database.execute("UPDATE col SET decks = ?, models = ?", [*map(json.dumps, (listed, models))])


def _cached_empty_collection(cache: Cache) -> bytes:
    key = cache_key(_EMPTY)
    empty: bytes | None = cache.get([key]).get(key)
    if empty is None:
        empty = _empty_collection()
        cache.put({key: empty})
    return empty


def _empty_collection() -> bytes:
    """The schema, the note types and a sample deck, from genanki."""
    import genanki

    deck = genanki.Deck(_SAMPLE_DECK, "Sample")
    for note_type in notetypes.ALL:
        fields = enumerate(note_type.fields, start=note_type.id + 1)
        templates = enumerate(note_type.templates, start=note_type.id + 51)
        sides = [side for one in note_type.templates for side in (one.front, one.back)]
        model = genanki.Model(
            note_type.id,
            note_type.name,
            [{"id": n, "name": name} | FIELD_OPTIONS.get(name, {}) for n, name in fields],
            [{"id": n, "name": t.name, "qfmt": t.front, "afmt": t.back} for n, t in templates],
            marked_style_sheet(notetypes.style_sheet(), sides, notetypes.MODIFIED),
            genanki.Model.CLOZE if note_type is notetypes.CLOZE else genanki.Model.FRONT_BACK,
        )
        deck.add_model(model)
    with closing(sqlite3.connect(":memory:")) as database:
        genanki.Package(deck).write_to_db(database.cursor(), notetypes.MODIFIED, None)
        for index in _UNREAD_INDEXES:
            database.execute(f"DROP INDEX {index}")
        database.commit()
        return database.serialize()
