"""Finds a project's root, its settings and its card files."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER, Config, deck_name, read_config
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.files import decode, unix_lines

CARD_SUFFIXES = (".md", ".markdown")


class Project(NamedTuple):
    root: Path
    config: Config
    files: list[str]  # the card files to work on, in source order
    other_files: list[str]  # the rest of the deck, when the work is narrowed
    scope: str  # the file or folder that the work is narrowed to, or ""
    has_config: bool
    problems: list[Diagnostic]  # of what could not be listed


def open_project(path: Path | None) -> Project:
    start = (path or Path()).resolve()
    if not start.exists():
        raise UsageError(f"{path} does not exist")
    if start.is_file() and start.name == CONFIG_FILE:
        start = start.parent
    if start.is_file() and not is_card_file(start.name.lstrip(".")):
        raise UsageError(f"{path} is not a Markdown file; `proofdeck import` reads other decks")
    folder = start if start.is_dir() else start.parent
    root = find_root(start)
    if root:
        try:
            config = read_config(read_source(root, CONFIG_FILE))
        except InputError as error:
            raise InputError(*error.diagnostics, root=root) from None
    elif path:
        if start.is_file():
            return _lone_file(start)
        config = _unsaved_config(start.name)
    else:
        raise UsageError(
            f"there is no {CONFIG_FILE} in this folder or above it; name a folder of cards,"
            " or start a project with `proofdeck init DIR`"
        )
    has_config, root = root is not None, root or folder
    if (root / CONTENT_FOLDER).is_dir():
        config = config._replace(cards_folder=CONTENT_FOLDER)

    problems: list[Diagnostic] = []
    files = _card_files(root, config.cards_folder, problems, set())
    scope = start.relative_to(root).as_posix()
    # From a folder without cards, such as media/, a command without a PATH means the whole deck.
    inside = [file for file in files if file == scope or file.startswith(scope + "/")]
    if scope in (".", config.cards_folder) or not (path or inside):
        return Project(root, config, files, [], "", has_config, problems)
    if start.is_file():
        inside = [scope]
    problems = [one for one in problems if one.span.path.startswith(scope + "/")]
    others = sorted(set(files) - set(inside), key=_source_order)
    return Project(root, config, inside, others, scope, has_config, problems)


def _lone_file(file: Path) -> Project:
    """Its folder may be anything, such as a home folder, so nothing below that is searched."""
    siblings = (other for other in file.parent.iterdir() if other != file and other.is_file())
    others = sorted(other.name for other in siblings if is_card_file(other.name))
    config = _unsaved_config(file.parent.name if others else file.stem)
    return Project(file.parent, config, [file.name], others, file.name, False, [])


def _unsaved_config(name: str) -> Config:
    return Config("unsaved", deck_name(name) or "Deck", False, {})


def find_root(start: Path) -> Path | None:
    """The nearest folder with a deck.toml, at or above a resolved path."""
    return next((up for up in (start, *start.parents) if (up / CONFIG_FILE).is_file()), None)


def is_card_file(path: str) -> bool:
    hidden = path.startswith(".") or "/." in path
    return not hidden and path.lower().endswith(CARD_SUFFIXES)


def read_source(root: Path, path: str, limit: int = limits.FILE_BYTES) -> bytes:
    """Raises InputError, which names the file."""
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size <= limit:
                return file.readall()
    except OSError as error:
        raise InputError(_unreadable(path, error)) from None
    hint = "split it, or make it smaller"
    raise InputError(limits.exceeded(Span(path), "this file", limit >> 20, "MiB", hint))


def source_lines(root: Path, path: str) -> list[str]:
    """For quoting in a message. Empty unless the path is a text file of the project."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root.resolve()) or not real.is_file():
        return []
    try:
        text = decode(read_source(root, path), path)
    except InputError:
        return []
    return [] if "\0" in text else unix_lines(text).split("\n")


def _card_files(root: Path, folder: str, problems: list[Diagnostic], above: set[Path]) -> list[str]:
    real = (root / folder).resolve()
    if not real.is_relative_to(root):
        problems.append(_outside(folder))
        return []
    if real in above:  # a link back to a folder that holds it
        return []
    try:
        entries = sorted(os.scandir(real), key=lambda entry: _source_order(entry.name))
    except OSError as error:
        problems.append(_unreadable(folder or ".", error))
        return []
    files = []
    for entry in entries:
        path = f"{folder}/{entry.name}" if folder else entry.name
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            # Installed packages hold other people's Markdown files.
            if entry.name != "node_modules" and not os.access(f"{entry.path}/pyvenv.cfg", os.F_OK):
                files += _card_files(root, path, problems, above | {real})
        elif not is_card_file(entry.name):
            continue
        elif entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
            problems.append(_outside(path))
        elif entry.is_file(follow_symlinks=False) or Path(entry).is_file():
            files.append(path)
        else:
            problems.append(_unreadable(path, OSError(0, "it is not a file")))
    return files


def _source_order(name: str) -> tuple[list[str | int], str]:
    """Numbers count as numbers, so that 2-x.md comes before 10-y.md."""
    stem = unicodedata.normalize("NFC", name).casefold().removesuffix(".md")
    parts = re.split(r"([0-9]+)", stem)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _outside(path: str) -> Diagnostic:
    message = "this is a link to a place outside the project"
    return Diagnostic("outside-project", Span(path), message, "copy the cards into the project")


def _unreadable(path: str, error: OSError) -> Diagnostic:
    return Diagnostic("unreadable", Span(path), f"this cannot be read: {error.strerror}")
