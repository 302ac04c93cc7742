"""Places in the sources, and the problems found there. Only the CLI prints them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Span(NamedTuple):
    path: str  # relative to the project's root, with forward slashes
    line: int = 1  # from 1, as editors count
    column: int = 1

    def advanced(self, text: str, offset: int) -> "Span":
        """The place of `text[offset]`, where `text` starts here."""
        line_start = text.rfind("\n", 0, offset) + 1
        if not line_start:
            return Span(self.path, self.line, self.column + offset)
        return Span(self.path, self.line + text.count("\n", 0, offset), offset - line_start + 1)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    code: str
    span: Span
    message: str
    hint: str = ""
    severity: Severity = "error"


class InputError(Exception):
    """A problem that leaves nothing to go on with, such as an unreadable deck.toml."""

    def __init__(self, *diagnostics: Diagnostic, root: Path | None = None) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics
        self.root = root  # where their paths start, if that is known


class UsageError(Exception):
    """The command line cannot be carried out as it stands."""


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
