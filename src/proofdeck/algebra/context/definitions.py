"""Tells the `given` equations that define a name from those that only constrain it."""

from proofdeck.algebra.context.context import (
    CONSTANTS,
    UNIONS,
    Context,
    Definition,
    index_letters,
    parameters,
)
from proofdeck.algebra.context.refinements import tabulated
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import is_capital
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.operators import LOOPS
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tree import (
    LOOP_NODES,
    NOTHING,
    UNIT,
    Node,
    Syntax,
    label,
    names_in,
    stem,
)


def defined_head(context: Context, chain: Chain) -> dict[str, tuple[str, ...]]:
    """The f of `f(x) = …`, which has to be known before anything is parsed."""
    side = chain.sides[0]
    if chain.relations[0].text != "=" or len(side) < 2 or side[-1].text not in ("()", "[]"):
        return {}
    try:
        node = parse(side, lambda name, base: True)
    except Unreadable:
        return {}
    if node.op != Node.CALL or not parameters(node) or node.args[0].op == Node.PRIME:
        return {}
    head = stem(node.args[0])
    if head in vocabulary.STATISTICS:
        given = parameters(node)
        is_known = head != "V" and head != "E" and head != "P"
        if is_known or any(is_capital(p[0]) or context.is_random(p) for p in given):
            return {}
    kind = context.types.get(head)
    is_product = kind and kind.shape and len(parameters(node)) == 1 and side[0] in chain.sides[1]
    return {} if is_product else {label(node.args[0]): parameters(node)}


def can_define(context: Context, side: Syntax) -> bool:
    if side.op == Node.CALL:
        name = label(side.args[0])
        return name in context.heads and name not in context.functions and bool(parameters(side))
    name = side.text if side.op == Node.BAR else label(side)
    if side.op == Node.PRIME and context.is_function(stem(side.args[0]), stem(side.args[0])):
        return False
    is_constant = name in CONSTANTS and name not in context.types and name != "e"
    return bool(name) and name not in context.values and not is_constant


def is_abbreviation(context: Context, side: Syntax, value: Syntax) -> bool:
    """Whether `meaning = side` names a quantity, as `E[X] = \\mu` does."""
    name = label(side)
    kind = context.types.get(name, Type())
    is_plain = not kind.properties and kind.domain in ("real", "positive", "probability")
    is_size = name in context.usage.counters
    is_plain &= name != r"\Omega" or value.op not in UNIONS  # the union of a partition
    has_matrices = any(context.types.get(n, Type()).shape for n in context.reach([value])[0])
    is_plain &= name not in ("I", "O") or name in context.types or not has_matrices
    is_plain &= not _is_common_value(context, side, value, is_last=True)
    is_plain &= tabulated(value) is None  # it may be one row of a table
    is_new = name not in context.constrained and not _uses(context, value, name)
    return can_define(context, side) and side.op != Node.SUB and is_plain and is_new and not is_size


def _is_common_value(context: Context, side: Syntax, body: Syntax, is_last: bool = False) -> bool:
    """Whether it is the μ of `\\mu = E[X_i]` or the c of `x_i^2 = c`: one value for every i."""
    loops = [node.args[1] for node in body.walk() if node.op in LOOP_NODES]
    is_statistic = _is_statistic(body)
    if side.op != Node.NAME or NOTHING in loops or not (is_statistic or is_last):
        return False
    bound = set[str]().union(*map(names_in, loops))
    has_loop = any(token.is_op(*LOOPS) for token in context.formula)
    for node in body.walk():
        free = set(index_letters(node, context.usage.counters)) - bound
        kind = context.types.get(stem(node), Type())
        is_named = any(token.text in free for token in context.formula)
        is_general = (
            kind.lengths if is_statistic else kind.shape and not kind.lengths and not is_named
        )
        if free and stem(node) not in context.laws and (has_loop or is_general):
            return True
    return False


def define(context: Context, line: int, side: Syntax, body: Syntax) -> bool:
    if len(parts := _tuple_items(side)) > 1 and all(can_define(context, part) for part in parts):
        for place, part in enumerate(parts, 1):
            define(context, line, part, Syntax(Node.ITEM, (body,), str(place), body.at))
        return True
    if not can_define(context, side) or _is_common_value(context, side, body):
        return False
    if stem(side) in context.recurrences and names_in(
        side.args[1] if side.op == Node.SUB else side
    ):
        return False
    head = side.args[0] if side.op == Node.CALL else side
    name = head.text if head.op == Node.BAR else label(head)
    indices = index_letters(head, context.usage.counters) if name not in context.types else ()
    kind = context.types.get(stem(head), Type())
    if (
        head.op == Node.SUB
        and len(head.text) == 1
        and UNIT not in (kind.shape or (UNIT,))
        and not kind.lengths
    ):
        kind, indices = Type(), ()  # A_k is no entry of A, but another matrix
    if any(kind.ends_at(index) and index not in names_in(body) for index in indices):
        return False
    if side.op == Node.CALL and _is_one_value(side, body, kind):
        return False
    if indices and (set(indices) & names_in(body) or stem(head) in context.types):
        name = label(head.args[0])
    else:
        indices = ()
    is_member = bool(indices) and (bool(kind.lengths) or not kind.shape)
    # `y_i = 2 x_i` defines all of a declared vector, so that a derivative sees into it.
    is_whole = bool(indices) and len(indices) == len([size for size in kind.shape if size != UNIT])
    is_whole &= set(indices) <= names_in(body) and not (kind.properties or kind.is_random)
    is_whole &= name not in context.values and not _is_statistic(body)
    is_entry = (
        head.op == Node.SUB and not (is_member or is_whole) and bool(kind.lengths or kind.shape)
    )
    if (
        (is_entry and head.text != "0")  # α_0 is a name of its own
        or _uses(context, body, name, side.op == Node.CALL, bool(indices))
        or (indices and name in context.families)
    ):
        return False
    table = (
        context.functions
        if side.op == Node.CALL
        else context.families
        if indices
        else context.values
    )
    table[name] = Definition(body, indices, parameters(side), line)
    return True


def _is_statistic(node: Syntax) -> bool:
    return node.op == Node.CALL and stem(node.args[0]) in vocabulary.STATISTICS


def _is_one_value(call: Syntax, body: Syntax, kind: Type) -> bool:
    """Whether it is `f(a) = 0` or `f(x_0) = y_0`, which do not make f constant."""
    letters = parameters(call)
    are_points = all(name in ("a", "b", "c") or name.endswith(("_0", "^*")) for name in letters)
    is_open = kind.domain == "function" and not names_in(body)
    return (are_points or is_open) and names_in(body).isdisjoint(letters)


def _tuple_items(side: Syntax) -> tuple[Syntax, ...]:
    return side.bare().items()


def _uses(
    context: Context, node: Syntax, name: str, as_function: bool = False, indexed: bool = False
) -> bool:
    """Whether a definition of `name` by `node` would be circular."""
    seen: set[str] = set()
    waiting = [node]
    while waiting:
        current = waiting.pop()
        bound = {n for s in current.walk() if s.op == Node.OPTIMUM for n in names_in(s.args[1])}
        names = names_in(current) - bound - seen
        calls = {label(s.args[0]) for s in current.walk() if s.op == Node.CALL}
        stems = [label(s.args[0]) for s in current.walk() if s.op == Node.SUB]
        is_bare = [label(s) for s in current.walk()].count(name) > stems.count(name)
        is_same_use = name in calls if as_function else name in stems if indexed else is_bare
        if name in names and is_same_use:
            return True
        seen |= names
        for table in (context.values, context.families, context.functions):
            found = (table[other] for other in sorted(names) if other in table)
            waiting += [d.body for d in found if name not in d.parameters]
    return False
