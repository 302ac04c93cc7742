"""The distributions of vectors."""

from collections.abc import Callable, Sequence

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import HALF, ONE, ZERO, Op, Term, compare, entry, make, mul
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.scalars import Law, Weighted, exponent_of


class VectorLaw(Law):
    is_discrete = False

    @property
    def size(self) -> Term:
        return self.parameters[-1].rows

    def mean(self) -> Term:
        return self.parameters[0]

    def covariance(self) -> Term:
        return self.parameters[1]

    def marginal(self, index: Term) -> Law | None:
        return None

    def mode(self) -> Term | None:
        return None

    def requirement(self) -> Term:
        return compare(r"\succeq", self.covariance(), terms.zeros(self.covariance().shape))

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        return []

    def ends(self) -> tuple[Term, Term]:
        raise Unreadable("a sum or integral over a random vector is beyond the checker")

    def density(self, x: Term) -> Term:
        raise Unreadable("nothing says what the density of this vector is")

    def generating(self, t: Term) -> Term | None:
        return None

    def quantile(self, chance: Term) -> Term | None:
        return None

    def summed(self, count: Term) -> Law | None:
        return None

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        def at(value: Term) -> Term:
            return terms.substitute(body, {x.name: value})

        shapes, power = self.elab.shapes, None if tests else degree(body, {x.name})
        mean = shapes.alike([x, self.mean()], 0, "the variable is {}, but its mean is {}")[1]
        shapes.same(self.size, x.rows)
        exponent = None if tests else exponent_of(body)
        if exponent and degree(exponent, {x.name}) == 1:
            start = terms.substitute(exponent, {x.name: terms.zeros(x.shape)})

            def slope(i: Term, j: Term) -> Term:
                unit = shapes.unit(x.shape, i, ONE)
                return terms.sub(terms.substitute(exponent, {x.name: unit}), start)

            if generated := self.generating(shapes.build(x.shape, slope)):
                return mul(terms.function("exp", start), generated)
        return mean_of_quadratic(self.elab, at, power, mean, self.covariance())

    def _product(self, factor_at: Callable[[Term], Term]) -> Term:
        index = self.elab.shapes.fresh("k")
        return make(Op.PROD, factor_at(index), index, ONE, self.size)

    def fitted(self, x: Term) -> Term:
        model = make(Op.VAR, shape=(self.size, ONE))
        return self.elab.shapes.alike([model, x], 0, "its values are {}, but this is {}")[1]


class Gaussian(VectorLaw):
    def requirement(self) -> Term:
        return compare(r"\succ", self.covariance(), terms.zeros(self.covariance().shape))

    def mode(self) -> Term:
        return self.mean()

    def generating(self, t: Term) -> Term:
        row = terms.transpose(t)
        spread = terms.matmul(terms.matmul(row, self.covariance()), t)
        return terms.function("exp", terms.add(terms.matmul(row, self.mean()), mul(HALF, spread)))

    def density(self, x: Term) -> Term:
        shapes, (mean, covariance) = self.elab.shapes, self.parameters
        gap = shapes.add([x, terms.neg(mean)], 0)
        precision = shapes.power(covariance, terms.MINUS_ONE, 0)
        distance = shapes.product([terms.transpose(gap), precision, gap], 0)
        return mul(
            terms.power(mul(terms.TWO, terms.PI), terms.neg(mul(HALF, x.rows))),
            terms.power(make(Op.DET, covariance), terms.neg(HALF)),
            terms.function("exp", terms.neg(mul(HALF, distance))),
        )


class Dirichlet(VectorLaw):
    @property
    def _total(self) -> Term:
        return self.elab.shapes.sum_of_entries(self.parameters[0])

    def requirement(self) -> Term:
        return compare(">", self.parameters[0], terms.zeros(self.parameters[0].shape))

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        total = self.elab.shapes.sum_of_entries(x)
        return [compare(">", x, terms.zeros(x.shape)), compare("=", total, ONE)]

    def mean(self) -> Term:
        return terms.div(self.parameters[0], self._total)

    def covariance(self) -> Term:
        return terms.div(_spread_of_one(self.elab, self.mean()), terms.add(self._total, ONE))

    def mode(self) -> Term:
        (counts,), excess = self.parameters, terms.sub(self._total, self.size)
        return self.elab.shapes.build(
            counts.shape, lambda i, j: terms.div(terms.sub(entry(counts, i), ONE), excess)
        )

    def marginal(self, index: Term) -> Law:
        own = entry(self.parameters[0], index)
        return Law(self.elab, "beta", (own, terms.sub(self._total, own)))

    def density(self, x: Term) -> Term:
        (counts,), x = self.parameters, self.fitted(x)
        return mul(
            terms.function("gamma", self._total),
            terms.div(ONE, self._product(lambda k: terms.function("gamma", entry(counts, k)))),
            self._product(lambda k: terms.power(entry(x, k), terms.sub(entry(counts, k), ONE))),
        )


class Multinomial(VectorLaw):
    is_discrete = True

    def requirement(self) -> Term:
        count, chances = self.parameters
        return make(
            Op.AND, make(Op.WHOLE, count), compare(">", count, ZERO), *_shares(self.elab, chances)
        )

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        index = self.elab.shapes.fresh("k")
        return [
            make(Op.ALL, make(Op.WHOLE, entry(x, index)), index, ONE, self.size),
            compare(r"\ge", x, terms.zeros(x.shape)),
            compare("=", self.elab.shapes.sum_of_entries(x), self.parameters[0]),
        ]

    def mean(self) -> Term:
        return mul(*self.parameters)

    def covariance(self) -> Term:
        return mul(self.parameters[0], _spread_of_one(self.elab, self.parameters[1]))

    def marginal(self, index: Term) -> Law:
        return Law(self.elab, "binomial", (self.parameters[0], entry(self.parameters[1], index)))

    def density(self, x: Term) -> Term:
        (count, chances), x = self.parameters, self.fitted(x)
        return mul(
            terms.function("factorial", count),
            terms.div(ONE, self._product(lambda k: terms.function("factorial", entry(x, k)))),
            self._product(lambda k: terms.power(entry(chances, k), entry(x, k))),
        )


class Categorical(Weighted):
    """A number from 1 to K. Its last parameter is the vector of chances."""

    def requirement(self) -> Term:
        _, chance, index, last = self.parameters
        vector = make(Op.BUILD, chance, index, self.elab.shapes.fresh(), shape=(last, ONE))
        return make(Op.AND, *_shares(self.elab, vector))

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        return [make(Op.WHOLE, x), compare(r"\le", ONE, x), compare(r"\le", x, self.parameters[3])]


def _shares(elab: Elaborator, chances: Term) -> list[Term]:
    total = elab.shapes.sum_of_entries(chances)
    return [compare(r"\ge", chances, terms.zeros(chances.shape)), compare("=", total, ONE)]


def _spread_of_one(elab: Elaborator, chances: Term) -> Term:
    """The covariance of one draw, written as a vector with a single 1."""
    return terms.sub(
        elab.shapes.diagonal(chances, 0), terms.matmul(chances, terms.transpose(chances))
    )


def mean_of_quadratic(
    elab: Elaborator, at: Callable[[Term], Term], power: int | None, mean: Term, covariance: Term
) -> Term:
    """It is the value at the mean, plus half the curvature times the spread."""
    if power is None or power > 2:
        raise Unreadable("of many random variables, only means and covariances are known")

    def curvature(index: Term) -> Term:
        unit = elab.shapes.unit((covariance.rows, ONE), index, ONE)
        spread = terms.matmul(covariance, unit)
        same = terms.add(at(terms.add(mean, unit, spread)), at(mean))
        return terms.sub(same, terms.add(at(terms.add(mean, unit)), at(terms.add(mean, spread))))

    if power < 2:
        return at(mean)
    return terms.add(at(mean), mul(HALF, elab.shapes.total(covariance.rows, curvature)))
