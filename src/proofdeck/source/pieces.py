"""What the inline scanner takes out of a text, so that Markdown never sees it.

Each piece leaves one character behind, from the private planes of Unicode: its placeholder.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Severity, Span
from proofdeck.mediatypes import SOUNDS
from proofdeck.model import MediaRequest
from proofdeck.source.blocks import Block, walk
from proofdeck.tex.formula import Blank

FIRST_PLACEHOLDER = 0xF0000
PLACEHOLDERS = "\U000f0000-\U0010ffff"
PLACEHOLDER = re.compile(f"[{PLACEHOLDERS}]")


class Verbatim(NamedTuple):
    text: str


class Code(NamedTuple):
    text: str
    blanks: tuple[Blank, ...]
    language: str | None  # None for a code span


class Math(NamedTuple):
    source: str
    blanks: tuple[Blank, ...]
    display: bool
    span: Span
    is_in_prose: bool = False  # a drill's `\val` without dollars


class Tag(NamedTuple):
    """An HTML tag that is known to be harmless. Links and line breaks are tags too."""

    name: str  # with a leading slash if it closes
    attributes: tuple[tuple[str, str], ...] = ()


class Embed(NamedTuple):
    """A picture, sound or figure of the project."""

    request: MediaRequest
    attributes: tuple[tuple[str, str], ...]

    @property
    def is_sound(self) -> bool:
        suffix = posixpath.splitext(self.request.source)[1]
        return self.request.kind == "file" and suffix.lower() in SOUNDS


class BlankEdge(NamedTuple):
    """Anki's syntax for the start, the hint or the end of a blank in prose."""

    text: str


Piece = Verbatim | Code | Math | Tag | Embed | BlankEdge


class Findings:
    """The pieces and problems of one card."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.problems: list[Diagnostic] = []

    def add(self, piece: Piece) -> str:
        """Returns the piece's placeholder."""
        self.pieces.append(piece)
        return chr(FIRST_PLACEHOLDER + len(self.pieces) - 1)

    def report(
        self, code: str, span: Span, message: str, hint: str, severity: Severity = "error"
    ) -> None:
        self.problems.append(Diagnostic(code, span, message, hint, severity))


def index_of(placeholder: str) -> int:
    return ord(placeholder) - FIRST_PLACEHOLDER


def pieces_in(blocks: list[Block], pieces: list[Piece]) -> Iterator[tuple[int, Piece]]:
    """Those that scanned blocks hold, each after its index."""
    for block in walk(blocks):
        for index in map(index_of, PLACEHOLDER.findall(block.text)):
            yield index, pieces[index]


def plain_text(text: str, pieces: list[Piece]) -> str:
    """Scanned text without markup, for a deck's name, a picture's description or typing in."""

    def spelled(placeholder: re.Match[str]) -> str:
        piece = pieces[index_of(placeholder[0])]
        if isinstance(piece, Verbatim | Code):
            return piece.text
        if isinstance(piece, Math):
            return piece.source
        return " " if piece == Tag("br") else ""

    return " ".join(PLACEHOLDER.sub(spelled, text).split())
