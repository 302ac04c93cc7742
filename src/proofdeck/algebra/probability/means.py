"""The terms that stand for chance until it is lowered.

All is said with the expectation. A density is the mean of a spike, which `pin` makes: for a
discrete variable that is an indicator, and for a continuous one Dirac's delta.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import ONE, TRUE, Op, Term, make
from proofdeck.algebra.probability.solving import factors_of, where

RANKED = "ranked"  # names the function of a member, k and n that is the k-th least of n


UNDECLARED = " as a random variable"  # ends the name of one that only a density shows


class Spike(Enum):
    """What a pin says of a variable that no line calls discrete or continuous."""

    DENSITY = "density"  # it may be either
    MASS = "mass"  # it is discrete, unless it is integrated over
    CONDITION = "condition"  # it makes no difference, since the pin is also in the denominator


def pin(variable: Term, value: Term, spike: Spike) -> Term:
    return make(Op.DENSITY, variable, value, name=spike.value)


def expect(body: Term, measure: str = "", parameters: Mapping[str, Term] | None = None) -> Term:
    """`measure` names a second distribution, such as q. It is taken at these parameters."""
    own = parameters or {}
    name = "\n".join((measure, *own))
    return make(Op.EXPECT, body, *own.values(), name=name, shape=body.shape)


def measure_of(mean: Term) -> str:
    return mean.name.partition("\n")[0]


def parameters_of(mean: Term) -> dict[str, Term]:
    return dict(zip(mean.name.split("\n")[1:], mean.args[1:], strict=True))


def observed(body: Term, value: Term, variable: Term) -> Term:
    """The random variable that is `body` when `variable` has that value."""
    return make(Op.OBSERVED, body, value, variable, shape=body.shape)


def random_in(*parts: Term) -> list[str]:
    return list(dict.fromkeys(p.name for p in terms.walk(*parts) if p.op == Op.RANDOM))


def loose_in(term: Term) -> list[str]:
    """The random variables that stand outside every expectation."""
    return random_in(
        terms.rewrite(term, lambda p: terms.zeros(p.shape) if p.op == Op.EXPECT else p)
    )


def with_values(term: Term, name: str, value: Term) -> Term:
    """With the value for a random variable, or its entries for the members of a sequence."""

    def rule(part: Term) -> Term:
        if (part.op, part.name) != (Op.RANDOM, name):
            return part
        return terms.entry(value, *part.args) if part.args else value

    return terms.rewrite(term, rule, frozenset({name}))


class Product(NamedTuple):
    """A term as its factors, the conditions under which it is not 0, and its pins."""

    factors: tuple[Term, ...]
    tests: tuple[Term, ...]
    pins: tuple[Term, ...]

    @staticmethod
    def of(term: Term) -> "Product":
        factors, tests, pins, waiting = [], list[Term](), [], factors_of(term)[::-1]
        while waiting:
            part = waiting.pop()
            if part.op == Op.CASES and part.args[3:] == (TRUE,) and terms.is_zero(part.args[2]):
                tests += terms.conjuncts(part.args[1])
                waiting += factors_of(part.args[0])[::-1]
            elif part.op == Op.DENSITY:
                pins.append(part)
            elif part is not ONE:
                factors.append(part)
        return Product(tuple(factors), tuple(dict.fromkeys(tests)), tuple(dict.fromkeys(pins)))

    def term(self) -> Term:
        return where(self.tests, terms.mul(*self.factors, *self.pins))

    def parted(self, name: str) -> tuple["Product", "Product"]:
        """What holds the name, and the rest."""
        inside, outside = (
            Product(*(tuple(p for p in parts if (name in p.free) == holds) for parts in self))
            for holds in (True, False)
        )
        return inside, outside

    def times(self, term: Term) -> Term:
        return self._replace(factors=(*self.factors, term)).term()
