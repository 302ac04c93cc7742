"""Poses one step of a claim as a problem, with the premises that bear on it."""

from contextlib import suppress
from typing import NamedTuple

from proofdeck.algebra import terms
from proofdeck.algebra.errors import FormulaError, Unreadable
from proofdeck.algebra.meaning import calls, derivatives, laws, symbols
from proofdeck.algebra.meaning.chance import Chance
from proofdeck.algebra.meaning.distributions import CONVENTIONS
from proofdeck.algebra.meaning.elaboration import PLUS_OR_MINUS, Elaborator
from proofdeck.algebra.meaning.moments import by_moments
from proofdeck.algebra.meaning.ranges import within
from proofdeck.algebra.meaning.setting import Premise, Setting
from proofdeck.algebra.problem import HIDDEN, Problem
from proofdeck.algebra.reading.syntax import Syntax, label, names_in
from proofdeck.algebra.terms import ONE, TRUE, Term, make

_CONSTANTS_OF_INTEGRATION = ("C", "c", "K")


class Step(NamedTuple):
    left: Syntax
    relation: str
    right: Syntax


class Posed(NamedTuple):
    problem: Problem
    doubt: Unreadable | None = None  # why a counterexample would settle nothing
    special_case: Unreadable | None = None  # why the lack of one would settle nothing
    remark: str = ""  # what a reader of a counterexample should know
    to_prove: Problem | None = None  # the same claim, if another form of it suits the prover


def pose(setting: Setting, steps: list[Step], context: list[Syntax]) -> Posed:
    """The claim that one of the steps holds. `context` has all the sides of their chain."""
    meaning = Elaborator(setting, [*context, *_related(setting, context)])
    remark = ""
    if len(steps) == 1 and not meaning.is_event(steps[0].left):
        claim, remark = _comparison(meaning, steps[0], context)
    else:
        claim = make("or", *(meaning.relation(*step, {}) for step in steps))
        claim = claim.args[0] if len(steps) == 1 else claim
    return _with_premises(meaning, claim, setting.premises, remark)


def pose_premises(setting: Setting, premises: list[Premise]) -> Posed:
    """A claim that is true wherever these premises, and those that bear on them, can be met."""
    meaning = Elaborator(setting, [premise.condition for premise in setting.premises + premises])
    conditions = [_premise(meaning, premise) for premise in premises]
    return _with_premises(meaning, TRUE, setting.premises, "", conditions)


def pose_definition(setting: Setting, line: int) -> list[Posed]:
    """What must hold for the definitions and distributions on one line to fit their kinds."""
    found = []
    for table in (setting.values, setting.families, setting.functions):
        for name, rule in table.items():
            # The x of `h(x) = …` is not the sequence x, but may be one of its members.
            kinds = (setting.kinds.get(parameter) for parameter in rule.parameters)
            if rule.line == line and not any(kind and kind.lengths for kind in kinds):
                node = Syntax("name", text=name) if table is setting.values else rule.body
                meaning = Elaborator(setting, [node])
                # A body may be unreadable until its arguments are known; its uses will say so.
                with suppress(Unreadable):
                    meaning.term(node, {})
                    found.append(_with_premises(meaning, TRUE, setting.premises, ""))
    for law in setting.laws.values():
        if law.line == line:
            meaning = Elaborator(setting, [law.condition])
            requirement = laws.stated_law(meaning, law.condition).requirement()
            found.append(_with_premises(meaning, TRUE, setting.premises, "", [requirement]))
    return found


def check_shapes(setting: Setting, name: Syntax | None, relation: str, value: Syntax) -> None:
    """Raises IllShaped if the value does not fit together, or fit the declaration of `name`."""
    meaning = Elaborator(setting, [value])
    term = meaning.term(value, {})
    kind = setting.kinds.get(label(name)) if name else None
    if name and kind and kind.domain not in ("function", "event") and not kind.lengths:
        meaning.compare(meaning.term(name, {}), relation, term, value.at)


def _related(setting: Setting, sides: list[Syntax]) -> list[Syntax]:
    names = setting.reach(sides)[0]
    return [p.condition for p in setting.premises if names & names_in(p.condition)]


def _comparison(meaning: Elaborator, step: Step, context: list[Syntax]) -> tuple[Term, str]:
    left, right = (meaning.term(side, {}) for side in (step.left, step.right))
    if ONE in right.shape and left.shape:
        left = calls.by_entry(meaning, step.left, {}) if step.left.op == "call" else left
    elif not right.shape and derivatives.is_jacobian(step.left):
        left = meaning.shapes.determinant(left, step.left.at)  # which has the same notation
    integrals = [part for part in terms.walk(left, right) if part.op == "antiderivative"]
    variable = integrals[0].args[1] if integrals else None
    if variable is None and any(
        name in left.free and name in right.free for name in _CONSTANTS_OF_INTEGRATION
    ):
        indefinite = (
            n for s in context for n in s.walk() if n.op == "integral" and n.args[2].op == "nothing"
        )
        variable = next((meaning.term(node.args[1], {}) for node in indefinite), None)
    if variable is not None:
        if step.relation != "=" or variable.op != "var":
            raise Unreadable(
                "an indefinite integral has no single value here", step.left.at, "give it limits"
            )
        left, right = (
            derivatives.undo_integrals(meaning, side, variable, step.left.at)
            for side in (left, right)
        )
        return meaning.compare(left, "=", right, step.right.at), "once both are differentiated"
    if (
        {step.left.op, step.right.op} & {"bracket"}
        and left.shape == right.shape[::-1]
        and any(side.op == "bracket" and side.args[0].op == "list" for side in step[::2])
    ):
        right = terms.transpose(right)  # a list in brackets is a row or a column, as needed
    claim = meaning.compare(left, step.relation, right, step.right.at)
    is_shared = any(n.op in ("pm", "mp") for n in step.left.walk())
    if not is_shared and any(n.op in ("pm", "mp") for n in step.right.walk()):
        signed = (
            terms.substitute(claim.args[1], {PLUS_OR_MINUS: s}) for s in (ONE, terms.MINUS_ONE)
        )
        claim = make(
            "or",
            *(terms.compare(step.relation, claim.args[0], side) for side in signed),
            name=PLUS_OR_MINUS,
        )
    return claim, ""


def _premise(meaning: Elaborator, premise: Premise) -> Term:
    """Its condition, for every value of the indices that it leaves free."""
    node = premise.condition
    scripts = (names_in(n.args[1]) for n in node.walk() if n.op in ("sub", "upper"))
    subscripts = (n for n in node.walk() if n.op == "sub" and _has_entries(meaning, n.args[0]))
    counters = meaning.setting.usage.counters.union(*(names_in(n.args[1]) for n in subscripts))
    letters = sorted(
        name for name in set().union(*scripts) & counters if not meaning.setting.defines(name)
    )
    letters = [name for name in letters if not _is_size(meaning, name)]
    indices = {name: meaning.shapes.fresh(name) for name in letters}
    condition = meaning.condition(node, indices)
    if premise.guards:
        condition = _guarded(condition, meaning.condition(Syntax("and", premise.guards), indices))
    for name, index in indices.items():
        if index.name not in condition.free:
            continue
        if (last := meaning.ranges.get(index.name)) is not None:
            condition = make("all", condition, index, ONE, last)
        else:
            condition = make("all", condition, index, ONE, terms.number(12), name=name)
    return condition


def _guarded(condition: Term, guard: Term) -> Term:
    """An equation stays one, since that is what sampling can solve."""
    if (condition.op, condition.name) != ("compare", "="):
        return make("or", make("not", guard), condition)
    gap = terms.sub(*condition.args)
    zero = terms.zeros(gap.shape)
    return terms.compare("=", make("cases", gap, guard, zero, TRUE, shape=gap.shape), zero)


def _has_entries(meaning: Elaborator, base: Syntax) -> bool:
    kind = meaning.setting.kinds.get(label(base))
    return base.op == "bracket" or bool(kind and (kind.shape or kind.lengths))


def _is_size(meaning: Elaborator, name: str) -> bool:
    kinds = meaning.setting.kinds.values()
    return any(name in names_in(size) for kind in kinds for size in (*kind.shape, *kind.lengths))


def _kind_conditions(meaning: Elaborator, name: str) -> list[Term]:
    """What a `let` line says of a name that a `given` defines."""
    kind = meaning.setting.kinds[name]
    if kind.is_random or (kind.domain == "real" and not kind.properties):
        return []
    value = symbols.symbol(meaning, Syntax("name", text=name), {})
    if any(part.op in ("optimum", "random") for part in terms.walk(value)):
        return []
    found = within(value, kind.domain)
    if "symmetric" in kind.properties and value is not terms.transpose(value):
        found.append(terms.compare("=", value, terms.transpose(value)))
    return found


def _is_used_elsewhere(applied: list[Term], claim: Term) -> bool:
    """Whether the claim takes a premise's function at other points, which it may speak of too."""
    names = {call.name for call in applied}
    return any(p.op == "apply" and p.name in names and p not in applied for p in terms.walk(claim))


def _with_premises(
    meaning: Elaborator,
    claim: Term,
    premises: list[Premise],
    remark: str,
    own: list[Term] | None = None,
) -> Posed:
    setting, chosen = meaning.setting, list(own or [])
    declared = [name for name in setting.kinds if name in setting.values]
    for name in filter(meaning.mentioned.__contains__, declared):
        chosen += _kind_conditions(meaning, name)
    chosen += [part for condition in meaning.requirements for part in _conjuncts(condition)]
    doubts = list(meaning.doubts)
    waiting: list[Term] = []
    for name in (name for name in declared if name not in meaning.mentioned):
        with suppress(FormulaError):  # the audit of its line reports it
            waiting += _kind_conditions(meaning, name)
    for premise in premises:
        try:
            waiting.append(_premise(meaning, premise))
        except FormulaError as error:
            if names_in(premise.condition) & meaning.mentioned:
                doubts.append(
                    Unreadable(f"a premise cannot be used: {error.message}", 0, error.hint)
                )
    doubts += [
        Unreadable(f"a `check` line cannot be used: {e.message}", 0, e.hint)
        for _, e in setting.errors
    ]
    waiting = [part for condition in waiting for part in _conjuncts(condition)]
    while True:
        names = _bearing(meaning, [claim, *chosen])
        more = [
            c for c in waiting if c not in chosen and (_own_names(meaning, c) & names or not c.free)
        ]
        if not more:
            break
        chosen += dict.fromkeys(more)
    for condition in chosen[:]:
        applied = [
            p for p in terms.walk(condition) if p.op == "apply" and any(a.free for a in p.args)
        ]
        if (
            applied
            and condition.name == "="
            and (rates := _differentiated(meaning, condition, applied))
        ):
            chosen += rates
        elif (
            (applied and condition.name == "=")
            or _is_used_elsewhere(applied, claim)
            or (condition.op == "all" and condition.name)
        ):
            message = (
                "a premise about all values of a function or an endless sequence cannot be sampled"
            )
            doubts.append(Unreadable(message, 0, "define it outright"))
    for name, rule in setting.values.items():
        if rule.body.op == "bigcup" and setting.disjoint and name not in meaning.mentioned:
            hint = r"if it is the whole sample space, write `\Omega`"
            doubts.append(Unreadable(f"nothing says what `{name}` is", 0, hint))
    moments = by_moments(meaning, claim, chosen)
    # Both are made first, since lowering changes what the random variables are.
    over_outcomes = Chance(meaning, [claim, *chosen])
    over_moments = Chance(meaning, [claim, *chosen], moments) if moments else None
    posed = _without_chance(over_outcomes, claim, chosen, doubts, remark)
    if over_moments:
        with suppress(Unreadable):  # it has more than means and covariances
            sampled = _without_chance(over_moments, claim, chosen, doubts, remark)
            return posed._replace(problem=sampled.problem, to_prove=posed.problem)
    return posed


def _without_chance(
    chance: Chance, claim: Term, premises: list[Term], doubts: list[Unreadable], remark: str
) -> Posed:
    meaning = chance.meaning
    known = len(meaning.doubts)
    chosen = premises + [
        part for condition in chance.requirements() for part in _conjuncts(condition)
    ]
    lowered = [chance.lowered(condition) for condition in (claim, *chosen)]
    shown = chance.shown()
    default = meaning.size(Syntax("name", text=HIDDEN + "size"))
    claim, *chosen = (meaning.shapes.settled(condition, default) for condition in lowered)
    doubts = doubts + meaning.doubts[known:]
    is_complex = terms.IMAGINARY in terms.walk(claim, *chosen) or any(
        meaning.variables[name].domain == "complex" for name in claim.free
    )
    remarks = [remark, *(CONVENTIONS.get(law.name, "") for law in chance.laws.values())]
    remarks += chance.remarks()
    remarks += ["entropy is in nats"] * meaning.has_entropy
    problem = Problem(
        claim, tuple(chosen), meaning.variables, is_complex, tuple(shown), meaning.has_transform
    )
    return Posed(
        problem, next(iter(doubts), None), chance.special_case, "; ".join(filter(None, remarks))
    )


def _differentiated(meaning: Elaborator, equation: Term, applied: list[Term]) -> list[Term]:
    """An equation such as x² + y² = 1, in which y depends on x, also holds once differentiated."""
    variables = {argument for call in applied for argument in call.args}
    is_implicit = all(call.name[:-2] not in meaning.setting.usage.bracketed for call in applied)
    if not is_implicit or len(variables) > 1 or (x := variables.pop()).op != "var" or x.shape:
        return []
    t = meaning.shapes.fresh("t")
    gap = terms.substitute(terms.sub(*equation.args), {x.name: t})
    rates = (make("derivative", gap, t, x, order, shape=gap.shape) for order in (ONE, terms.TWO))
    return [terms.compare("=", rate, terms.zeros(gap.shape)) for rate in rates]


def _conjuncts(condition: Term) -> list[Term]:
    return (
        [c for part in condition.args for c in _conjuncts(part)]
        if condition.op == "and"
        else [condition]
    )


def _own_names(meaning: Elaborator, condition: Term) -> frozenset[str]:
    """The names that a premise constrains. One about a matrix does not constrain its size."""
    sizes = {
        n
        for n in condition.free
        if n in meaning.variables and "size" in meaning.variables[n].properties
    }
    return condition.free - sizes or condition.free


def _bearing(meaning: Elaborator, conditions: list[Term]) -> set[str]:
    names = set().union(*(condition.free for condition in conditions))
    for name in sorted(names):
        if name in meaning.setting.laws:
            law = laws.stated_law(meaning, meaning.setting.laws[name].condition)
            names.update(*(parameter.free for parameter in law.parameters))
        if variable := meaning.variables.get(name):
            names.update(*(length.free for length in variable.lengths if length))
    return names
