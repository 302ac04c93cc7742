"""What a run of sections comes to. This is what the cache holds."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CardFormulas, MediaRequest, Note


class Description(NamedTuple):
    deck: str
    html: str
    span: Span


class Compiled(NamedTuple):
    """Other lists name a note by its heading's place, since its id may not be final."""

    notes: list[Note]  # with slots for their media
    unpinned: list[Span]
    media: list[tuple[Span, tuple[MediaRequest, ...]]]
    formulas: list[tuple[Span, CardFormulas]]
    descriptions: list[Description]
    diagnostics: list[Diagnostic]
    unchecked_equations: list[int]

    @classmethod
    def empty(cls) -> "Compiled":
        return cls([], [], [], [], [], [], [])

    def extend(self, other: "Compiled") -> None:
        mine: Any
        for mine, theirs in zip(self, other, strict=True):
            mine += theirs

    def moved(self, lines: int) -> "Compiled":
        """The same, further down its file."""

        def at(span: Span) -> Span:
            return Span(span.path, span.line + lines, span.column)

        def each(items: Iterable[Any]) -> list[Any]:
            return [item._replace(span=at(item.span)) for item in items]

        return Compiled(
            [Note(*note[:-1], note.line + lines) for note in self.notes],
            [at(span) for span in self.unpinned],
            [(at(span), tuple(each(requests))) for span, requests in self.media],
            [
                (
                    at(span),
                    card._replace(
                        formulas=tuple(each(card.formulas)),
                        file_lines=tuple(each(card.file_lines)),
                        card_lines=tuple(each(card.card_lines)),
                    ),
                )
                for span, card in self.formulas
            ],
            each(self.descriptions),
            each(self.diagnostics),
            self.unchecked_equations,
        )
