"""Derivatives, limits and series, by working at a precision far beyond the one that is wanted."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import comb
from typing import Any

from mpmath import mp, mpf

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.numbers import Divergent, Inconclusive, Number, Undefined, magnitude
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.functions import Smoothness, smoothness_of
from proofdeck.algebra.refute.evaluator import Evaluator

_MAX_ORDER = 16
_MAX_PRECISION = 20_000
_DIRECT_TERMS = 90
_WORST_ERROR = mpf(10) ** -9


def _extra_bits(bits: int) -> Any:
    if mp.prec + bits > _MAX_PRECISION:
        raise Inconclusive
    return mp.extraprec(bits)


@lru_cache(maxsize=64)
def _is_piecewise(body: Term) -> bool:
    return any(smoothness_of(part) is Smoothness.KINKED for part in terms.walk(body))


def _is_taken_at(body: Term, variable: Term) -> bool:
    """Whether it is a derivative that depends on the variable through its point alone."""
    if body.op != Op.DERIVATIVE or body.args[2] is not variable:
        return False
    return body.args[3] is terms.ONE and variable.name not in body.args[0].free


def derivative(evaluator: Evaluator, term: Term) -> Any:
    """The mean of a forward and a backward difference. Where they disagree, there is none."""
    body, variable, point, order = term.args
    x, n = evaluator.value(point), evaluator.integer(order)
    while _is_taken_at(body, variable):  # y‴ then takes 7 values of y, and not 27
        (body, variable, *_), n = body.args, n + 1
    if not 0 <= n <= _MAX_ORDER:
        raise Undefined
    bits = evaluator.accuracy // 2 + 8
    is_piecewise = _is_piecewise(body)
    with _extra_bits(n * bits + 20):
        step = mp.ldexp(1, -bits)
        values = [evaluator.at(body, variable, x + k * step if k else x) for k in range(-n, n + 1)]
        weights = [(-1) ** (n - k) * comb(n, k) for k in range(n + 1)]

        def rate(samples: tuple[Number, ...]) -> Number:
            backward, forward = (
                numbers.add([w * y for w, y in zip(weights, samples[start:], strict=False)])
                / step**n
                for start in (0, n)
            )
            size = max(magnitude(forward), *map(magnitude, samples), 0)
            if magnitude(forward - backward) > size - bits // 3:
                raise Undefined
            mean = (forward + backward) / 2
            evaluator.error = max(evaluator.error, mp.ldexp(1, min(size, 30) - 2 * bits + 24))
            if is_piecewise:  # where the next derivative jumps, the mean is no better than each
                evaluator.error = max(evaluator.error, abs(forward - backward))
            return mean if magnitude(mean) > min(size - 2 * bits + 14, -bits) else 0

        if not body.shape:
            return rate(tuple(values))
        return [
            [rate(cells) for cells in zip(*rows, strict=True)] for rows in zip(*values, strict=True)
        ]


def limit(evaluator: Evaluator, term: Term) -> Number:
    body, variable, target = term.args
    end = numbers.real(evaluator.value(target))

    def f(x: Number) -> Number:
        return evaluator.at(body, variable, x)

    loops = (part for part in terms.walk(body) if part.op in (Op.SUM, Op.PROD, Op.MATPOW))
    if mp.isinf(end) and any(variable.name in loop.args[-1].free for loop in loops):
        with _extra_bits(200):
            return _accelerated(evaluator, [f(n) for n in range(1, 49)])
    if term.name == "whole":
        paths = [lambda k: mp.ldexp(1, k), lambda k: mp.ldexp(1, k) + 1]
    elif mp.isinf(end):
        paths = [lambda k: mp.sign(end) * mp.ldexp(mp.euler, k)]
    else:
        signs = {"+": (1,), "-": (-1,)}.get(term.name, (1, -1))
        paths = [lambda k, sign=sign: end + sign * mp.ldexp(mp.euler, -k) for sign in signs]  # type: ignore[misc]
    # A case's condition would take a point that is very near the end for the end itself.
    has_cases = any(part.op == Op.COMPARE for part in terms.walk(body))
    found, is_exact = [], mp.isinf(end) or (type(end) is int and not has_cases)
    for path in paths:
        try:
            found.append(_approached(evaluator, f, path, is_exact))
        except Divergent:
            raise
        except Undefined:
            continue  # the other side is all there is
    if not found:
        raise Undefined
    if evaluator.difference(found[0], found[-1]):
        raise Divergent
    return found[0]


def _approached(
    evaluator: Evaluator,
    f: Callable[[Number], Number],
    path: Callable[[int], Number],
    is_exact: bool,
) -> Number:
    # The other symbols keep their precision, so the approach must stop well short of it.
    has_rounding = not is_exact or bool(evaluator.point.cells)
    values = []
    for k in (12, 24, 48) if has_rounding else (40, 80, 160):
        with _extra_bits(8 * k):
            values.append(f(path(k)))
    first, second = (abs(b - a) for a, b in pairwise(values))
    size = max(1, abs(values[-1]))
    if second <= first / 30 or second < size * mpf(2) ** -40:
        error = second * min(1, second / first if first else 1) * 64 / size
        if error > 1000 * _WORST_ERROR:
            raise Inconclusive
        evaluator.error = max(evaluator.error, error, mpf(2) ** -70)
        return values[-1] if abs(values[-1]) > error else 0
    sizes = [abs(value) for value in values]
    # Growth that slackens, as that of log x / x^0.001 does, may yet turn round.
    is_growing = sizes[2] > 1.6 * sizes[1] > 10 and sizes[2] * sizes[0] > 0.999 * sizes[1] ** 2
    if is_growing and len({mp.sign(value) for value in values}) == 1:
        return mp.sign(numbers.real(values[-1])) * mp.inf
    with _extra_bits(400):
        wobble = [mp.re(f(path(k))) for k in range(40, 48)]
    if (
        sum((b - a) * (c - b) < 0 for a, b, c in zip(wobble, wobble[1:], wobble[2:], strict=False))
        > 1
    ) and max(wobble) - min(wobble) > 0.1:
        raise Divergent
    raise Inconclusive


def endless(evaluator: Evaluator, term: Term) -> Number:
    """An infinite series or product."""
    body, index, first, last = term.args
    if body.shape:
        start, (rows, columns) = evaluator.integer(first), evaluator.sizes(body)
        matrix = cache(lambda n: evaluator.at(body, index, start + n))

        def entry(i: int, j: int) -> Number:
            return _series(evaluator, lambda n: matrix(n)[i][j])

        return [[entry(i, j) for j in range(columns)] for i in range(rows)]

    def summand(n: int) -> Number:
        value = evaluator.at(body, index, n)
        return value if term.op == Op.SUM else functions.value_of("log", [value], True)

    if terms.INFINITY not in first.args:
        start = evaluator.integer(first)
        value = _series(evaluator, lambda n: summand(start + n))
    else:
        split = 0 if last is terms.INFINITY else evaluator.integer(last)
        value = _series(evaluator, lambda n: summand(split - n))
        value += _series(evaluator, lambda n: summand(n + 1)) if last is terms.INFINITY else 0
    return value if term.op == Op.SUM else functions.value_of("exp", [value], True)


def _series(evaluator: Evaluator, summand: Callable[[int], Number]) -> Number:
    with _extra_bits(160):
        found: list[Number] = []
        peak = magnitude(0)
        for n in range(_DIRECT_TERMS):
            found.append(summand(n))
            peak = max(peak, magnitude(found[-1]))
            floor = min(peak, 0) - evaluator.accuracy - 10
            if n > 16 and any(found) and all(magnitude(value) < floor for value in found[-6:]):
                return numbers.add(found)
        if not any(found):
            return 0
        _require_decay(summand)
        return _accelerated(evaluator, list(accumulate(value for value in found if value)))


def _require_decay(summand: Callable[[int], Number]) -> None:
    """Acceleration would give a value to many a divergent series."""
    far, near = ([summand(start + n) for n in range(6)] for start in (2**24, 2**12))
    signs = {mp.sign(value) for value in (*near, *far) if value}
    sign = int(mp.re(signs.pop())) if len(signs) == 1 else 0
    shrinkage = max(map(abs, far)) / mp.convert(max(map(abs, near)) or 1)
    if shrinkage > 0.9999 * (2**-12 if sign else 1):
        raise Divergent(sign)
    if shrinkage > (2**-14 if sign else 0.9):
        raise Inconclusive


def _accelerated(evaluator: Evaluator, sums: list[Number]) -> Number:
    """The limit of a sequence, if two lengths of it lead to the same one."""
    if sums[-1] == sums[-2] == sums[-3]:
        return sums[-1]
    for method in (_levin, _shanks):
        evaluator.budget.spend(300 if method is _levin else 2000)
        with suppress(ZeroDivisionError, IndexError):
            rough, fine = method(sums[: min(len(sums) * 2 // 3, 32)]), method(sums[:48])
            error = abs(rough - fine) / max(1, abs(fine))
            if error < _WORST_ERROR / 100:
                evaluator.error = max(evaluator.error, 100 * error, mpf(2) ** -70)
                return numbers.multiply((fine, 1))
    raise Inconclusive


def _levin(sums: list[Number]) -> Number:
    order = len(sums) - 2
    weights = [
        (-1) ** j * comb(order, j) * mpf(j + 2) ** (order - 2) / (sums[j + 1] - sums[j])
        for j in range(order + 1)
    ]
    return mp.fdot(weights, sums[1:]) / mp.fsum(weights)


def _shanks(sums: list[Number]) -> Number:
    return mp.shanks([mp.convert(value) for value in sums])[-1][-1]
