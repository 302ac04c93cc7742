"""Sorts the lines of a card's `check` blocks by what they ask for."""

import difflib
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CardFormulas, CheckLine

ARGUMENTS = {
    "let": "symbols and a kind, as in `let x : positive`",
    "given": "a relation, as in `given x > 0`",
    "asks": "the name of a task, as in `asks derivative`",
    "answer": "what the result must equal, as in `answer \\binom{10}{3}`",
    "is": "the name of a standard definition, as in `is sigmoid`",
    "wrong": "the formula that the card shows as a mistake",
    "ignore": "the formula to leave unchecked",
    "skip": "a reason, as in `skip contour integrals are beyond the checker`",
}

_MILD = ("asks", "answer", "ignore", "skip")


class Directives(NamedTuple):
    setting: tuple[CheckLine, ...]  # `let` and `given`, the file's first
    exceptions: tuple[CheckLine, ...]  # `wrong` and `ignore`
    ties: tuple[CheckLine, ...]  # `asks`, `answer` and `is`
    is_strict: bool
    skip: str  # the reason, if the card is skipped
    diagnostics: tuple[Diagnostic, ...]


def directives_of(card: CardFormulas) -> Directives:
    lines, diagnostics = [], []
    for line in (*card.file_lines, *card.card_lines):
        if line.keyword not in ARGUMENTS:
            close = difflib.get_close_matches(line.keyword.lower(), ARGUMENTS, 1)
            hint = (
                f"did you mean `{close[0]}`?"
                if close
                else f"start with one of: {', '.join(ARGUMENTS)}"
            )
            message = f"a `check` line cannot start with `{line.keyword}`"
            diagnostics.append(Diagnostic("bad-check-line", _start_of(line), message, hint))
        elif not line.source.strip():
            message, hint = f"nothing follows `{line.keyword}`", f"add {ARGUMENTS[line.keyword]}"
            diagnostics.append(Diagnostic("bad-check-line", _start_of(line), message, hint))
        else:
            lines.append(line)
    return Directives(
        tuple(line for line in lines if line.keyword in ("let", "given")),
        tuple(line for line in lines if line.keyword in ("wrong", "ignore")),
        tuple(line for line in lines if line.keyword in ("asks", "answer", "is")),
        # A block that only ties the result, or sets formulas aside, makes no card strict.
        card.mode in ("strict", "answers")
        or any(line.keyword not in _MILD for line in card.card_lines),
        "; ".join(line.source.strip() for line in lines if line.keyword == "skip"),
        tuple(diagnostics),
    )


def _start_of(line: CheckLine) -> Span:
    gap = len(line.keyword) + bool(line.source)
    return line.span._replace(column=max(1, line.span.column - gap))
