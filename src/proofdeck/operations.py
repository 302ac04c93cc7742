"""A whole check and a whole build, for the command line, Python and the editor. Nothing prints."""

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from proofdeck import publishing
from proofdeck.apkg.writing import preparing
from proofdeck.cache import Cache
from proofdeck.config import Config
from proofdeck.diagnostics import Diagnostic, InputError, UsageError, has_errors
from proofdeck.merge.package import Package
from proofdeck.model import Deck
from proofdeck.notes import lints
from proofdeck.notes.compiled import Compiled
from proofdeck.pipeline import compile_deck, in_source_order, released
from proofdeck.project import Project, find_root, is_card_file, open_project
from proofdeck.updates.dating import Order, history_faults
from proofdeck.world import World

_ATTEMPTS = 3

WorldAt = Callable[[Path], World]


class Check(NamedTuple):
    root: Path | None
    deck: Deck | None  # None if the project could not be opened
    problems: list[Diagnostic]


class Build(NamedTuple):
    project: Project
    deck: Deck
    target: Path
    problems: list[Diagnostic]
    basis: str  # of the notes' times

    def lines_after_pinning(self) -> Callable[[str, int], int]:
        """Each id that was written above a place has moved it down a line."""
        pinned = sorted((note.path, note.line) for note in self.deck.unpinned)
        return lambda path, line: (
            line + bisect_left(pinned, (path, line)) - bisect_left(pinned, (path, 0))
        )


def quiet_world(root: Path, allow_scripts: bool = False) -> World:
    return World(root, Cache.of_user(), allow_scripts)


def project_around(place: Path | None) -> Project:
    """The whole project that a path belongs to, saved or not; or else one with no files."""
    if root := place and find_root(place):
        return open_project(root)
    folder = place or Path.cwd()
    folder = folder if folder.is_dir() else folder.parent
    return Project(folder, Config("unsaved", "Deck", None, {}), [], [], (), False, [])


def with_only(project: Project, path: str, others: Sequence[str] = ()) -> Project:
    return project._replace(files=[path], other_files=list(others), scopes=(path,), problems=[])


def check_paths(
    paths: Sequence[Path], world_at: WorldAt, *, survey: bool = False, frozen: bool = False
) -> Check:
    try:
        project = open_project(*paths)
    except InputError as error:
        return Check(error.root, None, list(error.diagnostics))
    return check_project(project, world_at(project.root), survey=survey, frozen=frozen)


def check_text(
    data: bytes,
    name: str,
    place: Path | None,
    world_at: WorldAt,
    *,
    survey: bool = False,
    frozen: bool = False,
) -> Check:
    """As the only file of the project around `place`, at its root."""
    from proofdeck.notes.compiling import compile_outline, outline_of

    try:
        project = with_only(project_around(place), name)
    except InputError as error:
        return Check(error.root, None, list(error.diagnostics))
    unsaved = compile_outline(outline_of(data, name, project.config), survey)
    return check_project(project, world_at(project.root), unsaved, frozen=frozen)


def check_project(
    project: Project,
    world: World,
    unsaved: Compiled | None = None,
    *,
    survey: bool = False,
    frozen: bool = False,
) -> Check:
    deck = compile_deck(project, world, survey=survey, unsaved=unsaved)
    problems = (
        deck.diagnostics + lints.duplicate_questions(deck) + lints.unused_media(deck, project)
    )
    problems += publishing.frozen_faults(project, deck) if frozen else []
    return Check(project.root, deck, in_source_order(problems, project))


def build_paths(
    paths: Sequence[Path],
    world_at: WorldAt,
    output: str | None = None,
    *,
    frozen: bool = False,
    since: Package | None = None,
    trial: str | None = None,
    day: date | None = None,
) -> Build:
    """Raises InputError if the project cannot be opened."""
    for _ in range(_ATTEMPTS):
        project = open_project(*paths)
        if not project.has_config:
            project = publishing.with_new_id(project)
        target = _target(output, publishing.default_package(project, trial), project.root)
        order = Order(target, frozen, since, trial)
        build = _build(project, world_at(project.root), order, day or date.today())
        # An editor or another build has saved a source meanwhile.
        if all(problem.code != "changed" for problem in build.problems):
            break
    return build


def _build(project: Project, world: World, order: Order, day: date) -> Build:
    with preparing(world.cache):
        deck = released(compile_deck(project, world), day)
    problems = history_faults(project, order) + deck.diagnostics
    problems += publishing.frozen_faults(project, deck) if order.frozen else []
    if has_errors(problems):
        return Build(project, deck, order.target, problems, "")
    try:
        dating = publishing.publish(deck, project, world, order, int(time.time()))
    except InputError as error:
        return Build(project, deck, order.target, [*problems, *error.diagnostics], "")
    return Build(project, deck, order.target, problems + dating.warnings, dating.basis)


def _target(output: str | None, default: Path, root: Path) -> Path:
    if not output:
        if not Path(os.path.realpath(default)).is_relative_to(root):
            raise UsageError(f"{default} leads out of the project; name the package with -o")
        return default
    named = Path(output)
    if named.is_dir() or output.endswith(("/", os.sep)):
        return named.absolute() / default.name
    # A slip such as `-o cards.md` must not replace a source.
    if named.suffix.lower() != ".apkg" and (named.exists() or is_card_file(named.name)):
        raise UsageError(f"{named} is no name for a package; end it in .apkg")
    if publishing.is_taken_for_a_collection(named.name):
        raise UsageError(f"Anki would replace a whole collection with {named}; choose another name")
    return named.absolute()
