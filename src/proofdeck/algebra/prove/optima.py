"""Optima, by stationarity and curvature."""

from collections.abc import Callable

import sympy
from sympy import Add, Mul, S

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term
from proofdeck.algebra.library.functions import Smoothness, smoothness_of
from proofdeck.algebra.prove.atoms import Delta, Expr, UnitStep
from proofdeck.algebra.prove.facts import Facts
from proofdeck.algebra.prove.identities import numerator
from proofdeck.algebra.prove.metering import metered
from proofdeck.algebra.prove.signs import Signs
from proofdeck.algebra.prove.translation import Bindings


class Optima:
    def __init__(self, signs: Signs, are_equal: Callable[[Term, Term], bool]) -> None:
        self.signs, self.identities, self.translator = signs, signs.identities, signs.translator
        self.calculus = self.translator.calculus
        self.facts = Facts()
        self._are_equal = are_equal

    def is_attained_at(self, optimum: Term, candidate: Term) -> bool:
        """Whether the candidate is the one and only place of the optimum."""
        body, variable, domain = self._parts(optimum)
        if not variable.shape:
            line, place = (
                _Line(self, body, variable, domain, {}),
                self.translator.scalar(candidate, {}),
            )
            return line.is_least_at(place) and line.is_never_flat(place)
        gradient = terms.substitute(self.gradient(body, variable), {variable.name: candidate})
        if not self._are_equal(gradient, terms.zeros(variable.shape)):
            return False
        direction = self.translator.new_variable(variable.shape, "nonzero")
        curvature = self._curvature(body, variable, domain, direction)
        if variable.rows.op == Op.NUMBER and variable.columns is ONE:
            if self.signs.is_definite(self.hessian(body, variable, candidate), True, self.facts):
                return self.signs.holds(curvature, False, self.facts)
        elif self.signs.holds(curvature, True, self.facts):
            return True
        # Where the curvature is that of a matrix which the candidate inverts, it is not zero.
        inverted = (
            p.args[0]
            for p in terms.walk(candidate)
            if p.op == Op.INVERSE and p.rows is variable.rows
        )
        images = (terms.matmul(matrix, direction) for matrix in inverted)
        forms = (
            self.translator.scalar(self.calculus.inner_product(direction, image), {})
            for image in images
        )
        is_strict = any(metered(sympy.cancel, curvature / form).is_nonzero for form in forms)
        return is_strict and self.signs.holds(curvature, False, self.facts)

    def solved(self, optimum: Term, bound: Bindings) -> Term | Expr:
        """Where the optimum is, or its value."""
        body, variable, domain = self._parts(optimum)
        wants_place = optimum.name.startswith("arg")
        if not variable.shape:
            line = _Line(self, body, variable, domain, bound)
            place = line.least()
            if not (line.is_never_flat if wants_place else line.reaches)(place):
                raise Unprovable
            return (
                place
                if wants_place
                else self.translator.scalar(optimum.args[0], {**bound, variable.name: place})
            )
        if degree(body, {variable.name}) != 2 or variable.columns is not ONE or domain.args:
            raise Unprovable
        origin = terms.zeros(variable.shape)
        hessian = self.hessian(body, variable, origin)
        at_zero = terms.substitute(self.gradient(body, variable), {variable.name: origin})
        if not self.signs.is_definite(hessian, True, self.facts):
            raise Unprovable
        place = terms.neg(terms.matmul(terms.inverse(hessian), at_zero))
        return place if wants_place else terms.substitute(optimum.args[0], {variable.name: place})

    def _parts(self, optimum: Term) -> tuple[Term, Term, Term]:
        """As a minimum."""
        body, variable, domain = optimum.args
        if (
            optimum.name.startswith("arg")
            and body.op == Op.POW
            and body.args[1] is terms.HALF
            and body.args[0].op == Op.SUM
        ):
            body = body.args[0] if self._is_nonnegative(body.args[0], variable) else body
        if any(
            variable.name in p.free and smoothness_of(p) is not Smoothness.SMOOTH
            for p in terms.walk(body)
        ):
            raise Unprovable
        return body if optimum.name.endswith("min") else terms.neg(body), variable, domain

    def _is_nonnegative(self, body: Term, variable: Term) -> bool:
        anywhere = terms.substitute(
            body, {variable.name: self.translator.new_variable(variable.shape)}
        )
        return self.signs.holds(self.translator.scalar(anywhere, {}), False, self.facts)

    def gradient(self, body: Term, variable: Term) -> Term:
        def slope(i: Term, j: Term) -> Term:
            return self._along(
                body, variable, variable, self.calculus.unit(variable.shape, i, j), 1
            )

        return self.calculus.build(variable.shape, slope)

    def hessian(self, body: Term, variable: Term, point: Term) -> Term:
        i, j, step = (self.calculus.fresh() for _ in range(3))
        moved = terms.add(point, terms.mul(step, self.calculus.unit(variable.shape, j, ONE)))
        gradient = terms.substitute(self.gradient(body, variable), {variable.name: moved})
        rate = terms.substitute(self.calculus.rate(gradient, step), {step.name: ZERO})
        return terms.make(Op.BUILD, terms.entry(rate, i), i, j, shape=(variable.rows,) * 2)

    def _along(self, body: Term, variable: Term, point: Term, direction: Term, order: int) -> Term:
        step = self.calculus.fresh("t")
        body = terms.substitute(body, {variable.name: terms.add(point, terms.mul(step, direction))})
        for _ in range(order):
            body = self.calculus.rate(body, step)
        return terms.substitute(body, {step.name: ZERO})

    def _curvature(self, body: Term, variable: Term, domain: Term, direction: Term) -> Expr:
        """The second derivative along a line through any point, if all points are allowed."""
        poles = (
            p.args[0]
            for p in terms.walk(body)
            if p.op in (Op.POW, Op.INVERSE) and p.args[-1].value < 1
        )
        if domain.args or any(variable.name in base.free for base in poles):
            raise Unprovable
        point = self.translator.new_variable(variable.shape)
        return self.translator.scalar(self._along(body, variable, point, direction, 2), {})


class _Line:
    """A function of one number, on an interval."""

    def __init__(
        self, optima: Optima, body: Term, variable: Term, domain: Term, bound: Bindings
    ) -> None:
        self.signs, translator = optima.signs, optima.translator
        self.outer = facts = optima.facts
        logs = [
            p.args[0]
            for p in terms.walk(body)
            if p.name == "log" and degree(p.args[0], {variable.name}) == 1
        ]
        probe = translator.atoms.symbol()
        conditions = [
            translator.condition(part, {**bound, variable.name: probe})
            for part in terms.walk(domain)
            if part.op == Op.COMPARE
        ]
        known = set(bound) | {variable.name}
        conditions += [
            translator.scalar(u, {**bound, variable.name: probe}) > 0
            for u in logs
            if all("#" not in n or n in known for n in u.free)
        ]
        conditions = [condition for condition in conditions if condition is not S.true]
        if any(p.op in (Op.OR, Op.NOT) for p in terms.walk(domain)) or not all(
            hasattr(c, "gts") for c in conditions
        ):
            raise Unprovable
        edges = [c.gts - c.lts for c in conditions]
        if any(edge.diff(probe).has(probe) for edge in edges):
            raise Unprovable
        is_positive = any(
            c.func in (sympy.Gt, sympy.Lt) and (e / probe).is_positive
            for c, e in zip(conditions, edges, strict=True)
        )
        self.x = x = translator.atoms.symbol("positive" if is_positive else "real")
        self.edges = [edge.xreplace({probe: x}) for edge in edges]
        for condition, edge in zip(conditions, self.edges, strict=True):
            facts = facts.plus(
                "positive" if condition.func in (sympy.Gt, sympy.Lt) else "nonnegative", edge
            )
        self.facts = facts
        self.slope = translator.scalar(
            translator.calculus.rate(body, variable), {**bound, variable.name: x}
        )
        self.slope = optima.identities.cancelled(self.slope)
        if self.slope.has(Delta, UnitStep) or any(
            atom.has(x) for atom in translator.atoms.within(self.slope)
        ):
            raise Unprovable
        value = translator.scalar(body, {**bound, variable.name: x})
        powers = (factor for factor in Mul.make_args(value) if factor.is_Pow and factor.has(x))
        if any(not power.exp.is_Rational for power in powers):
            for sign in (sign for sign in (1, -1) if self.signs.holds(sign * value, True, facts)):
                # The slope of a likelihood has the sign of that of its logarithm, which is simpler.
                parts = Add.make_args(sympy.expand_mul(self.slope / (sign * value), deep=False))
                self.slope = Add(*(sympy.powsimp(part, combine="exp") for part in parts))
        poles = Mul.make_args(
            metered(
                sympy.factor,
                sympy.together(value).as_numer_denom()[1]
                * sympy.together(self.slope).as_numer_denom()[1],
            )
        )
        for base in (pole.as_base_exp()[0] for pole in poles if pole.has(x)):
            if not any(self.signs.holds(sign * base, True, facts) for sign in (1, -1)):
                raise Unprovable

    def reaches(self, place: Expr) -> bool:
        """Whether the place is not an open end."""
        open_ends = (edge for edge in self.edges if edge in self.facts.positive)
        return all(
            self.signs.holds(e.xreplace({self.x: place}), True, self.outer) for e in open_ends
        )

    def is_never_flat(self, place: Expr) -> bool:
        """Whether no values of the other symbols make the slope zero everywhere."""
        divisors = Mul.make_args(metered(sympy.factor, sympy.together(place).as_numer_denom()[1]))
        nonzero = [divisor.as_base_exp()[0] for divisor in divisors]

        def is_nonzero(expr: Expr) -> bool:
            bases = (
                factor.as_base_exp()[0] for factor in Mul.make_args(metered(sympy.factor, expr))
            )
            return all(
                base in nonzero
                or any(self.signs.holds(s * base, True, self.facts) for s in (1, -1))
                for base in bases
            )

        for factor in Mul.make_args(
            metered(sympy.factor, sympy.together(self.slope).as_numer_denom()[0])
        ):
            base = factor.as_base_exp()[0]
            coefficients = (
                base.as_poly(self.x).all_coeffs() if base.is_polynomial(self.x) else [base]
            )
            if base.free_symbols != {self.x} and not any(map(is_nonzero, coefficients)):
                return False
        return True

    def least(self) -> Expr:
        factors = [
            f.as_base_exp()[0]
            for f in Mul.make_args(metered(sympy.factor, numerator(self.slope)))
            if f.has(self.x)
        ]
        for factor in factors:
            if factor.is_polynomial(self.x) and sympy.degree(factor, self.x) > 2:
                continue
            for root in metered(sympy.solve, factor, self.x, simplify=False, check=False):
                if self.is_least_at(root):
                    return root
        raise Unprovable

    def is_least_at(self, place: Expr) -> bool:
        """The function falls until the place and rises after it, or is convex and flat there."""
        x, holds = self.x, self.signs.holds
        is_real = all(
            holds(p.base, False, self.outer) for p in place.atoms(sympy.Pow) if not p.exp.is_integer
        )
        if (
            place.has(S.ImaginaryUnit)
            or not is_real
            or not all(holds(e.xreplace({x: place}), False, self.outer) for e in self.edges)
        ):
            return False
        # With x = c·u, the root in c drops out of f′(x)(x − c).
        if (
            x.is_positive
            and place.has(sympy.Pow)
            and any(not p.exp.is_integer for p in place.atoms(sympy.Pow))
            and holds(self.slope.xreplace({x: place * x}) * (x - 1), False, self.outer)
        ):
            return True
        if holds(self.slope * (x - place), False, self.facts):
            return True
        is_flat = self.signs.identities.is_zero(self.slope.xreplace({x: place}), self.outer)
        return is_flat and holds(self.slope.diff(x), False, self.facts)
