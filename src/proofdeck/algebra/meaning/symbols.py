"""Finds what a name stands for: a bound variable, a definition, a constant or a free variable."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.errors import IllShaped, Unreadable
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.setting import Definition
from proofdeck.algebra.meaning.usage import is_bold, is_word
from proofdeck.algebra.problem import Variable
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, names_in
from proofdeck.algebra.terms import ONE, Term, make

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator

Family = Callable[[tuple[Term, ...]], Term]
# What binders and arguments have put in place of names. A family's key ends in "_".
Scope = Mapping[str, Term | Family]

_IDENTITIES = (r"\mathbf{I}", r"\mathbb{I}")


def symbol(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """A name as a whole, with whatever subscript or mark is part of it."""
    name, setting = label(node) or node.text, meaning.setting
    if isinstance(bound := scope.get(name), Term):
        return bound
    if name in setting.values:
        return defined(meaning, name, setting.values[name], scope, node.at)
    kind = setting.kinds.get(name)
    if (kind is None or kind.domain == "function") and (
        implied := meaning.implied_call(node, scope)
    ) is not None:
        return implied
    if kind is None and (constant := _constant(meaning, name)) is not None:
        return constant
    if (kind and kind.lengths and not kind.shape) or (not kind and name in setting.families):
        if meaning.has_matrices or any(
            _takes_vector(meaning, part, name) for part in meaning.nodes
        ):
            return _as_vector(meaning, node, scope)
        meaning.doubt(f"`{name}` is a sequence, but has no index here", node.at, "add the index")
        return free(meaning, name + " ", Kind(), ())
    if kind and kind.lengths:
        raise IllShaped(f"`{name}` is a sequence, and needs an index", node.at)
    if kind is None and is_bold(name):
        hint = f"declare it, as in `let {name} : vector(n)` or `let {name} : matrix(m, n)`"
        raise Unreadable(
            f"`{name}` is written as a vector or matrix, but has no size", node.at, hint
        )
    if kind is None and is_word(name) and " " in name:
        meaning.doubt(f"cannot read the words “{name}”", node.at, "state a condition with `given`")
    elif kind is None and (is_word(name) or name.startswith(r"\bar{")):
        meaning.doubt(f"nothing says what `{name}` is", node.at, f"add `given {name} = …`")
    return free(meaning, name, kind, ())


def free(meaning: "Elaborator", name: str, kind: Kind | None, indices: tuple[Term, ...]) -> Term:
    if kind and kind.domain == "imaginary unit":
        return terms.IMAGINARY
    if kind and kind.domain == "event" and indices and not _is_family(meaning, name, kind):
        if any(index.op not in ("number", "var") or index.args for index in indices):
            hint = f"add `let {name} : sequence(n) of event`, and say with `given` how they overlap"
            raise Unreadable(f"nothing says how many events `{name}` has", 0, hint)
        name = f"{name}_{','.join(index.name for index in indices)}"
        return free(meaning, name, Kind("event"), ())
    if name not in meaning.variables:
        meaning.variables[name] = variable_of(meaning, kind, len(indices))
    variable = meaning.variables[name]
    if len(indices) != len(variable.lengths):
        if kind is None:
            meaning.doubt(
                f"`{name}` is used both with and without an index",
                0,
                f"add `let {name} : vector(n)`",
            )
        return free(meaning, name + " " * (1 + len(indices)), kind and Kind(kind.domain), indices)
    for index, length in zip(indices, variable.lengths, strict=True):
        meaning.note_index(index, length)
    is_random = kind is not None and (kind.is_random or kind.domain == "event")
    return make("random" if is_random else "var", *indices, name=name, shape=variable.shape)


def _is_family(meaning: "Elaborator", name: str, kind: Kind) -> bool:
    """Whether events have to be taken together. B_1 and B_2 alone are each an event of its own."""
    setting = meaning.setting
    return len(kind.lengths) == 1 and (setting.usage.is_indexed(name) or name in setting.disjoint)


def variable_of(meaning: "Elaborator", kind: Kind | None, indices: int = 0) -> Variable:
    if kind is None:
        return Variable(lengths=(None,) * indices)
    shape = tuple(map(meaning.size, kind.shape))
    return Variable(
        kind.domain,
        () if shape == (ONE, ONE) else shape,
        kind.properties,
        tuple(map(meaning.size, kind.lengths)) or (None,) * indices,
        tuple(meaning.term(choice, {}) for choice in kind.choices),
        declared=True,
    )


def defined(meaning: "Elaborator", name: str, rule: Definition, scope: Scope, at: int) -> Term:
    """The body of a definition. It sees the caller's variables, so that ∂L/∂w reaches into L."""
    with meaning.inside(name, rule.line, at):
        value = meaning.term(rule.body, scope)
        kind = meaning.setting.kinds.get(name)
        if kind and kind.shape and not rule.parameters and not (rule.indices and not kind.lengths):
            declared = make("var", name=name, shape=tuple(map(meaning.size, kind.shape)))
            problem = f"`{name}` is declared as {{}}, but defined as {{}}"
            problem = problem.replace(name, name.replace("{", "{{").replace("}", "}}"), 1)
            value = meaning.shapes.alike([declared, value], rule.body.at, problem)[1]
    return value


def _constant(meaning: "Elaborator", name: str) -> Term | None:
    shapes = meaning.shapes
    if name in _IDENTITIES or (name == "I" and meaning.has_matrices):
        return shapes.identity(shapes.unknown())
    if name == r"\mathbf{0}" or (name == "O" and meaning.has_matrices):
        return terms.zeros((shapes.unknown(), ONE))
    if name in (r"\mathbf{1}", r"\mathbb{1}"):
        return shapes.build((shapes.unknown(), ONE), lambda i, j: ONE)
    return {"e": terms.E, r"\pi": terms.PI}.get(name)


def _takes_vector(meaning: "Elaborator", node: Syntax, name: str) -> bool:
    """Whether a node shows that the bare name of a sequence means all of it, not some number."""
    if node.op == "call" and (rule := meaning.setting.functions.get(label(node.args[0]))):
        return any(n.op == "sub" and label(n.args[0]) in rule.parameters for n in rule.body.walk())
    is_operator = node.op in ("norm", "inner", "dot", "mark", "call", "derivative", "optimum")
    is_operator |= node.text in ("softmax", "logsumexp", "diag", "max", "min")
    return (is_operator or (node.op == "pow" and label(node.args[1]) == "T")) and name in names_in(
        node
    )


def _as_vector(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    index = meaning.shapes.fresh()
    body = member(meaning, node, (index,), scope)
    if body.shape or (length := meaning.ranges.get(index.name)) is None:
        raise Unreadable(f"`{label(node)}` needs an index here", node.at)
    return make("build", body, index, meaning.shapes.fresh(), shape=(length, ONE))


def subscripted(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    """x_i as a member of a sequence, an entry of a matrix, or else a name of its own."""
    base, name, setting = node.args[0], label(node), meaning.setting
    if name and (name in scope or name in setting.values or name in setting.kinds):
        return symbol(meaning, node, scope)
    letter = label(base)
    if (
        letter in (*_IDENTITIES, "I", r"\mathbf{1}", r"\mathbb{1}", r"\mathbf{0}")
        and letter not in setting.kinds
    ):
        sized = _sized_constant(meaning, node, scope)
        if sized is not None:
            return sized
    if letter and not is_index(meaning, node, scope):
        kind = setting.kinds.get(letter)
        if kind and (kind.is_random or kind.domain == "event") and not kind.lengths:
            setting.kinds[name] = kind
        return symbol(meaning, node, scope)
    return member(meaning, base, indices_of(meaning, node, scope), scope)


def _sized_constant(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    letter, script = label(node.args[0]), node.args[1]
    if script.op in ("chain", "bracket") or meaning.is_event(script):
        return terms.indicator(meaning.condition(script, scope))
    if script.op in ("mul", "list") or (letter == "I" and not meaning.has_matrices):
        return None
    size = meaning.size(script.args[0] if script.op == "cross" else script)
    if letter.endswith("{1}"):
        return meaning.shapes.build((size, ONE), lambda i, j: ONE)
    return terms.zeros((size, ONE)) if letter == r"\mathbf{0}" else meaning.shapes.identity(size)


def is_index(meaning: "Elaborator", node: Syntax, scope: Scope) -> bool:
    letter, script, setting = label(node.args[0]), node.args[1], meaning.setting
    letters = names_in(script)
    if script is NOTHING or any(map(is_word, letters)) or node.text in ("min", "max"):
        return False
    kind, bound = setting.kinds.get(letter, Kind()), scope.get(letter)
    has_entries = bool(kind.shape) or (isinstance(bound, Term) and bool(bound.shape))
    counts = all(name in setting.usage.counters or name in scope for name in letters)
    if kind.lengths or letter in setting.families or letter + "_" in scope:
        return counts or len(letters) == 1
    if setting.spells_out(letter, letter) and not isinstance(bound, Term):
        return counts and (bool(letters) or setting.usage.is_indexed(letter))
    if not letters and (node.text == "0" or (is_bold(letter) and kind.shape)):
        return setting.usage.is_indexed(letter) and not has_entries
    if has_entries or (letter in setting.values and is_bold(letter)):
        return counts or all(len(name) == 1 and name.islower() for name in letters)
    if not letters:
        wholes = {setting.matrix_of(letter, count) for count in (1, len(node.text))}
        is_entry = letter not in setting.kinds and bool(wholes & meaning.mentioned)
        return is_entry or setting.usage.is_indexed(letter)
    return counts


def indices_of(meaning: "Elaborator", node: Syntax, scope: Scope) -> tuple[Term, ...]:
    script, letter, setting = node.args[1], label(node.args[0]), meaning.setting
    items = script.items()
    if script.op == "mul" and all(item.op in ("name", "number") for item in script.args):
        is_multiple = script.args[0].op == "number" and letter not in setting.kinds
        items = items if is_multiple and not setting.matrix_of(letter, 2) else script.args
    elif script.op == "number" and len(script.text) == 2:
        is_sequence = setting.kinds.get(letter, Kind()).lengths
        if not is_sequence and (meaning.has_matrices or not letter or letter == r"\delta"):
            items = tuple(Syntax("number", text=digit) for digit in script.text)
    return tuple(meaning.scalar(item, scope, "an index") for item in items)


def member(meaning: "Elaborator", base: Syntax, indices: tuple[Term, ...], scope: Scope) -> Term:
    letter, setting = label(base), meaning.setting
    if callable(family := scope.get(letter + "_")):
        return family(indices)
    bound, kind = scope.get(letter), setting.kinds.get(letter)
    if isinstance(bound, Term) and bound.shape:
        return _entry(meaning, bound, indices, base.at)
    rule = setting.families.get(letter)
    if rule and len(rule.indices) == len(indices):
        for index, size in zip(indices, kind.lengths if kind else (), strict=False):
            meaning.note_index(index, meaning.size(size))
        inner = {**scope, **dict(zip(rule.indices, indices, strict=True))}
        return defined(meaning, letter, rule, inner, base.at)
    if kind and kind.lengths:
        count = len(kind.lengths)
        if len(indices) < count or (len(indices) > count and not kind.shape):
            raise IllShaped(f"`{letter}` is declared with a different number of indices", base.at)
        value = free(meaning, letter, kind, indices[:count])
        return _entry(meaning, value, indices[count:], base.at) if indices[count:] else value
    if setting.spells_out(letter, letter):
        return free(meaning, letter, None, indices)
    if not letter or (kind and kind.shape) or letter in setting.values or letter in _IDENTITIES:
        return _entry(meaning, meaning.term(base, scope), indices, base.at)
    if whole := setting.matrix_of(letter, len(indices)):
        value = symbol(meaning, Syntax("name", text=whole, at=base.at), scope)
        if value.shape and (len(indices) == 2) != (ONE in value.shape):
            return _entry(meaning, value, indices, base.at)
    if letter == r"\delta" and len(indices) == 2 and not kind:
        for index in indices:
            meaning.note_index(index, None)
        return terms.delta(*indices)
    if is_bold(letter) and not kind:
        hint = f"declare it, as in `let {letter} : sequence(N) of vector(D)`"
        raise Unreadable(f"`{letter}` is written as a vector, but has no size", base.at, hint)
    return free(meaning, letter, kind, indices)


def _entry(meaning: "Elaborator", whole: Term, indices: tuple[Term, ...], at: int) -> Term:
    if not whole.shape:
        hint = "declare it as a vector, a matrix or a sequence"
        raise Unreadable("this has a subscript, but is a scalar", at, hint)
    if len(indices) == 1 and ONE in whole.shape:
        indices = (indices[0], ONE) if whole.columns is ONE else (ONE, indices[0])
    if len(indices) != 2:
        hint = "write an entry with two indices"
        raise Unreadable("one index could name a row or a column", at, hint)
    for index, size in zip(indices, whole.shape, strict=True):
        meaning.note_index(index, size)
    return terms.entry(whole, *indices)
