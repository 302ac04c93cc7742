"""proofdeck lsp"""

import argparse
from importlib.util import find_spec

from proofdeck.cli import options
from proofdeck.diagnostics import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_allow_scripts(parser)
    # Some editors add this to every server's command.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    if not find_spec("pygls"):
        hint = 'install the extra `proofdeck[lsp]`, as with `pip install ".[lsp]"` in a clone'
        raise UsageError(f"the language server needs pygls; {hint}")
    from proofdeck.lsp.server import serve

    serve(arguments.allow_scripts)
    return 0
