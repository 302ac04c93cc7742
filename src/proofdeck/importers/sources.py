"""Finds the files of a source, recognises the form of each, and has it read."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.files import decode
from proofdeck.importers import accounting, review
from proofdeck.importers.formats import (
    anki_text,
    headings,
    obsidian,
    obsidian_settings,
    package,
    pasted,
    question_answer,
    rows,
    table,
    workbook,
)
from proofdeck.importers.forms import FORMS
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.media import MediaFolder, SourceFolder, files_under
from proofdeck.importers.text_file import Options, Reading, TextFile, readable, without_front_matter
from proofdeck.mediatypes import PACKAGE_SUFFIXES
from proofdeck.project import CARD_SUFFIXES

MAX_TEXT_BYTES = 128 * 2**20

_READERS: dict[str, Callable[[TextFile, Harvest], Reading]] = {
    "anki-text": anki_text.read,
    "table": table.read,
    "hashcards": question_answer.read,
    "obsidian": obsidian.read,
    "markdown-anki-decks": headings.read,
    "text": pasted.read,
}
_MARKDOWN_FORMS = ("hashcards", "obsidian", "markdown-anki-decks")
_TABLE_OR_TEXT = (".txt", *table.SPREADSHEET_SUFFIXES, *workbook.SUFFIXES)
_OFFICE_SUFFIXES = (".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".rtf", ".pdf")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "changelog", "contributing", "requirements")
_STRUCTURED_SUFFIXES = (".json", ".jsonl", ".xml", ".html", ".htm", ".yaml", ".yml", ".tex")
_STRUCTURED = re.compile(r'(?i)\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*"|<\?xml|<!doctype)')
_WHOLLY_FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)  # as copied from a chat


class _Found(NamedTuple):
    packages: list[Path]
    files: list[tuple[str, TextFile]]  # each with its form
    unread_words: int = 0  # in files like those, where no card was seen


def read_source(source: Path, media: MediaFolder, options: Options) -> Harvest:
    """All that the file or folder holds."""
    if not source.exists():
        raise UsageError(f"{source} does not exist")
    name = source.resolve().name if source.is_dir() else source.stem
    harvest = Harvest(media, readable(name) or "Deck")
    folder = SourceFolder(_root_of(source), media)
    find = _in_folder if source.is_dir() else _in_file
    packages, files, unread_words = find(source, folder, options, harvest)
    for path in packages:
        package.read(path, harvest)
        harvest.forms.append(FORMS["apkg"])
    tallies, refusals = [], list[Diagnostic]()
    for form, file in files:
        try:
            tallies.append(_read(form, file, harvest))
        except InputError as error:
            refusals += error.diagnostics
            unread_words += accounting.count_words(file.text)
    if not harvest.cards:
        hint = (
            "if it does, put `Q:` before each question and `A:` before each answer, or name its"
            " form with --from; for a Markdown table, give its file and --from table"
        )
        problem = Diagnostic("no-cards", Span(source.as_posix()), "this holds no cards", hint)
        raise InputError(*(refusals or [*harvest.warnings, problem]))
    for code, span, message, hint, _ in refusals:
        harvest.warn(code, span, f"{message}, so it is not imported", hint)
    if not packages:
        review.judge(tallies, unread_words, Span(source.as_posix()), options, harvest)
    return harvest


def _read(form: str, file: TextFile, harvest: Harvest) -> review.Tally:
    is_structured = file.path.suffix.lower() in _STRUCTURED_SUFFIXES or _STRUCTURED.match(file.text)
    if is_structured and form in ("table", "text") and not file.options.form:
        message = "this is JSON, YAML, LaTeX or a web page, whose syntax would end up on the cards"
        forced = file.options.command_with("--from", form)
        hint = f"convert it to CSV with a Front and a Back column; or to read it as it is: {forced}"
        raise file.error(1, "format", message, hint)
    reading = _READERS[form](file, harvest)
    harvest.cards += reading.cards
    harvest.forms.append(", ".join(filter(None, [FORMS[form], reading.detail])))
    for deck, markdown in reading.descriptions.items():
        harvest.describe(deck, markdown)
    return review.account_for(file, form, reading, harvest)


def _in_file(path: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> _Found:
    if path.suffix.lower() in _OFFICE_SUFFIXES:
        message = f"a {path.suffix} file cannot be imported as it is"
        hint = "save it as .xlsx, as CSV UTF-8, or as plain text"
        raise InputError(Diagnostic("format", Span(path.as_posix()), message, hint))
    if options.form == "apkg" or (not options.form and _is_package(path)):
        return _Found([path], [])
    files = _text_files(path, (), folder, options, harvest)
    return _Found([], [(_form_of(file), file) for file in files if file.text.strip()])


def _in_folder(root: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> _Found:
    """Markdown comes first: beside notes, a table or a package is an attachment or an export."""
    if (root / CONFIG_FILE).is_file() and not options.form:
        raise UsageError(f"{root} is a proofdeck project already; `proofdeck build` builds it")
    paths = _candidates(root, folder, harvest)

    def opened(suffixes: tuple[str, ...]) -> list[TextFile]:
        files = []
        for path in (path for path in paths if path.suffix.lower() in suffixes):
            deck = tuple(map(readable, path.relative_to(root).with_suffix("").parts))
            files += _text_files(path, deck, folder, options, harvest)
        return files

    found: list[tuple[str, TextFile]] = []
    if options.form in (None, *_MARKDOWN_FORMS):
        found = _markdown_with_cards(opened(CARD_SUFFIXES), options.form)
    packages = []
    if not found and options.form in (None, "apkg"):
        packages = [path for path in paths if path.suffix.lower() in PACKAGE_SUFFIXES]
    if not found and options.form != "apkg":
        files = [file for file in opened(_TABLE_OR_TEXT) if _may_be_deck(file)]
        found = [(_form_of(file), file) for file in files]

    passed = sorted(set(paths) - {*packages, *(file.path for _, file in found)})
    harvest.files_passed_over += [path.relative_to(root).as_posix() for path in passed]
    unread = [path for path in passed if path.suffix.lower() in CARD_SUFFIXES]
    notes = (_text_files(path, (), folder, options, harvest)[0] for path in unread)
    texts = (without_front_matter(file.text) for file in notes if _may_be_deck(file))
    is_markdown = any(file.path.suffix.lower() in CARD_SUFFIXES for _, file in found)
    return _Found(packages, found, sum(map(accounting.count_words, texts)) if is_markdown else 0)


def _candidates(root: Path, folder: SourceFolder, harvest: Harvest) -> list[Path]:
    """The files that may hold cards, less those that the vault's plugins were told to ignore."""
    problems: list[Diagnostic] = []
    suffixes = (*CARD_SUFFIXES, *_TABLE_OR_TEXT, *PACKAGE_SUFFIXES, *_OFFICE_SUFFIXES[:3])
    paths = [
        path
        for path in files_under(root, problems)
        if path.suffix.lower() in suffixes
        and not path.name.startswith("~$")  # Excel's mark on a workbook that is open
        and path.is_file()
        and path.resolve().is_relative_to(folder.root)
    ]
    for code, span, message, _, _ in problems:
        harvest.warn(code, Span((root / span.path).as_posix()), f"{message}, so it is passed over")
    ignored = obsidian_settings.ignored_paths(folder.root)
    kept = [
        path
        for path in paths
        if not obsidian_settings.is_ignored(
            path.resolve().relative_to(folder.root).as_posix(), ignored
        )
    ]
    harvest.files_ignored += len(paths) - len(kept)
    return kept


def _markdown_with_cards(files: list[TextFile], form: str | None) -> list[tuple[str, TextFile]]:
    """Where some notes are marked as cards, the headings and `key:: values` of others are none."""
    marked = [(found, file) for file in files if (found := _marked_form(file))]
    if form and (chosen := [pair for pair in marked if pair[0] == form]):
        return chosen
    decks = [file for file in files if _may_be_deck(file)]
    if form:
        return [(form, file) for file in decks]
    if marked:
        return marked
    return [(found, file) for file in decks if (found := _form_of(file)) in _MARKDOWN_FORMS]


def _form_of(file: TextFile) -> str:
    return file.options.form or _marked_form(file) or _likely_form(file) or "text"


def _marked_form(file: TextFile) -> str | None:
    """The form, if the text says so itself."""
    suffix = file.path.suffix.lower()
    if anki_text.recognises(file.text):
        return "anki-text"
    if suffix in table.SPREADSHEET_SUFFIXES or file.options.separator:
        return "table"
    if suffix not in CARD_SUFFIXES and not question_answer.has_clozes(file.text):
        return "text" if pasted.is_labelled(file.text) and not _has_tabs(file.text) else None
    syntax = obsidian_settings.syntax_of(file.folder.root)
    is_tagged = obsidian.is_tagged(file.text, syntax)
    if (is_tagged or syntax.folders) and obsidian.has_cards(file.text, syntax):
        return "obsidian"
    if question_answer.recognises(file.text):
        return "hashcards"
    return "obsidian" if is_tagged else None  # it may have only blanks


def _likely_form(file: TextFile) -> str | None:
    syntax = obsidian_settings.syntax_of(file.folder.root)
    if file.path.suffix.lower() in CARD_SUFFIXES:
        asked = headings.questions(file.text)
        is_plainly_so = "\\\\(" in file.text or any(one.endswith("?") for one in asked)
        if not (asked and is_plainly_so) and obsidian.has_cards(file.text, syntax, len(asked) + 1):
            return "obsidian"
        if asked:
            return "markdown-anki-decks"
    if _has_tabs(file.text) or not pasted.shows_boundaries(file.text):
        if table.recognises(file):
            return "table"
        if obsidian.has_cards(file.text, syntax, at_least=len(file.text.split("\n")) // 3 + 1):
            return "obsidian"
    return None


def _has_tabs(text: str) -> bool:
    return rows.tabbed_share(text) > 0.5


def _may_be_deck(file: TextFile) -> bool:
    return bool(file.text.strip()) and file.path.stem.lower() not in _ABOUT_THE_FOLDER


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
    """Where pictures may come from: the Obsidian vault around the source, or else its folder."""
    folder = (source if source.is_dir() else source.parent).resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".obsidian").is_dir()), folder)
