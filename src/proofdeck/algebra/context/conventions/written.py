"""What the conventions look at, and the words and lines that they share."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from proofdeck.algebra.context.context import (
    CONSTANTS,
    Context,
)
from proofdeck.algebra.context.refinements import NUMBER_SETS
from proofdeck.algebra.context.usage import (
    is_bold,
    is_word,
)
from proofdeck.algebra.core.assumptions import Guards
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.syntax.statements import statements
from proofdeck.algebra.syntax.tokens import Tokens
from proofdeck.algebra.syntax.tree import (
    LOOP_NODES,
    NOTHING,
    Node,
    Syntax,
    label,
    names_in,
    stem,
)

EITHER = Guards.PROOF | Guards.REFUTATION


LENIENT = Guards.LENIENT_REFUTATION


class Written(NamedTuple):
    """The formula, with the definitions and premises that it uses."""

    context: Context
    nodes: list[Syntax]
    letters: list[str]  # the free ones that no `let` line declares


def survey(context: Context, formula: Tokens) -> Written:
    sides = []
    with suppress(Unreadable):
        for side in (side for found in statements(formula) for side in found.chain.sides):
            with suppress(Unreadable):  # the step that needs it will say why
                sides.append(context.parse(side))
    names, nodes = context.reach(sides)
    about_laws = {*context.laws, *"fFpMI", *(rf"\bar{{{name}}}" for name in context.laws)}
    stated = [law.condition for law in context.laws.values() if names & about_laws or not formula]
    stated += [
        p.condition for p in context.premises if names & names_in(p.condition) or not formula
    ]
    nodes += context.reach(stated)[1] if stated else []
    return Written(context, nodes, _free_letters(context, nodes))


def _free_letters(context: Context, nodes: list[Syntax]) -> list[str]:
    """A subscript is part of a name, unless it is an index."""
    hidden: set[int] = set()
    bound = {
        p
        for rule in context.functions.values()
        for p in rule.parameters
        if p not in {t.text for t in context.formula}
    }
    found = []
    for node in nodes:
        if node.op in (*LOOP_NODES, Node.OPTIMUM):
            bound |= {
                label(item.args[0] if item.op == Node.CHAIN else item)
                for item in node.args[1].items()
            }
        elif node.op == Node.LIMIT or (node.op == Node.INTEGRAL and node.args[2] is not NOTHING):
            bound.add(label(node.args[1]))
        elif node.op == Node.CALL:
            hidden |= set(map(id, node.args[0].walk()))
        elif node.op == Node.POW and label(node.args[1]) == "T" and context.usage.transposes_only:
            hidden.add(id(node.args[1]))
        elif node.op == Node.SUB and not names_in(node.args[1]) & context.usage.counters:
            found += [label(node)] * (id(node) not in hidden and stem(node) not in context.declared)
            hidden |= set(map(id, node.walk() if label(node) else node.args[1].walk()))
        elif node.op == Node.NAME and id(node) not in hidden:
            found.append(node.text)
    return [
        name
        for name in dict.fromkeys(found)
        if name and name not in {*bound, *context.declared, *CONSTANTS, *NUMBER_SETS}
        if not (
            context.defines(name)
            or context.is_random(name)
            or is_bold(name)
            or (is_word(name) and "_" not in name)
        )
    ]


def are(names: Iterable[str], one: str, many: str) -> str:
    *others, last = (f"${name}$" for name in names)
    return f"{', '.join(others)} and {last} are {many}" if others else f"{last} is {one}"


def let(names: Iterable[str], kind: str) -> tuple[Line, ...]:
    listed = ", ".join(names)
    return (Line("let", f"{listed} : {kind}"),) if listed else ()
