"""How a note reads before and after a merge."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .base import Base, checksum

_FORMULA = re.compile(r"\\\(.*?\\\)|\\\[.*?\\\]", re.DOTALL)
_INNERMOST_BLANK = re.compile(r"\{\{c[\d,]+::((?:(?!\{\{c\d).)*?)(?:::[^{}]*)?\}\}", re.DOTALL)
_UNSTUDIED_FIELDS = ("Reverse", "TypeAnswer", "Topic", "ID")


class FieldChange(NamedTuple):
    name: str
    before: str  # both with their blanks filled in
    after: str

    @property
    def formulas(self) -> list[tuple[str, str]]:
        """Those that went, each with the one that took its place, if any."""
        old, new = _FORMULA.findall(self.before), _FORMULA.findall(self.after)
        came = iter([formula for formula in new if formula not in old])
        return [(formula, next(came, "")) for formula in old if formula not in new]


class Correction(NamedTuple):
    id: str  # the author's
    question: str
    changes: list[FieldChange]
    studied: list[int]  # the ids of its cards that the learner has learnt, and still reviews
    has_kept_text: bool

    @property
    def mends_a_formula(self) -> bool:
        return any(change.formulas for change in self.changes)


def field_changes(
    names: Sequence[str], base: Base, theirs: Sequence[str], ours: Sequence[str]
) -> list[FieldChange]:
    return [
        FieldChange(name, filled_in(before), filled_in(after))
        for name, was, before, after in zip(names, base.fields, theirs, ours, strict=False)
        if name not in _UNSTUDIED_FIELDS and checksum(after) not in (was, checksum(before))
    ]


def filled_in(field: str) -> str:
    blanks = 1
    while blanks:
        field, blanks = _INNERMOST_BLANK.subn(r"\1", field)
    return field
