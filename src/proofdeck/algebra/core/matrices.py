"""Small dense matrices, as lists of rows."""

from mpmath import mp

from proofdeck.algebra.core.numbers import Number, Undefined, add, magnitude

Matrix = list[list[Number]]


def identity(size: int) -> Matrix:
    return [[int(i == j) for j in range(size)] for i in range(size)]


def transpose(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def product(left: Matrix, right: Matrix) -> Matrix:
    columns = transpose(right)
    return [
        [add([a * b for a, b in zip(row, column, strict=True) if a and b]) for column in columns]
        for row in left
    ]


def total(parts: list[Matrix]) -> Matrix:
    return [[add(cells) for cells in zip(*rows, strict=True)] for rows in zip(*parts, strict=True)]


def scaled(factor: Number, matrix: Matrix) -> Matrix:
    return [[factor * cell if cell else 0 for cell in row] for row in matrix]


def reduced(matrix: Matrix, columns: int, noise: int = 30) -> tuple[Matrix, list[int], Number]:
    """Gauss–Jordan on the first columns: the rows, the pivots' columns, and their signed product.

    An entry is zero once it has lost all but `noise` of its bits.
    """
    rows = [list(row) for row in matrix]
    floors = [max(magnitude(cell) for cell in row[:columns]) - mp.prec + noise for row in rows]
    pivots: list[int] = []
    determinant: Number = 1
    for column in range(columns):
        place = len(pivots)
        usable = [
            n
            for n in range(place, len(rows))
            if rows[n][column] and magnitude(rows[n][column]) > floors[n]
        ]
        if not usable:
            continue
        best = max(usable, key=lambda n: magnitude(rows[n][column]) - floors[n])
        rows[place], rows[best], floors[place], floors[best] = (
            rows[best],
            rows[place],
            floors[best],
            floors[place],
        )
        pivot = mp.convert(rows[place][column])
        determinant *= pivot if best == place else -pivot
        rows[place] = scaled(1 / pivot, [rows[place]])[0]
        for number, row in enumerate(rows):
            if number != place and (factor := row[column]):
                rows[number] = [
                    add((a, -factor * b)) if b else a for a, b in zip(row, rows[place], strict=True)
                ]
        pivots.append(column)
    return rows, pivots, determinant


def rank(matrix: Matrix) -> int:
    return len(reduced(matrix, len(matrix[0]))[1])


def determinant(matrix: Matrix) -> Number:
    _, pivots, value = reduced(matrix, len(matrix))
    return value if len(pivots) == len(matrix) else 0


def solve(matrix: Matrix, right: Matrix) -> Matrix:
    size = len(matrix)
    rows, pivots, _ = reduced([a + b for a, b in zip(matrix, right, strict=True)], size)
    if len(pivots) < size:
        raise Undefined
    return [row[size:] for row in rows]


def inverse(matrix: Matrix) -> Matrix:
    return solve(matrix, identity(len(matrix)))


def definiteness(matrix: Matrix) -> int:
    """1 if xᵀAx > 0 for all x ≠ 0, 0 if only xᵀAx ≥ 0, and else −1."""
    rows = total([matrix, transpose(matrix)])
    floor = max(magnitude(cell) for row in rows for cell in row) - mp.prec * 2 // 3
    while rows:
        place = max(range(len(rows)), key=lambda n: mp.re(rows[n][n]))
        pivot = mp.re(rows[place][place])
        if pivot <= 0 or magnitude(pivot) < floor:
            return -int(any(cell and magnitude(cell) >= floor for row in rows for cell in row))
        rest = [n for n in range(len(rows)) if n != place]
        rows = [
            [add((rows[i][j], -rows[i][place] * rows[place][j] / pivot)) for j in rest]
            for i in rest
        ]
    return 1
