"""Derivatives, gradients, Jacobians and Hessians.

Every derivative becomes one with respect to a single number: a gradient's entry is the rate of
change along one coordinate. That fixes the layout in one place, as the denominator's.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning import symbols
from proofdeck.algebra.meaning.setting import Setting
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.reading.syntax import NOTHING, UNIT, Syntax, label, names_in, stem
from proofdeck.algebra.terms import ONE, ZERO, Term, entry, make

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator

_USUAL_VARIABLES = ("x", "w", r"\theta", r"\beta", "t", "z")


def dependence(setting: Setting, nodes: list[Syntax]) -> dict[str, tuple[str, ...]]:
    """What each function that is written without its arguments depends on, as y does in dy/dx."""
    found: dict[str, list[str]] = {}
    variables = [label(n.args[1]) for n in nodes if n.op in ("derivative", "integral", "limit")]
    functions = {name for name, kind in setting.kinds.items() if kind.domain == "function"}

    def is_open(name: str) -> bool:
        return (
            bool(name)
            and (name in functions or name not in setting.kinds)
            and not setting.defines(name)
        )

    for node in nodes:
        if (
            node.op == "name"
            and node.text.startswith((r"\dot{", r"\ddot{"))
            and is_open(name := node.text.partition("{")[2][:-1])
        ):
            found.setdefault(name, []).append("t")
        if node.op != "derivative":
            continue
        body = node.args[0]
        while body.op == "derivative":
            body = body.args[0]
        name, variable = label(body), label(node.args[1])
        if (
            body.op == "name"
            and is_open(name)
            and variable not in ("", name)
            and node.text != "operator"
        ):
            found.setdefault(name, []).append(variable)
    primed = {label(n.args[0]) for n in nodes if n.op == "prime" and label(n) not in setting.kinds}
    if variables or any(n.op == "prime" and not label(n) for n in nodes) or primed & functions:
        functions |= {name for name in primed if is_open(name)}
    plain = [v for v in variables if v and v not in functions and v not in found]
    for node in nodes:
        if node.op == "call" and label(node.args[0]) not in found:
            arguments = [label(item) for item in node.args[1].items()]
            if all(arguments) and is_open(label(node.args[0])):
                found[label(node.args[0])] = arguments
    for name in sorted(functions - set(found)):
        found[name] = [v for v in plain or ["x"] if v != name]
    # In dy/dx = dy/du du/dx, y depends on x only through u.
    direct = {
        name: [v for v in own if not any(v in found.get(other, ()) for other in own if other != v)]
        for name, own in found.items()
    }
    return {name: tuple(dict.fromkeys(own)) for name, own in direct.items()}


def is_jacobian(node: Syntax) -> bool:
    """Whether it is ∂(x, y)/∂(u, v), which in every book has a row for each of x and y."""
    is_first = node.op == "derivative" and node.args[2] == UNIT
    return is_first and all(part.bare().op == "list" for part in node.args[:2])


def derivative(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    body, variable, order = node.args
    if is_jacobian(node):
        rows = [
            [meaning.term(partial(value, (axis,)), scope) for axis in variable.bare().args]
            for value in body.bare().args
        ]
        return meaning.shapes.matrix(rows, node.at)
    if body.op == "derivative" and body.args[1:] == (variable, order) == (NOTHING, UNIT):  # ∇∇
        body, order = body.args[0], Syntax("number", text="2")
    count = meaning.scalar(order, scope, "the order")
    meaning.narrow(count, "natural")
    if variable.op in ("mark", "pow") and "T" in (
        label(variable.args[-1]),
        variable.text.replace(r"\top", "T"),
    ):
        result = derivative(
            meaning, Syntax(node.op, (body, variable.args[0], order), at=node.at), scope
        )
        return terms.transpose(result)
    if (own := _by_parameter(meaning, body, variable, count, scope)) is not None:
        return own
    has_vectors = any(
        k.shape or k.lengths for n, k in meaning.setting.kinds.items() if n in meaning.mentioned
    )
    axes = [Syntax("name", text=name) for name in "xyz" if name in meaning.mentioned]
    if variable is NOTHING and count is ONE and len(axes) > 1 and not has_vectors:
        rates = (Syntax("derivative", (body, axis, order), at=node.at) for axis in axes)
        return meaning.shapes.matrix(
            [[derivative(meaning, rate, scope)] for rate in rates], node.at
        )
    if variable is NOTHING:
        variable = only_variable(meaning, body, node.at, vector=True)
    if variable.op == "pow" and variable.args[1].text == "2" and label(variable.args[0]):
        name = label(variable.args[0])
        return differentiate(
            meaning,
            lambda value: meaning.term(body, {**scope, name: terms.power(value, terms.HALF)}),
            meaning.term(variable, scope),
            count,
            node.at,
        )
    if not label(variable) and variable.op != "upper":
        hint = "give it a name with a `given` line"
        raise Unreadable("can only differentiate with respect to a symbol", variable.at, hint)
    point = meaning.term(variable, scope)
    varied = _varying(meaning, variable, point, scope)
    result = differentiate(
        meaning, lambda value: meaning.term(body, varied(value)), point, count, node.at
    )
    is_constant = all(
        p.args[1].name not in p.args[0].free for p in terms.walk(result) if p.op == "derivative"
    )
    if is_constant and label(body) and not meaning.setting.defines(stem(body)) and body.op != "sub":
        message = f"nothing says how `{label(body)}` depends on `{label(variable)}`"
        meaning.doubt(message, body.at, f"add `given {label(body)} = …`")
    return result


def _varying(
    meaning: "Elaborator", variable: Syntax, point: Term, scope: Scope
) -> Callable[[Term], Scope]:
    """The scope in which a symbol, or one entry of a vector or sequence, has another value."""
    name, setting = label(variable), meaning.setting
    is_whole = name in scope or name in setting.kinds or name in setting.values
    if (
        variable.op == "name"
        or is_whole
        or variable.op not in ("sub", "upper")
        or (not symbols.is_index(meaning, variable, scope))
    ):
        return lambda value: {**scope, name: value}
    base = variable.args[0]
    letter, place = label(base), symbols.indices_of(meaning, variable, scope)
    kind, bound = setting.kinds.get(letter), scope.get(letter)
    has_entries = (isinstance(bound, Term) and bound.shape) or (
        kind and kind.shape and not kind.lengths
    )
    is_family = letter in setting.families or (kind and kind.lengths)
    owner = (
        letter
        if has_entries or (letter in setting.values)
        else ""
        if is_family
        else setting.matrix_of(letter, len(place))
    )
    if owner:
        whole = meaning.term(Syntax("name", text=owner), scope)
        unit = meaning.shapes.unit(whole.shape, place[0], place[1] if len(place) > 1 else ONE)
        return lambda value: {
            **scope,
            owner: terms.add(whole, terms.mul(terms.sub(value, point), unit)),
        }

    def varied(value: Term) -> Scope:
        def family(indices: tuple[Term, ...]) -> Term:
            old = symbols.member(meaning, base, indices, scope)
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
    meaning: "Elaborator", body_at: Callable[[Term], Term], point: Term, order: Term, at: int
) -> Term:
    shapes = meaning.shapes
    if not point.shape:
        variable = shapes.fresh("t")
        body = body_at(variable)
        if is_indefinite(body) and order is ONE:
            return terms.substitute(
                undo_integrals(meaning, body, variable, at), {variable.name: point}
            )
        return make("derivative", body, variable, point, order, shape=body.shape)
    if order is terms.TWO:
        return differentiate(
            meaning, lambda v: differentiate(meaning, body_at, v, ONE, at), point, ONE, at
        )
    step, i, j = shapes.fresh("t"), shapes.fresh(), shapes.fresh()
    row, column = (
        ONE if size is ONE else index for size, index in zip(point.shape, (i, j), strict=True)
    )
    body = body_at(terms.add(point, terms.mul(step, shapes.unit(point.shape, row, column))))
    rate = make("derivative", body, step, ZERO, ONE, shape=body.shape)
    if order is ONE and not body.shape:
        return make("build", rate, i, j, shape=point.shape)
    if order is not ONE or point.columns is not ONE or ONE not in body.shape:
        raise Unreadable("this derivative would have more than two indices", at, "take one entry")
    vector = rate if body.columns is ONE else terms.transpose(rate)
    return make("build", entry(vector, j), i, j, shape=(point.rows, vector.rows))


def _by_parameter(
    meaning: "Elaborator", body: Syntax, variable: Syntax, order: Term, scope: Scope
) -> Term | None:
    """∇f(a) and ∇ₓf(a): the derivative of f itself, taken at a."""
    name = label(body.args[0] if body.op == "call" else body)
    rule = meaning.setting.functions.get(name)
    if body.op == "call":
        items = body.arguments()
    elif variable is NOTHING and (rule or name in meaning.dependence):
        names = rule.parameters if rule else meaning.dependence[name]
        items = tuple(Syntax("name", text=parameter, at=body.at) for parameter in names)
    else:
        return None
    head = body.args[0] if body.op == "call" else body
    if variable is NOTHING:
        places = list(range(len(items)))
    elif rule and label(variable) in rule.parameters and label(variable) not in names_in(body):
        places = [rule.parameters.index(label(variable))]
    else:
        return None
    values = [meaning.term(item, scope) for item in items]
    if len(places) > 1 and any(value.shape for value in values):
        return None
    if len(places) > 1 and order is not ONE and not meaning.has_matrices:
        meaning.doubt(
            "`∇²` could be the Hessian or the Laplacian", body.at, "write out the Laplacian"
        )

    def body_at(point: Term) -> Term:
        moved = list(values)
        for number, place in enumerate(places, 1):
            moved[place] = point if len(places) == 1 else entry(point, terms.number(number))
        return meaning.apply(head, moved, scope)

    point = meaning.shapes.matrix([[values[place]] for place in places], body.at)
    return differentiate(meaning, body_at, point, order, body.at)


def only_variable(meaning: "Elaborator", body: Syntax, at: int, vector: bool) -> Syntax:
    setting = meaning.setting
    names = setting.reach([body])[0]
    names |= {variable for name in names for variable in meaning.dependence.get(name, ())}
    names -= {"e", r"\pi", *meaning.dependence}
    names = {n for n in names if not setting.defines(n) and not setting.is_function(n, n)}
    if vector:
        names = {n for n in names if n in setting.kinds and setting.kinds[n].shape[1:] == (UNIT,)}
    usual = [n for v in _USUAL_VARIABLES for n in sorted(names) if n == v or f"{{{v}}}" in n]
    if (len(names) > 1 and (not usual or (vector and len(usual) > 1))) or (vector and not names):
        hint = r"write `\nabla_x` or `\frac{d}{dx}`"
        raise Unreadable("cannot tell which variable this derivative is for", at, hint)
    return Syntax("name", text=(usual or sorted(names) or ["x"])[0], at=at)


def partial(body: Syntax, variables: tuple[Syntax, ...]) -> Syntax:
    for variable in variables:
        body = Syntax("derivative", (body, variable, UNIT), at=body.at)
    return body


def primed(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """`(x^2)'` and `f'` are derivatives; `x'` alone is another symbol."""
    name, setting, base = label(node), meaning.setting, node
    if name and (name in scope or name in setting.kinds or name in setting.values):
        return symbols.symbol(meaning, node, scope)
    while base.op == "prime":
        base = base.args[0]
    if name and not (setting.defines(label(base)) or label(base) in meaning.dependence):
        kind = setting.kinds.get(label(base))
        if kind and kind.shape:
            return terms.transpose(meaning.term(node.args[0], scope))
        meaning.doubt(f"nothing says what `{name}` is", node.at, f"add `given {label(base)} = …`")
        return symbols.symbol(meaning, node, scope)
    if (value := meaning.term(base, scope)).shape and "t" not in value.free:
        return terms.transpose(meaning.term(node.args[0], scope))
    variable = only_variable(meaning, base, node.at, vector=False)
    return derivative(
        meaning, Syntax("derivative", (node.args[0], variable, UNIT), at=node.at), scope
    )


def upper_index(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """x^{(i)} is a member of a sequence, f^{(n)} a derivative, and e^{(x)} a power."""
    base, script = node.args
    name, setting = label(base), meaning.setting
    if name in setting.functions or name in meaning.dependence:
        variable = only_variable(meaning, base, node.at, vector=False)
        return derivative(
            meaning, Syntax("derivative", (base, variable, script), at=node.at), scope
        )
    kind = setting.kinds.get(stem(base))
    is_sequence = (kind and kind.lengths) or stem(base) in setting.families
    if is_sequence or (name != "e" and script.op in ("name", "number")):
        indices = symbols.indices_of(meaning, node, scope)
        if base.op == "sub":
            indices, base = indices + symbols.indices_of(meaning, base, scope), base.args[0]
        return symbols.member(meaning, base, indices, scope)
    return meaning.term(Syntax("pow", node.args, at=node.at), scope)


def is_indefinite(term: Term) -> bool:
    return any(part.op == "antiderivative" for part in terms.walk(term))


def undo_integrals(meaning: "Elaborator", term: Term, variable: Term, at: int) -> Term:
    """The derivative of a sum of indefinite integrals, their multiples, and other terms."""
    if not is_indefinite(term):
        inner = meaning.shapes.fresh("t")
        body = terms.substitute(term, {variable.name: inner})
        return make("derivative", body, inner, variable, ONE, shape=term.shape)
    if term.op == "antiderivative" and term.args[1] is variable and not is_indefinite(term.args[0]):
        return term.args[0]
    if term.op == "add":
        return terms.add(*(undo_integrals(meaning, part, variable, at) for part in term.args))
    varying = [part for part in term.args if variable.name in part.free]
    if term.op == "mul" and len(varying) == 1:
        inner = undo_integrals(meaning, varying[0], variable, at)
        return terms.mul(*(inner if part is varying[0] else part for part in term.args))
    message = "an indefinite integral has no single value here"
    raise Unreadable(message, at, "give it limits, or use one variable throughout")
