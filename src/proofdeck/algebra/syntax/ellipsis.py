"""Rewrites `1 + 2 + \\dots + n` as a sum, where the terms leave no doubt about the pattern.

A term such as n² or x_n after the dots gives the pattern, and every term that is written out has
to be an instance of it. Without one, the numbers that differ between terms must rise evenly.
"""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from proofdeck.algebra.core.goal import HIDDEN
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax

ELLIPSIS_INDEX = HIDDEN + "k"
_INDEX = Syntax(Node.NAME, text=ELLIPSIS_INDEX)
_COUNTING = (
    (1, Node.SUB),
    (1, Node.POW),
    (0, Node.FUNCTION),
)  # where 1, 2 is followed by 3 and not 4

_MAX_USES = 4
_SAMPLES = range(-1, 4)  # where a pattern may start


def without_dots(node: Syntax) -> Syntax:
    if node.op not in (Node.ADD, Node.MUL, Node.DOT, Node.CROSS):
        return node
    is_sum = node.op == Node.ADD
    parts = list(node.args) if is_sum else _factors(node)
    places = [n for n, part in enumerate(parts) if _unsigned(part)[1].op == Node.DOTS]
    general = parts[places[0] + 1] if len(places) == 2 and places[1] == places[0] + 2 else None
    if len(places) != 1 and not general:
        return node
    before, after = parts[: places[0]], parts[places[-1] + 1 :]
    join = Node.SUM if is_sum else Node.PROD
    # The first terms of a series, such as its 1, are often written more simply than the pattern.
    for skipped in range(min(len(before), 3)):
        written = before[skipped:]
        if (
            found := _around(written, general, after)
            if general
            else _range(written, after, is_sum, needs=1 + (skipped > 0))
        ):
            body, first, last, rest = found
            lower = Syntax(Node.CHAIN, (_INDEX, first), "=")
            whole = Syntax(join, (body, lower, last), at=node.at)
            return Syntax(
                Node.ADD if is_sum else Node.MUL, (*before[:skipped], whole, *rest), at=node.at
            )
    return node


def dotted_list(items: Sequence[Syntax]) -> tuple[Syntax, Syntax] | None:
    """The general member of `x_1, …, x_n`, and the last index."""
    places = [n for n, item in enumerate(items) if item.op == Node.DOTS]
    if len(places) != 1 or places[0] in (0, len(items) - 1):
        return None
    found = _range(list(items[: places[0]]), list(items[places[0] + 1 :]), True, 1)
    return (found[0], found[2]) if found and found[1] == UNIT and not found[3] else None


def _factors(node: Syntax) -> list[Syntax]:
    return (
        [f for arg in node.args for f in _factors(arg)]
        if node.op in (Node.MUL, Node.DOT, Node.CROSS)
        else [node]
    )


def _unsigned(node: Syntax) -> tuple[int, Syntax]:
    return (-1, node.args[0]) if node.op == Node.NEG else (1, node)


def _number(value: Fraction | int) -> Syntax:
    return Syntax(Node.NUMBER, text=str(value))


def _range(
    before: list[Syntax], after: list[Syntax], is_sum: bool, needs: int
) -> tuple[Syntax, Syntax, Syntax, list[Syntax]] | None:
    """The general term, the index's first and last value, and the terms that are left over."""
    if len(before) < needs:
        return None
    if not after:
        return _endless(before) if is_sum else None
    for count in range(len(after), 0, -1):
        last = after[count - 1]
        is_evident = len(before) > 1 or any(n.op in (Node.SUB, Node.DIV) for n in last.walk())
        scripts = (n.args[1] for n in before[0].walk() if n.op in (Node.SUB, Node.DIV))
        starts = [*map(_number, _SAMPLES), *scripts]
        for (end, pattern), start in itertools.product(
            _patterns(last) if is_evident else (), starts
        ):
            known = [(term, _shifted(start, n)) for n, term in enumerate(before)]
            known += [(t, _shifted(end, n + 1 - count)) for n, t in enumerate(after[: count - 1])]
            if _fits(pattern, known):
                return pattern, start, end, after[count:]
    # As in n (n − 1) ⋯ 2 · 1 or 1 + 3 + ⋯ + 99: the terms themselves rise or fall evenly.
    values = [fingerprint(term) for term in before]
    steps = {b - a for a, b in itertools.pairwise(values)}
    if len(steps) != 1 or not (step := steps.pop()) or step.denominator != 1:
        return None
    ends = [fingerprint(term) for term in after]
    if any(b - a != step for a, b in itertools.pairwise(ends)):
        return None
    count_ = Syntax(
        Node.DIV, (Syntax(Node.ADD, (after[-1], Syntax(Node.NEG, (before[0],)))), _number(step))
    )
    return (
        Syntax(Node.ADD, (before[0], Syntax(Node.MUL, (_number(step), _INDEX)))),
        _number(0),
        count_,
        [],
    )


def _around(
    before: list[Syntax], general: Syntax, after: list[Syntax]
) -> tuple[Syntax, Syntax, Syntax, list[Syntax]] | None:
    """For a general term that stands between two sets of dots."""
    leaves = [
        node for term in after[-1:] for node in term.walk() if node.op in (Node.NAME, Node.NUMBER)
    ]
    for (letter, pattern), start in itertools.product(_patterns(general), map(_number, _SAMPLES)):
        known = [(term, _shifted(start, n)) for n, term in enumerate(before)]
        for end in (
            leaves or [Syntax(Node.INFTY)]
            if letter.op == Node.NAME and letter not in pattern.walk()
            else ()
        ):
            if _fits(
                pattern,
                known + [(t, _shifted(end, n + 1 - len(after))) for n, t in enumerate(after)],
            ):
                return pattern, start, end, []
    return None


def _fits(pattern: Syntax, known: list[tuple[Syntax, Syntax]]) -> bool:
    """Whether each term is the pattern at its index."""
    return all(
        fingerprint(term) == fingerprint(pattern, {_INDEX.text: fingerprint(k)})
        for term, k in known
    )


def _endless(written: list[Syntax]) -> tuple[Syntax, Syntax, Syntax, list[Syntax]] | None:
    signs, parts = zip(*map(_unsigned, written), strict=True)
    if (
        len(parts) < 2
        or (body := _pattern(list(parts))) is None
        or not any(n == _INDEX for n in body.walk())
    ):
        return None
    if all(a != b for a, b in itertools.pairwise(signs)):
        body = Syntax(Node.MUL, (Syntax(Node.POW, (_number(-1), _INDEX)), body))
    elif len(set(signs)) > 1:
        return None
    return Syntax(Node.MUL, (_number(signs[0]), body)), _number(0), Syntax(Node.INFTY), []


def _pattern(nodes: list[Syntax], counts: bool = False) -> Syntax | None:
    """What the terms have in common, with k where their numbers differ."""
    first = nodes[0]
    if all(node == first for node in nodes):
        return first
    if all(node.op == Node.NUMBER for node in nodes):
        values = [Fraction(node.text) for node in nodes]
        pairs = list(itertools.pairwise(values))
        # Two numbers are evidence only if they count up by one or two.
        if len({b - a for a, b in pairs}) == 1 and (
            len(nodes) > 2
            or (values[1] - values[0] in (1, 2) and (counts or values[1] != 2 * values[0]))
        ):
            return Syntax(
                Node.ADD, (first, Syntax(Node.MUL, (_number(values[1] - values[0]), _INDEX)))
            )
        if len(nodes) > 2 and all(values) and len({b / a for a, b in pairs}) == 1:
            return Syntax(
                Node.MUL, (first, Syntax(Node.POW, (_number(values[1] / values[0]), _INDEX)))
            )
        return None
    model = nodes[-1]
    if model.op in (Node.POW, Node.DIV) and first.op != model.op:  # x for x¹, and x for x/1
        nodes = [
            node if node.op == model.op else Syntax(model.op, (node, UNIT), model.text)
            for node in nodes
        ]
    if (
        len({(n.op, len(n.args), n.text if n.op == Node.FUNCTION else "") for n in nodes}) > 1
        or not model.args
    ):
        return None
    args = [
        _pattern([node.args[place] for node in nodes], (place, model.op) in _COUNTING)
        for place in range(len(model.args))
    ]
    return (
        None
        if None in args
        else Syntax(
            model.op, tuple(filter(None, args)), "\0" if model.op == Node.SUB else model.text
        )
    )


def _shifted(node: Syntax, step: int) -> Syntax:
    return Syntax(Node.ADD, (node, _number(step)))


def _patterns(last: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """Each letter or number that may be the last index, with the index for some of its uses."""
    leaves = [node for node in last.walk() if node.op in (Node.NAME, Node.NUMBER)]
    for end in dict.fromkeys(leaves):
        uses = [id(node) for node in leaves if node == end]
        for count in range(len(uses), 0, -1) if len(uses) <= _MAX_USES else [len(uses)]:
            yield from ((end, _replaced(last, set(some))) for some in combinations(uses, count))


def _replaced(node: Syntax, uses: set[int]) -> Syntax:
    if id(node) in uses:
        return _INDEX
    if not node.args:
        return node
    args = tuple(_replaced(arg, uses) for arg in node.args)
    text = "\0" if node.op == Node.SUB and args != node.args else node.text
    return Syntax(node.op, args, text, node.at)
