"""Readies a process that stays, and answers over its standard streams."""

import gc
import os
from functools import cache
from typing import BinaryIO

from proofdeck.config import Config

# Between them they need all that the reader and the checker load on first use.
_CARDS = r"""
## Differentiate *this*: $x^2 \sin x$
$2x \sin x + x^2 \cos x$

## $\int_0^1 \frac{x}{x + 1} \, dx = ?$
$\frac{1}{2}$, as $\alpah$

## Solve $x^2 = 4$
$x = \pm 2$

## What is the kinetic energy of 2 kg at 3 m/s?
$9\,\mathrm{J}$
"""


def private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, put out of the reach of `print`, workers and figure scripts."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


@cache
def warm_up() -> None:
    """Loads what each forked worker would otherwise load for itself."""
    from proofdeck.checking.jobs import preload
    from proofdeck.checking.verdicts import job_of
    from proofdeck.checking.work import work_on
    from proofdeck.notes.compiling import compile_outline, outline_of

    preload()
    compiled = compile_outline(
        outline_of(_CARDS.encode(), "a.md", Config("a", "A", None, {})), False
    )
    work_on([job_of(card, "") for _, card in compiled.formulas])
    gc.freeze()
