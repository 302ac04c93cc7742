"""Expectations and probabilities under the distribution of one number, as ordinary terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import comb, factorial

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import HALF, ONE, TRUE, ZERO, Op, Term, compare, make, number
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.library.distributions import DISTRIBUTIONS, Distribution
from proofdeck.algebra.probability.solving import bounds_on, factors_of, line_in, where
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import Syntax

_MAX_DEGREE = 12
_NO_LOWER_END = terms.neg(terms.INFINITY)
CONSTANTS = {"e": terms.E, r"\pi": terms.PI}


@cache
def syntax_of(tex: str) -> Syntax:
    return parse(tokenize(tex), lambda name, stem: name == r"\Gamma")


@dataclass(frozen=True)
class Law:
    """A distribution of the table. Subclasses are those that no record describes."""

    elab: Elaborator
    name: str
    parameters: tuple[Term, ...]
    base: "Law | None" = None  # that it is made from

    @property
    def record(self) -> Distribution:
        return DISTRIBUTIONS[self.name]

    @property
    def is_discrete(self) -> bool:
        return self.base.is_discrete if self.base else self.record.is_discrete

    @property
    def is_listed(self) -> bool:
        """Whether a mean is a sum of a few terms, whatever it is the mean of."""
        return self.name == "bernoulli"

    @property
    def all_parameters(self) -> tuple[Term, ...]:
        return self.parameters + (self.base.all_parameters if self.base else ())

    def mapped(self, change: Callable[[Term], Term]) -> "Law":
        base = self.base and self.base.mapped(change)
        return replace(self, parameters=tuple(map(change, self.parameters)), base=base)

    def _scope(self, **values: Term) -> dict[str, Term]:
        return CONSTANTS | dict(zip(self.record.parameters, self.parameters, strict=True)) | values

    def _read(self, tex: str, **values: Term) -> Term:
        scope = self._scope(**values)
        # Γ of something random would be taken for an unknown function.
        hidden = {
            n: self.elab.shapes.fresh(n)
            for n, v in scope.items()
            if v.free & self.elab.random_names()
        }
        found = self.elab.term(syntax_of(tex), scope | hidden)
        return terms.substitute(found, {own.name: scope[n] for n, own in hidden.items()})

    def _fact(self, field: str, **values: Term) -> Term | None:
        tex = getattr(DISTRIBUTIONS.get(self.name), field, "")
        return self._read(tex, **values) if tex else None

    def _if(self, tex: str, value: Term, otherwise: Term, **values: Term) -> Term:
        if not tex:
            return value
        test = self.elab.condition(syntax_of(tex), self._scope(**values))
        return make(Op.CASES, value, test, otherwise, TRUE, shape=value.shape)

    def requirement(self) -> Term:
        scope = self._scope()
        whole = (make(Op.WHOLE, scope[name]) for name in self.record.whole)
        return make(Op.AND, self.elab.condition(syntax_of(self.record.requires), scope), *whole)

    def ends(self) -> tuple[Term, Term]:
        first, last = map(self._read, self.record.values)
        return first, last

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        """The conditions for x to be one of its values."""
        first, last = self.ends()
        sign = "<" if is_open and not self.is_discrete else r"\le"
        found = [compare(sign, first, x)] * (first is not _NO_LOWER_END)
        found += [compare(sign, x, last)] * (last is not terms.INFINITY)
        return found + [make(Op.WHOLE, x)] * self.is_discrete

    def density(self, x: Term) -> Term:
        """Its formula, which says nothing of the values outside its support."""
        return self._read(self.record.density, x=x)

    def density_anywhere(self, x: Term) -> Term:
        return where(self.support(x), self.density(x))

    def generating(self, t: Term) -> Term | None:
        """E[e^{tX}] for t near 0, if it has a closed form."""
        return self._fact("generating", x=t)

    def quantile(self, chance: Term) -> Term | None:
        median = self._fact("median") if chance is HALF else None
        return median or self._fact("quantile", x=chance)

    def summed(self, count: Term) -> "Law | None":
        """That of a sum of independent copies."""
        if not (stated := getattr(DISTRIBUTIONS.get(self.name), "summed", ())):
            return None
        return Law(self.elab, stated[0], tuple(self._read(tex, k=count) for tex in stated[1:]))

    def moment(self, k: int) -> Term:
        return (
            terms.rewrite(self._read(self.record.moment, k=number(k)), _written_out) if k else ONE
        )

    def over_support(self, body: Term, x: Term, ends: tuple[Term, Term] | None = None) -> Term:
        def over(part: Term) -> Term:
            op = Op.SUM if self.is_discrete else Op.INTEGRAL
            return make(op, part, x, *(ends or self.ends()))

        return self.elab.shapes.build(body.shape, lambda i, j: over(terms.entry(body, i, j)))

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        """The mean of what is `body` where the tests hold, and 0 elsewhere. x follows this law."""
        if self.name == "bernoulli":
            p, whole = self.parameters[0], where(tests, body)
            at_0, at_1 = (terms.substitute(whole, {x.name: value}) for value in (ZERO, ONE))
            return terms.add(terms.mul(terms.sub(ONE, p), at_0), terms.mul(p, at_1))
        if tests:
            return self._restricted(body, x, tests)
        if x.name not in body.free:
            return body
        whole = self.over_support(terms.mul(body, self.density(x)), x)
        found = self._in_closed_form(body, x, whole) if self.name in DISTRIBUTIONS else None
        return found or whole

    def _in_closed_form(self, body: Term, x: Term, whole: Term) -> Term | None:
        record, power = self.record, degree(body, {x.name})
        if power is not None and power <= _MAX_DEGREE and record.moment:
            values = (terms.substitute(body, {x.name: number(n)}) for n in range(power + 1))
            mean = terms.add(*map(terms.mul, self._weights(power), values))
            return self._if(record.has_moment, mean, whole, k=number(power))
        if (exponent := exponent_of(body)) and (line := line_in(self.elab, exponent, x)):
            slope, start = line
            if generated := self.generating(slope):
                mean = terms.mul(terms.function("exp", start), generated)
                return self._if(record.has_generating, mean, whole, x=slope)
        if tilted := self._tilted(body, x, whole):
            return tilted
        factors, logarithm = factors_of(body), terms.function("log", x)
        others = [factor for factor in factors if factor is not logarithm]
        if len(others) == len(factors) - 1 and others in ([], [x]) and record.mean_log:
            return terms.mul(
                self.moment(len(others)), self._read(record.mean_log, k=number(len(others)))
            )
        if self.name == "beta" and body is terms.function("log", terms.sub(ONE, x)):
            return replace(self, parameters=self.parameters[::-1]).expectation(logarithm, x)
        return None

    def _tilted(self, body: Term, x: Term, whole: Term) -> Term | None:
        """A conjugate factor moves the parameters. Its mean is a ratio of normalising constants."""
        if self.name not in ("beta", "gamma"):
            return None
        (a, b), constants = self.parameters, []
        for factor in factors_of(body):
            base, power = factor.args if factor.op == Op.POW else (factor, ONE)
            exponent = exponent_of(factor) if self.name == "gamma" else None
            if x.name not in factor.free:
                constants.append(factor)
            elif exponent and (line := line_in(self.elab, exponent, x)):
                b = terms.sub(b, line[0])
                constants.append(terms.function("exp", line[1]))
            elif x.name in power.free:
                return None
            elif base is x:
                a = terms.add(a, power)
            elif self.name == "beta" and base is terms.sub(ONE, x):
                b = terms.add(b, power)
            else:
                return None

        def integral(a: Term, b: Term) -> Term:
            if self.name == "gamma":
                return terms.div(terms.function("gamma", a), terms.power(b, a))
            one, two, both = (terms.function("gamma", value) for value in (a, b, terms.add(a, b)))
            return terms.div(terms.mul(one, two), both)

        mean = terms.mul(*constants, terms.div(integral(a, b), integral(*self.parameters)))
        converges = make(Op.AND, compare(">", a, ZERO), compare(">", b, ZERO))
        return make(Op.CASES, mean, converges, whole, TRUE)

    def _weights(self, power: int) -> list[Term]:
        """Weights on 0, 1, …, `power` that give every polynomial of that degree its true mean."""
        falling, coefficients = [], [1]  # of x (x − 1) … (x − k + 1)
        for k in range(power + 1):
            moments = (
                terms.mul(number(c), self.moment(n)) for n, c in enumerate(coefficients) if c
            )
            falling.append(self.moment(k) if self.is_discrete else terms.add(*moments))
            coefficients = [
                a - k * b for a, b in zip([0, *coefficients], [*coefficients, 0], strict=True)
            ]
        # Newton's forward differences.
        return [
            terms.add(
                *(
                    terms.mul(
                        number(Fraction((-1) ** (k - n) * comb(k, n), factorial(k))), falling[k]
                    )
                    for k in range(n, power + 1)
                )
            )
            for n in range(power + 1)
        ]

    def _restricted(self, body: Term, x: Term, tests: Sequence[Term]) -> Term:
        """The tests that bound x become the limits of the sum or integral."""
        first, last = self.ends()
        lowers, uppers, others = [first], [last], []
        for test in tests:
            bounds = bounds_on(self.elab, test, x)
            others += [test] * (bounds is None)
            for sign, value in bounds or ():
                if self.is_discrete:
                    rounded = terms.function("floor" if sign in (">", r"\le") else "ceiling", value)
                    value = terms.add(rounded, number({">": 1, "<": -1}.get(sign, 0)))
                (lowers if sign in (">", r"\ge") else uppers).append(value)
        lower, upper = _extreme("max", lowers), _extreme("min", uppers)
        # Quadrature keeps the digits of a far tail, which 1 + erf loses.
        is_tail = self.name == "normal" and not terms.add(lower, upper, *self.parameters).free
        is_plain = not others and x.name not in body.free and not is_tail
        if is_plain and (chance := self._between(lower, upper)):
            whole = terms.mul(chance, body)
        else:
            weighted = where(others, terms.mul(body, self.density(x)))
            whole = self.over_support(weighted, x, (lower, upper))
        if lower is _NO_LOWER_END or upper is terms.INFINITY:
            return whole
        return where([compare(r"\le" if self.is_discrete else "<", lower, upper)], whole)

    def _between(self, lower: Term, upper: Term) -> Term | None:
        first, last = self.ends()
        before = terms.sub(lower, ONE) if self.is_discrete else lower
        if self.name == "log-normal" and lower is not first:  # its formula has no value at 0
            inner = self._read(self.record.cumulative, x=before)
            below: Term | None = where([compare(">", before, ZERO)], inner)
        else:
            below = ZERO if lower is first else self._fact("cumulative", x=before)
        above = ONE if upper is last else self._fact("cumulative", x=upper)
        return below and above and terms.sub(above, below)

    def cumulative(self, value: Term) -> Term:
        x = self.elab.shapes.fresh("x")
        return self.expectation(ONE, x, [compare(r"\le", x, value)])


class Moved(Law):
    """Its base, times a positive scale, plus a shift."""

    @property
    def _base(self) -> Law:
        assert self.base
        return self.base

    def _forth(self, x: Term) -> Term:
        is_end = x in (_NO_LOWER_END, terms.INFINITY)
        return x if is_end else terms.add(terms.mul(self.parameters[1], x), self.parameters[0])

    def requirement(self) -> Term:
        shift, scale = self.parameters
        own = make(Op.WHOLE, shift) if self.is_discrete else compare(">", scale, ZERO)
        return make(Op.AND, self._base.requirement(), own)

    def ends(self) -> tuple[Term, Term]:
        first, last = map(self._forth, self._base.ends())
        return first, last

    def density(self, x: Term) -> Term:
        shift, scale = self.parameters
        return terms.div(self._base.density(terms.div(terms.sub(x, shift), scale)), scale)

    def generating(self, t: Term) -> Term | None:
        shift, scale = self.parameters
        inner = self._base.generating(terms.mul(scale, t))
        return inner and terms.mul(terms.function("exp", terms.mul(shift, t)), inner)

    def quantile(self, chance: Term) -> Term | None:
        inner = self._base.quantile(chance)
        return inner and self._forth(inner)

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        body, *moved = (terms.substitute(t, {x.name: self._forth(x)}) for t in (body, *tests))
        return self._base.expectation(body, x, moved)


class Ranked(Law):
    """The k-th least of n independent copies of its base."""

    def requirement(self) -> Term:
        k, n = self.parameters
        return make(Op.AND, compare(r"\le", ONE, k), compare(r"\le", k, n))

    def ends(self) -> tuple[Term, Term]:
        assert self.base
        return self.base.ends()

    def _at_least(self, below: Term) -> Term:
        """The chance that at least k copies fall where each does with this chance."""
        k, n = self.parameters
        if k is n:
            return terms.power(below, n)
        if k is ONE:
            return terms.sub(ONE, terms.power(terms.sub(ONE, below), n))
        j = self.elab.shapes.fresh("j")
        return terms.total(Law(self.elab, "binomial", (n, below)).density(j), j, n, k)

    def _between(self, lower: Term, upper: Term) -> Term:
        assert self.base
        first, last = self.ends()
        before = terms.sub(lower, ONE) if self.is_discrete else lower
        below = ZERO if lower is first else self._at_least(self.base.cumulative(before))
        above = ONE if upper is last else self._at_least(self.base.cumulative(upper))
        return terms.sub(above, below)

    def density(self, x: Term) -> Term:
        assert self.base
        if self.is_discrete:
            return self._between(x, x)
        k, n = self.parameters
        others = Law(self.elab, "binomial", (terms.sub(n, ONE), self.base.cumulative(x)))
        return terms.mul(n, others.density(terms.sub(k, ONE)), self.base.density(x))


class Formula(Law):
    """A density or mass that a `given` states: its formula, its variable, and its ends."""

    @property
    def is_discrete(self) -> bool:
        return self.name == "mass"

    def requirement(self) -> Term:
        """It shows whether the ends were rightly guessed, and fixes any constant."""
        return compare("=", self.over_support(self.parameters[0], self.parameters[1]), ONE)

    def ends(self) -> tuple[Term, Term]:
        return self.parameters[2], self.parameters[3]

    def density(self, x: Term) -> Term:
        return terms.substitute(self.parameters[0], {self.parameters[1].name: x})


class Table(Law):
    """A finite distribution, whose parameters are values and their probabilities in turn."""

    is_discrete = is_listed = True

    def requirement(self) -> Term:
        return make(Op.AND, *(compare(r"\ge", chance, ZERO) for chance in self.parameters[1::2]))

    def ends(self) -> tuple[Term, Term]:
        raise Unreadable("a distribution that is not named has no first and last value")

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        return [make(Op.OR, *(compare("=", x, value) for value in self.parameters[::2]))]

    def density(self, x: Term) -> Term:
        own = self.elab.shapes.fresh("x")
        return self.expectation(ONE, own, [compare("=", own, x)])

    def density_anywhere(self, x: Term) -> Term:
        return self.density(x)

    def over_support(self, body: Term, x: Term, ends: tuple[Term, Term] | None = None) -> Term:
        return terms.add(
            *(terms.substitute(body, {x.name: value}) for value in self.parameters[::2])
        )

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        rows, body = (
            zip(self.parameters[::2], self.parameters[1::2], strict=True),
            where(tests, body),
        )
        return terms.add(
            *(terms.mul(p, terms.substitute(body, {x.name: value})) for value, p in rows)
        )


class Weighted(Table):
    """Any finite distribution: a value and a weight in terms of an index, that, and its end."""

    def requirement(self) -> Term:
        return TRUE

    def support(self, x: Term, is_open: bool = False) -> list[Term]:
        return []

    def _total(self, body: Term, x: Term, weight: Term) -> Term:
        value, _, index, last = self.parameters
        own = self.elab.shapes.fresh("ω")
        value, weight = (terms.substitute(part, {index.name: own}) for part in (value, weight))
        return terms.total(terms.mul(weight, terms.substitute(body, {x.name: value})), own, last)

    def over_support(self, body: Term, x: Term, ends: tuple[Term, Term] | None = None) -> Term:
        return self._total(body, x, ONE)

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        weight = self.parameters[1]
        return terms.div(self._total(where(tests, body), x, weight), self._total(ONE, x, weight))


def _written_out(part: Term) -> Term:
    """So that a moment is seen to be a polynomial in a random parameter."""
    is_numeric = bool(part.args) and all(arg.op == Op.NUMBER for arg in part.args)
    if part.op in (Op.SUM, Op.PROD) and part.args[2].op == part.args[3].op == Op.NUMBER:
        body, index, first, last = part.args
        values = map(number, range(int(first.value), int(last.value) + 1))
        each = (
            terms.rewrite(terms.substitute(body, {index.name: n}), _written_out) for n in values
        )
        return (terms.add if part.op == Op.SUM else terms.mul)(*each)
    if is_numeric and part.name in ("floor", "factorial") and part.args[0].value >= 0:
        whole = int(part.args[0].value)
        return number(whole if part.name == "floor" else factorial(whole))
    return ONE if part.op == Op.POW and part.args[1] is ZERO else part


def exponent_of(term: Term) -> Term | None:
    is_exponential = (term.op, term.name) == (Op.FUNCTION, "exp")
    return (
        term.args[-1]
        if is_exponential or (term.op, term.args[:1]) == (Op.POW, (terms.E,))
        else None
    )


def _extreme(name: str, values: list[Term]) -> Term:
    finite = [v for v in dict.fromkeys(values) if v not in (_NO_LOWER_END, terms.INFINITY)]
    return terms.function(name, *finite) if len(finite) > 1 else (finite or values)[0]
