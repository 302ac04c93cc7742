"""What this working copy last built: each note's content and source, and the time it was given."""

import hashlib
import json
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from proofdeck.files import replacing
from proofdeck.merge.package import Package, PackedNote
from proofdeck.model import Deck, Media, Note
from proofdeck.updates.figures import file_digest, is_drawn_by_script

FOLDER = ".proofdeck"
RECORD = f"{FOLDER}/built.json"
_LOCK = f"{FOLDER}/lock"
_IGNORE = f"{FOLDER}/.gitignore"

# By GUID: the content's digest, the time, and the source's digest, which formats 1 and 2 lack.
Record = dict[str, tuple[str, int, str]]
NO_ENTRY = ("", 0, "")
WHOLE_DECK = "whole deck"  # in place of a GUID: its outline's digest, and its release number


def digest(fields: tuple[str, ...], tags: tuple[str, ...]) -> str:
    """Of all that is worth rewriting a note for.

    That leaves out Spare, and Topic: an import moves no card, so the old title is still right.
    """
    return _digest((*fields[:-3], "", fields[-2], "", *tags))


def digest_with_topic(fields: tuple[str, ...], tags: tuple[str, ...]) -> str:
    """As records of format 1 have it."""
    return _digest(fields + tags)


def source_digests(deck: Deck, root: Path) -> list[str]:
    """Of all that each note is made from. A plot's bytes are not among that, nor a figure's."""
    digest_of = cache(lambda path: file_digest(root / path))

    def origins(medium: Media) -> list[str]:
        if is_drawn_by_script(medium):
            return sorted(map(digest_of, medium.inputs))
        return [medium.name] if medium.inputs else []

    return [
        _digest([note.written, *(part for one in media for part in origins(one))])[:8]
        if (media := deck.note_media.get(note.id))
        else note.written
        for note in deck.notes
    ]


def look_digest(deck: Deck) -> str:
    """Empty for a deck without a style, a repository or options."""
    parts = deck.style and deck.style.css, deck.repository, deck.options
    return _digest([repr(parts)]) if any(parts) else ""


def outline_digest(
    notes: Iterable[Note | PackedNote], descriptions: Mapping[str, str], look: str
) -> str:
    """Of what can change while no note does: which notes there are, their decks and their look."""
    described = sorted(name + text for name, text in descriptions.items() if text)
    return _digest([*(note.guid + note.deck for note in notes), *described, *filter(None, [look])])


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha1("\x1f".join(texts).encode()).hexdigest()[:16]


def record_of(package: Package) -> Record:
    record = {
        note.guid: (digest(note.fields, note.tags), note.time, source)
        for note, source in zip(package.notes, package.sources, strict=True)
    }
    outline = outline_digest(package.notes, package.decks, package.look)
    return record | {WHOLE_DECK: (outline, package.release, "")}


def read_record(root: Path) -> Record:
    """Raises ValueError if it is damaged."""
    try:
        columns = json.loads((root / RECORD).read_bytes())
        times = array("I", columns["times"])  # refuses all but plausible seconds
        sources = columns.get("sources", [""] * len(times))
        entries = zip(columns["digests"], times, sources, strict=True)
        return dict(zip(columns["guids"], entries, strict=True))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (KeyError, TypeError, OSError, OverflowError, RecursionError) as error:
        raise ValueError(error) from None


def write_record(root: Path, record: Record) -> None:
    digests, times, sources = zip(*record.values(), strict=True)
    columns = {"guids": list(record), "digests": digests, "times": times, "sources": sources}
    with replacing(root / RECORD) as file:
        file.write(json.dumps(columns).encode())


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Makes the record's folder, and keeps other builds waiting. Raises OSError if it cannot."""
    if any((root / name).is_symlink() for name in (FOLDER, RECORD, _LOCK, _IGNORE)):
        raise OSError(0, "it is a link")  # a cloned project could aim it anywhere
    (root / FOLDER).mkdir(exist_ok=True)
    for file, content in ((root / _IGNORE, b"*\n"), (root / _LOCK, b"")):
        if not file.exists() or file.stat().st_size != len(content):
            file.write_bytes(content)
    # SQLite's lock works on every system, and ends with the process however that ends.
    with closing(sqlite3.connect(root / _LOCK, timeout=0.1)) as lock:
        while not _acquired(lock):
            pass
        yield


def _acquired(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise OSError(0, str(error)) from None
        return False
    return True
