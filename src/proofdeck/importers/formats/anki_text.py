"""Anki's "Notes in Plain Text" export, with its `#key:value` header lines."""

import re
from dataclasses import replace
from typing import NamedTuple

from proofdeck.apkg import reading
from proofdeck.importers.formats import note_types, rows, table
from proofdeck.importers.formats.anki_batches import reading_of
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup.from_plain import looks_like_html, plain_as_field
from proofdeck.importers.text_file import Reading, TextFile

_HEADER = re.compile(
    r"#(separator|html|tags|columns|notetype|deck|if matches|match scope"
    r"|(?:notetype|deck|tags|guid) column):(.*)",
    re.IGNORECASE,
)


class _Layout(NamedTuple):
    """What the header lines say."""

    headers: dict[str, str]
    separator: str
    columns: dict[str, int]  # those that are no field: of the GUID, note type, deck and tags


def recognises(text: str) -> bool:
    return any(_HEADER.match(line) for line in _comments(text))


def read(file: TextFile, harvest: Harvest) -> Reading:
    comments = _comments(file.text)
    text = "\n" * len(comments) + "\n".join(file.text.split("\n")[len(comments) :])
    layout = _layout(comments, text, file)
    notes = []
    found = list(rows.read_rows(text, layout.separator))
    rows.warn_of_swallowed_rows(found, layout.separator, file, harvest)
    for row in found:
        if len(row.cells) == 1 and row.cells[0].startswith("#"):
            harvest.left_behind["comment lines"] += 1
        else:
            notes.append(_note(row.cells, layout, "::".join(file.deck)))
    harvest.guesses.append(note_types.GUESS)
    return replace(reading_of(notes, file, harvest), detail=rows.described(layout.separator))


def _layout(comments: list[str], text: str, file: TextFile) -> _Layout:
    found = {match[1].lower(): match[2] for match in map(_HEADER.match, comments) if match}
    # A spreadsheet pads the header lines, and may save the rows with a separator of its own.
    headers = {key: value.rstrip(",;\t ").strip() for key, value in found.items()}
    named = rows.SEPARATOR_NAMES.get(headers.get("separator", "").lower())
    separator = file.options.separator or named or found.get("separator", "")[:1]
    is_stale = separator not in text and any(key.endswith("column") for key in headers)
    if separator in ("", '"') or is_stale:
        separator = rows.sure_separator(text, file)
    names = found.get("columns", "").split(separator)
    roles = [table.role_of(name) for name in names]
    columns = {"tags": roles.index("tags")} if "tags" in roles else {}
    for role in ("guid", "notetype", "deck", "tags"):
        if number := headers.get(f"{role} column"):
            if not re.fullmatch("[1-9][0-9]{0,3}", number):
                line = next(n for n, text in enumerate(comments, 1) if number in text)
                raise file.error(line, "table", f"{number!r} is no column", "count them from 1")
            columns[role] = int(number) - 1
    return _Layout(headers, separator, columns)


def _note(cells: list[str], layout: _Layout, default_deck: str) -> reading.Note:
    headers, _, columns = layout
    about = {role: cells[n].strip() for role, n in columns.items() if n < len(cells)}
    html = headers.get("html", "").lower()
    fields = [_field(cell, html) for n, cell in enumerate(cells) if n not in columns.values()]
    if len(fields) == 2:  # "Cards in Plain Text" repeats the front on the back
        fields[1] = re.split(r'<hr id="?answer"?>', fields[1], maxsplit=1)[-1]
    name = about.get("notetype") or headers.get("notetype", "")
    deck = about.get("deck") or headers.get("deck") or default_deck
    tags = f"{headers.get('tags', '')} {about.get('tags', '')}".split()
    note_type = note_types.guessed(name, fields)
    return note_types.note_of(about.get("guid", ""), note_type, fields, tags, deck)


def _field(cell: str, html: str) -> str:
    is_html = html == "true" or (html != "false" and looks_like_html(cell))
    return cell if is_html else plain_as_field(cell, dollars=False)


def _comments(text: str) -> list[str]:
    """The lines above the first row. A row can start with `#` too, as a GUID may."""
    lines = []
    for line in text[:20_000].split("\n"):
        is_comment = line.startswith("#") and not re.search(r"\t\S", line)
        if line.strip() and not (is_comment or _HEADER.match(line)):
            break
        lines.append(line)
    while lines and not _HEADER.match(lines[-1]):
        lines.pop()
    return lines
