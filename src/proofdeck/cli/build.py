"""proofdeck build"""

import argparse
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from proofdeck.cli import options, printing
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import InputError, UsageError, counted, has_errors
from proofdeck.merge.package import Package
from proofdeck.operations import Build, build_paths
from proofdeck.project import open_project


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
        return _report(_build(arguments, since))
    with suppress(KeyboardInterrupt):  # the ordinary way to stop
        _watch(arguments, since)
    return 0


def _watch(arguments: argparse.Namespace, since: Package | None) -> NoReturn:
    from proofdeck.watching import Watcher, inputs_of

    watcher = Watcher(open_project(*arguments.paths).root)
    inputs = {CONFIG_FILE}
    while True:
        try:
            build = _build(arguments, since)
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


def _build(arguments: argparse.Namespace, since: Package | None) -> Build:
    return build_paths(
        arguments.paths,
        partial(printing.make_world, allow_scripts=arguments.allow_scripts),
        arguments.output,
        frozen=arguments.frozen,
        since=since,
        trial=arguments.trial,
        day=arguments.on,
    )


def _report(build: Build) -> int:
    project, deck, target, problems, basis = build
    if has_errors(problems):
        printing.print_diagnostics(problems, project.root)
        print(f"{printing.tally(problems)}; no package was written", file=sys.stderr)
        return 1

    line_of = build.lines_after_pinning()
    moved = (one._replace(span=one.span._replace(line=line_of(*one.span[:2]))) for one in problems)
    printing.print_diagnostics(moved, project.root)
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
