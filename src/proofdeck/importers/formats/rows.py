"""Cuts text into rows and cells, as spreadsheets, Anki and Quizlet write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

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
_MARKER = re.compile(r"^(?:[•◦▪‣]|\d+[.)]|(?:[QA]|Question|Answer) ?\d*:)\s+(?=.{3})")
_SAMPLE_CHARACTERS = 50_000
_ANY_LENGTH = 2**31 - 1


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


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


def best_separator(text: str, *, ragged: bool = True) -> tuple[str, float]:
    """The separator that gives most rows the same number of cells, and the share that it does.

    A `ragged` text may have many lines that only continue the one above.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    scores = {}
    for separator in _SEPARATORS:
        rows = list(read_rows(sample, separator)) if separator in sample else []
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        share = (widths.total() + 0.1 * max(widths.values(), default=0)) / max(1, len(rows)) / 1.1
        if separator == "\t" and ragged:  # nobody types one in mid-sentence
            share = 4 * tabbed_share(sample)
        elif separator == ",":  # as everybody does a comma, but then a space follows
            share *= 0.88 if len(re.findall(r",\S", sample)) < len(rows) / 2 else 1
        scores[separator] = share
    best = max(scores, key=lambda separator: scores[separator])
    return best, scores[best]
