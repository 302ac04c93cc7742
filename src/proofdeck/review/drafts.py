"""How the pages name the cards that a build would leave out."""

from datetime import date

from proofdeck.model import Deck
from proofdeck.pipeline import released


def withheld_labels(deck: Deck) -> dict[str, str]:
    """By the note's id."""
    withheld = released(deck, date.today()).withheld
    return {note.id: "draft" if note.draft else f"from {note.release}" for note in withheld}
