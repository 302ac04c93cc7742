"""A card as the fields of its note type."""

import html
import re

from proofdeck.kinds import Kind
from proofdeck.render import escaping
from proofdeck.render.sides import Renderer
from proofdeck.source.cards import Card
from proofdeck.source.pieces import index_of, plain_text

# Counts the releases that render the same source differently. It is added to the times taken from
# git, so that such a release reaches learners. A test holds it to the rendering of a sample.
RENDERING_REVISION = 0

_EMPHASIS_TAG = re.compile(r"</?(?:em|strong|del)>")


def note_fields(card: Card, renderer: Renderer, topic: str) -> tuple[str, ...]:
    """In the order of apkg.notetypes."""
    front = f'<div class="heading">{renderer.inline(card.heading)}</div>' if card.heading else ""
    if card.question:
        front += renderer.blocks(card.question)
    back = renderer.blocks(card.answer)
    extra = renderer.blocks(card.extra) if card.extra else ""
    if card.kind.is_cloze:
        return front, extra, topic, card.id, ""
    reverse = "y" if card.kind == Kind.REVERSED else ""
    typed = escaping.escaped(typed_answer(card, renderer), False) if card.kind == Kind.TYPED else ""
    return front, back, extra, reverse, typed, topic, card.id, ""


def typed_answer(card: Card, renderer: Renderer) -> str:
    """What the learner types: the answer's first paragraph or line of code, else nothing."""
    if not card.answer or card.answer[0].kind not in ("paragraph", "code"):
        return ""
    first = card.answer[0]
    if first.kind == "code" and "\n" in getattr(card.pieces[index_of(first.text)], "text", ""):
        return ""
    text = html.unescape(_EMPHASIS_TAG.sub("", renderer.emphasised(first.text)))
    return plain_text(text, card.pieces)
