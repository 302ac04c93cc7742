"""The tasks: what a question can ask. Each is one table in tasks.toml. Light to import."""

import difflib
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Task(NamedTuple):
    name: str
    about: str
    # What the result equals, or with `#r` in it, the relations that the result must meet.
    forms: Sequence[str]
    method: str = ""  # judges the result, if it takes more than putting it in
    written: str = ""  # the form that the result must have
    fresh: str = ""  # letters that the result may have, though the question has none

    @property
    def is_plain(self) -> bool:
        """Whether the result is the question's own expression over again."""
        return list(self.forms) == ["#e"]


@cache
def tasks() -> dict[str, Task]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Task(name, **table) for name, table in tables.items()}


def task_named(name: str) -> Task | None:
    return tasks().get(" ".join(name.lower().split()))


def unknown_task(name: str) -> str:
    """A hint if there is no such task, or else ""."""
    if task_named(name):
        return ""
    near = difflib.get_close_matches(name.lower(), tasks(), 1)
    return (f"did you mean `{near[0]}`? " if near else "") + "`proofdeck tasks` lists them"
