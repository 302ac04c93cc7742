"""Tries a formula for which nothing is declared, and says only what it is sure of."""

from proofdeck.algebra.judging import judge
from proofdeck.algebra.rulings import Ruling


def survey(tex: str) -> Ruling | None:
    ruling = judge(tex, ())
    return ruling if ruling.verdict == "proved" else None
