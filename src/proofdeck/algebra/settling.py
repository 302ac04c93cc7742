"""Settles one step: first a search for a counterexample, then a proof, then a longer search."""

from proofdeck.algebra import terms
from proofdeck.algebra.meaning.posing import Posed
from proofdeck.algebra.numeric.describing import plain_name
from proofdeck.algebra.numeric.search import QUICK, THOROUGH, Search
from proofdeck.algebra.problem import HIDDEN, Problem, Variable
from proofdeck.algebra.rulings import Ruling

_MAX_REPAIRS = 8
_IN_WORDS = {
    "integer": "an integer",
    "imaginary unit": "the imaginary unit",
    "probability": "between 0 and 1",
}


def settle(posed: Posed, suggests: bool = True) -> Ruling:
    problem = posed.problem
    if (problem.claim.op, problem.claim.name) == ("compare", r"\ne"):
        return _unequal(posed)
    search = Search(problem)
    search.run(QUICK)
    is_open = not search.counterexample and (
        search.held or search.inconclusive or search.is_exhausted
    )
    if (
        is_open
        and not posed.special_case
        and _uses_both_signs(search)
        and (method := proof_of(posed.to_prove or problem))
    ):
        return Ruling("proved", method)
    search.run(THOROUGH)
    if search.counterexample or (search.divergence and not search.held and not search.inconclusive):
        return _refutation(posed, search, suggests)
    if not search.is_convincing:
        return _unsettled(search)
    if not _uses_both_signs(search):
        hint = "write the one sign that holds"
        return Ruling(
            "undecided" if problem.premises else "refuted", "only one sign of `±` ever holds", hint
        )
    if search.is_too_coarse:
        return Ruling("undecided", "so many decimal places cannot be confirmed", r"write `\approx`")
    if posed.special_case:
        return Ruling("undecided", posed.special_case.message, posed.special_case.hint)
    return Ruling("tested", f"held at {search.held} sampled point{'s' * (search.held > 1)}")


def proof_of(problem: Problem, share: int = 1) -> str:
    from proofdeck.algebra.symbolic.proving import prove  # sympy takes long to load

    return prove(problem, share)


def _uses_both_signs(search: Search) -> bool:
    if search.problem.claim.name != "±" or len(search.alone) != 1:
        return True
    search.run(THOROUGH)
    return len(search.alone) != 1 and not search.counterexample


def _refutation(posed: Posed, search: Search, suggests: bool) -> Ruling:
    if posed.doubt:
        return Ruling("undecided", posed.doubt.message, posed.doubt.hint, posed.doubt.at)
    where = f"for {search.divergence}, " if search.divergence.strip() else ""
    message = search.counterexample or f"{where}a side diverges, or has no limit"
    if posed.remark:
        message += f" ({posed.remark})"
    return Ruling(
        "refuted",
        message,
        _repair(posed.problem) if suggests and search.budget.spent < 20_000 else "",
    )


def _unsettled(search: Search) -> Ruling:
    if search.is_exhausted or search.inconclusive:
        return Ruling(
            "undecided", "it could be neither proved nor evaluated within the limit on work"
        )
    if not search.satisfied:
        hint = "check the `given` lines, or state them as definitions"
        return Ruling("undecided", "no values were found that meet its premises", hint)
    hint = "look for a zero denominator, or add a `given` line that says where it is defined"
    if not search.problem.is_complex:
        hint += "; complex numbers need `let i : imaginary unit`"
    return Ruling("undecided", "a side is undefined at nearly every point that was tried", hint)


def _unequal(posed: Posed) -> Ruling:
    """`AB \\ne BA` means "not in general"; with a constant side, `\\ne` means "never"."""
    problem = posed.problem
    search = Search(problem)
    search.run(THOROUGH)
    if not search.counterexample:
        if method := search.held and proof_of(problem):
            return Ruling("proved", method)
        return (
            Ruling("tested", "the sides differed at every point")
            if search.is_convincing
            else _unsettled(search)
        )
    if not all(side.free for side in problem.claim.args):
        return _refutation(posed, search, suggests=False)
    opposite = settle(
        posed._replace(problem=problem._replace(claim=terms.compare("=", *problem.claim.args))),
        False,
    )
    if opposite.verdict == "refuted":
        return Ruling("skipped", f"the sides differ in general, but {search.counterexample}")
    if opposite.verdict == "undecided":
        return opposite
    if not any(problem.variables[name].declared for name in problem.claim.free):
        return Ruling(
            "refuted",
            "the sides are always equal",
            "letters are real numbers unless a `let` line says otherwise",
        )
    return Ruling("refuted", f"the sides are always equal: {search.counterexample}")


def _repair(problem: Problem) -> str:
    """A narrower kind under which no counterexample is found."""
    names = [name for name in problem.variables if name in problem.claim.free and name[0] != HIDDEN]
    pairs = [(name, kind) for name in names for kind in _narrower(name, problem.variables[name])]
    options = [([name], kind) for name, kind in pairs[:_MAX_REPAIRS]]
    for kind in ("positive", "symmetric", "diagonal"):
        if len(group := [name for name, other in pairs if other == kind]) > 1:
            options.append((group, kind))
    for names, kind in options:
        if kind == "imaginary unit":
            claim = terms.substitute(problem.claim, {names[0]: terms.IMAGINARY})
            changed = problem._replace(claim=claim, is_complex=True)
        else:
            narrowed = {name: _as_kind(problem.variables[name], kind) for name in names}
            changed = problem._replace(variables=problem.variables | narrowed)
        search = Search(changed)
        search.run(QUICK._replace(points=14, tries=30, steps=2500, limit=12_000))
        if search.is_convincing and not search.counterexample:
            subject = " and ".join(map(plain_name, names)) + (" are" if len(names) > 1 else " is")
            line = f"let {', '.join(name.strip() for name in names)} : {kind}"
            line += " matrix(…)" * bool(problem.variables[names[0]].shape)
            condition = f"{subject} {_IN_WORDS.get(kind, kind)}"
            return f"it holds if {condition}; if that is meant, write `{line}`"
    return ""


def _narrower(name: str, variable: Variable) -> list[str]:
    if variable.shape:
        is_square = variable.shape[0] is variable.shape[1]
        return [
            k
            for k in ("symmetric", "orthogonal", "diagonal")
            if is_square and k not in variable.properties
        ]
    if variable.domain != "real" or variable.choices or variable.properties:
        return []
    if name in ("i", "j") and not variable.declared:
        return ["imaginary unit"]
    return ["positive", "integer"] if name in "nmk" else ["positive", "probability"]


def _as_kind(variable: Variable, kind: str) -> Variable:
    if variable.shape:
        return variable._replace(properties=variable.properties | {kind})
    return variable._replace(domain=kind)
