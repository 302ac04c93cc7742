"""Notices saved files by polling, which works alike on every system and on shared folders."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from proofdeck.config import CONFIG_FILE, DEFINITIONS_FILE
from proofdeck.mediatypes import PACKAGE_SUFFIXES
from proofdeck.model import Deck
from proofdeck.project.folders import is_passed_over

_PAUSE_SECONDS = 0.03
_SWEEP_SHARE = 0.12  # of one core, at most, for looking at every file
_SETTLING_SECONDS = 0.015
_SETTLING_LOOKS = 20
_MAX_RECENT = 20
_MAX_OTHER_FILES = 20_000  # beyond the deck's own: its root may be someone's home folder


def inputs_of(deck: Deck) -> set[str]:
    figures = (path for media in deck.media.values() for path in media.inputs)
    return {CONFIG_FILE, DEFINITIONS_FILE, *deck.sources, *figures}


class Watcher:
    """States are taken before a build reads the files, so a save during one starts another."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._known = self._states(self._candidates(()))
        self._recent: list[str] = []

    def wait_for_change(self, inputs: Collection[str]) -> None:
        """Returns once one of the deck's `inputs` has changed, or a file that may become one."""
        next_sweep = 0.0
        # The files that are being edited are looked at often, however many others there are.
        while not self._recent_changed():
            if (began := time.monotonic()) >= next_sweep:
                if self._any_changed(inputs):
                    break
                next_sweep = began + (time.monotonic() - began) / _SWEEP_SHARE
            time.sleep(_PAUSE_SECONDS)
        # Many editors empty a file before they write it.
        for _ in range(_SETTLING_LOOKS):
            time.sleep(_SETTLING_SECONDS)
            if not self._recent_changed():
                break

    def _recent_changed(self) -> bool:
        before = {path: self._known.pop(path) for path in self._recent if path in self._known}
        self._known |= (present := self._states(self._recent))
        return present != before

    def _any_changed(self, inputs: Collection[str]) -> bool:
        before, self._known = self._known, self._states(self._candidates(inputs))
        if before == self._known:
            return False
        changed = {path for path, _ in before.items() ^ self._known.items()}
        self._recent = list(dict.fromkeys([*changed, *self._recent]))[:_MAX_RECENT]
        return True

    def _candidates(self, inputs: Iterable[str]) -> set[str]:
        return {*islice(_files(self._root), _MAX_OTHER_FILES), *inputs}

    def _states(self, paths: Iterable[str]) -> dict[str, tuple[int, ...]]:
        states: dict[str, tuple[int, ...]] = {}
        for path in paths:
            try:
                status = os.stat(f"{self._root}/{path}")  # noqa: PTH116 (Path is much slower)
            except OSError:
                continue
            states[path] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        return states


def _files(root: Path) -> Iterator[str]:
    folders = [""]
    for folder in folders:  # grows as it is read, so that the nearest files come first
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if is_passed_over(entry) else [f"{folder}{entry.name}/"]
                elif not (entry.name.startswith(".") or entry.name.endswith(PACKAGE_SUFFIXES)):
                    yield folder + entry.name  # a package is what a build writes
