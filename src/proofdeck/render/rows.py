"""Takes a displayed derivation apart: into rows, and each row at its relation."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from proofdeck.tex.tokens import join, tokenize

_WRAPPER = re.compile(
    r"\s*(?:\\displaystyle\s*)?\\begin\s*\{(?P<name>(?:align(?:ed)?|flalign|eqnarray|equation|split"
    r"|gather(?:ed)?|multline|(?P<sized>align(?:ed)?at|array))\*?)\}(?:\[[tbc]\])?"
    r"(?(sized)\s*\{[^{}]*\})(?P<rows>.*)\\end\s*\{(?P=name)\}[\s.,;]*",
    re.DOTALL,
)
_UNSEEN = re.compile(r"(\\\\)(?:\*?\[[^\[\]]*\]|\*)|(\\[\\%])|%.*|\\(?:nonumber|notag|hline)\b")
_LABEL = re.compile(r"\\label\s*\{[^{}]*\}")
_TAG = re.compile(r"\\tag(\*?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_GAP = r"(?:\s|\\[,;:! ]|\\q?quad\b|~|\{\})*"
_SIGN = (
    r"(?::?=|[<>]|\\(?:[lgn]eq?|[lg]eqslant|[lg]t|ll|gg|equiv|approx|propto|sim(?:eq)?|cong|in"
    r"|coloneqq|triangleq|(?:succ|prec|subset|supset)(?:eq)?)(?![A-Za-z]))"
)
_RELATION = re.compile(
    rf"(?:\\not\s*)?{_SIGN}"
    rf"|\\(?:over|under)set\s*(?P<note>\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})\s*\{{?\s*{_SIGN}(?:\s*\}})?"
    rf"|\\stackrel\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}\s*\{{?\s*{_SIGN}(?:\s*\}})?"
)
_GOES_ON = re.compile(rf"{_GAP}(?:\\phantom\s*\{{[^{{}}]*\}}{_GAP})?(?:[-+]|\\(?:times|cdot|pm)\b)")
_COLUMN_BEFORE, _COLUMN_AFTER = re.compile(rf"&{_GAP}$"), re.compile(rf"{_GAP}&")
_GROUPS = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}


class Row(NamedTuple):
    left: str  # empty where it goes on from the row above
    relation: str
    right: tuple[str, ...]  # its lines
    reason: str  # from the further columns, or the tag


def rows_of(tex: str) -> list[Row]:
    """A line that starts with `+` or the like is part of the row above it."""
    tex = _LABEL.sub("", _UNSEEN.sub(lambda found: found[1] or found[2] or "", tex))
    while (wrapper := _WRAPPER.fullmatch(tex)) and _is_whole(wrapper["rows"]):
        tex = wrapper["rows"]
    rows: list[Row] = []
    for line in _split(tex, "\\\\"):
        row = _row(line)
        if rows and not row.relation and _GOES_ON.match(row.right[0]):
            above = rows.pop()
            reason = r"\ ".join(filter(None, (above.reason, row.reason)))
            rows.append(above._replace(right=above.right + row.right, reason=reason))
        elif row.relation or row.right[0]:
            rows.append(row)
    return rows


def links_of(row: Row) -> list[Row]:
    """A chain on one line, `a = b = c`, as a row for each relation."""
    if len(row.right) > 1:
        return [row]
    (right,) = row.right
    relations = list(_relations(right))
    signs = [row.relation, *(found[0] for found in relations)]
    starts = [0, *(found.end() for found in relations)]
    ends = [*(found.start() for found in relations), len(right)]
    rows = [
        Row("", sign, (_trimmed(right[start:end]),), "")
        for sign, start, end in zip(signs, starts, ends, strict=True)
    ]
    rows[0] = rows[0]._replace(left=row.left)
    rows[-1] = rows[-1]._replace(reason=row.reason)
    return rows


def _row(line: str) -> Row:
    tags = [rf"\text{{{text if bare else f'({text})'}}}" for bare, text in _TAG.findall(line)]
    line = _TAG.sub("", line)
    relations = list(_relations(line))
    aligned = (
        found
        for found in relations
        if _COLUMN_BEFORE.search(line, 0, found.start()) or _COLUMN_AFTER.match(line, found.end())
    )
    left, relation = "", ""
    found = next(aligned, relations[0] if relations else None)
    if found and _is_before_reason(_split(line[: found.start()], "&")):
        left, relation, line = line[: found.start()], found[0], line[found.end() :]
    cells = [cell for cell in map(_trimmed, _split(line, "&")) if cell] or [""]
    reason = r"\ ".join(cells[1:] + tags)
    return Row(_trimmed(" ".join(_split(left, "&"))), relation, (cells[0],), reason)


def _is_before_reason(cells: list[str]) -> bool:
    """`&&` after a row's text starts its reason, which may hold a relation of its own."""
    filled = [bool(_trimmed(cell)) for cell in cells]
    return not (filled[-1] and any(filled[1:-1]) and not filled[-2])


def _relations(tex: str) -> Iterator[re.Match[str]]:
    """Those outside all groups and brackets."""
    brackets, end = 0, 0
    for text, offset in _outermost(tex):
        brackets = max(0, brackets + _BRACKETS.get(text, 0))
        if not brackets and offset >= end and (found := _RELATION.match(tex, offset)):
            end = found.end()
            yield found


def _split(tex: str, separator: str) -> list[str]:
    cuts = [offset for text, offset in _outermost(tex) if text == separator]
    edges = [-len(separator), *cuts, len(tex)]
    return [tex[start + len(separator) : end] for start, end in pairwise(edges)]


def _outermost(tex: str) -> Iterator[tuple[str, int]]:
    return ((text, offset) for text, offset, depth in _nesting(tex) if not depth)


def _is_whole(tex: str) -> bool:
    return all(depth >= 0 for _, _, depth in _nesting(tex))


def _nesting(tex: str) -> Iterator[tuple[str, int, int]]:
    r"""Each token with its offset and depth. The delimiter after `\right` is still inside."""
    depth, after_right = 0, False
    for text, offset, _ in tokenize(tex):
        name = text if len(text) == 1 else text.partition("{")[0].strip() or text
        change = _GROUPS.get(name, 0) if text != r"\{" else 0
        depth += change
        yield text, offset, depth + after_right
        after_right = name == r"\right" or (after_right and text.isspace())


def _trimmed(tex: str) -> str:
    r"""Without the spacing at its ends, of which `\ ` must not lose its space alone."""
    tokens = tokenize(tex)
    kept = [index for index, (text, _, _) in enumerate(tokens) if not re.fullmatch(_GAP, text)]
    text = join(tokens[kept[0] : kept[-1] + 1]) if kept else ""
    return "" if re.fullmatch(_GAP, text) else text
