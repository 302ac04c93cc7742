"""Reads a package that proofdeck built."""

import io
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

MANIFEST = "proofdeck.json"  # Anki passes over it
SOURCES = "proofdeck-sources"  # and over this
COLLECTION = "collection.anki2"
FORMAT = 2  # rises when an older merge would misread a package
MAX_BYTES = 2**30  # of a package, and of each of its entries

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    sqlite3.Error,
    EOFError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
)

NoteTypeJson = dict[str, Any]


class Refusal(Exception):
    """Why a package cannot be used, in words for whoever tried."""


class PackedNote(NamedTuple):
    guid: str
    type_id: int
    deck: str
    fields: tuple[str, ...]  # the last three are Topic, ID and Spare
    tags: tuple[str, ...]
    time: int


class Package(NamedTuple):
    id: str
    name: str
    release: int  # greater for a later state of the deck
    is_whole: bool | None  # if so, a note that it lacks has left the deck; format 1 does not say
    withheld: frozenset[str]  # the GUIDs of drafts, and of cards whose day has not come
    notes: list[PackedNote]
    sources: list[str]  # a digest of each note's, for the next build; empty before version 0.3
    figures: dict[str, dict[str, str]]  # likewise of the files that each was drawn from
    look: str  # and of the style, the repository and the options together
    options: dict[str, float]  # as deck.toml has them
    note_types: dict[int, NoteTypeJson]
    decks: dict[str, str]  # descriptions, by full name
    media: dict[str, str]  # entries, by file name
    archive: zipfile.ZipFile


def is_proofdeck_package(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, *_DAMAGE):
        return False


def read_package(data: bytes) -> Package:
    """It takes bytes, since a watched file may be replaced at any moment. Raises Refusal."""
    with _refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(data))
        if MANIFEST not in archive.namelist():
            raise Refusal("this package was not built by proofdeck")
        if any(entry.file_size > MAX_BYTES for entry in archive.infolist()):
            raise Refusal("this package unpacks to an absurd size")
        manifest = json.loads(archive.read(MANIFEST))
        if manifest.get("format", 1) > FORMAT:
            raise Refusal("this package is from a later proofdeck; install that, or its add-on")
        with opened_collection(archive) as database:
            models, decks = map(
                json.loads, database.execute("SELECT models, decks FROM col").fetchone()
            )
            note_types = {int(key): model for key, model in models.items()}
            notes = _notes(database, {int(key): deck["name"] for key, deck in decks.items()})
        if any(len(note.fields) != len(note_types[note.type_id]["flds"]) for note in notes):
            raise ValueError("a note does not fit its type")
        sources = archive.read(SOURCES).decode().split() if SOURCES in archive.namelist() else []
        return Package(
            id=str(manifest["id"]),
            name=str(manifest["name"]),
            # Format 1 has no release number.
            release=int(manifest.get("release") or max(note.time for note in notes)),
            is_whole=manifest.get("whole"),
            withheld=frozenset(manifest.get("withheld", ())),
            notes=notes,
            sources=sources if len(sources) == len(notes) else [""] * len(notes),
            figures=dict(manifest.get("figures", {})),
            look=str(manifest.get("look", "")),
            options={name: float(value) for name, value in manifest.get("options", {}).items()},
            note_types=note_types,
            decks={deck["name"]: deck["desc"] for key, deck in decks.items() if key != "1"},
            media={name: entry for entry, name in json.loads(archive.read("media")).items()},
            archive=archive,
        )


def read_media(package: Package, name: str) -> bytes:
    with _refusing_damage():
        return package.archive.read(package.media[name])


@contextmanager
def opened_collection(archive: zipfile.ZipFile) -> Iterator[sqlite3.Connection]:
    """A copy in memory."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(archive.read(COLLECTION))
        yield database


def _notes(database: sqlite3.Connection, decks: dict[int, str]) -> list[PackedNote]:
    deck_ids = dict(database.execute("SELECT nid, did FROM cards"))
    rows = database.execute("SELECT id, guid, mid, flds, tags, mod FROM notes ORDER BY id")
    return [
        PackedNote(
            guid, mid, decks[deck_ids[nid]], tuple(flds.split("\x1f")), tuple(tags.split()), mod
        )
        for nid, guid, mid, flds, tags, mod in rows
    ]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refusal(f"this is not an Anki package, or it is damaged ({error})") from None
