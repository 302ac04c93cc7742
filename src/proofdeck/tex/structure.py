"""The outermost parts of a formula: its rows, cells, items and relations."""

import re
from collections.abc import Iterator
from itertools import pairwise

from proofdeck.tex.tokens import tokenize

_SIGN = (
    r"(?::?=|[<>]|\\(?:[lgn]eq?|[lg]eqslant|[lg]t|ll|gg|equiv|approx|propto|sim(?:eq)?|cong|in"
    r"|coloneqq|triangleq|(?:succ|prec|subset|supset)(?:eq)?)(?![A-Za-z]))"
)
_RELATION = re.compile(
    rf"(?:\\not\s*)?{_SIGN}"
    rf"|\\(?:overset|underset|stackrel)\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}\s*(?:\{{\s*{_SIGN}\s*\}}|{_SIGN})"
)
_GROUPS = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}


def relations(tex: str) -> Iterator[re.Match[str]]:
    """Those outside all groups and brackets."""
    end = 0
    for _, offset in _outermost(tex, _BRACKETS):
        if offset >= end and (found := _RELATION.match(tex, offset)):
            end = found.end()
            yield found


def split(tex: str, separator: str) -> list[str]:
    """A comma in brackets separates nothing, but a row may end inside them."""
    tokens = _outermost(tex, _BRACKETS if separator == "," else {})
    edges = [-len(separator), *(offset for text, offset in tokens if text == separator), len(tex)]
    return [tex[start + len(separator) : end] for start, end in pairwise(edges)]


def is_whole(tex: str) -> bool:
    """Whether it closes no group that it has not opened."""
    return all(depth >= 0 for _, _, depth in _nesting(tex))


def _outermost(tex: str, brackets: dict[str, int]) -> Iterator[tuple[str, int]]:
    open_brackets = 0
    for text, offset, depth in _nesting(tex):
        if not depth:
            open_brackets = max(0, open_brackets + brackets.get(text, 0))
            if not open_brackets:
                yield text, offset


def _nesting(tex: str) -> Iterator[tuple[str, int, int]]:
    r"""Each token with its offset and depth. The delimiter after `\right` is still inside."""
    depth, after_right = 0, False
    for text, offset, _ in tokenize(tex):
        name = text.partition("{")[0].strip() if text.endswith("}") and text[1:] else text
        depth += _GROUPS.get(name, 0)
        yield text, offset, depth + after_right
        after_right = name == r"\right" or (after_right and text.isspace())
