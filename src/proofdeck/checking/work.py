"""What a worker does with a card."""

import re
import sys
from typing import Any

from proofdeck.algebra.cards.advice import judge_card
from proofdeck.algebra.cards.card import (
    ANSWER,
    IN_WORDS,
    Card,
    Judgement,
    Passage,
    Ruling,
    Standing,
)
from proofdeck.algebra.cards.reading.engine import failure
from proofdeck.algebra.check.audit import audit
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import may_state_relation
from proofdeck.checking.job import Finding, Job, Outcome
from proofdeck.checking.plain import UNMARKED, UNMARKED_FORMULA
from proofdeck.checking.shown import Shown, shown_on

_RECURSION_LIMIT = 4000
_INVISIBLE = re.compile(r"(?<!\\)%.*|\\[,;:! ]|\\(?:left|right|displaystyle)\b|[\s{}$~]|[.,;]\s*$")
_LOOSE = Result("skipped", "a side of this relation is outside its dollars, so it is not judged")


def work_on(jobs: list[Job]) -> list[Any]:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    return [_outcome(job) if job.words else _audit(job) for job in jobs]


def _audit(job: Job) -> Any:
    try:
        return audit(job.lines)
    except Exception:  # the claims that rest on these lines will fail too, and say so
        return []


def card_of(job: Job) -> tuple[Card, list[Shown], dict[int, int]]:
    """With where its passages came from, and the `wrong` or `ignore` line that names each."""
    shown, words = shown_on(job.texs, job.words, job.is_derivation)
    exceptions = _exceptions(job, shown)
    exemptions = {n: job.exceptions[line][0] for n, line in exceptions.items()}
    passages = tuple(
        Passage(one.tex, one.part, exemptions.get(n, ""), one.is_asked)
        for n, one in enumerate(shown)
    )
    card = Card(
        passages,
        words,
        job.lines,
        job.ties,
        job.is_strict,
        job.is_derivation,
        job.marked,
        job.library,
    )
    return card, shown, exceptions


def _outcome(job: Job) -> Outcome:
    card, shown, exceptions = card_of(job)
    rulings, standing = _set_aside(card, Result("skipped")) if job.is_skipped else _judged(card)
    rulings |= {
        n: Ruling(_LOOSE, one.tex)
        for n, one in enumerate(shown)
        if one.is_loose and n not in rulings
    }
    if not standing.status.startswith(("suspect", "refuted")) and UNMARKED_FORMULA.search(
        card.words[ANSWER]
    ):
        standing = UNMARKED._replace(
            status="partial" if standing.statement else "unchecked", statement=standing.statement
        )
    findings = (
        Finding(-1, ruling, (-1, 0))
        if n == IN_WORDS
        else Finding(
            shown[n].home,
            ruling,
            shown[n].place_of(ruling.result.at),
            exceptions.get(n, -1),
            shown[n].tex,
        )
        for n, ruling in sorted(rulings.items())
    )
    used = {
        line
        for n, line in exceptions.items()
        if n in rulings or card.passages[n].exemption == "ignore"
    }
    return Outcome(standing, tuple(findings), tuple(sorted(used)))


def _judged(card: Card) -> Judgement:
    """An error outside any one formula's search leaves each to be judged as a card of its own."""
    try:
        return judge_card(card)
    except Exception as error:
        rulings, standing = _set_aside(card, failure(error))
    for number in (n for n in rulings if n != IN_WORDS and card.passages[1:]):
        alone = card._replace(
            passages=(card.passages[number]._replace(part=ANSWER),), words=("", "§0", ""), marked=()
        )
        ruling = _judged(alone).rulings.get(0)
        rulings[number] = ruling if ruling and ruling.is_fault else rulings[number]
    return Judgement(rulings, standing)


def _set_aside(card: Card, result: Result) -> Judgement:
    stated = (n for n, one in enumerate(card.passages) if may_state_relation(one.tex))
    rulings = {n: Ruling(result, card.passages[n].tex) for n in stated}
    if result.reason == "bug" and not rulings:
        rulings = {IN_WORDS: Ruling(result)}
    has_mathematics = any(passage.part >= ANSWER for passage in card.passages)
    status = Standing("unchecked" if has_mathematics else "prose", "", result.message, result.hint)
    return Judgement(rulings, status)


def _exceptions(job: Job, shown: list[Shown]) -> dict[int, int]:
    """For each formula that a `wrong` or `ignore` line names, that line."""
    found: dict[int, int] = {}
    for line, (keyword, tex) in enumerate(job.exceptions):
        named = [
            n
            for n, one in enumerate(shown)
            if n not in found
            and _bare(tex) in map(_bare, (one.tex, *(job.texs[piece] for _, piece in one.pieces)))
        ]
        if keyword == "wrong":
            # One line excuses one formula, so the mistake cannot also stand as the answer.
            named = sorted(named, key=lambda n: shown[n].part != ANSWER)[-1:]
        found |= dict.fromkeys(named, line)
    return found


def _bare(tex: str) -> str:
    return _INVISIBLE.sub("", tex)
