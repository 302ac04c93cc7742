"""An Anki note as proofdeck cards, by what its templates put on each side."""

import html
import re
from itertools import chain, dropwhile
from typing import NamedTuple

from proofdeck.apkg.notetypes import Template
from proofdeck.apkg.reading import Note
from proofdeck.apkg.syntax import BLANK_OPENING, is_empty
from proofdeck.importers import accounting
from proofdeck.importers.formats import own_notes, templates
from proofdeck.importers.formats.occlusion import occlusion_card, unmasked_fields
from proofdeck.importers.formats.templates import WRAPPER, Part, open_wrappers, words_of
from proofdeck.importers.harvest import Harvest, ImportedCard, Remark, deck_path
from proofdeck.importers.markup import cascade, spelling
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_latex import without_layout
from proofdeck.importers.media import FindMedia
from proofdeck.kinds import Kind
from proofdeck.notes.look import bare_topic

_ANSWER_RULE = re.compile(r"<hr\b[^<>]*>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"</?(?:br|div|p)\b[^<>]*>", re.IGNORECASE)
_OUTER_RULES = re.compile(r"\A(?:\*\*\*(?:\n\n|\Z))+|(?:\n\n\*\*\*){1,5}\Z")


class _Sides(NamedTuple):
    """What one of a note's cards shows."""

    name: str
    deck: str
    front: list[Part]
    back: list[Part]  # without what it repeats of the front
    typed: str = ""  # the field that is to be typed in
    ordinal: int = 0
    rules: tuple[cascade.Rule, ...] = ()


def cards_of(note: Note, harvest: Harvest, find_media: FindMedia) -> list[ImportedCard]:
    """The first keeps the note's identity. An empty note has none."""
    names = note.note_type.fields
    names += tuple(f"Field {n + 1}" for n in range(len(names), len(note.fields)))
    fields = dict.fromkeys(names, "") | dict(zip(names, note.fields, strict=False))
    if all(map(is_empty, note.fields)):
        return []
    reader = _NoteReader(harvest, note, fields, find_media)
    first, *others = reader.cards()
    first.guid = note.guid
    for remark in reader.converter.remarks:
        holders = (card for card in (first, *others) if remark.excerpt in "".join(card.sides))
        next(holders, first).remarks.append(remark)
    for card in (first, *others):
        card.tags = note.tags
    first.remarks += accounting.remark_on_loss(reader.content(), [first, *others])
    return [first, *others]


class _NoteReader:
    def __init__(
        self, harvest: Harvest, note: Note, fields: dict[str, str], find_media: FindMedia
    ) -> None:
        self._harvest, self._note, self._fields = harvest, note, fields
        self._find_media = find_media
        self._deck = deck_path(note.deck)
        self.converter = HtmlConverter(harvest, find_media)

    def cards(self) -> list[ImportedCard]:
        if own_notes.is_own(self._note.note_type):
            own = own_notes.own_card(self._fields, self.converter)
            has_look = bare_topic(self._fields["Topic"]) != self._fields["Topic"]
            self._harvest.left_behind["links to a deck's `style` or `repository`"] += has_look
            own.deck, self._fields = self._deck, own_notes.text_fields(self._fields)
            return [own]
        if card := occlusion_card(self._fields, self._harvest, self._find_media, self.converter):
            card.deck, self._fields = self._deck, unmasked_fields(self._fields)
            return [card]
        first, *others = all_sides = self._all_sides()
        unshown = self._unshown(all_sides)
        text = _html(first.front)
        if self._note.note_type.cloze and BLANK_OPENING.search(text):
            question = self._markdown(first, text, blanks=True)
            extra = self._markdown(first, _html(first.back), unshown)
            self._remark_on_decks()
            self._harvest.left_behind["typing boxes of clozes"] += bool(first.typed)
            return [self._finished(ImportedCard(question, "", extra, Kind.CLOZE, self._deck))]
        if others and _are_mirrored(first, others[0]):
            self._remark_on_decks(2)
            cards = [self._reversed(first, others.pop(0), unshown)]
        else:
            cards = [self._one_way(first, unshown)]
        for sides in others:
            cards.append(self._one_way(sides, ""))
            message = f"card {sides.name!r} is now a note of its own, so its history cannot move"
            cards[-1].remarks.append(Remark("split-note", message))
        return cards

    def content(self) -> list[str]:
        """The fields, but for those that only steer the cards, and for LaTeX's comments."""
        texts = [value for name, value in self._fields.items() if not self._is_carried(name, value)]
        if "[latex]" in "".join(chain(texts, *self._note.note_type.templates)):
            return [without_layout(_LINE_BREAK.sub("\n", text)) for text in texts]
        return texts

    def _all_sides(self) -> list[_Sides]:
        note = self._note
        decks = {card.ordinal: card.deck for card in note.cards}
        found = []
        for ordinal, template in enumerate(note.note_type.templates):
            if ordinal in decks or not decks or note.note_type.cloze:
                sides = self._sides(template, ordinal, decks.get(ordinal, note.deck))
                if _shown(sides.front) or (not ordinal and _shown(sides.back)):
                    found.append(sides)
                elif ordinal and decks:
                    self._harvest.left_behind["cards with no field on their front"] += 1
        is_scripted = any("<script" in one.front.lower() for one in note.note_type.templates[:1])
        if found and (
            _shown(found[0].front) or (words_of(_html(found[0].front)) and not is_scripted)
        ):
            return found
        if found and is_empty(next(iter(self._fields.values()))):
            return found
        # The template is missing, or a script fills it in.
        names = [name for name, value in self._fields.items() if not is_empty(value)]
        filters = "cloze:" if note.note_type.cloze else ""
        front = templates.fill(f"{{{{{filters}1}}}}", {"1": self._fields[names[0]]})
        back = [Part(self._fields[name], name) for name in names[1:2]]
        return [_Sides("", note.deck, [front[1]._replace(field=names[0])], back)]

    def _sides(self, template: Template, ordinal: int, deck: str) -> _Sides:
        rules = templates.rules_of(template.front + template.back, self._note.note_type.css)
        front = templates.fill(template.front, self._fields, rules, ordinal)
        if rules and not _shown(front):  # a script must be what shows it
            rules, front = (), templates.fill(template.front, self._fields)
        back = templates.fill(template.back, self._fields, rules, ordinal)
        if any("tts" in part.filters for part in front + back):
            self._harvest.left_behind["text-to-speech on cards"] += 1
        typed = next((p.field for p in front if "type" in p.filters), "")
        front = _audible([part for part in front if "type" not in part.filters])
        back = [part for part in back if "tts" not in part.filters]
        if any("type" in part.filters for part in back):
            shown = {part.field for part in back if "type" not in part.filters}
            back = [p for p in back if "type" not in p.filters or p.field not in shown]
        new = _without_repetition(back, front)
        back = open_wrappers(back[: len(back) - len(new)]) + new
        return _Sides(template.name, deck, front, back, typed, ordinal, rules)

    def _unshown(self, all_sides: list[_Sides]) -> str:
        """The fields that no card shows, under their names."""
        known = {name for sides in all_sides for name in _shown(sides.front + sides.back)}
        labelled = []
        for name, value in self._fields.items():
            if name not in known and not is_empty(value) and not self._is_carried(name, value):
                labelled.append(f"<p><b>{html.escape(name)}:</b> {value}</p>")
        return templates.without_blanks("".join(labelled))

    def _is_carried(self, name: str, value: str) -> bool:
        """Whether the field only repeats the GUID, or only switches a card on."""
        fronts = (template.front for template in self._note.note_type.templates)
        is_switch = len(value) < 6 and any(name in templates.switches(front) for front in fronts)
        return is_switch or value == self._note.guid

    def _one_way(self, sides: _Sides, unshown: str) -> ImportedCard:
        answer, extra = _split_extra(sides.back)
        card = ImportedCard(self._markdown(sides, _html(sides.front)), deck=deck_path(sides.deck))
        if sides.typed:
            card.kind = Kind.TYPED
            answer = [Part(self._fields[sides.typed])]
            extra = _without_fields(sides.back, {sides.typed})
        card.answer = self._markdown(sides, _html(answer))
        card.extra = self._markdown(sides, _html(extra), unshown)
        return self._finished(card)

    def _reversed(self, forward: _Sides, backward: _Sides, unshown: str) -> ImportedCard:
        asked = _shown(forward.front) | _shown(backward.front)
        extra = _html(_without_fields(forward.back, asked))
        extra += _html(_without_fields(backward.back, asked | _shown(forward.back)))
        if forward.typed or backward.typed:
            self._harvest.left_behind["typing boxes of reversed notes"] += 1
        question, answer = (self._markdown(one, _html(one.front)) for one in (forward, backward))
        extra = self._markdown(forward, extra, unshown)
        return self._finished(ImportedCard(question, answer, extra, Kind.REVERSED, self._deck))

    def _markdown(self, sides: _Sides, text: str, more: str = "", *, blanks: bool = False) -> str:
        """`more` is no part of the template, and so is converted apart from its open tags."""
        styled = cascade.on_card(text, sides.ordinal) if sides.rules else text
        shown = self.converter.field(styled, blanks=blanks, rules=sides.rules)
        return spelling.joined(_OUTER_RULES.sub("", shown), self.converter.field(more))

    def _finished(self, card: ImportedCard) -> ImportedCard:
        self.converter.keep_hidden(card)
        return card

    def _remark_on_decks(self, count: int | None = None) -> None:
        decks = dict.fromkeys(card.deck for card in self._note.cards[:count])
        if others := [repr(deck) for deck in decks if deck != self._note.deck]:
            message = f"a note has one deck here, so its cards in {', '.join(others)} have moved"
            self.converter.remarks.append(Remark("deck", message))


def _html(parts: list[Part]) -> str:
    return "".join(part.html for part in parts)


def _shown(parts: list[Part]) -> set[str]:
    return {part.field for part in parts if part.field}


def _audible(front: list[Part]) -> list[Part]:
    """What was only spoken is shown instead, if the front has nothing else."""
    silent = [part for part in front if "tts" not in part.filters]
    return silent if _shown(silent) else front


def _without_repetition(back: list[Part], front: list[Part]) -> list[Part]:
    values = {part.html for part in front if part.field}
    wording = words_of(_html([part for part in front if not part.field]))
    for index, part in enumerate(back):
        if part.field:
            if part.html not in values:
                return back[index:]
        elif rule := _ANSWER_RULE.search(part.html):
            wrappers = "".join(WRAPPER.findall(part.html, 0, rule.end()))
            rest = [part._replace(html=wrappers + part.html[rule.end() :]), *back[index + 1 :]]
            return rest if "answer" in rule[0] else _without_repetition(rest, front)
        elif words_of(part.html) not in wording or _leads_into_answer(back, index, values):
            return back[index:]
    return []


def _leads_into_answer(back: list[Part], index: int, values: set[str]) -> bool:
    """Whether this text stands right before a new field, and so may open a tag for it."""
    following = back[index + 1 : index + 2]
    return any(part.field and part.html not in values for part in following)


def _split_extra(back: list[Part]) -> tuple[list[Part], list[Part]]:
    """Sections that follow the answer, and appear only if their field is filled, are extra."""
    fields = [index for index, part in enumerate(back) if part.field]
    if len(fields) < 2:
        return back, []
    depth = back[fields[0]].depth
    last = max(index for index in fields if back[index].depth <= depth)
    extra = list(dropwhile(lambda part: part.depth <= depth, back[last:]))
    answer = back[: len(back) - len(extra)]
    return (answer, open_wrappers(answer) + extra) if _shown(extra) else (back, [])


def _without_fields(parts: list[Part], names: set[str]) -> list[Part]:
    """The other fields, each with the text that leads up to it and the tags that follow it."""
    kept: list[Part] = []
    text: list[Part] = []
    for part in parts:
        if not part.field:
            text.append(part)
            continue
        if part.field not in names:
            kept += [*text, part]
        elif kept and kept[-1].field:
            kept.append(Part("<br>"))
        text = []
    return kept + text if kept and kept[-1].field else kept


def _are_mirrored(first: _Sides, second: _Sides) -> bool:
    """Each card answers the other, and neither front has a prompt that would spoil it as a back."""
    prompts = [words_of(_html([p for p in s.front if not p.field])) for s in (first, second)]
    return (
        prompts[0] == prompts[1]
        and bool(_shown(second.front) & _shown(first.back))
        and bool(_shown(first.front) & _shown(second.back))
    )
