"""Finds what is wrong in a card's `let` and `given` lines themselves."""

from collections.abc import Sequence

from proofdeck.algebra.errors import FormulaError, IllShaped
from proofdeck.algebra.meaning.givens import read_setting
from proofdeck.algebra.meaning.posing import pose_definition, pose_premises
from proofdeck.algebra.numeric.search import THOROUGH, Search
from proofdeck.algebra.problem import Problem
from proofdeck.algebra.rulings import Fault, Line


def audit(lines: Sequence[Line]) -> list[Fault]:
    setting = read_setting(lines)
    faults = [_fault(lines, number, error) for number, error in setting.errors]
    setting.errors = []
    premises = setting.premises
    for number, line in enumerate(lines):
        if line.keyword != "given" or any(fault.line == number for fault in faults):
            continue
        # Each line is judged with those before it, so that the one that clashes is named.
        blamed = {fault.line for fault in faults}
        setting.premises = [p for p in premises if p.line <= number and p.line not in blamed]
        try:
            problems = [posed.problem for posed in pose_definition(setting, number)]
            if own := [premise for premise in premises if premise.line == number]:
                problems.append(pose_premises(setting, own).problem)
        except FormulaError as error:
            faults.append(_fault(lines, number, error))
            continue
        if not all(map(_can_be_met, problems)):
            message = "no values were found that satisfy this, with the lines before it"
            faults.append(Fault(number, "unsatisfiable", message, "correct or remove one of them"))
    return sorted(faults)


def _can_be_met(problem: Problem) -> bool:
    if not problem.premises:
        return True
    search = Search(problem)
    search.run(THOROUGH._replace(points=1))
    return bool(search.satisfied or search.inconclusive or search.is_exhausted)


def _fault(lines: Sequence[Line], number: int, error: FormulaError) -> Fault:
    code = "ill-shaped" if isinstance(error, IllShaped) else f"bad-{lines[number].keyword}"
    return Fault(
        number, code, error.message, error.hint or "correct the line, or remove it", error.at
    )
