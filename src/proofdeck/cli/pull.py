"""proofdeck pull"""

import argparse
import difflib
from pathlib import Path

from proofdeck.apkg.reading import open_notes
from proofdeck.cli import options, printing
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import UsageError, counted, has_errors
from proofdeck.project import open_project
from proofdeck.publishing import write_sources
from proofdeck.pulling.pulling import plan_pull


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "a package that Anki exported, or a profile's collection.anki2"
    parser.add_argument("source", type=Path, metavar="SOURCE", help=text)
    options.add_path(parser)
    text = "say what would change, and change nothing"
    parser.add_argument("--dry-run", action="store_true", help=text)
    options.add_allow_scripts(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.source.is_file():
        raise UsageError(f"{arguments.source} is not a file")
    project = open_project(arguments.path)
    if not project.has_config:
        raise UsageError(f"these cards have no {CONFIG_FILE}, so no note in Anki came from them")
    world = printing.make_world(project.root, arguments.allow_scripts)
    with open_notes(arguments.source) as (notes, read_media):
        pull = plan_pull(notes, read_media, project, world)
    # While their lines are still those of the files.
    printing.print_diagnostics(pull.problems, project.root)
    if not arguments.dry_run:
        write_sources(pull.files, pull.digests, project.root)
    for note, before, after in pull.edits:
        _, _, *lines = difflib.unified_diff(before.split("\n"), after.split("\n"), n=0)
        place = f"{printing.shown_path(project.root / note.path)}:{note.line}: {note.id}"
        shown = [place, *(f"  {line}" for line in lines if not line.startswith("@@"))]
        print(printing.inert("\n".join(shown)))
    cards = counted(len(pull.edits), "card")
    if arguments.dry_run or not pull.edits:
        print(f"{cards} to pull; nothing was changed.")
    else:
        print(f"Pulled {cards}. `proofdeck build` checks their mathematics.")
    return int(has_errors(pull.problems))
