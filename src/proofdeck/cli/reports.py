"""What `check` prints for programs."""

import json
from collections import Counter
from pathlib import Path

from proofdeck import git
from proofdeck.diagnostics import Diagnostic
from proofdeck.model import Deck, all_answers, least_verified

# As GitHub's runner reads a workflow command.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def json_report(deck: Deck | None, diagnostics: list[Diagnostic]) -> str:
    notes, claims = (deck.notes, deck.claims) if deck else ([], [])
    report = {
        "notes": len(notes),
        "cards": sum(len(note.cards) for note in notes),
        "verdicts": Counter(claim.verdict for claim in least_verified(claims)),
        "unchecked_equations": deck.unchecked_equations if deck else 0,
        "diagnostics": [
            {**span._asdict(), "severity": severity, "code": code, "message": message, "hint": hint}
            for code, span, message, hint, severity in diagnostics
        ],
        "answers": [answer.data() for answer in (all_answers(deck) if deck else ())],
        "claims": [
            {
                **claim.span._asdict(),
                "card": claim.card,
                "tex": claim.source,
                "verdict": claim.verdict,
                "detail": claim.detail,
                "assumptions": claim.assumptions,
                "steps": claim.steps,
                "remedy": claim.remedy,
                "judged": claim.tex,
            }
            for claim in claims
        ],
    }
    return json.dumps(report, indent=2)


def annotations(diagnostics: list[Diagnostic], root: Path | None) -> list[str]:
    """GitHub wants paths from the top of the repository, where the project may not be."""
    prefix = root.relative_to(git.top_folder(root) or root) if root else Path()
    lines = []
    for code, span, message, hint, severity in diagnostics:
        file = (prefix / span.path).as_posix().translate(_IN_PROPERTY)
        text = (f"{message}\nhint: {hint}" if hint else message).translate(_IN_MESSAGE)
        place = f"file={file},line={span.line},col={span.column},title={code}"
        lines.append(f"::{severity} {place}::{text}\n")
    return lines
