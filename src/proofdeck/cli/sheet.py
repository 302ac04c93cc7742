"""proofdeck print"""

import argparse
import secrets
from datetime import date
from pathlib import Path

from proofdeck.cli import options
from proofdeck.diagnostics import UsageError, counted, has_errors
from proofdeck.kinds import Kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    text = "the page to write, which works offline; print it from a browser"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html", help=text)
    text = "write a worksheet: the questions with room to work, and FILE.answers.html beside it"
    parser.add_argument("--questions", action="store_true", help=text)
    text = "only the cards with this tag; repeat it for several"
    parser.add_argument("--tag", action="append", default=[], help=text)
    kinds = [*map(str, Kind), "drill"]
    text = f"only the cards of this kind ({', '.join(kinds)}); repeat it for several"
    parser.add_argument(
        "--kind", action="append", default=[], choices=kinds, metavar="KIND", help=text
    )
    text = "any word; the same one gives drills the same numbers (default: new ones each time)"
    parser.add_argument("--seed", help=text)
    options.add_day(parser)
    options.add_allow_scripts(parser)


def run(args: argparse.Namespace) -> int:
    from proofdeck.cli.printing import inert, make_world, print_diagnostics, tally
    from proofdeck.files import replacing
    from proofdeck.pipeline import compile_deck, released
    from proofdeck.project import open_project
    from proofdeck.review.sheet import Sheet, chosen, giveaways, render_sheet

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
    deck = deck._replace(notes=chosen(deck.notes, args.tag, args.kind))
    has_drills = any(note.variants for note in deck.notes)
    files: dict[Sheet, Path] = {"revision sheet": args.output}
    if args.questions:
        answers = args.output.with_suffix(f".answers{args.output.suffix}")
        files = {"worksheet": args.output, "answers": answers}
    args.output.parent.mkdir(parents=True, exist_ok=True)
    for sheet, path in files.items():
        with replacing(path) as file:
            file.write(render_sheet(deck, sheet, seed * has_drills).encode())
        print(f"Wrote the {sheet} of {counted(len(deck.notes), 'note')}: {path}")
    for shows, hidden in giveaways(deck.notes) if args.questions else ():
        ids = f"{deck.notes[shows - 1].id}, {deck.notes[hidden - 1].id}"
        print(f"Question {shows} shows a formula from the answer to {hidden} ({inert(ids)})")
    if has_drills:
        print(f"To get the same drill numbers again, add --seed {inert(seed)}")
    return 0
