"""Finds the files of a source, and has each read in its form."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.files import decode
from proofdeck.importers import recognition, review
from proofdeck.importers.formats import (
    anki_folders,
    anki_text,
    headings,
    obsidian,
    obsidian_settings,
    package,
    pasted,
    patterns,
    question_answer,
    records,
    table,
    workbook,
)
from proofdeck.importers.forms import FORMS
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.media import MediaFolder, SourceFolder, files_under
from proofdeck.importers.text_file import Options, Reading, TextFile, readable, without_front_matter
from proofdeck.mediatypes import IMAGES, PACKAGE_SUFFIXES, SOUNDS
from proofdeck.project import CARD_SUFFIXES

MAX_TEXT_BYTES = 128 * 2**20

_READERS: dict[str, Callable[[TextFile, Harvest], Reading]] = {
    "anki-text": anki_text.read,
    "table": table.read,
    "hashcards": question_answer.read,
    "obsidian": obsidian.read,
    "markdown-anki-decks": headings.read,
    "text": pasted.read,
    "crowdanki": anki_folders.read_crowdanki,
    "ki": anki_folders.read_ki,
    "records": records.read,
    **{form: partial(patterns.read, form) for form in (*patterns.PATTERNS, "pattern")},
}
_TABLE_OR_TEXT = (".txt", *table.SPREADSHEET_SUFFIXES, *workbook.SUFFIXES)
_SOMETIMES_CARDS = (".org", ".tex", *records.SUFFIXES)  # and more often something else
_ANY_TEXT = (".txt", ".csv", ".tsv", ".html", ".xml", ".typ", ".rst", ".adoc")  # for a pattern
_OFFICE = (".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".rtf", ".pdf")
_DESCRIBE = "describe its cards with --pattern, or if they are in Anki, export them from there"
_REFUSED = {
    **{end: (f"a {end} file", "save it as .xlsx, as CSV UTF-8, or as text") for end in _OFFICE},
    **dict.fromkeys((".html", ".htm", ".xml"), ("HTML or XML", _DESCRIBE)),
    ".typ": ("Typst", "its formulas are not TeX, so convert it to Markdown or LaTeX first"),
    ".mochi": ("Mochi's archive", "export the deck from Mochi as Markdown or CSV"),
    ".ipynb": ("a Jupyter notebook", "export it as Markdown"),
    ".rst": ("reStructuredText", _DESCRIBE),
    ".adoc": ("AsciiDoc", _DESCRIBE),
    ".toml": ("TOML", _DESCRIBE),
    ".org": ("Org with no headline that is tagged :drill:", _DESCRIBE),
    ".tex": ("LaTeX with no `note` or `flashcard` environment", _DESCRIBE),
}
_NAMED_IN_FOLDERS = (".typ", ".mochi", ".org", *_OFFICE[:3])  # the others seldom hold cards
_PAGE_START = re.compile(r"(?i)\s*<(?:\?xml|!doctype)")
_WHOLLY_FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)  # as copied from a chat


class _Found(NamedTuple):
    packages: list[Path]
    files: recognition.Found
    unread: Sequence[str] = ()  # the texts of files like those, where no card was seen


def read_source(source: Path, media: MediaFolder, options: Options) -> Harvest:
    """All that the file or folder holds."""
    if not source.exists():
        raise UsageError(f"{source} does not exist")
    name = source.resolve().name if source.is_dir() else source.stem
    harvest = Harvest(media, readable(name) or "Deck")
    folder = SourceFolder(_root_of(source), media)
    find = _in_folder if source.is_dir() else _in_file
    packages, files, unread = find(source, folder, options, harvest)
    for path in packages:
        package.read(path, harvest)
        harvest.forms.append(FORMS["apkg"])
    tallies, refusals = [], list[Diagnostic]()
    for form, file in files:
        try:
            tallies.append(_read(form, file, harvest))
        except InputError as error:
            refusals += error.diagnostics
            unread = [*unread, file.text]
    if not harvest.cards:
        hint = (
            "if it does, put `Q:` before each question and `A:` before each answer, name its form"
            " with --from (`table` for a Markdown table), or describe its cards with --pattern"
        )
        if options.pattern:
            hint = "the pattern found none; `^` and `$` match at each line, and `.` no line's end"
        problem = Diagnostic("no-cards", Span(source.as_posix()), "this holds no cards", hint)
        passed = (source / name for name in harvest.files_passed_over)
        refusals += [_refusal(one) for one in passed if one.suffix.lower() in _NAMED_IN_FOLDERS][:1]
        raise InputError(*(refusals or [*harvest.warnings, problem]))
    _warn_of_unread(refusals, harvest)
    if not packages:
        review.judge(tallies, unread, Span(source.as_posix()), options, harvest)
    return harvest


def _read(form: str, file: TextFile, harvest: Harvest) -> review.Tally:
    reading = _READERS[form](file, harvest)
    harvest.cards += reading.cards
    harvest.forms.append(", ".join(filter(None, [FORMS[form], reading.detail])))
    for deck, markdown in reading.descriptions:
        harvest.describe(deck, markdown)
    return review.account_for(file, form, reading, harvest)


def _refusal(path: Path) -> Diagnostic:
    name, hint = _REFUSED.get(path.suffix.lower(), _REFUSED[".html"])
    return Diagnostic("format", Span(path.as_posix()), f"{name} cannot be imported as it is", hint)


def _in_file(path: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> _Found:
    suffix = path.suffix.lower()
    if suffix in (*_OFFICE, ".mochi"):
        raise InputError(_refusal(path))
    if options.form == "apkg" or (not options.form and _is_package(path)):
        return _Found([path], [])
    files = [file for file in _text_files(path, (), folder, options, harvest) if file.text.strip()]
    found = [(recognition.form_of(file), file) for file in files]
    for form, file in [] if options.form else found:
        if (suffix in _REFUSED and form not in patterns.PATTERNS) or _PAGE_START.match(file.text):
            raise InputError(_refusal(path))
    return _Found([], found)


def _in_folder(root: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> _Found:
    """Sources come first: beside notes, a table or a package is an attachment or an export."""
    if (root / CONFIG_FILE).is_file() and not options.form:
        raise UsageError(f"{root} is a proofdeck project already; `proofdeck build` builds it")
    paths, form = _candidates(root, folder, harvest), options.form

    def opened(suffixes: tuple[str, ...]) -> list[TextFile]:
        files = []
        for path in (path for path in paths if path.suffix.lower() in suffixes):
            deck = tuple(map(readable, path.relative_to(root).with_suffix("").parts))
            try:
                files += _text_files(path, deck, folder, options, harvest)
            except InputError as error:
                if path.suffix.lower() not in _SOMETIMES_CARDS:
                    raise
                _warn_of_unread(error.diagnostics, harvest)
        return files

    found, rivals, notes = recognition.Found(), recognition.Found(), list[TextFile]()
    if form not in ("apkg", "anki-text", "table", "text"):
        notes = opened(CARD_SUFFIXES)
        others = opened((*_SOMETIMES_CARDS, *_ANY_TEXT) if options.pattern else _SOMETIMES_CARDS)
        found, rivals = recognition.with_cards(notes + others, form)
    packages = [path for path in paths if not form or form == "apkg"]
    packages = [path for path in packages if path.suffix.lower() in PACKAGE_SUFFIXES]
    if packages and found and found[0][0] == "records":  # which has no GUIDs
        found, rivals = [], found
    packages = [] if found else packages
    if not found and form not in ("apkg", "pattern"):
        files = list(filter(recognition.may_be_deck, opened(_TABLE_OR_TEXT)))
        found = [(recognition.form_of(file), file) for file in files]

    taken = {*packages, *(file.path for _, file in found)}
    listed = (*CARD_SUFFIXES, *_TABLE_OR_TEXT, *PACKAGE_SUFFIXES, *_NAMED_IN_FOLDERS)
    passed = [path for path in paths if path not in taken and path.suffix.lower() in listed]
    harvest.files_passed_over += [path.relative_to(root).as_posix() for path in passed]
    for rival, file in dict(reversed(rivals)).items():
        message = f"this could be read as {FORMS[rival]}, but other files hold cards more plainly"
        hint = f"to read it and its like as well: {options.command_with('--from', rival)}"
        harvest.warn("unread-card", file.line(1), message, hint)
    taken |= {file.path for _, file in rivals}
    unread = [file for file in notes if file.path not in taken and recognition.may_be_deck(file)]
    is_markdown = any(file.suffix == ".md" for _, file in found)
    return _Found(
        packages, found, [without_front_matter(one.text) for one in unread if is_markdown]
    )


def _warn_of_unread(problems: Iterable[Diagnostic], harvest: Harvest) -> None:
    for code, span, message, hint, _ in problems:
        harvest.warn(code, span, f"{message}, so it is not imported", hint)


def _candidates(root: Path, folder: SourceFolder, harvest: Harvest) -> list[Path]:
    """The files that may hold cards, less those that the vault's plugins were told to ignore."""
    problems: list[Diagnostic] = []
    paths = [
        path
        for path in files_under(root, problems)
        if path.suffix.lower() not in IMAGES | SOUNDS
        and not path.name.startswith("~$")  # Excel's mark on a workbook that is open
        and path.is_file()
        and path.resolve().is_relative_to(folder.root)
    ]
    for code, span, message, _, _ in problems:
        harvest.warn(code, Span((root / span.path).as_posix()), f"{message}, so it is passed over")
    ignored = obsidian_settings.ignored_paths(folder.root)
    kept = [path for path in paths if not obsidian_settings.is_ignored(path, folder.root, ignored)]
    harvest.files_ignored += len(paths) - len(kept)
    return kept


def _is_package(path: Path) -> bool:
    if path.suffix.lower() in workbook.SUFFIXES or not path.is_file():
        return False
    if path.suffix.lower() in PACKAGE_SUFFIXES:
        return True
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _text_files(
    path: Path, deck: tuple[str, ...], folder: SourceFolder, options: Options, harvest: Harvest
) -> list[TextFile]:
    """The file, or the sheets of a workbook, which are subdecks if there are several."""
    if path.suffix.lower() not in workbook.SUFFIXES:
        return [TextFile(path, _text_of(path, options), deck, folder, options)]
    sheets, tabbed = workbook.sheets_of(path, harvest), options._replace(separator="\t")
    several = len(sheets) > 1
    top = deck or (harvest.name,) * several
    return [
        TextFile(path, text, top + (readable(name),) * several, folder, tabbed)
        for name, text in sheets.items()
    ]


def _text_of(path: Path, options: Options) -> str:
    span = Span(path.as_posix())
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        hint = "split it into several files"
        raise InputError(limits.exceeded(span, "this file", MAX_TEXT_BYTES >> 20, "MiB", hint))
    command = options.command_with("--encoding", "windows-1252")
    hint = (
        "name its encoding, such as cp1250, cp1251, cp932, gbk or mac-roman. If Excel saved it in"
        f" a Western European language, run: {command}"
    )
    text = decode(data, span.path, options.encoding, hint)
    if text[:1000].count("\0") > 2:
        hint = f"if it is UTF-16: {options.command_with('--encoding', 'utf-16le')}"
        raise InputError(Diagnostic("encoding", span, "this is not UTF-8 text", hint))
    text = cleaned(text)
    if path.suffix.lower() not in CARD_SUFFIXES and (wrapped := _WHOLLY_FENCED.fullmatch(text)):
        text = wrapped[1]
    return text


def _root_of(source: Path) -> Path:
    """Where pictures may come from: the vault or ki's clone around the source, or its folder."""
    folder = (source if source.is_dir() else source.parent).resolve()
    tops = (
        up
        for up in (folder, *folder.parents)
        for mark in (".obsidian", ".ki")
        if (up / mark).is_dir()
    )
    return next(tops, folder)
