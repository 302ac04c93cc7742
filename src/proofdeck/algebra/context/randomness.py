"""Reads distributions and independence, and finds the symbols that are random."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

from proofdeck.algebra.context.context import (
    Context,
    Independence,
    Premise,
)
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import is_capital
from proofdeck.algebra.core.assumptions import Assumption
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library.distributions import CONVENTIONS, DISTRIBUTIONS, NAMES, Distribution
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, label, stem


def assume_law(context: Context, item: Syntax, law: Premise) -> None:
    is_family = item.op == Node.SUB and label(item.args[1]) in context.usage.counters
    name = stem(item) if is_family else label(item)
    if item.op == Node.DOTS:
        return
    if not name:
        raise Unreadable("only a single symbol can be given a distribution", item.at)
    context.laws[name] = law
    if is_family:
        context.law_indices[name] = label(item.args[1])
    sizes = (_plain_shape(context, argument) for argument in law.condition.arguments()[:2])
    shape = next(((size[0], UNIT) for size in sizes if size and not is_family), ())
    context.types[name] = context.types.get(name, Type())._replace(is_random=True)
    if shape and not context.types[name].shape:  # a vector, since its mean is one
        context.types[name] = context.types[name]._replace(shape=shape)


def _plain_shape(context: Context, node: Syntax) -> tuple[Syntax, ...]:
    """That of the first factor of `μ` or `Xw + b`, if every factor is a declared matrix."""
    node = node.args[0] if node.op == Node.ADD else node
    factors = node.args if node.op == Node.MUL else (node,)
    shapes = [context.types.get(label(factor), Type()).shape for factor in factors]
    return shapes[0] if all(shapes) else ()


def assume_orthogonal(context: Context, line: int, chain: Chain) -> None:
    last, *given = split(chain.sides[-1], Tok.OP, r"\mid", "|")
    sides = [context.parse(side).bare() for side in (*chain.sides[:-1], last, *given)]
    groups = tuple(tuple(label(item) for item in side.items()) for side in sides)
    if any(k.shape and not k.is_random for n, k in context.types.items() if n in groups[0]):
        zero = Syntax(Node.NUMBER, text="0")
        for left, right in combinations(sides[: len(chain.sides)], 2):
            for pair in product(left.items(), right.items()):
                inner = Syntax(Node.INNER, (Syntax(Node.LIST, pair),))
                context.premises.append(Premise(Syntax(Node.CHAIN, (inner, zero), "="), line))
        return
    if not all(name for group in groups for name in group):
        raise Unreadable("only symbols can be independent", sides[0].at, "name each one")
    for name in (name for group in groups for name in group):
        if context.types.get(name, Type()).domain != "event":
            context.types[name] = context.types.get(name, Type())._replace(is_random=True)
    count = len(chain.sides)
    context.independences.append(Independence(groups[:count], groups[count] if given else ()))


def guess_random(context: Context) -> dict[str, Type]:
    """Capitals in an E[…] or P(…) that would otherwise hold nothing random."""
    guessed: dict[str, Type] = {}
    for statistic, inside in context.usage.statistics:
        names = _labels(inside)
        if any(
            context.is_random(n) or context.is_random(b) or context.defines(b) for n, b in names
        ):
            continue
        is_event = statistic == "P" and not any(t.kind == Tok.RELATION for t in inside)
        for name, base in names:
            is_free = name not in context.types and base not in context.types
            is_operator = base in context.usage.bracketed and base in vocabulary.STATISTICS
            if is_capital(base) and is_free and not is_operator and not context.is_size(base):
                guessed[name] = Type("event") if is_event else Type(is_random=True)
    return guessed


def _labels(tokens: Tokens) -> list[tuple[str, str]]:
    """Each letter in the tokens, with and without a number as its subscript."""
    found = []
    rows = [tokens, *(part for t in walk(tokens) if t.text != "^" for part in t.parts)]
    for token, after in (pair for row in rows for pair in pairwise((*row, Token(Tok.END)))):
        if token.kind == Tok.NAME:
            script = spell(after.parts[0]) if after.text == "_" else ""
            found.append((f"{token.text}_{script}" if script.isdigit() else token.text, token.text))
    return found


def whole_in_distributions(context: Context, node: Syntax) -> Iterator[tuple[Syntax, str]]:
    """The n of Bin(n, p), and the k of P(X = k) for an X that counts, each with its domain."""
    if record := _distribution(node):
        values = _arguments(node)[-len(record.parameters) :]
        named = zip(record.parameters, values, strict=False)
        yield from ((value, record.whole[name]) for name, value in named if name in record.whole)
    counting = [
        name
        for name, law in context.laws.items()
        if (r := _distribution(law.condition)) and r.is_discrete
    ]
    if node.op == Node.CHAIN and any(stem(side) in counting for side in node.args):
        yield from ((side, "count") for side in node.args if stem(side) not in counting)
    if node.op == Node.CALL and counting and stem(node.args[0]) in ("f", "p", "F"):
        yield node.args[1], "count"


def _distribution(node: Syntax) -> Distribution | None:
    name = NAMES.get(label(node.args[0])) if node.op in (Node.CALL, Node.MUL) else None
    is_set = "{}" in (node.text, *(arg.text for arg in node.args[1:2]))
    return (
        DISTRIBUTIONS["discrete uniform" if is_set and name == "uniform" else name]
        if name and (node.op == Node.CALL or is_set)
        else None
    )


def _arguments(law: Syntax) -> tuple[Syntax, ...]:
    inside = law.arguments() if law.op == Node.CALL else law.args[1:]
    return tuple(
        item
        for part in inside
        for item in (part.args[0] if part.op == Node.BRACKET else part).items()
    )


def random_conventions(context: Context, nodes: list[Syntax]) -> Iterator[Assumption]:
    """What is assumed of the distributions that the formula uses."""
    used = (NAMES.get(label(node.args[0]), "") for node in nodes if node.op == Node.CALL)
    yield from (Assumption("parameters", CONVENTIONS[name]) for name in used if name in CONVENTIONS)


def assume_random(context: Context, line: int, chain: Chain) -> bool:
    """Takes a premise that states a distribution or an independence."""
    relations = [relation.text for relation in chain.relations]
    if set(relations) == {r"\perp"}:
        assume_orthogonal(context, line, chain)
    elif relations == [r"\sim"]:
        law = parse(chain.sides[1], lambda name, base: len(base) > 1 or base.isupper())
        for item in context.parse(chain.sides[0]).items():
            assume_law(context, item, Premise(law, line))
    else:
        return False
    return True
