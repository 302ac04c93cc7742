"""What this working copy last built: each note's content, and the time that it was given."""

import hashlib
import json
import sqlite3
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from proofdeck.files import replacing
from proofdeck.model import Note

FOLDER = ".proofdeck"
RECORD = f"{FOLDER}/built.json"
_LOCK = f"{FOLDER}/lock"
_IGNORE = f"{FOLDER}/.gitignore"

Record = dict[str, tuple[str, int]]  # digest and time, by GUID


def digest(note: Note) -> str:
    """Of all that an import would replace. A card's deck is not part of that."""
    return hashlib.sha1("\x1f".join(note.fields + note.tags).encode()).hexdigest()[:16]


def read_record(root: Path) -> Record:
    """Raises ValueError if it is damaged."""
    try:
        columns = json.loads((root / RECORD).read_bytes())
        times = array("I", columns["times"])  # refuses all but plausible seconds
        entries = zip(columns["digests"], times, strict=True)
        return dict(zip(columns["guids"], entries, strict=True))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (KeyError, TypeError, OSError, OverflowError, RecursionError) as error:
        raise ValueError(error) from None


def write_record(root: Path, record: Record) -> None:
    digests, times = zip(*record.values(), strict=True)
    with replacing(root / RECORD) as file:
        file.write(json.dumps({"guids": list(record), "digests": digests, "times": times}).encode())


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
