"""Tells the `given` equations that define a name from those that only constrain it."""

from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.setting import (
    CONSTANTS,
    UNIONS,
    Definition,
    Setting,
    index_letters,
    parameters,
)
from proofdeck.algebra.meaning.usage import is_capital
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.operators import LOOPS
from proofdeck.algebra.reading.parser import parse
from proofdeck.algebra.reading.statements import Chain
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, names_in, stem


def defined_head(setting: Setting, chain: Chain) -> str:
    """The f of `f(x) = …`, which has to be known before anything is parsed."""
    side = chain.sides[0]
    if chain.relations[0].text != "=" or len(side) < 2 or side[-1].text != "()":
        return ""
    try:
        node = parse(side, lambda name, base: True)
    except Unreadable:
        return ""
    if node.op != "call" or not parameters(node) or node.args[0].op == "prime":
        return ""
    head = stem(node.args[0])
    if head in words.STATISTICS:
        given = parameters(node)
        is_known = head != "V" and head != "E" and head != "P"
        if is_known or any(is_capital(p[0]) or setting.is_random(p) for p in given):
            return ""
    kind = setting.kinds.get(head)
    is_product = kind and kind.shape and len(parameters(node)) == 1 and side[0] in chain.sides[1]
    return "" if is_product else label(node.args[0])


def can_define(setting: Setting, side: Syntax) -> bool:
    if side.op == "call":
        name = label(side.args[0])
        return name in setting.heads and name not in setting.functions and bool(parameters(side))
    name = side.text if side.op == "bar" else label(side)
    if side.op == "prime" and setting.is_function(stem(side.args[0]), stem(side.args[0])):
        return False
    is_constant = name in CONSTANTS and name not in setting.kinds and name != "e"
    return bool(name) and name not in setting.values and not is_constant


def is_abbreviation(setting: Setting, side: Syntax, meaning: Syntax) -> bool:
    """Whether `meaning = side` names a quantity, as `E[X] = \\mu` does."""
    name = label(side)
    kind = setting.kinds.get(name, Kind())
    is_plain = not kind.properties and kind.domain in ("real", "positive", "probability")
    is_size = name in setting.usage.counters
    is_plain &= name != r"\Omega" or meaning.op not in UNIONS  # the union of a partition
    has_matrices = any(setting.kinds.get(n, Kind()).shape for n in setting.reach([meaning])[0])
    is_plain &= name not in ("I", "O") or name in setting.kinds or not has_matrices
    is_plain &= not _is_common_value(setting, side, meaning, is_last=True)
    is_new = name not in setting.constrained and not _uses(setting, meaning, name)
    return can_define(setting, side) and side.op != "sub" and is_plain and is_new and not is_size


def _is_common_value(setting: Setting, side: Syntax, body: Syntax, is_last: bool = False) -> bool:
    """Whether it is the μ of `\\mu = E[X_i]` or the c of `x_i^2 = c`: one value for every i."""
    loops = [node.args[1] for node in body.walk() if "\\" + node.op in LOOPS]
    is_statistic = body.op == "call" and stem(body.args[0]) in words.STATISTICS
    if side.op != "name" or NOTHING in loops or not (is_statistic or is_last):
        return False
    bound = set[str]().union(*map(names_in, loops))
    has_loop = any(token.is_op(*LOOPS) for token in setting.formula)
    for node in body.walk():
        free = set(index_letters(node, setting.usage.counters)) - bound
        kind = setting.kinds.get(stem(node), Kind())
        is_named = any(token.text in free for token in setting.formula)
        is_general = (
            kind.lengths if is_statistic else kind.shape and not kind.lengths and not is_named
        )
        if free and stem(node) not in setting.laws and (has_loop or is_general):
            return True
    return False


def define(setting: Setting, line: int, side: Syntax, body: Syntax) -> bool:
    if len(parts := _tuple_items(side)) > 1 and all(can_define(setting, part) for part in parts):
        for place, part in enumerate(parts, 1):
            define(setting, line, part, Syntax("item", (body,), str(place), body.at))
        return True
    if not can_define(setting, side) or _is_common_value(setting, side, body):
        return False
    head = side.args[0] if side.op == "call" else side
    name = head.text if head.op == "bar" else label(head)
    indices = index_letters(head, setting.usage.counters) if name not in setting.kinds else ()
    kind = setting.kinds.get(stem(head), Kind())
    if any(kind.ends_at(index) and index not in names_in(body) for index in indices):
        return False
    if side.op == "call" and _is_one_value(side, body, kind):
        return False
    if indices and (set(indices) & names_in(body) or stem(head) in setting.kinds):
        name = label(head.args[0])
    else:
        indices = ()
    is_member = bool(indices) and (bool(kind.lengths) or not kind.shape)
    is_entry = head.op == "sub" and not is_member and bool(kind.lengths or kind.shape)
    if (
        is_entry
        or _uses(setting, body, name, side.op == "call", bool(indices))
        or (indices and name in setting.families)
    ):
        return False
    table = (
        setting.functions if side.op == "call" else setting.families if indices else setting.values
    )
    table[name] = Definition(body, indices, parameters(side), line)
    return True


def _is_one_value(call: Syntax, body: Syntax, kind: Kind) -> bool:
    """Whether it is `f(a) = 0` or `f(x_0) = y_0`, which do not make f constant."""
    letters = parameters(call)
    are_points = all(name in ("a", "b", "c") or name.endswith(("_0", "^*")) for name in letters)
    is_open = kind.domain == "function" and not names_in(body)
    return (are_points or is_open) and names_in(body).isdisjoint(letters)


def _tuple_items(side: Syntax) -> tuple[Syntax, ...]:
    return side.bare().items()


def _uses(
    setting: Setting, node: Syntax, name: str, as_function: bool = False, indexed: bool = False
) -> bool:
    """Whether a definition of `name` by `node` would be circular."""
    seen: set[str] = set()
    waiting = [node]
    while waiting:
        current = waiting.pop()
        bound = {n for s in current.walk() if s.op == "optimum" for n in names_in(s.args[1])}
        names = names_in(current) - bound - seen
        calls = {label(s.args[0]) for s in current.walk() if s.op == "call"}
        stems = [label(s.args[0]) for s in current.walk() if s.op == "sub"]
        is_bare = [label(s) for s in current.walk()].count(name) > stems.count(name)
        is_same_use = name in calls if as_function else name in stems if indexed else is_bare
        if name in names and is_same_use:
            return True
        seen |= names
        for table in (setting.values, setting.families, setting.functions):
            found = (table[other] for other in sorted(names) if other in table)
            waiting += [d.body for d in found if name not in d.parameters]
    return False
