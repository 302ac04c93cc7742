"""Whether a result that is equal is also written as the question asks."""

from collections.abc import Callable, Iterator
from math import gcd
from typing import Any

from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in
from proofdeck.model import Verdict

_PRODUCTS = (Node.MUL, Node.DOT, Node.CROSS)
# Takes the result and whether the question says "completely", and gives its fault, if it has one.
_Test = Callable[[Syntax, bool], Result | None]


def _polynomial(node: Syntax) -> Any:
    """For sympy; None unless it is made of whole numbers, letters, sums and products."""
    import sympy

    node = node.bare()
    if node.op == Node.NUMBER or label(node):
        return sympy.Symbol(label(node)) if label(node) else sympy.Rational(node.text)
    parts = [_polynomial(arg) for arg in node.args]
    if None in parts:
        return None
    if node.op == Node.POW:
        return parts[0] ** parts[1] if parts[1].is_Integer and 0 <= parts[1] < 40 else None
    makers = {Node.ADD: sympy.Add, Node.NEG: lambda x: -x, **dict.fromkeys(_PRODUCTS, sympy.Mul)}
    return makers[node.op](*parts) if node.op in makers else None


def _factors(node: Syntax) -> Iterator[Syntax]:
    node = node.bare()
    if node.op in (*_PRODUCTS, Node.NEG, Node.DIV, Node.POW):
        for arg in node.args[: 1 if node.op == Node.POW else None]:
            yield from _factors(arg)
    else:
        yield node


def _terms(node: Syntax) -> Iterator[Syntax]:
    node = node.bare()
    if node.op in (Node.ADD, Node.NEG):
        yield from (term for arg in node.args for term in _terms(arg))
    else:
        yield node


def _prime_factors(node: Syntax) -> list[Any]:
    """Those with letters, each as often as it occurs."""
    polynomial = _polynomial(node)
    if polynomial is None or not polynomial.free_symbols:
        return []
    factors = polynomial.as_poly().factor_list()[1]
    return [one.as_expr() for one, count in factors for _ in range(count)]


def _can_cancel(node: Syntax) -> bool:
    if node.op != Node.DIV or any(part.op == Node.DIV for arg in node.args for part in arg.walk()):
        return False
    above, below = (arg.bare() for arg in node.args)
    if above.op == below.op == Node.NUMBER:
        is_whole = above.text.isdigit() and below.text.isdigit() and bool(node.text)
        return is_whole and gcd(int(above.text), int(below.text)) > 1
    is_shared = bool(names_in(above) & names_in(below))
    return is_shared and not {*_prime_factors(above)}.isdisjoint(_prime_factors(below))


def _simplest(node: Syntax, is_full: bool) -> Result | None:
    cancels = any(map(_can_cancel, node.walk()))
    return (
        Result("undecided", "it is equal, but a fraction in it can be cancelled")
        if cancels
        else None
    )


def _lowest_terms(node: Syntax, is_full: bool) -> Result | None:
    fault = _simplest(node, is_full)
    return fault and fault._replace(verdict="refuted")


def _expanded(node: Syntax, is_full: bool) -> Result | None:
    terms = (term for term in _terms(node) if _polynomial_like(term))
    has_bracket = any(f.op == Node.ADD and names_in(f) for term in terms for f in _factors(term))
    return (
        Result("undecided", "it is equal, but a bracket is not multiplied out")
        if has_bracket
        else None
    )


def _polynomial_like(term: Syntax) -> bool:
    return all(node.op not in (Node.DIV, Node.FUNCTION, Node.ROOT) for node in term.walk())


def _factored(node: Syntax, is_full: bool) -> Result | None:
    from sympy import isprime

    factors = list(_factors(node))
    if factors == [node.bare()] and node.bare().op == Node.ADD:
        return Result("refuted", "it is equal, but it is no product")
    is_number = not names_in(node)
    has_more = any(
        (is_number and one.text.isdigit() and not isprime(int(one.text)) and one.text != "1")
        or len(_prime_factors(one)) > 1
        for one in factors
    )
    verdict: Verdict = "refuted" if is_full else "undecided"
    return (
        Result(verdict, "it is equal, but a factor can be factored further") if has_more else None
    )


def _one_square(node: Syntax, is_full: bool) -> Result | None:
    def is_square(term: Syntax) -> bool:
        return any(part.op == Node.POW and part.args[1].text == "2" for part in term.walk())

    varying = [term for term in _terms(node) if names_in(term) & {*"xyzt"}]
    is_done = all(map(is_square, varying))
    return None if is_done else Result("refuted", "it is equal, but the square is not completed")


def _partial_fractions(node: Syntax, is_full: bool) -> Result | None:
    belows = [part.args[1] for part in node.walk() if part.op == Node.DIV]
    can_part = any(len({*_prime_factors(below)}) > 1 for below in belows)
    return Result("refuted", "it is equal, but a denominator can be parted") if can_part else None


def _echelon(node: Syntax, is_full: bool) -> Result | None:
    rows = [row.args for row in node.bare().args] if node.bare().op == Node.MATRIX else []
    leads = [next((n for n, cell in enumerate(row) if cell.text != "0"), None) for row in rows]
    pivots = [lead for lead in leads if lead is not None]
    is_echelon = pivots == sorted({*pivots}) == leads[: len(pivots)]
    is_reduced = all(
        row[pivot].text == ("1" if lead == pivot else "0")
        for pivot in pivots
        for row, lead in zip(rows, leads, strict=True)
    )
    if is_echelon and (is_reduced or not is_full):
        return None
    return Result(
        "refuted", f"it has the same rows' span, but is not in {'reduced ' * is_full}echelon form"
    )


FORMS: dict[str, _Test] = {
    "simplest": _simplest,
    "lowest terms": _lowest_terms,
    "expanded": _expanded,
    "factored": _factored,
    "one square": _one_square,
    "partial fractions": _partial_fractions,
    "echelon": _echelon,
}
