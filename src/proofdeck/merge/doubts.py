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
    return any(ours and checksum(ours) in (was, checksum(text)) for ours, was, text in sides)


def is_older(plan: Plan, ledger: Ledger, held: list[HeldNote]) -> bool:
    edited = {edit.id for edit in plan.edits}
    imported = (one for one in held if one.id in edited and _is_as_imported(one, ledger))
    if plan.package.release >= max([ledger.release, *(note.time for note in imported)]):
        return False
    alters_notes = plan.corrections or plan.retagged or plan.moves or plan.retired or plan.restored
    alters_deck = plan.added or plan.decks.renames or plan.descriptions
    # The parts of a deck may be taken in any order, so long as they only add.
    return bool(alters_notes or (alters_deck and plan.package.is_whole))


def _is_as_imported(note: HeldNote, ledger: Ledger) -> bool:
    """Neither a merge nor the learner has changed it, so it still has its package's time."""
    if not note.base or note_key(note.guid) in ledger.delivered:
        return False
    fields = tuple(map(checksum, note.layout.ours(note.fields)[:-1]))
    return (fields, frozenset(map(tag_checksum, note.tags))) == (note.base.fields, note.base.tags)
