"""Cards on paper: a revision sheet, or a worksheet with its answers at the end."""

from itertools import groupby
from pathlib import Path

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.kinds import Kind
from proofdeck.model import Deck, Note
from proofdeck.review.plain import first_variant
from proofdeck.review.rendering import render_cards
from proofdeck.review.standalone import EmbeddedMedia, standalone_page

_NOT_ASKED = -1  # an ordinal that no blank has


def render_sheet(deck: Deck, *, questions: bool) -> str:
    media = EmbeddedMedia()

    def read(name: str) -> bytes | None:
        content = deck.media[name].content if name in deck.media else None
        return content.read_bytes() if isinstance(content, Path) else content

    def item(note: Note) -> dict[str, object]:
        question, answer = _sides(note)
        return {
            "kind": note.kind,
            "question": question,
            "answer": answer,
            "media": media.of(note, read),
        }

    topics = [
        {"title": _title(name, deck.name), "items": [item(first_variant(note)) for note in notes]}
        for name, notes in groupby(deck.notes, key=lambda note: note.deck)
    ]
    data = {"name": deck.name, "questions": questions, "topics": topics, "media": list(media.urls)}
    return standalone_page("sheet", [], data)


def _title(name: str, top: str) -> str:
    return name.removeprefix(top).removeprefix("::").replace("::", " › ")


def _sides(note: Note) -> tuple[str, str]:
    """A note is printed once, so all its blanks are asked together."""
    if not note.kind.is_cloze:
        card = render_cards(note)[0]
        return card.front, card.back
    fields = tuple(BLANK_OPENING.sub("{{c1::", field) for field in note.fields)
    (asked,) = render_cards(note._replace(fields=fields, cards=(0,)))
    if note.kind == Kind.CLOZE:
        return asked.front, asked.back
    # Asking for a step hides those after it, and asking for a mask opens it.
    (whole,) = render_cards(note._replace(cards=(_NOT_ASKED,)))
    return asked.front, whole.back
