"""What the stages may know of the world outside the sources."""

from pathlib import Path
from typing import NamedTuple

from proofdeck.cache import Cache
from proofdeck.model import Progress


def _no_progress(work: str, done: int, total: int) -> None:
    pass


class World(NamedTuple):
    root: Path  # of the project; absolute, with links resolved
    cache: Cache
    allow_scripts: bool = False
    progress: Progress = _no_progress
