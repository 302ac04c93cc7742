"""Reasons to ask before a plan is applied."""

from .base import checksum, tag_checksum
from .decks import top_down
from .holdings import HeldNote
from .ledger import Ledger, note_key
from .plan import Pair, Plan

_FEWEST_TO_COMPARE = 3


def has_same_name(plan: Plan, ledger: Ledger, held: list[HeldNote]) -> bool:
    """Whether the notes that are held came in a deck of the package's name."""
    if ledger.name:
        return plan.package.name == ledger.name
    packed_in = top_down(note.base.deck for note in held if note.base)
    return plan.package.name in (packed_in or plan.decks.names.values())


def is_another_deck(plan: Plan, pairs: list[Pair], absent: int, is_same_name: bool) -> bool:
    """A renamed deck keeps most of its cards, and an updated one at least some."""
    if is_same_name:
        return bool(plan.package.is_whole and not pairs and absent >= _FEWEST_TO_COMPARE)
    compared = len(pairs) + (absent if plan.package.is_whole or not pairs else 0)
    return 2 * sum(map(_is_same_card, pairs)) < compared


def _is_same_card(pair: Pair) -> bool:
    """Its question or its answer is as it was."""
    theirs = pair.held.layout.ours(pair.held.fields)
    sides = zip(pair.note.fields[:2], pair.base.fields, theirs, strict=False)
    is_as_dated = pair.base.time == pair.note.time
    return is_as_dated or any(
        ours and checksum(ours) in (was, checksum(text)) for ours, was, text in sides
    )


def is_older(plan: Plan, ledger: Ledger, held: list[HeldNote], pairs: list[Pair]) -> bool:
    edited = {edit.id for edit in plan.edits}
    changed = [pair for pair in pairs if pair.held.id in edited]
    steps = [note.time - base.time for _, note, base in changed if base.time]
    latest = max([ledger.release, *(note.base.time for note in held if note.base)])
    if not (
        plan.package.release < latest
        or (steps and min(steps) < 0 and max(steps) <= 0)
        or any(_seems_imported_since(pair.held, plan, ledger) for pair in changed)
    ):
        return False
    alters_notes = plan.corrections or plan.retagged or plan.moves or plan.retired or plan.restored
    alters_deck = plan.added or plan.decks.renames or plan.descriptions or plan.redrawn
    alters_look = plan.has_new_style or plan.pace
    # The parts of a deck may be taken in any order, so long as they only add.
    return bool(alters_notes or alters_look or (alters_deck and plan.package.is_whole))


def _seems_imported_since(note: HeldNote, plan: Plan, ledger: Ledger) -> bool:
    """Where both are of format 2, only Anki's own time can tell, which any change renews."""
    if not note.base or note.base.time or any(plan.package.sources[:1]):
        return False
    if note_key(note.guid) in ledger.delivered and plan.package.release > ledger.release:
        return False
    fields = tuple(map(checksum, note.layout.ours(note.fields)[:-1]))
    held = fields, frozenset(map(tag_checksum, note.tags))
    return note.time > plan.package.release and held == (note.base.fields, note.base.tags)
