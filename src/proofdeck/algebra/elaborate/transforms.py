"""The Laplace, Fourier and z-transforms, as the integrals and sums that they are."""

from proofdeck.algebra.context.context import transform_of
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import (
    HALF,
    IMAGINARY,
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Op,
    Term,
    make,
    mul,
    neg,
)
from proofdeck.algebra.elaborate.calculus import definite
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in

_LAPLACE = r"\mathcal{L}"
_Z = r"\mathcal{Z}"
_TIMES = ("t", "x")
_FREQUENCIES = {
    r"\omega": ONE,
    "k": ONE,
    r"\xi": mul(TWO, PI),
    r"\nu": mul(TWO, PI),
    "f": mul(TWO, PI),
}


def _time(elab: Elaborator, transform: str) -> str:
    if transform == _Z:
        return "n"
    letters = elab.mentioned - {label(n.args[0]) for n in elab.nodes if n.op == Node.CALL}
    return next((name for name in _TIMES if name in letters), "t")


def _frequency(elab: Elaborator, transform: str) -> str:
    if transform == _Z:
        return "z"
    letters = elab.mentioned - {label(n.args[0]) for n in elab.nodes if n.op == Node.CALL}
    return (
        "s" if transform == _LAPLACE else next((n for n in _FREQUENCIES if n in letters), r"\omega")
    )


def transformed(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    transform = transform_of(elab.context, node)
    source, target = _time(elab, transform), _frequency(elab, transform)
    if is_inverse := node.args[0].op == Node.POW:
        if elab.term(node.args[0].args[1], scope) is not terms.MINUS_ONE:
            raise Unreadable("cannot read this power of a transform", node.at)
        source, target = target, source
    variable, point = elab.shapes.fresh(source), elab.term(Syntax(Node.NAME, text=target), scope)
    body = elab.scalar(node.args[1], {**scope, source: variable}, "what is transformed")
    if variable.name not in body.free and body.free:
        raise Unreadable(
            f"nothing here depends on {source}", node.at, "write the function with its argument"
        )
    if is_inverse:
        return make(Op.INVERSE_TRANSFORM, body, variable, point, name=transform)
    return integral_of(elab, transform, body, variable, point)


def of_unknown(elab: Elaborator, name: str, point: Term, scope: Scope) -> Term:
    """F(s), for an f that the formula also has. X(jω) is another way to write X(ω)."""
    transform, time = elab.context.transformed[name], elab.shapes.fresh("t")
    body = elab.apply(Syntax(Node.NAME, text=name.lower()), [time], scope)
    is_turned = transform not in (_LAPLACE, _Z) and IMAGINARY in terms.walk(point)
    return integral_of(
        elab, transform, body, time, mul(neg(IMAGINARY), point) if is_turned else point
    )


def integral_of(elab: Elaborator, transform: str, body: Term, time: Term, point: Term) -> Term:
    if transform == _LAPLACE:
        kernel = terms.function("exp", neg(mul(point, time)))
        return definite(mul(kernel, body), time, ZERO, INFINITY, terms.TRANSFORM)
    _let_decay(elab, body)
    is_other = elab.context.mode.reading is Reading.OTHER_KERNEL
    if transform == _Z:
        summand = mul(body, terms.power(point, neg(time)))
        return make(
            Op.SUM,
            summand,
            time,
            ZERO if is_other else neg(INFINITY),
            INFINITY,
            name=terms.TRANSFORM,
        )
    turn = _FREQUENCIES[frequency := _frequency(elab, transform)]
    if is_other and frequency != r"\omega":
        turn = mul(TWO, PI) if turn is ONE else ONE
    kernel = terms.function("exp", neg(mul(IMAGINARY, turn, point, time)))
    whole = definite(mul(kernel, body), time, neg(INFINITY), INFINITY, terms.TRANSFORM)
    is_unitary = elab.context.mode.reading is Reading.ANGULAR_UNITARY
    return terms.div(whole, terms.power(mul(TWO, PI), HALF)) if is_unitary else whole


def _let_decay(elab: Elaborator, body: Term) -> None:
    for call in (part for part in terms.walk(body) if part.op == Op.APPLY):
        elab.variables[call.name] = Variable("function", properties=frozenset({"decays"}))


def convolution(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """x[n] * h[n]. Between functions of t, `*` may start from 0 or from −∞, or be a product."""
    if not all(
        arg.op == Node.CALL and arg.text == "[]" and "n" in names_in(arg) for arg in node.args
    ):
        raise Unreadable("this could be a convolution or a product", node.at, "write it out")
    n, k = elab.term(Syntax(Node.NAME, text="n"), scope), elab.shapes.fresh("k")
    places = zip(node.args, (k, terms.sub(n, k)), strict=True)
    body = mul(*(elab.scalar(arg, {**scope, "n": place}, "a signal") for arg, place in places))
    _let_decay(elab, body)
    return make(Op.SUM, body, k, neg(INFINITY), INFINITY)


def without_inverse(elab: Elaborator, left: Term, right: Term, at: int) -> tuple[Term, Term]:
    """𝓛⁻¹{F} = f says that F = 𝓛{f}."""
    inverse, other = (left, right) if left.op == Op.INVERSE_TRANSFORM else (right, left)
    if (
        inverse.op != Op.INVERSE_TRANSFORM
        or inverse.args[2].op != Op.VAR
        or any(p.op == Op.INVERSE_TRANSFORM for p in terms.walk(other, *inverse.args))
    ):
        raise Unreadable("an inverse transform can be checked only as a whole side", at)
    body, variable, time = inverse.args
    point, inner = (
        elab.term(Syntax(Node.NAME, text=_frequency(elab, inverse.name)), {}),
        elab.shapes.fresh("t"),
    )
    signal = terms.substitute(other, {time.name: inner})
    return terms.substitute(body, {variable.name: point}), integral_of(
        elab, inverse.name, signal, inner, point
    )
