"""Seeded values for the free symbols. A value is drawn when it is first needed."""

from copy import copy
from fractions import Fraction
from math import isqrt
from random import Random
from typing import Any

from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Variable
from proofdeck.algebra.core.terms import Term
from proofdeck.algebra.library.properties import Property, combined

Place = tuple[int, ...]
Cell = tuple[str, Place]  # one real number of a variable
Value = Any  # a Fraction, or an mpf where a premise had to be solved or π is involved

# Small whole numbers come first, since they make the counterexamples that people can check.
STYLES = (
    "plain",
    "signed",
    "edge",
    "fraction",
    "sparse",
    "signed",
    "wide",
    "unit",
    "near",
    "level",
    "mixed",
    "fine",
)
_LONGEST = 2000  # sequence
_F = Fraction
_POOLS: dict[str, list[Fraction]] = {
    "plain": [_F(n) for n in (1, 2, 3, 4, 5)],
    "signed": [_F(n) for n in (-3, -2, -1, 1, 2, 3, 4)],
    "edge": [_F(n) for n in (-1, 0, 0, 1, 1, 2)],
    "fraction": [_F(n, d) for d in (2, 3, 5) for n in range(-7, 10) if n % d],
    "wide": [
        s * _F(x) for s in (1, 1, -1) for x in ("1/100", "1/10", "7/10", 2, 6, 10, "27/2", 25)
    ],
    "unit": [_F(n, 10) for n in range(-9, 10) if n],
}
_POOLS["mixed"] = [_F(x) for x in ("-2", "-1", "-1", "2", "2", "1/2", "1/2", "-1/2", "3", "0")]
_POOLS["least"] = _POOLS["small"] = [_F(n) for n in (1, 1, 2, 2, 0, -1)]
_POOLS["far"] = [s * _F(10) ** k for s in (1, -1) for k in (-6, -3, 2, 3, 4, 6)]
_POOLS["fine"] = [_F(n * 7919 % 12_007 - 4000, 1000) for n in range(1, 400)]
_POOLS |= {"sparse": _POOLS["signed"], "level": _POOLS["signed"], "near": _POOLS["signed"]}
_POOLS["beyond"] = _POOLS["plain"]
_PROBABILITIES = [_F(p) for p in ("1/2", "1/3", "1/4", "2/3", "3/4", "1/5", "2/5", "3/5", "1/10")]
_EXTREME_PROBABILITIES = [_F(p) for p in ("1/100", "1/20", "9/10", "99/100", "1/2")]


def allows(variable: Variable, value: Value) -> bool:
    domain = variable.domain
    if domain in INTEGER_DOMAINS and value != int(value):
        return False
    if domain in ("positive", "natural", "index", "probability"):
        return bool(value > 0 and (domain != "probability" or value < 1))
    return domain not in ("nonnegative", "count") or bool(value >= 0)


class Point:
    def __init__(self, seed: int, style: str, landmarks: list[Value], largest_size: int) -> None:
        self.origin = (seed, style, largest_size, *landmarks)
        self.random = Random(seed)
        self.style = style
        self.cells: dict[Cell, Value] = {}
        self.fixed: set[Cell] = set()  # those that cannot move by themselves
        self.taken: set[Term] = set()  # the conditions of the cases that applied
        self.is_solved = False  # whether some cells hold only the precision of a solved premise
        self._landmarks = landmarks  # the numbers in the formula
        self._largest_size = largest_size
        self._reach = max((int(abs(x)) for x in landmarks), default=1) if style == "beyond" else 1
        self._bases: dict[str, list[list[Value]]] = {}
        self._sizes: list[int] = []
        self._levels: dict[str, Value | None] = {}

    def copy(self) -> "Point":
        twin = copy(self)
        twin.become(self)
        return twin

    def become(self, other: "Point") -> None:
        vars(self).update({name: copy(value) for name, value in vars(other).items()})

    def cell(self, name: str, place: Place, variable: Variable, choices: list[Value]) -> Value:
        key = (name, place)
        if key not in self.cells:
            self.cells[key] = self.random.choice(choices) if choices else self._draw(key, variable)
            if choices or variable.domain in INTEGER_DOMAINS:
                self.fixed.add(key)
        return self.cells[key]

    def _draw(self, key: Cell, variable: Variable) -> Value:
        name, place = key
        if "size" in variable.properties:
            return _F(self._size(variable))
        if "distinct" in variable.properties:
            taken = {value for (other, _), value in self.cells.items() if other == name}
            value = self._number(variable)
            return max(taken, key=float) + 1 if value in taken else value
        if place and self.style in ("sparse", "level") and "weights" not in variable.properties:
            if name not in self._levels:
                is_zero = self.style == "sparse" and allows(variable, 0)
                level = _F(0) if is_zero else self._number(variable)
                self._levels[name] = level if self.random.random() < 0.55 else None
            if (level := self._levels[name]) is not None:
                return level
        return self._number(variable)

    def _size(self, variable: Variable) -> int:
        """Unequal where possible, since a square matrix hides a missing transpose."""
        if "outcomes" in variable.properties:
            if self.style == "level" and self._largest_size > 9 and not self._sizes:
                self._sizes.append(12)
                return 12
            return self.random.choice(
                (2,) if self.style in ("plain", "least", "small") else (2, 3, 3, 4)
            )
        if self.style == "beyond" and self._largest_size > 9 and 100 < self._reach < _LONGEST:
            return self._reach
        if self.style in ("least", "small"):
            return 1 if self.style == "least" else self.random.choice((1, 2, 2))
        if self.style == "level" and self._largest_size > 9 and self.random.random() < 0.3:
            return self._largest_size
        if self.style in ("edge", "near"):
            return self.random.choice((1, 2, 2, 3))
        if self.style in ("level", "wide") and self._largest_size > 4:
            return self.random.randint(2, min(9, self._largest_size))
        size = self.random.choice([n for n in (2, 3) if n not in self._sizes] or (1, 2, 3, 4))
        self._sizes.append(size)
        return size

    def _number(self, variable: Variable) -> Value:
        pool: list[Value] = _POOLS[self.style]
        if self.style == "near" and self._landmarks and self.random.random() < 0.8:
            pool = self._landmarks
        if self.style == "beyond":
            pool = [_F(sign * self._reach + n) for sign in (1, 1, -1) for n in range(1, 6)] + pool[
                :3
            ]
        if variable.domain in INTEGER_DOMAINS and self.style == "far":
            pool = [_F(n) for n in (20, 50, 100)]
        if variable.domain in INTEGER_DOMAINS and self.style in (
            "fraction",
            "unit",
            "wide",
            "fine",
        ):
            pool = [_F(n) for n in range(-4, 14 if self.style == "wide" else 8)]
        if variable.domain == "probability" and pool is not self._landmarks:
            pool = _EXTREME_PROBABILITIES if self.style == "wide" else _PROBABILITIES
        for _ in range(8):
            if allows(variable, value := self.random.choice(pool)):
                return value
        return self.random.choice(
            _PROBABILITIES if variable.domain == "probability" else _POOLS["plain"]
        )

    def matrix(
        self,
        name: str,
        place: Place,
        variable: Variable,
        rows: int,
        columns: int,
        choices: list[Value],
    ) -> list[list[Value]]:
        known = combined(variable.properties)
        if (name, (*place, 1, 1)) not in self.cells and (drawn := self._structured(known, rows)):
            if known.is_orthonormal and columns == 1 and place:  # the columns of one matrix
                drawn = [row[place[0] - 1 :] for row in self._bases.setdefault(name, drawn)]
            for i, j in ((i, j) for i in range(rows) for j in range(columns)):
                self.cells[name, (*place, i + 1, j + 1)] = drawn[i][j]
                if known.is_orthonormal:
                    self.fixed.add((name, (*place, i + 1, j + 1)))

        def at(i: int, j: int) -> Value:
            if (i > j) - (i < j) in known.vanishes:
                return _F(0)
            if known.mirror and i > j:
                return known.mirror * at(j, i)
            return self.cell(name, (*place, i, j), variable, choices)

        return [[at(i + 1, j + 1) for j in range(columns)] for i in range(rows)]

    def _structured(self, known: Property, size: int) -> list[list[Value]] | None:
        span = range(size)
        if known.is_orthonormal:
            matrix = [[_F(i == j) * self.random.choice((1, -1)) for j in span] for i in span]
            if known.mirror:
                matrix = [[abs(cell) for cell in row] for row in matrix]
            for _ in range(0 if known.vanishes else 1 if known.mirror else 2):
                v = [self.random.choice((-2, -1, 1, 2, 3)) for _ in span]
                length = sum(x * x for x in v)
                moved = [sum(row[k] * v[k] for k in span) for row in matrix]
                matrix = [
                    [matrix[i][j] - 2 * moved[i] * _F(v[j], length) for j in span] for i in span
                ]
            return matrix
        if not known.sign:
            return None
        factor = [
            [self.random.randint(-2, 2) for _ in span]
            for _ in range(self.random.randint(1, size + 1))
        ]
        scale = known.sign * (_F(1, 10) if self.style in ("unit", "fraction") else _F(1))
        ridge = isqrt(self.random.randint(1, 5)) if known.is_injective else 0
        return [
            [scale * (sum(row[i] * row[j] for row in factor) + ridge * (i == j)) for j in span]
            for i in span
        ]
