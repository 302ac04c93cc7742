"""The one table of the kinds of card. A card of any kind may also be a drill."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Self

BASIC_FIELDS = ("Front", "Back", "Extra", "Reverse", "TypeAnswer", "Topic", "ID", "Spare")
CLOZE_FIELDS = ("Text", "Extra", "Topic", "ID", "Spare")


class Kind(StrEnum):
    """A member is its name in the source, its note type's fields, its cards' ordinals, and the
    class of the element that only its notes hold."""

    BASIC = "basic", BASIC_FIELDS, (0,)
    REVERSED = "reversed", BASIC_FIELDS, (0, 1)
    TYPED = "typed", BASIC_FIELDS, (0,)
    CHOICE = "choice", BASIC_FIELDS, (0,), "options"
    CLOZE = "cloze", CLOZE_FIELDS, ()  # from here on, blanks give the ordinals
    STEPS = "steps", CLOZE_FIELDS, (), "steps"
    OCCLUSION = "occlusion", CLOZE_FIELDS, (), "occlusion"

    fields: tuple[str, ...]
    ordinals: tuple[int, ...]
    element: str
    is_cloze: bool  # Anki makes a card of each blank
    is_inferred: bool  # the source need not name it

    def __new__(
        cls, name: str, fields: tuple[str, ...] = (), cards: tuple[int, ...] = (), element: str = ""
    ) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.fields, kind.ordinals, kind.element = name, fields, cards, element
        kind.is_cloze = fields == CLOZE_FIELDS
        kind.is_inferred = name in ("basic", "cloze")
        return kind


def kind_of(fields: Mapping[str, str]) -> Kind:
    """The kind of a packed note, from its fields by name."""
    front = fields.get("Text") or fields.get("Front", "")
    for kind in Kind:
        if kind.element and re.search(rf'<\w+ class="{kind.element}[ "]', front):
            return kind
    if "Text" in fields:
        return Kind.CLOZE
    if fields.get("Reverse"):
        return Kind.REVERSED
    return Kind.TYPED if fields.get("TypeAnswer") else Kind.BASIC
