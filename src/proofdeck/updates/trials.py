"""A deck as a separate one, to try in Anki without touching the notes of any release."""

import hashlib

from proofdeck.config import deck_name
from proofdeck.model import Deck


def labelled(name: str, label: str | None) -> str:
    return f"{name} ({deck_name(label.replace(':', ' '))})" if label else name


def trial_deck(deck: Deck, label: str) -> Deck:
    def moved(name: str) -> str:
        return labelled(deck.name, label) + name[len(deck.name) :]

    def other_guid(guid: str) -> str:
        return hashlib.sha256(labelled(guid, label).encode()).hexdigest()[:20]

    return deck._replace(
        name=moved(deck.name),
        notes=[one._replace(guid=other_guid(one.guid), deck=moved(one.deck)) for one in deck.notes],
        withheld=tuple(one._replace(guid=other_guid(one.guid)) for one in deck.withheld),
        descriptions={moved(name): text for name, text in deck.descriptions.items()},
    )
