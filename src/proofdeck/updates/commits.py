"""The project's first-parent history, as the files that each commit changed."""

import os
from pathlib import Path
from typing import NamedTuple

from proofdeck import git

WORKING_COPY = "working copy"  # stands for the object id of a file that is not committed


class Commit(NamedTuple):
    time: int
    before: dict[str, str]  # the object id that each changed path had before it, or ""


class History(NamedTuple):
    tree: dict[str, str]  # the working copy's object ids, by path
    commits: list[Commit]  # newest first; the first stands for what is not committed


def repository_fault(root: Path) -> tuple[str, str] | None:
    """Why the history cannot be trusted, and the remedy. A project without git has no fault."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return None
    answer = git.run(root, "rev-parse", "--is-shallow-repository")
    if answer is None:
        return "git cannot read this repository", "install git, and see what `git status` says"
    if answer.strip() == b"true":
        return (
            "this clone is shallow",
            "run `git fetch --unshallow`; in a workflow, `fetch-depth: 0`",
        )
    return None


def read_history(root: Path, in_use: set[str], now: int) -> History | None:
    """None if there are no commits. `in_use` has the paths that the deck is made from."""
    relative = ("--no-renames", "--relative", "-z")
    log = git.run(
        root,
        *(
            "-c",
            "log.follow=false",
            "-c",
            "log.diffMerges=separate",
            "log",
            "--first-parent",
            "-m",
            "--root",
            "--raw",
            "--no-abbrev",
        ),
        *("--no-show-signature", "--no-color", "--format=%ct", *relative, "HEAD", "--", "."),
    )
    edited = log and git.run(root, "diff", "--name-only", *relative, "HEAD", "--")
    if not log or edited is None:
        return None
    commits, tree = _parse_log(log)
    changed = {os.fsdecode(path) for path in edited.split(b"\0") if path} | (in_use - tree.keys())
    before = {path: tree.get(path, "") for path in changed}
    tree |= {path: WORKING_COPY if os.path.isfile(root / path) else "" for path in changed}  # noqa: PTH113
    return History(tree, [Commit(max(now, commits[0].time + 1), before), *commits])


def _parse_log(log: bytes) -> tuple[list[Commit], dict[str, str]]:
    commits: list[Commit] = []
    tree: dict[str, str] = {}
    words = iter(os.fsdecode(log).split("\0"))
    for word in words:
        word = word.strip()
        if word.startswith(":"):
            old, new = (name if name.strip("0") else "" for name in word.split()[2:4])
            path = next(words)
            commits[-1].before[path] = old
            tree.setdefault(path, new)
        elif word:
            commits.append(Commit(int(word), {}))
    # Anki wants a strictly later time, whatever the committers' clocks said.
    for index in range(len(commits) - 2, -1, -1):
        time = max(commits[index].time, commits[index + 1].time + 1)
        commits[index] = commits[index]._replace(time=time)
    return commits, {path: name for path, name in tree.items() if name}
