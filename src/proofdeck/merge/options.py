"""Sets the author's pace on the rows of the decks, and so on no preset, which others may share.

A row also carries what a merge last set on it, so that a sync puts back both or neither.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from anki.collection import Collection
from anki.decks import DeckId

from .decks import lineage
from .package import Package
from .plan import Plan

GIVEN_KEY = "proofdeckOptions"


class Option(NamedTuple):
    key: str  # in a deck's row
    words: str
    section: str = ""  # of a preset, if it is a daily limit
    unit: str = ""


OPTIONS = {
    "new_per_day": Option("newLimit", "new cards a day", "new"),
    "reviews_per_day": Option("reviewLimit", "reviews a day", "rev"),
    "retention": Option("desiredRetention", "desired retention", unit="%"),
}


def paced_decks(
    collection: Collection, package: Package, homes: Mapping[str, int]
) -> Iterator[dict[str, Any]]:
    """The rows that change, as they will be."""
    top = homes.get(package.name)
    for deck in {deck for name, deck in homes.items() if package.name in lineage(name)}:
        row = collection.decks.get(DeckId(deck))
        assert row
        marks = row.get(GIVEN_KEY) or {}
        given, changes = dict(marks.get(package.id, {})), {}
        for name, option in OPTIONS.items():
            value = _wanted(package, name)
            # The top deck's limit holds for all, so one below it need only keep out of its way.
            if value is not None and option.section and deck != top:
                preset = collection.decks.config_dict_for_deck_id(DeckId(deck))
                value = value if value > preset[option.section]["perDay"] else None
            if row.get(option.key) == given.get(option.key) != value:
                changes[option.key] = value
        if changes:
            yield row | changes | {GIVEN_KEY: marks | {package.id: given | changes}}


def changed_pace(collection: Collection, plan: Plan) -> list[str]:
    """In words. A top deck that is yet to be made takes every option."""
    package, homes = plan.package, plan.decks.homes
    changed = set(package.options if plan.added and package.name not in homes else ())
    for row in paced_decks(collection, package, homes):
        held = collection.decks.get(row["id"]) or {}
        changed |= {name for name, (key, *_) in OPTIONS.items() if row.get(key) != held.get(key)}
    return [
        f"{words} set to {_wanted(package, name)}{unit}"
        if name in package.options
        else f"{words} left to the preset"
        for name, (_, words, _, unit) in OPTIONS.items()
        if name in changed
    ]


def _wanted(package: Package, name: str) -> int | None:
    scale = 100 if OPTIONS[name].unit else 1
    return round(package.options[name] * scale) if name in package.options else None
