"""Reads a section's blocks and scans their text. Cards and titles both start from this."""

import re
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import MediaRequest
from proofdeck.source import addresses, foreign
from proofdeck.source.blocks import Block, BlockScanner
from proofdeck.source.inline import InlineScanner
from proofdeck.source.masks import MaskBlock, read_masks
from proofdeck.source.pieces import Code, Embed
from proofdeck.source.sections import Section

TICKED, UNTICKED = "☑", "☐"  # the boxes of a task list

_ALERT = re.compile(r"\s*\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\][-+]?", re.IGNORECASE)
_ALERT_TITLE = re.compile(r"[ ]++\S.*(?<![.,:;!? ])\n")
_TASK = re.compile(r"\s*\[([ xX])\](?=\s)")
_LONE_COMMENT = re.compile(r"<!--((?:[^-]++|-(?!->))*+)-->\s*+")
_NEAR_HEADING = re.compile(r"^##[^\s#]", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_CELL = re.compile(r"(?:\\.|[^|])++|(?<=\|)(?=\|)")
# Other tools' options may follow the language: {.py}, py {1,3}, rust,ignore, py title="a.py"
_FENCE_INFO = re.compile(r"[{.]*(?P<language>[-\w+#.]*)(?:\}|,\w+|\s*\{[^{}]*\}|\s+\w+=[\"'\d].*)*")
_DRILL_FENCE = re.compile(r"[`~]{3}[ \t{.]*drill\b", re.IGNORECASE)
_CHECK_LINE = re.compile(r"(\S+)[ \t]*(.*\S|)")


class RawCheckLine(NamedTuple):
    keyword: str
    source: str
    span: Span


class RawBlock(NamedTuple):
    text: str
    span: Span  # of its first line


class Body:
    """A section's top-level blocks, which `scan` turns into what is shown."""

    def __init__(self, section: Section, path: str, links: addresses.Links) -> None:
        self.path, self._links = path, links
        self.inline = InlineScanner(links)
        self.checks: list[RawCheckLine] = []
        self.has_check_block = False
        self.drill: list[RawBlock] = []
        self.masks: list[tuple[int, MaskBlock]] = []  # each after the count of pieces before it
        text, span = section.text, Span(path, section.line)
        if len(text) > limits.CARD_CHARACTERS:
            hint = "split it, and keep pictures in files"
            limit = limits.CARD_CHARACTERS
            self.inline.problems.append(
                limits.exceeded(span, "this card", limit, "characters", hint)
            )
            text = "##" if section.level == 2 else ""
        scanner = BlockScanner(text.split("\n"), 0, span)
        self.inline.problems += scanner.problems
        self.blocks = scanner.blocks
        self.inline.reads_values = "\\val" in text and bool(_DRILL_FENCE.search(text))

    def scan(self, blocks: list[Block], nested: bool = False) -> list[Block]:
        """The blocks that show something, with placeholders in their text."""
        shown = []
        for block in blocks:
            if block.kind in ("quote", "list", "item"):
                self._scan_container(block)
            elif block.kind != "rule":
                block.text = self._scanned(block, nested)
                if not block.text:
                    continue
            shown.append(block)
        if not nested:
            self.inline.end_side()
        return shown

    def masks_by_picture(self, problems: list[Diagnostic]) -> dict[int, MaskBlock]:
        """A block belongs to the last picture above it, or else to the first below."""
        pieces = enumerate(self.inline.pieces)
        pictures = [n for n, piece in pieces if isinstance(piece, Embed) and not piece.is_sound]
        found: dict[int, MaskBlock] = {}
        for position, block in self.masks:
            picture = max((n for n in pictures if n < position), default=min(pictures, default=-1))
            if picture < 0:
                hint = "show a file of the project above them, with ![…](…)"
                problems.append(Diagnostic("mask", block.span, "these masks have no picture", hint))
            elif found.setdefault(picture, block) is not block:
                message = "the picture above already has a block of masks"
                problems.append(Diagnostic("mask", block.span, message, "join the two"))
        return found

    def _scan_container(self, block: Block) -> None:
        first = block.children[0] if block.children else None
        if first and first.kind == "paragraph":
            if block.kind == "quote" and (alert := _ALERT.match(first.text)):
                block.info = alert[1].lower()
                if _ALERT_TITLE.match(first.text, alert.end()):
                    message = "an alert has no title, so this line runs on into the next"
                    hint = "give the `[!…]` a line of its own, and make the title bold"
                    self.inline.report(
                        "foreign-syntax", Span(self.path, first.line), message, hint, "warning"
                    )
                first.text = " " * alert.end() + first.text[alert.end() :]
            elif block.kind == "item" and (task := _TASK.match(first.text)):
                box = UNTICKED if task[1] == " " else TICKED
                first.text = box.rjust(task.end()) + first.text[task.end() :]
        block.children = self.scan(block.children, nested=True)

    def _scanned(self, block: Block, nested: bool) -> str:
        text, span = block.text, Span(self.path, block.line)
        if block.kind == "comment":
            block.kind = "paragraph"
            if lone := _LONE_COMMENT.fullmatch(text):
                self.inline.comments.append((lone[1], span))
                return ""
        elif block.kind == "code":
            return self._scanned_fence(block, span._replace(column=block.indent + 1))
        elif block.kind == "table":
            return self._scanned_table(block)
        elif block.kind == "heading" and nested and len(block.info) == 2:
            message = "this heading is inside a list or quote, so it starts no card"
            hint = "for a card, start the line with `##`; for a heading, use `###`"
            self.inline.report("not-a-card", span, message, hint, "warning")
        elif "<<<<<<< " in text and (conflict := _CONFLICT.search(text)):
            place, hint = (
                span.advanced(text, conflict.start()),
                "keep one version, without the marks",
            )
            self.inline.report("conflict", place, "this is an unresolved merge conflict", hint)
        elif "##" in text and (near := _NEAR_HEADING.search(text)):
            message = "without a space after `##`, this line starts no card"
            place = span.advanced(text, near.start())
            self.inline.report("not-a-card", place, message, r"add the space, or write \##")
        while self._links and (definition := addresses.DEFINITION.match(text)):
            if addresses.label_key(definition["label"]) not in self._links:
                break
            span, text = span.advanced(text, definition.end()), text[definition.end() :]
        return self.inline.scan(text, span)

    def _scanned_fence(self, block: Block, span: Span) -> str:
        info = _FENCE_INFO.match(block.info)
        assert info
        language, rest = info["language"].lower(), block.info[info.end() :].strip()
        if rest and language != "plot":
            message = "only the language is read from this line, so the rest of it is not shown"
            place, hint = Span(self.path, span.line - 1, span.column), "start on the next line"
            self.inline.report("fence", place, message, hint, "warning")
        if language == "check":
            self.has_check_block = True
            for number, line in enumerate(block.text.split("\n"), start=span.line):
                if (found := _CHECK_LINE.search(line)) and found[1][0] not in "#%":
                    place = Span(self.path, number, span.column + found.start(2))
                    self.checks.append(RawCheckLine(found[1], found[2], place))
            return ""
        if language == "drill":
            self.drill.append(RawBlock(block.text, span))
            return ""
        if language == "masks":
            position = len(self.inline.pieces)
            self.masks.append((position, read_masks(block.text, span, self.inline)))
            return ""
        if language == "plot":
            alt = rest or "Plot"
            return self.inline.add(Embed(MediaRequest("plot", block.text, span), (("alt", alt),)))
        if language == "math":
            block.kind = "paragraph"
            return self.inline.math(block.text, True, span) if block.text.strip() else ""
        if language in foreign.DIAGRAMS:
            message = f"a card cannot draw a `{language}` diagram, so its source is shown"
            hint = "show a picture of it with ![…](…); or to show the source, mark it as `text`"
            place = span._replace(line=span.line - 1)
            self.inline.report("foreign-syntax", place, message, hint, "warning")
        return self.inline.code(block.text, language, span)

    def _scanned_table(self, block: Block) -> str:
        header, rule, *rows = block.text.split("\n")
        width = len(_cells(rule))
        if width > limits.TABLE_COLUMNS:
            span, limit = Span(self.path, block.line), limits.TABLE_COLUMNS
            self.inline.problems.append(limits.exceeded(span, "this table", limit, "columns", ""))
            return ""
        first = len(self.inline.pieces)
        scanned = [self._scanned_row(header, block.line, width), f"|{rule.strip().strip('|')}|"]
        for number, row in enumerate(rows, start=block.line + 2):
            scanned.append(self._scanned_row(row, number, width))
        pieces = self.inline.pieces
        for index in range(first, len(pieces)):
            if isinstance(piece := pieces[index], Code) and not piece.blanks:
                pieces[index] = piece._replace(text=piece.text.replace("\\|", "|"))
        return "\n".join(scanned)

    def _scanned_row(self, row: str, line: int, width: int) -> str:
        span, cells = Span(self.path, line), _cells(row)
        if len(cells) == width:
            texts = [self.inline.scan(text, span._replace(column=at + 1)) for at, text in cells]
        else:  # the further bars may be inside formulas or code
            texts = [text for _, text in _cells(self.inline.scan(row, span))]
        if any(text.strip() for text in texts[width:]):
            message = (
                f"this row has {len(texts)} cells and the table {width}, so some would be lost"
            )
            self.inline.report("table", span, message, r"add a column, or write a bar as \|")
        return "| " + " | ".join([*texts, *[""] * width][:width]) + " |"


def _cells(row: str) -> list[tuple[int, str]]:
    """Each cell's offset and text."""
    start = len(row) - len(row.lstrip())
    return [(cell.start(), cell[0]) for cell in _CELL.finditer(row.rstrip(), start)]
