"""Works out a small table of probabilities, where premises such as P(A | B) = 0.9 leave one."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import MINUS_ONE, Op, Term, make
from proofdeck.algebra.library.relations import RELATIONS
from proofdeck.algebra.probability.means import Product

_MAX_CELLS = 64
_Cell = Mapping[str, Fraction]
_Row = list[Fraction]  # a coefficient for each cell, and then the value


class _NotPlain(Exception):
    """A premise is not about plain numbers."""


def only_table(
    values: Mapping[str, tuple[Term, ...]], premises: list[Term]
) -> list[Fraction] | None:
    """The chance of each combination of values, if the premises determine them all."""
    cells = [
        dict(zip(values, (v.value for v in own), strict=True)) for own in product(*values.values())
    ]
    if len(cells) > _MAX_CELLS or any(v.op != Op.NUMBER for own in values.values() for v in own):
        return None
    rows = [[Fraction(1)] * (len(cells) + 1)]
    for premise in premises:
        try:
            rows.append(_row(premise, cells))
        except _NotPlain:
            continue  # it stays a premise, as they all do
    chances = _solved(rows, len(cells))
    return chances if chances and min(chances) >= 0 else None


def _row(premise: Term, cells: list[dict[str, Fraction]]) -> _Row:
    if (premise.op, premise.name) != (Op.COMPARE, "="):
        raise _NotPlain
    quantity, value = sorted(premise.args, key=lambda side: side.op == Op.NUMBER)
    chance = _number(value, {})
    if (
        quantity.op == Op.MUL
        and quantity.args[1].args[1:] == (MINUS_ONE,)
        and not quantity.args[2:]
    ):
        above, below = quantity.args[0], quantity.args[1].args[0]
        return [
            *(_counts(above, cell) - chance * _counts(below, cell) for cell in cells),
            Fraction(0),
        ]
    return [*(Fraction(_counts(quantity, cell)) for cell in cells), chance]


def _counts(mean: Term, cell: _Cell) -> bool:
    """Whether the cell lies in the event of which this is the probability."""
    if mean.op != Op.EXPECT or mean.name or (whole := Product.of(mean.args[0])).factors:
        raise _NotPlain
    tests = (*whole.tests, *(terms.compare("=", *pin.args) for pin in whole.pins))
    return _holds(make(Op.AND, *tests), cell)


def _holds(test: Term, cell: _Cell) -> bool:
    if test.op == Op.COMPARE:
        gap = _number(test.args[0], cell) - _number(test.args[1], cell)
        return (gap > 0) - (gap < 0) in RELATIONS[test.name].signs
    if test.op not in (Op.AND, Op.OR, Op.NOT):
        raise _NotPlain
    found = [_holds(part, cell) for part in test.args]
    return all(found) if test.op == Op.AND else any(found) == (test.op == Op.OR)


def _number(term: Term, cell: _Cell) -> Fraction:
    if term.op == Op.NUMBER:
        return term.value
    if term.op != Op.RANDOM or term.name not in cell:
        raise _NotPlain
    return cell[term.name]


def _solved(rows: list[_Row], count: int) -> list[Fraction] | None:
    for n in range(count):
        if (place := next((k for k in range(n, len(rows)) if rows[k][n]), None)) is None:
            return None
        pivot = [x / rows[place][n] for x in rows[place]]
        rows[place] = rows[n]
        rows = [[x - row[n] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[n] = pivot
    return [row[-1] for row in rows[:count]]
