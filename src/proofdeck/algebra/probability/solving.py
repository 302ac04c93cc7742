"""Solves an equation or an inequality for one variable, by undoing one operation at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.terms import MINUS_ONE, ONE, TRUE, ZERO, Op, Term, compare, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.library.relations import FLIPPED, ORDERS

_POSITIVE = ("positive", "natural", "probability", "index")


class Root(NamedTuple):
    value: Term
    rate: Term = ONE  # of the root, as the other side changes, up to its sign
    tests: tuple[Term, ...] = ()  # for it to be one


def where(tests: Sequence[Term], value: Term) -> Term:
    """The value where the tests hold, and 0 elsewhere."""
    if not tests:
        return value
    test = make(Op.AND, *tests) if tests[1:] else tests[0]
    return make(Op.CASES, value, test, terms.zeros(value.shape), TRUE, shape=value.shape)


def factors_of(term: Term) -> list[Term]:
    return [f for arg in term.args for f in factors_of(arg)] if term.op == Op.MUL else [term]


def sign_of(elab: Elaborator, term: Term) -> int:
    """1 or −1 if its form shows it wherever the term is defined and not zero, and else 0."""
    signs = [sign_of(elab, arg) for arg in term.args] if term.op in (Op.ADD, Op.MUL) else []
    match term.op:
        case Op.NUMBER:
            return (term.value > 0) - (term.value < 0)
        case Op.VAR if not term.shape:
            return int(elab.variables[term.name].domain in _POSITIVE)
        case Op.MUL:
            return 0 if 0 in signs else (-1) ** signs.count(-1)
        case Op.ADD:
            return signs[0] if len(set(signs)) == 1 else 0
        case Op.POW:
            return int(sign_of(elab, term.args[0]) > 0)
    return int(term in (terms.E, terms.PI) or term.name == "exp")


def line_in(elab: Elaborator, term: Term, x: Term) -> tuple[Term, Term] | None:
    """The slope and the intercept of a term that is linear in x."""
    if term is x:
        return ONE, ZERO
    if term.shape or x.shape or degree(term, {x.name}) != 1:
        return None
    if (parts := _apart(term, x)) and (inner := line_in(elab, parts[0], x)):
        if term.op == Op.ADD:
            return inner[0], terms.add(inner[1], parts[1])
        return terms.mul(inner[0], parts[1]), ZERO if inner[1] is ZERO else terms.mul(
            inner[1], parts[1]
        )
    start, end = (terms.substitute(term, {x.name: value}) for value in (ZERO, ONE))
    return terms.sub(end, start), start


def _apart(term: Term, x: Term) -> tuple[Term, Term] | None:
    """The one term or factor that holds x, and all the others."""
    holding = [arg for arg in term.args if x.name in arg.free]
    if term.op not in (Op.ADD, Op.MUL) or len(holding) != 1:
        return None
    rest = (arg for arg in term.args if arg is not holding[0])
    return holding[0], (terms.add if term.op == Op.ADD else terms.mul)(*rest)


def bounds_on(elab: Elaborator, test: Term, x: Term) -> list[tuple[str, Term]] | None:
    """What an inequality says of x, as relations to terms without it."""
    if test.op != Op.COMPARE or test.name not in ORDERS or test.args[0].shape:
        return None
    (left, right), sign = test.args, test.name
    if x.name in right.free:
        left, right, sign = right, left, FLIPPED[sign]
    if x.name in right.free:
        left, right = terms.sub(left, right), ZERO
    if left is x:
        return [(sign, right)]
    if (left.op, left.name) == (Op.FUNCTION, "abs") and sign in ("<", r"\le"):
        sides = (left.args[0], terms.neg(left.args[0]))
        one, other = (bounds_on(elab, compare(sign, side, right), x) for side in sides)
        return one and other and one + other
    if (left.op, left.name) == (Op.FUNCTION, "log") and left.args[0] is x:
        return [(sign, terms.function("exp", right))]
    if (line := line_in(elab, left, x)) and (direction := sign_of(elab, line[0])):
        value = terms.div(terms.sub(right, line[1]), line[0])
        return [(sign if direction > 0 else FLIPPED[sign], value)]
    return None


def roots_of(elab: Elaborator, term: Term, x: Term, value: Term) -> list[Root] | None:
    """Every x at which the term has that value."""
    if term is x:
        return [Root(value)]
    if term.shape or x.name not in term.free or not (undone := _undone(elab, term, x, value)):
        return None
    inner, steps = undone
    found = []
    for step in steps:
        if (roots := roots_of(elab, inner, x, step.value)) is None:
            return None
        found += [Root(r.value, terms.mul(r.rate, step.rate), step.tests + r.tests) for r in roots]
    return found


def _undone(elab: Elaborator, term: Term, x: Term, value: Term) -> tuple[Term, list[Root]] | None:
    """A part of the term that holds every x, and the values that it must have."""
    is_positive, args = (compare(">", value, ZERO),), term.args
    if parts := _apart(term, x):
        if term.op == Op.ADD:
            return parts[0], [Root(terms.sub(value, parts[1]))]
        return parts[0], [Root(terms.div(value, parts[1]), terms.div(ONE, parts[1]))]
    if term.op == Op.POW and x.name not in args[1].free:
        return args[0], _of_power(args[1], value)
    if term.op == Op.POW and x.name not in args[0].free:
        scale = ONE if args[0] is terms.E else terms.function("log", args[0])
        root = terms.div(terms.function("log", value), scale)
        return args[1], [Root(root, terms.div(ONE, terms.mul(scale, value)), is_positive)]
    match term.name if term.op == Op.FUNCTION else "":
        case "exp":
            return args[0], [Root(terms.function("log", value), terms.div(ONE, value), is_positive)]
        case "log":
            return args[0], [Root(terms.function("exp", value), terms.function("exp", value))]
        case "abs":
            return args[0], _both_signs(Root(value), value)
    above, below = ONE, ONE  # as in x / (x + y)
    for factor in factors_of(term):
        if factor.op == Op.POW and factor.args[1] is MINUS_ONE:
            below = terms.mul(below, factor.args[0])
        else:
            above = terms.mul(above, factor)
    if line := line_in(elab, terms.sub(above, terms.mul(value, below)), x):
        root = terms.neg(terms.div(line[1], line[0]))
        return x, [Root(root, terms.div(terms.substitute(below, {x.name: root}), line[0]))]
    return None


def _of_power(exponent: Term, value: Term) -> list[Root]:
    def root_by(base: Term) -> Root:
        rate = terms.div(base, terms.mul(exponent, value))
        return Root(base, rate)

    is_whole = exponent.op == Op.NUMBER and exponent.value.denominator == 1
    if exponent is MINUS_ONE:
        return [root_by(terms.div(ONE, value))]
    if is_whole and exponent.value % 2:
        size = terms.power(terms.function("abs", value), terms.div(ONE, exponent))
        return [root_by(terms.mul(terms.function("sign", value), size))]
    root = root_by(terms.power(value, terms.div(ONE, exponent)))
    if is_whole:
        return _both_signs(root, value)
    return [root._replace(tests=(compare(r"\ge", value, ZERO),))]


def _both_signs(root: Root, value: Term) -> list[Root]:
    """Zero is a root only once."""
    return [
        root._replace(tests=(compare(r"\ge", value, ZERO),)),
        root._replace(value=terms.neg(root.value), tests=(compare(">", value, ZERO),)),
    ]
