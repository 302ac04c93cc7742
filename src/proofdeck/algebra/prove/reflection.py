"""sympy expressions back as terms, in the card's own letters, so that a step can be shown."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import sympy
from sympy import Mul, S
from sympy.core.function import AppliedUndef

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.terms import ONE, Op, Term, make
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.printing import Unprintable
from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.prove.atoms import Delta, Expr, UnitStep
from proofdeck.algebra.prove.translation import Translator

_FUNCTIONS = {record.sympy: name for name, record in functions.FUNCTIONS.items() if record.sympy}
_CONSTANTS = {
    S.Exp1: terms.E,
    S.Pi: terms.PI,
    S.ImaginaryUnit: terms.IMAGINARY,
    S.Infinity: terms.INFINITY,
    S.NegativeInfinity: terms.neg(terms.INFINITY),
}
_MAX_OPERATIONS = 60
_Bound = Mapping[Expr, Term]


class Reflector:
    def __init__(self, translator: Translator, goal: Goal) -> None:
        self._readable = goal.readable
        loops = (part for part in terms.walk(goal.claim) if part.op in (Op.SUM, Op.PROD))
        own = {loop.args[1].name.partition("#")[0] for loop in loops}
        self._letters = sorted("ijklmnpq", key=lambda letter: letter not in own - {"i"})
        self.translator, self.atoms = translator, translator.atoms

    def value(self, term: Term, form: Callable[[Expr], Expr] = lambda expr: expr) -> Term | None:
        """What the prover makes of a term, if that can be said in the card's notation."""
        found = self._value(term, form)
        return found and self._readable(found)

    def _value(self, term: Term, form: Callable[[Expr], Expr]) -> Term | None:
        translator = self.translator
        rows, columns = translator.places(term.rows, "i"), translator.places(term.columns, "j")
        try:
            cells = [form(translator.entry(term, i, j, {})) for i in rows for j in columns]
            if rows[0].is_Integer and columns[0].is_Integer:
                found = [self._term(self._tidy(cell), {}) for cell in cells]
                return make(Op.MATRIX, *found, shape=term.shape) if found[1:] else found[0]
            if cells[1:]:
                return None
            return (
                self._matrix(cells[0], rows[0], columns[0], {})
                if cells[0]
                else terms.zeros(term.shape)
            )
        except Unprintable:
            return None

    def _tidy(self, expr: Expr) -> Expr:
        for slack, gap in reversed(self.atoms.slacks.items()):
            expr = expr.xreplace({slack: gap})
        if (size := sympy.count_ops(expr)) > _MAX_OPERATIONS:
            raise Unprintable
        return expr if size < 4 else min(expr, sympy.together(expr), key=sympy.count_ops)

    def _term(self, expr: Expr, bound: _Bound) -> Term:
        if expr.is_Rational:
            return terms.number(Fraction(expr.p, expr.q))
        if (
            found := bound.get(expr)
            or _CONSTANTS.get(expr)
            or self.translator.variable_of.get(expr)
        ):
            return found
        if expr.is_Add or expr.is_Mul:
            parts = expr.as_ordered_terms() if expr.is_Add else expr.as_ordered_factors()
            parts.sort(key=lambda part: bool(expr.is_Add and part.could_extract_minus_sign()))
            return (terms.add if expr.is_Add else terms.mul)(*(self._term(p, bound) for p in parts))
        if expr.func in self.atoms.properties:
            return self._atom(expr, bound)
        if expr.func in (sympy.Derivative, sympy.Subs):
            return self._derivative(expr, bound)
        args = [self._term(arg, bound) for arg in expr.args]
        if isinstance(expr, AppliedUndef):
            return make(Op.APPLY, *args, name=self.translator.function_of[expr.func.__name__])
        if expr.func is UnitStep:
            return terms.indicator(terms.compare(">", args[0], terms.ZERO))
        if expr.is_Pow or expr.func is Delta:
            return (terms.power if expr.is_Pow else terms.delta)(*args)
        if expr.func.__name__ not in _FUNCTIONS:
            raise Unprintable
        return terms.function(_FUNCTIONS[expr.func.__name__], *args)

    def _derivative(self, expr: Expr, bound: _Bound) -> Term:
        rate = expr.expr if expr.func is sympy.Subs else expr
        points = dict(zip(expr.variables, expr.point, strict=True)) if rate is not expr else {}
        if rate.func is not sympy.Derivative or len(rate.variable_count) > 1 or len(points) > 1:
            raise Unprintable
        ((x, order),), t = rate.variable_count, self.translator.calculus.fresh("t")
        point = self._term(points.get(x, x), bound)
        return make(
            Op.DERIVATIVE, self._term(rate.expr, {**bound, x: t}), t, point, self._term(order, {})
        )

    def _atom(self, expr: Expr, bound: _Bound) -> Term:
        atoms = self.atoms
        if expr.func in atoms.determinants:
            return make(Op.DET, self._matrix(*atoms.determinants[expr.func], bound))
        if expr.func in atoms.sums or expr.func in atoms.products:
            return self._accumulation(expr, bound)
        whole, places = self._array(expr, bound)
        indices = iter(self._term(place, bound) for place in places)
        return (
            terms.entry(whole, *(ONE if size is ONE else next(indices) for size in whole.shape))
            if places
            else whole
        )

    def _array(self, expr: Expr, bound: _Bound) -> tuple[Term, tuple[Expr, ...]]:
        """The matrix that an atom is an entry of, and its indices there."""
        if expr.func in self.atoms.inverses:
            return terms.inverse(self._matrix(*self.atoms.inverses[expr.func], bound)), expr.args[
                :2
            ]
        if (name := self.atoms.names.get(expr.func)) is None:
            raise Unprintable
        variable = self.translator.variables[name]
        count = len(variable.lengths)
        member = (self._term(arg, bound) for arg in expr.args[:count])
        places = expr.args[count:] * (2 if combined(variable.properties).vanishes == (-1, 1) else 1)
        return make(Op.VAR, *member, name=name, shape=variable.shape), places

    def _accumulation(self, expr: Expr, bound: _Bound) -> Term:
        body, indices = self.atoms.opened(expr)
        op = Op.SUM if expr.func in self.atoms.sums else Op.PROD
        if op == Op.SUM:
            with suppress(Unprintable):
                return self._chain(expr, S.One, S.One, bound)
        letters = (letter for letter in self._letters if letter not in self.translator.variables)
        own = zip(indices, islice(letters, len(bound), None), strict=False)
        bound = {**bound, **{index: self.translator.calculus.fresh(name) for index, name in own}}
        found = self._term(body, bound)
        for index in indices:
            ends = (self._term(end, bound) for end in self.atoms.ranges[index])
            found = make(op, found, self._term(index, bound), *ends)
        return found

    def _matrix(self, entry: Expr, row: Expr, column: Expr, bound: _Bound) -> Term:
        """The matrix of which this is the general entry."""
        ends, parts = {row, column} - {S.One}, []
        for monomial in self.translator.sums.monomials(entry, ends):
            scale, chain = monomial.as_independent(*ends, as_Add=False)
            parts.append(
                terms.mul(self._term(scale, bound), self._chain(chain, row, column, bound))
            )
        return terms.add(*parts)

    def _chain(self, expr: Expr, row: Expr, column: Expr, bound: _Bound) -> Term:
        """Entries that are summed over the indices that join them, as a product of matrices."""
        if expr == Delta(row, column) and row != 1:
            size = self._term(self.atoms.ranges[row][1], bound)
            return self.translator.calculus.build((size, size), terms.delta)
        links, waiting, inner = [], list(Mul.make_args(expr)), list[Expr]()
        while waiting:
            base, count = waiting.pop().as_base_exp()
            if count not in (1, 2):
                raise Unprintable
            for _ in range(count):
                if base.func in self.atoms.sums:
                    body, indices = self.atoms.opened(base)
                    waiting, inner = waiting + list(Mul.make_args(body)), inner + indices
                else:
                    links.append(self._array(base, bound))
        uses = Counter(place for _, places in links for place in places)
        if not all(places for _, places in links) or uses != Counter(
            [*inner, *inner, *({row, column} - {S.One})]
        ):
            raise Unprintable
        is_trace = row == column == 1 and all(len(places) == 2 for _, places in links)
        here, product = next(p[1][0] for p in links) if is_trace else row, ONE
        while links:
            joined = [
                link for link in links if here in link[1] or (here == 1 and len(link[1]) == 1)
            ]
            if not joined:
                raise Unprintable
            links.remove(link := joined[0])
            matrix, places = link
            ends = iter(places)
            left, right = (S.One if size is ONE else next(ends) for size in matrix.shape)
            product = terms.matmul(product, matrix if left == here else terms.transpose(matrix))
            here = right if left == here else left
        if is_trace:
            return self.translator.calculus.total(
                product.rows, lambda i: terms.entry(product, i, i)
            )
        if here != column:
            raise Unprintable
        return product
