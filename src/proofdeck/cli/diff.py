"""proofdeck diff"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from proofdeck.cli import options

_SIDE = "a git revision, a folder or an .apkg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=_SIDE)
    parser.add_argument(
        "new", metavar="NEW", nargs="?", help="the same (default: the working tree)"
    )
    parser.add_argument("--format", choices=("text", "json", "markdown", "html"), default="text")
    options.add_allow_scripts(parser)


def run(args: argparse.Namespace) -> int:
    from proofdeck.cli.printing import inert, make_world, print_diagnostics
    from proofdeck.review.diff.changes import compare
    from proofdeck.review.diff.report import make_report
    from proofdeck.review.diff.sides import open_sides

    render = import_module(f"proofdeck.review.diff.as_{args.format}").render
    sides = open_sides(args.old, args.new, lambda root: make_world(root, args.allow_scripts))
    with sides as (old, new):
        # The old side's errors are past mending, so the report only counts them.
        in_place = args.new is None or Path(args.new).exists()  # not a revision's passing copy
        errors = [error.diagnostic for error in new.errors]
        print_diagnostics(errors, new.root if in_place else None)
        report = render(make_report(compare(old, new)))
    sys.stdout.write(inert(report) if args.format in ("text", "markdown") else report)
    return 1 if new.errors else 0
