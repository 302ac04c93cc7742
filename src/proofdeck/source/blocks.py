"""Classifies a card's lines as GitHub does, so that code, formulas and text are never confused.

A block's text keeps its columns: the marks of the quotes and lists around it become spaces.
"""

import re
from collections.abc import Iterator
from typing import Literal

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Severity, Span
from proofdeck.source.delimiters import closer_left_open

BlockKind = Literal[
    "paragraph", "table", "heading", "rule", "code", "comment", "quote", "list", "item"
]

_START = re.compile(
    r"""[ ]{0,3}(?:
        (?P<quote>>[ ]?)
      | (?P<fence>`{3,}+(?![^`]*`)|~{3,})
      | (?P<heading>\#{1,6}(?=\s|$))
      | (?P<rule>(?P<mark>[-*_])(?:[ ]*+(?P=mark)){2,}+\s*$)
      | (?P<item>(?:[-*+]|[0-9]{1,9}[.)])(?=[ \xa0]|$))
      | (?P<comment><!--)
    ) | (?P<blank>\s*+$) | (?P<indented>[ ]{4})""",
    re.VERBOSE,
)
_STARTERS = ">`~#-*_+<0123456789"  # and white space
_INNER_COMMENT = re.compile(r"<!--[^<>]*+(?<=--)>")
_QUOTE = re.compile(r" {0,3}> ?")
_ENDS_FORMULA = re.compile(r" {0,3}(?:#{1,2}(?:\s|$)|```|~~~)")
_TABLE_RULE = re.compile(
    r"\s*+\|?(?:\s*+:?-++:?\s*+\|)++(?:\s*+:?-++:?)?\s*+$|\s*+\|\s*+:?-+:?\s*$"
)


class Block:
    """`info` is a code block's language, a heading's hashes, a list's first marker, an alert's
    label or a rule's character. `indent` is the width that a code block's lines have lost."""

    __slots__ = ("children", "indent", "info", "kind", "line", "loose", "text")

    def __init__(self, kind: BlockKind, line: int, text: str = "", info: str = "") -> None:
        self.kind, self.line, self.text, self.info = kind, line, text, info
        self.children: list[Block] = []
        self.indent = 0
        self.loose = False

    @property
    def is_numbered(self) -> bool:
        return self.kind == "list" and self.info[0].isdigit()


def walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if block.children:
            yield from walk(block.children)


class BlockScanner:
    """Reads one section: from `lines[start]` up to the next title or card, which is at `end`."""

    def __init__(self, lines: list[str], start: int, origin: Span) -> None:
        self.blocks: list[Block] = []
        self.problems: list[Diagnostic] = []
        self._start = self.end = start
        self._lines, self._origin = lines, origin  # origin is the place of lines[0]
        self._open: list[Block] = []  # the quotes and list items around this line
        self._paragraph: list[str] = []  # the lines of the open paragraph or table
        self._leaf: Block | None = None
        self._after_blank = False
        self._unclosed_until: dict[str, int] = {}
        stop = min(len(lines), start + limits.CARD_CHARACTERS)
        while self.end < stop and self._read_line(lines[self.end]):
            self.end += 1
        self._close_paragraph()

    def _read_line(self, line: str) -> bool:
        if not line and not self._open:
            self._close_paragraph()
            self._after_blank = True
            return True
        view = line.expandtabs(4) if "\t" in line else line
        depth, column = self._continued(view) if self._open else (0, 0)
        while (first := view[column : column + 1]) in _STARTERS or first.isspace():
            if not (start := _START.match(view, column)):
                break
            kind = start.lastgroup
            if kind == "blank":
                self._close_to(depth)
                self._after_blank = True
                return True
            if self._paragraph and not self._interrupts(start, depth):
                break
            if kind == "heading" and not depth and len(start[kind]) < 3 and self.end > self._start:
                return False
            if self._leaf or self._open:
                self._close_to(depth)
            if kind not in ("quote", "item"):
                self._read_leaf(start, line, column)
                return True
            if depth == limits.NESTING:
                hint = "flatten it, or put the text in a code block"
                problem = limits.exceeded(self._here(), "this nesting", depth, "levels", hint)
                self.problems.append(problem)
                break
            column = self._open_container(start, column)
            depth += 1
        if depth < len(self._open) and (not self._paragraph or self._in_table()):
            self._close_to(depth)
        self._read_text(_blanked(line, column) if column else line)
        return True

    def _continued(self, view: str) -> tuple[int, int]:
        """How many open containers this line stays in, and the column where their marks end."""
        column = 0
        for depth, container in enumerate(self._open):
            if container.kind == "quote":
                if not (mark := _QUOTE.match(view, column)):
                    return depth, column
                column = mark.end()
            elif view[column : column + container.indent].strip(" "):
                return depth, column
            else:
                column = min(column + container.indent, len(view))
        return len(self._open), column

    def _interrupts(self, start: re.Match[str], depth: int) -> bool:
        if start.lastgroup == "item" and depth == len(self._open):
            has_text = bool(start.string[start.end() :].strip())
            return has_text and start["item"] in ("-", "*", "+", "1.", "1)")
        return start.lastgroup != "indented"

    def _open_container(self, start: re.Match[str], column: int) -> int:
        if start.lastgroup == "quote":
            self._open.append(self._add("quote"))
            return start.end()
        marker, siblings = start["item"], self._siblings()
        if siblings and siblings[-1].kind == "list" and siblings[-1].info[-1] == marker[-1]:
            siblings[-1].loose |= self._after_blank
        else:
            self._add("list", info=marker)
        item = Block("item", self._line_number())
        rest = start.string[start.end() :]
        gap = len(rest) - len(rest.lstrip(" \xa0"))
        item.indent = start.end() + (gap if gap <= 4 and rest.strip() else 1) - column
        siblings[-1].children.append(item)
        self._open.append(item)
        self._after_blank = False
        return min(column + item.indent, len(start.string))

    def _read_leaf(self, start: re.Match[str], line: str, column: int) -> None:
        kind = start.lastgroup
        if kind == "heading":
            self._add("heading", _without_closing_hashes(_blanked(line, start.end())), start[kind])
        elif kind == "comment":
            self._read_comment(_blanked(line, column) if column else line)
        elif kind == "rule":
            self._add("rule", info="-" if set(start["rule"].strip()) == {"-"} else "*")
        elif kind == "fence":
            self._read_fence(start, column)
        else:
            self._read_indented_code(line, start.end())

    def _following(self) -> Iterator[tuple[int, str, int]]:
        """The next lines that stay in the open containers, each with the column of its text."""
        for index in range(self.end + 1, len(self._lines)):
            line = self._lines[index]
            depth, column = self._continued(line.expandtabs(4)) if self._open else (0, 0)
            if depth < len(self._open):
                return
            yield index, line, column

    def _read_fence(self, start: re.Match[str], column: int) -> None:
        fence, code = start["fence"], []
        block = self._add("code", info=start.string[start.end() :].strip())
        block.indent = start.start("fence")
        opening = self._here(block.indent)
        block.line += 1
        holds_card = runs_on = False
        for self.end, line, margin in self._following():  # noqa: B020
            text = _from_column(line, margin)
            is_fence = text.lstrip(" ").startswith(fence) and not text.startswith("    ")
            if is_fence and not text.strip().strip(fence[0]):
                break
            runs_on |= holds_card and (is_fence or text.startswith("<!-- id:"))
            holds_card |= line.startswith("## ")
            spaces = len(text) - len(text.lstrip(" "))
            code.append(text[min(spaces, block.indent - column) :])
        else:
            if holds_card or not self._open:
                message = "this code block is never closed, so it would swallow all that follows"
                self._report("unclosed-code", opening, message, f"end it with a line of {fence}")
                runs_on = False
        if runs_on and block.info not in ("md", "markdown"):
            message = "this code block runs on over what looks like another card"
            hint = f"close it with {fence} first; or if it shows a card, mark it as `markdown`"
            self._report("unclosed-code", opening, message, hint, "warning")
        block.text = "\n".join(code)

    def _read_indented_code(self, line: str, column: int) -> None:
        block = self._add("code")
        block.indent = column
        code, first = [_from_column(line, column)], self.end
        for index, line, margin in self._following():
            if line.expandtabs(4)[margin : margin + 4].strip():
                break
            code.append(_from_column(line, margin + 4))
            if code[-1].strip():
                self.end = index
        block.text = "\n".join(code[: self.end - first + 1])

    def _read_comment(self, text: str) -> None:
        block = self._add("comment", text)
        opening = text.index("<!--")
        if "-->" in text:
            return
        lines, holds_card = [text], False
        for index, line, column in self._following():
            # A card that is commented out has a comment of its own.
            line = _INNER_COMMENT.sub(lambda inner: " " * len(inner[0]), line)
            inside, closer, rest = line.partition("-->")
            if "<!--" in inside:
                break
            holds_card |= line.startswith("## ")
            lines.append(_blanked(line, column))
            if closer:
                remark = text[opening + 4 :].strip()
                if holds_card and (rest.strip() or (inside.strip() and remark[:2] not in "##")):
                    message = (
                        f"this comment hides the cards down to line {self._origin.line + index}"
                    )
                    hint = "if that is meant, put its `-->` on a line of its own"
                    self._report("unclosed-comment", self._here(opening), message, hint)
                self.end, block.text = index, "\n".join(lines)
                return
        message = "this comment is never closed, so it would hide all that follows"
        self._report("unclosed-comment", self._here(opening), message, "end it with `-->`")
        block.text = ""

    def _read_text(self, text: str) -> None:
        lines = self._paragraph
        if lines and "|" in text and not self._in_table() and _TABLE_RULE.match(text):
            header = lines.pop()
            if lines:
                self._close_paragraph()
                self._leaf = self._add("table")
                self._leaf.line -= 1
            assert self._leaf
            self._leaf.kind = "table"
            self._paragraph = [header, text]
            return
        if not lines:
            self._leaf = self._add("paragraph")
        lines.append(text)
        while closer := closer_left_open(text):
            text = self._read_formula_lines(closer)

    def _read_formula_lines(self, closer: str) -> str:
        """Keeps an open formula's lines in the paragraph, and returns what follows its end."""
        if self.end < self._unclosed_until.get(closer, 0):
            return ""
        lines = []
        for index in range(self.end + 1, len(self._lines)):
            line = self._lines[index]
            column = self._continued(line.expandtabs(4))[1]
            if _ENDS_FORMULA.match(line):
                break
            lines.append(_blanked(line, column))
            if closer in line:
                self._paragraph += lines
                self.end = index
                return line.partition(closer)[2]
        self._unclosed_until[closer] = self.end + len(lines) + 1
        return ""

    def _add(self, kind: BlockKind, text: str = "", info: str = "") -> Block:
        block, siblings = Block(kind, self._origin.line + self.end, text, info), self.blocks
        if self._open:
            siblings = self._open[-1].children
            if self._after_blank and siblings and self._open[-1].kind == "item":
                around = self._open[-2].children if len(self._open) > 1 else self.blocks
                around[-1].loose = True
        self._after_blank = False
        siblings.append(block)
        return block

    def _siblings(self) -> list[Block]:
        return self._open[-1].children if self._open else self.blocks

    def _in_table(self) -> bool:
        return self._leaf is not None and self._leaf.kind == "table"

    def _close_to(self, depth: int) -> None:
        if self._leaf:
            self._close_paragraph()
        del self._open[depth:]

    def _close_paragraph(self) -> None:
        if self._leaf:
            self._leaf.text = "\n".join(self._paragraph)
            self._leaf, self._paragraph = None, []

    def _line_number(self) -> int:
        return self._origin.line + self.end

    def _here(self, column: int = 0) -> Span:
        return Span(self._origin.path, self._line_number(), column + 1)

    def _report(
        self, code: str, span: Span, message: str, hint: str, severity: Severity = "error"
    ) -> None:
        self.problems.append(Diagnostic(code, span, message, hint, severity))


def _from_column(line: str, column: int) -> str:
    """The line without up to `column` columns of indentation and container marks."""
    if "\t" not in line[:column]:
        return line[column:]
    width = 0
    for index, character in enumerate(line):
        if width >= column:
            return " " * (width - column) + line[index:]
        width += 4 - width % 4 if character == "\t" else 1
    return ""


def _blanked(line: str, column: int) -> str:
    return _from_column(line, column).rjust(len(line))


def _without_closing_hashes(text: str) -> str:
    text = text.rstrip()
    bare = text.rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else text
