"""proofdeck print"""

import argparse
import secrets
from datetime import date
from pathlib import Path

from proofdeck.cli import options
from proofdeck.diagnostics import UsageError, counted, has_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    text = "the page to write, which works offline; print it from a browser"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html", help=text)
    text = "write a worksheet: the questions with room to work, and the answers at the end"
    parser.add_argument("--questions", action="store_true", help=text)
    text = "any word; the same one gives drills the same numbers (default: new ones each time)"
    parser.add_argument("--seed", help=text)
    options.add_day(parser)
    options.add_allow_scripts(parser)


def run(args: argparse.Namespace) -> int:
    from proofdeck.cli.printing import inert, make_world, print_diagnostics, tally
    from proofdeck.files import replacing
    from proofdeck.pipeline import compile_deck, released
    from proofdeck.project import open_project
    from proofdeck.review.sheet import render_sheet

    if args.output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{args.output} must end in .html; a browser can then print it as a PDF")
    project = open_project(*args.paths)
    seed = args.seed or secrets.token_hex(3)
    deck = compile_deck(project, make_world(project.root, args.allow_scripts), seed=seed)
    deck = released(deck, args.on or date.today())
    print_diagnostics(deck.diagnostics, project.root)
    if has_errors(deck.diagnostics):
        print(f"{tally(deck.diagnostics)}; nothing was written.")
        return 1
    args.output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(args.output) as file:
        file.write(render_sheet(deck, questions=args.questions).encode())
    sheet = "worksheet" if args.questions else "revision sheet"
    print(f"Wrote a {sheet} of {counted(len(deck.notes), 'note')}: {args.output}")
    if any(note.variants for note in deck.notes):
        print(f"To get the same drill numbers again, add --seed {inert(seed)}")
    return 0
