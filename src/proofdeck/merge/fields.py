"""Merges one note's fields and tags. "Ours" is the author's text, and "theirs" the learner's."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from .base import Base, checksum, tag_checksum

_OPENING_TAGS = re.compile(r"(?:<\w[^<>]*>)*")
_CLOSING_TAGS = re.compile(r"(?:</\w+>)*\Z")
_BLANK = re.compile(r"\{(?=\{c\d)")
_LONGEST_SEARCHED = 20_000  # looking for text that was put in front takes quadratic time


class Addition(NamedTuple):
    """Text that a learner put at one end of a field, leaving the rest as it was."""

    text: str
    is_in_front: bool
    tags: str  # the author's, between the text and that end: Anki's editor types inside them

    is_set_apart: bool  # by a tag; otherwise it may be the last digit of a number

    def added_to(self, ours: str) -> str:
        if self.is_in_front:
            tags = self.tags if ours.startswith(self.tags) else ""
            return tags + self.text + ours[len(tags) :]
        tags = self.tags if ours.endswith(self.tags) else ""
        return ours[: len(ours) - len(tags)] + self.text + tags


def merged_fields(
    names: Sequence[str], base: Base, theirs: Sequence[str], ours: Sequence[str]
) -> tuple[list[str], bool]:
    """The fields but for Spare, and whether any of their text had to move to Extra."""
    fields, kept = [], ""
    for name, was, their_text, our_text in zip(names, base.fields, theirs, ours, strict=False):
        text, displaced = merged_text(was, their_text, our_text)
        fields.append(text)
        kept += kept_text(name, displaced, base.is_certain)
    fields[names.index("Extra")] += kept
    return fields, bool(kept)


def merged_text(base: int, theirs: str, ours: str) -> tuple[str, str]:
    """The new text, and whatever of theirs it displaces."""
    if checksum(ours) in (base, checksum(theirs)):
        return theirs, ""
    if checksum(theirs) == base:
        return ours, ""
    addition = addition_to(base, theirs)
    # If ours has their words by now, the author took them up, and they must not come twice.
    if addition and addition.is_set_apart and addition.text not in ours:
        return addition.added_to(ours), ""
    return ours, theirs


def kept_text(name: str, text: str, is_certainly_theirs: bool) -> str:
    """What may be only the author's old mistake is folded away, so that it is not studied."""
    if not text:
        return ""
    text = _BLANK.sub("&#123;", text)  # Anki makes a card of a blank in any field
    if is_certainly_theirs:
        return f'<details class="kept" open><summary>Your {name}</summary>{text}</details>'
    return f'<details class="kept"><summary>{name} before the update</summary>{text}</details>'


def addition_to(base: int, theirs: str) -> Addition | None:
    """What, taken from one end of their text, leaves the text that has this checksum."""
    closing, opening = _CLOSING_TAGS.search(theirs), _OPENING_TAGS.match(theirs)
    assert closing and opening
    for tags in _ends(closing[0], at_front=False):
        body, running = theirs[: len(theirs) - len(tags)], 0
        for length, character in enumerate(body):
            if crc32(tags.encode(), running) == base:
                return Addition(body[length:], False, tags, _is_break(body, length))
            running = crc32(character.encode(), running)
    for tags in _ends(opening[0], at_front=True) if len(theirs) < _LONGEST_SEARCHED else ():
        body, running = theirs[len(tags) :], crc32(tags.encode())
        for length in range(1, len(body)):
            if crc32(body[length:].encode(), running) == base:
                return Addition(body[:length], True, tags, _is_break(body, length))
    return None


def _is_break(text: str, place: int) -> bool:
    return not place or text[place - 1] == ">" or text[place] == "<"


def _ends(run: str, at_front: bool) -> list[str]:
    """Of a run of tags: none of them, then one more each time, from the field's end inwards."""
    tags = re.findall("<[^>]*>", run)
    counts = range(len(tags) + 1)
    return ["".join(tags[:n] if at_front else tags[len(tags) - n :]) for n in counts]


def merged_tags(
    base: Base, theirs: Sequence[str], ours: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The note's tags, and those that count as the author's, who may take them away again."""
    held, given = ({tag_checksum(tag): tag for tag in tags} for tags in (theirs, ours))
    tags = [tag for key, tag in held.items() if key in given or key not in base.tags]
    tags += (tag for key, tag in given.items() if key not in held and key not in base.tags)
    return tags, [tag for key, tag in given.items() if key in base.tags or key not in held]
