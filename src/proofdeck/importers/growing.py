"""An import into a project that exists: only cards that it lacks are added, in new files."""

import shutil
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER
from proofdeck.diagnostics import Diagnostic, InputError, UsageError
from proofdeck.files import decode
from proofdeck.importers import writer
from proofdeck.importers.draft import SET_ASIDE_FILE, Draft
from proofdeck.importers.harvest import Harvest, ImportedCard, deck_path
from proofdeck.importers.macros import expand_macros
from proofdeck.model import Deck, Note
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project, open_project, read_source
from proofdeck.tex.macros import from_config
from proofdeck.world import World

# With any other error a card may be unread, and would be added a second time.
_HIDE_NO_CARD = ("no-cards", "refuted", "scripts-not-allowed", "undecided", "missing-media")


class Existing(NamedTuple):
    project: Project
    deck: Deck


_Pair = tuple[ImportedCard, Note]  # with the note that it builds to


def existing_project(target: Path, world_at: Callable[[Path], World]) -> Existing | None:
    if not ((target / CONFIG_FILE).exists() or (target / CONFIG_FILE).is_symlink()):
        return None
    project = open_project(target) if (target / CONTENT_FOLDER).is_dir() else None
    if not project or not project.has_config or set(project.config.cards) - {CONTENT_FOLDER}:
        raise UsageError(
            f"{target} has a {CONFIG_FILE}, but its cards are not all of {CONTENT_FOLDER}/, where"
            " an import adds its own; name a new folder with -o"
        )
    unchecked = project._replace(config=project.config._replace(check=False))
    deck = compile_deck(unchecked, world_at(project.root))
    errors = [one for one in deck.diagnostics if one.severity == "error"]
    if errors := [one for one in errors if one.code not in _HIDE_NO_CARD]:
        raise InputError(*errors, root=project.root)
    return Existing(project, deck)


def add_to(
    existing: Existing, harvest: Harvest, macros: dict[str, str], world: World
) -> tuple[list[Note], list[Diagnostic]]:
    """Leaves only the new files in the world's root, and only the new cards in the harvest."""
    project, root = existing.project, world.root
    differences = _take_out_known(existing, harvest, macros, world)
    own_macros = {name: from_config(name, body) for name, body in macros.items()}
    lacking = dict(own_macros.items() - project.config.macros.items())
    for card in harvest.cards if lacking else ():
        expand_macros(card, lacking)
    notes, spots, media = [], [], set[str]()
    if harvest.cards:
        files = writer.lay_out(harvest, project.config.name, existing.deck.notes, project.files)
        draft = Draft(world, decode(read_source(project.root, CONFIG_FILE), CONFIG_FILE), files)
        deck = draft.mend_until_it_builds()
        notes, spots = deck.notes, draft.spots(deck)
        media = {path for one in chain(*deck.note_media.values()) for path in one.inputs}
    for file in [root / CONFIG_FILE, *root.glob("media/*")]:
        path = file.relative_to(root).as_posix()
        if path not in media or (project.root / path).exists():
            file.unlink()
    return notes, differences + spots


def _take_out_known(
    existing: Existing, harvest: Harvest, macros: dict[str, str], world: World
) -> list[Diagnostic]:
    """Cards are compared as they build, so a trial import comes first."""
    trial = replace(harvest, cards=deepcopy(harvest.cards))
    draft = Draft.of_new_project(trial, macros, world)
    built = draft.cards(draft.mend_until_it_builds(checked=False))
    shutil.rmtree(world.root / CONTENT_FOLDER)
    (world.root / SET_ASIDE_FILE).unlink(missing_ok=True)

    pairs = _matches(built, existing.deck.notes)
    known = {ours.id for ours, _ in pairs}
    homes = {
        ours.deck: theirs.deck for ours, theirs in pairs
    }  # new cards join their old neighbours
    notes = {id(card): note for card, note in built}
    new = []
    for card, copy in zip(harvest.cards, trial.cards, strict=True):
        if note := notes.get(id(copy)):
            card.deck = deck_path(homes.get(note.deck, note.deck))
        if not (note and note.id in known):
            new.append(card)
    harvest.cards, harvest.descriptions = new, {} if pairs else harvest.descriptions
    harvest.skipped["in the project already"] += len(pairs)
    message = "the source has this card with another text; the project's is kept"
    hint = "if the source is right, make the change here"
    return [
        Diagnostic("differs", theirs.span, message, hint, "warning")
        for ours, theirs in pairs
        if _texts(ours) != _texts(theirs)
    ]


def _matches(source: list[_Pair], project: list[Note]) -> list[tuple[Note, Note]]:
    """Each of the project's notes stands for one card of the source at most."""
    matcher = _Matcher(source, project)
    matcher.pair(attrgetter("guid"), only=lambda card: bool(card.guid))
    matcher.pair(_texts)
    # An id that the source did not give is made from the text as it was first imported.
    matcher.pair(attrgetter("id"), only=lambda card: not card.id)
    sure = list(matcher.pairs)
    matcher.pair(attrgetter("front"))
    matcher.pair(attrgetter("id", "back"), only=lambda card: bool(card.id))
    # Two tables may share questions or numbers, so these count only in one that was seen before.
    return matcher.pairs if 2 * len(sure) >= len(matcher.pairs) else sure


def _texts(note: Note) -> tuple[str, ...]:
    return *note.sides, note.field("Extra")


class _Matcher:
    def __init__(self, source: list[_Pair], project: list[Note]) -> None:
        self._source, self._project = source, project  # what is left of each
        self.pairs: list[tuple[Note, Note]] = []

    def pair(
        self, key: Callable[[Note], Hashable], only: Callable[[ImportedCard], bool] = bool
    ) -> None:
        waiting: dict[Hashable, deque[Note]] = defaultdict(deque)
        for note in self._project:
            waiting[key(note)].append(note)
        left = []
        for card, note in self._source:
            if only(card) and waiting.get(key(note)):
                self.pairs.append((note, waiting[key(note)].popleft()))
            else:
                left.append((card, note))
        self._source, self._project = left, [note for notes in waiting.values() for note in notes]
