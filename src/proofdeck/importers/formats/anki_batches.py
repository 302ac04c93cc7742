"""Converts many Anki notes, on all cores where they are enough to repay that."""

import re
from collections import Counter
from functools import cache, partial

from proofdeck.apkg.reading import Note, NoteType
from proofdeck.importers.formats.anki_notes import cards_of
from proofdeck.importers.harvest import Harvest, ImportedCard
from proofdeck.importers.markup.anki_syntax import formulas_in
from proofdeck.importers.media import FindMedia, MediaFolder
from proofdeck.importers.text_file import Reading, TextFile
from proofdeck.workers import Stopped, core_count, run_in_workers

_BATCH = 500
_WORTH_WORKERS = 2_000  # notes
_MEDIA = re.compile(r"src\s*=|\[sound:|<svg", re.IGNORECASE)


def cards_of_all(notes: list[Note], harvest: Harvest, find_media: FindMedia) -> list[ImportedCard]:
    every = []
    converted = _converted_by_workers(harvest, notes)
    for index, note in enumerate(notes):
        cards = converted.get(index) or cards_of(note, harvest, find_media)
        every += cards
        harvest.split_off += len(cards[1:])
        harvest.skipped["empty"] += not cards
    for note_type in dict.fromkeys(note.note_type for note in notes):
        harvest.preambles.append(note_type.latex_preamble)
        for template in note_type.templates:
            harvest.preambles += formulas_in(template.front + template.back)
    return every


def reading_of(notes: list[Note], file: TextFile, harvest: Harvest) -> Reading:
    """Each note is compared with its cards by itself, so the file's text need not be."""
    return Reading(cards_of_all(notes, harvest, file.finder()), source="")


def _converted_by_workers(harvest: Harvest, notes: list[Note]) -> dict[int, list[ImportedCard]]:
    """By index. Notes with media are left out, since one process must name all the files."""
    if len(notes) < _WORTH_WORKERS or core_count() == 1:
        return {}
    plain = [(index, note) for index, note in enumerate(notes) if not _has_media(note)]
    batches = [plain[start : start + _BATCH] for start in range(0, len(plain), _BATCH)]
    converted: dict[int, list[ImportedCard]] = {}
    results = dict(run_in_workers(partial(_convert, harvest.media), batches))
    for number in sorted(results):
        if not isinstance(result := results[number], Stopped):
            converted |= result[0]
            harvest.left_behind += result[1]
    return converted


def _convert(
    media: MediaFolder, batch: list[tuple[int, Note]]
) -> tuple[dict[int, list[ImportedCard]], Counter[str]]:
    harvest = Harvest(media, "")
    cards = {index: cards_of(note, harvest, lambda _: None) for index, note in batch}
    return cards, harvest.left_behind


def _has_media(note: Note) -> bool:
    return any(map(_MEDIA.search, note.fields)) or _templates_have_media(note.note_type)


@cache
def _templates_have_media(note_type: NoteType) -> bool:
    return any(_MEDIA.search(one.front + one.back) for one in note_type.templates)
