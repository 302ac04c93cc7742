"""Moves a point until the premises hold there."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from mpmath import mp, mpf

from proofdeck.algebra.core import matrices, numbers, terms
from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Goal, Variable
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget, account
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.algebra.refute.evaluator import Evaluator, as_number
from proofdeck.algebra.refute.points import Cell, Point, allows
from proofdeck.algebra.refute.rules import FullEvaluator

SOLVED_BITS = 260
_MAX_ITERATIONS = 30
_STEPS = [
    Fraction(x) for x in ("1/10000", "1/1000", "1/100", "1/10", "1/4", "1/2", "1", "1", "2", "5")
]


def variable_at(goal: Goal, cell: Cell) -> Variable:
    return goal.variables[cell[0].removesuffix(" im")]


def satisfy(goal: Goal, point: Point, budget: Budget, persist: bool) -> bool:
    """Whether the premises hold at the point, once it has been moved to meet them."""
    equations = [premise for premise in goal.premises if _is_equation(premise)]
    others = [premise for premise in goal.premises if premise not in equations]

    def holds(premises: list[Term]) -> bool:
        evaluator = FullEvaluator(goal, point, budget)
        return all(evaluator.value(premise) for premise in premises)

    def shortfall() -> Number:
        evaluator = FullEvaluator(goal, point, budget)
        return sum(1 - min(margin(evaluator, p), 0) for p in others if not evaluator.value(p))

    if persist and not holds(others):
        descend(goal, point, shortfall, 60)
    if not holds(equations):
        _solve_once(goal, point, budget, equations)
    return holds(list(goal.premises))


def _solve_once(goal: Goal, point: Point, budget: Budget, equations: list[Term]) -> None:
    """Every step of a card, and every slip in one, begins from the same points and premises."""
    names = sorted(frozenset[str]().union(*(equation.free for equation in equations)))
    kinds = map(goal.variables.get, names)
    key = (_solve, point.origin, goal.is_complex, *equations, *kinds, *point.cells.items())
    known, before = account().known, budget.spent
    if key in known:
        solved, steps, error = known[key]
        budget.spend(steps)
        point.become(solved)
    else:
        error = None
        try:
            with mp.workprec(SOLVED_BITS):
                _solve(goal, point, budget, equations)
        except (Undefined, Inconclusive) as failure:
            error = failure
        known[key] = point.copy(), budget.spent - before, error
    if error:
        raise error


def _is_equation(premise: Term) -> bool:
    inner = premise.args[0] if premise.op == Op.ALL else premise
    return (
        _is_equation(inner) if inner.op == Op.ALL else (inner.op, inner.name) == (Op.COMPARE, "=")
    )


def _instances(evaluator: Evaluator, condition: Term) -> list[Term]:
    if condition.op != Op.ALL:
        return [condition]
    body, index, first, last = condition.args
    each = (
        terms.substitute(body, {index.name: terms.number(n)})
        for n in range(evaluator.integer(first), evaluator.integer(last) + 1)
    )
    return [instance for part in each for instance in _instances(evaluator, part)]


def margin(evaluator: Evaluator, condition: Term) -> Number:
    """By how much an inequality holds, relative to the size of its sides."""
    if condition.op in (Op.ALL, Op.AND):
        parts = condition.args if condition.op == Op.AND else _instances(evaluator, condition)
        return min((margin(evaluator, part) for part in parts), default=1)
    if condition.op != Op.COMPARE or condition.args[0].shape or condition.name in ("=", r"\ne"):
        return 1 if evaluator.value(condition) else -1
    left, right = (numbers.real(evaluator.value(side)) for side in condition.args)
    gap = (left - right) / (mpf(1) + abs(left) + abs(right))
    return gap * RELATIONS[condition.name].direction


def descend(goal: Goal, point: Point, cost: Callable[[], Number], tries: int) -> None:
    """Changes one number at a time, keeping the changes that lower the cost, until it is 0."""
    best = cost()
    for _ in range(tries):
        movable = [
            c for c in point.cells if c not in point.fixed or _is_countable(variable_at(goal, c))
        ]
        if best <= 0 or not movable:
            return
        cell = point.random.choice(movable)
        variable, before = variable_at(goal, cell), point.cells[cell]
        if not isinstance(before, Fraction):
            continue
        step = point.random.choice(_STEPS[6:] if variable.domain in INTEGER_DOMAINS else _STEPS)
        options = (
            before + step,
            before - step,
            before * 2,
            before / 2,
            before * 10,
            -before,
            Fraction(0),
        )
        if not allows(variable, value := point.random.choice(options)) or abs(value) > 10**9:
            continue
        point.cells[cell] = value
        with suppress(Undefined, Inconclusive):
            if (found := cost()) < best:
                best = found
                continue
        point.cells[cell] = before


def _is_countable(variable: Variable) -> bool:
    return variable.domain in INTEGER_DOMAINS and not variable.choices and not variable.properties


def _solve(goal: Goal, point: Point, budget: Budget, equations: list[Term]) -> None:
    """Newton's method. Moving few numbers keeps a point readable; moving all keeps it in range."""
    first = FullEvaluator(goal, point, budget)
    gaps = [terms.sub(*part.args) for equation in equations for part in _instances(first, equation)]

    def residuals() -> list[Number]:
        evaluator = FullEvaluator(goal, point, budget)
        values = [cell for gap in gaps for row in evaluator.matrix(gap) for cell in row]
        return [
            part(v) for v in values for part in ((mp.re, mp.im) if goal.is_complex else (mp.re,))
        ]

    current = residuals()
    names = frozenset[str]().union(*(gap.free for gap in gaps))
    cells = [c for c in point.cells if c not in point.fixed and c[0].removesuffix(" im") in names]
    point.random.shuffle(cells)
    moves_few = point.random.random() < 0.6
    point.is_solved = True
    slopes: list[list[Number]] = []
    size = previous = max(map(abs, current))
    for iteration in range(_MAX_ITERATIONS if cells else 0):
        is_stuck = iteration and abs(size - previous) < size / 1000
        if size < mp.ldexp(1, 40 - SOLVED_BITS) or (iteration > 12 and size > 1e-4) or is_stuck:
            break
        if size < 1e-7 <= previous and _snaps(goal, point, cells, residuals):
            return
        if not slopes or size > previous * 1e-12:
            slopes = matrices.transpose([_slope(point, cell, residuals, current) for cell in cells])
            budget.spend(len(slopes) ** 2 * len(cells) // 3)
        if moves_few and iteration == 0:
            pivots = matrices.reduced(slopes, len(cells), SOLVED_BITS * 2 // 3)[1]
            if not pivots:
                return
            cells, slopes = [cells[n] for n in pivots], [[row[n] for n in pivots] for row in slopes]
        if not _step(goal, point, cells, slopes, current):
            return
        current = residuals()
        previous, size = size, max(map(abs, current))
    for cell in cells:
        point.cells[cell] = _simplest(point.cells[cell])


def _slope(
    point: Point, cell: Cell, residuals: Callable[[], list[Number]], current: list[Number]
) -> list[Number]:
    before, step = point.cells[cell], mp.ldexp(1, -SOLVED_BITS // 2)
    point.cells[cell] = as_number(before) + step
    try:
        return [numbers.add((b, -a)) / step for a, b in zip(current, residuals(), strict=True)]
    finally:
        point.cells[cell] = before


def _step(
    goal: Goal,
    point: Point,
    cells: list[Cell],
    slopes: list[list[Number]],
    residuals: list[Number],
) -> bool:
    """The least change that would zero the residuals, shortened to stay within each kind."""
    variables = [variable_at(goal, cell) for cell in cells]
    values = [mp.convert(as_number(point.cells[cell])) for cell in cells]
    weights = [1 if allows(v, -1) else abs(x) for v, x in zip(variables, values, strict=True)]
    weighted = [[w * s for w, s in zip(weights, row, strict=True)] for row in slopes]
    gram = matrices.product(weighted, matrices.transpose(slopes))
    rows, pivots, _ = matrices.reduced(
        [[*row, r] for row, r in zip(gram, residuals, strict=True)], len(gram), SOLVED_BITS * 2 // 3
    )
    if not pivots:
        return False
    change = matrices.product(
        [[row[-1] for row in rows[: len(pivots)]]], [weighted[n] for n in pivots]
    )[0]
    for halvings in range(4):
        moved = [x - mp.ldexp(d, -halvings) for x, d in zip(values, change, strict=True)]
        moved = [x if abs(x) > 1e-30 else mpf(0) for x in moved]
        if all(map(allows, variables, moved)):
            point.cells.update(zip(cells, moved, strict=True))
            return all(abs(x) < 10**9 for x in moved)
    return False


def _snaps(
    goal: Goal, point: Point, cells: list[Cell], residuals: Callable[[], list[Number]]
) -> bool:
    """Whether simple fractions nearby solve it exactly. To a double root, Newton only creeps."""
    before = {cell: point.cells[cell] for cell in cells}
    near = {cell: Fraction(float(x)).limit_denominator(100) for cell, x in before.items()}
    if all(
        abs(x - float(before[c])) < 1e-3 and allows(variable_at(goal, c), x)
        for c, x in near.items()
    ):
        point.cells |= near
        with suppress(Undefined):
            if not any(residuals()):
                return True
        point.cells |= before
    return False


def _simplest(value: Number) -> Number:
    if isinstance(value, Fraction):
        return value
    near = Fraction(float(value)).limit_denominator(10_000)
    return near if abs(value - as_number(near)) < mp.ldexp(1, 40 - SOLVED_BITS) else value
