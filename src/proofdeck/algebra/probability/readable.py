"""Puts E and P back for the sums over outcomes, in the steps of a proof."""

from collections.abc import Callable, Mapping

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import HIDDEN
from proofdeck.algebra.core.terms import ONE, TWO, Op, Term, make
from proofdeck.algebra.probability.means import UNDECLARED, expect
from proofdeck.algebra.probability.outcomes import WEIGHTS, Outcomes
from proofdeck.algebra.probability.solving import factors_of


def readable_for(outcomes: Outcomes) -> Callable[[Term], Term]:
    """Each table of weights is scaled to add up to 1."""

    def rule(part: Term) -> Term:
        if part.op == Op.SUM:
            return _as_mean(outcomes, part) or part
        if part.op == Op.VAR and part.name.startswith(
            "the "
        ):  # a name that is only for a counterexample
            return make(Op.VAR, *part.args, name=HIDDEN + part.name)
        if part.op == Op.POW and part.args[0] is ONE:
            return ONE
        return ONE if _is_every_cell(part) else _as_chance(outcomes, part) or part

    def readable(term: Term) -> Term:
        found = terms.rewrite(term, rule)
        return (
            make(Op.VAR, name=HIDDEN) if any(n.endswith(UNDECLARED) for n in found.free) else found
        )

    return readable


def _is_every_cell(part: Term) -> bool:
    cells = {
        arg.args[0].args[1].name
        for arg in part.args
        if arg.op == Op.EXPECT and arg.args[0].op == Op.CASES
    }
    tables = {name.replace("^c", "") for name in cells}
    is_sum = part.op == Op.ADD and len(cells) == len(part.args) and len(tables) == 1
    return is_sum and len(cells) == 2 ** (tables.pop().count(r"\cap") + 1)


def _axes_of(outcomes: Outcomes, weight: Term) -> list[str] | None:
    if weight.op != Op.VAR or not weight.name.startswith(WEIGHTS) or not weight.name.endswith("\n"):
        return None
    return outcomes.axes_of(weight.name)


def _as_chance(outcomes: Outcomes, weight: Term) -> Term | None:
    """P(A ∩ Bᶜ), for one cell of a table of events."""
    axes = _axes_of(outcomes, weight)
    if not axes or any(
        a not in outcomes.types or outcomes.types[a].domain != "event" for a in axes
    ):
        return None
    if not set(weight.args) <= {ONE, TWO} or set(axes) & set(outcomes.families):
        return None
    names = (
        name if place is TWO else f"{name}^c" for name, place in zip(axes, weight.args, strict=True)
    )
    return expect(terms.indicator(make(Op.RANDOM, name=r" \cap ".join(names))))


def _as_mean(outcomes: Outcomes, total: Term) -> Term | None:
    body, indices = total, []
    while body.op == Op.SUM:
        body, index = body.args[:2]
        indices.append(index)
    factors, places = factors_of(body), dict[Term, str]()
    for weight in list(factors):
        if (axes := _axes_of(outcomes, weight)) and set(weight.args) <= set(indices):
            places |= dict(zip(weight.args, axes, strict=True))
            factors.remove(weight)
    if set(places) != set(indices) or len(set(places.values())) < len(places):
        return None
    found = _with_variables(outcomes, terms.mul(*factors), places)
    if any(index.name in found.free for index in indices):
        return None
    return ONE if found is ONE else expect(found)


def _with_variables(outcomes: Outcomes, body: Term, places: Mapping[Term, str]) -> Term:
    def rule(part: Term) -> Term:
        is_value = part.op == Op.VAR and part.args and part.name in outcomes.axes
        if is_value and places.get(part.args[0]) == outcomes.axes[part.name]:
            return make(
                Op.RANDOM, *part.args[1:], name=part.name.removesuffix(UNDECLARED), shape=part.shape
            )
        return part

    return terms.rewrite(body, rule)
