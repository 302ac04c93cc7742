"""One step of a claim with all that it rests on, ready to be refuted or proved."""

from collections.abc import Callable
from typing import NamedTuple

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import Shape, Term

INTEGER_DOMAINS = ("integer", "natural", "count", "index")
HIDDEN = "\0"  # starts the name of a variable that a counterexample need not show


class Variable(NamedTuple):
    """A free symbol: a number, a matrix, or a family of either, or an unknown function."""

    domain: str = "real"  # of each entry
    shape: Shape = ()
    properties: frozenset[str] = frozenset()  # of a matrix, or "distinct" for a family
    lengths: tuple[Term | None, ...] = ()  # for each index of a family; None if it has no end
    choices: tuple[Term, ...] = ()  # the only values that it takes, or an index's last value
    declared: bool = False


class Goal(NamedTuple):
    claim: Term  # a comparison, or several joined by "and" or "or"
    premises: tuple[Term, ...]
    variables: dict[str, Variable]
    is_complex: bool  # whether roots and logarithms of negative numbers have values
    shown: tuple[tuple[str, Term], ...] = ()  # quantities that describe a point, by name
    may_diverge: bool = False  # whether it is claimed only where its series and integrals converge
    has_decimals: bool = False  # whether the card writes its numbers so
    readable: Callable[[Term], Term] = lambda term: term  # puts E and P back, for a reader


class Elaborated(NamedTuple):
    goal: Goal
    doubt: Unreadable | None = None  # why a counterexample would settle nothing
    special_case: Unreadable | None = None  # why the lack of one would settle nothing
    remark: str = ""  # what a reader of a counterexample should know
    to_prove: Goal | None = None  # the same claim, if another form of it suits the prover
    is_screening: bool = False
    assumptions: tuple[str, ...] = ()  # that only elaboration could tell
    opening: tuple[str, ...] = ()  # the steps that led from the formula to the goal
