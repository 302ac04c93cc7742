"""An answer's TeX as its items, each with the values that are to be typed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from proofdeck.algebra.core.results import Line
from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.block import with_each_sign
from proofdeck.drills.evaluation import formula_value, symbol_of
from proofdeck.drills.slots import sides_of
from proofdeck.drills.writing import Expr, NoValue
from proofdeck.source.languages import AND, OR
from proofdeck.tex.structure import relations, split
from proofdeck.typed.units import NO_UNIT, Unit, without_unit

_JOINT = re.compile(
    rf",?\s*\\(?:text|mathrm)\s*\{{[\s,]*({'|'.join(OR + AND)})\s+\}}"
    rf"|,?\s*\\text\s*\{{[\s,]*(or|and)\}}|\\l(or|and)\b|\\cup\b|(?<!\\);"
)
# What changes only the look, and what the checker's reader would stop at.
_RESPELLINGS = {
    r"\\(?:begin|end)\{(?:aligned|align\*?|gathered|split)\}": " ",
    r"\\\\\s*&\s*(?==|\\approx)|&\s*(?==|\\approx)": " ",
    r"\\(?:displaystyle|euro|pounds)(?![A-Za-z])|\\\$|[€£¥]": " ",
    r"\\q?quad\s*(?=\\text)|(\\text\s*\{[^{}]*\})\s*\\q?quad": r"\1 ",
    r"[,;]?\s*\\q?quad(?![A-Za-z])": ", ",
    r"\\(?:left|right)\s*(?=[()\[\]]|\\[{}])": "",
    r"^\s*\\boxed\s*\{(.*)\}\s*$": r"\1",
    r"[\s.,;]+$(?<!\\[,; ])": "",
}
_MIXED = re.compile(r"(?<![\w.^}])([0-9]+)\s*(\\[dt]?frac\{[0-9]+\}\{[0-9]+\})")
_ENCLOSED = re.compile(r"(\(|\[|\\\{)(.*)(\)|\]|\\\})", re.DOTALL)
_EMPTY = re.compile(r"\\(?:emptyset|varnothing)|\\\{\s*\\\}")
_CALCULUS = re.compile(r"\\(?:o?i+nt|sum|prod|lim|partial|nabla)(?![A-Za-z])")
_INVERSE_MATRIX = re.compile(r"[A-Z]\^\{-1\}\s*[A-Z]|[A-Z]\s*[A-Z]\^\{-1\}")
_CALL = re.compile(r"(\\?[A-Za-z]+)(?:_\w|_\{\w+\})?'*\s*\((?!.*\1)[^-+()]*\)")
_EQUALS = ("=", ":=", r"\approx", r"\in", r"\equiv", r"\simeq")
_ORDERS = {"<": "<", "lt": "<", "le": "≤", ">": ">", "gt": ">", "ge": "≥", "ne": "≠"}


class Item(NamedTuple):
    shape: str  # nothing for one value; else brackets such as "[)", a size such as "2x3", or "<"
    cells: tuple[Expr, ...] = ()
    gap: Expr = None  # between the sides of a relation that may be typed in another arrangement
    name: str = ""  # of what it is the value of
    unit: Unit = NO_UNIT
    rounded: str = ""  # its numeral, if it follows a `\approx`


class Answer(NamedTuple):
    items: list[Item]
    typed: str  # its TeX without any working, which the card must accept
    joints: dict[str, str]  # "or" or "and", by the word that stands for it


def read_answer(tex: str, lines: Sequence[Line], has_comma: bool) -> Answer:
    """Raises Unworkable."""
    for pattern, spelling in _RESPELLINGS.items():
        tex = re.sub(pattern, spelling, tex)
    if has_comma:
        tex = re.sub(r"(?<=[0-9])(?:\{,\}|,(?![0-9]+,))(?=[0-9])", ".", tex)
    tex = re.sub(r"(?<=[0-9])(?:\{,\}|,)(?=[0-9]{3}(?![0-9]))(?![^()]*\))", "", tex)
    words = [word for found in _JOINT.findall(tex) for word in found if word]
    joints = {word: "or" if word in OR else "and" for word in words}
    items, typed = [], []
    for part in split(_JOINT.sub(",", tex.replace("{,}", ".")), ","):
        for item, shown in _items(part.strip(), tuple(lines)):
            items.append(item)
            typed.append(shown)
    if len({item.name for item in items} - {""}) == 1 and items[0].name:  # x = 2, 3
        items = [item._replace(name=items[0].name) for item in items]
    if items and all(item.unit is NO_UNIT for item in items[:-1]):  # 2, 3 m
        items = [
            item._replace(unit=items[-1].unit._replace(is_optional=True)) for item in items[:-1]
        ] + items[-1:]
    return Answer(items, "; ".join(typed) or r"\emptyset", joints)


def _items(tex: str, lines: tuple[Line, ...]) -> Iterator[tuple[Item, str]]:
    """Each with its own TeX."""
    signs, sides = list(relations(tex)), sides_of(tex)
    if any(sign[0] not in _EQUALS for sign in signs):
        for left, sign, right in zip(sides, signs, sides[1:], strict=False):
            yield _inequality(left, sign[0], right, lines), f"{left} {sign[0]} {right}"
        return
    enclosed = _ENCLOSED.fullmatch(last := sides[-1])
    members = split(enclosed[2], ",") if enclosed and enclosed[1] == r"\{" else [last]
    for member in [] if _EMPTY.fullmatch(last) else members:
        for value in with_each_sign(member.strip()):
            item = _value(value, lines)
            if signs and signs[-1][0] == r"\approx":
                item = item._replace(rounded=without_unit(value)[0])
            if signs:
                item = _named(item, sides[0], lines, is_working=len(signs) > 1)
            yield item, value if item.cells else f"{sides[0]} = {value}"


def _inequality(left: str, sign: str, right: str, lines: tuple[Line, ...]) -> Item:
    if not (shape := _ORDERS.get(sign.lstrip("\\")[:2])):
        raise Unworkable(f"`{sign}` is no relation that can be typed")
    gap = _expression(left, lines) - _expression(right, lines)
    if shape in ">≥":
        return Item({">": "<", "≥": "≤"}[shape], gap=-gap)
    return Item(shape, gap=gap)


def _named(item: Item, left: str, lines: tuple[Line, ...], is_working: bool) -> Item:
    """The left side may name the value, be working towards it, or make an equation of it."""
    try:
        name = plain_name(symbol_of(left))
    except Unworkable:
        name = ""
    if is_working or item.shape or item.unit is not NO_UNIT or _CALL.fullmatch(left):
        return item._replace(name=name)
    try:
        other = _expression(left, lines)
    except Unworkable:
        return item._replace(name=name)
    (value,) = item.cells
    if other.is_Matrix or other.has(sympy.core.function.AppliedUndef):
        return item
    if name and not value.has(other):
        return item._replace(name=name, gap=other - value if value.free_symbols else None)
    if not other.free_symbols or _are_equal(other, value):
        return item
    # The 4 of `\sigma^2 = 4` is an answer by itself, and the 1 of `x^2 + y^2 = 1` is none.
    is_label = other.as_base_exp()[0].is_Symbol and not value.has(*other.free_symbols)
    return Item("", item.cells if is_label else (), other - value)


def _are_equal(one: Expr, other: Expr) -> bool:
    letters = sorted(one.free_symbols | other.free_symbols, key=str)
    point = {letter: sympy.Rational(7 + 4 * n, 17) for n, letter in enumerate(letters)}
    gap = sympy.N(one - other, 20, subs=point)
    return bool(gap.is_number and gap.is_finite and abs(gap) < 1e-15)


def _value(tex: str, lines: tuple[Line, ...]) -> Item:
    tex, unit = without_unit(tex)
    enclosed = _ENCLOSED.fullmatch(tex)
    if enclosed and len(cells := split(enclosed[2], ",")) > 1:
        values = tuple(_expression(cell, lines) for cell in cells)
        return Item(enclosed[1] + enclosed[3], values, unit=unit)
    value = _expression(tex, lines)
    if value.is_Matrix:
        return Item(f"{value.rows}x{value.cols}", tuple(value), unit=unit)
    return Item("", (value,), unit=unit)


def _expression(tex: str, lines: tuple[Line, ...]) -> Expr:
    if _CALCULUS.search(tex):
        raise Unworkable("sums, limits and integrals cannot be typed")
    if _INVERSE_MATRIX.search(tex):
        raise Unworkable("its letters seem to be matrices")
    tex = re.sub(r"P\s*(?=\(\s*[0-9])", r"P \\cdot ", _MIXED.sub(r"(\1 + \2)", tex))
    try:
        value = formula_value(tex.strip(), lines)
    except NoValue as error:
        raise Unworkable(str(error)) from None
    return value.replace(lambda part: part.is_Derivative, _primed)


def _primed(derivative: Expr) -> Expr:
    """f' is one more unknown function."""
    call = derivative.expr
    return sympy.Function(call.func.__name__ + "'" * derivative.derivative_count)(*call.args)


def plain_name(symbol: str) -> str:
    r"""As it is typed: `theta_0` for `\theta_{0}`, and `xbar` for `\bar{x}`."""
    symbol = re.sub(r"\\(?:math[a-z]+|text|boldsymbol|var)", "", symbol.replace(r"\ell", "l"))
    symbol = re.sub(r"\\(hat|bar|tilde)\{([^{}]*)\}", r"\2\1", symbol)
    return re.sub(r"[\\{}\s]", "", symbol)
