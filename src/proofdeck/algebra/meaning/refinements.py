"""Premises that amount to a kind, such as `x > 0`. As kinds they guide sampling and proof."""

from itertools import pairwise

from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.reading.fingerprints import fingerprint
from proofdeck.algebra.reading.syntax import Syntax, label, names_in, stem
from proofdeck.algebra.reading.vocabulary import STATISTICS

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
_FLIPPED = {"<": ">", r"\le": r"\ge", ">": "<", r"\ge": r"\le"}


def refined(
    kinds: dict[str, Kind], sides: list[Syntax], relations: list[str], counters: set[str]
) -> dict[str, Kind]:
    """The symbols that a chain of relations narrows, with their new kinds."""
    found: dict[str, Kind] = {}
    for (left, right), relation in zip(pairwise(sides), relations, strict=True):
        for subject, other, sign in (
            (left, right, relation),
            (right, left, _FLIPPED.get(relation)),
        ):
            for item in subject.items():
                is_family = item.op == "sub" and label(item.args[1]) in counters
                if is_family and kinds.get(stem(item), Kind()).ends_at(label(item.args[1])):
                    continue
                name = stem(item) if is_family and label(item) not in kinds else label(item)
                kind = found.get(name) or kinds.get(name, Kind())
                if name and sign and (narrowed := _narrowed(item, kind, sign, other)) != kind:
                    found[name] = narrowed
    return found


def _narrowed(subject: Syntax, kind: Kind, relation: str, other: Syntax) -> Kind:
    bound = other.text if other.op in ("number", "name") else ""
    if relation in _DEFINITENESS and bound in ("0", r"\mathbf{0}") and kind.shape:
        return kind._replace(properties=kind.properties | {_DEFINITENESS[relation]})
    if relation == "=" and other.args[:1] == (subject,) and kind.shape and _transposes(other):
        return kind._replace(properties=kind.properties | {"symmetric"})
    if relation == r"\in":
        return _member(kind, other)
    if kind.shape and subject.op != "sub":
        return kind
    if other.op == "number" and (domain := _NARROWER.get((kind.domain, relation))):
        return kind._replace(domain=domain)
    if (kind.domain, relation, bound) == ("positive", "<", "1"):
        return kind._replace(domain="probability")
    return kind


def _transposes(node: Syntax) -> bool:
    is_letter = node.op == "pow" and label(node.args[1]) == "T"
    return is_letter or (node.op, node.text) == ("mark", r"\top")


def _member(kind: Kind, collection: Syntax) -> Kind:
    if (domain := NUMBER_SETS.get(label(collection))) and kind.domain == "real":
        return kind._replace(domain=domain)
    if collection.op == "pow" and label(collection.args[0]) == r"\mathbb{R}" and not kind.shape:
        size = collection.args[1]
        one = Syntax("number", text="1")
        return kind._replace(shape=size.args if size.op == "cross" else (size, one))
    if collection.op == "bracket" and collection.text == "{}":
        items = collection.args[0].items()
        if any(item.op == "dots" for item in items):
            return kind._replace(domain="integer") if kind.domain == "real" else kind
        if all(node.op in ("number", "neg", "div") for item in items for node in item.walk()):
            return kind._replace(choices=items)
    return kind


def probability_tables(premises: list[Syntax]) -> dict[str, tuple[Syntax, ...]]:
    """The variables whose premises `P(X = 1) = 0.3` add up to 1, each with those premises."""
    rows: dict[str, list[Syntax]] = {}
    for premise in premises:
        call = premise.args[0]
        if premise.text == "=" and call.op == "call" and STATISTICS.get(label(call.args[0])) == "P":
            event = call.args[1]
            is_plain = (event.op, event.text, call.args[2].op) == ("chain", "=", "nothing")
            if is_plain and label(event.args[0]) and not names_in(event.args[1]):
                rows.setdefault(label(event.args[0]), []).append(premise)
    return {
        name: tuple(found)
        for name, found in rows.items()
        if len({fingerprint(row.args[0].args[1].args[1]) for row in found}) == len(found)
        if sum(fingerprint(row.args[1]) for row in found) == 1
    }
