"""Results that are lines, planes, eigenvectors or bases."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from proofdeck.algebra.cards.reading.facts import Fact, apart_from
from proofdeck.algebra.cards.reading.names import has_any, inside, listed, name_of, symbols_in
from proofdeck.algebra.cards.tasks.equations import by_solving
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, all_of
from proofdeck.algebra.cards.tasks.slots import table
from proofdeck.algebra.check.chain import worst
from proofdeck.algebra.syntax.statements import Chain, chain_of, has_relation
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize
from proofdeck.algebra.syntax.writing import fill, joined, related, replaced, tokens_of


def by_equation(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The result has to hold on the goal's line or plane, or at its points, but not everywhere."""
    engine = goal.question.engine
    axes = [name_of(one) for one in inside(goal.slots.get("space", ()), "()")] or ["x", "y"]
    goal = goal._replace(facts=tuple(apart_from(axes, goal.facts)))
    attempts = []
    for value in values:
        label = value.label
        is_graph = not label or (name_of(label) and name_of(label) not in axes)
        equation = related(tokenize(axes[-1]) if is_graph else label, "=", value.tokens)
        if (
            is_graph and not label[1:] and symbols_in(value.tokens).isdisjoint(axes)
        ) or engine.holds(equation, goal.facts):
            return None
        if has_relation(goal.tokens):
            attempts.append(all_of(goal, [equation], brief, [Fact(goal.tokens)]))
            continue
        at = r"\left. (#l - #r) \right|_{x = #A, y = #B} = 0"
        points = (split(row, Tok.CELL) for row in split(goal.tokens[0].parts[0], Tok.ROW))
        steps = [
            chain_of(fill(at, l=equation.sides[0], r=value.tokens, A=a, B=b)) for a, b in points
        ]
        attempts.append(all_of(goal, steps, brief))
    on_curve = (Fact(tokens_of(equation)),)
    return _together(attempts)._replace(cases=(on_curve,))


def by_polar(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """The rectangular equation has to hold on the polar one's curve, whichever is the question."""
    goal = goal._replace(facts=tuple(apart_from([*"xyr", r"\theta"], goal.facts)))
    attempts = []
    for value in values:
        pair = [goal.tokens, (*value.label, *fill("="), *value.tokens)]
        polar, plane = pair[::-1] if has_any(goal.tokens, *"xy") else pair
        if not value.label or has_any(polar, *"xy") or has_any(plane, "r", r"\theta"):
            return None
        for axis, wave in (("x", "cos"), ("y", "sin")):
            plane = replaced(plane, tokenize(axis), tokenize(rf"(r \{wave} \theta)"))
        if spell(polar) == "r=0" or goal.question.engine.holds(chain_of(plane), goal.facts):
            return None  # the pole is on many a curve, and an identity holds on all
        attempts.append(all_of(goal, [chain_of(plane)], brief, [Fact(polar)]))
    return _together(attempts)


def _together(attempts: Sequence[Attempt]) -> Attempt:
    failed = [one for one in attempts if one.result.verdict == "refuted"]
    claim = joined((one.claim for one in failed[:1] or attempts), r", \quad")
    return Attempt(worst([one.result for one in attempts]), claim, reads_labels=True)


def _vectors_in(goal: Goal, tokens: Tokens) -> list[Tokens]:
    members = inside(tokens[-1:], "{}") or [tokens]
    return members if all(min(goal.question.size(one)) == 1 for one in members) else []


def _as_asked(goal: Goal, vectors: list[Tokens]) -> list[Chain]:
    """That they are orthogonal, or of length 1, if the question says so."""
    forms = [
        fill(r"#u \cdot #v = 0", u=u, v=v)
        for u, v in combinations(vectors, 2)
        if goal.question.says("perpendicular")
    ]
    forms += [fill(r"\|#v\| = 1", v=v) for v in vectors if goal.question.says("normalised")]
    return [chain_of(form) for form in forms]


def by_vectors(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """`#R` is the matrix whose columns the result lists, and `#k` their number."""
    groups = [_vectors_in(goal, value.tokens) for value in values]
    if not all(groups):
        return None
    vectors = [vector for group in groups for vector in group]
    tokens = fill(goal.form, goal.slots, R=table([vectors]), k=tokenize(str(len(vectors))))
    steps = [chain_of(one) for one in split(tokens, Tok.OP, ";")]
    return all_of(goal, steps + _as_asked(goal, vectors), brief)


def by_eigen(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """Numbers have to be all the eigenvalues, and vectors eigenvectors; `v ↔ λ` pairs them."""
    matrix = goal.slots["A"]
    numbers: list[Tokens] = []
    vectors: list[Tokens] = []
    steps = []
    for value in values:
        is_pair = value.item.signs == (r"\leftrightarrow",)
        own = _vectors_in(goal, value.label if is_pair else value.tokens)
        stated = value.tokens if is_pair else goal.slots.get("a")
        for v in own:
            factor = stated or fill(r"\frac{#v \cdot (#A \cdot #v)}{#v \cdot #v}", v=v, A=matrix)
            steps.append(chain_of(fill(r"#A \cdot #v = #a \cdot #v", A=matrix, v=v, a=factor)))
            steps.append(chain_of(fill(r"\|#v\| > 0", v=v)))
        vectors += own
        numbers += listed(value.tokens) if is_pair or not own else []
    is_unfit = any(any(goal.question.size(number)) for number in numbers)
    if is_unfit or (goal.task.name == "eigenvectors" and not vectors):
        return None
    attempts = [all_of(goal, steps + _as_asked(goal, vectors), brief)] if steps else []
    attempts += _as_eigenvalues(goal, numbers, values[0], brief) if numbers else []
    cases = next((one.cases for one in attempts if one.cases), ())
    return _together(attempts)._replace(cases=cases) if attempts else None


def _as_eigenvalues(goal: Goal, numbers: list[Tokens], first: Value, brief: bool) -> list[Attempt]:
    """They are all the roots, and if there is one for each row, they sum to the trace."""
    matrix = goal.slots["A"]
    size = range(goal.question.size(matrix)[0])
    identity = table([[tokenize(str(int(row == column))) for column in size] for row in size])
    slots = {"A": matrix, "x": tokenize(r"\lambda"), "I": identity}
    polynomial = goal._replace(form=r"\det(#A - #x \cdot #I) = 0", slots=slots)
    bare = replace(first.item, chain=Chain((numbers[0],), ()))
    found = [by_solving(polynomial, [Value(bare, x, first.sign) for x in numbers], brief)]
    if len(numbers) == len(size) and not any(has_any(x, r"\pm") for x in numbers):
        total = joined((fill("(#x)", x=x) for x in numbers), "+")
        trace = related(fill(r"\mathrm{tr}(#A)", A=matrix), first.sign, total)
        found.append(all_of(goal, [trace], brief))
    return list(filter(None, found))
