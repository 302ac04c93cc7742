"""proofdeck check"""

import argparse
import sys
from functools import partial
from pathlib import Path

from proofdeck import operations
from proofdeck.cli import options, printing, reports
from proofdeck.diagnostics import UsageError, has_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "; - is standard input")
    text = "json is a report for programs; github annotates a pull request's lines"
    parser.add_argument("--format", choices=["text", "json", "github"], default="text", help=text)
    options.add_frozen(parser)
    options.add_allow_scripts(parser)
    text = "also try the equations of unchecked files, and warn of those that look false"
    parser.add_argument("--survey", action="store_true", help=text)


def run(arguments: argparse.Namespace) -> int:
    world_at = partial(printing.make_world, allow_scripts=arguments.allow_scripts)
    asked = {"survey": arguments.survey, "frozen": arguments.frozen}
    piped = b""
    if Path("-") not in arguments.paths:
        root, deck, problems = operations.check_paths(arguments.paths, world_at, **asked)
    elif arguments.paths[1:] or not sys.stdin:
        raise UsageError("`-` needs cards on standard input, and no other path")
    else:
        piped, name = sys.stdin.buffer.read(), printing.STANDARD_INPUT
        root, deck, problems = operations.check_text(piped, name, Path.cwd(), world_at, **asked)

    if arguments.format == "json":
        from proofdeck.report import report_of

        print(report_of(deck, problems).to_json())
        return int(has_errors(problems))
    if arguments.format == "github":
        sys.stdout.writelines(reports.annotations(problems, root))
    else:
        printing.print_diagnostics(problems, root, piped)
    if deck and root:
        if arguments.format == "text":
            sys.stdout.writelines(f"{line}\n" for line in printing.unverified(deck, root))
        print(*printing.deck_summary(deck), sep="\n")
    print(printing.tally(problems) or "No problems found.")
    return int(has_errors(problems))
