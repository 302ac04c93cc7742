"""Fills the note types' templates as Anki does, for the preview and the HTML diff."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from proofdeck.apkg.notetypes import note_type
from proofdeck.model import Note
from proofdeck.review.plain import SOUND, TAG

_SECTION = re.compile(r"\{\{([#^])(\w+)\}\}(.*?)\{\{/\2\}\}", re.DOTALL)
_PLACEHOLDER = re.compile(r"\{\{(?:(\w+):)?(\w+)\}\}")
_CLOZE_MARK = re.compile(r"(\{\{c\d[\d,]*::|\}\})")
_FORMULA = re.compile(r"\\[(\[](?:(?!\\[(\[]).)*?\\[)\]]", re.DOTALL)
_MAX_NESTING = 100  # deeper blanks stay text, so that no package can overflow the stack


class Card(NamedTuple):
    label: str  # "" for a note's only card, else such as "c2" or "Reverse"
    front: str  # HTML, to go in an element of class "card"
    back: str


@dataclass
class _Blank:
    numbers: list[int]
    parts: "list[str | _Blank]" = field(default_factory=list)
    hint: str | None = None


def card_labels(note: Note) -> list[str]:
    if note.kind.is_cloze:
        return [f"c{ordinal + 1}" for ordinal in note.cards]
    templates = note_type(note.kind).templates
    return [templates[ordinal].name for ordinal in note.cards] if len(note.cards) > 1 else [""]


def cards_of(note: Note) -> list[Card]:
    model = note_type(note.kind)
    values = dict(zip(model.fields, note.fields, strict=True))
    values["Subdeck"] = html.escape(note.deck.rpartition("::")[2], quote=False)
    cards = []
    for label, ordinal in zip(card_labels(note), note.cards or (0,), strict=False):
        template = model.templates[0 if note.kind.is_cloze else ordinal]
        front = _fill(template.front, values, ordinal + 1, asking=True)
        back = _fill(template.back, values, ordinal + 1, asking=False)
        cards.append(Card(label, front, back))
    return cards


def hidden_texts(text: str) -> dict[int, list[str]]:
    """What each cloze number hides, as HTML."""
    hidden: dict[int, list[str]] = {}
    for blank in _blanks(_parse(text)):
        for number in blank.numbers:
            hidden.setdefault(number, []).append(_show(blank.parts, 0, asking=False))
    return hidden


def _fill(template: str, values: dict[str, str], number: int, *, asking: bool) -> str:
    def section(match: re.Match[str]) -> str:
        sign, name, body = match.groups()
        return _SECTION.sub(section, body) if bool(values[name].strip()) == (sign == "#") else ""

    def placeholder(match: re.Match[str]) -> str:
        modifier, value = match[1], values[match[2]]
        if modifier == "cloze":
            # Tags would split a formula, so inside one Anki leaves a blank unmarked.
            shown = _show(_parse(value), number, asking=asking)
            return _FORMULA.sub(lambda formula: TAG.sub("", formula[0]), shown)
        if modifier == "type":
            box = '<center><input type="text" id="typeans" aria-label="Your answer"></center>'
            return box if asking else f'<div><code id="typeans">{TAG.sub("", value)}</code></div>'
        return value

    face = _PLACEHOLDER.sub(placeholder, _SECTION.sub(section, template))
    return SOUND.sub(lambda sound: f'<audio controls src="{html.escape(sound[1])}"></audio>', face)


def _parse(text: str) -> list[str | _Blank]:
    whole = _Blank([])
    open_blanks = [whole]
    for index, token in enumerate(_CLOZE_MARK.split(text)):
        is_mark, current = index % 2 == 1, open_blanks[-1]
        if is_mark and token != "}}" and len(open_blanks) <= _MAX_NESTING:
            numbers = {int(digits[:9]) for digits in token[3:-2].split(",") if digits}
            open_blanks.append(_Blank(sorted(numbers)))
        elif current is whole:
            whole.parts.append(token)
        elif is_mark and token == "}}":
            open_blanks.pop()
            open_blanks[-1].parts.append(current)
        else:
            body, has_hint, hint = token.partition("::")
            current.parts.append(body)
            if has_hint:
                current.hint = hint
    return whole.parts


def _blanks(parts: list[str | _Blank]) -> Iterator[_Blank]:
    for part in parts:
        if isinstance(part, _Blank):
            yield part
            yield from _blanks(part.parts)


def _show(parts: list[str | _Blank], number: int, *, asking: bool) -> str:
    shown = []
    for part in parts:
        if isinstance(part, str):
            shown.append(part)
            continue
        active = number in part.numbers
        if active and asking:
            body = f"[{'...' if part.hint is None else part.hint}]"
        else:
            body = _show(part.parts, number, asking=asking)
        style, numbers = "cloze" if active else "cloze-inactive", ",".join(map(str, part.numbers))
        shown.append(f'<span class="{style}" data-ordinal="{numbers}">{body}</span>')
    return "".join(shown)
