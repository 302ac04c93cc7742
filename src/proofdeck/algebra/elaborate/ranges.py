"""Sums, products and optima: operators whose variable runs over a range."""

from collections.abc import Sequence

from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Variable
from proofdeck.algebra.core.terms import ONE, TRUE, Op, Term, compare, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.syntax.ellipsis import ELLIPSIS_INDEX, dotted_list
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in

_RANGES = {"symmetric", "positive definite"}  # the kinds of matrix that an optimum can run over


def accumulated(elab: Elaborator, node: Syntax, scope: Scope, op: str = "") -> Term:
    """A sum or product, or with `op`, the least or greatest term."""
    body, lower, upper = node.args
    if (
        lower is NOTHING
        and not _unbound_letters(elab, body, scope)
        and any(n.text in ("eig", "svd") for n in body.walk())
    ):
        values, index = elab.term(body, scope), elab.shapes.fresh()
        return make(Op(node.op.value), terms.entry(values, index), index, ONE, values.rows)
    names, bounds, filters = _range(elab, node, scope)
    indices = {name: elab.shapes.fresh(name) for name in names}
    inner = {**scope, **indices}
    result = elab.term(body, inner)
    if filters:
        test = make(Op.AND, *(elab.condition(part, inner) for part in filters))
        neutral = terms.zeros(result.shape) if node.op == Node.SUM else ONE
        if op:
            raise Unreadable("cannot read this range", lower.at, "give its first and last value")
        result = make(Op.CASES, result, test, neutral, TRUE, shape=result.shape)
    if node.op == Node.PROD and result.shape:
        raise Unreadable("a product of matrices over an index is beyond the checker", node.at)
    for name, index in reversed(indices.items()):
        earlier = {**{other: indices[other] for other in names[: names.index(name)]}, **scope}
        first, last = (_end(elab, bounds.get((name, end)), earlier) for end in (0, 1))
        if upper is not NOTHING:
            last = elab.scalar(upper, scope, "a limit")
        if (
            first is None
            and last is None
            and index.name not in elab.ranges
            and not _is_subscript(index, result)
        ):
            result = make(Op.OUTCOMES, result, index, name=op or node.op.value, shape=result.shape)
            continue
        if last is None:
            last = elab.ranges.get(index.name) or (
                terms.INFINITY if first is not None else elab.size(symbols.UNSTATED_LENGTH)
            )
        first = ONE if first is None else first
        kind = Op.EXTREME if op else Op(node.op.value)
        result = make(kind, result, index, first, last, name=op, shape=result.shape)
    return result


def joined(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """A union happens if some of its events do, and an intersection if none fails to."""
    event, *limits = node.args
    counted = event if node.op == Node.BIGCUP else Syntax(Node.NOT, (event,))
    one = Syntax(Node.CASES, (UNIT, counted, Syntax(Node.NUMBER, text="0"), NOTHING))
    count = accumulated(elab, Syntax(Node.SUM, (one, *limits), at=node.at), scope)
    some = compare(">", count, terms.ZERO)
    return some if node.op == Node.BIGCUP else make(Op.NOT, some)


def listed(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """The vector of a general entry, as in diag(p_i (1 − p_i))."""
    letters = _unbound_letters(elab, node, scope)
    if len(letters) != 1:
        return None
    index = elab.shapes.fresh(letters[0])
    body = elab.term(node, {**scope, letters[0]: index})
    length = elab.ranges.get(index.name)
    if body.shape or length is None or index.name not in body.free:
        return None
    return make(Op.BUILD, body, index, elab.shapes.fresh(), shape=(length, ONE))


def dotted(elab: Elaborator, items: Sequence[Syntax], scope: Scope) -> Term | None:
    """The vector of `x_1, …, x_n`."""
    if (found := dotted_list(items)) is None:
        return None
    index = elab.shapes.fresh()
    body = elab.term(found[0], {**scope, ELLIPSIS_INDEX: index})
    shape = (elab.size(found[1]), ONE)
    return None if body.shape else make(Op.BUILD, body, index, elab.shapes.fresh(), shape=shape)


def _is_subscript(index: Term, body: Term) -> bool:
    return any(
        part.op in (Op.VAR, Op.RANDOM, Op.DELTA) and index in part.args for part in terms.walk(body)
    )


# One end of an index's range: the expression, and what is added to it.
_End = tuple[Syntax, int]


def _end(elab: Elaborator, end: _End | None, scope: Scope) -> Term | None:
    if end is None:
        return None
    return terms.add(elab.scalar(end[0], scope, "a limit"), terms.number(end[1]))


def _range(
    elab: Elaborator, node: Syntax, scope: Scope
) -> tuple[list[str], dict[tuple[str, int], _End], list[Syntax]]:
    """The indices, their first (0) and last (1) values, and any further conditions on them."""
    body, lower, _ = node.args
    if lower is NOTHING:
        return _unbound_letters(elab, body, scope, node.at), {}, []
    names: list[str] = []
    bounds: dict[tuple[str, int], _End] = {}
    filters: list[Syntax] = []
    for item in lower.items():
        if item.op != Node.CHAIN:
            names += map(label, item.args if item.op == Node.MUL else (item,))
            continue
        sides, signs = list(item.args), item.text.split()
        if signs == ["="] and label(sides[0]) not in names:
            names.append(label(sides[0]))
            bounds |= {(name, 0): (sides[1], 0) for name in names if (name, 0) not in bounds}
        elif signs == [r"\in"] and sides[1].text == "{}":
            values = sides[1].args[0].items()
            names.append(label(sides[0]))
            bounds[names[-1], 0] = (values[0], 0)
            if values[-1].op != Node.DOTS:
                bounds[names[-1], 1] = (values[-1], 0)
            if not any(value.op == Node.DOTS for value in values):
                filters.append(item)
        elif signs == [r"\in"] and sides[1].text == r"\mathbb{N}":
            names.append(label(sides[0]))
            bounds[names[-1], 0] = (UNIT, 0)
        elif signs == [r"\in"] and sides[1].op == Node.NAME:
            if sides[1].text.startswith(r"\mathbb"):
                raise Unreadable("cannot read this range", item.at, "give its first and last value")
            names.append(label(sides[0]))
        elif len(sides) > 2 and set(signs) <= {"<", r"\le"}:
            for place in range(1, len(sides) - 1):
                names.append(label(sides[place]))
                bounds[names[-1], 0] = (sides[place - 1], int(signs[place - 1] == "<"))
                bounds[names[-1], 1] = (sides[-1], -int(signs[-1] == "<"))
        elif not names and signs[0] in (">", r"\ge") and sides[1].op == Node.NUMBER:
            names.append(label(sides[0]))
            bounds[names[-1], 0] = (sides[1], int(signs[0] == ">"))
        else:
            if not names:
                names.append(label(sides[0]))
                other = label(sides[1])
                if other in _unbound_letters(elab, body, scope) and other not in _outside(
                    elab, node
                ):
                    names.append(other)
            filters.append(item)
    if not names or not all(names):
        raise Unreadable("cannot tell what the index is", lower.at, r"write `\sum_{i=1}^{n}`")
    return names, bounds, filters


def _outside(elab: Elaborator, node: Syntax) -> set[str]:
    """The names that occur outside a sum, other than as the index of another."""
    inside = {id(part) for other in elab.nodes if other.op == node.op for part in other.walk()}
    return {label(part) for part in elab.nodes if id(part) not in inside}


def _unbound_letters(elab: Elaborator, body: Syntax, scope: Scope, at: int = -1) -> list[str]:
    scripts = (part.args[1] for part in body.walk() if part.op in (Node.SUB, Node.UPPER))
    letters = set().union(*map(names_in, scripts)) & elab.context.usage.counters - set(scope)
    if at >= 0 and len(letters) != 1:
        raise Unreadable("cannot tell what the index is", at, r"write `\sum_{i=1}^{n}`")
    return sorted(letters)


def optimum(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    body, over, upper = node.args
    sense = {"sup": "max", "inf": "min"}.get(node.text, node.text)
    unknowns, conditions = _unknowns(over)
    names = [label(u.args[0] if u.op == Node.POW else u) for u in unknowns]
    subscripts = set().union(*(names_in(n.args[1]) for n in body.walk() if n.op == Node.SUB))
    if upper is not NOTHING or names[0] in subscripts:
        if sense.startswith("arg"):
            raise Unreadable("the best of several indices is beyond the checker", node.at)
        return accumulated(elab, node, scope, sense)
    types = [elab.context.types.get(name) for name in names]
    for name, kind in zip(names, types, strict=True):
        if kind is None and is_bold(name):
            symbols.symbol(elab, Syntax(Node.NAME, text=name, at=over.at), {})
        if kind and (
            kind.domain in (*INTEGER_DOMAINS, "complex")
            or kind.properties - _RANGES
            or kind.choices
        ):
            message = (
                f"an optimum over `{name}`, whose values are not a range, is beyond the checker"
            )
            raise Unreadable(message, over.at)
    variables = [symbols.variable_of(elab, kind or Type()) for kind in types]
    shapes = [(v.lengths[0], ONE) if v.lengths and v.lengths[0] else v.shape for v in variables]
    if len(names) > 1 and any(shapes):
        raise Unreadable("an optimum over several vectors is beyond the checker", over.at)
    whole = elab.shapes.fresh(
        names[0], shapes[0] if len(names) == 1 else (terms.number(len(names)), ONE)
    )
    parts = (
        [whole]
        if len(names) == 1
        else [terms.entry(whole, terms.number(n + 1)) for n in range(len(names))]
    )
    inner, domain = dict(scope), []
    for name, unknown, part, variable in zip(names, unknowns, parts, variables, strict=True):
        is_square = unknown.op == Node.POW
        inner[name] = terms.power(part, terms.HALF) if is_square else part
        if variable.properties:
            inner[name] = square = terms.mul(terms.HALF, terms.add(part, terms.transpose(part)))
            domain += [compare(r"\succ", square, terms.zeros(square.shape))] * (
                "positive definite" in variable.properties
            )
        kind_of_part = "positive" if is_square else variable.domain
        domain += within(part, kind_of_part)
        if part is whole:
            elab.variables[whole.name] = Variable(kind_of_part, whole.shape)
    conditions += [
        premise.condition
        for premise in elab.context.premises
        if any(label(side) in names for side in premise.condition.args)
        and premise.condition.text != "="
    ]
    stated = (elab.condition(condition, inner) for condition in conditions)
    domain += [condition for condition in stated if condition is not TRUE]
    if any(part.op == Op.WHOLE for part in terms.walk(*domain)):
        raise Unreadable("an optimum over whole numbers is beyond the checker", over.at)
    if node.text in ("sup", "inf"):
        domain = [terms.rewrite(condition, _closed) for condition in domain]
    value = elab.scalar(body, inner, "what is optimised")
    shape = whole.shape if sense.startswith("arg") else ()
    return make(Op.OPTIMUM, value, whole, make(Op.AND, *domain), name=sense, shape=shape)


def _closed(part: Term) -> Term:
    sign = {"<": r"\le", ">": r"\ge"}.get(part.name)
    return compare(sign, *part.args) if sign else part


def within(term: Term, domain: str) -> list[Term]:
    """The conditions that a kind of number puts on a value."""
    zero = terms.zeros(term.shape)
    lower = {
        "nonnegative": r"\ge",
        "count": r"\ge",
        "positive": ">",
        "probability": ">",
        "natural": ">",
    }
    found = [compare(lower[domain], term, zero)] if domain in lower else []
    if domain == "probability" and not term.shape:
        found.append(compare("<", term, ONE))
    if domain in INTEGER_DOMAINS and not term.shape:
        found.append(make(Op.WHOLE, term))
    return found


def _unknowns(over: Syntax) -> tuple[list[Syntax], list[Syntax]]:
    unknowns: list[Syntax] = []
    conditions: list[Syntax] = []
    for item in over.bare().items():
        if item.op != Node.CHAIN:
            unknowns.append(item)
            continue
        conditions.append(item)
        subject = item.args[len(item.args) == 3]
        if label(subject) and subject not in unknowns and (not unknowns or item.text != "="):
            unknowns.append(subject)
        elif not unknowns:
            unknowns += [node for node in subject.walk() if node.op == Node.NAME][:1]
    for unknown in unknowns or [over]:
        is_square = unknown.op == Node.POW and unknown.args[1].text == "2"
        if not label(unknown.args[0] if is_square else unknown):
            raise Unreadable("cannot tell what varies", unknown.at, "put a symbol in the subscript")
    return unknowns, conditions
