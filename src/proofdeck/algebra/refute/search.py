"""Looks for a point where the premises hold and the claim does not."""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from mpmath import mp

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import OutOfSteps
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.numbers import Divergent, Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.library.functions import Smoothness, smoothness_of
from proofdeck.algebra.library.matrix_functions import MATRIX_FUNCTIONS
from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.refute import landmarks, premises
from proofdeck.algebra.refute.counterexamples import describe_point, digits_for, show, show_apart
from proofdeck.algebra.refute.coverage import Coverage
from proofdeck.algebra.refute.evaluator import Evaluator
from proofdeck.algebra.refute.optima import Objective
from proofdeck.algebra.refute.points import STYLES, Point, Value, allows
from proofdeck.algebra.refute.rules import FullEvaluator

BITS = 112
_FINE_BITS = 1400  # where it is cheap, to see a difference in the three hundredth digit
_FINEST_BITS = 10_000
_SLOW = (Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.DERIVATIVE)

_LONG_LOOP = 300
_ENOUGH_POINTS = 5
_SHRINKING_STEPS = 2500
_FEW_NUMBERS = 3
_HOPELESS = 300  # tries without meeting the premises
_MANY_TRIES = 16
_FUTILE = 25  # tries times the usual steps, with no point at which the claim has a value


class Effort(NamedTuple):
    points: int  # at which the claim has a value
    tries: int
    steps: int  # after which a few points will do
    limit: int  # of steps, even in the middle of a point


GLANCE = Effort(2, 9, 1_000, 120_000)
QUICK = Effort(10, 120, 6_000, 120_000)
SCREENING = Effort(26, 150, 8_000, 120_000)
THOROUGH = Effort(400, 1500, 40_000, 400_000)


class _Failure(NamedTuple):
    left: Any
    right: Any
    text: str = ""  # in place of "the left side is …"


class Search:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.budget = Budget(0)
        self.counterexample = ""
        self.satisfied = 0  # points that met the premises
        self.held = 0  # of those, where the claim was true
        self.inconclusive = 0
        self.divergence = ""  # a point where a side has no finite value
        self.alone: set[int] = set()  # the alternatives that were somewhere the only true one
        self.is_exhausted = False
        self._tries = 0
        self._solutions: set[object] = set()  # of the premises, which may have only a few
        self._repeats = 0  # solutions that were known already
        self._failing: Point | None = None
        self._is_closed = False
        parts = list(terms.walk(goal.claim, *goal.premises))
        self._is_slow = any(_is_slow(part) for part in parts)
        self._coverage = Coverage(goal)
        self._parts = parts
        self._styles: tuple[str, ...] = STYLES
        self._largest_size = 5 if any(part.shape for part in parts) else 9
        is_uneven = any(
            smoothness_of(p) in (Smoothness.KINKED, Smoothness.UNKNOWN)
            or (p.op == Op.POW and p.args[1].value.denominator > 1)
            for p in parts
        )
        # An equation between analytic functions that fails anywhere fails nearly everywhere.
        is_discrete = any(p.op in (Op.OF_MATRIX, Op.OPTIMUM) and not _is_slow(p) for p in parts)
        self._is_analytic = goal.claim.name == "=" and not is_uneven and not is_discrete
        if (goal.claim.name != "=" or is_uneven) and not self._is_slow:
            self._styles += ("far", "beyond")
        elif any(part.op == Op.INTEGRAL for part in parts):  # its range may come to hold a pole
            self._styles = (*STYLES[:2], "beyond", *STYLES[2:])
        if goal.claim.name != "=":  # an inequality can hold for a long way, and then fail
            has_matrices = any(part.shape and terms.ONE not in part.shape for part in parts)
            self._largest_size = 5 if has_matrices or self._is_slow else 40
            if has_matrices and any(
                side.op == Op.NUMBER and side.value > 3 for side in goal.claim.args
            ):
                self._largest_size = 10

    @cached_property
    def _landmarks(self) -> list[Value]:
        return landmarks.numbers_in(self.goal, self._parts)

    @cached_property
    def _edges(self) -> list[Term]:
        """Each is tried once, in turn."""
        claim = self.goal.claim
        return landmarks.coefficients(claim) if self._is_slow else landmarks.edges(claim)

    @property
    def is_convincing(self) -> bool:
        """Whether the claim held at enough points, and was not out of reach at most."""
        enough = self.held >= _ENOUGH_POINTS or (self._is_closed and self.held > 0)
        return enough and self.held >= self.inconclusive and self._coverage.is_full

    @property
    def is_too_coarse(self) -> bool:
        """Whether the claim has more decimal places than an integral or a limit is known to."""
        parts = terms.walk(self.goal.claim)
        return self._is_slow and any(part.value.denominator >= 10**9 for part in parts)

    def run(self, effort: Effort) -> None:
        self.budget.allow(effort.limit)
        self.is_exhausted = False
        with mp.workprec(BITS):
            try:
                while not self._is_done(effort):
                    self._try(self._next_point(), climbs=effort is THOROUGH)
            except OutOfSteps:
                self.is_exhausted = True

    def _is_done(self, effort: Effort) -> bool:
        if self.counterexample or self._is_closed or self.is_exhausted:
            return True
        if not self.satisfied and (self._tries >= _HOPELESS or self.budget.spent > QUICK.limit):
            return True
        if not self.held and self._tries * self.budget.spent > _FUTILE * effort.steps:
            return True
        enough = 3 if effort.points <= QUICK.points else _ENOUGH_POINTS * (2 - self._is_analytic)
        steps = effort.steps // 3 if self._is_analytic and effort is THOROUGH else effort.steps
        is_failing = effort is not THOROUGH and self._tries > _MANY_TRIES + 8 * self.held
        is_varied = self.held - self._repeats >= enough
        patience = steps if is_varied else effort.steps * (2 if is_failing else 8)
        is_costly = self.budget.spent > patience or self._repeats > _MANY_TRIES + 4 * len(
            self._solutions
        )
        return self.held >= effort.points or self._tries >= effort.tries or is_costly

    def _next_point(self) -> Point:
        """Tries a style again while its points fall outside the domain, then moves on."""
        self._tries += 1
        style = self._styles[(self.held + (self._tries - 1 - self.held) // 3) % len(self._styles)]
        return Point(
            self._tries,
            style,
            self._landmarks if style in ("near", "beyond") else [],
            self._largest_size,
        )

    def _try(self, point: Point, climbs: bool) -> None:
        try:
            persist = self._tries > max(20, self.satisfied * 8) and self._tries % 4 == 0
            if not premises.satisfy(self.goal, point, self.budget, persist):
                return
            self.satisfied += 1
            if climbs and self._tries % 7 == 0 and not point.is_solved and not self._is_slow:
                with suppress(Undefined):
                    self._climb(point)
            self._judge(point)
            if climbs and self._edges and not self.counterexample:
                self._try_edge(point, self._edges.pop())
        except Divergent:
            if not self.divergence:
                self.divergence = describe_point(self._evaluator(point)) or " "
        except Undefined:
            pass
        except Inconclusive:
            self.inconclusive += 1
        finally:
            self._is_closed = not point.cells and self.budget.spent <= self.budget.steps

    def _try_edge(self, point: Point, part: Term) -> None:
        """Moves to where one part of the claim is zero, which sampling alone would never hit."""
        edge = terms.compare("=", part, terms.ZERO)
        narrowed = self.goal._replace(premises=(*self.goal.premises, edge))
        if (
            root := landmarks.root_of(part)
        ) is not None:  # Newton's method does not move whole numbers
            (name,) = part.free
            variable = self.goal.variables[name]
            if allows(variable, root) and not variable.choices and not variable.properties:
                point.cells[name, ()] = root
        with suppress(Undefined, Inconclusive):
            if premises.satisfy(narrowed, point, self.budget, persist=False):
                self._judge(point)

    def _evaluator(self, point: Point) -> Evaluator:
        return FullEvaluator(self.goal, point, self.budget)

    def _climb(self, point: Point) -> None:
        """Moves towards where an inequality is tightest."""

        def slack() -> Number:
            evaluator = self._evaluator(point)
            if not all(evaluator.value(premise) for premise in self.goal.premises):
                raise Undefined
            return premises.margin(evaluator, self.goal.claim) + 1e-20

        if self.goal.claim.op == Op.COMPARE and self.goal.claim.name not in ("=", r"\ne"):
            premises.descend(self.goal, point, slack, 60)

    def _judge(self, point: Point) -> None:
        if not (found := self._counterexample_at(point, is_first=not self.held)):
            self.held += 1
            self._coverage.note(point)
            if point.is_solved:
                values = {(cell, f"{float(x):.9}") for cell, x in point.cells.items() if x}
                self._repeats += frozenset(values) in self._solutions
                self._solutions.add(frozenset(values))
            return
        self.counterexample = found
        self._failing = point

    def shrink(self) -> None:
        """Looks for a counterexample with fewer and plainer numbers, for a reader."""
        self.budget.allow(self.budget.spent + _SHRINKING_STEPS)
        with mp.workprec(BITS), suppress(OutOfSteps):
            if self._failing:
                self._shrink(self._failing)

    def _shrink(self, point: Point) -> None:

        def refutes(other: Point) -> bool:
            with suppress(Undefined, Inconclusive):
                is_allowed = premises.satisfy(self.goal, other, self.budget, persist=False)
                found = is_allowed and self._counterexample_at(other, is_first=False)
                if found and len(found) <= len(self.counterexample):
                    self.counterexample = found
                    return True
            return False

        if len(point.cells) > _FEW_NUMBERS:
            styles = enumerate(["least"] * 3 + ["small"] * 8)
            smaller = (Point(seed, style, [], 0) for seed, style in styles)
            point = next(filter(refutes, smaller), point)
        for cell, value in list(point.cells.items()) if not point.is_solved else ():
            variable = premises.variable_at(self.goal, cell)
            is_free = not (
                variable.choices
                or variable.properties & {"size", "distinct"}
                or combined(variable.properties).is_orthonormal
            )
            for plain in (1, 2, -1) if is_free and value not in (0, 1, 2, -1) else ():
                point.cells[cell] = Fraction(plain)
                if allows(variable, plain) and self._meets_premises(point) and refutes(point):
                    break
                point.cells[cell] = value

    def _meets_premises(self, point: Point) -> bool:
        with suppress(Undefined, Inconclusive):
            return all(map(self._evaluator(point).value, self.goal.premises))
        return False

    def _counterexample_at(self, point: Point, is_first: bool) -> str:
        """A failure counts only if both sides come out the same at a higher precision."""
        is_cheap = not self._is_slow and not point.is_solved
        claim = self.goal.claim
        with mp.workprec(_FINE_BITS if is_cheap and is_first else BITS):
            evaluator = self._evaluator(point)
            if (failure := self._failure(evaluator, claim)) is None:
                if not point.cells and evaluator.spread(claim) > mp.prec * 2 // 3:
                    raise Inconclusive
                return ""
        # In 1 + e⁻⁹⁰⁰ − 1 both precisions would lose the same term, and agree.
        needed = 2 * evaluator.spread(claim)
        sizes = [numbers.magnitude(side) for side in failure[:2] if not isinstance(side, list)]
        if (
            not point.cells
            and sizes
            and max(sizes) - min(sizes) > needed // 4 > _FINEST_BITS
            and all(failure[:2])
        ):
            needed = 0  # one side is vast, and nothing was lost in it
        if needed > (_FINEST_BITS if is_cheap else 2 * BITS):
            raise Inconclusive
        bits = needed + (_FINE_BITS + 200 if is_cheap else 2 * BITS)
        with mp.workprec(2 * BITS if point.is_solved else bits):
            evaluator = self._evaluator(point)
            if (again := self._failure(evaluator, claim)) is None:
                return ""
            if not _is_stable(failure, again) or not self._meets_premises(point):
                raise Undefined
            return self._described(evaluator, again)

    def _failure(self, evaluator: Evaluator, claim: Term) -> _Failure | None:
        if claim.op == Op.OR:
            failures = [self._failure(evaluator, part) for part in claim.args]
            if failures.count(None) == 1:
                self.alone.add(failures.index(None))
            return None if None in failures else failures[0]
        if claim.op != Op.COMPARE:
            return None if evaluator.value(claim) else _Failure(0, 0, "it does not hold")
        left, right = claim.args
        if claim.name == "=":
            for optimum, other, side in ((left, right, "right"), (right, left, "left")):
                if optimum.op == Op.OPTIMUM and optimum.name.startswith("arg"):
                    return _beaten(evaluator, optimum, other, side)
        try:
            values = [_side(evaluator, one, other) for one, other in ((left, right), (right, left))]
        except Divergent:
            if self.goal.may_diverge or claim.name != "=":
                raise
            return _lone_divergence(evaluator, left, right)
        if evaluator.compare(claim.name, *values):
            return None
        if evaluator.error > 1e-22 and claim.name != "=" and evaluator.compare("=", *values):
            raise Undefined  # equal sides break a strict inequality, but these only look equal
        one, two = (value if left.shape else value[0][0] for value in values)
        return _Failure(one, two)

    def _described(self, evaluator: Evaluator, failure: _Failure) -> str:
        left, right = show_apart(failure.left, failure.right, digits_for(self.goal))
        outcome = failure.text or (
            f"both sides are {left}"
            if left == right
            else f"the left side is {left} and the right side is {right}"
        )
        where = describe_point(evaluator)
        return f"for {where}, {outcome}" if where else outcome


def _is_slow(part: Term) -> bool:
    is_iterative = part.op == Op.OF_MATRIX and MATRIX_FUNCTIONS[part.name].is_iterative
    is_long = part.op in terms.LOOPS and any(
        end.value > _LONG_LOOP for end in terms.walk(part.args[3])
    )
    return (
        is_iterative or is_long or part.op in _SLOW or part.name == "zeta" or part is terms.INFINITY
    )


def _side(evaluator: Evaluator, side: Term, other: Term) -> list[list[Number]]:
    try:
        return evaluator.matrix(side)
    except Divergent as divergence:
        is_infinite = other is terms.INFINITY or other is terms.neg(terms.INFINITY)
        if divergence.sign and (
            side.op == Op.OPTIMUM or (is_infinite and side.op in (Op.SUM, Op.INTEGRAL))
        ):
            return [[divergence.sign * mp.inf]]
        raise


def _lone_divergence(evaluator: Evaluator, left: Term, right: Term) -> _Failure:
    """A series or integral that diverges does not equal a number."""
    for finite, name, other in ((right, "right", "left"), (left, "left", "right")):
        with suppress(Divergent):
            value = evaluator.value(finite)
            return _Failure(
                value,
                value,
                f"the {other} side does not converge, but the {name} side is {show(value)}",
            )
    raise Undefined


def _beaten(evaluator: Evaluator, optimum: Term, candidate: Term, side: str) -> _Failure | None:
    """One better point refutes a claimed optimum, wherever the true one lies."""
    objective = Objective(evaluator, optimum)
    x = [numbers.real(cell) for row in evaluator.matrix(candidate) for cell in row]
    claimed = f"the {side} side is {show(objective.shaped(x))}"
    value = objective(x)
    if value == mp.inf or not objective.allows(x):
        steps = (0, mp.ldexp(1, -60), -mp.ldexp(1, -60))
        nudged = [[cell + step for cell in x] for step in steps]
        if candidate.shape and candidate.rows is candidate.columns:  # it may be just semidefinite
            stride = evaluator.integer(candidate.rows) + 1
            nudged.append([cell + steps[1] * (n % stride == 0) for n, cell in enumerate(x)])
        if any(objective.allows(near) for near in nudged):
            raise Undefined
        return _Failure(objective.shaped(x), 0, f"{claimed}, which is not among the values allowed")
    if (better := objective.better_than(x)) is None:
        if (tie := objective.tie_with(x)) is None:
            return None
        return _Failure(
            value, value, f"{claimed}, but {show(objective.shaped(tie))} is just as good"
        )
    here, there = show_apart(objective.sign * value, objective.sign * better[1])
    place = show(objective.shaped(better[0]))
    if (
        mp.prec > BITS
        and degree(objective.body, {objective.variable.name}) == 2
        and not objective.domain.args
    ):
        with suppress(Undefined):
            best = f"the {optimum.name[3:]}imum is at {show(evaluator.value(optimum))}"
            return _Failure(value, better[1], f"{best}, but {claimed}")
    return _Failure(
        value, better[1], f"{claimed}, where the objective is {here}, but at {place} it is {there}"
    )


def _is_stable(first: _Failure, second: _Failure) -> bool:
    def cells(value: Any) -> list[Number]:
        return [cell for row in value for cell in row] if isinstance(value, list) else [value]

    pairs = [
        list(zip(cells(a), cells(b), strict=True))
        for a, b in zip(first[:2], second[:2], strict=True)
    ]
    finite = [abs(x) for side in pairs for pair in side for x in pair if mp.isfinite(x)]
    size = max(finite, default=0)
    return all(a == b or abs(a - b) <= size * mp.mpf(10) ** -7 for side in pairs for a, b in side)
