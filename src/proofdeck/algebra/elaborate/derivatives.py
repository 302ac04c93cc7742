"""Derivatives, gradients, Jacobians and Hessians.

Every derivative becomes one with respect to a single number: a gradient's entry is the rate of
change along one coordinate. That fixes the layout in one place, as the denominator's.
"""

from collections.abc import Callable

from proofdeck.algebra.context.context import CONSTANTS
from proofdeck.algebra.context.usage import LOSSES
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term, entry, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in, stem

_USUAL_CONSTANTS = {*"abcdkmnCK", r"\alpha", r"\lambda"}
_AXES = {"x", "y", "z"}
_USUAL_VARIABLES = ("x", "w", r"\theta", r"\beta", "t", "z")


def is_jacobian(node: Syntax) -> bool:
    """Whether it is ∂(x, y)/∂(u, v), which in every book has a row for each of x and y."""
    is_first = node.op == Node.DERIVATIVE and node.args[2] == UNIT
    return is_first and all(part.bare().op == Node.LIST for part in node.args[:2])


def derivative(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    body, variable, order = node.args
    alias = elab.context.values.get(label(variable))
    if (
        alias
        and label(alias.body)
        and label(variable) not in {*scope, *elab.context.reach([body])[0]}
    ):
        variable = alias.body
    if is_jacobian(node):
        rows = [
            [elab.term(partial(value, (axis,)), scope) for axis in variable.bare().args]
            for value in body.bare().args
        ]
        return elab.shapes.matrix(rows, node.at)
    if body.op == Node.DERIVATIVE and body.args[1:] == (variable, order) == (NOTHING, UNIT):  # ∇∇
        body, order = body.args[0], Syntax(Node.NUMBER, text="2")
    count = elab.scalar(order, scope, "the order")
    if variable.op in (Node.MARK, Node.POW) and "T" in (
        label(variable.args[-1]),
        variable.text.replace(r"\top", "T"),
    ):
        result = derivative(
            elab, Syntax(node.op, (body, variable.args[0], order), at=node.at), scope
        )
        return terms.transpose(result)
    if (own := _by_parameter(elab, body, variable, count, scope)) is not None:
        return own
    has_vectors = any(
        k.shape or k.lengths for n, k in elab.context.types.items() if n in elab.mentioned
    )
    axes = [Syntax(Node.NAME, text=name) for name in "xyz" if name in elab.mentioned]
    if variable is NOTHING and count is ONE and len(axes) > 1 and not has_vectors:
        rates = (Syntax(Node.DERIVATIVE, (body, axis, order), at=node.at) for axis in axes)
        return elab.shapes.matrix([[derivative(elab, rate, scope)] for rate in rates], node.at)
    if variable is NOTHING:
        variable = only_variable(elab, body, node.at, vector=True)
    if variable.op == Node.POW and variable.args[1].text == "2" and label(variable.args[0]):
        name = label(variable.args[0])
        return differentiate(
            elab,
            lambda value: elab.term(body, {**scope, name: terms.power(value, terms.HALF)}),
            elab.term(variable, scope),
            count,
            node.at,
        )
    if not label(variable) and variable.op != Node.UPPER:
        hint = "give it a name with a `given` line"
        raise Unreadable("can only differentiate with respect to a symbol", variable.at, hint)
    point = elab.term(variable, scope)
    varied = _varying(elab, variable, point, scope)
    result = differentiate(
        elab, lambda value: elab.term(body, varied(value)), point, count, node.at
    )
    is_constant = all(
        p.args[1].name not in p.args[0].free for p in terms.walk(result) if p.op == Op.DERIVATIVE
    )
    if is_constant:
        _check_constant(elab, body, variable, result)
    check_ties(elab, body, variable)
    is_row = elab.context.mode.reading is Reading.NUMERATOR_LAYOUT and ONE in point.shape
    return terms.transpose(result) if is_row else result


def _check_constant(elab: Elaborator, body: Syntax, variable: Syntax, rate: Term) -> None:
    """A derivative that is 0 only because no line says how its letters depend on the variable."""
    context, moved = elab.context, stem(variable)
    letters = sorted(
        name
        for name in rate.free - {moved, label(variable)}
        if name in elab.mentioned and name not in context.usage.counters
    )
    if not letters:
        return
    doubt = Unreadable(
        f"nothing says how `{letters[0]}` depends on `{label(variable)}`",
        body.at,
        f"add `given {letters[0]} = …`, or `let {letters[0]} : function`",
    )
    uses = sum(node.op == Node.NAME and node.text == moved for node in elab.nodes)
    is_absent = uses == sum(
        node.op == Node.DERIVATIVE and stem(node.args[1]) == moved for node in elab.nodes
    )
    is_usual = set(letters) <= _USUAL_CONSTANTS or (
        moved in _AXES and set(letters) <= _AXES | _USUAL_CONSTANTS
    )
    is_tied = moved in context.constrained and not context.constrained.isdisjoint(letters)
    is_open = (is_absent or label(body)) and moved not in context.declared
    if is_tied or context.defines(moved) or (not is_usual and (is_open or label(body) in LOSSES)):
        elab.unread.append(doubt)
    elif label(body) and body.op != Node.SUB:
        elab.doubts.append(doubt)


def check_ties(elab: Elaborator, body: Syntax, variable: Syntax) -> None:
    """A letter that an equation ties to the variable may move with it, or be held fixed."""
    context, moved = elab.context, stem(variable)

    def letters(node: Syntax) -> set[str]:
        named = {n.text for n in context.reach([node])[1] if n.op == Node.NAME}
        return {
            name for name in named - context.usage.counters - CONSTANTS if not context.defines(name)
        }

    held = letters(body) - {moved, *elab.dependence}
    equations = [
        (p.condition, letters(p.condition)) for p in context.premises if p.condition.text == "="
    ]
    if (rule := context.values.get(label(variable))) and len(own := letters(rule.body)) == 1:
        equations += [(rule.body, {moved, *own})] * bool(own & names_in(body))
    for premise, tied in equations:
        if moved not in tied or any(
            n.op in (Node.DERIVATIVE, Node.PRIME, Node.CALL) for n in premise.walk()
        ):
            continue
        alone = {stem(side) for side in premise.args} | ({"y"} if moved == "x" else set())
        for name in sorted(held & tied if len(tied) == 2 else held & tied & alone):
            message = (
                f"a `given` ties `{name}` to `{moved}`, but does not say whether it varies with it"
            )
            hint = f"define it, as in `given {name} = …`, or add `let {name} : function`"
            elab.unread.append(Unreadable(message, body.at, hint))


def _varying(
    elab: Elaborator, variable: Syntax, point: Term, scope: Scope
) -> Callable[[Term], Scope]:
    """The scope in which a symbol, or one entry of a vector or sequence, has another value."""
    name, context = label(variable), elab.context
    is_whole = name in scope or name in context.types or name in context.values
    if (
        variable.op == Node.NAME
        or is_whole
        or variable.op not in (Node.SUB, Node.UPPER)
        or (not symbols.is_index(elab, variable, scope))
    ):
        return lambda value: {**scope, name: value}
    base = variable.args[0]
    letter, place = label(base), symbols.indices_of(elab, variable, scope)
    kind, bound = context.types.get(letter), scope.get(letter)
    has_entries = (isinstance(bound, Term) and bound.shape) or (
        kind and kind.shape and not kind.lengths
    )
    is_family = letter in context.families or (kind and kind.lengths)
    has_entries = has_entries and (letter not in context.families or isinstance(bound, Term))
    owner = (
        letter
        if has_entries or (letter in context.values)
        else ""
        if is_family
        else context.matrix_of(letter, len(place))
    )
    if owner:
        whole = elab.term(Syntax(Node.NAME, text=owner), scope)
        unit = elab.shapes.unit(whole.shape, place[0], place[1] if len(place) > 1 else ONE)
        return lambda value: {
            **scope,
            owner: terms.add(whole, terms.mul(terms.sub(value, point), unit)),
        }

    def varied(value: Term) -> Scope:
        def family(indices: tuple[Term, ...]) -> Term:
            old = symbols.member(elab, base, indices, scope)
            if len(indices) != len(place):
                raise Unreadable(
                    f"`{letter}` is used with different numbers of indices", variable.at
                )
            return terms.add(
                old, terms.mul(*map(terms.delta, indices, place), terms.sub(value, point))
            )

        return {**scope, letter + "_": family}

    return varied


def differentiate(
    elab: Elaborator, body_at: Callable[[Term], Term], point: Term, order: Term, at: int
) -> Term:
    shapes = elab.shapes
    if not point.shape:
        variable = shapes.fresh("t")
        body = body_at(variable)
        if is_indefinite(body) and order is ONE:
            return terms.substitute(
                undo_integrals(elab, body, variable, at), {variable.name: point}
            )
        return make(Op.DERIVATIVE, body, variable, point, order, shape=body.shape)
    if order is terms.TWO:
        return differentiate(
            elab, lambda v: differentiate(elab, body_at, v, ONE, at), point, ONE, at
        )
    step, i, j = shapes.fresh("t"), shapes.fresh(), shapes.fresh()
    row, column = (
        ONE if size is ONE else index for size, index in zip(point.shape, (i, j), strict=True)
    )
    body = body_at(terms.add(point, terms.mul(step, shapes.unit(point.shape, row, column))))
    rate = make(Op.DERIVATIVE, body, step, ZERO, ONE, shape=body.shape)
    if order is ONE and not body.shape:
        return make(Op.BUILD, rate, i, j, shape=point.shape)
    if order is not ONE or point.columns is not ONE or ONE not in body.shape:
        raise Unreadable("this derivative would have more than two indices", at, "take one entry")
    vector = rate if body.columns is ONE else terms.transpose(rate)
    return make(Op.BUILD, entry(vector, j), i, j, shape=(point.rows, vector.rows))


def _by_parameter(
    elab: Elaborator, body: Syntax, variable: Syntax, order: Term, scope: Scope
) -> Term | None:
    """∇f(a) and ∇ₓf(a): the derivative of f itself, taken at a."""
    name = label(body.args[0] if body.op == Node.CALL else body)
    rule = elab.context.functions.get(name)
    if body.op == Node.CALL:
        items = body.arguments()
    elif variable is NOTHING and (rule or name in elab.dependence):
        names = rule.parameters if rule else elab.dependence[name]
        items = tuple(Syntax(Node.NAME, text=parameter, at=body.at) for parameter in names)
    else:
        return None
    head = body.args[0] if body.op == Node.CALL else body
    if variable is NOTHING:
        places = list(range(len(items)))
    elif rule and label(variable) in rule.parameters and label(variable) not in names_in(body):
        places = [rule.parameters.index(label(variable))]
    else:
        return None
    values = [elab.term(item, scope) for item in items]
    if len(places) > 1 and any(value.shape for value in values):
        return None
    if len(places) > 1 and order is not ONE and not elab.has_matrices:
        elab.doubt("`∇²` could be the Hessian or the Laplacian", body.at, "write out the Laplacian")

    def body_at(point: Term) -> Term:
        moved = list(values)
        for number, place in enumerate(places, 1):
            moved[place] = point if len(places) == 1 else entry(point, terms.number(number))
        return elab.apply(head, moved, scope)

    point = elab.shapes.matrix([[values[place]] for place in places], body.at)
    return differentiate(elab, body_at, point, order, body.at)


def only_variable(elab: Elaborator, body: Syntax, at: int, vector: bool) -> Syntax:
    context = elab.context
    names = context.reach([body])[0]
    names |= {variable for name in names for variable in elab.dependence.get(name, ())}
    names -= {"e", r"\pi", *elab.dependence}
    names = {n for n in names if not context.defines(n) and not context.is_function(n, n)}
    if vector:
        names = {n for n in names if n in context.types and context.types[n].shape[1:] == (UNIT,)}
    usual = [n for v in _USUAL_VARIABLES for n in sorted(names) if n == v or f"{{{v}}}" in n]
    if (len(names) > 1 and (not usual or (vector and len(usual) > 1))) or (vector and not names):
        hint = r"write `\nabla_x` or `\frac{d}{dx}`"
        raise Unreadable("cannot tell which variable this derivative is for", at, hint)
    return Syntax(Node.NAME, text=(usual or sorted(names) or ["x"])[0], at=at)


def partial(body: Syntax, variables: tuple[Syntax, ...]) -> Syntax:
    for variable in variables:
        body = Syntax(Node.DERIVATIVE, (body, variable, UNIT), at=body.at)
    return body


def primed(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """`(x^2)'` and `f'` are derivatives; `x'` alone is another symbol."""
    name, context, base = label(node), elab.context, node
    if name and (name in scope or name in context.types or name in context.values):
        return symbols.symbol(elab, node, scope)
    while base.op == Node.PRIME:
        base = base.args[0]
    if name and not (context.defines(label(base)) or label(base) in elab.dependence):
        kind = context.types.get(label(base))
        if kind and kind.shape:
            return terms.transpose(elab.term(node.args[0], scope))
        elab.doubt(f"nothing says what `{name}` is", node.at, f"add `given {label(base)} = …`")
        return symbols.symbol(elab, node, scope)
    if (value := elab.term(base, scope)).shape and "t" not in value.free:
        return terms.transpose(elab.term(node.args[0], scope))
    variable = only_variable(elab, base, node.at, vector=False)
    return derivative(
        elab, Syntax(Node.DERIVATIVE, (node.args[0], variable, UNIT), at=node.at), scope
    )


def upper_index(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """x^{(i)} is a member of a sequence, f^{(n)} a derivative, and e^{(x)} a power."""
    base, script = node.args
    name, context = label(base), elab.context
    if (whole := label(node)) and (
        whole in scope or whole in context.types or whole in context.values
    ):
        return symbols.symbol(elab, node, scope)
    if name in context.functions or name in elab.dependence:
        variable = only_variable(elab, base, node.at, vector=False)
        return derivative(
            elab, Syntax(Node.DERIVATIVE, (base, variable, script), at=node.at), scope
        )
    kind = context.types.get(stem(base))
    is_sequence = (kind and kind.lengths) or stem(base) in context.families
    if is_sequence or (name != "e" and script.op in (Node.NAME, Node.NUMBER)):
        indices = symbols.indices_of(elab, node, scope)
        if base.op == Node.SUB:
            indices, base = indices + symbols.indices_of(elab, base, scope), base.args[0]
        return symbols.member(elab, base, indices, scope)
    return elab.term(Syntax(Node.POW, node.args, at=node.at), scope)


def is_indefinite(term: Term) -> bool:
    return any(part.op == Op.ANTIDERIVATIVE for part in terms.walk(term))


def undo_integrals(elab: Elaborator, term: Term, variable: Term, at: int) -> Term:
    """The derivative of a sum of indefinite integrals, their multiples, and other terms."""
    if not is_indefinite(term):
        inner = elab.shapes.fresh("t")
        body = terms.substitute(term, {variable.name: inner})
        return make(Op.DERIVATIVE, body, inner, variable, ONE, shape=term.shape)
    if (
        term.op == Op.ANTIDERIVATIVE
        and term.args[1] is variable
        and not is_indefinite(term.args[0])
    ):
        return term.args[0]
    if term.op == Op.ADD:
        return terms.add(*(undo_integrals(elab, part, variable, at) for part in term.args))
    varying = [part for part in term.args if variable.name in part.free]
    if term.op == Op.MUL and len(varying) == 1:
        inner = undo_integrals(elab, varying[0], variable, at)
        return terms.mul(*(inner if part is varying[0] else part for part in term.args))
    message = "an indefinite integral has no single value here"
    raise Unreadable(message, at, "give it limits, or use one variable throughout")
