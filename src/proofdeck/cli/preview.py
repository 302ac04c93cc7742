"""proofdeck preview"""

import argparse
import os
from contextlib import suppress
from datetime import date
from pathlib import Path

from proofdeck.cli import options
from proofdeck.diagnostics import Diagnostic, InputError, UsageError, counted, has_errors

_USUAL_PORTS = range(8770, 8790)  # clear of 8765, which the AnkiConnect add-on uses


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--port",
        type=_port,
        metavar="N",
        help=f"the port to listen on (default: the first free one from {_USUAL_PORTS[0]})",
    )
    where.add_argument(
        "--export", type=Path, metavar="DIR", help="write a site for students instead of serving"
    )
    text = "export the authors' view instead, with drafts, sources and every verdict"
    parser.add_argument("--review", action="store_true", help=text)
    options.add_day(parser)
    parser.add_argument("--open", action="store_true", help="open the preview in the browser")
    options.add_allow_scripts(parser)


def run(args: argparse.Namespace) -> int:
    if args.on and (args.review or not args.export):
        raise UsageError("--on is for the students' site; the authors' view shows every card")
    if args.export:
        return _export(args)
    with suppress(KeyboardInterrupt):  # the ordinary way to stop
        _serve(args)
    return 0


def _export(args: argparse.Namespace) -> int:
    from proofdeck.cli.printing import make_world, print_diagnostics
    from proofdeck.pipeline import compile_deck, released
    from proofdeck.project import open_project
    from proofdeck.review.preview.exporting import export
    from proofdeck.review.preview.site import SiteMaker

    if args.export.exists() and not args.export.is_dir():
        raise UsageError(f"{args.export} is a file; --export needs a folder")
    project = open_project(args.path)
    deck = compile_deck(project, make_world(project.root, args.allow_scripts))
    deck = deck if args.review else released(deck, args.on or date.today())
    print_diagnostics(deck.diagnostics, project.root)
    export(SiteMaker(project.root, live=False, for_author=args.review).make(deck), args.export)
    page = args.export / "index.html"
    failed = has_errors(deck.diagnostics)
    print(f"Wrote the site{' in spite of these errors' if failed else ''}: {page}")
    if deck.withheld:
        print(f"Left out: {counted(len(deck.withheld), 'note')} that students are not to see yet.")
    if args.open:
        _open_in_browser(page.resolve().as_uri())
    return int(failed)


def _serve(args: argparse.Namespace) -> None:
    from proofdeck.cli.printing import make_world, print_diagnostics
    from proofdeck.model import Deck
    from proofdeck.project import find_root, open_project
    from proofdeck.review.preview.live import keep_current
    from proofdeck.review.preview.server import serving

    try:
        project = open_project(args.path)
        root, path = project.root, project.root / project.scope
    except InputError:  # in deck.toml: the page shows it until it is mended
        path = Path(os.path.realpath(args.path or "."))
        root = find_root(path) or path
    printed: list[Diagnostic] | None = None

    def report(deck: Deck) -> None:
        nonlocal printed
        if deck.diagnostics != printed:
            print_diagnostics(deck.diagnostics, root)
        if printed is None:
            print(f"Previewing {deck.name} at {preview.url} (Ctrl-C stops it)", flush=True)
            if args.open:
                _open_in_browser(preview.url)
        elif has_errors(printed) and not has_errors(deck.diagnostics):
            print("No errors now.", flush=True)
        printed = deck.diagnostics

    with serving(_USUAL_PORTS if args.port is None else [args.port]) as preview:
        keep_current(preview, path, make_world(root, args.allow_scripts), report)


def _open_in_browser(url: str) -> None:
    import webbrowser

    webbrowser.open(url)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 (any free one) to 65535")
    return int(text)
