"""Sums, integrals and limits of scalar functions, in closed form."""

from collections.abc import Callable

import sympy
from sympy import Add, Mul, Piecewise, S, Symbol
from sympy.core.function import AppliedUndef

from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.prove.atoms import Atoms, Expr, Range, ordered
from proofdeck.algebra.prove.facts import UNDEFINED, solved_for
from proofdeck.algebra.prove.metering import metered

_CONVERGES = "each series and integral converges"
_MAX_TERMS = 5000
_POLES = {sympy.tan: sympy.cos, sympy.sec: sympy.cos, sympy.cot: sympy.sin, sympy.csc: sympy.sin}
_UNFINISHED = (sympy.Sum, sympy.Integral, sympy.Limit, sympy.AccumBounds, sympy.Order)


class ClosedForms:
    def __init__(self, atoms: Atoms) -> None:
        self.atoms = atoms
        self.probabilities: list[Expr] = []  # symbols that lie strictly between 0 and 1
        self.conditions: list[tuple[str, Expr]] = []  # on which the closed forms so far rest

    def _convergent(self, result: Expr) -> Expr:
        """The value under sympy's condition for convergence, which the proof must then meet."""

        def is_conditional(part: Expr) -> bool:
            return bool(
                part.func is Piecewise
                and len(part.args) == 2
                and part.args[1].expr.has(*_UNFINISHED)
            )

        def value(part: Expr) -> Expr:
            self.conditions.append((_CONVERGES, part.args[0].cond))
            return part.args[0].expr

        return result.replace(is_conditional, value)

    def _knowing_ranges(self, work: Callable[[Expr], Expr], body: Expr) -> Expr:
        """sympy has no assumption for p < 1, so p is 1/(1 + u) while it works."""
        odds = {p: self.atoms.symbol("positive") for p in self.probabilities if body.has(p)}
        result = work(body.xreplace({p: 1 / (1 + u) for p, u in odds.items()}))
        return result.xreplace({u: 1 / p - 1 for p, u in odds.items()})

    def sum(self, body: Expr, index: Symbol, span: Range) -> Expr | None:
        if body.is_polynomial(index) and span[1].is_finite:
            return Add(
                *(
                    coefficient
                    * (
                        metered(sympy.bernoulli, k + 1, span[1] + 1)
                        - metered(sympy.bernoulli, k + 1, span[0])
                    )
                    / (k + 1)
                    for (k,), coefficient in sympy.Poly(body, index).terms()
                )
            )
        if body.func is sympy.log and body.args[0].is_positive and span[1].is_finite:
            product = metered(sympy.product, body.args[0], (index, *span))
            return None if product.has(sympy.Product) else sympy.log(product)
        if span[1].is_Integer and span[1] > _MAX_TERMS:
            raise Unprovable
        known = len(self.conditions)
        result = self._convergent(metered(sympy.summation, body, (index, *span)))
        if span[1].is_finite and span[0].is_finite:
            del self.conditions[known:]  # they come from the series that sympy went through
        return None if result.has(*_UNFINISHED, sympy.hyper, S.NaN, S.ComplexInfinity) else result

    def limit(self, body: Expr, variable: Symbol, target: Expr, side: str) -> Expr:
        if body.atoms(AppliedUndef) and target.is_finite:
            return _by_hopital(body, variable, target)
        direction = side if side in ("+", "-") else "+-" if target.is_finite else "-"
        result = self._knowing_ranges(
            lambda f: metered(sympy.limit, f, variable, target, direction).doit(), body
        )
        if result.has(*_UNFINISHED, S.ComplexInfinity):
            raise Unprovable
        # sympy takes every coefficient to be nonzero, so each one's zero is a case of its own.
        products = (
            part.as_independent(variable)[0]
            for part in ordered(body.atoms(Mul))
            if part.has(variable)
        )
        for factor in dict.fromkeys(f for product in products for f in Mul.make_args(product)):
            if factor.is_zero is None and factor.free_symbols and not factor.is_Pow:
                symbol = ordered(factor.free_symbols)[0]
                if (line := solved_for(factor, symbol)) is None:
                    raise Unprovable
                special, expected = (expr.xreplace({symbol: line[1]}) for expr in (body, result))
                is_defined = not special.has(*UNDEFINED) and not expected.has(*UNDEFINED)
                if (
                    is_defined
                    and sympy.expand(self.limit(special, variable, target, side) - expected) != 0
                ):
                    raise Unprovable
        return result

    def integral(self, body: Expr, x: Symbol, lower: Expr, upper: Expr) -> Expr:
        if any(atom.has(x) for atom in self.atoms.within(body)):
            raise Unprovable
        parts = [
            term.as_independent(x, as_Add=False) for term in Add.make_args(sympy.expand_mul(body))
        ]
        if body.atoms(AppliedUndef):
            return Add(*(c * self._of_unknown(f, x, lower, upper) for c, f in parts))
        if (
            upper is S.Infinity
            and body.has(sympy.exp)
            and not any(p.exp.is_negative and p.has(x) for p in body.atoms(sympy.Pow))
        ):
            waves = body.rewrite([sympy.sin, sympy.cos, sympy.sinh, sympy.cosh], sympy.exp)
            pieces = Add.make_args(sympy.expand_mul(waves))
            parts = [term.as_independent(x, as_Add=False) for term in pieces]
        found = [_standard(f, x, lower, upper, self.conditions) for _, f in parts]
        if None not in found:
            return Add(*(c * value for (c, _), value in zip(parts, found, strict=True)))
        if _may_cross_pole(body, x, lower, upper):
            raise Unprovable
        result = self._convergent(metered(sympy.integrate, body, (x, lower, upper)))
        if result.has(*_UNFINISHED):
            return Add(*(c * self._of_unknown(f, x, lower, upper) for c, f in parts))
        return result

    def _of_unknown(self, body: Expr, x: Symbol, lower: Expr, upper: Expr) -> Expr:
        """F(upper) − F(lower), for an antiderivative F of which nothing else is known."""
        if (body.func is sympy.Derivative and body.variables[-1] == x) or not body.has(x):
            primitive = metered(sympy.integrate, body, x)
            return primitive.subs(x, upper) - primitive.subs(x, lower)
        if not (upper - lower).is_finite and not body.atoms(AppliedUndef):
            self.conditions.append((_CONVERGES, S.false))
        others = ordered(body.free_symbols - {x})
        function = self.atoms.function(
            ("integral", body.xreplace({x: Symbol("_x")})), {"complex": True}
        )
        return function(upper, *others) - function(lower, *others)


def _may_cross_pole(body: Expr, x: Symbol, lower: Expr, upper: Expr) -> bool:
    """sympy subtracts the values of an antiderivative, whatever lies between the limits."""
    step = sympy.Dummy(positive=True)
    inside = {
        (True, True): (lower + upper * step) / (1 + step),
        (True, False): lower + step * sympy.sign(upper),
        (False, True): upper + step * sympy.sign(lower),
    }.get((not lower.is_infinite, not upper.is_infinite), x)
    below = [power.base for power in body.atoms(sympy.Pow) if not power.exp.is_nonnegative]
    below += [_POLES[call.func](call.args[0]) for call in body.atoms(*_POLES)]
    # With no letter left open, the search has already integrated it numerically.
    is_open = bool(sympy.Tuple(body, lower, upper).free_symbols - {x})
    return is_open and not all(
        metered(sympy.factor, base.subs(x, inside)).is_zero is False
        for base in below
        if base.has(x)
    )


def _by_hopital(body: Expr, variable: Symbol, target: Expr) -> Expr:
    """For a quotient of unknown functions, which are taken to be smooth."""
    above, below = body.as_numer_denom()
    is_smooth = all(isinstance(f, AppliedUndef) for f in body.atoms(sympy.Function))
    for _ in range(4 if is_smooth and all(p.exp.is_Integer for p in body.atoms(sympy.Pow)) else 0):
        top, bottom = (part.subs(variable, target).doit() for part in (above, below))
        if bottom.is_zero is False:
            return top / bottom
        if top.expand() != 0 or bottom != 0:
            break
        above, below = above.diff(variable), below.diff(variable)
    raise Unprovable


def _standard(
    body: Expr, x: Symbol, lower: Expr, upper: Expr, conditions: list[tuple[str, Expr]]
) -> Expr | None:
    """The gamma, Gaussian and beta integrals, which sympy takes far longer to find."""
    powers: dict[Expr, Expr] = {}
    for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(body)):
        powers[base] = powers.get(base, 0) + exponent
    inside, k = sympy.expand(powers.pop(S.Exp1, S.Zero)), powers.pop(x, S.Zero)
    m = powers.pop(1 - x, S.Zero) if (lower, upper) == (0, 1) else S.Zero
    powers.pop(S.One, None)
    if powers or (k + m).has(x) or not inside.is_polynomial(x) or sympy.degree(inside, x) > 2:
        return None
    c, b, a = (inside.coeff(x, n) for n in range(3))
    if (lower, upper) == (0, 1) and not inside and (k + 1).is_positive and (m + 1).is_positive:
        return sympy.gamma(k + 1) * sympy.gamma(m + 1) / sympy.gamma(k + m + 2)
    if (
        (lower, upper) == (0, S.Infinity)
        and (k + 1).is_positive
        and bool(a) != bool(b)
        and ((k.is_integer and not a) or inside.is_real)
    ):
        conditions.append((_CONVERGES, sympy.re(-a - b) > 0))
        n = 2 if a else 1
        return (
            sympy.exp(c)
            * sympy.gamma((k + 1) / n)
            / (n * metered(sympy.factor, -a - b) ** ((k + 1) / n))
        )
    if (
        (lower, upper) == (-S.Infinity, S.Infinity)
        and a.is_negative
        and k.is_Integer
        and 0 <= k < 9
    ):
        moments = [S.One, -b / (2 * a)]
        for n in range(2, k + 1):
            moments.append(moments[1] * moments[-1] - (n - 1) * moments[-2] / (2 * a))
        return (
            sympy.sqrt(-S.Pi / a)
            * sympy.exp(metered(sympy.factor, c - b**2 / (4 * a)))
            * moments[k]
        )
    return None
