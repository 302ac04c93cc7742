"""An import from start to end: read, write a draft, mend it until it builds, and move it in."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, UsageError
from proofdeck.importers import growing, writer
from proofdeck.importers.draft import SET_ASIDE_FILE, Draft
from proofdeck.importers.harvest import Harvest, ImportedCard
from proofdeck.importers.macros import gather_macros
from proofdeck.importers.media import MediaFolder
from proofdeck.importers.sources import read_source
from proofdeck.importers.text_file import Options
from proofdeck.model import Note
from proofdeck.world import World


class Report(NamedTuple):
    harvest: Harvest
    name: str  # of the project
    source_notes: int
    notes: list[Note]  # those that were written
    spots: list[Diagnostic]  # in the project
    files: list[str]
    macros: int


def import_deck(
    source: Path, target: Path, options: Options, world_at: Callable[[Path], World]
) -> Report:
    """Nothing reaches `target` until all that is new in it is known to build."""
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file; name a folder for the project")
    existing = growing.existing_project(target, world_at)
    with tempfile.TemporaryDirectory(prefix="proofdeck-") as folder:
        root = Path(folder).resolve()
        media = MediaFolder(root / "media", target / "media" if existing else None)
        harvest = read_source(source, media, options)
        _drop_repeated_notes(harvest)
        source_notes = len(harvest.cards) - harvest.split_off + harvest.skipped.total()
        macros = gather_macros(harvest)
        name = writer.top_name(harvest)
        if existing:
            notes, spots = growing.add_to(existing, harvest, macros, world_at(root))
            name, macros = existing.project.config.name, {}
        else:
            if len({card.deck[:1] for card in harvest.cards}) > 1 and source.is_file():
                guess = f"a project has one top deck, so all decks are under {name!r}"
                harvest.guesses.append(guess)
            draft = Draft.of_new_project(harvest, macros, world_at(root))
            deck = draft.mend_until_it_builds()
            notes, spots = deck.notes, draft.spots(deck)
        written = _move_in(root, target)
    harvest.skipped[f"set aside in {SET_ASIDE_FILE}"] += len(harvest.cards) - len(notes)
    return Report(harvest, name, source_notes, notes, spots, written, len(macros))


def _drop_repeated_notes(harvest: Harvest) -> None:
    """A folder may hold one deck twice, as a package and as a text export."""
    first_of: dict[str, ImportedCard] = {}
    kept = []
    for card in harvest.cards:
        first = first_of.setdefault(card.guid, card) if card.guid else card
        if first is not card and first.sides[:2] == card.sides[:2]:
            harvest.skipped["repeated"] += 1
        else:
            kept.append(card)
    harvest.cards = kept


def _refuse_to_overwrite(target: Path, paths: list[str]) -> None:
    taken = [path for path in paths if (target / path).exists() or (target / path).is_symlink()]
    if taken:
        more = f" and {len(taken) - 1:,} more of the files to be written" if taken[1:] else ""
        raise UsageError(
            f"{target} already has {taken[0]}{more}; an import overwrites nothing,"
            " so name a new folder with -o"
        )


def _move_in(draft: Path, target: Path) -> list[str]:
    """All of the draft's files, or if that fails, none."""
    paths = sorted(p.relative_to(draft).as_posix() for p in draft.rglob("*") if p.is_file())
    _refuse_to_overwrite(target, paths)
    made: list[Path] = []
    try:
        for path in paths:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            with (draft / path).open("rb") as original, (target / path).open("xb") as copy:
                made.append(target / path)
                shutil.copyfileobj(original, copy)
    except BaseException:
        for file in made:
            file.unlink()
        raise
    return paths
