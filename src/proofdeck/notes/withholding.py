"""Drafts, and cards whose day has not come."""

from bisect import bisect_right
from datetime import date

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import Deck, deck_names
from proofdeck.notes.compiled import Compiled

# What an unfinished card may have wrong without harm to any other.
_UNFINISHED = frozenset(
    """choice drill invalid-formula mask missing-argument missing-media no-answer no-question
    not-wrong plot refuted steps typed unbalanced undecided unknown-command""".split()
)


def released(deck: Deck, day: date) -> Deck:
    """The deck with nothing of the cards that learners are not to have on that day."""
    today = day.isoformat()
    withheld = tuple(note for note in deck.notes if note.draft or note.release > today)
    if not withheld:
        return deck
    ids = {note.id for note in withheld}
    notes = [note for note in deck.notes if note.id not in ids]
    note_media = {card: media for card, media in deck.note_media.items() if card not in ids}
    decks, problems = deck_names(notes), []
    if not notes:
        message = f"every card is a draft, or has its release after {today}"
        hint = "remove `draft: true` from some, or name a later day with `build --on DATE`"
        problems.append(Diagnostic("no-cards", withheld[0].span, message, hint))
    return deck._replace(
        notes=notes,
        descriptions={name: html for name, html in deck.descriptions.items() if name in decks},
        media={one.name: one for media in note_media.values() for one in media},
        note_media=note_media,
        claims=[claim for claim in deck.claims if claim.card not in ids],
        diagnostics=deck.diagnostics + problems,
        withheld=withheld,
    )


def lenient_to_drafts(diagnostics: list[Diagnostic], compiled: Compiled) -> list[Diagnostic]:
    """A draft is never packed, so its mistakes are warnings and hold up no release."""
    if not diagnostics or not (drafts := {note.span for note in compiled.notes if note.draft}):
        return diagnostics
    starts = sorted(
        [one.span for one in compiled.notes] + [one.span for one in compiled.descriptions]
    )

    def is_in_draft(span: Span) -> bool:
        start = starts[bisect_right(starts, span) - 1]
        return start in drafts and start.path == span.path and start <= span

    return [
        one._replace(severity="warning")
        if one.code in _UNFINISHED and is_in_draft(one.span)
        else one
        for one in diagnostics
    ]
