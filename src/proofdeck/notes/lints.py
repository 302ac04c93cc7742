"""What `check` warns of in a deck that builds."""

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.mediatypes import IMAGES, SOUNDS
from proofdeck.model import Deck, Note
from proofdeck.project import Project
from proofdeck.project.folders import walk

MEDIA_FOLDER = "media"
_HIDE_NOTHING = frozenset(
    """invalid-formula missing-argument missing-media no-answer refuted scripts-not-allowed
    unbalanced undecided unknown-command""".split()
)


def duplicate_questions(deck: Deck) -> list[Diagnostic]:
    """A learner cannot tell which answer such a card wants."""
    first: dict[str, Note] = {}
    problems = []
    for note in deck.notes:
        front = note.front
        # Case and spacing make no other question, except in a formula or in code.
        exact = "\\" in front or "<code" in front
        earlier = first.setdefault(" ".join((front if exact else front.casefold()).split()), note)
        if earlier is not note and front:
            message = f"the card at {earlier.path}:{earlier.line} asks the same question"
            hint = "say in each what sets it apart, or remove one"
            problems.append(Diagnostic("duplicate-question", note.span, message, hint, "warning"))
    return problems


def unused_media(deck: Deck, project: Project) -> list[Diagnostic]:
    """Only a whole deck shows all that it uses, and an error may hide a card or its pictures."""
    errors = {problem.code for problem in deck.diagnostics if problem.severity == "error"}
    if project.scope or errors - _HIDE_NOTHING:
        return []
    used = {path for media in deck.note_media.values() for one in media for path in one.inputs}
    problems = []
    for top in dict.fromkeys([project.config.cards_folder, MEDIA_FOLDER]):
        # A script that was not run may import any other.
        suffixes = (
            IMAGES | SOUNDS | ({".py"} if top and "scripts-not-allowed" not in errors else set())
        )
        for path, entry in walk(project.root, top, []):
            is_media = path[path.rfind(".") :].lower() in suffixes
            if is_media and path not in used and not entry.is_symlink():
                message, hint = "no card uses this file", "show it with ![…](…), or remove it"
                problems.append(Diagnostic("unused-media", Span(path), message, hint, "warning"))
    return problems
