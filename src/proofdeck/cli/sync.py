"""proofdeck sync"""

import argparse
import html
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from proofdeck.cli import options, printing
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.merge.package import Package, Refusal

if TYPE_CHECKING:
    from anki.collection import Collection

    from proofdeck.merge.plan import Plan

_FORMULAS_SHOWN = 3  # of a field: a drill has them in every variant


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("package", type=Path, metavar="PACKAGE", help="one that proofdeck built")
    text = "collection.anki2, in the folder of the Anki profile"
    parser.add_argument("--collection", type=Path, metavar="FILE", required=True, help=text)
    text = "say what would change, and change nothing"
    parser.add_argument("--dry-run", action="store_true", help=text)
    text = "apply an older release, or what looks like another deck under the same id"
    parser.add_argument("--force", action="store_true", help=text)
    text = "bring back the notes that were deleted from the collection"
    parser.add_argument("--restore-deleted", action="store_true", help=text)


def run(arguments: argparse.Namespace) -> int:
    file: Path = arguments.collection
    # Anki would start a new collection, or fail to find the media folder.
    if not file.is_file() or file.suffix != ".anki2":
        raise UsageError(f"{file} is no Anki collection; name a profile's collection.anki2")
    if not find_spec("anki"):
        hint = "install proofdeck with the extra `sync`, or run `pip install anki`"
        raise UsageError(f"this command needs Anki's library; {hint}")
    package = options.read_own_package(arguments.package)

    from anki.collection import Collection
    from anki.errors import BackendError, DBError

    try:
        with closing(Collection(str(file.absolute()))) as collection:
            return _merge(collection, package, arguments)
    except (Refusal, BackendError) as error:
        hint = "close Anki, or use the add-on (`proofdeck addon`)" * isinstance(error, DBError)
        message = f"nothing was changed: {error}"
        raise InputError(Diagnostic("collection", Span(str(file)), message, hint)) from None


def _merge(collection: "Collection", package: Package, arguments: argparse.Namespace) -> int:
    from proofdeck.merge import summary
    from proofdeck.merge.applying import apply_plan, back_up
    from proofdeck.merge.planning import plan_merge

    plan = plan_merge(collection, package, arguments.restore_deleted)
    is_refused = bool(plan.doubts) and not arguments.force
    lines = _lines(plan)
    assert collection.db
    if not plan.changes_nothing and collection.db.scalar("SELECT ls FROM col"):  # its last sync
        print(summary.SYNC_REMINDER, file=sys.stderr)
        if not (arguments.dry_run or is_refused or _may_go_on()):
            return 1
    if arguments.dry_run or is_refused:
        lines[0] += " (nothing was changed; this is what would be)"
    elif not plan.changes_nothing:
        backups = back_up(collection)
        apply_plan(collection, plan)
        lines.append(f"The collection as it was is in {printing.shown_path(backups)}.")
    print(*map(printing.inert, lines), sep="\n")
    if is_refused:
        doubts = printing.inert(" ".join(plan.doubts))
        print(f"proofdeck: {doubts} To apply it all the same, add --force.", file=sys.stderr)
    return int(is_refused)


def _may_go_on() -> bool:
    """Only a person can be asked."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _lines(plan: "Plan") -> list[str]:
    from proofdeck.merge import summary

    changes = summary.changes(plan)
    lines = [f"{plan.package.name}: {', '.join(changes) or 'up to date'}"]
    for correction in plan.corrections:
        names = ", ".join(change.name for change in correction.changes)
        lines.append(f"  {correction.id}: {names}".rstrip(": "))
        for change in correction.changes:
            for before, after in change.formulas[:_FORMULAS_SHOWN]:
                lines += (
                    f"    {sign} {html.unescape(tex)}"
                    for sign, tex in (("-", before), ("+", after))
                    if tex
                )
    return lines + summary.remarks(plan)
