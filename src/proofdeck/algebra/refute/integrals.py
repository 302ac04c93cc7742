"""Definite integrals by quadrature, cut where the integrand has a kink, a pole or its peak."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

from mpmath import mp, mpf

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.numbers import Divergent, Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.refute.evaluator import Evaluator

_JUMPY = ("floor", "ceiling", "mod", "arg")  # quadrature would misjudge its own error
_BITS = 56
_SHORT = 50  # an interval on which a few evenly spread nodes will not miss anything
_WORST_ERROR = mpf(10) ** -8
_Function = Callable[[Number], Number]


def integral(evaluator: Evaluator, term: Term) -> Number:
    body, variable, *limits = term.args
    lower, upper = (mp.convert(numbers.real(evaluator.value(end))) for end in limits)
    if lower == upper:
        return 0
    if any(p.name in _JUMPY and variable.name in p.free for p in terms.walk(body)):
        raise Inconclusive
    sign, (lower, upper) = 1 if lower < upper else -1, sorted((lower, upper))
    precision = mp.prec
    # Under a derivative, the digits that the difference will cancel are needed as well.
    bits = _BITS + precision - evaluator.accuracy

    def f(x: Number) -> Number:
        with mp.workprec(max(precision, mp.prec)):
            return evaluator.at(body, variable, x)

    cuts = {x for x in _landmarks(evaluator, body, variable, lower, upper) if lower < x < upper}
    if mp.isinf(lower) or mp.isinf(upper):
        cuts |= {x for x in _peak(f, lower, upper) if lower < x < upper}
    centres = _centres(evaluator, body, variable)
    cuts |= {x for centre in centres for x in centre if lower < x < upper}
    total, is_polynomial = 0, degree(body, {variable.name}) is not None
    for start, end in pairwise(sorted({lower, upper, *cuts})):
        period = _period(evaluator, body, variable) if mp.isinf(end - start) else None
        try:
            is_gentle = end - start < (mp.inf if is_polynomial else _SHORT) and not centres
            value, error = _piece(f, start, end, bits, period, is_gentle)
        except Divergent as divergence:
            raise Divergent(divergence.sign * sign) from None
        evaluator.error = max(evaluator.error, 1000 * error / max(1, abs(value)), mpf(10) ** -13)
        total += value
    return numbers.multiply((sign, total))


def _piece(
    f: _Function, start: Number, end: Number, bits: int, period: Number, is_gentle: bool
) -> tuple[Number, Number]:
    def tolerant(x: Number) -> Number:
        """Passes over a lone undefined point, such as that of sin(x)/x."""
        try:
            return f(x)
        except Undefined:
            if min(x - start, end - x) < mpf(2) ** -50:
                return 0
            return f(x + mpf(2) ** -45)

    def is_good(value: Number, error: Number, worst: Number) -> bool:
        return bool(mp.isfinite(value) and error < worst * max(1, abs(value)))

    with mp.workprec(bits):
        if is_gentle:
            found = mp.quad(
                tolerant,
                [start, end],
                method="gauss-legendre",
                error=True,
                maxdegree=4 + (bits > 100),
            )
            if is_good(found[0], found[1], mpf(2) ** (6 - bits)):
                return found[0], found[1]
    for edge, other in ((start, end), (end, start)):
        _require_decay(f, edge, other, oscillates=period is not None)
    with mp.workprec(bits + 14):
        value, error = mp.quad(tolerant, [start, end], error=True, maxdegree=6)
        if is_good(value, error, _WORST_ERROR / 1000) and abs(value) < 10**30 * (
            period is None or error < 1e-12
        ):
            # Beside a pole at an end, the last stretch is out of reach of the nodes.
            return value, max(error, mpf(10) ** -13 * max(1, abs(value)))
    if period is not None and bits == _BITS:
        with mp.workprec(40):
            value, again = (mp.quadosc(tolerant, [start, end], period=k * period) for k in (1, 2))
        if is_good(value, abs(value - again), _WORST_ERROR):
            return value, _WORST_ERROR / 100
    raise Inconclusive


def _require_decay(f: _Function, edge: Number, other: Number, oscillates: bool) -> None:
    """Near an end, |f| must grow more slowly than 1/distance; towards ∞ it must fall faster."""
    side = 1 if other > edge else -1
    is_wave = oscillates and mp.isinf(edge)

    def share(bits: int) -> Number:
        distance = mp.ldexp(mp.euler, bits if mp.isinf(edge) else -bits)
        with mp.extraprec(bits):
            return f(-side * distance if mp.isinf(edge) else edge + side * distance) * (
                1 if is_wave else distance
            )

    near, far = abs(share(20)), share(40)
    if abs(far) <= max(near / 8, 1e-9):
        return
    # x^(-0.99) log x also seems to diverge, until one looks far closer.
    if abs(far) > 1000 * near or abs(share(2400)) > (
        1e-3 if is_wave else 0.999 * abs(share(1200)) + 1e-9
    ):
        raise Divergent(0 if oscillates else int(mp.sign(mp.re(far))))
    raise Inconclusive


def _line(evaluator: Evaluator, term: Term, variable: Term) -> tuple[Number, Number] | None:
    """The slope and intercept of a term that is linear in the variable alone."""
    if term.shape or degree(term, {variable.name}) != 1:
        return None
    with suppress(Undefined, KeyError):  # KeyError: it uses a variable that is bound further in
        start, end = (numbers.real(evaluator.at(term, variable, x)) for x in (0, 1))
        return (mp.convert(end - start), start) if end != start else None
    return None


def _landmarks(
    evaluator: Evaluator, body: Term, variable: Term, lower: Number, upper: Number
) -> list[Number]:
    found = []
    for part in terms.walk(body):
        if part.op == Op.COMPARE or (part.name in ("min", "max") and part.op == Op.FUNCTION):
            inside = terms.sub(*part.args[:2])
        elif part.name in ("abs", "sign", "log", "root") or (
            part.op == Op.POW and part.args[1].value < 1
        ):
            inside = part.args[0]
        else:
            continue
        while inside.op == Op.POW:
            inside = inside.args[0]
        if line := _line(evaluator, inside, variable):
            found.append(-line[1] / line[0])
        elif variable.name in inside.free and not inside.shape and mp.isfinite(upper - lower):
            with suppress(Undefined, KeyError):
                found += _crossings(partial(evaluator.at, inside, variable), lower, upper)
    return found


def _centres(evaluator: Evaluator, body: Term, variable: Term) -> list[list[Number]]:
    """For each bell curve that is narrow or far out, its middle and a point in each tail."""
    found = []
    for part in terms.walk(body):
        is_exponential = part.name == "exp" or part.args[:1] == (terms.E,)
        if is_exponential and degree(part.args[-1], {variable.name}) == 2:
            with suppress(Undefined, KeyError):
                below, here, above = (
                    mp.re(evaluator.at(part.args[-1], variable, x)) for x in (-1, 0, 1)
                )
                if (curvature := 2 * here - above - below) > 0:
                    middle, width = (above - below) / (2 * curvature), 9 / mp.sqrt(curvature)
                    found += [[middle - width, middle, middle + width]] * (
                        abs(middle) > width or width < 1
                    )
    return found


def _crossings(f: _Function, lower: Number, upper: Number) -> list[Number]:
    grid = [lower + (upper - lower) * (n + mp.euler) / 12 for n in range(12)]
    found = []
    for (a, fa), (b, fb) in pairwise(zip(grid, map(f, grid), strict=True)):
        if not mp.im(fa) and not mp.im(fb) and fa * fb < 0:
            found.append(mp.findroot(f, (a, b), solver="anderson", verify=False))
    return found


def _peak(f: _Function, lower: Number, upper: Number) -> list[Number]:
    """Points that bracket the bulk of the integrand, so that quadrature cannot miss it."""
    centre = lower if mp.isfinite(lower) else upper if mp.isfinite(upper) else 0
    offsets = [mpf(2) ** (n / 2) for n in range(-2, 24)]
    grid = sorted(
        x for x in (centre + sign * d for d in offsets for sign in (1, -1)) if lower < x < upper
    )
    sizes = [abs(f(x)) for x in grid]
    best = max(range(len(grid)), key=sizes.__getitem__)
    if best in (0, len(grid) - 1):
        return [] if mp.isfinite(lower) or mp.isfinite(upper) else [mpf(0)]
    return [grid[best]] if abs(grid[best] - centre) < 3 else grid[best - 1 : best + 2]


def _period(evaluator: Evaluator, body: Term, variable: Term) -> Number | None:
    waves = (
        part
        for part in terms.walk(body)
        if part.name in ("sin", "cos") and variable.name in part.free
    )
    for wave in waves:
        line = _line(evaluator, wave.args[0], variable)
        if line is None:
            raise Inconclusive
        return 2 * mp.pi / abs(line[0])
    return None
