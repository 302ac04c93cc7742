"""What a run of sections comes to. This is what the cache holds."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args, get_type_hints

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CardFormulas, CheckLine, Description, MediaRequest, Note


class PendingDrill(NamedTuple):
    """A drill that is still to be worked out. Until then its note only stands in for it."""

    span: Span
    key: bytes  # for the cache
    job: bytes  # pickled, so that a warm build loads no reader; empty if the card has errors
    file_lines: tuple[CheckLine, ...]


class Compiled(NamedTuple):
    """Other lists name a note by its heading's place, since its id may not be final."""

    notes: list[Note]  # with slots for their media
    unpinned: list[Span]
    media: list[tuple[Span, tuple[MediaRequest, ...]]]
    formulas: list[tuple[Span, CardFormulas]]
    drills: list[PendingDrill]
    descriptions: list[Description]
    diagnostics: list[Diagnostic]
    unchecked_equations: list[int]
    unchecked: list[Span]  # the cards of unchecked files that have mathematics in their answer

    @classmethod
    def empty(cls) -> "Compiled":
        return cls(*([] for _ in cls._fields))

    def extend(self, other: "Compiled") -> None:
        mine: Any
        for mine, theirs in zip(self, other, strict=True):
            mine += theirs

    def moved(self, lines: int) -> "Compiled":
        """The same, further down its file."""
        moved: Compiled = _moved(self, lines)
        return moved


_new: Callable[..., Any] = tuple.__new__  # twice as quick as calling a named tuple's class


def _moved(value: Any, lines: int) -> Any:
    """Finds every place by the types' annotations, so that a new field cannot be missed."""
    kind: Any = type(value)
    if kind is list or kind is tuple:
        return kind([_moved(item, lines) for item in value]) if value else value
    line, holders = _layout(kind)
    if line is None and not holders:
        return value
    fields = list(value)
    if line is not None:
        fields[line] += lines
    for index in holders:
        fields[index] = _moved(fields[index], lines)
    return _new(kind, fields)


@cache
def _layout(kind: Any) -> tuple[int | None, tuple[int, ...]]:
    """The index of a named tuple's own line, and those of its fields that may hold a place."""
    if not hasattr(kind, "_fields"):
        return None, ()
    hints = get_type_hints(kind).values()
    holders = tuple(index for index, hint in enumerate(hints) if _holds_place(hint))
    return kind._fields.index("line") if "line" in kind._fields else None, holders


def _holds_place(hint: Any) -> bool:
    if hasattr(hint, "_fields"):
        return _layout(hint) != (None, ())
    return any(map(_holds_place, get_args(hint)))
