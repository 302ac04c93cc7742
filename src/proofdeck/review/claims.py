"""Each note's claims, and the words in which the pages give their verdicts."""

from collections import Counter
from typing import NamedTuple

from proofdeck.model import Claim, Deck, Status, Verdict
from proofdeck.review.problems import NoteIndex


class Wording(NamedTuple):
    label: str
    meaning: str
    verified: bool = False


# The least verified come first.
VERDICTS: dict[Verdict, Wording] = {
    "refuted": Wording("false", "This is false, or its shapes do not fit."),
    "undecided": Wording("undecided", "Not verified: it could be neither proved nor refuted."),
    "skipped": Wording("not checked", "Not verified: it was not checked."),
    "definition": Wording(
        "definition", "Not verified: a definition or a premise is taken as given."
    ),
    "tested": Wording("tested", "It held at every sampled point, but no proof was found.", True),
    "proved": Wording("proved", "This was proved.", True),
    "wrong": Wording("false on purpose", "The card shows this as a mistake, and it is one.", True),
}
VERDICT_DATA = {verdict: wording._asdict() for verdict, wording in VERDICTS.items()}
STATUS_MEANINGS: dict[Status, str] = {
    "refuted": "This answer is wrong.",
    "suspect": "This answer is probably wrong.",
    "unchecked": "Nothing in this answer was checked.",
    "partial": "Some of this answer holds, but not the whole way from question to result.",
    "verified": "Every formula holds, and the result answers the question.",
}


def claims_of_notes(deck: Deck) -> list[list[Claim]]:
    """In the order of `deck.notes`."""
    holders = Counter(note.id for note in deck.notes)
    positions = {note.id: position for position, note in enumerate(deck.notes)}
    index = NoteIndex(deck.notes)
    claims: list[list[Claim]] = [[] for _ in deck.notes]
    for claim in deck.claims:
        is_pasted = holders[claim.card] > 1  # with its id, which then tells nothing
        position = index.at(claim.span) if is_pasted else positions.get(claim.card)
        if position is not None:
            claims[position].append(claim)
    return claims


def claim_data(claim: Claim) -> dict[str, object]:
    """For a page's script."""
    return {
        "verdict": claim.verdict,
        "line": claim.span.line,
        "tex": claim.tex or claim.source,
        "detail": claim.detail,
        "assumptions": claim.assumptions,
        "steps": claim.steps,
        "remedy": claim.remedy,
    }
