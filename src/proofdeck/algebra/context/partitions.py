"""Premises that make a sequence of events a partition. Sampling alone would never meet them."""

from proofdeck.algebra.context.types import Type
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_ZERO = Syntax(Node.NUMBER, text="0")


def disjoint_family(types: dict[str, Type], equation: Syntax, guards: tuple[Syntax, ...]) -> str:
    """The B of `B_i \\cap B_j = \\emptyset` or `P(B_i \\cap B_j) = 0`, for all i other than j."""
    for side, value in _both_ways(equation):
        both = (
            side.bare()
            if value.op == Node.EMPTYSET
            else _event(side)
            if value == _ZERO
            else NOTHING
        )
        if both.op in (Node.AND, Node.LIST, Node.MUL) and len(both.args) == 2:
            (name, i), (other, j) = (_member(types, part) for part in both.args)
            is_for_all = len(guards) < 2 and all(
                guard.text in (r"\ne", "<", ">") and set(map(label, guard.args)) == {i, j}
                for guard in guards
            )
            if name and name == other and i != j and is_for_all:
                return name
    return ""


def covering_family(types: dict[str, Type], equation: Syntax) -> str:
    """The B of `\\bigcup_i B_i = \\Omega`, `P(\\bigcup_i B_i) = 1` or `\\sum_i P(B_i) = 1`."""
    for side, value in _both_ways(equation):
        loop = _event(side) if value == UNIT and side.op == Node.CALL else side.bare()
        if loop.op in (Node.BIGCUP, Node.SUM) and (value == UNIT or label(value) == r"\Omega"):
            body, lower, upper = loop.args
            name, index = _member(types, _event(body) if loop.op == Node.SUM else body)
            letter = Syntax(Node.NAME, text=index)
            starts = (NOTHING, letter, Syntax(Node.CHAIN, (letter, UNIT), "="))
            if name and lower in starts and upper in (NOTHING, *types[name].lengths):
                return name
    return ""


def _both_ways(equation: Syntax) -> list[tuple[Syntax, ...]]:
    return [equation.args, equation.args[::-1]] if equation.text == "=" else []


def _event(node: Syntax) -> Syntax:
    """The A of P(A)."""
    is_probability = node.op == Node.CALL and STATISTICS.get(label(node.args[0])) == "P"
    return node.args[1].bare() if is_probability and node.args[2] is NOTHING else NOTHING


def _member(types: dict[str, Type], node: Syntax) -> tuple[str, str]:
    """The B and i of B_i, if B is a sequence of events and i is no particular number."""
    if node.op == Node.SUB and node.args[1].op == Node.NAME:
        name, index = map(label, node.args)
        kind = types.get(name, Type())
        if kind.domain == "event" and len(kind.lengths) == 1 and node.args[1] not in kind.lengths:
            return name, index
    return "", ""
