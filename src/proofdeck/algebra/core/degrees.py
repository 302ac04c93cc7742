"""Tells polynomials from other terms."""

from proofdeck.algebra.core.terms import HALF, Op, Term


def degree(term: Term, names: set[str]) -> int | None:
    """A bound on the degree of a polynomial in the named variables, or None if it is not one."""
    known: dict[Term, int | None] = {}

    def of(part: Term) -> int | None:
        if part not in known:
            known[part] = 0 if names.isdisjoint(part.free) else compute(part)
        return known[part]

    def compute(part: Term) -> int | None:
        if part.op in (Op.VAR, Op.BOUND, Op.RANDOM):
            return 1 if part.name in names else None
        if part.op == Op.POW and part.args[1].op == Op.NUMBER:
            base, exponent = part.args[0], part.args[1].value
            if base.op == Op.POW and base.args[1] is HALF and exponent % 2 == 0:
                base, exponent = base.args[0], exponent / 2
            inner = of(base)
            is_whole = exponent >= 0 and exponent.denominator == 1
            return inner * int(exponent) if inner is not None and is_whole else None
        found = [of(arg) for arg in part.args]
        degrees = [value for value in found if value is not None]
        if None in found:
            return None
        if part.op in (Op.MUL, Op.MATMUL):
            return sum(degrees)
        if part.op in (Op.ADD, Op.TRANSPOSE, Op.MATRIX, Op.BLOCKS):
            return max(degrees)
        is_linear = part.op in (Op.SUM, Op.BUILD, Op.ENTRY) and not any(degrees[1:])
        return degrees[0] if is_linear else None

    return of(term)
