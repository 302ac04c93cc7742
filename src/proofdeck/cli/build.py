"""proofdeck build"""

import argparse
import os
import sys
import time
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from proofdeck import publishing
from proofdeck.cli import options, printing
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError, counted, has_errors
from proofdeck.model import Deck
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project, is_card_file, open_project

_ATTEMPTS = 3


class _Build(NamedTuple):
    project: Project
    deck: Deck
    target: Path
    problems: list[Diagnostic]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser)
    text = "where to write the package (default: dist/<name>.apkg)"
    parser.add_argument("-o", "--output", metavar="FILE", help=text)
    options.add_frozen(parser)
    options.add_allow_scripts(parser)


def run(arguments: argparse.Namespace) -> int:

    for _ in range(_ATTEMPTS):
        build = _build(arguments)
        # An editor or another build has saved a source meanwhile.
        if all(problem.code != "changed" for problem in build.problems):
            break
    project, deck, target, problems = build
    if has_errors(problems):
        printing.print_diagnostics(problems, project.root)
        print(f"{printing.tally(problems)}; no package was written", file=sys.stderr)
        return 1

    printing.print_diagnostics(_after_pinning(problems, deck), project.root)
    if not project.has_config:
        config = printing.shown_path(project.root / "deck.toml")
        print(f"Wrote {config}. Keep it: its id is part of every card's identity.")
    if deck.unpinned:
        files = {note.path for note in deck.unpinned}
        where = min(files) if len(files) == 1 else counted(len(files), "file")
        ids = counted(len(deck.unpinned), "id")
        print(f"Wrote {ids} into {where}. Keep each with its card, however the card changes.")
    print(*printing.deck_summary(deck), f"  package       {printing.shown_path(target)}", sep="\n")
    return 0


def _build(arguments: argparse.Namespace) -> _Build:

    project, frozen = open_project(arguments.path), arguments.frozen
    target = _target(arguments.output, publishing.default_package(project), project.root)
    if not project.has_config:
        project = publishing.with_new_id(project)
    world = printing.make_world(project.root, arguments.allow_scripts)
    deck = compile_deck(project, world)
    problems = publishing.history_faults(project, frozen) + deck.diagnostics
    problems += publishing.frozen_faults(project, deck) if frozen else []
    if not has_errors(problems):
        try:
            problems += publishing.publish(deck, project, world, target, frozen, int(time.time()))
        except InputError as error:
            problems += error.diagnostics
    return _Build(project, deck, target, problems)


def _after_pinning(warnings: list[Diagnostic], deck: Deck) -> Iterator[Diagnostic]:
    """Each id that was written above a warning has moved it down a line."""
    pinned = sorted((note.path, note.line) for note in deck.unpinned)
    for warning in warnings:
        path, line, column = warning.span
        added = bisect_left(pinned, (path, line)) - bisect_left(pinned, (path, 0))
        yield warning._replace(span=Span(path, line + added, column))


def _target(output: str | None, default: Path, root: Path) -> Path:
    if not output:
        if not default.resolve().is_relative_to(root):
            raise UsageError(f"{default} leads out of the project; name the package with -o")
        return default
    named = Path(output)
    if named.is_dir() or output.endswith(("/", os.sep)):
        return named.absolute() / default.name
    # A slip such as `-o cards.md` must not replace a source.
    if named.suffix.lower() != ".apkg" and (named.exists() or is_card_file(named.name)):
        raise UsageError(f"{named} is no name for a package; end it in .apkg")
    return named.absolute()
