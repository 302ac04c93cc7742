"""What a worker is given, and what it gives back."""

from typing import NamedTuple

from proofdeck.algebra.cards.card import Ruling, Standing
from proofdeck.algebra.core.results import Line


class Job(NamedTuple):
    """A card without its places, so that moving it is free. With no words, its lines alone."""

    lines: tuple[Line, ...]  # `let` and `given`
    texs: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    exceptions: tuple[tuple[str, str], ...] = ()  # the keyword and formula of `wrong` and `ignore`
    ties: tuple[Line, ...] = ()  # `asks`, `answer` and `is`
    is_strict: bool = False
    is_skipped: bool = False
    is_derivation: bool = False
    marked: tuple[bool, ...] = ()
    library: str = ""


class Finding(NamedTuple):
    """The ruling on one formula. A number or a phrase in prose is formula -1."""

    formula: int
    ruling: Ruling
    cause: tuple[int, int]  # the formula that holds it, and the offset there
    exception: int = -1  # the line that names it
    tex: str = ""  # as the card shows it


class Outcome(NamedTuple):
    standing: Standing
    findings: tuple[Finding, ...] = ()
    used: tuple[int, ...] = ()  # the exceptions that name a formula


class Stop(NamedTuple):
    """A worker never finished the job, so there is no verdict at all."""

    cause: str
