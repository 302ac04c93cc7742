"""Prints the tables of docs/performance.md. Times are medians, in seconds."""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

import editing
import features
import peers
import shapes

REPOSITORY = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["peers", "shapes", "features", "editing", "course"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1_000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--scale", type=float, default=1, help="of the shapes, features and editing"
    )
    text = (
        "give the peers and the editor this project's cards, repeated, in place of the seeded ones"
    )
    parser.add_argument("--cards", type=Path, metavar="FOLDER", help=text)
    parser.add_argument("--md2anki-python", default="python3.12", metavar="PROGRAM")
    options = parser.parse_args()
    compileall.compile_dir(REPOSITORY / "src", quiet=1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["PROOFDECK_CACHE_DIR"] = str(scratch / "cache")
        if options.only in (None, "peers"):
            peers.compare(
                scratch, options.sizes, options.runs, options.md2anki_python, options.cards
            )
        if options.only in (None, "shapes"):
            shapes.time_shapes(scratch, options.scale)
        if options.only in (None, "features"):
            features.time_features(scratch, options.scale)
        if options.only in (None, "editing"):
            editing.time_editing(scratch, options.scale, options.cards)
        if options.only in (None, "course"):
            shapes.time_course(scratch, REPOSITORY, options.runs)


if __name__ == "__main__":
    main()
