"""Arithmetic that knows where it is undefined, and that turns rounding residue into zero."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mpmath import mp, mpc, mpf
from mpmath.libmp import fnan

Number = Any  # an int, an mpf or an mpc

GUARD_BITS = 14
MAX_MAGNITUDE = 3000  # bits; exp or sin of anything larger would take too long
_MAX_INT = 2**62
_VERY_SMALL = -(10**9)


class Undefined(Exception):
    """The term has no value at this point."""


class Divergent(Undefined):
    """A sum, integral, limit or optimum has no finite value."""

    def __init__(self, sign: int = 0) -> None:
        super().__init__()
        self.sign = sign  # of the infinity that it tends to, or 0


class Inconclusive(Exception):
    """The term may have a value, but it could not be found."""


def from_fraction(value: Fraction) -> Number:
    above, below = value.as_integer_ratio()
    return narrowed(above) if below == 1 else _quotient(above, below, mp.prec)


@lru_cache(maxsize=4096)
def _quotient(above: int, below: int, precision: int) -> Number:
    return mpf(above) / below


def narrowed(value: Number) -> Number:
    return mpf(value) if type(value) is int and abs(value) > _MAX_INT else value


def magnitude(value: Number) -> int:
    """About log₂ of its size."""
    if type(value) is mpf:
        _, mantissa, exponent, bits = value._mpf_
        return int(exponent + bits) if mantissa else _VERY_SMALL if not value else -_VERY_SMALL
    if type(value) is int:
        return value.bit_length() if value else _VERY_SMALL
    if type(value) is mpc:
        return max(magnitude(value.real), magnitude(value.imag))
    return magnitude(mpf(value))


def add(values: Sequence[Number]) -> Number:
    result = sum(values[1:], values[0]) if values else 0
    if type(result) is int:
        return narrowed(result)
    floor = max(map(magnitude, values)) - mp.prec + GUARD_BITS
    if type(result) is mpc:
        return _cleaned(result, floor)
    if floor > -_VERY_SMALL // 2 and mp.isnan(result):
        raise Undefined
    return 0 if magnitude(result) < floor else result


def _cleaned(value: Number, floor: int) -> Number:
    real = value.real if magnitude(value.real) >= floor else mpf(0)
    return mpc(real, value.imag) if magnitude(value.imag) >= floor and value.imag else real


def multiply(values: Sequence[Number]) -> Number:
    result = values[0] if values else 1
    for value in values[1:]:
        result *= value
    if type(result) is int:
        return narrowed(result)
    if type(result) is mpc:
        return _cleaned(result, magnitude(result) - mp.prec + GUARD_BITS)
    if getattr(result, "_mpf_", None) == fnan:
        raise Undefined
    return result


def whole(value: Number) -> int | None:
    """The integer that it is, but for rounding."""
    if type(value) is int:
        return value
    if type(value) is mpc or magnitude(value) > mp.prec - 2 * GUARD_BITS:
        return None
    nearest = int(mp.nint(value))
    return None if add((value, -nearest)) else nearest


def integer(value: Number) -> int:
    if (found := whole(value)) is None:
        raise Inconclusive if type(value) is mpf and magnitude(value) > 60 else Undefined
    return found


def real(value: Number) -> Number:
    if type(value) is mpc:
        raise Undefined
    return value


def power(base: Number, exponent: Number, is_complex: bool) -> Number:
    if not base:
        if mp.re(exponent) < 0 or type(exponent) is mpc:
            raise Undefined
        return 0 if exponent else 1
    if type(exponent) is int and abs(exponent) < 64:
        if magnitude(base).bit_length() > MAX_MAGNITUDE:
            raise Inconclusive
        is_whole = type(base) is int and exponent < 0
        return multiply(((mpf(base) if is_whole else base) ** exponent,))
    if magnitude(exponent) + magnitude(magnitude(base)) > MAX_MAGNITUDE:
        raise Inconclusive
    if type(base) is not mpc and base < 0 and type(exponent) is not mpc:
        if (count := whole(exponent)) is not None:
            return mp.power(-base, count) * (-1 if count % 2 else 1)
        if not is_complex:
            raise Undefined
    if magnitude(exponent) > 64:  # mp.power would square once for each of its bits
        with mp.extraprec(magnitude(exponent)):
            logarithm = exponent * mp.log(base)
        return multiply((mp.exp(logarithm), 1))
    return multiply((mp.power(base, exponent), 1))
