"""proofdeck build"""

import argparse
import os
import sys
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple, NoReturn

from proofdeck import publishing
from proofdeck.apkg.writing import preparing
from proofdeck.cli import options, printing
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError, counted, has_errors
from proofdeck.merge.package import Package
from proofdeck.model import Deck
from proofdeck.pipeline import compile_deck, released
from proofdeck.project import Project, is_card_file, open_project
from proofdeck.updates.dating import Order, history_faults

_ATTEMPTS = 3


class _Build(NamedTuple):
    project: Project
    deck: Deck
    target: Path
    problems: list[Diagnostic]
    basis: str  # of the notes' times


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    text = "where to write the package (default: dist/<name>.apkg)"
    parser.add_argument("-o", "--output", metavar="FILE", help=text)
    audience = parser.add_mutually_exclusive_group()
    text = "the last release: only the notes that differ from it are dated later"
    audience.add_argument("--since", type=Path, metavar="PACKAGE", help=text)
    text = "pack a separate deck, `<name> (LABEL)`, to try without touching the released notes"
    audience.add_argument("--trial", metavar="LABEL", help=text)
    parser.add_argument("--watch", action="store_true", help="build again on each save")
    options.add_day(parser)
    options.add_frozen(parser)
    options.add_allow_scripts(parser)


def run(arguments: argparse.Namespace) -> int:
    since = options.read_own_package(arguments.since) if arguments.since else None
    if not arguments.watch:
        return _report(_settled_build(arguments, since))
    with suppress(KeyboardInterrupt):  # the ordinary way to stop
        _watch(arguments, since)
    return 0


def _watch(arguments: argparse.Namespace, since: Package | None) -> NoReturn:
    from proofdeck.watching import Watcher, inputs_of

    watcher = Watcher(open_project(*arguments.paths).root)
    inputs = {CONFIG_FILE}
    while True:
        try:
            build = _settled_build(arguments, since)
            inputs |= inputs_of(build.deck)
            _report(build)
        except InputError as error:  # such as a deck.toml that is half typed
            printing.print_diagnostics(error.diagnostics, error.root)
        except BrokenPipeError:
            raise
        except (UsageError, OSError) as error:  # a file may be gone or busy for a moment
            print(f"proofdeck: {error}", file=sys.stderr)
        print("Watching for changes; Ctrl+C stops.", flush=True)
        watcher.wait_for_change(inputs)


def _settled_build(arguments: argparse.Namespace, since: Package | None) -> _Build:
    for _ in range(_ATTEMPTS):
        build = _build(arguments, since)
        # An editor or another build has saved a source meanwhile.
        if all(problem.code != "changed" for problem in build.problems):
            break
    return build


def _build(arguments: argparse.Namespace, since: Package | None) -> _Build:
    project, frozen, label = open_project(*arguments.paths), arguments.frozen, arguments.trial
    if not project.has_config:
        project = publishing.with_new_id(project)
    default = publishing.default_package(project, label)
    order = Order(_target(arguments.output, default, project.root), frozen, since, label)
    world = printing.make_world(project.root, arguments.allow_scripts)
    with preparing(world.cache):
        deck = released(compile_deck(project, world), arguments.on or date.today())
    problems = history_faults(project, order)
    problems += deck.diagnostics + (publishing.frozen_faults(project, deck) if frozen else [])
    basis = ""
    if not has_errors(problems):
        try:
            dating = publishing.publish(deck, project, world, order, int(time.time()))
            problems, basis = problems + dating.warnings, dating.basis
        except InputError as error:
            problems += error.diagnostics
    return _Build(project, deck, order.target, problems, basis)


def _report(build: _Build) -> int:
    project, deck, target, problems, basis = build
    if has_errors(problems):
        printing.print_diagnostics(problems, project.root)
        print(f"{printing.tally(problems)}; no package was written", file=sys.stderr)
        return 1

    printing.print_diagnostics(_after_pinning(problems, deck), project.root)
    if not project.has_config:
        config = printing.shown_path(project.root / CONFIG_FILE)
        print(f"Wrote {config}. Keep it: its id is part of every card's identity.")
    if deck.unpinned:
        files = {note.path for note in deck.unpinned}
        where = min(files) if len(files) == 1 else counted(len(files), "file")
        ids = counted(len(deck.unpinned), "id")
        print(f"Wrote {ids} into {where}. Keep each with its card, however the card changes.")
    print(*printing.deck_summary(deck), sep="\n")
    if deck.withheld:
        print(f"  held back     {counted(len(deck.withheld), 'note')}, in draft or for a later day")
    print(f"  updates       {basis}")
    print(f"  package       {printing.shown_path(target)}")
    return 0


def _after_pinning(warnings: list[Diagnostic], deck: Deck) -> Iterator[Diagnostic]:
    """Each id that was written above a warning has moved it down a line."""
    pinned = sorted((note.path, note.line) for note in deck.unpinned)
    for warning in warnings:
        path, line, column = warning.span
        added = bisect_left(pinned, (path, line)) - bisect_left(pinned, (path, 0))
        yield warning._replace(span=Span(path, line + added, column))


def _target(output: str | None, default: Path, root: Path) -> Path:
    if not output:
        if not Path(os.path.realpath(default)).is_relative_to(root):
            raise UsageError(f"{default} leads out of the project; name the package with -o")
        return default
    named = Path(output)
    if named.is_dir() or output.endswith(("/", os.sep)):
        return named.absolute() / default.name
    # A slip such as `-o cards.md` must not replace a source.
    if named.suffix.lower() != ".apkg" and (named.exists() or is_card_file(named.name)):
        raise UsageError(f"{named} is no name for a package; end it in .apkg")
    if publishing.is_taken_for_a_collection(named.name):
        raise UsageError(f"Anki would replace a whole collection with {named}; choose another name")
    return named.absolute()
