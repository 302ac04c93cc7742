"""An import from start to end: read, write a draft, mend it until it builds, and move it in."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, UsageError
from proofdeck.importers import writer
from proofdeck.importers.cards import Card, Harvest
from proofdeck.importers.draft import SET_ASIDE_FILE, Draft
from proofdeck.importers.macros import gather_macros
from proofdeck.importers.media import MediaFolder
from proofdeck.importers.sources import read_source
from proofdeck.importers.text_file import Options
from proofdeck.model import Deck
from proofdeck.world import World


class Report(NamedTuple):
    harvest: Harvest
    forms: list[str]
    source_notes: int
    deck: Deck  # as the new project builds
    spots: list[Diagnostic]  # in the new project
    files: list[str]
    macros: int


def import_deck(
    source: Path, target: Path, options: Options, world_at: Callable[[Path], World]
) -> Report:
    """Nothing reaches `target` until the whole project is known to build."""
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file; name a folder for the project")
    _refuse_to_overwrite(target, [CONFIG_FILE])
    with tempfile.TemporaryDirectory(prefix="proofdeck-") as folder:
        root = Path(folder).resolve()
        harvest, forms = read_source(source, MediaFolder(root / "media"), options)
        _drop_repeated_notes(harvest)
        source_notes = len(harvest.cards) - harvest.split_off + harvest.skipped.total()
        macros = gather_macros(harvest)
        name = writer.top_name(harvest)
        if len({card.deck[:1] for card in harvest.cards}) > 1 and source.is_file():
            harvest.guesses.append(f"a project has one top deck, so all decks are under {name!r}")
        files = writer.lay_out(harvest, name)
        draft = Draft(world_at(root), writer.deck_toml(name, files, macros), files)
        deck = draft.mend_until_it_builds()
        written = _move_in(root, target)
    harvest.skipped[f"set aside in {SET_ASIDE_FILE}"] += len(harvest.cards) - len(deck.notes)
    return Report(harvest, forms, source_notes, deck, draft.spots(deck), written, len(macros))


def _drop_repeated_notes(harvest: Harvest) -> None:
    """A folder may hold one deck twice, as a package and as a text export."""
    first_of: dict[str, Card] = {}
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
