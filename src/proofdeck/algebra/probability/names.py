"""Tells the calls that probability gives a meaning from those that a card may be defining."""

from proofdeck.algebra.context.context import Context, parameters
from proofdeck.algebra.context.densities import DENSITY_LETTERS, capital_of, variables_in_subscript
from proofdeck.algebra.context.laws import as_density
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.probability.information import (
    DIVERGENCES,
    ENTROPIES,
    INFORMATIONS,
    fisher_parameter,
    names_law,
)
from proofdeck.algebra.probability.statistics import SUMMARIES
from proofdeck.algebra.syntax.tokens import Tok
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_OF_A_LAW = ("f", "F", "M", "G", "Q")


def is_new_quantity(context: Context, call: Syntax) -> bool:
    head, arguments = call.args[0], parameters(call)
    name, base = label(head), stem(head)
    if name in DIVERGENCES and call.args[2] != NOTHING:
        is_averaged = any(STATISTICS.get(token.text) == "E" for token in context.formula)
        if is_averaged and set(arguments) <= set("pqPQ"):
            return False
        return not all(_is_distribution(context, argument) for argument in arguments)
    if name in ENTROPIES and all(names_law(context, item) for item in call.arguments()):
        return False
    if as_density(context, call) or (name in INFORMATIONS and fisher_parameter(context, call)):
        return False
    if base in ("p", "P") and not variables_in_subscript(context, head):
        return not _is_about_chance(context, call)
    owners = [n for side in variables_in_subscript(context, head) or () for n in side]
    owners = owners or [Syntax(Node.NAME, text=n) for a in arguments for n in (a, capital_of(a))]
    variables = set(filter(context.is_random, context.reach(owners)[0]))
    has_law = bool(variables) and variables <= set(context.laws)
    if base in STATISTICS:
        return base == "V" and not variables
    if name == r"\rho":
        return len(variables) != 2
    if base in SUMMARIES:
        return not has_law and (SUMMARIES[base] != "Skew" or not variables)
    if base in _OF_A_LAW or (base == "p" and head.op == Node.SUB):
        if not variables:
            return not (base == name == "M" and len(context.laws) == 1)
        is_plain = head.op == Node.NAME and base in "GQ"
        return is_plain or not (has_law or (base != "Q" and _relates(context, call, variables)))
    if base == "h":
        return not (variables & set(arguments) and (has_law or _relates(context, call, variables)))
    return not (base in ("p", *ENTROPIES, *INFORMATIONS) and variables)


def _is_about_chance(context: Context, call: Syntax) -> bool:
    """Whether p(…) holds an event, a random variable, or a value of one."""
    names, nodes = context.reach(call.args[1].items())
    kinds = (context.types.get(n, Type()) for name in names for n in (name, capital_of(name)))
    is_set = r"\Omega" in names or any(node.op == Node.EMPTYSET for node in nodes)
    is_other = not parameters(call) and (
        call.args[2] == NOTHING and call.args[1].op != Node.CHAIN and call.args[1].op != Node.LIST
    )
    return is_set or is_other or any(kind.is_random or kind.domain == "event" for kind in kinds)


def _relates(context: Context, call: Syntax, variables: set[str]) -> bool:
    """Whether the formula ties it to other notation of chance, and is no case of independence."""
    words = [token.text for token in context.formula]
    heads = (*DENSITY_LETTERS, *STATISTICS, "F", "M", "h")
    if sum(word in heads for word in words) < 2:
        return False
    is_joint = len(call.arguments()) > 1 or call.args[1].op == Node.ADD
    has_work = any(t.kind == Tok.FRAC or t.text in (r"\int", r"\sum", "/") for t in context.formula)
    has_statistic = any(word in STATISTICS for word in words)
    return not is_joint or has_work or has_statistic or bool(variables & context.declared)


def _is_distribution(context: Context, name: str) -> bool:
    kind = context.types.get(name, Type())
    is_listed = name in context.values or name in context.families
    return (
        is_listed
        or bool(kind.shape or kind.lengths)
        or names_law(context, Syntax(Node.NAME, text=name))
    )
