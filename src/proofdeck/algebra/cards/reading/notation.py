"""Reads the notation that only the rest of a card can explain. Every offset stays as it was."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

from proofdeck.algebra.cards.reading.names import CONSTANT_LETTERS, inside, listed, symbols_in
from proofdeck.algebra.cards.reading.prose import Prose
from proofdeck.algebra.cards.reading.quantities import Quantities
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.statements import trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.writing import fill, joined, rewritten

_RATIO = re.compile(r"(?:^|(?<==))\s*\d+\s*:\s*\d+\s*(?==|$)")
_DECORATION = re.compile(  # a label such as "2)", a sign of currency, or a hypothesis's name
    r"^\s*(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|(?:\\\$|[€£]|\\text\{[€£]\})(?=\s*[\d.])|(?<=,)\\!"
)
# Between brackets a comma parts the members of a list, and in a subscript two indices.
_COMMA = re.compile(r"[(\[][^()\[\]]*[)\]]|_\{[^{}]*\}|\\\{.*?\\\}|(\d+(?:,\d+)+)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_ABBREVIATIONS = frozenset(
    """TP FP TN FN TPR FPR TNR FNR PPV NPV MSE RMSE MAE SSE SSR SST RSS TSS ESS AIC BIC AUC IQR SNR
    MR MC TR TC ATC AVC AFC MU MRS MRTS MPL MPK GDP""".split()
)
_MINUTES = re.compile(
    r"(-?)(\d+)\^\{\\circ\}([\d.]+)(?:'|\^\{\\prime\})(?:([\d.]+)(?:''|\^\{\\prime\\prime\}))?"
)
_TRANSPOSE = Token(Tok.SCRIPT, "^", ((Token(Tok.OP, r"\top"),),))


def read_formulas(
    texs: Sequence[str], quantities: Quantities, names: Collection[str], prose: Prose | None = None
) -> list[Tokens]:
    """`names` are declared. A formula that cannot be read has no tokens."""
    has_comma = bool(prose and prose.has_decimal_comma)
    formulas = [_tokens(quantities.masked(_plain(tex, has_comma))) for tex in texs]
    formulas = [rewritten(tokens, _with_plain_numbers) for tokens in formulas]
    if prose and prose.says("point", "task:distance", "task:midpoint"):
        formulas = list(map(_with_named_points, formulas))
    for rule in (_joining_capitals, _parting_letters, _transposing_primes):
        if rewrite := rule(formulas, names):
            formulas = [rewritten(tokens, rewrite) for tokens in formulas]
    return formulas


def _plain(tex: str, has_decimal_comma: bool) -> str:
    def number(found: re.Match[str]) -> str:
        if has_decimal_comma and found[1] and found[1].count(",") == 1:
            return found[1].replace(",", ".")
        return found[0].replace(",", "~") if _THOUSANDS.fullmatch(found[0]) else found[0]

    tex = _RATIO.sub(lambda found: found[0].replace(":", "/"), tex.replace(r",\!", "{,}"))
    return _COMMA.sub(number, _DECORATION.sub(lambda found: " " * len(found[0]), tex))


def _tokens(tex: str) -> Tokens:
    with suppress(FormulaError):
        return tokenize(tex)
    return ()


def _are_coordinates(group: Token, brackets: str) -> bool:
    members = inside((group,), brackets)
    return len(members) > 1 and symbols_in((group,)) <= CONSTANT_LETTERS


def _with_plain_numbers(row: Tokens) -> Tokens:
    """⟨3, 4⟩ is a vector and no inner product, and 12° 30′ is one angle."""
    if row[3:] and row[-1].text in "^'" and (angle := _MINUTES.fullmatch(spell(row))):
        sign, degrees, minutes, seconds = angle.groups("0")
        tex = rf"{sign}({degrees} + {minutes}/60 + {seconds}/3600)^\circ"
        return tuple(replace(token, at=row[0].at) for token in tokenize(tex))
    return tuple(
        replace(token, text="()") if token.text == "<>" and _are_coordinates(token, "<>") else token
        for token in row
    )


def _with_named_points(tokens: Tokens) -> Tokens:
    """Where the card speaks of points, `P(1, 2)` is `P = (1, 2)`."""

    def is_point(one: Tokens) -> bool:
        is_capital = bool(re.fullmatch("[A-Z]", one[0].text))
        return is_capital and len(one) == 2 and _are_coordinates(one[1], "()")

    members = listed(tokens)
    named = ((one[0], *fill("="), one[1]) if is_point(one) else one for one in members)
    return joined(named) if any(map(is_point, members)) else tokens


_Rewrite = Callable[[Tokens], Tokens] | None


def _rows(formulas: Sequence[Tokens]) -> list[Tokens]:
    return [row for f in formulas for row in (f, *(part for t in walk(f) for part in t.parts))]


def _runs(row: Tokens) -> list[tuple[bool, Tokens]]:
    def is_letter(token: Token) -> bool:
        return token.kind == Tok.NAME and len(token.text) == 1

    return [(is_letters, tuple(run)) for is_letters, run in groupby(row, is_letter)]


def _subjects(tokens: Tokens) -> list[str]:
    """The left side of each `=`."""
    sides, start = [], 0
    for place, token in enumerate(tokens):
        if token.kind == Tok.RELATION and token.text == "=":
            sides.append(spell(trimmed(tokens[start:place])))
        if token.kind in (Tok.GAP, Tok.ROW, Tok.CONNECTIVE) or token.is_op(",", ";"):
            start = place + 1
    return sides


def _joining_capitals(formulas: Sequence[Tokens], names: Collection[str]) -> _Rewrite:
    """`TP` or `MC` is one symbol, where the card has no use for its letters apart."""
    runs = {spell(run) for row in _rows(formulas) for is_letters, run in _runs(row) if is_letters}
    subjects = {side for tokens in formulas for side in _subjects(tokens)}
    words = (
        (runs & _ABBREVIATIONS) | (subjects & {"df"}) | {n for n in runs if n in names and n[1:]}
    )
    others = "".join(run for run in runs - words if run not in subjects or len(run) == 1)
    words |= {w for w in subjects if re.fullmatch("[A-Z]{2,5}", w) and set(w).isdisjoint(others)}
    words = {w for w in words if w in names or not any(letter in names for letter in w)}

    def join(row: Tokens) -> Tokens:
        return tuple(
            token
            for is_letters, run in _runs(row)
            for token in (
                [Token(Tok.WORD, spell(run), at=run[0].at)]
                if is_letters and spell(run) in words
                else run
            )
        )

    return join if words else None


def _parting_letters(formulas: Sequence[Tokens], names: Collection[str]) -> _Rewrite:
    """An upright `at` is a product, where the card also has one of its letters alone."""
    pairs = [pair for tokens in formulas for pair in pairwise((*walk(tokens), Token(Tok.END)))]
    letters = {token.text for token, _ in pairs if token.kind == Tok.NAME}
    kept = {*names, *_ABBREVIATIONS, *vocabulary.FUNCTIONS, *vocabulary.STATISTICS}
    kept |= {side for tokens in formulas for side in _subjects(tokens)}
    kept |= {t.text for token, _ in pairs if token.kind == Tok.SCRIPT for t in token.parts[0]}
    kept |= {token.text for token, after in pairs if after.kind == Tok.GROUP}
    words = {token.text for token, _ in pairs if token.kind == Tok.WORD and len(token.text) == 2}
    words = {word for word in words - kept if letters & set(word)}

    def part(row: Tokens) -> Tokens:
        return tuple(
            piece
            for token in row
            for piece in (
                [Token(Tok.NAME, letter, at=token.at) for letter in token.text]
                if token.kind == Tok.WORD and token.text in words
                else [token]
            )
        )

    return part if words else None


def _transposing_primes(formulas: Sequence[Tokens], names: Collection[str]) -> _Rewrite:
    """Where the card has X′X, of a capital or a bold letter, a prime is a transpose."""
    is_transpose = any(
        prime.is_op("'") and one == other and (one.text.isupper() or is_bold(one.text))
        for row in _rows(formulas)
        for one, prime, other in zip(row, row[1:], row[2:], strict=False)
    )
    return (
        (lambda row: tuple(_TRANSPOSE if t.is_op("'") else t for t in row))
        if is_transpose
        else None
    )
