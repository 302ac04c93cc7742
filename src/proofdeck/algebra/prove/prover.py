"""Tries to prove a problem's claim, within a fixed number of steps."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

import sympy
from sympy.core.cache import clear_cache
from sympy.core.random import seed

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import OutOfSteps, Unprovable
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.proof import Obligation, Proof, ProofStep
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import account
from proofdeck.algebra.prove.metering import within
from proofdeck.algebra.prove.state import ProofState
from proofdeck.algebra.prove.tactics import TACTICS, Explanation

MAX_STEPS = 120_000
_MAX_STEPS_TO_EXPLAIN = 15_000
_MAX_CASES = 16
_MAX_DEGREE = 300


def prove(goal: Goal) -> Proof:
    """The steps of the first tactic that succeeds in each case, or none."""
    if any(map(_is_vast_power, terms.walk(goal.claim, *goal.premises))):
        return []
    if not (card := account()).has_used_sympy:  # or its steps would depend on the cards before it
        card.has_used_sympy = True
        clear_cache()
        seed(0)
    with _attempt(MAX_STEPS):
        found = [_by_any_tactic(case) for case in _cases(goal)]
        if None in found:
            return []
        steps = [step for explain, _ in filter(None, found) for step in _explained(explain)]
        duties = tuple(duty for _, own in filter(None, found) for duty in own)
        return [*steps[:-1], steps[-1]._replace(obligations=duties)]
    return []


def _is_vast_power(part: Term) -> bool:
    """To sympy even e¹⁰⁰⁰ is a polynomial, whose arithmetic makes few calls and takes minutes."""
    is_power = (part.op == Op.POW and part.args[0].op != Op.NUMBER) or part.name == "exp"
    return is_power and abs(part.args[-1].value) > _MAX_DEGREE


def _by_any_tactic(goal: Goal) -> tuple[Explanation, tuple[Obligation, ...]] | None:
    state = ProofState(goal)
    explain = next(filter(None, (tactic(state) for tactic in TACTICS)), None)
    return explain and (explain, state.obligations())


def _explained(explain: Explanation) -> list[ProofStep]:
    """A proof stands even if its steps cannot be put into a card's notation."""
    with _attempt(_MAX_STEPS_TO_EXPLAIN):
        return explain()
    return [ProofStep("Computer algebra derives it from the premises, for all values")]


@contextmanager
def _attempt(steps: int) -> Iterator[None]:
    """sympy raises all kinds of error at what it cannot do. Any other error is a bug of ours."""
    try:
        with within(steps):
            yield
    except (Unprovable, OutOfSteps, RecursionError):
        pass
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        if not any(
            frame.f_globals["__name__"].startswith(("sympy", "mpmath")) for frame, _ in frames
        ):
            raise


def warm_up() -> None:
    """Has sympy load the modules that it puts off until their first use."""
    x = sympy.Symbol("x")
    sympy.simplify(sympy.sin(x) / x + 1)


def _cases(goal: Goal) -> list[Goal]:
    """One problem for each value of the symbols that have only a few, such as ±."""
    options = {
        name: variable.choices
        for name, variable in goal.variables.items()
        if variable.choices and variable.domain != "index" and name in goal.claim.free
        if not variable.lengths and not variable.shape
    }
    cases = []
    for values in product(*options.values()):
        chosen = dict(zip(options, values, strict=True))
        claim, *premises = (terms.substitute(term, chosen) for term in (goal.claim, *goal.premises))
        cases.append(goal._replace(claim=claim, premises=tuple(premises)))
        if len(cases) > _MAX_CASES:
            raise Unprovable
    return cases
