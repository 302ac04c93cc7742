"""Builds the course deck into dist/. Options are those of `proofdeck build`."""

import sys
from pathlib import Path

from proofdeck.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["build", str(Path(__file__).parent), "--allow-scripts", *sys.argv[1:]]))
