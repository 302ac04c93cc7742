"""Gives each formula of a card its ruling."""

import re
from collections.abc import Iterator

from proofdeck.algebra.cards.answers import Answer, answers_in, expression_in, judge_answer, pair_in
from proofdeck.algebra.cards.card import ANSWER, FIRST_OPTION, QUESTION, Card, Ruling
from proofdeck.algebra.cards.facts import Fact, bearing_on
from proofdeck.algebra.cards.names import is_squared_name, name_of, symbols_in
from proofdeck.algebra.cards.questions import (
    PLAIN,
    SOLVE,
    Question,
    Task,
    is_setting,
    question_in,
    questions_in_one,
    stated_answers,
)
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.relations import DEFINITION, combined, judge_relations, with_slip
from proofdeck.algebra.cards.solutions import judge_solution
from proofdeck.algebra.cards.standards import with_standards
from proofdeck.algebra.cards.suspects import Suspect
from proofdeck.algebra.cards.trials import is_verified, judged
from proofdeck.algebra.check.formula import MAX_RELATIONS
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import may_state_relation
from proofdeck.algebra.syntax.tokens import Tok, spell, tokenize

_HYPOTHESIS = re.compile(r"H_\{(?:[01aA]|null|alt)\}:")


def judge_card(card: Card) -> dict[int, Ruling]:
    """By the number of its passage. A formula that claims nothing has none."""
    reading = Reading(card)
    question = _question(reading)
    reading.is_solving = bool(question and _is_about_an_equation(reading, question))
    rulings: dict[int, Ruling] = {}
    premises: list[Fact] = []
    for part in range(len(card.words)):
        if part >= FIRST_OPTION:  # each is an answer by itself
            reading.facts = list(premises)
        for number in card.numbers_in(part):
            if ruling := _shown(reading, number):
                rulings[number] = ruling._replace(tex=card.passages[number].tex)
        if part == QUESTION:
            premises = list(reading.facts)
        is_answer = part >= FIRST_OPTION or (part == ANSWER and len(card.words) <= FIRST_OPTION)
        for number, ruling in _implied(reading, question if is_answer else None, part, premises):
            rulings[number] = _merged(card, number, rulings.get(number), ruling)
    return with_standards(reading, rulings)


def _question(reading: Reading) -> Question | None:
    words = reading.prose.parts[QUESTION]
    question = question_in(words)
    has_equations = any(not reading.defined_by(chain) for _, chain in reading.chains(QUESTION))
    if not has_equations or (question and question.operation != PLAIN):
        return question
    subject = reading.formulas[question.subjects[0]] if question else ()
    if (
        question and name_of(subject) and len(subject) < 3 and subject[-1].kind != Tok.GROUP
    ):  # "If 2x = 6, what is x?"
        return Question(SOLVE, (), {"variable": f"§{question.subjects[0]}"}, is_whole=False)
    is_reply = is_setting(reading.prose.parts[ANSWER].replace(" or ", " "))
    is_equation = is_setting(words) and is_reply and not (question and expression_in(subject))
    return Question(SOLVE, (), {}, True, is_bare=True) if is_equation else question


def _is_about_an_equation(reading: Reading, question: Question) -> bool:
    if question.operation.task != Task.REWRITE:
        return question.operation.task in (Task.SOLVE, Task.EIGENVALUES)
    return any(
        not reading.card.passages[number].is_asked and not reading.defined_by(chain)
        for number, chain in reading.chains(QUESTION)
        if number in question.subjects and all(chain.sides)
    )


def _implied(
    reading: Reading, question: Question | None, part: int, premises: list[Fact]
) -> Iterator[tuple[int, Ruling]]:
    """The claims that words make of formulas."""
    if not reading.card.numbers_in(part):
        return
    facts = premises + [
        f
        for f in reading.facts
        if f not in premises and not reading.definition_of(f.name, premises)
    ]
    asked = [(question, answers_in(reading, part))] if question else []
    if part == ANSWER and not question:
        asked += zip(
            questions_in_one(reading.prose.parts[QUESTION]), pair_in(reading, part), strict=False
        )
    for stated, number in stated_answers(reading.prose.parts[part]):
        is_closed = re.match(r"\s*(?:$|[.;\n]|, (?!§))", reading.prose.after(number))
        if is_closed and (value := expression_in(reading.formulas[number])):
            asked.append((stated, [Answer(number, value)]))
    for one, answers in asked:
        if one.operation.task in (Task.SOLVE, Task.EIGENVALUES):
            yield from judge_solution(reading, one, part).items() if one is question else ()
        elif found := judge_answer(reading, one, answers, facts):
            yield found


def _merged(card: Card, number: int, shown: Ruling | None, implied: Ruling) -> Ruling:
    """A claim that the author did not write out fails a strict card only if it is refuted."""
    if card.passages[number].exemption == "ignore":
        return Ruling(Result("skipped"), card.passages[number].tex)
    if implied.result.verdict == "undecided":
        lenient = implied._replace(result=implied.result._replace(verdict="skipped"))
        return shown or (lenient if card.is_strict else implied)
    if not shown or shown.is_open or shown.result.verdict in ("definition", "skipped"):
        return implied
    is_unread = shown.result.verdict == "undecided" and "step" not in shown.result.message
    return implied if is_unread else combined([shown, implied])


def _shown(reading: Reading, number: int) -> Ruling | None:
    card, passage = reading.card, reading.card.passages[number]
    found, tokens = reading.statements[number], reading.formulas[number]
    if passage.exemption == "ignore":
        return Ruling(Result("skipped"), "")
    if not found and not may_state_relation(passage.tex):
        return None
    relations = sum(len(statement.chain.relations) for statement in found)
    if (
        not found
        or relations > MAX_RELATIONS
        or passage.exemption
        or any(t.text == "exists" for t in tokens)
    ):
        plain = judged(passage.tex, card.lines)
        is_settled = plain.verdict == "refuted" or not passage.exemption
        lines = reading.trials.lines(bearing_on(tokens, reading.facts))
        return Ruling(plain if is_settled else judged(passage.tex, lines), "")
    if _HYPOTHESIS.match(spell(tokens)):
        return DEFINITION
    closing = _closing(reading, number)
    if not card.is_strict:
        return judge_relations(reading, number, closing)
    return _strictly(
        reading, number, closing, reading.trials.bearing_on(tokens, [*reading.facts, *closing])
    )


def _strictly(reading: Reading, number: int, closing: list[Fact], facts: list[Fact]) -> Ruling:
    """What the card explains is judged as by default. Anything else is a claim as it stands."""
    tex, tokens = reading.card.passages[number].tex, reading.formulas[number]
    plain = judged(tex, reading.card.lines)
    is_reread = tokens != tokenize(tex)  # it has units, or names of several letters
    if is_verified(plain) and not is_reread and not any(fact.is_declaration for fact in facts):
        for chain, _, _ in reading.statements[number]:
            if reading.defined_by(chain):
                reading.learn(chain, number)
        return Ruling(plain, "")
    is_declared = reading.card.lines and not facts and not is_reread
    if is_declared and plain.verdict == "refuted" and not _is_premise(reading, number, is_reread):
        return Ruling(_explained(reading, number, plain, Result("undecided")), "")
    ruling = judge_relations(reading, number, closing)
    verdict, has_context = ruling.result.verdict, bool(facts) or is_reread
    fails = plain.verdict in ("refuted", "undecided")
    if verdict == "definition":
        stands = fails and not plain.is_ill_shaped and _is_premise(reading, number, is_reread)
    elif verdict == "undecided":
        stands = has_context and fails
    else:
        stands = has_context or (
            verdict != "skipped" and plain.verdict in ("definition", "skipped")
        )
        stands &= verdict != "skipped" or plain.verdict == "undecided"
    if not stands or (plain.is_ill_shaped and verdict == "refuted" and not is_reread):
        return Ruling(_explained(reading, number, plain, ruling.result), "")
    if ruling.is_open:
        result = reading.trials.formula(tokens, facts)
        return ruling._replace(result=result._replace(at=ruling.result.at))
    return ruling


def _is_premise(reading: Reading, number: int, is_reread: bool) -> bool:
    """Whether the card supposes the formula or names something by it, and no `given` says more."""
    subjects = [statement.chain.sides[0] for statement in reading.statements[number]]
    if any(reading.is_own(name) for side in subjects for name in symbols_in(side)):
        return False
    is_stated = reading.card.passages[number].part == QUESTION or reading.prose.is_supposed(number)
    return is_stated or is_reread or any(map(is_squared_name, subjects))


def _explained(reading: Reading, number: int, plain: Result, gradual: Result) -> Result:
    """With the slip that explains a refutation, unless a missing line explains it."""
    if plain.verdict != "refuted" or plain.remedy:
        return plain
    if plain.hint:  # it names a narrower kind, for which a lenient search has the lines
        lenient = judged(reading.card.passages[number].tex, reading.card.lines, True)
        return plain._replace(remedy=lenient.remedy)
    if gradual.verdict == "refuted":
        return plain._replace(hint=gradual.hint) if gradual.hint else plain
    chain = reading.statements[number][0].chain
    is_single = len(reading.statements[number]) == len(chain.relations) == 1 and all(chain.sides)
    return with_slip(plain, Suspect(reading, number, chain, [])) if is_single else plain


def _closing(reading: Reading, number: int) -> list[Fact]:
    """What the "where …" or "for …" after a formula supposes."""
    facts = []
    for later in range(number + 1, len(reading.formulas)):
        if reading.prose.explains(later) != number:
            break
        if not reading.card.passages[later].exemption:
            facts += [reading.supposed(s.chain, later) for s in reading.statements[later]]
    is_direct = facts and re.search(
        r"\b(?:where|with|for|if|when)\W*$", reading.prose.after(number)
    )
    return [fact._replace(is_firm=fact.is_firm and bool(is_direct)) for fact in facts if fact]
