"""Chooses the command, and turns what goes wrong into a message and an exit status."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from proofdeck import __version__
from proofdeck.diagnostics import InputError, UsageError

_COMMANDS = {
    "build": ("build", "check and render the cards, and write the Anki package"),
    "check": ("check", "run the same checks, and write nothing"),
    "preview": ("preview", "see the cards in a browser as you edit them"),
    "lsp": ("lsp", "serve an editor, on standard input and output"),
    "diff": ("diff", "say what changes for a learner between two versions"),
    "print": ("sheet", "write a revision sheet or a worksheet to print"),
    "definitions": ("definitions", "list the standard definitions that cards are compared with"),
    "tasks": ("tasks", "list what a question can ask, for an `asks` line"),
    "addon": ("addon", "write the add-on that merges updates into desktop Anki"),
    "sync": ("sync", "merge a package into a collection that Anki does not have open"),
    "pull": ("pull", "write the edits that you made in Anki into the Markdown"),
    "import": ("importing", "turn an existing deck into a project"),
    "init": ("init", "start a project with example cards"),
}


def main(argv: Sequence[str] | None = None) -> int:
    _open_closed_streams()
    _use_utf8()
    # A large deck is millions of small values and no cycles, which the collector only slows.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)  # which spares Python a last search for them
    try:
        arguments = _parse(list(sys.argv[1:] if argv is None else argv))
        status: int = arguments.run(arguments)
        print(end="", flush=True)  # while a failure can still be reported
        return status
    except InputError as error:
        from proofdeck.cli.printing import print_diagnostics

        print_diagnostics(error.diagnostics, error.root)
        return 1
    except UsageError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        place = error.filename2 or error.filename
        return _fail(f"{place}: {error.strerror}" if place else error.strerror or str(error), 1)
    except MemoryError:
        return _fail("there is not enough memory", 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="proofdeck",
        description="Builds Anki decks from Markdown and LaTeX, and checks their formulas.",
        epilog="Exit status: 0 fine, 1 the input has errors, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"proofdeck {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if words[:1] == [name]:
            module = import_module(f"proofdeck.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)


def _open_closed_streams() -> None:
    """Python leaves None for a stream that the caller has closed, as with `>&-`."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115


def _use_utf8() -> None:
    if sys.getfilesystemencoding() == "ascii":  # the C locale, in which `é.md` has no name
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _fail(message: str, status: int) -> int:
    print(f"proofdeck: {message}", file=sys.stderr)
    return status
