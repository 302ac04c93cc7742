"""Averages over the variables that have a distribution, each before its random parameters."""

from collections.abc import Collection, Iterator
from itertools import product

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term, compare, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.relations import FLIPPED, NEGATIONS, ORDERS
from proofdeck.algebra.probability.gaussians import Moments, Quadratic, as_quadratic
from proofdeck.algebra.probability.laws import MEMBER, at_member, law_of
from proofdeck.algebra.probability.means import RANKED, Product, random_in, with_values
from proofdeck.algebra.probability.scalars import Law, Ranked, exponent_of
from proofdeck.algebra.probability.solving import Root, factors_of, roots_of, sign_of, where
from proofdeck.algebra.probability.vectors import VectorLaw, mean_of_quadratic


def laws_for(elab: Elaborator, names: list[str], scope: Scope | None = None) -> dict[str, Law]:
    """Those of the variables, and of their random parameters."""
    found: dict[str, Law] = {}
    for name in (waiting := list(names)):
        if name in elab.context.laws and name not in found:
            found[name] = law_of(elab, name, scope)
            waiting += random_in(*found[name].all_parameters)
    return found


def are_independent(elab: Elaborator, one: str, other: str, known: Collection[str] = ()) -> bool:
    """Whether a premise says so, given no more than what is known."""
    return any(
        {one in group for group in fact.groups if one in group or other in group} == {True, False}
        for fact in elab.context.independences
        if set(fact.given) <= set(known)
    )


class NamedVariables:
    def __init__(
        self, elab: Elaborator, laws: dict[str, Law], joined: Collection[str] = ()
    ) -> None:
        """The laws say all of how the `joined` variables depend on each other."""
        self.elab, self.shapes, self.laws, self.joined = elab, elab.shapes, dict(laws), set(joined)
        self.special_case: Unreadable | None = None  # set if independence had to be assumed
        for name in laws:
            if name in self.ancestors(name):
                raise Unreadable(f"the distribution of `{name}` depends on `{name}` itself")

    def ancestors(self, name: str) -> set[str]:
        found, waiting = set[str](), [name]
        while waiting:
            if law := self.laws.get(waiting.pop()):
                waiting += (new := set(random_in(*law.all_parameters)) - found)
                found |= new
        return found

    def is_tied(self, one: str, other: str) -> bool:
        """Whether the lines say how the two depend on each other."""
        above, beside = self.ancestors(one), self.ancestors(other)
        return (
            other in above
            or one in beside
            or {one, other} <= self.joined
            or HIDDEN in (one[0], other[0])
            or are_independent(self.elab, one, other, above | beside)
            or self._are_two_samples(one, other)
        )

    def _are_two_samples(self, *names: str) -> bool:
        """Sequences of different lengths are not paired."""
        lengths = {self.elab.variables[n].lengths for n in names if n in self.laws}
        if found := len(lengths) == 2 and all(own and all(own) for own in lengths):
            self.elab.assumptions.append(
                "the samples ${}$ and ${}$ are independent".format(*sorted(names))
            )
        return found

    def check_pairs(self, body: Term, is_mean: bool = True) -> None:
        """Independence in pairs settles only the means of quadratics."""
        names = set(random_in(body))
        stated = [{n for g in fact.groups for n in g} for fact in self.elab.context.independences]
        is_pairwise = sum(bool(own & names) for own in stated) > 1 and not any(
            map(names.issubset, stated)
        )
        if is_pairwise and len(names) > 2 and not (is_mean and degree(body, names) in (1, 2)):
            hint = r"state mutual independence as `given X \perp Y \perp Z`"
            self.special_case = Unreadable("independence in pairs does not settle this", 0, hint)

    def check_dependence(self, body: Term, is_mean: bool = True) -> None:
        if not is_mean:
            self.check_pairs(body, is_mean)
        names = random_in(body)
        for one, other in product(names, names):
            is_open = one != other and one in self.laws and not self.is_tied(one, other)
            if is_open and not (is_mean and _is_additive(body, one, other)):
                message = f"nothing says how `{one}` and `{other}` depend on each other"
                self.special_case = Unreadable(message, 0, rf"add `given {one} \perp {other}`")

    def mean(self, body: Term) -> Term:
        """What is left has only the variables with no distribution."""
        if not (names := [name for name in random_in(body) if name in self.laws]):
            return body
        self.check_dependence(body)
        if (simpler := self._with_fewer_variables(body, names)) is not None:
            return self.mean(simpler)
        whole = Product.of(body)
        for test in whole.tests:
            if (pieces := _by_logic(test)) and self.laws.keys() & test.free:
                rest = whole._replace(tests=tuple(t for t in whole.tests if t is not test)).term()
                means = (terms.mul(sign, self.mean(where(own, rest))) for sign, own in pieces)
                return terms.add(*means)
        youngest = [n for n in names if not any(n in self.ancestors(other) for other in names)]
        options = (self._over(whole, name, solves) for solves in (True, False) for name in youngest)
        if (found := next(filter(None, options), None)) is None:
            raise Unreadable(
                "the density of this function of random variables is beyond the checker"
            )
        return self.mean(found)

    def _over(self, whole: Product, name: str, solves: bool) -> Term | None:
        """With one variable averaged out. With `solves`, only one that a pin or equation fixes."""
        inside, outside = whole.parted(name)
        uses = [p for p in terms.walk(inside.term()) if (p.op, p.name) == (Op.RANDOM, name)]
        law = self.laws[name]
        if uses[0].args and (uses[0].shape or not isinstance(law, VectorLaw)):
            found = self._over_sequence(inside, uses, solves)
        else:
            x = self.shapes.fresh(
                "x", (law.size, ONE) if isinstance(law, VectorLaw) else uses[0].shape
            )
            found = self._over_one(Product.of(with_values(inside.term(), name, x)), law, x, solves)
        return found and outside.times(found)

    def _over_one(self, inside: Product, law: Law, x: Term, solves: bool) -> Term | None:
        equations = [test for test in inside.tests if (test.op, test.name) == (Op.COMPARE, "=")]
        if law.is_listed:
            tests = (*inside.tests, *(compare("=", *p.args) for p in inside.pins))
            is_ready = all(self._is_discrete(p.args[0]) for p in inside.pins)
            return law.expectation(terms.mul(*inside.factors), x, tests) if is_ready else None
        for fixing in (*inside.pins, *equations) if solves else ():
            is_mass = fixing.op == Op.COMPARE or self._is_discrete(fixing.args[0])
            if law.is_discrete and not is_mass:
                continue  # a continuous variable has to take the spike
            roots = self._roots(fixing, x)
            if roots is not None and (not is_mass or all(self._is_steep(r.rate) for r in roots)):
                rest = Product(*(tuple(p for p in parts if p is not fixing) for parts in inside))
                if law.is_discrete or fixing.op == Op.DENSITY:
                    return terms.add(*(self._at(rest, law, x, root) for root in roots))
                return terms.zeros(inside.term().shape)
        if solves or not all(law.is_discrete and self._is_discrete(p.args[0]) for p in inside.pins):
            return None
        body = terms.mul(*inside.factors)
        tests = (*inside.tests, *(compare("=", *p.args) for p in inside.pins))
        if x.shape and not isinstance(law, VectorLaw):
            raise Unreadable("a vector cannot have the distribution of a number")
        if body.op == Op.ADD and not tests and random_in(body) and degree(body, {x.name}) is None:
            return terms.add(*(law.expectation(part, x) for part in body.args))
        return law.expectation(body, x, tests)

    def _is_discrete(self, term: Term) -> bool:
        return all(n not in self.laws or self.laws[n].is_discrete for n in random_in(term))

    def _is_steep(self, rate: Term) -> bool:
        """Whether the slope cannot be 0, where an equation would hold for every value."""
        slopes = (f.args[0] for f in factors_of(rate) if f.op == Op.POW and f.args[1].value < 0)
        factors = (factor for slope in slopes for factor in factors_of(slope))
        return all(
            sign_of(self.elab, f) or (f.op == Op.RANDOM and not self._is_discrete(f))
            for f in factors
        )

    def _roots(self, fixing: Term, x: Term) -> list[Root] | None:
        left, right = fixing.args
        if x.name in right.free:
            left, right = (terms.sub(left, right), ZERO) if x.name in left.free else (right, left)
        return roots_of(self.elab, left, x, right)

    def _at(self, rest: Product, law: Law, x: Term, root: Root) -> Term:
        is_flat = law.is_discrete or root.rate is ONE
        rate = ONE if is_flat else terms.function("abs", root.rate)
        value = terms.substitute(rest.term(), {x.name: root.value})
        weighted = terms.mul(law.density(root.value), rate, value)
        return where([*root.tests, *law.support(root.value)], weighted)

    def _over_sequence(self, inside: Product, uses: list[Term], solves: bool) -> Term | None:
        name, body, law = uses[0].name, inside.term(), self.laws[uses[0].name]
        is_one = len(uses) == 1 or all(use.args[0].op == Op.NUMBER for use in uses)
        if is_one and all(use.args[0].free <= body.free for use in uses):
            x, own = self.shapes.fresh("x", uses[0].shape), at_member(law, uses[0].args[0])
            one, others = Product.of(_replaced(body, uses[0], x)).parted(x.name)
            found = self._over_one(one, own, x, solves)
            return found and others.times(found)
        if uses[0].shape:
            return None if solves else self._by_loops(inside, name)
        for spike in inside.pins:
            whole, value = spike.args
            if whole.op == Op.BUILD and whole.args[0] in uses:
                i = self.shapes.fresh()
                density = at_member(law, i).density_anywhere(terms.entry(value, i))
                rest = inside._replace(pins=tuple(p for p in inside.pins if p is not spike))
                joint = make(Op.PROD, density, i, ONE, whole.rows)
                return terms.mul(joint, with_values(rest.term(), name, value))
        if solves or inside.pins:
            return None
        if (power := degree(body, {name})) is None or power > 2:
            return self._by_loops(inside, name)
        mean, covariance = self.moments(name, body)
        return mean_of_quadratic(
            self.elab, lambda value: with_values(body, name, value), power, mean, covariance
        )

    def _by_loops(self, inside: Product, name: str) -> Term:
        """The mean of a sum is the sum of the means. For independent factors, so with products."""
        body = inside.term()
        own = NamedVariables(self.elab, {name: self.laws[name]}, random_in(body))
        if body.op == Op.ADD:
            return terms.add(*map(own.mean, body.args))
        if (exponent := exponent_of(body)) and degree(exponent, {name}) == 1:
            size, i = self.moments(name, body).mean.shape, self.shapes.fresh()
            start = with_values(exponent, name, terms.zeros(size))
            slope = terms.sub(with_values(exponent, name, self.shapes.unit(size, i, ONE)), start)
            factor = terms.function("exp", terms.mul(slope, make(Op.RANDOM, i, name=name)))
            return terms.mul(
                terms.function("exp", start), make(Op.PROD, own.mean(factor), i, ONE, size[0])
            )
        members = {p.args[0] for p in terms.walk(body) if (p.op, p.name) == (Op.RANDOM, name)}
        if body.op == Op.SUM or (body.op == Op.PROD and members == {body.args[1]}):
            return make(body.op, own.mean(body.args[0]), *body.args[1:], shape=body.shape)
        raise Unreadable("of many random variables, only means and covariances are known")

    def length(self, name: str, body: Term) -> Term:
        loops = (p for p in terms.walk(body) if p.op in terms.LOOPS and name in p.free)
        ends = (loop.args[3] for loop in loops if loop.args[3].free <= body.free)
        if (length := self.elab.variables[name].lengths[0] or next(ends, None)) is None:
            raise Unreadable(f"`{name}` needs a length", 0, f"add `let {name} : sequence(n)`")
        return length

    def moments(self, name: str, body: Term) -> Moments:
        """Given its random parameters."""
        law, x = self.laws[name], self.shapes.fresh("x")
        is_sequence = name in self.elab.variables and self.elab.variables[name].lengths
        if isinstance(law, VectorLaw):
            if is_sequence:
                raise Unreadable("a sequence of random vectors is beyond the checker")
            return Moments(law.mean(), law.covariance())
        first, second = (law.expectation(terms.power(x, terms.number(k)), x) for k in (1, 2))
        variance = terms.sub(second, terms.mul(first, first))
        if law.name == "normal":
            first, variance = law.parameters
        if not is_sequence:
            return Moments(first, variance)
        n = self.length(name, body)

        def at(value: Term, i: Term) -> Term:
            return terms.substitute(value, {MEMBER.name: i})

        mean = self.shapes.build((n, ONE), lambda i, j: at(first, i))
        if MEMBER.name not in variance.free:
            return Moments(mean, terms.mul(variance, self.shapes.identity(n)))
        return Moments(
            mean, self.shapes.diagonal(self.shapes.build((n, ONE), lambda i, j: at(variance, i)), 0)
        )

    def is_gaussian(self, term: Term) -> bool:
        """Whether it is linear in normal variables whose means are linear in others."""
        names = set(random_in(term)).union(*map(self.ancestors, random_in(term)))
        stated = (self.laws.get(name) for name in names)
        return degree(term, names) == 1 and all(
            law
            and law.name == "normal"
            and degree(law.parameters[0], names) in (0, 1)
            and not random_in(law.parameters[1])
            for law in stated
        )

    def gaussian_degree(self, term: Term) -> int | None:
        """Its degree, if it is a polynomial in normal variables with fixed parameters."""
        names = random_in(term)
        is_normal = all(
            n in self.laws and self.laws[n].name == "normal" and not self.ancestors(n)
            for n in names
        )
        return degree(term, set(names)) if is_normal else None

    def quadratic(self, term: Term, whole: Term | None = None) -> Quadratic:
        """In all the variables of the whole."""
        whole = whole or term
        self.check_dependence(whole, is_mean=False)
        return as_quadratic(self.elab, term, {n: self.moments(n, whole) for n in random_in(whole)})

    def generating(self, term: Term) -> Term | None:
        """E[exp(term)] for small coefficients, if the term is linear in independent numbers."""
        names = random_in(term)
        is_plain = all(n in self.laws and not self.ancestors(n) for n in names)
        if not is_plain or degree(term, set(names)) != 1:
            return None
        self.check_dependence(term, is_mean=False)
        shapes = {n: self.moments(n, term).mean.shape for n in names}

        def at(name: str = "", value: Term = ZERO) -> Term:
            found = term
            for other, shape in shapes.items():
                found = with_values(found, other, value if other == name else terms.zeros(shape))
            return found

        factors = [terms.function("exp", at())]
        for name, shape in shapes.items():
            law, i = self.laws[name], self.shapes.fresh()
            slope = terms.sub(at(name, self.shapes.unit(shape, i, ONE) if shape else ONE), at())
            if isinstance(law, VectorLaw) or not (own := at_member(law, i).generating(slope)):
                return None
            factors.append(make(Op.PROD, own, i, ONE, shape[0]) if shape else own)
        return terms.mul(*factors)

    def _with_fewer_variables(self, body: Term, names: list[str]) -> Term | None:
        """One variable for many, where the body has them in only one sum, entry or maximum."""
        parts = list(terms.walk(body))
        is_many = len(names) > 1 or any(p.op == Op.RANDOM and (p.args or p.shape) for p in parts)
        power = degree(body, set(names))
        if not is_many or (
            power is not None and power <= 2 and RANKED not in {p.name for p in parts}
        ):
            return None
        body = terms.rewrite(body, _with_one_random_side)
        for part in terms.walk(body):
            if (
                part.shape
                or part.op == Op.RANDOM
                or not part.free <= body.free
                or not (own := random_in(part))
            ):
                continue
            single = make(Op.RANDOM, name=f"{HIDDEN}{self.shapes.fresh().name}")
            simpler = _replaced(body, part, single)
            others = set(random_in(simpler)).union(*map(self.ancestors, random_in(simpler)))
            if others.isdisjoint(own) and (law := self._law_of_part(part)):
                self.laws[single.name] = law
                return simpler
        if any(part.name == RANKED for part in parts):
            raise Unreadable("an order statistic beside other members is beyond the checker")
        return self._of_two_quadratics(body) if power in (3, 4) else None

    def _law_of_part(self, part: Term) -> Law | None:
        if self.gaussian_degree(part) == 1:
            self.check_dependence(part, is_mean=False)
            mean, square = self.mean(part), self.mean(terms.mul(part, part))
            return Law(self.elab, "normal", (mean, terms.sub(square, terms.mul(mean, mean))))
        first = part.args[0] if part.args else part
        if first.op != Op.RANDOM or (law := self.laws.get(first.name)) is None:
            return None
        if part.op == Op.ENTRY and isinstance(law, VectorLaw) and not first.args:
            return law.marginal(part.args[1])
        if any(MEMBER.name in parameter.free for parameter in law.all_parameters):
            return None
        if part.name == RANKED:
            return Ranked(self.elab, RANKED, part.args[1:], law)
        if part.op in (Op.SUM, Op.EXTREME) and (*first.args, ONE) == part.args[1:3]:
            count = part.args[3]
            rank = ONE if part.name == "min" else count
            return (
                law.summed(count)
                if part.op == Op.SUM
                else Ranked(self.elab, RANKED, (rank, count), law)
            )
        return None

    def _of_two_quadratics(self, body: Term) -> Term | None:
        """The mean of their product, as in the variance of a sample variance."""
        is_square = body.op == Op.POW and body.args[1] is terms.TWO
        pair = body.args[:1] * 2 if is_square else body.args if body.op == Op.MUL else ()
        is_many = any(p.op == Op.RANDOM and (p.args or p.shape) for p in terms.walk(body))
        if (
            not is_many
            or len(pair) != 2
            or not all(self.gaussian_degree(q) in (1, 2) and not q.shape for q in pair)
        ):
            return None
        one, other = (self.quadratic(q, body) for q in pair)
        return terms.add(one.covariance(self.elab, other), terms.mul(*map(self.mean, pair)))


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return terms.rewrite(term, lambda part: new if part is old else part, old.free)


def _is_additive(body: Term, one: str, other: str) -> bool:
    """Whether no term of it has both."""
    holding = [arg for arg in body.args if arg.free & {one, other}]
    if body.op == Op.ADD or (body.op == Op.MUL and len(holding) == 1):
        return all(_is_additive(arg, one, other) for arg in holding)
    return not {one, other} <= body.free or degree(body, {one, other}) == 1


def _with_one_random_side(part: Term) -> Term:
    if part.op == Op.COMPARE and all(map(random_in, part.args)):
        gap = terms.sub(*part.args)
        return compare(part.name, gap, terms.zeros(gap.shape))
    return part


def _by_logic(test: Term) -> list[tuple[Term, list[Term]]]:
    """Its indicator as a signed sum of those of simpler conditions, if it has such a form."""
    if test.op == Op.NOT:
        return [(ONE, []), (terms.MINUS_ONE, list(test.args))]
    if test.op == Op.OR and test.args:
        first, rest = test.args[0], make(Op.OR, *test.args[1:])
        if len(test.args) == 1:
            return [(ONE, [first])]
        return [(ONE, [first]), (ONE, [rest]), (terms.MINUS_ONE, [first, rest])]
    if test.op == Op.COMPARE and test.name == r"\ne":
        return [(ONE, []), (terms.MINUS_ONE, [compare("=", *test.args)])]
    return next(_of_extremes(test), []) if test.op == Op.COMPARE and test.name in ORDERS else []


def _of_extremes(test: Term) -> Iterator[list[tuple[Term, list[Term]]]]:
    for (left, right), sign in ((test.args, test.name), (test.args[::-1], FLIPPED[test.name])):
        if left.op == Op.FUNCTION and left.name in ("min", "max", "abs") and random_in(left):
            is_of_each = (sign in ("<", r"\le")) == (left.name != "min")
            if not is_of_each:
                yield [(ONE, []), (terms.MINUS_ONE, [compare(NEGATIONS[sign], left, right)])]
            elif left.name != "abs":
                yield [(ONE, [compare(sign, each, right) for each in left.args])]
