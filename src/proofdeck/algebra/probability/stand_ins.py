"""Continuous distributions on which a claim about any density is tested, though never proved."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import ONE, TWO, ZERO, Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.scalars import Law


class StandIns:
    def __init__(self, elab: Elaborator) -> None:
        self.elab = elab
        self.laws: dict[str, Law] = {}
        self.shown: list[tuple[str, Term]] = []
        self.remarks: list[str] = []

    def _number(self, role: str, domain: str) -> Term:
        self.elab.variables[HIDDEN + role] = Variable(domain)
        self.shown.append((role, number := make(Op.VAR, name=HIDDEN + role)))
        return number

    def add_group(self, names: list[str]) -> None:
        """Each is a mixture of two. One coin picks for them all, which makes them dependent."""
        coin = make(Op.RANDOM, name=f"{HIDDEN}coin of {names[0]}")
        share = self._number(f"the second share of {names[0]}", "probability")
        self.laws[coin.name] = Law(self.elab, "bernoulli", (share,))
        for name in names:
            kind = self.elab.variables[name]
            if kind.shape or kind.lengths:
                raise Unreadable(f"this use of the density of `{name}` is beyond the checker")

            self.laws[name] = law = self._component(kind.domain, name, coin)
            self.remarks.append(f"{name} is a mixture of two {law.name} distributions")

    def add_sample(self, name: str, letter: str) -> None:
        """Independent copies, each with a coin of its own."""
        share = self._number(f"the second share of {letter}", "probability")
        one, two = (
            self._component(self.elab.variables[name].domain, letter, n) for n in (ZERO, ONE)
        )
        self.laws[name] = Mixture(self.elab, "mixture", (share, *two.parameters), one)
        self.remarks.append(f"{letter} is a mixture of two {one.name} distributions")

    def _component(self, domain: str, owner: str, coin: Term) -> Law:
        """The first where the coin shows 0, and the second where it shows 1."""

        def either(role: str, domain: str) -> Term:
            one, two = (self._number(f"{role} {n} of {owner}", domain) for n in (1, 2))
            return terms.add(terms.mul(terms.sub(ONE, coin), one), terms.mul(coin, two))

        if domain == "real":
            return Law(
                self.elab, "normal", (either("mean", "real"), either("variance", "positive"))
            )
        if domain == "probability":
            return Law(self.elab, "beta", (terms.add(ONE, either("excess", "natural")), TWO))
        return Law(self.elab, "weibull", (either("scale", "positive"), terms.add(ONE, coin)))


class Mixture(Law):
    """Its base, or with some chance, the same distribution with other parameters."""

    def _mixed(self, value: Callable[[Law], Term]) -> Term:
        assert self.base
        share, *others = self.parameters
        one, two = value(self.base), value(replace(self.base, parameters=tuple(others)))
        return terms.add(terms.mul(terms.sub(ONE, share), one), terms.mul(share, two))

    def requirement(self) -> Term:
        return terms.TRUE

    def ends(self) -> tuple[Term, Term]:
        assert self.base
        return self.base.ends()

    def density(self, x: Term) -> Term:
        return self._mixed(lambda law: law.density(x))

    def expectation(self, body: Term, x: Term, tests: Sequence[Term] = ()) -> Term:
        return self._mixed(lambda law: law.expectation(body, x, tests))
