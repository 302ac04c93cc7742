"""The project's main line of history, as the files that each commit changed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from proofdeck import git

WORKING_COPY = "working copy"  # stands for the object id of a file that is not committed

# What `git pull` makes. There the line that was published before is the second parent.
_MERGES_MAIN_IN = re.compile(r"Merge (?:remote-tracking )?branch '(?:[\w-]+/)?(?:main|master)'")


class Commit(NamedTuple):
    time: int
    before: dict[str, str]  # the object id that each changed path had before it, or ""
    after: dict[str, str]
    merged: list["Commit"]  # the other lines' commits that it brings in


class History(NamedTuple):
    tree: dict[str, str]  # the working copy's object ids, by path
    commits: list[Commit]  # newest first; the first stands for what is not committed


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
    commits, parents = _read_graph(graph.decode(errors="replace"))
    pairs = "".join(" ".join([name, *parents[name][:1]]) + "\n" for name in commits)
    relative = ("--no-renames", "--relative", "-z")
    changes = git.run(
        root, "diff-tree", "--stdin", "-r", "--root", *relative, "--", ".", stdin=pairs.encode()
    )
    edited = git.run(root, "diff", "--name-only", *relative, "HEAD", "--")
    if changes is None or edited is None:
        return None
    _read_changes(os.fsdecode(changes), commits)
    line = _main_line(commits, parents)

    tree = {path: name for commit in line for path, name in commit.after.items()}
    changed = {os.fsdecode(path) for path in edited.split(b"\0") if path}
    changed.update(path for path in in_use if not tree.get(path))
    before = {path: tree.get(path, "") for path in changed}
    after = {path: WORKING_COPY if (root / path).is_file() else "" for path in changed}
    uncommitted = Commit(max(now, line[-1].time + 1), before, after, [])
    return History(tree | after, [uncommitted, *reversed(line)])


def _read_graph(text: str) -> tuple[dict[str, Commit], dict[str, list[str]]]:
    """Oldest first. Each commit's parents start with the one on its main line."""
    commits: dict[str, Commit] = {}
    parents = {}
    lines = iter(text.split("\n"))
    for header, details, subject in zip(lines, lines, lines, strict=False):
        name, (time, *others) = header.split()[1], details.split()
        parents[name] = others[::-1] if _MERGES_MAIN_IN.match(subject, 1) else others
        # Anki wants a strictly later time, whatever the committers' clocks said.
        times = [int(time), *(commits[parent].time + 1 for parent in others)]
        commits[name] = Commit(max(times), {}, {}, [])
    return commits, parents


def _read_changes(text: str, commits: dict[str, Commit]) -> None:
    words, current = iter(text.split("\0")), ""
    for word in words:
        if word.startswith(":"):
            old, new = (name if name.strip("0") else "" for name in word.split()[2:4])
            path = next(words)
            commits[current].before[path], commits[current].after[path] = old, new
        elif word:
            current = word.split()[0]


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
