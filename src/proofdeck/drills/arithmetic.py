"""The checker's typed terms as sympy's numbers, formulas and matrices.

Its prover is not used, so that the check of a drill is a second opinion on the values.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul

import sympy
from sympy import ImmutableMatrix, S

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.library.functions import FUNCTIONS
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.drills.writing import Expr, NoValue, exact_tex, shortest

_MAX_DIGITS = 300  # of a number that is worked out
_MAX_TERMS = 1000  # of a sum that is added up one by one
_CONSTANTS = {"e": S.Exp1, "pi": S.Pi, "i": S.ImaginaryUnit, "oo": S.Infinity}
_UNFINISHED = (
    sympy.Abs,
    sympy.re,
    sympy.im,
    sympy.arg,
    sympy.sign,
    sympy.floor,
    sympy.ceiling,
    sympy.Mod,
    sympy.Max,
    sympy.Min,
)
_OF_DATA: dict[str, Callable[[list[Expr]], Expr]] = {
    "mean": lambda xs: sum(xs) / len(xs),
    "median": lambda xs: (sorted(xs)[len(xs) // 2] + sorted(xs)[(len(xs) - 1) // 2]) / 2,
    "sort": lambda xs: ImmutableMatrix(sorted(xs)),
    "sum": sum,
}
_OF_MATRIX: dict[str, Callable[[Expr], Expr]] = {
    "rank": lambda a: a.rank(),
    "nullity": lambda a: a.cols - a.rank(),
    "pinv": lambda a: a.pinv(),
    "spectral norm": lambda a: a.norm(2),
    "eig": lambda a: ImmutableMatrix(
        sorted(a.eigenvals(multiple=True), key=lambda z: (-sympy.re(z), -sympy.im(z)))
    ),
}

_Scope = Mapping[str, Expr]


class Unworkable(Exception):
    """The formula has no value that a drill could show, whatever the numbers."""


def exact_value(term: Term, scope: _Scope) -> Expr:
    """`scope` has the parameters' values. Raises NoValue or Unworkable."""
    expr = _value(term, scope)
    if expr.is_Rational:
        return expr
    if expr.has(S.NaN, S.ComplexInfinity, sympy.AccumBounds):
        raise NoValue("it has no value")
    if expr.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.Piecewise, sympy.Subs):
        raise Unworkable("sympy finds no closed form for it")
    if expr.is_number and (left := expr.atoms(*_UNFINISHED)):
        raise Unworkable(f"sympy leaves `{type(min(left, key=str)).__name__}` in it")
    is_complex = "i" in term.free - scope.keys() or terms.IMAGINARY in terms.walk(term)
    if expr.has(S.ImaginaryUnit) and not (
        is_complex or any(one.has(S.ImaginaryUnit) for one in scope.values())
    ):
        raise NoValue("it has no real value")
    if expr.is_Matrix:
        return expr.applyfunc(_tidy_number)
    return _tidy_number(expr)


def _tidy_number(expr: Expr) -> Expr:
    if expr.is_Atom or not expr.is_number:
        return expr
    if expr.has(S.ImaginaryUnit):
        return sympy.expand_complex(expr)
    if expr.has(sympy.log):
        return shortest(expr, sympy.expand_log(expr, factor=True), sympy.expand(expr))
    return shortest(expr, sympy.expand(expr)) if expr.has(sympy.Add) else expr


def _value(term: Term, scope: _Scope) -> Expr:
    args = term.args
    match term.op:
        case Op.NUMBER:
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case Op.CONSTANT:
            return _CONSTANTS[term.name]
        case Op.VAR | Op.BOUND:
            return _variable(term, scope)
        case Op.BUILD:
            rows, columns = (_whole(size, scope) for size in term.shape)
            places = ((S(i + 1), S(j + 1)) for i in range(rows) for j in range(columns))
            i, j = args[1].name, args[2].name
            return ImmutableMatrix(
                rows, columns, [_value(args[0], {**scope, i: a, j: b}) for a, b in places]
            )
        case Op.ZEROS:
            return ImmutableMatrix.zeros(*(_whole(size, scope) for size in term.shape))
        case Op.SUM | Op.PROD | Op.EXTREME:
            return _loop(term, scope)
        case Op.DERIVATIVE | Op.INTEGRAL | Op.LIMIT | Op.ANTIDERIVATIVE:
            return _calculus(term, scope)
        case Op.CASES:
            for result, test in zip(args[::2], args[1::2], strict=True):
                if holds(test, scope):
                    return _value(result, scope)
            raise NoValue("none of its cases applies")
        case Op.OPTIMUM | Op.OUTCOMES | Op.OBSERVED | Op.EXPECT | Op.DENSITY | Op.RANDOM:
            raise Unworkable("a drill works out no optimum, probability or expectation by itself")
    return _operation(term, [_value(arg, scope) for arg in args], scope)


def _operation(term: Term, values: list[Expr], scope: _Scope) -> Expr:
    first = values[0] if values else None
    match term.op:
        case Op.ADD:
            return reduce(add, values) if term.shape else sympy.Add(*values)
        case Op.MUL | Op.MATMUL:
            product = (
                reduce(mul, values) if term.shape or term.op == Op.MATMUL else sympy.Mul(*values)
            )
            return product[0] if product.is_Matrix and not term.shape else product
        case Op.POW:
            return _power(*values)
        case Op.DELTA:
            return S(int(values[0] == values[1]))
        case Op.FUNCTION:
            return _function(term.name, values)
        case Op.APPLY if term.name.strip("() ") in _OF_DATA:
            data = [one for value in values for one in (value if value.is_Matrix else [value])]
            return _OF_DATA[term.name.strip("() ")](data)
        case Op.APPLY if len(name := term.name.strip("() ").rstrip("'")) == 1 and name.islower():
            return sympy.Function(term.name.strip("() "))(*values)
        case Op.APPLY:
            raise Unworkable(f"`{term.name.strip('() ')}` is no function that it knows")
        case Op.MATRIX:
            return ImmutableMatrix(*(_whole(size, scope) for size in term.shape), values)
        case Op.BLOCKS:
            blocks = [one if one.is_Matrix else ImmutableMatrix([one]) for one in values]
            width = int(term.name)
            rows = (blocks[start : start + width] for start in range(0, len(blocks), width))
            return ImmutableMatrix.vstack(*(ImmutableMatrix.hstack(*row) for row in rows))
    if first is None or not first.is_Matrix:
        raise Unworkable("it is no number, formula or matrix")
    return _of_matrix(term, first, values[1:])


def _of_matrix(term: Term, matrix: Expr, others: list[Expr]) -> Expr:
    match term.op:
        case Op.TRANSPOSE:
            return matrix.T
        case Op.DET:
            return _determinant(matrix)
        case Op.OF_MATRIX if term.name in _OF_MATRIX:
            return S(_OF_MATRIX[term.name](matrix))
        case Op.ENTRY:
            row, column = others
            if not (row.is_Integer and 1 <= row <= matrix.rows and 1 <= column <= matrix.cols):
                raise NoValue("it asks for an entry that is not there")
            return matrix[row - 1, column - 1]
        case Op.INVERSE | Op.MATPOW:
            exponent = others[0] if others else S.NegativeOne
            if abs(exponent) > _MAX_DIGITS:
                raise NoValue("it is too large to show")
            if exponent < 0 and not (determinant := _determinant(matrix)):
                raise NoValue("it inverts a singular matrix")
            base = matrix.adjugate() / determinant if exponent < 0 else matrix
            return base ** abs(exponent)
    raise Unworkable("it is no number, formula or matrix")


def _determinant(matrix: Expr) -> Expr:
    return sympy.expand(matrix.det(method="berkowitz"))


def _variable(term: Term, scope: _Scope) -> Expr:
    name = term.name.strip()
    if term.args:
        indices = {"i": _letter("i"), **scope}  # in a subscript, no imaginary unit
        script = "".join(exact_tex(_value(arg, indices)) for arg in term.args)
        name += f"_{script}" if len(script) == 1 else f"_{{{script}}}"
    if name in scope:
        return scope[name]
    if name == "±":
        raise Unworkable(r"`\pm` gives it two values")
    if term.shape:
        raise Unworkable(f"the entries of `{name}` are not known")
    return S.ImaginaryUnit if name == "i" else _letter(name)


def _letter(name: str) -> Expr:
    return sympy.Symbol(name, real=True)


def _whole(term: Term, scope: _Scope) -> int:
    size = _value(term, scope)
    if not (size.is_Integer and 0 < size <= _MAX_TERMS):
        raise Unworkable("the size of a matrix in it is not known")
    return int(size)


def _power(base: Expr, exponent: Expr) -> Expr:
    if base.is_zero and exponent.is_negative:
        raise NoValue("it divides by zero")
    if exponent.is_Rational and base.is_number:
        digits = max((len(str(max(abs(n.p), n.q))) for n in base.atoms(sympy.Rational)), default=1)
        if abs(exponent) * digits > 10 * _MAX_DIGITS:
            raise NoValue("it is too large to show")
        if base.is_negative and exponent.q % 2:  # sympy's own root would be complex
            return (-1) ** (exponent.p % 2) * (-base) ** exponent
    return base**exponent


def _function(name: str, values: list[Expr]) -> Expr:
    if name == "root":
        return _power(values[0], 1 / values[1])
    if (
        name in ("factorial", "factorial2", "gamma")
        and values[0].is_number
        and values[0] > _MAX_DIGITS
    ):
        raise NoValue("it is too large to show")
    if name in ("gcd", "lcm"):
        return reduce(getattr(sympy, name), values)
    if not FUNCTIONS[name].sympy:
        raise Unworkable(f"sympy has no `{name}`")
    result = S(getattr(sympy, FUNCTIONS[name].sympy)(*values))
    if result is S.ComplexInfinity:
        raise NoValue(f"it takes `{name}` where that has no value")
    return result


def _loop(term: Term, scope: _Scope) -> Expr:
    body, index, *ends = term.args
    first, last = (_value(end, scope) for end in ends)
    if (last - first).is_Integer and last - first < _MAX_TERMS:
        values = [_value(body, {**scope, index.name: first + n}) for n in range(last - first + 1)]
        if term.op == Op.EXTREME:
            return (sympy.Max if term.name == "max" else sympy.Min)(*values)
        operation, unit = (add, S.Zero) if term.op == Op.SUM else (mul, S.One)
        return reduce(operation, values) if values else unit
    if term.op == Op.EXTREME:
        raise Unworkable("it takes the greatest or least of too many values")
    k = sympy.Symbol(index.name, integer=True)
    closed = sympy.summation if term.op == Op.SUM else sympy.product
    total = closed(_value(body, {**scope, index.name: k}), (k, first, last))
    return shortest(total, sympy.factor(total))


def _calculus(term: Term, scope: _Scope) -> Expr:
    body, variable, *rest = term.args
    others = [_value(part, scope) for part in rest]
    # A Dummy would be new to sympy's cache each time, and is ordered by chance.
    x = _letter(f"{variable.name}#")
    expr = _value(body, {**scope, variable.name: x})
    if term.op == Op.LIMIT:
        try:
            return sympy.limit(expr, x, others[0], term.name if term.name in ("+", "-") else "+-")
        except ValueError:
            raise NoValue("its limits from the two sides differ") from None
    if term.op == Op.INTEGRAL:
        if not (expr.is_Matrix or S.Infinity in map(abs, others)) and expr.is_polynomial(x):
            whole = sympy.Poly(expr, x).integrate().as_expr()  # there is no pole to look for
            return sympy.expand(whole.xreplace({x: others[1]}) - whole.xreplace({x: others[0]}))
        return sympy.integrate(expr, (x, *others))
    if term.op == Op.DERIVATIVE:
        result = expr.diff(x, others[1]).xreplace({x: others[0]})
    else:
        result = sympy.integrate(expr, x)
        new = result.atoms(sympy.log) - expr.atoms(sympy.log)  # ∫ 1/x holds for x < 0 too
        result = result.xreplace({one: sympy.log(abs(one.args[0])) for one in new})
        result = result.xreplace({x: _value(variable, scope)})
    if result.is_Add and any(part.has(sympy.Add) for part in result.args):
        return shortest(result, sympy.expand(result), sympy.factor(result))
    if result.is_Mul and (above := sympy.numer(result).as_coeff_Mul()[0]).is_Integer:
        below, rest = sympy.denom(result).as_content_primitive()
        if below.is_Integer and (shared := sympy.gcd(above, below)) > 1:  # 6x / (3x^2 + 3)
            return sympy.numer(result) / shared / (below / shared * rest)
    return result


def holds(term: Term, scope: _Scope) -> bool:
    if term.op in (Op.AND, Op.OR):
        return (all if term.op == Op.AND else any)(holds(part, scope) for part in term.args)
    if term.op == Op.NOT:
        return not holds(term.args[0], scope)
    if term.op == Op.ALL:
        body, index, first, last = term.args
        places = range(_value(first, scope), _value(last, scope) + 1)
        return all(holds(body, {**scope, index.name: S(place)}) for place in places)
    if term.op not in (Op.COMPARE, Op.WHOLE):
        raise Unworkable("it is no comparison")
    sides = [_value(side, scope) for side in term.args]
    gap = sides[0] - sides[1] if sides[1:] else sides[0]
    if not gap.is_Rational:
        if gap.free_symbols and not (term.name in ("=", r"\ne") and _has_formulas(scope)):
            raise Unworkable(f"`{min(map(str, gap.free_symbols))}` is no parameter")
        gap = sympy.expand(gap)
    if term.op == Op.WHOLE:
        return bool(gap.is_Integer)
    if term.name in ("=", r"\ne"):
        return bool(gap.is_zero_matrix if gap.is_Matrix else gap.is_zero) == (term.name == "=")
    if RELATIONS[term.name].definiteness or not all(
        one.is_real for one in (gap if gap.is_Matrix else [gap])
    ):
        raise NoValue("it compares what is not a real number")
    entries = gap if gap.is_Matrix else [gap]
    return all(int(sympy.sign(one)) in RELATIONS[term.name].signs for one in entries)


def _has_formulas(scope: _Scope) -> bool:
    return any(value.free_symbols for value in scope.values())
