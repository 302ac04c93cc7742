"""Works out what the two names on the command line stand for, and reads them."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from proofdeck import git
from proofdeck.apkg.reading import open_package
from proofdeck.config import CONFIG_FILE, config_text
from proofdeck.diagnostics import Diagnostic, InputError, UsageError
from proofdeck.mediatypes import PACKAGE_SUFFIXES
from proofdeck.project import Project, find_root, is_card_file, open_project
from proofdeck.project.folders import is_within
from proofdeck.review.diff.revisions import copy_project, find_revision
from proofdeck.review.diff.scripts import from_format_1
from proofdeck.review.diff.versions import WORKING_TREE, Version, from_package, from_project
from proofdeck.world import World

_NO_ID = "unsaved"


class ReleaseDays(NamedTuple):
    old: date | None  # if unknown, that of its commit
    new: date


@contextmanager
def open_sides(
    old_name: str,
    new_name: str | None,
    make_world: Callable[[Path], World],
    days: ReleaseDays | None = None,
) -> Iterator[tuple[Version, Version]]:
    """The old and the new version, whose files can be read until the block ends.

    With `days`, each holds only what students could see of it.
    """
    if "" in (old_name, new_name):  # as from a shell variable that is not set
        raise UsageError("one side's name is empty; name a git revision, a folder or an .apkg")
    with ExitStack() as stack:
        reader = _Reader(stack, make_world, [old_name, new_name] if new_name else [old_name])
        new = reader.read(new_name, None, days and days.new)
        old = reader.read(old_name, new, days and (days.old or reader.day_of(old_name)))
        if days:  # a card that is held back again stays with students as it was
            old = old._replace(notes=[one for one in old.notes if one.guid not in new.unreleased])
        old, new = _comparable(old, new), _comparable(new, old)
        yield _narrowed(old, new, reader.scopes) if reader.scopes else (old, new)


def _comparable(side: Version, other: Version) -> Version:
    if side.root or not other.root:
        return side
    scripts = {name: from_format_1(script, other.root) for name, script in side.scripts.items()}
    return side._replace(scripts=scripts)


class _Reader:
    def __init__(
        self, stack: ExitStack, make_world: Callable[[Path], World], names: list[str]
    ) -> None:
        self._stack = stack
        self._make_world = make_world
        self._home = _home(names)
        roots = [find_root(Path(name).resolve()) for name in names if _is_source(name)]
        # Two folders of one project, or of none, are two versions and not parts of a whole.
        self._parts_are_versions = len(roots) == 2 and roots[0] == roots[1]
        self._trees = {name: self._tree(name) for name in names}
        self.scopes: set[str] = set()
        self._day: date | None = None  # of the side that is being read

    def _tree(self, name: str) -> str | None:
        """None for a name that is a path."""
        tree = find_revision(self._home, name) if name.strip("./") else None
        if tree and Path(name).exists():
            raise UsageError(
                f"`{name}` is both a path and a git revision; write ./{name} or {name}~0"
            )
        if not (tree or Path(name).exists()):
            raise UsageError(f"`{name}` is no folder, package or git revision: {self._why(name)}")
        return tree

    def _why(self, name: str) -> str:
        shallow = git.run(self._home, "rev-parse", "--is-shallow-repository")
        if name.lower().endswith(PACKAGE_SUFFIXES):
            return "there is no such file"
        if shallow is None:
            return f"{self._home} is not in a git repository, or git is not installed"
        if ".." in name and not name.startswith("."):
            return "name the two sides apart, as in `proofdeck diff main HEAD`"
        if find_revision(self._home, f"origin/{name}"):
            return f"did you mean `origin/{name}`?"
        if shallow.strip() == b"true":
            return "this clone is shallow, so try `git fetch --unshallow`"
        return "`git log --oneline --decorate` lists the revisions"

    def day_of(self, name: str) -> date:
        asked = ("log", "-1", "--format=%ct", "--end-of-options", name, "--")
        time = git.run(self._home, *asked) if self._trees[name] else None
        return min(date.today(), date.fromtimestamp(int(time))) if time else date.today()

    def read(self, name: str | None, newer: Version | None, day: date | None) -> Version:
        self._day = day
        if name and (tree := self._trees[name]):
            return self._from_revision(name, tree, newer)
        if name and not _is_source(name):
            return from_package(name, self._stack.enter_context(open_package(Path(name))))
        try:
            project = open_project(Path(name) if name else find_root(Path.cwd()))
        except InputError as error:
            if not (name and newer and Path(name, CONFIG_FILE).is_file()):
                raise
            copy = self._scratch()
            hidden = shutil.ignore_patterns(".*")
            shutil.copytree(name, copy, symlinks=True, ignore=hidden, dirs_exist_ok=True)
            return self._with_newer_settings(name, copy, newer, error, [])
        if project.scope:
            project = self._widened(project)
        return self._compile(name or WORKING_TREE, project, newer)

    def _widened(self, part: Project) -> Project:
        """The rest is read too, or a card that moved out of the part would seem removed."""
        needs_rest = part.has_config or any(self._trees.values())
        project = open_project(part.root) if needs_rest and not self._parts_are_versions else part
        if not any(is_within(file, {part.scope}) for file in project.files):
            raise UsageError(
                f"{part.scope} holds none of the cards of the project in {part.root}; "
                f"to be compared, a copy of a deck needs its own {CONFIG_FILE}"
            )
        if project is not part:
            self.scopes.add(part.scope)
        return project

    def _from_revision(self, name: str, tree: str, newer: Version | None) -> Version:
        copy = self._scratch()
        problems = copy_project(self._home, tree, copy, newer and newer.deck_id)
        name = name.removesuffix("~0")
        if not os.path.lexists(copy / CONFIG_FILE):  # or one above the copy would be taken for it
            deck = (newer.deck_id or _NO_ID, newer.name) if newer else (_NO_ID, copy.name)
            (copy / CONFIG_FILE).write_text(config_text(*deck), encoding="utf-8")
        try:
            project = open_project(copy)
        except InputError as error:
            return self._with_newer_settings(name, copy, newer, error, problems)
        return self._compile(name, project._replace(problems=project.problems + problems), newer)

    def _with_newer_settings(
        self,
        label: str,
        copy: Path,
        newer: Version | None,
        error: InputError,
        problems: list[Diagnostic],
    ) -> Version:
        """A broken deck.toml on the old side need not stop the cards from being compared."""
        if not (newer and newer.root and (newer.root / CONFIG_FILE).is_file()):
            raise InputError(
                *(
                    fault._replace(message=f"in {label}: {fault.message}")
                    for fault in error.diagnostics
                )
            )
        with suppress(FileNotFoundError):
            (copy / CONFIG_FILE).unlink()  # which may be a link
        shutil.copyfile(newer.root / CONFIG_FILE, copy / CONFIG_FILE)
        project = open_project(copy)
        problems = [*project.problems, *problems, *error.diagnostics]
        return self._compile(label, project._replace(problems=problems), newer)

    def _compile(self, label: str, project: Project, newer: Version | None) -> Version:
        if newer and not project.has_config:  # its folder's name says nothing about the deck
            config = project.config._replace(id=newer.deck_id or project.config.id, name=newer.name)
            project = project._replace(config=config)
        return from_project(label, project, self._make_world(project.root), self._day)

    def _scratch(self) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="proofdeck-", ignore_cleanup_errors=True)
        copy = Path(self._stack.enter_context(folder)).resolve() / self._home.name
        copy.mkdir(exist_ok=True)
        return copy


def _home(names: list[str]) -> Path:
    """The project that a revision is of: NEW, else the current one, else OLD; if it is in git."""
    old, new = (Path(name).resolve() if _is_source(name) else None for name in (*names, "")[:2])
    places = filter(None, (new, find_root(Path.cwd()), old, Path.cwd()))
    roots = [find_root(place) or (place if place.is_dir() else place.parent) for place in places]
    return next((root for root in roots if git.run(root, "rev-parse", "--git-dir")), roots[0])


def _is_source(name: str) -> bool:
    path = Path(name)
    is_package = path.is_file() and path.suffix.lower() in PACKAGE_SUFFIXES
    return bool(name) and path.exists() and not is_package


def _narrowed(old: Version, new: Version, scopes: set[str]) -> tuple[Version, Version]:
    """Keeps the cards that either side has within `scopes`."""
    inside = [note for note in old.notes + new.notes if is_within(note.path, scopes)]
    ids, decks = {note.id for note in inside}, {note.deck for note in inside}

    def narrow(side: Version) -> Version:
        return side._replace(
            notes=[note for note in side.notes if note.id in ids],
            errors=[
                error
                for error in side.errors
                if is_within(path := error.diagnostic.span.path, scopes) or not is_card_file(path)
            ],
            descriptions={deck: text for deck, text in side.descriptions.items() if deck in decks},
        )

    return narrow(old), narrow(new)._replace(
        label=f"{new.label} (only {', '.join(sorted(scopes))})"
    )
