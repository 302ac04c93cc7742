"""Judges the stated solution of a differential equation or a recurrence."""

import re
from typing import NamedTuple

from proofdeck.algebra.cards.answers import answers_in, expression_in
from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.facts import Fact, apart_from, definition
from proofdeck.algebra.cards.names import is_number, symbols_among, symbols_in
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.relations import combined
from proofdeck.algebra.cards.roots import put_into
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.cards.writing import (
    steps_of,
    tex_of,
    tokens_of,
)
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, tokenize, walk

_CONSTANTS = {"e", r"\pi", "i"}
_ARBITRARY = re.compile(r"[A-DKc]|[cCAkK]_\d|\\(?:var)?phi|\\delta")
_NO_CLOSED_FORM = ("O", r"\Theta", r"\pm", r"\int")
_ORDER = re.compile(r"'+|d\^\d|\\d+ot")


class Function(NamedTuple):
    name: str
    variable: str  # if the equation names it
    is_sequence: bool


def unknown_function(problem: list[Chain]) -> Function | None:
    """What is differentiated, or taken at a shifted index."""
    spelled = " ".join(
        tex_of(tokens_of(chain)).replace(" ", "").replace(r"\,", "") for chain in problem
    )
    letter = r"\\[a-z]+|[a-zA-Z]"
    forms = (
        rf"\\frac\{{d(?:\^\d)?(?P<name>{letter})(?:\(.\))?\}}\{{d(?P<variable>{letter})(?:\^\d)?\}}",
        rf"\\d?dot\{{(?P<name>{letter})\}}(?P<variable>)",
        rf"(?P<name>{letter})(?:'|\^\{{\\prime)(?P<variable>)",
        r"(?P<name>[a-zA-Z])_\{(?P<variable>[ijknt])[-+]\d\}",
        r"(?P<name>[a-zA-Z])\((?P<variable>n)(?:[-+/]\d)\)",
    )
    for place, form in enumerate(forms):
        if found := re.search(form, spelled):
            return Function(found["name"], found["variable"] or "t" * (place == 1), place == 3)
    return None


def judge_function(
    reading: Reading, problem: list[Chain], function: Function, part: int
) -> dict[int, Ruling]:
    """The last formula for the function is put into the equation and its initial conditions."""
    number, variable, value = _stated(reading, function, part)
    letters = symbols_in(value)
    if not value or function.name in letters or any(t.text in _NO_CLOSED_FORM for t in walk(value)):
        return {}
    usual = (name for name in "xtnz" if name in letters and name != function.name)
    variable = variable or function.variable or next(usual, "x")
    argument = f"_{{{variable}}}" if function.is_sequence else f"({variable})"
    solution = definition(tokenize(function.name + argument), value)
    facts = [fact for fact in apart_from({function.name}, reading.facts) if fact.name != variable]
    known = symbols_among(problem)
    explained = {*known, *_CONSTANTS, variable, *(fact.name for fact in facts)}
    constants = symbols_in(reading.trials.reach(value, facts)) - explained
    facts += [Fact(tokenize(name), "real") for name in sorted(constants) if name in "ABCDK"]
    equations = [step for chain in problem for step in steps_of(chain) if _is_about(step, function)]
    if constants:  # a general solution is yet to meet the initial conditions
        equations[1:] = [step for step in equations[1:] if not is_number(step.sides[1])]
    if not equations:
        return {}
    ruling = combined(
        [
            put_into(reading, [solution], step, reading.trials.step(step, [*facts, solution]))
            for step in equations
        ]
    )
    is_sure = (
        all(map(_ARBITRARY.fullmatch, constants))
        and (variable in letters or not letters)
        and known & {"x", "t"} <= {variable, function.name}
        and not reading.prose.is_denied(number)
    )
    is_general = "general solution" in reading.prose.parts[QUESTION] and len(equations) == 1
    if is_verified(ruling.result) and is_general and len(constants) < _order(equations[0]):
        message = "it is a solution, but has too few constants to be the general one"
        ruling = ruling._replace(result=Result("refuted", message, "add the missing term"))
    return {number: ruling if is_sure or ruling.result.verdict != "refuted" else ruling.withdrawn()}


def _stated(reading: Reading, function: Function, part: int) -> tuple[int, str, Tokens]:
    """Its passage, the variable if that is named, and the value."""
    for number, chain in reversed(list(reading.chains(part))):
        subject = chain.sides[0]
        variables = symbols_in(chain.sides[-1]) & {function.variable, *"xtnz"}
        is_general = _is_general(subject, function) and (subject[1:] or variables)
        if is_general and all(relation.text == "=" for relation in chain.relations):
            return number, tex_of(subject[1].parts[0]) if subject[1:] else "", chain.sides[-1]
    bare = (one for one in answers_in(reading, part) if expression_in(reading.formulas[one.number]))
    return next(((answer.number, "", answer.tokens) for answer in bare), (0, "", ()))


def _is_general(side: Tokens, function: Function) -> bool:
    """`y`, `y(t)` or `a_n`, but not `y(0)`, `y_h` or `a_{n+1}`."""
    if side[:1] != tokenize(function.name) or len(side) != 2:
        return side == tokenize(function.name)
    is_its_form = side[1].text == ("_" if function.is_sequence else "()")
    return is_its_form and [token.kind for token in side[1].parts[0]] == [Tok.NAME]


def _is_about(step: Chain, function: Function) -> bool:
    names = (function.name, rf"\dot{{{function.name}}}", rf"\ddot{{{function.name}}}")
    return step.relations[0].text == "=" and any(t.text in names for t in walk(tokens_of(step)))


def _order(equation: Chain) -> int:
    marks = _ORDER.findall(tex_of(tokens_of(equation)))
    orders = (
        int(mark[-1]) if mark[-1].isdigit() else mark.count("'") + mark.count("d") for mark in marks
    )
    return max(orders, default=0)
