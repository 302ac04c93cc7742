"""Notes as plain text, for lists, searches and the lines of a diff."""

import html
import re

from proofdeck.apkg.syntax import SOUND, TAG, blanks_in, filled, parse_cloze
from proofdeck.model import Note

_BREAK = re.compile(r"<(?:br|hr|/?(?:p|div|li|ul|ol|tr|pre|h\d|blockquote))\b[^<>]*>")
_NEXT_CELL = re.compile(r"</t[dh]>\s*(?=<t[dh])")
_PICTURE = re.compile(r"<img\b[^<>]*>")
_ALT = re.compile(r'\balt="([^"]+)"')
_HEADING = re.compile(r'<div class="heading">.*?</div>', re.DOTALL)
_TITLE_LENGTH = 200
_TELLING_HEADING = 40  # characters; a shorter one, such as "Simplify", needs what follows it
_PART_OF_FIELD = {"Front": "question", "Back": "answer", "Text": "text", "Extra": "extra"}


def plain_lines(field: str) -> list[str]:
    """One for each paragraph, item or row. Formulas keep their delimiters."""
    text = _BREAK.sub("\n", _NEXT_CELL.sub(" | ", field))
    text = SOUND.sub("[sound]", _PICTURE.sub(_describe_picture, text))
    lines = html.unescape(TAG.sub("", text)).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def marked_up_lines(field: str) -> list[str]:
    """The same lines, with the tags that lie within them."""
    return [line for line in _BREAK.sub("\n", field).splitlines() if line.strip()]


def plain_text(field: str) -> str:
    return " ".join(" ".join(plain_lines(field)).split())


def parts_of(note: Note) -> dict[str, str]:
    """The HTML that the author wrote: question, answer and extra, or a cloze's text and extra."""
    fields = zip(note.kind.fields, note.fields, strict=True)
    return {_PART_OF_FIELD[name]: field for name, field in fields if name in _PART_OF_FIELD}


def title_of(note: Note) -> str:
    """The question on one line, without what a cloze hides."""
    front = filled(parse_cloze(note.front), lambda _: "[…]") if note.kind.is_cloze else note.front
    heading = _HEADING.match(front)
    parts = (heading[0], front[heading.end() :]) if heading else (front,)
    title = plain_text(parts[0])
    if len(title) < _TELLING_HEADING and (rest := plain_text("".join(parts[1:]))):
        title += f" · {rest}"
    return shortened(title, _TITLE_LENGTH)


def hidden_texts(note: Note) -> dict[int, str]:
    """What each cloze number hides."""
    hidden: dict[int, list[str]] = {}
    for blank in blanks_in(parse_cloze(note.front)):
        for number in blank.numbers:
            hidden.setdefault(number, []).append(plain_text(filled(blank.parts)))
    return {number: ", ".join(texts) for number, texts in hidden.items()}


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _describe_picture(tag: re.Match[str]) -> str:
    alt = _ALT.search(tag[0])
    return f"[picture: {alt[1]}]" if alt else "[picture]"
