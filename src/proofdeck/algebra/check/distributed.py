"""Judges `X \\sim …`, that something has a named distribution."""

from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tree import Syntax


def judge_distribution(context: Context, pair: Chain, neighbours: list[Syntax]) -> Result | None:
    """None if the right side names no distribution."""
    heads = [token.text for token in pair.sides[1][:1]]
    return Result("skipped", r"`\sim` is not judged") if set(heads) & set(NAMES) else None
