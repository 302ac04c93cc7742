"""The forms that are one slip of the pen away from a given one, with a word for each slip."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

from proofdeck.algebra.definitions.notation import (
    LOOPS,
    ONE,
    PI,
    TWO,
    function,
    negated,
    symbols_in,
)
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

Slip = tuple[str, Syntax]

_CONFUSED = [("max", "min"), ("exp", "log"), ("sin", "cos"), ("sinh", "cosh", "tanh")]
_REVERSED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", "=": r"\ne", r"\ne": "="}
_PRODUCTS = (Node.MUL, Node.DOT)


def changes(
    form: Syntax, spare: Sequence[Syntax] = (), kept: Set[str] = frozenset()
) -> Iterator[Slip]:
    """One thing is put for another: a `spare` symbol too, but none that is to be `kept`."""
    symbols = [each for each in dict.fromkeys([*symbols_in(form), *spare]) if each.text not in kept]
    loops = [node.args[1] for node in form.walk() if node.op in LOOPS]
    marks = [mark for symbol in symbols for mark in symbol.args if mark.text in ("i", "j", "k")]
    indices = [each for each in dict.fromkeys(loops + marks) if each != NOTHING]
    yield from _anywhere(form, _of_sign)
    yield from _anywhere(form, _of_operation)
    yield from _anywhere(form, lambda node: _of_letter(node, symbols, indices))
    for place, first in enumerate(symbols):
        for second in symbols[:place]:
            yield "the order of two symbols", _exchanged(form, first, second)


def omissions(form: Syntax, of_symbols: bool) -> Iterator[Slip]:
    """A power, a function, or a constant term or factor is left out. Any, with `of_symbols`."""

    def omit(node: Syntax) -> Iterator[Slip]:
        is_function = node.op == Node.FUNCTION and len(node.args) == 1
        if is_function or node.op in (Node.POW, Node.MARK):
            yield "a function" if is_function else "a power", node.args[0]
        if node.op == Node.FUNCTION and node.text in ("max", "min") and of_symbols:
            yield from (("a function", arg) for arg in node.args if any(symbols_in(arg)))
        if node.op not in (Node.ADD, Node.DIV, *_PRODUCTS):
            return
        for place, arg in enumerate(node.args):
            if of_symbols or not any(symbols_in(arg)):
                rest = node.args[:place] + node.args[place + 1 :]
                if node.op == Node.ADD:
                    yield "a term", replace(node, args=rest)
                else:
                    yield "a factor", _with(node, place, ONE)

    return _anywhere(form, omit)


def with_bars(form: Syntax) -> Iterator[Slip]:
    """A difference gets its bars back, since either order of its terms may have lost them."""

    def enclose(node: Syntax) -> Iterator[Slip]:
        if node.op == Node.ADD:
            yield "a function", function("abs", node)

    return _anywhere(form, enclose)


def _anywhere(node: Syntax, here: Callable[[Syntax], Iterator[Slip]]) -> Iterator[Slip]:
    if node == NOTHING:
        return
    yield from here(node)
    inner = () if node.op == Node.NAME else node.args[:1] if node.op in LOOPS else node.args
    for place, arg in enumerate(inner):
        yield from ((kind, _with(node, place, new)) for kind, new in _anywhere(arg, here))


def _with(node: Syntax, place: int, arg: Syntax) -> Syntax:
    return replace(node, args=(*node.args[:place], arg, *node.args[place + 1 :]))


def _of_sign(node: Syntax) -> Iterator[Slip]:
    if node.op == Node.CHAIN:
        relations = (_REVERSED.get(relation, relation) for relation in node.text.split())
        yield "a relation", replace(node, text=" ".join(relations))
    elif node.op == Node.CASES and len(node.args) == 4:
        first, when, second, otherwise = node.args
        yield "the order of the cases", replace(node, args=(second, when, first, otherwise))
    if node.op not in (Node.CHAIN, Node.AND, Node.OR):
        yield "a sign", negated(node)


def _of_operation(node: Syntax) -> Iterator[Slip]:
    args = node.args
    if node.op == Node.NUMBER and node.text.isdigit():
        near = (int(node.text) + step for step in (-1, 1, -2, 2))
        yield from (("a number", replace(node, text=str(value))) for value in near if value >= 0)
    elif node == PI:
        yield "a number", Syntax(Node.POW, (PI, TWO))
    elif node.op in (Node.FUNCTION, Node.OPTIMUM):
        others = (other for group in _CONFUSED if node.text in group for other in group)
        yield from (("a function", replace(node, text=o)) for o in others if o != node.text)
        if node.text == "abs":
            yield "a function", Syntax(Node.POW, (args[0], TWO))
    elif node.op in (Node.SUM, Node.PROD) and not node.text:
        yield "an operation", replace(node, op=Node.PROD if node.op == Node.SUM else Node.SUM)
    elif node.op in (Node.DIV, Node.POW, Node.BINOM):
        yield "the order of two parts", replace(node, args=args[::-1])
        if node.op == Node.DIV:
            yield "an operation", Syntax(Node.MUL, args)
    elif node.op in (Node.ADD, *_PRODUCTS) and len(args) > 1:
        other = Node.MUL if node.op == Node.ADD else Node.ADD
        yield "an operation", replace(node, args=(*args[:-2], Syntax(other, args[-2:])))


def _of_letter(node: Syntax, symbols: list[Syntax], indices: list[Syntax]) -> Iterator[Slip]:
    if node in symbols:
        yield from (("a symbol", other) for other in symbols if other != node)
        for place, mark in enumerate(node.args):
            others = (other for other in indices if mark in indices and other != mark)
            yield from (("an index", _with(node, place, other)) for other in others)


def _exchanged(node: Syntax, first: Syntax, second: Syntax) -> Syntax:
    if node.op == Node.NAME:
        return {first: second, second: first}.get(node, node)
    if not node.args:
        return node
    return replace(node, args=tuple(_exchanged(arg, first, second) for arg in node.args))
