"""Solutions of differential equations: explicit, implicit, as a basis, or of a system."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mpmath import mp

from proofdeck.algebra.cards.reading.facts import Fact, apart_from, definition
from proofdeck.algebra.cards.reading.names import has_any, inside, name_of, symbols_in
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, all_of, confirmed, incomplete
from proofdeck.algebra.cards.tasks.regions import each_sign
from proofdeck.algebra.cards.tasks.zeros import cells
from proofdeck.algebra.check.chain import worst
from proofdeck.algebra.core import matrices
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import Chain, chain_of
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize, walk
from proofdeck.algebra.syntax.writing import fill, joined, related, replaced, rewritten, tokens_of

_NEARBY, _SERIES_BITS = mp.mpf(2) ** -50, 900  # a step from a centre, and room for its powers
_CONSTANT = re.compile(r"[cC](_\d)?")
_RATE = re.compile(r"\\d?dot\{(\w)\}|\\frac\{d(?:\^\{\d\})?(\\?\w+)\}")
_ORDER = re.compile(r"'|\^\{(?:\\prime|\(\d\))|_\{[a-z][-+]\d\}")


def _unknowns(tokens: Tokens) -> list[str]:
    """The functions that are differentiated, or the sequences whose index is shifted."""
    found = ["".join(groups) for groups in _RATE.findall(spell(tokens))]
    for row in (tokens, *(part for token in walk(tokens) for part in token.parts)):
        for place in (n for n, token in enumerate(row) if n and _ORDER.match(spell((token,)))):
            found.append(name_of(row[place - 1 - (row[place - 1].text == "_") : place]))
    return list(dict.fromkeys(filter(None, found))) or ["y"]


def by_differentiating(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    chains = [chain_of(one) for one in split(goal.tokens, Tok.CONNECTIVE)]
    unknowns = _unknowns(goal.tokens)
    goal = goal._replace(facts=tuple(apart_from(unknowns, goal.facts)))
    if unknowns[1:]:
        stated = {name_of(value.label): value.tokens for value in values}
        return _of_system(goal, chains, stated, brief) if {*stated} == {*unknowns} else None
    (name,) = unknowns
    if not values[1:] and any(token.kind == Tok.TABLE for token in walk(values[0].tokens)):
        vector = rewritten(values[0].tokens, _with_products)
        y, t = tokenize(name), _variable(goal, [vector])
        rate, equation = fill(r"\frac{d}{d#t}[#y(#t)]", y=y, t=t), goal.tokens
        for prime in ("#y'", r"#y^{\prime}"):  # which would be read as a transpose
            equation = replaced(equation, fill(prime, y=y), rate)
        chains = [chain_of(one) for one in split(equation, Tok.CONNECTIVE)]
        return _of_system(goal, chains, {name: vector}, brief)
    is_named = all(not v.label or (name_of(v.label) and v.label[0].text == name) for v in values)
    if is_named and name not in symbols_in(values[0].tokens):
        return _explicit(goal, chains, name, values, brief)
    return _implicit(goal, chains, name, values[-1], brief) if not values[1:] else None


def _with_products(row: Tokens) -> Tokens:
    """A constant before a column is its factor."""
    tokens = row[:1]
    for before, token in pairwise(row):
        is_factor = before.kind == Tok.SCRIPT and token.kind == Tok.GROUP
        tokens += (*fill(r"\cdot"), token) if is_factor else (token,)
    return tokens


def _explicit(
    goal: Goal, chains: list[Chain], name: str, values: Sequence[Value], brief: bool
) -> Attempt | None:
    """Several solutions with no constant are meant as a basis."""
    members = [one for value in values for one in inside(value.tokens, "{}") or [value.tokens]]
    for value in values[:-1]:  # y₂ may be written in terms of y₁
        members = [
            replaced(one, value.label, fill("(#x)", x=value.tokens)) if value.label[1:] else one
            for one in members
        ]
    if all(has_any(one, r"\dots") and not has_any(one, r"\sum", r"\prod") for one in members):
        return _truncated(goal, chains, name, members)
    if members[1:] and any(map(_CONSTANT.fullmatch, symbols_in(members[0]))):
        return _with_singular(goal, chains, name, values, brief) if values[1:] else None
    if members[1:]:
        terms = (fill(rf"c_{n} \cdot (#y)", y=one) for n, one in enumerate(members, 1))
        members = [joined(terms, "+")]
    index = re.search(rf"{re.escape(name)}_\{{([a-z])", spell(goal.tokens))
    label = (
        values[0].label if values[0].label[-1:] and values[0].label[-1].kind == Tok.GROUP else ()
    )
    head = label or tokenize(f"{name}_{index[1]}" if index else name)
    steps = [related(head, "=", one) for one in each_sign(members[0])]
    premises = [Fact(tokens_of(chain)) for chain in chains]
    # A solution is one on some interval: where its series converges, or its roots are real.
    near = premises + _nearby(goal, members[0])
    is_series = has_any(members[0], r"\sum") and not index
    result = all_of(goal, steps, brief, near if is_series else premises).result
    if not result.is_verified and result.reason != "incomplete" and _has_root(goal) and not index:
        local = all_of(goal, steps, brief, near).result
        result = local if local.is_verified or local.verdict == "refuted" else result
    if result.reason == "incomplete" and goal.question.says("one"):
        solution = definition(
            head if head[1:] else fill("#y(#x)", y=head, x=_variable(goal, members)), members[0]
        )
        result = all_of(goal, chains, brief, [solution]).result
    elif result.reason == "incomplete":
        result = incomplete(result.message)
    claim = (*goal.tokens, *fill(r"\iff"), *joined(map(tokens_of, steps)))
    return Attempt(result, claim, reads_labels=True)


def _with_singular(
    goal: Goal, chains: list[Chain], name: str, values: Sequence[Value], brief: bool
) -> Attempt | None:
    """A family, and then the solutions that it lacks."""
    head = fill("#y(#x)", y=tokenize(name), x=_variable(goal, [values[0].tokens]))
    family = _explicit(goal, chains, name, values[:1], brief)
    others = [all_of(goal, chains, brief, [definition(head, one.tokens)]) for one in values[1:]]
    return family and family._replace(result=worst([one.result for one in (family, *others)]))


def _has_root(goal: Goal) -> bool:
    return bool(re.search(r"\\sqrt|\^\{1/\d\}", spell(goal.tokens)))


def _nearby(goal: Goal, value: Tokens) -> list[Fact]:
    constants = sorted(filter(_CONSTANT.fullmatch, symbols_in(value))) if _has_root(goal) else []
    near = fill(r"\frac{1}{10} < #x < \frac{1}{5}", x=_variable(goal, [value]))
    return [Fact(near), *(Fact(tokenize(f"{name} > 20")) for name in constants)]


def _variable(goal: Goal, formulas: Sequence[Tokens]) -> Tokens:
    letters = frozenset[str]().union(*map(symbols_in, (goal.tokens, *formulas)))
    return tokenize("t" if "t" in letters or "x" not in letters else "x")


def _truncated(goal: Goal, chains: list[Chain], name: str, members: list[Tokens]) -> Attempt | None:
    """Near its centre, what a series leaves of the equation is far less with its last term."""
    engine, (equation, *starts) = goal.question.engine, chains
    x, gap = _variable(goal, members), fill("#l - #r", l=equation.sides[0], r=equation.sides[1])
    centre = engine.number(starts[0].sides[0][-1].parts[0]) if starts else 0
    head, results = fill("#y(#x)", y=tokenize(name), x=x), []
    for member in members:
        whole, shorter = (definition(head, _cut_off(member, count)) for count in (1, 2))
        left = [engine.function(gap, [spell(x)], [*goal.facts, one]) for one in (whole, shorter)]
        with mp.workprec(_SERIES_BITS):
            rests = [one(centre + _NEARBY) for one in left if one and centre is not None]
        if not rests[1:] or None in rests:
            return None
        if abs(rests[0]) >= abs(rests[1]) * mp.sqrt(_NEARBY):
            results.append(Result("refuted", "its terms do not meet the equation to their order"))
        else:
            results.append(confirmed("it meets the equation to the order of its last term"))
        results += [all_of(goal, starts, False, [whole]).result] if starts else []
    if not starts and not members[1:] and not goal.question.says("one"):
        results.append(Result("undecided", "it is a solution, but there may be others"))
    claim = (*goal.tokens, *fill(r"\iff #y =", y=head), *joined(members))
    return Attempt(worst(results), claim, reads_labels=True)


def _cut_off(series: Tokens, count: int) -> Tokens:
    """Without its dots, or with a `count` of 2, without the term before its last dots too."""
    rows = (series, *(part for token in walk(series) for part in token.parts))
    last = [row for row in rows if row and row[-1].is_op(r"\dots")][-1:]

    def cut(row: Tokens, terms: int) -> Tokens:
        signs = [0, *(n for n, token in enumerate(row) if token.is_op("+", "-"))]
        is_open = row[1:] and row[-1].is_op(r"\dots") and len(signs) > terms
        return (row[: signs[-terms]] or tokenize("0")) if is_open else row

    for row in last:
        series = replaced(series, row, cut(row, count))
    return rewritten(series, lambda row: cut(row, 1))


def _of_system(goal: Goal, chains: list[Chain], stated: dict[str, Tokens], brief: bool) -> Attempt:
    """Its functions may be the entries of one vector."""
    question, t = goal.question, _variable(goal, list(stated.values()))
    facts = [definition(fill("#y(#t)", y=tokenize(y), t=t), value) for y, value in stated.items()]
    result = all_of(goal, chains, brief, facts).result
    letters = set[str]().union(*(question.engine.letters(one) for one in stated.values()))
    constants = sorted(letters - question.symbols - {spell(t)})
    size = max(len(stated), *question.size(facts[0].value))
    lacking = size - (len(chains) - len(stated)) * size // len(stated)
    if result.is_verified and lacking > 0 and not question.says("one"):
        vector = fill("(#y)", y=joined(stated.values()))
        function = question.engine.function(vector, constants, goal.facts)
        units = matrices.identity(len(constants)) if function else []
        ends = [cells(function(*row)) for row in ([0] * len(constants), *units) if function]
        spans = [[a - b for a, b in zip(end, ends[0], strict=True)] for end in ends[1:]]
        if len(spans) < lacking or matrices.rank(spans) < lacking:
            result = incomplete("it is a solution, but there are others")
    claim = (*goal.tokens, *fill(r"\iff"), *joined(fact.tokens for fact in facts))
    return Attempt(result, claim, reads_labels=True)


def _implicit(
    goal: Goal, chains: list[Chain], name: str, value: Value, brief: bool
) -> Attempt | None:
    """Along F(x, y) = c the slope is −F_x / F_y, which has to meet the equation."""
    x, y = _variable(goal, [value.item.tokens]), tokenize(name)
    if not value.label or name not in symbols_in(value.item.tokens):
        return None
    curve = fill("#l - #r", l=value.label, r=value.tokens)
    slope = fill(
        r"\left(-\frac{\frac{\partial}{\partial #x}[#F]}{\frac{\partial}{\partial #y}[#F]}\right)",
        F=curve,
        x=x,
        y=y,
    )
    equation = tokens_of(chains[0])
    for old in ("#y'", r"#y^{\prime}", r"\frac{d#y}{d#x}", "d#y"):
        equation = replaced(
            equation,
            fill(old, x=x, y=y),
            (*tokenize(r"1 \cdot"), *slope) if old == "d#y" else slope,
        )
    equation = (
        replaced(equation, fill("d#x", x=x), tokenize("(1)"))
        if "d" in symbols_in(equation)
        else equation
    )
    attempt = all_of(goal, [chain_of(equation)], brief)
    if attempt.result.verdict == "refuted":  # it may hold only on the curve
        on_curve = all_of(goal, [chain_of(equation)], brief, [Fact(fill("#F = 0", F=curve))])
        is_free = symbols_in(curve) - {spell(x), name} == symbols_in(
            value.tokens
        )  # a family fills the plane
        attempt = attempt if is_free and not on_curve.result.is_verified else on_curve
    results = [attempt.result]
    for start in chains[1:]:
        at = fill("#x = #a, #y = #b", x=x, a=start.sides[0][-1].parts[0], y=y, b=start.sides[1])
        results.append(
            all_of(
                goal,
                [related(fill(r"\left. #F \right|_{#at}", F=curve, at=at), "=", tokenize("0"))],
                brief,
            ).result
        )
    is_family = chains[1:] or symbols_in(curve) - goal.question.symbols - {"e", spell(x)}
    if not is_family and not goal.question.says("one"):
        results.append(incomplete("it is a solution, but there are others"))
    return Attempt(
        worst(results), (*goal.tokens, *fill(r"\iff"), *value.item.tokens), reads_labels=True
    )
