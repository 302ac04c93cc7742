"""One side of a diff, in the same form whether it comes from sources or from a package."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from proofdeck.apkg import reading
from proofdeck.apkg.notetypes import BASIC, CLOZE
from proofdeck.diagnostics import Diagnostic, InputError
from proofdeck.files import decode
from proofdeck.kinds import Kind
from proofdeck.mediatypes import input_digest
from proofdeck.model import Claim, Note
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project, is_card_file, read_source
from proofdeck.review import SCRIPT_NOT_RUN
from proofdeck.review.diff.scripts import Script, read_script
from proofdeck.world import World

_NOT_READ = ("unreadable", "outside-project", "killed")
_ID = re.compile(r"""\bid[ \t]*[:=][ \t]*"?(\w[\w.-]*?)(?=-->|[^\w.-]|$)""", re.IGNORECASE)
_HEADING = re.compile(r"^ {0,3}##[ \t]+(.*\S)", re.MULTILINE)


class Unread(NamedTuple):
    """What is known of the files with errors, some of whose cards may not have been made."""

    ids: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    garbled_files: frozenset[str] = frozenset()  # in which only ASCII can be made out
    anything: bool = False  # a file or a folder could not be opened at all

    def may_hold(self, note: Note) -> bool:
        return (
            self.anything
            or note.id in self.ids
            or note.question in self.questions
            or note.path in self.garbled_files
            or bool(self.garbled_files and not note.id.isascii())
        )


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
    claims: dict[str, list[Claim]] | None = None  # by note id; a package has no verdicts
    errors: Sequence[Diagnostic] = ()
    unread: Unread = Unread()
    foreign: frozenset[str] = frozenset()  # the GUIDs of notes whose note type is not ours


def from_project(label: str, project: Project, world: World) -> Version:
    deck = compile_deck(project, world)
    errors = [
        problem
        for problem in deck.diagnostics
        if problem.severity == "error" and problem.code not in (SCRIPT_NOT_RUN, "no-cards")
    ]
    claims: dict[str, list[Claim]] = {}
    for claim in deck.claims:
        claims.setdefault(claim.card, []).append(claim)
    scripts = {
        name: Script({path: input_digest(project.root / path) for path in media.inputs}, ran=True)
        if media.content
        else read_script(project.root, media.inputs[0])
        for name, media in deck.media.items()
        if media.inputs and media.inputs[0].lower().endswith(".py")
    }

    def read_media(name: str) -> bytes | None:
        content = deck.media[name].content if name in deck.media else None
        return content.read_bytes() if isinstance(content, Path) else content

    return Version(
        label,
        deck.name,
        project.config.id,
        project.root,
        deck.notes,
        deck.descriptions,
        read_media,
        {name: media.inputs[0] for name, media in deck.media.items() if media.inputs},
        scripts,
        claims,
        errors,
        _unread(project.root, errors),
    )


def _unread(root: Path, errors: list[Diagnostic]) -> Unread:
    # Such an error about a picture is at the card that shows it, never at a file's first column.
    if any(error.code in _NOT_READ and error.span[1:] == (1, 1) for error in errors):
        return Unread(anything=True)
    texts, garbled = [], set()
    for path in filter(is_card_file, {error.span.path for error in errors}):
        try:
            data = read_source(root, path)
        except InputError:
            return Unread(anything=True)
        try:
            texts.append(decode(data, path).replace("\0", ""))
        except InputError:
            texts.append(data.replace(b"\0", b"").decode(errors="replace"))
            garbled.add(path)
    text = unicodedata.normalize("NFC", "\n".join(texts).replace("\r", "\n"))
    return Unread(
        frozenset(_ID.findall(text)), frozenset(_HEADING.findall(text)), frozenset(garbled)
    )


def from_package(label: str, package: reading.Package) -> Version:
    foreign = frozenset(note.guid for note in package.notes if not _is_ours(note))
    notes = [_as_note(note) for note in package.notes]
    deck_id, name, scripts = _origins(package.origins)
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
    )


def _origins(record: bytes) -> tuple[str | None, str, dict[str, Script]]:
    """The deck's id and name and each figure's inputs, which only our own packages state."""
    try:
        facts = json.loads(record)
        figures = {name: dict(inputs.items()) for name, inputs in facts["figures"].items()}
        scripts = {name: Script(inputs, ran=True) for name, inputs in figures.items() if inputs}
        return str(facts["id"]), str(facts.get("name", "")), scripts
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, "", {}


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
    kind: Kind = Kind.CLOZE
    if model is BASIC and values.get("Reverse"):
        kind, cards = Kind.REVERSED, (0, 1)
    elif model is BASIC:
        kind, cards = Kind.TYPED if values.get("TypeAnswer") else Kind.BASIC, (0,)
    fields = tuple(values.get(name, "") for name in model.fields)
    card_id = values.get("ID") or note.guid
    return Note(card_id, note.guid, kind, note.deck, fields, note.tags, cards, "", "", 0)
