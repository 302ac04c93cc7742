"""The forms of a definition, ready to compare: each is placed among the roles that it uses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from proofdeck.algebra.definitions.binding import Bound, bind
from proofdeck.algebra.definitions.notation import LOOPS, MEAN, Notation, symbols_in
from proofdeck.algebra.definitions.spelling import symbol_name
from proofdeck.algebra.library.definitions import (
    Definition,
    Role,
    definitions,
    per_library,
)
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

AXES = "nd"


class Misfit(Exception):
    """The symbols cannot play these roles, since their indices or shapes differ."""


@dataclass(frozen=True, eq=False)
class Setting:
    """Roles by name, each with the axes that it has in some forms of a definition."""

    definition: Definition
    roles: dict[str, Role]

    def place(self, form: Syntax, renaming: Mapping[str, str] | None = None) -> Syntax:
        """A bound form in terms of roles, with every index written and each loop's axis."""

        def visit(node: Syntax, implied: Syntax) -> Syntax:
            if node.op in LOOPS:
                return loop(node)
            if node.op != Node.NAME:
                return Syntax(node.op, tuple(visit(arg, implied) for arg in node.args), node.text)
            name = renaming[node.text] if renaming else node.text
            role = self.roles[name]
            if role.means:
                return self.place(bind(read(self.definition.name, role.means)).form)
            if role.counts:
                return Syntax(Node.ITEM, text=role.counts)
            indices = node.args
            if not indices and len(role.axes) == 1 and implied != NOTHING:
                if node.text[-2:] in ("_i", "_j", "_k"):  # a member, but of another index
                    raise Misfit
                indices = (implied,)
            if indices and len(indices) != len(role.axes):
                raise Misfit
            return Syntax(Node.NAME, indices, name)

        def loop(node: Syntax) -> Syntax:
            body, index, size = node.args
            is_written = any(index in symbol.args for symbol in symbols_in(body))
            if not is_written:
                index = Syntax(Node.NAME, text=f"#{sum(n.op in LOOPS for n in node.walk())}")
            body = visit(body, NOTHING if is_written else index)
            axes = {
                self.roles[symbol.text].axes[symbol.args.index(index)]
                for symbol in symbols_in(body)
                if index in symbol.args
            }
            if len(axes) != 1:
                raise Misfit
            length = Syntax(Node.ITEM, text=axes.pop())
            if renaming and size != NOTHING:
                # The limit is what counts this axis elsewhere in the form, and nothing else.
                counts = {symbol: self.roles[role].counts for symbol, role in renaming.items()}
                if any((axis == length.text) != (s == size.text) for s, axis in counts.items()):
                    raise Misfit
            placed = Syntax(node.op, (body, index, length), node.text.replace(MEAN, ""))
            return Syntax(Node.DIV, (placed, length)) if node.text == MEAN else placed

        return visit(form, NOTHING)


@dataclass(frozen=True, eq=False)
class Variant:
    tex: str
    form: Syntax  # as read, and so open to slips
    setting: Setting
    is_accepted: bool  # or else only tolerated

    @cached_property
    def placed(self) -> Syntax:
        return self.setting.place(bind(self.form).form)


@per_library
def letters_of(name: str) -> frozenset[str]:
    """All that the roles of a definition's topic are called."""
    roles = definitions()[name].roles.values()
    spellings = (each for role in roles for each in (role.symbol, *role.letters.split()))
    return frozenset(symbol_name(each).partition("_")[0] for each in spellings)


@per_library
def read(name: str, tex: str) -> Syntax:
    return Notation(letters_of(name) - {r"\pi"}).read(tokenize(tex))


@per_library
def variants_of(name: str) -> list[Variant]:
    definition = definitions()[name]
    settings: dict[str, Setting] = {}
    result = []
    for forms, is_accepted in ((definition.forms, True), (definition.tolerated, False)):
        for tex in (each for form in forms for each in _conventions(definition, form)):
            form = read(name, tex)
            roles = _roles(definition, bind(form), is_cut_off=r"\begin{cases}" in tex)
            setting = settings.setdefault(repr(sorted(roles.items())), Setting(definition, roles))
            result.append(Variant(tex, form, setting, is_accepted))
    return result


@per_library
def roles_of(name: str) -> list[Role]:
    """Those that some variant has."""
    roles = {r.symbol: r for each in variants_of(name) for r in each.setting.roles.values()}
    return list(roles.values())


def _conventions(definition: Definition, tex: str) -> Iterator[str]:
    also = definition.also.split()
    group = rf"\left[ {tex} \right]"
    forms = [tex]
    if r"\sum" not in tex:
        forms += [rf"\sum {group}"] * ("summed" in also)
        forms += [rf"\frac{{1}}{{n}} \sum {group}"] * ("averaged" in also)
    yield from forms
    for word, factor in (("halved", r"\frac{1}{2}"), ("percent", "100")):
        yield from (rf"{factor} \cdot \left[ {form} \right]" for form in forms if word in also)
    if definition.support:
        yield rf"\begin{{cases}} {tex} & {definition.support} \\ 0 & \text{{else}} \end{{cases}}"


def _roles(definition: Definition, bound: Bound, is_cut_off: bool) -> dict[str, Role]:
    """Those that the form uses, and the closed ones that can be had from them."""
    known = {name: Role(name, kind="positive") for name in bound.ranks}
    known |= {symbol_name(symbol): role for symbol, role in definition.roles.items()}

    def parts(role: Role) -> set[str]:
        return set(bind(read(definition.name, role.means)).ranks) if role.means else set()

    looped = {s.text for n in bound.form.walk() if n.op in LOOPS for s in symbols_in(n)}
    used = set(bound.ranks).union(*(parts(known[name]) for name in bound.ranks))
    roles = {}
    for name in sorted(used):
        role = known[name]
        is_implied = role.varies and (name in looped or name not in bound.ranks)
        roles[name] = role._replace(axes=role.axes or AXES[: bound.ranks.get(name) or is_implied])
    if is_cut_off and definition.support:
        roles["x"] = roles["x"]._replace(kind="real", between=())
    spare = {name: role for name, role in known.items() if role.is_closed and name not in used}
    has_axes = "".join(role.axes for role in roles.values())
    roles |= {name: role for name, role in spare.items() if role.counts and role.counts in has_axes}
    derived = {name: role for name, role in spare.items() if parts(role) & used}
    if not has_axes:  # such as the four counts of a confusion matrix
        roles |= {name: known[name] for role in derived.values() for name in parts(role)} | roles
    return roles | {name: role for name, role in derived.items() if parts(role) <= set(roles)}
