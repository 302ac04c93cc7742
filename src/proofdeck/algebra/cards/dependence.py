"""Sees from its letters alone that a relation cannot be an identity, which saves searching."""

import re
from collections import Counter
from itertools import pairwise

from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, walk

_ARITHMETIC = {"+", "-", "/", ",", r"\cdot", r"\times", r"\top", r"\sum", r"\prod", r"\int"}
_ONE_TO_ONE = {"log", "ln", "exp", "tr"}
_NO_VARIABLES = {"e", "d", "i", "j", r"\pi", "T", "I", "0", "1"}
_SPECIAL = re.compile(r"[EPHV]$|\\math(?:cal|bb)|\\d?dot|\\delta|\\Gamma|\\Phi")
_DRESS = re.compile(r"\\(?:math[a-z]+|vec|hat|bar|tilde)|[{}]")


def has_stray_letter(step: Chain) -> bool:
    """Whether one side varies with a letter that the other lacks, and nothing can cancel it."""
    relation = step.relations[0].text
    if relation not in COMPARISONS or not all(map(_is_plain, step.sides)):
        return False
    left, right = map(_letters, step.sides)
    is_stray = [
        any(count == 1 and letter not in other for letter, count in own.items())
        for own, other in ((left, right), (right, left))
    ]
    # With several letters on each side, a stray one may be a slip for another.
    return all(is_stray) or (any(is_stray) and relation == "=" and min(len(left), len(right)) < 2)


def _is_plain(side: Tokens) -> bool:
    """No derivative, limit, periodic function or zero, by which a letter could drop out."""
    tokens = walk(side)
    texts = [token.text for token in tokens]
    is_definite = texts.count("d") == texts.count(r"\int") <= texts.count("_")
    has_zero = texts.count("0") > texts.count(r"\int") + texts.count(r"\sum")
    is_complex = "i" in texts and "_" not in texts
    return is_definite and not has_zero and not is_complex and all(map(_keeps_letters, tokens))


def _keeps_letters(token: Token) -> bool:
    if token.kind == Tok.OP:
        return token.text in _ARITHMETIC
    if token.kind == Tok.WORD:
        return token.text in _ONE_TO_ONE
    return token.kind not in (Tok.BINOM, Tok.TABLE) and not _SPECIAL.match(token.text)


def _letters(side: Tokens) -> Counter[str]:
    """Without fonts and accents, and without the variables of sums and integrals."""
    tokens = walk(side)
    bound = {
        after.text if before.text == "d" else before.text
        for before, after in pairwise(tokens)
        if before.text == "d" or after.text == "="
    }
    names = (_DRESS.sub("", token.text) for token in tokens if token.kind == Tok.NAME)
    return Counter(name.lower() for name in names if name not in bound | _NO_VARIABLES)
