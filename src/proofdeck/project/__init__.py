"""Finds a project's root, its settings and its card files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import (
    CONFIG_FILE,
    CONTENT_FOLDER,
    Config,
    config_text,
    deck_name,
    read_config,
    with_cards,
)
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.files import decode, unix_lines
from proofdeck.project.folders import (
    CARD_SUFFIXES,
    is_card_file,
    is_within,
    outside,
    source_order,
    unreadable,
    walk,
)
from proofdeck.project.identity import earlier_id
from proofdeck.project.strays import cards_left_out, empty_submodules

__all__ = [
    "CARD_SUFFIXES",
    "Project",
    "find_root",
    "is_card_file",
    "is_within",
    "open_project",
    "read_source",
    "settings_to_save",
    "source_lines",
]


class Project(NamedTuple):
    root: Path
    config: Config
    files: list[str]  # the card files to work on, in source order
    other_files: list[str]  # the rest of the deck, when the work is narrowed
    scopes: tuple[str, ...]  # the files and folders that the work is narrowed to
    has_config: bool
    problems: list[Diagnostic]  # of what could not be listed

    @property
    def scope(self) -> str:
        """The first of them, or "" where the work is not narrowed."""
        return self.scopes[0] if self.scopes else ""


def open_project(*paths: Path | None) -> Project:
    """The project around the paths, narrowed to them; without any, that around this folder."""
    named = [_start(path) for path in paths if path]
    starts = list(dict.fromkeys(named)) or [_start(Path())]
    roots = {find_root(start) for start in starts}
    if len(roots) > 1:
        raise UsageError("these paths are not all in one project; name those of one at a time")
    if saved := roots.pop():
        root, config = saved, _saved_config(saved)
    elif named:
        root, config = _unsaved_project(starts)
    else:
        raise UsageError(
            f"there is no {CONFIG_FILE} in this folder or above it; name a folder of cards,"
            " or start a project with `proofdeck init DIR`"
        )
    if (root / CONTENT_FOLDER).is_dir() and all(
        is_within(path, [CONTENT_FOLDER]) for path in config.cards
    ):
        config = config._replace(cards_folder=CONTENT_FOLDER)

    problems: list[Diagnostic] = []
    files = _card_files(root, config.cards or [config.cards_folder], problems)
    problems += empty_submodules(root, config.cards or [config.cards_folder])
    scopes = tuple(start.relative_to(root).as_posix() for start in starts)
    inside = {file for file in files if is_within(file, scopes)}
    # From a folder without cards, such as media/, a command without a PATH means the whole deck.
    if {".", config.cards_folder} & set(scopes) or not (named or inside):
        if config.cards_folder and not config.cards:
            problems += cards_left_out(root)
        return Project(root, config, files, [], (), bool(saved), problems)
    inside |= {scope for scope in scopes if (root / scope).is_file()}
    if config.cards:  # a file beside the listed ones may join them, so its ids are kept free
        files += (
            file.name for file in root.iterdir() if is_card_file(file.name) and file.is_file()
        )
    problems = [one for one in problems if is_within(one.span.path, scopes)]
    others = sorted(set(files) - inside, key=source_order)
    chosen = sorted(inside, key=source_order)
    return Project(root, config, chosen, others, scopes, bool(saved), problems)


def _start(path: Path) -> Path:
    start = Path(os.path.realpath(path))
    if not start.exists():
        raise UsageError(f"{path} does not exist")
    if start.is_file() and start.name == CONFIG_FILE:
        return start.parent
    if not start.is_dir() and not is_card_file(start.name.lstrip(".")):
        raise UsageError(f"{path} is not a Markdown file; `proofdeck import` reads other decks")
    return start


def _saved_config(root: Path) -> Config:
    try:
        return read_config(read_source(root, CONFIG_FILE), lambda: earlier_id(root))
    except InputError as error:
        raise InputError(*error.diagnostics, root=root) from None


def _unsaved_project(starts: list[Path]) -> tuple[Path, Config]:
    """The folder around what was named may be anything, such as a home folder, and stays out."""
    common = Path(os.path.commonpath(starts))
    root = common if common.is_dir() else common.parent
    name, listed = root.name, tuple(start.relative_to(root).as_posix() for start in starts)
    if root in starts:
        listed = ()
    elif common.is_file():
        if not any(is_card_file(other.name) for other in root.iterdir() if other != common):
            name = common.stem
    elif root != Path.cwd().resolve() and any("/" in path for path in listed):
        raise UsageError(f"these paths are in no project; put a {CONFIG_FILE} above them")
    return root, Config("unsaved", deck_name(name) or "Deck", None, {}, cards=listed)


def find_root(start: Path) -> Path | None:
    """The nearest folder with a deck.toml that has a claim on a resolved path."""
    roots = (up for up in (start, *start.parents) if (up / CONFIG_FILE).is_file())
    return next((root for root in roots if _claims(root, start)), None)


def _claims(root: Path, start: Path) -> bool:
    """A deck that lists its `cards` has no claim on the other folders beside them."""
    if start == root or (start.parent == root and start.is_file()):
        return True
    try:
        listed = _saved_config(root).cards
    except InputError:
        return True
    return not listed or start.relative_to(root).parts[0] in {
        path.partition("/")[0] for path in listed
    }


def settings_to_save(project: Project) -> bytes | None:
    """A build's new deck.toml: if there is none, or its `cards` lack a file that is built."""
    config = project.config
    if not project.has_config:
        return config_text(config.id, config.name, config.cards).encode()
    if config.cards_folder or not config.cards:
        return None
    new = [file for file in project.files if not is_within(file, config.cards)]
    return with_cards(read_source(project.root, CONFIG_FILE), new) if new else None


def read_source(root: Path, path: str, limit: int = limits.FILE_BYTES) -> bytes:
    """Raises InputError, which names the file."""
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size <= limit:
                return file.readall()
    except OSError as error:
        raise InputError(unreadable(path, error)) from None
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


def _card_files(root: Path, places: Sequence[str], problems: list[Diagnostic]) -> list[str]:
    files = set()
    for place in places:
        if place and not os.path.lexists(root / place):
            hint = f"correct or remove its name in the `cards` of {CONFIG_FILE}"
            problems.append(Diagnostic("unreadable", Span(place), "this does not exist", hint))
            continue
        if is_card_file(place) and not (root / place).is_dir():
            found = [(place, False)]
        else:
            entries = walk(root, place, problems)
            found = [(path, entry.is_file(follow_symlinks=False)) for path, entry in entries]
        for path, is_plain_file in found:
            if not is_card_file(path):
                continue
            if fault := None if is_plain_file else _fault(root, path):
                problems.append(fault)
            else:
                files.add(path)
    return sorted(files, key=source_order)


def _fault(root: Path, path: str) -> Diagnostic | None:
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        return outside(path)
    return None if real.is_file() else unreadable(path, OSError(0, "it is not a file"))
