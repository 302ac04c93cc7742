"""Reads any Anki package into plain values: .apkg or .colpkg, legacy or current.

A package is a zip of an SQLite database, numbered media files and a list of their names. Current
ones also compress each of these with zstd, and keep their settings as protobuf rather than JSON.
"""

import io
import json
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any, NamedTuple

import zstandard

from proofdeck.apkg.notetypes import Template
from proofdeck.apkg.writing import MANIFEST
from proofdeck.diagnostics import Diagnostic, InputError, Span

# A package may unpack to FREE_BYTES, and to MAX_RATIO times its own size beyond that.
FREE_BYTES = 256 * 2**20
MAX_RATIO = 50
MAX_COLLECTION_BYTES = 2 * 2**30
MAX_PART_BYTES = 256 * 2**20  # of what is held in memory: one media file, or all notes' text
MAX_VALUE_BYTES = 32 * 2**20  # of one note, or of the note types

_COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")  # newest first
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
    sqlite3.Error,
    EOFError,
    OSError,  # a seek to where a damaged zip says that an entry is
    RuntimeError,  # an encrypted entry, or JSON nested too deeply
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
)


class NoteType(NamedTuple):
    id: int
    name: str
    cloze: bool
    fields: tuple[str, ...]
    templates: tuple[Template, ...]
    latex_preamble: str = ""
    css: str = ""


class StoredCard(NamedTuple):
    ordinal: int  # the template's, or the cloze number less one
    deck: str  # the full name, such as "Course::Algebra"; in a filtered deck, its home deck
    position: int | None  # among the new cards; None once it has been studied
    suspended: bool


class Note(NamedTuple):
    guid: str
    note_type: NoteType
    fields: tuple[str, ...]  # HTML
    tags: tuple[str, ...]
    cards: tuple[StoredCard, ...]  # by ordinal

    @property
    def deck(self) -> str:
        return self.cards[0].deck if self.cards else "Default"

    def field(self, name: str) -> str:
        """The field of that name, or "" if the note has none."""
        return dict(zip(self.note_type.fields, self.fields, strict=False)).get(name, "")


class Package(NamedTuple):
    notes: list[Note]  # in the order in which they were added
    descriptions: dict[str, str]  # HTML, by full deck name
    media: "MediaFiles"
    origins: bytes  # the record that proofdeck adds to its own packages, or nothing


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    """The package, whose media can be read until the block ends. Raises InputError if damaged."""
    with path.open("rb") as file:
        archive = _Archive(file, path)
        with tempfile.TemporaryDirectory(prefix="proofdeck-") as folder:
            database = Path(folder, "collection")
            with database.open("wb") as copy:
                for chunk in archive.chunks(archive.collection, MAX_COLLECTION_BYTES):
                    copy.write(chunk)
            with archive.refusing_damage():
                media = MediaFiles(archive)
                notes, descriptions = _read_collection(database, archive.too_large())
        has_origins = MANIFEST in archive.entries and not archive.current
        yield Package(
            notes, descriptions, media, archive.read_list(MANIFEST) if has_origins else b""
        )


@contextmanager
def open_notes(path: Path) -> Iterator[tuple[list[Note], Callable[[str], bytes | None]]]:
    """Those of a package or of a profile's collection, and a reader of their media."""
    if path.suffix != ".anki2":
        with open_package(path) as (notes, _, media, _):
            yield notes, lambda name: media.read(name) if name in media else None
        return
    # Anki locks the collection while it runs, and has its latest changes in the log beside it.
    with tempfile.TemporaryDirectory(prefix="proofdeck-") as folder:
        for file in filter(Path.exists, (path, path.with_name(f"{path.name}-wal"))):
            shutil.copyfile(file, Path(folder, file.name))
        try:
            with closing(sqlite3.connect(Path(folder, path.name))) as database:
                database.execute("PRAGMA wal_checkpoint")
            notes, _ = _read_collection(Path(folder, path.name), ValueError("it is too large"))
        except _DAMAGE as error:
            message = f"this is not an Anki collection, or it is damaged ({error})"
            raise InputError(Diagnostic("collection", Span(path.as_posix()), message)) from None

    def read(name: str) -> bytes | None:
        file = path.with_suffix(".media") / name
        return file.read_bytes() if file.name == name and file.is_file() else None

    yield notes, read


class _Archive:
    """Unpacks entries a piece at a time, since the sizes that an archive states may be lies."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._span = Span(path.as_posix())
        self._allowance = FREE_BYTES + MAX_RATIO * path.stat().st_size
        self._unpacked: set[str] = set()
        with self.refusing_damage():
            self._zip = zipfile.ZipFile(file)
        self.entries = set(self._zip.namelist())
        self.collection = next((name for name in _COLLECTIONS if name in self.entries), "")
        if not self.collection:
            raise self.refusal("this zip file holds no Anki collection")
        self.current = self.collection == _COLLECTIONS[0]
        if sum(entry.file_size for entry in self._zip.infolist()) > self._allowance:
            raise self.too_large()

    def chunks(self, entry: str, limit: int) -> Iterator[bytes]:
        first_time = entry not in self._unpacked
        self._unpacked.add(entry)
        with self.refusing_damage():
            # zipfile unpacks bzip2 and LZMA without any bound, and Anki writes neither.
            if self._zip.getinfo(entry).compress_type > zipfile.ZIP_DEFLATED:
                raise ValueError("it is compressed in a way that Anki never uses")
            with self._zip.open(entry) as packed:
                stream = (
                    zstandard.ZstdDecompressor().stream_reader(packed) if self.current else packed
                )
                while chunk := stream.read(2**20):
                    limit -= len(chunk)
                    self._allowance -= len(chunk) if first_time else 0
                    if min(limit, self._allowance) < 0:
                        raise self.too_large()
                    yield chunk

    def read(self, entry: str) -> bytes:
        return b"".join(self.chunks(entry, MAX_PART_BYTES))

    def read_list(self, entry: str) -> bytes:
        """An entry that says a little about each of the others. Parsing multiplies its size."""
        return b"".join(self.chunks(entry, 2**21 + 1000 * len(self.entries)))

    def refusal(self, message: str, hint: str = "export the deck from Anki again") -> InputError:
        return InputError(Diagnostic("package", self._span, message, hint))

    def too_large(self) -> InputError:
        hint = "if it is a real collection, export its decks from Anki one at a time"
        return self.refusal("this package unpacks to an absurd size", hint)

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise self.refusal(f"this is not an Anki package, or it is damaged ({error})") from None


class MediaFiles:
    """A package's media, by the names that fields use."""

    def __init__(self, archive: _Archive) -> None:
        self._archive = archive
        listing = archive.read_list("media") if "media" in archive.entries else b""
        if archive.current:
            files = (dict(_protobuf(value)) for _, value in _protobuf(listing))
            names = {str(file.get(255, n)): _text(file[1]) for n, file in enumerate(files)}
        else:
            names = {entry: _text(name) for entry, name in json.loads(listing or "{}").items()}
        for name in names.values():
            path = PureWindowsPath(name)  # which knows both kinds of slash
            if path.root or ".." in path.parts:
                message = f"the media name {name!r} leads out of the media folder"
                raise archive.refusal(message, "Anki writes no such name; distrust this package")
        self._entries = {name: entry for entry, name in names.items() if entry in archive.entries}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def read(self, name: str) -> bytes:
        return self._archive.read(self._entries[name])


def _read_collection(file: Path, too_large: Exception) -> tuple[list[Note], dict[str, str]]:
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = _text
        database.create_collation("unicase", lambda a, b: (a > b) - (a < b))
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        # Reading tables takes fewer steps than they have bytes. A view could take for ever.
        steps = iter(range(file.stat().st_size // 1000 + 100))
        database.set_progress_handler(lambda: next(steps, None) is None, 1000)
        has_tables = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'notetypes'")
        note_types, decks = (_from_tables if has_tables.fetchall() else _from_json)(database)

        cards: dict[int, list[StoredCard]] = {}
        query = "SELECT nid, ord, did, odid, type, queue, due, odue FROM cards"
        for note, ordinal, deck, home, stage, queue, due, home_due in database.execute(query):
            name = decks.get(home or deck, ("Default", ""))[0]
            position = int(home_due if home else due) if stage == 0 else None
            cards.setdefault(note, []).append(StoredCard(int(ordinal), name, position, queue == -1))

        notes, room = [], MAX_PART_BYTES
        query = "SELECT id, guid, mid, flds, tags FROM notes ORDER BY id"
        for note, guid, type_id, fields, tags in database.execute(query):
            room -= len(fields) + len(tags) + len(guid := _text(guid))
            if room < 0:
                raise too_large
            note_type = note_types.get(type_id) or NoteType(type_id, "Unknown", False, (), ())
            values = tuple(_text(fields).split("\x1f"))
            own_cards = tuple(sorted(cards.get(note, ()), key=lambda card: card.ordinal))
            notes.append(Note(guid, note_type, values, tuple(_text(tags).split()), own_cards))
    return notes, {name: description for name, description in decks.values() if description}


_Settings = tuple[dict[int, NoteType], dict[int, tuple[str, str]]]  # decks: name and description


def _from_json(database: sqlite3.Connection) -> _Settings:
    models, decks = map(json.loads, database.execute("SELECT models, decks FROM col").fetchone())
    note_types = {
        int(key): NoteType(
            int(key),
            _text(model["name"]),
            model.get("type") == 1,
            tuple(_text(field["name"]) for field in model["flds"]),
            tuple(
                Template(*(_text(template[part]) for part in ("name", "qfmt", "afmt")))
                for template in model["tmpls"]
            ),
            _text(model.get("latexPre") or ""),
            _text(model.get("css") or ""),
        )
        for key, model in models.items()
    }
    return note_types, {
        int(key): (_text(deck["name"]), _text(deck.get("desc") or ""))
        for key, deck in decks.items()
    }


def _from_tables(database: sqlite3.Connection) -> _Settings:
    # The numbers are those of the fields in Anki's notetypes.proto and decks.proto.
    fields: dict[int, list[str]] = {}
    for key, name in database.execute("SELECT ntid, name FROM fields ORDER BY ntid, ord"):
        fields.setdefault(key, []).append(_text(name))
    templates: dict[int, list[Template]] = {}
    query = "SELECT ntid, name, config FROM templates ORDER BY ntid, ord"
    for key, name, blob in database.execute(query):
        config = dict(_protobuf(blob))
        sides = _text(config.get(1, "")), _text(config.get(2, ""))
        templates.setdefault(key, []).append(Template(_text(name), *sides))
    note_types = {}
    for key, name, blob in database.execute("SELECT id, name, config FROM notetypes"):
        config = dict(_protobuf(blob))
        parts = tuple(fields.get(key, ())), tuple(templates.get(key, ()))
        cloze, preamble, css = config.get(1) == 1, *(_text(config.get(n, "")) for n in (5, 3))
        note_types[key] = NoteType(key, _text(name), cloze, *parts, preamble, css)
    decks = {}
    for key, name, blob in database.execute("SELECT id, name, kind FROM decks"):
        normal = dict(_protobuf(dict(_protobuf(blob)).get(1, b"")))
        decks[key] = _text(name).replace("\x1f", "::"), _text(normal.get(4, ""))
    return note_types, decks


def _text(value: object) -> str:
    """Any stored value as text that can be written again; JSON can hold half a surrogate pair."""
    data = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return data.decode(errors="replace")


def _protobuf(message: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, and its value as a number or as bytes."""
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        number, wire_type = divmod(_varint(stream), 8)
        if wire_type == 0:
            yield number, _varint(stream)
        else:
            size = _varint(stream) if wire_type == 2 else {1: 8, 5: 4}[wire_type]
            yield number, stream.read(min(size, len(message)))


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a number is too long")
