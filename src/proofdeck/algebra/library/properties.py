"""The properties that a `let` line can give a matrix."""

from functools import cache
from typing import NamedTuple


class Property(NamedTuple):
    is_square: bool = True
    mirror: int = 0  # 1 if it equals its transpose, −1 if it is the negative of that
    sign: int = 0  # of its quadratic form
    is_injective: bool = False  # whether its columns are independent
    is_orthonormal: bool = False  # whether its transpose inverts it from the left
    vanishes: tuple[int, ...] = ()  # the signs of row − column at which its entries are 0

    @property
    def is_orthogonal(self) -> bool:
        return self.is_orthonormal and self.is_square


PROPERTIES = {
    "symmetric": Property(mirror=1),
    "skew-symmetric": Property(mirror=-1, vanishes=(0,)),
    "invertible": Property(is_injective=True),
    "full rank": Property(is_square=False, is_injective=True),
    "orthogonal": Property(is_injective=True, is_orthonormal=True),
    "orthonormal": Property(is_square=False, is_injective=True, is_orthonormal=True),
    "diagonal": Property(vanishes=(-1, 1)),
    "upper triangular": Property(vanishes=(1,)),
    "lower triangular": Property(vanishes=(-1,)),
    "positive definite": Property(mirror=1, sign=1, is_injective=True),
    "positive semidefinite": Property(mirror=1, sign=1),
    "negative definite": Property(mirror=1, sign=-1, is_injective=True),
    "negative semidefinite": Property(mirror=1, sign=-1),
}


@cache
def combined(words: frozenset[str]) -> Property:
    """All that the words say together. Those that name no property say nothing."""
    records = [PROPERTIES[word] for word in sorted(words) if word in PROPERTIES]
    return Property(
        any(record.is_square for record in records),
        next((record.mirror for record in records if record.mirror), 0),
        next((record.sign for record in records if record.sign), 0),
        any(record.is_injective for record in records),
        any(record.is_orthonormal for record in records),
        tuple(sorted({sign for record in records for sign in record.vanishes})),
    )
