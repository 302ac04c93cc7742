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
    formula: Formula  # where the verdict is reported
    tex: str
    start: int  # the offset in `tex` of that formula
    question: Formula | None = None  # the one that it completes

    def span_at(self, offset: int) -> Span:
        if offset < 0:
            return self.formula.span
        if self.question and offset < self.start:
            return span_in(self.question.source, self.question.tex, self.question.span, offset)
        return span_in(
            self.formula.source, self.formula.tex, self.formula.span, offset - self.start
        )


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
    """A question that ends in `=` or `= ?` is joined with the answer's first formula."""
    asked = [formula for formula in card.formulas if formula.side == "question"]
    answer = next((formula for formula in card.formulas if formula.side == "answer"), None)
    found = {formula: Shown(formula, formula.tex, 0) for formula in card.formulas}
    for question in reversed(asked):
        match = _OPEN_END.search(question.tex, max(0, len(question.tex) - _TAIL))
        is_asked_in_prose = question is asked[-1] and card.open_question
        if not match and not is_asked_in_prose:
            continue
        if answer:
            head = (
                question.tex[: match.start(1)] if match else f"{question.tex} {card.open_question}"
            )
            if _OPEN_START.match(answer.tex):
                head = head[: match.start()] if match else question.tex
            ending = (match and match[2]) or ""
            found[answer] = Shown(answer, f"{head} {answer.tex}\n{ending}", len(head) + 1, question)
            del found[question]
        elif match:
            found[question] = Shown(question, question.tex[: match.start(1)] + (match[2] or ""), 0)
        break
    return list(found.values())
