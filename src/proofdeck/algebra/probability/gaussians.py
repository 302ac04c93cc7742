"""Quadratics in independent normal variables, which have a generating function in closed form."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import HALF, ONE, ZERO, Op, Term, entry, make, matmul, mul
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.means import with_values


class Moments(NamedTuple):
    """Those of a vector, or of a number as a vector of one entry."""

    mean: Term
    covariance: Term


class Quadratic(NamedTuple):
    """c + bᵀy + yᵀHy/2, for a normal y of mean 0 and covariance S."""

    constant: Term
    slope: Term
    curvature: Term
    spread: Term

    def covariance(self, elab: Elaborator, other: "Quadratic") -> Term:
        one, two = (matmul(q.curvature, self.spread) for q in (self, other))
        linear = matmul(matmul(terms.transpose(self.slope), self.spread), other.slope)
        return terms.add(mul(HALF, elab.shapes.trace(matmul(one, two), 0)), linear)

    def squared_generating(self, elab: Elaborator) -> Term:
        """E[exp(it)]², which unlike its root is analytic wherever it is defined."""
        rest = terms.sub(
            elab.shapes.identity(self.spread.rows), matmul(self.curvature, self.spread)
        )
        row = matmul(terms.transpose(self.slope), self.spread)
        exponent = (
            mul(terms.TWO, self.constant),
            matmul(matmul(row, terms.inverse(rest)), self.slope),
        )
        return terms.div(
            terms.function("exp", terms.add(*exponent)), elab.shapes.determinant(rest, 0)
        )


def as_quadratic(elab: Elaborator, term: Term, variables: Mapping[str, Moments]) -> Quadratic:
    """With all the variables stacked in one vector."""
    shapes, size, starts = elab.shapes, ZERO, {}
    for name, moments in variables.items():
        starts[name], size = size, terms.add(size, moments.mean.rows)

    def at(*places: Term) -> Term:
        """Its value one step from the mean along each of these places."""
        found = term
        for name, (mean, _) in variables.items():

            def moved(i: Term, j: Term, name: str = name, mean: Term = mean) -> Term:
                steps = (terms.delta(terms.add(starts[name], i), place) for place in places)
                return terms.add(entry(mean, i), *steps)

            found = with_values(found, name, shapes.build(mean.shape, moved))
        return found

    def curvature(i: Term, j: Term) -> Term:
        return terms.sub(terms.add(at(i, j), at()), terms.add(at(i), at(j)))

    def slope(i: Term, j: Term) -> Term:
        ahead = terms.sub(mul(terms.TWO, at(i)), mul(HALF, at(i, i)))
        return terms.sub(ahead, mul(terms.number(3), HALF, at()))

    build: Callable[..., Term] = shapes.build
    blocks = [
        own.covariance if own is other else terms.zeros((own.mean.rows, other.mean.rows))
        for own in variables.values()
        for other in variables.values()
    ]
    spread = make(Op.BLOCKS, *blocks, name=str(len(variables)), shape=(size, size))
    return Quadratic(
        at(),
        build((size, ONE), slope),
        build((size, size), curvature),
        spread if blocks[1:] else blocks[0],
    )
