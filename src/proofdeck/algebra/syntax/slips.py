"""The expressions that are one slip of the pen away from a given one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofdeck.algebra.syntax.tree import Node, Syntax

_CONFUSED = [
    ("sin", "cos", "tan"),
    ("tan", "cot", "sec", "csc"),
    ("sinh", "cosh", "tanh", "sech"),
    ("sin", "sinh"),
    ("cos", "cosh"),
]
_TWO = Syntax(Node.NUMBER, text="2")


def slips(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    """A sign, a number, a function, a letter, a factor of two, a square or an order is changed."""
    yield Syntax(Node.NEG, (node,))
    yield Syntax(Node.DOT, (_TWO, node))
    yield Syntax(Node.DIV, (node, _TWO))
    yield from _within(node, letters)


def _within(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    yield from _here(node, letters)
    for place, arg in enumerate(node.args if node.op != Node.SUB else ()):
        for changed in _within(arg, letters):
            yield replace(node, args=(*node.args[:place], changed, *node.args[place + 1 :]))


def _here(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    args = node.args
    if node.op == Node.NUMBER and node.text.isdigit():
        near = (int(node.text) + step for step in (-1, 1, -2, 2))
        yield from (replace(node, text=str(value)) for value in near if value > 0)
    elif node.op == Node.NAME:
        yield from (letter for letter in letters[:4] if letter != node)
    elif node.op == Node.FUNCTION:
        others = (other for group in _CONFUSED if node.text in group for other in group)
        yield from (
            replace(node, text=other) for other in dict.fromkeys(others) if other != node.text
        )
        yield Syntax(Node.POW, (node, _TWO))
    elif node.op in (Node.NEG, Node.MARK):
        yield args[0]
    elif node.op in (Node.DIV, Node.MUL, Node.DOT, Node.CROSS):
        yield replace(node, args=args[::-1])
        yield Syntax(
            Node.ADD, args if node.op != Node.DIV else (args[0], Syntax(Node.NEG, args[1:]))
        )
    elif node.op == Node.ADD:
        yield Syntax(Node.MUL, args)
        for place, arg in enumerate(args):
            for changed in (Syntax(Node.NEG, (arg,)), Syntax(Node.DOT, (_TWO, arg))):
                yield replace(node, args=(*args[:place], changed, *args[place + 1 :]))
