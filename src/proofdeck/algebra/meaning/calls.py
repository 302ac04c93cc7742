"""Functions applied to arguments: the standard ones, those a `given` defines, and unknown ones."""

from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning import calculus, derivatives, ranges, statistics, symbols
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.problem import Variable
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, stem
from proofdeck.algebra.terms import HALF, ONE, ZERO, Term, entry, function, make

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator

_OF_MATRICES = {"det": "a determinant", "trace": "a trace", "rank": "a rank", "adj": "an adjugate"}
_VARIADIC = ("min", "max", "gcd", "lcm")
_SPECIAL = {r"\Gamma": "gamma", r"\zeta": "zeta", r"\Phi": "normal cdf", r"\sigma": "sigmoid"}
_INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}")


def call(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    head, setting = node.args[0], meaning.setting
    if head.op == "pow":
        is_sigmoid = label(head.args[0]) == r"\sigma" and not (
            setting.defines(r"\sigma") or r"\sigma" in setting.kinds
        )
        if is_sigmoid and meaning.term(head.args[1], scope) is terms.MINUS_ONE:
            return standard(meaning, Syntax("function", node.arguments(), "logit", node.at), scope)
        if head.args[1].op == "neg":
            raise Unreadable("an inverse function is beyond the checker", head.at)
        inner = Syntax("call", (head.args[0], *node.args[1:]), at=node.at)
        return meaning.term(Syntax("pow", (inner, head.args[1]), at=node.at), scope)
    if (label(head), node.text) == (r"\mathcal{L}", "{}") and not setting.defines(label(head)):
        return calculus.laplace_transform(meaning, node, scope)
    if label(head).startswith((r"\dot{", r"\ddot{")) and not setting.defines(label(head)):
        accent, _, name = label(head).partition("{")
        head = Syntax("name", text=name[:-1], at=head.at)
        for _ in range(accent.count("d")):
            head = Syntax("prime", (head,), at=head.at)
    if not any(setting.defines(n) or n in setting.kinds for n in (label(head), stem(head))):
        if (known := statistics.known(meaning, node, scope)) is not None:
            return known
        if label(head) in _INDICATORS and node.args[1].op == "chain":
            return terms.indicator(meaning.condition(node.args[1], scope))
    values = [meaning.term(item, scope) for item in node.arguments()]
    if label(head) in _INDICATORS:
        return meaning.shapes.product([meaning.term(head, scope), *values], node.at)
    return apply(meaning, head, values, scope)


def apply(meaning: "Elaborator", head: Syntax, values: list[Term], scope: Scope) -> Term:
    name, setting = label(head), meaning.setting
    if head.op in ("prime", "upper") and name not in setting.functions:
        if len(values) != 1:
            raise Unreadable("a prime needs a function of one variable", head.at, r"use \partial")
        order = ONE if head.op == "prime" else meaning.scalar(head.args[1], scope, "the order")
        meaning.narrow(order, "natural")
        return derivatives.differentiate(
            meaning,
            lambda point: apply(meaning, head.args[0], [point], scope),
            values[0],
            order,
            head.at,
        )
    if variables := setting.partials(head):
        parameters = setting.functions[stem(head)].parameters
        inner = {**scope, **dict(zip(parameters, values, strict=False))}
        return meaning.term(derivatives.partial(head.args[0], variables), inner)
    rule = setting.functions.get(name) or setting.functions.get(stem(head))
    if rule is None and name in setting.values:
        return symbols.symbol(meaning, head, scope)
    if rule is None:
        return _undefined(meaning, head, values, scope)
    if len(values) != len(rule.parameters):
        count = len(rule.parameters)
        raise Unreadable(f"`{name}` is defined with {count} argument{'s' * (count > 1)}", head.at)
    bound: dict[str, Term] = {}
    if rule.indices and head.op == "sub":
        bound = dict(zip(rule.indices, symbols.indices_of(meaning, head, scope), strict=False))

    def value_at(arguments: list[Term]) -> Term:
        inner = {**scope, **bound, **dict(zip(rule.parameters, arguments, strict=True))}
        varies = any(part.op in ("bound", "random") for part in terms.walk(*arguments))
        # A case that is not taken asks nothing of its arguments.
        if not varies and not any(node.op == "cases" for node in meaning.nodes):
            meaning.requirements += [meaning.condition(c, inner) for c in setting.domain_of(rule)]
        return symbols.defined(meaning, name, rule, inner, head.at)

    kind = setting.kinds.get(rule.parameters[0])
    takes_numbers = not (kind and (kind.shape or kind.lengths)) and "{" not in rule.parameters[0]
    is_indexed = any(
        n.op in ("sub", "norm", "mark") and rule.parameters[0] in map(label, n.args[:1])
        for n in rule.body.walk()
    )
    if len(values) == 1 and values[0].shape and takes_numbers and not is_indexed:
        return meaning.shapes.build(
            values[0].shape, lambda i, j: value_at([entry(values[0], i, j)])
        )
    return value_at(values)


def by_entry(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """Its value where a vector is wanted, so that σ'(z) is the slopes and not the Jacobian."""
    value = meaning.term(node, scope)
    if node.op != "call" or node.args[0].op != "prime" or ONE in (value.rows, value.columns):
        return value
    point = meaning.term(node.args[1], scope)
    return meaning.shapes.build(
        point.shape, lambda i, j: apply(meaning, node.args[0], [entry(point, i, j)], scope)
    )


def _undefined(meaning: "Elaborator", head: Syntax, values: list[Term], scope: Scope) -> Term:
    name, kinds = label(head), meaning.setting.kinds
    if name not in kinds and stem(head) not in kinds:
        if name in _SPECIAL and len(values) == 1 and not meaning.random_names() & values[0].free:
            return meaning.shapes.build(
                values[0].shape, lambda i, j: _of_number(_SPECIAL[name], entry(values[0], i, j))
            )
        if name in ("B", "Beta") and len(values) == 2:
            gammas = [function("gamma", value) for value in (*values, terms.add(*values))]
            return terms.div(terms.mul(*gammas[:2]), gammas[2])
        hint = f"add `given {name}(x) = …`, or `let {name} : function` if any function will do"
        if name not in meaning.setting.constrained:
            meaning.doubt(f"nothing says what `{name}` is", head.at, hint)
    if head.op == "sub" and symbols.is_index(meaning, head, scope):
        name, values = stem(head), [*values, *symbols.indices_of(meaning, head, scope)]
    name += "()"
    meaning.variables[name] = Variable("function")
    return make("apply", *values, name=name)


def implied(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    """A function that is written without its arguments, as in dL/dw."""
    name = label(node)
    rule = meaning.setting.functions.get(name)
    is_implicit = name in meaning.dependence and (
        name not in meaning.setting.usage.bare
        or name not in meaning.setting.usage.bracketed
        or name in meaning.setting.kinds
    )
    if rule is None and not is_implicit:
        return None
    with meaning.inside(name, -1, node.at):
        names = rule.parameters if rule else meaning.dependence[name]
        values = [meaning.term(Syntax("name", text=other, at=node.at), scope) for other in names]
    return apply(meaning, node, values, scope)


def names_functions(meaning: "Elaborator", node: Syntax) -> bool:
    """Whether it is made of functions without their arguments, as f ∘ g and (fg)' are."""
    names = {part.text for part in node.walk() if part.op == "name"}
    known = {*meaning.setting.functions, *meaning.dependence}
    return bool(names) and names <= known and not any(part.op == "call" for part in node.walk())


def applied(meaning: "Elaborator", factors: tuple[Syntax, ...]) -> list[Syntax]:
    """The factors of a product, with the x of `(f + g)(x)` taken as an argument."""
    found: list[Syntax] = []
    for factor in factors:
        is_argument = (factor.op, factor.text) == ("bracket", "()") and not names_functions(
            meaning, factor
        )
        if (
            is_argument
            and found
            and found[-1].op in ("bracket", "prime")
            and not label(found[-1])
            and names_functions(meaning, found[-1])
        ):
            variable = derivatives.only_variable(meaning, found[-1], factor.at, vector=False)
            place = Syntax("chain", (variable, factor.args[0]), "=")
            factor = Syntax("evaluate", (found.pop(), place, NOTHING), at=factor.at)
        found.append(factor)
    return found


def standard(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    name, at, shapes = node.text, node.at, meaning.shapes
    if name in _OF_MATRICES and len(node.args) == 1:
        matrix = meaning.shaped(node.args[0], scope, _OF_MATRICES[name])
        if name == "adj":
            return terms.mul(shapes.determinant(matrix, at), terms.inverse(matrix))
        if name == "rank":
            return make("rank", matrix)
        return shapes.trace(matrix, at) if name == "trace" else shapes.determinant(matrix, at)
    if (
        name == "diag"
        and len(node.args) == 1
        and (listed := ranges.listed(meaning, node.args[0], scope))
    ):
        return shapes.diagonal(listed, at)
    values = [meaning.term(arg, scope) for arg in node.args]
    if name in ("diag", "softmax", "logsumexp"):
        vector = shapes.matrix([[value] for value in values], at)
        if len(values) == 1:
            vector = meaning.shaped(node.args[0], scope, "entries")
        if name == "diag":
            return shapes.diagonal(vector, at)
        weights = shapes.entrywise("exp", vector)
        whole = shapes.sum_of_entries(weights)
        return terms.div(weights, whole) if name == "softmax" else function("log", whole)
    if name in _VARIADIC and len(values) > 1:
        shape = next((value.shape for value in values if value.shape), ())
        return shapes.build(shape, lambda i, j: function(name, *(entry(v, i, j) for v in values)))
    if name in ("min", "max") and values[0].shape and values[0].columns is ONE:
        index = shapes.fresh()
        return make("extreme", entry(values[0], index), index, ONE, values[0].rows, name=name)
    if len(values) > 1 or name in _VARIADIC:
        raise Unreadable(f"`{name}` cannot take this many arguments", at)
    (value,) = values
    if value.shape and ONE not in value.shape and name not in ("sigmoid", "relu"):
        raise Unreadable(f"`{name}` of a matrix has more than one meaning", at)
    inner = node.args[0]
    if (
        name == "log"
        and inner.op == "pow"
        and (inner.args[0].op, inner.args[1].text) == ("bracket", "2")
    ):
        hint = r"write `\log^2(…)` for the square of a logarithm"
        meaning.doubt("it is false if the square is inside the logarithm", inner.at, hint)
    if name.startswith("factorial"):
        meaning.narrow(value, "count")
    return shapes.build(value.shape, lambda i, j: _of_number(name, entry(value, i, j)))


def _of_number(name: str, x: Term) -> Term:
    match name:
        case "sigmoid":
            return terms.div(ONE, terms.add(ONE, function("exp", terms.neg(x))))
        case "softplus":
            return function("log", terms.add(ONE, function("exp", x)))
        case "relu":
            return function("max", ZERO, x)
        case "logit":
            return function("log", terms.div(x, terms.sub(ONE, x)))
        case "lg":
            return terms.div(function("log", x), function("log", terms.number(10)))
        case "normal cdf":
            scaled = terms.div(x, terms.power(terms.TWO, HALF))
            return terms.mul(HALF, terms.add(ONE, function("erf", scaled)))
    return function(name, x)


def root(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    value = meaning.term(node.args[0], scope)
    if len(node.args) == 1:
        return meaning.shapes.power(value, HALF, node.at)
    degree = meaning.scalar(node.args[1], scope, "the degree of a root")
    meaning.narrow(degree, "natural")
    return function("root", meaning.shapes.scalar(value, node.at, "what is under a root"), degree)


def binomial(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    above, below = (meaning.scalar(arg, scope, "each part of a binomial") for arg in node.args)
    meaning.narrow(below, "count")
    if above.free <= meaning.setting.usage.counters:
        meaning.narrow(above, "count")
    return function("binomial", above, below)


def enclosed(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    inside, shapes = node.args[0], meaning.shapes
    if node.op == "inner":
        if len(inside.items()) != 2:
            raise Unreadable(
                "cannot read these angle brackets", node.at, r"write \langle u, v \rangle"
            )
        left, right = (meaning.shaped(item, scope, "an inner product") for item in inside.items())
        return shapes.inner(left, right, node.at)
    if meaning.is_event(inside):
        raise Unreadable("the size of a set is beyond the checker", node.at)
    value = meaning.term(inside, scope)
    if derivatives.is_jacobian(inside) and node.op == "abs":  # the factor in a change of variables
        value = shapes.determinant(value, node.at)
    if node.op != "abs" or not value.shape:
        return shapes.entrywise(node.op, value)
    return (
        shapes.norm(value, None, node.at)
        if ONE in value.shape
        else shapes.determinant(value, node.at)
    )
