"""Excel workbooks. Each sheet becomes the tab-separated text that Excel would show."""

import csv
import datetime
import html
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup.spelling import cleaned

SUFFIXES = (".xlsx", ".xlsm")

_MAX_BYTES = 256 * 2**20  # unpacked
_MAX_CELLS = 5_000_000
_RAISED = {"superscript": "sup", "subscript": "sub"}
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^0#]*)(?P<whole>[#,0]+)(?:\.(?P<places>[0#]+))?(?P<after>[^0#]*)"
)
_FRACTION_FORMAT = re.compile(r"(?P<whole>[#0?]+ +)?[#0?]+/(?P<below>[#?]{1,9}|[1-9][0-9]{0,8})")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]+):[A-Z]+([0-9]+)"')
_NOT_SHOWN = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')


def sheets_of(path: Path, harvest: Harvest) -> dict[str, str]:
    """The text of each sheet that is visible and holds anything, by its name."""
    span = Span(path.as_posix())
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > _MAX_BYTES:
            raise InputError(
                limits.exceeded(span, "this file", _MAX_BYTES >> 20, "MiB", "split it")
            )
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            sheets = dict(_sheets(path, harvest))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets out whatever its parsers raise
        message = f"this is not an Excel workbook, or it is damaged or has a password ({error})"
        hint = "save it again without a password, or save it as CSV UTF-8"
        raise InputError(Diagnostic("format", span, message, hint)) from None
    for folder, what in (("xl/media/", "pictures in a workbook"), ("xl/comments", "cell comments")):
        harvest.left_behind[what] += sum(entry.filename.startswith(folder) for entry in entries)
    return sheets


def _sheets(path: Path, harvest: Harvest) -> Iterator[tuple[str, str]]:
    from openpyxl import load_workbook

    data = path.read_bytes()
    values, formulas = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=is_value, rich_text=is_value)
        for is_value in (True, False)
    )
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        if sheet.sheet_state != "visible":
            harvest.files_passed_over.append(f"{path.name} (hidden sheet {sheet.title})")
        elif (text := _text(sheet, twin, Span(path.as_posix()), harvest)).strip():
            yield sheet.title, text


def _text(sheet: Any, twin: Any, span: Span, harvest: Harvest) -> str:
    text, room = io.StringIO(), _MAX_CELLS
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    merges = _merges_down(sheet)
    above: dict[int, tuple[str, int]] = {}  # by column, a merged cell's text and its last row
    for one in (sheet, twin):
        one.reset_dimensions()  # programs state them wrongly
    for number, (row, as_typed) in enumerate(zip(sheet.rows, twin.rows, strict=True), 1):
        if (room := room - len(row)) < 0:
            raise InputError(limits.exceeded(span, "this sheet", _MAX_CELLS, "cells", "split it"))
        cells = []
        for cell, typed in zip(row, as_typed, strict=True):
            is_unsolved = cell.value is None and cell.data_type != "str" and typed.data_type == "f"
            if is_unsolved or cell.data_type == "e":
                message = f"cell {typed.coordinate} of {sheet.title!r} is a formula with no value"
                hint = "it is shown as typed; correct that card, or save the file in Excel first"
                harvest.warn("table", span._replace(line=number), message, hint)
                cells.append(str(getattr(typed.value, "text", typed.value)))
            else:
                cells.append(cleaned(_shown(cell.value, cell.number_format or "")))
        above = {place: merged for place, merged in above.items() if merged[1] >= number}
        for place, (shown, _) in above.items() if any(cells) else ():
            cells += [""] * (place + 1 - len(cells))
            cells[place] = cells[place] or shown
        for place, last in merges.get(number, ()):
            above[place] = "".join(cells[place : place + 1]), last
        writer.writerow(cells if any(cells) else [])
    return text.getvalue()


def _merges_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, each merged cell's column and last row. openpyxl streams a sheet without."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        for column, first, last in _MERGED.findall(source.read()):
            place = column_index_from_string(column.decode()) - 1
            merges.setdefault(int(first), []).append((place, int(last)))
    return merges


def _shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.datetime() | datetime.time():
            return str(value).removesuffix(":00")
        case list():
            return _rich_text(value)
    return str(value).replace("_x000D_", "")


def _number(value: float, number_format: str) -> str:
    """With its zeros, places, percent sign and unit. Any other format shows all its digits."""
    plain = _NOT_SHOWN.sub(lambda found: found[1] or "", number_format.partition(";")[0])
    if fraction := _FRACTION_FORMAT.fullmatch(plain):
        return _fraction(value, fraction["below"], is_mixed=bool(fraction["whole"]))
    found = _NUMBER_FORMAT.fullmatch(plain)
    if not found or "?" in plain or found["whole"].endswith(","):  # which would scale it
        return f"{value:.15g}"
    places = found["places"] or ""
    width = found["whole"].count("0") + len(places) + bool(places)
    shape = f"0{width}{',' * (',' in found['whole'])}.{len(places)}f"
    digits = format(
        Decimal(f"{abs(value):.15g}")
        .scaleb(2 * ("%" in plain))
        .quantize(Decimal(1).scaleb(-len(places)), ROUND_HALF_UP, Context(prec=400)),
        shape,
    )
    if "#" in places:
        digits = digits.rstrip("0").rstrip(".")
    return f"{'-' * (value < 0)}{found['before']}{digits}{found['after']}".strip()


def _fraction(value: float, below: str, *, is_mixed: bool) -> str:
    """`below` is the denominator, or a `?` for each digit that it may have."""
    nearest = Fraction(abs(value)).limit_denominator(10 ** len(below) - 1)
    parts = int(below) if below.isdigit() else nearest.denominator
    count = round(abs(value) * parts)
    whole, rest = divmod(count, parts) if is_mixed else (0, count)
    shown = [str(whole)] * bool(whole or not rest) + [f"{rest}/{parts}"] * bool(rest)
    return "-" * (value < 0) + " ".join(shown)


def _rich_text(runs: list[Any]) -> str:
    """As HTML only if a part is raised or lowered, since x² must not become x2."""
    tags = [_RAISED.get(getattr(getattr(run, "font", None), "vertAlign", "")) for run in runs]
    if not any(tags):
        return "".join(map(str, runs))
    texts = (html.escape(str(run), quote=False) for run in runs)
    return "".join(f"<{t}>{text}</{t}>" if t else text for t, text in zip(tags, texts, strict=True))
