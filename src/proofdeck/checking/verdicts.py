"""Gives each formula its verdict, each card its status, and each failure its diagnostic."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from proofdeck.algebra.cards.card import Grade, Ruling, Standing
from proofdeck.algebra.core.results import Line
from proofdeck.checking.directives import Directives, directives_of
from proofdeck.checking.job import Finding, Job, Outcome, Stop
from proofdeck.checking.jobs import run_jobs
from proofdeck.checking.plain import UNMARKED, UNMARKED_FORMULA
from proofdeck.diagnostics import Diagnostic, Span, has_errors
from proofdeck.kinds import Kind
from proofdeck.model import STATUSES, Answer, CardFormulas, CheckLine, Claim, Formula
from proofdeck.world import World

_ONLY_A_NUMBER = Standing(
    "unchecked",
    reason="nothing ties its number to the question",
    remedy="say what the result must equal with an `answer` line",
)


class Checked(NamedTuple):
    claims: list[Claim]
    answers: list[Answer]
    diagnostics: list[Diagnostic]


class _Plan(NamedTuple):
    span: Span  # of the card's heading
    card: CardFormulas
    directives: Directives
    job: Job


def check_cards(cards: Sequence[tuple[Span, CardFormulas]], library: str, world: World) -> Checked:
    plans = [_plan(span, card, library) for span, card in cards]
    audits = (Job(plan.job.lines) for plan in plans if plan.job.lines)
    results: dict[Job, Any] = {p.job: plain for p in plans if (plain := _without_algebra(p))}
    results |= run_jobs((*audits, *(plan.job for plan in plans if plan.job not in results)), world)
    claims: list[Claim] = []
    answers: dict[Span, list[Answer]] = {}
    diagnostics: dict[Any, Diagnostic] = {}  # a file's line is faulted once, not per card
    for plan in plans:
        checked = _of_plan(plan, results)
        claims += checked.claims
        answers.setdefault(plan.span, []).extend(checked.answers)
        for one in checked.diagnostics:  # a drill is faulted in its first failing variant
            place = (plan.card.card, one.code, one.span.line) if plan.card.variant else one
            diagnostics.setdefault(place, one)
    least = [min(own, key=lambda one: STATUSES.index(one.status)) for own in answers.values()]
    return Checked(claims, least, [*diagnostics.values(), *_unused_exceptions(plans, results)])


def job_of(card: CardFormulas, library: str) -> Job:
    return _plan(Span(""), card, library).job


def _of_plan(plan: _Plan, results: dict[Job, Any]) -> Checked:
    found, outcome = list(plan.directives.diagnostics), results[plan.job]
    if isinstance(outcome, Stop):
        message = f"checking this card {outcome.cause}"
        hint = "please report it; a `skip` line lets the deck build"
        found.append(Diagnostic("stopped", plan.span, message, hint))
        outcome = results[plan.job] = Outcome(Standing("unchecked", "", message, hint))
    found += _faults(plan, results)
    judged = [_outcome(plan, finding) for finding in outcome.findings]
    found += [diagnostic for _, diagnostic in judged if diagnostic]
    answer = _answer(plan, outcome.standing)
    found += () if has_errors(found) else _shortfall(plan, answer)
    return Checked([claim for claim, _ in judged if claim], [answer], found)


def _plan(span: Span, card: CardFormulas, library: str) -> _Plan:
    directives = directives_of(card)
    texs = (
        {formula.source: formula.tex for formula in card.formulas} if directives.exceptions else {}
    )
    job = Job(
        tuple(Line(line.keyword, line.tex) for line in directives.setting),
        tuple(formula.tex for formula in card.formulas),
        card.words,
        tuple((line.keyword, _named_by(line, texs)) for line in directives.exceptions),
        tuple(Line(line.keyword, line.tex) for line in directives.ties),
        directives.is_strict,
        bool(directives.skip),
        card.kind is Kind.STEPS,
        card.marked,
        library,
    )
    return _Plan(span, card, directives, job)


def _without_algebra(plan: _Plan) -> Outcome | None:
    """A date or a count, under a question that has no number, has nothing to be checked against."""
    question, answer, _, *options = plan.card.words
    is_plain = all(one.source[-1:].isdigit() and one.is_plain for one in plan.card.formulas)
    has_lines = plan.job.ties or plan.job.exceptions
    if not is_plain or has_lines or not question or any(map(str.isdigit, question)):
        return None
    if UNMARKED_FORMULA.search(answer):
        return Outcome(UNMARKED)
    has_number = any(map(str.isdigit, answer + "".join(options)))
    return Outcome(_ONLY_A_NUMBER if has_number else Standing("prose"))


def _named_by(line: CheckLine, texs: dict[str, str]) -> str:
    """A line may repeat a formula's source, with its blanks or a drill's parameters."""
    bare = "".join(line.source.split())
    return next((tex for source, tex in texs.items() if "".join(source.split()) == bare), line.tex)


def _faults(plan: _Plan, results: dict[Job, Any]) -> Iterator[Diagnostic]:
    for line in plan.directives.ties:
        name = line.source.strip()
        if line.keyword == "is":
            from proofdeck.algebra.definitions.naming import unknown_name

            what, hint = "standard definition", unknown_name(name)
        else:
            from proofdeck.algebra.library.tasks import unknown_task

            what, hint = "task", unknown_task(name) if line.keyword == "asks" else ""
        is_idle = results[plan.job].standing.status == "prose" and not results[plan.job].findings
        if hint:
            yield Diagnostic("bad-check-line", line.span, f"no {what} is called `{name}`", hint)
        elif is_idle and line in plan.card.card_lines:
            message = f"this card has no formula or number for its `{line.keyword}` line"
            yield Diagnostic("unmatched-line", line.span, message, "remove the line")
    faults = results[Job(plan.job.lines)] if plan.job.lines else ()
    for fault in () if isinstance(faults, Stop) else faults:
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


def _formula(plan: _Plan, number: int, tex: str = "") -> Formula:
    return plan.card.formulas[number] if number >= 0 else Formula(tex, tex, plan.span)


def _outcome(plan: _Plan, finding: Finding) -> tuple[Claim | None, Diagnostic | None]:
    card, directives, ruling = plan.card, plan.directives, finding.ruling
    formula, result = _formula(plan, finding.formula, finding.tex or ruling.tex), ruling.result
    claim = Claim(
        card.card, formula.source, formula.span, result.verdict, result.message,
        result.assumptions, result.steps, tuple(map(" ".join, result.remedy)), ruling.tex,
    )  # fmt: skip
    exception = directives.exceptions[finding.exception] if finding.exception >= 0 else None
    if directives.skip or (exception and exception.keyword == "ignore"):
        return claim._replace(detail=directives.skip or "named by an `ignore` line"), None
    if exception and result.verdict == "refuted":
        return claim._replace(verdict="wrong", remedy=()), None
    if exception and result.verdict != "undecided":
        return claim, _not_wrong(claim)
    if ruling.is_misplaced:
        message = _in_variant(card, result.message)
        return claim, Diagnostic("not-wrong", claim.span, message, "change the option or its mark")
    is_counted = card.mode != "survey" or result.is_verified
    return claim if is_counted else None, _failure(plan, finding, claim)


def _in_variant(card: CardFormulas, message: str) -> str:
    return f"with {card.variant}, {message}" if card.variant else message


def _failure(plan: _Plan, finding: Finding, claim: Claim) -> Diagnostic | None:
    ruling, result, is_strict = finding.ruling, finding.ruling.result, plan.directives.is_strict
    is_unfinished = result.reason in ("limit", "bug")
    if not (ruling.is_fault or is_unfinished or (is_strict and result.verdict == "undecided")):
        return None
    cause = _formula(plan, finding.cause[0])
    span = _span_in(cause.source, cause.tex, cause.span, finding.cause[1])
    message = _in_variant(plan.card, f"{_headline(ruling)}: {result.message}")
    hint = result.hint or (
        "correct it" if ruling.is_fault else "rewrite it, or declare its letters"
    )
    if claim.remedy:
        lines = "".join(f"\n    {line}" for line in claim.remedy)
        hint = f"it is verified with this in the card's `check` block, if that is meant:{lines}"
    elif ruling.grade == Grade.SUSPECT:
        hint += "; if it is shown as a mistake, name it in a `wrong` line"
    if plan.card.mode == "survey":
        return (
            Diagnostic("suspect", span, message, result.hint, "warning")
            if ruling.is_fault
            else None
        )
    is_error = ruling.grade == Grade.REFUTED or (is_strict and result.verdict != "skipped")
    code = (
        "suspect"
        if ruling.grade == Grade.SUSPECT
        else result.verdict
        if is_error
        else result.reason.replace("limit", "too-costly")
    )
    return Diagnostic(code, span, message, hint, "error" if is_error else "warning")


def _headline(ruling: Ruling) -> str:
    what, fault = ("answer", "wrong") if ruling.is_implied else ("formula", "false")
    if not ruling.is_fault:
        return f"cannot check this {what}"
    if ruling.grade == Grade.SUSPECT:
        return f"this {what} looks {fault}"
    return f"this {what} is {'ill-shaped' if ruling.result.is_ill_shaped else fault}"


def _answer(plan: _Plan, standing: Standing) -> Answer:
    status, statement, reason, remedy, lines = standing
    skip = plan.directives.skip
    if skip and status != "prose":
        reason, remedy = f"it is skipped: {skip}", "remove the `skip` line"
    own = {line.keyword for line in plan.directives.exceptions if line in plan.card.card_lines}
    excuse = "skip" if skip else "ignore" if "ignore" in own else ""
    reason, tried = reason and _in_variant(plan.card, reason), tuple(map(" ".join, lines))
    return Answer(plan.card.card, plan.span, status, statement, reason, remedy, tried, excuse)


def _shortfall(plan: _Plan, answer: Answer) -> Iterator[Diagnostic]:
    is_short = answer.status in ("partial", "unchecked") and not answer.excuse
    if plan.card.mode == "answers" and is_short and plan.card.card:  # or it is a description
        message = f"this answer is {answer.shortfall}"
        yield Diagnostic("unverified", plan.span, message, answer.remedy)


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
