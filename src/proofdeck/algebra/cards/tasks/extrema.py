"""The greatest and least values of a function, and all the values that it takes."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, pairwise

from mpmath import mp, mpc

from proofdeck.algebra.cards.reading.names import name_of, symbols_in
from proofdeck.algebra.cards.tasks.goals import (
    Attempt,
    Goal,
    Method,
    Value,
    by_substitution,
    confirmed,
)
from proofdeck.algebra.cards.tasks.regions import compared, each_sign, last_digit, stated_regions
from proofdeck.algebra.cards.tasks.slots import SLOTS, components, intervals
from proofdeck.algebra.cards.tasks.zeros import beside, breaks, is_near, is_periodic, zeros
from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.refute.counterexamples import show
from proofdeck.algebra.syntax.tokens import Tokens
from proofdeck.algebra.syntax.writing import fill, joined

NOTHING = fill(r"\emptyset")
_FAR = mp.mpf(10) ** 12


class _Graph:
    """A function of one letter, with the places between which it is monotone."""

    def __init__(self, goal: Goal, function: Numeric, rate: Numeric, variable: str) -> None:
        self.function, self.variable = function, variable
        ends = [
            goal.question.engine.number(end)
            for _, both in intervals(goal.question)[:1]
            for end in both
        ]
        self.span = (ends[0], ends[1]) if ends and None not in ends else None
        self.is_periodic = not self.span and is_periodic(function.term)
        span = (-7, 7) if self.is_periodic else self.span
        corners = breaks(function, span)
        turns = islice(zeros(rate, rate.term, span, marks=corners), 40)
        self.marks = sorted({*corners, *turns, *filter(mp.isfinite, self.span or ())})

    def __call__(self, x: Number) -> Number | None:
        is_inside = not self.span or self.span[0] <= x <= self.span[1]
        value = self.function(x) if is_inside else None
        return None if type(value) is mpc else value

    def is_peak(self, x: Number, sign: int) -> bool:
        height, step = self(x), mp.mpf(1e-4) * max(1, abs(x))
        around = [y for near in (x - step, x + step) if (y := self(near)) is not None]
        return height is not None and bool(around) and all(sign * (height - y) > 0 for y in around)


def _graph_of(goal: Goal) -> _Graph | None:
    engine = goal.question.engine
    for x in SLOTS["x"](goal.question)[:1]:
        rate = fill(r"\frac{\partial}{\partial #x}[#f]", x=x.tokens, f=goal.tokens)
        function, slope = (
            engine.function(f, [name_of(x.tokens)], goal.facts) for f in (goal.tokens, rate)
        )
        if function and slope and not function.parameters and not function.term.shape:
            return _Graph(goal, function, slope, name_of(x.tokens))
    return None


def _by_extremum(sign: int, goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """Each value is a place, a height, or the two as a point."""
    if "constraint" in goal.slots:
        return by_substitution(goal, values, brief) if len(values) == 1 else None
    graph, question = _graph_of(goal), goal.question
    if not graph or any({*value.item.signs} - {"=", r"\approx"} for value in values):
        return None
    peaks = [(x, y) for x in graph.marks if graph.is_peak(x, sign) and (y := graph(x)) is not None]
    if question.says("global") or (graph.span and not question.says("local")):
        peaks = [peak for peak in peaks if is_near(sign * peak[1], max(sign * y for _, y in peaks))]
    word = "maximum" if sign > 0 else "minimum"
    claim = fill(
        rf"\mathrm{{{word[:3]}}} \, #f : #r", f=goal.tokens, r=joined(v.item.tokens for v in values)
    )
    found = ", ".join(f"{show(y)} at {show(x)}" for x, y in peaks[:3])
    truth = f"the {word} is {found}" if found else f"it has no {word}"
    if values[0].tokens == NOTHING:
        return Attempt(Result("refuted", truth) if peaks else confirmed(truth), claim)
    for value in values:
        is_place = name_of(value.label).partition("^")[0] == graph.variable or (
            not value.label and question.reading.prose.is_brought_in_by(value.item.passage, "at")
        )
        may_be_place = is_place or (
            not value.label and question.says("place", "task:critical points")
        )
        for one in each_sign(value.tokens):
            parts = components(one)
            readings = (
                [parts]
                if parts[1:]
                else [[one, ()]] * bool(may_be_place) + [[(), one]] * (not is_place)
            )
            fits = [_fits(goal, graph, peak, own) for peak in peaks for own in readings]
            if None in fits:
                return None
            if not any(fits):
                return Attempt(Result("refuted", truth), claim)
    return Attempt(confirmed(f"a search finds that {word}"), claim, reads_labels=True)


def _fits(
    goal: Goal, graph: _Graph, peak: tuple[Number, Number], stated: Sequence[Tokens]
) -> bool | None:
    """A place may be a periodic family."""
    for exact, tokens in zip(peak, stated, strict=False):
        whole = sorted(symbols_in(tokens) & {*"kn"})
        function = goal.question.engine.function(tokens, whole, goal.facts) if tokens else None
        if tokens and (not function or function.parameters or function.term.shape):
            return None
        numbers = [function(turn) for turn in range(-4, 5)] if function else [exact]
        if not any(
            x is not None and (is_near(x, exact) or abs(x - exact) <= last_digit(tokens))
            for x in numbers
        ):
            return False
        if whole and not all(x is not None and is_near(graph(x) or 0, peak[1]) for x in numbers):
            return False
    return True


by_maximum: Method = partial(_by_extremum, 1)
by_minimum: Method = partial(_by_extremum, -1)


def by_range(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    if "data" in goal.slots:
        return by_substitution(goal, values, brief) if len(values) == 1 else None
    graph, stated = _graph_of(goal), stated_regions(goal, values)
    if not graph or not stated:
        return None
    taken = [y for x in graph.marks if (y := graph(x)) is not None]
    outer = [] if graph.span or graph.is_periodic else [-mp.inf, mp.inf]
    stretches = []
    for start, end in pairwise(sorted({*graph.marks, *outer})):
        first, last = _tends_to(graph, start, 1), _tends_to(graph, end, 0)
        if first is not None and last is not None:
            stretches.append(sorted((first, last)))

    def is_taken(y: Number) -> bool:
        is_between = any(
            a < y < b and not is_near(y, a) and not is_near(y, b) for a, b in stretches
        )
        return is_between or any(is_near(y, one) for one in taken)

    marks = [end for stretch in stretches for end in stretch if mp.isfinite(end)]
    claim = fill(r"\mathrm{range} \, #f = #r", f=goal.tokens, r=joined(v.tokens for v in values))
    return Attempt(compared(stated, is_taken, marks, [-_FAR, _FAR]), claim, reads_labels=True)


def _tends_to(graph: _Graph, x: Number, side: int) -> Number | None:
    """Its limit, from within a stretch."""
    if mp.isfinite(x) and (height := graph(x)) is not None:
        return height if graph(beside(x)[side]) is not None else None
    steps = [_FAR, _FAR**2]
    places = [mp.sign(x) * step if mp.isinf(x) else x + (2 * side - 1) / step for step in steps]
    near, nearer = map(graph, places)
    if near is None or nearer is None:
        return None
    if abs(nearer) > 1.5 * abs(near) > 1:
        return mp.sign(nearer) * mp.inf
    return 0 if abs(nearer) < abs(near) / 1.5 else nearer
