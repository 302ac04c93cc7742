"""Fills the note types' templates as Anki does, for every page that shows a card."""

import html
from functools import cache
from typing import NamedTuple

from proofdeck.apkg import syntax
from proofdeck.apkg.notetypes import note_type
from proofdeck.kinds import Kind
from proofdeck.model import Note

_NO_BLANK = -1  # as an ordinal
_TYPING_BOX = '<center><input type="text" id="typeans" aria-label="Your answer"></center>'


class RenderedCard(NamedTuple):
    label: str  # "" for a note's only card, else such as "c2" or "Reverse"
    front: str  # HTML, to go in an element of class "card"
    back: str


def card_labels(note: Note) -> list[str]:
    if note.kind.is_cloze:
        return [f"c{ordinal + 1}" for ordinal in note.cards]
    templates = note_type(note.kind).templates
    return [templates[ordinal].name for ordinal in note.cards] if len(note.cards) > 1 else [""]


def render_cards(note: Note) -> list[RenderedCard]:
    model = note_type(note.kind)
    values = dict(zip(model.fields, note.fields, strict=True))
    values["Subdeck"] = html.escape(note.deck.rpartition("::")[2], quote=False)
    set_fields = frozenset(name for name, value in values.items() if not syntax.is_empty(value))
    cards = []
    for label, ordinal in zip(card_labels(note), note.cards or (0,), strict=False):
        template = model.templates[0 if note.kind.is_cloze else ordinal]
        front = _fill(_shown(template.front, set_fields), values, ordinal + 1, asking=True)
        back = _fill(_shown(template.back, set_fields), values, ordinal + 1, asking=False)
        cards.append(RenderedCard(label, front, back))
    return cards


def render_whole(note: Note) -> RenderedCard:
    """The note as one card, which asks for all its blanks together."""
    if not note.kind.is_cloze:
        return render_cards(note)[0]
    fields = tuple(syntax.BLANK_OPENING.sub("{{c1::", field) for field in note.fields)
    (asked,) = render_cards(note._replace(fields=fields, cards=(0,)))
    # To ask for a step hides those after it, so on this back none is asked for.
    (unasked,) = render_cards(note._replace(cards=(_NO_BLANK,)))
    return RenderedCard("all", asked.front, (asked if note.kind == Kind.CLOZE else unasked).back)


@cache
def _shown(template: str, set_fields: frozenset[str]) -> list[syntax.Token]:
    """Without the script at its end, which a page that needs it loads once."""
    tokens = syntax.template_tokens(template.partition("<script>")[0])
    return [token for token, _ in syntax.shown_tokens(tokens, set_fields.__contains__)]


def _fill(tokens: list[syntax.Token], values: dict[str, str], number: int, *, asking: bool) -> str:
    def text_of(token: syntax.Token) -> str:
        if token.kind == "text":
            return token.value
        value = values[token.value]
        if "cloze" in token.filters:
            return syntax.cloze_side(value, number, asking=asking)
        if "type" in token.filters:
            expected = f'<div><code id="typeans">{syntax.TAG.sub("", value)}</code></div>'
            return _TYPING_BOX if asking else expected
        return value

    side = "".join(map(text_of, tokens))
    return syntax.SOUND.sub(
        lambda sound: f'<audio controls src="{html.escape(sound[1])}"></audio>', side
    )
