"""Shows that an expression is nonnegative, or positive, wherever it is defined."""

import sympy
from sympy import Add, Mul, S

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.prove.atoms import Expr, ordered
from proofdeck.algebra.prove.facts import UNDEFINED, Facts, branches, generators
from proofdeck.algebra.prove.identities import Identities
from proofdeck.algebra.prove.metering import metered

_MAX_DEPTH = 7
_BY_SLOPE = "since it falls towards such a value and rises after it"
_SMOOTH = (
    sympy.exp,
    sympy.log,
    sympy.sin,
    sympy.cos,
    sympy.sinh,
    sympy.cosh,
    sympy.tanh,
    sympy.atan,
)


def _plainly(expr: Expr, strict: bool) -> bool:
    return bool(expr.is_extended_positive if strict else expr.is_extended_nonnegative)


class Signs:
    def __init__(self, identities: Identities) -> None:
        self.identities, self.translator, self.atoms = (
            identities,
            identities.translator,
            identities.atoms,
        )
        self._known: dict[object, bool] = {}
        self.reason = "term by term"  # how the last sign was shown
        self._symbols: dict[Expr, Expr] = {}

    def holds(self, expr: Expr, strict: bool, facts: Facts, depth: int = 0) -> bool:
        if _plainly(expr, strict):
            return True
        if depth > _MAX_DEPTH or expr.has(*UNDEFINED) or _plainly(-expr, not strict):
            return False
        key = (expr, strict, facts)
        if key not in self._known:
            self._known[key] = False
            self._known[key] = self._search(expr, strict, facts, depth + 1)
        return self._known[key]

    def is_definite(self, matrix: Term, strict: bool, facts: Facts) -> bool:
        z = self.translator.new_variable((matrix.rows, terms.ONE), "nonzero")
        form = self.translator.scalar(terms.matmul(terms.transpose(z), terms.matmul(matrix, z)), {})
        if not matrix.shape or not strict or matrix.rows.op != Op.NUMBER:
            return self.holds(
                form if matrix.shape else self.translator.scalar(matrix, {}), strict, facts
            )
        size = int(matrix.rows.value)
        explicit = sympy.Matrix(
            size, size, lambda i, j: self.translator.entry(matrix, S(i + 1), S(j + 1), {})
        )
        explicit += explicit.T
        return all(
            self.holds(explicit[:n, :n].det("berkowitz"), True, facts) for n in range(1, size + 1)
        )

    def _search(self, expr: Expr, strict: bool, facts: Facts, depth: int) -> bool:
        reason = self._why(expr, strict, facts, depth)
        self.reason = reason or self.reason  # the outermost search ends last
        return bool(reason)

    def _why(self, expr: Expr, strict: bool, facts: Facts, depth: int) -> str:
        if values := self._bounded(expr):
            if depth == 1 and self._by_calculus(expr, strict, depth):
                return _BY_SLOPE
            cases = ((expr.xreplace(v), facts.replaced(v)) for v in values)
            is_shown = all(self.holds(case, strict, kept, depth - 1) for case, kept in cases)
            return "over the whole range of its letters" * is_shown
        reduced = self.identities.eliminated(expr, list(facts.zero))
        if reduced != expr and self.holds(reduced, strict, facts._replace(zero=()), depth):
            return "once the premises are put in"
        if self._by_factors(expr, strict, facts, depth):
            return "since each factor is a square, a sum of squares or of known sign"
        if (split := branches(self.atoms, expr, facts)) is not None:
            defined = ((case, kept) for case, kept in split if not case.has(*UNDEFINED))
            return "in each case" * all(
                self.holds(c, strict, kept, depth - 1) for c, kept in defined
            )
        reduced = self.identities.cancelled(expr)
        if reduced != expr and self.holds(reduced, strict, facts, depth):
            return "once each matrix cancels its inverse"
        if self._by_calculus(expr, strict, depth):
            return _BY_SLOPE
        return "by the usual bounds on its functions" * self._by_bounds(expr, strict, facts, depth)

    def _bounded(self, expr: Expr) -> list[dict[Expr, Expr]]:
        """Values that recast a probability, a bit or a square root for sympy."""
        atoms = self.atoms.within(expr)
        chances = [p for p in self.translator.forms.probabilities if expr.has(p)]
        chances += [atom for atom in atoms if self.atoms.has(atom, "probability")]
        if chances:
            return [{p: 1 / (1 + self.atoms.symbol("positive")) for p in chances}]
        roots = ordered(
            p.base
            for p in expr.atoms(sympy.Pow)
            if p.base.is_Symbol and p.base.is_nonnegative and p.exp.is_Rational and p.exp.q == 2
        )
        if roots:
            return [
                {
                    x: self.atoms.symbol("positive" if x.is_positive else "nonnegative") ** 2
                    for x in roots
                }
            ]
        bit = next((atom for atom in atoms if self.atoms.has(atom, "binary")), None)
        return [] if bit is None else [{bit: S.Zero}, {bit: S.One}]

    def _by_factors(self, expr: Expr, strict: bool, facts: Facts, depth: int) -> bool:
        if expr.is_Add and self._termwise(expr, strict, facts):
            return True
        sign = 1
        whole = expr.replace(
            lambda p: p.is_Pow and not p.exp.is_Rational,
            lambda p: (
                p.base ** p.exp.as_coeff_Add()[0] * self._opaque(p.base ** p.exp.as_coeff_Add()[1])
            ),
        )
        for factor in Mul.make_args(metered(sympy.factor, whole)):
            base, exponent = factor.as_base_exp()
            needed = strict and not exponent.is_negative  # a denominator is not zero
            if _plainly(factor, needed):
                continue
            is_root = exponent.is_Rational and exponent.q > 1 and not self.translator.is_complex
            if (exponent.is_even or is_root) and not needed:
                continue
            if exponent.is_even and any(
                metered(sympy.cancel, base / other).is_number for other in facts.nonzero
            ):
                continue
            if self._is_irreducibly(base, needed, facts, depth):
                continue
            if not exponent.is_Integer or not self._is_irreducibly(-base, needed, facts, depth):
                return False
            sign *= -1 if exponent.is_odd else 1
        return sign > 0

    def _opaque(self, power: Expr) -> Expr:
        """A positive power as a symbol, which `factor` cannot merge with its neighbours."""
        base, exponent = power.as_base_exp()
        if not metered(sympy.factor, base).is_positive or not exponent.is_real:
            return power
        return self._symbols.setdefault(power, self.atoms.symbol("positive"))

    def _termwise(self, expr: Expr, strict: bool, facts: Facts) -> bool:
        parts = Add.make_args(expr)
        return all(self._is_term(part, False, facts) for part in parts) and (
            not strict or any(self._is_term(part, True, facts) for part in parts)
        )

    def _is_term(self, term: Expr, strict: bool, facts: Facts) -> bool:
        if _plainly(term, strict):
            return True
        forms = [f for f in Mul.make_args(term) if f.func in self.atoms.sums]
        signs = [self._quadratic_form(form, strict, facts) for form in forms]
        known = [(form, sign) for form, sign in zip(forms, signs, strict=True) if sign]
        return bool(known) and _plainly(
            term.xreplace({form: S(sign) for form, sign in known}), strict
        )

    def _is_irreducibly(self, expr: Expr, strict: bool, facts: Facts, depth: int) -> bool:
        if _plainly(expr, strict) or _plainly(-expr, not strict):
            return _plainly(expr, strict)
        expr = sympy.expand(expr, log=False)
        if self._termwise(expr, strict, facts) or self._by_facts(expr, strict, facts, 2):
            return True
        if self._termwise(-expr, False, facts):
            return False
        names = generators(expr)
        if (
            len(names) == 1
            and names[0].is_real
            and (polynomial := sympy.Poly(expr, names[0])).degree() > 0
        ):
            lowest = 0 if names[0].is_nonnegative else None
            if (
                polynomial.domain.is_Numerical
                and polynomial.LC() > 0
                and not polynomial.count_roots(lowest)
            ):
                return True
        if any(
            self.holds(body, strict, facts, depth + 1) for body in self.identities.summands(expr, 3)
        ):
            return True
        for name in ordered(names):
            is_root = name.func is sympy.Abs or (name.is_Pow and name.exp == S.Half)
            if is_root and self._by_squaring(expr, name, strict, facts, depth):
                return True
        if self._by_discriminant(expr, names, strict, facts, depth):
            return True
        counters = {
            name: 1 + self.atoms.symbol("count")
            for name in names
            if name.is_Symbol and name.is_integer and name.is_positive
        }
        return bool(counters) and _plainly(sympy.expand(expr.xreplace(counters)), strict)

    def _by_facts(self, expr: Expr, strict: bool, facts: Facts, count: int) -> bool:
        """Takes away multiples of premises, until what is left is plainly nonnegative."""
        for is_strict, group in ((True, facts.positive), (False, facts.nonnegative)):
            for fact in group:
                top, bottom = sympy.together(fact).as_numer_denom()
                if not bottom.is_nonnegative:
                    continue
                top = sympy.expand(top, log=False)
                ratios = (
                    mine / theirs for theirs in Add.make_args(top) for mine in Add.make_args(expr)
                )
                for ratio in dict.fromkeys(
                    r for r in ratios if r.is_positive and r.as_numer_denom()[1].is_number
                ):
                    rest, needed = (
                        sympy.expand(expr - ratio * top, log=False),
                        strict and not is_strict,
                    )
                    is_shorter = len(Add.make_args(rest)) <= len(Add.make_args(expr))
                    if _plainly(rest, needed) or (
                        count > 1 and is_shorter and self._by_facts(rest, needed, facts, 1)
                    ):
                        return True
        return False

    def _by_squaring(self, expr: Expr, root: Expr, strict: bool, facts: Facts, depth: int) -> bool:
        """a + b√u ≥ 0 if the part that is nonnegative has the greater square."""
        rest, part = expr.as_independent(root, as_Add=True)
        gap = sympy.expand(part**2 - rest**2)
        return any(
            self.holds(larger, False, facts, depth + 2)
            and self.holds(sign * gap, strict, facts, depth)
            for larger, sign in ((part, 1), (rest, -1))
        )

    def _by_discriminant(
        self, expr: Expr, names: list[Expr], strict: bool, facts: Facts, depth: int
    ) -> bool:
        for name in ordered(names)[:3]:
            x = self.atoms.symbol()
            polynomial = expr.xreplace({name: x}).as_poly(x)
            if (
                polynomial is not None
                and polynomial.degree() == 2
                and name.is_real
                and name.func not in self.atoms.sums
            ):
                a, b, c = polynomial.all_coeffs()
                parts = (
                    (a, False),
                    (4 * a * c - b**2, strict),
                    *([] if a.is_positive else [(c, False)]),
                )
                if all(
                    self.holds(sympy.expand(part), needed, facts, depth + 1)
                    for part, needed in parts
                ):
                    return True
        return False

    def _by_calculus(self, expr: Expr, strict: bool, depth: int) -> bool:
        """A smooth function of one variable that falls towards a point and rises after it."""
        is_smooth = all(f.func in _SMOOTH for f in expr.atoms(sympy.Function))
        if len(expr.free_symbols) != 1 or not expr.has(*_SMOOTH) or not is_smooth or depth > 4:
            return False
        (symbol,) = expr.free_symbols
        is_chance = symbol in self.translator.forms.probabilities
        x = self.atoms.symbol(
            "positive" if symbol.is_positive else "nonnegative" if symbol.is_nonnegative else "real"
        )
        f = expr.xreplace({symbol: 1 / (1 + x) if is_chance else x})
        edges = [
            *(
                p.base
                for p in f.atoms(sympy.Pow)
                if p.has(x) and not (p.exp.is_Integer and p.exp > 0)
            ),
            *(g.args[0] for g in f.atoms(sympy.log)),
        ]
        if not all(metered(sympy.factor, edge).is_positive for edge in edges):
            return False
        slope = f.diff(x)
        for point in (S.Zero, S.One):
            value = sympy.expand_log(f.subs(x, point))
            is_edge = point == 0 and x.is_nonnegative
            is_open = strict and is_edge and x.is_positive and value == 0
            if not value.is_finite or not (_plainly(value, strict) or is_open):
                continue
            if self.holds(slope if is_edge else slope * (x - point), is_open, Facts(), depth):
                return True
            if sympy.expand_log(slope.subs(x, point)) == 0 and self.holds(
                slope.diff(x), is_open, Facts(), depth
            ):
                return True
        return False

    def _by_bounds(self, expr: Expr, strict: bool, facts: Facts, depth: int) -> bool:
        """Replaces sin and cos by a point on the circle, and a logarithm by its tangent."""
        angles = {wave.args[0] for wave in expr.atoms(sympy.sin, sympy.cos)}
        if angles:
            angle, t = ordered(angles)[0], self.atoms.symbol()
            circle = ((2 * t / (1 + t**2), (1 - t**2) / (1 + t**2)), (S.Zero, S.NegativeOne))
            cases = (expr.xreplace({sympy.sin(angle): s, sympy.cos(angle): c}) for s, c in circle)
            return all(self.holds(case, strict, facts, depth) for case in cases)
        if expr.has(sympy.tanh, sympy.cosh, sympy.sinh):
            return self.holds(expr.rewrite(sympy.exp), strict, facts, depth)
        rest, logs = sympy.expand_mul(expr).as_independent(sympy.log, as_Add=True)
        if (
            logs
            and depth < 4
            and (combined := sympy.logcombine(sympy.factor_terms(logs))).count(sympy.log) == 1
        ):
            (log,) = combined.atoms(sympy.log)
            weight, u = metered(sympy.cancel, combined / log), log.args[0]
            bound = 1 - 1 / u if weight.is_nonnegative else u - 1 if weight.is_nonpositive else None
            return (
                bound is not None
                and not weight.has(log)
                and self.holds(rest + weight * bound, strict, facts, depth + 1)
            )
        return False

    def _quadratic_form(self, atom: Expr, strict: bool, facts: Facts) -> int:
        """1 or −1 if a sum is Σ g², or gᵀPg for a definite P, and else 0."""
        body, indices = self.atoms.opened(atom)
        total = self.translator.sums.total
        for pivot in indices:
            term = total(body, *(index for index in indices if index != pivot))
            if term.is_nonnegative:
                weight, square = term.as_independent(
                    *(p for p in term.atoms(sympy.Pow) if p.exp == 2), as_Add=False
                )
                if not strict or (
                    weight.is_positive and square.is_Pow and self._is_nonzero_vector(square.base)
                ):
                    return 1
        for factor in Mul.make_args(body):
            pair = [arg for arg in factor.args if arg in indices]
            if len(set(pair)) == 2 and (sign := self._definiteness(factor, strict, facts)):
                rest = total(body / factor, *(index for index in indices if index not in pair))
                half = rest.as_independent(pair[1], as_Add=False)[0]
                is_mirrored = rest == half * half.xreplace({pair[0]: pair[1]})
                if is_mirrored and (not strict or self._is_nonzero_vector(half)):
                    return sign
        return 0

    def _definiteness(self, entry: Expr, strict: bool, facts: Facts) -> int:
        if (known := self.atoms.known(entry)).sign and (known.is_injective or not strict):
            return known.sign
        inverted = self.translator.inverted.get(entry.func)
        if (
            inverted
            and self.atoms.has(entry, "symmetric")
            and not any(
                "#" in name and name not in self.translator.variables for name in inverted.free
            )
        ):
            return int(self.is_definite(inverted, False, facts))
        return 0

    def _is_nonzero_vector(self, entry: Expr) -> bool:
        """Whether it is the entry of a nonzero vector, or of its image under injections."""
        if entry.func not in self.atoms.sums:
            return self.atoms.has(entry, "nonzero") and len(entry.args) == 1
        body, indices = self.atoms.opened(entry)
        for factor in Mul.make_args(body):
            is_square = self.atoms.known(factor).is_square or factor.args[-1] in indices
            is_injective = self.atoms.known(factor).is_injective and is_square
            inner = [arg for arg in factor.args if arg in indices]
            if is_injective and len(factor.args) == 2 and len(inner) == 1:
                rest = self.translator.sums.total(
                    body / factor, *(i for i in indices if i != inner[0])
                )
                if not any(s in self.atoms.ranges for s in rest.free_symbols - {inner[0]}):
                    return self._is_nonzero_vector(rest)
        return False
