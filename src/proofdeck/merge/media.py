"""Compares a package's media with the collection's folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from .holdings import HeldNote
from .package import Package, PackedNote, read_media
from .plan import NoteEdit, Plan

_FILE_NAME = re.compile(r"[\w-]+\.\w+")
_PASTED = re.compile(r'(?:(?<=src=")|(?<=\[sound:))(?!pd-)[^"\]]{1,200}(?=["\]])')


def as_pulled(theirs: str, ours: str, package: Package, folder: Path) -> str:
    """A file that was pasted in Anki takes the name under which the author's text now has it."""

    def renamed(found: re.Match[str]) -> str:
        file = folder / Path(unquote(found[0])).name
        given = package.media.keys() & set(_FILE_NAME.findall(ours))
        return next((name for name in given if _holds(file, package, name)), found[0])

    return _PASTED.sub(renamed, theirs)


def find_lacking_media(plan: Plan, held: list[HeldNote], folder: Path) -> None:
    """The files of the deck's style start with `_`. No field names them, but for the sheet."""
    package = plan.package
    lacking = {
        name
        for name in filter(_FILE_NAME.fullmatch, package.media)
        # Only the sheet changes under one name. Any other file can but be cut short.
        if not _holds(folder / name, package, name, by_size=not name.endswith(".css"))
    }

    def shown_by(notes: Iterable[PackedNote | NoteEdit | HeldNote]) -> set[str]:
        texts = (field for note in notes for field in note.fields)
        return lacking.intersection(_FILE_NAME.findall(" ".join(texts)))

    if lacking:
        style = {name for name in lacking if name.startswith("_")}
        lost = shown_by(held) - style
        plan.media = sorted(style | lost | shown_by([*plan.added, *plan.edits]))
        plan.lost_media, plan.has_new_style = len(lost), bool(style and held)


def _holds(file: Path, package: Package, name: str, by_size: bool = False) -> bool:
    size = package.archive.getinfo(package.media[name]).file_size
    is_whole = os.path.isfile(file) and file.stat().st_size == size  # noqa: PTH113 (never raises)
    return is_whole and (by_size or file.read_bytes() == read_media(package, name))
