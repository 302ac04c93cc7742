"""Notes as plain text, for lists, searches and the lines of a diff."""

import html
import re

from proofdeck.apkg.syntax import SOUND, TAG, blanks_in, filled, parse_cloze
from proofdeck.model import Note
from proofdeck.render.variants import variants_of

MEDIA = re.compile(r'(<(?:img|audio|video|source)\b[^<>]*?\ssrc="|\[sound:)([^"<>\[\]]*)')

_BREAK = re.compile(r"<(?:br|hr|/?(?:p|div|li|ul|ol|tr|pre|h\d|blockquote))\b[^<>]*>")
_NEXT_CELL = re.compile(r"</t[dh]>\s*(?=<t[dh])")
_PICTURE = re.compile(r"<img\b[^<>]*>")
_ALT = re.compile(r'\balt="([^"]+)"')
_MARKS = {"strong": "**", "b": "**", "em": "*", "i": "*", "del": "~~", "code": "`"}
_MARKED = re.compile(rf"</?({'|'.join(_MARKS)})>")
_LINK = re.compile(r'<a href="([^"]*)"[^<>]*>(.*?)</a>')
_HEADING = re.compile(r'<div class="heading">.*?</div>', re.DOTALL)
_ASKED = re.compile(r'<\w+ class="(?:options|steps|mask)[ "]')
_CUT_FORMULA = re.compile(r"\\[(\[](?:(?!\\[)\]]).)*…$")
_TITLE_LENGTH = 200
_TELLING_HEADING = 40  # characters; a shorter one, such as "Simplify", needs what follows it
_PART_OF_FIELD = {"Front": "question", "Back": "answer", "Text": "text", "Extra": "extra"}


def plain_lines(field: str) -> list[str]:
    """One for each paragraph, item or row. Formulas keep their delimiters."""
    text = _BREAK.sub("\n", _NEXT_CELL.sub(" | ", field))
    text = SOUND.sub("[sound]", _PICTURE.sub(_describe_picture, text))
    lines = html.unescape(TAG.sub("", text)).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def markdown_lines(field: str) -> list[str]:
    """The same lines, with emphasis and links spelled as their author would."""
    return plain_lines(_MARKED.sub(lambda tag: _MARKS[tag[1]], _LINK.sub(r"[\2](\1)", field)))


def plain_text(field: str) -> str:
    return " ".join(" ".join(plain_lines(field)).split())


def parts_of(note: Note) -> dict[str, str]:
    """The HTML that the author wrote: question, answer and extra, or a cloze's text and extra."""
    fields = zip(note.kind.fields, note.fields, strict=True)
    return {_PART_OF_FIELD[name]: field for name, field in fields if name in _PART_OF_FIELD}


def first_variant(note: Note) -> Note:
    """Stands for a drill where there is no room for all its variants."""
    is_plain = note.path and not note.variants  # of a packed note, only its fields can tell
    return note if is_plain else variants_of(note)[0]


def searchable_text(note: Note) -> str:
    return plain_text("\n".join(parts_of(first_variant(note)).values()))


def title_of(note: Note, *, reverse: bool = False) -> str:
    """The question on one line, without what a cloze hides, a choice's options or any steps."""
    front = _ASKED.split(first_variant(note).sides[reverse])[0]
    front = filled(parse_cloze(front), lambda _: "[…]") if note.kind.is_cloze else front
    heading = _HEADING.match(front)
    parts = (heading[0], front[heading.end() :]) if heading else (front,)
    title = plain_text(parts[0])
    if len(title) < _TELLING_HEADING and (rest := plain_text("".join(parts[1:]))):
        title += f" · {rest}"
    return _CUT_FORMULA.sub("…", shortened(title, _TITLE_LENGTH))


def revealed(note: Note) -> Note:
    """With plain text in place of its blanks."""
    if not note.kind.is_cloze:
        return note
    return note._replace(fields=tuple(filled(parse_cloze(field)) for field in note.fields))


def media_names(note: Note) -> list[str]:
    return [html.unescape(name) for field in note.fields for _, name in MEDIA.findall(field)]


def hidden_texts(note: Note) -> dict[int, str]:
    """What each cloze number hides."""
    hidden: dict[int, list[str]] = {}
    for blank in blanks_in(parse_cloze(first_variant(note).front)):
        for number in blank.numbers:
            hidden.setdefault(number, []).append(plain_text(filled(blank.parts)))
    return {number: ", ".join(filter(None, texts)) for number, texts in hidden.items()}


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _describe_picture(tag: re.Match[str]) -> str:
    alt = _ALT.search(tag[0])
    return f"[picture: {alt[1]}]" if alt else "[picture]"
