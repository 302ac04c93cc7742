"""Finds where the model of chance holds more than the lines say, or less.

Where it holds more, the claim may only be refuted. Where it holds less, it may only be verified.
"""

from collections.abc import Set
from dataclasses import dataclass

from proofdeck.algebra.context.densities import capital_of
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.library.relations import FLIPPED
from proofdeck.algebra.probability.means import (
    UNDECLARED,
    Product,
    Spike,
    random_in,
)
from proofdeck.algebra.probability.named import are_independent
from proofdeck.algebra.probability.usage import RandomUsage
from proofdeck.algebra.syntax.tree import LOOP_NODES, names_in


@dataclass
class Caveats:
    elab: Elaborator
    claim: Term
    usage: RandomUsage
    types: dict[str, Variable]
    laws: Set[str]  # the variables that have one
    stand_ins: Set[str]
    special_case: Unreadable | None = None

    def check(self, premises: list[Term]) -> Unreadable | None:
        """Notes the doubts, and returns why the model is only a special case, if it is."""
        for premise in premises:
            self._check_values(premise)
        self._check_stand_ins()
        self._check_guesses()
        self._check_lines()
        self._check_members()
        return self.special_case

    def _check_stand_ins(self) -> None:
        """A few smooth densities can refute anything, but they confirm only some equations."""
        names, parts = self.stand_ins & self.types.keys(), self.usage.parts
        if names and self.claim.name != "=":
            self.special_case = Unreadable("it was tried only on a few smooth densities")
        ties = (
            p
            for p in parts
            if p.op == Op.COMPARE
            and len(own := list(names & p.free)) > 1
            and not are_independent(self.elab, *own[:2])
        )
        if any(part.op == Op.DENSITY for part in parts):
            return
        if any(ties):
            self.special_case = Unreadable("nothing says that the variables have a joint density")
        loose = {name for name in names if self.usage.said(name) is None}
        events = (p for p in terms.walk(self.claim) if p.op == Op.COMPARE and p is not self.claim)
        signs = {
            p.name if loose & p.args[0].free else FLIPPED[p.name] for p in events if loose & p.free
        }
        if not (signs <= {"<", r"\ge"} or signs <= {">", r"\le"}):  # an atom would tell them apart
            hint = f"add `let {min(loose)} : continuous random`"
            self.special_case = Unreadable("it was tried only on continuous variables", 0, hint)

    def _check_members(self) -> None:
        """Independence of some members of sequences says less than the model can hold."""
        elab = self.elab
        for fact in elab.context.independences:
            members = [
                name.partition("_") for group in fact.groups for name in group if "_" in name
            ]
            stems = {
                stem for stem, _, _ in members if stem in self.types and self.types[stem].lengths
            }
            means = (
                part for part in self.usage.parts if part.op == Op.EXPECT and stems <= part.free
            )
            is_crossed = any(
                len({p.args for p in terms.walk(mean) if p.op == Op.RANDOM}) > 1 for mean in means
            )
            if len(stems) == 1:
                elab.doubt("independence of only some members is beyond the checker", 0, "")
            elif stems and is_crossed:
                hint = "state it of the sequences, with no index"
                self.special_case = Unreadable(
                    "only members with one index are independent", 0, hint
                )

    def _check_lines(self) -> None:
        """Those that may say more of a variable than the model holds."""
        elab, context = self.elab, self.elab.context
        for head, rule in context.functions.items():
            letter, _, owner = head.partition("_")
            name = owner or capital_of(next(iter(rule.parameters), ""))
            is_apart = (
                name in self.types.keys() - self.laws and name not in context.reach([rule.body])[0]
            )
            is_applied = not owner and head in elab.mentioned and letter != "p"
            if letter in ("f", "p", "F", "M") and is_apart and not is_applied:
                hint = f"if it is the density, write `given f_{name}({name.lower()}) = …`"
                elab.doubt(f"nothing ties `{head}` to the distribution of `{name}`", 0, hint)
        loops = (names_in(node.args[1]) for node in elab.nodes if node.op in LOOP_NODES)
        indices = set[str]().union(*loops)
        for name in self.laws:
            if "_" in name and indices.intersection(name.partition("_")[2]):
                elab.unread.append(
                    Unreadable(f"a table of variables such as `{name}` is beyond the checker")
                )

    def _check_guesses(self) -> None:
        """If only its density shows a variable, other letters speak of one distribution of it."""
        context = self.elab.context
        parts = self.usage.parts
        pinned = random_in(*(p for p in parts if p.name in (Spike.DENSITY.value, Spike.MASS.value)))
        has_moments = any(
            p.op == Op.EXPECT and not Product.of(p.args[0]).pins for p in terms.walk(self.claim)
        )
        guessed = [name for name in pinned if name not in {*context.declared, *context.laws}]
        if not guessed:
            return
        outside = terms.rewrite(
            self.claim, lambda p: terms.zeros(p.shape) if p.op == Op.EXPECT else p
        )
        letters = (
            p for p in terms.walk(outside) if p.op == Op.VAR and p.name not in self.usage.lists
        )
        is_stray = (
            has_moments
            and guessed[0].endswith(UNDECLARED)
            and context.laws.keys() | self.elab.random_names()
        )
        if is_stray or (not has_moments and any(letters)):
            name = guessed[0].removesuffix(UNDECLARED)
            self.elab.doubt(
                f"nothing says what the density of `{name}` is", 0, "state it with `given`"
            )

    def _check_values(self, premise: Term) -> None:
        """`P(X = x) = …` may be meant for all x."""
        for symbol, owner in self.usage.owners.items():
            is_general = (
                symbol == owner.lower() and symbol in premise.free and owner in premise.free
            )
            if is_general and premise.name == "=":
                hint = "name the distribution, or write a density as `p(x) = …`"
                self.elab.doubt(f"a premise for all values of `{owner}` cannot be sampled", 0, hint)
