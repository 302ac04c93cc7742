"""Anki's notes as two programs keep them in git: CrowdAnki's JSON, and ki's file for each."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from proofdeck.apkg.reading import Note, NoteType
from proofdeck.importers.formats import note_types, records
from proofdeck.importers.formats.anki_batches import reading_of
from proofdeck.importers.harvest import Harvest, deck_path
from proofdeck.importers.markup.anki_syntax import KNOWN_TAG
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_plain import plain_as_field
from proofdeck.importers.text_file import Reading, TextFile

CROWDANKI = re.compile(r'"__type__"\s*:\s*"Deck"|"note_model_uuid"\s*:')
KI = re.compile(
    r"""\s*\#[ ]Note[ ]*\n\s*```[ ]*\n guid:(?P<guid>.*)\n notetype:(?P<type>.*)\n ```\s*
        \#\#\#[ ]Tags\s*```(?P<tags>[^`]*)```\s*(?=\#\#[ ])""",
    re.VERBOSE,
)
_BLOCK_TAG = re.compile(r"<(?:div|p|[ou]l|table)\b")
_LINE_END = re.compile(rf"({KNOWN_TAG.pattern})|\n")
_DAMAGE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)


def read_crowdanki(file: TextFile, harvest: Harvest) -> Reading:
    top = records.parsed(file)
    try:
        decks = list(_decks(top, ""))
        models = (model for _, deck in decks for model in deck.get("note_models", ()))
        types = {model["crowdanki_uuid"]: note_types.from_json(model) for model in models}
        notes = [_note(one, types, name) for name, deck in decks for one in deck.get("notes", ())]
    except _DAMAGE as error:
        message = (
            f"this is not a CrowdAnki deck, or it is damaged ({type(error).__name__}: {error})"
        )
        raise file.error(1, "format", message, "export the deck from Anki again") from None
    reading, converter = reading_of(notes, file, harvest), HtmlConverter(harvest, file.finder())
    for name, deck in decks:
        reading.descriptions.append((deck_path(name), converter.field(str(deck.get("desc", "")))))
    return reading


def _decks(deck: Any, parent: str) -> Iterator[tuple[str, Any]]:
    name = parent + deck["name"].removeprefix(parent)
    yield name, deck
    for child in deck.get("children", ()):
        yield from _decks(child, f"{name}::")


def _note(note: Any, types: dict[str, NoteType], deck: str) -> Note:
    fields, tags = ([str(one) for one in note.get(key) or ()] for key in ("fields", "tags"))
    note_type = types.get(note.get("note_model_uuid")) or note_types.guessed("", fields)
    return note_types.note_of(str(note.get("guid", "")), note_type, fields, tags, deck)


def read_ki(file: TextFile, harvest: Harvest) -> Reading:
    if not (header := KI.match(file.text)):
        raise file.error(
            1, "format", "this is no note of ki's", "compare it with one that ki wrote"
        )
    top = file.path.parents[len(file.deck[1:])].resolve()
    if file.deck and file.path.is_symlink() and file.path.resolve().is_relative_to(top):
        return Reading(source="")  # a note with cards in several decks is linked into each
    models = (file.other_text(folder / "models.json") for folder in file.path.resolve().parents)
    name = header["type"].strip()
    note_type = _types_in(next(filter(None, models), "")).get(name)
    names = "|".join(map(re.escape, note_type.fields)) if note_type else ".*"
    _, *pieces = re.split(rf"(?m)^## ({names})[ ]*$", file.text[header.end() :])
    if note_type and tuple(pieces[::2]) != note_type.fields:  # they have changed since
        note_type, pieces = None, re.split("(?m)^## (.*)", file.text[header.end() :])[1:]
    fields = [_field(text.strip()) for text in pieces[1::2]]
    harvest.guesses += [note_types.GUESS] * (not note_type)
    note_type, deck = note_type or note_types.guessed(name, fields), "::".join(file.deck[:-1])
    note = note_types.note_of(
        header["guid"].strip(), note_type, fields, header["tags"].split(), deck
    )
    return reading_of([note], file, harvest)


def _field(text: str) -> str:
    """ki writes a line's end for each `<br>`, and also where it lays blocks of HTML out."""
    if not KNOWN_TAG.search(text):
        return plain_as_field(text, dollars=False)
    return text if _BLOCK_TAG.search(text) else _LINE_END.sub(lambda tag: tag[1] or "<br>", text)


@lru_cache(maxsize=8)
def _types_in(models: str) -> dict[str, NoteType]:
    with suppress(*_DAMAGE):
        return {one.name: one for one in map(note_types.from_json, json.loads(models).values())}
    return {}
