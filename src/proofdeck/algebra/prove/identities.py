"""Shows that an expression is zero wherever it is defined."""

from collections.abc import Iterator
from itertools import permutations
from math import factorial

import sympy
from sympy import Add, Mul, S
from sympy.functions.elementary.hyperbolic import HyperbolicFunction, InverseHyperbolicFunction
from sympy.functions.elementary.trigonometric import (
    InverseTrigonometricFunction,
    TrigonometricFunction,
)

from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.prove.atoms import Expr, Range, UnitStep, ordered
from proofdeck.algebra.prove.facts import UNDEFINED, Facts, branches, generators, solved_for
from proofdeck.algebra.prove.metering import metered
from proofdeck.algebra.prove.noncommutative import Rewriter
from proofdeck.algebra.prove.translation import Translator

MAX_DEPTH = 6
_WAVES = (TrigonometricFunction, HyperbolicFunction)
_CONTINUOUS = {sympy.asin, sympy.acos, sympy.atan, sympy.log, sympy.exp, sympy.sin, sympy.cos}
_COUNTING = (sympy.factorial, sympy.binomial, sympy.gamma, sympy.RisingFactorial)


_LAWS = [
    (_COUNTING, r"by $\Gamma(x + 1) = x \, \Gamma(x)$"),
    (_WAVES, "once the trigonometric or hyperbolic functions are written as exponentials"),
    ((sympy.log,), "by the laws of logarithms"),
    ((S.ImaginaryUnit, sympy.conjugate), "in its real and its imaginary part"),
]


def numerator(expr: Expr) -> Expr:
    return sympy.expand(sympy.together(expr).as_numer_denom()[0], log=False)


class Identities:
    def __init__(self, translator: Translator) -> None:
        self.translator, self.atoms, self.sums = translator, translator.atoms, translator.sums
        self.equations: list[tuple[Expr, Expr, Expr]] = []  # entries of matrices that are zero
        self.reason = ""
        self._rewriter: Rewriter | None = None

    def is_zero(self, expr: Expr, facts: Facts, depth: int = 0) -> bool:
        """Sets `reason` to how it was shown."""
        self.reason = self._why_zero(expr, facts, depth)
        return bool(self.reason)

    def _why_zero(self, expr: Expr, facts: Facts, depth: int) -> str:
        if expr == 0:
            return "term by term"
        if depth > MAX_DEPTH or expr.has(*UNDEFINED, S.Infinity, S.NegativeInfinity):
            return ""
        before, expr = expr, self.cancelled(expr)
        if (top := numerator(expr)) == 0:
            if expr != before:
                return (
                    "by the premises" if self.equations else "once each matrix cancels its inverse"
                )
            return "once it is multiplied out, over a common denominator"
        if self._follows(top, facts):
            return "by the premises"
        normal = self._normal(expr)
        if normal != expr and ((top := numerator(normal)) == 0 or self._follows(top, facts)):
            laws = (words for kinds, words in _LAWS if expr.has(*kinds))
            return next(laws, "by the laws of powers") + " and the premises" * bool(top != 0)
        if depth == 0 and expr.has(UnitStep, sympy.Abs, sympy.Max, sympy.Min):
            odds = {
                p: 1 / (1 + self.atoms.symbol("positive"))
                for p in self.translator.forms.probabilities
            }
            expr, facts = expr.xreplace(odds), facts.replaced(odds)
        if (cases := branches(self.atoms, expr, facts)) is not None:
            if all(
                case.has(*UNDEFINED) or self.is_zero(case, kept, depth + 1) for case, kept in cases
            ):
                return "in each case" * (not all(case.has(*UNDEFINED) for case, _ in cases))
            return ""
        if any(atom.func in self.atoms.sums for atom in self.atoms.within(top)):
            bodies = self.summands(top, 1) if depth < 2 else ()
            return "for each term of the sum" * any(
                self.is_zero(b, facts, depth + 2) for b in bodies
            )
        is_algebraic = all(g.is_Symbol or g.func in self.atoms.properties for g in generators(top))
        return "by standard identities" * (not is_algebraic and self._simplifies(expr, facts))

    def cancelled(self, expr: Expr) -> Expr:
        """With each inverse, orthogonal matrix and equation between matrices used."""
        if (
            self.equations
            or self.atoms.inverses
            or any(combined(p).is_orthonormal for p in self.atoms.properties.values())
        ):
            self._rewriter = self._rewriter or Rewriter(self.translator, self.equations)
            return self._rewriter.reduced(expr)
        return expr

    def in_real_parts(self, expr: Expr) -> Expr:
        symbols = (symbol for symbol in ordered(expr.free_symbols) if not symbol.is_real)
        expr = expr.xreplace(
            {s: self.atoms.symbol() + S.ImaginaryUnit * self.atoms.symbol() for s in symbols}
        )
        return (
            sympy.expand_complex(expr)
            if expr.has(sympy.Abs, sympy.re, sympy.im, sympy.conjugate)
            else expr
        )

    def _normal(self, expr: Expr) -> Expr:
        """Everything in terms of exp, log and Γ, whose algebra `expand` knows."""
        if expr.has(*_COUNTING):
            expr = sympy.expand_func(expr.rewrite(sympy.gamma))
        if self.translator.is_complex:
            return self.in_real_parts(expr).rewrite(_WAVES, sympy.exp)
        expr = sympy.powsimp(expr, combine="exp").rewrite(InverseHyperbolicFunction, sympy.log)
        expr = expr.replace(
            lambda p: p.is_Pow and p.base.is_positive and not p.exp.is_Rational,
            lambda p: sympy.exp(p.exp * sympy.log(p.base), evaluate=False),
        )
        expr = expr.replace(
            lambda p: p.is_Pow and p.base.is_Add and not p.exp.is_Integer,
            lambda p: metered(sympy.factor, p.base) ** p.exp,
        )
        expr = expr.replace(sympy.log, self.sums.logarithm)
        if expr.has(InverseTrigonometricFunction):
            expr = sympy.expand_trig(expr)
        return expr.rewrite(_WAVES, sympy.exp)

    def _follows(self, top: Expr, facts: Facts) -> bool:
        """Whether the premises' equations make a polynomial vanish."""
        equations = [
            *map(numerator, facts.zero),
            *(atom**2 - 1 for atom in self.translator.unit_squares),
        ]
        equations = [equation for equation in equations if equation != 0]
        if not equations:
            return False
        if numerator(self.eliminated(top, equations)) == 0:
            return True
        # A quantity that is not zero has a reciprocal, which lets the ideal divide by it.
        names = list(dict.fromkeys(g for expr in (top, *equations) for g in generators(expr)))
        units = [
            *(g for g in names if g.is_zero is False),
            *map(numerator, (*facts.nonzero, *facts.positive)),
        ]
        equations += [Mul(*units) * self.atoms.symbol() - 1] if units else []
        plain = {g: self.atoms.symbol() for expr in (top, *equations) for g in generators(expr)}
        if len(plain) > 14:
            return False
        basis = metered(
            sympy.groebner, [e.xreplace(plain) for e in equations], *plain.values(), order="grevlex"
        )
        return bool(basis.exprs != [1] and basis.contains(top.xreplace(plain)))

    def eliminated(self, expr: Expr, equations: list[Expr]) -> Expr:
        """Uses each equation that can be solved for one of its quantities."""
        waiting = list(equations)
        while waiting:
            equation = numerator(waiting.pop(0))
            for unknown in ordered(generators(equation))[::-1]:
                line = solved_for(equation, unknown)
                is_size = unknown.is_integer and not equation.is_integer
                if line and line[0].is_zero is False and not is_size:
                    expr, *waiting = (e.xreplace({unknown: line[1]}) for e in (expr, *waiting))
                    break
        return expr

    def _simplifies(self, expr: Expr, facts: Facts) -> bool:
        expr = self.eliminated(expr, list(facts.zero))
        expr = expr.xreplace(
            {
                p: 1 / (1 + self.atoms.symbol("positive"))
                for p in self.translator.forms.probabilities
            }
        )
        if expr.has(InverseTrigonometricFunction) and self._is_constant_zero(expr):
            return True
        return bool(
            metered(sympy.simplify, expr) == 0
            or (
                expr.is_number
                and expr.is_algebraic
                and metered(sympy.minimal_polynomial, expr).is_Symbol
            )
        )

    def _is_constant_zero(self, expr: Expr) -> bool:
        """Whether it is continuous on an interval, flat, and zero at one point."""
        functions = {function.func for function in expr.atoms(sympy.Function)}
        if len(expr.free_symbols) != 1 or not functions <= _CONTINUOUS:
            return False
        (x,) = expr.free_symbols
        poles = (p.base for p in expr.atoms(sympy.Pow) if p.exp.is_negative)
        is_linear = all(
            f.args[0].is_polynomial(x) and sympy.degree(f.args[0], x) < 2
            for f in expr.atoms(sympy.asin, sympy.acos, sympy.log)
        )
        if (
            not is_linear
            or not all(base.is_zero is False for base in poles)
            or any(p.exp.q > 1 for p in expr.atoms(sympy.Pow) if p.has(x) and p.exp.is_Rational)
        ):
            return False
        return bool(expr.subs(x, 1) == 0 and metered(sympy.simplify, expr.diff(x)) == 0)

    def summands(self, polynomial: Expr, most: int) -> Iterator[Expr]:
        """For each range, an h such that the polynomial is a positive multiple of Σ h.

        A product of sums becomes a sum over several indices, and h is made symmetric in those. That
        turns Cauchy–Schwarz into Lagrange's identity.
        """
        atoms = self.atoms
        spans = [
            atoms.ranges[i]
            for g in generators(polynomial)
            if g.func in atoms.sums
            for i in atoms.sums[g.func].indices
        ]
        for span in dict.fromkeys(spans):
            if (body := self._summand(polynomial, span, most)) is not None:
                yield body

    def _summand(self, polynomial: Expr, span: Range, most: int) -> Expr | None:
        atoms, rows = self.atoms, []
        for monomial in Add.make_args(polynomial):
            sums, rest = [], []
            for factor in Mul.make_args(monomial):
                base, exponent = factor.as_base_exp()
                meaning = atoms.sums.get(base.func)
                if (
                    meaning
                    and exponent.is_Integer
                    and exponent > 0
                    and span in map(atoms.ranges.get, meaning.indices)
                ):
                    sums += [base] * int(exponent)
                else:
                    rest.append(factor)
            rows.append((sums, Mul(*rest)))
        degree, count = max(len(sums) for sums, _ in rows), span[1] - span[0] + 1
        if degree > most or not count.is_positive:
            return None
        indices = [atoms.index(span) for _ in range(degree)]
        body = Add(
            *(
                rest
                * Mul(*(self.term_of(s, i) for s, i in zip(sums, indices, strict=False)))
                * count ** (len(sums) - degree)
                for sums, rest in rows
            )
        )
        images = (
            body.xreplace(dict(zip(indices, order, strict=True))) for order in permutations(indices)
        )
        return Add(*images) / factorial(degree)

    def term_of(self, atom: Expr, index: Expr) -> Expr:
        """The summand at one index, with the others summed; a square if it can be."""
        body, indices = self.atoms.opened(atom)
        options = [
            self.sums.total(
                body.xreplace({pivot: index}), *(other for other in indices if other != pivot)
            )
            for pivot in indices
            if self.atoms.ranges[pivot] == self.atoms.ranges[index]
        ]
        if not options:
            return atom / (self.atoms.ranges[index][1] - self.atoms.ranges[index][0] + 1)
        return next((option for option in options if option.is_nonnegative), options[0])
