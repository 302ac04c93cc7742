"""Sets of real numbers: those that an answer states, and whether they are the ones asked for."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mpmath import mp, mpc

from proofdeck.algebra.cards.reading.items import NAMING, Item
from proofdeck.algebra.cards.reading.names import has_decimals, inside, listed, name_of
from proofdeck.algebra.cards.reading.prose import first
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, confirmed
from proofdeck.algebra.cards.tasks.question import INTERVALS
from proofdeck.algebra.cards.tasks.zeros import beside, breaks, grid, is_near, is_periodic, zeros
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.library.relations import FLIPPED, ORDERS, RELATIONS
from proofdeck.algebra.refute.counterexamples import show
from proofdeck.algebra.syntax.statements import Chain, chain_of, has_relation
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, walk
from proofdeck.algebra.syntax.writing import fill, joined, replaced

Test = Callable[[Number], bool | None]  # None where it cannot be told


class Region(NamedTuple):
    holds: Callable[[Number], bool]
    ends: tuple[tuple[Number, Number], ...] = ()  # each with how far rounding may have moved it


def _any(regions: Sequence[Region], joint: Callable[..., bool] = any) -> Region:
    ends = tuple(end for region in regions for end in region.ends)
    return Region(lambda x: joint(region.holds(x) for region in regions), ends)


def each_sign(tokens: Tokens) -> list[Tokens]:
    """`1 ± 2` is two numbers."""

    def signed(upper: str, lower: str) -> Tokens:
        return replaced(replaced(tokens, fill(r"\pm"), fill(upper)), fill(r"\mp"), fill(lower))

    return list(dict.fromkeys((signed("+", "-"), signed("-", "+"))))


def last_digit(tokens: Tokens) -> Number:
    """Half a unit of it, if the number is written with decimals."""
    places = [len(t.text.partition(".")[2]) for t in walk(tokens) if t.kind == Tok.NUMBER]
    return mp.mpf(10) ** -max(places) / 2 if has_decimals(tokens) else 0


class _NoRegion(Exception):
    pass


class _Reader:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal

    def bound(self, sign: str, tokens: Tokens) -> Region:
        """The numbers that stand in this relation to it."""
        engine, facts = self.goal.question.engine, self.goal.facts
        end = engine.number(tokens, facts) if not engine.letters(tokens, facts) else None
        if end is None or type(end) is mpc:
            raise _NoRegion
        signs = RELATIONS[sign].signs
        ends = ((end, last_digit(tokens)),) if mp.isfinite(end) else ()
        return Region(lambda x: (0 if is_near(x, end) else 1 if x > end else -1) in signs, ends)

    def of_set(self, tokens: Tokens) -> Region:
        if len(parts := split(tokens, Tok.OP, r"\cup")) > 1:
            return _any([self.of_set(part) for part in parts])
        if len(parts := split(tokens, Tok.OP, r"\cap")) > 1:
            return _any([self.of_set(part) for part in parts], all)
        if len(parts := split(tokens, Tok.OP, r"\setminus", "-")) == 2 and all(parts):
            whole, gap = map(self.of_set, parts)
            return Region(lambda x: whole.holds(x) and not gap.holds(x), whole.ends + gap.ends)
        if spell(tokens) in (r"\mathbb{R}", r"\emptyset", "{}"):
            return Region(lambda x: spell(tokens) == r"\mathbb{R}")
        if len(ends := inside(tokens, *INTERVALS)) == 2:
            signs = (
                {"(": ">", "[": r"\ge"}[tokens[0].text[0]],
                {")": "<", "]": r"\le"}[tokens[0].text[1]],
            )
            return _any([self.bound(*pair) for pair in zip(signs, ends, strict=True)], all)
        if not (members := inside(tokens, "{}")):
            raise _NoRegion
        if rule := split(tokens[0].parts[0], Tok.OP, r"\mid", "|", ":")[1:]:
            return self.of_conditions(rule[-1])
        return _any([self.bound("=", one) for member in members for one in each_sign(member)])

    def of_conditions(self, tokens: Tokens) -> Region:
        if len(parts := split(tokens, Tok.CONNECTIVE, "or")) > 1:
            return _any([self.of_conditions(part) for part in parts])
        parts = split(tokens, Tok.CONNECTIVE, "and")
        if len(parts) == 1 and all(map(has_relation, listed(tokens))):
            parts = listed(tokens)
        regions = [self.of_chain(chain_of(part)) for part in parts]
        both = _any(regions, all)
        # "x < 1 and x > 2" means both stretches.
        is_empty = not any(both.holds(x) for end, _ in both.ends for x in (end, *beside(end)))
        return _any(regions) if is_empty and both.ends else both

    def of_chain(self, chain: Chain) -> Region:
        regions = []
        for (left, right), relation in zip(pairwise(chain.sides), chain.relations, strict=True):
            sign = "=" if relation.text in NAMING else relation.text
            is_variable = name_of(left) and self.goal.question.engine.letters(left)
            if sign == r"\in":
                regions.append(self.of_set(right))
            elif sign not in (*ORDERS, "=", r"\ne") or not (is_variable or name_of(right)):
                raise _NoRegion
            else:
                sign, ends = (sign, right) if is_variable else (FLIPPED[sign], left)
                bounds = [self.bound(sign, one) for end in listed(ends) for one in each_sign(end)]
                regions.append(_any(bounds, any if sign == "=" else all))
        if not regions:
            raise _NoRegion
        return _any(regions, all)


def stated_regions(goal: Goal, values: Sequence[Value]) -> list[Region]:
    """One for each way in which the answer writes its set."""
    reader, prose = _Reader(goal), goal.question.reading.prose
    items = list(dict.fromkeys(value.item for value in values))
    conditions: Tokens = ()
    sets: list[list[Tokens]] = []
    for item in items:
        if _is_set(item):
            sets.append(
                [
                    side
                    for side in item.chain.sides
                    if not name_of(side) or side[0].text == r"\mathbb{R}"
                ]
            )
        else:
            is_or = item.role == "or" or first(prose.before(item.passage), "or")
            conditions = joined(
                filter(None, (conditions, item.tokens)),
                r"\text{ or }" if is_or else r"\text{ and }",
            )
    # Intervals that stand side by side are joined, and those that `=` relates are compared.
    unions = [joined(listed(side), r"\cup") for sides in sets for side in sides]
    unions = (
        [joined(unions, r"\cup")] if all(len(sides) == 1 for sides in sets) and sets else unions
    )
    try:
        return [
            *map(reader.of_set, unions),
            *([reader.of_conditions(conditions)] if conditions else []),
        ]
    except _NoRegion:
        return []


def _is_set(item: Item) -> bool:
    is_enclosed = item.right[0].kind == Tok.GROUP or re.match(
        r"\\mathbb|\\emptyset", item.right[0].text
    )
    return {*item.signs} <= {*NAMING} and bool(is_enclosed)


def compared(
    stated: Sequence[Region],
    test: Test,
    marks: Sequence[Number],
    places: Sequence[Number],
    is_loose: bool = False,
) -> Result:
    """At the marks, at the answer's ends, just beside both, and at the places between.

    With `is_loose`, a single point may be counted in or left out.
    """
    for region in stated:
        exact = [*marks, *(end for end, _ in region.ends)]
        rounded = [
            (end, room)
            for end, room in region.ends
            if room and not any(is_near(end, m) for m in marks)
        ]
        near = [x for one in exact for x in beside(one)]
        near += [end + side * room * 1.01 for end, room in rounded for side in (-1, 1)]
        middles = [(a + b) / 2 for a, b in pairwise(sorted(exact)) if not is_near(a, b)]
        for x in (*([] if is_loose else exact), *middles, *near, *places):
            if any(abs(x - end) <= room for end, room in rounded):
                continue
            if (is_member := test(x)) is None:
                return Result("undecided", f"it cannot be told whether {show(x)} belongs")
            if is_member != region.holds(x):
                how = "belongs, but the answer leaves it out" if is_member else "does not belong"
                return Result("refuted", f"{mp.nstr(x, 8).removesuffix('.0')} {how}")
    return confirmed("the two sets agree at their ends, and at sampled points between")


def variable_of(goal: Goal, tokens: Tokens) -> str:
    letters = goal.question.letters(tokens) - {fact.name for fact in goal.facts}
    named = [name for name in goal.question.names if name in letters]
    return named[-1] if named else min(letters) if len(letters) == 1 else ""


def by_region(
    goal: Goal, values: Sequence[Value], brief: bool, is_loose: bool = False
) -> Attempt | None:
    """The numbers at which the goal's conditions hold."""
    x = name_of(goal.slots["x"]) if "x" in goal.slots else variable_of(goal, goal.tokens)
    function = goal.question.engine.function(goal.tokens, [x], goal.facts) if x else None
    if not function or function.parameters or not (stated := stated_regions(goal, values)):
        return None
    # Most wrong sets fail at their own ends, with no scan.
    result = compared(stated, lambda x: bool(function(x)), [], [], is_loose) if brief else None
    if not result or result.is_verified:
        span = (-13, 13) if is_periodic(function.term) else None
        marks = breaks(function, span)
        known = [end for region in stated for end, room in region.ends if not room]
        for comparison in function.parts(Op.COMPARE):
            if comparison.args[0] is not comparison.args[1]:
                marks += zeros(function, terms.sub(*comparison.args), span, known, marks[:])
        result = compared(stated, lambda x: bool(function(x)), marks, grid(span)[::3], is_loose)
    is_domain = goal.task.name == "domain"
    claim = fill(r"#f \text{ is defined}", goal.slots) if is_domain else goal.tokens
    answer = joined(item.tokens for item in dict.fromkeys(value.item for value in values))
    return Attempt(result, (*claim, *fill(r"\iff"), *answer), reads_labels=True)


def by_set(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The question's set, in other notation."""
    try:
        asked = _Reader(goal).of_set(goal.slots["lone"])
    except _NoRegion:
        return None
    if not (stated := stated_regions(goal, values)):
        return None
    result = compared(stated, asked.holds, [end for end, _ in asked.ends], grid(None)[::9])
    claim = (*goal.slots["lone"], *fill("="), *values[-1].item.right)
    return Attempt(result, claim, reads_labels=True)


def by_stretches(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    return by_region(goal, values, brief, is_loose=True)
