"""Which cards the deck last had, to notice a card or a deck that has lost its identity."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from proofdeck import git
from proofdeck.config import CONFIG_FILE, read_config
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import replacing
from proofdeck.merge.base import checksum
from proofdeck.merge.package import PackedNote
from proofdeck.model import Note
from proofdeck.project.identity import ROLL

_FEWEST_TO_COMPARE = 3


class Roll(NamedTuple):
    deck_id: str
    name: str
    # The columns have an entry for each note, in order.
    ids: list[str]
    decks: list[str]
    questions: list[int]  # checksums


def roll_of(deck_id: str, name: str, notes: Sequence[Note] | Sequence[PackedNote]) -> Roll:
    ids, decks = [note.fields[-2] for note in notes], [note.deck for note in notes]
    return Roll(deck_id, name, ids, decks, [checksum(note.fields[0]) for note in notes])


def read_roll(root: Path) -> Roll | None:
    """Without one, as in a new clone, the last commit can still give the deck's id and name."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        roll = Roll(**json.loads((root / ROLL).read_bytes()))
        if len(roll.ids) == len(roll.decks) == len(roll.questions):
            return roll
    if git.top_folder(root) and (
        data := git.run(root, "cat-file", "blob", f"HEAD:./{CONFIG_FILE}")
    ):
        with suppress(InputError):
            config = read_config(data)
            return Roll(config.id, config.name, [], [], [])
    return None


def write_roll(root: Path, roll: Roll) -> None:
    (root / ROLL).unlink(missing_ok=True)  # a cloned project could have a link here
    with replacing(root / ROLL) as file:
        file.write(json.dumps(roll._asdict()).encode())


def identity_warnings(
    old: Roll, new: Roll, notes: Sequence[Note], unpinned: Iterable[Note]
) -> list[Diagnostic]:
    """`new` is the roll of `notes`, which are those of the whole deck."""
    if old.deck_id != new.deck_id:
        message = (
            f"the deck's id was `{old.deck_id}` until now, so for learners these are new"
            " cards, without history"
        )
        hint = "that is right for another deck; for the same deck, put the old id back"
        return [Diagnostic("deck-id", Span(CONFIG_FILE), message, hint, "warning")]
    is_replaced = len(old.ids) >= _FEWEST_TO_COMPARE and set(old.ids).isdisjoint(new.ids)
    warnings = list(_lost_ids(old, new, notes, {note.id for note in unpinned}))
    if old.name != new.name or is_replaced:
        before = f"was called `{old.name}`" if old.name != new.name else "had none of these cards"
        message = f"the deck with the id `{old.deck_id}` {before}; in Anki, this one replaces it"
        hint = "if this project is a copy, made to start another deck, give it an id of its own"
        warnings.insert(0, Diagnostic("deck-id", Span(CONFIG_FILE), message, hint, "warning"))
    return warnings


def _lost_ids(
    old: Roll, new: Roll, notes: Sequence[Note], unpinned: set[str]
) -> Iterator[Diagnostic]:
    """A new card that asks what a vanished one did, or that lacks an id and is in its place."""
    kept = set(old.ids) & set(new.ids)
    gone = dict(_strangers(old, kept))
    by_question = {old.questions[index]: index for index in gone}
    by_place = {place: index for index, place in gone.items()}
    for index, place in _strangers(new, kept):
        note, match = notes[index], by_question.get(new.questions[index])
        if match is None and note.id in unpinned:
            match = by_place.get(place)
        if match is not None and match in gone:
            del gone[match]
            was = old.ids[match]
            message = (
                f"this card has a new id, and `{was}` is gone; if they are one card, learners get"
                " a second note without its history"
            )
            hint = f"in that case, change its id from `{note.id}` back to `{was}`"
            yield Diagnostic("lost-id", note.span, message, hint, "warning")


def _strangers(roll: Roll, kept: set[str]) -> Iterator[tuple[int, tuple[str, str, int]]]:
    """Each card that only one side has, with its place: how far after which card of its deck."""
    anchors: dict[str, tuple[str, int]] = {}
    for index, (card, deck) in enumerate(zip(roll.ids, roll.decks, strict=True)):
        if card in kept:
            anchors[deck] = card, 0
        else:
            anchor, distance = anchors.get(deck, ("", 0))
            anchors[deck] = anchor, distance + 1
            yield index, (deck, anchor, distance)
