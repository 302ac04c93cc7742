"""Imported once by the process that each check is forked from."""

from proofdeck.lsp import fixes  # noqa: F401
from proofdeck.warming import warm_up

warm_up()
