"""What the author last gave a note, as checksums in its Spare field.

That is the base of the merge. It travels with the note, so it stays right through a plain import,
a sync and an undo. Collections hold this format: a later one needs another first word.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote, unquote
from zlib import crc32

_SPARE = re.compile(r"proofdeck;(\w{8});([^;]*);((?:[0-9a-f]{8})+);((?:[0-9a-f]{8})*);")


class Base(NamedTuple):
    deck: str
    fields: tuple[int, ...]  # all but Spare, which is the last
    tags: frozenset[int]
    owner: str = ""  # tells a deck's own note from a learner's copy of it
    is_certain: bool = True


def checksum(text: str) -> int:
    """Anki normalises what it stores, which must not look like an edit."""
    return crc32(normalize("NFC", text).encode())


def tag_checksum(tag: str) -> int:
    return checksum(tag.casefold())


def owner_mark(deck_id: str, guid: str) -> str:
    return f"{crc32(f'{deck_id} {guid}'.encode()):08x}"


def spare_text(owner: str, deck: str, fields: Sequence[str], tags: Iterable[str]) -> str:
    """`fields` are all of a note's, Spare too."""
    # As `checksum` does, but at once: a build does this for every note.
    *texts, _ = normalize("NFC", "\x1f".join(fields)).encode().split(b"\x1f")
    sums = struct.pack(f">{len(texts)}I", *map(crc32, texts)).hex()
    return f"proofdeck;{owner};{_quoted(deck)};{sums};{_tag_sums(tuple(tags))};"


def read_base(spare: str) -> Base | None:
    if not (found := _SPARE.search(spare)):
        return None
    owner, deck, fields, tags = found.groups()
    return Base(unquote(deck), _numbers(fields), frozenset(_numbers(tags)), owner)


def own_text(spare: str) -> str:
    """What a learner has typed into the field."""
    return _SPARE.sub("", spare)


@cache
def _quoted(deck: str) -> str:
    return quote(deck, safe=":")


@cache
def _tag_sums(tags: tuple[str, ...]) -> str:
    return "".join(f"{tag_checksum(tag):08x}" for tag in tags)


def _numbers(sums: str) -> tuple[int, ...]:
    return struct.unpack(f">{len(sums) // 8}I", bytes.fromhex(sums))
