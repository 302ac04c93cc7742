"""The value of a term at a point, to the working precision of mpmath."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

from mpmath import mp, mpc

from proofdeck.algebra.core import matrices, numbers, terms
from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Goal, Variable
from proofdeck.algebra.core.matrices import Matrix
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import INFINITY, E, Op, Term, walk
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.matrix_functions import MATRIX_FUNCTIONS
from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.algebra.refute.points import Point, Value

MAX_TERMS = 20_000  # of a finite sum
MAX_SIZE = 64  # rows or columns of a matrix that is sampled
_FREE_MEMBERS = 12


class Evaluator:
    rules: ClassVar[Mapping[Op, "Rule"]]  # those below, unless a subclass has more

    def __init__(self, goal: Goal, point: Point, budget: Budget) -> None:
        self.goal, self.point, self.budget = goal, point, budget
        self.accuracy = mp.prec  # the bits that are wanted; the working precision may be higher
        self.error: Number = 0  # how far off a numerical method may have left the result
        self._bound: dict[str, tuple[int, Any]] = {}  # each value, after the time it was set
        self._clock = 0
        self._coefficients: dict[tuple[str, int, int], list[Number]] = {}  # of unknown functions
        self._known: dict[Term, tuple[int, Any]] = {}

    def value(self, term: Term) -> Any:
        """A number, a matrix, or for a condition, a truth value."""
        if term.op is Op.BOUND:
            return self._bound[term.name][1]
        if term.op is Op.NUMBER and term.value.denominator == 1:
            return numbers.narrowed(term.value.numerator)
        age = 0
        for name, (since, _) in self._bound.items():
            if since > age and name in term.free:
                age = since
        if (known := self._known.get(term)) and known[0] == age:
            return known[1]
        self.budget.spend(1 + mp.prec // 500)
        value = self.rules[term.op](self, term)
        self._known[term] = (age, value)
        return value

    @classmethod
    def has_rules_for(cls, *parts: Term) -> bool:
        return all(part.op in cls.rules or part.op == Op.BOUND for part in walk(*parts))

    def bind(self, variable: Term, value: Any) -> None:
        self._clock += 1
        self._bound[variable.name] = (self._clock, value)

    def at(self, body: Term, variable: Term, value: Any) -> Any:
        before = self._bound.get(variable.name)
        self.bind(variable, value)
        try:
            return self.value(body)
        finally:
            if before:
                self._bound[variable.name] = before
            else:
                del self._bound[variable.name]

    def matrix(self, term: Term) -> Matrix:
        return self.value(term) if term.shape else [[self.value(term)]]

    def integer(self, term: Term) -> int:
        return numbers.integer(self.value(term))

    def sizes(self, term: Term) -> tuple[int, int]:
        rows, columns = self.integer(term.rows), self.integer(term.columns)
        if min(rows, columns) < 1:
            raise Undefined
        if max(rows, columns) > MAX_SIZE:
            raise Inconclusive
        self.budget.spend(rows * columns // 4)
        return rows, columns

    def spread(self, term: Term) -> int:
        """The bits between 1 and the most extreme power or function value last found in a term."""
        found, waiting, seen = 0, [term], set()
        while waiting:
            part = waiting.pop()
            is_unused = part not in self._known and part.op not in (Op.COMPARE, Op.OR)
            if part in seen or is_unused or part.op in (Op.LIMIT, Op.INTEGRAL, Op.OPTIMUM):
                continue
            seen.add(part)
            waiting += part.args if INFINITY not in part.args else ()
            if part.name in ("erf", "tanh", "coth"):
                found = max(
                    found, 3 << 2 * min(max(numbers.magnitude(self._last(part.args[0])), 0), 12)
                )
            if (
                part.op in (Op.POW, Op.FUNCTION)
                and (value := self._last(part))
                and mp.isfinite(value)
            ):
                found = max(found, abs(numbers.magnitude(value)))
        return found

    def _last(self, term: Term) -> Number:
        return self._known[term][1] if term in self._known else term.value.numerator

    def difference(self, left: Number, right: Number) -> Number:
        """Zero where the two differ by no more than rounding or a method's error."""
        if left == right:
            return 0
        gap = left - right
        size = max(numbers.magnitude(left), numbers.magnitude(right))
        if numbers.magnitude(gap) < size - min(mp.prec, self.accuracy * 4) * 3 // 4:
            return 0
        is_blurred = self.error and abs(gap) <= self.error * max(1, abs(left), abs(right))
        return 0 if is_blurred and mp.isfinite(gap) else gap

    def compare(self, relation: str, left: Matrix, right: Matrix) -> bool:
        gaps = [
            [self.difference(*pair) for pair in zip(*rows, strict=True)]
            for rows in zip(left, right, strict=True)
        ]
        if (record := RELATIONS[relation]).definiteness:
            found = matrices.definiteness(matrices.scaled(record.direction, gaps))
            return found >= record.is_strict
        cells = [gap for row in gaps for gap in row]
        if relation in ("=", r"\ne"):
            return any(cells) == (relation != "=")
        return all((numbers.real(gap) > 0) - (gap < 0) in record.signs for gap in cells)

    def _variable(self, term: Term) -> Any:
        variable = self.goal.variables[term.name]
        is_real_number = not (term.args or term.shape or variable.domain == "complex")
        if is_real_number and (cell := self.point.cells.get((term.name, ()))) is not None:
            return as_number(cell)
        place = tuple(map(self.integer, term.args))
        for index, length in zip(place, variable.lengths, strict=False):
            if length is not None and not 1 <= index <= self.integer(length):
                raise Undefined
        if (
            variable.lengths == (None,)
            and place[0] > _FREE_MEMBERS
            and not variable.choices
            and not term.shape
        ):
            return self._tail(term, variable, place[0])
        choices: list[Value] = [self._exact(choice) for choice in variable.choices]
        if variable.domain == "index":
            choices = [Fraction(n + 1) for n in range(min(int(choices[0]), MAX_TERMS))]
            if not choices:
                raise Undefined
        parts = [
            self._part(term, name, place, variable, choices)
            for name in (term.name, term.name + " im")[: 1 + (variable.domain == "complex")]
        ]
        if len(parts) == 2:
            parts[0] = matrices.total([parts[0], matrices.scaled(mpc(0, 1), parts[1])])
        return parts[0] if term.shape else parts[0][0][0]

    def _tail(self, term: Term, variable: Variable, index: int) -> Number:
        """An endless sequence settles down, so that its limit or its series has a value."""
        level, size = (
            as_number(self.point.cell(term.name, (_FREE_MEMBERS + n,), variable, []))
            for n in (1, 2)
        )
        endless = _endless_uses(self.goal.claim, term.name)
        if variable.domain in INTEGER_DOMAINS or not endless:
            return as_number(self.point.cell(term.name, (index,), variable, []))
        if Op.SUM in endless:
            return mp.ldexp(size, -3 * index)
        return numbers.add((level, mp.ldexp(size * (2 + index % 2), -index.bit_length())))

    def _exact(self, term: Term) -> Value:
        return term.value if term.op == Op.NUMBER else Fraction(self.integer(term))

    def _part(
        self,
        term: Term,
        name: str,
        place: tuple[int, ...],
        variable: Variable,
        choices: list[Value],
    ) -> Matrix:
        if not term.shape:
            return [[as_number(self.point.cell(name, place, variable, choices))]]
        rows, columns = self.sizes(term)
        if combined(variable.properties).is_orthonormal and max((columns, *place)) > rows:
            raise Undefined
        cells = self.point.matrix(name, place, variable, rows, columns, choices)
        matrix = [[as_number(cell) for cell in row] for row in cells]
        known = combined(variable.properties)
        if known.sign:
            if matrices.definiteness(matrices.scaled(known.sign, matrix)) < known.is_injective:
                raise Undefined
        elif known.is_injective and matrices.rank(matrix) < len(matrix[0]):
            raise Undefined
        return matrix

    def _unknown_function(self, term: Term) -> Number:
        """A cubic and a sine in each argument, the product of each pair, and a bell over all."""
        xs = [cell for arg in term.args for row in self.matrix(arg) for cell in row]
        basis: dict[tuple[int, ...], Number] = {(0, 0): 1}
        for n, x in enumerate(xs, 1):
            basis |= {(n, 1): x, (n, 2): x * x}
            if self.point.style not in ("plain", "signed"):
                basis |= {(n, 3): x * x * x, (n, 4): functions.value_of("sin", [x], True)}
            basis |= {
                (n, -m): x * y * (x if self.point.style == "fraction" else 1)
                for m, y in enumerate(xs[: n - 1], 1)
            }
        if self.point.style in ("fraction", "unit") and len(xs) <= 3:
            basis[0, 1] = functions.value_of("exp", [-(mp.convert(numbers.add(xs)) ** 2) / 8], True)
        self.budget.spend(len(basis))
        if (key := (term.name, len(xs), mp.prec)) not in self._coefficients:
            cells = (self.point.cell(term.name, place, Variable(), []) for place in basis)
            self._coefficients[key] = [mp.convert(as_number(cell)) for cell in cells]
        value = mp.fdot(self._coefficients[key], basis.values())
        size = 3 * max([0, *map(numbers.magnitude, xs)]) + numbers.GUARD_BITS
        value = (
            0 if numbers.magnitude(value) < size - mp.prec < -20 else numbers.multiply((value, 1))
        )
        if "decays" in self.goal.variables[term.name].properties:
            return value * mp.exp(-sum(x * x for x in xs))
        return value

    def _add(self, term: Term) -> Any:
        values = [self.value(arg) for arg in term.args]
        return matrices.total(values) if term.shape else numbers.add(values)

    def _multiply(self, term: Term) -> Any:
        factor = numbers.multiply([self.value(arg) for arg in term.args if not arg.shape])
        if not term.shape:
            return factor
        return matrices.scaled(factor, next(self.value(arg) for arg in term.args if arg.shape))

    def _power(self, term: Term) -> Number:
        base, exponent = term.args
        if base is E:
            return functions.value_of("exp", [self.value(exponent)], True)
        return numbers.power(self.value(base), self.value(exponent), self.goal.is_complex)

    def _matmul(self, term: Term) -> Any:
        left, right = map(self.value, term.args)
        self.budget.spend(len(left) * len(right) * len(right[0]) // 3)
        product = matrices.product(left, right)
        return product if term.shape else product[0][0]

    def _matrix_power(self, term: Term) -> Matrix:
        base, count = self.value(term.args[0]), self.integer(term.args[1])
        self.budget.spend(count.bit_length() * len(base) ** 3)
        base, result = matrices.inverse(base) if count < 0 else base, matrices.identity(len(base))
        for bit in f"{abs(count):b}":
            result = matrices.product(result, result)
            result = matrices.product(result, base) if bit == "1" else result
        return result

    def _eliminate(self, term: Term) -> Any:
        matrix = self.matrix(term.args[0])
        self.budget.spend(len(matrix) ** 2 * len(matrix[0]))
        return _ELIMINATIONS[term.op](matrix)

    def _of_matrix(self, term: Term) -> Any:
        matrix, record = self.matrix(term.args[0]), MATRIX_FUNCTIONS[term.name]
        self.budget.spend(len(matrix) ** 2 * len(matrix[0]) * (12 if record.is_iterative else 1))
        if record.is_iterative:
            self.error = max(self.error, mp.ldexp(1, -self.accuracy // 4))
        try:
            value = record.evaluate(matrix)
        except (RuntimeError, mp.NoConvergence):
            raise Inconclusive from None
        return value[0][0] if isinstance(value, list) and not term.shape else value

    def _explicit(self, term: Term) -> Matrix:
        cells, width = [self.value(arg) for arg in term.args], self.integer(term.columns)
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def _blocks(self, term: Term) -> Matrix:
        blocks, width = [self.matrix(arg) for arg in term.args], int(term.name)
        bands = (blocks[start : start + width] for start in range(0, len(blocks), width))
        return [
            [cell for part in rows for cell in part]
            for band in bands
            for rows in zip(*band, strict=True)
        ]

    def _build(self, term: Term) -> Matrix:
        body, i, j = term.args
        rows, columns = self.sizes(term)
        before, result = self._bound.get(i.name), []
        try:
            for row in range(rows):
                self.bind(i, row + 1)
                result.append([self.at(body, j, column + 1) for column in range(columns)])
        finally:
            del self._bound[i.name]
            self._bound |= {i.name: before} if before else {}
        return result

    def _zeros(self, term: Term) -> Matrix:
        rows, columns = self.sizes(term)
        return [[0] * columns for _ in range(rows)]

    def _entry(self, term: Term) -> Number:
        matrix, row, column = self.value(term.args[0]), *map(self.integer, term.args[1:])
        if not (1 <= row <= len(matrix) and 1 <= column <= len(matrix[0])):
            raise Undefined
        return matrix[row - 1][column - 1]

    def _range(self, term: Term) -> Any:
        body, index, first, last = term.args
        start, end = self.integer(first), self.integer(last)
        if end < start and (term.op == Op.EXTREME or (self.goal.may_diverge and end < start - 1)):
            raise Undefined
        if end - start > MAX_TERMS:
            raise Inconclusive
        self.budget.spend(max(end - start, 0) // 2)
        values = [self.at(body, index, n) for n in range(start, end + 1)]
        if term.op == Op.SUM and term.shape:
            return matrices.total([self._zeros(term), *values])
        if term.op == Op.EXTREME:
            return functions.value_of(term.name, values, False)
        return {Op.SUM: numbers.add, Op.PROD: numbers.multiply, Op.ALL: all}[term.op](values)

    def _cases(self, term: Term) -> Any:
        for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
            if self.value(condition):
                self.point.taken.add(condition)
                return self.value(value)
        raise Undefined


@lru_cache(maxsize=16)
def _endless_uses(claim: Term, name: str) -> set[Op]:
    uses = (part for part in walk(claim) if name in part.free)
    return {p.op for p in uses if p.op == Op.LIMIT or (p.op == Op.SUM and INFINITY in p.args)}


def as_number(cell: Value) -> Number:
    return numbers.from_fraction(cell) if type(cell) is Fraction else +cell


def _constant(term: Term) -> Number:
    return {"e": +mp.e, "pi": +mp.pi, "i": mpc(0, 1), "oo": mp.inf}[term.name]


_ELIMINATIONS: dict[Op, Callable[[Matrix], Any]] = {
    Op.INVERSE: matrices.inverse,
    Op.DET: matrices.determinant,
}

Rule = Callable[[Evaluator, Term], Any]
EXACT_RULES: dict[Op, Rule] = {
    Op.NUMBER: lambda _, term: numbers.from_fraction(term.value),
    Op.CONSTANT: lambda _, term: _constant(term),
    Op.VAR: Evaluator._variable,
    Op.APPLY: Evaluator._unknown_function,
    Op.ADD: Evaluator._add,
    Op.MUL: Evaluator._multiply,
    Op.POW: Evaluator._power,
    Op.FUNCTION: lambda e, t: functions.value_of(
        t.name, [e.value(x) for x in t.args], e.goal.is_complex
    ),
    Op.DELTA: lambda e, t: int(e.value(t.args[0]) == e.value(t.args[1])),
    Op.MATMUL: Evaluator._matmul,
    Op.MATPOW: Evaluator._matrix_power,
    Op.TRANSPOSE: lambda e, t: matrices.transpose(e.value(t.args[0])),
    **dict.fromkeys(_ELIMINATIONS, Evaluator._eliminate),
    Op.OF_MATRIX: Evaluator._of_matrix,
    Op.MATRIX: Evaluator._explicit,
    Op.BLOCKS: Evaluator._blocks,
    Op.BUILD: Evaluator._build,
    Op.ZEROS: Evaluator._zeros,
    Op.ENTRY: Evaluator._entry,
    **dict.fromkeys(terms.LOOPS, Evaluator._range),
    Op.CASES: Evaluator._cases,
    Op.COMPARE: lambda e, t: e.compare(t.name, *map(e.matrix, t.args)),
    Op.WHOLE: lambda e, t: numbers.whole(e.value(t.args[0])) is not None,
    Op.AND: lambda e, t: all(e.value(part) for part in t.args),
    Op.OR: lambda e, t: any(e.value(part) for part in t.args),
    Op.NOT: lambda e, t: not e.value(t.args[0]),
}


Evaluator.rules = EXACT_RULES
