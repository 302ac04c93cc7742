"""What every reader hands to the writer: cards whose text is already proofdeck's Markdown."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.importers.media import MediaFolder
from proofdeck.kinds import Kind
from proofdeck.tex.macros import Macro

TOPIC_SEPARATOR = " › "  # between a note and the headings in it

DeckPath = tuple[str, ...]  # a deck's name, split at each "::"; empty if the source names none


class Remark(NamedTuple):
    """Something about a card that its owner should look at."""

    code: str
    message: str
    excerpt: str = ""  # the Markdown that it is about, by which its line is found
    hint: str = ""


@dataclass(slots=True)
class ImportedCard:
    question: str  # of a cloze: the text with its blanks
    answer: str = ""
    extra: str = ""
    kind: Kind = Kind.BASIC
    deck: DeckPath = ()
    tags: tuple[str, ...] = ()
    guid: str = ""
    id: str = ""  # one is derived if this is empty, malformed or taken
    topic: str = ""  # the title of its file, where that is not its deck's name
    headed: bool | None = None  # whether the question starts with a heading, if the source says
    settings: dict[str, str] = field(default_factory=dict)  # further ones, for its comment
    macros: dict[str, Macro] = field(default_factory=dict)  # those of its document that it uses
    remarks: list[Remark] = field(default_factory=list)

    @property
    def has_answer(self) -> bool:
        """Whether its kind does. Otherwise the blanks or masks of its question are asked for."""
        return not self.kind.is_cloze or self.kind is Kind.STEPS

    @property
    def sides(self) -> tuple[str, str, str]:
        return self.question, self.answer, self.extra


@dataclass(slots=True)
class Harvest:
    """All that was read from the source, and an account of all that was not."""

    media: MediaFolder
    name: str
    cards: list[ImportedCard] = field(default_factory=list)
    descriptions: dict[DeckPath, str] = field(default_factory=dict)
    preambles: list[str] = field(default_factory=list)  # TeX that defines macros for all cards
    warnings: list[Diagnostic] = field(default_factory=list)  # about places in the source
    skipped: Counter[str] = field(default_factory=Counter)  # source notes, by why they made no card
    split_off: int = 0  # of `cards`, those that share a source note with an earlier one
    left_behind: Counter[str] = field(default_factory=Counter)  # by what it is
    guesses: list[str] = field(default_factory=list)  # how a source that could differ was read
    forms: list[str] = field(default_factory=list)  # how each file was read
    files_passed_over: list[str] = field(default_factory=list)
    files_ignored: int = 0  # as a vault's settings say

    def warn(self, code: str, span: Span, message: str, hint: str = "") -> None:
        self.warnings.append(Diagnostic(code, span, message, hint, "warning"))

    def describe(self, deck: DeckPath, markdown: str) -> None:
        """Adds to a deck's description, to which several files may."""
        if markdown:
            self.descriptions[deck] = f"{self.descriptions.get(deck, '')}\n\n{markdown}".strip()

    def miss_card(self, mark: Span, hint: str) -> None:
        """Accounts for a card that is known only by the mark that another program left on it."""
        self.skipped["written in a way that is not recognised"] += 1
        self.warn("unread-card", mark, "a card ends here, but its sides cannot be told apart", hint)


def deck_path(name: str, separator: str = "::") -> DeckPath:
    return tuple(" ".join(part.split()) for part in name.split(separator) if part.strip())
