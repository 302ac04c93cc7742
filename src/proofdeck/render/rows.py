"""Takes a displayed derivation apart: into rows, and each row at its relation."""

import re
from typing import NamedTuple

from proofdeck.tex.structure import is_whole, relations, split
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
_GOES_ON = re.compile(rf"{_GAP}(?:\\phantom\s*\{{[^{{}}]*\}}{_GAP})?(?:[-+]|\\(?:times|cdot|pm)\b)")
_COLUMN_BEFORE, _COLUMN_AFTER = re.compile(rf"&{_GAP}$"), re.compile(rf"{_GAP}&")


class DerivationRow(NamedTuple):
    left: str  # empty where it goes on from the row above
    relation: str
    right: tuple[str, ...]  # its lines
    reason: str  # from the further columns, or the tag


def rows_of(tex: str) -> list[DerivationRow]:
    """A line that starts with `+` or the like is part of the row above it."""
    tex = _LABEL.sub("", _UNSEEN.sub(lambda found: found[1] or found[2] or "", tex))
    while (wrapper := _WRAPPER.fullmatch(tex)) and is_whole(wrapper["rows"]):
        tex = wrapper["rows"]
    rows: list[DerivationRow] = []
    for line in split(tex, "\\\\"):
        row = _row(line)
        if rows and not row.relation and _GOES_ON.match(row.right[0]):
            above = rows.pop()
            reason = r"\ ".join(filter(None, (above.reason, row.reason)))
            rows.append(above._replace(right=(*above.right, "{}" + row.right[0]), reason=reason))
        elif row.relation or row.right[0]:
            rows.append(row)
    return rows


def links_of(row: DerivationRow) -> list[DerivationRow]:
    """A chain on one line, `a = b = c`, as a row for each relation."""
    if len(row.right) > 1:
        return [row]
    (right,) = row.right
    signs = list(relations(right))
    names = [row.relation, *(found[0] for found in signs)]
    starts = [0, *(found.end() for found in signs)]
    ends = [*(found.start() for found in signs), len(right)]
    rows = [
        DerivationRow("", sign, (_trimmed(right[start:end]),), "")
        for sign, start, end in zip(names, starts, ends, strict=True)
    ]
    rows[0] = rows[0]._replace(left=row.left)
    rows[-1] = rows[-1]._replace(reason=row.reason)
    return rows


def _row(line: str) -> DerivationRow:
    tags = [rf"\text{{{text if bare else f'({text})'}}}" for bare, text in _TAG.findall(line)]
    line = _TAG.sub("", line)
    signs = list(relations(line))
    aligned = (
        found
        for found in signs
        if _COLUMN_BEFORE.search(line, 0, found.start()) or _COLUMN_AFTER.match(line, found.end())
    )
    left, relation = "", ""
    found = next(aligned, signs[0] if signs else None)
    if found and _is_before_reason(split(line[: found.start()], "&")):
        left, relation, line = line[: found.start()], found[0], line[found.end() :]
    cells = [cell for cell in map(_trimmed, split(line, "&")) if cell] or [""]
    reason = r"\ ".join(cells[1:] + tags)
    return DerivationRow(_trimmed(" ".join(split(left, "&"))), relation, (cells[0],), reason)


def _is_before_reason(cells: list[str]) -> bool:
    """`&&` after a row's text starts its reason, which may hold a relation of its own."""
    filled = [bool(_trimmed(cell)) for cell in cells]
    return not (filled[-1] and any(filled[1:-1]) and not filled[-2])


def _trimmed(tex: str) -> str:
    r"""Without the spacing at its ends, of which `\ ` must not lose its space alone."""
    tokens = tokenize(tex)
    kept = [index for index, (text, _, _) in enumerate(tokens) if not re.fullmatch(_GAP, text)]
    text = join(tokens[kept[0] : kept[-1] + 1]) if kept else ""
    return "" if re.fullmatch(_GAP, text) else text
