"""The expressions that are one slip of the pen away from a given one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofdeck.algebra.reading.syntax import Syntax

_CONFUSED = [
    ("sin", "cos", "tan"),
    ("tan", "cot", "sec", "csc"),
    ("sinh", "cosh", "tanh", "sech"),
    ("sin", "sinh"),
    ("cos", "cosh"),
]
_TWO = Syntax("number", text="2")


def slips(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    """A sign, a number, a function, a letter, a factor of two, a square or an order is changed."""
    yield Syntax("neg", (node,))
    yield Syntax("dot", (_TWO, node))
    yield Syntax("div", (node, _TWO))
    yield from _within(node, letters)


def _within(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    yield from _here(node, letters)
    for place, arg in enumerate(node.args if node.op != "sub" else ()):
        for changed in _within(arg, letters):
            yield replace(node, args=(*node.args[:place], changed, *node.args[place + 1 :]))


def _here(node: Syntax, letters: Sequence[Syntax]) -> Iterator[Syntax]:
    args = node.args
    if node.op == "number" and node.text.isdigit():
        near = (int(node.text) + step for step in (-1, 1, -2, 2))
        yield from (replace(node, text=str(value)) for value in near if value > 0)
    elif node.op == "name":
        yield from (letter for letter in letters[:4] if letter != node)
    elif node.op == "function":
        others = (other for group in _CONFUSED if node.text in group for other in group)
        yield from (
            replace(node, text=other) for other in dict.fromkeys(others) if other != node.text
        )
        yield Syntax("pow", (node, _TWO))
    elif node.op in ("neg", "mark"):
        yield args[0]
    elif node.op in ("div", "mul", "dot", "cross"):
        yield replace(node, args=args[::-1])
        yield Syntax("add", args if node.op != "div" else (args[0], Syntax("neg", args[1:])))
    elif node.op == "add":
        yield Syntax("mul", args)
        for place, arg in enumerate(args):
            for changed in (Syntax("neg", (arg,)), Syntax("dot", (_TWO, arg))):
                yield replace(node, args=(*args[:place], changed, *args[place + 1 :]))
