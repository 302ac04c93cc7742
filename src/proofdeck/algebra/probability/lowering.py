"""Makes a goal of a claim and its premises, with sums and integrals for all that is random."""

from contextlib import suppress

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.assumptions import Reading
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Elaborated, Goal
from proofdeck.algebra.core.terms import Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.probability.moments import by_moments
from proofdeck.algebra.probability.readable import readable_for
from proofdeck.algebra.probability.sample_space import SampleSpace
from proofdeck.algebra.syntax.tree import Node, Syntax

_NEVER = make(Op.OR)


def lowered(
    elab: Elaborator, claim: Term, chosen: list[Term], doubts: list[Unreadable], remark: str
) -> Elaborated:
    moments = by_moments(elab, claim, chosen)
    # Both are made first, since lowering changes what the random variables are.
    over_outcomes = SampleSpace(elab, claim, chosen)
    over_moments = SampleSpace(elab, claim, chosen, moments) if moments else None
    elaborated = _without_chance(over_outcomes, doubts, remark)
    if over_moments:
        with suppress(Unreadable):  # it has more than means and covariances
            sampled = _without_chance(over_moments, doubts, remark)
            return elaborated._replace(goal=sampled.goal, to_prove=elaborated.goal)
    return only_tested(elaborated) if over_outcomes.stand_ins.laws else elaborated


def only_tested(elaborated: Elaborated) -> Elaborated:
    return elaborated._replace(to_prove=elaborated.goal._replace(claim=_NEVER, premises=()))


def _without_chance(space: SampleSpace, doubts: list[Unreadable], remark: str) -> Elaborated:
    elab, context = space.elab, space.elab.context
    known = len(elab.doubts)
    claim, chosen = space.lowered()
    shown = space.outcomes.shown(claim.free.union(*(premise.free for premise in chosen)))
    default = elab.size(Syntax(Node.NAME, text=HIDDEN + "size"))
    claim, *chosen = (elab.shapes.settled(condition, default) for condition in (claim, *chosen))
    doubts = elab.unread + doubts + elab.doubts[known:]
    is_complex = terms.IMAGINARY in terms.walk(claim, *chosen) or any(
        elab.variables[name].domain == "complex" for name in claim.free
    )
    remarks = [remark, *(a.text for a in context.assumptions if a.name == "parameters")]
    remarks += space.remarks() + ["entropy is in nats"] * elab.has_entropy
    goal = Goal(
        claim,
        tuple(chosen),
        elab.variables,
        is_complex,
        (*shown, *dict(space.stand_ins.shown).items()),
        context.mode.reading is Reading.CONVERGENT,
        readable=readable_for(space.outcomes),
    )
    return Elaborated(
        goal,
        next(iter(doubts), None),
        next(iter(elab.unread), space.special_case),
        "; ".join(dict.fromkeys(filter(None, remarks))),
        is_screening=context.mode.is_screening,
        assumptions=tuple(dict.fromkeys(elab.assumptions)),
    )
