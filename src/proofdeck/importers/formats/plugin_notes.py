"""The notes that Obsidian_to_Anki finds between marks: `START` … `END` and `STARTI` … `ENDI`."""

import re
from collections import Counter
from itertools import count

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.formats.note_types import is_optionally_reversed, kind_named
from proofdeck.importers.formats.table import role_of
from proofdeck.importers.harvest import ImportedCard
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.segments import fenced_lines, masked, replaced
from proofdeck.importers.markup.spelling import blank

NOTE_ID = re.compile(r"(?:<!--)?ID: ?\d{10,}+(?:-->)?")  # written once a note is in Anki

_STOCK_TYPE = re.compile(r"(?:Basic|Cloze)(?: \([^()\n]*\))?[ ]*$", re.MULTILINE)
_OWN_OPENING = re.compile(rf"^(\S++)[ ]*\n{_STOCK_TYPE.pattern}", re.MULTILINE)
_OWN_CLOSING = re.compile(rf"^{NOTE_ID.pattern}[ ]*\n(\S++)[ ]*$", re.MULTILINE)
_INLINE_NOTE = re.compile(r"\bSTARTI \[([^\[\]]+)\]((?:(?!STARTI).)*?)ENDI")
_STOCK_LABEL = re.compile(r"(Front|Back Extra|Back|Text|Extra|Add Reverse|Tags):")
_ANY_LABEL = re.compile(r"([^\W\d]\w*(?: \w+)?):(?= |$)")
_FIELD_ORDER = {"question": 0, "id": 2, "guid": 2}  # an id, though it comes first, asks nothing
_CURLY_BLANK = re.compile(r"(?<!\{)\{(?!\{)(?:c?(?P<number>[0-9]{1,3})[:|])?(?P<text>[^{}]+)\}")


def has_notes(text: str) -> bool:
    lines = text.split("\n")
    return bool(_blocks(text, lines) or ("STARTI" in text and _INLINE_NOTE.search(masked(text))))


def take_notes(
    text: str, converter: MarkdownConverter, syntax: list[str]
) -> tuple[list[tuple[int, ImportedCard]], list[str]]:
    """Each note with its line's number, and the lines that are left. A block leaves a rule.

    The marks and labels of the notes are added to `syntax`.
    """
    lines = text.split("\n")
    cards = []
    for start, end in _blocks(text, lines):
        name, *fields = lines[start + 1 : end] or [""]
        if not _names_a_type(name, fields):
            name, fields = "Basic", [name, *fields]
        cards.append((start + 1, _card(name, fields, converter, syntax)))
        syntax += [lines[start], lines[end], lines[start - 1] * lines[start - 1].startswith("```")]
        lines[start : end + 1] = ["---", *[""] * (end - start)]
    for index, fenced in enumerate(fenced_lines(lines)):
        for name, note in [] if fenced else _INLINE_NOTE.findall(lines[index]):
            fields = _STOCK_LABEL.sub(r"\n\g<0>", NOTE_ID.sub("", note)).split("\n")
            cards.append((index + 1, _card(name, fields, converter, syntax)))
            syntax += ["STARTI ENDI", *NOTE_ID.findall(note)]
            lines[index] = _INLINE_NOTE.sub("", lines[index])
    return cards, lines


def _names_a_type(line: str, fields: list[str]) -> bool:
    """The plugin needs that line, but an author may have left it out."""
    if _STOCK_TYPE.match(line):
        return True
    has_no_front = "".join(fields[:1]).startswith("Back:")
    return not (has_no_front or "?" in line or _STOCK_LABEL.match(line) or len(line.split()) > 8)


def _blocks(text: str, lines: list[str]) -> list[tuple[int, int]]:
    """The indices of each note's two marks. Many put their notes in a code block to hide them."""
    opening, closing = _marks(text)
    if opening not in text:
        return []
    blocks, start = [], None
    for index, (line, fenced) in enumerate(zip(lines[:-1], fenced_lines(lines), strict=False)):
        if line.rstrip() == opening and (not fenced or _STOCK_TYPE.match(lines[index + 1])):
            start = index
        elif start is not None and lines[index + 1].rstrip() == closing:
            blocks.append((start, index + 1))
            start = None
    return blocks


def _marks(text: str) -> tuple[str, str]:
    """The plugin lets its user choose others, which then stand around a type's name and an id."""
    openings, closings = (Counter(mark.findall(text)) for mark in (_OWN_OPENING, _OWN_CLOSING))
    if openings and closings:
        (opening, uses), (closing, _) = openings.most_common(1) + closings.most_common(1)
        if uses * 2 >= max(openings.total(), closings.total()) and opening != "START":
            return opening, closing
    return "START", "END"


def _card(
    type_name: str, lines: list[str], converter: MarkdownConverter, syntax: list[str]
) -> ImportedCard:
    lines = [line for line in lines if not NOTE_ID.fullmatch(line.strip())]
    cloze = "cloze" in type_name.lower()
    fields = _fields(lines, _STOCK_LABEL)
    if not (cloze or "Back" in fields or _STOCK_TYPE.match(type_name)):
        fields = _in_stock_names(_fields(lines, _ANY_LABEL))
    labels = (_STOCK_LABEL.match(line) or _ANY_LABEL.match(line) for line in lines)
    syntax += [type_name, fields.get("Add Reverse", ""), *(label[0] for label in labels if label)]
    front, back, tags, switch = (
        fields.pop(name, "") for name in ("Front", "Back", "Tags", "Add Reverse")
    )
    if cloze and not BLANK_OPENING.search(front):
        syntax += re.findall(r"(?<=\{)c?[0-9]+(?=[:|])", front)
        counter = count(1)
        front = replaced(
            front, _CURLY_BLANK, lambda p: blank(p.get("number") or next(counter), p["text"])
        )
    card = converter.card(front, back, "\n\n".join(fields.values()))
    if not card.kind.is_cloze and (switch.strip() or not is_optionally_reversed(type_name)):
        card.kind = kind_named(type_name)
    card.tags = tuple(tags.split())
    return card


def _fields(lines: list[str], label: re.Pattern[str]) -> dict[str, str]:
    """The first field needs no label."""
    fields: dict[str, list[str]] = {}
    name = "Front"
    for line in lines:
        if found := label.match(line):
            name, line = "Front" if found[1] == "Text" else found[1], line[found.end() :].lstrip()
        fields.setdefault(name, []).append(line)
    return {name: "\n".join(text) for name, text in fields.items()}


def _in_stock_names(fields: dict[str, str]) -> dict[str, str]:
    """Of another note type, the first two fields are the sides, and the rest keep their labels."""
    stock = {"Tags": fields.pop("Tags", "")}
    filled = [(name, text) for name, text in fields.items() if text.strip()]
    filled.sort(key=lambda field: _FIELD_ORDER.get(role_of(field[0]), 1))
    stock |= {side: text for side, (_, text) in zip(("Front", "Back"), filled, strict=False)}
    return stock | {f"{name}:": f"**{name}:** {text}" for name, text in filled[2:]}
