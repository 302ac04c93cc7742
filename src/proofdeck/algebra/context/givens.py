"""Reads a card's `let` and `given` lines into a setting."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from operator import itemgetter

from proofdeck.algebra.context.context import (
    FROM_FORMULA,
    UNIONS,
    Context,
    Given,
    Mode,
    Premise,
    parameters,
    tokens_in,
    transform_of,
)
from proofdeck.algebra.context.conventions import apply_conventions
from proofdeck.algebra.context.definitions import can_define, define, defined_head, is_abbreviation
from proofdeck.algebra.context.guards import guards_in
from proofdeck.algebra.context.partitions import covering_family, disjoint_family
from proofdeck.algebra.context.randomness import assume_random
from proofdeck.algebra.context.refinements import probability_tables, refined
from proofdeck.algebra.context.structure import orthonormal, recurrence
from proofdeck.algebra.context.types import Type, read_declaration
from proofdeck.algebra.context.usage import Usage
from proofdeck.algebra.core.errors import FormulaError, Unreadable
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.syntax.statements import Chain, statements
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in, stem

_USUAL = Mode()
_BASE = re.compile(r"(log|lg)\(?x\)?=log_\{(\w+)\}\(?x\)?")


def read_context(
    lines: Sequence[Given],
    formula: Tokens = (),
    conditions: Sequence[Chain] = (),
    mode: Mode = _USUAL,
) -> Context:
    context = Context(lines, formula, mode)
    context.givens = [(FROM_FORMULA, chain) for chain in conditions]
    for number, line in enumerate(lines):
        try:
            _read(context, number, line)
        except FormulaError as error:
            context.errors.append((number, error))
    context.declared = set(context.types)
    _name_sizes(context)
    context.usage = Usage([formula, *(side for _, c in context.givens for side in c.sides)])
    context.usage.counters |= _counting_letters(context)
    for _, chain in context.givens:
        context.heads |= defined_head(context, chain)
    for number, group in groupby(context.givens, key=itemgetter(0)):
        for chain in _assume_guarded(context, number, [chain for _, chain in group]):
            try:
                _assume(context, number, chain)
            except FormulaError as error:
                context.errors.append((number, error))
    started = [
        rule.line
        for name, rule in context.recurrences.items()
        if context.first_member(name) is not None
    ]
    context.premises = [
        p
        for p in context.premises
        if p.line not in started or not recurrence(context, p.line, *p.condition.args)
    ]
    _find_partitions(context)
    for name, rows in probability_tables([p.condition for p in context.premises]).items():
        lines_used = [p.line for p in context.premises if p.condition in rows]
        context.laws[name] = Premise(Syntax(Node.TABLE, rows), lines_used[-1])
        context.premises = [p for p in context.premises if p.condition not in rows]
        context.types[name] = context.types.get(name, Type())._replace(is_random=True)
    if mode.is_supposing:
        sides = (side for chain in conditions for side in chain.sides)
        context.supposed = {token.text for side in sides for token in walk(side)}
    apply_conventions(context, formula)
    return context


def _read(context: Context, number: int, line: Given) -> None:
    if isinstance(line, Line) and line.keyword == "let":
        context.types |= read_declaration(line.tex)
        return
    tokens = tokens_in(line)
    if base := _BASE.fullmatch(spell(tokens)):
        context.bases[base[1]] = tokenize(base[2])
        return
    found = statements(tokens)
    if any(statement.role not in ("claim", "condition") for statement in found):
        raise Unreadable("a premise cannot hold `or` or an implication", 0, "state one relation")
    if not found:
        raise Unreadable("a `given` line needs a relation", 0, "write it as in `given x > 0`")
    context.givens += [(number, _oriented(statement.chain)) for statement in found]


def _oriented(chain: Chain) -> Chain:
    """`F'(x) = f(x)` is turned round, so that it defines f."""
    left, right = chain.sides[0], chain.sides[-1]
    is_call = [token.kind for token in right] == [Tok.NAME, Tok.GROUP] and right[0] not in walk(
        left
    )
    is_derivative = any(token.is_op("'") for token in left) or spell(left).startswith(r"\frac{d")
    is_turned = (
        is_call and is_derivative and [relation.text for relation in chain.relations] == ["="]
    )
    return Chain((right, left), chain.relations) if is_turned else chain


def _name_sizes(context: Context) -> None:
    """The d_k of `vector(d_k)` is a name, and no member of a sequence."""
    for kind in list(context.types.values()):
        for node in (n for size in (*kind.shape, *kind.lengths) for n in size.walk()):
            if node.op == Node.SUB and not context.types.get(stem(node), Type()).lengths:
                context.types.setdefault(label(node), Type("natural"))


def _counting_letters(context: Context) -> set[str]:
    sizes = [size for kind in context.types.values() for size in (*kind.shape, *kind.lengths)]
    whole = {n for n, kind in context.types.items() if kind.domain in ("integer", "natural")}
    return whole.union(
        *({label(size)} if size.op == Node.SUB else names_in(size) for size in sizes)
    )


def _assume(context: Context, line: int, chain: Chain) -> None:
    relations = [relation.text for relation in chain.relations]
    if relations[0] == r"\ni":
        _assume(context, line, Chain(chain.sides[1::-1], (Token(Tok.RELATION, r"\in"),)))
        return (
            _assume(context, line, Chain(chain.sides[1:], chain.relations[1:]))
            if relations[1:]
            else None
        )
    if set(relations) <= {r"\ll", r"\gg"} or assume_random(context, line, chain):
        return None
    if (
        relations == ["="]
        and any(token.is_op(r"\dots") for token in chain.sides[1])
        and any(token.is_op(",") for token in chain.sides[1])
    ):
        return _assume_range(context, line, chain)
    sides = [context.parse(side) for side in chain.sides]
    if relations == ["="] and _names_transform(context, *sides):
        return None
    if names := refined(context.types, sides, relations, context.usage.counters):
        context.types |= names
    subject = next((side for side in sides[:1] if can_define(context, side)), None)
    for (left, right), relation in zip(pairwise(sides), relations, strict=True):
        if label(left) == r"\Omega" and right.op in UNIONS and relation == "=":
            left, right = right, left
        if relation == "=":
            context.types |= orthonormal(context, left, right)
            context.recurrences |= recurrence(context, line, left, right)
        if (
            relation == "="
            and left.op == Node.POW
            and left.args[1].text == "2"
            and _is_spread(context, left.args[0])
        ):
            left, right = left.args[0], Syntax(Node.ROOT, (right,), at=right.at)
        if relation == "=" and define(context, line, left, right):
            continue
        if relation == "=" and not subject and is_abbreviation(context, right, left):
            define(context, line, right, left)
            context.constrained |= names_in(left)
            continue
        if relation == "=":
            context.constrained |= names_in(left) | names_in(right)
        elif relation not in (*COMPARISONS, r"\in", r"\subseteq", r"\subset"):
            at = chain.relations[relations.index(relation)].at
            raise Unreadable(f"`{relation}` cannot be used as a premise", at, "remove the line")
        lefts, rights = (_listed(side, relation) for side in (left, right))
        context.premises += [
            Premise(Syntax(Node.CHAIN, (one, other), relation, one.at), line)
            for one in lefts
            for other in rights
        ]
    return None


def _names_transform(context: Context, left: Syntax, right: Syntax) -> bool:
    """Whether it is 𝓛{f(t)} = F(s), which the convention on transforms says already."""
    calls = [left.args[1], right] if transform_of(context, left) else []
    names = [label(call.args[0]) for call in calls if parameters(call)]
    return len(names) == 2 and names[0] != names[1] == names[0].upper()


def _is_spread(context: Context, node: Syntax) -> bool:
    """Whether it is the s of a sample variance s², which is never negative."""
    return (
        stem(node) in ("s", "S", r"\hat{\sigma}")
        and label(node) not in context.declared
        and can_define(context, node)
    )


def _listed(side: Syntax, relation: str) -> tuple[Syntax, ...]:
    """`a, b > 0` says something of each."""
    return (side,) if relation == "=" else side.items()


def _assume_guarded(context: Context, line: int, chains: list[Chain]) -> list[Chain]:
    """Takes `A_{ij} = 0, i \\ne j` as one premise, and returns the rest of its line."""
    nodes: dict[Chain, Syntax] = {}
    for chain in chains if len(chains) > 1 and line != FROM_FORMULA else ():
        signs = [relation.text for relation in chain.relations]
        if set(signs) <= set(COMPARISONS):
            with suppress(FormulaError):  # `_assume` reports it
                sides = tuple(map(context.parse, chain.sides))
                nodes[chain] = Syntax(Node.CHAIN, sides, " ".join(signs))
    used = set()
    for chain, node in nodes.items():
        found = {other: guards_in(context.types, nodes[other], node) for other in nodes}
        if guards := tuple(guard for own in found.values() for guard in own):
            context.premises.append(Premise(node, line, guards))
            context.constrained |= names_in(node) if node.text == "=" else set()
            used |= {chain, *(other for other in found if found[other])}
    return [chain for chain in chains if chain not in used]


def _find_partitions(context: Context) -> None:
    """Takes out the premises that the model of a sequence of events meets by its form."""
    apart = {p: disjoint_family(context.types, p.condition, p.guards) for p in context.premises}
    context.disjoint = set(apart.values()) - {""}
    whole = {p: covering_family(context.types, p.condition) for p in context.premises}
    context.partitions = context.disjoint.intersection(whole.values())
    context.premises = [
        p for p in context.premises if not apart[p] and whole[p] not in context.disjoint
    ]


def _assume_range(context: Context, line: int, chain: Chain) -> None:
    """`k = 0, 1, \\dots, n`"""
    name, items = context.parse(chain.sides[0]), context.parse(chain.sides[1]).items()
    context.types[label(name)] = Type("integer")
    ends = (items[0], name) if items[-1].op == Node.DOTS else (items[0], name, items[-1])
    context.premises += [Premise(Syntax(Node.CHAIN, pair, r"\le"), line) for pair in pairwise(ends)]
