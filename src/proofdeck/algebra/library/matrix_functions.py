"""The functions of a whole matrix that are known only by their values."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp

from proofdeck.algebra.core import matrices, numbers
from proofdeck.algebra.core.matrices import Matrix
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import ONE, Shape, Term

_Value = Matrix | Number


class MatrixFunction(NamedTuple):
    spellings: str
    evaluate: Callable[[Matrix], _Value]
    shape: Callable[[Term], Shape] = lambda matrix: ()
    is_square: bool = False  # whether its argument has to be
    is_iterative: bool = True  # and so is slow, and loses digits at a repeated eigenvalue


def _rows(matrix: Any) -> Matrix:
    size = max(numbers.magnitude(cell) for cell in matrix) - mp.prec * 3 // 4
    return [[mp.chop(cell, mp.ldexp(1, size)) for cell in row] for row in matrix.tolist()]


def _eigenvalues(matrix: Matrix) -> Matrix:
    """From the greatest down."""
    if matrix == matrices.transpose(matrix) and not any(mp.im(c) for row in matrix for c in row):
        values = mp.eigsy(mp.matrix(matrix), eigvals_only=True)
    else:
        values = mp.eig(mp.matrix(matrix), left=False, right=False) if matrix[1:] else matrix[0]
    found = [mp.chop(mp.convert(value), mp.ldexp(1, -mp.prec // 4)) for value in values]
    found.sort(key=lambda z: (-round(float(mp.re(z)), 7), -mp.im(z)))
    return [[value] for value in found]


def _singular_values(matrix: Matrix) -> Matrix:
    """From the greatest down, one for each column."""
    found = sorted(mp.svd(mp.matrix(matrix), compute_uv=False), reverse=True)[
        : matrices.rank(matrix)
    ]
    return [[value] for value in (*found, *[0] * (len(matrix[0]) - len(found)))]


def _adjoint(matrix: Matrix) -> Matrix:
    return [[mp.conj(cell) for cell in row] for row in matrices.transpose(matrix)]


def _pseudoinverse(matrix: Matrix) -> Matrix:
    """From A = BC, where B is the pivots' columns."""
    rows, pivots, _ = matrices.reduced(matrix, len(matrix[0]))
    if not pivots:
        return matrices.transpose(matrix)
    left, right = (
        _adjoint([[row[n] for n in pivots] for row in matrix]),
        _adjoint(rows[: len(pivots)]),
    )
    core = matrices.product(left, matrices.product(matrix, right))
    return matrices.product(right, matrices.solve(core, left))


def _root(matrix: Matrix) -> Matrix:
    skew = matrices.total([matrix, matrices.scaled(-1, matrices.transpose(matrix))])
    if any(map(any, skew)):
        raise Inconclusive
    if matrices.definiteness(matrix) < 0:
        raise Undefined
    values, vectors = mp.eigsy(mp.matrix(matrix))
    return _rows(vectors * mp.diag([mp.sqrt(max(value, 0)) for value in values]) * vectors.T)


def _condition(matrix: Matrix) -> Number:
    values = _singular_values(matrix)
    if not values[-1][0]:
        raise Undefined
    return values[0][0] / values[-1][0]


def _column(matrix: Term) -> Shape:
    return (matrix.columns, ONE)


MATRIX_FUNCTIONS = {
    "rank": MatrixFunction("rank rk Rank", matrices.rank, is_iterative=False),
    "nullity": MatrixFunction(
        "nullity", lambda a: len(a[0]) - matrices.rank(a), is_iterative=False
    ),
    "pinv": MatrixFunction("pinv", _pseudoinverse, lambda a: a.shape[::-1], is_iterative=False),
    "eig": MatrixFunction("eig eigs", _eigenvalues, _column, is_square=True),
    "svd": MatrixFunction("svdvals", _singular_values, _column),
    "spectral norm": MatrixFunction("", lambda a: _singular_values(a)[0][0]),
    "nuclear norm": MatrixFunction("", lambda a: sum(value for (value,) in _singular_values(a))),
    "spectral radius": MatrixFunction(
        "", lambda a: max(abs(z) for (z,) in _eigenvalues(a)), is_square=True
    ),
    "cond": MatrixFunction("cond", _condition),
    "expm": MatrixFunction(
        "expm", lambda a: _rows(mp.expm(mp.matrix(a))), lambda a: a.shape, is_square=True
    ),
    "sqrtm": MatrixFunction("sqrtm", _root, lambda a: a.shape, is_square=True),
}
