"""Anki packages: .apkg and .colpkg."""

from functools import cache
from itertools import groupby
from pathlib import Path

from proofdeck.apkg.reading import Note, open_package
from proofdeck.importers.formats.anki_batches import cards_of_all
from proofdeck.importers.harvest import Harvest, deck_path
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.media import spellings


def read(path: Path, harvest: Harvest) -> None:
    with open_package(path) as package:
        used: set[str] = set()

        # Where the deck was made, the case of a file's name may not have mattered.
        names = {name.casefold(): name for name in package.media} | {n: n for n in package.media}

        @cache
        def find_media(reference: str) -> str | None:
            tried = [*spellings(reference), *spellings(reference.casefold())]
            name = next((names[one] for one in tried if one in names), None)
            if name and (link := harvest.media.add_if_shown(name, package.media.read(name))):
                used.add(name)
                return link
            return None

        harvest.cards += cards_of_all(_in_order_of_study(package.notes), harvest, find_media)
        for name, description in package.descriptions.items():
            converter = HtmlConverter(harvest, find_media)
            harvest.describe(deck_path(name), converter.field(description))
        harvest.left_behind["media files that no card shows"] += len(set(package.media) - used)

    cards = [card for note in package.notes for card in note.cards]
    harvest.left_behind["suspensions"] += sum(card.suspended for card in cards)
    harvest.left_behind["review histories"] += sum(card.position is None for card in cards)


def _in_order_of_study(notes: list[Note]) -> list[Note]:
    """By position. A studied card has lost its own, so then as they were added."""
    ordered = []
    for _, group in groupby(sorted(notes, key=lambda note: note.deck), lambda note: note.deck):
        deck = list(group)
        if all(note.cards and note.cards[0].position is not None for note in deck):
            deck.sort(key=lambda note: note.cards[0].position or 0)
        ordered += deck
    return ordered
