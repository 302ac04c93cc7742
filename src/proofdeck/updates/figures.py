"""Whether a file that a figure is drawn from has changed. History and the diff both ask here."""

import hashlib
import warnings
from contextlib import suppress
from pathlib import Path

from proofdeck.model import Deck, Media


def is_drawn_by_script(medium: Media) -> bool:
    return any(path.lower().endswith(".py") for path in medium.inputs)


def figure_inputs(deck: Deck, root: Path) -> dict[str, dict[str, str]]:
    """A digest of each file that a script read, by its figure's name."""
    drawn = [one for _, one in sorted(deck.media.items()) if is_drawn_by_script(one)]
    digests = {path: file_digest(root / path) for path in {p for one in drawn for p in one.inputs}}
    return {one.name: {path: digests[path] for path in one.inputs} for one in drawn}


def program_digest(path: str, data: bytes) -> str:
    """Line endings change no figure, and neither do a script's comments and layout."""
    if path.endswith(".py"):
        import ast

        unparsable = SyntaxError, ValueError, RecursionError, MemoryError
        with suppress(*unparsable), warnings.catch_warnings(action="ignore"):
            data = ast.unparse(ast.parse(data)).encode()
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def file_digest(file: Path) -> str:
    """Empty if the file is gone."""
    try:
        return program_digest(file.name, file.read_bytes())
    except OSError:
        return ""
