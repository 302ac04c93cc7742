"""Settles which subscripts are indices, and so which symbols are members of one sequence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofdeck.algebra.definitions.notation import (
    LOOPS,
    as_one_symbol,
    mean,
    negated,
    symbols_in,
)
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

MODEL = "model"  # the letter of a linear predictor that is read as one symbol
_USUAL_INDICES = ("i", "j", "k", "n", "t", "c")
_WEIGHTS = re.compile(r"(\\hat)?([wWabm]|\\theta|\\Theta|\\beta)")
_INPUTS = re.compile(r"[xX]|\\phi\(x\)|\\Phi")
_INTERCEPTS = re.compile(r"(\\hat)?([abcw]|\\alpha|\\theta|\\beta)")


class Bound(NamedTuple):
    """A form whose symbols have only indices as arguments: a NAME, or the NUMBER of an entry."""

    form: Syntax
    ranks: dict[str, int]  # how many indices each symbol has
    sizes: frozenset[str]  # the symbols that are upper limits too


def bind(form: Syntax, entries: tuple[str, ...] = ()) -> Bound:
    """`entries` are the indices of the left side."""
    form = _with_indices(form)
    members = {(name, len(indices)) for name, indices in _uses(form, ()) if indices}
    free = list(entries[:1])

    def visit(node: Syntax, scope: tuple[str, ...]) -> Syntax:
        if node.op in LOOPS:
            body, index, size = node.args
            return replace(node, args=(visit(body, (*scope, index.text)), index, visit(size, ())))
        if node.op != Node.NAME:
            return replace(node, args=tuple(visit(arg, scope) for arg in node.args))
        name, indices = _split(node, scope)
        stem, _, last = name.rpartition("_")
        if (stem, len(indices) + 1) in members and not last.isdigit():  # z_i beside Σ z_j
            free.extend({last} - set(free))
            name, indices = stem, (*indices, Syntax(Node.NUMBER, text=str(free.index(last))))
        barred = (each for each, rank in members if rank == 1 and _is_bar_of(name, each))
        if sequence := next(barred, ""):
            return mean(Syntax(Node.NAME, text=sequence))
        return Syntax(Node.NAME, indices, name)

    plain = {name for name, _ in _uses(form, ())}
    if any(node.op in LOOPS for node in form.walk()):
        members |= {(name, 1) for name in plain if any(_is_bar_of(bar, name) for bar in plain)}
    bound = visit(form, ())
    ranks: dict[str, int] = {}
    for symbol in symbols_in(bound):
        ranks[symbol.text] = max(ranks.get(symbol.text, 0), len(symbol.args))
    sizes = frozenset(node.args[2].text for node in bound.walk() if node.op in LOOPS)
    return Bound(bound, ranks, sizes)


def _is_bar_of(bar: str, name: str) -> bool:
    return re.sub(r"_[nN]$", "", bar).lower() == rf"\bar{name.lower()}"


def _with_indices(node: Syntax) -> Syntax:
    """Gives `\\sum x_i` its index."""
    if node.op == Node.NAME or not node.args:
        return node
    args = tuple(map(_with_indices, node.args))
    if node.op in LOOPS and args[1] == NOTHING:
        inner = {each.args[1].text for each in args[0].walk() if each.op in LOOPS}
        symbols = list(symbols_in(args[0]))
        marks = [mark for symbol in symbols for mark in symbol.args if mark.text not in inner]
        order = (*_USUAL_INDICES, "x") if not node.text else ()
        found = next((letter for letter in order if letter in (m.text for m in marks)), "")
        args = (args[0], Syntax(Node.NAME, text=found) if found else NOTHING, args[2])
    return replace(node, args=args)


def _uses(node: Syntax, scope: tuple[str, ...]) -> Iterator[tuple[str, tuple[Syntax, ...]]]:
    if node.op == Node.NAME:
        yield _split(node, scope)
    elif node.op in LOOPS:
        yield from _uses(node.args[0], (*scope, node.args[1].text))
    else:
        for arg in node.args:
            yield from _uses(arg, scope)


def _split(symbol: Syntax, scope: tuple[str, ...]) -> tuple[str, tuple[Syntax, ...]]:
    """Its name with the subscripts that are only labels, and its indices."""
    marks = [symbol.text, *(mark.text for mark in symbol.args)]
    labels = [m.text for m in symbol.args if m.op == Node.NAME and m.text not in scope]
    indices = dict.fromkeys(mark for mark in marks if mark in scope)
    return "_".join([symbol.text, *labels]), tuple(Syntax(Node.NAME, text=i) for i in indices)


def with_models(node: Syntax) -> Syntax:
    """With each linear predictor, such as wᵀx + b, made one symbol."""
    if node.op == Node.NAME:
        return node
    terms = node.args if node.op == Node.ADD else (node,)
    for sign in (lambda term: term, negated):
        slopes = [term for term in terms if _is_slope(sign(term))]
        intercepts = [term for term in terms if _is_intercept(sign(term))][:1]
        if not slopes:
            continue
        rest = [term for term in terms if term not in slopes + intercepts]
        if len(rest) == 1 and not intercepts and _is_intercept(negated(sign(rest[0]))):
            intercepts, rest = rest, []  # w · x − b
        whole = as_one_symbol(Syntax(Node.ADD, tuple(map(sign, slopes + intercepts))))
        model = sign(replace(whole, text=f"{MODEL}({whole.text})"))
        return Syntax(Node.ADD, (*map(with_models, rest), model)) if rest else model
    return replace(node, args=tuple(map(with_models, node.args)))


def _is_slope(term: Syntax) -> bool:
    if term.op not in (Node.MUL, Node.DOT) or len(term.args) != 2:
        return False
    factors = [arg.args[0] if arg.op == Node.MARK else arg for arg in term.args]
    first, second = (factor.text if factor.op == Node.NAME else "" for factor in factors)
    return any(
        _WEIGHTS.fullmatch(weight) and _INPUTS.fullmatch(value)
        for weight, value in ((first, second), (second, first))
    )


def _is_intercept(term: Syntax) -> bool:
    is_first = all(mark.text == "0" for mark in term.args)
    return term.op == Node.NAME and is_first and bool(_INTERCEPTS.fullmatch(term.text))
