"""Power series, the convergence of series, and the members of a sequence."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from mpmath import mp

from proofdeck.algebra.cards.reading.facts import Fact, definition
from proofdeck.algebra.cards.reading.names import has_any, inside, name_of, symbols_in
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, all_of, confirmed
from proofdeck.algebra.cards.tasks.regions import compared, stated_regions
from proofdeck.algebra.cards.tasks.slots import SLOTS
from proofdeck.algebra.cards.tasks.zeros import is_near
from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.refute.counterexamples import show
from proofdeck.algebra.syntax.tokens import Tokens, spell, tokenize
from proofdeck.algebra.syntax.writing import fill, related, replaced

BEHAVIOURS = ("absolutely", "conditionally", "converges", "diverges")  # senses of words
_FIRST_INDEX = re.compile(r"(?:\\ge|_\{)(\d)")
_LATE = 10**12  # a term by which a series has settled into its manner


def by_expanding(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """A whole series is compared near its centre, and one that stops, up to its last power."""
    question, series = goal.question, values[0].tokens
    variables = SLOTS["x"](question)[:1]
    if values[1:] or not variables:
        return None
    x, f, centre = variables[0].tokens, goal.slots["f"], goal.slots.get("a", tokenize("0"))
    if has_any(series, r"\sum"):
        near = [fill(rf"#a {step}", a=centre) for step in (r"+ \frac{1}{16}", r"- \frac{1}{23}")]
        if has_any(f, r"\int"):
            return all_of(goal, [related(f, "=", series)], True, [Fact(fill("0 < #x < 0.3", x=x))])
        attempts = [all_of(goal, [related(f, "=", series)], True, [definition(x, a)]) for a in near]
        return next((one for one in attempts if one.result.verdict == "refuted"), attempts[0])
    if has_any(series, "O", r"\mathcal{O}"):
        return all_of(goal, [related(f, "=", series)], brief)
    has_dots = series[-1].is_op(r"\dots")
    series = series[:-2] if has_dots else series
    powers = (p.tokens for p in question.expressions if p.tokens[:1] == x and p.tokens != f)
    asked = [int(n) for p in powers for n in re.findall(r"^\^\{(\d+)\}$", spell(p[1:]))]
    order, whole = (_degree(goal, one, x) for one in (series, f))
    is_cut = has_dots or asked or question.says("truncates", "task:first terms")
    if not order or (whole is not None and not is_cut and not question.numbers):
        return None  # with nothing to say that it stops, a polynomial is expanded whole
    order = max([order, *asked])
    shifted = (
        replaced(side, x, fill("(#a + #x)", a=centre, x=x)) if "a" in goal.slots else side
        for side in (f, series)
    )
    left, right = shifted
    return all_of(
        goal, [related(left, "=", (*right, *fill(f"+ O(#x^{{{order + 1}}})", x=x)))], brief
    )


def _degree(goal: Goal, tokens: Tokens, x: Tokens) -> int | None:
    function = goal.question.engine.function(tokens, [name_of(x)], goal.facts)
    return degree(function.term, {function.arguments[0].name}) if function else None


def _terms_of(goal: Goal) -> tuple[Callable[..., Number | None], Numeric] | None:
    """The nth term of the goal's series, at a value of its variable if it has one."""
    letters = sorted(goal.question.engine.letters(goal.tokens, goal.facts))
    function = goal.question.engine.function(goal.tokens, letters, goal.facts)
    if (
        not function
        or letters[1:]
        or function.term.op != Op.SUM
        or function.term.args[3] is not terms.INFINITY
    ):
        return None
    body, index, *_ = function.term.args
    return lambda n, *x: function.value_of(
        terms.substitute(body, {index.name: terms.number(n)}), *x
    ), function


def _converges(term: Callable[[int], Number | None]) -> bool | None:
    """By the ratio of late terms, and where that is 1, by the power at which they fall."""
    with mp.workprec(300):
        first, second, later = (term(n) for n in (_LATE, _LATE + 1, 2 * _LATE))
        if first is None or second is None or later is None:
            return None
        if not first or not second:
            return True if not (first or second or later) else None
        ratio, power = second / first, mp.log(abs(first / later), 2)
        if abs(abs(ratio) - 1) > 1e-9:
            again = term(2 * _LATE + 1)
            is_steady = (
                again
                and (abs(again / later) < 1) == (abs(ratio) < 1) == (power > 0)
                and abs(power) > 99
            )
            return bool(abs(ratio) < 1) if is_steady else None
        if mp.re(ratio) < 0:
            return bool(power > 1e-3)
        return None if 1.0001 < power < 1.12 else bool(power > 1.1)


def by_convergence(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    found, said = _terms_of(goal), spell(values[0].tokens)
    if not found or found[1].arguments or said not in BEHAVIOURS:
        return None
    converges, claim = _converges(found[0]), (*goal.tokens, *values[0].tokens)
    is_absolute = _converges(lambda n: (term := found[0](n)) and abs(term)) if converges else False
    if converges is None or (is_absolute is None and said in ("absolutely", "conditionally")):
        return Attempt(
            Result("undecided", "its late terms do not tell whether it converges"), claim
        )
    manner = {True: ["absolutely"], False: ["conditionally"], None: []}[is_absolute]
    facts = ["converges", *manner] if converges else ["diverges"]
    truth = f"by its late terms it {' '.join(facts)}"
    return Attempt(confirmed(truth) if said in facts else Result("refuted", truth), claim)


def _interval(term: Callable[..., Number | None]) -> tuple[Number, Number] | None:
    """The centre and the radius, where the ratio of late terms is a power of the distance."""
    with mp.workprec(300):
        places = [mp.mpf(x) for x in (1009, 2003, 4001)]
        late = [(term(_LATE**2, x), term(_LATE**2 + 1, x)) for x in places]
        ratios = [abs(b / a) for a, b in late if a and b]
        if len(ratios) < len(late):
            return None
        for power in (1, 2, 3, 4):
            roots = [ratio ** (mp.mpf(1) / power) for ratio in ratios]
            rate = (roots[1] - roots[0]) / (places[1] - places[0])
            if rate and is_near((roots[2] - roots[0]) / (places[2] - places[0]) / rate, 1):
                radius = mp.inf if rate < 1e-5 else 0 if rate > 1e5 else 1 / rate
                return places[0] - roots[0] / rate, radius
    return None


def by_radius(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    found = _terms_of(goal)
    interval = _interval(found[0]) if found and found[1].arguments else None
    stated = goal.question.engine.number(values[0].tokens, goal.facts)
    if not interval or stated is None or values[1:]:
        return None
    truth = f"by the ratio of late terms the radius is {show(interval[1])}"
    result = confirmed(truth) if is_near(stated, interval[1]) else Result("refuted", truth)
    return Attempt(result, fill(r"\mathrm{radius} \, #s = #r", s=goal.tokens, r=values[0].tokens))


def by_interval(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    found, stated = _terms_of(goal), stated_regions(goal, values)
    interval = _interval(found[0]) if found and found[1].arguments else None
    if not found or not interval or not stated:
        return None
    centre, radius = interval
    ends = [mp.mpf(mp.nstr(centre + side * radius, 15)) for side in (-1, 1) if mp.isfinite(radius)]

    def converges(x: Number) -> bool | None:
        if not radius or not any(is_near(x, end) for end in ends):
            return bool(abs(x - centre) < radius or is_near(x, centre))
        with mp.workprec(300):
            exact = Fraction(float(x)).limit_denominator(10**6)  # the ends are seldom irrational
            x = mp.mpf(exact.numerator) / exact.denominator
            return _converges(lambda n: found[0](n, x))

    claim = fill(r"#s \text{ converges on } #r", s=goal.tokens, r=values[0].item.tokens)
    return Attempt(
        compared(stated, converges, ends, [centre, centre + 10**6]), claim, reads_labels=True
    )


def by_members(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The formula has to give the listed members, counted from 1 or from 0."""
    formula = values[0].tokens
    index = tokenize("k" if "k" in symbols_in(formula) else "n")
    attempts = [
        all_of(
            goal,
            [
                related(
                    fill(r"\left. #f \right|_{#n = #k}", f=formula, n=index, k=tokenize(str(n))),
                    "=",
                    member,
                )
                for n, member in enumerate(inside(goal.tokens, "()"), start)
            ],
            brief,
        )
        for start in (1, 0)
    ]
    return (
        None
        if values[1:]
        else next((one for one in attempts if one.result.is_verified), attempts[0])
    )


def by_listing(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The first members of a sequence, from the least index that the question shows, or from 1."""
    members = [value for value in values if spell(value.tokens) != r"\dots"]
    shown = " ".join(spell(item.tokens) for item in goal.question.items)
    start = min(map(int, _FIRST_INDEX.findall(shown)), default=1)
    facts = tuple(Fact(f.tokens, f.kind) for f in goal.question.facts)  # so a_1 bears on a_2
    steps = [
        related(fill(f"#a_{{{n}}}", a=goal.tokens), value.sign, value.tokens)
        for n, value in enumerate(members, start)
    ]
    return all_of(goal._replace(facts=facts), steps, brief) if members[1:] else None
