"""What a formula says under a convention other than the usual one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.syntax.operators import INTEGRALS
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, is_d
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

_ANGLE = Syntax(Node.DIV, (Syntax(Node.NAME, text=r"\pi"), Syntax(Node.NUMBER, text="180")))
_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc")
_PRODUCTS = (Node.MUL, Node.DOT, Node.DERIVATIVE, Node.DIV)


def with_bases(tokens: Tokens, bases: Mapping[str, Tokens]) -> Tokens:
    """With its base on each logarithm that shows none."""
    found: list[Token] = []
    for token, after in pairwise((*tokens, Token(Tok.END))):
        if token.kind == Tok.WORD and token.text in bases and after.text != "_":
            found += [
                replace(token, text="log"),
                Token(Tok.SCRIPT, "_", (bases[token.text],), token.at),
            ]
        else:
            found.append(replace(token, parts=tuple(with_bases(p, bases) for p in token.parts)))
    return tuple(found)


def with_differentials(tokens: Tokens) -> Tokens:
    """With ∂ for each d, which the parser then takes for an operator. An integral keeps its own."""
    if any(token.is_op(*INTEGRALS) for token in tokens):
        return tokens
    partial = Token(Tok.OP, r"\partial")
    return tuple(
        replace(partial, at=t.at)
        if is_d(t)
        else replace(t, parts=tuple(map(with_differentials, t.parts)))
        for t in tokens
    )


def reread(node: Syntax, reading: Reading) -> Syntax:
    if reading is Reading.EINSTEIN:
        return _summed(node)
    node = (
        replace(node, args=tuple(reread(arg, reading) for arg in node.args)) if node.args else node
    )
    if reading is Reading.DEGREES and is_plain_angle(node):
        if node.text in _WAVES:
            return replace(node, args=(Syntax(Node.MUL, (*node.args, _ANGLE)),))
        return Syntax(Node.DIV, (node, _ANGLE))
    if reading is Reading.BINOMIALS and (pair := column_of_two(node)):
        return Syntax(Node.BINOM, pair, at=node.at)
    if reading is Reading.WIDE_SUMS and (place := open_sum(node)) is not None:
        loop = node.args[place]
        body = Syntax(Node.ADD, (loop.args[0], *node.args[place + 1 :]))
        return replace(node, args=(*node.args[:place], replace(loop, args=(body, *loop.args[1:]))))
    return node


def is_plain_angle(node: Syntax) -> bool:
    """Whether it is a sine or an arcsine of a plain number, which could be in degrees."""
    is_wave = node.op == Node.FUNCTION and node.text.removeprefix("a") in _WAVES
    return is_wave and not any(n.op in (Node.NAME, Node.MARK) for n in node.walk())


def column_of_two(node: Syntax) -> tuple[Syntax, ...]:
    is_one = node.op == Node.MATRIX and [len(row.args) for row in node.args] == [1, 1]
    return tuple(row.args[0] for row in node.args) if is_one else ()


def open_sum(node: Syntax) -> int | None:
    """The place of the last sum among some terms, if others follow it."""
    places = [n for n, arg in enumerate(node.args) if arg.op == Node.SUM]
    return (
        places[-1] if node.op == Node.ADD and places and places[-1] < len(node.args) - 1 else None
    )


def repeated_indices(node: Syntax) -> list[str]:
    """The letters that stand twice as an index in one product."""
    return [name for name, count in _indices(node).items() if count == 2]


def _indices(node: Syntax) -> Counter[str]:
    if node.op == Node.SUB:
        return Counter(
            n.text for n in node.args[1].walk() if n.op == Node.NAME and n.text in COUNTERS
        )
    return sum(map(_indices, node.args), Counter()) if node.op in _PRODUCTS else Counter()


def _summed(node: Syntax) -> Syntax:
    if node.op in (Node.ADD, Node.NEG, Node.BRACKET):
        return replace(node, args=tuple(map(_summed, node.args)))
    for name in repeated_indices(node):
        node = Syntax(Node.SUM, (node, Syntax(Node.NAME, text=name), NOTHING), at=node.at)
    return node
