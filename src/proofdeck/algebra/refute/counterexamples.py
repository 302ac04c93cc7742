"""Puts the values of a counterexample into words that a reader can check by hand."""

import re
import unicodedata
from contextlib import suppress
from fractions import Fraction
from typing import Any

from mpmath import mp, mpc

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import HIDDEN, Goal, Variable
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import Op, make
from proofdeck.algebra.refute.evaluator import Evaluator, as_number

_MARKS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307"}
_MAX_MEMBERS = 12
_DIGITS = 5


def plain_name(name: str) -> str:
    """`\\hat{\\mathbf{w}}` as ŵ."""
    name = re.sub(r"\\(?:math\w+|vec)\{([^{}]*)\}", r"\1", name.strip())
    name = re.sub(r"\\(?:var)?([A-Za-z]+)\b(?!\{)|\\(?:var)?([A-Za-z]+)(?=_)", _greek, name)
    return re.sub(r"\\(hat|bar|tilde|dot)\{(.)\}", lambda m: m[2] + _MARKS[m[1]], name)


def _greek(match: re.Match[str]) -> str:
    word = match[1] or match[2]
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('MBDA', 'MDA')}")
    except KeyError:
        return match[0]


def show(value: Any, digits: int = _DIGITS) -> str:
    if isinstance(value, list):
        rows = [", ".join(show(cell, digits) for cell in row) for row in value]
        return f"({', '.join(rows)})" if len(value[0]) == 1 else f"[{'; '.join(rows)}]"
    if isinstance(value, mpc):
        imaginary = show(abs(value.imag), digits)
        part = {"1": "i"}.get(imaginary, f"({imaginary})i" if "/" in imaginary else imaginary + "i")
        sign = "-" if value.imag < 0 else "+"
        return f"{show(value.real, digits)} {sign} {part}" if value.real else sign.strip("+") + part
    return _real(mp.convert(value), digits)


def _real(value: Number, digits: int) -> str:
    if mp.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) < 10**digits and value == int(value):
        return str(int(value))
    if digits == _DIGITS and 1e-4 < abs(value) < 1e15:
        for unit, symbol in ((1, ""), (mp.pi, "π")):
            near = Fraction(float(value / unit)).limit_denominator(100 if unit == 1 else 12)
            if abs(value - as_number(near) * unit) <= mp.mpf(10) ** -(digits + 7) and (
                unit == 1 or abs(near) < 9
            ):
                above = {"1π": "π", "-1π": "-π"}.get(text := f"{near.numerator}{symbol}", text)
                return above if near.denominator == 1 else f"{above}/{near.denominator}"
    return str(mp.nstr(value, digits))


def digits_for(goal: Goal) -> int:
    """At any but the usual number of digits, no value is shown as a fraction."""
    return _DIGITS + goal.has_decimals


def show_apart(left: Any, right: Any, fewest: int = _DIGITS) -> tuple[str, str]:
    """With as many digits as it takes to see that they differ."""
    for digits in (fewest, 10, 20, 40):
        if (texts := (show(left, digits), show(right, digits)))[0] != texts[1]:
            return texts
    return show(left), show(right)


def describe_point(evaluator: Evaluator) -> str:
    goal = evaluator.goal
    places: dict[str, list[tuple[int, ...]]] = {}
    for name, place in list(evaluator.point.cells):
        places.setdefault(name, []).append(place)
    parts = []
    for name, variable in goal.variables.items():
        if name in places and not name.startswith(HIDDEN):
            with suppress(Undefined, Inconclusive):
                parts.append(_variable(evaluator, name, variable, places[name]))
    for name, term in goal.shown:
        with suppress(Undefined, Inconclusive):
            parts.append(f"{plain_name(name)} = {show(evaluator.value(term), digits_for(goal))}")
    return ", ".join(parts)


def _variable(
    evaluator: Evaluator, name: str, variable: Variable, places: list[tuple[int, ...]]
) -> str:
    if name == "±":
        return "the upper sign" if evaluator.point.cells[name, ()] > 0 else "the lower sign"
    if name.endswith("()"):
        return _function(evaluator, name, places)
    members = sorted({place[: len(variable.lengths)] for place in places})[:_MAX_MEMBERS]
    values = [
        show(
            evaluator.value(
                make(Op.VAR, *map(terms.number, place), name=name, shape=variable.shape)
            ),
            digits_for(evaluator.goal),
        )
        for place in members
    ]
    if (
        len(variable.lengths) == 1
        and members == [(n + 1,) for n in range(len(members))]
        and len(members) > 1
    ):
        return f"{plain_name(name)} = ({', '.join(values)})"
    labels = (plain_name(name) + "_" * bool(place) + ",".join(map(str, place)) for place in members)
    return ", ".join(f"{label} = {value}" for label, value in zip(labels, values, strict=True))


def _function(evaluator: Evaluator, name: str, places: list[tuple[int, ...]]) -> str:
    count = max(place[0] for place in places)
    letters = "xyz"[:count] if count <= 3 else [f"x{n + 1}" for n in range(count)]
    pieces = []
    for n, kind in places:
        if coefficient := evaluator.point.cells[name, (n, kind)]:
            x = letters[n - 1] if n else ""
            shapes = {0: "", 1: x, 2: f"{x}²", 3: f"{x}³", 4: f" sin {x}"}
            shapes[1] = x or f" exp(-({' + '.join(letters)})²/8)"
            twice = "²" * (evaluator.point.style == "fraction")
            pieces.append(
                show(as_number(coefficient))
                + (shapes[kind] if kind >= 0 else x + twice + letters[-kind - 1])
            )
    formula = " + ".join(pieces).replace("+ -", "- ") or "0"
    return f"{plain_name(name[:-2])}({', '.join(letters)}) = " + re.sub(
        r"(?<![\d/.])1 ?(?=[a-z])", "", formula
    )
