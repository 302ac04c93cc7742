"""Turns "this has that distribution" into equations that hold exactly when it does."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from proofdeck.algebra.context.laws import Stated
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import HALF, ONE, TWO, Op, Term, compare, div, make, mul
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability import laws
from proofdeck.algebra.probability.evidence import (
    evidence,
    without_parameters,
)
from proofdeck.algebra.probability.means import Spike, expect, loose_in, pin, random_in
from proofdeck.algebra.probability.named import NamedVariables, laws_for
from proofdeck.algebra.probability.scalars import Law
from proofdeck.algebra.probability.solving import factors_of, sign_of
from proofdeck.algebra.probability.vectors import VectorLaw
from proofdeck.algebra.syntax.tree import Syntax

_CLOSED = {"<": r"\le", ">": r"\ge"}


class Equation(NamedTuple):
    claim: Term
    about: str  # what the sides are, in the plural
    reason: str  # why that settles it
    is_provable: bool = True


class Match:
    def __init__(
        self, elab: Elaborator, subject: Syntax, given: tuple[Syntax, ...], stated: Stated
    ) -> None:
        self.elab, self.subject = elab, elab.term(subject, {})
        self.law = laws.law_from(elab, stated, {}, bool(self.subject.shape))
        items = without_parameters(elab, given, [self.subject], "")
        self.given = evidence(elab, items, {}, Spike.CONDITION)
        whole = self.given.weighing(self.subject)
        self.named = NamedVariables(elab, laws_for(elab, random_in(whole)))
        names = random_in(whole)
        if not loose_in(self.subject) or not all(
            (n in self.named.laws and self.named.laws[n].name != laws.UNNAMED)
            or elab.variables[n].domain == "event"
            for n in names
        ):
            raise Unreadable("no `given` names the distribution of each variable")
        parents = {name for part in self.law.all_parameters for name in loose_in(part)}
        if not parents.issubset(random_in(*(value for _, value in self.given.observed))):
            raise Unreadable("the distribution rests on a variable that it is not conditioned on")
        for law in self.named.laws.values():
            laws.require(elab, law)
        if isinstance(self.law, VectorLaw):
            model = make(Op.VAR, shape=(self.law.size, ONE))
            elab.shapes.alike(
                [self.subject, model], 0, "it is {}, but its distribution is that of {}"
            )
        elif self.subject.shape:
            raise Unreadable("a vector cannot have the distribution of a number")

    def equations(self) -> list[Equation]:
        methods: list[Callable[[], list[Equation]]] = [
            self._given_others,
            self._as_normal,
            self._by_generating_functions,
            self._as_ratio,
            self._by_densities,
        ]
        return next(filter(None, (method() for method in methods)))

    def preconditions(self) -> list[Equation]:
        """Formulas may agree even where the parameters name no distribution, nor a limit of one."""
        tests = (
            ()
            if isinstance(self.law, VectorLaw) or self.law.name == "normal" or self.given.pins
            else terms.conjuncts(self.law.requirement())
        )
        closed = (
            compare(_CLOSED.get(t.name, t.name), *t.args) for t in tests if t.op == Op.COMPARE
        )
        about = "two sides of a condition on the parameters"
        return [Equation(test, about, "") for test in closed if not _needs_no_test(self.elab, test)]

    def moments(self) -> list[Equation]:
        """Those that must hold, though they settle nothing."""
        if isinstance(self.law, VectorLaw):
            mean, spread = self.law.mean(), self.law.covariance()
        elif self.law.name == "normal":
            mean, spread = self.law.parameters
        else:
            x = self.elab.shapes.fresh("x")
            mean = self.law.expectation(x, x)
            spread = terms.sub(self.law.expectation(mul(x, x), x), mul(mean, mean))
        own = expect(self.subject)
        square = expect(terms.matmul(self.subject, terms.transpose(self.subject)))
        variance = terms.sub(square, terms.matmul(own, terms.transpose(own)))
        reason = "It is linear in independent normal variables, so it is normal"
        return [
            Equation(self.elab.compare(own, "=", mean, 0), "means", reason),
            Equation(self.elab.compare(variance, "=", spread, 0), "variances", ""),
        ]

    def _symbol(self, letter: str, domain: str, shape: tuple[Term, ...] = ()) -> Term:
        while letter in self.elab.variables or letter in self.elab.mentioned:
            letter += "′"
        self.elab.variables[letter] = Variable(domain, shape)
        return make(Op.VAR, name=letter, shape=shape)

    def _value(self, letter: str, law: Law) -> Term:
        """Any of those that the law takes."""
        x = self._symbol(letter, laws.domain_of(law), self.subject.shape)
        self.elab.requirements += law.support(x, is_open=True)
        return x

    def _density(self, x: Term) -> Term:
        return self.given.around(expect(self.given.weighing(pin(self.subject, x, Spike.DENSITY))))

    def _given_others(self) -> list[Equation]:
        """Densities that are in proportion are equal, which spares the integral in Bayes' rule."""
        if not self.given.pins and not self.given.tests:
            return []
        own = self.named.laws.get(self.subject.name) if self.subject.op == Op.RANDOM else None
        if own and own.is_discrete != self.law.is_discrete:
            raise Unreadable("one distribution is discrete, and the other is not")
        other = self._value("v", self.law)
        if own and isinstance(own, VectorLaw):
            x = self._value("u", own)
        else:
            domain = laws.domain_of(own) if own else "integer" if self.law.is_discrete else "real"
            x = self._symbol("u", domain)
        ends = () if self.law.is_discrete or x.shape else self.law.ends()
        self.elab.requirements += [
            compare(r"\ne", x, end)
            for end in ends
            if terms.INFINITY not in terms.walk(end) and not random_in(end)
        ]
        ratio = div(self.law.density_anywhere(x), self.law.density(other))
        claim = compare("=", div(self._density(x), self._density(other)), ratio)
        reason = "Two densities are equal if they are in proportion"
        return [Equation(claim, "ratios of the densities at two points", reason)]

    def _as_normal(self) -> list[Equation]:
        if self.law.name != "normal" or not self.named.is_gaussian(self.subject):
            return []
        self.named.check_dependence(self.subject, is_mean=False)
        return self.moments()

    def _by_generating_functions(self) -> list[Equation]:
        if self.subject.shape:
            return []
        t = self._symbol("t", "real")
        if (claimed := self.law.generating(t)) is None:
            return []
        reason = "A moment generating function determines the distribution"
        if own := self.named.generating(mul(t, self.subject)):
            return [Equation(compare("=", own, claimed), "moment generating functions", reason)]
        if self.named.gaussian_degree(self.subject) != 2:
            return []
        own = self.named.quadratic(mul(t, self.subject)).squared_generating(self.elab)
        claim = compare("=", own, mul(claimed, claimed))
        return [
            self.moments()[0]._replace(reason=""),
            Equation(claim, "squared moment generating functions", reason, False),
        ]

    def _as_ratio(self) -> list[Equation]:
        """A normal or a chi-squared variable over an independent chi-squared one."""
        if self.law.name not in ("t", "F") or not (parts := _quotient(self.subject)):
            return []
        above, below, power = parts
        is_t = self.law.name == "t"
        degrees = tuple(map(self.named.gaussian_degree, (above, below)))
        if (*degrees, power) != ((1, 2, Fraction(1, 2)) if is_t else (2, 2, 1)):
            return []
        s, t = self._symbol("s", "real"), self._symbol("t", "real")
        count, size = self.law.parameters[-1], expect(below)

        def squared_generating(degrees: Term, point: Term) -> Term:
            return terms.power(terms.sub(ONE, mul(TWO, point)), terms.neg(degrees))

        if is_t:
            top, claimed = div(above, terms.power(size, HALF)), terms.function("exp", mul(s, s))
        else:
            own = self.law.parameters[0]
            top, claimed = div(mul(own, above), size), squared_generating(own, s)
        both = terms.add(mul(s, top), mul(t, count, div(below, size)))
        both = terms.rewrite(both, lambda p: self.named.mean(p.args[0]) if p.op == Op.EXPECT else p)
        joint = self.named.quadratic(both).squared_generating(self.elab)
        claim = compare("=", joint, mul(claimed, squared_generating(count, t)))
        reason = "Its numerator and denominator must be independent, each with its own distribution"
        return [
            Equation(claim, "squared joint generating functions of its two parts", reason, False)
        ]

    def _by_densities(self) -> list[Equation]:
        x = self._value("x", self.law)
        kinds = {
            self.named.laws[n].is_discrete for n in loose_in(self.subject) if n in self.named.laws
        }
        if kinds == {False} and self.law.is_discrete:
            event = terms.indicator(compare("=", self.subject, x))
            return [Equation(compare("=", expect(event), self.law.density(x)), "masses", "")]
        is_extreme = self.subject.name in ("min", "max") and not self.law.is_discrete
        if is_extreme:
            chance = expect(terms.indicator(compare(r"\le", self.subject, x)))
            return [
                Equation(compare("=", chance, self.law.cumulative(x)), "distribution functions", "")
            ]
        return [Equation(compare("=", self._density(x), self.law.density(x)), "densities", "")]


def _needs_no_test(elab: Elaborator, test: Term) -> bool:
    greater, lesser = test.args if test.name == r"\ge" else test.args[::-1]
    is_known = any(known.args == test.args for known in elab.requirements if known.name != "=")
    # Sizes are kept in order by the ranks of matrices, which the test does not show.
    has_sizes = any(
        "size" in elab.variables[name].properties for name in test.free if name in elab.variables
    )
    return is_known or has_sizes or (lesser is terms.ZERO and sign_of(elab, greater) > 0)


def _quotient(term: Term) -> tuple[Term, Term, Fraction] | None:
    """The N, Q and k of N / Q^k, with the constant factors in N."""
    above, below = [], []

    def gather(part: Term, power: Fraction) -> None:
        is_power = part.op == Op.POW and part.args[1].op == Op.NUMBER
        if not loose_in(part) or (
            power == 1 and part.op != Op.MUL and not (is_power and part.args[1].value < 0)
        ):
            above.append(terms.power(part, terms.number(power)))
        elif part.op == Op.MUL:
            for factor in factors_of(part):
                gather(factor, power)
        elif (
            is_power and (power * part.args[1].value < 0) and (power > 0 or part.args[1] is not TWO)
        ):
            gather(part.args[0], power * part.args[1].value)
        else:
            below.append((part, -power))

    gather(term, Fraction(1))
    return (mul(*above), *below[0]) if len(below) == 1 else None
