"""Gives each formula that states a relation its verdict, and each failure its diagnostic."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from proofdeck.algebra.cards.card import FIRST_OPTION
from proofdeck.algebra.core.results import Line
from proofdeck.checking.choices import fault_of_option, is_meant_false
from proofdeck.checking.directives import Directives, directives_of
from proofdeck.checking.jobs import Finding, Job, run_jobs
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind
from proofdeck.model import CardFormulas, CheckLine, Claim
from proofdeck.world import World

_COMMENT = re.compile(r"(?<!\\)%.*")


class _Plan(NamedTuple):
    card: CardFormulas
    directives: Directives
    job: Job


def check_cards(
    cards: Sequence[CardFormulas], world: World
) -> tuple[list[Claim], list[Diagnostic]]:
    plans = [_plan(card) for card in cards]
    audits = (Job(plan.job.lines) for plan in plans if plan.job.lines)
    results = run_jobs((*audits, *(plan.job for plan in plans)), world)
    claims: list[Claim] = []
    diagnostics: dict[Any, Diagnostic] = {}  # a file's line is faulted once, not per card
    for plan in plans:
        found = [*plan.directives.diagnostics, *_faults(plan, results)]
        outcome = results[plan.job]
        for finding in outcome.findings:
            claim, diagnostic = _outcome(plan, finding)
            claims += [claim] if claim else []
            found += [diagnostic] if diagnostic else []
        if outcome.bug and plan.card.formulas and not plan.directives.is_strict:
            message, hint = f"checking this card {outcome.bug}", "please report it, with the card"
            found.append(Diagnostic("bug", plan.card.formulas[0].span, message, hint, "warning"))
        for one in found:
            # A drill is faulted in its first failing variant.
            place = (plan.card.card, one.code, one.span.line) if plan.card.variant else one
            diagnostics.setdefault(place, one)
    return claims, [*diagnostics.values(), *_unused_exceptions(plans, results)]


def _plan(card: CardFormulas) -> _Plan:
    directives = directives_of(card)
    texs = (
        {formula.source: formula.tex for formula in card.formulas} if directives.exceptions else {}
    )
    job = Job(
        tuple(Line(line.keyword, line.tex) for line in directives.setting),
        tuple(formula.tex for formula in card.formulas),
        card.words,
        tuple((line.keyword, _named_by(line, texs)) for line in directives.exceptions),
        directives.standard.source.strip() if directives.standard else "",
        directives.is_strict,
        bool(directives.skip),
        card.kind is Kind.STEPS,
    )
    return _Plan(card, directives, job)


def _named_by(line: CheckLine, texs: dict[str, str]) -> str:
    """A line may repeat a formula's source, with its blanks or a drill's parameters."""
    bare = "".join(line.source.split())
    return next((tex for source, tex in texs.items() if "".join(source.split()) == bare), line.tex)


def _faults(plan: _Plan, results: dict[Job, Any]) -> Iterator[Diagnostic]:
    if line := plan.directives.standard:
        from proofdeck.algebra.definitions.naming import unknown_name

        if hint := unknown_name(line.source.strip()):
            message = f"no standard definition is called `{line.source.strip()}`"
            yield Diagnostic("bad-check-line", line.span, message, hint)
        elif not results[plan.job].findings and line in plan.card.card_lines:
            message = "this card has no formula to compare with that definition"
            yield Diagnostic("unmatched-line", line.span, message, "remove the line")
    for fault in results[Job(plan.job.lines)] if plan.job.lines else ():
        line = plan.directives.setting[fault.line]
        span = _span_in(line.source, line.tex, line.span, fault.at)
        yield Diagnostic(fault.code, span, fault.message, fault.hint)


def _span_in(source: str, tex: str, span: Span, offset: int) -> Span:
    """The place in the source of `tex[offset]`. Macros may shift columns, but never lines."""
    row = tex.count("\n", 0, offset)
    lines = source.split("\n")
    if row >= len(lines) or offset > len(tex):
        return span
    written = tex.split("\n")[row]
    column = offset - tex.rfind("\n", 0, offset) - 1
    line = lines[row]
    if line[: column + 1] != written[: column + 1]:
        tail = written[column:]
        column = len(line) - len(tail) if line.endswith(tail) else len(line) - len(line.lstrip())
    return span.advanced(source, sum(len(earlier) + 1 for earlier in lines[:row]) + column)


def _outcome(plan: _Plan, finding: Finding) -> tuple[Claim | None, Diagnostic | None]:
    card, directives, _ = plan
    formula, result = card.formulas[finding.formula], finding.result
    remedy = tuple(map(" ".join, result.remedy))
    claim = Claim(
        card.card, formula.source, formula.span, result.verdict, result.message,
        result.assumptions, result.steps, remedy, finding.tex,
    )  # fmt: skip
    exception = directives.exceptions[finding.exception] if finding.exception >= 0 else None
    if directives.skip or (exception and exception.keyword == "ignore"):
        return claim._replace(detail=directives.skip or "named by an `ignore` line"), None
    if exception and result.verdict == "refuted":
        return claim._replace(verdict="wrong", remedy=()), None
    if exception and result.verdict != "undecided":
        return claim, _not_wrong(claim)
    if finding.part >= FIRST_OPTION and is_meant_false(card, finding):
        return fault_of_option(card, finding, claim)
    if result.verdict == "refuted" or (result.verdict == "undecided" and directives.is_strict):
        return _failure(card, finding, claim)
    is_counted = card.mode != "survey" or result.verdict in ("proved", "tested")
    return claim if is_counted else None, None


def _failure(card: CardFormulas, finding: Finding, claim: Claim) -> tuple[Claim | None, Diagnostic]:
    result, (number, offset) = finding.result, finding.cause
    cause = card.formulas[number]
    span = _span_in(cause.source, cause.tex, cause.span, offset)
    exemption = f"ignore {' '.join(_COMMENT.sub('', claim.source).split())}"
    what = "answer" if finding.is_implied else "formula"
    if result.verdict == "undecided":
        headline = f"cannot check this {what}"
    else:
        fault = "ill-shaped" if result.is_ill_shaped else "wrong" if finding.is_implied else "false"
        headline = f"this {what} is {fault}"
    message = f"{f'with {card.variant}, ' * bool(card.variant)}{headline}: {result.message}"
    if card.mode == "survey":
        return None, Diagnostic("suspect", span, message, result.hint, "warning")
    if claim.remedy:
        lead = result.hint.partition("if that is meant")[0].rstrip("; ")
        hint = f"{lead}; " * bool(lead) + "if that is meant, put in the card's `check` block:"
    else:
        lead = result.hint or ("correct it" if result.verdict == "refuted" else "rewrite it")
        hint = f"{lead}; or to leave it unchecked, put in the card's `check` block:"
    lines = claim.remedy or (exemption,)
    hint += "".join(f"\n    {line}" for line in lines)
    remedy = (exemption,) if card.mode == "gradual" and result.verdict == "refuted" else lines
    return claim._replace(remedy=remedy), Diagnostic(result.verdict, span, message, hint)


def _not_wrong(claim: Claim) -> Diagnostic:
    if claim.verdict == "definition":
        cause, hint = "it reads as a definition", "add the `given` line that it contradicts"
    elif claim.verdict == "skipped":
        cause, hint = "its relation is not judged", "use `ignore` in place of `wrong`"
    else:
        cause, hint = "it holds", "remove the `wrong` line, or the premise that makes it true"
    message = f"a `wrong` line names this formula, but {cause}"
    return Diagnostic("not-wrong", claim.span, message, hint)


def _unused_exceptions(plans: list[_Plan], results: dict[Job, Any]) -> Iterator[Diagnostic]:
    used = {plan.directives.exceptions[n] for plan in plans for n in results[plan.job].used}
    for plan in plans:
        for line in plan.directives.exceptions:
            if line not in used:
                used.add(line)
                place = "card" if line in plan.card.card_lines else "file"
                message = f"no formula of this {place} matches this `{line.keyword}` line"
                hint = "repeat the whole formula as it is written, or remove the line"
                yield Diagnostic("unmatched-line", line.span, message, hint)
