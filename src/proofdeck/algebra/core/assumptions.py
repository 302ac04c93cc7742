"""A guess about what a formula means, with the other readings that a reader might have."""

from enum import Enum, Flag, auto
from typing import NamedTuple

from proofdeck.algebra.core.results import Line


class Reading(Enum):
    """A convention that no `let` or `given` line can state."""

    DEGREES = auto()
    BINOMIALS = auto()  # a column of two is a binomial coefficient
    EINSTEIN = auto()  # a repeated index is summed over
    WIDE_SUMS = auto()  # a sum reaches past + and −
    LEXICAL = auto()  # a parameter does not reach into other functions
    NUMERATOR_LAYOUT = auto()
    ENTRYWISE = auto()  # an unknown function of a vector is a vector
    CONSTANT_VECTORS = auto()  # only what is declared a function is a field
    FROBENIUS = auto()  # ‖A‖₂ is taken entry by entry
    CONVERGENT = auto()  # it is claimed only where its series and integrals converge
    ADJOINT = auto()  # a dagger is the conjugate transpose, not the pseudoinverse
    OTHER_KERNEL = auto()  # a z-transform is one-sided, and 2π comes or goes in a Fourier one
    ANGULAR_UNITARY = auto()  # the Fourier transform has 1/√(2π)


class Guards(Flag):
    """The verdicts that stand only if the rival reading does not overturn them."""

    PROOF = auto()
    REFUTATION = auto()
    UNTRIED = auto()  # the rival is so likely that no refutation stands, whatever it gives
    LENIENT_REFUTATION = auto()  # on a card that declares nothing


class Rival(NamedTuple):
    text: str  # completes "it holds if …"
    guards: Guards
    lines: tuple[Line, ...] = ()
    reading: Reading | None = None


class Assumption(NamedTuple):
    name: str  # of the convention
    text: str  # words, with TeX between dollars; empty if it is too usual to mention
    rivals: tuple[Rival, ...] = ()
    lines: tuple[Line, ...] = ()  # that state it outright
