"""Cards on paper: a revision sheet, or a worksheet with its answers at the end."""

from functools import partial
from itertools import groupby

from proofdeck.model import Deck, Note
from proofdeck.review.assets import media_content
from proofdeck.review.plain import first_variant
from proofdeck.review.rendering import render_whole
from proofdeck.review.standalone import EmbeddedMedia, standalone_page


def render_sheet(deck: Deck, *, questions: bool) -> str:
    media = EmbeddedMedia()

    def item(note: Note) -> dict[str, object]:
        _, question, answer = render_whole(note)
        return {
            "kind": note.kind,
            "question": question,
            "answer": answer,
            "media": media.of(note, partial(media_content, deck)),
        }

    topics = [
        {"title": _title(name, deck.name), "items": [item(first_variant(note)) for note in notes]}
        for name, notes in groupby(deck.notes, key=lambda note: note.deck)
    ]
    data = {"name": deck.name, "questions": questions, "topics": topics, "media": list(media.urls)}
    return standalone_page("sheet", [], data, deck.style)


def _title(name: str, top: str) -> str:
    return name.removeprefix(top).removeprefix("::").replace("::", " › ")
