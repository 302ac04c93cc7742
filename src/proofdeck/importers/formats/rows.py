"""Cuts text into rows and cells, as spreadsheets, Anki and Quizlet write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck.importers.harvest import Harvest
from proofdeck.importers.text_file import TextFile

SEPARATOR_NAMES = {
    "tab": "\t",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "colon": ":",
    "space": " ",
}
# The longer ones are what people type into Quizlet's box for a separator of their own.
_SEPARATORS = ("\t", ";", "|", ",", " - ", " – ", " — ", " = ", ": ")
# In a sentence a space follows these, and a comma between digits may be a decimal point.
_BARE = {",": re.compile(r"(?<![0-9]),\S|,[^\s0-9]"), ";": re.compile(r";\S")}
_MARKER = re.compile(r"^(?:[•◦▪‣]|\d+[.)]|(?:[QA]|Question|Answer) ?\d*:)\s+(?=.{3})")
_SAMPLE_CHARACTERS = 50_000
_ANY_LENGTH = 2**31 - 1


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, place: int) -> str:
        return "".join(self.cells[place : place + 1]).strip()


def read_rows(text: str, separator: str, *, quotes: bool = True) -> Iterator[Row]:
    """The rows that hold anything. A line whose quotes are not CSV's keeps them as text."""
    lines = text.split("\n")
    csv.field_size_limit(_ANY_LENGTH)
    index = 0
    while index < len(lines):
        line, length = lines[index], 1
        cells = line.split(separator)
        if quotes and len(separator) == 1 and '"' in line:
            rest = (lines[number] + "\n" for number in range(index, len(lines)))
            reader = csv.reader(
                rest, delimiter=separator, strict=True, skipinitialspace=separator != " "
            )
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error:
                cells = line.split(separator)
        if any(cell.strip() for cell in cells):
            yield Row(index + 1, cells)
        index += length


def has_csv_quotes(text: str, separator: str) -> bool:
    """Quizlet quotes nothing, so there `"To be"` is a quotation. Others quote for a reason."""
    if separator != "\t" or text.count('"') >= 2 * (text.count("\t") + text.strip().count("\n")):
        return True
    return bool(re.search(r'(?:^|\t)"[^"\t\n,;]*+(?:""|[\t\n,;])', text, re.MULTILINE))


def tabbed_share(text: str) -> float:
    """The share of lines with a tab between two texts, and not just after a list's marker."""
    lines = [line.strip() for line in text[:_SAMPLE_CHARACTERS].split("\n") if line.strip()]
    return sum("\t" in _MARKER.sub("", line) for line in lines) / max(1, len(lines))


def best_separator(text: str) -> tuple[str, float]:
    """The separator that gives most rows the same number of cells, and the share that it does."""
    return _ranking(text, ragged=True)[0]


def sure_separator(text: str, file: TextFile) -> str:
    """Raises InputError where commas and semicolons would serve equally well."""
    (best, score), (other, near) = _ranking(text, ragged=file.suffix != ".csv")[:2]
    if {best, other} == {",", ";"} and near > max(0.6, 0.99 * score):
        message = "either the commas or the semicolons may stand between the columns"
        commands = (file.options.command_with("--separator", one) for one in ("comma", "semicolon"))
        raise file.error(1, "table", message, "say which: " + ", or: ".join(commands))
    return best


def described(separator: str) -> str:
    names = {text: f"{name}s" for name, text in SEPARATOR_NAMES.items()}
    return f"separated by {names.get(separator) or repr(separator)}"


def warn_of_swallowed_rows(
    found: list[Row], separator: str, file: TextFile, harvest: Harvest
) -> None:
    """A lone quote opens a cell that runs to the next one, through what were meant as rows."""
    usual = Counter(len(row.cells) for row in found).most_common(1)
    if file.text.count('"') >= 2 * sum(len(row.cells) for row in found):
        return  # a program has quoted every cell

    def is_like_a_row(text: str) -> bool:
        cells = text.split(separator)
        return len(cells) == usual[0][0] > 1 and bool(cells[0].strip() and cells[1][:1].strip())

    for line, cells in found:
        for cell in cells:
            inner = [text for text in cell.split("\n")[1:] if text.strip()]
            if inner and '"' not in cell and all(map(is_like_a_row, inner)):
                last = line + "".join(cells).count("\n")
                message = (
                    f"a quote makes lines {line} to {last} one card, though they look like rows"
                )
                hint = 'if they are, close that quote; within quotes, write a quote as ""'
                harvest.warn("table", file.line(line), message, hint)


def _ranking(text: str, *, ragged: bool) -> list[tuple[str, float]]:
    """A `ragged` text may have many lines that only continue the one above."""
    sample = text[:_SAMPLE_CHARACTERS]
    scores = {}
    for separator in _SEPARATORS:
        rows = list(read_rows(sample, separator)) if separator in sample else []
        cut = [row.cells for row in rows if len(row.cells) > 1]
        widths = Counter(map(len, cut))
        share = (widths.total() + 0.1 * max(widths.values(), default=0)) / max(1, len(rows)) / 1.1
        if separator == "\t" and ragged:  # nobody types one in mid-sentence
            share = 4 * tabbed_share(sample)
        elif separator in _BARE and len(_BARE[separator].findall(sample)) < len(rows) / 2:
            share *= 0.88
        if separator in _BARE and any(cells[0].count('"') % 2 for cells in cut):
            share *= 0.95  # it cuts through a quoted cell
        scores[separator] = share
    return sorted(scores.items(), key=lambda pair: -pair[1])
