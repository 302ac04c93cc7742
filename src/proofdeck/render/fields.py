"""A card as the fields of its note type."""

from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.kinds import Kind
from proofdeck.model import MASKS_SLOT
from proofdeck.render import escaping
from proofdeck.render.sides import Renderer
from proofdeck.render.typed import typed_answer
from proofdeck.source.cards import Card


class Content(NamedTuple):
    """What a card shows, as HTML."""

    front: str
    back: str  # empty where Anki makes the back from the front's blanks
    extra: str
    typed: str  # what the learner must type
    ordinals: tuple[int, ...]  # of Anki's cards


def content_of(card: Card, renderer: Renderer, span: Span, problems: list[Diagnostic]) -> Content:
    kind, back, typed = card.kind, "", ""
    renderer.may_mask = kind is Kind.OCCLUSION
    front = renderer.line("heading", card.heading) if card.heading else ""
    if card.question:
        front += renderer.blocks(card.question)
    renderer.may_mask = False
    numbers = card.numbers
    if kind is Kind.STEPS:
        from proofdeck.render.steps import steps_html

        try:
            steps, in_order = steps_html(card, renderer, span)
            front, numbers = front + steps, tuple(sorted(in_order))
        except InputError as error:
            problems += error.diagnostics
    elif kind is Kind.OCCLUSION:
        numbers = tuple(
            sorted({one.number for block in card.masks.values() for one in block.masks})
        )
    elif card.options:
        from proofdeck.render.choices import options_html

        bare, marked = options_html(card, renderer, problems)
        front, back = front + bare, marked + renderer.blocks(card.answer)
    else:
        back = renderer.blocks(card.answer)
    extra = renderer.blocks(card.extra) if card.extra else ""
    if card.citation:
        extra += renderer.line("source", card.citation)
    if kind is Kind.TYPED and card.answer:
        typed = escaping.escaped(typed_answer(card, renderer, span, problems), cloze=False)
        back += f'<span class="typed" hidden="">{typed}</span>' if card.drill else ""  # for card.js
    if not card.problems and not (kind.is_cloze or (front and back)):
        message = "one side of this card shows nothing"
        problems.append(Diagnostic("no-answer", span, message, "add text to it"))
    elif kind is Kind.OCCLUSION and not (card.problems or numbers or MASKS_SLOT.search(front)):
        hint = "show a picture, and add a `masks` block under it"
        problems.append(Diagnostic("mask", span, "this occlusion has no mask", hint))
    front, back, extra = map(escaping.with_old_forms, (front, back, extra))
    if lang := card.settings.lang:
        front, back, extra = (
            one and f'<div lang="{lang}">{one}</div>' for one in (front, back, extra)
        )
    ordinals = tuple(number - 1 for number in numbers) if kind.is_cloze else kind.ordinals
    return Content(front, back, extra, typed, ordinals)


def note_fields(kind: Kind, content: Content, topic: str, card_id: str) -> tuple[str, ...]:
    """In the order of `kind.fields`."""
    front, back, extra, typed = content[:4]
    if kind.is_cloze:
        return front, extra, topic, card_id, ""
    return front, back, extra, "y" if kind is Kind.REVERSED else "", typed, topic, card_id, ""
