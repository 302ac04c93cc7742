"""A random vector of which only the mean and covariance matter is sampled as just those.

A premise such as Cov(ε) = σ²I is then linear, where over outcomes it could hardly be solved.
"""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.means import expect, loose_in, measure_of
from proofdeck.algebra.probability.scalars import Law
from proofdeck.algebra.probability.vectors import VectorLaw


def by_moments(elab: Elaborator, claim: Term, premises: list[Term]) -> dict[str, Law]:
    """A law for the one random vector or sequence, if premises speak of its moments."""
    parts = list(terms.walk(claim, *premises))
    names = {part.name for part in parts if part.op == Op.RANDOM}
    if len(names) != 1 or not any(part.op == Op.EXPECT for part in terms.walk(*premises)):
        return {}
    (name,) = names
    variable = elab.variables[name]
    sizes = [size for size in (*variable.lengths, *variable.shape) if size is not ONE]
    if (
        name in elab.context.laws
        or variable.domain != "real"
        or variable.choices
        or len(sizes) != 1
        or sizes[0] is None
        or (variable.shape and (variable.lengths or variable.shape[1] is not ONE))
        or any(part.op in (Op.OBSERVED, Op.DENSITY, Op.OUTCOMES) for part in parts)
        or any(map(loose_in, (claim, *premises)))
        or any(part.op == Op.EXPECT and measure_of(part) for part in parts)
    ):
        return {}
    mean = make(Op.VAR, name=f"E[{name}]", shape=(sizes[0], ONE))
    covariance = make(Op.VAR, name=f"Cov({name})", shape=(sizes[0], sizes[0]))
    elab.variables[mean.name] = Variable(shape=mean.shape)
    elab.variables[covariance.name] = Variable(
        shape=covariance.shape, properties=frozenset({"positive semidefinite"})
    )
    if variable.shape:  # what a premise states outright need not be solved for
        x = make(Op.RANDOM, name=name, shape=variable.shape)
        stated = _stated(premises, name)
        second = expect(_square(x))
        mean = stated.get(expect(x), mean)
        if second in stated:
            covariance = terms.sub(stated[second], _square(mean))
        covariance = stated.get(terms.sub(second, _square(expect(x))), covariance)
    return {name: VectorLaw(elab, "moments", (mean, covariance))}


def _stated(premises: list[Term], name: str) -> dict[Term, Term]:
    """The values that equations give to quantities of a random variable."""
    equations = (p.args for p in premises if (p.op, p.name) == (Op.COMPARE, "="))
    pairs = (pair for sides in equations for pair in (sides, sides[::-1]))
    return {quantity: value for quantity, value in pairs if name not in value.free}


def _square(vector: Term) -> Term:
    return terms.matmul(vector, terms.transpose(vector))
