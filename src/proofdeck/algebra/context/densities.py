"""Reads the notation of densities: their letters, their subscripts, and premises about them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from proofdeck.algebra.context.context import Context, Definition, Independence, Premise, parameters
from proofdeck.algebra.context.laws import as_density
from proofdeck.algebra.context.refinements import tabulated
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.syntax.tokens import Tok, Tokens, walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

# The letters of densities and masses, each with the distribution that it speaks of.
DENSITY_LETTERS = {word: "p" for word, name in STATISTICS.items() if name == "P"}
DENSITY_LETTERS |= {"p": "p", "f": "p", r"\pi": "p", "q": "q", "Q": "q"}
_BAR = re.compile(r"\||\\mid")
_LETTER = re.compile(r"^((?:\\(?:mathbf|vec)\{)?\\?)([a-z])")

Signature = tuple[frozenset[str], frozenset[str]]  # the names before and after the bar


def is_density_call(node: Syntax) -> bool:
    return node.op == Node.CALL and stem(node.args[0]) in DENSITY_LETTERS


def capital_of(name: str) -> str:
    """The X of x, and the Θ of θ."""
    return _LETTER.sub(lambda match: match[1] + match[2].upper(), name)


def variables_in_subscript(
    context: Context, head: Syntax
) -> tuple[list[Syntax], list[Syntax]] | None:
    """The X and the Y of f_{X|Y}, if they are random."""
    if head.op != Node.SUB:
        return None
    before, after = list(head.args[1].items()), []
    if len(sides := _BAR.split(head.text)) == 2:
        before, after = ([Syntax(Node.NAME, text=n) for n in side.split(",")] for side in sides)
    is_random = (any(map(context.is_random, context.reach([node])[0])) for node in before + after)
    return (before, after) if all(is_random) else None


def is_open(context: Context, head: Syntax) -> bool:
    """Whether it keeps its usual meaning. F_X does so even where a line defines F."""
    is_own = not context.defines(label(head)) and label(head) not in context.types
    return context.is_free(head) or (is_own and variables_in_subscript(context, head) is not None)


def _key(item: Syntax) -> str:
    """The name of an argument. That of σ² is σ, and `y = 1` is a name as a whole."""
    if item.op == Node.CHAIN and label(item.args[0]):
        return item.text.join(label(side) or side.text or repr(side.op) for side in item.args)
    return label(item.args[0] if item.op == Node.POW and item.args[1].op == Node.NUMBER else item)


def signature(call: Syntax) -> Signature:
    inside, given = (frozenset(() if p == NOTHING else map(_key, p.items())) for p in call.args[1:])
    return inside, given


def _variables(context: Context, call: Syntax) -> Signature | None:
    """Those of p(x, y | z), P(X = x) or f_X(x), if it speaks of all their values."""

    def variable(item: Syntax) -> str:
        if item.op == Node.CHAIN:
            name, value = label(item.args[0]), label(item.args[-1])
            return name if item.text == "=" and name != value and capital_of(value) == name else ""
        name = label(item)
        if context.is_random(capital_of(name)) or call.args[0].op == Node.SUB:
            return capital_of(name)
        is_event = context.types.get(name, Type()).domain == "event" or name.isupper()
        return (
            name if context.is_random(name) or not (is_event or stem(call.args[0]) == "f") else ""
        )

    head = call.args[0] if call.op == Node.CALL else NOTHING
    if DENSITY_LETTERS.get(stem(head)) != "p" and (stem(head), head.op) != ("F", Node.SUB):
        return None
    inside, given = (
        frozenset(() if p == NOTHING else map(variable, p.items())) for p in call.args[1:]
    )
    return None if "" in inside | given else (inside, given)


def factorisation(context: Context, left: Syntax, right: Syntax) -> Independence | None:
    """What `p(x, y | z) = p(x | z) p(y | z)` or `p(x | y) = p(x)` says."""
    factors = right.args if right.op in (Node.MUL, Node.DOT) else (right,)
    whole, *parts = (_variables(context, call) for call in (left, *factors))
    found = [part for part in parts if part]
    if not whole or len(found) < len(parts):
        return None
    groups, given = [inside for inside, _ in found], found[0][1]
    if len(found) == 1 and groups[0] == whole[0] and given < whole[1]:
        groups.append(whole[1] - given)
    elif (
        len(found) == 1
        or {own for _, own in found} != {whole[1]}
        or sorted(name for group in groups for name in group) != sorted(whole[0])
    ):
        return None
    return Independence(tuple(tuple(sorted(group)) for group in groups), tuple(sorted(given)))


def _arguments_of(context: Context, head: str) -> Iterator[Tokens]:
    rows = [tuple(context.formula), *(side for _, chain in context.givens for side in chain.sides)]
    tokens = [token for row in rows for token in walk(row)]
    for row in (*rows[1:], *(part for token in tokens for part in token.parts), rows[0]):
        yield from ((a, b) for a, b in pairwise(row) if a.text == head and b.text == "()")


def _is_overloaded(context: Context, head: str) -> bool:
    """Whether one letter is used for the densities of several variables, as in Bayes' rule."""
    found = set()
    for tokens in _arguments_of(context, head):
        with suppress(Unreadable):
            if (call := context.parse(tokens)).op == Node.CALL:
                found.add(signature(call))
    given = frozenset[str]().union(*(own for _, own in found))
    return any(inside & given - {""} for inside, _ in found)


def define_density(context: Context, line: int, left: Syntax, right: Syntax) -> bool:
    """Takes `p(x | θ) = …` as one row of a table, where p(θ) is another."""
    head = label(left.args[0]) if is_density_call(left) else ""
    if head not in ("p", "P", "f") or "" in frozenset[str]().union(*signature(left)):
        return False
    kinds = (context.types.get(name, Type()) for side in signature(left) for name in side)
    capitals = [name for name in signature(left)[0] if name[0].isupper()]
    is_event = any(head == "P" or not name.isalpha() for name in capitals)
    is_event |= head in context.functions and context.functions[head].body.op != Node.TABLE
    is_event |= head == "f" and left.args[2] == NOTHING and not parameters(left)
    equations = [item for item in left.arguments() if item.op == Node.CHAIN]
    is_random = any(context.is_random(label(item.args[0])) for item in equations)
    is_own = not is_random if equations else _is_overloaded(context, head) or not parameters(left)
    if is_event or any(kind.domain == "event" for kind in kinds) or not is_own:
        return False
    rows = context.functions[head].body.args if head in context.functions else ()
    row = Syntax(Node.CHAIN, (left, right), "=")
    context.functions[head] = Definition(Syntax(Node.TABLE, (*rows, row)), (), (), line)
    return True


def laws_by_formula(context: Context) -> None:
    """Makes a law of `f_X(x) = …`, `F_X(x) = …`, `P(X = k) = …` or `p(x) = N(x | m, v)`."""

    def state(name: str, body: Syntax, point: str, line: int, role: str) -> bool:
        if name in context.laws or any(map(context.is_random, context.reach([body])[0] - {point})):
            return False
        if name in context.reach([body])[0] - {point} or context.types.get(name, Type()).shape:
            return False
        variable = Syntax(Node.NAME, text=point)
        own = [
            p
            for p in context.premises
            if p.condition.text != "="
            and (
                name in names_in(p.condition) or (p.line == line and point in names_in(p.condition))
            )
        ]
        own = [p for p in own if any(label(side) in (name, point) for side in p.condition.args)]
        tests = Syntax(Node.AND, tuple(p.condition.replaced({name: variable}) for p in own))
        is_named = (found := as_density(context, body)) and label(found[0]) == point
        law = body if is_named else Syntax(Node.EVALUATE, (body, variable, tests), role)
        context.premises = [
            p for p in context.premises if name not in names_in(p.condition) or p not in own
        ]
        context.laws[name] = Premise(law, line)
        context.types[name] = context.types.get(name, Type())._replace(is_random=True)
        return True

    for head, rule in context.functions.items():
        letter, _, owner = head.partition("_")
        if letter in ("f", "p", "F") and len(rule.parameters) == 1 and not rule.indices:
            name, role = owner or capital_of(rule.parameters[0]), {"p": "mass", "F": "cumulative"}
            is_named = letter != "F" and as_density(context, rule.body) and context.is_random(name)
            if (owner and name == capital_of(rule.parameters[0])) or is_named:
                kind = (
                    role.get(letter, "")
                    if context.types.get(name, Type()).domain == "real" or letter == "F"
                    else ""
                )
                state(name, rule.body, rule.parameters[0], rule.line, kind)
    for premise in list(context.premises):
        row = tabulated(premise.condition.args[0]) if premise.condition.text == "=" else None
        point, body = label(row[1]) if row else "", premise.condition.args[-1]
        is_general = point in {*"kxnij"} & names_in(body)
        if row and is_general and state(row[0], body, point, premise.line, "mass"):
            context.premises.remove(premise)


def note_densities(context: Context) -> None:
    """The q of E_q or KL(q ‖ p) stands alone there, but is still a function."""
    usage, tokens = context.usage, context.formula
    scripts = [script for name in STATISTICS for script in usage.subscripts.get(name, ())]
    groups = [t.parts[0] for t in tokens if t.kind == Tok.GROUP]
    scripts += [g for g in groups if any(t.text in (r"\|", "||", r"\parallel") for t in g)]
    scripts += [g for g in groups if len(g) == 1 and g[0].text == "q"]
    letters = {token.text for script in scripts for token in script} & {*"pqPQ"}
    usage.bare -= letters & usage.applied
    for name in sorted(usage.applied_labels - usage.bare_labels):  # F_X is no derivative of F
        letter, _, script = name.partition("_")
        if letter in ("f", "F", "p", "M") and context.is_random(script.lstrip("{")[:1]):
            context.heads.setdefault(name, ())
