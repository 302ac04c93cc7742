"""Copies a project out of a git revision. No checkout is made, so no hook or filter runs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from proofdeck import git
from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER
from proofdeck.diagnostics import Diagnostic, Span

_LINK, _SUBMODULE = "120000", "160000"
_LEADS_OUT = re.compile(r"(?<![^/\\])\.\.(?![^/\\])")  # a `..` part, with either separator
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")


class _Entry(NamedTuple):
    mode: str
    object_id: str
    path: str


def find_revision(folder: Path, name: str) -> str | None:
    """The id of the tree that `name` stands for, in the repository that holds `folder`."""
    # In two steps, because a name such as ":/message" would take the suffix for its own.
    for suffix in ("", "^{tree}"):
        found = git.run(folder, "rev-parse", "--verify", "--end-of-options", name + suffix)
        if not found:
            return None
        name = found.decode().strip()
    return name


def copy_project(root: Path, tree: str, target: Path, deck_id: str | None) -> list[Diagnostic]:
    """Copies what `tree` has of the project now at `root`. Returns what could not be copied."""
    listing = git.run(root, "ls-tree", "-r", "-z", "--full-tree", tree)
    if listing is None:
        return [_not_copied(".", "git cannot list its files")]
    entries = []
    for row in os.fsdecode(listing).split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        mode, _, object_id = facts.split()
        entries.append(_Entry(mode, object_id, path))
    with git.Blobs(root) as blobs:
        prefix = _project_folder(root, entries, blobs, deck_id)
        if prefix is None:
            return []
        inside = [
            _Entry(mode, object_id, path.removeprefix(prefix))
            for mode, object_id, path in entries
            if path.startswith(prefix)
        ]
        return [*_submodules(root, inside), *_copy_files(root, inside, blobs, target)]


def _submodules(root: Path, entries: list[_Entry]) -> Iterator[Diagnostic]:
    """Those that may hold cards."""
    cards = f"{CONTENT_FOLDER}/" if _has_content(root) else ""
    for mode, _, path in entries:
        if mode == _SUBMODULE and f"{path}/".startswith(cards):
            yield _not_copied(path, "it is a submodule")


def _copy_files(
    root: Path, entries: list[_Entry], blobs: git.Blobs, target: Path
) -> Iterator[Diagnostic]:
    # Links come last, so that nothing is written through one.
    files = sorted((one for one in entries if one.mode != _SUBMODULE), key=_is_link)
    contents = blobs.read_each([file.object_id for file in files])
    for file, content in zip(files, contents, strict=True):
        try:
            if content is None:
                raise OSError("this clone lacks its content")
            _write(target, file, _from_lfs(root, content))
        except OSError as error:
            yield _not_copied(file.path, error.strerror or str(error))


def _is_link(entry: _Entry) -> bool:
    return entry.mode == _LINK


def _has_content(root: Path) -> bool:
    return (root / CONTENT_FOLDER).is_dir()


def _project_folder(
    root: Path, entries: list[_Entry], blobs: git.Blobs, deck_id: str | None
) -> str | None:
    """Where the revision has the project, which may since have moved, or None if it has not."""
    here = os.fsdecode(git.run(root, "rev-parse", "--show-prefix") or b"").rstrip("\n")
    configs = {
        entry.path.removesuffix(CONFIG_FILE): entry.object_id
        for entry in entries
        if f"/{entry.path}".endswith(f"/{CONFIG_FILE}")
    }
    if here in configs:
        return here
    for folder, object_id in configs.items() if deck_id else ():
        with suppress(OSError):
            if re.search(f"[\"']{re.escape(deck_id or '')}[\"']".encode(), blobs.read(object_id)):
                return folder
    # Before the deck was begun, a README's headings must not pass for cards.
    cards = f"{here}{CONTENT_FOLDER}/" if _has_content(root) else here
    return here if any(entry.path.startswith(cards) for entry in entries) else None


def _write(target: Path, entry: _Entry, content: bytes) -> None:
    """On strings, and making a folder only once: pathlib would double the time per file."""
    if _LEADS_OUT.search(entry.path):
        raise OSError("its name leads out of the project")
    file = f"{target}/{entry.path}"
    if _is_link(entry):
        folder = Path(file).parent
        if not folder.resolve().is_relative_to(target):
            raise OSError("it lies beyond a link that leads out of the project")
        folder.mkdir(parents=True, exist_ok=True)
        Path(file).symlink_to(os.fsdecode(content))
        return
    _make_folder(file.rpartition("/")[0])
    with open(file, "wb") as output:  # noqa: PTH123
        output.write(content)


@lru_cache(maxsize=1)  # git lists a folder's files together
def _make_folder(folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)


def _from_lfs(root: Path, content: bytes) -> bytes:
    """The file that a Git LFS pointer stands for, from the repository's own store."""
    if not (pointer := _LFS_POINTER.match(content)):
        return content
    name = pointer[1].decode()
    file = _lfs_store(root) / name[:2] / name[2:4] / name
    return file.read_bytes() if file.is_file() else content


@cache
def _lfs_store(root: Path) -> Path:
    folder = os.fsdecode(git.run(root, "rev-parse", "--git-common-dir") or b"").rstrip("\n")
    return root / folder / "lfs" / "objects"


def _not_copied(path: str, reason: str) -> Diagnostic:
    return Diagnostic("unreadable", Span(path), f"this cannot be read from git: {reason}")
