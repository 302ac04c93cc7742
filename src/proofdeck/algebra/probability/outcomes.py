"""A finite space of any size, with any weights, for the variables with no named distribution.

An identity that holds on all of those holds for every distribution that has the moments it needs.
A density is the height of a histogram on that space: a mass over the width of a bar, which is any
positive number unless the variable is discrete.
"""

from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import ONE, TWO, ZERO, Op, Term, compare, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.means import UNDECLARED, measure_of, random_in
from proofdeck.algebra.probability.named import are_independent
from proofdeck.algebra.probability.tables import only_table
from proofdeck.algebra.probability.usage import RandomUsage

_MAX_AXES = 6
WEIGHTS = f"{HIDDEN}weights of "


class _Block(NamedTuple):
    """A table of weights over some axes, for each value of the axes that they depend on."""

    axes: tuple[str, ...]
    parents: tuple[str, ...]
    measure: str = ""
    parameters: tuple[Term, ...] = ()  # that the weights are smooth functions of


class Outcomes:
    def __init__(self, elab: Elaborator, types: dict[str, Variable], usage: RandomUsage) -> None:
        self.elab, self.shapes, self.types, self.usage = elab, elab.shapes, types, usage
        self.families = [n for n, kind in types.items() if kind.domain == "event" and kind.lengths]
        logarithms = (p.args[0] for p in usage.parts if (p.op, p.name) == (Op.FUNCTION, "log"))
        self._has_entropy = any(p.op == Op.DENSITY for p in terms.walk(*logarithms))
        self._owned = {*usage.owners.values(), *usage.lists.values()} & set(types)
        self._sizes: dict[str, Term] = {}
        self._shown: dict[str, Term] = {}
        self._table: list[Fraction] | None = None
        for fact in elab.context.independences:
            members = (name.partition("_") for group in fact.groups for name in group)
            if any(name in self.families and index for name, _, index in members):
                raise Unreadable(
                    "independence of members of a sequence of events is beyond the checker"
                )
        self.axes: dict[str, str] = {}
        self.blocks = self._blocks(list(types))
        self._others: dict[_Block, None] = {}
        if len(set(self.axes.values())) > _MAX_AXES:
            raise Unreadable(f"more than {_MAX_AXES} events or variables are beyond the checker")
        for symbol, owner in usage.lists.items():
            ends = (p.args[3] for p in usage.parts if p.op == Op.SUM and symbol in p.free)
            end = elab.variables[symbol].lengths[0] or next(ends)
            if (
                end is not terms.INFINITY
                and not end.name.startswith(HIDDEN)
                and not self._values(owner)
            ):
                self._sizes[owner] = end
            elab.assumptions.append(f"the members of ${symbol}$ are all the values of ${owner}$")

    def axes_of(self, weights: str) -> list[str] | None:
        """Those of a table of weights that is the whole distribution of its axes."""
        own = (
            b for b in self.blocks if weights == f"{WEIGHTS}{', '.join(b.axes)}\n" and not b.parents
        )
        return next((list(block.axes) for block in own), None)

    def settle(self, premises: list[Term]) -> None:
        """Takes the one table of weights that the premises allow, if there is just one."""
        values = {
            name: (ZERO, ONE) if kind.domain == "event" and not kind.lengths else self._values(name)
            for name, kind in self.types.items()
        }
        if len(self.blocks) == 1 and premises and all(values.values()):
            self._table = only_table({axis: values[axis] for axis in self.blocks[0].axes}, premises)

    def _values(self, name: str) -> tuple[Term, ...]:
        """The few that it is said to take."""
        kind = self.types.get(name)
        return kind.choices if kind and not kind.shape and not kind.lengths else ()

    def _blocks(self, names: list[str]) -> list[_Block]:
        facts = [
            fact
            for fact in self.elab.context.independences
            if sum(any(name in names for name in group) for group in fact.groups) > 1
        ]
        given = [name for fact in facts for name in fact.given if name in names]
        if any(fact.given for fact in facts) and len(facts) > 1:
            raise Unreadable(
                "conditional independence cannot be combined with another independence"
            )
        facts = [fact for fact in facts if set(fact.given) <= set(names)]
        apart = [n for n in names if any(n in g for f in facts for g in f.groups)]
        groups = independent_groups(self.elab, apart, given)
        rest = [name for name in names if name not in given and not any(name in g for g in groups)]
        blocks: list[_Block] = []
        for group in (given, *groups, rest):
            shared = [n for n in group if self.types[n].domain != "event" and not self._values(n)]
            for name in group:
                self.axes[name] = name if self._owned or name not in shared else ", ".join(shared)
            earlier = blocks if group is rest else blocks[: bool(given)]
            if group:
                axes = tuple(dict.fromkeys(self.axes[name] for name in group))
                blocks.append(_Block(axes, tuple(axis for block in earlier for axis in block.axes)))
        return blocks

    def size(self, axis: str) -> Term:
        context = self.elab.context
        if axis in context.disjoint:  # an outcome is the event that happens, or that none does
            (count,) = filter(None, self.types[axis].lengths)
            return count if axis in context.partitions else terms.add(count, ONE)
        if axis in self.types and self.types[axis].domain == "event" and axis not in self.families:
            return TWO
        if self._values(axis) or axis in self._sizes:
            return self._sizes.get(axis) or terms.number(len(self._values(axis)))
        name = f"{HIDDEN}outcomes of {axis}"
        self.elab.variables[name] = Variable("natural", properties=frozenset({"size", "outcomes"}))
        return make(Op.VAR, name=name)

    def width(self, name: str) -> Term:
        if self.usage.is_discrete(name):
            if self.usage.said(name) is None:
                self.elab.assumptions.append(f"${name.removesuffix(UNDECLARED)}$ is discrete")
            return ONE
        # As a ratio, it is far from 1 on either side even among the plainest numbers.
        keys = [f"{HIDDEN}{role} of {name}" for role in ("width", "narrowness")]
        self.elab.variables |= dict.fromkeys(keys, Variable("positive"))
        width = terms.power(terms.div(*(make(Op.VAR, name=key) for key in keys)), TWO)
        self._shown[f"the width of each bar of {name}"] = width
        return width

    def value(self, name: str, index: Term, *places: Term) -> Term:
        kind = self.types[name]
        if name in self.families:
            return self._happens(name, places[0], index)
        if kind.domain == "event":
            return terms.sub(index, ONE)
        if values := self._values(name):
            each = (
                terms.mul(v, terms.delta(index, terms.number(n))) for n, v in enumerate(values, 1)
            )
            return terms.add(*each)
        self.elab.variables[name] = kind._replace(
            lengths=(self.size(self.axes[name]), *kind.lengths),
            properties=kind.properties | {"distinct" if name in self._owned else "outcome"},
        )
        return make(Op.VAR, index, *places, name=name, shape=kind.shape)

    def _happens(self, family: str, member: Term, outcome: Term) -> Term:
        """1 if the outcome lies in that member of a sequence of events, and else 0."""
        context = self.elab.context
        if family in context.disjoint:
            return terms.delta(
                outcome, member if family in context.partitions else terms.add(member, ONE)
            )
        name = f"{HIDDEN}members of {family}"
        lengths = (self.size(family), *self.types[family].lengths)
        self.elab.variables[name] = Variable(lengths=lengths, choices=(ZERO, ONE))
        return make(Op.VAR, outcome, member, name=name)

    def _weight(self, block: _Block, indices: dict[str, Term]) -> Term:
        axes = (*block.parents, *block.axes)
        places = (indices[axis] for axis in axes)
        name = f"{WEIGHTS}{', '.join(block.axes)}\n{block.measure}"
        if self._table and not block.measure:
            cells = product(*(range(1, int(self.size(axis).value) + 1) for axis in axes))
            each = (
                terms.mul(
                    terms.number(chance),
                    *(
                        terms.delta(indices[a], terms.number(n))
                        for a, n in zip(axes, cell, strict=True)
                    ),
                )
                for chance, cell in zip(self._table, cells, strict=True)
            )
            return terms.add(*each)
        if block.parameters:
            self.elab.variables[name + "()"] = Variable("function")
            free = make(Op.APPLY, *block.parameters, *places, name=name + "()")
            return terms.add(ONE, terms.power(free, TWO))
        self.elab.variables[name] = Variable(
            "positive" if self._has_entropy else "nonnegative",
            properties=frozenset({"weights", f"{len(block.axes)} axes"}),
            lengths=tuple(map(self.size, axes)),
        )
        return make(Op.VAR, *places, name=name)

    def _over(self, axes: tuple[str, ...], indices: dict[str, Term], body: Term) -> Term:
        for axis in reversed(axes):
            body = terms.total(body, indices[axis], self.size(axis))
        return body

    def _mass(self, block: _Block, indices: dict[str, Term]) -> Term:
        own = {**indices, **{axis: make(Op.BOUND, name=f"{axis}#all") for axis in block.axes}}
        return self._over(block.axes, own, self._weight(block, own))

    def _blocks_of(self, measure: str) -> list[_Block]:
        """A second distribution is any, on the variables that it is used for."""
        if not measure:
            return self.blocks
        means = (p for p in self.usage.parts if p.op == Op.EXPECT and measure_of(p) == measure)
        axes = tuple(dict.fromkeys(self.axes[n] for n in random_in(*means) if n in self.axes))
        if len(axes) > 1 and self.elab.context.independences:
            self.elab.doubt(f"nothing says whether they are independent under `{measure}`", 0, "")
        self._others[block := _Block(axes, (), measure)] = None
        return [block]

    def mean(self, body: Term, measure: str = "", parameters: Collection[Term] = ()) -> Term:
        needed = {self.axes[name] for name in random_in(body)}
        indices = {axis: self.shapes.fresh("ω") for axis in dict.fromkeys(self.axes.values())}
        body = self.placed(body, indices)
        for plain in reversed(self._blocks_of(measure)):
            if needed.intersection(plain.axes):
                block = plain._replace(parameters=tuple(parameters))
                needed.update(block.parents)
                weighted = terms.mul(self._weight(block, indices), body)
                body = terms.div(
                    self._over(block.axes, indices, weighted), self._mass(block, indices)
                )
        return body

    def placed(self, body: Term, indices: Mapping[str, Term]) -> Term:
        """At the outcome with these places on the axes."""

        def rule(part: Term) -> Term:
            if part.op == Op.RANDOM and part.name in self.axes:
                return self.value(part.name, indices[self.axes[part.name]], *part.args)
            return self.by_index(part)

        return terms.rewrite(body, rule, frozenset(self.axes))

    def valued(self, body: Term, symbol: str, index: Term) -> Term:
        """The body with one of its owner's values in place of the symbol."""
        value = self.value(self.usage.owners[symbol], index)

        def rule(part: Term) -> Term:
            is_symbol = part.name == symbol and part.op in (Op.VAR, Op.BOUND) and not part.args
            return value if is_symbol else self.by_index(part)

        return terms.rewrite(body, rule, frozenset({symbol}))

    def listed(self, part: Term) -> Term:
        """With the values of X for the x_i that list them."""
        lists = self.usage.lists
        if part.op == Op.VAR and part.name in lists and part.args:
            if (index := part.args[0]).op == Op.VAR:
                size = self.size(lists[part.name])
                self.elab.variables[index.name] = Variable("index", choices=(size,))
            return self.value(lists[part.name], index)
        if part.op == Op.SUM:
            members = (p for p in terms.walk(part.args[0]) if p.args == part.args[1:2])
            if owner := next((p.name for p in members if p.name in lists.values()), ""):
                return terms.total(part.args[0], part.args[1], self.size(owner))
        return part

    def some(self, name: str, symbol: str = "") -> Term:
        """The place of any one value of a variable. Each symbol for a value has its own."""
        key = f"{HIDDEN}outcome of {symbol or self.axes[name]}"
        self.elab.variables[key] = Variable("index", choices=(self.size(self.axes[name]),))
        kind, index = self.types[name], make(Op.VAR, name=key)
        if name in self._owned and not kind.shape and not kind.lengths:
            self._shown[symbol or f"the value of {name}"] = self.value(name, index)
        return index

    def by_index(self, part: Term) -> Term:
        """Distinct values are equal exactly when their places are."""
        if (part.op, part.name) == (Op.COMPARE, "="):
            left, right = part.args
            if left.op == Op.DELTA and right is ONE:
                return compare("=", *left.args)
            is_same = left.op == right.op == Op.VAR and left.name == right.name
            if is_same and left.name in self._owned and left.args and right.args:
                return compare("=", left.args[0], right.args[0])
        return part

    def remarks(self) -> list[str]:
        """What is missing for a sequence of events to be a partition."""
        context = self.elab.context
        return [
            f"no `given` says that the events {name}_i "
            + ("cover Ω" if name in context.disjoint else "are disjoint")
            for name in self.families
            if name not in context.partitions
        ]

    def _probability(self, *tests: Term) -> Term:
        return self.mean(terms.indicator(make(Op.AND, *tests)))

    def _of_members(self, family: str, tests: list[Term], in_pairs: bool = False) -> Term:
        def chance(i: Term, j: Term) -> Term:
            members = (make(Op.RANDOM, k, name=family) for k in (i, j)[: 1 + in_pairs])
            return self._probability(*tests, *(compare("=", m, ONE) for m in members))

        (count,) = filter(None, self.types[family].lengths)
        return self.shapes.build((count, count if in_pairs else ONE), chance)

    def shown(self, used: Collection[str]) -> list[tuple[str, Term]]:
        """The probability of each combination of events, or of each outcome."""
        every = [name for name in self.axes if self.types[name].domain == "event"]
        events = [name for name in every if name not in self.families]
        found = []
        for bits in product((ONE, ZERO), repeat=len(events)) if events else ():
            pairs = list(zip(events, bits, strict=True))
            tests = [compare("=", make(Op.RANDOM, name=name), bit) for name, bit in pairs]
            text = " ∩ ".join(name if bit is ONE else name + "ᶜ" for name, bit in pairs)
            found.append((f"P({text})", self._probability(*tests)))
            found += [(f"P({text} ∩ {n}_i)", self._of_members(n, tests)) for n in self.families]
        for name in self.families:
            is_apart = name in self.elab.context.disjoint
            text = f"P({name}_i)" if is_apart else f"P({name}_i ∩ {name}_j)"
            found.append((text, self._of_members(name, [], in_pairs=not is_apart)))
        for block in (*self.blocks, *self._others):
            axes = [axis for axis in block.axes if axis not in every]
            if 0 < len(axes) == len(block.axes) <= 2 and not block.parents:

                def chance(i: Term, j: Term, block: _Block = block) -> Term:
                    indices = dict(zip(block.axes, (i, j), strict=False))
                    return terms.div(self._weight(block, indices), self._mass(block, indices))

                table = self.shapes.build((*map(self.size, axes), ONE)[:2], chance)
                is_table = len(axes) > 1 or block.measure
                text = f"{block.measure or 'P'}({', '.join(axes)})"
                if self._table or any(
                    name.startswith(WEIGHTS) and name in used for name in table.free
                ):
                    found.append((text if is_table else f"the probabilities of {axes[0]}", table))
        return [
            (text.replace(UNDECLARED, ""), term) for text, term in (*found, *self._shown.items())
        ]


def independent_groups(
    elab: Elaborator, names: list[str], known: Collection[str] = ()
) -> list[list[str]]:
    def apart(one: str, other: str) -> bool:
        return are_independent(elab, one, other, known)

    groups: list[list[str]] = []
    for name in names:
        linked = [g for g in groups if not all(apart(name, other) for other in g)]
        groups = [g for g in groups if g not in linked] + [[*(n for g in linked for n in g), name]]
    if any(apart(one, other) for g in groups for one, other in product(g, g)):
        hint = r"state them as one, as in `given X \perp Y \perp Z`"
        raise Unreadable("these independences cannot be combined", 0, hint)
    return groups
