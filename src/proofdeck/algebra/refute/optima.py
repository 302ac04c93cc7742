"""Finds optima, and looks for a point that beats a claimed one."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from random import Random
from typing import Any

from mpmath import mp, mpf

from proofdeck.algebra.core import matrices, numbers, terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.matrices import Matrix
from proofdeck.algebra.core.numbers import Divergent, Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.refute.evaluator import Evaluator

Vector = list[Number]
_GRID = sorted(
    {
        sign * Fraction(x)
        for sign in (1, -1)
        for x in "0 1/100 1/8 1/4 1/2 3/4 7/8 1 3/2 2 3 5 8 20 1000".split()
    }
)
_MAX_ITERATIONS = 40


class Objective:
    """What an optimum makes least, as a function of a list of numbers."""

    def __init__(self, evaluator: Evaluator, term: Term) -> None:
        self.evaluator = evaluator
        self.body, self.variable, self.domain = term.args
        self.wants_place = term.name.startswith("arg")
        self.sign = 1 if term.name.endswith("min") else -1
        rows, self.columns = evaluator.sizes(self.variable)
        self._values: dict[tuple[Number, ...], Number] = {}
        self.size = rows * self.columns
        equations = [p for p in terms.walk(self.domain) if (p.op, p.name) == (Op.COMPARE, "=")]
        self.constraints = [terms.sub(*equation.args) for equation in equations]

    def shaped(self, x: Vector) -> Any:
        rows = [x[start : start + self.columns] for start in range(0, self.size, self.columns)]
        return rows if self.variable.shape else x[0]

    def allows(self, x: Vector) -> bool:
        return bool(self.evaluator.at(self.domain, self.variable, self.shaped(x)))

    def __call__(self, x: Vector) -> Number:
        """Infinite outside the domain. Off an equation's surface, it rises with the distance."""
        key = (mp.prec, *x)
        if key not in self._values:
            self._values[key] = self._value(x)
        return self._values[key]

    def _value(self, x: Vector) -> Number:
        try:
            if self.allows(near := self.feasible(x)):
                value = numbers.real(self.evaluator.at(self.body, self.variable, self.shaped(near)))
                return self.sign * value + sum((a - b) ** 2 for a, b in zip(x, near, strict=True))
        except Divergent as divergence:
            if divergence.sign * self.sign < 0:
                raise
        except Undefined:
            pass
        return mp.inf

    def _residuals(self, x: Vector) -> Vector:
        values = [
            self.evaluator.at(part, self.variable, self.shaped(x)) for part in self.constraints
        ]
        return [c for v in values for row in (v if isinstance(v, list) else [[v]]) for c in row]

    def feasible(self, x: Vector) -> Vector:
        """A point near x that meets the equations among the constraints."""
        step = mp.ldexp(1, -mp.prec // 2)
        for _ in range(20 if self.constraints else 0):
            try:
                if not any(residuals := self._residuals(x)):
                    break
                moved = (self._residuals(_moved(x, n, step)) for n in range(self.size))
                slopes = [
                    [(b - a) / step for a, b in zip(residuals, row, strict=True)] for row in moved
                ]
                gram = matrices.product(matrices.transpose(slopes), slopes)
                change = matrices.product(slopes, matrices.solve(gram, [[r] for r in residuals]))
            except Undefined:
                break
            x = [a - row[0] for a, row in zip(x, change, strict=True)]
        return x

    def probes(self, centre: Vector) -> Iterator[Vector]:
        """Points near and far, the simplest first."""
        for step in (1, mpf(1) / 10, mpf(10) ** -5):
            yield from (_moved(centre, n, s * step) for n in range(self.size) for s in (1, -1))
        if self.size == 1:
            named = (
                p.value for p in terms.walk(self.body) if p.op == Op.NUMBER and abs(p.value) > 3
            )
            yield from ([numbers.from_fraction(sign * x)] for x in named for sign in (1, -1))
            yield from (
                [numbers.from_fraction(x)]
                for x in _GRID[:: 1 if self.evaluator.budget.spent < 5000 else 3]
            )
            return
        random = Random(self.size)
        for scale in (1, 1, 1, 1, mpf(1) / 100, mpf(1) / 100, 10, 10):
            yield [x + scale * random.randint(-3, 3) for x in centre]

    def better_than(self, centre: Vector) -> tuple[Vector, Number] | None:
        best = self(centre)
        for probe in map(self.feasible, self.probes(centre)):
            value = self(probe)
            if value < best and self.evaluator.difference(value, best):
                return probe, value
        return None

    def tie_with(self, centre: Vector) -> Vector | None:
        """Another point that is exactly as good."""
        if self.constraints or self.columns > 1:
            return None
        best = self(centre)
        for probe in self.probes(centre):
            is_apart = any(abs(a - b) > 0.05 for a, b in zip(probe, centre, strict=True))
            if is_apart and not numbers.add((self(probe), -best)) and not self.evaluator.error:
                return probe
        return None


def _moved(x: Vector, place: int, step: Number) -> Vector:
    return [*x[:place], x[place] + step, *x[place + 1 :]]


def optimum(evaluator: Evaluator, term: Term) -> Any:
    f = Objective(evaluator, term)
    if not f.domain.args and degree(f.body, {f.variable.name}) in (0, 1, 2):
        x = _of_quadratic(f)
    else:
        x = _searched(f)
    return f.shaped(x) if f.wants_place else f.sign * f(x)


def _slopes(f: Objective, x: Vector, step: Number) -> tuple[Vector, Matrix]:
    """The gradient and the Hessian, which for a quadratic are exact at any step."""
    here = f(x)
    ups, downs = ([f(_moved(x, n, s * step)) for n in range(f.size)] for s in (1, -1))
    if mp.inf in (here, *ups, *downs):
        raise Undefined
    hessian = matrices.identity(f.size)
    for n in range(f.size):
        hessian[n][n] = numbers.add((ups[n], downs[n], -2 * here)) / step**2
    for i, j in combinations(range(f.size), 2):
        corner = f(_moved(_moved(x, i, step), j, step))
        hessian[i][j] = hessian[j][i] = numbers.add((corner, here, -ups[i], -ups[j])) / step**2
    return [
        numbers.add((up, -down)) / (2 * step) for up, down in zip(ups, downs, strict=True)
    ], hessian


def _of_quadratic(f: Objective) -> Vector:
    gradient, hessian = _slopes(f, [0] * f.size, mpf(1))
    rows, pivots, _ = matrices.reduced(
        [[*row, -g] for row, g in zip(hessian, gradient, strict=True)], f.size
    )
    if matrices.definiteness(hessian) < 0 or any(
        abs(row[-1]) > 1e-20 for row in rows[len(pivots) :]
    ):
        raise Divergent(-f.sign)
    if f.wants_place and len(pivots) < f.size:
        raise Undefined
    solved = dict(zip(pivots, rows, strict=False))
    return [solved[n][-1] if n in solved else 0 for n in range(f.size)]


def _searched(f: Objective) -> Vector:
    if f.size == 1:
        starts = [[numbers.from_fraction(x)] for x in _GRID]
        for condition in terms.walk(f.domain):
            if condition.op == Op.COMPARE and not condition.args[0].shape:
                starts += [
                    [f.evaluator.value(end)]
                    for end in condition.args
                    if f.variable.name not in end.free
                ]
        starts = [[x] for x in sorted({start[0] for start in starts})]
    else:
        starts = [[x] * f.size for x in (mpf(1) / 2, 1, 0, -1, 2)]
    values = [f(start) for start in starts]
    best = min(range(len(starts)), key=values.__getitem__)
    if values[best] == mp.inf:
        raise Undefined
    x = _newton(f, starts[best])
    if x is None and f.size == 1 and 0 < best < len(starts) - 1:
        x = _golden(f, starts[best - 1][0], starts[best][0], starts[best + 1][0])
    if x is None and f.size == 1:
        far, further = (f([starts[best][0] * 10**k]) for k in (3, 9))
        if further < far - 5 < values[best] - 6:
            raise Divergent(-f.sign)
    if x is None or f.better_than(x):
        raise Inconclusive
    return x


def _newton(f: Objective, x: Vector) -> Vector | None:
    """A strict local minimum, to full accuracy, or None."""
    accuracy = mp.prec
    with mp.extraprec(accuracy + 20):
        for _ in range(_MAX_ITERATIONS):
            try:
                gradient, hessian = _slopes(f, x, mp.ldexp(1, -accuracy // 2 - 4))
            except Undefined:
                return None
            is_convex = (
                matrices.definiteness(hessian) > 0
                and max(abs(c) for r in hessian for c in r) < 1e12
            )
            change = (
                [row[0] for row in matrices.solve(hessian, [[g] for g in gradient])]
                if is_convex
                else gradient
            )
            if max(map(abs, change)) < mp.ldexp(1, -accuracy * 3 // 5):
                return (
                    [numbers.add((a, -d, 1, -1)) for a, d in zip(x, change, strict=True)]
                    if is_convex
                    else None
                )
            here = f(x)
            trials = (
                [a - mp.ldexp(d, -k) for a, d in zip(x, change, strict=True)] for k in range(12)
            )
            moved = next((trial for trial in trials if f(trial) < here), None)
            if moved is None or max(map(abs, moved)) > 1e9:
                return None
            x = moved
    return None


def _golden(f: Objective, low: Number, middle: Number, high: Number) -> Vector | None:
    """For a minimum at a kink or at the edge of the domain."""
    best = f([middle])
    for _ in range(90):
        trial = middle + 0.382 * (
            (high if high - middle > middle - low else low) - mp.convert(middle)
        )
        if (value := f([trial])) < best:
            low, high = (middle, high) if trial > middle else (low, middle)
            middle, best = trial, value
        else:
            low, high = (low, trial) if trial > middle else (trial, high)
    if f.wants_place and any(
        not f.evaluator.difference(f([middle + step]), best)
        for step in (mpf(1) / 100, mpf(-1) / 100)
    ):
        raise Undefined  # it is not the only one
    if not f.allows([numbers.from_fraction(Fraction(float(middle)).limit_denominator(10**6))]):
        raise Divergent  # it is approached at an open end, and never reached
    f.evaluator.error = max(f.evaluator.error, mpf(10) ** -12)
    return [middle]
