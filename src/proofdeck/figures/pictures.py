"""What a worker hands back of a figure. Light to import, since the cache holds these."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from proofdeck.model import Mask


class Drawing(NamedTuple):
    content: bytes
    states: dict[str, str]  # of the paths that it read, as they were just before
    masks: tuple[Mask, ...] = ()


def state_of(root: Path, path: str) -> str:
    """A digest of a file, or of the names in a folder; empty if there is nothing to read."""
    try:
        if path.endswith("/"):
            names = sorted(entry.name for entry in (root / path).iterdir())
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if (root / path).is_file():
            with (root / path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return ""
