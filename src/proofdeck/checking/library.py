"""A project's own definitions."""

from pathlib import Path

from proofdeck.algebra.library.definitions import adopt
from proofdeck.config import DEFINITIONS_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode
from proofdeck.project import read_source


def adopt_definitions(root: Path) -> tuple[str, list[Diagnostic]]:
    """Their text, which is "" if there are none or they have a fault."""
    adopt("")
    if not (root / DEFINITIONS_FILE).exists():
        return "", []
    from proofdeck.algebra.definitions.project import adopt_if_sound

    try:
        text = decode(read_source(root, DEFINITIONS_FILE), DEFINITIONS_FILE)
    except InputError as error:
        return "", list(error.diagnostics)
    if fault := adopt_if_sound(text):
        hint = "docs/checking.md has the format, and `proofdeck definitions NAME` shows examples"
        return "", [Diagnostic("bad-definition", Span(DEFINITIONS_FILE), fault, hint)]
    return text, []
