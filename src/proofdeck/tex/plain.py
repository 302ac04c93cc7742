"""Recognises plainly valid formulas, a hundred times as fast as MathJax can.

Each token becomes the letter of its kind. Then the innermost groups of that shape are folded into
one letter each, again and again, until what is left is a valid row or nothing more will fold.
"""

import re
from functools import lru_cache
from itertools import repeat

from proofdeck.tex.vocabulary import KINDS

# MathJax's own macros fail in a formula of 5,120 characters, or after 1,000 calls.
_MAX_LENGTH = 4_000
_MAX_COMMANDS = 450
_MAX_ROUNDS = 20

_TOKEN = re.compile(r"\\(?:(?:begin|end)\{[A-Za-z]+\*?\}|[A-Za-z]+|\\[\[*]?|[\s\S]?)|[^ \n\t]")

# Arguments that are not mathematics are checked here, and replaced by TeX that behaves alike.
_WORDS = r"[^\\{}$~]"
_LENGTH = r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:pt|em|ex|mu|mm|cm|px)"
_COLOUR = r"\{(?:[A-Za-z]+|#[0-9A-Fa-f]{3,6})\}"
_LITERAL = re.compile(
    rf"\\(?:text(?:bf|it|rm|sf|tt)? ?\{{(?P<text>(?:{_WORDS}|\$(?:[^$\\]|\\[^$])++\$)++)\}}"
    rf"|(?P<row>\\(?:\[{_LENGTH}\]|(?![\[*])))"
    rf"|(?P<space>hspace\{{{_LENGTH}\}})"
    rf"|(?P<switch>color{_COLOUR})"
    rf"|(?P<wrapper>textcolor{_COLOUR}))"
)
_STAND_INS = {"row": r"\\ ", "space": r"\sin ", "switch": r"\rm ", "wrapper": r"\phantom "}
_FINAL_TAG = re.compile(rf"(?<!\\)\\tag\*?\{{{_WORDS}+\}}\s*\Z")
# In a font's argument a run of letters is one symbol, so that `x^ab^c` has two exponents there.
_WORD_AS_SCRIPT = re.compile(r"[_^]\s*[-*A-Za-z]{2,}+\s*[_^']")
_FONT_WITH_PARTS = re.compile(r"\\(?:math|Bbb|operatorname)[a-z]*+[\s*]*+\{[^{}_^]*+[{_^]")

# Besides the kinds of token: s is a group of symbols only, g any other group, l a \left…\right or
# a table. A `.` can be no script, as MathJax would read on into a number.
_ARGUMENT = r"[adgs*.\[\]]"
_SYMBOL = (
    rf"[adgs*\[\]o]|f{_ARGUMENT}|B[as]|F{_ARGUMENT}{{2}}|C[gs]{{2}}|N\*?+[as]"
    rf"|r(?:\[[adgs]+\]|(?!\[)){_ARGUMENT}"
)
_BASE = rf"(?:o|O[gs]|N\*?+[gs])m?+|{_SYMBOL}|[nl.]|b[d.\[\]]|p[ags]|q[as]"
_UP, _DOWN = rf"(?:\^(?:{_SYMBOL}))", rf"(?:_(?:{_SYMBOL}))"
# One script of each sort, in either order. Primes count as the start of the upper one.
_SCRIPTS = rf"(?:{_DOWN}'*+{_UP}?+|(?=['^])'*+{_UP}?+{_DOWN}?+)?+"

_ROW = re.compile(rf"(?:(?:{_BASE}|^(?=[_^'])){_SCRIPTS}|[z;]|Bg)*+")
_SYMBOLS_ONLY = re.compile(r"(?:f?[ad]|fs)++")
_FLAT = r"[^{}LRTAYDQE]*+"
_INNERMOST = re.compile(
    rf"\{{(?P<group>{_FLAT})\}}"
    rf"|L[d.\[\]](?P<fenced>{_FLAT})R[d.\[\]]"
    rf"|(?:[TD]|A(?!.\[)|Y(?=.[gs])|Q(?!.[^E]*[&h]))(?P<name>.)(?P<table>{_FLAT})E(?P=name)"
)
_BETWEEN_FENCES = re.compile(r"M[d.\[\]]")
_BETWEEN_CELLS = re.compile(r"&|;h*|^h+")


@lru_cache(maxsize=8192)
def is_plain(tex: str) -> bool:
    """True only if MathJax shows the formula without error or garbling. False decides nothing."""
    if len(tex) > _MAX_COMMANDS and (len(tex) > _MAX_LENGTH or tex.count("\\") > _MAX_COMMANDS):
        return False
    if "\\tag" in tex:
        tex = _FINAL_TAG.sub("", tex)
    tex = _LITERAL.sub(_stand_in, tex)
    if _WORD_AS_SCRIPT.search(tex) and _FONT_WITH_PARTS.search(tex):
        return False
    return _is_valid("".join(map(KINDS.get, _TOKEN.findall(tex), repeat("?"))))


def _stand_in(literal: re.Match[str]) -> str:
    if literal.lastgroup != "text":
        return _STAND_INS[literal.lastgroup or ""]
    formulas = literal["text"].split("$")[1::2]
    return r"\hat{x}" if all("\\tag" not in tex and is_plain(tex) for tex in formulas) else "#"


@lru_cache(maxsize=8192)
def _is_valid(shape: str) -> bool:
    if "?" in shape or shape.count("D") + shape.count("Q") > 1:
        return False
    for _ in range(_MAX_ROUNDS):
        shape, folded = _INNERMOST.subn(_fold, shape)
        if not folded:
            return _is_fraction(shape)
    return False


def _fold(match: re.Match[str]) -> str:
    return _folded(match[0][0], match[match.lastgroup or ""])


@lru_cache(maxsize=8192)
def _folded(opener: str, inside: str) -> str:
    """The one letter for a group with no other inside it."""
    if opener == "{":
        return "s" if _SYMBOLS_ONLY.fullmatch(inside) else "g" if _is_fraction(inside) else "?"
    if opener == "L":
        parts = _BETWEEN_FENCES.split(inside)
    else:
        parts = _BETWEEN_CELLS.split(inside[1:] if opener == "Y" else inside)
    if not all(map(_is_row, parts)):
        return "?"
    return "z" if opener == "Q" else "l"


def _is_fraction(shape: str) -> bool:
    return all(map(_is_row, shape.split("v", 1))) if "v" in shape else _is_row(shape)


def _is_row(shape: str) -> bool:
    return _ROW.fullmatch(shape) is not None
