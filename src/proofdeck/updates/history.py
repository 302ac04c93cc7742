"""Walks the history back, to find the commit that last changed each note.

No script is run, and only the cards whose source differs between two versions are rendered.
"""

import os
import posixpath
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofdeck import git
from proofdeck.config import CONFIG_FILE, Config, read_config
from proofdeck.diagnostics import InputError
from proofdeck.model import Deck, MediaRequest, Note, Progress
from proofdeck.project import Project, is_card_file, read_source
from proofdeck.updates import versions
from proofdeck.updates.commits import WORKING_COPY, Commit, read_history, submodule_of
from proofdeck.updates.figures import is_drawn_by_script, program_digest


class Changes(NamedTuple):
    times: dict[str, int]  # by note id
    uncommitted: int  # the time of a note that differs from its last commit
    last_commit: int
    has_future_commit: bool


class _Version(NamedTuple):
    tree: Mapping[str, str]  # object ids by path
    config: Config

    def file(self, path: str) -> str:
        return self.tree.get(path, "")


def last_changes(
    notes: list[Note], deck: Deck, project: Project, now: int, progress: Progress
) -> Changes | None:
    """None without commits. Raises FileNotFoundError if a partial clone lacks an old file."""
    with ExitStack() as stack:
        blobs = cache(lambda folder: stack.enter_context(git.Blobs(folder)))
        walk = _Walk(notes, deck, project, blobs)
        history = read_history(project.root, walk.paths_in_use(), now)
        if not history:
            return None
        uncommitted = history.commits[0].time
        times = dict.fromkeys(walk.pending, uncommitted)
        tree, config = history.tree, project.config
        for done, commit in enumerate(history.commits, start=1):
            progress("Reading the history", done, len(history.commits) if walk.pending else done)
            if not walk.pending:
                break
            changed, config = walk.step_over(commit, _Version(tree, config))
            times |= dict.fromkeys(changed, commit.time)
            tree |= commit.before
    return Changes(times, uncommitted, history.commits[1].time, history.has_future_commit)


class _Walk:
    """`pending` has the ids of the notes that are the same in every version passed so far."""

    def __init__(
        self, notes: list[Note], deck: Deck, project: Project, blobs: Callable[[Path], git.Blobs]
    ) -> None:
        self.pending = {note.id for note in notes}
        self._root, self._blobs = project.root, blobs
        self._in_file: dict[str, set[str]] = defaultdict(set)  # note ids, by their file
        self._using: dict[str, set[str]] = defaultdict(set)  # by a file that their media need
        self._searching: dict[str, set[str]] = defaultdict(set)  # by what their scripts may glob
        self._inputs: dict[str, set[str]] = defaultdict(set)  # all that a script reads, by its path
        self._drawn_from: set[str] = set()  # all that scripts read
        self._parsed: dict[str, tuple[str, Config, versions.CardSources]] = {}
        for note in notes:
            self._in_file[note.path].add(note.id)
            for medium in deck.note_media.get(note.id, ()):
                for path in medium.inputs:
                    self._using[path].add(note.id)
                    if is_drawn_by_script(medium):
                        self._drawn_from.add(path)
                    if path.endswith(".py"):
                        self._inputs[path].update(medium.inputs)
                    elif is_drawn_by_script(medium):
                        self._searching[_pattern(path)].add(note.id)
        for path in list(self._in_file):
            self._follow_link(path)

    def paths_in_use(self) -> set[str]:
        return {CONFIG_FILE, *self._in_file, *self._using}

    def step_over(self, commit: Commit, new: _Version) -> tuple[set[str], Config]:
        """The notes that the commit changed, and the settings before it."""
        old = self._with(new, commit.before)
        changed = self._changed(commit.before, old, new)
        self.pending -= changed
        # A package may have come from the other line too, with an edit that the merge left out.
        for other in commit.merged:
            after = self._with(new, other.after)
            changed |= self._changed(other.before, self._with(after, other.before), after)
            self.pending -= changed
        return changed, old.config

    def _changed(self, paths: Mapping[str, str], old: _Version, new: _Version) -> set[str]:
        changed: set[str] = set()
        for path in paths:
            if path in self._using and not self._same_file(path, old.file(path), new.file(path)):
                changed |= self._using[path]
            elif self._searching and not new.file(path):
                changed |= self._searching.get(_pattern(path), set())
        files = {path for path in paths if path in self._in_file or _holds_cards(path, old.config)}
        if (old.config.id, old.config.macros) != (new.config.id, new.config.macros):
            files.update(self._in_file)
        ids = {one for path in files for one in self._in_file.get(path, set()) & self.pending}
        if ids and any(map(old.file, files)):
            rewritten = self._rewritten(files, ids, old, new)
            changed = {one for one in changed if one not in rewritten}
            ids = {one for one, differs in rewritten.items() if differs}
        return (changed | ids) & self.pending

    def _rewritten(
        self, files: set[str], ids: set[str], old: _Version, new: _Version
    ) -> dict[str, bool]:
        """For each note whose source differs, whether the note does."""
        news, olds = self._cards(files, new), self._cards(files, old)
        if len(files) > 1:
            for key in news.keys() & olds.keys():
                if news[key][0].path != olds[key][0].path:
                    self._in_file[olds[key][0].path].add(versions.id_of(*olds[key]))
        gone = {versions.id_of(*olds[key]): olds[key] for key in olds.keys() - news.keys()}
        rewritten = {}
        for key in news.keys() - olds.keys():
            if (note_id := versions.id_of(*news[key])) in ids:
                was = gone.get(note_id)
                rewritten[note_id] = not was or not self._same_note(
                    note_id, was, news[key], old, new
                )
                if was:
                    self._in_file[was[0].path].add(note_id)
        return rewritten

    def _same_note(
        self,
        note_id: str,
        was: versions.CardSource,
        is_now: versions.CardSource,
        old: _Version,
        new: _Version,
    ) -> bool:
        before, after = versions.rendered(*was), versions.rendered(*is_now)
        if before.content != after.content:
            return False
        for requests in zip(before.media, after.media, strict=True):
            if any(request.kind == "plot" for request in requests):
                if requests[0][:2] != requests[1][:2]:
                    return False
                continue
            for old_path, new_path in self._paired_inputs(*requests):
                if not old.file(old_path) or not self._same_file(
                    new_path, old.file(old_path), new.file(new_path)
                ):
                    return False
                self._using[old_path].add(note_id)
        return True

    def _paired_inputs(self, old: MediaRequest, new: MediaRequest) -> Iterable[tuple[str, str]]:
        others = self._inputs.get(new.source, set()) - {new.source}
        return [(old.source, new.source), *((path, path) for path in others)]

    def _same_file(self, path: str, old: str, new: str) -> bool:
        if old == new or not (old and new):
            return old == new
        was, is_now = self._read(path, old), self._read(path, new)
        # An SVG is packed with one kind of line ending.
        if path in self._drawn_from or path.lower().endswith((".py", ".svg")):
            return program_digest(path, was) == program_digest(path, is_now)
        return was == is_now

    def _cards(self, files: set[str], version: _Version) -> versions.CardSources:
        cards: versions.CardSources = {}
        for path in sorted(files):
            if object_id := version.file(path):
                # One commit's old version is the next one's new version.
                if self._parsed.get(path, ())[:2] != (object_id, version.config):
                    found = versions.cards_of(self._read(path, object_id), path, version.config)
                    self._parsed[path] = object_id, version.config, found
                cards |= self._parsed[path][2]
        return cards

    def _with(self, version: _Version, files: dict[str, str]) -> _Version:
        tree, config = ChainMap(files, version.tree), version.config  # type: ignore[arg-type]
        # No package can have come from a version whose deck.toml was broken or missing.
        if files.get(CONFIG_FILE):
            with suppress(InputError):
                settings = read_config(self._blobs(self._root).read(files[CONFIG_FILE]))
                config = settings._replace(cards_folder=config.cards_folder)
        folder = f"{config.cards_folder}/"
        if config.cards_folder and "" in files.values():
            paths = (path for source in (version.tree, files) for path in source)
            if not any(path.startswith(folder) and tree[path] for path in paths):
                config = config._replace(cards_folder="")
        return _Version(tree, config)

    def _read(self, path: str, object_id: str) -> bytes:
        if object_id != WORKING_COPY:
            return self._blobs(self._root / submodule_of(self._root, path)).read(object_id)
        with suppress(InputError):
            return read_source(self._root, path)
        return b""

    def _follow_link(self, path: str) -> None:
        """Git has the cards under their real path, and a link as a file that names its target."""
        file = os.path.normpath(f"{self._root}/{path}")
        if (real := os.path.realpath(file)) != file and Path(real).is_relative_to(self._root):
            ids = self._in_file.pop(path)
            self._in_file[Path(real).relative_to(self._root).as_posix()] |= ids
            if Path(file).is_symlink():
                self._using[path] |= ids


def _holds_cards(path: str, config: Config) -> bool:
    return is_card_file(path) and path.startswith(config.cards_folder and f"{config.cards_folder}/")


def _pattern(path: str) -> str:
    return f"{posixpath.dirname(path)}/*{posixpath.splitext(path)[1]}"
