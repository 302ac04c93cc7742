"""Integrals and limits."""

from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning.derivatives import only_variable
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.reading.syntax import NOTHING, UNIT, Syntax, label, names_in
from proofdeck.algebra.terms import ZERO, Term, entry, make

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator


def integral(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    body, variable, lower, upper = node.args
    name = label(variable)
    if name in meaning.dependence and len(meaning.dependence[name]) == 1:  # as in ∫ u dv
        inner = Syntax("name", text=meaning.dependence[name][0])
        body = Syntax("mul", (body, Syntax("derivative", (variable, inner, UNIT))))
        return integral(meaning, Syntax("integral", (body, inner, lower, upper), at=node.at), scope)
    kind = meaning.setting.kinds.get(name)
    if kind and kind.shape:
        raise Unreadable("an integral over a vector is beyond the checker", variable.at)
    bound = meaning.shapes.fresh(name)
    value = meaning.scalar(body, {**scope, name: bound}, "an integrand")
    if _has_outcomes(value, bound) and (lower is NOTHING or upper.op == "infty"):
        return make("outcomes", value, bound, name="integral")
    if lower is NOTHING:
        point = meaning.term(variable, scope)
        return make("antiderivative", terms.substitute(value, {bound.name: point}), point)
    return make(
        "integral", value, bound, *(meaning.scalar(end, scope, "a limit") for end in (lower, upper))
    )


def laplace_transform(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """From t to s."""
    t, s = meaning.shapes.fresh("t"), meaning.term(Syntax("name", text="s"), scope)
    body = meaning.scalar(node.args[1], {**scope, "t": t}, "what is transformed")
    if t.name not in body.free and body.free:
        raise Unreadable(
            "nothing here depends on t", node.at, "write the function with its argument"
        )
    meaning.narrow(s, "positive")
    meaning.has_transform = True
    for part in terms.walk(body):
        if part.op == "pow" and part.args[0] is t and part.args[1].name == "n":
            meaning.narrow(part.args[1], "count")
    kernel = terms.function("exp", terms.neg(terms.mul(s, t)))
    return make("integral", terms.mul(kernel, body), t, ZERO, terms.INFINITY)


def _has_outcomes(body: Term, variable: Term) -> bool:
    return any(
        part.op == "compare"
        and part.args[0].op == "random"
        and part.args[1] is variable
        and part.name == "="
        for part in terms.walk(body)
    )


def evaluated(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """`[F(x)]_a^b`, and `f(x)|_{x=a}`."""
    body, lower, upper = node.args
    if lower.op in ("chain", "list"):
        names = [label(item.args[0]) if item.op == "chain" else "" for item in lower.items()]
    else:
        used = names_in(body) - names_in(lower) - names_in(upper)
        integrated = [label(n.args[1]) for n in meaning.nodes if n.op in ("integral", "derivative")]
        names = [n for n in integrated if n in used][:1]
        names = names or [only_variable(meaning, body, node.at, vector=False).text]
    if not all(names):
        raise Unreadable("cannot tell what is put in for what", lower.at, "write `x = a`")

    def value_at(end: Syntax) -> Term:
        ends = [item.args[-1] if item.op == "chain" else item for item in end.items()]
        values = [meaning.term(item, scope) for item in ends]
        if terms.INFINITY in terms.walk(values[0]):
            return limit(
                meaning, Syntax("limit", (body, Syntax("name", text=names[0]), ends[0])), scope
            )
        return meaning.term(body, {**scope, **dict(zip(names, values, strict=False))})

    return value_at(lower) if upper is NOTHING else terms.sub(value_at(upper), value_at(lower))


def limit(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    body, variable, target = node.args
    if not (name := label(variable)):
        raise Unreadable("a limit in several variables is beyond the checker", variable.at)
    bound = meaning.shapes.fresh(name)
    value = meaning.term(body, {**scope, name: bound})
    end = meaning.scalar(target, scope, "what a variable tends to")
    kind = meaning.setting.kinds.get(name)
    is_whole = kind.domain in ("natural", "integer") if kind else name in ("n", "k", "m", "N")
    side = node.text or ("+" if kind and kind.domain == "positive" and end is ZERO else "")
    side = "whole" if is_whole and end is terms.INFINITY else side

    def limit_at(i: Term, j: Term) -> Term:
        return make("limit", entry(value, i, j), bound, end, name=side)

    return meaning.shapes.build(value.shape, limit_at)
