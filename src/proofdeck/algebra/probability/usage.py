"""What the terms of a goal show of the random variables that have no named distribution."""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import INTEGER_DOMAINS
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.means import RANKED, Spike, random_in


class RandomUsage:
    def __init__(self, elab: Elaborator, conditions: list[Term]) -> None:
        self.elab = elab
        # By continuity, an inequality that holds on every finite space holds for densities too.
        self._is_equation = conditions[:1] and conditions[0].name == "="
        self.parts = parts = list(terms.walk(*conditions))
        fixings = [p for p in parts if (p.op, p.name) == (Op.COMPARE, "=") or p.op == Op.DENSITY]
        self._pairs = [p.args for p in fixings if p.args[0].op == Op.RANDOM and not p.args[0].args]
        # A symbol that a random variable is set equal to stands for one of its values.
        self.owners = {value.name: x.name for x, value in self._pairs if _is_symbol(value)}
        self.lists = self._lists()
        self._integrated = self._run_over("integral")
        masses = (p.args[0] for p in fixings if p.name == Spike.MASS.value)
        self._counted = {*self._run_over("sum"), *self.lists.values()}
        self._counted |= set(random_in(*masses)) - self._integrated

    def _run_over(self, how: str) -> set[str]:
        loops = (p for p in self.parts if (p.op, p.name) == (Op.OUTCOMES, how) or p.op.value == how)
        return {self.owners[name] for p in loops if (name := p.args[1].name) in self.owners}

    def _lists(self) -> dict[str, str]:
        """The x of `Σ_i x_i P(X = x_i)`, which lists the values of X, and is no sample of it."""
        found = {
            value.name: x.name
            for x, value in self._pairs
            if value.op == Op.VAR and len(value.args) == 1 and value.name == x.name.lower()
            if x.name not in self.elab.context.laws
        }
        loops = [p for p in self.parts if p.op in (Op.SUM, Op.PROD)]
        return {
            name: owner
            for name, owner in found.items()
            if (own := [loop for loop in loops if name in loop.free])
            and all(
                p.op == Op.SUM and p.args[0].name != "log" and p.args[2] is terms.ONE for p in own
            )
        }

    def said(self, name: str) -> bool | None:
        """Whether a line says that it is discrete, or that it is not."""
        kind, variable = self.elab.context.types.get(name), self.elab.variables[name]
        if variable.choices or variable.domain in (*INTEGER_DOMAINS, "event"):
            return True
        return kind and kind.is_discrete

    def is_discrete(self, name: str) -> bool:
        return name in self._counted if (said := self.said(name)) is None else said

    def has_two_owners(self, symbol: Term) -> bool:
        return len({x for x, value in self._pairs if value is symbol}) > 1

    def needs_a_line(self, names: list[str]) -> bool:
        """Whether it matters where their values lie, so that no finite space stands in for them."""
        loose = {name for name in names if not self.is_discrete(name)}
        moving = {p.args[1].name for p in self.parts if p.op in terms.ANALYTIC}
        inside = terms.walk(*(p.args[0] for p in self.parts if p.op == Op.EXPECT))
        for part in (p for p in inside if p.op in (Op.COMPARE, Op.DENSITY) or p.name == RANKED):
            own = loose.intersection(random_in(part))
            if part.op == Op.DENSITY:
                x, value = part.args
                is_plain = x.op == Op.RANDOM and value.op in (Op.VAR, Op.BOUND)
                is_plain &= value.name not in moving and not self.has_two_owners(value)
                if own and not is_plain and part.name != Spike.CONDITION.value:
                    return True
            elif (own and part.free & moving) or (
                self._is_equation and False in map(self.said, own)
            ):
                return True
        return False


def _is_symbol(term: Term) -> bool:
    return term.op in (Op.VAR, Op.BOUND) and not term.args
