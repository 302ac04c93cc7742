"""The project's main line of history, as the files that each commit changed."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from proofdeck import git

WORKING_COPY = "working copy"  # stands for the object id of a file that is not committed
_SUBMODULE_MODE = "160000"
_EARLIEST = 1_000_000_000  # for a first commit whose date cannot be right
_CLOCK_SLACK = 600  # seconds by which two machines may disagree

# What `git pull` makes. There the line that was published before is the second parent.
_MERGES_MAIN_IN = re.compile(r"Merge (?:remote-tracking )?branch '(?:[\w-]+/)?(?:main|master)'")


class Commit(NamedTuple):
    time: int
    before: dict[str, str]  # the object id that each changed path had before it, or ""
    after: dict[str, str]
    merged: list["Commit"]  # the other lines' commits that it brings in


class _Change(NamedTuple):
    path: str
    old: str
    new: str
    modes: tuple[str, str]


class History(NamedTuple):
    tree: dict[str, str]  # the working copy's object ids, by path
    commits: list[Commit]  # newest first; the first stands for what is not committed
    has_future_commit: bool


def repository_fault(root: Path) -> tuple[str, str] | None:
    """Why the history cannot be trusted, and the remedy. A project without git has no fault."""
    if not git.top_folder(root):
        return None
    answer = git.run(root, "rev-parse", "--is-shallow-repository")
    if answer is None:
        return "git cannot read this repository", "install git, and see what `git status` says"
    if answer.strip() == b"true":
        remedy = "run `git fetch --unshallow`; in a workflow, set `fetch-depth: 0`"
        return "this clone is shallow", remedy
    return None


def read_history(root: Path, in_use: set[str], now: int) -> History | None:
    """None if there are no commits. `in_use` has the paths that the deck is made from."""
    graph = git.run(
        root, "rev-list", "--topo-order", "--reverse", "--format=%ct %P%n>%s", "HEAD", "--"
    )
    if not graph:
        return None
    commits, parents, has_future_commit = _read_graph(graph.decode(errors="replace"), now)
    pairs = "".join(" ".join([name, *parents[name][:1]]) + "\n" for name in commits)
    relative = ("--no-renames", "--relative", "-z")
    changes = git.run(
        root, "diff-tree", "--stdin", "-r", "--root", *relative, "--", ".", stdin=pairs.encode()
    )
    edited = git.run(root, "diff", "--name-only", *relative, "HEAD", "--")
    if changes is None or edited is None:
        return None
    submodules = {submodule_of(root, path) for path in in_use} - {""}
    for name, change in _changes(changes):
        inner = _in_submodule(root, change) if change.path in submodules else []
        for path, old, new, _ in (change, *inner):
            commits[name].before[path], commits[name].after[path] = old, new
    line = _main_line(commits, parents)

    tree = {path: name for commit in line for path, name in commit.after.items()}
    changed = _paths(edited)
    for folder in submodules & changed:
        inside = git.run(
            root / folder, "diff", "--name-only", *relative, tree.get(folder, ""), "--"
        )
        if inside is None:  # it is not committed yet, or not as a submodule
            changed.update(path for path in in_use if path.startswith(f"{folder}/"))
        else:
            changed.update(f"{folder}/{path}" for path in _paths(inside))
    changed.update(path for path in in_use if not tree.get(path))
    before = {path: tree.get(path, "") for path in changed}
    after = {path: WORKING_COPY if (root / path).is_file() else "" for path in changed}
    uncommitted = Commit(max(now, line[-1].time + 1), before, after, [])
    return History(tree | after, [uncommitted, *reversed(line)], has_future_commit)


def submodule_of(root: Path, path: str) -> str:
    """The folder of the repository inside the project that holds the file, if any."""
    folder = posixpath.dirname(path)
    while folder and not os.access(f"{root}/{folder}/.git", os.F_OK):
        folder = posixpath.dirname(folder)
    return folder


def _paths(listing: bytes) -> set[str]:
    return {os.fsdecode(path) for path in listing.split(b"\0") if path}


def _read_graph(text: str, now: int) -> tuple[dict[str, Commit], dict[str, list[str]], bool]:
    """Oldest first. Each commit's parents start with the one on its main line."""
    commits: dict[str, Commit] = {}
    parents, has_future_commit = {}, False
    lines = iter(text.split("\n"))
    for header, details, subject in zip(lines, lines, lines, strict=False):
        name, (time, *others) = header.split()[1], details.split()
        parents[name] = others[::-1] if _MERGES_MAIN_IN.match(subject, 1) else others
        # Anki wants a strictly later time, whatever the committers' clocks said.
        times = [commits[parent].time + 1 for parent in others]
        # A note that is dated in the future would be rewritten by every import until then.
        if int(time) <= now + _CLOCK_SLACK:
            times.append(int(time))
        else:
            has_future_commit = True
        commits[name] = Commit(max(times, default=_EARLIEST), {}, {}, [])
    return commits, parents, has_future_commit


def _changes(listing: bytes) -> Iterator[tuple[str, _Change]]:
    """What `git diff-tree` lists, each with the commit that it is listed under."""
    words, commit = iter(os.fsdecode(listing).split("\0")), ""
    for word in words:
        if word.startswith(":"):
            old_mode, new_mode, *ids, _ = word[1:].split()
            old, new = (name if name.strip("0") else "" for name in ids)
            yield commit, _Change(next(words), old, new, (old_mode, new_mode))
        elif word:
            commit = word.split()[0]


def _in_submodule(root: Path, change: _Change) -> list[_Change]:
    """The files that changed as it went to another commit. Raises FileNotFoundError."""
    folder = root / change.path
    nothing = git.run(folder, "hash-object", "-t", "tree", "--stdin") or b""
    trees = [
        commit if mode == _SUBMODULE_MODE else nothing.decode().strip()
        for commit, mode in zip((change.old, change.new), change.modes, strict=True)
    ]
    listing = git.run(folder, "diff-tree", "-r", "--no-renames", "-z", *trees)
    if listing is None:
        raise FileNotFoundError(f"the submodule {change.path} lacks a commit")
    return [one._replace(path=f"{change.path}/{one.path}") for _, one in _changes(listing)]


def _main_line(commits: dict[str, Commit], parents: dict[str, list[str]]) -> list[Commit]:
    """Oldest first, with what each merge brings in."""
    names = [next(reversed(commits))]
    while parents[names[-1]]:
        names.append(parents[names[-1]][0])
    seen = set(names)
    for name in reversed(names):
        waiting = parents[name][1:]
        while waiting:
            if (other := waiting.pop()) not in seen:
                seen.add(other)
                waiting += parents[other]
                if len(parents[other]) == 1:
                    commits[name].merged.append(commits[other])
    return [commits[name] for name in reversed(names)]
