"""Functions whose values need more care than mpmath takes: at zeros, poles and whole numbers."""

import math
from collections.abc import Callable
from functools import lru_cache

from mpmath import mp, mpc, mpf

from proofdeck.algebra.core.numbers import (
    GUARD_BITS,
    Inconclusive,
    Number,
    Undefined,
    add,
    magnitude,
    narrowed,
    power,
    real,
    whole,
)


def wave(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    """sin π is 0, and so tan(π/2) is undefined."""

    def exact(x: Number) -> Number:
        value = function(x)
        return 0 if magnitude(value) < magnitude(x) - mp.prec + GUARD_BITS < -8 else value

    return exact


def log(x: Number) -> Number:
    if not x:
        raise Undefined
    return mp.log(x) if add((x, -1)) else 0


def root(x: Number, degree: Number) -> Number:
    if type(x) is not mpc and x < 0 and (whole(degree) or 0) % 2:
        return -power(-x, 1 / mpf(degree), False)
    return power(x, 1 / mpf(degree), True)


def factorial(x: Number) -> Number:
    count = whole(x)
    return (
        narrowed(math.factorial(count))
        if count is not None and 0 <= count < 200
        else mp.factorial(x)
    )


def binomial(above: Number, below: Number) -> Number:
    n, k = whole(above), whole(below)
    if k is not None and k < 0:
        return 0
    if n is None or k is None or n < 0:
        return mp.binomial(above, below)
    if n < 500 or k > n:
        return narrowed(math.comb(n, k))
    return _factorial(n, mp.prec) / (_factorial(k, mp.prec) * _factorial(n - k, mp.prec))


@lru_cache(maxsize=1 << 15)  # a sum over a distribution asks for the same ones again and again
def _factorial(count: int, precision: int) -> Number:
    return mp.factorial(count)


def floor(x: Number) -> Number:
    return found if (found := whole(real(x))) is not None else mp.floor(x)


def argument(x: Number) -> Number:
    if not x:
        raise Undefined
    return mp.arg(x)


def arccot(x: Number) -> Number:
    if real(x) <= 0:
        raise Undefined  # books disagree
    return mp.acot(x)


def mod(x: Number, y: Number) -> Number:
    return add((x, -y * floor(mp.convert(x) / y)))


def zeta(x: Number) -> Number:
    if magnitude(x) > 8 or mp.prec > 500:
        raise Inconclusive
    return mp.zeta(x)


sin, cos = wave(mp.sin), wave(mp.cos)
