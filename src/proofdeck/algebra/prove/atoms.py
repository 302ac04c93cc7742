"""Opaque sympy functions for what sympy cannot hold: entries, sums, inverses and determinants.

An atom takes every symbol that it depends on as an argument, so sympy never mistakes it for a
constant, and knows nothing else about it but its sign.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import sympy
from sympy import Function, S, Symbol

from proofdeck.algebra.library.properties import Property, combined

Expr = Any
Range = tuple[Expr, Expr]


class Delta(Function):  # type: ignore[misc]
    is_integer = is_nonnegative = True

    @classmethod
    def eval(cls, i: Expr, j: Expr) -> Expr:
        if (gap := i - j).is_Rational:
            return S.Zero if gap else S.One
        if not (i.is_Symbol and j.is_Symbol) and gap.is_zero is False:
            return S.Zero
        return cls(j, i) if i.compare(j) > 0 else None

    def _eval_power(self, exponent: Expr) -> Expr:
        return self if exponent.is_positive else None


class UnitStep(Function):  # type: ignore[misc]
    """1 where its argument is positive, and else 0."""

    is_integer = is_nonnegative = True

    @classmethod
    def eval(cls, x: Expr) -> Expr:
        return S.One if x.is_extended_positive else S.Zero if x.is_extended_nonpositive else None

    def _eval_power(self, exponent: Expr) -> Expr:
        return self if exponent.is_positive else None


class Accumulation(NamedTuple):
    """The meaning of a sum's or a product's atom."""

    body: Expr
    indices: tuple[Symbol, ...]
    parameters: tuple[Symbol, ...]  # what its arguments stand for
    is_flat: bool  # whether it is a sum that merges with those around it


def assumptions_of(domain: str) -> dict[str, bool]:
    signs = {
        "natural": "positive",
        "index": "positive",
        "probability": "positive",
        "count": "nonnegative",
    }
    found = {"complex" if domain == "complex" else "real": True}
    if (sign := signs.get(domain, domain)) in ("positive", "nonnegative"):
        found[sign] = True
    return found | ({"integer": True} if domain in ("integer", "natural", "count", "index") else {})


class Atoms:
    def __init__(self) -> None:
        self.ranges: dict[Symbol, Range] = {}  # of every index
        self.sums: dict[type, Accumulation] = {}
        self.products: dict[type, Accumulation] = {}
        self.inverses: dict[type, tuple[Expr, Symbol, Symbol]] = {}  # the entry of what is inverted
        self.determinants: dict[type, tuple[Expr, Symbol, Symbol]] = {}  # the same
        self.names: dict[type, str] = {}  # of the variables
        self.slacks: dict[Symbol, Expr] = {}  # what each symbol of a reparametrisation stands for
        self.properties: dict[type, frozenset[str]] = {}
        self.rules: dict[type, tuple[Expr, tuple[Symbol, ...]]] = {}  # values that premises give
        self.outcomes: set[Expr] = set()  # the sizes of sample spaces
        self._by_key: dict[object, type] = {}
        self._numbers: dict[object, int] = {}
        self._count = 0

    def symbol(self, domain: str = "real") -> Symbol:
        self._count += 1
        return Symbol(f"_{self._count:04}", **assumptions_of(domain))

    def index(self, span: Range, name: str = "") -> Symbol:
        """A new index, or with `name`, the one of that name for this range."""
        domain = (
            "natural" if span[0].is_positive else "count" if span[0].is_nonnegative else "integer"
        )
        index = (
            Symbol(f"_{name}.{self.number(span)}", **assumptions_of(domain))
            if name
            else self.symbol(domain)
        )
        self.ranges[index] = span
        return index

    def number(self, thing: object) -> int:
        """Puts things in an order that does not depend on their hashes."""
        return self._numbers.setdefault(thing, len(self._numbers))

    def function(
        self,
        key: object,
        assumptions: Mapping[str, bool],
        properties: frozenset[str] = frozenset(),
        pair: int = -1,
    ) -> Any:
        """The function for a key. The argument at `pair` can be swapped with the next."""
        if key not in self._by_key:

            def in_order(cls: Any, *args: Expr) -> Expr:
                if pair >= 0 and args[pair].compare(args[pair + 1]) > 0:
                    return cls(*args[:pair], args[pair + 1], args[pair], *args[pair + 2 :])
                return None

            members: dict[str, object] = {
                f"is_{name}": value for name, value in assumptions.items()
            }
            members |= {"eval": classmethod(in_order), "is_number": False}
            self._by_key[key] = type(Function)(f"A{len(self._by_key):03}", (Function,), members)
            if isinstance(key, str):
                self.names[self._by_key[key]] = key
            self.properties[self._by_key[key]] = properties | (
                {"symmetric"} if pair >= 0 else set()
            )
        return self._by_key[key]

    def knows(self, key: object) -> bool:
        return key in self._by_key

    def has(self, expr: Expr, word: str) -> bool:
        return word in self.properties.get(expr.func, ())

    def known(self, expr: Expr) -> Property:
        """Of the matrix that it is an entry of."""
        return combined(self.properties.get(expr.func, frozenset()))

    def within(self, expr: Expr) -> list[Expr]:
        return ordered(atom for atom in expr.atoms(Function) if atom.func in self.properties)

    def ruled(self, atom: Expr) -> Expr:
        if atom.func not in self.rules:
            return atom
        value, parameters = self.rules[atom.func]
        return value.xreplace(dict(zip(parameters, atom.args, strict=True)))

    def opened(self, atom: Expr) -> tuple[Expr, list[Symbol]]:
        """The body of a sum or product, and its indices, which are new."""
        meaning = self.sums.get(atom.func) or self.products[atom.func]
        values = dict(zip(meaning.parameters, atom.args, strict=True))
        spans = (
            tuple(end.xreplace(values) for end in self.ranges[index]) for index in meaning.indices
        )
        indices = [self.index(span) for span in spans]
        return meaning.body.xreplace(
            values | dict(zip(meaning.indices, indices, strict=True))
        ), indices


def ordered(things: Any) -> list[Expr]:
    return sorted(things, key=sympy.default_sort_key)
