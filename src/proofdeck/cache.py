"""Results of earlier work, by the hash of all that they depend on. Losing them only costs time."""

import hashlib
import os
import pickle
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

MAX_BYTES = 512 * 2**20
_SECONDS_PER_DAY = 86_400
_KEYS_PER_QUERY = 500
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, day INT, checksum INT, value BLOB);
"""

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Answers = dict[tuple[object, ...], Any]  # by a function's name and arguments

_answers: ContextVar[tuple[Answers, Answers]] = ContextVar("earlier and new answers")


def cache_key(*inputs: str | bytes) -> bytes:
    """The key for a result made from `inputs` by this very code and these very libraries."""
    digest = hashlib.sha256(_toolchain())
    for item in inputs:
        data = item if isinstance(item, bytes) else item.encode("utf-8", "surrogatepass")
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.digest()[:20]


def remembered(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a pure function that needs a library which is slow to load. See `recalling`."""
    name = function.__name__

    @wraps(function)
    def recalled(*arguments: *Arguments) -> Result:
        earlier, new = _answers.get(({}, {}))
        key = (name, *arguments)
        answer: Result = earlier[key] if key in earlier else function(*arguments)
        new[key] = answer
        return answer

    return recalled


@contextmanager
def recalling(earlier: Answers) -> Iterator[Answers]:
    """In the block, `remembered` functions give their earlier answers. Yields all that they give.

    So an edit loads no library for the sake of the other cards in its file.
    """
    new: Answers = {}
    token = _answers.set((earlier, new))
    try:
        yield new
    finally:
        _answers.reset(token)


def pickled(value: object) -> bytes:
    return pickle.dumps(value, 5)


@cache
def _toolchain() -> bytes:
    digest = hashlib.sha256(sys.version.encode())
    for folder, subfolders, names in os.walk(Path(__file__).parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123  (quicker)
                digest.update(file.read())
    # These folders' names hold the libraries' versions; importlib.metadata takes 30 times as long.
    for folder in sys.path:
        with suppress(OSError):
            names = [entry.name for entry in os.scandir(folder)]
            digest.update("".join(sorted(n for n in names if n.endswith(".dist-info"))).encode())
    return digest.digest()


class Unpickled(dict[bytes, Any]):
    """Values that came as pickles, which `Cache.put` then need not make again."""

    def __init__(self) -> None:
        self.pickles: dict[bytes, bytes] = {}

    def add(self, key: bytes, data: bytes) -> None:
        self[key], self.pickles[key] = pickle.loads(data), data


class Cache:
    """Holds any picklable values. Every failure counts as a miss."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self._file = folder / "cache.sqlite"
        self._max_bytes = max_bytes

    @classmethod
    def of_user(cls) -> "Cache":
        if folder := os.environ.get("PROOFDECK_CACHE_DIR"):
            return cls(Path(folder).absolute())
        import platformdirs

        return cls(platformdirs.user_cache_path("proofdeck", appauthor=False))

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        """The values of those keys that are there."""
        found: dict[bytes, Any] = {}
        today = int(time.time()) // _SECONDS_PER_DAY
        with self._database() as database:
            used = []
            for key, day, checksum, value in _rows(database, list(keys)):
                if type(key) is type(value) is bytes and checksum == _checksum(key, value):
                    found[key] = pickle.loads(value)
                    if day != today:
                        used.append((today, key))
            database.executemany("UPDATE entries SET day = ? WHERE key = ?", used)
        return found

    def put(self, values: Mapping[bytes, object]) -> None:
        if not values:
            return
        today = int(time.time()) // _SECONDS_PER_DAY
        known = values.pickles if isinstance(values, Unpickled) else {}
        pickles = ((key, known.get(key) or pickled(value)) for key, value in values.items())
        rows = ((key, today, _checksum(key, data), data) for key, data in pickles)
        with self._database() as database:
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            while _bytes_used(database) > self._max_bytes and _drop_oldest(database):
                pass

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        # Opened for each call, so that threads and forked workers share nothing.
        try:
            with closing(self._connect()) as database, database:
                yield database
        except sqlite3.OperationalError:
            pass  # locked, full or read-only
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()

    def _connect(self) -> sqlite3.Connection:
        """The cache, or where it cannot be opened, an empty one that is not kept."""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            return _with_schema(sqlite3.connect(self._file, timeout=2))
        except (OSError, sqlite3.OperationalError):
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()
        return _with_schema(sqlite3.connect(":memory:"))


def _with_schema(database: sqlite3.Connection) -> sqlite3.Connection:
    try:
        database.executescript(_SCHEMA)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _rows(database: sqlite3.Connection, keys: list[bytes]) -> Iterator[Any]:
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        some = keys[start : start + _KEYS_PER_QUERY]
        yield from database.execute(
            f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(some))})", some
        )


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _drop_oldest(database: sqlite3.Connection) -> int:
    return database.execute(
        """DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY day, rowid
           LIMIT (SELECT count() / 4 + 1 FROM entries))"""
    ).rowcount
