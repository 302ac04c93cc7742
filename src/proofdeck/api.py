"""The functions that `import proofdeck` offers.

They work in a Python process of their own. Workers started from the caller's would run its script
again, or copy the locks of its threads, and the checker's state is not for two threads at once.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from typing import Any

from proofdeck.diagnostics import UsageError
from proofdeck.report import Answer, Claim, Diagnostic, Report

__all__ = ["Answer", "Claim", "Diagnostic", "Report", "UsageError", "build", "check", "check_text"]

AnyPath = str | os.PathLike[str]

# Kept, since loading the checker takes longer than using it. A fork must not use its parent's.
_idle: dict[int, list[subprocess.Popen[bytes]]] = defaultdict(list)


def check(path: AnyPath, *, allow_scripts: bool = False) -> Report:
    """Checks a project, or a folder or file of cards, and writes nothing into it.

    Figure scripts run only with `allow_scripts`. Raises UsageError if `path` is none of these.
    """
    return _call("check", os.fspath(path), allow_scripts)


def check_text(
    markdown: str, *, project: AnyPath | None = None, allow_scripts: bool = False
) -> Report:
    """Checks cards that are in no file. Their path in the report is `<text>`.

    With `project`, they have its settings, macros and definitions, and its root as their folder.
    """
    data = str.encode(markdown, "utf-8", "surrogatepass")
    return _call("check_text", data, project and os.fspath(project), allow_scripts)


def build(
    path: AnyPath,
    output: AnyPath | None = None,
    *,
    allow_scripts: bool = False,
    frozen: bool = False,
) -> Report:
    """Writes the package, to `output` or into `dist/`, unless the cards have an error.

    It also writes missing ids and a missing deck.toml; with `frozen`, those are errors.
    Raises UsageError for an unusable `path` or `output`, and OSError if writing fails.
    """
    return _call("build", os.fspath(path), output and os.fspath(output), allow_scripts, frozen)


def _call(name: str, *arguments: Any) -> Report:
    request = pickle.dumps((os.getcwd(), dict(os.environ), name, arguments))  # noqa: PTH109
    process = _take_process()
    assert process.stdin and process.stdout
    try:
        process.stdin.write(request)
        process.stdin.flush()
        result: Report | Exception = pickle.load(process.stdout)
    except BaseException as error:
        _stop(process)
        if isinstance(error, EOFError | BrokenPipeError):
            raise RuntimeError(f"proofdeck's process ended with {process.returncode}") from None
        raise
    _idle[os.getpid()].append(process)
    if isinstance(result, Exception):
        raise result
    return result


def _take_process() -> subprocess.Popen[bytes]:
    try:
        while (process := _idle[os.getpid()].pop()).poll() is not None:
            _stop(process)
    except IndexError:
        return subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "proofdeck.serving"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # It finds proofdeck wherever the caller did, but no module in the current folder.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
            start_new_session=True,  # the caller decides what Ctrl-C means
        )
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()


@atexit.register
def _stop_idle() -> None:
    for process in _idle.pop(os.getpid(), ()):
        _stop(process)
