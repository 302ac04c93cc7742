"""Searches to paste into Anki's browser."""

import re
from collections.abc import Sequence

from proofdeck.apkg.notetypes import note_type
from proofdeck.model import Note
from proofdeck.review.diff.changes import DeckComparison

_IDS_IN_A_SEARCH = 300  # Anki refuses a pattern that is too large


def anki_searches(comparison: DeckComparison, notes: Sequence[Note]) -> list[str]:
    """What finds these notes of the old version, and no others."""
    # Ids are unique only within a deck, which the learner may have given its new name by now.
    names = dict.fromkeys((comparison.old.name, comparison.new.name))
    deck = _any_of([f'"deck:{_literal(name)}"' for name in names])
    ids_by_type: dict[str, list[str]] = {}
    for note in notes:
        ids_by_type.setdefault(note_type(note.kind).name, []).append(note.id)
    return [
        f'{deck} "note:{model}" {_exactly(ids[start : start + _IDS_IN_A_SEARCH])}'
        for model, ids in ids_by_type.items()
        for start in range(0, len(ids), _IDS_IN_A_SEARCH)
    ]


def _exactly(ids: list[str]) -> str:
    """A plain `ID:sigma` would find `Sigma` as well."""
    choices = "|".join(ids).replace(".", r"\.")
    return f'"ID:re:(?-i)^({choices})$"'


def _any_of(terms: list[str]) -> str:
    return f"({' OR '.join(terms)})" if terms[1:] else terms[0]


def _literal(text: str) -> str:
    return re.sub(r'[\\"*_]', r"\\\g<0>", text)
