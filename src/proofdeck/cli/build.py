"""proofdeck build"""

import argparse
import sys
import time
from pathlib import Path

from proofdeck.cli import options
from proofdeck.diagnostics import InputError, UsageError, has_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser)
    text = "where to write the package (default: dist/<name>.apkg)"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=text)
    options.add_frozen(parser)
    options.add_allow_scripts(parser)


def run(arguments: argparse.Namespace) -> int:
    from proofdeck import publishing
    from proofdeck.cli import printing
    from proofdeck.pipeline import compile_deck
    from proofdeck.project import open_project

    project, frozen = open_project(arguments.path), arguments.frozen
    target = _target(arguments.output, publishing.default_package(project), project.root)
    if not project.has_config:
        project = publishing.with_new_id(project)
    world = printing.make_world(project.root, arguments.allow_scripts)
    deck = compile_deck(project, world)
    problems = publishing.history_faults(project, frozen) + deck.diagnostics
    problems += publishing.frozen_faults(project, deck) if frozen else []
    printing.print_diagnostics(problems, project.root)
    if not has_errors(problems):
        try:
            late = publishing.publish(deck, project, world, target, frozen, int(time.time()))
        except InputError as error:
            late = list(error.diagnostics)
        printing.print_diagnostics(late, project.root)
        problems += late
    if has_errors(problems):
        print(f"{printing.tally(problems)}; no package was written", file=sys.stderr)
        return 1

    if not project.has_config:
        config = printing.shown_path(project.root / "deck.toml")
        print(f"Wrote {config}. Keep it: its id is part of every card's identity.")
    if deck.unpinned:
        files = {note.path for note in deck.unpinned}
        where = min(files) if len(files) == 1 else printing.counted(len(files), "file")
        ids = printing.counted(len(deck.unpinned), "id")
        print(f"Wrote {ids} into {where}. Keep each with its card, however the card changes.")
    print(*printing.deck_summary(deck), f"  package       {printing.shown_path(target)}", sep="\n")
    return 0


def _target(named: Path | None, default: Path, root: Path) -> Path:
    if named is None:
        if not default.resolve().is_relative_to(root):
            raise UsageError(f"{default} leads out of the project; name the package with -o")
        return default
    if named.is_dir():
        return named.absolute() / default.name
    # A slip such as `-o cards.md` must not replace a source.
    if named.suffix.lower() != ".apkg" and named.exists():
        raise UsageError(f"{named} is not a package, so it is not replaced; end the name in .apkg")
    return named.absolute()
