"""All the blanks of one card. In prose, one may reach over several paragraphs."""

import re

from proofdeck import limits
from proofdeck.diagnostics import Span
from proofdeck.source.blanks import OPENER, Found, blanks_in_code, blanks_in_tex, numbers_of
from proofdeck.source.pieces import BlankEdge, Findings, Verbatim
from proofdeck.tex.formula import Blank

PROSE_MARK = rf"{OPENER}|\{{\{{\s?[cC]\s?[0-9]+\s?:|[{{}}]|::"


class _Open:
    def __init__(self, span: Span, depth: int) -> None:
        self.span, self.depth = span, depth
        self.braces = 0
        self.hint: int | None = None  # the piece that starts the hint


class CardBlanks:
    def __init__(self, findings: Findings) -> None:
        self.found: list[tuple[tuple[int, ...], Span]] = []  # starts with their numbers, and ends
        self._findings = findings
        self._open: list[_Open] = []

    def in_code(self, code: str, language: str, origin: Span) -> tuple[Blank, ...]:
        return self._noted(blanks_in_code(code, language), code, origin)

    def in_tex(self, tex: str, origin: Span) -> tuple[Blank, ...]:
        return self._noted(blanks_in_tex(tex), tex, origin)

    def in_prose(self, token: re.Match[str], span: Span) -> tuple[str, int]:
        """What stands for a PROSE_MARK, and where the text goes on."""
        mark, add = token[0], self._findings.add
        blank = self._open[-1] if self._open else None
        if token["numbers"]:
            if blank and blank.hint is not None:  # a hint holds no blanks
                self._findings.pieces[blank.hint], blank.hint = Verbatim("::"), None
            if token.string.startswith("}}", token.end()):
                self._findings.report("blank", span, "this blank is empty", "fill it in", "warning")
            self.found.append((numbers_of(token), span))
            self._open.append(_Open(span, self._deeper(self._depth(), numbers_of(token), span)))
            mark = add(BlankEdge(mark))
        elif len(mark) > 2:
            message = "this looks like a blank but is none, so its text is always shown"
            hint = "write it as {{c1::text}}: a small c, two colons and no spaces"
            self._findings.report("blank", span, message, hint, "warning")
        elif blank and mark == "::":
            if blank.hint is None and not blank.braces:
                blank.hint = len(self._findings.pieces)
                mark = add(BlankEdge(mark))
        elif blank and not blank.braces and token.string.startswith("}}", token.start()):
            self._open.pop()
            self.found.append(((), span))
            return add(BlankEdge("}}")), token.end() + 1
        elif blank:
            blank.braces = max(0, blank.braces + (1 if mark == "{" else -1))
        return mark, token.end()

    def end_side(self) -> None:
        if self._open:
            self._report_unclosed(self._open[0].span)
            self._open.clear()

    def _noted(self, found: Found, text: str, origin: Span) -> tuple[Blank, ...]:
        start, span = 0, origin
        around = [(len(text), self._depth())]  # where each enclosing blank ends, and its depth
        for blank in found.blanks:
            span = span.advanced(text[start : blank.start], blank.start - start)
            start = blank.start
            self.found.append((blank.numbers, span))
            while around[-1][0] <= blank.start:
                around.pop()
            around.append((blank.end, self._deeper(around[-1][1], blank.numbers, span)))
        for offset in found.unclosed:
            self._report_unclosed(origin.advanced(text, offset), text.count("{{c") > limits.NESTING)
        return found.blanks

    def _depth(self) -> int:
        return self._open[-1].depth if self._open else 0

    def _deeper(self, depth: int, numbers: tuple[int, ...], span: Span) -> int:
        """A blank with several numbers is packed as that many, one inside another."""
        if depth <= limits.BLANK_NESTING < depth + len(set(numbers)):
            message = f"Anki reads blanks no more than {limits.BLANK_NESTING} deep"
            hint = "split the card; each number of a blank such as {{c1,2::x}} counts as one level"
            self._findings.report("blank", span, message, hint)
        return depth + len(set(numbers))

    def _report_unclosed(self, span: Span, deep: bool = False) -> None:
        message = "this blank is never closed"
        message += f", or holds others more than {limits.BLANK_NESTING} deep" if deep else ""
        hint = (
            "end it with `}}` in the formula, code or text where it starts, with the braces inside"
            r" it in pairs; `\{{c1::` shows the characters themselves"
        )
        self._findings.report("unclosed-blank", span, message, hint)
