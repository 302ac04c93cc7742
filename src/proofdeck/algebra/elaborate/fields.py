"""Gradient, divergence, curl and Laplacian in Cartesian coordinates, and differentials."""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import IllShaped, Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, TWO, ZERO, Op, Term, entry, make, number
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.properties import combined
from proofdeck.algebra.syntax.tree import Node, Syntax


def _rates(elab: Elaborator, body: Syntax, scope: Scope, order: Term = ONE) -> list[Term]:
    """Along each axis in turn."""
    found = []
    for axis in elab.context.coordinates:
        variable, point = elab.shapes.fresh(axis), elab.term(Syntax(Node.NAME, text=axis), scope)
        value = elab.term(body, {**scope, axis: variable})
        found.append(make(Op.DERIVATIVE, value, variable, point, order, shape=value.shape))
    if value.free and not any(rate.args[1].name in rate.args[0].free for rate in found):
        elab.unread.append(
            Unreadable(
                "nothing here depends on the coordinates",
                body.at,
                "declare the field with `let f : function`",
            )
        )
    return found


def gradient(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """With order 2, the Laplacian."""
    order = elab.scalar(node.args[2], scope, "the order")
    if order not in (ONE, TWO):
        raise Unreadable("cannot read this power of ∇", node.at)
    rates = _rates(elab, node.args[0], scope, order)
    if order is TWO:
        return terms.add(*rates)
    return elab.shapes.matrix([_components(rate, node.at) for rate in rates], node.at)


def _components(field: Term, at: int) -> list[Term]:
    field = field if field.columns is ONE else terms.transpose(field)
    if field.columns is not ONE or field.rows.op != Op.NUMBER:
        raise Unreadable("a field needs two or three components", at)
    if field.op == Op.DERIVATIVE:
        return [
            make(Op.DERIVATIVE, part, *field.args[1:]) for part in _components(field.args[0], at)
        ]
    return (
        list(field.args)
        if field.op == Op.MATRIX
        else [entry(field, number(n + 1)) for n in range(int(field.rows.value))]
    )


def divergence_or_curl(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    rates = [_components(rate, node.at) for rate in _rates(elab, node.args[0], scope)]
    if len(rates[0]) == 1:
        if any(
            p.op == Op.APPLY and p.name[:-2] not in elab.context.declared
            for p in terms.walk(rates[0][0])
        ):
            raise Unreadable(
                "nothing says that this is a vector field", node.at, "write it in bold"
            )
        raise IllShaped(f"a scalar has no {node.op.value}", node.at)
    if node.op == Node.DIVERGENCE:
        return terms.add(*(row[n] for n, row in enumerate(rates) if n < len(row)))
    if len(rates[0]) == 2:
        return terms.sub(rates[0][1], rates[1][0])
    parts = ([terms.sub(rates[i][j], rates[j][i])] for i, j in ((1, 2), (2, 0), (0, 1)))
    return elab.shapes.matrix(list(parts), node.at)


def differential(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """The rate of change when each letter x moves by dx."""
    body, step = elab.term(node.args[0], scope), elab.shapes.fresh("t")

    def moved(part: Term) -> Term:
        if part.op != Op.VAR or part.name not in elab.context.moving:
            return part
        variable = elab.variables[part.name]
        shape = frozenset({"symmetric"} if combined(variable.properties).mirror > 0 else ())
        elab.variables[name := f"d{part.name}"] = Variable(
            "real", variable.shape, shape, variable.lengths, declared=True
        )
        return terms.add(
            part, terms.mul(step, make(Op.VAR, *part.args, name=name, shape=part.shape))
        )

    varied = terms.rewrite(body, moved, frozenset(elab.context.moving))
    return (
        varied.args[1].args[1]
        if body.op == Op.VAR and varied is not body
        else make(Op.DERIVATIVE, varied, step, ZERO, ONE, shape=body.shape)
    )
