"""How a note reads before and after a merge."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .additions import is_drill
from .base import Base, checksum
from .blanks import blanks_in, unblanked
from .markup import FORMULA, TAG, aligned

_TOKEN = re.compile(rf"<[^<>]*>|{FORMULA.pattern}|&#?\w+;|\w+|.", re.DOTALL)
_VISIBLE = re.compile(r"(<(?!img)[^<>]*>)|(?:<img[^<>]*>|[^<])+")
_UNSTUDIED_FIELDS = ("Reverse", "TypeAnswer", "Topic", "ID")


class FieldChange(NamedTuple):
    name: str
    before: str  # both as the learner has them, with their blanks filled in
    after: str

    @property
    def formulas(self) -> list[tuple[str, str]]:
        """Those that went, each with the one that took its place, if any."""
        old, new = FORMULA.findall(self.before), FORMULA.findall(self.after)
        came = iter([formula for formula in new if formula not in old])
        return [(formula, next(came, "")) for formula in old if formula not in new]

    @property
    def reads_the_same(self) -> bool:
        return TAG.sub("", self.before).split() == TAG.sub("", self.after).split()

    def marked(self) -> tuple[str, str]:
        """Both sides, with a `mark` around the words, formulas and pictures that differ."""
        before = after = ""
        for is_same, old, new in aligned(self.before, self.after, _TOKEN):
            was, now = self.before[old.start : old.stop], self.after[new.start : new.stop]
            before += was if is_same else _marked(was)
            after += now if is_same else _marked(now)
        return before, after


class Correction(NamedTuple):
    id: str  # the author's
    question: str
    changes: list[FieldChange]
    studied: list[int]  # the ids of its cards that the learner has learnt, and still reviews
    kept_in: set[str]  # the fields that took in what the learner had written elsewhere

    @property
    def mends_a_formula(self) -> bool:
        """A drill that only has other numbers does not."""
        asks_anew = any(one.name == "Front" and is_drill(one.after) for one in self.changes)
        return not asks_anew and any(change.formulas for change in self.changes)


def field_changes(
    names: Sequence[str],
    base: Base,
    theirs: Sequence[str],
    ours: Sequence[str],
    merged: Sequence[str],
) -> list[FieldChange]:
    return [
        FieldChange(name, filled_in(before), filled_in(after))
        for name, was, before, given, after in zip(
            names, base.fields, theirs, ours, merged, strict=False
        )
        if name not in _UNSTUDIED_FIELDS and checksum(given) not in (was, checksum(before))
    ]


def filled_in(field: str) -> str:
    return unblanked(field, blanks_in(field))


def _marked(html: str) -> str:
    return _VISIBLE.sub(lambda part: part[1] or f"<mark>{part[0]}</mark>", html)
