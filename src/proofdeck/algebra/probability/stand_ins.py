"""Continuous distributions on which a claim about any density is tested, though never proved."""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import ONE, TWO, Op, Term, make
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

            def either(role: str, domain: str, name: str = name) -> Term:
                one, two = (self._number(f"{role} {n} of {name}", domain) for n in (1, 2))
                return terms.add(terms.mul(terms.sub(ONE, coin), one), terms.mul(coin, two))

            if kind.domain == "real":
                law = Law(
                    self.elab, "normal", (either("mean", "real"), either("variance", "positive"))
                )
            elif kind.domain == "probability":
                law = Law(self.elab, "beta", (terms.add(ONE, either("excess", "natural")), TWO))
            else:
                law = Law(self.elab, "weibull", (either("scale", "positive"), terms.add(ONE, coin)))
            self.laws[name] = law
            self.remarks.append(f"{name} is a mixture of two {law.name} distributions")

    def add_sample(self, name: str, letter: str) -> None:
        """For independent copies, one distribution with a closed form for its tails."""
        scale = self._number(f"the scale of {letter}", "positive")
        if self.elab.variables[name].domain == "real":
            law = Law(self.elab, "logistic", (self._number(f"the mode of {letter}", "real"), scale))
        elif self.elab.variables[name].domain == "probability":
            law = Law(self.elab, "beta", (terms.add(ONE, scale), TWO))
        else:
            law = Law(self.elab, "weibull", (scale, TWO))
        self.laws[name] = law
        self.remarks.append(f"{letter} is a {law.name} distribution")
