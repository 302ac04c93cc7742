"""What plain imports leave to go by, before a first merge has made a ledger.

An import keeps a package's ids. Those of its notes are consecutive, and those of its cards count up
to the second of its latest change.
"""

from collections.abc import Container, Iterator, Mapping
from itertools import groupby

from .holdings import HeldNote
from .package import PackedNote

_LARGEST_GAP = 100  # between the ids of one package's cards, where some were deleted


def package_times(notes: list[HeldNote]) -> tuple[dict[str, int], dict[int, int]]:
    """The time of the package that brought each note, by its GUID, and each card, by its id."""
    times: dict[int, int] = {}
    previous = time = 0
    for card in sorted((card.id for note in notes for card in note.cards), reverse=True):
        if not time or previous - card > _LARGEST_GAP:
            time = card // 1000 + 1
        times[card], previous = time, card
    return {one.guid: times[min(one.cards).id] for one in notes if one.cards}, times


def deleted_notes(
    notes: list[PackedNote],
    held: Mapping[str, HeldNote],
    times: Mapping[str, int],
    graves: Container[int],
) -> Iterator[PackedNote]:
    """Those that are old enough to have come with their neighbours, and left a gap in their ids.

    At either end of the deck, only Anki's list of deletions since the last sync shows the gap.
    """
    runs = [list(run) for _, run in groupby(notes, lambda note: note.guid in times)]
    for index, run in enumerate(runs):
        if run[0].guid in times or len(runs) == 1:
            continue
        before = held[runs[index - 1][-1].guid] if index else None
        after = held[runs[index + 1][0].guid] if index + 1 < len(runs) else None
        packed_at = min(times[one.guid] for one in (before, after) if one)
        old = [note for note in run if note.time <= packed_at and note.guid not in held]
        first = before.id + 1 if before else after.id - len(old) if after else 0
        gap = range(first, first + len(old))
        if gap.stop == after.id if before and after else all(nid in graves for nid in gap):
            yield from old
