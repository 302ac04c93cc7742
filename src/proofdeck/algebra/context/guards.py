"""Conditions that say for which indices a premise holds, as in `A_{ij} = 0` for `i \\ne j`."""

from itertools import pairwise

from proofdeck.algebra.context.types import Type
from proofdeck.algebra.library.relations import FLIPPED
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in

_WHOLE_RANGES = {(r"\ge", "0"), (r"\ge", "1"), (">", "0")}


def guards_in(types: dict[str, Type], condition: Syntax, premise: Syntax) -> list[Syntax]:
    """The steps of the condition that leave out some values of the premise's indices."""
    scripted = [node for node in premise.walk() if node.op == Node.SUB]
    sizes = {name: (*kind.shape, *kind.lengths) for name, kind in types.items()}
    ends = set[str]().union(*(names_in(size) for own in sizes.values() for size in own))
    indices = set[str]().union(*(names_in(node.args[1]) for node in scripted)) - ends
    is_finite = any(sizes.get(label(node.args[0])) for node in scripted)

    def narrows(index: Syntax, sign: str, bound: Syntax) -> bool:
        is_whole = (sign, bound.text) in _WHOLE_RANGES or (sign == r"\le" and label(bound) in ends)
        return label(index) in indices and (label(bound) in indices or (is_finite and not is_whole))

    steps = zip(pairwise(condition.args), condition.text.split(), strict=True)
    return [
        Syntax(Node.CHAIN, (left, right), sign)
        for (left, right), sign in steps
        if sign in FLIPPED
        and sign != "="
        and (narrows(left, sign, right) or narrows(right, FLIPPED[sign], left))
    ]
