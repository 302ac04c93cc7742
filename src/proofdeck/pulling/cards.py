"""A note that was edited in Anki, as its card's new text."""

import posixpath
import re
from collections.abc import Callable
from pathlib import Path

from proofdeck.importers.formats import own_notes
from proofdeck.importers.formats.templates import words_of
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.media import MediaFolder, spellings
from proofdeck.importers.writer import card_text
from proofdeck.mediatypes import IMAGES, SOUNDS, packed_name
from proofdeck.model import Deck, Note
from proofdeck.notes.compiling import compile_outline
from proofdeck.notes.media import gather_media, with_media
from proofdeck.pulling.patching import patched
from proofdeck.source.outline import Outline, Setting
from proofdeck.source.sections import Section, split_sections
from proofdeck.world import World

Fields = dict[str, str]  # HTML, by name
ReadMedia = Callable[[str], bytes | None]

_BARE_OPTION = re.compile(r'<li class="option(?: last)?">(<div>.*?)</div></li>', re.DOTALL)


class Unplaced(Exception):
    """Why an edit cannot go into the source, and what to do."""

    def __init__(self, reason: str, hint: str = "make the edit in the Markdown") -> None:
        self.reason, self.hint = reason, hint


def fields_of(note: Note) -> Fields:
    return dict(zip(note.kind.fields, note.fields, strict=True))


class Placer:
    """For one card. `pasted` gathers the media that the project lacks, by their paths to be."""

    def __init__(
        self, note: Note, deck: Deck, read: ReadMedia, world: World, scratch: Path
    ) -> None:
        self.pasted: dict[str, bytes] = {}
        self._note, self._media, self._read, self._world = note, deck.media, read, world
        self._scratch = scratch

    def new_text(self, edits: Fields, changed: Fields, setting: Setting, section: Section) -> str:
        """`changed` has Anki's text for the fields that the source has changed. Raises Unplaced."""
        built = fields_of(self._note)
        wanted = _with_options_alike(built, built | edits)
        (old, old_faults), (new, faults) = self._spelled(built), self._spelled(wanted)
        if faults := [one for one in faults if one not in old_faults]:
            raise Unplaced(f"its edit cannot be written in Markdown: {faults[0]}")
        if old == new and not _misworded(built, edits):
            return section.text  # it was pulled already, or shows nothing
        if self._spelled(built | changed)[0] != old:
            hint = "make Anki's edit in the Markdown; then build, and import the package"
            raise Unplaced("it has changed both in Anki and here", hint)
        reasons = []
        for text in patched(section.text, old, new):
            try:
                rebuilt = self._rebuilt(setting, section._replace(text=text))
            except Unplaced as unplaced:
                reasons.append(unplaced.reason)
                continue
            if names := _misworded(rebuilt, edits):
                reasons.append(f"its Markdown has no place for the edit to {', '.join(names)}")
            elif self._spelled(rebuilt)[0].split() == new.split():
                return text
        raise Unplaced(next(iter(reasons), "written in Markdown, its edit would show otherwise"))

    def _spelled(self, fields: Fields) -> tuple[str, list[str]]:
        """As an import would write it, and what that would lose."""
        harvest = Harvest(MediaFolder(self._scratch), "")
        converter = HtmlConverter(harvest, self._link)
        card = own_notes.own_card(fields, converter)
        converter.keep_hidden(card)
        text = card_text(*card.sides, "", card).replace("\n\n\n", "\n\n", 1)
        lost = (f"a card holds no {what}" for what in harvest.left_behind)
        return text, [*(remark.message for remark in converter.remarks), *lost]

    def _link(self, reference: str) -> str | None:
        name = reference
        if name not in self._media and f"media/{name}" not in self.pasted:
            content = next(filter(None, map(self._read, spellings(reference))), None)
            if not content or (suffix := Path(reference).suffix.lower()) not in IMAGES | SOUNDS:
                return None
            if (name := packed_name(content, suffix)) not in self._media:
                self.pasted[f"media/{name}"] = content
        inputs = self._media[name].inputs if name in self._media else ()
        path = inputs[0] if len(inputs) == 1 else f"media/{name}"
        folder = posixpath.dirname(f"/{self._note.path}")
        return spelling.link_target(posixpath.relpath(f"/{path}", folder))

    def _rebuilt(self, setting: Setting, section: Section) -> Fields:
        """Unchecked, which is left to the next build."""
        if len(list(split_sections(f"{section.text}\n## Next", section.line))) != 2:
            raise Unplaced("its edit would start another card, or run into the next")
        compiled = compile_outline(Outline([(setting._replace(mode="survey"), section)], []), False)
        requests = [one for _, own in compiled.media for one in own]
        found = gather_media(
            [one for one in requests if one.source not in self.pasted], self._world
        )
        for fault in compiled.diagnostics + found.diagnostics:
            if fault.severity == "error":
                raise Unplaced(f"with its edit it would not build: {fault.message}")
        if [note.guid for note in compiled.notes] != [self._note.guid]:
            raise Unplaced("with its edit it would be another note, without its history")
        names = [found.media[r].name if r in found.media else Path(r.source).name for r in requests]
        return fields_of(with_media(compiled.notes[0], names, found.masks))


def _with_options_alike(built: Fields, wanted: Fields) -> Fields:
    """A choice has its options on both sides, and is read from the back."""
    before, after = (_BARE_OPTION.findall(one.get("Front", "")) for one in (built, wanted))
    if before == after or len(before) != len(after):
        return wanted
    edited = dict(zip(before, after, strict=True))
    option = rf'(?:{"|".join(map(re.escape, before))})(?=</div></li>|<div class="reason">)'
    return wanted | {"Back": re.sub(option, lambda found: edited[found[0]], wanted["Back"])}


def _misworded(built: Fields, edits: Fields) -> list[str]:
    """A second opinion, which does not rest on the conversion to Markdown."""

    def letters(html: str) -> str:
        return re.sub(r"[\W_]", "", words_of(html))

    return [name for name, html in edits.items() if letters(html) != letters(built[name])]
