"""proofdeck diff"""

import argparse
import sys
from datetime import date
from importlib import import_module
from pathlib import Path

from proofdeck.cli import options
from proofdeck.mediatypes import PACKAGE_SUFFIXES

_SIDE = "a git revision, a folder or an .apkg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=_SIDE)
    parser.add_argument(
        "new", metavar="NEW", nargs="?", help="the same (default: the working tree)"
    )
    parser.add_argument("--format", choices=("text", "json", "markdown", "html"), default="text")
    text = "in release notes, also show drafts and later releases, as all other diffs do"
    parser.add_argument("--review", action="store_true", help=text)
    text = "for release notes, the day on which OLD was released (default: that of its commit)"
    parser.add_argument("--released", type=options.day, metavar="DATE", help=text)
    options.add_allow_scripts(parser)


def run(args: argparse.Namespace) -> int:
    from proofdeck.cli.printing import inert, make_world, print_diagnostics
    from proofdeck.review.diff.changes import compare, holding_verified
    from proofdeck.review.diff.report import make_report
    from proofdeck.review.diff.sides import ReleaseDays, open_sides

    render = import_module(f"proofdeck.review.diff.as_{args.format}").render
    in_place = args.new is None or Path(args.new).exists()  # not a revision's passing copy
    is_release = not in_place or Path(args.new or "").suffix.lower() in PACKAGE_SUFFIXES
    is_notes = is_release and args.format == "markdown" and not args.review
    days = ReleaseDays(args.released, date.today()) if is_notes else None
    sides = open_sides(args.old, args.new, lambda root: make_world(root, args.allow_scripts), days)
    with sides as (old, new):
        # A release is past review, and its notes must not fail the job that publishes it.
        comparison = compare(old, new) if is_notes else holding_verified(compare(old, new))
        # The old side's errors are past mending, so the report only counts them.
        errors = [error.diagnostic for error in comparison.new.errors]
        print_diagnostics(errors, new.root if in_place else None)
        report = render(make_report(comparison))
    sys.stdout.write(inert(report) if args.format in ("text", "markdown") else report)
    return 1 if errors else 0
