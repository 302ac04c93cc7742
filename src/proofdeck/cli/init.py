"""proofdeck init"""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put the project")
    parser.add_argument("--name", help="the deck's name in Anki (default: the folder's name)")


def run(args: argparse.Namespace) -> int:
    from proofdeck.starter import create_project, install_requirement

    requirement = install_requirement()
    written, kept = create_project(args.folder, args.name, requirement)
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
    if not requirement or "requirements.txt" in kept:
        print("Before GitHub can build it, say in requirements.txt where to get proofdeck.")
    return 0
