"""Diagnostics as the pages show them: on their cards, with the line that they point at."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import Deck, Note
from proofdeck.project import source_lines

# The one error that says nothing against the deck: it only lacks --allow-scripts.
SCRIPT_NOT_RUN = "scripts-not-allowed"

_EXCERPT_REACH = 100  # characters either side of a problem's column


class NoteIndex:
    """Finds the note that a line of the sources belongs to."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._notes = notes

    @cached_property
    def _starts(self) -> list[tuple[str, int, int]]:
        return sorted((note.path, note.line, index) for index, note in enumerate(self._notes))

    def at(self, span: Span) -> int | None:
        """Its position among the notes."""
        after = bisect_right(self._starts, (span.path, span.line, len(self._notes)))
        return (
            self._starts[after - 1][2]
            if after and self._starts[after - 1][0] == span.path
            else None
        )


class PlacedProblem(NamedTuple):
    diagnostic: Diagnostic
    excerpt: tuple[str, str, str]  # the line before, at and after the column
    notes: list[Note]  # the one that it is on, or those whose figure it is in

    def data(self) -> dict[str, object]:
        """For a page's script, or for JSON."""
        code, span, message, hint, severity = self.diagnostic
        words = {"code": code, "severity": severity, "message": message, "hint": hint}
        return span._asdict() | words | {"excerpt": self.excerpt}


def placed(diagnostics: Iterable[Diagnostic], root: Path, deck: Deck) -> Iterator[PlacedProblem]:
    lines_of, index = cache(partial(source_lines, root)), NoteIndex(deck.notes)

    @cache
    def showing(path: str) -> list[Note]:
        media = deck.note_media
        return [n for n in deck.notes if any(path in one.inputs for one in media.get(n.id, ()))]

    for diagnostic in diagnostics:
        path, line, column = diagnostic.span
        text = "".join(lines_of(path)[line - 1 : line])
        before, after = text[: column - 1][-_EXCERPT_REACH:], text[column:][:_EXCERPT_REACH]
        position = index.at(diagnostic.span)
        owners = showing(path) if position is None else [deck.notes[position]]
        yield PlacedProblem(diagnostic, (before, text[column - 1 : column], after), owners)
