"""Replaces expectations by sums and integrals, so that later stages know nothing of probability."""

from proofdeck.algebra.context.laws import unnamed_letter
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import IllShaped, Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term, compare, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.caveats import Caveats
from proofdeck.algebra.probability.laws import MEMBER, UNNAMED, at_member, domain_of, law_of
from proofdeck.algebra.probability.means import (
    RANKED,
    Product,
    Spike,
    expect,
    loose_in,
    measure_of,
    parameters_of,
    random_in,
)
from proofdeck.algebra.probability.named import NamedVariables, laws_for
from proofdeck.algebra.probability.outcomes import Outcomes, independent_groups
from proofdeck.algebra.probability.scalars import Law, Table
from proofdeck.algebra.probability.stand_ins import StandIns
from proofdeck.algebra.probability.usage import RandomUsage

_CORRELATION = make(Op.VAR, name="the correlation")


class SampleSpace:
    def __init__(
        self,
        elab: Elaborator,
        claim: Term,
        premises: list[Term],
        assumed: dict[str, Law] | None = None,
    ) -> None:
        self.elab, self.shapes, self.claim = elab, elab.shapes, claim
        self.laws = laws_for(elab, random_in(claim, *premises)) | (assumed or {})
        parameters = (p for law in self.laws.values() for p in law.all_parameters)
        self.types = {
            name: elab.variables[name] for name in random_in(claim, *premises, *parameters)
        }
        self.premises = premises + self._tabulated(premises)
        self.usage = RandomUsage(elab, [claim, *self.premises])
        self.stand_ins = self._stand_ins()
        self.laws |= self.stand_ins.laws
        self.named = NamedVariables(elab, self.laws, self.stand_ins.laws)
        unnamed = {name: kind for name, kind in self.types.items() if name not in self.laws}
        self.outcomes = Outcomes(elab, unnamed, self.usage)
        self.outcomes.settle(self.premises)
        self._special_case: Unreadable | None = None
        self._is_correlated = False
        self._drawn: dict[str, None] = {}  # the variables with a law that stand outside E and P

    @property
    def special_case(self) -> Unreadable | None:
        """Set if the model assumes more than is given."""
        return self._special_case or self.named.special_case

    def _tabulated(self, premises: list[Term]) -> list[Term]:
        """A table that premises tie to other variables becomes premises itself."""
        found = []
        tied = [
            names
            for p in terms.walk(*premises)
            if p.op == Op.EXPECT and (names := random_in(p))[1:]
        ]
        for name, law in list(self.laws.items()):
            is_plain = not random_in(*law.parameters) and not self.types[name].lengths
            if law.name in ("bernoulli", "table") and is_plain and any(name in own for own in tied):
                values = law.parameters[::2] if law.name == "table" else (ZERO, ONE)
                self.types[name] = self.elab.variables[name] = self.types[name]._replace(
                    choices=values
                )
                chances = law.parameters[3::2] if law.name == "table" else law.parameters
                for value, chance in zip(values[1:], chances, strict=True):
                    event = terms.indicator(compare("=", make(Op.RANDOM, name=name), value))
                    found.append(compare("=", expect(event), chance))
                del self.laws[name]
        return found

    def _stand_ins(self) -> StandIns:
        elab, usage, found = self.elab, self.usage, StandIns(self.elab)
        loose = [name for name in self.types if not usage.is_discrete(name)]
        samples = [name for name in loose if name in self.laws and self.laws[name].name == UNNAMED]
        pinned = random_in(
            *(
                p
                for p in usage.parts
                if p.name in (Spike.DENSITY.value, RANKED) or p.op == Op.EXTREME
            )
        )
        if set(samples) & set(pinned) or usage.needs_a_line(samples):
            for name in samples:
                if any(MEMBER.name in part.free for part in self.laws[name].parameters):
                    raise Unreadable(
                        f"the densities of the members of `{name}` are beyond the checker"
                    )
                found.add_sample(
                    name, unnamed_letter(elab.context, elab.context.laws[name].condition)
                )
        names = [name for name in loose if name not in self.laws]
        if usage.needs_a_line(names):
            if any(set(fact.given) & set(self.types) for fact in elab.context.independences):
                raise Unreadable(
                    "conditional independence of these densities is beyond the checker"
                )
            for group in independent_groups(elab, names):
                found.add_group(group)
        elab.assumptions += [
            f"${name}$ has a smooth density" for name in found.laws if name in loose
        ]
        return found

    def expectation(self, mean: Term) -> Term:
        body, measure, parameters = (
            self._with_masses(mean.args[0]),
            measure_of(mean),
            parameters_of(mean),
        )
        names = random_in(body)
        if measure and self.laws.keys() & names:
            raise Unreadable(
                f"nothing says what `{measure}` is", 0, f"add `given {measure}(x) = …`"
            )
        self.named.check_pairs(body)
        named = self.named
        if parameters and self.laws:
            own = {
                n: law_of(self.elab, n, parameters)
                for n in self.laws
                if n in self.elab.context.laws
            }
            named = NamedVariables(self.elab, self.laws | own | self.stand_ins.laws, named.joined)
        found = self._correlated(named, body, names) or named.mean(body)
        self._special_case = self._special_case or named.special_case
        if any(part.op == Op.DENSITY or part.name == RANKED for part in terms.walk(found)):
            raise Unreadable(
                "the density of this function of random variables is beyond the checker"
            )
        lengths = {
            n
            for name in names
            for size in filter(None, self.types[name].lengths)
            for n in size.free
        }
        if sizes := {name: parameters[name] for name in lengths & parameters.keys()}:
            if random_in(found):
                raise Unreadable("a sequence whose length varies needs a named distribution")
            return terms.substitute(found, sizes)
        return self.outcomes.mean(found, measure, () if self.laws else parameters.values())

    def _with_masses(self, body: Term) -> Term:
        """With indicators for the pins on the variables that live on the finite space."""
        whole = Product.of(body)
        plain = [p for p in whole.pins if self.laws.keys().isdisjoint(random_in(p.args[0]))]
        if not plain:
            return body
        spikes = [p for p in plain if p.name != Spike.CONDITION.value]
        if not all(random_in(p.args[0]) for p in spikes):
            raise Unreadable("this is the chance that a constant takes a value")
        widths = (self.outcomes.width(random_in(p.args[0])[0]) for p in spikes)
        event = make(Op.AND, *whole.tests, *(compare("=", *p.args) for p in plain))
        others = (p for p in whole.pins if p not in plain)
        heights = (terms.div(ONE, width) for width in widths)
        return terms.mul(terms.indicator(event), *whole.factors, *others, *heights)

    def _correlated(self, named: NamedVariables, body: Term, names: list[str]) -> Term | None:
        """A quadratic in two named variables needs only their correlation, which may be any."""
        if len(names) != 2 or set(names) != set(self.laws) or named.is_tied(*names):
            return None
        types = [self.types[name] for name in names]
        is_plain = not any(kind.shape or kind.lengths for kind in types)
        if degree(body, set(names)) != 2 or not is_plain or any(map(named.ancestors, names)):
            return None

        def corner(*values: Term) -> Term:
            at = dict(zip(names, values, strict=True))
            return terms.rewrite(body, lambda part: at[part.name] if part.op == Op.RANDOM else part)

        same = terms.add(corner(ONE, ONE), corner(ZERO, ZERO))
        mixed = terms.sub(same, terms.add(corner(ONE, ZERO), corner(ZERO, ONE)))
        variances = (named.moments(name, body).covariance for name in names)
        spread = terms.power(terms.mul(*variances), terms.HALF)
        self.elab.variables[_CORRELATION.name], self._is_correlated = Variable(), True
        apart = NamedVariables(self.elab, named.laws, names).mean(body)
        return terms.add(apart, terms.mul(_CORRELATION, spread, mixed))

    def _rule(self, part: Term) -> Term:
        if part.op == Op.EXPECT:
            return self.expectation(part)
        if part.op == Op.OBSERVED:
            return terms.substitute(part.args[0], {part.args[1].name: part.args[2]})
        if part.op != Op.OUTCOMES:
            return part
        body, symbol = part.args
        owner, letter = self.usage.owners.get(symbol.name), symbol.name.partition("#")[0]
        inner = (
            p.args[1].name
            for p in self.usage.parts
            if p.op == Op.OUTCOMES and p.args[0].op == Op.OUTCOMES
            for p in (p.args[0],)
        )
        if owner is None and any(
            name.partition("#")[0] == letter and name != symbol.name for name in inner
        ):
            raise IllShaped(f"two nested sums have the index `{letter}`", 0, "give each its own")
        if owner is None or part.name not in ("sum", "integral", "mean"):
            raise Unreadable(
                f"nothing says which values `{letter}` runs over", 0, "give its limits"
            )
        if self.usage.has_two_owners(symbol) and body.op == Op.ADD:
            raise Unreadable(
                f"`{letter}` runs over the values of two variables", 0, "split the sum"
            )
        if owner in self.laws:
            return self._over_values(self.laws[owner], part)
        index, outcomes = self.shapes.fresh("ω"), self.outcomes
        whole = terms.total(outcomes.valued(body, symbol.name, index), index, outcomes.size(owner))
        return terms.mul(outcomes.width(owner), whole)

    def _over_values(self, law: Law, loop: Term) -> Term:
        if loop.name != "mean" and law.is_discrete != (loop.name == "sum"):
            kind, other = ("discrete", "sum") if law.is_discrete else ("continuous", "integral")
            raise Unreadable(f"this variable is {kind}", 0, f"write it as a {other}")
        whole = law.over_support(loop.args[0], loop.args[1])
        if whole.op in (Op.SUM, Op.INTEGRAL) and random_in(*whole.args[2:]):
            raise Unreadable("the values of this variable depend on another", 0, "give the limits")
        return whole

    def _without_means(self, term: Term) -> Term:
        """It may still have random variables, outside E and P."""
        outcomes = self.outcomes
        if self.usage.lists:
            term = terms.rewrite(terms.rewrite(term, outcomes.listed), self._rule)
            term = terms.rewrite(term, outcomes.by_index)
        else:
            term = terms.rewrite(term, self._rule)
        for symbol, owner in self.usage.owners.items():
            if symbol in term.free and owner in outcomes.axes:
                term = outcomes.valued(term, symbol, outcomes.some(owner, symbol))
        return term

    def _at_some_outcome(self, term: Term) -> Term:
        if any(part.name == RANKED for part in terms.walk(term)):
            raise Unreadable("an order statistic outside E and P is beyond the checker")
        axes = self.outcomes.axes
        names = random_in(term)
        term = self.outcomes.placed(
            term, {axes[n]: self.outcomes.some(n) for n in names if n in axes}
        )
        self._drawn |= dict.fromkeys(name for name in names if name in self.laws)

        def as_number(part: Term) -> Term:
            is_random = part.op == Op.RANDOM
            return make(Op.VAR, *part.args, name=part.name, shape=part.shape) if is_random else part

        return terms.rewrite(term, as_number, frozenset(self.laws))

    def _everywhere(self, premise: Term, lowered: Term) -> list[Term]:
        """A premise such as X ≤ Y holds at every outcome."""
        axes, names = self.outcomes.axes, random_in(lowered)
        is_kind = premise.op == Op.COMPARE and {side.op for side in premise.args} == {
            Op.RANDOM,
            Op.NUMBER,
        }
        is_kind = is_kind and ZERO in premise.args and self.types[names[0]].domain != "real"
        if is_kind or not names or (premise.op == Op.OR and self.types[names[0]].choices):
            return []
        if self.laws.keys() & names:
            if any(part.op == Op.EXPECT for part in terms.walk(self.claim)):
                self.elab.doubt(f"a premise narrows the distribution of `{names[0]}`", 0, "")
            return []
        indices = {axes[name]: self.shapes.fresh("ω") for name in names}
        if len(indices) > 1 and not any(part.op == Op.EXPECT for part in terms.walk(premise)):
            self._special_case = Unreadable("a premise ties the values of two variables together")
        whole = self.outcomes.placed(lowered, indices)
        for axis, index in indices.items():
            whole = make(Op.ALL, whole, index, ONE, self.outcomes.size(axis))
        return [whole]

    def lowered(self) -> tuple[Term, list[Term]]:
        """The claim and its premises, with what the distributions require."""
        found = []
        for premise in self.premises:
            lowered = self._without_means(premise)
            found += [self._at_some_outcome(lowered), *self._everywhere(premise, lowered)]
        names = self.laws.keys(), self.stand_ins.laws.keys()
        caveat = Caveats(self.elab, self.claim, self.usage, self.types, *names).check(self.premises)
        self._special_case = self._special_case or caveat
        is_tied = self._is_correlated or self.named.special_case
        claim = self._at_some_outcome(self._without_means(self.claim))
        if is_tied and self.special_case:  # the premises were not met by independent variables
            self.elab.doubts.append(self.special_case)
        for name, law in self.laws.items():
            found += self._for_members(name, law.requirement())
        done: set[str] = set()
        while waiting := [name for name in self._drawn if name not in done]:
            done.add(name := waiting[0])
            found += map(self._at_some_outcome, self._among_values(name))
        if self._is_correlated:
            found.append(compare(r"\le", terms.function("abs", _CORRELATION), ONE))
        return claim, found

    def _for_members(self, name: str, condition: Term) -> list[Term]:
        found = []
        for part in terms.conjuncts(condition):
            if parents := loose_in(part):  # it holds of every value that they take
                if any(n not in self.laws and self.types[n].domain == "real" for n in parents):
                    hint = f"declare it, as in `let {parents[0]} : positive random`"
                    self.elab.doubt(f"nothing keeps `{parents[0]}` within its range", 0, hint)
            elif MEMBER.name in part.free:
                last = next(iter(self.types[name].lengths), None) or terms.number(12)
                found.append(make(Op.ALL, self._without_means(part), MEMBER, ONE, last))
            else:
                found.append(self._without_means(part))
        return found

    def _among_values(self, name: str) -> list[Term]:
        """What holds of a value that is drawn from a named distribution."""
        law, kind = self.laws[name], self.types.get(name, Variable())
        if isinstance(law, Table) and law.name != "categorical":
            if (
                not kind.lengths
                and law.name == "table"
                and not any(v.free for v in law.parameters[::2])
            ):
                self.elab.variables[name] = kind._replace(choices=law.parameters[::2])
            elif law.name == "table":
                self.elab.doubt(f"`{name}` is random, but stands outside E and P", 0, "")
            return []
        self.elab.variables[name] = (
            kind._replace(domain=domain_of(law)) if kind.domain == "real" else kind
        )
        if not kind.lengths:
            return law.support(make(Op.RANDOM, name=name, shape=kind.shape), is_open=True)
        i = self.shapes.fresh()
        member = make(Op.RANDOM, i, name=name, shape=kind.shape)
        last = kind.lengths[0] or terms.number(12)
        return [
            make(Op.ALL, t, i, ONE, last) for t in at_member(law, i).support(member, is_open=True)
        ]

    def remarks(self) -> list[str]:
        return self.outcomes.remarks() + self.stand_ins.remarks
