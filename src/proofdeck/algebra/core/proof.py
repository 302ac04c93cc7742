"""A proof is a list of steps, each with the conditions on which it rests."""

from collections.abc import Sequence
from typing import NamedTuple

from proofdeck.algebra.core.terms import Term


class Obligation(NamedTuple):
    text: str  # such as "the series converges"
    is_met: bool


class ProofStep(NamedTuple):
    text: str  # words, with TeX between dollars
    claim: Term | None = None  # what it asserts, where that can be evaluated
    obligations: tuple[Obligation, ...] = ()


Proof = Sequence[ProofStep]


def is_complete(proof: Proof) -> bool:
    """The one test that grants `proved`."""
    return bool(proof) and all(duty.is_met for step in proof for duty in step.obligations)


def in_words(proof: Proof) -> tuple[str, ...]:
    duties = (f"For these values, {duty.text}." for step in proof for duty in step.obligations)
    return tuple(dict.fromkeys((*duties, *(f"{step.text}." for step in proof))))
