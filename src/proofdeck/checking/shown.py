"""The relations that a card shows, each as one piece of TeX that knows where it came from."""

import re
from typing import NamedTuple

from proofdeck.diagnostics import Span
from proofdeck.model import CardFormulas, Formula

_SPACE = r"(?:\s|\\[,;:! ]|\\q?quad\b|~|\{\}|&)*"
_BLANK = (
    r"\?+|\\text\{\s*\?\s*\}|\{\s*\?\s*\}|\\boxed\{\s*\??\s*\}|\\[lc]?dots\b|\\square\b|(?:\\_)+"
)
_RELATION = r"[=<>]|\\(?:leq?|geq?|equiv|approx|neq?|succ(?:eq)?|prec(?:eq)?|propto|sim)\b"
_OPEN_END = re.compile(
    rf"(?:{_RELATION})({_SPACE}(?:(?:{_BLANK}){_SPACE}){{0,2}}[.?]?\s*)(\\end\{{[a-z]+\*?\}}\s*)?$"
)
_OPEN_START = re.compile(rf"\s*(?:{_RELATION})")
_TAIL = 200  # characters in which to look for the open end


class Shown(NamedTuple):
    """One formula, or several that read as one."""

    formula: Formula  # where the verdict is reported
    tex: str
    pieces: tuple[tuple[int, Formula], ...]  # each after its offset in `tex`

    def span_at(self, offset: int) -> Span:
        if offset < 0:
            return self.formula.span
        start, piece = max(pair for pair in self.pieces if pair[0] <= offset)
        return span_in(piece.source, piece.tex, piece.span, offset - start)


def span_in(source: str, tex: str, span: Span, offset: int) -> Span:
    """The place in the source of `tex[offset]`. Macros may shift columns, but never lines."""
    row = tex.count("\n", 0, offset)
    lines = source.split("\n")
    if row >= len(lines):
        return span
    written = tex.split("\n")[row]
    column = offset - tex.rfind("\n", 0, offset) - 1
    line = lines[row]
    if line[: column + 1] != written[: column + 1]:
        tail = written[column:]
        column = len(line) - len(tail) if line.endswith(tail) else len(line) - len(line.lstrip())
    return span.advanced(source, sum(len(earlier) + 1 for earlier in lines[:row]) + column)


def shown_on(card: CardFormulas) -> list[Shown]:
    """A question that ends in `=` or `= ?` is completed by the answer's first formula."""
    found = _runs(card.formulas)
    asked = [one for one in found if one.formula.side == "question"]
    answer = next((one for one in found if one.formula.side == "answer"), None)
    if card.plain_answer:
        answer = _alone(card.plain_answer)
    is_continued = bool(card.open_question or (answer and _OPEN_START.match(answer.tex)))
    open_ones = [one for one in asked if _open_end(one.tex) or (is_continued and one is asked[-1])]
    if not open_ones:
        return found
    question = open_ones[-1]
    if answer is None:
        end = _open_end(question.tex)
        whole = (
            question._replace(tex=question.tex[: end.start(1)] + (end[2] or ""))
            if end
            else question
        )
    else:
        whole = _joined(question, card.open_question, answer)._replace(formula=answer.formula)
    return [whole if one is question else one for one in found if one is not answer]


def _runs(formulas: tuple[Formula, ...]) -> list[Shown]:
    """Joins `$a =$ $b$`, `$a$ = $b$` and `$a$ $= b$`."""
    found: list[Shown] = []
    for formula in formulas:
        end = _open_end(found[-1].tex) if found and formula.joint is not None else None
        is_awaited = end is not None and "?" not in end[1]
        if formula.joint or is_awaited or (formula.joint == "" and _OPEN_START.match(formula.tex)):
            found[-1] = _joined(found[-1], formula.joint or "", _alone(formula))
        else:
            found.append(_alone(formula))
    return found


def _alone(formula: Formula) -> Shown:
    return Shown(formula, formula.tex, ((0, formula),))


def _open_end(tex: str) -> re.Match[str] | None:
    return _OPEN_END.search(tex, max(0, len(tex) - _TAIL))


def _joined(first: Shown, relation: str, second: Shown) -> Shown:
    """With one relation between them: the second's own, the first's own, or the one given."""
    end = _open_end(first.tex)
    if _OPEN_START.match(second.tex):
        head = first.tex[: end.start()] if end else first.tex
    else:
        head = first.tex[: end.start(1)] if end else f"{first.tex} {relation}"
    tex = f"{head} {second.tex}" + (f"\n{end[2]}" if end and end[2] else "")
    moved = ((start + len(head) + 1, piece) for start, piece in second.pieces)
    return Shown(first.formula, tex, (*first.pieces, *moved))
