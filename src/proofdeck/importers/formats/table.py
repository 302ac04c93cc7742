"""Spreadsheets, as CSV, TSV or a workbook's sheets, and Quizlet's export."""

import html
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.formats import rows, workbook
from proofdeck.importers.formats.note_types import NOTE_TYPE, kind_named
from proofdeck.importers.formats.rows import Row
from proofdeck.importers.harvest import DeckPath, Harvest, ImportedCard, Remark, deck_path
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.from_plain import cell_as_field
from proofdeck.importers.markup.segments import Parts
from proofdeck.importers.text_file import Reading, TextFile

_ROLE_NAMES = {
    "question": "front|question|q|term|word|prompt|text|cloze|side 1|side a|concept|expression"
    "|frage|vorderseite|begriff|recto|terme|pregunta|anverso|término|vraag|domanda|pergunta",
    "answer": "back|answer|a|definition|meaning|translation|response|side 2|side b|solution"
    "|antwort|rückseite|verso|réponse|définition|respuesta|reverso|definición|antwoord|risposta"
    "|resposta|correct|correct answer|correct option|correctanswer",
    "tags": "tag|label|keyword|schlagwörter|étiquette|etiqueta",
    "deck": "deck|subdeck|deck name|stapel|paquet|mazo",
    "extra": "extra|back extra|note|comment",
    "id": "id|#|no|nr|number|index|card",
    "guid": "guid",
    "notetype": "notetype|note type",
    "other": "example|hint|source|topic|category|chapter|explanation|reading|pronunciation|image"
    "|english|french|german|spanish|italian|portuguese|dutch|russian|japanese|chinese|korean"
    "|latin|arabic|deutsch|englisch|français|anglais|español|inglés|kanji|kana|hanzi|pinyin"
    "|country|capital|name|description|formula|symbol|element|date|year|event|vocabulary",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split("|")}
_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,150}", re.ASCII)
_DIGIT = re.compile("[0-9]")
_NUMBERED = re.compile(r"[\w.#-]*[0-9][\w.-]*")
# How a paragraph, a label, an item and a list are written.
_HTML = ("<p>{}</p>", "<b>{}:</b> ", "<li>{}</li>", "<ul>{}</ul>")
_MARKDOWN = ("{}\n\n", "**{}:** ", "\n- {}", "\n{}")
_CHOICE = re.compile(r"(?i)(?:option|choice|answer)[ _]?[a-h1-8]|[a-h]")
_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?[ \t,;]*$', re.MULTILINE)
SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".tab")
_ROWS_ABOVE_HEADER = 10
_SIDES = ("question", "answer")

Converter = HtmlConverter | MarkdownConverter


class _Column(NamedTuple):
    place: int
    name: str
    role: str


def role_of(column_name: str) -> str:
    name = " ".join(column_name.casefold().replace("_", " ").split()).strip(":.*")
    name = name.lstrip("# ") or name
    name = re.sub(r" ?\(.*\)$|(?<=.) (?:text|side)$", "", name[:100])
    return _ROLES.get(name) or (len(name) > 3 and _ROLES.get(name.removesuffix("s"))) or ""


def recognises(file: TextFile) -> bool:
    text = _with_line_breaks(file.text, None)
    separator, share = rows.best_separator(text)
    found = list(rows.read_rows(text[:5000], separator))
    top = found[:_ROWS_ABOVE_HEADER]
    has_header = any(_is_header(row) or (separator == "|" and _is_rule(row)) for row in top)
    # Prose has a space after each mark too, but not the same number of them on every line.
    widths = {len(row.cells) for row in found[:-1]}
    is_even = len(found) > 2 and len(widths) == 1 and min(widths) > 2 and separator == ";"
    is_usual = share >= (0.8 if _has_blanks(text) else 0.9)
    return has_header or is_even or (is_usual and (separator == "\t" or len(found) > 1))


def read(file: TextFile, harvest: Harvest) -> Reading:
    is_spreadsheet = file.suffix in (*SPREADSHEET_SUFFIXES, *workbook.SUFFIXES)
    found, separator = _rows_and_separator(file, is_spreadsheet)
    reading = Reading(syntax=[hint[0] for hint in _EXCEL_HINT.finditer(file.text[:100])])
    reading.detail = "from Excel" if file.suffix in workbook.SUFFIXES else rows.described(separator)
    rows.warn_of_swallowed_rows(found, separator, file, harvest)
    rules = (n for n, row in enumerate(found[:_ROWS_ABOVE_HEADER]) if _is_rule(row))
    if separator == "|" and (rule := next(rules, 0)):
        del found[rule]  # of a Markdown table, so the row above is its header
        file = file._replace(options=file.options._replace(header=True))
    if not any(map(_may_be_card, found)):
        hint = "name what stands between the columns, as in --separator ';'"
        raise file.error(1, "table", "no row has both a question and an answer", hint)

    converter = HtmlConverter(harvest, file.finder())
    titles, header, body = _split_top(found, file)
    if lines := [" ".join(filter(None, map(str.strip, row.cells))).lstrip("# ") for row in titles]:
        guess = f"{lines[0][:40]!r}, above the table, describes the deck and is no card"
        harvest.guesses.append(guess)
        reading.descriptions.append((file.deck, converter.field(cell_as_field("\n".join(lines)))))
    left_out = {
        "comment lines": _comments(body),
        "repeated header rows": [row for row in body if header and row.cells == header.cells],
    }
    for what, unread in left_out.items():
        harvest.left_behind[what] += len(unread)
        reading.syntax += [cell for row in unread for cell in row.cells]
    lines_left_out = {row.line for unread in left_out.values() for row in unread}
    if not (body := [row for row in body if row.line not in lines_left_out]):
        return reading
    rejoined = body if header else _rejoined(body, separator)
    for cut, row in zip(body, rejoined, strict=True) if header or is_spreadsheet else ():
        if any(cell.strip() for cell in cut.cells[len((header or row).cells) :]):
            message = f"this row has an extra {separator!r}, so its cells may be cut wrongly"
            remedy = "check that card; in the source, such a cell belongs in double quotes"
            harvest.warn("table", file.line(row.line), message, remedy)
    body = rejoined
    if not (is_spreadsheet or header or file.text.startswith("#")):
        body = _with_continuations(body, file, harvest)
    if file.options.header is None:
        harvest.guesses += _guesses(header, separator, is_spreadsheet)
    add_cards(header, body, file.deck, converter, harvest, reading)
    reading.syntax += header.cells if header else []
    reading.is_marked = bool(header and set(_SIDES) <= set(map(role_of, header.cells)))
    reading.syntax += [separator] * len(found)
    return reading


def add_cards(
    header: Row | None,
    body: list[Row],
    deck: DeckPath,
    converter: Converter,
    harvest: Harvest,
    reading: Reading,
) -> None:
    columns = _columns(header, body)
    harvest.guesses += _sides_by_place(columns) if header or columns[0].role == "group" else []
    are_clozes = _mostly_have_blanks(body)
    for row in body:
        parts = _parts(row, columns, isinstance(converter, HtmlConverter), are_clozes)
        card = converter.card(parts["question"], parts["answer"], parts["extra"])
        if "choices" in parts and parts["answer"].isdigit() and row.cells.count(card.answer) < 2:
            message = "this answer numbers a choice, from 0 or from 1; write its letter instead"
            card.remarks.append(Remark("choice", message))
        reading.cards.append(with_details(card, parts, deck))
        reading.syntax += [parts.get(role, "") for role in ("deck", "notetype", "row number")]


def with_details(card: ImportedCard, parts: Parts, deck: DeckPath) -> ImportedCard:
    """With the deck, tags, identity and kind that the parts of its source name."""
    card.deck = deck_path(parts.get("deck", "")) or deck
    card.guid, card.id = parts.get("guid", "").strip(), parts.get("id", "").strip()
    tags = parts.get("tags", "")
    listed = re.split("[,;]", tags) if re.search("[,;]", tags) else tags.split()
    card.tags = tuple("_".join(tag.split()) for tag in listed if tag.strip())
    card.kind = card.kind if card.kind.is_cloze else kind_named(parts.get("notetype", ""))
    return card


def _has_blanks(*cells: str) -> bool:
    return any(map(BLANK_OPENING.search, cells))


def _mostly_have_blanks(body: list[Row]) -> bool:
    return 2 * sum(_has_blanks(*row.cells) for row in body) >= len(body)


def _comments(body: list[Row]) -> list[Row]:
    """A row of several cells that starts with `# ` may also ask for the "# of sides"."""
    are_clozes = _mostly_have_blanks(body)

    def is_no_card(row: Row) -> bool:
        names_columns = row is body[0] and any(map(role_of, row.cells))
        return not row.cells[1:] or ((are_clozes or names_columns) and not _has_blanks(*row.cells))

    return [row for row in body if row.cells[0].startswith("# ") and is_no_card(row)]


def _rows_and_separator(file: TextFile, is_spreadsheet: bool) -> tuple[list[Row], str]:
    text, separator = file.text, file.options.separator
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1].replace('"', "")
    text = _with_line_breaks(text, separator)
    separator = separator or rows.sure_separator(text, file)
    quotes = is_spreadsheet or rows.has_csv_quotes(text, separator)
    return list(rows.read_rows(text, separator, quotes=quotes)), separator


def _sides_by_place(columns: list[_Column]) -> list[str]:
    """What was assumed, where there was a choice and the header did not settle it."""
    sides = [column for column in columns if column.role in _SIDES]
    if len(columns) < 3 or all(role_of(one.name) == one.role for one in sides):
        return []
    return [", ".join(f"column {one.name or one.place + 1!r} is the {one.role}" for one in sides)]


def _guesses(header: Row | None, separator: str, is_spreadsheet: bool) -> list[str]:
    if header and not set(_SIDES) <= set(map(role_of, header.cells)):
        return [f"line {header.line} names the columns; if it is a card, add --no-header"]
    if not header and is_spreadsheet:
        return ["the first row is a card; if it names the columns, add --header"]
    if not header and separator != "\t":
        return [f"each line is a card, with {separator!r} after its question"]
    return []


def _with_line_breaks(text: str, separator: str | None) -> str:
    """Quizlet can also put a semicolon between cards, and then the whole set is one line."""
    whole = text.strip()
    if whole.count("\n") * 4 >= whole.count(";") or ";" not in whole.partition("\n")[0]:
        return text
    first, *pieces = whole.removesuffix(";").split(";")
    for mark in (separator,) if separator else ("\t", " - ", ","):
        starts = [mark in piece for piece in pieces]  # the others are the rest of a definition
        is_sure = mark == "\t" or whole.endswith(";") or len(pieces) > 1
        if is_sure and mark in first and sum(starts) > len(pieces) * 0.6:
            gaps = ("\n" if start else ";" for start in starts)
            return first + "".join(gap + piece for gap, piece in zip(gaps, pieces, strict=True))
    return text


def _is_rule(row: Row) -> bool:
    return row.filled > 1 and bool(re.fullmatch(r"[-: ]+", "".join(row.cells)))


def _is_header(row: Row) -> bool:
    # A small letter alone is more likely a card about that letter.
    roles = [role_of(cell) for cell in row.cells if not (len(cell) == 1 and cell.islower())]
    known = [role for role in roles if role]
    if row.cells[0].startswith("# "):  # a comment, unless it says which column is which
        return set(_SIDES) <= set(known)
    return len(known) > 1 or (known in (["tags"], ["deck"]) and row.filled > 2)


def _split_top(found: list[Row], file: TextFile) -> tuple[list[Row], Row | None, list[Row]]:
    """The title lines, the row that names the columns, and the rest."""
    start = next(n for n, row in enumerate(found) if _may_be_card(row))
    if file.options.header or (file.options.header is None and _is_header(found[start])):
        return found[:start], found[start], found[start + 1 :]
    if file.options.header is None:
        # Lines such as "Exported,1 May" are narrower than the table, or set apart from it.
        for index, (above, row) in enumerate(pairwise(found[:_ROWS_ABOVE_HEADER]), 1):
            is_apart = above.filled < row.filled or above.line + 1 < row.line
            if is_apart and _is_header(row) and "question" in map(role_of, row.cells):
                return found[:index], row, found[index + 1 :]
    return found[:start], None, found[start:]


def _may_be_card(row: Row) -> bool:
    return row.filled > 1 or _has_blanks(*row.cells)


def _rejoined(body: list[Row], separator: str) -> list[Row]:
    """Quizlet quotes nothing, so a definition may hold the separator: "big,large, huge"."""
    widths = Counter(len(row.cells) for row in body if len(row.cells) > 1)
    if separator == "\t" or (len(separator) == 1 and not widths[2]):
        return body
    is_usual = len(separator) > 1 or widths[2] * 2 >= widths.total()
    return [
        Row(line, [cells[0], separator.join(cells[1:])])
        if cells[2:] and (is_usual or cells[2].startswith(" "))
        else Row(line, cells)
        for line, cells in body
    ]


def _with_continuations(body: list[Row], file: TextFile, harvest: Harvest) -> list[Row]:
    """Quizlet writes a definition's line breaks as they are."""
    # With blank lines between cards, a line that follows one starts a term.
    spaced = all(b.line > a.line + 1 for a, b in pairwise(body) if len(a.cells) > 1 < len(b.cells))
    joined: list[Row] = []
    term: list[str] = []
    for before, row in pairwise([Row(0, []), *body]):
        if len(row.cells) > 1:
            joined.append(Row(row.line, ["\n".join([*term, row.cells[0]]), *row.cells[1:]]))
            term = []
        elif "{{c" in row.cells[0] or not joined:
            joined.append(row)
        elif term or (spaced and row.line > before.line + 1):
            term.append(row.cells[0])
        else:
            joined[-1].cells[-1] += "\n" + row.cells[0]
            message = "this line has no separator, so it continues the answer above it"
            harvest.warn("table", file.line(row.line), message, "check that card")
    return joined + [Row(body[-1].line, ["\n".join(term)])] * bool(term)


def _columns(header: Row | None, body: list[Row]) -> list[_Column]:
    names = dict(enumerate(header.cells if header else ()))
    used = {n for row in body for n, cell in enumerate(row.cells) if cell.strip()}
    used |= {n for n, name in names.items() if role_of(name) in _SIDES}
    columns = [
        _Column(n, names.get(n, "").strip(), role_of(names.get(n, ""))) for n in sorted(used)
    ]
    numbers = [row.cell(columns[0].place) for row in body] if len(columns) > 2 else []
    counts_up = len(body) > 1 and any(
        numbers == [str(n + first) for n in range(len(body))] for first in (0, 1)
    )
    if counts_up and not columns[0].name:
        columns[0] = columns[0]._replace(role="row number")
    elif numbers and not header and _names_groups(columns, body):
        columns[0] = columns[0]._replace(role="group")
    columns = _with_choices([_as_filled(column, columns, body) for column in columns])
    for role in _SIDES:
        named = [n for n, column in enumerate(columns) if column.role == role]
        free = [n for n, column in enumerate(columns) if column.role in ("", "other")]
        free += [n for n, column in enumerate(columns) if column.role in ("extra", "id")]
        if len(columns) == 2:
            free.sort()
        for index in named[1:]:
            columns[index] = columns[index]._replace(role="other")
        if free and not named:
            columns[free[0]] = columns[free[0]]._replace(role=role)
    return columns


def _names_groups(columns: list[_Column], body: list[Row]) -> bool:
    """Whether the first column holds chapters or topics, since the questions are in the second."""
    first, second = (
        sum(row.cell(column.place).endswith(("?", "？")) for row in body) for column in columns[:2]
    )
    return not first and 2 * second > len(body)


def _as_filled(column: _Column, columns: list[_Column], body: list[Row]) -> _Column:
    """ "Card" may head numbers or the names of cards, and "Keyword" tags or what is asked."""
    cells = [cell for row in body if (cell := row.cell(column.place))]
    is_first_of_unasked = column == columns[0] and all(one.role != "question" for one in columns)
    if column.role == "id":
        is_surely_so = column.name.casefold() == "id" and len(columns) > 2
        are_ids = all(_ID.fullmatch(one) and (is_surely_so or _DIGIT.search(one)) for one in cells)
        return column if are_ids else column._replace(role="other")
    if column.role == "notetype" and not all(map(NOTE_TYPE.search, cells)):
        return column._replace(role="other")
    if column.role == "tags" and is_first_of_unasked and not column.name.lower().startswith("tag"):
        return column._replace(role="other")
    return column


def _with_choices(columns: list[_Column]) -> list[_Column]:
    """Beside "B", "A" is no answer. If another column is, they are the choices of a quiz."""
    named = [column for column in columns if _CHOICE.fullmatch(column.name)]
    stems = {one.name[:-1] for one in named[1:] if one.name[-1] in "bB2"}
    choices = [one for one in named if one.name[:-1] in stems]
    is_quiz = any(one.role == "answer" and one not in choices for one in columns)
    role = "choice" if is_quiz else ""
    return [one._replace(role=role) if one in choices else one for one in columns]


def _parts(row: Row, columns: list[_Column], is_html: bool, are_clozes: bool) -> Parts:
    """By role. The sides are HTML, or else the Markdown that the cells are."""
    cells = {column: row.cell(column.place) for column in columns}
    asked = next((column for column in columns if column.role == "question"), columns[0])
    blanked = next((column for column in columns if _has_blanks(cells[column])), None)
    if are_clozes and blanked and not _has_blanks(cells[asked]):
        lead, cells[asked] = cells[asked], cells.pop(blanked)
        # What stood before the cloze is its prompt, unless it is a number or gives a blank away.
        if _NUMBERED.fullmatch(lead) or lead.casefold() in cells[asked].casefold():
            cells[asked._replace(role="other")] = lead
        else:
            cells[asked] = f"{lead}\n\n{cells[asked]}"
    field = cell_as_field if is_html else str
    paragraph, bold, item, items = _HTML if is_html else _MARKDOWN
    parts = dict.fromkeys((*_SIDES, "extra"), "")
    for (_, name, role), cell in cells.items():
        if cell and role == "choice":
            choice = item.format(f"{name[-1].upper()}: {field(cell)}")
            parts["choices"] = parts.get("choices", "") + choice
        elif role not in ("", "other", "extra", "group") and not parts.get(role):
            parts[role] = field(cell) if role in _SIDES else cell
        elif cell:
            label = bold.format(html.escape(name)) if name and role != "extra" else ""
            parts["extra"] += paragraph.format(label + field(cell))
    parts["question"] += items.format(parts["choices"]) if "choices" in parts else ""
    return parts
