"""The last package of each deck, kept in the profile to see whether a sync has undone any of it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from aqt import mw


def keep(deck_id: str, data: bytes) -> None:
    file = _folder() / f"{hashlib.sha256(deck_id.encode()).hexdigest()[:16]}.apkg"
    with suppress(OSError):  # the update itself has worked
        file.parent.mkdir(exist_ok=True)
        file.with_suffix(".part").write_bytes(data)
        file.with_suffix(".part").replace(file)


def kept_packages() -> list[Path]:
    return sorted(_folder().glob("*.apkg"))


def _folder() -> Path:
    return Path(mw.pm.profileFolder(), "proofdeck")
