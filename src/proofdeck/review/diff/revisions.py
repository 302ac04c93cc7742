"""Copies a project out of a git revision. No checkout is made, so no hook or filter runs."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from proofdeck import git
from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER
from proofdeck.diagnostics import Diagnostic, Span

_LINK, _SUBMODULE = "120000", "160000"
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
    problems = []
    with git.Blobs(root) as blobs:
        prefix = _project_folder(root, entries, blobs, deck_id)
        # Links come last, so that nothing is written through one.
        for mode, object_id, path in sorted(entries, key=lambda entry: entry.mode == _LINK):
            if prefix is None or not path.startswith(prefix):
                continue
            path = path.removeprefix(prefix)
            try:
                if mode != _SUBMODULE:
                    _write(target, path, _from_lfs(root, blobs.read(object_id)), mode == _LINK)
                elif f"{path}/".startswith(f"{CONTENT_FOLDER}/") or not _has_content(root):
                    problems.append(_not_copied(path, "it is a submodule"))
            except OSError as error:
                problems.append(_not_copied(path, error.strerror or str(error)))
    return problems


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


def _write(target: Path, path: str, content: bytes, is_link: bool) -> None:
    if PurePath(path).anchor or ".." in PurePath(path).parts:
        raise OSError("its name leads out of the project")
    file = target / path
    if is_link and not file.parent.resolve().is_relative_to(target):
        raise OSError("it lies beyond a link that leads out of the project")
    file.parent.mkdir(parents=True, exist_ok=True)
    if is_link:
        file.symlink_to(os.fsdecode(content))
    else:
        file.write_bytes(content)


def _from_lfs(root: Path, content: bytes) -> bytes:
    """The file that a Git LFS pointer stands for, from the repository's own store."""
    if not (pointer := _LFS_POINTER.match(content)):
        return content
    name = pointer[1].decode()
    store = os.fsdecode(git.run(root, "rev-parse", "--git-common-dir") or b"").rstrip("\n")
    file = root / store / "lfs" / "objects" / name[:2] / name[2:4] / name
    return file.read_bytes() if file.is_file() else content


def _not_copied(path: str, reason: str) -> Diagnostic:
    return Diagnostic("unreadable", Span(path), f"this cannot be read from git: {reason}")
