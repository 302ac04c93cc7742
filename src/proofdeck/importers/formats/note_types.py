"""Anki's note types outside a package: as JSON, or known only by their names."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from proofdeck.apkg.notetypes import BASIC, CLOZE, Template
from proofdeck.apkg.reading import Note, NoteType, StoredCard
from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.formats import templates
from proofdeck.kinds import Kind

GUESS = "each note type is what its name suggests; a package would say for sure"
NOTE_TYPE = re.compile(r"(?i)^(?:basic|cloze|reversed?)\b")

# In Anki's languages.
_REVERSED = re.compile(r"(?i)revers|invers|invert|umgekehrt|omgekeerd|odwr|обратн|反転|翻转|反向")
_TYPED = re.compile(
    r"(?i)typ(?:e|ing)[ -]?in|eintippen|saisi|teclear|escrib|digit[ea]\b|ввод|入力|输入"
)
_OPTIONAL = re.compile(r"(?i)op[tcz]ion|facultat|выбор|任意|可选")


def kind_named(name: str) -> Kind:
    if _REVERSED.search(name):
        return Kind.REVERSED
    return Kind.TYPED if _TYPED.search(name) else Kind.BASIC


def is_optionally_reversed(name: str) -> bool:
    return kind_named(name) == Kind.REVERSED and bool(_OPTIONAL.search(name))


def note_of(
    guid: str, note_type: NoteType, fields: Sequence[str], tags: Sequence[str], deck: str
) -> Note:
    """With the cards that Anki would make: the first, and each whose front shows a field."""
    values = dict(zip(note_type.fields, fields, strict=False))
    cards = tuple(
        StoredCard(ordinal, deck, None, False)
        for ordinal, template in enumerate(note_type.templates)
        if not ordinal or any(part.field for part in templates.fill(template.front, values))
    )
    return Note(guid, note_type, tuple(fields), tuple(tags), cards)


def from_json(model: dict[str, Any]) -> NoteType:
    """Raises LookupError or TypeError if it is none."""
    sides = ((one["name"], one["qfmt"], one["afmt"]) for one in model["tmpls"])
    fields = tuple(str(field["name"]) for field in model["flds"])
    cards = tuple(Template(*map(str, side)) for side in sides)
    preamble, css = (str(model.get(key, "")) for key in ("latexPre", "css"))
    return NoteType(
        0, str(model["name"]), str(model.get("type")) == "1", fields, cards, preamble, css
    )


def guessed(name: str, fields: Sequence[str]) -> NoteType:
    """The note type that such a name most likely stands for. Further fields are extra text."""
    may_be_cloze = kind_named(name) == Kind.BASIC and name != "Basic"
    blanked = (place for place, field in enumerate(fields) if BLANK_OPENING.search(field))
    return _guessed(name, len(fields), next(blanked, None) if may_be_cloze else None)


@cache
def _guessed(name: str, count: int, blanked: int | None) -> NoteType:
    cloze = blanked is not None
    for own in (BASIC, CLOZE):
        if name == own.name:
            return NoteType(0, name, cloze, own.fields, (Template("", "", ""),))
    kind, optional = kind_named(name), is_optionally_reversed(name)
    fields = tuple(f"F{number}" for number in range(max(count, 3)))
    others = [f for f in fields if f != f"F{blanked}"] if cloze else fields[2 + optional :]
    extra = "".join(f"{{{{#{f}}}}}<p>{{{{{f}}}}}</p>{{{{/{f}}}}}" for f in others)
    front = (
        f"{{{{cloze:F{blanked}}}}}" if cloze else "{{F0}}" + "{{type:F1}}" * (kind == Kind.TYPED)
    )
    sides = [Template("", front, extra if cloze else "<hr id=answer>{{F1}}" + extra)]
    if kind == Kind.REVERSED:
        front = "{{#F2}}{{F1}}{{/F2}}" if optional else "{{F1}}"
        sides.append(Template("", front, "<hr id=answer>{{F0}}"))
    return NoteType(0, name, cloze, fields, tuple(sides))
