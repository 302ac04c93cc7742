"""Arithmetic that knows where it is undefined, and that turns rounding residue into zero."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from mpmath import mp, mpc, mpf

Number = Any  # an int, an mpf or an mpc

_GUARD_BITS = 14
_MAX_MAGNITUDE = 3000  # bits; exp or sin of anything larger would take too long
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
    return (
        narrowed(value.numerator)
        if value.denominator == 1
        else mpf(value.numerator) / value.denominator
    )


def narrowed(value: Number) -> Number:
    return mpf(value) if type(value) is int and abs(value) > _MAX_INT else value


def magnitude(value: Number) -> int:
    """About log₂ of its size."""
    if type(value) is int:
        return value.bit_length() if value else _VERY_SMALL
    if type(value) is mpc:
        return max(magnitude(value.real), magnitude(value.imag))
    _, mantissa, exponent, bits = (value if type(value) is mpf else mpf(value))._mpf_
    return int(exponent + bits) if mantissa else _VERY_SMALL if not value else -_VERY_SMALL


def add(values: Sequence[Number]) -> Number:
    result = sum(values[1:], values[0]) if values else 0
    if type(result) is int:
        return narrowed(result)
    floor = max(map(magnitude, values)) - mp.prec + _GUARD_BITS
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
        result = narrowed(result * value)
    if type(result) is mpc:
        return _cleaned(result, magnitude(result) - mp.prec + _GUARD_BITS)
    if result != result:
        raise Undefined
    return result


def whole(value: Number) -> int | None:
    """The integer that it is, but for rounding."""
    if type(value) is int:
        return value
    if type(value) is mpc or magnitude(value) > mp.prec - 2 * _GUARD_BITS:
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
        if magnitude(magnitude(base)) > _MAX_MAGNITUDE:
            raise Inconclusive
        return multiply(
            ((base if exponent >= 0 else mpf(base) if type(base) is int else base) ** exponent, 1)
        )
    if magnitude(exponent) + magnitude(magnitude(base)) > _MAX_MAGNITUDE:
        raise Inconclusive
    if type(base) is not mpc and base < 0 and type(exponent) is not mpc:
        if (count := whole(exponent)) is not None:
            return mp.power(-base, count) * (-1 if count % 2 else 1)
        if not is_complex:
            raise Undefined
    return multiply((mp.power(base, exponent), 1))


def _wave(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    """sin π is 0, and so tan(π/2) is undefined."""

    def exact(x: Number) -> Number:
        value = function(x)
        return 0 if magnitude(value) < magnitude(x) - mp.prec + _GUARD_BITS < -8 else value

    return exact


def _log(x: Number) -> Number:
    if not x:
        raise Undefined
    return mp.log(x) if add((x, -1)) else 0


def _root(x: Number, degree: Number) -> Number:
    if type(x) is not mpc and x < 0 and (whole(degree) or 0) % 2:
        return -power(-x, 1 / mpf(degree), False)
    return power(x, 1 / mpf(degree), True)


def _factorial(x: Number) -> Number:
    count = whole(x)
    return (
        narrowed(math.factorial(count))
        if count is not None and 0 <= count < 200
        else mp.factorial(x)
    )


def _binomial(above: Number, below: Number) -> Number:
    n, k = whole(above), whole(below)
    if k is not None and k < 0:
        return 0
    return (
        narrowed(math.comb(n, k))
        if n is not None and k is not None and 0 <= n < 500
        else mp.binomial(above, below)
    )


def _floor(x: Number) -> Number:
    return found if (found := whole(real(x))) is not None else mp.floor(x)


def _argument(x: Number) -> Number:
    if not x:
        raise Undefined
    return mp.arg(x)


def _arccot(x: Number) -> Number:
    if real(x) <= 0:
        raise Undefined  # books disagree
    return mp.acot(x)


_sin, _cos = _wave(mp.sin), _wave(mp.cos)
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{
        name: getattr(mp, name)
        for name in """exp sinh cosh tanh coth sech csch asin acos atan asec acsc asinh acosh atanh
        acoth asech acsch erf erfc gamma zeta re im""".split()
    },
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) / mp.convert(_cos(x)),
    "cot": lambda x: _cos(x) / mp.convert(_sin(x)),
    "sec": lambda x: 1 / mp.convert(_cos(x)),
    "csc": lambda x: 1 / mp.convert(_sin(x)),
    "acot": _arccot,
    "log": _log,
    "root": _root,
    "abs": abs,
    "sign": lambda x: int(mp.sign(real(x))),
    "conjugate": mp.conj,
    "arg": _argument,
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "factorial": _factorial,
    "factorial2": lambda x: mp.fac2(integer(x)),
    "binomial": _binomial,
    "min": lambda *xs: min(map(real, xs)),
    "max": lambda *xs: max(map(real, xs)),
    "gcd": lambda *xs: math.gcd(*map(integer, xs)),
    "lcm": lambda *xs: math.lcm(*map(integer, xs)),
    "mod": lambda x, y: add((x, -y * _floor(mp.convert(x) / y))),
}


def apply(name: str, values: Sequence[Number], is_complex: bool) -> Number:
    size = max(map(magnitude, values))
    if size > _MAX_MAGNITUDE and name not in ("log", "abs", "atan", "min", "max", "sign", "root"):
        raise Inconclusive
    if name == "zeta" and (size > 8 or mp.prec > 500):
        raise Inconclusive
    try:
        result = _FUNCTIONS[name](*values)
    except (ZeroDivisionError, ValueError):
        raise Undefined from None
    except (OverflowError, mp.NoConvergence):
        raise Inconclusive from None
    if type(result) is mpc:
        result = multiply((result, 1))
    if (type(result) is mpc and not is_complex) or not mp.isfinite(result):
        raise Undefined
    return result
