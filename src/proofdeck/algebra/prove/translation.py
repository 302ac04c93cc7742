"""Terms as sympy expressions. A matrix is its general entry, so no dimension is ever fixed."""

from collections.abc import Callable, Mapping

import sympy
from sympy import Add, Mul, Piecewise, S

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.core.goal import Goal, Variable
from proofdeck.algebra.core.terms import ONE, Op, Term
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.algebra.prove.atoms import Atoms, Delta, Expr, UnitStep, assumptions_of, ordered
from proofdeck.algebra.prove.closed_forms import ClosedForms
from proofdeck.algebra.prove.derivatives import Derivatives
from proofdeck.algebra.prove.metering import metered
from proofdeck.algebra.prove.sums import Sums

Bindings = Mapping[str, Expr]

MAX_UNROLLED = 120
_MAX_BITS = 20_000  # of a number that sympy would work out exactly
_MAX_DEGREE = 500
_MAX_COUNT = 2000  # of a factorial
_CONSTANTS = {"e": S.Exp1, "pi": S.Pi, "i": S.ImaginaryUnit, "oo": S.Infinity}


class Translator:
    def __init__(self, goal: Goal, optimum: Callable[[Term, Bindings], Term | Expr]) -> None:
        self.variables = dict(goal.variables)
        self.is_complex = goal.is_complex
        self.atoms = Atoms()
        self.forms = ClosedForms(self.atoms)
        self.sums = Sums(self.atoms, self.forms.sum)
        self.calculus = Derivatives()
        self.symbols: dict[str, Expr] = {}  # what each scalar variable is, once premises are used
        self.variable_of: dict[Expr, Term] = {}
        self.function_of: dict[str, str] = {}  # the name of each unknown function
        self.inverted: dict[type, Term] = {}
        self.unit_squares: list[Expr] = []  # determinants that are 1 or −1
        self._optimum = optimum
        self._known: dict[object, Expr] = {}

    def new_variable(self, shape: terms.Shape, *properties: str, letter: str = "z") -> Term:
        name = self.calculus.fresh(letter).name
        self.variables[name] = Variable(shape=shape, properties=frozenset(properties))
        return terms.make(Op.VAR, name=name, shape=shape)

    def replace(self, values: dict[Expr, Expr]) -> None:
        """Changes what symbols stand for, and forgets all that was translated before."""
        self.symbols = {name: value.xreplace(values) for name, value in self.symbols.items()}
        self._known.clear()

    def places(self, size: Term, name: str = "") -> list[Expr]:
        """Every index along a dimension, or one that stands for them all."""
        last = self.scalar(size, {})
        if last.is_Integer and last <= MAX_UNROLLED:
            return [S(n + 1) for n in range(last)]
        return [self.atoms.index((S.One, last), name)]

    def scalar(self, term: Term, bound: Bindings) -> Expr:
        return self.entry(term, S.One, S.One, bound)

    def entry(self, term: Term, i: Expr, j: Expr, bound: Bindings) -> Expr:
        if not term.shape:
            i = j = S.One
        key = (term, i, j, *(pair for pair in bound.items() if pair[0] in term.free))
        if key not in self._known:
            self._known[key] = self._entry(term, i, j, bound)
        return self._known[key]

    def _entry(self, term: Term, i: Expr, j: Expr, bound: Bindings) -> Expr:
        args = term.args
        match term.op:
            case Op.NUMBER:
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case Op.CONSTANT:
                return _CONSTANTS[term.name]
            case Op.ZEROS:
                return S.Zero
            case Op.BOUND if not term.shape:
                return bound[term.name]
            case Op.VAR:
                return self._variable(term, i, j, bound)
            case Op.ADD | Op.MUL:
                return (Add if term.op == Op.ADD else Mul)(
                    *(self.entry(arg, i, j, bound) for arg in args)
                )
            case Op.TRANSPOSE:
                return self.entry(args[0], j, i, bound)
            case Op.MATMUL:
                return self._over(
                    (S.One, self.scalar(args[0].columns, bound)),
                    lambda k: self.entry(args[0], i, k, bound) * self.entry(args[1], k, j, bound),
                )
            case Op.ENTRY:
                return self.entry(
                    args[0], self.scalar(args[1], bound), self.scalar(args[2], bound), bound
                )
            case Op.BUILD:
                return self.scalar(args[0], {**bound, args[1].name: i, args[2].name: j})
            case Op.MATRIX if i.is_Integer and j.is_Integer:
                if not (1 <= i <= term.rows.value and 1 <= j <= term.columns.value):
                    raise Unprovable
                return self.scalar(args[int((i - 1) * int(term.columns.value) + j - 1)], bound)
            case Op.SUM | Op.PROD | Op.EXTREME:
                span = (self.scalar(args[2], bound), self.scalar(args[3], bound))
                return self._over(
                    span,
                    lambda k: self.entry(args[0], i, j, {**bound, args[1].name: k}),
                    term.name if term.op == Op.EXTREME else term.op.value,
                )
            case Op.INVERSE:
                return self._inverse(args[0], i, j, bound)
            case Op.DET:
                return self._determinant(args[0], bound)
            case Op.CASES:
                return self._cases(term, i, j, bound)
            case Op.OPTIMUM:
                found = self._optimum(term, bound)
                return self.entry(found, i, j, bound) if isinstance(found, Term) else found
            case Op.DERIVATIVE | Op.INTEGRAL | Op.LIMIT if not term.shape:
                return self._analytic(term, bound)
            case Op.POW | Op.FUNCTION | Op.APPLY | Op.DELTA if not any(arg.shape for arg in args):
                return self._applied(term, [self.scalar(arg, bound) for arg in args])
        raise Unprovable

    def _variable(self, term: Term, i: Expr, j: Expr, bound: Bindings) -> Expr:
        variable = self.variables[term.name]
        domain, properties = variable.domain, variable.properties
        if not term.args and not term.shape:
            if term.name not in self.symbols:
                self.symbols[term.name] = self._symbol(variable)
                self.variable_of[self.symbols[term.name]] = term
            return self.symbols[term.name]
        if {choice.value for choice in variable.choices} == {0, 1}:
            domain, properties = "count", properties | {"binary"}
        properties |= {domain}
        place = [self.scalar(arg, bound) for arg in term.args]
        known = combined(properties)
        if known.vanishes == (-1, 1):
            domain = "positive" if known.sign > 0 and known.is_injective else domain
            return Delta(i, j) * self.atoms.function(
                term.name, assumptions_of(domain), frozenset({domain})
            )(*place, i)
        is_symmetric = known.mirror > 0
        function = self.atoms.function(
            term.name, assumptions_of(domain), properties, len(place) if is_symmetric else -1
        )
        place += [index for index, size in zip((i, j), term.shape, strict=False) if size is not ONE]
        return self.atoms.ruled(function(*place))

    def _symbol(self, variable: Variable) -> Expr:
        if variable.domain == "index":
            return self.atoms.index((S.One, self.scalar(variable.choices[0], {})))
        symbol = self.atoms.symbol(variable.domain)
        if variable.domain == "probability":
            self.forms.probabilities.append(symbol)
        if "outcomes" in variable.properties:
            self.atoms.outcomes.add(symbol)
        return symbol

    def _over(
        self, span: tuple[Expr, Expr], term_at: Callable[[Expr], Expr], op: str = "sum"
    ) -> Expr:
        count = span[1] - span[0] + 1
        if count.is_Integer and count <= MAX_UNROLLED:
            join = {"sum": Add, "prod": Mul, "min": sympy.Min, "max": sympy.Max}[op]
            return join(*(term_at(span[0] + k) for k in range(count)))
        self._require_nonnegative(count)  # closed forms are wrong for limits in the wrong order
        index = self.atoms.index(span)
        if op == "sum" and count.is_finite:
            return self.sums.total(term_at(index), index)
        if op == "prod" and count.is_finite and not count.is_Integer:
            return self.sums.product(term_at(index), index)
        body = term_at(index)
        if op != "sum" or any(atom.has(index) for atom in self.atoms.within(body)):
            raise Unprovable
        if (closed := self.forms.sum(body, index, span)) is None:
            raise Unprovable
        return closed

    def _require_nonnegative(self, count: Expr) -> None:
        if count.is_extended_nonnegative:
            return
        index = next((s for s in ordered(count.free_symbols) if s in self.atoms.ranges), None)
        if index is None or count.diff(index).has(index):
            self.forms.conditions.append(("the limits of each sum are in order", count >= 0))
        else:
            for end in self.atoms.ranges[index]:
                self._require_nonnegative(count.xreplace({index: end}))

    def _applied(self, term: Term, values: list[Expr]) -> Expr:
        if term.op == Op.DELTA:
            return Delta(*values)
        is_exponential = term.op == Op.POW or term.name in ("exp", "sinh", "cosh")
        if is_exponential and values[-1].is_number and abs(values[-1].evalf(3)) > _MAX_BITS:
            raise Unprovable  # sympy would work it out to every digit before the point
        multiples = (
            part.as_coeff_Mul()[0] for part in Add.make_args(values[-1]) if part.free_symbols
        )
        if is_exponential and any(abs(count) > _MAX_DEGREE for count in multiples):
            raise Unprovable  # sympy would take it for a polynomial of that degree
        if term.op == Op.APPLY:
            self.function_of[name := f"f{self.atoms.number(term.name)}"] = term.name
            return sympy.Function(name, real=all(v.is_real for v in values) or None)(*values)
        if term.op == Op.POW:
            return _power(*values)
        if term.name == "root":
            base, degree = values
            if base.is_nonnegative or degree.is_even:
                return _power(base, 1 / degree)
            if self.is_complex:
                raise Unprovable
            return sympy.sign(base) * _power(abs(base), 1 / degree)
        if term.name in ("gcd", "lcm") and not all(value.is_Integer for value in values):
            raise Unprovable
        is_counting = term.name in ("factorial", "factorial2", "binomial", "gamma", "zeta")
        if is_counting and any(
            abs(n) > _MAX_COUNT for value in values for n in value.atoms(sympy.Rational)
        ):
            raise Unprovable
        if (
            term.name == "binomial"
            and all(n.is_integer and n.is_nonnegative for n in (values[1], values[0] - values[1]))
            and not values[1].is_number
        ):
            n, k = values  # sympy does not know that it is positive
            return sympy.factorial(n) / (sympy.factorial(k) * sympy.factorial(n - k))
        if not (name := functions.FUNCTIONS[term.name].sympy):
            raise Unprovable
        return S(getattr(sympy, name)(*values))

    def _analytic(self, term: Term, bound: Bindings) -> Expr:
        body, variable, *rest = term.args
        values = [self.scalar(part, bound) for part in rest]
        domain = "natural" if term.name == "whole" else "real"
        if (term.op == Op.LIMIT and values[0] is S.Infinity and domain == "real") or (
            term.op == Op.INTEGRAL and all(end.is_extended_nonnegative for end in values)
        ):
            domain = "positive"
        x = self.atoms.symbol("complex" if term.op == Op.DERIVATIVE and self.is_complex else domain)
        expr = self.scalar(body, {**bound, variable.name: x})
        if term.op == Op.INTEGRAL:
            known = len(self.forms.conditions)
            result = self.forms.integral(expr, x, *values)
            if term.name == terms.TRANSFORM:
                del self.forms.conditions[known:]
            return result
        if any(atom.has(x) for atom in self.atoms.within(expr)):
            raise Unprovable
        if term.op == Op.LIMIT:
            return self.forms.limit(expr, x, values[0], term.name)
        if not values[1].is_Integer or expr.has(Piecewise):
            raise Unprovable
        return expr.diff(x, values[1]).subs(x, values[0])

    def condition(self, term: Term, bound: Bindings) -> Expr:
        if term.op in (Op.AND, Op.OR, Op.NOT):
            join = {Op.AND: sympy.And, Op.OR: sympy.Or, Op.NOT: sympy.Not}[term.op]
            return join(*(self.condition(part, bound) for part in term.args))
        if term.op == Op.WHOLE and self.scalar(term.args[0], bound).is_integer:
            return S.true
        if term.op != Op.COMPARE or term.args[0].shape or RELATIONS[term.name].definiteness:
            raise Unprovable
        return getattr(sympy, RELATIONS[term.name].sympy)(
            *(self.scalar(side, bound) for side in term.args)
        )

    def _cases(self, term: Term, i: Expr, j: Expr, bound: Bindings) -> Expr:
        pairs = []
        for value, test in zip(term.args[::2], term.args[1::2], strict=True):
            if (condition := self.condition(test, bound)) is not S.false:
                pairs.append((self.entry(value, i, j, bound), condition))
            if condition is S.true:
                break
        if not pairs:
            raise Unprovable
        result = pairs[-1][0]  # where no case applies there is no value, so any will do
        for value, condition in reversed(pairs[:-1]):
            chosen = self._indicator(condition)
            result = chosen * value + (1 - chosen) * result
        return result

    def _indicator(self, condition: Expr) -> Expr:
        bits = [atom for atom in self.atoms.within(condition) if self.atoms.has(atom, "binary")]
        if bits:
            off, on = (
                self._indicator(condition.xreplace({bits[0]: value})) for value in (S.Zero, S.One)
            )
            return off + bits[0] * (on - off)
        if condition in (S.true, S.false):
            return S(int(bool(condition)))
        if condition.func is sympy.And:
            return Mul(*map(self._indicator, condition.args))
        if condition.func is sympy.Or:
            return 1 - Mul(*(1 - self._indicator(part) for part in condition.args))
        if condition.func in (sympy.Ne, sympy.Le, sympy.Ge, sympy.Not):
            return 1 - self._indicator(~condition)
        if condition.func is sympy.Eq:
            return Delta(*condition.args)
        return UnitStep(condition.gts - condition.lts)

    def _explicit(self, matrix: Term, bound: Bindings) -> Expr | None:
        size = self.scalar(matrix.rows, bound)
        if not size.is_Integer:
            return None
        if size > 5:
            raise Unprovable
        return sympy.Matrix(size, size, lambda i, j: self.entry(matrix, S(i + 1), S(j + 1), bound))

    def _general(self, matrix: Term, bound: Bindings) -> tuple[Expr, Expr, Expr, Expr | None]:
        """A square matrix's entry and its indices; for a diagonal one, also that entry."""
        span = (S.One, self.scalar(matrix.rows, bound))
        a, b = self.atoms.index(span, "row"), self.atoms.index(span, "column")
        value = sympy.expand_mul(self.entry(matrix, a, b, bound))
        is_diagonal = value.xreplace({Delta(a, b): 0}) == 0
        if not is_diagonal and any(s in self.atoms.ranges for s in value.free_symbols - {a, b}):
            raise Unprovable
        return value, a, b, value.xreplace({b: a}) if is_diagonal else None

    def _inverse(self, matrix: Term, i: Expr, j: Expr, bound: Bindings) -> Expr:
        args = matrix.args
        if (explicit := self._explicit(matrix, bound)) is not None:
            return explicit.cofactor(j - 1, i - 1, "berkowitz") / explicit.det("berkowitz")
        if matrix.op == Op.INVERSE:
            return self.entry(args[0], i, j, bound)
        if matrix.op == Op.MUL or (matrix.op == Op.MATMUL and args[0].rows is args[0].columns):
            inverses = [terms.inverse(arg) for arg in reversed(args)]
            return self.entry(
                (terms.mul if matrix.op == Op.MUL else terms.matmul)(*inverses), i, j, bound
            )
        value, a, b, diagonal = self._general(matrix, bound)
        if diagonal is not None:
            return Delta(i, j) / diagonal.xreplace({a: i})
        if self.atoms.known(value).is_orthogonal:
            return self.entry(matrix, j, i, bound)
        flipped = value.xreplace({a: b, b: a})
        pair = 0 if flipped == value else -1
        if self.atoms.knows(("inverse", flipped)):
            value, i, j = flipped, j, i
        kind = {"complex" if self.is_complex else "real": True}
        function = self.atoms.function(("inverse", value), kind, pair=pair)
        self.atoms.inverses[function] = (value, a, b)
        self.inverted[function] = matrix
        return function(i, j, *ordered(value.free_symbols - {a, b}))

    def _determinant(self, matrix: Term, bound: Bindings) -> Expr:
        args = matrix.args
        if (explicit := self._explicit(matrix, bound)) is not None:
            return explicit.det("berkowitz")
        if matrix.op in (Op.INVERSE, Op.TRANSPOSE):
            return self._determinant(args[0], bound) ** (-1 if matrix.op == Op.INVERSE else 1)
        if matrix.op == Op.MATPOW:
            return self._determinant(args[0], bound) ** self.scalar(args[1], bound)
        if matrix.op == Op.MUL or (matrix.op == Op.MATMUL and args[0].rows is args[0].columns):
            size = self.scalar(matrix.rows, bound)
            return Mul(
                *(
                    self._determinant(a, bound) if a.shape else self.scalar(a, bound) ** size
                    for a in args
                )
            )
        value, a, b, diagonal = self._general(matrix, bound)
        if diagonal is not None:
            return self.sums.product(diagonal, a)
        key = ("det", frozenset((value, value.xreplace({a: b, b: a}))))
        record = self.atoms.known(value)
        signs = {"nonnegative": record.sign > 0, "nonzero": record.is_injective}
        signs["positive"] = all(signs.values())
        known = {sign: True for sign, holds in signs.items() if holds}
        function = self.atoms.function(
            key, {"complex" if self.is_complex else "real": True, **known}
        )
        self.atoms.determinants[function] = (value, a, b)
        atom = function(*ordered(value.free_symbols - {a, b}), self.scalar(matrix.rows, bound))
        if self.atoms.known(value).is_orthogonal:
            self.unit_squares.append(atom)
        return atom


def _power(base: Expr, exponent: Expr) -> Expr:
    sizes = [abs(n.p).bit_length() + n.q.bit_length() for n in base.atoms(sympy.Rational)]
    for count in exponent.atoms(sympy.Rational):
        if abs(count) * max(sizes, default=1) > _MAX_BITS:
            raise Unprovable
    if base.is_Add and not exponent.is_Integer:
        base = metered(sympy.factor, base)
    return base**exponent
