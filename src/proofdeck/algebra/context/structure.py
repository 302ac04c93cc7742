"""Equations that say more as a property of a matrix, or as a rule, than as a condition to solve."""

from fractions import Fraction

from proofdeck.algebra.context.context import Context, Definition
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, is_transpose, label, names_in, stem


def orthonormal(context: Context, left: Syntax, right: Syntax) -> dict[str, Type]:
    """The U of `U^T U = I`, or the u of `u_i^T u_j = \\delta_{ij}`, with that property."""
    if left.op not in (Node.MUL, Node.DOT) or len(left.args) != 2:
        return {}
    one, other = (arg.args[0] if is_transpose(arg) else arg for arg in left.args)
    kind = context.types.get(stem(one), Type())
    is_identity = (
        one == other and is_transpose(left.args[0]) and stem(right) in ("I", r"\mathbf{I}")
    )
    is_delta = stem(one) == stem(other) and one != other and stem(right) == r"\delta"
    is_delta &= len(kind.lengths) == 1 and kind.shape[1:] == (UNIT,)
    if kind.shape and not kind.properties and ((is_identity and not kind.lengths) or is_delta):
        word = "orthogonal" if kind.shape[0] == kind.shape[1] else "orthonormal"
        return {stem(one): kind._replace(properties=frozenset({word}))}
    return {}


def recurrence(context: Context, line: int, left: Syntax, right: Syntax) -> dict[str, Definition]:
    """`a_{n+1} = 2 a_n`, as the rule for a_n from earlier members."""
    letters = names_in(left.args[1]) if left.op == Node.SUB else set()
    if len(letters) != 1 or not letters <= context.usage.counters:
        return {}
    (letter,) = letters

    def shift(node: Syntax) -> Fraction:
        return fingerprint(node.args[1], {letter: Fraction(0)})

    members = [node for node in right.walk() if node.op == Node.SUB and stem(node) == stem(left)]
    if any(label(member) in context.declared for member in members):
        return {}
    is_step = fingerprint(left.args[1], {letter: Fraction(1)}) - shift(left) == 1
    if not (is_step and members and all(shift(member) < shift(left) for member in members)):
        return {}
    earlier = Syntax(
        Node.ADD, (Syntax(Node.NAME, text=letter), Syntax(Node.NUMBER, text=str(-shift(left))))
    )
    return {stem(left): Definition(right.replaced({letter: earlier}), (letter,), (), line)}
