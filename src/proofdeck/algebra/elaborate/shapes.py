"""Operations on vectors and matrices, each of which checks the shapes that it joins."""

from collections import Counter

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import IllShaped, Unreadable
from proofdeck.algebra.core.terms import ONE, TWO, Names, Op, Shape, Term, entry, make, mul
from proofdeck.algebra.library.matrix_functions import MATRIX_FUNCTIONS


def describe(shape: Shape) -> str:
    return f"{_size(shape[0])}×{_size(shape[1])}" if shape else "a scalar"


def _size(term: Term) -> str:
    if term.op == Op.ADD:
        return "(" + "+".join(map(_size, term.args)).replace("+-", "-") + ")"
    return "".join(map(_size, term.args)) if term.op == Op.MUL else term.name.partition("#")[0]


class Shapes(Names):
    """Also works out the sizes that a formula leaves unsaid, such as that of an identity matrix."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[str, Term] = {}
        self._norms: set[Term] = set()

    def unknown(self) -> Term:
        return self.fresh("?")

    def settled(self, term: Term, default: Term) -> Term:
        unknown = [name for name in term.free if name[0] == "?"]
        sizes = {name: self.known(make(Op.BOUND, name=name)) for name in unknown}
        return terms.substitute(
            term, {name: default if _is_open(size) else size for name, size in sizes.items()}
        )

    def known(self, size: Term) -> Term:
        while size.name in self._sizes:
            size = self._sizes[size.name]
        return size

    def same(self, one: Term, other: Term) -> bool:
        one, other = self.known(one), self.known(other)
        if one is other or (one.op == other.op == Op.ADD and set(one.args) == set(other.args)):
            return True
        if one.op == other.op == Op.MUL and self._factors(one) == self._factors(other):
            return True
        for unknown, size in ((one, other), (other, one)):
            if _is_open(unknown) and size is not ONE:
                self._sizes[unknown.name] = size
                return True
        return False

    def _factors(self, size: Term) -> Counter[Term]:
        if size.op != Op.MUL:
            return Counter([self.known(size)])
        return sum(map(self._factors, size.args), Counter())

    def describe(self, term: Term) -> str:
        return describe(tuple(map(self.known, term.shape)))

    def alike(self, parts: list[Term], at: int, complaint: str) -> list[Term]:
        """The parts, which must have one shape. A plain 0 fits any."""
        model = next((part for part in parts if not terms.is_zero(part)), parts[0])
        for part in parts:
            fits = self.same(part.rows, model.rows) and self.same(part.columns, model.columns)
            if not fits and not terms.is_zero(part):
                raise IllShaped(complaint.format(self.describe(model), self.describe(part)), at)
        return [terms.zeros(model.shape) if terms.is_zero(part) else part for part in parts]

    def add(self, parts: list[Term], at: int) -> Term:
        is_entrywise = _is_negated_vector(parts[-1]) or _is_exponentials(parts[-1])
        if len(parts) == 2 and parts[0] is ONE and is_entrywise:  # as in 1 − y and 1 + exp(z)
            parts = [self.build(parts[1].shape, lambda i, j: ONE), parts[1]]
        return terms.add(*self.alike(parts, at, "cannot add {} and {}"))

    def product(self, factors: list[Term], at: int) -> Term:
        scalars = [factor for factor in factors if not factor.shape]
        waiting: list[Term] = []  # as in `A x^T y`, where x^T y is a scalar
        for factor in (factor for factor in factors if factor.shape):
            if waiting and self.same(waiting[-1].columns, factor.rows):
                factor = terms.matmul(waiting.pop(), factor)
            elif waiting and factor.rows is not ONE:
                waiting.append(factor)
                break
            (waiting if factor.shape else scalars).append(factor)
        if len(waiting) > 1:
            left, right = map(self.describe, waiting[-2:])
            raise IllShaped(f"cannot multiply {left} by {right}", at)
        return mul(*scalars, *waiting)

    def square(self, term: Term, at: int, operation: str) -> Term:
        if not self.same(term.rows, term.columns):
            raise IllShaped(f"only a square matrix has {operation}, not {self.describe(term)}", at)
        return term

    def scalar(self, term: Term, at: int, role: str) -> Term:
        if term.shape:
            raise IllShaped(f"{role} must be a scalar, not {self.describe(term)}", at)
        return term

    def identity(self, size: Term) -> Term:
        return self.build((size, size), terms.delta)

    def power(self, base: Term, exponent: Term, at: int) -> Term:
        if exponent.shape and base is terms.E and exponent.rows is exponent.columns:
            return self.whole("expm", exponent, at)
        if exponent.shape and base is terms.E:
            return self.entrywise("exp", exponent)
        self.scalar(exponent, at, "an exponent")
        if base in self._norms and exponent is TWO:
            return base.args[0]  # unlike the root, this is smooth at zero
        if not base.shape:
            return terms.power(base, exponent)
        self.square(base, at, "an inverse" if exponent.value < 0 else "powers")
        if exponent.value.denominator == 2:
            return self.power(self.whole("sqrtm", base, at), terms.number(2 * exponent.value), at)
        if exponent.value.denominator != 1:
            raise Unreadable("a root of a matrix is beyond the checker", at)
        if exponent.op != Op.NUMBER or abs(exponent.value) > 8:
            return make(Op.MATPOW, base, exponent, shape=base.shape)
        factor = terms.inverse(base) if exponent.value < 0 else base
        count = abs(int(exponent.value))
        return self.product([factor] * count, at) if count else self.identity(base.rows)

    def entrywise(self, name: str, term: Term) -> Term:
        return self.build(term.shape, lambda i, j: terms.function(name, entry(term, i, j)))

    def entry_powers(self, term: Term, exponent: Term) -> Term:
        return self.build(term.shape, lambda i, j: terms.power(entry(term, i, j), exponent))

    def quotient(self, above: Term, below: Term, at: int) -> Term:
        if above is ONE and below.op == Op.ADD and _is_exponentials(below.args[-1]):  # a sigmoid
            return self.entry_powers(below, terms.MINUS_ONE)
        return terms.div(above, self.scalar(below, at, "a denominator"))

    def hadamard(self, left: Term, right: Term, at: int) -> Term:
        self.alike([left, right], at, "cannot multiply {} and {} entry by entry")
        return self.build(left.shape, lambda i, j: mul(entry(left, i, j), entry(right, i, j)))

    def kronecker(self, left: Term, right: Term, at: int) -> Term:
        if left.shape and right.shape and left.columns is right.columns is ONE:
            message = "this could be an outer product or a Kronecker product"
            raise Unreadable(message, at, r"write `u v^\top` for the outer product")
        if any(_is_open(self.known(size)) for size in (*left.shape, *right.shape)):
            raise Unreadable("a factor of this product has no size", at, "write `I_n` for `I`")

        def entry_at(i: Term, j: Term) -> Term:
            rows = _block_and_place(i, left.rows, right.rows)
            columns = _block_and_place(j, left.columns, right.columns)
            return mul(entry(left, rows[0], columns[0]), entry(right, rows[1], columns[1]))

        return self.build((mul(left.rows, right.rows), mul(left.columns, right.columns)), entry_at)

    def sum_of_entries(self, term: Term) -> Term:
        return self.total(
            term.rows, lambda i: self.total(term.columns, lambda j: entry(term, i, j))
        )

    def inner(self, left: Term, right: Term, at: int) -> Term:
        self.alike([left, right], at, "{} and {} have no inner product")
        return self.inner_product(left, right)

    def cross(self, left: Term, right: Term) -> Term:
        def component(i: int, j: int) -> Term:
            return mul(entry(left, terms.number(i)), entry(right, terms.number(j)))

        parts = (terms.sub(component(i, j), component(j, i)) for i, j in ((2, 3), (3, 1), (1, 2)))
        return make(Op.MATRIX, *parts, shape=left.shape)

    def trace(self, term: Term, at: int) -> Term:
        return self.total(self.square(term, at, "a trace").rows, lambda i: entry(term, i, i))

    def determinant(self, term: Term, at: int) -> Term:
        return make(Op.DET, self.square(term, at, "a determinant")) if term.shape else term

    def whole(self, name: str, matrix: Term, at: int) -> Term:
        record = MATRIX_FUNCTIONS[name]
        if record.is_square:
            self.square(matrix, at, "eigenvalues")
        return make(Op.OF_MATRIX, matrix, name=name, shape=record.shape(matrix))

    def stacked(self, matrix: Term) -> Term:
        """Its columns, one below another."""

        def entry_at(i: Term, _: Term) -> Term:
            column, row = _block_and_place(i, matrix.columns, matrix.rows)
            return entry(matrix, row, column)

        return self.build((mul(matrix.columns, matrix.rows), ONE), entry_at)

    def diagonal(self, term: Term, at: int) -> Term:
        if term.columns is ONE:
            shape = (term.rows, term.rows)
            return self.build(shape, lambda i, j: mul(terms.delta(i, j), entry(term, i)))
        self.square(term, at, "a diagonal")
        return self.build((term.rows, ONE), lambda i, _: entry(term, i, i))

    def norm(self, term: Term, order: Term | None, at: int) -> Term:
        """With no order, the Euclidean or Frobenius norm."""
        if not term.shape:
            return terms.function("abs", term)
        if order is not None and ONE not in term.shape:
            return self._operator_norm(term, order, at)
        if order is None or order is TWO:
            self._norms.add(length := terms.power(self.inner(term, term, at), terms.HALF))
            return length
        vector = term if term.columns is ONE else terms.transpose(term)
        index = self.fresh()
        size = terms.function("abs", entry(vector, index))
        if order is terms.INFINITY:
            return make(Op.EXTREME, size, index, ONE, vector.rows, name="max")
        if order is terms.ZERO:
            count = terms.function("sign", size)
            return terms.total(count, index, vector.rows)
        powers = terms.total(terms.power(size, order), index, vector.rows)
        return terms.power(powers, terms.div(ONE, order))

    def _operator_norm(self, term: Term, order: Term, at: int) -> Term:
        if order is TWO:
            return self.whole("spectral norm", term, at)
        if order not in (ONE, terms.INFINITY):
            raise Unreadable("this norm of a matrix is beyond the checker", at)
        rows, index = terms.transpose(term) if order is ONE else term, self.fresh()
        size = self.total(rows.columns, lambda j: terms.function("abs", entry(rows, index, j)))
        return make(Op.EXTREME, size, index, ONE, rows.rows, name="max")

    def matrix(self, rows: list[list[Term]], at: int) -> Term:
        if not rows or len({len(row) for row in rows}) > 1:
            raise IllShaped("the rows of this matrix differ in length", at)
        cells = [cell for row in rows for cell in row]
        if len(cells) == 1:
            return cells[0]
        shape = (terms.number(len(rows)), terms.number(len(rows[0])))
        if not any(cell.shape for cell in cells):
            return make(Op.MATRIX, *cells, shape=shape)
        heights = [self._common([cell.rows for cell in _sized(row)], at) for row in rows]
        columns = [list(column) for column in zip(*rows, strict=True)]
        widths = [self._common([cell.columns for cell in _sized(c)], at) for c in columns]
        filled = [
            terms.zeros((height, width)) if terms.is_zero(cell) else cell
            for row, height in zip(rows, heights, strict=True)
            for cell, width in zip(row, widths, strict=True)
        ]
        whole = (terms.add(*heights), terms.add(*widths))
        return make(Op.BLOCKS, *filled, name=str(len(widths)), shape=whole)

    def _common(self, sizes: list[Term], at: int) -> Term:
        if not all(self.same(size, sizes[0]) for size in sizes):
            raise IllShaped("the blocks of this matrix do not fit together", at)
        return sizes[0] if sizes else self.unknown()


def _is_exponentials(term: Term) -> bool:
    return ONE in term.shape and term.op == Op.BUILD and term.args[0].name == "exp"


def _is_negated_vector(term: Term) -> bool:
    return ONE in term.shape and term.op == Op.MUL and term.args[0] is terms.MINUS_ONE


def _block_and_place(index: Term, blocks: Term, length: Term) -> tuple[Term, Term]:
    if blocks is ONE or length is ONE:
        return (ONE, index) if blocks is ONE else (index, ONE)
    place = terms.add(terms.function("mod", terms.sub(index, ONE), length), ONE)
    return terms.add(terms.div(terms.sub(index, place), length), ONE), place


def _sized(cells: list[Term]) -> list[Term]:
    return [cell for cell in cells if not terms.is_zero(cell)]


def _is_open(size: Term) -> bool:
    return size.name.startswith("?")
