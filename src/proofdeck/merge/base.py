"""What the author last gave a note, as checksums in its Spare field.

That is the base of the merge. It travels with the note, so it stays right through a plain import,
a sync and an undo. Collections hold this format: a later one needs another first word.
The version after it is optional; the add-on of 0.2.0 takes that for the learner's own text.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote, unquote
from zlib import crc32

_VERSION = re.compile(r"t(\d{9,11});c([\d,]*);")
_SPARE = re.compile(
    rf"proofdeck;(\w{{8}});([^;]*);((?:[0-9a-f]{{8}})+);((?:[0-9a-f]{{8}})*);(?:{_VERSION.pattern})?"
)
_BLANK_NUMBERS = re.compile(r"\{\{c([\d,]+)::")


class Base(NamedTuple):
    deck: str
    fields: tuple[int, ...]  # all but Spare, which is the last
    tags: frozenset[int]
    owner: str = ""  # tells a deck's own note from a learner's copy of it
    is_certain: bool = True
    time: int = 0  # in its package, if the version is known
    blanks: frozenset[int] | None = None  # the numbers of the author's, likewise


def checksum(text: str) -> int:
    """Anki normalises what it stores, which must not look like an edit."""
    return crc32(normalize("NFC", text).encode())


def tag_checksum(tag: str) -> int:
    return checksum(tag.casefold())


def owner_mark(deck_id: str, guid: str) -> str:
    return f"{crc32(f'{deck_id} {guid}'.encode()):08x}"


def base_text(owner: str, deck: str, fields: Sequence[str], tags: Iterable[str]) -> str:
    """`fields` are all of a note's, Spare too."""
    # As `checksum` does, but at once: a build does this for every note.
    *texts, _ = normalize("NFC", "\x1f".join(fields)).encode().split(b"\x1f")
    sums = struct.pack(f">{len(texts)}I", *map(crc32, texts)).hex()
    return f"proofdeck;{owner};{_quoted(deck)};{sums};{_tag_sums(tuple(tags))};"


def version_text(time: int, question: str) -> str:
    blanks = ",".join(map(str, sorted(blank_numbers(question)))) if "{{c" in question else ""
    return f"t{time:09};c{blanks};"


def blank_numbers(text: str) -> frozenset[int]:
    return _listed(",".join(_BLANK_NUMBERS.findall(text)))


def read_base(spare: str) -> Base | None:
    if not (found := _SPARE.search(spare)):
        return None
    owner, deck, fields, tags, time, blanks = found.groups()
    version = (int(time), _listed(blanks)) if time else (0, None)
    return Base(unquote(deck), _numbers(fields), frozenset(_numbers(tags)), owner, True, *version)


def own_text(spare: str) -> str:
    """What a learner has typed into the field."""
    return _VERSION.sub("", _SPARE.sub("", spare))


@cache
def _quoted(deck: str) -> str:
    return quote(deck, safe=":")


@cache
def _tag_sums(tags: tuple[str, ...]) -> str:
    return "".join(f"{tag_checksum(tag):08x}" for tag in tags)


def _listed(numbers: str) -> frozenset[int]:
    return frozenset(int(number) for number in numbers.split(",") if number)


def _numbers(sums: str) -> tuple[int, ...]:
    return struct.unpack(f">{len(sums) // 8}I", bytes.fromhex(sums))
