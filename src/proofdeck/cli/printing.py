"""What the commands print for people."""

import os
import re
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import get_args

from proofdeck.cache import Cache
from proofdeck.diagnostics import Diagnostic, InputError, Severity, counted
from proofdeck.files import decode, unix_lines
from proofdeck.model import Deck, Verdict, answers_in_brief, least_verified
from proofdeck.project import source_lines
from proofdeck.world import World

STANDARD_INPUT = "<stdin>"
_LINE_WIDTH = 120
_COLOURS: dict[Severity, str] = {"error": "1;31", "warning": "1;33"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def make_world(root: Path, allow_scripts: bool = False) -> World:
    world = World(root, Cache.of_user(), allow_scripts)
    return world._replace(progress=_ProgressLine().show) if sys.stderr.isatty() else world


class _ProgressLine:
    """Stays away until the work has taken long enough to wonder about."""

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.5

    def show(self, work: str, done: int, total: int) -> None:
        if done >= total:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        elif (now := time.monotonic()) >= self._next:
            self._next = now + 0.1
            print(f"\r\x1b[K{work}: {done:,} of {total:,}\r", end="", file=sys.stderr, flush=True)


def print_diagnostics(
    diagnostics: Iterable[Diagnostic], root: Path | None, piped: bytes = b""
) -> None:
    piped_lines: list[str] = []
    with suppress(InputError):
        piped_lines = unix_lines(decode(piped, STANDARD_INPUT)).split("\n")
    lines_of = cache(lambda path: source_lines(root, path) if root else [])
    terminal = sys.stderr.isatty()
    for code, span, message, hint, severity in diagnostics:
        label = f"{severity}[{code}]"
        if terminal and not os.environ.get("NO_COLOR"):
            label = f"\x1b[{_COLOURS[severity]}m{label}\x1b[0m"
        lines = piped_lines if span.path == STANDARD_INPUT else lines_of(span.path)
        path = shown_path(root / span.path) if root else span.path
        is_line = span.line <= len(lines) or span.line > 1 or not root
        place = f"{path}:{span.line}:{span.column}" if is_line else path
        headline, *details = message.split("\n")
        below = (
            _excerpt(lines[span.line - 1], span.line, span.column)
            if 0 < span.line <= len(lines)
            else []
        )
        below += [f"  {detail}" for detail in details] + ([f"  hint: {hint}"] if hint else [])
        first = f"{inert(place)}: {label}: {inert(headline)}"
        print("\x1b[K" * terminal + "\n".join([first, *map(inert, below)]), file=sys.stderr)


def inert(text: str) -> str:
    """Text that can drive neither a terminal nor a workflow's runner."""
    text = re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [")
    return _CONTROL.sub("\ufffd", text)


def shown_path(path: Path) -> str:
    """From the current folder if it is under that, so that an editor can follow it."""
    here = path.parent if path.name == STANDARD_INPUT else Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _excerpt(line: str, number: int, column: int) -> list[str]:
    start = max(0, min(column - _LINE_WIDTH // 2, len(line) - _LINE_WIDTH))
    shown = ("…" if start else "") + line[start : start + _LINE_WIDTH].replace("\t", " ")
    before = shown[: column - 1 - start + bool(start)]
    width = sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in ("W", "F"))
        for c in before
    )
    more = "…" if start + _LINE_WIDTH < len(line) else ""
    return [f"{number:>5} | {shown}{more}", f"{'':>{max(5, len(str(number)))}} | {' ' * width}^"]


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    return " and ".join(counted(counts[kind], kind) for kind in _COLOURS if counts[kind])


def unverified(deck: Deck, root: Path) -> Iterator[str]:
    """Each answer that passed without being verified, with its reason and its remedy."""
    path_of = cache(lambda path: shown_path(root / path))
    faulted = {one.span for one in deck.diagnostics if one.code == "unverified"}
    for answer in deck.answers:
        if answer.status in ("partial", "unchecked") and answer.span not in faulted:
            yield inert(f"{path_of(answer.span.path)}:{answer.span.line}: {answer.shortfall}")
            yield inert(f"  hint: {answer.remedy}")


def deck_summary(deck: Deck) -> list[str]:
    cards = sum(len(note.cards) for note in deck.notes)
    counts = Counter(claim.verdict for claim in least_verified(deck.claims))
    apart: tuple[Verdict, ...] = ("definition", "skipped", "undecided")
    shown = [verdict for verdict in get_args(Verdict) if verdict not in apart]
    verdicts = [
        f"{counts[one]:,} {'wrong on purpose' if one == 'wrong' else one}"
        for one in shown
        if counts[one] or one == "proved"
    ]
    lines = [
        f"{inert(deck.name)}: {counted(len(deck.notes), 'note')}, {counted(cards, 'card')}",
        f"  answers       {answers_in_brief(deck)}",
        f"  formulas      {', '.join(verdicts)}",
        f"  not verified  {counted(counts['definition'], 'definition')},"
        f" {counts['undecided']:,} undecided, {counts['skipped']:,} skipped",
    ]
    if deck.unchecked_equations:
        lines[-1] += f", {counted(deck.unchecked_equations, 'equation')} in unchecked files"
    if deck.figures:
        lines.append(f"  figures       {deck.figures:,} ({deck.figures_drawn:,} drawn anew)")
    return lines
