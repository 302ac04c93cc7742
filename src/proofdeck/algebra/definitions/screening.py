"""Evaluates placed forms in floating point, to pick out of thousands the one worth a proof."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, reduce
from random import Random
from typing import Any

import numpy as np

from proofdeck.algebra.definitions.variants import Misfit, Setting
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

POINTS = 48
Value = Any  # a float, or an array of them

_LENGTHS = {"n": 4, "d": 3}
_RANGES = {
    "positive": (0.1, 3.0),
    "probability": (0.02, 0.98),
    "distribution": (0.05, 1.0),
    "bit": (0, 1),
    "count": (0, 5),
    "natural": (1, 6),
}
_WHOLE = ("bit", "count", "natural")
_RELATIONS = {
    "=": operator.eq,
    r"\ne": operator.ne,
    "<": operator.lt,
    r"\le": operator.le,
    ">": operator.gt,
    r"\ge": operator.ge,
}


def _softmax(scores: Value) -> Value:
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(np, name) for name in ["exp", "log", "sin", "cos", "tan", "sign", "trace"]},
    **{name: getattr(np, name) for name in ["sinh", "cosh", "tanh"]},
    "pi": lambda: math.pi,
    "atan": np.arctan,
    "abs": lambda x: np.linalg.det(x) if np.ndim(x) == 2 else _length(x, 2),
    "det": np.linalg.det,
    "frobenius": np.linalg.norm,
    "max": lambda *values: reduce(np.maximum, values) if values[1:] else np.max(values[0]),
    "min": lambda *values: reduce(np.minimum, values) if values[1:] else np.min(values[0]),
    "erf": math.erf,
    "gamma": math.gamma,
    "factorial": lambda x: math.gamma(x + 1),
    "normal cdf": lambda x: (1 + math.erf(x / math.sqrt(2))) / 2,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.log1p(np.exp(x)),
    "relu": lambda x: np.maximum(x, 0),
    "softmax": _softmax,
}
_REDUCTIONS: dict[Node | str, Callable[..., Value]] = {
    Node.SUM: sum,
    Node.PROD: math.prod,
    "max": max,
    "min": min,
}


def agree(first: Syntax, second: Syntax, setting: Setting) -> bool:
    """Whether they are equal wherever the second has a value. Raises Misfit if shapes differ."""
    compared = 0
    for number in range(POINTS):
        wanted = value_at(second, setting, number)
        if not np.isfinite(wanted).all():
            continue
        found = value_at(first, setting, number)
        if np.shape(found) != np.shape(wanted) and (np.ndim(found) or np.isfinite(found)):
            raise Misfit
        if not np.all(abs(found - wanted) <= 1e-9 * abs(wanted) + 1e-14):
            return False
        compared += 1
    return compared > POINTS // 6


@lru_cache(maxsize=4096)
def value_at(form: Syntax, setting: Setting, number: int) -> Value:
    return evaluate(form, point(setting, number))


def evaluate(form: Syntax, values: Mapping[str, Value]) -> Value:
    """Not a number where it is undefined."""
    with np.errstate(all="ignore"):
        try:
            return _value(form, values, {})
        except (ArithmeticError, ValueError):
            return math.nan
        except (TypeError, IndexError, KeyError):
            raise Misfit from None


@cache
def point(setting: Setting, number: int) -> dict[str, Value]:
    return {
        name: _sample(Random(f"{name} {number}"), role.kind, tuple(role.between), role.axes)
        for name, role in setting.roles.items()
    }


def _sample(random: Random, kind: str, between: tuple[float, ...], axes: str) -> Value:
    reach = random.choice((1.2, 1.2, 3.5, 8))
    low, high = between or _RANGES.get(kind, (-reach, reach))
    shape = [_LENGTHS[axis] for axis in axes]
    draws = [
        random.randint(int(low), int(high)) if kind in _WHOLE else random.uniform(low, high)
        for _ in range(math.prod(shape))
    ]
    values = np.array(draws, dtype=float).reshape(shape)
    if kind == "covariance":
        return values @ values.T + np.eye(shape[0])
    if kind == "identity":
        return np.eye(shape[0])
    return values / values.sum() if kind == "distribution" and len(axes) == 1 else values[()]


def _value(node: Syntax, values: Mapping[str, Value], at: dict[str, int]) -> Value:
    match node.op:
        case Node.NUMBER:
            return np.float64(node.text)
        case Node.ITEM:
            return np.float64(_LENGTHS[node.text])
        case Node.NAME:
            entry = tuple(at[i.text] if i.op == Node.NAME else int(i.text) for i in node.args)
            return values[node.text][entry]
        case Node.SUM | Node.PROD | Node.OPTIMUM:
            body, index, length = node.args
            places = range(_LENGTHS[length.text])
            terms = [_value(body, values, at | {index.text: place}) for place in places]
            return _REDUCTIONS[node.text or node.op](terms)
        case Node.CASES:
            for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
                if condition == NOTHING or _value(condition, values, at):
                    return _value(value, values, at)
            return math.nan
    return _combined(node, [_value(arg, values, at) for arg in node.args])


def _combined(node: Syntax, parts: list[Value]) -> Value:
    """A vector is neither row nor column here. The proof sees to transposes."""
    match node.op:
        case Node.ADD:
            if len({np.shape(part) for part in parts} - {()}) > 1:
                raise Misfit
            return sum(parts)
        case Node.NEG:
            return -parts[0]
        case Node.MUL | Node.DOT:
            return reduce(_product, parts)
        case Node.DIV:
            return parts[0] / parts[1]
        case Node.POW if np.ndim(parts[0]) == 2 and np.all(parts[1] == -1):
            return np.linalg.inv(parts[0])
        case Node.POW:
            return parts[0] ** parts[1]
        case Node.MARK:
            return np.transpose(parts[0])
        case Node.NORM:
            return _length(*parts)
        case Node.FLOOR:
            return np.floor(parts[0])
        case Node.BINOM:
            n, k = parts
            return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)
        case Node.FUNCTION:
            return _FUNCTIONS[node.text](*parts)
        case Node.CHAIN:
            steps = zip(node.text.split(), parts, parts[1:], strict=False)
            return all(_RELATIONS[relation](a, b) for relation, a, b in steps)
        case Node.AND | Node.OR:
            return all(parts) if node.op == Node.AND else any(parts)
    raise Misfit


def _product(first: Value, second: Value) -> Value:
    if not (np.ndim(first) and np.ndim(second)):
        return first * second
    if first.shape[-1] != second.shape[0]:
        raise Misfit
    return first @ second


def _length(vector: Value, order: Value) -> Value:
    return np.sum(np.abs(vector) ** order) ** (1 / order) if np.ndim(vector) else abs(vector)
