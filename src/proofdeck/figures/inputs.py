"""Watches which of the project's files a running script reads."""

import importlib.util
import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from proofdeck.figures.pictures import state_of


class Inputs:
    def __init__(self, root: Path) -> None:
        self.root = root
        # By path from the root; a folder's ends in a slash. A missing file counts: it may appear.
        self.states: dict[str, str] = {}
        # The project may hold its own virtual environment, or proofdeck itself.
        installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
        self._libraries = [Path(folder).resolve() for folder in (*installed, f"{__file__}/../..")]

    def in_project(self, name: str) -> str | None:
        """The path from the root, if `name` is one of the project's own files."""
        path = Path(os.path.abspath(name))  # noqa: PTH100 (a link is known by its own name)
        if not name or name.startswith("<") or not path.is_relative_to(self.root):
            return None
        if any(path.is_relative_to(library) for library in self._libraries):
            return None
        return path.relative_to(self.root).as_posix()

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The hook for `sys.addaudithook`."""
        if event == "open":
            if not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
                self._record(arguments[0])
        elif event == "sqlite3.connect":
            self._record(arguments[0])
        # Every import lists the script's folder, where a new neighbour is no reason to redraw.
        elif event in ("os.listdir", "os.scandir") and not _importing():
            self._record(arguments[0] or ".", "/")

    def _record(self, target: Any, suffix: str = "") -> None:
        if isinstance(target, int):
            return
        name = os.fsdecode(target)
        if name.endswith(".pyc"):
            with suppress(ValueError):
                name = importlib.util.source_from_cache(name)
        if (path := self.in_project(name)) and path + suffix not in self.states:
            self.states[path + suffix] = ""  # reading it for its state comes back here
            self.states[path + suffix] = state_of(self.root, path + suffix)


def _importing() -> bool:
    return sys._getframe(2).f_code.co_filename.startswith("<frozen importlib")
