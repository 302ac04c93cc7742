"""Finds the id that a deck had, when its deck.toml has lost it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from proofdeck.config import CONFIG_FILE, read_config
from proofdeck.diagnostics import InputError

ROLL = ".proofdeck/cards.json"  # which a build writes
_COMMITS = 50  # that are searched


def earlier_id(root: Path) -> str:
    """Empty if there is no trace of one."""
    return next(filter(None, _traces(root)), "")


def _traces(root: Path) -> Iterator[str]:
    from proofdeck import git
    from proofdeck.merge.package import Refusal, read_package

    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        yield str(json.loads((root / ROLL).read_bytes())["deck_id"])
    commits = git.run(root, "rev-list", f"--max-count={_COMMITS}", "HEAD", "--", CONFIG_FILE)
    for commit in (commits or b"").decode().split():
        with suppress(InputError):
            yield read_config(
                git.run(root, "cat-file", "blob", f"{commit}:./{CONFIG_FILE}") or b""
            ).id
    for file in sorted(root.glob("dist/*.apkg")):
        with suppress(OSError, Refusal):
            package = read_package(file.read_bytes())
            yield "" if package.id.endswith(")") else package.id  # not a trial's
