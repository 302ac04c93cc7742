"""Expectations and probabilities under a named distribution, as ordinary terms."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import comb, factorial

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import HALF, ONE, TRUE, ZERO, Op, Term, compare, make, number
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.distributions import DISTRIBUTIONS, NAMES, Distribution
from proofdeck.algebra.library.relations import FLIPPED
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, label

_MAX_DEGREE = 12


@cache
def _syntax(tex: str) -> Syntax:
    return parse(tokenize(tex), lambda name, stem: name == r"\Gamma")


@dataclass(frozen=True)
class Law:
    elab: Elaborator
    name: str
    parameters: tuple[Term, ...]

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS[self.name]

    def _scope(self) -> dict[str, Term]:
        own = dict(zip(self.distribution.parameters, self.parameters, strict=True))
        return {"e": terms.E, r"\pi": terms.PI, **own}

    def _read(self, tex: str, **values: Term) -> Term:
        return self.elab.term(_syntax(tex), {**self._scope(), **values})

    def requirement(self) -> Term:
        if self.parameters[-1].shape:
            return compare(r"\succ", self.parameters[1], terms.zeros(self.parameters[1].shape))
        scope = self._scope()
        whole = (make(Op.WHOLE, scope[name]) for name in self.distribution.whole)
        return make(Op.AND, self.elab.condition(_syntax(self.distribution.requires), scope), *whole)

    def ends(self) -> tuple[Term, Term]:
        return self._read(self.distribution.first), self._read(self.distribution.last)

    def density(self, x: Term) -> Term:
        """Its formula, which says nothing of the values outside its support."""
        if self.name != "normal" or not x.shape:
            return self._read(self.distribution.density, x=x)
        shapes, (mean, covariance) = self.elab.shapes, self.parameters
        gap = shapes.add([x, terms.neg(mean)], 0)
        distance = shapes.product(
            [terms.transpose(gap), shapes.power(covariance, number(-1), 0), gap], 0
        )
        if not covariance.shape:
            raise Unreadable(
                "the covariance of a vector must be a matrix", hint=r"add `\mathbf{I}`"
            )
        return terms.mul(
            terms.power(terms.mul(terms.TWO, terms.PI), terms.neg(terms.mul(HALF, x.rows))),
            terms.power(make(Op.DET, covariance), terms.neg(HALF)),
            terms.function("exp", terms.neg(terms.mul(HALF, distance))),
        )

    def density_anywhere(self, x: Term) -> Term:
        first, last = self.ends()
        if x.shape or (first is terms.neg(terms.INFINITY) and last is terms.INFINITY):
            return self.density(x)
        inside = [compare(r"\le", first, x)] + [compare(r"\le", x, last)] * (
            last is not terms.INFINITY
        )
        if self.distribution.is_discrete:
            inside.append(make(Op.WHOLE, x))
        return make(Op.CASES, self.density(x), make(Op.AND, *inside), ZERO, TRUE)

    def moment(self, k: int) -> Term:
        return self._read(self.distribution.moment, k=number(k)) if k else ONE

    def over_support(self, body: Term, x: Term, ends: tuple[Term, Term] | None = None) -> Term:
        op = Op.SUM if self.distribution.is_discrete else Op.INTEGRAL
        return make(op, body, x, *(ends or self.ends()), shape=body.shape)

    def expectation(self, body: Term, x: Term) -> Term:
        """The mean of `body`, where the bound variable `x` follows this law."""
        if x.name not in body.free:
            return body

        def at(value: Term) -> Term:
            return terms.substitute(body, {x.name: value})

        power = degree(body, {x.name})
        if x.shape:
            return self._of_vector(at, x, power)
        if self.name == "bernoulli":
            p = self.parameters[0]
            return terms.add(terms.mul(terms.sub(ONE, p), at(ZERO)), terms.mul(p, at(ONE)))
        if power is not None and power <= _MAX_DEGREE:
            return terms.add(
                *(terms.mul(weight, at(number(n))) for n, weight in enumerate(self._weights(power)))
            )
        if (
            body.op == Op.CASES
            and body.args[::2] == (ONE, ZERO)
            and (chance := self._probability(body.args[1], x)) is not None
        ):
            return chance
        exponent = body.args[-1] if body.args[:1] == (terms.E,) or body.name == "exp" else None
        if exponent and degree(exponent, {x.name}) == 1 and self.distribution.generating:
            start, end = (terms.substitute(exponent, {x.name: value}) for value in (ZERO, ONE))
            generated = self._read(self.distribution.generating, x=terms.sub(end, start))
            return terms.mul(terms.function("exp", start), generated)
        return self.over_support(terms.mul(body, self.density(x)), x)

    def _weights(self, power: int) -> list[Term]:
        """Weights on 0, 1, …, `power` that give every polynomial of that degree its true mean."""
        falling, coefficients = [], [1]  # of x (x − 1) … (x − k + 1)
        for k in range(power + 1):
            moments = (
                terms.mul(number(c), self.moment(n)) for n, c in enumerate(coefficients) if c
            )
            falling.append(self.moment(k) if self.distribution.is_discrete else terms.add(*moments))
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

    def _of_vector(self, at: Callable[[Term], Term], x: Term, power: int | None) -> Term:
        """A quadratic's mean is its value at the mean, plus half its curvature times the spread."""
        if power is None or power > 2:
            raise Unreadable("of many random variables, only means and covariances are known")
        shapes = self.elab.shapes
        if any(parameter.shape for parameter in self.parameters):
            mean, covariance = self.parameters
            mean = shapes.alike([x, mean], 0, "the variable is {}, but its mean is {}")[1]
            shapes.same(covariance.rows, x.rows)
        else:
            one = shapes.fresh("x")
            first, second = (self.expectation(terms.power(one, number(k)), one) for k in (1, 2))
            mean = shapes.build(x.shape, lambda i, j: first)
            covariance = terms.mul(
                terms.sub(second, terms.mul(first, first)), shapes.identity(x.rows)
            )

        def curvature(index: Term) -> Term:
            unit = shapes.unit(x.shape, index, ONE)
            spread = terms.matmul(covariance, unit)
            same = terms.add(at(terms.add(mean, unit, spread)), at(mean))
            return terms.sub(
                same, terms.add(at(terms.add(mean, unit)), at(terms.add(mean, spread)))
            )

        return (
            at(mean)
            if power < 2
            else terms.add(at(mean), terms.mul(HALF, shapes.total(x.rows, curvature)))
        )

    def _probability(self, condition: Term, x: Term) -> Term | None:
        """That of a condition that bounds x, or None for any other."""
        bounds = _bounds(condition, x)
        if bounds is None:
            return None
        is_discrete = self.distribution.is_discrete
        if len(bounds) == 1 and bounds[0][0] in ("=", r"\ne"):
            mass = self.density_anywhere(bounds[0][1]) if is_discrete else ZERO
            return mass if bounds[0][0] == "=" else terms.sub(ONE, mass)
        first, last = self.ends()
        lowers, uppers = [first], [last]
        for sign, value in bounds:
            if sign in ("=", r"\ne"):
                return None
            if is_discrete:
                rounded = terms.function("floor" if sign in (">", r"\le") else "ceiling", value)
                value = terms.add(rounded, number({">": 1, "<": -1}.get(sign, 0)))
            (lowers if sign in (">", r"\ge") else uppers).append(value)
        lower, upper = _extreme("max", lowers), _extreme("min", uppers)
        whole = self.over_support(self.density(x), x, (lower, upper))
        if terms.INFINITY in terms.walk(lower, upper):
            return whole
        return make(Op.CASES, whole, compare(r"\le", lower, upper), ZERO, TRUE)


class Table(Law):
    """A finite distribution, whose parameters are values and their probabilities in turn."""

    def requirement(self) -> Term:
        return make(Op.AND, *(compare(r"\ge", chance, ZERO) for chance in self.parameters[1::2]))

    def density_anywhere(self, x: Term) -> Term:
        own = self.elab.shapes.fresh("x")
        return self.expectation(terms.indicator(compare("=", own, x)), own)

    def over_support(self, body: Term, x: Term, ends: tuple[Term, Term] | None = None) -> Term:
        return terms.add(
            *(terms.substitute(body, {x.name: value}) for value in self.parameters[::2])
        )

    def expectation(self, body: Term, x: Term) -> Term:
        rows = zip(self.parameters[::2], self.parameters[1::2], strict=True)
        return terms.add(
            *(terms.mul(p, terms.substitute(body, {x.name: value})) for value, p in rows)
        )


def _extreme(name: str, values: list[Term]) -> Term:
    finite = [value for value in values if terms.INFINITY not in terms.walk(value)]
    return terms.function(name, *finite) if len(finite) > 1 else (finite or values)[0]


def _bounds(condition: Term, x: Term) -> list[tuple[str, Term]] | None:
    if condition.op == Op.AND:
        parts = [_bounds(part, x) for part in condition.args]
        return None if None in parts else [bound for part in parts if part for bound in part]
    if condition.op != Op.COMPARE:
        return None
    (left, right), sign = condition.args, condition.name
    if x.name in right.free:
        left, right, sign = right, left, FLIPPED[sign]
    if x.name in right.free:
        return None
    if left.name == "abs" and sign in ("<", r"\le"):
        inner = left.args[0]
        return _bounds(
            make(Op.AND, compare(sign, inner, right), compare(sign, terms.neg(right), inner)), x
        )
    if left.op == Op.ADD and x in left.args:
        rest = terms.add(*(part for part in left.args if part is not x))
        return (
            None
            if x.name in rest.free or left.args.count(x) > 1
            else [(sign, terms.sub(right, rest))]
        )
    return [(sign, right)] if left is x else None


def law_of(elab: Elaborator, head: Syntax, parameters: list[Term]) -> Law | None:
    name = NAMES.get(label(head))
    if name is None or len(parameters) != len(DISTRIBUTIONS[name].parameters):
        return None
    return Law(elab, name, tuple(parameters))


def _is_run(items: tuple[Syntax, ...]) -> bool:
    """Whether they are `1, 2, …, n`, in steps of one."""
    dots = [item.op == Node.DOTS for item in items]
    if dots.count(True) != 1 or dots[0] or dots[-1]:
        return False
    neighbours = (pair for pair in pairwise(items) if Node.DOTS not in (pair[0].op, pair[1].op))
    return all(fingerprint(Syntax(Node.ADD, (a, UNIT))) == fingerprint(b) for a, b in neighbours)


def stated_law(elab: Elaborator, node: Syntax, scope: Scope | None = None) -> Law:
    """The law on the right of `X \\sim`."""
    if node.op == Node.TABLE:
        cells = (cell for row in node.args for cell in (row.args[0].args[1].args[1], row.args[1]))
        return Table(elab, "table", tuple(elab.scalar(cell, {}, "this") for cell in cells))
    head = node
    items: tuple[Syntax, ...] = ()
    if node.op == Node.CALL:
        head, items = node.args[0], node.args[1].items()
    elif node.op == Node.MUL and len(node.args) == 2 and node.args[1].op == Node.BRACKET:
        head, items = node.args[0], node.args[1].args[0].items()
    is_set = "{}" in (node.text, *(arg.text for arg in node.args[1:2]))
    if is_set and NAMES.get(label(head)) == "uniform":
        items = items[0].args[0].items() if len(items) == 1 and items[0].args else items
        if not _is_run(items):
            hint = r"write `\{1, \dots, n\}`, or give each `P(X = …)`"
            raise Unreadable("cannot tell which values this set holds", node.at, hint)
        head, items = Syntax(Node.NAME, text="DiscreteUniform"), (items[0], items[-1])
    if head.op == Node.POW and head.args[1].text == "2":
        head = head.args[0]
    if head.op == Node.SUB and not items:
        head, items = head.args[0], (head.args[1],)
    law = law_of(elab, head, [elab.term(item, scope or {}) for item in items])
    if law is None or (node.op == Node.CALL and label(head) == r"\chi" and len(items) != 1):
        hint = "the known ones are " + ", ".join(DISTRIBUTIONS)
        raise Unreadable("this is not a known distribution with its parameters", node.at, hint)
    return law


def depends_on(elab: Elaborator, name: str) -> set[str]:
    """The symbols in a variable's distribution, and in those of its random parameters."""
    found, waiting = set[str](), [name]
    while waiting:
        if law := elab.context.laws.get(waiting.pop()):
            own = set[str]().union(*(p.free for p in stated_law(elab, law.condition).parameters))
            waiting += own - found
            found |= own
    return found
