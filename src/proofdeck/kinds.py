"""The one table of the kinds of card."""

from enum import StrEnum
from typing import Self

BASIC_FIELDS = ("Front", "Back", "Extra", "Reverse", "TypeAnswer", "Topic", "ID", "Spare")
CLOZE_FIELDS = ("Text", "Extra", "Topic", "ID", "Spare")


class Kind(StrEnum):
    """A member is its name in the source, then its note type's fields and its cards' ordinals."""

    BASIC = "basic", BASIC_FIELDS, (0,)
    REVERSED = "reversed", BASIC_FIELDS, (0, 1)
    TYPED = "typed", BASIC_FIELDS, (0,)
    CLOZE = "cloze", CLOZE_FIELDS, ()  # its blanks give the ordinals

    fields: tuple[str, ...]
    ordinals: tuple[int, ...]
    is_cloze: bool  # Anki makes a card of each blank
    is_inferred: bool  # the source need not name it

    def __new__(cls, name: str, fields: tuple[str, ...] = (), cards: tuple[int, ...] = ()) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.fields, kind.ordinals = name, fields, cards
        kind.is_cloze = fields == CLOZE_FIELDS
        kind.is_inferred = name in ("basic", "cloze")
        return kind
