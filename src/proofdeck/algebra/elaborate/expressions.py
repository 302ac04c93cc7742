"""Turns syntax into typed terms, filling in definitions and checking shapes on the way."""

from proofdeck.algebra.context.context import transform_of
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import is_word
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, Op, Term, make
from proofdeck.algebra.elaborate import (
    calculus,
    calls,
    derivatives,
    fields,
    ranges,
    symbols,
    transforms,
)
from proofdeck.algebra.elaborate.elaborator import PLUS_OR_MINUS, Elaborator, Scope, unreadable
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem


def expression(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    at, shapes = node.at, elab.shapes
    if node.op == Node.DERIVATIVE and node.args[1] is NOTHING and elab.context.coordinates:
        return fields.gradient(elab, node, scope)
    if transform_of(elab.context, node):
        return transforms.transformed(elab, node, scope)
    if node.op in _DELEGATED:
        return _DELEGATED[node.op](elab, node, scope)
    match node.op:
        case Node.NUMBER:
            return terms.number(node.text)
        case Node.INFTY:
            return terms.INFINITY
        case Node.ADD:
            return shapes.add([elab.term(arg, scope) for arg in node.args], at)
        case Node.NEG:
            return terms.neg(elab.term(node.args[0], scope))
        case Node.PM | Node.MP:
            elab.variables[PLUS_OR_MINUS] = Variable(choices=(ONE, terms.MINUS_ONE))
            signed = terms.mul(make(Op.VAR, name=PLUS_OR_MINUS), elab.term(node.args[0], scope))
            return signed if node.op == Node.PM else terms.neg(signed)
        case Node.MUL:
            for word in (arg for arg in node.args[:-1] if _is_prose(elab, arg)):
                hint = r"part the statements with `\quad`, or declare the word"
                raise Unreadable(f"cannot read “{word.text}” here", word.at, hint)
            if sum(arg.op == Node.DIFFERENTIAL for arg in node.args) > 1:
                elab.doubt(
                    "a product of differentials may be an element of area", at, "write the Jacobian"
                )
            return shapes.product(
                [elab.term(arg, scope) for arg in calls.applied(elab, node.args)], at
            )
        case Node.DIV:
            above, below = (elab.term(arg, scope) for arg in node.args)
            return shapes.quotient(above, below, node.args[1].at)
        case Node.HADAMARD if calls.names_functions(elab, node) and label(node.args[0]):
            return elab.apply(node.args[0], [elab.term(node.args[1], scope)], scope)
        case Node.HADAMARD:
            return _binary(elab, node, *(calls.by_entry(elab, arg, scope) for arg in node.args))
        case Node.KRONECKER:
            left, right = (elab.shaped(arg, scope, "a Kronecker product") for arg in node.args)
            return shapes.kronecker(left, right, at)
        case Node.DOT if node.text == "*" and calls.has_functions(elab, node):
            return transforms.convolution(elab, node, scope)
        case Node.DOT | Node.CROSS | Node.MOD:
            return _binary(elab, node, *(elab.term(arg, scope) for arg in node.args))
        case Node.BRACKET | Node.LIST:
            return _bracket(elab, node, scope)
        case Node.ITEM:
            return terms.entry(elab.term(node.args[0], scope), terms.number(int(node.text)))
        case Node.SUB if node.args[0].op == Node.NORM:
            return _norm(elab, node.args[0], node, scope)
        case Node.SUB if variables := elab.context.partials(node):
            return elab.term(derivatives.partial(node.args[0], variables), scope)
        case Node.SUB:
            return symbols.subscripted(elab, node, scope)
        case Node.NORM:
            return _norm(elab, node, None, scope)
        case Node.POW | Node.MARK | Node.BAR:
            return _raised(elab, node, scope)
        case Node.MATRIX:
            cells = [cell for row in node.args for cell in row.args]
            if len(node.args) in (1, len(cells)) and (line := ranges.dotted(elab, cells, scope)):
                return line if node.args[1:] else terms.transpose(line)
            rows = [[elab.term(cell, scope) for cell in row.args] for row in node.args]
            return shapes.matrix(rows, at)
        case Node.CASES:
            values = [elab.term(value, scope) for value in node.args[::2]]
            values = shapes.alike(values, at, "one case is {}, and another {}")
            tests = [elab.condition(test, scope) for test in node.args[1::2]]
            pairs = (part for pair in zip(values, tests, strict=True) for part in pair)
            return make(Op.CASES, *pairs, shape=values[0].shape)
    raise unreadable(node)


def _is_prose(elab: Elaborator, node: Syntax) -> bool:
    is_known = elab.context.defines(node.text) or node.text in elab.context.types
    return node.op == Node.NAME and is_word(node.text) and not node.text.isupper() and not is_known


def _binary(elab: Elaborator, node: Syntax, left: Term, right: Term) -> Term:
    are_vectors = bool(left.shape and right.shape) and left.columns is right.columns is ONE
    if node.op == Node.MOD:
        return terms.function(
            "mod", *(elab.shapes.scalar(t, node.at, "this") for t in (left, right))
        )
    if node.op == Node.HADAMARD and not (left.shape and right.shape):
        raise Unreadable("cannot read this product", node.at, "write f(g(x)) for a composition")
    if node.op == Node.HADAMARD:
        return elab.shapes.hadamard(left, right, node.at)
    if are_vectors and node.op == Node.DOT:
        return elab.shapes.inner(left, right, node.at)
    if are_vectors and elab.shapes.same(left.rows, _THREE) and elab.shapes.same(right.rows, _THREE):
        return elab.shapes.cross(left, right)
    return elab.shapes.product([left, right], node.at)


def _bracket(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    inside = node.args[0] if node.op == Node.BRACKET else node
    if node.text in ("[]", "{}") and inside.op == Node.NAME and not _is_operand(elab, node):
        message = f"`{node.text}` round one letter may be its whole or its fractional part"
        elab.unread.append(
            Unreadable(message, node.at, r"write `\lfloor x \rfloor`, or drop the brackets")
        )
    if node.text == "[]" and inside.op == Node.CHAIN:
        return terms.indicator(elab.condition(inside, scope))
    if node.op == Node.LIST or (inside.op == Node.LIST and node.text not in ("()", "[]")):
        raise Unreadable("cannot read a list or a set here", node.at, "state one value")
    if inside.op == Node.LIST and (vector := ranges.dotted(elab, inside.args, scope)):
        return vector
    if inside.op == Node.LIST:
        return elab.shapes.matrix([[elab.term(arg, scope)] for arg in inside.args], node.at)
    if node.text not in ("()", "[]", "{}", "..") and "." not in node.text:
        raise Unreadable(f"the brackets `{node.text}` do not match", node.at, "make them a pair")
    return elab.term(inside, scope)


def _is_operand(elab: Elaborator, bracket: Syntax) -> bool:
    operators = (
        Node.DERIVATIVE,
        Node.SUB,
        Node.LIMIT,
        Node.INTEGRAL,
        Node.SUM,
        Node.POW,
        Node.MARK,
    )
    return any(node.op in operators and node.args[0] == bracket for node in elab.nodes)


def _norm(elab: Elaborator, norm: Syntax, scripted: Syntax | None, scope: Scope) -> Term:
    inside = elab.shaped(norm.args[0], scope, "a norm")
    if scripted is None and inside.shape and ONE not in inside.shape:
        hint = r"write `\|A\|_F` or `\|A\|_2`"
        elab.doubt("it is false for the Frobenius norm, but names no norm", norm.at, hint)
    is_frobenius = elab.context.mode.reading is Reading.FROBENIUS
    is_entrywise = ONE in inside.shape or scripted is None or scripted.text == "F"
    if is_entrywise and elab.is_complex(names_in(norm)):
        inside = elab.shapes.entrywise("abs", inside)
    if scripted and scripted.text in _NORMS:
        return elab.shapes.whole(_NORMS[scripted.text], inside, norm.at)
    if scripted is None or scripted.text in ("F", "Fro", *("2" * is_frobenius)):
        return elab.shapes.norm(inside, None, norm.at)
    order = elab.term(scripted.args[1], scope)
    if order.shape:
        square = elab.shapes.product([terms.transpose(inside), order, inside], norm.at)
        return terms.power(square, terms.HALF)
    return elab.shapes.norm(inside, order, norm.at)


def _raised(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    base, name = node.args[0], label(node) or node.text
    if node.op != Node.POW and (name in scope or name in elab.context.types):
        return symbols.symbol(elab, node, scope)
    if node.op != Node.POW and name in elab.context.values:
        return symbols.symbol(elab, node, scope)
    if node.op == Node.POW and base.op == Node.SUB and base.args[0].op == Node.MATRIX:
        raise unreadable(node)
    mark = "*" if node.op == Node.BAR else node.text
    if node.op == Node.POW and label(node.args[1]) == "T" and "T" not in scope:
        is_number = "T" in elab.context.types or not elab.context.usage.transposes_only
        if any(part.shape for part in terms.walk(elab.term(base, scope))) or not (
            is_number or label(base) == "e" or base.op == Node.NUMBER
        ):
            mark = r"\top"
    if (
        node.op == Node.POW
        and base.op == Node.SUB
        and stem(base) in ("C", "P")
        and base.text == "n"
        and elab.has_counting
        and elab.context.is_free(base)
        and label(node.args[1])
    ):
        counts = (elab.scalar(arg, scope, "a count") for arg in (base.args[1], node.args[1]))
        return terms.function("binomial" if stem(base) == "C" else "falling", *counts)
    if (value := _of_matrix(elab, node, scope)) is not None:
        return value
    if mark == r"\top":
        is_row = base.op == Node.BRACKET and base.args[0].op == Node.LIST
        term = elab.shaped(base, scope, "a transpose") if not is_row else elab.term(base, scope)
        return term if is_row else terms.transpose(term)
    if node.op == Node.POW:
        exponent = elab.term(node.args[1], scope)
        value = elab.term(base, scope)
        if base.op in (Node.FUNCTION, Node.CALL) and ONE in value.shape and not exponent.shape:
            return elab.shapes.entry_powers(value, exponent)  # as in tanh²(z)
        return elab.shapes.power(value, exponent, node.at)
    if mark == r"\circ":
        return terms.mul(elab.scalar(base, scope, "an angle"), _DEGREE)
    if mark == "*" and elab.is_complex(names_in(base)):
        return terms.function("conjugate", elab.scalar(base, scope, "this"))
    if node.op == Node.BAR or label(node):
        elab.doubt(f"nothing says what `{name}` is", node.at, f"add `given {name} = …`")
        return symbols.symbol(elab, node, scope)
    raise Unreadable(f"cannot read the superscript `{mark}`", node.at)


def _of_matrix(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """A⁺, A†, Aᴴ and A*."""
    mark = label(node.args[1]) if node.op == Node.POW else node.text
    if (
        mark not in ("+", r"\dagger", "H", "*")
        or not elab.has_matrices
        or "H" in {*scope, *elab.context.types} & {mark}
    ):
        return None
    value = elab.term(node.args[0], scope)
    is_complex = elab.is_complex(names_in(node.args[0]))
    if not value.shape or (mark == "*" and not is_complex and label(node)):
        return None
    is_adjoint = is_complex or elab.context.mode.reading is Reading.ADJOINT
    if mark == "+" or (mark == r"\dagger" and not is_adjoint):
        return elab.shapes.whole("pinv", value, node.at)
    if mark == "*":
        elab.doubt("`*` may be the conjugate or the conjugate transpose", node.at, "write `^H`")
    return terms.transpose(elab.shapes.entrywise("conjugate", value) if is_complex else value)


def _name(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    context, name = elab.context, node.text
    accent, _, rest = name.partition("{")
    if rest and not (name in scope or name in context.types or context.defines(name)):
        inner = Syntax(Node.NAME, text=rest[:-1], at=node.at)
        if accent == r"\bar" and elab.is_complex({inner.text}):
            return terms.function("conjugate", elab.scalar(inner, scope, "this"))
        if accent == r"\bar" and (lengths := context.types.get(inner.text, Type()).lengths):
            length = elab.size(lengths[0])
            whole = elab.shapes.total(length, lambda n: symbols.member(elab, inner, (n,), scope))
            return terms.div(whole, length)
        if accent in (r"\dot", r"\ddot"):
            order = Syntax(Node.NUMBER, text=str(accent.count("d")))
            time = Syntax(Node.NAME, text="t")
            return elab.term(Syntax(Node.DERIVATIVE, (inner, time, order), at=node.at), scope)
    return symbols.symbol(elab, node, scope)


_NORMS = {"*": "nuclear norm", "nuc": "nuclear norm", "tr": "nuclear norm", "op": "spectral norm"}
_THREE = terms.number(3)
_DEGREE = terms.div(terms.PI, terms.number(180))


_DELEGATED = {
    Node.NAME: _name,
    Node.CALL: calls.call,
    Node.FUNCTION: calls.standard,
    Node.ROOT: calls.root,
    Node.BINOM: calls.binomial,
    Node.ABS: calls.enclosed,
    Node.FLOOR: calls.enclosed,
    Node.CEILING: calls.enclosed,
    Node.INNER: calls.enclosed,
    Node.PRIME: derivatives.primed,
    Node.UPPER: derivatives.upper_index,
    Node.DERIVATIVE: derivatives.derivative,
    Node.INTEGRAL: calculus.integral,
    Node.CONTOUR: calculus.contour,
    Node.DIVERGENCE: fields.divergence_or_curl,
    Node.CURL: fields.divergence_or_curl,
    Node.DIFFERENTIAL: fields.differential,
    Node.EVALUATE: calculus.evaluated,
    Node.LIMIT: calculus.limit,
    Node.SUM: ranges.accumulated,
    Node.PROD: ranges.accumulated,
    Node.OPTIMUM: ranges.optimum,
}
