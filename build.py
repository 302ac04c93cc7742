"""Builds the course deck into dist/. Options are those of `proofdeck build`."""

import sys
from pathlib import Path

try:
    from proofdeck.cli.main import main
except ModuleNotFoundError:
    sys.exit(
        "proofdeck is not installed for this Python: run `make deck`, or `pip install .` first"
    )

if __name__ == "__main__":
    sys.exit(main(["build", str(Path(__file__).parent), "--allow-scripts", *sys.argv[1:]]))
