"""One side of a diff, in the same form whether it comes from sources or from a package."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from proofdeck.apkg import reading
from proofdeck.apkg.notetypes import BASIC, CLOZE
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import kind_of
from proofdeck.model import Answer, Claim, Note, all_answers, answers_in_brief, least_verified
from proofdeck.notes.compiling import outline_of
from proofdeck.notes.look import bare_topic
from proofdeck.notes.withholding import released, without_traces
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project, is_card_file, read_source, source_lines
from proofdeck.review.assets import media_content
from proofdeck.review.claims import claims_of_notes
from proofdeck.review.diff.scripts import Script, read_script
from proofdeck.review.drafts import withheld_labels
from proofdeck.review.plain import media_names
from proofdeck.review.problems import SCRIPT_NOT_RUN, PlacedProblem, placed
from proofdeck.tex.macros import Macros
from proofdeck.updates.figures import file_digest
from proofdeck.world import World

WORKING_TREE = "the working tree"

_NOT_READ = ("unreadable", "outside-project", "killed")
_ID = re.compile(r"""\bid[ \t]*[:=][ \t]*"?(\w[\w.-]*?)(?=-->|[^\w.-]|$)""", re.IGNORECASE)
_HEADING = re.compile(r"^ {0,3}##[ \t]+(.*\S)", re.MULTILINE)


class Unread(NamedTuple):
    """The cards that files with errors seem to hold, but of which no note was made."""

    ids: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    anything: bool = False  # a file or a folder could not be read at all

    def names(self, note: Note) -> bool:
        return note.id in self.ids or note.question in self.questions

    def may_hold(self, note: Note) -> bool:
        return self.anything or self.names(note)


class SourceText(NamedTuple):
    text: str
    macros: Macros


class Version(NamedTuple):
    label: str  # as the user named it
    name: str
    deck_id: str | None  # None if a package does not say
    root: Path | None  # None for a package, whose notes have no path either
    notes: list[Note]
    descriptions: dict[str, str]
    read_media: Callable[[str], bytes | None]
    media_sources: dict[str, str]  # a file's path, by media name
    scripts: dict[str, Script]  # by the media name of the figure
    source_of: Callable[[Note], SourceText | None] = lambda _: None
    claims: dict[Span, list[Claim]] | None = None  # by their note's place; a package has none
    errors: Sequence[PlacedProblem] = ()
    scripts_refused: bool = False  # for want of --allow-scripts
    unread: Unread = Unread()
    withheld: Mapping[str, str] = {}  # why a build leaves each of these notes out, by id
    foreign: frozenset[str] = frozenset()  # the GUIDs of notes whose note type is not ours
    unreleased: frozenset[str] = frozenset()  # the GUIDs of those held back from `notes`
    answers: Mapping[Span, Answer] = {}  # by their note's place; a package has none
    answers_in_brief: str = ""

    @property
    def faulty(self) -> set[Note]:
        return {note for error in self.errors for note in error.notes}

    def scripts_of(self, note: Note) -> list[Script]:
        return [self.scripts[name] for name in media_names(note) if name in self.scripts]

    def claims_of(self, note: Note) -> list[Claim]:
        return self.claims.get(note.span, []) if self.claims else []


def from_project(label: str, project: Project, world: World, day: date | None = None) -> Version:
    """With a day, it holds only what students may see then."""
    deck = compile_deck(project, world)
    deck = released(deck, day) if day else deck
    unreleased = frozenset(note.guid for note in deck.withheld)
    deck = without_traces(deck) if day else deck
    errors = [
        problem
        for problem in deck.diagnostics
        if problem.severity == "error" and problem.code not in (SCRIPT_NOT_RUN, "no-cards")
    ]
    claims = zip(deck.notes, claims_of_notes(deck), strict=True)
    scripts = {
        name: Script({path: file_digest(project.root / path) for path in media.inputs}, ran=True)
        if media.content
        else read_script(project.root, media.inputs[0])
        for name, media in deck.media.items()
        if media.inputs and media.inputs[0].lower().endswith(".py")
    }

    @cache
    def sources_in(path: str) -> dict[int, SourceText]:
        sections = outline_of(read_source(project.root, path), path, project.config).sections
        return {part.line: SourceText(part.text, setting.macros) for setting, part in sections}

    return Version(
        label,
        deck.name,
        project.config.id,
        project.root,
        deck.notes,
        deck.descriptions,
        partial(media_content, deck),
        {name: media.inputs[0] for name, media in deck.media.items() if media.inputs},
        scripts,
        lambda note: sources_in(note.path).get(note.line),
        {note.span: least_verified(own) for note, own in claims if own},
        list(placed(errors, project.root, deck)),
        any(problem.code == SCRIPT_NOT_RUN for problem in deck.diagnostics),
        _unread(project.root, errors, deck.notes),
        {} if day else withheld_labels(deck),
        unreleased=unreleased,
        answers={answer.span: answer for answer in all_answers(deck)},
        answers_in_brief=answers_in_brief(deck) if deck.answers or deck.unchecked else "",
    )


def _unread(root: Path, errors: list[Diagnostic], notes: list[Note]) -> Unread:
    files = [
        source_lines(root, path) for path in {e.span.path for e in errors} if is_card_file(path)
    ]
    # Such an error about a picture is at the card that shows it, never at a file's first column.
    if not all(files) or any(e.code in _NOT_READ and e.span[1:] == (1, 1) for e in errors):
        return Unread(anything=True)
    text = unicodedata.normalize("NFC", "\n".join(line for lines in files for line in lines))
    return Unread(
        frozenset(_ID.findall(text)) - {note.id for note in notes},
        frozenset(_HEADING.findall(text)) - {note.question for note in notes},
    )


def from_package(label: str, package: reading.Package) -> Version:
    foreign = frozenset(note.guid for note in package.notes if not _is_ours(note))
    notes = [_as_note(note) for note in package.notes]
    deck_id, name, scripts, unreleased = _origins(package.origins)
    return Version(
        label,
        name or (notes[0].deck.partition("::")[0] if notes else label),
        deck_id,
        None,
        notes,
        package.descriptions,
        lambda name: package.media.read(name) if name in package.media else None,
        {name: script.path for name, script in scripts.items()},
        scripts,
        foreign=foreign,
        unreleased=unreleased,
    )


def _origins(record: bytes) -> tuple[str | None, str, dict[str, Script], frozenset[str]]:
    """What only our own packages state: id, name, each figure's inputs, and what is held back."""
    try:
        facts = json.loads(record)
        figures = {name: dict(inputs.items()) for name, inputs in facts["figures"].items()}
        scripts = {name: Script(inputs, ran=True) for name, inputs in figures.items() if inputs}
        withheld = frozenset(facts.get("withheld", ()))
        return str(facts["id"]), str(facts.get("name", "")), scripts, withheld
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, "", {}, frozenset()


def _is_ours(note: reading.Note) -> bool:
    names = (CLOZE if note.note_type.cloze else BASIC).fields
    return note.note_type.fields == names and len(note.fields) == len(names)


def _as_note(note: reading.Note) -> Note:
    model = CLOZE if note.note_type.cloze else BASIC
    cards = tuple(card.ordinal for card in note.cards)
    if _is_ours(note):
        values = dict(zip(model.fields, note.fields, strict=True))
    else:
        rest = "".join(f"<div>{field}</div>" for field in note.fields[1:] if field)
        values = dict(zip(model.fields, (note.fields[0], rest), strict=False))
    kind = kind_of(values)
    cards = kind.ordinals or cards
    # Spare holds the package's record of the note, which no learner sees.
    values |= {"Spare": "", "Topic": bare_topic(values.get("Topic", ""))}
    fields = tuple(values.get(name, "") for name in model.fields)
    card_id = values.get("ID") or note.guid
    return Note(card_id, note.guid, kind, note.deck, fields, note.tags, cards, "", "", 0)
