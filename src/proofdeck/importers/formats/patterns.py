"""The forms that one regular expression describes: a table of them, and the reader of its rows.

A match with a `front` is a card, and may have a `back`, `extra`, `tags`, `deck`, `id` and `guid`.
One without sets the `deck`, the `tags` or a `level` of `topic` for the cards after it.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from proofdeck.importers.formats import latex_notes, org, table
from proofdeck.importers.harvest import TOPIC_SEPARATOR, Harvest, Remark, deck_path
from proofdeck.importers.macros import used_by
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_latex import without_layout
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.from_plain import cell_as_field
from proofdeck.importers.markup.segments import Parts, masked, parts_of
from proofdeck.importers.text_file import (
    Reading,
    TextFile,
    split_front_matter,
    tags_in,
    without_front_matter,
)
from proofdeck.kinds import Kind

_SIDES = ("front", "back", "extra")
_RULE = r"[ ]{0,3}-{3,}[ \t]*\n"
_MARKER = r"(?:[-*+]|[0-9]+[.)])[ ]+"
_DIV = r":{3,}[ ]*(?:\{[ ]*\.)?"
_UNDIVIDED = rf"(?:(?!%[ ]*\n|{_RULE}|\#\#[ ]).*\n)*+"
_WITHOUT_SYNTAX = {".md": without_front_matter, ".tex": without_layout, ".org": org.as_markdown}


class Pattern(NamedTuple):
    regex: str
    suffix: str = ".md"  # of the language that the cards are written in
    is_marked: bool = False  # one card found is proof of the form
    arrange: Callable[[Parts, TextFile], list[Parts]] = lambda parts, _: [parts]  # a match's cards


PATTERNS = {
    "card-per-file": Pattern(
        rf"""\A\s*+ (?:\#{{1,6}}[ ])? (?P<front>.+\n(?:(?!{_RULE}).*\n)*+) {_RULE}
             (?P<reversed>\s*+{_RULE})? (?P<back>\s*+(?s:.+))"""
    ),
    "nested-list": Pattern(
        rf"""^(?P<level>\#{{1,6}})[ ](?P<topic>.*)
           | ^{_MARKER} (?P<front>.*+(?:(?<!\?)\n(?![ \t]*+(?:{_MARKER}|\#+[ ]|$)).*+)*+)
             (?:\s*\n[ \t]++{_MARKER}(?=.*+\s*+(?:^\S|\Z)))?  # the mark of a list of one
             (?P<back>.*+(?:\n++(?![ \t]+tags:)[ \t\0].*+)*+)
             (?:\s*+tags:(?P<tags>.*))?"""
    ),
    "fenced-divs": Pattern(
        rf"""^{_DIV}front\b (?:(?=.*\bid="?(?P<id>[\w.-]+)))? (?:(?=.*\btags="(?P<tags>[^"\n]*)))?
             (?P<syntax>.*)\n (?P<front>(?:(?!{_DIV}(?:front|back)\b).*\n)*) :{{3,}}[ ]*\n\s*+
             {_DIV}back\b(?P<syntax2>.*)\n (?P<back>(?:(?!{_DIV}front\b).*\n)*) :{{3,}}[ ]*$""",
        is_marked=True,
    ),
    "ankdown": Pattern(
        rf"""(?:\A|^{_RULE}|^(?=\#\#[ ])) \s*+ (?:\#\#[ ])? (?P<front>{_UNDIVIDED}) %[ ]*\n
             (?P<back>{_UNDIVIDED}) (?:%[ ]*\n(?P<tags>{_UNDIVIDED}))? (?!%)"""
    ),
    "org-drill": Pattern(org.ENTRY, ".org", True, org.arrange),
    "latex": Pattern(latex_notes.NOTE, ".tex", True, latex_notes.arrange),
}


def pattern_of(form: str, file: TextFile) -> Pattern:
    return PATTERNS.get(form) or Pattern(file.options.pattern or "", file.suffix)


@lru_cache(maxsize=4)
def matches(form: str, file: TextFile) -> tuple[str, list[Parts]]:
    """The file's text without its comments and settings, and what the pattern finds there."""
    pattern, is_ours = pattern_of(form, file), form in PATTERNS
    text = _WITHOUT_SYNTAX.get(pattern.suffix, str)(file.text.rstrip() + "\n")
    searched = masked(text, by_line=True) if is_ours and pattern.suffix != ".tex" else text
    found = []
    for match in re.finditer(pattern.regex, searched, re.MULTILINE | re.VERBOSE * is_ours):
        parts = parts_of(match, text)
        found.append(parts | {"syntax": f"{parts.get('syntax', '')} {_literal_words(match, text)}"})
    return text, found


def cards_in(form: str, file: TextFile) -> list[Parts]:
    """Nothing, if the file is written in another language than the form."""
    found = matches(form, file)[1] if file.suffix == pattern_of(form, file).suffix else []
    return [parts for parts in found if "front" in parts]


def read(form: str, file: TextFile, harvest: Harvest) -> Reading:
    _, suffix, is_marked, arrange = pattern_of(form, file)
    (text, found), settings = matches(form, file), split_front_matter(file.text)[0]
    reading = Reading(source=text, is_marked=is_marked)
    converter: table.Converter = HtmlConverter(harvest, file.finder(anywhere=True))
    field: Callable[[str], str] = str if form in PATTERNS else cell_as_field
    if suffix in (".md", ".org"):
        keeps_breaks = suffix == ".org" or "![[" in text or file.folder.is_vault
        converter, field = MarkdownConverter(file, harvest, obsidian=keeps_breaks), str
    elif suffix == ".tex" and form not in PATTERNS:
        field = partial(latex_notes.field_of, file=file)
    macros = latex_notes.macros_of(file) if suffix in (".tex", ".org") else {}
    harvest.left_behind["review histories"] += file.text.count(":DRILL_LAST_INTERVAL:")

    is_one_card = form == "card-per-file"
    name = settings.get("deck") or (not is_one_card and settings.get("title"))
    deck = deck_path(name) if isinstance(name, str) else file.deck[: -1 if is_one_card else None]
    tags, topics = tags_in(settings.get("tags")), dict[int, str]()
    for match in found:
        if level := len(match.get("level", "")):
            topics = {above: topic for above, topic in topics.items() if above < level}
        if not match.keys() & _SIDES:
            reading.syntax += match.values()
            deck = deck_path(match["deck"]) if "deck" in match else deck
            tags = tags_in(match["tags"].replace(":", " ")) if "tags" in match else tags
            topics |= {level: " ".join(match["topic"].split())} if "topic" in match else {}
        elif any(match.get(side, "").strip() for side in (*_SIDES, "title")):
            for place, parts in enumerate(arrange(match, file)):
                card = converter.card(*(field(parts.get(side, "")) for side in _SIDES))
                reading.cards.append(table.with_details(card, parts, deck))
                reading.syntax += [parts["syntax"], parts.get("deck", "")]
                card.kind = Kind.REVERSED if "reversed" in parts and card.has_answer else card.kind
                card.tags, card.topic = (*tags, *card.tags), TOPIC_SEPARATOR.join(topics.values())
                card.remarks += [Remark("card-type", parts["remark"])] if "remark" in parts else []
                card.macros = used_by(card.sides, macros)
                harvest.split_off += bool(place)
    return reading


def _literal_words(match: re.Match[str], text: str) -> str:
    """What no group took is syntax only if it is a number, or if the pattern spells it out."""
    spans = sorted(span for span in map(match.span, match.re.groupindex) if span[0] >= 0)
    ends = accumulate([match.start(), *(end for _, end in spans)], max)
    starts = [*(start for start, _ in spans), match.end()]
    rest = " ".join(text[end:start] for end, start in zip(ends, starts, strict=True)).casefold()
    words, spelled = re.findall(r"[^\W_]+", rest), match.re.pattern.casefold()
    return " ".join(word for word in words if word.strip("0123456789") in spelled)
