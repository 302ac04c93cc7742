"""An import from start to end: read, write a draft, mend it until it builds, and move it in."""

import shutil
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.importers import mending, writer
from proofdeck.importers.cards import Card, Harvest
from proofdeck.importers.macros import gather_macros
from proofdeck.importers.media import MediaFolder
from proofdeck.importers.sources import read_source
from proofdeck.importers.text_file import Options
from proofdeck.importers.writer import CardFile, Entry
from proofdeck.model import Deck, Note
from proofdeck.pipeline import compile_deck
from proofdeck.project import open_project
from proofdeck.world import World

SET_ASIDE_FILE = "not-imported.txt"

_SPOT_ROUNDS = 4  # mending one fault of a card may uncover the next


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
        draft = Path(folder).resolve()
        harvest, forms = read_source(source, MediaFolder(draft / "media"), options)
        _drop_repeated_notes(harvest)
        source_notes = len(harvest.cards) - harvest.split_off + harvest.skipped.total()
        macros = gather_macros(harvest)
        name = writer.top_name(harvest)
        files = writer.lay_out(harvest, name)
        _write(draft / CONFIG_FILE, writer.deck_toml(name, files, macros))
        deck, spots = _mend_until_it_builds(files, harvest, world_at(draft))
        written = _move_in(draft, target)
    return Report(harvest, forms, source_notes, deck, spots, written, len(macros))


def _drop_repeated_notes(harvest: Harvest) -> None:
    """A folder may hold one deck twice, as a package and as a text export."""
    first_of: dict[str, Card] = {}
    kept = []
    for card in harvest.cards:
        first = first_of.setdefault(card.guid, card) if card.guid else card
        if first is not card and first.question == card.question:
            harvest.skipped["repeated"] += 1
        else:
            kept.append(card)
    harvest.cards = kept


def _mend_until_it_builds(
    files: list[CardFile], harvest: Harvest, world: World
) -> tuple[Deck, list[Diagnostic]]:
    rounds: Counter[int] = Counter()  # by the entry's identity
    set_aside: list[Diagnostic] = []
    changed = files
    while True:
        for file in changed:
            _write(world.root / file.path, file.text())
        deck = compile_deck(open_project(world.root), world)
        errors: dict[str, list[Diagnostic]] = {}
        for error in deck.diagnostics + [_false_start(note) for note in deck.unpinned]:
            if error.severity == "error":
                errors.setdefault(error.span.path, []).append(error)
        if not errors:
            break
        changed = [file for file in files if file.path in errors]
        faulty = [
            (file, *fault) for file in changed for fault in _by_entry(file, errors[file.path])
        ]
        if not faulty:
            raise InputError(*set_aside, *deck.diagnostics)
        for file, line, entry, faults in faulty:
            attempt = rounds[id(entry)]
            if attempt < _SPOT_ROUNDS and not mending.mend_spots(entry, line, faults):
                attempt = _SPOT_ROUNDS
            if attempt in (_SPOT_ROUNDS, _SPOT_ROUNDS + 1):
                mending.show_as_source(entry, faults[0], keep_blanks=attempt == _SPOT_ROUNDS)
            elif attempt > _SPOT_ROUNDS:
                file.entries.remove(entry)
                harvest.skipped[f"set aside in {SET_ASIDE_FILE}"] += entry.card is not None
                set_aside.append(_set_aside(entry, faults[0], world.root))
            rounds[id(entry)] = attempt + 1
    spots = [spot for file in files for spot in _remarks(file)] + deck.diagnostics
    return deck, sorted(spots, key=lambda spot: spot.span) + set_aside


def _false_start(note: Note) -> Diagnostic:
    """Every card is written with its id, so one without is a line of some other card's text."""
    return Diagnostic("not-a-card", note.span, "a line of this text would start a card")


def _by_entry(
    file: CardFile, errors: list[Diagnostic]
) -> list[tuple[int, Entry, list[Diagnostic]]]:
    """Each faulty entry, with its first line and its errors."""
    entries = list(file.lines())
    starts = [line for line, _ in entries]
    faults: dict[int, list[Diagnostic]] = {}
    for error in errors:
        if index := bisect_right(starts, error.span.line):
            faults.setdefault(index - 1, []).append(error)
        if error.code in ("unclosed-code", "unclosed-comment"):
            break  # it has swallowed other cards, whose errors mean nothing yet
    return [(*entries[index], found) for index, found in faults.items()]


def _set_aside(entry: Entry, error: Diagnostic, root: Path) -> Diagnostic:
    path = root / SET_ASIDE_FILE
    line = path.read_bytes().count(b"\n") + 1 if path.exists() else 1
    with path.open("ab") as file:
        file.write(f"{entry.text}\n\n".encode())
    message = f"{error.message}, so it is kept here and is not in the deck"
    return Diagnostic(error.code, Span(SET_ASIDE_FILE, line), message, error.hint, "warning")


def _remarks(file: CardFile) -> list[Diagnostic]:
    spots = []
    for line, entry in file.lines():
        for code, message, excerpt, hint in dict.fromkeys(entry.remarks):
            span = Span(file.path, line).advanced(entry.text, max(0, entry.text.find(excerpt)))
            spots.append(Diagnostic(code, span, message, hint, "warning"))
    return spots


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))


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
