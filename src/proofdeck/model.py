"""The values that pass between stages.

They are named tuples because a large deck loads hundreds of thousands of them from the cache.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind

# As `check` is left out, true or "answers". A survey is of a file that is not checked.
Mode = Literal["gradual", "strict", "answers", "survey"]
Verdict = Literal["proved", "tested", "definition", "wrong", "skipped", "refuted", "undecided"]
FROM_WORST: tuple[Verdict, ...] = (
    "refuted",
    "undecided",
    "skipped",
    "definition",
    "tested",
    "proved",
)
Status = Literal["verified", "partial", "unchecked", "prose", "suspect", "refuted"]  # of a card
STATUSES: tuple[Status, ...] = ("refuted", "suspect", "unchecked", "partial", "verified", "prose")
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, of how many


class Note(NamedTuple):
    """One `##` card of the source, rendered. Anki makes one or more cards of it."""

    id: str
    guid: str
    kind: Kind
    deck: str  # the full name, such as "Course::Algebra"
    fields: tuple[str, ...]  # HTML, in the order of `kind.fields`
    tags: tuple[str, ...]
    cards: tuple[int, ...]  # Anki's ordinals: the template's, or the cloze number less one
    question: str  # as the source has it, on one line
    path: str
    line: int
    variants: tuple[str, ...] = ()  # a drill's numbers, such as "a = 2, n = 3", for each variant
    draft: bool = False
    release: str = ""  # the first day on which it is packed, as 2027-02-01
    written: str = ""  # a digest of its source: while that stands, so does the note's time
    unsplit: str = ""  # a cloze's text with its blanks as written, if Anki needs them otherwise

    @property
    def span(self) -> Span:
        return Span(self.path, self.line)

    def field(self, name: str) -> str:
        return self.fields[self.kind.fields.index(name)]

    @property
    def front(self) -> str:
        return self.field("Text" if self.kind.is_cloze else "Front")

    @property
    def back(self) -> str:
        return self.field("Extra" if self.kind.is_cloze else "Back")

    @property
    def sides(self) -> tuple[str, str]:
        return self.front, self.back


class Description(NamedTuple):
    """A title of the source, with the text under it, or the text that starts a file."""

    deck: str
    html: str
    span: Span
    draft: bool = False  # this and `release` are those of its file
    release: str = ""


def deck_names(notes: list[Note]) -> set[str]:
    """The decks that hold the notes, and all those above them."""
    levels = [deck.split("::") for deck in {note.deck for note in notes}]
    return {"::".join(names[: depth + 1]) for names in levels for depth in range(len(names))}


class MediaRequest(NamedTuple):
    """A picture, sound or figure that a card shows."""

    kind: Literal["file", "script", "plot"]
    source: str  # a path from the project's root, or a plot block's text with macros expanded
    span: Span  # of the reference, or of a plot block's first line


MEDIA_SLOT = re.compile(r"\x02([0-9]+)\x03")


def media_slot(number: int) -> str:
    """Stands in a note's fields for the name of its nth medium, until that is known."""
    return f"\x02{number}\x03"


MASKS_SLOT = re.compile(r"\x04([0-9]+)\x03")


def masks_slot(number: int) -> str:
    """Stands for the masks over the labels of a note's nth medium, until it is drawn."""
    return f"\x04{number}\x03"


class Mask(NamedTuple):
    """A part of a picture that is hidden, in per cent of the picture's width and height."""

    number: int  # of the card that asks for it
    left: float
    top: float
    width: float
    height: float
    is_ellipse: bool = False
    corners: tuple[tuple[float, float], ...] = ()  # if it is a polygon


class Media(NamedTuple):
    name: str  # in the package: ASCII, made from the content's hash
    content: bytes | Path  # empty for a script that was not run, or that failed
    inputs: tuple[str, ...]  # the project's files that it is made from

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


class Style(NamedTuple):
    """A deck's own style sheet."""

    css: str  # which has the files under their packed names
    files: tuple[Media, ...]

    def with_addresses(self, address: Callable[[Media], str]) -> str:
        css = self.css
        for file in self.files:
            css = css.replace(file.name, address(file))
        return css


class Formula(NamedTuple):
    """A formula that a card shows, and that MathJax accepts."""

    source: str  # as typed, without its delimiters
    tex: str  # macros expanded, Unicode translated, blanks filled in; line breaks are kept
    span: Span  # of the first character of `source`
    is_plain: bool = False  # a number that opens an answer, with no dollars


class CheckLine(NamedTuple):
    """One line of a `check` block."""

    keyword: str  # the first word, which may be no keyword at all
    source: str  # the rest of the line, as typed
    tex: str  # the rest of the line, macros expanded and Unicode translated
    span: Span  # of the first character of `source`


CELL_EDGE = "¦"  # in a card's words, between the cells of a table


class CardFormulas(NamedTuple):
    """What the checker needs to know of one card."""

    card: str  # its id
    formulas: tuple[Formula, ...]  # in source order
    file_lines: tuple[CheckLine, ...]  # from the blocks that apply to the whole file
    card_lines: tuple[CheckLine, ...]
    # The prose of the question, the answer, the extra and each option, a paragraph to a line.
    # "§" and a number stand for the formula of that place.
    words: tuple[str, ...]
    mode: Mode
    kind: Kind = Kind.BASIC
    marked: tuple[bool, ...] = ()  # whether each option is right
    variant: str = ""  # of a drill, such as "a = 2, n = 3"; each has an entry of its own


class Claim(NamedTuple):
    """A formula that states a relation, with its verdict."""

    card: str
    source: str
    span: Span
    verdict: Verdict
    detail: str = ""  # the reason for skipping, the counterexample, or how it was proved
    assumptions: tuple[str, ...] = ()  # what was taken for granted: words, with TeX between dollars
    steps: tuple[str, ...] = ()  # how the verdict was reached, written in the same way
    remedy: tuple[str, ...] = ()  # lines to paste into a `check` block
    tex: str = ""  # as it was judged: macros expanded, blanks and a drill's numbers filled in


class Answer(NamedTuple):
    """How far a card's answer is verified."""

    card: str
    span: Span  # of its heading
    status: Status
    statement: str = ""  # what was checked, with every premise: words, with TeX between dollars
    reason: str = ""  # why it is not verified, written in the same way
    remedy: str = ""  # what would verify it
    lines: tuple[str, ...] = ()  # for its `check` block, that were tried and verify it
    excuse: str = ""  # "skip" or "ignore", if the card has such a line

    def data(self) -> dict[str, object]:
        """For JSON, or for a page's script."""
        place = {"card": self.card, "path": self.span.path, "line": self.span.line}
        fields = ("status", "statement", "reason", "remedy", "lines")
        return place | {name: getattr(self, name) for name in fields}

    @property
    def shortfall(self) -> str:
        """For a terminal."""
        return f"{self.status}: {' '.join(self.reason.replace('$', '`').split())}".rstrip(": ")


def no_longer_verified(answer: Answer) -> Diagnostic:
    hint = f"{answer.remedy or 'put its formula back'}; or excuse it with a `skip` line"
    message = f"this answer was verified, and is now {answer.shortfall}"
    return Diagnostic("no-longer-verified", answer.span, message, hint)


def by_formula(claims: Iterable[Claim]) -> list[list[Claim]]:
    """A drill's formula has a claim for each variant, in their order. Any other has one."""
    formulas: dict[tuple[Span, str], list[Claim]] = {}
    for claim in claims:
        formulas.setdefault((claim.span, claim.source), []).append(claim)
    return list(formulas.values())


def least_verified(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each formula."""
    order = (*FROM_WORST, "wrong")
    return [min(own, key=lambda claim: order.index(claim.verdict)) for own in by_formula(claims)]


class Deck(NamedTuple):
    """A whole project, checked and rendered. With errors, it holds what could be made."""

    name: str
    notes: list[Note]  # in the order in which they are first studied
    descriptions: dict[str, str]  # HTML, by full deck name
    media: dict[str, Media]  # by name
    note_media: dict[str, tuple[Media, ...]]  # by note id, for the notes that have any
    claims: list[Claim]
    diagnostics: list[Diagnostic]
    unpinned: list[Note]  # those whose id is not yet written in the source
    sources: dict[str, bytes]  # a digest of each card file, as it was read
    unchecked_equations: int
    figures: int
    figures_drawn: int  # of `figures`, those that were not in the cache
    answers: Sequence[Answer] = ()  # of the cards that were checked; `all_answers` has the rest
    unchecked: frozenset[Span] = frozenset()  # the others that have mathematics in their answer
    withheld: tuple[Note, ...] = ()  # the drafts and later releases that were taken out of `notes`
    description_parts: tuple[Description, ...] = ()  # what `descriptions` are joined from
    style: Style | None = None
    repository: str = ""
    options: tuple[tuple[str, float], ...] = ()  # of deck.toml, for the merge


def all_answers(deck: Deck) -> list[Answer]:
    """One for each note, in their order."""
    checked = {answer.span: answer for answer in deck.answers}

    def without_a_job(note: Note) -> Answer:
        if note.span not in deck.unchecked:
            return Answer(note.id, note.span, "prose")
        reason, remedy = "checking is off for this file", "remove `check = false` from deck.toml"
        return Answer(note.id, note.span, "unchecked", "", reason, remedy)

    return [checked.get(note.span) or without_a_job(note) for note in deck.notes]


def answers_in_brief(deck: Deck) -> str:
    """Of those with mathematics, as in "29 of 70 verified, 16 partial, 25 unchecked"."""
    counts = Counter(answer.status for answer in deck.answers if answer.status != "prose")
    counts["unchecked"] += len(deck.unchecked)
    rest = (
        f"{counts[one]:,} {one}"
        for one in ("partial", "unchecked", "suspect", "refuted")
        if counts[one]
    )
    return ", ".join((f"{counts['verified']:,} of {counts.total():,} verified", *rest))
