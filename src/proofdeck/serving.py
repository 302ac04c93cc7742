"""The process behind `api`: answers pickled calls on its standard input until that closes."""

import gc
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from proofdeck import operations
from proofdeck.diagnostics import InputError, UsageError
from proofdeck.report import Report, report_of
from proofdeck.warming import private_streams, warm_up


def _world_at(allow_scripts: bool) -> operations.WorldAt:
    return partial(operations.quiet_world, allow_scripts=allow_scripts)


def _check(path: str, allow_scripts: bool) -> Report:
    _, deck, problems = operations.check_paths([Path(path)], _world_at(allow_scripts))
    return report_of(deck, problems)


def _check_text(data: bytes, project: str | None, allow_scripts: bool) -> Report:
    place = None if project is None else Path(project).resolve()
    if place and not place.exists():
        raise UsageError(f"{project} does not exist")
    _, deck, problems = operations.check_text(data, "<text>", place, _world_at(allow_scripts))
    return report_of(deck, problems)


def _build(path: str, output: str | None, allow_scripts: bool, frozen: bool) -> Report:
    try:
        build = operations.build_paths(
            [Path(path)], _world_at(allow_scripts), output, frozen=frozen
        )
    except InputError as error:
        return report_of(None, error.diagnostics)
    report = report_of(build.deck, build.problems)
    if not report.ok:
        return report
    line_of = build.lines_after_pinning()
    moved: dict[str, Any] = {
        name: [replace(one, line=line_of(one.path, one.line)) for one in vars(report)[name]]
        for name in ("diagnostics", "answers", "claims")
    }
    return replace(report, package=build.target, **moved)


_CALLS: dict[str, Callable[..., Report]] = {
    "check": _check,
    "check_text": _check_text,
    "build": _build,
}


def serve() -> None:
    gc.set_threshold(200_000, 20, 100)  # as for the command line
    calls, results = private_streams()
    with suppress(EOFError):
        while True:
            folder, environment, name, arguments = pickle.load(calls)
            os.environ.clear()
            os.environ.update(environment)
            result: Report | Exception
            try:
                if "proofdeck.checking.work" in sys.modules:  # this caller checks again and again
                    warm_up()
                with chdir(folder):
                    result = _CALLS[name](*arguments)
            except (UsageError, OSError) as error:
                result = error
            except Exception:
                result = RuntimeError(f"proofdeck failed:\n{traceback.format_exc()}")
            pickle.dump(result, results)
            results.flush()


if __name__ == "__main__":
    serve()
