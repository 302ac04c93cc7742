"""Notes for the Obsidian plugin Spaced Repetition: `::`, `:::`, `?`, `??` and `==blanks==`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.formats.obsidian_settings import (
    BLANK_PATTERNS,
    Syntax,
    blank_regex,
    syntax_of,
)
from proofdeck.importers.harvest import (
    TOPIC_SEPARATOR,
    DeckPath,
    Harvest,
    ImportedCard,
    Remark,
    deck_path,
)
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.segments import masked, parts_of
from proofdeck.importers.text_file import Reading, TextFile, split_front_matter, tags_in
from proofdeck.kinds import Kind

_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)[ ]?")
_HEADING = re.compile(r"#{1,6} ")
_SCHEDULE = "<!--SR:"
_SCHEDULE_CALLOUT = re.compile(r"^>[ ]*\[!sr\|card-metadata\].*\n>[ ]*", re.MULTILINE)


_LIKELY_BLANKS = (BLANK_PATTERNS["CurlyBrackets"], BLANK_PATTERNS["BoldText"])


class _Line(NamedTuple):
    number: int
    text: str
    prose: str  # the same, with code, formulas and comments masked


def is_tagged(text: str, syntax: Syntax) -> bool:
    settings, body = split_front_matter(text)
    tags = tags_in(settings.get("tags")) + (
        _TAG.findall(masked(body, by_line=True)) if "#" in body else []
    )
    return _SCHEDULE in text or any(_deck_of(tag, syntax) is not None for tag in tags)


def has_cards(text: str, syntax: Syntax, at_least: int = 1) -> bool:
    marks = (syntax.multiline, syntax.multiline_reversed)
    lines = masked(text, by_line=True).split("\n")
    return sum(_is_inline_card(line, syntax) or line.strip() in marks for line in lines) >= at_least


def read(file: TextFile, harvest: Harvest) -> Reading:
    syntax = syntax_of(file.folder.root)
    settings, text = split_front_matter(file.text)
    reading = Reading(is_marked=syntax.folders or is_tagged(file.text, syntax))
    reading.syntax += [found[0] for found in _SCHEDULE_CALLOUT.finditer(text)]
    reading.syntax += [line for line in text.split("\n") if line.strip() in syntax.marks]
    harvest.left_behind["review histories"] += text.count(_SCHEDULE)
    text = _SCHEDULE_CALLOUT.sub(lambda _: f"{_SCHEDULE}-->\n", text)
    named = {tag: _deck_of(tag, syntax) for tag in tags_in(settings.get("tags"))}
    tags = tuple(tag.replace("/", "::") for tag, deck in named.items() if deck is None)
    deck = next(filter(None, named.values()), ())
    converter = MarkdownConverter(file, harvest, obsidian=True)
    headings: dict[int, str] = {}  # the plugin shows those above a card as its context
    for lines in filter(None, _blocks(text, syntax)):
        lines, decks = _without_deck_tags(lines, syntax, reading)
        card = _card(lines, syntax, converter, reading)
        is_studied = _has_words(lines[0]) and _SCHEDULE in lines[-1].text
        if is_studied and not card:  # so it has blanks, by settings that are not at hand
            forms = (syntax._replace(blanks=(pattern,)) for pattern in _LIKELY_BLANKS)
            cards = (_card(lines, form, converter, reading) for form in forms)
            card = next(filter(None, cards), None)
            guess = "in a studied card with no separator, {{braces}} or **bold** are the blanks"
            harvest.guesses += [guess] * bool(card)
        if card:
            card.deck = (decks or [deck])[0] or file.deck
            context = dict.fromkeys([file.title, *headings.values()])
            card.tags, card.topic = tags, TOPIC_SEPARATOR.join(context)
            reading.cards.append(card)
            continue
        deck = (decks or [deck])[0]
        if is_studied:
            hint = "import it from inside its vault, whose `.obsidian` folder names the separators"
            harvest.miss_card(file.line(lines[-1].number), hint)
            reading.syntax += [line.text for line in lines]
            reading.cards_missed += 1
        elif len(lines) == 1 and (heading := _HEADING.match(lines[0].prose)):
            reading.syntax.append(lines[0].text)
            headings = {level: text for level, text in headings.items() if level < heading.end()}
            headings[heading.end()] = " ".join(
                re.sub(r"[\[\]*`]|:(?=:)", "", lines[0].text[heading.end() :]).split()
            )
    return reading


def _has_words(line: _Line) -> bool:
    return bool(line.text.strip(" \t-")) and not line.text.lstrip().startswith("<!--")


def _deck_of(tag: str, syntax: Syntax) -> DeckPath | None:
    """The deck that a tag names, or None if it is no flashcard tag."""
    for known in syntax.tags:
        if f"{tag}/".casefold().startswith(f"{known}/".casefold()):
            return deck_path(tag[len(known) :] if len(syntax.tags) == 1 else tag, "/")
    return None


def _without_deck_tags(
    lines: list[_Line], syntax: Syntax, reading: Reading
) -> tuple[list[_Line], list[DeckPath]]:
    kept, decks = [], []
    for line in lines:
        for tag in reversed(list(_TAG.finditer(line.prose))):
            if (deck := _deck_of(tag[1], syntax)) is not None:
                decks.append(deck)
                reading.syntax.append(tag[0])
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
        following = next(filter(None, map(str.strip, masks[number : number + 2])), "")
        if divider is not None and following in marks and _HEADING.match(bare):
            yield block
            block, divider = [], None
        is_answering = divider is not None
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
    return any(_blanks(line.prose, syntax))


def _blanks(prose: str, syntax: Syntax) -> Iterator[re.Match[str]]:
    found = [one for pattern in syntax.blanks for one in blank_regex(pattern).finditer(prose)]
    end = 0
    for blank in sorted(found, key=lambda one: one.start()):
        if blank.start() >= end and not BLANK_OPENING.match(prose, blank.start()):
            end = blank.end()
            yield blank


def _card(
    lines: list[_Line], syntax: Syntax, converter: MarkdownConverter, reading: Reading
) -> ImportedCard | None:
    if len(lines) == 1 and _is_inline_card(prose := lines[0].prose, syntax):
        marks = sorted((syntax.inline, syntax.inline_reversed), key=len, reverse=True)
        mark = next(mark for mark in marks if mark in prose)
        text, place = lines[0].text, prose.index(mark)
        question = re.sub(r"^\s*(?:[-*+]|\d+[.)]|#{1,6}) ", "", text[:place])
        reading.syntax += [mark, text[: place - len(question)]]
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
    text, remarks = _with_blanks(lines, syntax, reading)
    if not BLANK_OPENING.search(text):
        return None
    card = converter.card(text)
    card.remarks += remarks[:1]
    return card


def _with_blanks(lines: list[_Line], syntax: Syntax, reading: Reading) -> tuple[str, list[Remark]]:
    text = "\n".join(line.text for line in lines)
    prose = "\n".join(line.prose if line.text else "" for line in lines)
    pieces, remarks, position = [], [], 0
    for count, found in enumerate(_blanks(prose, syntax), 1):
        parts = {name: part for name, part in parts_of(found, text).items() if part}
        reading.syntax.append(parts.get("number", ""))
        number = parts.get("number", str(count))
        if number.isalpha():  # a letter for each card, where "a" asks for this text
            message = "Anki cannot hide a blank that it does not ask for, so this one now shows"
            remarks += [Remark("cloze", message, parts["hidden"])] * ("h" in number)
            number = ",".join(str(n) for n, action in enumerate(number, 1) if action == "a")
        hidden, hint = parts["hidden"], f"::{parts['hint']}" if "hint" in parts else ""
        written = spelling.blank(number, hidden + hint) if number else hidden
        pieces += [text[position : found.start()], written]
        position = found.end()
    return "".join(pieces) + text[position:], remarks
