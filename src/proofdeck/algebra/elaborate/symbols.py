"""Finds what a name stands for: a bound variable, a definition, a constant or a free variable."""

from dataclasses import replace

from proofdeck.algebra.context.context import LEVI_CIVITA, Definition
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import bold_forms, is_bold, is_word
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import IllShaped, Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import ONE, Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in, with_script

UNSTATED_LENGTH = Syntax(Node.NAME, text=HIDDEN + "length")
# What a premise's domain and a guessed one come to together.
_MEETS = {("real", domain): domain for domain in ("natural", "count", "integer", "positive")} | {
    ("nonnegative", "count"): "count",
    ("nonnegative", "natural"): "count",
    ("positive", "count"): "natural",
    ("positive", "natural"): "natural",
}
_MAX_MEMBERS = 60
_TABULATED = 25  # members of a recurrence, for an index that is no plain number
_IDENTITIES = (r"\mathbf{I}", r"\mathbb{I}")


def symbol(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """A name as a whole, with whatever subscript or mark is part of it."""
    name, context = label(node) or node.text, elab.context
    if isinstance(bound := scope.get(name), Term):
        return bound
    if name in context.values:
        return defined(elab, name, context.values[name], scope, node.at)
    kind = context.types.get(name) or context.type_of(node)
    if kind and kind.shape and not kind.lengths and name in context.families:
        shape = tuple(map(elab.size, kind.shape))
        return elab.shapes.build(
            shape,
            lambda *place: member(
                elab,
                node,
                tuple(i for i, size in zip(place, shape, strict=True) if size is not ONE),
                scope,
            ),
        )
    if (kind is None or kind.domain == "function" or name in context.fields) and (
        implied := elab.implied(node, scope)
    ) is not None:
        return implied
    if kind is None and (constant := _constant(elab, name)) is not None:
        return constant
    if (kind and kind.lengths and not kind.shape) or (not kind and name in context.families):
        if elab.has_matrices or any(_takes_vector(elab, part, name) for part in elab.nodes):
            return _as_vector(elab, node, scope)
        elab.doubt(f"`{name}` is a sequence, but has no index here", node.at, "add the index")
        return free(elab, name + " ", Type(), ())
    if kind and kind.lengths:
        raise IllShaped(f"`{name}` is a sequence, and needs an index", node.at)
    if kind is None and is_bold(name):
        hint = f"declare it, as in `let {name} : vector(n)` or `let {name} : matrix(m, n)`"
        raise Unreadable(
            f"`{name}` is written as a vector or matrix, but has no size", node.at, hint
        )
    if kind is None and is_word(name) and " " in name:
        elab.doubt(f"cannot read the words “{name}”", node.at, "state a condition with `given`")
    elif kind is None and (is_word(name) or name.startswith(r"\bar{")):
        elab.doubt(f"nothing says what `{name}` is", node.at, f"add `given {name} = …`")
    return free(elab, name, kind, ())


def free(elab: Elaborator, name: str, kind: Type | None, indices: tuple[Term, ...]) -> Term:
    if kind and kind.domain == "imaginary unit":
        return terms.IMAGINARY
    if kind and kind.domain == "event" and indices and not _is_family(elab, name, kind):
        if any(index.op not in (Op.NUMBER, Op.VAR) or index.args for index in indices):
            hint = f"add `let {name} : sequence(n) of event`, and say with `given` how they overlap"
            raise Unreadable(f"nothing says how many events `{name}` has", 0, hint)
        name = f"{name}_{','.join(index.name for index in indices)}"
        return free(elab, name, Type("event"), ())
    if name not in elab.variables:
        elab.variables[name] = _as_guessed(elab, name, variable_of(elab, kind, len(indices)))
    variable = elab.variables[name]
    if len(indices) != len(variable.lengths):
        if kind is None:
            elab.doubt(
                f"`{name}` is used both with and without an index",
                0,
                f"add `let {name} : vector(n)`",
            )
        return free(elab, name + " " * (1 + len(indices)), kind and Type(kind.domain), indices)
    for index, length in zip(indices, variable.lengths, strict=True):
        elab.note_index(index, length)
    is_random = kind is not None and (kind.is_random or kind.domain == "event")
    return make(Op.RANDOM if is_random else Op.VAR, *indices, name=name, shape=variable.shape)


def _as_guessed(elab: Elaborator, name: str, variable: Variable) -> Variable:
    context = elab.context
    if variable.lengths == (None,) and (end := context.lengths.get(name)):
        return variable._replace(lengths=(elab.size(UNSTATED_LENGTH if end is NOTHING else end),))
    if (domain := context.domains.get(name)) and not variable.lengths and not variable.shape:
        return variable._replace(domain=_MEETS.get((variable.domain, domain), variable.domain))
    return variable


def _is_family(elab: Elaborator, name: str, kind: Type) -> bool:
    """Whether events have to be taken together. B_1 and B_2 alone are each an event of its own."""
    context = elab.context
    return len(kind.lengths) == 1 and (context.usage.is_indexed(name) or name in context.disjoint)


def variable_of(elab: Elaborator, kind: Type | None, indices: int = 0) -> Variable:
    if kind is None:
        return Variable(lengths=(None,) * indices)
    shape = tuple(map(elab.size, kind.shape))
    return Variable(
        kind.domain,
        () if shape == (ONE, ONE) else shape,
        kind.properties,
        tuple(None if n.op == Node.INFTY else elab.size(n) for n in kind.lengths)
        or (None,) * indices,
        tuple(elab.term(choice, {}) for choice in kind.choices),
        declared=True,
    )


def defined(elab: Elaborator, name: str, rule: Definition, scope: Scope, at: int) -> Term:
    """The body of a definition. It sees the caller's variables, so that ∂L/∂w reaches into L."""
    with elab.inside(name, rule.line, at):
        value = elab.term(_with_private_names(rule), scope)
        kind = elab.context.types.get(name)
        if kind and kind.shape and not rule.parameters and not (rule.indices and not kind.lengths):
            declared = make(Op.VAR, name=name, shape=tuple(map(elab.size, kind.shape)))
            complaint = f"`{name}` is declared as {{}}, but defined as {{}}"
            complaint = complaint.replace(name, name.replace("{", "{{").replace("}", "}}"), 1)
            value = elab.shapes.alike([declared, value], rule.body.at, complaint)[1]
    return value


def private_name(parameter: str) -> str:
    return HIDDEN + parameter


def _with_private_names(rule: Definition) -> Syntax:
    names = {name: Syntax(Node.NAME, text=private_name(name)) for name in rule.private}
    return rule.body.replaced(names) if names else rule.body


def _constant(elab: Elaborator, name: str) -> Term | None:
    shapes = elab.shapes
    if name in _IDENTITIES or (name == "I" and elab.has_matrices):
        return shapes.identity(shapes.unknown())
    if name == r"\mathbf{0}" or (name == "O" and elab.has_matrices):
        return terms.zeros((shapes.unknown(), ONE))
    if name in (r"\mathbf{1}", r"\mathbb{1}"):
        return shapes.build((shapes.unknown(), ONE), lambda i, j: ONE)
    return {"e": terms.E, r"\pi": terms.PI}.get(name)


def _takes_vector(elab: Elaborator, node: Syntax, name: str) -> bool:
    """Whether a node shows that the bare name of a sequence means all of it, not some number."""
    if node.op == Node.CALL and (rule := elab.context.functions.get(label(node.args[0]))):
        return any(
            n.op == Node.SUB and label(n.args[0]) in rule.parameters for n in rule.body.walk()
        )
    is_operator = node.op in (
        Node.NORM,
        Node.INNER,
        Node.DOT,
        Node.MARK,
        Node.CALL,
        Node.DERIVATIVE,
        Node.OPTIMUM,
    )
    is_operator |= node.text in ("softmax", "logsumexp", "diag", "max", "min")
    return (
        is_operator or (node.op == Node.POW and label(node.args[1]) == "T")
    ) and name in names_in(node)


def _as_vector(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    index = elab.shapes.fresh()
    body = member(elab, node, (index,), scope)
    if body.shape or (length := elab.ranges.get(index.name)) is None:
        raise Unreadable(f"`{label(node)}` needs an index here", node.at)
    return make(Op.BUILD, body, index, elab.shapes.fresh(), shape=(length, ONE))


def subscripted(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """x_i as a member of a sequence, an entry of a matrix, or else a name of its own."""
    base, name, context = node.args[0], label(node), elab.context
    if name and (name in scope or name in context.values or name in context.types):
        return symbol(elab, node, scope)
    letter = label(base)
    if base.op == Node.NUMBER and base.text in ("0", "1") and elab.has_matrices:
        node = replace(
            node, args=(Syntax(Node.NAME, text=rf"\mathbf{{{base.text}}}"), node.args[1])
        )
        letter = label(node.args[0])
    if (component := _component(elab, node, scope)) is not None:
        return component
    if (
        letter in (*_IDENTITIES, "I", r"\mathbf{1}", r"\mathbb{1}", r"\mathbf{0}")
        and letter not in context.types
    ):
        sized = _sized_constant(elab, node, scope)
        if sized is not None:
            return sized
    if (
        letter
        and not is_index(elab, node, scope)
        and not (letter in context.recurrences and node.text.isdigit())
    ):
        return symbol(elab, node, scope)
    return member(elab, base, indices_of(elab, node, scope), scope)


def _component(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """The F_x or F_1 of a vector field, and the u_{xx} of a scalar one."""
    context, letter = elab.context, label(node.args[0])
    forms = (letter, *bold_forms(letter)) if letter else ()
    whole = next(
        (n for n in forms if n in context.fields or (context.coordinates and n in context.values)),
        "",
    )
    axes = dict(zip("xyz123", (1, 2, 3) * 2, strict=True))
    if not whole or not set(node.text) <= set(axes):
        return None
    value = elab.term(Syntax(Node.NAME, text=whole), scope)
    if value.shape:
        return terms.entry(value, terms.number(axes[node.text])) if node.text in axes else None
    for axis in node.text:
        node = Syntax(
            Node.DERIVATIVE,
            (
                node if node.op == Node.DERIVATIVE else node.args[0],
                Syntax(Node.NAME, text=axis),
                UNIT,
            ),
        )
    return elab.term(node, scope) if node.args[1].text in "xyz" else None


def _sized_constant(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    letter, script = label(node.args[0]), node.args[1]
    if script.op in (Node.CHAIN, Node.BRACKET) or elab.is_event(script):
        return terms.indicator(elab.condition(script, scope))
    if script.op in (Node.MUL, Node.LIST) or (letter == "I" and not elab.has_matrices):
        return None
    size = elab.size(script.args[0] if script.op == Node.CROSS else script)
    if letter.endswith("{1}"):
        return elab.shapes.build((size, ONE), lambda i, j: ONE)
    return terms.zeros((size, ONE)) if letter == r"\mathbf{0}" else elab.shapes.identity(size)


def is_index(elab: Elaborator, node: Syntax, scope: Scope) -> bool:
    letter, script, context = label(node.args[0]), node.args[1], elab.context
    letters = names_in(script)
    if script is NOTHING or any(map(is_word, letters)) or node.text in ("min", "max"):
        return False
    kind, bound = context.types.get(letter, Type()), scope.get(letter)
    has_entries = bool(kind.shape) or (isinstance(bound, Term) and bool(bound.shape))
    counts = all(name in context.usage.counters or name in scope for name in letters)
    if kind.lengths or letter in context.families or letter + "_" in scope:
        return counts or len(letters) == 1
    if context.spells_out(letter, letter) and not isinstance(bound, Term):
        return counts and (bool(letters) or context.usage.is_indexed(letter))
    if not letters and (node.text == "0" or (is_bold(letter) and kind.shape)):
        return context.usage.is_indexed(letter) and not has_entries
    if has_entries or (letter in context.values and is_bold(letter)):
        return counts or all(len(name) == 1 and name.islower() for name in letters)
    if not letters:
        wholes = {context.matrix_of(letter, count) for count in (1, len(node.text))}
        is_entry = letter not in context.types and bool(wholes & elab.mentioned)
        return is_entry or context.usage.is_indexed(letter)
    return counts


def indices_of(elab: Elaborator, node: Syntax, scope: Scope) -> tuple[Term, ...]:
    script, letter, context = node.args[1], label(node.args[0]), elab.context
    items = script.items()
    if script.op == Node.MUL and all(item.op in (Node.NAME, Node.NUMBER) for item in script.args):
        is_multiple = script.args[0].op == Node.NUMBER and letter not in context.types
        items = items if is_multiple and not context.matrix_of(letter, 2) else script.args
    elif script.op == Node.NUMBER and len(script.text) == 2:
        is_sequence = context.types.get(letter, Type()).lengths
        if not is_sequence and (elab.has_matrices or not letter or letter == r"\delta"):
            items = tuple(Syntax(Node.NUMBER, text=digit) for digit in script.text)
    return tuple(elab.scalar(item, scope, "an index") for item in items)


def member(elab: Elaborator, base: Syntax, indices: tuple[Term, ...], scope: Scope) -> Term:
    letter, context = label(base), elab.context
    if callable(family := scope.get(letter + "_")):
        return family(indices)
    bound, kind = scope.get(letter), context.types.get(letter)
    if isinstance(bound, Term) and bound.shape:
        return _entry(elab, bound, indices, base.at)
    if (first := context.first_member(letter)) is not None:
        if indices[0].op == Op.NUMBER:
            return _recurring(elab, base, indices[0], scope)
        places = map(terms.number, range(first, first + _TABULATED))
        table = elab.shapes.matrix(
            [[_recurring(elab, base, place, scope)] for place in places], base.at
        )
        if table.op == Op.MATRIX:
            return make(Op.ENTRY, table, terms.add(indices[0], terms.number(1 - first)), ONE)
    if letter in LEVI_CIVITA and len(indices) == 3 and not kind:
        for index in indices:
            elab.note_index(index, terms.number(3))
        i, j, k = indices
        return terms.mul(terms.HALF, terms.sub(i, j), terms.sub(j, k), terms.sub(k, i))
    rule = context.families.get(letter)
    if rule and len(rule.indices) == len(indices):
        for index, size in zip(indices, (kind.lengths or kind.shape) if kind else (), strict=False):
            elab.note_index(index, elab.size(size))
        inner = {**scope, **dict(zip(rule.indices, indices, strict=True))}
        return defined(elab, letter, rule, inner, base.at)
    if kind and kind.lengths:
        count = len(kind.lengths)
        if len(indices) < count or (len(indices) > count and not kind.shape):
            raise IllShaped(f"`{letter}` is declared with a different number of indices", base.at)
        value = free(elab, letter, kind, indices[:count])
        return _entry(elab, value, indices[count:], base.at) if indices[count:] else value
    if context.spells_out(letter, letter):
        return free(elab, letter, None, indices)
    if not letter or (kind and kind.shape) or letter in context.values or letter in _IDENTITIES:
        return _entry(elab, elab.term(base, scope), indices, base.at)
    if whole := context.matrix_of(letter, len(indices)):
        value = symbol(elab, Syntax(Node.NAME, text=whole, at=base.at), scope)
        if value.shape and (len(indices) == 2) != (ONE in value.shape):
            return _entry(elab, value, indices, base.at)
    if letter == r"\delta" and len(indices) == 2 and not kind:
        for index in indices:
            elab.note_index(index, None)
        return terms.delta(*indices)
    if is_bold(letter) and not kind:
        hint = f"declare it, as in `let {letter} : sequence(N) of vector(D)`"
        raise Unreadable(f"`{letter}` is written as a vector, but has no size", base.at, hint)
    return free(elab, letter, kind, indices)


def _recurring(elab: Elaborator, base: Syntax, index: Term, scope: Scope) -> Term:
    """A member of a recurrence, worked out from the first ones."""
    letter, values = label(base), elab.context.values
    if (start := with_script(letter, "_", index.name)) in values:
        return defined(elab, start, values[start], scope, base.at)
    firsts = [
        n
        for n in range(min(int(index.value), _MAX_MEMBERS))
        if with_script(letter, "_", str(n)) in values
    ]
    if not firsts or index.value > _MAX_MEMBERS:
        return free(elab, letter, None, (index,))
    rule = elab.context.recurrences[letter]
    for place in map(terms.number, range(firsts[-1] + 1, int(index.value) + 1)):
        if (letter, place) not in elab.members:
            elab.members[letter, place] = defined(
                elab, letter, rule, {**scope, rule.indices[0]: place}, base.at
            )
    return elab.members[letter, index]


def _entry(elab: Elaborator, whole: Term, indices: tuple[Term, ...], at: int) -> Term:
    if not whole.shape:
        hint = "declare it as a vector, a matrix or a sequence"
        raise Unreadable("this has a subscript, but is a scalar", at, hint)
    if len(indices) == 1 and ONE in whole.shape:
        indices = (indices[0], ONE) if whole.columns is ONE else (ONE, indices[0])
    if len(indices) != 2:
        hint = "write an entry with two indices"
        raise Unreadable("one index could name a row or a column", at, hint)
    for index, size in zip(indices, whole.shape, strict=True):
        elab.note_index(index, size)
    return terms.entry(whole, *indices)
