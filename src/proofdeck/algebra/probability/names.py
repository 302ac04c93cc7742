"""Tells the calls that probability gives a meaning from those that a card may be defining."""

from proofdeck.algebra.context.context import Context, parameters
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.probability.information import DIVERGENCES, names_law
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, stem


def is_new_quantity(context: Context, call: Syntax) -> bool:
    head, arguments = call.args[0], parameters(call)
    name, base = label(head), stem(head)
    if name in DIVERGENCES and call.args[2] is not NOTHING:
        return not all(_is_distribution(context, argument) for argument in arguments)
    if name == "H" and all(names_law(context, item) for item in call.arguments()):
        return False
    is_about_chance = any(context.is_random(n) or context.is_random(n.upper()) for n in arguments)
    if base in vocabulary.STATISTICS:
        return base == "V" and not is_about_chance
    if base in NAMES and len(base) > 1 and len(arguments) > 1:
        return False
    if base in ("f", "F", "M"):
        return not context.laws or not (is_about_chance or head.op == Node.SUB)
    return not (base in ("p", "H", "I") and is_about_chance)


def _is_distribution(context: Context, name: str) -> bool:
    kind = context.types.get(name, Type())
    is_listed = name in context.values or name in context.families
    return (
        is_listed
        or bool(kind.shape or kind.lengths)
        or names_law(context, Syntax(Node.NAME, text=name))
    )
