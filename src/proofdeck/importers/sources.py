"""Finds the files of a source, recognises the form of each, and has it read."""

import re
from collections.abc import Callable
from pathlib import Path

from proofdeck import limits
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.files import decode
from proofdeck.importers.cards import Harvest
from proofdeck.importers.formats import (
    anki_text,
    headings,
    obsidian,
    package,
    pasted,
    question_answer,
    rows,
    table,
)
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.media import MediaFolder, SourceFolder, files_under
from proofdeck.importers.text_file import Options, TextFile, readable
from proofdeck.mediatypes import PACKAGE_SUFFIXES
from proofdeck.project import CARD_SUFFIXES

MAX_TEXT_BYTES = 128 * 2**20

_READERS: dict[str, Callable[[TextFile, Harvest], None]] = {
    "anki-text": anki_text.read,
    "table": table.read,
    "hashcards": question_answer.read,
    "obsidian": obsidian.read,
    "markdown-anki-decks": headings.read,
    "text": pasted.read,
}
_MARKDOWN_FORMS = ("hashcards", "obsidian", "markdown-anki-decks")
_TEXT_SUFFIXES = (".txt", *table.SPREADSHEET_SUFFIXES)
_OFFICE_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".rtf", ".pdf")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "changelog", "contributing", "requirements")
_WHOLLY_FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)  # as copied from a chat
_ENCODING_HINT = (
    "name the file's encoding, as in --encoding windows-1252 (or shift_jis, gbk, utf-16le …),"
    " or save it as UTF-8"
)


def read_source(source: Path, media: MediaFolder, options: Options) -> tuple[Harvest, list[str]]:
    """All that the file or folder holds, and the forms that it was in."""
    if not source.exists():
        raise UsageError(f"{source} does not exist")
    name = source.resolve().name if source.is_dir() else source.stem
    harvest = Harvest(media, readable(name) or "Deck")
    folder = SourceFolder(_root_of(source), media)
    read_all = _read_folder if source.is_dir() else _read_file
    forms = read_all(source, folder, options, harvest)
    if not harvest.cards:
        hint = "if it does, name its form with --from"
        problem = Diagnostic("no-cards", Span(source.as_posix()), "this holds no cards", hint)
        raise InputError(*harvest.warnings, problem)
    return harvest, forms


def _read_file(path: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> list[str]:
    if path.suffix.lower() in _OFFICE_SUFFIXES:
        message = f"a {path.suffix} file cannot be imported as it is"
        hint = "save it as CSV UTF-8, or as plain text"
        raise InputError(Diagnostic("format", Span(path.as_posix()), message, hint))
    if options.form == "apkg" or (not options.form and _is_package(path)):
        package.read(path, harvest)
        return ["apkg"]
    file = _text_file(path, (), folder, options)
    form = _form_of(file)
    if file.text.strip():
        _READERS[form](file, harvest)
    return [form]


def _read_folder(root: Path, folder: SourceFolder, options: Options, harvest: Harvest) -> list[str]:
    """Markdown comes first: beside notes, a table or a package is an attachment or an export."""
    if (root / CONFIG_FILE).is_file() and not options.form:
        raise UsageError(f"{root} is a proofdeck project already; `proofdeck build` builds it")
    paths = [
        path
        for path in files_under(root)
        if path.suffix.lower() in (*CARD_SUFFIXES, *_TEXT_SUFFIXES, *PACKAGE_SUFFIXES)
        and path.is_file()
        and path.resolve().is_relative_to(folder.root)
    ]

    def opened(suffixes: tuple[str, ...]) -> list[TextFile]:
        chosen = [path for path in paths if path.suffix.lower() in suffixes]
        decks = (tuple(map(readable, p.relative_to(root).with_suffix("").parts)) for p in chosen)
        return [_text_file(p, deck, folder, options) for p, deck in zip(chosen, decks, strict=True)]

    found: list[tuple[str, TextFile]] = []
    if options.form in (None, *_MARKDOWN_FORMS):
        found = _markdown_with_cards(opened(CARD_SUFFIXES), options.form)
    packages = []
    if not found and options.form in (None, "apkg"):
        packages = [path for path in paths if path.suffix.lower() in PACKAGE_SUFFIXES]
    if not found and options.form != "apkg":
        files = [file for file in opened(_TEXT_SUFFIXES) if _may_be_deck(file)]
        found = [(_form_of(file), file) for file in files]

    for path in packages:
        package.read(path, harvest)
    refusals: list[Diagnostic] = []
    for form, file in found:
        try:
            _READERS[form](file, harvest)
        except InputError as error:
            refusals += error.diagnostics
    if refusals and not harvest.cards:
        raise InputError(*refusals)
    for code, span, message, hint, _ in refusals:
        harvest.warn(code, span, f"{message}, so the file is not imported", hint)
    for path in sorted(set(paths) - {*packages, *(file.path for _, file in found)}):
        harvest.files_passed_over.append(path.relative_to(root).as_posix())
    return list(dict.fromkeys(["apkg"] * len(packages) + [form for form, _ in found]))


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
    syntax = obsidian.syntax_of(file.folder.root)
    is_tagged = obsidian.is_tagged(file.text, syntax)
    if (is_tagged or syntax.folders) and obsidian.has_cards(file.text, syntax):
        return "obsidian"
    if question_answer.recognises(file.text):
        return "hashcards"
    return "obsidian" if is_tagged else None  # it may have only blanks


def _likely_form(file: TextFile) -> str | None:
    syntax = obsidian.syntax_of(file.folder.root)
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
    if path.suffix.lower() in PACKAGE_SUFFIXES or not path.is_file():
        return path.is_file()
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _text_file(
    path: Path, deck: tuple[str, ...], folder: SourceFolder, options: Options
) -> TextFile:
    span = Span(path.as_posix())
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        hint = "split it into several files"
        raise InputError(limits.exceeded(span, "this file", MAX_TEXT_BYTES >> 20, "MiB", hint))
    text = decode(data, span.path, options.encoding, _ENCODING_HINT)
    if text[:1000].count("\0") > 2:
        raise InputError(Diagnostic("encoding", span, "this is not UTF-8 text", _ENCODING_HINT))
    text = cleaned(text)
    if path.suffix.lower() not in CARD_SUFFIXES and (wrapped := _WHOLLY_FENCED.fullmatch(text)):
        text = wrapped[1]
    return TextFile(path, text, deck, folder, options)


def _root_of(source: Path) -> Path:
    """Where pictures may come from: the Obsidian vault around the source, or else its folder."""
    folder = (source if source.is_dir() else source.parent).resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".obsidian").is_dir()), folder)
