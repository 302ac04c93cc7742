"""A card as one version of the project has it, and whether two such versions give the same note."""

import posixpath
from typing import NamedTuple

from proofdeck.config import Config
from proofdeck.model import MediaRequest
from proofdeck.notes.compiling import compile_outline, outline_of
from proofdeck.notes.origins import macros_in
from proofdeck.source.cards import read_card
from proofdeck.source.outline import Outline, Setting
from proofdeck.source.sections import Section
from proofdeck.updates.record import digest

CardSource = tuple[Setting, Section]
CardSources = dict[object, CardSource]


class Rendered(NamedTuple):
    content: object  # all that Anki would replace, but for the names of its media
    media: tuple[MediaRequest, ...]


def cards_of(data: bytes, path: str, config: Config) -> CardSources:
    """A file's cards by all that they are made from. The same key means the same note."""
    cards: CardSources = {}
    for setting, section in outline_of(data, path, config).sections:
        if section.level == 2:
            text = section.text.rstrip("\n")
            key = (
                text,
                setting.deck_id,
                setting.tags,
                setting.defaults,
                posixpath.dirname(path) if "![" in text or "src" in text.lower() else "",
                tuple(setting.links.items()) if setting.links and "[" in text else (),
                macros_in(text, setting.macros) if setting.macros else (),
            )
            cards[key] = setting, section
    return cards


def id_of(setting: Setting, section: Section) -> str:
    return read_card(section, setting.path, setting.links).id


def rendered(setting: Setting, section: Section) -> Rendered:
    compiled = compile_outline(Outline([(setting._replace(mode="survey"), section)], []), False)
    content = [(note.guid, digest(note.fields, note.tags)) for note in compiled.notes]
    return Rendered(content, compiled.media[0][1] if compiled.media else ())
