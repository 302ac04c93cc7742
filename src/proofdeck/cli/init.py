"""proofdeck init"""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put the project")
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--name", help="the deck's name in Anki (default: the folder's name)")
    text = "give a project the GitHub workflow of this proofdeck, and have it install this one"
    purpose.add_argument("--upgrade", action="store_true", help=text)


def run(args: argparse.Namespace) -> int:
    from proofdeck.starter import create_project, upgrade_project

    if args.upgrade:
        changed = upgrade_project(args.folder)
        print("Changed, to be committed:" if changed else "It is up to date.", *changed, sep="\n  ")
        return 0
    written, kept = create_project(args.folder, args.name)
    folder = shlex.quote(args.folder.as_posix())
    print(f"Started a deck in {args.folder}:", *written, sep="\n  ")
    if kept:
        print("Left as they were:", *kept, sep="\n  ")
    print(
        "Next:",
        f"proofdeck preview {folder}    to see the cards as you edit them",
        f"proofdeck build {folder}      to write the package for Anki",
        sep="\n  ",
    )
    if "requirements.txt" in kept:
        print(f"For GitHub to build it, `proofdeck init {folder} --upgrade` adds to that list.")
    return 0
