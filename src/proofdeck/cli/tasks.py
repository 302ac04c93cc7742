"""proofdeck tasks"""

import argparse

from proofdeck.algebra.library.tasks import tasks
from proofdeck.diagnostics import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "list only the tasks with these words in their name or description"
    parser.add_argument("words", nargs="*", metavar="WORD", help=text)


def run(args: argparse.Namespace) -> int:
    text = " ".join(args.words).lower()
    found = [task for task in tasks().values() if text in f"{task.name} {task.about}".lower()]
    if not found:
        raise UsageError(f"no task is about `{text}`; `proofdeck tasks` lists them all")
    print(*(f"  {task.name:<26} {task.about}" for task in found), sep="\n")
    print("\nName one in a card's `check` block, as in `asks derivative`.")
    return 0
