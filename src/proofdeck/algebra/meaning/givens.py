"""Reads a card's `let` and `given` lines into a setting."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from operator import itemgetter

from proofdeck.algebra.errors import FormulaError, Unreadable
from proofdeck.algebra.meaning.definitions import can_define, define, defined_head, is_abbreviation
from proofdeck.algebra.meaning.guards import guards_in
from proofdeck.algebra.meaning.kinds import Kind, read_declaration
from proofdeck.algebra.meaning.partitions import covering_family, disjoint_family
from proofdeck.algebra.meaning.randomness import assume_law, assume_orthogonal, guess_random
from proofdeck.algebra.meaning.refinements import probability_tables, refined
from proofdeck.algebra.meaning.setting import (
    FROM_FORMULA,
    UNIONS,
    Premise,
    Setting,
)
from proofdeck.algebra.meaning.usage import Usage
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.parser import parse
from proofdeck.algebra.reading.statements import Chain, statements
from proofdeck.algebra.reading.syntax import Syntax, label, names_in
from proofdeck.algebra.reading.tokens import Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.rulings import Line


def read_setting(
    lines: Sequence[Line], formula: Tokens = (), conditions: Sequence[Chain] = ()
) -> Setting:
    setting = Setting(lines, formula)
    setting.givens = [(FROM_FORMULA, chain) for chain in conditions]
    for number, line in enumerate(lines):
        try:
            _read(setting, number, line)
        except FormulaError as error:
            setting.errors.append((number, error))
    setting.usage = Usage([formula, *(side for _, c in setting.givens for side in c.sides)])
    setting.usage.counters |= _counting_letters(setting)
    setting.heads = {h for _, chain in setting.givens if (h := defined_head(setting, chain))}
    for number, group in groupby(setting.givens, key=itemgetter(0)):
        for chain in _assume_guarded(setting, number, [chain for _, chain in group]):
            try:
                _assume(setting, number, chain)
            except FormulaError as error:
                setting.errors.append((number, error))
    _find_partitions(setting)
    guess_random(setting)
    for name, rows in probability_tables([p.condition for p in setting.premises]).items():
        lines_used = [p.line for p in setting.premises if p.condition in rows]
        setting.laws[name] = Premise(Syntax("table", rows), lines_used[-1])
        setting.premises = [p for p in setting.premises if p.condition not in rows]
    return setting


def _read(setting: Setting, number: int, line: Line) -> None:
    if line.keyword == "let":
        setting.kinds |= read_declaration(line.tex)
        return
    tokens = tokenize(line.tex)
    found = statements(tokens)
    if any(statement.role in ("or", "implies") for statement in found):
        raise Unreadable("a premise cannot hold `or` or an implication", 0, "state one relation")
    if not found:
        raise Unreadable("a `given` line needs a relation", 0, "write it as in `given x > 0`")
    setting.givens += [(number, _oriented(statement.chain)) for statement in found]


def _oriented(chain: Chain) -> Chain:
    """`F'(x) = f(x)` is turned round, so that it defines f."""
    left, right = chain.sides[0], chain.sides[-1]
    is_call = [token.kind for token in right] == ["name", "group"] and right[0] not in walk(left)
    is_derivative = any(token.is_op("'") for token in left) or spell(left).startswith(r"\frac{d")
    is_turned = (
        is_call and is_derivative and [relation.text for relation in chain.relations] == ["="]
    )
    return Chain((right, left), chain.relations) if is_turned else chain


def _counting_letters(setting: Setting) -> set[str]:
    sizes = [size for kind in setting.kinds.values() for size in (*kind.shape, *kind.lengths)]
    whole = {n for n, kind in setting.kinds.items() if kind.domain in ("integer", "natural")}
    return whole.union(*map(names_in, sizes))


def _assume(setting: Setting, line: int, chain: Chain) -> None:
    relations = [relation.text for relation in chain.relations]
    if relations[0] == r"\ni":
        _assume(setting, line, Chain(chain.sides[1::-1], (Token("relation", r"\in"),)))
        return (
            _assume(setting, line, Chain(chain.sides[1:], chain.relations[1:]))
            if relations[1:]
            else None
        )
    if set(relations) == {r"\perp"}:
        return assume_orthogonal(setting, line, chain)
    if relations == [r"\sim"]:
        law = parse(chain.sides[1], lambda name, base: len(base) > 1 or base.isupper())
        for item in setting.parse(chain.sides[0]).items():
            assume_law(setting, item, Premise(law, line))
        return None
    if (
        relations == ["="]
        and any(token.is_op(r"\dots") for token in chain.sides[1])
        and any(token.is_op(",") for token in chain.sides[1])
    ):
        return _assume_range(setting, line, chain)
    sides = [setting.parse(side) for side in chain.sides]
    if names := refined(setting.kinds, sides, relations, setting.usage.counters):
        setting.kinds |= names
    lone = next((side for side in sides[:1] if can_define(setting, side)), None)
    for (left, right), relation in zip(pairwise(sides), relations, strict=True):
        if label(left) == r"\Omega" and right.op in UNIONS and relation == "=":
            left, right = right, left
        if relation == "=" and define(setting, line, left, right):
            continue
        if relation == "=" and not lone and is_abbreviation(setting, right, left):
            define(setting, line, right, left)
            setting.constrained |= names_in(left)
            continue
        if relation == "=":
            setting.constrained |= names_in(left) | names_in(right)
        elif relation not in (*words.JUDGED, r"\in", r"\subseteq", r"\subset"):
            at = chain.relations[relations.index(relation)].at
            raise Unreadable(f"`{relation}` cannot be used as a premise", at, "remove the line")
        lefts, rights = (_listed(side, relation) for side in (left, right))
        setting.premises += [
            Premise(Syntax("chain", (one, other), relation, one.at), line)
            for one in lefts
            for other in rights
        ]
    return None


def _listed(side: Syntax, relation: str) -> tuple[Syntax, ...]:
    """`a, b > 0` says something of each."""
    return (side,) if relation == "=" else side.items()


def _assume_guarded(setting: Setting, line: int, chains: list[Chain]) -> list[Chain]:
    """Takes `A_{ij} = 0, i \\ne j` as one premise, and returns the rest of its line."""
    nodes: dict[Chain, Syntax] = {}
    for chain in chains if len(chains) > 1 and line != FROM_FORMULA else ():
        signs = [relation.text for relation in chain.relations]
        if set(signs) <= set(words.JUDGED):
            with suppress(FormulaError):  # `_assume` reports it
                sides = tuple(map(setting.parse, chain.sides))
                nodes[chain] = Syntax("chain", sides, " ".join(signs))
    used = set()
    for chain, node in nodes.items():
        found = {other: guards_in(setting.kinds, nodes[other], node) for other in nodes}
        if guards := tuple(guard for own in found.values() for guard in own):
            setting.premises.append(Premise(node, line, guards))
            setting.constrained |= names_in(node) if node.text == "=" else set()
            used |= {chain, *(other for other in found if found[other])}
    return [chain for chain in chains if chain not in used]


def _find_partitions(setting: Setting) -> None:
    """Takes out the premises that the model of a sequence of events meets by its form."""
    apart = {p: disjoint_family(setting.kinds, p.condition, p.guards) for p in setting.premises}
    setting.disjoint = set(apart.values()) - {""}
    whole = {p: covering_family(setting.kinds, p.condition) for p in setting.premises}
    setting.partitions = setting.disjoint.intersection(whole.values())
    setting.premises = [
        p for p in setting.premises if not apart[p] and whole[p] not in setting.disjoint
    ]


def _assume_range(setting: Setting, line: int, chain: Chain) -> None:
    """`k = 0, 1, \\dots, n`"""
    name, items = setting.parse(chain.sides[0]), setting.parse(chain.sides[1]).items()
    setting.kinds[label(name)] = Kind("integer")
    ends = (items[0], name) if items[-1].op == "dots" else (items[0], name, items[-1])
    setting.premises += [Premise(Syntax("chain", pair, r"\le"), line) for pair in pairwise(ends)]
