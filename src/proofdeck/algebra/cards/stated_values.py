"""Reads the values that an answer gives the unknowns of an equation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from proofdeck.algebra.cards.names import listed, name_of, symbols_in
from proofdeck.algebra.cards.reading import NAMING, Reading
from proofdeck.algebra.cards.writing import (
    rewritten,
)
from proofdeck.algebra.syntax.statements import Chain, chain_of, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell

_GOES_ON = re.compile(r"\W*(?:or|and|they are|it is)?\W*|.*multiplicity.*\b(?:and|,) ?")
_SPACING = (Tok.ROW, Tok.CELL, Tok.GAP)


class Value(NamedTuple):
    number: int  # of its passage
    tokens: Tokens
    is_exact: bool


def stated_values(
    reading: Reading, part: int, letters: frozenset[str], wanted: list[str]
) -> dict[str, list[Value]]:
    """From `x = 2`, `x_{1,2} = ±3`, `x ∈ {2, 5}`, `(x, y) = (2, 3)`, or the numbers alone."""
    values: dict[str, list[Value]] = {}
    names = wanted  # whose values a bare number is
    for number in reading.card.numbers_in(part):
        if not _GOES_ON.fullmatch(reading.prose.before(number)):
            names = []
        for chain in map(chain_of, _pieces(reading.formulas[number])):
            names = _subjects(chain, letters) if chain.relations else names
            for name, value in _values_in(chain, names, letters, number):
                values.setdefault(name, []).append(value)
    if len(values) > 1:  # `y = 5 − x` is a step on the way, and a value may be repeated
        values = {
            n: [v for v in found if symbols_in(v.tokens).isdisjoint(values)]
            for n, found in values.items()
        }
    if len({len(found) for found in values.values()}) > 1:
        values = {
            name: list({v.tokens: v for v in found}.values()) for name, found in values.items()
        }
    return (
        values
        if len({len(found) for found in values.values()}) == 1 and all(values.values())
        else {}
    )


def _subjects(chain: Chain, letters: frozenset[str]) -> list[str]:
    names = [_unknown_in(side, letters) for side in _items(chain.sides[0], "()")]
    signs = {relation.text for relation in chain.relations}
    is_listing = signs == {r"\in"} and spell(chain.sides[1]).startswith("{")
    return names if all(names) and (signs <= set(NAMING) or is_listing) else []


def _values_in(
    chain: Chain, names: list[str], letters: frozenset[str], number: int
) -> Iterator[tuple[str, Value]]:
    """The last exact side, or else the rounded one."""
    exact = len(list(takewhile(lambda relation: relation.text != r"\approx", chain.relations)))
    side, is_exact = chain.sides[exact or -1], bool(exact or not chain.relations)
    repeats = (
        sum(_unknown_in(one, letters) in names for one in chain.sides[:-1]) or 1
    )  # λ₁ = λ₂ = 3
    for item in _items(side, "{}") * repeats if names and side else ():
        parts = _items(item, "()") if names[1:] else [item]
        if len(parts) == len(names) and symbols_in(item).isdisjoint(names):
            for name, tokens in zip(names, parts, strict=True):
                yield from (
                    (name, Value(number, signed, is_exact)) for signed in _both_signs(tokens)
                )


def _pieces(tokens: Tokens) -> list[Tokens]:
    """The statements and listed items of a formula."""
    if len(tokens) == 1 and tokens[0].text in ("cases", "{."):
        tokens = tokens[0].parts[0]
    pieces: list[list[Token]] = [[]]
    for place, token in enumerate(tokens):
        shown = next((one.kind for one in tokens[place:] if one.kind not in _SPACING), None)
        is_break = token.kind in (Tok.GAP, Tok.ROW) and shown != Tok.RELATION
        if is_break or token.kind == Tok.CONNECTIVE or token.is_op(",", ";"):
            pieces.append([])
        elif token.kind not in _SPACING:
            pieces[-1].append(token)
    return list(filter(None, (trimmed(tuple(piece)) for piece in pieces)))


def _items(side: Tokens, brackets: str) -> list[Tokens]:
    is_list = len(side) == 1 and side[0].kind == Tok.GROUP and side[0].text == brackets
    return listed(side[0].parts[0]) if is_list else [side]


def _unknown_in(side: Tokens, letters: frozenset[str]) -> str:
    """The x of `x`, and of the numbered roots `x_1` and `x_{1,2}`."""
    if len(side) > 2 or not name_of(side) or side[-1].text in ("^", "()"):
        return ""
    is_numbered = side[1:] and re.fullmatch(r"[\d,/]+|\\pm", spell(side[1].parts[0]))
    names = [*sorted(symbols_in(side)), *([side[0].text] if is_numbered else [])]
    return next((name for name in names if name in letters), "")


def _both_signs(tokens: Tokens) -> list[Tokens]:
    def signed(signs: dict[str, str]) -> Tokens:
        return rewritten(
            tokens, lambda row: tuple(replace(t, text=signs.get(t.text, t.text)) for t in row)
        )

    return list(dict.fromkeys(signed({r"\pm": one, r"\mp": other}) for one, other in ("+-", "-+")))
