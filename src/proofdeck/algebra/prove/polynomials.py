"""The first tactic: multiplies out. It settles everyday algebra in a tenth of sympy's time.

A value is a quotient of polynomials, in which anything but arithmetic is one more unknown.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.proof import Proof, ProofStep
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.prove import wording
from proofdeck.algebra.prove.derivatives import Derivatives

_Monomial = tuple[int, ...]  # the numbers of its unknowns, in order, each as often as its power
_Polynomial = dict[_Monomial, Fraction]
_Quotient = tuple[_Polynomial, _Polynomial]

_UNIT: _Polynomial = {(): Fraction(1)}
_MAX_PRODUCTS = 4000
_MAX_POWER = 24
_MAX_COUNT = 40  # terms of a sum, or entries of a matrix
_MAX_BITS = 4000


def by_multiplying_out(goal: Goal) -> Proof:
    claim = goal.claim
    if (claim.op, claim.name) != (Op.COMPARE, "="):
        return []
    try:
        expander, sides = _Expander(), Derivatives().worked_out(claim).args
        values = [[expander.entry(side, i, j) for i, j in _places(sides[0])] for side in sides]
        if not all(map(expander.are_equal, *values)):
            return []
    except Unprovable:
        return []
    left, right = (
        terms.make(Op.MATRIX, *map(expander.term, cells), shape=sides[0].shape)
        if cells[1:]
        else expander.term(cells[0])
        for cells in values
    )
    if left is right and (steps := wording.both_sides(claim, left)):
        return steps
    steps = wording.equation(
        wording.verb(claim.args[0]) + ", the left side is {}", claim.args[0], left
    )
    steps += wording.equation("The right side is {}", claim.args[1], right)
    return [*steps, ProofStep("Over a common denominator, the sides have the same terms", claim)]


def _whole(term: Term) -> int:
    if term.op != Op.NUMBER or term.value.denominator > 1:
        raise Unprovable
    return int(term.value)


def _span(first: Term, last: Term) -> list[Term]:
    if _whole(last) - _whole(first) >= _MAX_COUNT:
        raise Unprovable
    return [terms.number(n) for n in range(_whole(first), _whole(last) + 1)]


def _places(term: Term) -> list[tuple[Term, Term]]:
    return [(i, j) for i in _span(terms.ONE, term.rows) for j in _span(terms.ONE, term.columns)]


class _Expander:
    def __init__(self) -> None:
        self._unknowns: list[tuple[Term, list[_Quotient]]] = []  # each with its arguments
        self._known: dict[tuple[Term, ...], _Quotient] = {}
        self._products = 0

    def entry(self, term: Term, i: Term = terms.ONE, j: Term = terms.ONE) -> _Quotient:
        key = (term, i, j) if term.shape else (term,)
        if key not in self._known:
            self._known[key] = self._entry(term, i, j)
        return self._known[key]

    def _entry(self, term: Term, i: Term, j: Term) -> _Quotient:
        args = term.args
        match term.op:
            case Op.NUMBER | Op.ZEROS:
                return {(): term.value} if term.value else {}, _UNIT
            case Op.ADD:
                return reduce(self._add, (self.entry(arg, i, j) for arg in args))
            case Op.MUL:
                return reduce(self._multiply, (self.entry(arg, i, j) for arg in args))
            case Op.POW if args[1].op == Op.NUMBER and args[1].value.denominator == 1:
                return self._power(self.entry(args[0]), _whole(args[1]))
            case Op.POW if args[0] is terms.E:
                return self.entry(terms.function("exp", args[1]))
            case Op.MATRIX:
                return self.entry(args[(_whole(i) - 1) * _whole(term.columns) + _whole(j) - 1])
            case Op.TRANSPOSE:
                return self.entry(args[0], j, i)
            case Op.MATMUL:
                i, j = (i, j) if term.shape else (terms.ONE, terms.ONE)
                inner = _span(terms.ONE, args[0].columns)
                return reduce(
                    self._add,
                    (
                        self._multiply(self.entry(args[0], i, k), self.entry(args[1], k, j))
                        for k in inner
                    ),
                )
            case Op.BUILD:
                return self.entry(terms.substitute(args[0], {args[1].name: i, args[2].name: j}))
            case Op.ENTRY if args[1:] in _places(args[0]):
                return self.entry(*args)
            case Op.SUM if not term.shape:
                each = (terms.substitute(args[0], {args[1].name: k}) for k in _span(*args[2:]))
                return self.entry(terms.add(*each))
            case Op.INTEGRAL if not term.shape:
                return self._integral(*args)
            case Op.VAR | Op.BOUND | Op.CONSTANT | Op.POW | Op.FUNCTION | Op.APPLY:
                if term is not terms.INFINITY and not any(part.shape for part in (term, *args)):
                    return {(self._unknown(term),): Fraction(1)}, _UNIT
        raise Unprovable

    def _integral(self, body: Term, variable: Term, *limits: Term) -> _Quotient:
        """Of a polynomial in the variable, which has no pole to cross."""
        x, (above, below) = self._unknown(variable), self.entry(body)
        others = {n for monomial in above for n in monomial if n != x}.union(*below)
        if any(variable.name in self._unknowns[n][0].free for n in others):
            raise Unprovable
        ends, total = list(map(self.entry, limits)), (_Polynomial(), below)
        for monomial, size in above.items():
            rest, power = tuple(n for n in monomial if n != x), monomial.count(x) + 1
            for end, sign in zip(ends, (-1, 1), strict=True):
                factor = ({rest: sign * size / power}, below)
                total = self._add(total, self._multiply(factor, self._power(end, power)))
        return total

    def _unknown(self, term: Term) -> int:
        values = [self.entry(arg) for arg in term.args]
        for number, (other, known) in enumerate(self._unknowns):
            is_alike = (other.op, other.name, len(known)) == (term.op, term.name, len(values))
            if is_alike and all(map(self.are_equal, values, known)):
                return number
        self._unknowns.append((term, values))
        return len(self._unknowns) - 1

    def _times(self, left: _Polynomial, right: _Polynomial) -> _Polynomial:
        if left is _UNIT or right is _UNIT:
            return right if left is _UNIT else left
        self._products += len(left) * len(right)
        sizes = (abs(c.numerator) + c.denominator for c in left.values())
        if self._products > _MAX_PRODUCTS or max(sizes, default=0).bit_length() > _MAX_BITS:
            raise Unprovable
        pairs = ((tuple(sorted(m + n)), a * b) for m, a in left.items() for n, b in right.items())
        return _collected(pairs)

    def _add(self, left: _Quotient, right: _Quotient) -> _Quotient:
        if left[1] == right[1]:
            return _collected([*left[0].items(), *right[0].items()]), left[1]
        crossed = (*self._times(left[0], right[1]).items(), *self._times(right[0], left[1]).items())
        return _collected(crossed), self._times(left[1], right[1])

    def _multiply(self, left: _Quotient, right: _Quotient) -> _Quotient:
        return self._times(left[0], right[0]), self._times(left[1], right[1])

    def _power(self, base: _Quotient, count: int) -> _Quotient:
        if abs(count) > _MAX_POWER or (count < 0 and not base[0]):
            raise Unprovable
        if count < 0:
            is_number = set(base[0]) == {()}
            base = (
                (self._times(base[1], {(): 1 / base[0][()]}), _UNIT)
                if is_number
                else (base[1], base[0])
            )
        return reduce(self._multiply, [base] * abs(count), (_UNIT, _UNIT))

    def are_equal(self, left: _Quotient, right: _Quotient) -> bool:
        return self._times(left[0], right[1]) == self._times(right[0], left[1])

    def term(self, value: _Quotient) -> Term:
        monomials = [Counter(m) for polynomial in value for m in polynomial]
        shared = reduce(Counter.__and__, monomials)

        def product(monomial: _Monomial, size: Fraction) -> Term:
            powers = (Counter(monomial) - shared).items()
            return terms.mul(
                terms.number(size),
                *(terms.power(self._unknowns[n][0], terms.number(k)) for n, k in powers),
            )

        above, below = (
            terms.add(*(product(m, p[m]) for m in sorted(p, key=lambda m: (-len(m), m))))
            for p in value
        )
        return terms.div(above, below)


def _collected(pairs: Iterable[tuple[_Monomial, Fraction]]) -> _Polynomial:
    found: _Polynomial = {}
    for monomial, size in pairs:
        found[monomial] = found[monomial] + size if monomial in found else size
    return {monomial: size for monomial, size in found.items() if size}
