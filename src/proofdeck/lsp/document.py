"""An open file: its text, and what is known of each card, which moves with the card."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from lsprotocol import types
from pygls.workspace import PositionCodec

from proofdeck.diagnostics import Diagnostic, Span, has_errors
from proofdeck.files import unix_lines
from proofdeck.lsp.checks import Found, Step, Unsaved
from proofdeck.model import Answer, Claim
from proofdeck.notes.compiling import compile_outline
from proofdeck.notes.withholding import lenient_to_drafts
from proofdeck.source.outline import Outline, Setting
from proofdeck.source.sections import Section

_MARK = "\ufeff"  # which the reader drops from the start of a line, and an editor may count
# What starts at a diagnostic's place: a command, a line, a picture, a comment, a number or a word.
_THING = re.compile(
    r"\\(?:(?:begin|end)\{[^{}]*\}|[A-Za-z]+|.)|^.*\S|!\[.*?\]\(.*?\)|<!--.*?-->"
    r"|\$\$|\{\{c\d+::|\d+(?:\.\d+)?|[^\W_]+|.?"
)


@dataclass
class Part:
    """A card or a title. Its places count from the line that it had when they were found."""

    setting: Setting
    section: Section
    read: Found
    checked: Found | None = None
    is_due: bool = True

    @property
    def answer(self) -> Answer | None:
        """None too if it cannot be read whole, as then the checker saw only a part of it."""
        answers = self.checked.answers if self.checked else []
        return answers[0] if answers and not has_errors(self.read.diagnostics) else None

    @property
    def claims(self) -> list[Claim]:
        found = self.checked
        return [c._replace(span=self.now(c.span, found)) for c in found.claims] if found else []

    @property
    def diagnostics(self) -> Iterator[Diagnostic]:
        for found in filter(None, (self.read, self.checked)):
            yield from (one._replace(span=self.now(one.span, found)) for one in found.diagnostics)

    def claim_at(self, span: Span) -> Claim | None:
        """One that is made in prose has its card's place, and none of its own."""
        placed = (one for one in self.claims if one.span[1:] != (self.section.line, 1))
        return next(
            (one for one in placed if one.span <= span < end_of(one.span, one.source)), None
        )

    def now(self, span: Span, found: Found) -> Span:
        return span._replace(line=span.line - found.line + self.section.line)


@dataclass
class Document:
    codec: PositionCodec
    unsaved: Unsaved
    lines: list[str] = field(default_factory=list)
    newline: str = "\n"
    parts: list[Part] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)  # of the file as a whole
    elsewhere: list[Diagnostic] = field(default_factory=list)
    edited: int = 0  # the index of the part that changed last

    def read(self, text: str) -> None:
        """Only the sections that have changed."""
        self.unsaved = self.unsaved._replace(data=text.encode("utf-8", "surrogatepass"))
        self.lines, self.newline = unix_lines(text).split("\n"), "\r\n" if "\r\n" in text else "\n"
        sections, self.problems = self.unsaved.outline()
        earlier: dict[str, list[Part]] = {}
        for part in reversed(self.parts):
            earlier.setdefault(part.section.text.rstrip(), []).append(part)
        self.parts, changed = [], []
        for index, (setting, section) in enumerate(sections):
            same = earlier.get(section.text.rstrip())
            part = same.pop() if same else Part(setting, section, _read(setting, section))
            changed += [index] * (same is None)
            if part.setting != setting:  # its old verdict stays in sight until the new one comes
                part = Part(setting, section, _read(setting, section), part.checked)
            part.section = section
            self.parts.append(part)
        self.edited = changed[0] if changed else self.edited

    def due(self) -> list[int]:
        """The parts to check, the nearest to the edit first."""
        waiting = (n for n, part in enumerate(self.parts) if part.is_due)
        return sorted(waiting, key=lambda n: abs(n - self.edited))

    def take(self, step: Step) -> None:
        for index, found in step.found.items():
            self.parts[index].checked, self.parts[index].is_due = found, False
        self.elsewhere = step.elsewhere

    def part_at(self, line: int) -> Part | None:
        above = bisect_right(self.parts, line, key=lambda part: part.section.line)
        return self.parts[above - 1] if above else None

    def span_at(self, position: types.Position) -> Span:
        place = self.codec.position_from_client_units(self.lines, position)
        column = place.character + 1 - self.lines[place.line].startswith(_MARK)
        return Span(self.unsaved.project.files[0], place.line + 1, max(1, column))

    def line(self, number: int) -> str:
        return self.lines[min(number, len(self.lines)) - 1].removeprefix(_MARK)

    def position(self, span: Span) -> types.Position:
        row = min(span.line, len(self.lines)) - 1
        before = self.lines[row][: span.column - 1 + self.lines[row].startswith(_MARK)]
        return types.Position(row, self.codec.client_num_units(before))

    def range(self, start: Span, end: Span | None = None) -> types.Range:
        """With no end, of the thing that starts there."""
        if not end:
            thing = _THING.match(self.line(start.line), start.column - 1)
            end = start._replace(column=thing.end() + 1) if thing else start
        return types.Range(self.position(start), self.position(end))


def end_of(start: Span, text: str) -> Span:
    return start.advanced(text, len(text))


def _read(setting: Setting, section: Section) -> Found:
    compiled = compile_outline(Outline([(setting, section)], []), survey=False)
    # Each section is told of the faults in its file's `check` lines, and one of them holds these.
    lines = range(section.line, section.line + section.text.count("\n") + 1)
    own = [one for one in compiled.diagnostics if one.span.line in lines]
    return Found(section.line, lenient_to_drafts(own, compiled), [], [])
