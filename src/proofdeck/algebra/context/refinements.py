"""Premises that amount to a kind, such as `x > 0`. As kinds they guide sampling and proof."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, pairwise

from proofdeck.algebra.context.context import index_letters
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.library.relations import FLIPPED, ORDERS
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, is_transpose, label, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

NUMBER_SETS = {
    r"\mathbb{R}": "real",
    r"\mathbb{Z}": "integer",
    r"\mathbb{N}": "natural",
    r"\mathbb{N}_0": "count",
    r"\mathbb{C}": "complex",
    r"\mathbb{R}^+": "positive",
    r"\mathbb{R}_+": "nonnegative",
    r"\mathbb{Z}^+": "natural",
    r"\mathbb{Z}_+": "natural",
    r"\mathbb{N}^+": "natural",
}
_DEFINITENESS = {
    r"\succ": "positive definite",
    r"\succeq": "positive semidefinite",
    r"\prec": "negative definite",
    r"\preceq": "negative semidefinite",
}
_NARROWER = {
    ("real", ">"): "positive",
    ("nonnegative", ">"): "positive",
    ("real", r"\ge"): "nonnegative",
    ("integer", ">"): "natural",
    ("count", ">"): "natural",
    ("integer", r"\ge"): "count",
}


def refined(
    types: dict[str, Type], sides: list[Syntax], relations: list[str], counters: set[str]
) -> dict[str, Type]:
    """The symbols that a chain of relations narrows, with their new kinds."""
    found: dict[str, Type] = {}
    for (left, right), relation in zip(pairwise(sides), relations, strict=True):
        for subject, other, sign in (
            (left, right, relation),
            (right, left, FLIPPED[relation] if relation in ORDERS else None),
        ):
            for item in subject.items():
                is_family = item.op == Node.SUB and bool(index_letters(item, counters))
                if is_family and types.get(stem(item), Type()).ends_at(label(item.args[1])):
                    continue
                name = stem(item) if is_family and label(item) not in types else label(item)
                kind = found.get(name) or types.get(name, Type())
                if name and sign and (narrowed := _narrowed(item, kind, sign, other)) != kind:
                    found[name] = narrowed
    return found


def _narrowed(subject: Syntax, kind: Type, relation: str, other: Syntax) -> Type:
    bound = other.text if other.op in (Node.NUMBER, Node.NAME) else ""
    if relation in _DEFINITENESS and bound in ("0", r"\mathbf{0}") and kind.shape:
        return kind._replace(properties=kind.properties | {_DEFINITENESS[relation]})
    if relation == "=" and other.args[:1] == (subject,) and kind.shape and is_transpose(other):
        return kind._replace(properties=kind.properties | {"symmetric"})
    if relation == r"\in":
        return _member(kind, other)
    if kind.shape and subject.op != Node.SUB:
        return kind
    if other.op == Node.NUMBER and (domain := _NARROWER.get((kind.domain, relation))):
        return kind._replace(domain=domain)
    if (kind.domain, relation, bound) == ("positive", "<", "1"):
        return kind._replace(domain="probability")
    return kind


def _member(kind: Type, collection: Syntax) -> Type:
    if (domain := NUMBER_SETS.get(label(collection))) and kind.domain == "real":
        return kind._replace(domain=domain)
    if collection.op == Node.POW and label(collection.args[0]) == r"\mathbb{R}" and not kind.shape:
        size = collection.args[1]
        one = Syntax(Node.NUMBER, text="1")
        return kind._replace(shape=size.args if size.op == Node.CROSS else (size, one))
    if collection.op == Node.BRACKET and collection.text == "{}":
        items = collection.args[0].items()
        if any(item.op == Node.DOTS for item in items):
            return kind._replace(domain="integer") if kind.domain == "real" else kind
        if all(
            node.op in (Node.NUMBER, Node.NEG, Node.DIV) for item in items for node in item.walk()
        ):
            return kind._replace(choices=items)
    return kind


def tabulated(call: Syntax) -> tuple[str, Syntax] | None:
    """The X and 1 of `P(X = 1)`."""
    if call.op != Node.CALL or STATISTICS.get(label(call.args[0])) != "P":
        return None
    event = call.args[1]
    is_plain = (event.op, event.text, call.args[2]) == (Node.CHAIN, "=", NOTHING)
    return (label(event.args[0]), event.args[1]) if is_plain and label(event.args[0]) else None


def probability_tables(premises: list[Syntax]) -> dict[str, tuple[Syntax, ...]]:
    """The variables whose premises `P(X = 1) = 0.3` add up to 1, each with those premises."""
    rows: dict[str, dict[Syntax, Fraction]] = {}
    for premise in premises:
        if premise.text == "=" and (row := tabulated(premise.args[0])):
            rows.setdefault(row[0], {})[premise] = fingerprint(row[1])

    def are_distinct(values: Iterable[Fraction]) -> bool:
        """Whether they differ by plain numbers, as a − 2 and a do, whatever their letters are."""
        return all(0 < (a - b).denominator < 10**6 and a != b for a, b in combinations(values, 2))

    return {
        name: tuple(found)
        for name, found in rows.items()
        if are_distinct(found.values()) and sum(fingerprint(row.args[1]) for row in found) == 1
    }
