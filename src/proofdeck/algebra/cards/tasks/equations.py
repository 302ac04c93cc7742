"""Puts the stated solutions of equations in, and looks for one that is missing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from mpmath import mp, mpc

from proofdeck.algebra.cards.reading.facts import Fact, apart_from, definition
from proofdeck.algebra.cards.reading.items import NAMING
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    has_any,
    inside,
    listed,
    name_of,
    symbols_in,
)
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, all_of, confirmed, incomplete
from proofdeck.algebra.cards.tasks.question import INTERVALS
from proofdeck.algebra.cards.tasks.regions import by_region, each_sign, last_digit
from proofdeck.algebra.cards.tasks.slots import components
from proofdeck.algebra.cards.tasks.zeros import (
    all_zeros,
    breaks,
    cells,
    is_near,
    is_periodic,
    zeros,
)
from proofdeck.algebra.check.chain import worst
from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.core import matrices
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.refute.counterexamples import show
from proofdeck.algebra.syntax.statements import Chain, chain_of
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize
from proofdeck.algebra.syntax.writing import fill, joined, rewritten, steps_of, tokens_of

Solution = dict[str, Tokens]

_WHOLE = ("k", "n", "m")  # as in x = kπ
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": r"\ge"}
SIGN_WORDS = tuple(f"kind:{sign}" for sign in _SIGNS)
_TURNS = range(-14, 15)
_ODD_ROOT = re.compile(r"\\frac\{(\d+)\}\{(\d*[13579])\}|(\d+)/(\d*[13579])")
_STARTS = 8  # of Newton's method


def by_solving(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    steps = [s for one in split(goal.tokens, Tok.CONNECTIVE) for s in steps_of(chain_of(one))]
    equations = [step for step in steps if step.relations[0].text == "="]
    is_listed = all({*value.item.signs} <= {*NAMING, r"\in"} for value in values)
    if not equations or not is_listed or any(t.text == "or" for t in goal.tokens):
        return by_region(goal, values, brief)
    if has_any(goal.tokens, r"\pm"):
        return None  # a margin of error
    if 2 < 2 * len({step.sides[0] for step in equations}) <= len(equations):
        return None  # several systems, side by side
    system = _System(goal, equations, [step for step in steps if step not in equations])
    solutions = system.read(values)
    attempt = None if solutions is None else system.judge(solutions, values, brief)
    rooted = {name: rewritten(part, _with_odd_roots) for name, part in goal.slots.items()}
    if attempt and attempt.result.reason == "domain" and rooted != goal.slots:
        return by_solving(goal._replace(slots=rooted), values, brief)
    return attempt


def _with_odd_roots(row: Tokens) -> Tokens:
    """An answer may take (−8)^{2/3} to be 4."""
    for place, token in enumerate(row):
        power = _ODD_ROOT.fullmatch(spell(token.parts[0])) if token.text == "^" else None
        if power and place:
            above, below = filter(None, power.groups())
            root = fill(rf"\sqrt[{below}]{{#x^{{{above}}}}}", x=row[place - 1 : place])
            return (*row[: place - 1], *root, *_with_odd_roots(row[place + 1 :]))
    return row


def by_zeros(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The question lists the solutions, and the result is their equation or polynomial."""
    (value, *others), roots = values, listed(goal.slots["roots"])
    unknowns = symbols_in(value.tokens if value.item.name else value.item.tokens)
    unknowns -= symbols_in(goal.slots["roots"]) | {"i"}
    if others or len(unknowns) != 1:
        return None
    is_equation = value.label and not value.item.name
    slots = {"l": value.label if is_equation else tokenize("0"), "r": value.tokens}
    slots["x"] = tokenize(min(unknowns))
    facts = tuple(apart_from([*unknowns, value.item.name], goal.facts))
    bare = replace(value.item, chain=Chain((roots[0],), ()))
    stated = [Value(bare, root) for root in roots]
    attempt = by_solving(goal._replace(form="#l = #r", slots=slots, facts=facts), stated, brief)
    return attempt and attempt._replace(cases=())


class _System:
    def __init__(self, goal: Goal, equations: list[Chain], limits: list[Chain]) -> None:
        self.goal, self.question, self.engine = goal, goal.question, goal.question.engine
        self.equations, self.limits = equations, limits
        sides = (side for step in equations for side in step.sides)
        facts = [fact for fact in goal.facts if fact.name or fact.kind]
        self.letters = set[str]().union(*(self.engine.letters(side, facts) for side in sides))
        self.unknowns: list[str] = []
        self._equated = 0  # unknowns that the answer takes to be equal to another

    def read(self, values: Sequence[Value]) -> list[Solution] | None:
        """None unless the answer gives a value to each unknown."""
        named: dict[str, list[Tokens]] = {}
        stated = [name for name in self.question.names if name in self.letters]
        default = [name_of(self.goal.slots["x"])] if "x" in self.goal.slots else stated
        default = default if len(default) == len(self.equations) else self._in_order()
        for value in values:
            label = [name_of(one) for one in components(value.label) or [value.label]]
            names = [self._meant(name) for name in label] if value.label else [[n] for n in default]
            members = inside(value.tokens, "{}") or [value.tokens]
            for member in (signed for one in members for signed in each_sign(one)):
                parts = components(member) if names[1:] else [member]
                if spell(member) == r"\emptyset":
                    named |= {name: [] for name in default}
                elif len(parts) != len(names) or not all(names):
                    return None
                else:
                    for own, part in zip(names, parts, strict=True):
                        for name in own:
                            named.setdefault(name, []).append(part)
        if any(x in symbols_in(one) and spell(one) != x for x in named for one in named[x]):
            return None
        if stated and named.keys().isdisjoint(stated):
            return None
        self.unknowns = list(named)
        self._equated = sum(len(self._meant(name_of(v.label))[1:]) for v in values if v.label)
        self._set_parameters()
        count = max(map(len, named.values()), default=0)
        columns = [one * count if len(one) == 1 else one for one in named.values()]
        is_family = any(symbols_in(x) & self.letters - {*named} for one in columns for x in one)
        is_formula = any(symbols_in(x) - CONSTANT_LETTERS for one in columns for x in one)
        is_determined = (
            {*named} >= self.letters or is_family or ({*named} <= {*stated} and is_formula)
        )
        if not self.equations or not is_determined or any(len(one) != count for one in columns):
            return None
        if len(named) < len(self.equations) and not {*named} >= self.letters:
            return None
        return [dict(zip(named, row, strict=True)) for row in zip(*columns, strict=True)]

    def _in_order(self) -> list[str]:
        """As a point lists them: w comes after z, unless the equations put it first."""
        written = [token.text for token in self.goal.tokens if token.text in self.letters]
        last = "" if written[:1] == ["w"] else "w"
        return sorted(self.letters, key=lambda name: (name == last, name))

    def _meant(self, name: str) -> list[str]:
        """The x of x₁ or x*, and both Q_d and Q_s for Q."""
        stem = name.partition("_")[0].partition("^")[0]
        return (
            [name]
            if name in self.letters
            else sorted(n for n in self.letters if stem and n.partition("_")[0] == stem)
        )

    def _set_parameters(self) -> None:
        """`a = 2` gives a value to a letter that the answer leaves out."""
        for step in self.equations[:]:
            name = name_of(step.sides[0])
            if (
                name
                and name not in self.unknowns
                and self.question.reading.is_closed(step.sides[1])
            ):
                self.goal = self.goal._replace(
                    facts=(*self.goal.facts, definition(step.sides[0], step.sides[1]))
                )
                self.equations.remove(step)
                self.letters -= {name}

    def _restrictions(self) -> list[Chain]:
        x = tokenize(self.unknowns[0])
        spans = [
            p.tokens for p in self.question.expressions if len(inside(p.tokens, *INTERVALS)) == 2
        ]
        signs = [sign for kind, sign in _SIGNS.items() if self.question.says(f"kind:{kind}")]
        if self.unknowns[1:] or "u" in self.goal.slots or "uA" in self.goal.slots:
            return self.limits
        forms = [fill(r"#x \in #s", x=x, s=s) for s in spans] + [
            fill(f"#x {s} 0", x=x) for s in signs
        ]
        return self.limits + [chain_of(form) for form in forms]

    def judge(self, solutions: list[Solution], values: Sequence[Value], brief: bool) -> Attempt:
        self.goal = self.goal._replace(facts=tuple(apart_from(self.unknowns, self.goal.facts)))
        self.limits = self._restrictions()
        is_rough = any(value.sign != "=" for value in values)
        cases = [self._facts(solution) for solution in solutions]
        stated = joined((f.tokens for case in cases for f in case if f.name), r", \quad")
        claim = (*self.goal.tokens, *fill(r"\iff"), *(stated or fill(r"\emptyset")))
        results = []
        for solution, facts in zip(solutions, cases, strict=True):
            results.append(self._satisfies(solution, facts, is_rough, brief))
            if not results[-1].is_verified:
                return Attempt(results[-1], claim, reads_labels=True)
        if not self.question.says("one"):
            results.append(
                self._missing_root(solutions)
                if not self.unknowns[1:]
                else self._missing_point(solutions)
            )
        result = worst(results or [Result("undecided", "it states no solution")])
        is_proved = all(one.verdict == "proved" for one in results[:-1]) and result.is_verified
        result = (
            result._replace(verdict="proved")
            if is_proved and results[1:] and self._is_algebraic
            else result
        )
        return Attempt(result, claim, cases=tuple(cases), reads_labels=True)

    _is_algebraic = False  # whether its solutions were counted, and not only searched for

    def _facts(self, solution: Solution) -> tuple[Fact, ...]:
        new = frozenset[str]().union(*map(symbols_in, solution.values())) - self.letters
        kinds = [
            Fact(tokenize(name), "integer")
            for name in _WHOLE
            if name in new and not self.unknowns[1:]
        ]
        kinds += [Fact(tokenize(name), "imaginary unit") for name in "ij" if name in new]
        free = {name: value for name, value in solution.items() if spell(value) != name}
        return (*kinds, *(definition(tokenize(name), value) for name, value in free.items()))

    def _satisfies(
        self, solution: Solution, facts: tuple[Fact, ...], is_rough: bool, brief: bool
    ) -> Result:
        attempt = all_of(self.goal, self.equations, brief, facts)
        result, point = attempt.result, [self._number(x, facts) for x in solution.values()]
        shown = self.question.reading.shown(joined(fact.tokens for fact in facts if fact.name))
        rooms = [last_digit(x) or mp.mpf(0.5) * is_rough for x in solution.values()]
        if not result.is_verified and any(rooms) and None not in point:
            result = self._near_solution(point, rooms) or result
        elif result.verdict == "undecided" and None not in point and self._is_undefined(point):
            return Result("refuted", f"at `{shown}` the equation is undefined", reason="domain")
        if result.verdict == "refuted":
            equation = self.question.reading.shown(attempt.claim)
            return result._replace(
                message=f"`{shown}` does not satisfy `{equation}`: {result.message}", hint=""
            )
        is_general = any(fact.kind == "integer" for fact in facts)
        if None not in point and not is_general and self._is_excluded(point):
            return Result("refuted", f"`{shown}` is outside the range that the question sets")
        own = {fact.in_words() for fact in facts}
        assumed = tuple(one for one in result.assumptions if one not in own)
        return result._replace(steps=(f"Put in ${shown}$.", *result.steps), assumptions=assumed)

    def _number(self, tokens: Tokens, facts: Sequence[Fact]) -> Number | None:
        return self.engine.number(tokens, [*self.goal.facts, *(f for f in facts if f.kind)])

    def _gaps(self) -> Numeric | None:
        gaps = joined(fill("#l - #r", l=step.sides[0], r=step.sides[1]) for step in self.equations)
        return self.engine.function(fill("(#x)", x=gaps), self.unknowns, self.goal.facts)

    def _is_undefined(self, point: list[Number]) -> bool:
        gaps = self._gaps()
        return bool(gaps and not gaps.parameters and gaps(*point) is None)

    def _is_excluded(self, point: list[Number]) -> bool:
        tests = (
            self.engine.function(tokens_of(one), self.unknowns, self.goal.facts)
            for one in self.limits
        )
        is_real = not any(type(x) is mpc for x in point)
        return any(
            test and not test.parameters and (not is_real or test(*point) is False)
            for test in tests
        )

    def _near_solution(self, point: list[Number], rooms: list[Number]) -> Result | None:
        gaps = self._gaps()
        if not gaps or gaps.parameters or not (found := _newton(gaps, point)):
            return None
        errors = [
            abs(x - y) / (room or mp.mpf(1e-12))
            for x, y, room in zip(point, found, rooms, strict=True)
        ]
        if max(errors) <= 1.0001:
            return confirmed("a solution agrees with it to the digits that are shown")
        message = f"the nearest solution is {', '.join(mp.nstr(x, 7) for x in found)}"
        return (
            Result("undecided", message, reason="rounding")
            if max(errors) < 3
            else Result("refuted", message)
        )

    def _points(self, solutions: list[Solution]) -> Iterator[tuple[list[Number], Number]]:
        """Each member of a periodic family too, and how far rounding may have moved it."""
        for solution in solutions:
            facts = self._facts(solution)
            whole = [name_of(fact.tokens) for fact in facts if fact.kind == "integer"]
            known = [*self.goal.facts, *(f for f in facts if f.kind == "imaginary unit")]
            functions = [self.engine.function(x, whole[:1], known) for x in solution.values()]
            for turn in _TURNS if whole else (0,):
                point = [function and function(turn) for function in functions]
                if None not in point:
                    yield point, 3 * max(map(last_digit, solution.values()))

    def _missing_root(self, solutions: list[Solution]) -> Result:
        gaps = self._gaps()
        if (
            not gaps
            or gaps.term.shape
            or any(isinstance(p[0], list) for p, _ in self._points(solutions))
        ):
            return Result("undecided", "it is a solution, but there may be others")
        stated = [(point[0], room) for point, room in self._points(solutions)]
        wants_complex = self.question.says("kind:complex") or any(type(x) is mpc for x, _ in stated)
        exact = all_zeros(gaps, gaps.term)
        self._is_algebraic = exact is not None
        if exact is not None:
            found: Iterator[Number] = (x for x in exact if wants_complex or type(x) is not mpc)
        else:
            span = self._span() or ((-7, 7) if is_periodic(gaps.term) else None)
            found = zeros(
                gaps, gaps.term, span, [x for x, room in stated if not room], breaks(gaps, span)
            )
        for root in found:
            is_stated = any(is_near(root, x, 1e-7) or abs(root - x) <= room for x, room in stated)
            value = None if is_stated else gaps(root)
            if (
                value is not None
                and abs(value) < 1e-6 * max(1, abs(root)) ** 8
                and not self._is_excluded([root])
            ):
                missing = f"`{self.unknowns[0]}` = {show(root)} is a solution too"
                is_endless = (
                    is_periodic(gaps.term) and not self._span() and not stated[len(solutions) :]
                )
                return (
                    Result("undecided", missing)
                    if gaps.parameters or is_endless
                    else incomplete(missing)
                )
        if exact == [] and not solutions and gaps(mp.mpf(0.4142)) == 0:
            return incomplete("every number is a solution")
        return confirmed(f"no other {'complex' if wants_complex else 'real'} solution was found")

    def _span(self) -> tuple[Number, Number] | None:
        sides = [side for step in self.limits for side in step.sides]
        ends = [
            self.engine.number(end)
            for side in sides
            for end in inside(side, *INTERVALS) or [side]
            if not symbols_in(end) & self.letters
        ]
        finite = [
            end for end in ends if end is not None and type(end) is not mpc and mp.isfinite(end)
        ]
        return (min(finite), max(finite)) if len({*finite}) > 1 else None

    def _missing_point(self, solutions: list[Solution]) -> Result:
        gaps, size = self._gaps(), len(self.unknowns)
        if not gaps:
            return Result("undecided", "it is a solution, but there may be others")
        free = {
            n
            for s in solutions
            for x in s.values()
            for n in self.engine.letters(x, self.goal.facts)
        }
        free -= {*gaps.parameters}
        if degree(gaps.term, {one.name for one in gaps.arguments}) == 1:
            self._is_algebraic = True
            origin, *others = (cells(gaps(*row)) for row in ([0] * size, *matrices.identity(size)))
            rates = [[a - b for a, b in zip(other, origin, strict=True)] for other in others]
            rank = matrices.rank(rates)
            if not solutions and matrices.rank([*rates, origin]) == rank:
                return incomplete("the system has a solution")
            if solutions and size - rank > len(free) + self._equated:
                return incomplete("the system has more solutions than these")
            return confirmed("by its rank, the system has no other solution")
        if not free and gaps.term.rows.value * gaps.term.columns.value < size:
            return Result("undecided", "with more unknowns than equations, there may be others")
        random, stated = Random(0), list(self._points(solutions))
        for _ in range(0 if free else _STARTS):
            point = _newton(gaps, [mp.mpf(random.uniform(-6, 6)) for _ in self.unknowns])
            is_stated = point and any(
                all(
                    is_near(x, y, 1e-5) or abs(x - y) <= room
                    for x, y in zip(point, own, strict=True)
                )
                for own, room in stated
            )
            if point and not is_stated and not self._is_excluded(point):
                pairs = (
                    f"{name} = {show(x)}" for name, x in zip(self.unknowns, point, strict=True)
                )
                return incomplete(f"{', '.join(pairs)} is a solution too")
        return confirmed("no other solution was found")


def _newton(gaps: Numeric, start: list[Number]) -> list[Number] | None:
    with suppress(ValueError, TypeError, ZeroDivisionError):  # mpmath's ways to say "none found"
        found = mp.findroot(
            lambda *point: cells(gaps(*point)), start, solver="mdnewton", maxsteps=25, tol=1e-30
        )
        point = list(found) if hasattr(found, "rows") else [found]
        return [mp.nint(x) if type(x) is not mpc and is_near(x, mp.nint(x)) else x for x in point]
    return None
