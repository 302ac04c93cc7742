"""What students may see. The package, the site, the sheets and the release notes all ask here."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date

from proofdeck.diagnostics import Diagnostic, Span, has_errors
from proofdeck.model import Deck, Description, Note, deck_names
from proofdeck.notes.compiled import Compiled
from proofdeck.notes.decks import descriptions

# What an unfinished card may have wrong without harm to any other.
_UNFINISHED = frozenset(
    """choice drill invalid-formula mask missing-argument missing-media no-answer no-question
    not-wrong plot refuted steps suspect typed unverified
    unbalanced undecided unknown-command""".split()
)
# After one of these, a `draft` or a `release` in the file may have gone unread.
_HIDES_SETTINGS = ("front-matter", "metadata", "unclosed-code", "unclosed-comment")

_Part = Note | Description


def released(deck: Deck, day: date) -> Deck:
    """The deck with nothing of the cards that students are not to have on that day.

    It still has the author's diagnostics, and names what was taken out: see `without_traces`.
    """
    today = day.isoformat()
    errors = (one for one in deck.diagnostics if one.severity == "error")
    in_doubt = {one.span.path for one in errors if one.code in _HIDES_SETTINGS}

    def is_withheld(part: _Part) -> bool:
        return part.draft or part.release > today or part.span.path in in_doubt

    marked = (one for one in deck.notes if one.draft or one.release or in_doubt)
    withheld = tuple(filter(is_withheld, marked))
    if not (withheld or any(map(is_withheld, deck.description_parts))):
        return deck
    ids = {note.id for note in withheld}
    notes = [note for note in deck.notes if note.id not in ids]
    note_media = {card: media for card, media in deck.note_media.items() if card not in ids}
    decks, problems = deck_names(notes), []
    if withheld and not notes and not has_errors(deck.diagnostics):
        message = f"every card is a draft, or has its release after {today}"
        hint = "remove `draft: true` from some, or name a later day with `build --on DATE`"
        problems.append(Diagnostic("no-cards", withheld[0].span, message, hint))
    shown = [
        part
        for part, cards in _introduced(deck).items()
        if part.deck in decks and not (is_withheld(part) or (cards and cards <= ids))
    ]
    return deck._replace(
        notes=notes,
        descriptions=descriptions(shown),
        media={one.name: one for media in note_media.values() for one in media},
        note_media=note_media,
        claims=[claim for claim in deck.claims if claim.card not in ids],
        answers=[answer for answer in deck.answers if answer.card not in ids],
        unchecked=deck.unchecked - {note.span for note in withheld},
        diagnostics=deck.diagnostics + problems,
        withheld=withheld,
    )


def without_traces(deck: Deck) -> Deck:
    """A released deck for a page that quotes its errors, where only those on its cards say much."""
    part_at = _finder([*deck.notes, *deck.withheld, *deck.description_parts])
    shown, message = set(deck.notes), "there is an error in what is not shown here"
    errors = dict.fromkeys(
        one
        if part_at(one.span) in shown
        else Diagnostic(one.code, Span("."), message, "`proofdeck check` says where")
        for one in deck.diagnostics
        if one.severity == "error"
    )
    return deck._replace(diagnostics=list(errors), withheld=(), unpinned=[], description_parts=())


def lenient_to_drafts(diagnostics: list[Diagnostic], compiled: Compiled) -> list[Diagnostic]:
    """A draft is never packed, so its mistakes are warnings and hold up no release."""
    if not diagnostics or not (drafts := {note for note in compiled.notes if note.draft}):
        return diagnostics
    part_at = _finder([*compiled.notes, *compiled.descriptions])
    return [
        one._replace(severity="warning")
        if one.code in _UNFINISHED and part_at(one.span) in drafts
        else one
        for one in diagnostics
    ]


def _introduced(deck: Deck) -> dict[Description, set[str]]:
    """The ids of the cards under each description, or else of all those in its file."""
    part_at = _finder(deck.description_parts)
    under: dict[_Part | None, set[str]] = defaultdict(set)
    in_file: dict[str, set[str]] = defaultdict(set)
    for note in deck.notes:
        under[part_at(note.span)].add(note.id)
        in_file[note.path].add(note.id)
    return {part: under[part] or in_file[part.span.path] for part in deck.description_parts}


def _finder(parts: Iterable[_Part]) -> Callable[[Span], _Part | None]:
    """Gives the last of them that starts at or above a place, in the same file."""
    by_start = {part.span: part for part in parts}
    starts = sorted(by_start)

    def part_at(span: Span) -> _Part | None:
        above = bisect_right(starts, span)
        is_found = above and starts[above - 1].path == span.path
        return by_start[starts[above - 1]] if is_found else None

    return part_at
