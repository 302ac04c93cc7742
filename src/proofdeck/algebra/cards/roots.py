"""Judges the stated solutions of an equation or a system, and looks for one that is missing."""

import re

from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.facts import Fact, apart_from, definition, premise
from proofdeck.algebra.cards.names import name_of, symbols_among, symbols_in
from proofdeck.algebra.cards.prose import any_of
from proofdeck.algebra.cards.questions import Question, Task
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.relations import combined
from proofdeck.algebra.cards.stated_values import Value, stated_values
from proofdeck.algebra.cards.trials import is_verified, judged
from proofdeck.algebra.cards.writing import (
    bracketed,
    related,
    steps_of,
    tex_of,
    tokens_of,
)
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, spell, split, tokenize, walk

_CONSTANTS = {"e", r"\pi", "i", "I"}
_WHOLE = {"k", "n", "m"}  # as in x = kπ
_PERIODIC = {"sin", "cos", "tan", "cot", "sec", "csc"}
_JUST_ONE = re.compile(r"\b(?:an?|one|the) (?:\w+ )?(?:root|solution|zero)\b(?! set)|\bwhich\b")
_SIFTS = any_of(r"check\w*|candidates?|squaring|leaves|valid|only|domain|spurious|but|exclud\w+")
_SELECTS = any_of(
    r"positive|negative|principal|physical\w*|tak\w+|choos\w+|keep\w*|only|e\.g|example|one of"
)


def judge_roots(
    reading: Reading, question: Question, problem: list[Chain], part: int
) -> dict[int, Ruling]:
    letters = _letters(reading, problem)
    asked = question.details.get("variable")
    wanted = [name_of(reading.formulas[int(asked[1:])])] if asked else sorted(letters)
    values = stated_values(reading, part, letters, wanted)
    equations = _equations(reading, problem, {*values})
    is_complete = letters <= {*values}
    if not equations or (len(values) < len(equations) and not is_complete):
        return {}
    facts = apart_from({*values}, reading.facts)
    is_denied = any(map(reading.prose.is_denied, reading.card.numbers_in(part)))
    is_asserted = not is_denied and not reading.prose.has_other_arithmetic
    rulings: dict[int, list[Ruling]] = {}
    for solution in zip(*values.values(), strict=True):
        point = dict(zip(values, solution, strict=True))
        used = frozenset[str]().union(*(symbols_in(value.tokens) for value in solution))
        known = [*_kinds(used - letters, facts), *facts]
        ruling = combined([_satisfies(reading, equation, point, known) for equation in equations])
        is_determined = is_complete or not used.isdisjoint(letters)
        is_explained = used <= {*letters, *_CONSTANTS, *_WHOLE, *reading.quantities.units}
        if ruling.result.verdict == "refuted" and not (
            is_asserted and is_determined and is_explained
        ):
            ruling = ruling.withdrawn()
        for value in solution[-1:] if ruling.result.verdict == "refuted" else solution:
            rulings.setdefault(value.number, []).append(ruling)
    found = {number: combined(some) for number, some in rulings.items()}
    right = {number: ruling for number, ruling in found.items() if is_verified(ruling.result)}
    if right != found:
        has_right = any(is_verified(one.result) for some in rulings.values() for one in some)
        return right if has_right and _SIFTS.search(reading.prose.parts[part]) else found
    if is_asserted and is_complete and len(values) == 1:
        ((unknown, roots),) = values.items()
        if missing := _missing(reading, question, problem, unknown, roots):
            found[roots[-1].number] = found[roots[-1].number]._replace(result=missing)
    return found


def _letters(reading: Reading, problem: list[Chain]) -> frozenset[str]:
    """The unknowns and parameters."""
    asked = reading.card.numbers_in(QUESTION)
    functions = [fact for fact in reading.facts if fact.is_function]
    values = [fact for fact in reading.facts if fact.is_value and fact.source in asked]
    letters = symbols_in(reading.trials.reach(sum(map(tokens_of, problem), ()), functions))
    return letters - {*_CONSTANTS, *reading.quantities.units, *(f.name for f in functions + values)}


def _equations(reading: Reading, problem: list[Chain], unknowns: set[str]) -> list[Chain]:
    """Those in the unknowns, but for the definition of a function that another one uses."""
    functions = [fact.tokens for fact in reading.facts if fact.is_function and not fact.is_value]
    steps = (step for chain in problem for step in steps_of(chain) if step.relations[0].text == "=")
    return [
        step
        for step in steps
        if symbols_among([step]) & unknowns and not (problem[1:] and tokens_of(step) in functions)
    ]


def _kinds(new: frozenset[str], facts: list[Fact]) -> list[Fact]:
    """Of the letters that only the answer has."""
    kinds = [Fact(tokenize(name), "integer") for name in sorted(new & _WHOLE)]
    unit = Fact(tokenize("i"), "imaginary unit")
    return [*kinds, unit] if "i" in new and unit not in facts else kinds


def _satisfies(
    reading: Reading, equation: Chain, point: dict[str, Value], facts: list[Fact]
) -> Ruling:
    values = [definition(tokenize(name), value.tokens) for name, value in point.items()]
    result = reading.trials.step(equation, [*facts, *values])
    is_rounded = any(not value.is_exact or "." in spell(value.tokens) for value in point.values())
    if is_rounded and not is_verified(result):
        result = _near_root(reading, equation, point, facts) or result._replace(verdict="undecided")
    ruling = put_into(reading, values, equation, result)
    flipped = definition(values[0].subject, (Token(Tok.OP, "-"), bracketed(values[0].value)))
    if (
        result.verdict == "refuted"
        and not values[1:]
        and reading.trials.holds(equation, [*facts, flipped])
    ):
        return ruling._replace(result=ruling.result._replace(hint="true if its sign is flipped"))
    return ruling


def put_into(reading: Reading, solution: list[Fact], equation: Chain, result: Result) -> Ruling:
    """The result of judging an equation under a solution, as a ruling on the solution."""
    stated = ", ".join(reading.shown(fact.tokens) for fact in solution)
    shown = reading.shown(tokens_of(equation))
    if result.verdict == "refuted":
        result = result._replace(message=f"`{stated}` does not satisfy `{shown}`: {result.message}")
    elif result.verdict == "definition":
        result = Result("undecided", f"`{stated}` could not be put into `{shown}`")
    steps = (f"Put ${stated}$ into ${shown}$.", *result.steps)
    result = result._replace(steps=steps, hint="", at=-1)
    return Ruling(result, rf"{stated} \implies {shown}", is_implied=True)


def _near_root(
    reading: Reading, equation: Chain, point: dict[str, Value], facts: list[Fact]
) -> Result | None:
    """A rounded root is right if the sides cross within one in its last digit."""
    (name, value), *others = point.items()
    number = spell(value.tokens).removeprefix("+")
    if others or not re.fullmatch(r"-?\d*\.?\d+", number):
        return None
    digits = len(number.partition(".")[2])
    orders = [related(equation.sides[0], order, equation.sides[1]) for order in (r"\le", r"\ge")]
    ends = (definition(tokenize(name), tokenize(f"{number} {s} 10^{{-{digits}}}")) for s in "-+")
    below, above = ([reading.trials.holds(one, [*facts, end]) for one in orders] for end in ends)
    if not any(below) or not any(above):
        return None
    if below != above:
        return Result("tested", "the sides cross within one in its last digit")
    return Result("refuted", "the sides do not meet within one in its last digit")


def _missing(
    reading: Reading, question: Question, problem: list[Chain], unknown: str, roots: list[Value]
) -> Result | None:
    """A further solution, where all were asked for."""
    facts = apart_from({unknown}, reading.facts)
    reached = walk(reading.trials.reach(sum(map(tokens_of, problem), ()), facts))
    is_rounded = any(not root.is_exact or "." in spell(root.tokens) for root in roots)
    if is_rounded or any(token.text in _PERIODIC for token in reached):
        return None
    if question.operation.task == Task.EIGENVALUES:
        return _wrong_trace(reading, problem[0], roots, facts)
    is_narrowed = _JUST_ONE.search(reading.prose.parts[QUESTION]) or _SELECTS.search(
        reading.prose.text
    )
    has_letters = any(symbols_in(root.tokens) - {"e", r"\pi"} for root in roots)
    if is_narrowed or has_letters or question.is_bare or not question.is_whole:
        return None
    claim = r" \text{ or } ".join(f"{unknown} = {tex_of(root.tokens)}" for root in roots)
    premises = [premise(chain) for chain in problem if reading.defined_by(chain) in ("", unknown)]
    result = judged(claim, reading.trials.lines([*facts, *premises]))
    if result.verdict != "refuted":
        return None
    root = result.message.partition(", the left")[0].removeprefix("for ")
    return Result("refuted", f"a solution is missing: {root}", "add it, or say which are wanted")


def _wrong_trace(
    reading: Reading, equation: Chain, roots: list[Value], facts: list[Fact]
) -> Result | None:
    """As many eigenvalues as rows add up to the trace."""
    matrix = equation.sides[0][1].parts[0][:-3]
    rows = next(
        len([*filter(None, split(t.parts[0], Tok.ROW))])
        for t in walk(matrix)
        if t.kind == Tok.TABLE
    )
    total = tokenize(" + ".join(f"({tex_of(root.tokens)})" for root in roots))
    trace = related(tokenize(rf"\mathrm{{tr}}({tex_of(matrix)})"), "=", total)
    if len(roots) != rows or reading.trials.step(trace, facts, brief=True).verdict != "refuted":
        return None
    return Result("refuted", "an eigenvalue is missing: these do not add up to the trace")
