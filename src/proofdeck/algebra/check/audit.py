"""Finds what is wrong in a card's `let` and `given` lines themselves."""

from collections.abc import Sequence

from proofdeck.algebra.check.goals import elaborate_definition, elaborate_premises
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.errors import FormulaError, IllShaped
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.results import Fault, Line
from proofdeck.algebra.refute.search import QUICK, THOROUGH, Search


def audit(lines: Sequence[Line]) -> list[Fault]:
    context = read_context(lines)
    faults = [_fault(lines, number, error) for number, error in context.errors]
    context.errors = []
    premises = context.premises
    for number, line in enumerate(lines):
        if line.keyword != "given" or any(fault.line == number for fault in faults):
            continue
        # Each line is judged with those before it, so that the one that clashes is named.
        blamed = {fault.line for fault in faults}
        context.premises = [p for p in premises if p.line <= number and p.line not in blamed]
        try:
            problems = [elaborated.goal for elaborated in elaborate_definition(context, number)]
            if own := [premise for premise in premises if premise.line == number]:
                problems.append(elaborate_premises(context, own).goal)
        except FormulaError as error:
            faults.append(_fault(lines, number, error))
            continue
        if not all(map(_can_be_met, problems)):
            message = "no values were found that satisfy this, with the lines before it"
            faults.append(Fault(number, "unsatisfiable", message, "correct or remove one of them"))
    return sorted(faults)


def _can_be_met(goal: Goal) -> bool:
    if not goal.premises:
        return True
    search = Search(goal)
    search.run(THOROUGH._replace(points=1, limit=QUICK.limit // 2))
    return bool(search.satisfied or search.inconclusive or search.is_exhausted)


def _fault(lines: Sequence[Line], number: int, error: FormulaError) -> Fault:
    code = "ill-shaped" if isinstance(error, IllShaped) else f"bad-{lines[number].keyword}"
    return Fault(
        number, code, error.message, error.hint or "correct the line, or remove it", error.at
    )
