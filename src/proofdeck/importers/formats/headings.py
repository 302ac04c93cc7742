"""markdown-anki-decks: `#` names the deck, `##` asks, and formulas have doubled backslashes."""

import re

from proofdeck.importers.harvest import Harvest, deck_path
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.segments import masked, parts_of
from proofdeck.importers.text_file import Reading, TextFile, split_front_matter, tags_in, words_in

_START = re.compile(
    r"""^(?: (?P<hashes>\#{1,2})(?!\#)(?=[ \t]|[A-Z][a-z]*[ ])(?P<title>.*)
           | (?P<title2>(?<![^\n]\n)\w.*)\n(?P<underline>={3,}|-{3,})[ \t]*$
           | <(?P<tag>h2(?=[\s>])|\w+(?=\s[^<>]*data-question))[^<>]*>
             (?P<title3>(?s:(?!<(?P=tag)[\s>][^<>]*question|<h2).)*?)</(?P=tag)> )""",
    re.MULTILINE | re.VERBOSE,
)
_FORMULA = re.compile(r"(?<!\\)\\\\([(\[])((?:[^\\]|\\\\\\\\|\\(?!\\[()\[\]]))*+)\\\\[)\]]")
# Markdown took one backslash from these. Where that would break a formula, the author meant both.
_ESCAPE = re.compile(r"\\(?:\\\\\\|\\(?=\S)|[_*+.`>-])")


def questions(text: str) -> list[str]:
    starts = _starts(split_front_matter(text)[1])
    return [found[0].rstrip() for found in starts if _is_question(found)]


def ask(text: str) -> bool:
    """Whether they are plainly questions, and not the sections of some notes."""
    asked = questions(text)
    return bool(asked) and ("\\\\(" in text or any(one.endswith("?") for one in asked))


def read(file: TextFile, harvest: Harvest) -> Reading:
    settings, text = split_front_matter(file.text)
    harvest.left_behind["style sheets"] += len(words_in(settings.get("css")))
    text = _with_plain_formulas(text)
    converter = MarkdownConverter(file, harvest)
    reading = Reading()
    starts = _starts(text)
    deck, opening = file.deck, text[: starts[0].start() if starts else None]
    for found, end in zip(starts, [*(one.start() for one in starts[1:]), len(text)], strict=False):
        heading = re.sub(r" #+$", "", parts_of(found, text)["title"].rstrip()).strip()
        body = re.sub(r"\n-{3,}\s*\Z", "", text[found.end() : end])
        if _is_question(found):
            card = converter.card(heading, body)
            card.deck, card.tags = deck, tuple(tags_in(settings.get("tags")))
            reading.cards.append(card)
            body = ""
        else:
            reading.syntax.append(heading)
            deck = (() if "::" in heading else file.deck[:-1]) + deck_path(heading)
        reading.descriptions.append((deck, converter.text(opening + body)))
        opening = ""
    return reading


def _starts(text: str) -> list[re.Match[str]]:
    found = list(_START.finditer(masked(text, by_line=True)))
    # Beside `##` cards, a line of dashes under a text is a rule between them.
    has_hashes = any(one["hashes"] == "##" for one in found)
    return [one for one in found if not (has_hashes and (one["underline"] or "")[:1] == "-")]


def _is_question(start: re.Match[str]) -> bool:
    return start["hashes"] != "#" and not (start["underline"] or "").startswith("=")


def _with_plain_formulas(text: str) -> str:
    prose = masked(text, by_line=True)

    def plain(found: re.Match[str]) -> str:
        if prose[found.start()] == "\0":
            return found[0]
        tex = _ESCAPE.sub(lambda escape: escape[0][len(escape[0]) // 2 :], found[2])
        spelled = spelling.formula(tex, display=found[1] == "[")
        is_apart = not re.match(r"[\d$\\]", text[found.end() : found.end() + 1]) and "$" not in tex
        return f"${spelled[2:-2]}$" if spelled.startswith(r"\(") and is_apart else spelled

    return _FORMULA.sub(plain, text)
