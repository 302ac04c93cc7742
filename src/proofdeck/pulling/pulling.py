"""Finds the notes that were edited in Anki, and works out the files that hold their edits."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from proofdeck.apkg import reading
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, counted
from proofdeck.files import decode, encode_like
from proofdeck.merge.base import Base, checksum, owner_mark, read_base, tag_checksum
from proofdeck.merge.fields import without_kept_text
from proofdeck.model import Deck, Note
from proofdeck.notes.compiling import outline_of
from proofdeck.notes.loading import source_digest
from proofdeck.notes.look import bare_topic
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project, read_source
from proofdeck.pulling.cards import Fields, Placer, ReadMedia, Unplaced, fields_of
from proofdeck.world import World

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_STUDY_TAGS = {"marked", "leech", "proofdeck::retired"}
_DERIVED = ("Topic", "TypeAnswer", "Spare")  # the source's changes to these are none to the card


class Edit(NamedTuple):
    note: Note
    before: str  # the card's text
    after: str


@dataclass
class Pull:
    digests: dict[str, bytes]  # of the card files, as they were read
    edits: list[Edit] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # what to write, by path
    problems: list[Diagnostic] = field(default_factory=list)


class _Edited(NamedTuple):
    note: Note
    edits: Fields
    changed: Fields  # Anki's text, where the source has changed since


def plan_pull(notes: list[reading.Note], read: ReadMedia, project: Project, world: World) -> Pull:
    """Writes nothing. Raises InputError."""
    deck = compile_deck(project._replace(config=project.config._replace(check=False)), world)
    if errors := [one for one in deck.diagnostics if one.severity == "error"]:
        raise InputError(*errors, root=project.root)
    pull, by_file = Pull(deck.sources), defaultdict(list)
    for edited in _edited_notes(notes, deck, project, pull.problems):
        by_file[edited.note.path].append(edited)
    with tempfile.TemporaryDirectory(prefix="proofdeck-") as scratch:
        for path, own in by_file.items():
            data, first = read_source(project.root, path), len(pull.edits)
            outline = outline_of(data, path, project.config)
            sections = {section.line: (setting, section) for setting, section in outline.sections}
            if source_digest(data) != deck.sources[path]:
                message = "this file was saved meanwhile"
                raise InputError(Diagnostic("changed", Span(path), message, "pull again"))
            for note, edits, changed in own:
                placer = Placer(note, deck, read, world, Path(scratch))
                setting, section = sections[note.line]
                try:
                    text = placer.new_text(edits, changed, setting, section)
                except Unplaced as unplaced:
                    pull.problems.append(_refusal(note.id, note.span, unplaced))
                    continue
                if text != section.text:
                    pull.edits.append(Edit(note, section.text, text))
                    pull.files |= placer.pasted
            if pull.edits[first:]:
                pull.files[path] = _with_edits(data, path, pull.edits[first:])
    return pull


def _edited_notes(
    notes: list[reading.Note], deck: Deck, project: Project, problems: list[Diagnostic]
) -> Iterator[_Edited]:
    """By the checksums that each note has of what it was given. The rest goes into `problems`."""
    built, place = {note.guid: note for note in deck.notes}, Span(CONFIG_FILE)
    bases = {one.guid: read_base(one.field("Spare")) for one in notes}
    ours = [
        (one, base)
        for one in notes
        if (base := bases[one.guid]) and base.owner == owner_mark(project.config.id, one.guid)
    ]
    if not ours:
        message = "Anki has no note from this deck that says what it was given"
        hint = "import the deck's package first, and not a trial of it"
        raise InputError(Diagnostic("pull", place, message, hint), root=project.root)
    retagged, seen = 0, set[str]()
    for held, base in ours:
        if not (note := built.get(held.guid)):
            if not project.other_files and _is_edited(held, base):
                gone = Unplaced("its card is no longer in the deck", "restore it, and pull again")
                problems.append(
                    _refusal(held.field("ID"), place, gone)._replace(severity="warning")
                )
            continue
        tags = {tag_checksum(tag) for tag in held.tags if tag.casefold() not in _STUDY_TAGS}
        retagged += tags != base.tags and tags != set(map(tag_checksum, note.tags))
        edited = _compared(held, base, note)
        if edited.edits and note.variants:
            drill = Unplaced("it is a drill, of which Anki has only some variants")
            problems.append(_refusal(note.id, note.span, drill))
        elif edited.edits and note.guid in seen:
            problems.append(_refusal(note.id, note.span, Unplaced("Anki has two edited copies")))
        elif edited.edits:
            seen.add(note.guid)
            yield edited
    decks, guids = {one.deck for one, _ in ours}, {one.guid for one, _ in ours}
    others = sum(one.deck in decks and one.guid not in guids for one in notes)
    for count, what, hint in (
        (retagged, "with other tags in Anki", "tags are not pulled; set them in the Markdown"),
        (others, "in this deck without a build's checksums", "`proofdeck import` adds new notes"),
    ):
        if count:
            message = f"left as they are: {counted(count, 'note')} {what}"
            problems.append(Diagnostic("pull", place, message, hint, "warning"))


def _is_edited(held: reading.Note, base: Base) -> bool:
    return tuple(map(checksum, map(without_kept_text, held.fields[:-3]))) != base.fields[:-2]


def _compared(held: reading.Note, base: Base, note: Note) -> _Edited:
    edited = _Edited(note, {}, {})
    for (name, ours), given in zip(fields_of(note).items(), base.fields, strict=False):
        if checksum(theirs := without_kept_text(held.field(name))) != given:
            edited.edits[name] = bare_topic(theirs) if name == "Topic" else theirs
        if name not in _DERIVED and checksum(ours) != given:
            edited.changed[name] = theirs
    return edited


def _refusal(card_id: str, span: Span, unplaced: Unplaced) -> Diagnostic:
    return Diagnostic("pull", span, f"`{card_id}` is not pulled: {unplaced.reason}", unplaced.hint)


def _with_edits(data: bytes, path: str, edits: list[Edit]) -> bytes:
    """Only the lines that differ are written anew, and they end as their card's heading does."""
    lines = _LINE.findall(decode(data, path))
    for note, before, after in sorted(edits, key=lambda edit: -edit.note.line):
        top, new = note.line - 1, after.split("\n")
        ending = _ending(lines[top]) or "\n"
        matcher = SequenceMatcher(None, before.split("\n"), new, autojunk=False)
        for kind, a, b, c, d in reversed(matcher.get_opcodes()):
            if kind != "equal":
                written = "".join(line + ending for line in new[c:d])
                if not _ending(lines[top + b - 1]):  # the file's last line
                    written = ending * (a == b) + written.removesuffix(ending)
                lines[top + a : top + b] = [written]
    return encode_like(data, "".join(lines))


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
