"""Compares the definitions that a card shows with the library's."""

import re

from proofdeck.algebra.cards.answers import answers_in, expression_in
from proofdeck.algebra.cards.card import ANSWER, EXTRA, MARK, QUESTION, Ruling
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.relations import combined
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.definitions.comparison import compare
from proofdeck.algebra.definitions.naming import unknown_name


def with_standards(reading: Reading, rulings: dict[int, Ruling]) -> dict[int, Ruling]:
    if reading.card.standard and unknown_name(reading.card.standard):
        return rulings  # the line itself is at fault
    card, found, rulings = reading.card, dict(rulings), dict(rulings)
    bare = [
        one.number
        for part in range(ANSWER, len(card.words))
        if part != EXTRA
        for one in answers_in(reading, part)
        if expression_in(reading.formulas[one.number])
    ]
    numbers = [
        n
        for n in sorted({*rulings, *bare})
        if not card.passages[n].exemption and _may_define(reading, n, rulings.get(n))
    ]
    compared = {}
    for number in numbers:
        ruling = rulings.get(number)
        is_unsettled = (
            ruling and ruling.result.verdict == "undecided" and _is_chain(reading, number)
        )
        if is_unsettled and (result := _compared(reading, number, whole=True)):
            compared[number] = result
            del rulings[number]  # every step has been judged
        elif result := _compared(reading, number):
            compared[number] = result
    if card.standard and any(map(is_verified, compared.values())):
        # The `is` line has found its formula, and the others are about other things.
        is_answered = any(
            is_verified(one) and card.passages[n].part == ANSWER for n, one in compared.items()
        )
        compared = {
            n: one
            for n, one in compared.items()
            if is_verified(one) or (one.verdict == "refuted" and not is_answered)
        }
    for number, result in compared.items():
        if is_verified(result) or card.standard or not reading.prose.is_denied(number):
            found[number] = _merged(reading, number, rulings.get(number), result)
    return found


def _may_define(reading: Reading, number: int, ruling: Ruling | None) -> bool:
    if ruling and is_verified(ruling.result):  # but for the step that gives the name its meaning
        chains = (statement.chain for statement in reading.statements[number])
        return any(chain.relations[1:] and reading.defined_by(chain) for chain in chains)
    return not (ruling and ruling.is_implied and ruling.result.verdict == "refuted")


def _question(reading: Reading) -> str:
    """A cloze has none, so its text stands in."""
    card = reading.card
    words = card.words[QUESTION] or card.words[ANSWER]
    return MARK.sub(
        lambda mark: f"${card.passages[int(mark[1])].tex}$", re.sub(r"\n+", "\n\n", words)
    )


def _merged(reading: Reading, number: int, ruling: Ruling | None, result: Result) -> Ruling:
    standard = Ruling(result, reading.card.passages[number].tex)
    if ruling and _is_chain(reading, number) and ruling.result.verdict != "definition":
        return combined([standard, ruling])
    return standard


def _is_chain(reading: Reading, number: int) -> bool:
    return any(statement.chain.relations[1:] for statement in reading.statements[number])


def _compared(reading: Reading, number: int, whole: bool = False) -> Result | None:
    """Outside the answer, the question's words can verify a formula but not refute it."""
    card, passage = reading.card, reading.card.passages[number]
    result = compare(passage.tex, card.lines, _question(reading), card.standard, whole=whole)
    if not result or passage.part not in (QUESTION, EXTRA) or is_verified(result):
        return result
    return compare(passage.tex, card.lines, whole=whole)
