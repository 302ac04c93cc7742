"""Relations, events and membership, as terms that are true or false."""

from itertools import pairwise

from proofdeck.algebra.context.refinements import NUMBER_SETS
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import ONE, TRUE, Op, Term, make
from proofdeck.algebra.elaborate import ranges
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope, unreadable
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label


def condition(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """A relation or an event, as something that is true or false."""
    if node is NOTHING or (label(node) == r"\Omega" and not elab.is_event(node)):
        return TRUE
    if node.op == Node.CHAIN:
        pairs = zip(pairwise(node.args), node.text.split(), strict=True)
        parts = [relation(elab, left, sign, right, scope) for (left, right), sign in pairs]
        return parts[0] if len(parts) == 1 else make(Op.AND, *parts)
    if node.op in (Node.AND, Node.OR, Node.NOT, Node.LIST, Node.MUL, Node.WITHOUT, Node.EMPTYSET):
        parts = [condition(elab, arg, scope) for arg in node.args]
        if node.op == Node.WITHOUT:
            parts[1] = make(Op.NOT, parts[1])
        return make(
            {Node.EMPTYSET: Op.OR, Node.OR: Op.OR, Node.NOT: Op.NOT}.get(node.op, Op.AND),
            *parts,
        )
    if node.op in (Node.BIGCUP, Node.BIGCAP):
        return ranges.joined(elab, node, scope)
    if node.op == Node.BRACKET:
        return condition(elab, node.args[0], scope)
    if node.op == Node.ADD and len(node.args) == 2 and node.args[1].op == Node.NEG:
        return condition(elab, Syntax(Node.WITHOUT, (node.args[0], node.args[1].args[0])), scope)
    if not elab.is_event(node):
        hint = "write a relation, or declare it with `let A : event`"
        raise Unreadable("this is neither a condition nor an event", node.at, hint)
    if label(node) in elab.context.values:
        return condition(elab, elab.context.values[label(node)].body, scope)
    if label(node) in elab.context.types or node.op == Node.SUB:
        return terms.compare("=", elab.term(node, scope), ONE)
    if node.op == Node.POW and label(node.args[1]) not in ("c", "C"):
        raise unreadable(node)
    inner = node.args[0] if node.args else Syntax(Node.NAME, text=node.text[5:-1], at=node.at)
    return make(Op.NOT, condition(elab, inner, scope))


def relation(elab: Elaborator, left: Syntax, sign: str, right: Syntax, scope: Scope) -> Term:
    if sign == r"\in":
        return _membership(elab, left, right, scope)
    if sign == r"\notin":
        return make(Op.NOT, _membership(elab, left, right, scope))
    if sign in ("=", r"\subseteq", r"\subset") and elab.is_event(left):
        one, other = (condition(elab, side, scope) for side in (left, right))
        if sign != "=":
            other = make(Op.AND, one, other)
        gap = terms.power(terms.sub(terms.indicator(one), terms.indicator(other)), terms.TWO)
        return terms.compare("=", make(Op.EXPECT, gap), terms.ZERO)
    if sign not in COMPARISONS:
        raise Unreadable(f"`{sign}` cannot be used in a condition", right.at)
    return elab.compare(elab.term(left, scope), sign, elab.term(right, scope), right.at)


def _membership(elab: Elaborator, item: Syntax, collection: Syntax, scope: Scope) -> Term:
    if collection.op == Node.POW and label(collection.args[0]) == r"\mathbb{R}" and label(item):
        return TRUE  # it has become the symbol's shape
    if domain := NUMBER_SETS.get(label(collection)):
        return make(Op.AND, *ranges.within(elab.term(item, scope), domain))
    ends = collection.args[0].items() if collection.op == Node.BRACKET else ()
    if collection.text == "{}" and ends and not any(end.op == Node.DOTS for end in ends):
        return make(Op.OR, *(relation(elab, item, "=", end, scope) for end in ends))
    if len(ends) != 2 and collection.text != "{}":
        raise Unreadable("cannot read this set", collection.at, "write an interval or a list")
    signs = ["<" if bracket in "()" else r"\le" for bracket in collection.text]
    bounds = [(ends[0], signs[0], item), (item, signs[1], ends[-1])]
    kept = [bound for bound in bounds if Node.DOTS not in (bound[0].op, bound[2].op)]
    return make(Op.AND, *(relation(elab, *bound, scope) for bound in kept))
