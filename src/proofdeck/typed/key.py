"""Works out the key that `apkg/typed/judging.js` reads, and tries the answer itself against it."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import quickjs
import sympy
from sympy.core.function import AppliedUndef

from proofdeck.algebra.context.types import read_declaration
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.core.results import Line
from proofdeck.apkg.notetypes import typing_script
from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.writing import Expr, rounded
from proofdeck.source.accept import ANTIDERIVATIVE, FORMS, Accept, Precision
from proofdeck.typed.points import Point, Sampler, Values, moved
from proofdeck.typed.reading import Answer, Item, plain_name, read_answer

Json = dict[str, Any]

_STEP = 1 / 64  # over which an antiderivative's rise is compared
_VARIABLES = ("x", "t", "u", "y", "z", "theta", "s", "r")  # of integration, from the likeliest
_CONSTANT = re.compile(r"\+\s*([CcKk])\s*$")
_POSITIVE = re.compile(r"([^<>=]+?)\s*(?:>|\\geq?)\s*0")
_BARE_NUMBER = re.compile(r"-? ?(?:[0-9.]+|\\frac\{[0-9]+\}\{[0-9]+\})")
_NUMERAL = re.compile(r"-?([0-9.]+)(?:\s*\\(?:times|cdot)\s*10\^\{?(-?[0-9]+)\}?)?")


class Keyed(NamedTuple):
    key: str = ""  # as JSON; empty if the answer cannot be judged
    fault: str = ""  # why it cannot, or else why the card does not accept it


def key_of(
    tex: str, accept: Accept, lines: Sequence[tuple[str, str]], variable: str, has_comma: bool
) -> Keyed:
    """`lines` are the card's `let` and `given` lines, and `variable` that of its integral."""
    declarations = [Line(*line) for line in lines if line[0] == "let"]
    try:
        answer = read_answer(tex, declarations, has_comma)
        key = _key(answer, accept, _domains(lines), variable) | {"comma": has_comma}
    except Unworkable as error:
        return Keyed(fault=str(error))
    except (ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError):
        return Keyed(fault="sympy cannot work it out")
    key = {name: value for name, value in key.items() if value or name in ("items", "either")}
    text = _as_json(key)
    if accept.precision and not accept.is_shown:
        cells = [
            cell for item in answer.items for cell in item.cells if cell.is_finite is not False
        ]
        if "letters" in key:
            return Keyed(text, "it has a letter, and only a number can be rounded")
        if any(cells) and not any(rounded(abs(cell), accept.precision) for cell in cells):
            return Keyed(text, "rounding turns it to zero")
    if judged(answer.typed, _as_json(key | {"form": ""}))["verdict"] != "right":
        return Keyed(fault="the card's script does not read it as the checker does")
    if "form" in key and (mark := judged(answer.typed, text))["verdict"] != "right":
        return Keyed(text, mark["note"].lower().rstrip("."))
    return Keyed(text)


def judged(typed: str, key: str) -> dict[str, str]:
    """What the card's own script makes of it."""
    call = f"JSON.stringify(proofdeckTyping.judge({json.dumps(typed)}, {key}))"
    return dict(json.loads(_engine().eval(call)))


@cache
def _engine() -> Any:
    engine = quickjs.Context()
    engine.eval(typing_script())
    return engine


def _as_json(key: Json) -> str:
    """JSON has no infinity, but JavaScript reads a number that is too large as one."""
    return json.dumps(key, ensure_ascii=False, separators=(",", ":")).replace("Infinity", "1e999")


def _domains(lines: Sequence[tuple[str, str]]) -> dict[str, str]:
    domains = {"n": "natural"}
    for keyword, tex in lines:
        if keyword == "given" and (positive := _POSITIVE.fullmatch(tex)):
            keyword, tex = "let", f"{positive[1]} : positive"
        try:
            declared = read_declaration(tex) if keyword == "let" else {}
        except FormulaError:  # which the checker reports
            continue
        domains |= {plain_name(name): kind.domain for name, kind in declared.items()}
    return domains


def _key(answer: Answer, accept: Accept, domains: dict[str, str], variable: str) -> Json:
    cells = [cell for item in answer.items for cell in item.cells]
    gaps = [item.gap for item in answer.items if item.gap is not None]
    # One number is in no need of factors, unless its author has written them.
    is_bare_number = accept.form == "factored" and _BARE_NUMBER.fullmatch(answer.typed)
    form = accept.form if accept.form in FORMS and not is_bare_number else ""
    extras = _needed_for_form(cells, form)
    formulas = list(dict.fromkeys(chain(cells, gaps, *extras.values())))
    defined = [one.replace(_is_unknown_call, _stand_in) for one in formulas]
    symbols = sorted(set().union(*(one.free_symbols for one in defined)), key=str)
    letters = {plain_name(symbol.name): symbol for symbol in symbols}
    if any(domains.get(name) == "complex" for name in letters):
        raise Unworkable("its letters are complex")

    key: Json = {}
    if accept.form == ANTIDERIVATIVE:
        constant = ending[1] if (ending := _CONSTANT.search(answer.typed)) else ""
        others = [name for name in letters if name != constant] or ["x"]
        variable = next(one for one in (variable, *_VARIABLES, *others) if one in others)
        letters.setdefault(variable, sympy.Symbol(variable))
        key = {"constant": constant, "step": (variable, _STEP)}
    step = tuple(_STEP if key and name == variable else 0 for name in letters)
    points = _points(Sampler(defined, {s: domains.get(n, "") for n, s in letters.items()}), step)
    columns = {
        formula: [_number(values[at], 12 if letters else 17) for values in points.values()]
        for at, formula in enumerate(formulas)
    }
    words = {item.unit.word: " " for item in answer.items if item.unit.word}
    words |= {word: f" {meant} " for word, meant in answer.joints.items() if word not in letters}
    if any(item.shape in ("<", "≤") for item in answer.items) and answer.joints:
        key["either"] = "or" in answer.joints.values()
    calls = (call for one in formulas for call in one.atoms(AppliedUndef))
    return key | {
        "items": [_item(item, columns, None if letters else accept) for item in answer.items],
        "letters": {name: [point[at] for point in points] for at, name in enumerate(letters)},
        "functions": sorted({plain_name(call.func.__name__) for call in calls}),
        "units": {name: sizes for item in answer.items for name, sizes in item.unit.symbols},
        "words": words,
        "within": accept.within,
        "form": form,
        **{name: [columns[one] for one in run] for name, run in extras.items()},
        "terms": form and max(map(_terms, cells), default=0),
        "hasDecimals": form and "." in answer.typed,
        "hasBars": bool(re.search(r"\||\\l?vert", answer.typed)),
        "decimalLog": bool(re.search(r"\\log_\{10\}|\\lg", answer.typed)),
    }


def _points(sampler: Sampler, step: Point) -> dict[Point, Values]:
    """With the values at each, or their rise over the step from there."""
    if not step:
        if (values := sampler.values_at(())) is None:
            raise Unworkable("it is too large or too small")
        return {(): values}
    points = sampler.points(step)
    if not any(step):
        return points
    ends = {point: sampler.values_at(moved(point, step)) or [] for point in points}
    return {
        point: [end - start for start, end in zip(starts, ends[point], strict=True)]
        for point, starts in points.items()
    }


def _is_unknown_call(part: Expr) -> bool:
    return isinstance(part, AppliedUndef)


def _stand_in(call: Expr) -> Expr:
    """For an unknown function, as `valueOf` has it. Its name is a letter, which sets it apart."""
    mixed = sum(arg / (place + 2) for place, arg in enumerate(call.args))
    return sympy.atan(sympy.Symbol(call.func.__name__, real=True) + mixed) + 2


def _needed_for_form(cells: list[Expr], form: str) -> dict[str, list[Expr]]:
    if form == "factored":
        return {"factors": list(dict.fromkeys(one for cell in cells for one in _factors(cell)))}
    if form == "lowest terms" and any(cell.free_symbols for cell in cells):
        return {"denominators": [sympy.denom(sympy.factor(cell)) for cell in cells]}
    return {}


def _factors(value: Expr) -> list[Expr]:
    """Those that are sums, or a number's primes. An author's finer ones, such as x − √2, stay."""
    if value.is_Rational:
        return list(map(sympy.S, sympy.factorrat(abs(value), limit=10**6) or [abs(value)]))
    bases = (one.as_base_exp()[0] for one in sympy.Mul.make_args(sympy.factor(value)))
    return [base for base in bases if base.is_Add]


def _terms(value: Expr) -> int:
    """How many it has when multiplied out, unless that would take too long."""
    is_huge = any(
        power.exp.is_Integer and power.exp > 50 and power.base.is_Add
        for power in value.atoms(sympy.Pow)
    )
    forms = (value,) if is_huge else (value, sympy.expand(value))
    return max(len(sympy.Add.make_args(form)) for form in forms)


def _item(item: Item, columns: dict[Expr, list[Any]], accept: Accept | None) -> Json:
    """`accept` is None if the answer has letters, and so is never rounded."""
    cells, precision = [columns[cell] for cell in item.cells], accept and accept.precision
    if not precision and (numeral := _NUMERAL.fullmatch(item.rounded)):
        last = Decimal(f"{numeral[1]}e{numeral[2] or 0}").as_tuple().exponent
        precision = Precision(-int(last), is_significant=False)
    margins = [0.0] * len(cells)
    for at, cell in enumerate(item.cells):
        if not (accept and precision and cell.is_finite):
            continue
        exact = [part for part in cell.as_real_imag() if part or not cell]
        parts = [rounded(part, precision) for part in exact]
        if not accept.is_shown or exact == [sympy.Rational(str(part)) for part in parts]:
            half = max(Decimal(5).scaleb(int(part.as_tuple().exponent) - 1) for part in parts)
            # A complex number may be off by as much in each of its parts.
            margins[at] = float(f"{float(half) * (1 + 1e-9 if cell.is_real else 1.5):.10g}")
            cells[at] = [float(parts[0])] if cell.is_real else cells[at]
    optional = {
        "cells": cells,
        "margins": any(margins) and margins,
        "gap": item.gap is not None and columns[item.gap],
        "name": item.name,
        "unit": item.unit.sizes,
        "isUnitOptional": item.unit.sizes and item.unit.is_optional,
    }
    return {"shape": item.shape} | {name: value for name, value in optional.items() if value}


def _number(value: Any, digits: int) -> float | list[float]:
    real, imaginary = (float(f"{float(part):.{digits}g}") for part in (value.real, value.imag))
    return [real, imaginary] if imaginary else real
