"""Tells the left side of a definition from that of a claim."""

import re

from proofdeck.algebra.context.context import (
    CONSTANTS,
    SPECIAL_FUNCTIONS,
    Context,
    parameters,
    transform_of,
)
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import bold_forms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library.relations import DEFINITENESS
from proofdeck.algebra.probability.names import is_new_quantity
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import Tokens
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in, stem

_FONT = re.compile(r"\\math[a-z]+|\\vec|[{}]|(?<=\\)var")


def subject_of(tokens: Tokens) -> Syntax | None:
    """The side as it reads if every symbol before a bracket is a function."""
    try:
        return parse(tokens, lambda name, base: base not in vocabulary.FUNCTIONS)
    except Unreadable:
        return None


def is_lone_name(context: Context, tokens: Tokens) -> bool:
    """Whether it is a name, such as x or f(x), unknown to the checker and to every `given`."""
    node = subject_of(tokens)
    return node is not None and all(_is_new(context, item) for item in node.bare().items())


def _is_new(context: Context, node: Syntax) -> bool:
    if node.op == Node.CALL:
        return label(node.args[0]) not in context.supposed and _is_new_function(context, node)
    if context.partials(node):
        return False
    if node.op == Node.BAR:
        return node.text not in context.values and not _has_known_bar(context, names_in(node))
    if stem(node) in context.supposed or label(node) in context.supposed:
        return False
    if node.op == Node.UPPER and label(node) not in context.values:
        return _is_new(context, node.args[0])
    name, base = label(node), stem(node)
    if (
        not name
        or _is_known(context, name)
        or (name not in context.types and _is_known(context, base, node))
    ):
        return False
    if node.op == Node.MARK:
        is_matrix = bool(context.types.get(label(node.args[0]), Type()).shape)
        is_operation = (
            (is_matrix and node.text in ("+", r"\dagger"))
            or node.text in (r"\top", r"\circ")
            or _has_known_bar(context, {label(node.args[0])})
        )
        return not is_operation or name in context.types
    if node.op == Node.PRIME:
        return _is_new(context, node.args[0]) and not context.is_function(label(node.args[0]), "")
    accent, _, rest = base.partition("{")
    if accent == r"\bar" and name not in context.types:
        return not _has_known_bar(context, {rest[:-1]})
    return accent not in (r"\dot", r"\ddot") or not context.defines(rest[:-1])


def _is_known(context: Context, name: str, scripted: Syntax | None = None) -> bool:
    if scripted is not None and scripted.op == Node.SUB:
        owners = (name, name.upper(), *bold_forms(name), *bold_forms(name.upper()))
        is_entry = any(
            o in context.values and (o in context.types or o != name)
            for o in owners
            if o in context.types or "{" in o
        )
        is_identity = name in (r"\mathbf{I}", r"\mathbb{I}")
        return name in context.families or name in context.recurrences or is_entry or is_identity
    kind = context.types.get(name)
    if kind and kind.domain == "imaginary unit":
        return True
    is_constant = name in CONSTANTS and not kind
    return is_constant or context.defines(name) or name in context.constrained


def _has_known_bar(context: Context, names: set[str]) -> bool:
    """Whether a bar or star over these means a conjugate or a complement."""
    domains = {context.types[name].domain for name in names if name in context.types}
    return bool(domains & {"complex", "imaginary unit", "event"})


def _is_new_function(context: Context, call: Syntax) -> bool:
    head, arguments = call.args[0], parameters(call)
    if stem(head) in ("p", "P") and context.is_free(head):
        return is_new_quantity(context, call)
    name, base = label(head), stem(head)
    if (
        not name
        or head.op in (Node.PRIME, Node.UPPER)
        or transform_of(context, call)
        or name in context.transformed
        or (
            head.op == Node.SUB
            and base in (r"\lambda", r"\sigma")
            and any(context.types.get(a, Type()).shape for a in arguments)
        )
        or (
            name in (r"\rho", r"\kappa")
            and all(context.types.get(a, Type()).shape for a in arguments)
        )
        or name.startswith((r"\dot{", r"\ddot{"))
        or call.text == "{}"
        or not arguments
        or CONSTANTS.intersection(arguments) - set(context.types)
    ):
        return False
    if any(context.defines(other) or other in context.constrained for other in (name, base)):
        return False
    if kind := context.types.get(name):
        return kind.domain == "function" or not kind.shape
    return base not in SPECIAL_FUNCTIONS and is_new_quantity(context, call)


def follows_from_givens(context: Context, name: Syntax, relation: str, right: Syntax) -> bool:
    """Whether a lone name is the subject of a conclusion, as x is in "y = 2x, so x = y/2"."""
    if relation in DEFINITENESS:
        return any(label(name) in names_in(premise.condition) for premise in context.premises)
    if name.op == Node.SUB and name.text in ("1,2", r"\pm"):
        return stem(name) in context.constrained
    reached, nodes = context.reach([right])
    is_bound = any(node.op == Node.OPTIMUM for node in nodes)
    subject = label(name.args[0] if name.op == Node.CALL else name)
    return relation == "=" and subject in reached - names_in(right) and not is_bound


def near_miss(context: Context, name: str) -> str:
    """The defined name that an undeclared Greek or accented one differs from only in font."""

    def skeleton(text: str) -> str:
        return _FONT.sub("", text)

    if name in context.types or not skeleton(name).startswith("\\"):
        return ""
    return next((other for other in context.values if skeleton(other) == skeleton(name)), "")
