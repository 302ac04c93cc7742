"""Finds the letters that stand where only a whole number is usual, as the n of n! does."""

from collections.abc import Iterator, Sequence

from proofdeck.algebra.context.context import CONSTANTS, Context, transform_of
from proofdeck.algebra.context.randomness import whole_in_distributions
from proofdeck.algebra.syntax.ellipsis import without_dots
from proofdeck.algebra.syntax.tree import LOOP_NODES, NOTHING, Node, Syntax, label, names_in

_LINEAR = (Node.ADD, Node.NEG, Node.MUL, Node.DOT, Node.BRACKET, Node.LIST)


def guess_whole(context: Context, nodes: Sequence[Syntax]) -> dict[str, str]:
    """Each with its domain."""
    found: dict[str, str] = {}

    def note(node: Syntax, domain: str, depth: int = 0) -> None:
        name = label(node)
        if name in context.values and depth < 5:
            note(context.values[name].body, domain, depth + 1)
        elif name and found.get(name) != "natural" and name not in CONSTANTS:
            found[name] = domain
        for part in node.args if node.op in _LINEAR else node.args[: node.op == Node.DIV]:
            note(part, domain, depth)

    for node in nodes:
        for part, domain in _whole_parts(context, node):
            note(part, domain)
    for call in (node for node in nodes if node.op == Node.CALL):
        rule = context.functions.get(label(call.args[0]))
        for name, argument in zip(rule.parameters if rule else (), call.arguments(), strict=False):
            if name in found:
                note(argument, found[name])
    return found


def _whole_parts(context: Context, node: Syntax) -> Iterator[tuple[Syntax, str]]:
    counters, args = context.usage.counters, node.args
    match node.op:
        case Node.FUNCTION if node.text.startswith("factorial"):
            yield args[0], "count"
        case Node.FUNCTION if node.text in ("gcd", "lcm"):
            yield from ((arg, "natural") for arg in args)
        case Node.FUNCTION if node.text in ("falling", "rising"):
            yield from ((arg, "count") for arg in args[not names_in(args[0]) <= counters :])
        case Node.BINOM:
            yield from ((arg, "count") for arg in args[not names_in(args[0]) <= counters :])
        case Node.ROOT | Node.DERIVATIVE if len(args) == 2 + (node.op == Node.DERIVATIVE):
            yield args[-1], "natural"
        case Node.SUB | Node.UPPER if names_in(args[1]) <= counters or node.op == Node.UPPER:
            if label(args[0]) != "e" and args[0].op != Node.NORM:
                yield args[1], "natural"
        case Node.SUM | Node.PROD | Node.BIGCUP | Node.BIGCAP | Node.OPTIMUM:
            yield from _limits(node)
        case Node.ADD | Node.MUL | Node.DOT | Node.CROSS if (loop := without_dots(node)) != node:
            for inner in loop.args:
                yield from _limits(inner) if inner.op in LOOP_NODES else ()
        case Node.CALL if label(args[0]) in ("C", "P") and names_in(args[1]) <= {"n", "k", "r"}:
            yield args[1], "count"
        case Node.CALL if transform_of(context, node):
            powers = (n.args for n in args[1].walk() if n.op == Node.POW)
            yield from ((n, "count") for t, n in powers if (label(t), label(n)) == ("t", "n"))
    yield from whole_in_distributions(context, node)


def _limits(loop: Syntax) -> Iterator[tuple[Syntax, str]]:
    _, lower, upper = loop.args
    yield upper, "natural"
    if loop.op == Node.OPTIMUM and upper is NOTHING:
        return
    for item in (item for item in lower.items() if item.op == Node.CHAIN):
        if item.text == "=":
            yield item.args[1], "count"
        elif len(item.args) > 2:
            yield from ((item.args[0], "count"), (item.args[-1], "natural"))
        elif item.text == r"\in" and item.args[1].text == "{}":
            yield item.args[1].args[0].items()[-1], "natural"
