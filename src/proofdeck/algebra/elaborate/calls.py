"""Functions applied to arguments: the standard ones, those a `given` defines, and unknown ones."""

from contextlib import suppress
from dataclasses import replace

from proofdeck.algebra.context.context import ORDERS_OF_GROWTH
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import LOSSES, is_bold
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.core.errors import IllShaped, Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import HALF, ONE, ZERO, Op, Term, entry, function, make
from proofdeck.algebra.elaborate import derivatives, ranges, symbols, transforms
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library import functions
from proofdeck.algebra.library.functions import BY_LETTER, term_of
from proofdeck.algebra.library.matrix_functions import MATRIX_FUNCTIONS
from proofdeck.algebra.syntax.tree import LOOP_NODES, NOTHING, Node, Syntax, label, names_in, stem

_OF_MATRICES = {"det": "a determinant", "trace": "a trace", "adj": "an adjugate"}
_SPECTRA = {
    (r"\lambda", True): "eig",
    (r"\sigma", True): "svd",
    (r"\rho", False): "spectral radius",
    (r"\kappa", False): "cond",
    (r"\kappa", True): "cond",
}
_INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}")


def call(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    head, context = node.args[0], elab.context
    if head.op == Node.POW:
        is_sigmoid = label(head.args[0]) == r"\sigma" and not (
            context.defines(r"\sigma") or r"\sigma" in context.types
        )
        if is_sigmoid and elab.term(head.args[1], scope) is terms.MINUS_ONE:
            return standard(elab, Syntax(Node.FUNCTION, node.arguments(), "logit", node.at), scope)
        if (
            label(head.args[0]) in context.functions
            and elab.term(head.args[1], scope) is terms.MINUS_ONE
        ):
            return _inverse(elab, head.args[0], elab.scalar(node.args[1], scope, "this"), scope)
        if head.args[1].op == Node.NEG:
            raise Unreadable("an inverse function is beyond the checker", head.at)
        inner = Syntax(Node.CALL, (head.args[0], *node.args[1:]), at=node.at)
        return elab.term(Syntax(Node.POW, (inner, head.args[1]), at=node.at), scope)
    if (
        (head.op, head.text) == (Node.MARK, "*")
        and context.is_free(head)
        and context.defines(label(head.args[0]))
        and elab.is_complex(elab.mentioned)
    ):
        return function(
            "conjugate",
            elab.scalar(replace(node, args=(head.args[0], *node.args[1:])), scope, "this"),
        )
    if head.op == Node.DERIVATIVE:
        return _derivative_at(elab, head, node.arguments(), scope)
    if (spectral := _of_spectrum(elab, node, scope)) is not None:
        return spectral
    if stem(head) in ORDERS_OF_GROWTH and context.is_free(head):
        raise Unreadable(
            "an order of growth can be checked only as the last term of a side", node.at
        )
    if label(head).startswith((r"\dot{", r"\ddot{")) and not context.defines(label(head)):
        accent, _, name = label(head).partition("{")
        head = Syntax(Node.NAME, text=name[:-1], at=head.at)
        for _ in range(accent.count("d")):
            head = Syntax(Node.PRIME, (head,), at=head.at)
    if label(head) in _INDICATORS and node.args[1].op == Node.CHAIN and context.is_free(head):
        return terms.indicator(elab.condition(node.args[1], scope))
    rule = context.functions.get(label(head))
    unused = set(rule.parameters) - context.reach([rule.body])[0] if rule else set()
    values = [
        ZERO
        if is_bold(label(item)) and label(item) in unused and context.is_free(item)
        else elab.term(item, scope)
        for item in node.arguments()
    ]
    if label(head) in _INDICATORS:
        return elab.shapes.product([elab.term(head, scope), *values], node.at)
    # In Σ_k f(k), the index is not also the k that the definition of f has for a constant.
    passed = names_in(node.args[1]) & _dummies(elab) if rule else set()
    return apply(elab, head, values, {name: x for name, x in scope.items() if name not in passed})


def _dummies(elab: Elaborator) -> set[str]:
    binders = (node.args[1] for node in elab.nodes if node.op in (*LOOP_NODES, Node.INTEGRAL))
    indexed = {
        name for node in elab.nodes if node.op == Node.SUB for name in names_in(node.args[1])
    }
    return {label(node.args[0] if node.op == Node.CHAIN else node) for node in binders} - indexed


def _derivative_at(elab: Elaborator, rate: Syntax, items: tuple[Syntax, ...], scope: Scope) -> Term:
    """df/dx (a) and ∂f/∂x (a, b)."""
    variables, head = [], rate
    while head.op == Node.DERIVATIVE:
        variables.append(head.args[1:])
        head = head.args[0]
    values = [elab.term(item, scope) for item in items]
    if len(values) == len(variables) == 1 and label(head) not in elab.context.values:
        order = elab.scalar(variables[0][1], scope, "the order")
        rule = elab.context.functions.get(label(head))
        if rule is None or len(rule.parameters) == 1:
            return derivatives.differentiate(
                elab, lambda x: apply(elab, head, [x], scope), values[0], order, rate.at
            )
    rule = elab.context.functions.get(label(head))
    letters = tuple(map(label, items))
    is_own = (
        all(letters)
        and len(set(letters)) == len(letters)
        and {label(variable) for variable, _ in variables} <= set(letters)
    )
    names = rule.parameters if rule else letters if is_own else ("x", "y", "z")[: len(values)]
    if len(names) != len(values) or not {label(variable) for variable, _ in variables} <= set(
        names
    ):
        raise Unreadable("this bracket could be a factor or a point", items[0].at, r"write `\cdot`")
    arguments = Syntax(Node.LIST, tuple(Syntax(Node.NAME, text=name) for name in names))
    applied = rate.replaced({label(head): Syntax(Node.CALL, (head, arguments, NOTHING), "()")})
    return elab.term(applied, {**scope, **dict(zip(names, values, strict=True))})


def _inverse(elab: Elaborator, head: Syntax, value: Term, scope: Scope) -> Term:
    """The one point at which a function has the value."""
    x = elab.shapes.fresh("x")
    gap = terms.sub(apply(elab, head, [x], scope), value)
    place = make(Op.OPTIMUM, terms.power(gap, terms.TWO), x, terms.TRUE, name="argmin")
    return make(
        Op.CASES,
        place,
        terms.compare("=", apply(elab, head, [place], scope), value),
        name=terms.DOMAIN,
    )


def _of_spectrum(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """λ_max(A), σ_i(A), ρ(A) and κ(A)."""
    head, items = node.args[0], node.arguments()
    name = _SPECTRA.get((stem(head), head.op == Node.SUB))
    if not name or len(items) > 1 or not elab.context.is_free(head) or not elab.has_matrices:
        return None
    matrix = elab.term(items[0], scope)
    if not matrix.shape or ONE in matrix.shape:
        return None
    values = elab.shapes.whole(name, matrix, node.at)
    if not values.shape:
        return values
    last = values.rows if name == "eig" else function("min", *matrix.shape)
    index = {"max": ONE, "min": last}.get(head.text) or elab.scalar(head.args[1], scope, "an index")
    elab.note_index(index, values.rows)
    return entry(values, index)


def has_functions(elab: Elaborator, node: Syntax) -> bool:
    """Whether each operand is a function or its value, as in f * g and x(t) * h(t)."""
    heads = (arg.args[0] if arg.op == Node.CALL else arg.bare() for arg in node.args)
    return all(
        label(head) and (elab.context.is_function(label(head), stem(head)) or label(head) in "fgh")
        for head in heads
    )


def apply(elab: Elaborator, head: Syntax, values: list[Term], scope: Scope) -> Term:
    name, context = label(head), elab.context
    if head.op in (Node.PRIME, Node.UPPER) and name not in context.functions:
        if len(values) != 1:
            raise Unreadable("a prime needs a function of one variable", head.at, r"use \partial")
        order = ONE if head.op == Node.PRIME else elab.scalar(head.args[1], scope, "the order")
        return derivatives.differentiate(
            elab,
            lambda point: apply(elab, head.args[0], [point], scope),
            values[0],
            order,
            head.at,
        )
    if variables := context.partials(head):
        parameters = context.functions[stem(head)].parameters
        inner = {**scope, **dict(zip(parameters, values, strict=False))}
        return elab.term(derivatives.partial(head.args[0], variables), inner)
    rule = context.functions.get(name) or context.functions.get(stem(head))
    if rule is None and name in context.values:
        return symbols.symbol(elab, head, scope)
    if rule is None:
        return _undefined(elab, head, values, scope)
    if len(values) != len(rule.parameters):
        count = len(rule.parameters)
        raise Unreadable(f"`{name}` is defined with {count} argument{'s' * (count > 1)}", head.at)
    bound: dict[str, Term] = {}
    if rule.indices and head.op == Node.SUB:
        bound = dict(zip(rule.indices, symbols.indices_of(elab, head, scope), strict=False))

    def value_at(arguments: list[Term]) -> Term:
        given = dict(zip(rule.parameters, arguments, strict=True))
        own = {symbols.private_name(p) if p in rule.private else p: x for p, x in given.items()}
        value = symbols.defined(elab, name, rule, {**scope, **bound, **own}, head.at)
        domain = [elab.condition(c, {**scope, **bound, **given}) for c in context.domain_of(rule)]
        varies = any(part.op in (Op.BOUND, Op.RANDOM) for part in terms.walk(*arguments))
        if domain and (varies or any(node.op == Node.CASES for node in elab.nodes)):
            return make(
                Op.CASES, value, make(Op.AND, *domain), shape=value.shape, name=terms.DOMAIN
            )
        elab.requirements += domain
        return value

    def value_at_entry(i: Term, j: Term) -> Term:
        if (value := value_at([entry(values[0], i, j)])).shape:
            raise IllShaped(f"`{name}` does not act on each entry", head.at)
        return value

    kind = context.types.get(rule.parameters[0])
    takes_numbers = not (kind and (kind.shape or kind.lengths)) and "{" not in rule.parameters[0]
    is_indexed = any(
        n.op in (Node.SUB, Node.NORM, Node.MARK) and rule.parameters[0] in map(label, n.args[:1])
        for n in rule.body.walk()
    )
    if len(values) == 1 and values[0].shape and takes_numbers and not is_indexed:
        with suppress(IllShaped):  # as wᵀx is not, which then gets the whole vector
            return elab.shapes.build(values[0].shape, value_at_entry)
    return value_at(values)


def by_entry(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """Its value where a vector is wanted, so that σ'(z) is the slopes and not the Jacobian."""
    value = elab.term(node, scope)
    if node.op != Node.CALL or node.args[0].op != Node.PRIME or ONE in (value.rows, value.columns):
        return value
    point = elab.term(node.args[1], scope)
    return elab.shapes.build(
        point.shape, lambda i, j: apply(elab, node.args[0], [entry(point, i, j)], scope)
    )


def _undefined(elab: Elaborator, head: Syntax, values: list[Term], scope: Scope) -> Term:
    name, types = label(head), elab.context.types
    if name in elab.context.transformed and len(values) == 1:
        return transforms.of_unknown(elab, name, values[0], scope)
    if is_bold(name) or (name in elab.context.fields and types.get(name, Type()).shape):
        is_spatial = any(node.op in (Node.CROSS, Node.DOT, Node.NORM) for node in elab.nodes)
        if name not in elab.context.fields and (not is_spatial or any(v.shape for v in values)):
            raise Unreadable(
                f"nothing says what shape the values of `{name}` have", head.at, "define it"
            )
        axes = elab.context.coordinates or "xyz"
        return elab.shapes.matrix(
            [[_unknown(elab, f"{name}_{axis}", values)] for axis in axes], head.at
        )
    is_layer = elab.context.mode.reading is Reading.ENTRYWISE and name not in LOSSES
    if is_layer and len(values) == 1 and values[0].shape:
        return elab.shapes.build(
            values[0].shape, lambda i, j: _unknown(elab, name, [entry(values[0], i, j)])
        )
    if name == r"\psi" and name not in types and len(values) == 1 and elab.has_gamma:
        return function("digamma", values[0])
    if name in ("C", "P") and name not in types and len(values) == 2 and elab.has_counting:
        return function("binomial" if name == "C" else "falling", *values)
    if name not in types and stem(head) not in types:
        if name in BY_LETTER and len(values) == 1 and not elab.random_names() & values[0].free:
            return elab.shapes.build(
                values[0].shape, lambda i, j: term_of(BY_LETTER[name], entry(values[0], i, j))
            )
        if name in ("B", "Beta") and len(values) == 2:
            gammas = [function("gamma", value) for value in (*values, terms.add(*values))]
            return terms.div(terms.mul(*gammas[:2]), gammas[2])
        hint = f"add `given {name}(x) = …`, or `let {name} : function` if any function will do"
        if name not in {
            *elab.context.constrained,
            *elab.context.fields,
            *map(str.lower, elab.context.transformed),
            r"\delta",
        }:
            elab.doubt(f"nothing says what `{name}` is", head.at, hint)
    if head.op == Node.SUB and symbols.is_index(elab, head, scope):
        name, values = stem(head), [*values, *symbols.indices_of(elab, head, scope)]
    return _unknown(elab, name, values)


def _unknown(elab: Elaborator, name: str, values: list[Term]) -> Term:
    elab.variables.setdefault(name + "()", Variable("function"))
    return make(Op.APPLY, *values, name=name + "()")


def implied(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """A function that is written without its arguments, as in dL/dw."""
    name = label(node)
    rule = elab.context.functions.get(name)
    is_implicit = name in elab.dependence and (
        name not in elab.context.usage.bare
        or name not in elab.context.usage.bracketed
        or name in elab.context.types
        or name in elab.context.fields
        or name in elab.context.usage.primed
    )
    if rule is None and not is_implicit:
        return None
    with elab.inside(name, -1, node.at):
        names = rule.parameters if rule else elab.dependence[name]
        values = [elab.term(Syntax(Node.NAME, text=other, at=node.at), scope) for other in names]
    return apply(elab, node, values, scope)


def names_functions(elab: Elaborator, node: Syntax) -> bool:
    """Whether it is made of functions without their arguments, as f ∘ g and (fg)' are."""
    names = {part.text for part in node.walk() if part.op == Node.NAME}
    known = {*elab.context.functions, *elab.dependence}
    return bool(names) and names <= known and not any(part.op == Node.CALL for part in node.walk())


def applied(elab: Elaborator, factors: tuple[Syntax, ...]) -> list[Syntax]:
    """The factors of a product, with the x of `(f + g)(x)` taken as an argument."""
    found: list[Syntax] = []
    for factor in factors:
        is_argument = (factor.op, factor.text) == (Node.BRACKET, "()") and not names_functions(
            elab, factor
        )
        if (
            is_argument
            and found
            and found[-1].op in (Node.BRACKET, Node.PRIME)
            and not label(found[-1])
            and names_functions(elab, found[-1])
        ):
            variable = derivatives.only_variable(elab, found[-1], factor.at, vector=False)
            place = Syntax(Node.CHAIN, (variable, factor.args[0]), "=")
            factor = Syntax(Node.EVALUATE, (found.pop(), place, NOTHING), at=factor.at)
        found.append(factor)
    return found


def standard(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    name, at, shapes = node.text, node.at, elab.shapes
    if name in ("vec", *MATRIX_FUNCTIONS) and len(node.args) == 1:
        matrix = elab.shaped(node.args[0], scope, f"`{name}` before it")
        return shapes.stacked(matrix) if name == "vec" else shapes.whole(name, matrix, at)
    if name in _OF_MATRICES and len(node.args) == 1:
        matrix = elab.shaped(node.args[0], scope, _OF_MATRICES[name])
        if name == "adj":
            return terms.mul(shapes.determinant(matrix, at), terms.inverse(matrix))
        return shapes.trace(matrix, at) if name == "trace" else shapes.determinant(matrix, at)
    if (
        name == "diag"
        and len(node.args) == 1
        and (listed := ranges.listed(elab, node.args[0], scope))
    ):
        return shapes.diagonal(listed, at)
    dotted = ranges.dotted(elab, node.args, scope)
    values = [dotted] if dotted else [elab.term(arg, scope) for arg in node.args]
    if name in ("diag", "softmax", "logsumexp"):
        vector = shapes.matrix([[value] for value in values], at)
        if len(node.args) == 1:
            vector = elab.shaped(node.args[0], scope, "entries")
        if name == "diag":
            return shapes.diagonal(vector, at)
        weights = shapes.entrywise("exp", vector)
        whole = shapes.sum_of_entries(weights)
        return terms.div(weights, whole) if name == "softmax" else function("log", whole)
    record = functions.FUNCTIONS.get(name)
    if record and record.arity in (None, len(values)) and len(values) > 1:
        shape = next((value.shape for value in values if value.shape), ())
        return shapes.build(shape, lambda i, j: function(name, *(entry(v, i, j) for v in values)))
    if name in ("min", "max") and values[0].shape and values[0].columns is ONE:
        index = shapes.fresh()
        return make(Op.EXTREME, entry(values[0], index), index, ONE, values[0].rows, name=name)
    if not record or record.arity != 1 or len(values) > 1:
        raise Unreadable(f"`{name}` cannot take this many arguments", at)
    (value,) = values
    if name == "exp" and value.shape and value.rows is value.columns:
        elab.doubt("`exp` of a matrix has more than one meaning", at, "write `e^A`")
        return shapes.whole("expm", value, at)
    if value.shape and ONE not in value.shape and not record.is_entrywise:
        raise Unreadable(f"`{name}` of a matrix has more than one meaning", at)
    inner = node.args[0]
    if (
        name == "log"
        and inner.op == Node.POW
        and (inner.args[0].op, inner.args[1].text) == (Node.BRACKET, "2")
    ):
        hint = r"write `\log^2(…)` for the square of a logarithm"
        elab.doubt("it is false if the square is inside the logarithm", inner.at, hint)
    return shapes.build(value.shape, lambda i, j: term_of(name, entry(value, i, j)))


def root(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    value = elab.term(node.args[0], scope)
    if len(node.args) == 1:
        return elab.shapes.power(value, HALF, node.at)
    degree = elab.scalar(node.args[1], scope, "the degree of a root")
    return function("root", elab.shapes.scalar(value, node.at, "what is under a root"), degree)


def binomial(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    if node.args[1].op == Node.LIST:
        top, *parts = (
            function("factorial", elab.scalar(n, scope, "a count"))
            for n in (node.args[0], *node.args[1].args)
        )
        return terms.div(top, terms.mul(*parts))
    above, below = (elab.scalar(arg, scope, "each part of a binomial") for arg in node.args)
    return function("binomial", above, below)


def enclosed(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    inside, shapes = node.args[0], elab.shapes
    if node.op == Node.INNER:
        if len(inside.items()) != 2:
            raise Unreadable(
                "cannot read these angle brackets", node.at, r"write \langle u, v \rangle"
            )
        left, right = (elab.shaped(item, scope, "an inner product") for item in inside.items())
        if elab.is_complex(names_in(node)):
            elab.doubt(
                "books differ on which side of ⟨u, v⟩ is conjugated", node.at, "write `v^H u`"
            )
            right = shapes.entrywise("conjugate", right)
        return shapes.inner(left, right, node.at)
    if elab.is_event(inside):
        raise Unreadable("the size of a set is beyond the checker", node.at)
    if (
        node.op == Node.ABS
        and inside.op == Node.MATRIX
        and [len(row.args) for row in inside.args] == [3] * 3
    ):
        axes, *rows = ([elab.term(cell, scope) for cell in row.args] for row in inside.args)
        if all(axis.shape for axis in axes) and not any(c.shape for row in rows for c in row):
            cross = shapes.cross(
                *(shapes.matrix([[cell] for cell in row], node.at) for row in rows)
            )
            return shapes.add(list(map(terms.mul, axes, cross.args)), node.at)
    value = elab.term(inside, scope)
    if (
        derivatives.is_jacobian(inside) and node.op == Node.ABS
    ):  # the factor in a change of variables
        value = shapes.determinant(value, node.at)
    if node.op != Node.ABS or not value.shape or value.name == "eig":
        return shapes.entrywise(node.op.value, value)
    return (
        shapes.norm(value, None, node.at)
        if ONE in value.shape
        else shapes.determinant(value, node.at)
    )
