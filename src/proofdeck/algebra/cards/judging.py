"""Gives each formula of a card its ruling, and the card its status."""

from collections.abc import Sequence

from proofdeck.algebra.cards.answers import Answer
from proofdeck.algebra.cards.card import (
    ANSWER,
    EXTRA,
    FIRST_OPTION,
    IN_WORDS,
    QUESTION,
    Card,
    Ruling,
)
from proofdeck.algebra.cards.options import of_options
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.standards import judge_standards
from proofdeck.algebra.cards.statuses import of_answer
from proofdeck.algebra.cards.wholes import judge_whole
from proofdeck.algebra.cards.working import DEFINITION, Working
from proofdeck.algebra.check.chain import worst
from proofdeck.model import FROM_WORST


class Judged:
    def __init__(self, card: Card) -> None:
        self.card, self.reading = card, Reading(card)
        self.working = working = Working(self.reading)
        working.judge(QUESTION)
        premises = list(working.facts)
        self.answers = [Answer(working, ANSWER, premises)]
        working.judge(EXTRA)
        options = [Answer(working, part, premises) for part in range(FIRST_OPTION, len(card.words))]
        self.answers += options
        wholes = {n: judge_whole(working, n) for n in range(len(card.passages))} | {IN_WORDS: None}
        self._take_standards()
        found = ((n, self._of_passage(n, whole)) for n, whole in wholes.items())
        self.rulings = {n: _with_hint(ruling) for n, ruling in found if ruling}
        if options:
            self.standing = of_options(options, self.rulings)
        else:
            self.standing = of_answer(self.answers[0], self.rulings)

    def _take_standards(self) -> None:
        results = {item for answer in self.answers for item in answer.results()}
        standards = judge_standards(self.working, results)
        for answer in self.answers:
            answer.take_standards(standards)
        for item, ruling in standards.items():
            rulings = self.working.rulings[item]
            counts = ruling.result.verdict != "undecided" or self.card.said("is")
            if rulings and counts and not rulings[0].result.is_verified:
                rulings[0] = ruling

    def _of_passage(self, number: int, whole: Ruling | None) -> Ruling | None:
        items = self.working.items_in(number)
        found = [whole] if whole else []
        for item in items if not whole else ():
            is_serving = self.reading.is_supposed(item) and len(items) > 1
            found += [
                _at_step(ruling, place, len(item.signs))
                for place, ruling in enumerate(self.working.rulings[item])
                if ruling != DEFINITION or not is_serving
            ]
        implied = (pair for answer in self.answers for pair in answer.implied.items())
        found += [
            self._as_shown(ruling)
            for item, ruling in implied
            if item.passage == number
            and (ruling.result.is_verified or ruling.is_fault or not found)
        ]
        if not found:
            return DEFINITION if any(item.signs for item in items) else None
        ruling = _combined(found)
        is_written = number != IN_WORDS and not ruling.tex
        return ruling._replace(tex=self.card.passages[number].tex) if is_written else ruling

    def _as_shown(self, ruling: Ruling) -> Ruling:
        """A claim that the author did not write out fails a strict card only if it is at fault."""
        is_open = ruling.is_implied and ruling.result.verdict == "undecided" and not ruling.is_fault
        return ruling.as_("skipped") if is_open and self.card.is_strict else ruling


def _with_hint(ruling: Ruling) -> Ruling:
    hint, find = ruling.result.hint, ruling.result.find_hint
    return ruling.saying(hint=hint or (find() if find and ruling.is_fault else ""), find_hint=None)


def _at_step(ruling: Ruling, place: int, count: int) -> Ruling:
    if count < 2 or ruling.is_implied:
        return ruling
    result, where = ruling.result, f"step {place + 1} of {count}: "
    if result.verdict in ("refuted", "undecided"):
        result = result._replace(message=where + result.message)
    steps = (where.capitalize() + result.steps[0], *result.steps[1:]) if result.steps else ()
    return ruling._replace(result=result._replace(steps=steps))


def _combined(rulings: Sequence[Ruling]) -> Ruling:
    """The weakest, with the assumptions and steps of all."""
    weakest = min(rulings, key=lambda r: (-(r.grade or 0), FROM_WORST.index(r.result.verdict)))
    if not weakest.result.is_verified:
        return weakest
    return weakest._replace(result=worst(list(dict.fromkeys(one.result for one in rulings))))
