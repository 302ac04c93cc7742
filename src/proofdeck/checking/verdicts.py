"""Gives each formula that states a relation its verdict, and each failure its diagnostic."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from proofdeck.algebra.core.results import Line, Result
from proofdeck.checking.directives import Directives, directives_of
from proofdeck.checking.jobs import Job, run_jobs
from proofdeck.checking.shown import Shown, shown_on, span_in
from proofdeck.diagnostics import Diagnostic
from proofdeck.model import CardFormulas, CheckLine, Claim
from proofdeck.world import World

_INVISIBLE = re.compile(r"\\[,;:! ]|\\(?:left|right|displaystyle)\b|[\s{}$~]|[.,;]\s*$")
_WAY_OUT = "rewrite it, or exempt it with an `ignore` or `skip` line in a `check` block"


class _Plan(NamedTuple):
    card: CardFormulas
    directives: Directives
    jobs: dict[Shown, Job]
    exceptions: dict[Shown, CheckLine]  # the `wrong` or `ignore` line that names each
    audit: Job | None


def check_cards(
    cards: Sequence[CardFormulas], world: World
) -> tuple[list[Claim], list[Diagnostic]]:
    plans = [_plan(card) for card in cards]
    jobs = (job for plan in plans for job in (plan.audit, *plan.jobs.values()) if job)
    results = run_jobs(jobs, world)
    claims: list[Claim] = []
    diagnostics: list[Diagnostic] = []
    for plan in plans:
        diagnostics += plan.directives.diagnostics
        diagnostics += _faults(plan, results)
        for shown, job in plan.jobs.items():
            if (ruling := results[job]) is not None:
                claim, diagnostic = _outcome(plan, shown, ruling)
                claims += [claim] if claim else []
                diagnostics += [diagnostic] if diagnostic else []
    diagnostics += _unused_exceptions(plans, results)
    return claims, list(dict.fromkeys(diagnostics))  # a file's line is faulted once, not per card


def _plan(card: CardFormulas) -> _Plan:
    directives = directives_of(card)
    lines = tuple(Line(line.keyword, line.tex) for line in directives.setting)
    shown = shown_on(card)
    exceptions: dict[Shown, CheckLine] = {}
    for line in directives.exceptions:
        named = [one for one in shown if one not in exceptions and _names(line, one)]
        if line.keyword == "wrong":
            # One line excuses one formula, so the mistake cannot also stand as the answer.
            named = sorted(named, key=lambda one: one.formula.side != "answer")[-1:]
        exceptions |= dict.fromkeys(named, line)

    def job_for(one: Shown) -> Job:
        if not card.checked:
            return Job("survey", one.tex, ())
        if directives.skip or (one in exceptions and exceptions[one].keyword == "ignore"):
            return Job("count", one.tex, ())
        return Job("judge", one.tex, lines)

    audit = Job("audit", "", lines) if lines else None
    return _Plan(card, directives, {one: job_for(one) for one in shown}, exceptions, audit)


def _names(line: CheckLine, shown: Shown) -> bool:
    def bare(tex: str) -> str:
        return _INVISIBLE.sub("", tex)

    forms = (shown.tex, *(piece.tex for _, piece in shown.pieces))
    return bare(line.tex) in map(bare, forms) or bare(line.source) == bare(shown.formula.source)


def _faults(plan: _Plan, results: dict[Job, Any]) -> Iterator[Diagnostic]:
    for fault in results[plan.audit] if plan.audit else ():
        line = plan.directives.setting[fault.line]
        span = span_in(line.source, line.tex, line.span, fault.at)
        yield Diagnostic(fault.code, span, fault.message, fault.hint)


def _outcome(plan: _Plan, shown: Shown, ruling: Result) -> tuple[Claim | None, Diagnostic | None]:
    formula, exception = shown.formula, plan.exceptions.get(shown)
    claim = Claim(plan.card.card, formula.source, formula.span, ruling.verdict, ruling.message)
    span = shown.span_at(ruling.at)
    if not plan.card.checked and ruling.verdict != "proved":
        message = f"this looks like an identity, but is false: {ruling.message}"
        suspect = Diagnostic("suspect", span, message, ruling.hint, "warning")
        return None, suspect if ruling.verdict == "refuted" else None
    if plan.directives.skip or (exception and exception.keyword == "ignore"):
        return claim._replace(detail=plan.directives.skip or "named by an `ignore` line"), None
    if exception and ruling.verdict == "refuted":
        return claim._replace(verdict="wrong"), None
    if exception and ruling.verdict != "undecided":
        return _not_wrong(claim, exception)
    if ruling.verdict == "refuted":
        fault = "ill-shaped" if ruling.is_ill_shaped else "false"
        hint = ruling.hint or "correct it, or add the `let` or `given` line that it relies on"
        return claim, Diagnostic(
            "refuted", span, f"this formula is {fault}: {ruling.message}", hint
        )
    if ruling.verdict == "undecided":
        message = f"cannot check this formula: {ruling.message}"
        return claim, Diagnostic("undecided", span, message, ruling.hint or _WAY_OUT)
    return claim, None


def _not_wrong(claim: Claim, line: CheckLine) -> tuple[Claim, Diagnostic]:
    if claim.verdict == "definition":
        cause, hint = "it reads as a definition", "add the `given` line that it contradicts"
    elif claim.verdict == "skipped":
        cause, hint = "its relation is not judged", "use `ignore` in place of `wrong`"
    else:
        cause, hint = "it holds", "remove the `wrong` line, or the premise that makes it true"
    message = f"a `wrong` line names this formula, but {cause}"
    return claim, Diagnostic("not-wrong", claim.span, message, hint)


def _unused_exceptions(plans: list[_Plan], results: dict[Job, Any]) -> Iterator[Diagnostic]:
    used = {
        line
        for plan in plans
        for shown, line in plan.exceptions.items()
        if line.keyword == "ignore" or results[plan.jobs[shown]] is not None
    }
    for plan in plans:
        for line in plan.directives.exceptions:
            if line not in used:
                place = "card" if line in plan.card.card_lines else "file"
                message = f"no formula of this {place} matches this `{line.keyword}` line"
                hint = "repeat the whole formula as it is written, or remove the line"
                yield Diagnostic("unmatched-line", line.span, message, hint)
