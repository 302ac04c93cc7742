"""Notes as plain text, for lists, searches and the lines of a diff."""

import html
import re

from proofdeck import limits
from proofdeck.model import Note

TAG = re.compile(r"<[^<>]*>")
SOUND = re.compile(r"\[sound:([^\[\]]+)\]")

_BREAK = re.compile(r"<(?:br|hr|/?(?:p|div|li|ul|ol|tr|pre|h\d|blockquote))\b[^<>]*>")
_NEXT_CELL = re.compile(r"</t[dh]>\s*(?=<t[dh])")
_PICTURE = re.compile(r"<img\b[^<>]*>")
_ALT = re.compile(r'\balt="([^"]+)"')
_HEADING = re.compile(r'<div class="heading">.*?</div>', re.DOTALL)
_INNERMOST_BLANK = re.compile(r"\{\{c[\d,]+::(?:(?!\}\}|\{\{c\d).)*\}\}")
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
    heading = _HEADING.match(note.front)
    parts = (heading[0], note.front[heading.end() :]) if heading else (note.front,)
    title = plain_text(parts[0])
    if len(title) < _TELLING_HEADING and (rest := plain_text("".join(parts[1:]))):
        title += f" · {rest}"
    for _ in range(limits.NESTING if note.kind.is_cloze else 0):
        title, blanks = _INNERMOST_BLANK.subn("[…]", title)
        if not blanks:
            break
    return shortened(title, _TITLE_LENGTH)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _describe_picture(tag: re.Match[str]) -> str:
    alt = _ALT.search(tag[0])
    return f"[picture: {alt[1]}]" if alt else "[picture]"
