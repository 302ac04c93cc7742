"""What a check or a build comes to, for programs. The fields are the keys of the JSON report."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proofdeck import diagnostics
from proofdeck.model import Deck, Status, Verdict, all_answers, least_verified


@dataclass(frozen=True)
class Diagnostic:
    """A problem. Its path starts from the project's root, and its line and column from 1."""

    path: str
    line: int
    column: int
    severity: diagnostics.Severity
    code: str
    message: str
    hint: str


@dataclass(frozen=True)
class Answer:
    """How far a card's answer is verified. Its sentences have TeX between dollars."""

    card: str
    path: str
    line: int
    status: Status
    statement: str  # what was checked, with every premise
    reason: str
    remedy: str
    lines: list[str]  # for its `check` block: they were tried, and verify it


@dataclass(frozen=True)
class Claim:
    """A formula that states a relation, with its verdict."""

    path: str
    line: int
    column: int
    card: str
    tex: str  # as typed
    verdict: Verdict
    detail: str
    assumptions: list[str]
    steps: list[str]
    remedy: list[str]  # lines for the card's `check` block
    judged: str  # the claim that was made of it


@dataclass(frozen=True)
class Report:
    """`ok` is whether no diagnostic is an error. It does not say that an answer is verified."""

    ok: bool
    notes: int
    cards: int
    verdicts: dict[Verdict, int]
    unchecked_equations: int
    diagnostics: list[Diagnostic]
    answers: list[Answer] = field(repr=False)  # one for each note
    claims: list[Claim] = field(repr=False)
    package: Path | None = None  # that a build wrote

    def to_json(self) -> str:
        """As `proofdeck check --format json` prints it."""
        keys = {key: value for key, value in vars(self).items() if key != "package"}
        return json.dumps(keys, indent=2, default=vars)


def report_of(deck: Deck | None, problems: Iterable[diagnostics.Diagnostic]) -> Report:
    notes, claims = (deck.notes, deck.claims) if deck else ([], [])
    found = [
        Diagnostic(*one.span, one.severity, one.code, one.message, one.hint) for one in problems
    ]
    answers: list[dict[str, Any]] = [one.data() for one in (all_answers(deck) if deck else ())]
    return Report(
        ok=all(one.severity != "error" for one in found),
        notes=len(notes),
        cards=sum(len(note.cards) for note in notes),
        verdicts=dict(Counter(claim.verdict for claim in least_verified(claims))),
        unchecked_equations=deck.unchecked_equations if deck else 0,
        diagnostics=found,
        answers=[Answer(**{**one, "lines": list(one["lines"])}) for one in answers],
        claims=[
            Claim(
                *one.span, one.card, one.source, one.verdict, one.detail,
                list(one.assumptions), list(one.steps), list(one.remedy), one.tex,
            )
            for one in claims
        ],
    )  # fmt: skip
