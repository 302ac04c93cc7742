"""Replaces expectations by sums and integrals, so that later stages know nothing of probability.

Variables with no named distribution live on a finite space of any size, with any weights. An
identity that holds on all of those holds for every distribution that has the moments it needs.
"""

from itertools import product
from typing import NamedTuple

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import ONE, TWO, ZERO, Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability import laws

_MAX_AXES = 6
_CORRELATION = make(Op.VAR, name="the correlation")


class _Block(NamedTuple):
    """A table of weights over some axes, for each value of the axes that they depend on."""

    axes: tuple[str, ...]
    parents: tuple[str, ...]


class SampleSpace:
    def __init__(
        self,
        elab: Elaborator,
        conditions: list[Term],
        assumed: dict[str, laws.Law] | None = None,
    ) -> None:
        self.elab, self.shapes = elab, elab.shapes
        parts = list(terms.walk(*conditions))
        names = list(dict.fromkeys(part.name for part in parts if part.op == Op.RANDOM))
        stated = elab.context.laws
        self.laws = {n: laws.stated_law(elab, stated[n].condition) for n in names if n in stated}
        for name, law in self.laws.items():
            if any(part.op == Op.RANDOM for part in terms.walk(*law.parameters)):
                message = f"`{name}` has a random parameter, which is beyond the checker"
                raise Unreadable(message)
        self.laws |= assumed or {}
        self.types = {name: elab.variables[name] for name in names}
        # A symbol that a random variable is set equal to stands for one of its values.
        self.owners = {
            part.args[1].name: part.args[0].name
            for part in parts
            if (part.op, part.name) == (Op.COMPARE, "=") or part.op == Op.DENSITY
            if part.args[0].op == Op.RANDOM and part.args[1].op in (Op.VAR, Op.BOUND)
            if not part.args[1].args and not part.args[0].args
        }
        self.families = [
            n for n in names if self.types[n].domain == "event" and self.types[n].lengths
        ]
        self.special_case: Unreadable | None = None  # set if the model assumes more than is given
        self._has_entropy = any(p.name == "log" and p.args[0].op == Op.OBSERVED for p in parts)
        generic = [name for name in names if name not in self.laws]
        for fact in elab.context.independences:
            members = (name.partition("_") for group in fact.groups for name in group)
            if any(name in self.families and index for name, _, index in members):
                raise Unreadable(
                    "independence of members of a sequence of events is beyond the checker"
                )
        self.axes: dict[str, str] = {}
        self.blocks = self._blocks(generic)
        if len(set(self.axes.values())) > _MAX_AXES:
            raise Unreadable(f"more than {_MAX_AXES} events or variables are beyond the checker")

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
        groups = _components(
            [n for n in names if any(n in g for f in facts for g in f.groups)], self
        )
        rest = [name for name in names if name not in given and not any(name in g for g in groups)]
        blocks: list[_Block] = []
        for group in (given, *groups, rest):
            for name in group:
                is_apart = self.types[name].domain == "event" or any(
                    o in names for o in self.owners.values()
                )
                shared = [n for n in group if self.types[n].domain != "event"]
                self.axes[name] = name if is_apart else ", ".join(shared)
            earlier = blocks if group is rest else blocks[: bool(given)]
            if group:
                axes = tuple(dict.fromkeys(self.axes[name] for name in group))
                blocks.append(_Block(axes, tuple(axis for block in earlier for axis in block.axes)))
        return blocks

    def are_independent(self, one: str, other: str) -> bool:
        return any(
            {one in group for group in fact.groups if one in group or other in group}
            == {True, False}
            for fact in self.elab.context.independences
        )

    def size(self, axis: str) -> Term:
        context = self.elab.context
        if axis in context.disjoint:  # an outcome is the event that happens, or that none does
            (count,) = filter(None, self.types[axis].lengths)
            return count if axis in context.partitions else terms.add(count, ONE)
        if axis in self.types and self.types[axis].domain == "event" and axis not in self.families:
            return TWO
        name = f"{HIDDEN}outcomes of {axis}"
        self.elab.variables[name] = Variable("natural", properties=frozenset({"size", "outcomes"}))
        return make(Op.VAR, name=name)

    def value(self, part: Term, index: Term) -> Term:
        kind = self.types[part.name]
        if part.name in self.families:
            return self._happens(part.name, part.args[0], index)
        if kind.domain == "event":
            return terms.sub(index, ONE)
        is_apart = self.axes[part.name] == part.name and part.name in self.owners.values()
        self.elab.variables[part.name] = kind._replace(
            lengths=(self.size(self.axes[part.name]), *kind.lengths),
            properties=kind.properties | {"distinct" if is_apart else "outcome"},
        )
        return make(Op.VAR, index, *part.args, name=part.name, shape=part.shape)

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

    def weight(self, block: _Block, indices: dict[str, Term]) -> Term:
        axes = (*block.parents, *block.axes)
        name = f"{HIDDEN}weights of {', '.join(block.axes)}"
        domain = "positive" if self._has_entropy else "nonnegative"
        self.elab.variables[name] = Variable(
            domain,
            properties=frozenset({"weights", f"{len(block.axes)} axes"}),
            lengths=tuple(map(self.size, axes)),
        )
        return make(Op.VAR, *(indices[axis] for axis in axes), name=name)

    def _over(self, axes: tuple[str, ...], indices: dict[str, Term], body: Term) -> Term:
        for axis in reversed(axes):
            body = terms.total(body, indices[axis], self.size(axis))
        return body

    def _mass(self, block: _Block, indices: dict[str, Term]) -> Term:
        own = {**indices, **{axis: make(Op.BOUND, name=f"{axis}#all") for axis in block.axes}}
        return self._over(block.axes, own, self.weight(block, own))

    def expectation(self, body: Term) -> Term:
        names = list(dict.fromkeys(p.name for p in terms.walk(body) if p.op == Op.RANDOM))
        if (correlated := self._correlated(body, names)) is not None:
            return correlated
        self._check_model(body, names)
        return self._averaged(body, names)

    def _correlated(self, body: Term, names: list[str]) -> Term | None:
        """A quadratic in two named variables needs only their correlation, which may be any."""
        if len(names) != 2 or set(names) != set(self.laws) or self.are_independent(*names):
            return None
        types = [self.types[name] for name in names]
        if degree(body, set(names)) != 2 or any(kind.shape or kind.lengths for kind in types):
            return None

        def corner(*values: Term) -> Term:
            at = dict(zip(names, values, strict=True))
            return terms.rewrite(body, lambda part: at[part.name] if part.op == Op.RANDOM else part)

        def variance(name: str) -> Term:
            x = make(Op.RANDOM, name=name)
            first, second = (self._under_law(power, name) for power in (x, terms.mul(x, x)))
            return terms.sub(second, terms.mul(first, first))

        same = terms.add(corner(ONE, ONE), corner(ZERO, ZERO))
        mixed = terms.sub(same, terms.add(corner(ONE, ZERO), corner(ZERO, ONE)))
        spread = terms.power(terms.mul(*map(variance, names)), terms.HALF)
        return terms.add(self._averaged(body, names), terms.mul(_CORRELATION, spread, mixed))

    def _averaged(self, body: Term, names: list[str]) -> Term:
        for name in (name for name in names if name in self.laws):
            body = self._under_law(body, name)
        needed = {self.axes[name] for name in names if name in self.axes}
        indices = {axis: self.shapes.fresh("ω") for axis in dict.fromkeys(self.axes.values())}
        body = self._placed(body, {name: indices[axis] for name, axis in self.axes.items()})
        for block in reversed(self.blocks):
            if needed.intersection(block.axes):
                needed.update(block.parents)
                weighted = terms.mul(self.weight(block, indices), body)
                body = terms.div(
                    self._over(block.axes, indices, weighted), self._mass(block, indices)
                )
        return body

    def _check_model(self, body: Term, names: list[str]) -> None:
        for one, other in product(names, names):
            if (
                one != other
                and one in self.laws
                and not self.are_independent(one, other)
                and degree(body, {one, other}) != 1
            ):
                message = f"nothing says how `{one}` and `{other}` depend on each other"
                self.special_case = Unreadable(message, 0, rf"add `given {one} \perp {other}`")
        facts = [
            f for f in self.elab.context.independences if any(set(g) & set(names) for g in f.groups)
        ]
        is_mutual = any(set(names) <= {n for g in fact.groups for n in g} for fact in facts)
        if (
            len(facts) > 1
            and len(names) > 2
            and not is_mutual
            and (degree(body, set(names)) or 3) > 2
        ):
            hint = r"state mutual independence as `given X \perp Y \perp Z`"
            self.special_case = Unreadable("independence in pairs does not settle this", 0, hint)

    def _under_law(self, body: Term, name: str) -> Term:
        kind, law = self.types[name], self.laws[name]
        shape = kind.shape or law.parameters[0].shape
        if any(self.elab.context.law_indices.get(name) in p.free for p in law.parameters):
            message = f"the members of `{name}` differ in distribution, which is beyond the checker"
            raise Unreadable(message)
        if kind.lengths:
            ends = [p.args[3] for p in terms.walk(body) if p.op == Op.SUM and name in p.free]
            length = kind.lengths[0] or next(iter(ends), None)
            if (
                kind.shape
                or length is None
                or any(p.free & self._indices() for p in law.parameters)
            ):
                raise Unreadable(f"`{name}` needs a length", 0, f"add `let {name} : sequence(n)`")
            shape = (length, ONE)
        x = self.shapes.fresh("x", shape)

        def rule(part: Term) -> Term:
            if part.op != Op.RANDOM or part.name != name:
                return part
            return terms.entry(x, *part.args) if part.args else x

        return law.expectation(terms.rewrite(body, rule, frozenset({name})), x)

    def _indices(self) -> set[str]:
        return {
            name for name, variable in self.elab.variables.items() if variable.domain == "index"
        }

    def _placed(self, body: Term, indices: dict[str, Term]) -> Term:
        def rule(part: Term) -> Term:
            if part.op == Op.RANDOM and part.name in indices:
                return self.value(part, indices[part.name])
            return _by_index(self.elab, part)

        return terms.rewrite(body, rule, frozenset(indices))

    def _valued(self, body: Term, symbol: Term, index: Term) -> Term:
        """The body with one of its owner's values in place of the symbol."""
        owner = self.owners[symbol.name]
        value = self.value(make(Op.RANDOM, name=owner, shape=self.types[owner].shape), index)

        def rule(part: Term) -> Term:
            is_symbol = part.name == symbol.name and part.op in (Op.VAR, Op.BOUND)
            return value if is_symbol else _by_index(self.elab, part)

        return terms.rewrite(body, rule, frozenset({symbol.name}))

    def _rule(self, part: Term) -> Term:
        if part.op == Op.EXPECT:
            return self.expectation(part.args[0])
        if part.op == Op.DENSITY:
            return self.laws[part.args[0].name].density_anywhere(part.args[1])
        if part.op == Op.OBSERVED:
            if part.args[2].name in self.laws:
                raise Unreadable(
                    "conditioning on a variable with a named distribution is beyond the checker"
                )
            return terms.substitute(part.args[0], {part.args[1].name: part.args[2]})
        if part.op != Op.OUTCOMES:
            return part
        body, symbol = part.args
        owner = self.owners.get(symbol.name)
        if owner is None or part.name not in ("sum", "integral"):
            name = symbol.name.partition("#")[0]
            raise Unreadable(f"nothing says which values `{name}` runs over", 0, "give its limits")
        if owner in self.laws:
            return self.laws[owner].over_support(body, symbol)
        index = self.shapes.fresh("ω")
        return terms.total(self._valued(body, symbol, index), index, self.size(self.axes[owner]))

    def lowered(self, term: Term) -> Term:
        term = terms.rewrite(term, self._rule)
        for symbol, owner in self.owners.items():
            if symbol in term.free and owner in self.axes:
                term = self._valued(term, make(Op.VAR, name=symbol), self._some(self.axes[owner]))
        term = self._placed(
            term, {n: self._some(a) for n, a in self.axes.items() if n in term.free}
        )

        def as_number(part: Term) -> Term:
            if part.op == Op.RANDOM:
                self.elab.doubt(f"`{part.name}` is random, but stands outside E and P", 0, "")
                return make(Op.VAR, *part.args, name=part.name, shape=part.shape)
            return part

        return terms.rewrite(term, as_number, frozenset(self.laws))

    def _some(self, axis: str) -> Term:
        name = f"{HIDDEN}outcome of {axis}"
        self.elab.variables[name] = Variable("index", choices=(self.size(axis),))
        return make(Op.VAR, name=name)

    def requirements(self) -> list[Term]:
        found = [law.requirement() for law in self.laws.values()]
        if len(self.laws) == 2 and not self.are_independent(*self.laws):
            self.elab.variables[_CORRELATION.name] = Variable()
            found.append(terms.compare(r"\le", terms.function("abs", _CORRELATION), ONE))
        return found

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
        return self.expectation(terms.indicator(make(Op.AND, *tests)))

    def _of_members(self, family: str, tests: list[Term], in_pairs: bool = False) -> Term:
        def chance(i: Term, j: Term) -> Term:
            members = (make(Op.RANDOM, k, name=family) for k in (i, j)[: 1 + in_pairs])
            return self._probability(*tests, *(terms.compare("=", m, ONE) for m in members))

        (count,) = filter(None, self.types[family].lengths)
        return self.shapes.build((count, count if in_pairs else ONE), chance)

    def shown(self) -> list[tuple[str, Term]]:
        """The probability of each combination of events, or of each outcome."""
        every = [name for name in self.axes if self.types[name].domain == "event"]
        events = [name for name in every if name not in self.families]
        found = []
        for bits in product((ONE, ZERO), repeat=len(events)) if events else ():
            pairs = list(zip(events, bits, strict=True))
            tests = [terms.compare("=", make(Op.RANDOM, name=name), bit) for name, bit in pairs]
            text = " ∩ ".join(name if bit is ONE else name + "ᶜ" for name, bit in pairs)
            found.append((f"P({text})", self._probability(*tests)))
            found += [(f"P({text} ∩ {n}_i)", self._of_members(n, tests)) for n in self.families]
        for name in self.families:
            is_apart = name in self.elab.context.disjoint
            text = f"P({name}_i)" if is_apart else f"P({name}_i ∩ {name}_j)"
            found.append((text, self._of_members(name, [], in_pairs=not is_apart)))
        for block in self.blocks:
            axes = [axis for axis in block.axes if axis not in every]
            if 0 < len(axes) == len(block.axes) <= 2 and not block.parents:

                def chance(i: Term, j: Term, block: _Block = block) -> Term:
                    indices = dict(zip(block.axes, (i, j), strict=False))
                    return terms.div(self.weight(block, indices), self._mass(block, indices))

                shape = (*map(self.size, axes), ONE)[:2]
                found.append(
                    (
                        f"P({', '.join(axes)})"
                        if len(axes) > 1
                        else f"the probabilities of {axes[0]}",
                        self.shapes.build(shape, chance),
                    )
                )
        for symbol, owner in self.owners.items():
            if "#" not in symbol and owner in self.axes and not self.types[owner].shape:
                found.append(
                    (symbol, self.value(make(Op.RANDOM, name=owner), self._some(self.axes[owner])))
                )
        return found


def _by_index(elab: Elaborator, part: Term) -> Term:
    """Distinct values are equal exactly when their places are."""
    if (part.op, part.name) == (Op.COMPARE, "="):
        left, right = part.args
        if left.op == Op.DELTA and right is ONE:
            return terms.compare("=", *left.args)
        if (
            left.op == right.op == Op.VAR
            and left.name == right.name
            and "distinct" in elab.variables[left.name].properties
        ):
            return terms.compare("=", left.args[0], right.args[0])
    return part


def _components(names: list[str], chance: SampleSpace) -> list[list[str]]:
    """Groups that are independent of each other."""
    groups: list[list[str]] = []
    for name in names:
        linked = [g for g in groups if not all(chance.are_independent(name, other) for other in g)]
        groups = [g for g in groups if g not in linked] + [[*(n for g in linked for n in g), name]]
    if any(chance.are_independent(one, other) for g in groups for one, other in product(g, g)):
        hint = r"state them as one, as in `given X \perp Y \perp Z`"
        raise Unreadable("these independences cannot be combined", 0, hint)
    return groups
