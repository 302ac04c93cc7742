"""Edits that mend a card: its slips, the lines that verify it, and misspelt commands."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import islice
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span, has_errors
from proofdeck.lsp.checks import Unsaved, check_alone
from proofdeck.model import Formula
from proofdeck.notes.compiling import compile_outline
from proofdeck.source.body import Body
from proofdeck.source.outline import Outline, Setting
from proofdeck.source.sections import Section
from proofdeck.tex.remedies import closest

CHECKING_NOTHING = ("ignore", "skip")  # keywords that are never offered

_TRIES = 6
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|\S")


class Fix(NamedTuple):
    """Replaces `text[start:end]` of a section."""

    title: str
    start: int
    end: int
    new: str


def with_lines(setting: Setting, section: Section, lines: Sequence[str]) -> Iterator[Fix]:
    """Puts them at the end of the card's `check` block, or in a new one."""
    if not lines or any(line.startswith(CHECKING_NOTHING) for line in lines):
        return
    title, text = f"Add {' and '.join(f'`{line}`' for line in lines)}", section.text
    body = Body(section, setting.path, setting.links)
    body.scan(body.blocks)
    if body.checks:
        last = body.checks[-1]
        row = text.split("\n")[last.span.line - section.line]
        end = _offset(section, last.span._replace(column=len(row) + 1))
        indent = row[: row.index(last.keyword)]
        yield Fix(title, end, end, "".join(f"\n{indent}{line}" for line in lines))
    else:
        end = len(text.rstrip())
        yield Fix(title, end, end, "\n".join(["\n\n```check", *lines, "```"]))


def respelt(setting: Setting, section: Section, problem: Diagnostic) -> Iterator[Fix]:
    command = re.compile(r"\\([A-Za-z]+)").match(section.text, _offset(section, problem.span))
    if problem.code == "unknown-command" and command and command[1] not in setting.macros:
        own = get_close_matches(command[1], setting.macros, 1, 0.74)
        for name in filter(None, own or [closest(command[1], "macro")]):
            yield Fix(f"Write `\\{name}`", *command.span(), f"\\{name}")


def without_slips(unsaved: Unsaved, index: int) -> Iterator[Fix]:
    """Each was tried in the author's own text, and verifies the card."""
    from proofdeck.checking.library import adopt_definitions
    from proofdeck.checking.slips import slips_in
    from proofdeck.checking.verdicts import job_of

    setting, section = unsaved.outline().sections[index]
    compiled = compile_outline(Outline([(setting, section)], []), survey=False)
    library, _ = adopt_definitions(unsaved.project.root)
    places = [_offset(section, one.span) for one in check_alone(unsaved, compiled).diagnostics]
    candidates = {
        fix: None
        for _, card in compiled.formulas
        for old, new in slips_in(job_of(card, library))
        for start, end in _regions(section, card.formulas, places)
        if (fix := _carried_over(old, new, section.text, start, end))
    }
    for fix in islice(candidates, _TRIES):
        text = section.text[: fix.start] + fix.new + section.text[fix.end :]
        tried = compile_outline(Outline([(setting, section._replace(text=text))], []), False)
        deck = check_alone(unsaved, tried)
        is_verified = [answer.status for answer in deck.answers] == ["verified"]
        has_its_blanks = [note.cards for note in deck.notes] == [compiled.notes[0].cards]
        if is_verified and has_its_blanks and not has_errors(deck.diagnostics):
            yield fix
            return


def _regions(
    section: Section, formulas: Sequence[Formula], places: list[int]
) -> Iterator[tuple[int, int]]:
    """Where a faulty side may start and end, the likeliest first."""
    text = section.text
    for formula in formulas:
        start = _offset(section, formula.span)
        end = start + len(formula.source)
        for place in (place for place in places if start <= place < end):
            yield max(start, text.rfind("=", start, place) + 1), end
            yield start, end
    # A number in prose has no place of its own.
    lines = re.compile(r"(?m)^(?!<!--).+").finditer(text, 1)
    yield from reversed([line.span() for line in lines])


def _carried_over(old: str, new: str, text: str, start: int, end: int) -> Fix | None:
    """Makes the change from `old` to `new` in `text[start:end]`, which spells `old` its own way."""
    before, after = _PIECE.findall(old), list(_PIECE.finditer(new))
    written = list(_PIECE.finditer(text, start, end))
    blocks = SequenceMatcher(None, before, [one[0] for one in written], False).get_matching_blocks()
    twins = {a + n: written[b + n] for a, b, size in blocks for n in range(size)}
    changes = SequenceMatcher(None, before, [one[0] for one in after], False).get_opcodes()
    edits = []
    for tag, first, last, new_first, new_last in changes:
        if tag == "equal":
            continue
        put = new[after[new_first].start() : after[new_last - 1].end()] if tag != "delete" else ""
        if tag == "insert" and first - 1 in twins:
            edits.append((twins[first - 1].end(), twins[first - 1].end(), put))
        elif tag == "insert" and first in twins:
            edits.append((twins[first].start(), twins[first].start(), put))
        elif first in twins and last - 1 in twins:
            edits.append((twins[first].start(), twins[last - 1].end(), put))
        else:
            return None
    if not edits:
        return None
    mended = text
    for left, right, put in reversed(edits):
        mended = _joined(_joined(mended[:left], put), mended[right:])
    left, right, growth = edits[0][0], edits[-1][1], len(mended) - len(text)
    title = f"Write `{' '.join(mended[start : end + growth].split())}`"
    return Fix(title, left, right, mended[left : right + growth])


def _joined(left: str, right: str) -> str:
    """A letter must not lengthen the name of a command."""
    return left + " " * bool(right[:1].isalpha() and re.search(r"\\[A-Za-z]+\Z", left)) + right


def _offset(section: Section, span: Span) -> int:
    above = section.text.split("\n")[: max(0, span.line - section.line)]
    return sum(len(line) + 1 for line in above) + span.column - 1
