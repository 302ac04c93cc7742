"""proofdeck import"""

import argparse
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from proofdeck.diagnostics import counted
from proofdeck.importers.forms import FORMS, OTHER_NAMES

if TYPE_CHECKING:
    from proofdeck.importers.importing import Report

_NAMES_SHOWN = 8
_GROUPS = ("front", "back", "extra", "tags", "deck", "id", "guid")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a file, or a folder of them")
    text = "the folder for the new project, or a project to add new cards to; no file is changed"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help=text)
    reader = parser.add_mutually_exclusive_group()
    forms = [form for form in FORMS if form != "pattern"]
    reader.add_argument(
        "--from",
        dest="form",
        type=lambda name: OTHER_NAMES.get(name.lower(), name.lower()),
        choices=forms,
        metavar="FORM",
        help=f"the source's form, if it is not recognised rightly: {', '.join(forms)}",
    )
    text = "read any text by this regular expression, which has the groups (?P<front>…) and"
    text += " (?P<back>…), and may have tags, deck and id"
    reader.add_argument("--pattern", type=_pattern, metavar="REGEX", help=text)
    text = "the encoding of text files, such as windows-1252 (default: utf-8)"
    parser.add_argument("--encoding", type=_encoding, default="utf-8", metavar="NAME", help=text)
    text = "what stands between a table's columns: tab, comma, semicolon, pipe, or any text"
    parser.add_argument("--separator", type=_separator, metavar="TEXT", help=text)
    text = "whether a table's first row names its columns"
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help=text)


def run(arguments: argparse.Namespace) -> int:
    from proofdeck.cli import printing
    from proofdeck.importers.importing import import_deck
    from proofdeck.importers.text_file import Options

    command = ("proofdeck", "import", str(arguments.source), "-o", str(arguments.output))
    form = "pattern" if arguments.pattern else arguments.form
    table = arguments.separator, arguments.header
    options = Options(form, arguments.encoding, *table, arguments.pattern, command)
    report = import_deck(arguments.source, arguments.output, options, printing.make_world)
    printing.print_diagnostics(report.harvest.warnings, None)
    printing.print_diagnostics(report.spots, arguments.output.resolve())
    print(printing.inert("\n".join(_summary(report, arguments.output))))
    return 0


def _encoding(name: str) -> str:
    from proofdeck.files import codec_named

    try:
        "".encode(codec_named(name).codec_info.name)  # which `hex` and its like refuse
    except (LookupError, ValueError):
        examples = "windows-1252, latin1, mac-roman, cp932, gbk or utf-16le"
        message = f"{name!r} is no known encoding; try {examples}"
        raise argparse.ArgumentTypeError(message) from None
    return name


def _pattern(text: str) -> str:
    try:
        groups = re.compile(text).groupindex.keys()
    except (re.error, OverflowError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"this is no Python regular expression: {error}") from None
    if not {"front", "back"} <= groups <= set(_GROUPS):
        message = "it needs the groups (?P<front>…) and (?P<back>…), and can have only"
        raise argparse.ArgumentTypeError(f"{message} {', '.join(_GROUPS[2:])} besides")
    return text


def _separator(text: str) -> str:
    from proofdeck.importers.formats.rows import SEPARATOR_NAMES

    if not text or '"' in text or "\n" in text or "\r" in text:
        raise argparse.ArgumentTypeError(f"{text!r} cannot stand between columns")
    return SEPARATOR_NAMES.get(text.lower(), text.replace(r"\t", "\t"))


def _summary(report: "Report", target: Path) -> list[str]:
    harvest, notes = report.harvest, report.notes
    read = f"{counted(report.source_notes, 'note')} ({'; '.join(dict.fromkeys(harvest.forms))})"
    cards = counted(sum(len(note.cards) for note in notes), "card")
    decks = counted(len({note.deck for note in notes}), "deck")
    media = sum(path.startswith("media/") for path in report.files)
    written = [f"{counted(len(notes), 'note')}, {cards}, in {decks}"]
    written += [counted(media, "media file")] * bool(media)
    written += [counted(report.macros, "macro")] * bool(report.macros)
    rows = [("read", read), ("written", "; ".join(written))]
    if harvest.split_off:
        rows.append(("split", f"cards that became notes of their own: {harvest.split_off:,}"))
    rows += [("skipped", f"{counted(n, 'note')}: {why}") for why, n in (+harvest.skipped).items()]
    rows += [("not carried", f"{what}: {n:,}") for what, n in (+harvest.left_behind).items()]
    if passed := harvest.files_passed_over:
        names = ", ".join(passed[:_NAMES_SHOWN]) + (", …" if passed[_NAMES_SHOWN:] else "")
        rows.append(("passed over", f"{counted(len(passed), 'file')}, not read as cards: {names}"))
    if ignored := harvest.files_ignored:
        rows.append(("passed over", f"{counted(ignored, 'file')} that the vault's settings ignore"))
    rows += [("assumed", guess) for guess in dict.fromkeys(harvest.guesses)]
    if spots := len(report.spots) + len(harvest.warnings):
        rows.append(("to look at", f"{counted(spots, 'place')}, listed above"))
    folder = shlex.quote(target.as_posix())
    return [
        f"Imported {report.name} into {target}",
        *(f"  {label:<12} {text}" for label, text in rows),
        "Next:",
        f"  proofdeck preview {folder}    to look through the cards",
        f"  proofdeck build {folder}      to write the package for Anki",
    ]
