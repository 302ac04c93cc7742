"""Which letters are functions that are written without their arguments, and of what."""

from proofdeck.algebra.context.context import Context
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in

_USUAL_PAIRS = ({"f", "g"}, {"u", "v"})  # of functions


def implied_arguments(context: Context, nodes: list[Syntax]) -> dict[str, tuple[str, ...]]:
    """What each function that is written without its arguments depends on, as y does in dy/dx."""
    found: dict[str, list[str]] = {}
    through: dict[str, set[str]] = {}
    variables = [
        label(n.args[1]) for n in nodes if n.op in (Node.DERIVATIVE, Node.INTEGRAL, Node.LIMIT)
    ]
    functions = {name for name, kind in context.types.items() if kind.domain == "function"}

    def is_open(name: str) -> bool:
        return (
            bool(name)
            and (name in functions or name not in context.types)
            and not context.defines(name)
        )

    for node in nodes:
        if (
            node.op == Node.NAME
            and node.text.startswith((r"\dot{", r"\ddot{"))
            and is_open(name := node.text.partition("{")[2][:-1])
        ):
            found.setdefault(name, []).append("t")
        if node.op == Node.INTEGRAL and "f" in names_in(node.args[0]) and is_open("f"):
            functions.add("f")
        if node.op != Node.DERIVATIVE:
            continue
        body = node.args[0]
        while body.op == Node.DERIVATIVE:
            body = body.args[0]
        name, variable = label(body), label(node.args[1])
        if (
            body.op == Node.NAME
            and is_open(name)
            and variable not in ("", name)
            and node.text != "operator"
        ):
            found.setdefault(name, []).append(variable)
    primed = {
        label(n.args[0]) for n in nodes if n.op == Node.PRIME and label(n) not in context.types
    }
    if variables or any(n.op == Node.PRIME and not label(n) for n in nodes) or primed & functions:
        functions |= {name for name in primed if is_open(name)}
    bodies = [names_in(n.args[0]) for n in nodes if n.op in (Node.PRIME, Node.DERIVATIVE)]
    for pair in _USUAL_PAIRS:  # in (fg)′ = fg′, f is no constant
        if any(pair <= names for names in bodies) and not pair.isdisjoint({*functions, *found}):
            functions |= set(filter(is_open, pair))
    plain = [v for v in variables if v and v not in functions and v not in found]
    for node in nodes:
        if node.op == Node.CALL and label(node.args[0]) not in found:
            arguments = [label(item) for item in node.args[1].items()]
            if all(arguments) and is_open(label(node.args[0])):
                found[label(node.args[0])] = arguments
    for name in sorted(functions - set(found)):
        found[name] = [v for v in plain or ["x"] if v != name]
    for name in context.values:  # so that a loss depends on W only through a layer y = Wx
        if any(name in own for own in found.values()):
            through[name] = context.reach([context.values[name].body])[0]
    # In dy/dx = dy/du du/dx, y depends on x only through u.
    direct = {
        name: [
            v
            for v in own
            if not any(v in found.get(other, through.get(other, ())) for other in own if other != v)
        ]
        for name, own in found.items()
    }
    return {name: tuple(dict.fromkeys(own)) for name, own in direct.items()} | context.fields
