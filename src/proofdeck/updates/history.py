"""Walks the history back, to find the commit that last changed each note.

No script is run, and only the cards whose source differs between two versions are rendered.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from proofdeck import git
from proofdeck.config import CONFIG_FILE, Config, read_config
from proofdeck.diagnostics import InputError
from proofdeck.model import Deck, MediaRequest, Note
from proofdeck.project import Project, is_card_file, read_source
from proofdeck.updates import versions
from proofdeck.updates.commits import WORKING_COPY, Commit, History


def last_changes(
    notes: list[Note], deck: Deck, project: Project, history: History
) -> dict[str, int]:
    """Times by note id. Raises FileNotFoundError if a partial clone lacks an old file."""
    with git.Blobs(project.root) as blobs:
        walk = _Walk(notes, deck, project, dict(history.tree), blobs)
        for commit in history.commits:
            if not walk.pending:
                break
            walk.step_over(commit)
    return dict.fromkeys(walk.pending, history.commits[0].time) | walk.times


class _Walk:
    """`pending` has the notes that are the same in every version passed so far."""

    def __init__(
        self,
        notes: list[Note],
        deck: Deck,
        project: Project,
        tree: dict[str, str],
        blobs: git.Blobs,
    ) -> None:
        self.times: dict[str, int] = {}
        self.pending = {note.id for note in notes}
        self._project, self._config, self._tree, self._blobs = project, project.config, tree, blobs
        self._in_file: dict[str, set[str]] = defaultdict(set)  # note ids, by path
        self._using: dict[str, set[str]] = defaultdict(set)  # note ids, by a medium's input
        self._inputs: dict[str, tuple[str, ...]] = {}  # all that a script reads, by its path
        self._parsed: dict[str, tuple[str, Config, versions.Cards]] = {}
        for note in notes:
            self._in_file[note.path].add(note.id)
            for medium in deck.note_media.get(note.id, ()):
                for path in medium.inputs:
                    self._using[path].add(note.id)
                    if path.endswith(".py"):
                        self._inputs[path] = (*self._inputs.get(path, ()), *medium.inputs)

    def step_over(self, commit: Commit) -> None:
        before, config = commit.before, self._config
        paths = [path for path in before if self._holds_cards(path)]
        older = self._config_in(before[CONFIG_FILE]) if CONFIG_FILE in before else config
        if (older.id, older.macros) != (config.id, config.macros):
            paths = list({*paths, *self._in_file})
        touched = {
            note_id
            for path in before.keys() & self._using.keys()
            if not self._same_file(path, before[path], self._tree.get(path, ""))
            for note_id in self._using[path]
        }
        if any(not self.pending.isdisjoint(self._in_file.get(path, ())) for path in paths):
            changed, same = self._compare(paths, before, older)
            touched = (touched - same) | changed
        for note_id in touched & self.pending:
            self.times[note_id] = commit.time
        self.pending -= touched
        self._tree |= before
        self._config = older

    def _compare(
        self, paths: list[str], before: dict[str, str], older: Config
    ) -> tuple[set[str], set[str]]:
        """The notes that these files changed, and those that they only wrote another way."""
        ids = set().union(*(self._in_file.get(path, ()) for path in paths)) & self.pending
        old_files = {path: before.get(path, self._tree.get(path, "")) for path in paths}
        if not any(old_files.values()):
            return ids, set()
        new = self._cards({path: self._tree.get(path, "") for path in paths}, self._config)
        old = self._cards(old_files, older)
        for key in new.keys() & old.keys():
            if new[key][0].path != old[key][0].path:
                self._in_file[old[key][0].path].add(versions.id_of(*old[key]))
        olds = {versions.id_of(*card): card for key, card in old.items() if key not in new}
        changed, same = set(), set()
        for key, card in new.items():
            if key not in old and (note_id := versions.id_of(*card)) in ids:
                if note_id in olds and self._same_note(note_id, olds[note_id], card, before):
                    same.add(note_id)
                    self._in_file[olds[note_id][0].path].add(note_id)
                else:
                    changed.add(note_id)
        return changed, same

    def _same_note(
        self, note_id: str, old: versions.Card, new: versions.Card, before: dict[str, str]
    ) -> bool:
        was, is_now = versions.rendered(*old), versions.rendered(*new)
        if was.content != is_now.content:
            return False
        for old_request, new_request in zip(was.media, is_now.media, strict=True):
            if "plot" in (old_request.kind, new_request.kind):
                if old_request[:2] != new_request[:2]:
                    return False
                continue
            for old_path, new_path in self._paired_inputs(old_request, new_request):
                old_file = before.get(old_path, self._tree.get(old_path, ""))
                if not old_file or not self._same_file(
                    new_path, old_file, self._tree.get(new_path, "")
                ):
                    return False
                self._using[new_path].discard(note_id)
                self._using[old_path].add(note_id)
        return True

    def _paired_inputs(self, old: MediaRequest, new: MediaRequest) -> Iterable[tuple[str, str]]:
        others = set(self._inputs.get(new.source, ())) - {new.source}
        return [(old.source, new.source), *((path, path) for path in others)]

    def _same_file(self, path: str, old: str, new: str) -> bool:
        if old == new or not (old and new):
            return old == new
        if new != WORKING_COPY and not path.endswith(".py"):
            return False
        was, is_now = self._read(path, old), self._read(path, new)
        return was == is_now or (path.endswith(".py") and versions.same_program(was, is_now))

    def _cards(self, files: dict[str, str], config: Config) -> versions.Cards:
        cards: versions.Cards = {}
        for path, object_id in files.items():
            if object_id:
                # One commit's old version is the next one's new version.
                if self._parsed.get(path, ())[:2] != (object_id, config):
                    found = versions.cards_of(self._read(path, object_id), path, config)
                    self._parsed[path] = object_id, config, found
                cards |= self._parsed[path][2]
        return cards

    def _config_in(self, object_id: str) -> Config:
        with suppress(InputError):
            if object_id:
                older = read_config(self._blobs.read(object_id))
                return older._replace(cards_folder=self._config.cards_folder)
        # No package can have come from a version whose deck.toml was broken or missing.
        return self._config

    def _read(self, path: str, object_id: str) -> bytes:
        if object_id != WORKING_COPY:
            return self._blobs.read(object_id)
        with suppress(InputError):
            return read_source(self._project.root, path)
        return b""

    def _holds_cards(self, path: str) -> bool:
        folder = self._config.cards_folder
        return is_card_file(path) and (not folder or path.startswith(f"{folder}/"))
