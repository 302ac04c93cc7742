"""A number for a piece of syntax, equal for pieces that are equal by plain arithmetic."""

from collections.abc import Mapping
from fractions import Fraction
from math import comb, factorial, prod
from zlib import crc32

from proofdeck.algebra.syntax.tree import Node, Syntax

_SMALL = range(30)
_MAX_BITS = 4000


def fingerprint(node: Syntax, values: Mapping[str, Fraction] | None = None) -> Fraction:
    """Letters, and operations other than arithmetic, stand for unlikely numbers."""
    node = node.bare()
    if node.op == Node.NUMBER:
        return Fraction(node.text)
    if values and node.op == Node.NAME and node.text in values:
        return values[node.text]
    parts = [fingerprint(arg, values) for arg in node.args]
    exact = _exact(node, parts)
    if exact is not None and (abs(exact.numerator) + exact.denominator).bit_length() < _MAX_BITS:
        return exact
    text = "" if node.op == Node.SUB else node.text
    return Fraction(
        crc32(repr((node.op.value, text, [hash(part) for part in parts])).encode()), 2**32 + 15
    )


def _exact(node: Syntax, parts: list[Fraction]) -> Fraction | None:
    small = [int(part) for part in parts if part.denominator == 1 and int(part) in _SMALL]
    match node.op:
        case Node.ADD:
            return sum(parts, Fraction(0))
        case Node.NEG:
            return -parts[0]
        case Node.MUL | Node.DOT | Node.CROSS:
            return prod(parts, start=Fraction(1))
        case Node.DIV if parts[1]:
            return parts[0] / parts[1]
        case Node.POW if small and parts[1] == small[-1]:
            return parts[0] ** small[-1]
        case Node.BINOM if small[-1:] == parts[1:] and parts[0] not in small:
            return prod(((parts[0] - n) / (n + 1) for n in range(small[-1])), start=Fraction(1))
        case Node.BINOM if len(small) < 2 and parts[0] == parts[1]:
            return Fraction(1)
        case Node.BINOM if len(small) == 2:
            return Fraction(comb(*small))
        case Node.FUNCTION if node.text == "factorial" and small:
            return Fraction(factorial(small[0]))
    return None
