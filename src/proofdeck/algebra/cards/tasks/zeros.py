"""Finds where a function of one letter is zero, or has no value."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise, zip_longest
from typing import Any

from mpmath import mp, mpc, mpf

from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.terms import Op, Term

Span = tuple[Number, Number]
_Polynomial = list[Number]  # from the constant up

_MAX_DEGREE = 40
_NEAR = 1e-9
_POLES = {"tan": "cos", "sec": "cos", "cot": "sin", "csc": "sin"}
_EDGES = {"log": (0,), "root": (0,), "abs": (0,), "asin": (-1, 1), "acos": (-1, 1), "acosh": (1,)}


def is_near(one: Number, other: Number, within: float = _NEAR) -> bool:
    return bool(one == other or abs(one - other) <= within * max(1, abs(one)) != mp.inf)


def cells(value: Number) -> list[Number]:
    return [cell for row in value for cell in row] if isinstance(value, list) else [value]


def beside(x: Number) -> list[Number]:
    step = mpf(_NEAR) * 100 * max(1, abs(x))
    return [x - step, x + step]


def grid(span: Span | None) -> list[Number]:
    """Dense over two turns each way, and then sparse. No point of it is a round number."""
    if span and all(map(mp.isfinite, span)):
        return [span[0] + (span[1] - span[0]) * (n + mpf(0.4142)) / 96 for n in range(96)]
    outer = [mpf(13.3) * mpf(1.7) ** n for n in range(20)] + [mpf(0.06) / 7**n for n in range(4)]
    inner = [(n + mpf(0.4142)) / 5 for n in range(-64, 64)]
    return sorted(
        x for x in (*inner, *outer, *(-x for x in outer)) if not span or span[0] < x < span[1]
    )


def breaks(function: Numeric, span: Span | None = None) -> list[Number]:
    """Where some part of it may stop being defined, or turn a corner."""
    (x,), found = function.arguments, []
    for part in terms.walk(function.term):
        inner: list[Term] = []
        if part.op == Op.POW and not (
            part.args[1].value >= 0 and part.args[1].value.denominator == 1
        ):
            inner = [part.args[0]]
        elif part.op == Op.FUNCTION and part.name in _POLES:
            inner = [terms.function(_POLES[part.name], part.args[0])]
        elif part.op == Op.FUNCTION:
            inner = [terms.sub(part.args[0], terms.number(n)) for n in _EDGES.get(part.name, ())]
        found += [one for one in inner if x.name in one.free and one.free <= function.term.free]
    near = span if span and all(map(mp.isfinite, span)) else None
    return [
        zero
        for part in dict.fromkeys(found)
        for zero in zeros(function, part, near or ((-13, 13) if is_periodic(part) else None))
    ]


def is_periodic(term: Term) -> bool:
    waves = ("sin", "cos", *_POLES)
    return any(
        part.op == Op.FUNCTION and part.name in waves and part.free for part in terms.walk(term)
    )


def zeros(
    function: Numeric,
    part: Term,
    span: Span | None = None,
    known: Sequence[Number] = (),
    marks: Sequence[Number] = (),
) -> Iterator[Number]:
    """The real ones that are not `known`. A scan looks closely at each of the `marks`."""
    exact = all_zeros(function, part)
    found = _scanned(function, part, span, known, marks) if exact is None else exact
    for zero in found:
        is_inside = type(zero) is not mpc and (
            not span or span[0] - _NEAR <= zero <= span[1] + _NEAR
        )
        if is_inside and not any(is_near(zero, one) for one in known):
            yield zero


def all_zeros(function: Numeric, part: Term) -> list[Number] | None:
    """Of the numerator of a rational function, the complex ones too; None for any other."""
    import numpy

    if not (quotient := _rational(function, part)):
        return None
    above = quotient[0]
    while above and not above[-1]:
        above.pop()
    guesses = numpy.roots([complex(one) for one in reversed(above)])
    found: list[Number] = []
    for zero in (_polished(above, mpc(guess)) for guess in guesses):
        zero = zero.real if abs(zero.imag) < _NEAR * max(1, abs(zero)) else zero
        zero = mp.nint(zero) if type(zero) is mpf and is_near(zero, mp.nint(zero), 1e-14) else zero
        found += [] if any(is_near(zero, one) for one in found) else [zero]
    return found


def _polished(polynomial: _Polynomial, x: Number) -> Number:
    """By Newton's method on p/p′, which is as quick at a multiple zero."""
    slope = [n * one for n, one in enumerate(polynomial)][1:]
    for _ in range(6):
        with mp.extraprec(4 * mp.prec):
            value = mp.polyval(polynomial[::-1], x)
            rate, bend = mp.polyval(slope[::-1], x, derivative=True)
            if abs(value) < mp.eps or not (below := rate * rate - value * bend):
                break
            x -= value * rate / below
    return +x


def _rational(function: Numeric, part: Term) -> tuple[_Polynomial, _Polynomial] | None:
    (x,) = function.arguments
    if x.name not in part.free:
        value = None if part.shape else function.value_of(part)
        return None if value is None else ([mp.convert(value)], [1])
    if part is x:
        return [0, 1], [1]
    power = part.args[1].value if part.op == Op.POW and part.args[1].op == Op.NUMBER else None
    if power is not None and power.denominator == 1 and abs(power) <= _MAX_DEGREE:
        base = _rational(function, part.args[0])
        parts = [base and (base if power > 0 else base[::-1])] * abs(int(power))
    elif part.op in (Op.ADD, Op.MUL):
        parts = [_rational(function, arg) for arg in part.args]
    else:
        return None
    known = [one for one in parts if one]
    if len(known) < len(parts) or sum(len(below) - 1 for _, below in known) > 2 * _MAX_DEGREE:
        return None
    above, below = reduce(_sum if part.op == Op.ADD else _product, known)
    return (above, below) if len(above) <= _MAX_DEGREE + 1 else None


def _times(one: _Polynomial, other: _Polynomial) -> _Polynomial:
    return [
        numbers.add(
            [a * other[power - n] for n, a in enumerate(one) if 0 <= power - n < len(other)]
        )
        for power in range(len(one) + len(other) - 1)
    ]


def _product(one: Any, other: Any) -> Any:
    return _times(one[0], other[0]), _times(one[1], other[1])


def _sum(one: Any, other: Any) -> Any:
    pairs = zip_longest(_times(one[0], other[1]), _times(other[0], one[1]), fillvalue=0)
    return [numbers.add(pair) for pair in pairs], _times(one[1], other[1])


def _scanned(
    function: Numeric,
    part: Term,
    span: Span | None,
    known: Sequence[Number],
    marks: Sequence[Number],
) -> Iterator[Number]:
    """Where it changes sign, or comes down to zero and turns back."""

    def at(x: Number) -> Number:
        value = function.value_of(part, x)
        return None if isinstance(value, mpc | list) else value

    exact = [*marks, *filter(mp.isfinite, span or ())]
    close = [x for one in (*known, *exact) if type(one) is not mpc for x in beside(one)]
    far = [] if span else [sign * mpf(1.37) * 10**n for sign in (1, -1) for n in (8, 11, 14)]
    samples = [(x, at(x)) for x in sorted({*grid(span), *close, *far})]
    yield from (x for x in exact if at(x) == 0)

    def rise(x: Number) -> Number:
        step = mp.ldexp(1, -mp.prec // 3)
        return abs(at(x + step) or 0) - abs(at(x - step) or 0)

    def is_new(start: Number, end: Number) -> bool:
        return not any(type(one) is not mpc and start <= one <= end for one in (*known, *exact))

    for (start, low), (end, high) in pairwise(samples):
        if low and high and (low > 0) != (high > 0) and is_new(start, end):
            zero = _crossing(at, start, end, low > 0)
            if (value := at(zero)) is not None and abs(value) < _NEAR * max(abs(low), abs(high)):
                yield zero
    for (start, a), (_, b), (end, c) in zip(samples, samples[1:], samples[2:], strict=False):
        is_dip = a and b and c and a * b > 0 < b * c and abs(b) < min(abs(a), abs(c)) / 1.5
        if is_dip and is_new(start, end) and end - start < 1:
            lowest = _crossing(rise, start, end, False)
            if (value := at(lowest)) is not None and abs(value) < _NEAR**2 * abs(a):
                yield lowest


def _crossing(at: Any, start: Number, end: Number, starts_above: bool) -> Number:
    for _ in range(mp.prec - 10):
        middle = (start + end) / 2
        if not (value := at(middle)):
            break
        start, end = (middle, end) if (value > 0) == starts_above else (start, middle)
    return middle
