"""Whether ∇ is about space, and if so, which letters are its coordinates, fields and directions."""

import re
from collections.abc import Iterator

from proofdeck.algebra.context.context import CONSTANTS, FROM_FORMULA, Context, Definition
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.library.relations import DEFINITENESS
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import FIELD_NODES, NOTHING, UNIT, Node, Syntax, label

_AXES = ("x", "y", "z")
_SCALAR_FIELDS = (*"fghuvwpTUV", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\Psi", r"\rho")
_CONSTANT_VECTORS = re.compile(r"\{(a|b|c|k|m|p|\\omega)\}")
_DIRECTION = re.compile(
    r"\\hat\{(?:\\mathbf\{)?\\?([ijkxyz])(?:math)?\}+|\\(?:mathbf|vec)\{\\?([ijk])(?:math)?\}|(?:\\hat\{|\\mathbf\{|\\vec\{)+[ea]\}+_([xyz])"
)
_POSITIONS = (r"\mathbf{r}", r"\vec{r}")
_ANGLES = (r"\theta", r"\phi", r"\varphi")


def space_conventions(context: Context, nodes: list[Syntax]) -> Iterator[Assumption]:
    names = list(dict.fromkeys(filter(None, map(label, nodes))))
    nablas = [
        n
        for n in nodes
        if n.op in FIELD_NODES or (n.op == Node.DERIVATIVE and n.args[1] is NOTHING)
    ]
    directions = {
        name: axis for name in names if not _is_taken(context, name) and (axis := _axis(name))
    }
    is_certain = any(node.op in FIELD_NODES for node in nablas)
    if len(set(directions.values())) > 1 and (nablas or any(map(_is_ijk, directions))):
        is_certain = bool(nablas)
        for name, axis in directions.items():
            _define(
                context, name, "(" + ", ".join(str(int(other == axis)) for other in _AXES) + ")"
            )
        yield Assumption(
            "directions",
            ", ".join(f"${name}$" for name in directions) + " are the unit vectors along the axes",
        )
    if not (is_certain or _is_about_space(context, nodes, nablas)):
        return
    varied = {label(node.args[1]) for node in nodes if node.op == Node.DERIVATIVE}
    context.coordinates = _coordinates(context, nodes, names, varied)
    yield from _curvilinear(context, varied)
    if (
        position := next((n for n in names if n in _POSITIONS and not _is_taken(context, n)), "")
    ) or ("r" in names and "r" not in varied):
        for name, tex in ((position, "(x, y, z)"), ("r", r"\sqrt{x^2 + y^2 + z^2}")):
            _define(context, name, tex)
        yield Assumption("position", "$r$ is measured from the origin")
    moved = context.reach([node.args[0] for node in nablas])[0]
    arguments = (*context.coordinates, *("t",) * ("t" in varied))
    operands = {label(node.args[0]) for node in nablas} - {
        *context.types,
        *context.coordinates,
        "c",
        "C",
        "k",
    }
    context.fields = {
        name: arguments
        for name in names
        if _is_field(context, name, name in moved)
        or (name in operands and not (context.defines(name) or is_bold(name)))
    }
    if context.fields:
        listed = ", ".join(f"${name}$" for name in context.fields)
        constant = Rival(
            "the other vectors are constant", Guards.REFUTATION, reading=Reading.CONSTANT_VECTORS
        )
        has_position = any(name in _POSITIONS for name in names)
        yield Assumption(
            "fields",
            f"{listed}: smooth functions of ${', '.join(arguments)}$",
            (constant,) * has_position,
        )


def _axis(name: str) -> str:
    letter = "".join(filter(None, found.groups())) if (found := _DIRECTION.fullmatch(name)) else ""
    return _AXES["ijkxyz".index(letter) % 3] if letter else ""


def _is_ijk(name: str) -> bool:
    """x̂ and ŷ alone are likelier to be estimates."""
    return not re.search(r"\{[xyz]\}", name)


def _is_taken(context: Context, name: str) -> bool:
    return name in context.declared or context.defines(name)


def _define(context: Context, name: str, tex: str) -> None:
    if name and not context.defines(name):
        context.values[name] = Definition(context.parse(tokenize(tex)), (), (), FROM_FORMULA)


def _is_about_space(context: Context, nodes: list[Syntax], nablas: list[Syntax]) -> bool:
    """A gradient of a function of a declared vector is not, and nor is a Hessian."""
    has_arrays = any(
        context.types[n].shape or context.types[n].lengths
        for node in nodes
        if (n := label(node)) in context.types
    )
    if has_arrays or not nablas:
        return False
    if any(node.args[2] != UNIT for node in nablas):
        is_definite = any(token.text in DEFINITENESS for token in context.formula)
        return not is_definite and not any(node.op == Node.MATRIX for node in nodes)
    has_call = any(node.op == Node.CALL or label(node) in context.functions for node in nodes)
    return not has_call and any(
        label(n) in (*_SCALAR_FIELDS, *_POSITIONS, "r") and label(n) not in context.values
        for n in nodes
    )


def _coordinates(
    context: Context, nodes: list[Syntax], names: list[str], varied: set[str]
) -> tuple[str, ...]:
    is_solid = any(node.op in (Node.CURL, Node.CROSS) for node in nodes) or "z" in names
    for rule in (context.functions[name] for name in names if name in context.functions):
        if not is_solid and len(own := tuple(p for p in rule.parameters if p != "t")) > 1:
            return own
    is_flat = {"x", "y"} <= set(names) or len(varied & set(_ANGLES)) == 1
    return (
        _AXES[:2]
        if is_flat and not is_solid and not {"r", *_POSITIONS} & (set(names) - varied)
        else _AXES
    )


def _curvilinear(context: Context, varied: set[str]) -> Iterator[Assumption]:
    radius = next((name for name in ("r", r"\rho", "s") if name in varied), "")
    angles = [name for name in _ANGLES if name in varied]
    if not radius or not angles:
        return
    context.domains[radius], turn = "positive", angles[-1]
    flat = rf"{radius} \sin {angles[0]} \," if angles[1:] else radius
    for axis, tex in (("x", rf"{flat} \cos {turn}"), ("y", rf"{flat} \sin {turn}")):
        _define(context, axis, tex)
    if angles[1:]:
        _define(context, "z", rf"{radius} \cos {angles[0]}")
    system = "spherical" if angles[1:] else "polar"
    swapped = [
        Line("given", rf"{axis} = {radius} {tex}")
        for axis, tex in zip(
            _AXES,
            (rf"\sin {turn} \cos {angles[0]}", rf"\sin {turn} \sin {angles[0]}", rf"\cos {turn}"),
            strict=True,
        )
    ]
    rivals = (Rival("the angles are named the other way round", Guards.REFUTATION, tuple(swapped)),)
    yield Assumption(
        "coordinates",
        f"${', '.join((radius, *angles))}$ are {system} coordinates",
        rivals * bool(angles[1:]),
    )


def _is_field(context: Context, name: str, is_differentiated: bool) -> bool:
    kind = context.types.get(name)
    if context.defines(name) or name in CONSTANTS or name in context.coordinates:
        return False
    if kind and kind.domain == "function":
        return True
    if context.mode.reading is Reading.CONSTANT_VECTORS:
        return False
    if is_bold(name):
        return is_differentiated and "_" not in name and not _CONSTANT_VECTORS.search(name)
    is_vector = bool(kind and kind.shape[1:] == (UNIT,))
    return is_differentiated and (is_vector or (not kind and name in _SCALAR_FIELDS))
