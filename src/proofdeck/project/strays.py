"""Cards that were in the deck, and that a build would now leave out without a word."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from proofdeck import limits
from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode, unix_lines
from proofdeck.project.folders import is_card_file, is_passed_over, is_within, walk

# A code block is matched too, so that an example of a card in it is stepped over.
_PINNED_CARD = re.compile(
    r"""^[ ]{0,3}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)
      | ^(?P<card>\#\#(?:[ \t].*)?\s*+<!--(?:[^>\n]*;)?[ ]*id[ ]*:)""",
    re.MULTILINE | re.VERBOSE,
)
_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)


def cards_left_out(root: Path) -> Iterator[Diagnostic]:
    """A card gets its id from a build, so one outside content/ has left the deck."""

    def is_ours(folder: str) -> bool:
        return folder != CONTENT_FOLDER and not Path(root, folder, CONFIG_FILE).exists()

    linked = None
    for path, entry in walk(root, "", [], is_ours):
        if not (is_card_file(path) and entry.is_file(follow_symlinks=False)):
            continue
        text = _text(root / path)
        cards = _PINNED_CARD.finditer(text) if "<!--" in text else ()
        if not (card := next((found for found in cards if found["card"]), None)):
            continue
        if linked is None:
            linked = {os.path.realpath(one) for _, one in walk(root, CONTENT_FOLDER, [])}
        if str(root / path) not in linked:
            message = f"this card has an id, but has left the deck: it is not in {CONTENT_FOLDER}/"
            hint = (
                f"move the file into {CONTENT_FOLDER}/; to leave out all else on purpose,"
                f' put cards = ["{CONTENT_FOLDER}"] in {CONFIG_FILE}'
            )
            yield Diagnostic("outside-deck", Span(path).advanced(text, card.start()), message, hint)


def empty_submodules(root: Path, places: Sequence[str]) -> Iterator[Diagnostic]:
    """A plain clone leaves the folder of each git submodule empty."""
    top = next((up for up in (root, *root.parents) if (up / ".git").exists()), root)
    for name in _SUBMODULE_PATH.findall(_text(top / ".gitmodules")):
        folder = top / name
        if not (folder.is_relative_to(root) and _is_empty(folder)):
            continue
        path = folder.relative_to(root)
        is_hidden = any(is_passed_over(root / up) for up in (path, *path.parents[:-1]))
        if ("" in places or is_within(path.as_posix(), places)) and not is_hidden:
            message = "this git submodule is empty, so any cards in it would leave the deck"
            hint = "run `git submodule update --init`; a workflow needs `submodules: true`"
            yield Diagnostic("empty-submodule", Span(path.as_posix()), message, hint)


def _is_empty(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        return not any(folder.iterdir())
    return False


def _text(file: Path) -> str:
    """Empty if it cannot be read: it is no part of the deck, so that is no fault."""
    with suppress(OSError, InputError):
        if file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
            return unix_lines(decode(file.read_bytes(), file.name))
    return ""
