"""The decks' names and descriptions, and the files and titles that give no card."""

from collections.abc import Iterable

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import Description, deck_names
from proofdeck.notes.compiled import Compiled
from proofdeck.project import Project

_HINT = "a card starts with a line such as `## What is the question?`"


def with_one_spelling(compiled: Compiled) -> Compiled:
    """Anki ignores case in a deck's name, and would add a `_` to one of two such decks."""
    names = dict.fromkeys(note.deck for note in compiled.notes)
    names |= dict.fromkeys(one.deck for one in compiled.descriptions)
    spellings: dict[str, str] = {}
    spelled = {}
    for name in names:
        full = ""
        for level in name.split("::"):
            full = f"{full}::{level}" if full else level
            full = spellings.setdefault(full.casefold(), full)
        spelled[name] = full
    if list(spelled.values()) == list(spelled):
        return compiled
    return compiled._replace(
        notes=[note._replace(deck=spelled[note.deck]) for note in compiled.notes],
        descriptions=[one._replace(deck=spelled[one.deck]) for one in compiled.descriptions],
    )


def descriptions(parts: Iterable[Description]) -> dict[str, str]:
    by_deck: dict[str, str] = {}
    for deck, html, *_ in parts:
        if html:
            by_deck[deck] = by_deck.get(deck, "") + html
    return by_deck


def without_cards(project: Project, compiled: Compiled) -> list[Diagnostic]:
    broken = {problem.span.path for problem in compiled.diagnostics if problem.severity == "error"}
    if not compiled.notes:
        place = project.scope or project.config.cards_folder or "."
        span = Span(project.files[0] if len(project.files) == 1 else place)
        where = "this file" if len(project.files) == 1 else "this folder"
        under = f" under {project.config.cards_folder}/" if project.config.cards_folder else ""
        hint = f"{_HINT}, in a .md file{under}; `proofdeck import` reads other forms"
        return (
            [] if broken else [Diagnostic("no-cards", span, f"there are no cards in {where}", hint)]
        )

    decks = deck_names(compiled.notes)
    accounted = broken | {note.path for note in compiled.notes}
    problems = []
    for deck, _, span, *_ in compiled.descriptions:
        if deck not in decks and span.path in accounted and span.path not in broken:
            message = "there are no cards under this title, so its text is not in the deck"
            hint = "a single `#` starts a subdeck; inside a card, use `###` or a code block"
            problems.append(Diagnostic("no-cards", span, message, hint, "warning"))
    # A file may do no more than describe a deck whose cards are elsewhere.
    accounted |= {one.span.path for one in compiled.descriptions if one.html and one.deck in decks}
    return problems + [
        Diagnostic("no-cards", Span(path), "there are no cards in this file", _HINT, "warning")
        for path in project.files
        if path not in accounted
    ]
