"""The formulas that are one slip of the pen away from a given one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

from proofdeck.algebra.cards.reading.names import has_any, symbols_in
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.work import account
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS, STATISTICS
from proofdeck.algebra.syntax.writing import bracketed, tex_of

_MAX_STEPS = 30_000  # for all the changes to one side
_OPPOSITES = {
    "+": "-",
    "-": "+",
    r"\pm": r"\mp",
    r"\mp": r"\pm",
    r"\cup": r"\cap",
    r"\cap": r"\cup",
}
_CONFUSED = (
    ("sin", "cos", "tan"),
    ("tan", "cot", "sec", "csc"),
    ("sinh", "cosh", "tanh", "sech"),
    ("sin", "sinh"),
    ("cos", "cosh"),
    ("arcsin", "arccos", "arctan"),
)
_MINUS, _PLUS, _TWO = Token(Tok.OP, "-"), Token(Tok.OP, "+"), Token(Tok.NUMBER, "2")
_SQUARE = Token(Tok.SCRIPT, "^", ((_TWO,),))
_UNSIGNED = ("d", r"\partial", r"\top", "T")
_FACTORS = (Tok.NAME, Tok.GROUP, Tok.WORD, Tok.FRAC, Tok.SQRT)

_Changes = Iterator[tuple[int, Tokens, str]]  # how many tokens go, what comes, and that in words


class Slip(NamedTuple):
    tokens: Tokens  # as mended
    change: str  # completes "true if …"
    at: int
    old: Tokens = ()  # the side that it mends


def find_slip(
    side: Tokens, other: Tokens, judge: Callable[[Tokens], Result | None], any_digit: bool = False
) -> Slip | None:
    """One change to a side by which `judge` verifies it, other than by copying the other side."""
    letters = sorted(symbols_in(side + other) - {"e", "d", *STATISTICS})[:5]
    for found in (_slips(side, letters), _everywhere(side, _digits) if any_digit else ()):
        card = account()
        floor = card.left - _MAX_STEPS
        for slip in (one for one in found if not _is_trivial(one.tokens, other)):
            if (result := judge(slip.tokens)) and result.is_verified:
                return slip._replace(old=side)
            if card.left < floor:
                break
    return None


def _is_trivial(side: Tokens, other: Tokens) -> bool:
    """Whether the sides are the same but for order, brackets and ones."""
    if not other:
        return False
    left, right = _skeleton(side), _skeleton(other)
    has_function = any(text in (*FUNCTIONS, *STATISTICS) for text in left)
    if spell(side) == spell(other) or (left == right and not has_function):
        return True
    has_order = has_function or any(text in (r"\top", "T", r"\times") for text in left)
    symbols = [sorted(text for text in one if text not in ("+", "-")) for one in (left, right)]
    is_flat = not any(token.text == "()" for token in (*side, *other))
    is_linear = not any(token.parts for token in (*side, *other))
    is_shuffled = not has_order and is_flat and symbols[0] == symbols[1] and len({*symbols[0]}) < 5
    return is_linear or is_shuffled


def _skeleton(side: Tokens) -> list[str]:
    ones = ((Token(Tok.NUMBER, "1"),),)
    texts = [t.text for t in walk(side) if t.text not in ("()", "1", r"\cdot") and t.parts != ones]
    return " ".join(texts).replace("- - ", "").split()


def _slips(side: Tokens, letters: Sequence[str]) -> Iterator[Slip]:
    """The likeliest first."""
    names = [token for token in walk(side) if token.kind == Tok.NAME and token.text in letters]
    is_of_events = any(token.text == "P" for token in walk(side))
    yield from _everywhere(side, _signs)
    yield from _exchanges(side, names) if is_of_events else ()
    yield Slip((_MINUS, bracketed(side)), "the sign of this side is flipped", side[0].at)
    for rule in (_functions, _numbers, _factors, _orders):
        yield from _everywhere(side, rule)
    yield Slip((_TWO, bracketed(side)), "this side is doubled", side[0].at)
    yield Slip((Token(Tok.FRAC, "", (side, (_TWO,))),), "this side is halved", side[0].at)
    for letter in (one for one in letters if one not in symbols_in(side)):
        yield Slip((*side, _PLUS, *tokenize(letter)), f"`{letter}` is added", side[-1].at)
    for name in names:
        for other in (letter for letter in letters if letter != name.text):
            mended = _swapped(side, {id(name): replace(name, text=other)})
            yield Slip(mended, f"this `{name.text}` is `{other}`", name.at)
    yield from () if is_of_events else _exchanges(side, names)


def _exchanges(side: Tokens, names: list[Token]) -> Iterator[Slip]:
    for one, other in (pair for pair in combinations(names, 2) if pair[0] != pair[1]):
        mended = _swapped(side, {id(one): other, id(other): one})
        yield Slip(mended, f"`{one.text}` and `{other.text}` change places", one.at)


def _swapped(row: Tokens, new: dict[int, Token]) -> Tokens:
    return tuple(
        new.get(id(token)) or replace(token, parts=tuple(_swapped(p, new) for p in token.parts))
        for token in row
    )


def _everywhere(row: Tokens, rule: Callable[[Tokens, int], _Changes]) -> Iterator[Slip]:
    for place, token in enumerate(row):
        for length, new, change in rule(row, place):
            yield Slip((*row[:place], *new, *row[place + length :]), change, token.at)
        for number, part in enumerate(token.parts if token.text != "_" or _is_limit(token) else ()):
            for slip in _everywhere(part, rule):
                parts = (*token.parts[:number], slip.tokens, *token.parts[number + 1 :])
                yield slip._replace(
                    tokens=(*row[:place], replace(token, parts=parts), *row[place + 1 :])
                )


def _is_limit(script: Token) -> bool:
    return any(token.kind == Tok.RELATION for token in script.parts[0])


def _starts_term(row: Tokens, place: int) -> bool:
    return (
        not place
        or row[place - 1].is_op("+", "-", ",")
        or row[place - 1].kind in (Tok.CELL, Tok.ROW)
    )


def _factor_length(row: Tokens, place: int) -> int:
    """Of the symbol or bracket that starts there, with its scripts."""
    end = place + 1
    while end < len(row) and row[end].kind == Tok.SCRIPT:
        end += 1
    return end - place


def _signs(row: Tokens, place: int) -> _Changes:
    token = row[place]
    has_sign = place and row[place - 1].is_op("+", "-")
    if token.is_op("-") and _starts_term(row, place):
        yield 1, (), "this sign is flipped"
    elif token.is_op(*_OPPOSITES):
        yield 1, (replace(token, text=_OPPOSITES[token.text]),), "this sign is flipped"
    elif (
        _starts_term(row, place)
        and not has_sign
        and token.text not in _UNSIGNED
        and not has_any(row, r"\mid", r"\cap", r"\cup")
    ):
        yield 0, (_MINUS,), "this sign is flipped"


def _functions(row: Tokens, place: int) -> _Changes:
    token = row[place]
    others = chain(*(group for group in _CONFUSED if token.text in group))
    for other in dict.fromkeys(others):
        if other != token.text:
            yield 1, (replace(token, text=other),), f"this `{token.text}` is `{other}`"
    if (
        token.kind == Tok.WORD
        and place
        and token.text in ("log", "ln")
        and row[place - 1].kind != Tok.OP
    ):
        yield 0, (_PLUS,), "this product is a sum"


def _numbers(row: Tokens, place: int) -> _Changes:
    token = row[place]
    if token.kind == Tok.NUMBER and token.text.isdigit() and len(token.text) < 4:
        value = int(token.text)
        for other in dict.fromkeys(
            (value - 1, value + 1, value - 2, value + 2, value * 2, value // 2)
        ):
            if other >= 0 and other != value and (other or value == 1):
                yield 1, (replace(token, text=str(other)),), f"this {value} is {other}"


def _digits(row: Tokens, place: int) -> _Changes:
    token = row[place]
    for n, digit in enumerate(token.text if token.kind == Tok.NUMBER else ""):
        for other in "0123456789".replace(digit, "") if digit != "." else "":
            text = token.text[:n] + other + token.text[n + 1 :]
            yield 1, (replace(token, text=text),), f"this {token.text} is {text}"


def _factors(row: Tokens, place: int) -> _Changes:
    token = row[place]
    if token == _TWO and [one.kind for one in row[place + 1 : place + 2]] == [Tok.NAME]:
        yield 2, (row[place + 1], _SQUARE), f"this `{row[place + 1].text}` is squared, not doubled"
    if token.kind not in _FACTORS or token.text == "d":
        return
    length = _factor_length(row, place)
    factor = row[place : place + length]
    if _starts_term(row, place):
        for number in "23":
            yield 0, (Token(Tok.NUMBER, number),), f"this term has a factor {number}"
    if not any(script.text == "^" for script in factor):
        yield length, (*factor, _SQUARE), f"this `{tex_of(factor)}` is squared"


def _orders(row: Tokens, place: int) -> _Changes:
    token = row[place]
    if token.kind == Tok.FRAC:
        yield 1, (replace(token, parts=token.parts[::-1]),), "this fraction is turned over"
    if token.text == "^" and spell(token.parts[0]) in ("T", r"\top"):
        yield 1, (), "this transpose is left out"
    if token.is_op("+", "-") and place:
        product = Token(Tok.OP, r"\cdot" if token.text == "+" else "/")
        yield 1, (product,), f"this `{token.text}` is `{product.text}`"
    if token.is_op(r"\cdot", r"\times"):
        yield 1, (_PLUS,), "this product is a sum"
    middle = place + _factor_length(row, place)
    if token.kind == Tok.NAME and middle < len(row) and row[middle].kind == Tok.NAME:
        end = middle + _factor_length(row, middle)
        yield end - place, (*row[middle:end], *row[place:middle]), "these factors change places"
        yield middle - place, (*row[place:middle], _PLUS), "this product is a sum"
        swapped = (row[middle], *row[place + 1 : middle], token, *row[middle + 1 : end])
        yield end - place, swapped, f"`{token.text}` and `{row[middle].text}` change places"
