"""Finds what a learner added to a field, of whose earlier text there is only a checksum."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from zlib import crc32

from .base import checksum
from .markup import FORMULA, HIDDEN, TAG, is_balanced, top_level

_OPENING_TAGS = re.compile(r"(?:<\w[^<>]*>)*")
_CLOSING_TAGS = re.compile(rf"(?:</\w+>|{HIDDEN.pattern})*")
_INDIVISIBLE = re.compile(rf"{TAG.pattern}|{FORMULA.pattern}|&#?\w+;|\w+", re.DOTALL)
_LINE_END = re.compile(r"</?(?:br|p|div|li|[uo]l|t[dhr]|template)\b[^<>]*>")
_OUTER_SPACE = re.compile(r"\A(?:<br>|&nbsp;|\s)+|(?:<br>|&nbsp;|\s)+\Z")
_SOUNDS = re.compile(r"\[sound:[^\[\]]*\]")
_VARIANT = 'class="variant'

# One step of CRC-32 backwards: the top byte of its register tells which row of the table was used.
_ALL_BITS = 0xFFFFFFFF
_TABLE = [crc32(bytes([byte]), _ALL_BITS) ^ _ALL_BITS for byte in range(256)]
_ROW_BY_TOP = {row >> 24: index for index, row in enumerate(_TABLE)}


class Addition(NamedTuple):
    """Text that was put in at one place, leaving the rest as it was."""

    before: str
    text: str
    after: str

    @property
    def is_at_end(self) -> bool:
        """Anki's editor types inside the author's tags."""
        return bool(_CLOSING_TAGS.fullmatch(self.after))

    @property
    def is_in_front(self) -> bool:
        return not self.is_at_end and bool(_OPENING_TAGS.fullmatch(self.before))

    @property
    def is_set_apart(self) -> bool:
        """By a tag. Otherwise it may be the last digit of a number."""
        left, right = (self.text, self.after) if self.is_in_front else (self.before, self.text)
        return not (left and right) or left.endswith(">") or right.startswith("<")

    def added_to(self, ours: str) -> str:
        """At the same end."""
        tags = self.before if self.is_in_front else self.after
        fits = ours.startswith(tags) if self.is_in_front else ours.endswith(tags)
        if not fits or is_drill(ours):
            tags = ""
        text = self.text if tags or is_balanced(self.text) else _as_line(self.text)
        if self.is_in_front:
            return tags + text + ours.removeprefix(tags)
        return ours.removesuffix(tags) + text + tags


def addition_to(base: int, theirs: str) -> Addition | None:
    """What, taken out of their text, leaves the text that has this checksum."""
    cuts = set(range(len(theirs) + 1))
    for whole in _INDIVISIBLE.finditer(theirs):
        cuts.difference_update(range(whole.start() + 1, whole.end()))
    found = [
        Addition(theirs[:start], theirs[start:end], theirs[end:])
        for start, end in _removals(base, theirs)
        if start in cuts and end in cuts
    ]
    return max(
        found, key=lambda one: (one.is_at_end, one.is_in_front, is_balanced(one.text)), default=None
    )


def _removals(base: int, text: str) -> Iterator[tuple[int, int]]:
    """Works the checksum forwards from the start and backwards from the end, to where they meet."""
    starts, running = defaultdict(list), 0
    for place, character in enumerate(text):
        starts[running].append(place)
        running = crc32(character.encode(), running)
    register = ~base & _ALL_BITS
    for end in range(len(text), 0, -1):
        yield from ((start, end) for start in starts.get(register ^ _ALL_BITS, ()) if start < end)
        for byte in reversed(text[end - 1].encode()):
            row = _ROW_BY_TOP[register >> 24]
            register = (register ^ _TABLE[row]) << 8 | (row ^ byte)


def is_drill(field: str) -> bool:
    return f'{_VARIANT}s"' in field


class Hints(NamedTuple):
    """What a learner wrote in and around a drill's variants, to be shown with each of them."""

    before: str
    after: str
    is_all: bool  # they changed nothing else


def hints_on_drill(base: int, theirs: str, ours: str) -> Hints:
    """Anki's editor shows the first variant alone, so that is where a learner types."""
    parts = top_level(theirs)
    index = next(index for index, part in enumerate(parts) if is_drill(part))
    head, variants, tail = "".join(parts[:index]), parts[index], "".join(parts[index + 1 :])
    for before, after in product(dict.fromkeys([head, ""]), dict.fromkeys([tail, ""])):
        rest = theirs[len(before) : len(theirs) - len(after)]
        if checksum(rest) == base:
            return Hints(before, after, True)
        if (addition := addition_to(base, rest)) and _VARIANT not in addition.text:
            return Hints(before, _as_line(addition.text) + after, True)
    return Hints(_SOUNDS.sub("", head), own_lines(variants, ours) + tail, False)


def own_lines(variants: str, ours: str) -> str:
    """Variants differ only in their formulas, so words that come just once are the learner's."""
    lines = _LINE_END.split(variants)
    counts = Counter(map(_words, [*lines, *_LINE_END.split(ours)]))
    own = (line for line in lines if _words(line) and counts[_words(line)] == 1)
    return "".join(_as_line(FORMULA.sub("…", TAG.sub("", line))) for line in own)


def _words(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d]+", FORMULA.sub(" ", TAG.sub(" ", line))))


def _as_line(html: str) -> str:
    """It may have ended the author's paragraph, and begun one that the author's tag ended."""
    html = html if is_balanced(html) else "<br>".join(filter(None, _LINE_END.split(html)))
    html = _OUTER_SPACE.sub("", html)
    return html and f"<div>{html}</div>"
