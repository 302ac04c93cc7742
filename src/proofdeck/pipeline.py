"""Sources to a checked and rendered deck. Nothing is written but the cache."""

from collections.abc import Callable

from proofdeck.diagnostics import Diagnostic
from proofdeck.model import Answer, Claim, Deck, Media, Note
from proofdeck.notes import decks, identity
from proofdeck.notes.compiled import Compiled
from proofdeck.notes.loading import load_files
from proofdeck.notes.look import read_style
from proofdeck.notes.media import gather_media, mask_problems, with_media
from proofdeck.notes.withholding import lenient_to_drafts, released
from proofdeck.project import Project
from proofdeck.world import World

__all__ = ["compile_deck", "in_source_order", "released"]


def compile_deck(
    project: Project,
    world: World,
    *,
    survey: bool = False,
    seed: str = "",
    unsaved: Compiled | None = None,
    before_checking: Callable[[list[Note], dict[str, tuple[Media, ...]]], None] | None = None,
) -> Deck:
    """Another `seed` gives the drills other numbers than those that learners have.

    `unsaved` stands in for what the project's files hold.
    """
    compiled, sources = (
        (unsaved, {}) if unsaved else load_files(project.files, project.config, world, survey)
    )
    if compiled.drills:
        from proofdeck.notes.drilling import with_variants

        compiled = with_variants(compiled, seed, world)
    compiled = decks.with_one_spelling(compiled)
    notes, clashes = _identified(compiled, project, world)
    places = {note.span: index for index, note in enumerate(notes)} if _refers(compiled) else {}

    gathered = gather_media([one for _, requests in compiled.media for one in requests], world)
    note_media: dict[str, tuple[Media, ...]] = {}
    for span, requests in compiled.media:
        media = [gathered.media.get(request) for request in requests]
        names = [one.name if one else "" for one in media]
        note = notes[places[span]]
        notes[places[span]] = with_media(note, names, gathered.masks)
        note_media[note.id] = tuple(one for one in media if one)

    claims: list[Claim] = []
    answers: list[Answer] = []
    faults: list[Diagnostic] = []
    if compiled.formulas:
        from proofdeck.checking.library import adopt_definitions
        from proofdeck.checking.verdicts import check_cards

        cards = [
            (span, card._replace(card=notes[places[span]].id) if span in places else card)
            for span, card in compiled.formulas
        ]
        if before_checking:  # for the preview, which shows an edit before its verdicts
            before_checking(notes, note_media)
        library, unusable = adopt_definitions(project.root)
        claims, answers, faults = check_cards(cards, library, world)
        faults += unusable

    style, diagnostics = read_style(project)
    diagnostics += project.problems + compiled.diagnostics + clashes + gathered.diagnostics + faults
    diagnostics += mask_problems(notes, note_media, gathered.masks) if gathered.masks else []
    diagnostics = lenient_to_drafts(diagnostics, compiled) + decks.without_cards(project, compiled)
    return Deck(
        name=project.config.name,
        notes=notes,
        descriptions=decks.descriptions(compiled.descriptions),
        media={media.name: media for media in gathered.media.values()},
        note_media=note_media,
        claims=claims,
        answers=[answer for answer in answers if answer.span in places],
        unchecked=frozenset(compiled.unchecked),
        diagnostics=in_source_order(diagnostics, project),
        unpinned=[notes[places[span]] for span in compiled.unpinned],
        sources=sources,
        unchecked_equations=sum(compiled.unchecked_equations),
        figures=gathered.figures,
        figures_drawn=gathered.figures_drawn,
        description_parts=tuple(compiled.descriptions),
        style=style,
        repository=project.config.repository,
        options=project.config.options,
    )


def in_source_order(diagnostics: list[Diagnostic], project: Project) -> list[Diagnostic]:
    ranks = {path: rank for rank, path in enumerate(project.files)}
    return sorted(
        dict.fromkeys(diagnostics), key=lambda one: (ranks.get(one.span.path, -1), one.span)
    )


def _refers(compiled: Compiled) -> bool:
    return bool(compiled.media or compiled.formulas or compiled.unpinned)


def _identified(
    compiled: Compiled, project: Project, world: World
) -> tuple[list[Note], list[Diagnostic]]:
    """The notes with their final ids, which are unique even outside a narrowed scope."""
    rest = load_files(project.other_files, project.config, world, survey=False).compiled
    unpinned = {*rest.unpinned, *compiled.unpinned}
    notes = identity.with_unique_ids(rest.notes + compiled.notes, unpinned, project.config.id)
    inside = set(project.files)
    clashes = [one for one in identity.duplicate_identities(notes) if one.span.path in inside]
    return notes[len(rest.notes) :], clashes
