"""proofdeck addon"""

import argparse
from pathlib import Path

from proofdeck.addon.packing import write_addon
from proofdeck.cli import printing
from proofdeck.diagnostics import UsageError
from proofdeck.files import replacing

_NAME = "proofdeck.ankiaddon"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = f"where to write it (default: {_NAME})"
    parser.add_argument("-o", "--output", default=_NAME, metavar="FILE", help=text)


def run(arguments: argparse.Namespace) -> int:
    target = Path(arguments.output).absolute()
    if target.is_dir() or arguments.output.endswith("/"):
        target /= _NAME
    if target.exists() and target.suffix != Path(_NAME).suffix:
        raise UsageError(f"{arguments.output} is no name for an add-on; end it in .ankiaddon")
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as file:
        write_addon(file)
    print(f"Wrote {printing.shown_path(target)}.")
    print("In desktop Anki, choose Tools → Add-ons → Install from file, and then restart Anki.")
    return 0
