"""Arguments that several commands take."""

import argparse
from datetime import date
from pathlib import Path

from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.merge.package import Package, Refusal, read_package


def add_path(parser: argparse.ArgumentParser) -> None:
    text = "a project, or a folder or file of cards (default: the project around this folder)"
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help=text)


def add_paths(parser: argparse.ArgumentParser, more: str = "") -> None:
    text = "a project, or folders and files of its cards (default: the project around this folder)"
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=text + more)


def add_day(parser: argparse.ArgumentParser) -> None:
    text = "include the cards whose `release` is this day or earlier (default: today)"
    parser.add_argument("--on", type=day, metavar="DATE", help=text)


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"`{text}` is no date such as 2027-02-01") from None


def add_frozen(parser: argparse.ArgumentParser) -> None:
    text = "write nothing into the sources; a missing id or deck.toml is an error"
    parser.add_argument("--frozen", action="store_true", help=text)


def add_allow_scripts(parser: argparse.ArgumentParser) -> None:
    text = "run the deck's figure scripts, which can do whatever you can"
    parser.add_argument("--allow-scripts", action="store_true", help=text)


def read_own_package(path: Path) -> Package:
    if not path.is_file():
        raise UsageError(f"{path} is not a file")
    try:
        return read_package(path.read_bytes())
    except Refusal as refusal:
        raise InputError(Diagnostic("package", Span(str(path)), str(refusal))) from None
