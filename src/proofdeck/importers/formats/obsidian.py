"""Notes for the Obsidian plugin Spaced Repetition: `::`, `:::`, `?`, `??` and `==blanks==`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from proofdeck.importers.cards import TOPIC_SEPARATOR, Card, DeckPath, Harvest, deck_path
from proofdeck.importers.markup.anki_syntax import BLANK_OPENING
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.stretches import masked
from proofdeck.importers.text_file import TextFile, split_front_matter, words_in
from proofdeck.kinds import Kind

_SETTINGS_FILE = ".obsidian/plugins/obsidian-spaced-repetition/data.json"
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)[ ]?")
_HEADING = re.compile(r"#{1,6} ")
_SCHEDULE = "<!--SR:"
_SCHEDULE_CALLOUT = re.compile(r"^>[ ]*\[!sr\|card-metadata\].*\n>[ ]*", re.MULTILINE)
_BLANK_FORMS = {"Highlights": ("==", "=="), "BoldText": ("**", "**"), "CurlyBrackets": ("{{", "}}")}
_SEPARATOR_SETTINGS = {
    "inline": "singleLineCardSeparator",
    "inline_reversed": "singleLineReversedCardSeparator",
    "multiline": "multilineCardSeparator",
    "multiline_reversed": "multilineReversedCardSeparator",
    "end": "multilineCardEndMarker",
}
_BLANK_SUFFIXES = r"(?:\^\[(?P<hint>[^\[\]]*)\])?(?:\[\^(?P<number>[0-9]{1,3}|[ahs]+)\])?"


class Syntax(NamedTuple):
    tags: tuple[str, ...] = ("flashcards",)
    inline: str = "::"
    inline_reversed: str = ":::"
    multiline: str = "?"
    multiline_reversed: str = "??"
    end: str = ""  # the line that ends a card, if a blank line does not
    blanks: tuple[tuple[str, str], ...] = (("==", "=="),)
    folders: bool = False  # they are the decks, and notes need no tag


class _Line(NamedTuple):
    number: int
    text: str
    prose: str  # the same, with code, formulas and comments masked


def syntax_of(vault: Path) -> Syntax:
    """The plugin's settings, or its defaults."""
    try:
        settings = dict(json.loads((vault / _SETTINGS_FILE).read_bytes())["settings"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return Syntax()
    chosen: dict[str, Any] = {
        name: str(settings[key]) for name, key in _SEPARATOR_SETTINGS.items() if settings.get(key)
    }
    if tags := words_in(settings.get("flashcardTags")):
        chosen["tags"] = tuple(tag.lstrip("#") for tag in tags)
    if patterns := " ".join(words_in(settings.get("clozePatterns"))):
        blanks = [pair for pair in _BLANK_FORMS.values() if pair[0] in patterns]
    else:
        blanks = [
            pair
            for name, pair in _BLANK_FORMS.items()
            if settings.get(f"convert{name}ToClozes", name == "Highlights")
        ]
    folders = bool(settings.get("convertFoldersToDecks"))
    return Syntax(**chosen, blanks=tuple(blanks), folders=folders)


def is_tagged(text: str, syntax: Syntax) -> bool:
    settings, body = split_front_matter(text)
    tags = words_in(settings.get("tags")) + (
        _TAG.findall(masked(body, by_line=True)) if "#" in body else []
    )
    return _SCHEDULE in text or any(_deck_of(tag, syntax) is not None for tag in tags)


def has_cards(text: str, syntax: Syntax, at_least: int = 1) -> bool:
    marks = (syntax.multiline, syntax.multiline_reversed)
    lines = masked(text, by_line=True).split("\n")
    return sum(_is_inline_card(line, syntax) or line.strip() in marks for line in lines) >= at_least


def read(file: TextFile, harvest: Harvest) -> None:
    syntax = syntax_of(file.folder.root)
    settings, text = split_front_matter(file.text)
    harvest.left_behind["review histories"] += text.count(_SCHEDULE)
    text = _SCHEDULE_CALLOUT.sub(lambda _: f"{_SCHEDULE}-->\n", text)
    named = {tag: _deck_of(tag, syntax) for tag in words_in(settings.get("tags"))}
    tags = tuple(tag.replace("/", "::") for tag, deck in named.items() if deck is None)
    deck = next(filter(None, named.values()), ())
    converter = MarkdownConverter(file.finder(anywhere=True), obsidian=True)
    outside = []
    headings: dict[int, str] = {}  # the plugin shows those above a card as its context
    for lines in filter(None, _blocks(text, syntax)):
        lines, decks = _without_deck_tags(lines, syntax)
        card = _card(lines, syntax, converter)
        is_studied = _has_words(lines[0]) and _SCHEDULE in lines[-1].text
        if is_studied and not card:  # so it has blanks, by settings that are not at hand
            forms = (syntax._replace(blanks=(pair,)) for pair in reversed(_BLANK_FORMS.values()))
            card = next(filter(None, (_card(lines, form, converter) for form in forms)), None)
            guess = "in a studied card with no separator, {{braces}} or **bold** are the blanks"
            harvest.guesses += [guess] * bool(card)
        if card:
            card.deck = (decks or [deck])[0] or file.deck
            context = dict.fromkeys([file.title, *headings.values()])
            card.tags, card.topic = tags, TOPIC_SEPARATOR.join(context)
            harvest.cards.append(card)
            continue
        deck = (decks or [deck])[0]
        if is_studied:
            hint = "import it from inside its vault, whose `.obsidian` folder names the separators"
            harvest.miss_card(file.line(lines[-1].number), hint)
        elif len(lines) == 1 and (heading := _HEADING.match(lines[0].prose)):
            headings = {level: text for level, text in headings.items() if level < heading.end()}
            headings[heading.end()] = " ".join(
                re.sub(r"[\[\]*`]|:(?=:)", "", lines[0].text[heading.end() :]).split()
            )
        else:
            outside += [file.line(line.number) for line in lines if _has_words(line)]
    harvest.pass_over(outside)


def _has_words(line: _Line) -> bool:
    return bool(line.text.strip(" \t-")) and not line.text.lstrip().startswith("<!--")


def _deck_of(tag: str, syntax: Syntax) -> DeckPath | None:
    """The deck that a tag names, or None if it is no flashcard tag."""
    for known in syntax.tags:
        if f"{tag}/".casefold().startswith(f"{known}/".casefold()):
            return deck_path(tag[len(known) :] if len(syntax.tags) == 1 else tag, "/")
    return None


def _without_deck_tags(lines: list[_Line], syntax: Syntax) -> tuple[list[_Line], list[DeckPath]]:
    kept, decks = [], []
    for line in lines:
        for tag in reversed(list(_TAG.finditer(line.prose))):
            if (deck := _deck_of(tag[1], syntax)) is not None:
                decks.append(deck)
                text, prose = (one[: tag.start()] + one[tag.end() :] for one in line[1:])
                line = _Line(line.number, text, prose)
        kept.append(line)
    return kept, decks[::-1]


def _blocks(text: str, syntax: Syntax) -> Iterator[list[_Line]]:
    """Runs of lines that are each one card, or none."""
    # Masking keeps blank lines, so those inside code and formulas are filled first.
    masks = masked(re.sub(r"(?<=\n)(?=\n)", "\t", text), by_line=True).split("\n")
    marks = (syntax.multiline, syntax.multiline_reversed)
    block: list[_Line] = []
    divider = None  # where in the block the `?` is
    for number, (raw, prose) in enumerate(zip(text.split("\n"), masks, strict=True), 1):
        line, bare = _Line(number, raw, prose), prose.strip()
        is_answering = divider is not None
        following = next(filter(None, map(str.strip, masks[number : number + 2])), "")
        asks = not is_answering and following in marks
        is_alone = not (is_answering or asks) and (
            _is_inline_card(prose, syntax)
            or (bare.startswith("#") and not _TAG.sub("", bare).strip())
            or _HEADING.match(bare)
        )
        awaits_answer = divider == len(block) - 1
        is_open = syntax.end and (
            is_answering or any(_has_blank(one, syntax) for one in block[:20])
        )
        if is_alone:
            yield from (block, [line])
        elif raw.lstrip().startswith(_SCHEDULE):
            yield [*block, line]
        elif (syntax.end and bare == syntax.end) or not (bare or asks or awaits_answer or is_open):
            yield block
        else:
            divider = len(block) if bare in marks and not is_answering else divider
            block.append(line)
            continue
        block, divider = [], None
    yield block


def _is_inline_card(prose: str, syntax: Syntax) -> bool:
    return "{{" not in prose and (syntax.inline in prose or syntax.inline_reversed in prose)


def _has_blank(line: _Line, syntax: Syntax) -> bool:
    return bool(syntax.blanks and _blank_pattern(syntax).search(line.prose))


def _blank_pattern(syntax: Syntax) -> re.Pattern[str]:
    openers, closers = ("|".join(map(re.escape, side)) for side in zip(*syntax.blanks, strict=True))
    return re.compile(
        rf"(?:{openers})(?![\s=])(?:(?P<order>[0-9]{{1,3}});;)?"
        rf"(?P<hidden>(?:(?!{openers}|{closers}|;;).)++)"
        rf"(?:;;(?P<clue>(?:(?!{closers}).){{0,200}}+))?(?:{closers}){_BLANK_SUFFIXES}"
    )


def _card(lines: list[_Line], syntax: Syntax, converter: MarkdownConverter) -> Card | None:
    if len(lines) == 1 and _is_inline_card(prose := lines[0].prose, syntax):
        marks = sorted((syntax.inline, syntax.inline_reversed), key=len, reverse=True)
        mark = next(mark for mark in marks if mark in prose)
        text, place = lines[0].text, prose.index(mark)
        question = re.sub(r"^\s*(?:[-*+]|\d+[.)]|#{1,6}) ", "", text[:place])
        card = converter.card(question.strip(), text[place + len(mark) :].strip())
        card.kind = Kind.REVERSED if mark == syntax.inline_reversed else Kind.BASIC
        return card
    texts = [line.text for line in lines]
    for index, line in enumerate(lines):
        if (mark := line.prose.strip()) in (syntax.multiline, syntax.multiline_reversed):
            question = "\n".join(texts[:index])
            question = _HEADING.sub("", question, count=1) if _HEADING.match(question) else question
            card = converter.card(question, "\n".join(texts[index + 1 :]))
            if mark == syntax.multiline_reversed and not card.kind.is_cloze:
                card.kind = Kind.REVERSED
            return card
    text = _with_blanks(lines, syntax) if syntax.blanks else "\n".join(texts)
    return converter.card(text) if BLANK_OPENING.search(text) else None


def _with_blanks(lines: list[_Line], syntax: Syntax) -> str:
    text = "\n".join(line.text for line in lines)
    prose = "\n".join(line.prose if line.text else "" for line in lines)
    pieces, position = [], 0
    for count, found in enumerate(_blank_pattern(syntax).finditer(prose), 1):
        hidden, hint, clue = (text[slice(*found.span(name))] for name in ("hidden", "hint", "clue"))
        number = found["number"] or found["order"] or str(count)
        if number.isalpha():  # a letter for each card, where "a" asks for this text
            number = ",".join(str(n) for n, action in enumerate(number, 1) if action == "a")
        hint = f"::{hint or clue}" if hint or clue else ""
        pieces += [
            text[position : found.start()],
            f"{{{{c{number}::{hidden}{hint}}}}}" if number else hidden,
        ]
        position = found.end()
    return "".join(pieces) + text[position:]
