"""Poses one step of a claim as a problem, with the premises that bear on it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from proofdeck.algebra.check.rules import FullElaborator
from proofdeck.algebra.context.context import Context, Premise
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import FormulaError, Unreadable
from proofdeck.algebra.core.goal import Elaborated as Elaborated
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, TRUE, Op, Term, make
from proofdeck.algebra.elaborate import calls, derivatives, symbols, transforms
from proofdeck.algebra.elaborate.elaborator import PLUS_OR_MINUS, Elaborator
from proofdeck.algebra.elaborate.ranges import within
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.probability import laws
from proofdeck.algebra.probability.lowering import lowered
from proofdeck.algebra.refute.rules import FullEvaluator
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in

_CONSTANTS_OF_INTEGRATION = ("C", "c", "K")


class Comparison(NamedTuple):
    left: Syntax
    relation: str
    right: Syntax

    def as_syntax(self) -> Syntax:
        return Syntax(Node.CHAIN, (self.left, self.right), self.relation, self.left.at)


def elaborate_claim(
    context: Context, steps: list[Comparison], neighbours: list[Syntax]
) -> Elaborated:
    """The claim that one of the steps holds. `neighbours` has all the sides of their chain."""
    elab = elaborator_for(context, neighbours)
    remark = ""
    if len(steps) == 1 and steps[0].relation in COMPARISONS and not elab.is_event(steps[0].left):
        claim, remark = _comparison(elab, steps[0], neighbours)
    else:
        claim = make(Op.OR, *(elab.condition(step.as_syntax(), {}) for step in steps))
        claim = claim.args[0] if len(steps) == 1 else claim
    opening = _definitions_used(elab) + ["Differentiate both sides."] * bool(remark)
    return with_premises(elab, claim, context.premises, remark)._replace(opening=tuple(opening))


def elaborator_for(context: Context, neighbours: list[Syntax]) -> Elaborator:
    return FullElaborator(context, [*neighbours, *_related(context, neighbours)])


def _definitions_used(elab: Elaborator) -> list[str]:
    names = [f"${name}$" for name in elab.unfolded]
    return [f"Put in the definition{'s' * (len(names) > 1)} of {', '.join(names)}."] * bool(names)


def elaborate_premises(context: Context, premises: list[Premise]) -> Elaborated:
    """A claim that is true wherever these premises, and those that bear on them, can be met."""
    elab = FullElaborator(context, [premise.condition for premise in context.premises + premises])
    conditions = [_premise(elab, premise) for premise in premises]
    return with_premises(elab, TRUE, context.premises, "", conditions)


def elaborate_definition(context: Context, line: int) -> list[Elaborated]:
    """What must hold for the definitions and distributions on one line to fit their kinds."""
    found = []
    for table in (context.values, context.families, context.functions):
        for name, rule in table.items():
            # The x of `h(x) = …` is not the sequence x, but may be one of its members.
            types = (context.types.get(parameter) for parameter in rule.parameters)
            if rule.line == line and not any(kind and kind.lengths for kind in types):
                node = Syntax(Node.NAME, text=name) if table is context.values else rule.body
                elab = FullElaborator(context, [node])
                # A body may be unreadable until its arguments are known; its uses will say so.
                with suppress(Unreadable):
                    elab.term(node, {})
                    found.append(with_premises(elab, TRUE, context.premises, ""))
    for law in context.laws.values():
        if law.line == line:
            elab = FullElaborator(context, [law.condition])
            requirement = laws.stated_law(elab, law.condition).requirement()
            found.append(with_premises(elab, TRUE, context.premises, "", [requirement]))
    return found


def check_shapes(context: Context, name: Syntax | None, relation: str, value: Syntax) -> None:
    """Raises IllShaped if the value does not fit together, or fit the declaration of `name`."""
    elab = FullElaborator(context, [value])
    term = elab.term(value, {})
    kind = context.types.get(label(name)) if name else None
    if name and kind and kind.domain not in ("function", "event") and not kind.lengths:
        elab.compare(elab.term(name, {}), relation, term, value.at)


def _related(context: Context, sides: list[Syntax]) -> list[Syntax]:
    names = context.reach(sides)[0]
    return [p.condition for p in context.premises if names & names_in(p.condition)]


def _comparison(elab: Elaborator, step: Comparison, neighbours: list[Syntax]) -> tuple[Term, str]:
    left, right = (elab.term(side, {}) for side in (step.left, step.right))
    if any(part.op == Op.INVERSE_TRANSFORM for part in terms.walk(left, right)):
        left, right = transforms.without_inverse(elab, left, right, step.left.at)
    if Node.DIFFERENTIAL in (step.left.op, step.right.op) and Op.VAR in (left.op, right.op):
        elab.doubt(
            "nothing says how these quantities depend on each other", step.left.at, "define one"
        )
    indices = [n for n in sorted(right.free) if elab.variables.get(n, Variable()).domain == "index"]
    if left.op == Op.OF_MATRIX and left.shape and not right.shape and len(indices) == 1:
        left = terms.entry(left, make(Op.VAR, name=indices[0]))  # eig(A) = λ_i, for each i
    if ONE in right.shape and left.shape:
        left = calls.by_entry(elab, step.left, {}) if step.left.op == Node.CALL else left
    elif not right.shape and derivatives.is_jacobian(step.left):
        left = elab.shapes.determinant(left, step.left.at)  # which has the same notation
    integrals = [part for part in terms.walk(left, right) if part.op == Op.ANTIDERIVATIVE]
    variable = integrals[0].args[1] if integrals else None
    if variable is None and any(
        name in left.free and name in right.free for name in _CONSTANTS_OF_INTEGRATION
    ):
        indefinite = (
            n
            for s in neighbours
            for n in s.walk()
            if n.op == Node.INTEGRAL and n.args[2].op == Node.NOTHING
        )
        variable = next((elab.term(node.args[1], {}) for node in indefinite), None)
    if variable is not None:
        if step.relation != "=" or variable.op != Op.VAR:
            raise Unreadable(
                "an indefinite integral has no single value here", step.left.at, "give it limits"
            )
        left, right = (
            derivatives.undo_integrals(elab, side, variable, step.left.at) for side in (left, right)
        )
        return elab.compare(left, "=", right, step.right.at), "once both are differentiated"
    if (
        {step.left.op, step.right.op} & {Node.BRACKET}
        and left.shape == right.shape[::-1]
        and any(side.op == Node.BRACKET and side.args[0].op == Node.LIST for side in step[::2])
    ):
        right = terms.transpose(right)  # a list in brackets is a row or a column, as needed
    claim = elab.compare(left, step.relation, right, step.right.at)
    is_shared = any(n.op in (Node.PM, Node.MP) for n in step.left.walk())
    if not is_shared and any(n.op in (Node.PM, Node.MP) for n in step.right.walk()):
        signed = (
            terms.substitute(claim.args[1], {PLUS_OR_MINUS: s}) for s in (ONE, terms.MINUS_ONE)
        )
        claim = make(
            Op.OR,
            *(terms.compare(step.relation, claim.args[0], side) for side in signed),
            name=PLUS_OR_MINUS,
        )
    return claim, ""


def _premise(elab: Elaborator, premise: Premise) -> Term:
    """Its condition, for every value of the indices that it leaves free."""
    node = premise.condition
    scripts = (names_in(n.args[1]) for n in node.walk() if n.op in (Node.SUB, Node.UPPER))
    subscripts = (n for n in node.walk() if n.op == Node.SUB and _has_entries(elab, n.args[0]))
    counters = elab.context.usage.counters.union(*(names_in(n.args[1]) for n in subscripts))
    letters = sorted(
        name for name in set().union(*scripts) & counters if not elab.context.defines(name)
    )
    letters = [name for name in letters if not _is_size(elab, name)]
    indices = {name: elab.shapes.fresh(name) for name in letters}
    condition = elab.condition(node, indices)
    if premise.guards:
        condition = _guarded(condition, elab.condition(Syntax(Node.AND, premise.guards), indices))
    for name, index in indices.items():
        if index.name not in condition.free:
            continue
        if (last := elab.ranges.get(index.name)) is not None:
            shifts = [0, *_shifts(condition, index)]
            first, last = terms.number(1 - min(shifts)), terms.add(last, terms.number(-max(shifts)))
            condition = make(Op.ALL, condition, index, first, last)
        else:
            condition = make(Op.ALL, condition, index, ONE, terms.number(12), name=name)
    return condition


def _shifts(condition: Term, index: Term) -> Iterator[int]:
    """The 1 of x_{n+1}. The premise holds for those n at which it speaks of members."""
    for part in terms.walk(condition):
        for place in part.args if part.op in (Op.VAR, Op.RANDOM, Op.ENTRY) else ():
            if place.op == Op.ADD and place.args[0] is index and place.args[1].op == Op.NUMBER:
                yield int(place.args[1].value)


def _guarded(condition: Term, guard: Term) -> Term:
    """An equation stays one, since that is what sampling can solve."""
    if (condition.op, condition.name) != (Op.COMPARE, "="):
        return make(Op.OR, make(Op.NOT, guard), condition)
    gap = terms.sub(*condition.args)
    zero = terms.zeros(gap.shape)
    return terms.compare("=", make(Op.CASES, gap, guard, zero, TRUE, shape=gap.shape), zero)


def _has_entries(elab: Elaborator, base: Syntax) -> bool:
    kind = elab.context.types.get(label(base))
    return base.op == Node.BRACKET or bool(kind and (kind.shape or kind.lengths))


def _is_size(elab: Elaborator, name: str) -> bool:
    types = elab.context.types.values()
    return any(name in names_in(size) for kind in types for size in (*kind.shape, *kind.lengths))


def _kind_conditions(elab: Elaborator, name: str) -> list[Term]:
    """What a `let` line says of a name that a `given` defines."""
    kind = elab.context.types[name]
    if kind.is_random or (kind.domain == "real" and not kind.properties):
        return []
    value = symbols.symbol(elab, Syntax(Node.NAME, text=name), {})
    if any(part.op in (Op.OPTIMUM, Op.RANDOM) for part in terms.walk(value)):
        return []
    found = within(value, kind.domain)
    if "symmetric" in kind.properties and value is not terms.transpose(value):
        found.append(terms.compare("=", value, terms.transpose(value)))
    return found


def _uses(
    term: Term, points: Mapping[str, Term], order: int = 0
) -> Iterator[tuple[str, tuple[Term, ...], int]]:
    """Each unknown function, with where it is taken and how often it is differentiated there."""
    if term.op == Op.DERIVATIVE:
        body, variable, point, count = term.args
        inner = {**points, variable.name: terms.substitute(point, points)}
        yield from _uses(body, inner, order + int(count.value or 99))
        return
    if term.op == Op.APPLY:
        yield term.name, tuple(terms.substitute(arg, points) for arg in term.args), order
    for arg in term.args:
        if any(name.endswith("()") for name in arg.free):
            yield from _uses(arg, points, order)


def _says_more(premise: Term, conditions: list[Term]) -> bool:
    """Whether a premise on a function may hold at points that the others speak of, too."""
    own = list(_uses(premise, {}))
    for name, point, order in (use for other in conditions for use in _uses(other, {})):
        orders = [count for other, place, count in own if (other, place) == (name, point)]
        if any(other == name for other, _, _ in own) and (not orders or order > max(orders)):
            return True
    is_general = any("_" not in letter for _, place, _ in own for x in place for letter in x.free)
    return is_general and premise.name == "=" and len({place for _, place, _ in own}) > 1


def with_premises(
    elab: Elaborator,
    claim: Term,
    premises: list[Premise],
    remark: str,
    own: list[Term] | None = None,
) -> Elaborated:
    context, chosen = elab.context, list(own or [])
    declared = [name for name in context.types if name in context.values]
    for name in filter(elab.mentioned.__contains__, declared):
        chosen += _kind_conditions(elab, name)
    chosen += [part for condition in elab.requirements for part in terms.conjuncts(condition)]
    doubts = list(elab.doubts)
    waiting: list[Term] = []
    for name in (name for name in declared if name not in elab.mentioned):
        with suppress(FormulaError):  # the audit of its line reports it
            waiting += _kind_conditions(elab, name)
    for premise in premises:
        try:
            waiting.append(_premise(elab, premise))
        except FormulaError as error:
            if names_in(premise.condition) & elab.mentioned:
                doubts.append(
                    Unreadable(f"a premise cannot be used: {error.message}", 0, error.hint)
                )
    doubts += [
        Unreadable(f"a `check` line cannot be used: {e.message}", 0, e.hint)
        for _, e in context.errors
    ]
    waiting = [part for condition in waiting for part in terms.conjuncts(condition)]
    while True:
        names = _bearing(elab, [claim, *chosen])
        more = [
            c for c in waiting if c not in chosen and (_own_names(elab, c) & names or not c.free)
        ]
        if not more:
            break
        chosen += dict.fromkeys(more)
    for condition in chosen[:]:
        applied = [
            p for p in terms.walk(condition) if p.op == Op.APPLY and any(a.free for a in p.args)
        ]
        if (
            applied
            and condition.name == "="
            and (rates := _differentiated(elab, condition, applied))
        ):
            chosen += rates
        elif (applied and _says_more(condition, [claim, *chosen])) or (
            condition.op == Op.ALL and condition.name
        ):
            message = (
                "a premise about all values of a function or an endless sequence cannot be sampled"
            )
            doubts.append(Unreadable(message, 0, "define it outright"))
    for name, rule in context.values.items():
        if rule.body.op == Node.BIGCUP and context.disjoint and name not in elab.mentioned:
            hint = r"if it is the whole sample space, write `\Omega`"
            doubts.append(Unreadable(f"nothing says what `{name}` is", 0, hint))
    if (
        any(part.name == r"\delta()" for part in terms.walk(claim))
        and r"\delta" not in context.declared
    ):
        elab.unread.append(Unreadable("a delta function has a value only under an integral"))
    far = (
        p for p in terms.walk(claim) if p.op == Op.LIMIT and terms.INFINITY in terms.walk(p.args[2])
    )
    if any(part.op == Op.APPLY for part in terms.walk(*far)):
        elab.unread.append(Unreadable("nothing says how this function behaves far out"))
    if elab.members and claim.free and claim.name != "=":
        elab.unread.append(Unreadable("only the first members of a recurrence can be compared"))
    chosen += [terms.substitute(c, elab.twins) for c in chosen if not c.free.isdisjoint(elab.twins)]
    found = lowered(elab, claim, chosen, doubts, remark)
    if not FullEvaluator.has_rules_for(found.goal.claim, *found.goal.premises):
        raise Unreadable("an indefinite integral or a random thing has no single value here")
    has_decimals = any(node.op == Node.NUMBER and "." in node.text for node in elab.nodes)
    return found._replace(goal=found.goal._replace(has_decimals=has_decimals))


def _differentiated(elab: Elaborator, equation: Term, applied: list[Term]) -> list[Term]:
    """An equation such as x² + y² = 1, in which y depends on x, also holds once differentiated."""
    variables = {argument for call in applied for argument in call.args}
    is_implicit = all(call.name[:-2] not in elab.context.usage.bracketed for call in applied)
    if not is_implicit or len(variables) > 1 or (x := variables.pop()).op != Op.VAR or x.shape:
        return []
    t = elab.shapes.fresh("t")
    gap = terms.substitute(terms.sub(*equation.args), {x.name: t})
    rates = (make(Op.DERIVATIVE, gap, t, x, order, shape=gap.shape) for order in (ONE, terms.TWO))
    return [terms.compare("=", rate, terms.zeros(gap.shape)) for rate in rates]


def _own_names(elab: Elaborator, condition: Term) -> frozenset[str]:
    """The names that a premise constrains. One about a matrix does not constrain its size."""
    sizes = {
        n for n in condition.free if n in elab.variables and "size" in elab.variables[n].properties
    }
    return condition.free - sizes or condition.free


def _bearing(elab: Elaborator, conditions: list[Term]) -> set[str]:
    names = set().union(*(condition.free for condition in conditions))
    for name in sorted(names):
        names |= laws.depends_on(elab, name)
        if variable := elab.variables.get(name):
            names.update(*(length.free for length in variable.lengths if length))
    return names
