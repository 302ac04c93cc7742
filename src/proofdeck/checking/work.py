"""What a worker does with a card."""

import re
import sys
from typing import Any

from proofdeck.algebra.cards.card import ANSWER, Card, Passage, Ruling
from proofdeck.algebra.cards.judging import judge_card
from proofdeck.algebra.cards.remedies import with_remedies
from proofdeck.algebra.check.audit import audit
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import may_state_relation
from proofdeck.checking.jobs import Finding, Job, Outcome
from proofdeck.checking.shown import Shown, shown_on

_RECURSION_LIMIT = 4000
_INVISIBLE = re.compile(r"(?<!\\)%.*|\\[,;:! ]|\\(?:left|right|displaystyle)\b|[\s{}$~]|[.,;]\s*$")
_LOOSE = Result("skipped", "a side of this relation is outside its dollars, so it is not judged")


def work_on(jobs: list[Job]) -> list[Any]:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    return [_guarded(job) for job in jobs]


def _guarded(job: Job) -> Any:
    try:
        return _outcome(job) if job.words else audit(job.lines)
    except Exception as error:  # one odd card must not cost the report on all the others
        cause = f"failed ({type(error).__name__}), which is a bug in proofdeck"
        return unsettled(job, cause)._replace(bug=cause) if job.words else []


def unsettled(job: Job, cause: str) -> Any:
    """An audit that fails finds no fault: the claims that rest on its lines will fail too."""
    return _outcome(job, Result("undecided", f"checking it {cause}")) if job.words else []


def _outcome(job: Job, failure: Result | None = None) -> Outcome:
    shown, words = shown_on(job.texs, job.words, job.is_derivation)
    exceptions = _exceptions(job, shown)
    passages = tuple(
        Passage(
            one.tex,
            one.part,
            job.exceptions[exceptions[n]][0] if n in exceptions else "",
            one.is_asked,
        )
        for n, one in enumerate(shown)
    )
    if failure or job.is_skipped:
        rulings = {
            n: Ruling(
                Result("skipped")
                if one.exemption == "ignore" or job.is_skipped or not failure
                else failure,
                one.tex,
            )
            for n, one in enumerate(passages)
            if may_state_relation(one.tex)
        }
    else:
        card = Card(passages, words, job.lines, job.is_strict, job.standard, job.is_derivation)
        rulings = with_remedies(card, judge_card(card))
    rulings |= {
        n: Ruling(_LOOSE, one.tex)
        for n, one in enumerate(shown)
        if one.is_loose and n not in rulings
    }
    findings = (
        Finding(
            shown[n].home,
            shown[n].part,
            tex,
            result,
            shown[n].place_of(result.at),
            exceptions.get(n, -1),
            is_implied,
            is_open,
        )
        for n, (result, tex, is_implied, is_open) in sorted(rulings.items())
    )
    used = {
        line for n, line in exceptions.items() if n in rulings or passages[n].exemption == "ignore"
    }
    return Outcome(tuple(findings), tuple(sorted(used)))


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
