"""Finds the problem that a question sets, and has the stated solution judged."""

import re

from proofdeck.algebra.cards.answers import expression_in
from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.inequalities import judge_range
from proofdeck.algebra.cards.names import name_of
from proofdeck.algebra.cards.questions import Question, Task
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.roots import judge_roots
from proofdeck.algebra.cards.unknown_functions import judge_function, unknown_function
from proofdeck.algebra.cards.writing import (
    related,
    tex_of,
)
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, tokenize, walk

_ZERO = (Token(Tok.NUMBER, "0"),)


def judge_solution(reading: Reading, question: Question, part: int) -> dict[int, Ruling]:
    """A ruling for each passage that states a solution."""
    problem = _problem(reading, question)
    is_exempt = any(
        reading.card.passages[n].exemption == "ignore" for n in reading.card.numbers_in(part)
    )
    if not problem or is_exempt:
        return {}
    if function := unknown_function(problem):
        return judge_function(reading, problem, function, part)
    if all(relation.text in ORDERS for chain in problem for relation in chain.relations):
        return judge_range(reading, problem, part)
    return judge_roots(reading, question, problem, part)


def _problem(reading: Reading, question: Question) -> list[Chain]:
    """The question's relations. An expression whose roots are wanted is set to zero."""
    stated = [chain for _, chain in reading.chains(QUESTION) if all(chain.sides)]
    subject = _subject(reading, question)
    if question.operation.task == Task.EIGENVALUES:
        polynomial = tokenize(rf"\det({tex_of(subject)} - \lambda I)")
        is_matrix = any(token.kind == Tok.TABLE for token in walk(subject))
        return [related(polynomial, "=", _ZERO)] if is_matrix else []
    if subject and not name_of(subject) and re.search("root|zero", reading.prose.parts[QUESTION]):
        conditions = (chain for chain in stated if chain.sides[1] != subject)
        return [related(subject, "=", _ZERO), *conditions]
    return stated


def _subject(reading: Reading, question: Question) -> Tokens:
    """The expression that the question is about, or the value that it gives a name."""
    numbers = question.subjects[:1] or reading.card.numbers_in(QUESTION)
    if question.subjects and (expression := expression_in(reading.formulas[numbers[0]])):
        fact = reading.definition_of(name_of(expression))
        return fact.value if fact else expression
    return next((fact.value for fact in reading.facts if fact.name and fact.source in numbers), ())
