"""What the learner must type on a `typed` card."""

import html
import re

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.render import escaping
from proofdeck.render.sides import Renderer
from proofdeck.source.cards import Card
from proofdeck.source.pieces import PLACEHOLDER, Piece, Tag, Verbatim, index_of, plain_text

_FRACTION = re.compile(r"\\[dt]?frac\{([\w.^]+)\}\{([0-9.]+|[a-z](?:\^\w+)?)\}")
_SCRIPT = re.compile(r"(?<=[_^])\{([0-9]+|\w)\}")
_EMPHASIS_TAG = re.compile(r"</?(?:em|strong|del)>")


def typed_answer(card: Card, renderer: Renderer, span: Span, problems: list[Diagnostic]) -> str:
    """The answer's first paragraph, or its one line of code."""
    first, text = card.answer[0], ""
    is_line = first.kind == "code" and "\n" not in getattr(
        card.pieces[index_of(first.text)], "text", ""
    )
    if first.kind == "paragraph" or is_line:
        text = html.unescape(_EMPHASIS_TAG.sub("", renderer.emphasised(first.text)))
        bare = _without_readings(text, card.pieces)
        text = plain_text(bare, _as_typed(card.pieces, renderer) if card.drill else card.pieces)
    if not text:
        message = "Anki compares one line of text, and this answer does not start with one"
        hint = "start the answer with what is to be typed, or remove `kind: typed`"
        problems.append(Diagnostic("typed", span, message, hint))
    return text


def with_key_html(back: str, key: str, card: Card) -> str:
    """In an attribute, which Anki neither shows nor speaks."""
    end = "</div>" if card.settings.lang else ""  # which is around all of the field
    span = f'<span hidden="" data-answer="{escaping.attribute(key)}"></span>'
    return back.removesuffix(end) + span + end


def _as_typed(pieces: list[Piece], renderer: Renderer) -> list[Piece]:
    """With a drill's numbers, and `3/2` and `x^2` as a keyboard gives them."""
    typed = list(pieces)
    for index, formula in renderer.formulas.items():
        text = _FRACTION.sub(r"\1/\2", _SCRIPT.sub(r"\1", formula.tex))
        typed[index] = Verbatim(text)
    return typed


def _without_readings(text: str, pieces: list[Piece]) -> str:
    """The learner types the word, and not the ruby above it."""
    kept, is_reading = "", False
    for character in text:
        piece = pieces[index_of(character)] if PLACEHOLDER.match(character) else None
        if isinstance(piece, Tag) and piece.name.lstrip("/") in ("rb", "rp", "rt", "ruby"):
            is_reading = piece.name in ("rp", "rt")
        elif is_reading:
            continue
        kept += character
    return kept
