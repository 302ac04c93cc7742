"""Reads from git. Nothing here writes to a repository or reaches the network."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

_ASKED_AT_ONCE = 60  # object ids: they must fit the smallest pipe, or both ends would wait


def _environment() -> dict[str, str]:
    # A partial clone would otherwise fetch the objects that it lacks.
    quiet = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    return os.environ | quiet


def top_folder(root: Path) -> Path | None:
    """Of the repository that holds `root`. It is found without git, which may be missing."""
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)


def run(root: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What a git command prints, or None if git is missing or the command fails."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, env=_environment(), input=stdin, capture_output=True
        )
    except OSError:
        return None
    return None if done.returncode else done.stdout


class Blobs:
    """Reads many objects through one process."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, object_id: str) -> bytes:
        """Raises FileNotFoundError if the repository lacks the object."""
        (data,) = self.read_each([object_id])
        if data is None:
            raise FileNotFoundError(f"the git repository lacks the object {object_id}")
        return data

    def read_each(self, object_ids: Sequence[str]) -> Iterator[bytes | None]:
        """None for one that is lacking. To be read to its end before the next call."""
        self._process = process = self._process or subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self._root,
            env=_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin and process.stdout
        for start in range(0, len(object_ids), _ASKED_AT_ONCE):
            asked = object_ids[start : start + _ASKED_AT_ONCE]
            with suppress(BrokenPipeError):
                process.stdin.write("".join(f"{one}\n" for one in asked).encode())
                process.stdin.flush()
            for _ in asked:
                header = process.stdout.readline().split()
                if len(header) == 3:
                    yield process.stdout.read(int(header[2]))
                    process.stdout.read(1)
                else:
                    yield None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
