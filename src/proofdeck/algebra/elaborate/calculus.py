"""Integrals and limits."""

from proofdeck.algebra.context.usage import COUNTING_LIMITS
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN
from proofdeck.algebra.core.terms import ZERO, Op, Term, entry, make
from proofdeck.algebra.elaborate.derivatives import check_ties, only_variable
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in


def integral(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    body, variable, lower, upper = node.args
    name = label(variable)
    if name in elab.dependence and len(elab.dependence[name]) == 1:  # as in ∫ u dv
        inner = Syntax(Node.NAME, text=elab.dependence[name][0])
        body = Syntax(Node.MUL, (body, Syntax(Node.DERIVATIVE, (variable, inner, UNIT))))
        return integral(elab, Syntax(Node.INTEGRAL, (body, inner, lower, upper), at=node.at), scope)
    kind = elab.context.types.get(name)
    if kind and kind.shape:
        raise Unreadable("an integral over a vector is beyond the checker", variable.at)
    bound = elab.shapes.fresh(name)
    value = elab.scalar(body, {**scope, name: bound}, "an integrand")
    check_ties(elab, body, variable)
    if lower is NOTHING:
        point = elab.term(variable, scope)
        return make(Op.ANTIDERIVATIVE, terms.substitute(value, {bound.name: point}), point)
    if upper is NOTHING:
        message = "an integral over a region is beyond the checker"
        raise Unreadable(message, node.at, "give each integral its two limits")
    start, end = (elab.scalar(end, scope, "a limit") for end in (lower, upper))
    return definite(value, bound, start, end)


def definite(body: Term, variable: Term, lower: Term, upper: Term, name: str = "") -> Term:
    """An impulse δ(x − a) picks out the value at a."""
    if not any(map(_is_impulse, terms.walk(body))):
        return make(Op.INTEGRAL, body, variable, lower, upper, name=name)
    pulses = [part for part in terms.walk(body) if _is_impulse(part)]
    inside, marker = pulses[0].args[0], make(Op.VAR, name=HIDDEN + "impulse")
    marked = terms.rewrite(body, lambda part: marker if part is pulses[0] else part)
    if pulses[1:] or degree(inside, {variable.name}) != 1 or degree(marked, {marker.name}) != 1:
        raise Unreadable("this use of the delta function is beyond the checker")
    start, end = (terms.substitute(inside, {variable.name: x}) for x in (ZERO, terms.ONE))
    place = terms.div(start, terms.sub(start, end))
    off, on = (terms.substitute(marked, {marker.name: x}) for x in (ZERO, terms.ONE))
    height = terms.div(
        terms.substitute(terms.sub(on, off), {variable.name: place}),
        terms.function("abs", terms.sub(end, start)),
    )
    within = make(Op.AND, terms.compare(r"\le", lower, place), terms.compare(r"\le", place, upper))
    rest = make(Op.INTEGRAL, off, variable, lower, upper, name=name)
    return terms.add(make(Op.CASES, height, within, name=terms.DOMAIN), rest)


def _is_impulse(part: Term) -> bool:
    return (part.op, part.name) == (Op.APPLY, r"\delta()") and len(part.args) == 1


def contour(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    body, variable, offset, radius = node.args
    name, angle = label(variable), elab.shapes.fresh(r"\theta")
    centre = terms.neg(elab.term(offset, {**scope, name: ZERO}))
    if variable not in (offset, *offset.args[: offset.op == Node.ADD]):
        raise Unreadable("cannot tell the centre of this circle", offset.at)
    arm = terms.mul(
        elab.scalar(radius, scope, "a radius"),
        terms.function("exp", terms.mul(terms.IMAGINARY, angle)),
    )
    value = elab.scalar(body, {**scope, name: terms.add(centre, arm)}, "an integrand")
    turn = terms.mul(terms.TWO, terms.PI)
    scale = terms.div(terms.ONE, turn) if node.text == "residue" else terms.IMAGINARY
    return make(Op.INTEGRAL, terms.mul(value, scale, arm), angle, ZERO, turn)


def evaluated(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """`[F(x)]_a^b`, and `f(x)|_{x=a}`."""
    body, lower, upper = node.args
    if lower.op in (Node.CHAIN, Node.LIST):
        names = [label(item.args[0]) if item.op == Node.CHAIN else "" for item in lower.items()]
    else:
        used = names_in(body) - names_in(lower) - names_in(upper)
        integrated = [
            label(n.args[1]) for n in elab.nodes if n.op in (Node.INTEGRAL, Node.DERIVATIVE)
        ]
        names = [n for n in integrated if n in used][:1]
        names = names or [only_variable(elab, body, node.at, vector=False).text]
    if not all(names):
        raise Unreadable("cannot tell what is put in for what", lower.at, "write `x = a`")

    def value_at(end: Syntax) -> Term:
        ends = [item.args[-1] if item.op == Node.CHAIN else item for item in end.items()]
        values = [elab.term(item, scope) for item in ends]
        if terms.INFINITY in terms.walk(values[0]):
            return limit(
                elab, Syntax(Node.LIMIT, (body, Syntax(Node.NAME, text=names[0]), ends[0])), scope
            )
        return elab.term(body, {**scope, **dict(zip(names, values, strict=False))})

    return value_at(lower) if upper is NOTHING else terms.sub(value_at(upper), value_at(lower))


def limit(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    body, variable, target = node.args
    if not (name := label(variable)):
        raise Unreadable("a limit in several variables is beyond the checker", variable.at)
    bound = elab.shapes.fresh(name)
    value = elab.term(body, {**scope, name: bound})
    end = elab.scalar(target, scope, "what a variable tends to")
    kind = elab.context.types.get(name)
    is_whole = kind.domain in ("natural", "integer") if kind else name in COUNTING_LIMITS
    side = node.text or ("+" if kind and kind.domain == "positive" and end is ZERO else "")
    side = "whole" if is_whole and end is terms.INFINITY else side

    def limit_at(i: Term, j: Term) -> Term:
        return make(Op.LIMIT, entry(value, i, j), bound, end, name=side)

    return elab.shapes.build(value.shape, limit_at)
