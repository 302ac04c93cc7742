"""Differentiates terms by the rules for sums and matrices, where sympy can be silently wrong.

What is left for sympy is the derivative of one scalar function at a time.
"""

from collections.abc import Callable

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Names,
    Op,
    Term,
    add,
    is_zero,
    make,
    matmul,
    mul,
)
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.functions import Smoothness, smoothness_of

_LINEAR = (Op.TRANSPOSE, Op.ENTRY, Op.BUILD, Op.SUM)


class Derivatives(Names):
    def fresh(self, name: str = "i", shape: terms.Shape = ()) -> Term:
        return super().fresh(name + "'", shape)

    def worked_out(self, term: Term) -> Term:
        return terms.rewrite(term, self._rule)

    def _rule(self, term: Term) -> Term:
        if term.op != Op.DERIVATIVE or term.args[3].op != Op.NUMBER:
            return term
        body, variable, point, order = term.args
        for _ in range(int(order.value)):
            body = self.rate(body, variable)
        return terms.substitute(body, {variable.name: point})

    def rate(self, term: Term, variable: Term) -> Term:
        known: dict[Term, Term] = {}

        def d(part: Term) -> Term:
            if variable.name not in part.free:
                return terms.zeros(part.shape)
            if part not in known:
                known[part] = (
                    ONE
                    if part is variable
                    else self._chain(
                        part,
                        [d(a) if _varies(part, n) else ZERO for n, a in enumerate(part.args)],
                        variable,
                    )
                )
            return known[part]

        return d(term)

    def _chain(self, term: Term, rates: list[Term], variable: Term) -> Term:
        """The rate of a term, from those of its arguments."""
        args, op = term.args, term.op
        moving = [n for n, rate in enumerate(rates) if not is_zero(rate)]
        if op in (Op.ADD, Op.MATRIX, Op.BLOCKS):
            return terms.rebuilt(term, tuple(rates), term.shape)
        if op in (Op.MUL, Op.MATMUL):
            times: Callable[..., Term] = mul if op == Op.MUL else matmul
            return add(
                terms.zeros(term.shape),
                *(times(*args[:n], rates[n], *args[n + 1 :]) for n in moving),
            )
        if op in _LINEAR and moving in ([0], []) and terms.INFINITY not in args:
            return (
                terms.rebuilt(term, (rates[0], *args[1:]), term.shape)
                if moving
                else terms.zeros(term.shape)
            )
        if op == Op.PROD and moving == [0] and terms.INFINITY not in args:
            return mul(term, make(Op.SUM, terms.div(rates[0], args[0]), *args[1:]))
        if op == Op.INVERSE:
            return terms.neg(matmul(matmul(term, rates[0]), term))
        if op == Op.DET:
            product = matmul(terms.inverse(args[0]), rates[0])
            return mul(term, self.total(product.rows, lambda i: terms.entry(product, i, i)))
        if op == Op.POW:
            by_base = mul(args[1], terms.power(args[0], terms.sub(args[1], ONE)), rates[0])
            by_exponent = mul(
                term, ONE if args[0] is terms.E else terms.function("log", args[0]), rates[1]
            )
            return add(*((by_base, by_exponent)[n] for n in moving))
        if op == Op.CASES:
            return self._of_cases(term, rates, variable)
        if op == Op.INTEGRAL:
            ends = (
                mul(
                    terms.substitute(args[0], {args[1].name: args[n]}),
                    rates[n],
                    terms.number(2 * n - 5),
                )
                for n in moving
                if n > 1
            )
            return add(make(op, rates[0], *args[1:]) if 0 in moving else ZERO, *ends)
        if op == Op.DERIVATIVE:
            higher = make(op, *args[:3], add(args[3], ONE))
            return add(
                make(op, rates[0], *args[1:]) if 0 in moving else ZERO,
                mul(higher, rates[2]) if 2 in moving else ZERO,
            )
        if op in (Op.FUNCTION, Op.APPLY) and not any(arg.shape for arg in args):
            return self._of_function(term, rates, moving)
        inner = self.fresh()
        return make(
            Op.DERIVATIVE,
            terms.substitute(term, {variable.name: inner}),
            inner,
            variable,
            ONE,
            shape=term.shape,
        )

    def _of_cases(self, term: Term, rates: list[Term], variable: Term) -> Term:
        """Branch by branch, which is right at a border if there is a derivative there at all."""
        for part in terms.walk(*term.args[1::2]):
            if variable.name in part.free and (
                part.name in ("=", r"\ne") or part.op in (Op.WHOLE, Op.AND, Op.NOT)
            ):
                raise Unprovable
        mixed = (term.args[n] if n % 2 else rates[n] for n in range(len(rates)))
        return make(Op.CASES, *mixed, shape=term.shape)

    def _of_function(self, term: Term, rates: list[Term], moving: list[int]) -> Term:
        args = term.args
        if smoothness_of(term) is Smoothness.UNKNOWN:
            raise Unprovable
        if term.op == Op.FUNCTION and (slope := functions.FUNCTIONS[term.name].slope):
            return mul(slope(args[0]), rates[0])
        if term.name == "sign":
            return ZERO
        if term.name == "abs":
            return mul(terms.div(args[0], term), rates[0])
        if term.name == "root" and moving == [0]:
            return mul(terms.div(term, mul(*args)), rates[0])
        if term.name in ("min", "max") and len(args) == 2:
            first_wins = terms.compare("<" if term.name == "min" else ">", *args)
            return make(Op.CASES, rates[0], first_wins, rates[1], TRUE)
        parts = []
        for n in moving:
            inner = self.fresh()
            body = make(term.op, *args[:n], inner, *args[n + 1 :], name=term.name)
            parts.append(mul(make(Op.DERIVATIVE, body, inner, args[n], ONE), rates[n]))
        return add(*parts)


def _varies(term: Term, place: int) -> bool:
    """Whether an argument is a value, and not a condition or a bound variable."""
    if term.op == Op.CASES:
        return place % 2 == 0
    if term.op in (Op.LIMIT, Op.OPTIMUM, Op.EXTREME) or (
        terms.INFINITY in term.args[3:] and term.op != Op.INTEGRAL
    ):
        return False
    return not (term.op in terms.BINDERS and place == 1)
