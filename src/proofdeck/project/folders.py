"""Which folders hold a person's own files, and a walk through them that always ends."""

import os
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Span

CARD_SUFFIXES = (".md", ".markdown")

_INSTALLED = frozenset({"__pycache__", "node_modules", "site-packages"})


def is_card_file(path: str) -> bool:
    hidden = path.startswith(".") or "/." in path
    return not hidden and path.lower().endswith(CARD_SUFFIXES)


def is_within(path: str, places: Iterable[str]) -> bool:
    return any(path == place or path.startswith(f"{place}/") for place in places)


def is_passed_over(folder: str | os.PathLike[str]) -> bool:
    """Whether it is hidden, or holds installed packages and so other people's files."""
    name = os.path.basename(folder)  # noqa: PTH119 (Path is much slower)
    if name.startswith(".") or name in _INSTALLED:
        return True
    return os.access(f"{os.fspath(folder)}/pyvenv.cfg", os.F_OK)


def walk(
    root: Path,
    top: str,
    problems: list[Diagnostic],
    enters: Callable[[str], bool] = lambda folder: True,
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """What is neither hidden nor a folder under `root / top`, with its path from the resolved root.

    Each folder is read once, under its own name rather than that of a link to it.
    """
    seen = set()
    waiting = deque([top])
    while waiting:
        folder = waiting.popleft()
        real = Path(os.path.realpath(root / folder))
        if real in seen:
            continue
        seen.add(real)
        if not real.is_relative_to(root):
            problems.append(outside(folder))
            continue
        if folder.count("/") >= limits.FOLDER_DEPTH:
            hint = "move its files up"
            depth = limits.FOLDER_DEPTH
            problems.append(limits.exceeded(Span(folder), "this folder", depth, "levels", hint))
            continue
        try:
            entries = sorted(os.scandir(real), key=lambda entry: entry.name)
        except OSError as error:
            problems.append(unreadable(folder or ".", error))
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            if entry.name.startswith("."):
                continue
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112
                yield path, entry
            elif not is_passed_over(entry) and enters(path):
                (waiting.append if entry.is_symlink() else waiting.appendleft)(path)


def source_order(path: str) -> list[tuple[list[str | int], str]]:
    """Numbers count as numbers, so that 2-x.md comes before 10-y.md."""
    key = []
    for name in path.split("/"):
        stem = unicodedata.normalize("NFC", name).casefold().removesuffix(".md")
        parts = enumerate(re.split(r"([0-9]+)", stem))
        key.append(([int(part) if index % 2 else part for index, part in parts], name))
    return key


def outside(path: str) -> Diagnostic:
    message = "this is a link to a place outside the project"
    return Diagnostic("outside-project", Span(path), message, "copy the cards into the project")


def unreadable(path: str, error: OSError) -> Diagnostic:
    return Diagnostic("unreadable", Span(path), f"this cannot be read: {error.strerror}")
