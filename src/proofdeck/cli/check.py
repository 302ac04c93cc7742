"""proofdeck check"""

import argparse
import sys

from proofdeck.cli import options, printing, reports
from proofdeck.diagnostics import InputError, has_errors
from proofdeck.notes import lints
from proofdeck.pipeline import compile_deck, in_source_order
from proofdeck.project import open_project
from proofdeck.publishing import frozen_faults


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    text = "json is a report for programs; github annotates a pull request's lines"
    parser.add_argument("--format", choices=["text", "json", "github"], default="text", help=text)
    options.add_frozen(parser)
    options.add_allow_scripts(parser)
    text = "also try the equations of unchecked files, and warn of those that look false"
    parser.add_argument("--survey", action="store_true", help=text)


def run(arguments: argparse.Namespace) -> int:
    try:
        project = open_project(*arguments.paths)
    except InputError as error:
        deck, root, problems = None, error.root, list(error.diagnostics)
    else:
        root = project.root
        world = printing.make_world(root, arguments.allow_scripts)
        deck = compile_deck(project, world, survey=arguments.survey)
        problems = (
            deck.diagnostics + lints.duplicate_questions(deck) + lints.unused_media(deck, project)
        )
        problems += frozen_faults(project, deck) if arguments.frozen else []
        problems = in_source_order(problems, project)

    if arguments.format == "json":
        print(reports.json_report(deck, problems))
        return int(has_errors(problems))
    if arguments.format == "github":
        sys.stdout.writelines(reports.annotations(problems, root))
    else:
        printing.print_diagnostics(problems, root)
    if deck:
        if arguments.format == "text":
            sys.stdout.writelines(f"{line}\n" for line in printing.unverified(deck, project.root))
        print(*printing.deck_summary(deck), sep="\n")
    print(printing.tally(problems) or "No problems found.")
    return int(has_errors(problems))
