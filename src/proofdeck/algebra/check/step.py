"""Settles one step: first a search for a counterexample, then a proof, then a longer search."""

from functools import partial

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import HIDDEN, Elaborated, Goal, Variable
from proofdeck.algebra.core.proof import Proof, in_words, is_complete
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.core.work import account
from proofdeck.algebra.prove.polynomials import by_multiplying_out
from proofdeck.algebra.refute.counterexamples import plain_name
from proofdeck.algebra.refute.domains import find_gap
from proofdeck.algebra.refute.search import GLANCE, QUICK, SCREENING, THOROUGH, Search
from proofdeck.model import Verdict

_MAX_REPAIRS = 8
_IN_WORDS = {
    "integer": "an integer",
    "imaginary unit": "the imaginary unit",
    "probability": "between 0 and 1",
}


def decide(elaborated: Elaborated, suggests: bool = True) -> Result:
    """Rival readings and the tasks of a card often come to one goal, which is settled once."""
    goal, known = elaborated.goal, account().known
    doubts = (elaborated.doubt, elaborated.special_case)
    key = (
        goal._replace(variables=(), readable=None),  # type: ignore[arg-type]
        *goal.variables.items(),
        *(doubt and (doubt.message, doubt.at) for doubt in doubts),
        elaborated._replace(goal=None, doubt=None, special_case=None, to_prove=None),  # type: ignore[arg-type]
        suggests,
    )
    if key not in known:
        known[key] = _decided(elaborated, suggests)
    result: Result = known[key]
    return result


def _decided(elaborated: Elaborated, suggests: bool) -> Result:
    goal, result = elaborated.goal, _searched(elaborated, Search(elaborated.goal), suggests)
    is_written = suggests and not elaborated.is_screening  # and not made up for a proof
    if not result.is_verified or not is_written or not (gap := find_gap(goal)):
        return result
    message = f"for {gap}, the left side has a value but the right side has none"
    variables = [goal.variables[name] for name in goal.claim.free if name[0] != HIDDEN]
    is_whole = any(one.declared and one.domain == "integer" for one in variables)
    if goal.premises or is_whole or all(variable.declared for variable in variables):
        hint = "correct it, or rule those values out with a `given`"
        return Result("undecided", message, hint, reason="domain")
    assumptions = (*result.assumptions, "it is claimed only where its right side is defined")
    return result._replace(verdict="tested", message=message, assumptions=assumptions)


def _searched(elaborated: Elaborated, search: Search, suggests: bool) -> Result:
    goal = elaborated.goal
    if (goal.claim.op, goal.claim.name) == (Op.COMPARE, r"\ne"):
        return _unequal(elaborated, search)
    for effort, tactic in (
        () if elaborated.is_screening else ((GLANCE, by_multiplying_out), (QUICK, _by_sympy))
    ):
        search.run(effort)
        is_open = not search.counterexample and (
            search.held or search.inconclusive or search.is_exhausted
        )
        may_prove = is_open and not elaborated.special_case and _uses_both_signs(search)
        if may_prove and (result := _proved(tactic(elaborated.to_prove or goal), elaborated)):
            return result
    search.run(SCREENING if elaborated.is_screening else THOROUGH)
    if search.counterexample or (search.divergence and not search.held and not search.inconclusive):
        return _refutation(elaborated, search, suggests and not elaborated.is_screening)
    if not search.is_convincing:
        return _unsettled(search)
    if not _uses_both_signs(search):
        verdict: Verdict = "undecided" if goal.premises else "refuted"
        return Result(verdict, "only one sign of `±` ever holds", "write the one sign that holds")
    if search.is_too_coarse:
        return Result("undecided", "so many decimal places cannot be confirmed", r"write `\approx`")
    if elaborated.special_case:
        return Result("undecided", elaborated.special_case.message, elaborated.special_case.hint)
    points = f"{search.held} sampled point{'s' * (search.held > 1)}"
    return Result(
        "tested",
        f"held at {points}",
        assumptions=elaborated.assumptions,
        steps=(f"No proof was found, but it held at {points}.",),
    )


def _proved(proof: Proof, elaborated: Elaborated) -> Result | None:
    if not is_complete(proof):
        return None
    steps = (*elaborated.opening, *in_words(proof))
    return Result(
        "proved",
        " ".join(steps[-2:]).replace("$", "`"),
        assumptions=elaborated.assumptions,
        steps=steps,
    )


def _by_sympy(goal: Goal) -> Proof:
    from proofdeck.algebra.prove.prover import prove  # sympy takes long to load

    return prove(goal)


def _uses_both_signs(search: Search) -> bool:
    if search.goal.claim.name != "±" or len(search.alone) != 1:
        return True
    search.run(THOROUGH)
    return len(search.alone) != 1 and not search.counterexample


def _refutation(elaborated: Elaborated, search: Search, suggests: bool) -> Result:
    if elaborated.doubt:
        return Result(
            "undecided", elaborated.doubt.message, elaborated.doubt.hint, elaborated.doubt.at
        )
    if suggests:
        search.shrink()
    where = f"for {search.divergence}, " if search.divergence.strip() else ""
    message = search.counterexample or f"{where}a side diverges, or has no limit"
    if elaborated.remark:
        message += f" ({elaborated.remark})"
    repair = (
        partial(_repair, elaborated.goal) if suggests and search.budget.spent < 20_000 else None
    )
    return Result("refuted", message, assumptions=elaborated.assumptions, find_hint=repair)


def _unsettled(search: Search) -> Result:
    if search.is_exhausted:
        message = "it could be neither proved nor evaluated within the limit on work"
        return Result("undecided", message, reason="limit")
    if search.inconclusive:
        return Result("undecided", "it could be neither proved nor evaluated")
    if search.held >= 5:
        message = "it held wherever it was tried, but those points never put its premises to work"
        return Result("undecided", message, "state the premises as definitions")
    if not search.satisfied:
        hint = "check the `given` lines, or state them as definitions"
        return Result("undecided", "no values were found that meet its premises", hint)
    hint = "look for a zero denominator, or add a `given` line that says where it is defined"
    if not search.goal.is_complex:
        hint += "; complex numbers need `let i : imaginary unit`"
    return Result("undecided", "a side is undefined at nearly every point that was tried", hint)


def _unequal(elaborated: Elaborated, search: Search) -> Result:
    """`AB \\ne BA` means "not in general"; with a constant side, `\\ne` means "never"."""
    goal = elaborated.goal
    search.run(THOROUGH)
    if not search.counterexample:
        if (
            search.held
            and not elaborated.special_case
            and (result := _proved(_by_sympy(goal), elaborated))
        ):
            return result
        return (
            Result("tested", "the sides differed at every point")
            if search.is_convincing and not elaborated.special_case
            else _unsettled(search)
        )
    if not all(side.free for side in goal.claim.args):
        return _refutation(elaborated, search, suggests=False)
    opposite = decide(
        elaborated._replace(goal=goal._replace(claim=terms.compare("=", *goal.claim.args))),
        False,
    )
    if opposite.verdict == "refuted":
        message = f"the sides differ in general, but {search.counterexample}"
        return Result("skipped", message, reason="differs")
    if opposite.verdict == "undecided":
        return opposite
    if not any(goal.variables[name].declared for name in goal.claim.free):
        return Result(
            "refuted",
            "the sides are always equal",
            "letters are real numbers unless a `let` line says otherwise",
        )
    return Result("refuted", f"the sides are always equal: {search.counterexample}")


def _repair(goal: Goal) -> str:
    """A narrower kind under which no counterexample is found."""
    names = [name for name in goal.variables if name in goal.claim.free and name[0] != HIDDEN]
    pairs = [(name, kind) for name in names for kind in _narrower(name, goal.variables[name])]
    options = [([name], kind) for name, kind in pairs[:_MAX_REPAIRS]]
    for kind in ("positive", "symmetric", "diagonal"):
        if len(group := [name for name, other in pairs if other == kind]) > 1:
            options.append((group, kind))
    for names, kind in options:
        if kind == "imaginary unit":
            claim = terms.substitute(goal.claim, {names[0]: terms.IMAGINARY})
            changed = goal._replace(claim=claim, is_complex=True)
        else:
            narrowed = {name: _as_kind(goal.variables[name], kind) for name in names}
            changed = goal._replace(variables=goal.variables | narrowed)
        search = Search(changed)
        search.run(QUICK._replace(points=14, tries=30, steps=2500, limit=12_000))
        if search.is_convincing and not search.counterexample:
            subject = " and ".join(map(plain_name, names)) + (" are" if len(names) > 1 else " is")
            line = f"let {', '.join(name.strip() for name in names)} : {kind}"
            line += " matrix(…)" * bool(goal.variables[names[0]].shape)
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
