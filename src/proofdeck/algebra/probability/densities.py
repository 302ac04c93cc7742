"""Probabilities, densities and distribution functions, under the names that a formula gives."""

from collections.abc import Sequence

from proofdeck.algebra.context.densities import (
    capital_of,
    is_density_call,
    variables_in_subscript,
)
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import laws
from proofdeck.algebra.probability.evidence import (
    Evidence,
    conditional,
    evidence,
    note_value,
    variable_for,
    without_parameters,
    without_random,
)
from proofdeck.algebra.probability.means import (
    Spike,
    loose_in,
    random_in,
)
from proofdeck.algebra.probability.measures import (
    density_calls,
    is_about_chance,
    mean_under,
    measure_named,
    sides_of,
    varied_names,
)
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_DUMMIES = {*"abijknstu", ""}  # the arguments of p that name no variable of their own


def _reads_as_density(elab: Elaborator, call: Syntax) -> bool:
    """f, q and π are as often something else, and p may be a polynomial."""
    head, context, calls = call.args[0], elab.context, density_calls(elab)
    letter = stem(head)
    if variables_in_subscript(context, head) or STATISTICS.get(letter) == "P":
        return True
    same = [other for other in calls if stem(other.args[0]) == letter]
    has_random = any(kind.is_random or kind.domain == "event" for kind in context.types.values())
    has_bar = any(other.args[2] != NOTHING for other in calls)
    heads = [n.args[0] for n in elab.nodes if n.op == Node.CALL and not is_density_call(n)]
    takers = [h for h in heads if stem(h) in (*STATISTICS, "D", "KL", "H")]
    if letter == "f":
        is_likelihood = any(other.args[2] != NOTHING for other in same)
        return head.op == Node.NAME and (
            is_likelihood or (has_random and _is_only_density(elab, same))
        )
    if letter == r"\pi":
        return has_bar
    if letter == "Q":
        return any(stem(h) in ("D", "KL") or "Q" in names_in(h) for h in takers)
    items = [item for other in same for item in other.arguments()]
    is_plain = all(label(i) or i.op in (Node.CHAIN, Node.POW) or elab.is_event(i) for i in items)
    values = {label(item) for other in same for item in sides_of(elab, other)[0]}
    is_primed = any(n.op == Node.PRIME for n in elab.nodes if label(n)[:-1] not in values)
    is_function = not is_plain or is_primed or bool(values & varied_names(elab))
    is_averaged = bool(takers) or any(n.op == Node.INNER for n in elab.nodes)
    return has_random or (not is_function and (letter == "p" or has_bar or is_averaged))


def _is_only_density(elab: Elaborator, calls: list[Syntax]) -> bool:
    """In E[f(X)] = Σ f(x) p(x), the density is p."""
    context = elab.context
    if any(label(law.condition) in ("f", "F") for law in context.laws.values()):
        return True
    if any(len(call.arguments()) > 1 for call in calls if call.args[0].op == Node.NAME):
        is_joint = any(variables_in_subscript(context, call.args[0]) for call in calls)
        if is_joint and not any(len(c.arguments()) > 1 and c.args[0].op == Node.SUB for c in calls):
            return True  # as in f(x, y) / f_Y(y)
    means = (
        n for n in elab.nodes if n.op == Node.CALL and STATISTICS.get(stem(n.args[0]), "P") != "P"
    )
    is_averaged = any(part in calls for mean in means for part in mean.args[1].walk())
    others = [call for call in density_calls(elab) if call.args[0] != calls[0].args[0]]
    has_sum = any(node.op == Node.SUM for node in elab.nodes)
    has_masses = has_sum and any(call.args[1].text == "=" for call in others)
    return not (
        is_averaged or has_masses or any(stem(c.args[0]) in ("p", "q", "f") for c in others)
    )


def only_variable(elab: Elaborator) -> Syntax | None:
    """That of f(t) or F(t), where there is no choice."""
    context = elab.context
    names = list(context.laws) or [name for name, kind in context.types.items() if kind.is_random]
    if len(names) != 1:
        return None
    whole = Syntax(Node.NAME, text=names[0])
    is_sequence = names[0] in context.law_indices or context.types[names[0]].lengths
    return Syntax(Node.SUB, (whole, Syntax(Node.NUMBER, text="1")), "1") if is_sequence else whole


def owners_of(elab: Elaborator, call: Syntax, scope: Scope) -> tuple[list[Syntax], list[Syntax]]:
    """The variables that the subscript names, before and after its bar."""
    inside = sides_of(elab, call)[0]
    before, after = variables_in_subscript(elab.context, call.args[0]) or ([], [])
    if len(before) == 1 < len(inside) and before[0].op == Node.MUL:  # f_{XY}
        before = list(before[0].args)
    is_loose = (
        not before
        and len(inside) == 1
        and inside[0].op != Node.CHAIN
        and not elab.is_event(inside[0])
    )
    if (
        is_loose
        and (
            stem(call.args[0]) in ("f", "F", "M")
            or elab.context.laws
            or label(inside[0]) in _DUMMIES
        )
        and (only := only_variable(elab))
    ):
        is_parameter = (
            label(inside[0])
            in elab.context.reach([law.condition for law in elab.context.laws.values()])[0]
        )
        kind = elab.context.types.get(label(inside[0]), Type())
        is_member = (
            only.op == Node.SUB and inside[0].op != Node.SUB and not (kind.lengths or kind.shape)
        )
        if (is_member or variable_for(elab, inside[0], scope) is None) and not is_parameter:
            before = [only]
    if before and len(before) != len(inside):
        raise Unreadable("the subscript and the arguments differ in number", call.at)
    return before, after


def density(elab: Elaborator, call: Syntax, scope: Scope, is_known: bool = False) -> Term | None:
    """P(A | B), p(x | y), f_{X,Y}(x, y) or q(z)."""
    head, context = call.args[0], elab.context
    if not is_known and not _reads_as_density(elab, call):
        return None
    inside, given = sides_of(elab, call)
    is_capital = STATISTICS.get(stem(head)) == "P"
    before, after = owners_of(elab, call, scope)
    measure = measure_named(elab, head)
    values = [
        i for i in inside if i.op != Node.CHAIN and not elab.is_event(i) and label(i) != r"\Omega"
    ]
    unknown = [i for i in values if not before and variable_for(elab, i, scope) is None]
    is_indexed = any(i.op == Node.SUB and names_in(i.args[1]) for i in unknown)
    if (
        is_indexed
        or not all(label(i) and not context.defines(label(i)) for i in unknown)
        or (unknown and stem(head) == "f" and not given)
    ):
        if is_capital:
            elab.condition(call.args[1], scope)  # raises
        return None
    if is_capital and not values:
        event = terms.indicator(elab.condition(call.args[1], scope))
        if random_in(event) or not event.free:
            _note_points(elab, event)
            rest = without_parameters(elab, given, [event], measure)
            known = evidence(elab, rest, scope, Spike.CONDITION, invents=not context.laws)
            return conditional(elab, known, mean_under(elab, scope, measure))(event)
        if not all(item.text == "=" and label(item.args[0]) for item in inside):
            raise Unreadable("nothing here is random", call.args[1].at, "add `let X : random`")
    is_mass = is_capital and all(
        STATISTICS.get(stem(c.args[0])) == "P" for c in density_calls(elab)
    )
    own = evidence(elab, inside, scope, Spike.MASS if is_mass else Spike.DENSITY, before, True)
    if stem(head) == "f" and head.op == Node.NAME:
        elab.assumptions.append("$f$ is the density")
    rest = without_parameters(elab, given, own.pins, measure)
    rest = [
        i.args[0]
        if i.op == Node.POW and i.args[1].text == "2" and not is_about_chance(elab, i)
        else i
        for i in rest
    ]
    if any(
        i.op == Node.SUB
        and names_in(i.args[1])
        and not elab.is_event(i)
        and variable_for(elab, i, scope) is None
        for i in rest
    ):
        return None
    is_named = bool(context.laws.keys() & random_in(*own.pins))
    known = evidence(elab, rest, scope, Spike.CONDITION, after, invents=not is_named)
    mean = conditional(elab, known, mean_under(elab, scope, measure))
    return own.around(mean(own.weighing(terms.ONE)))


def _note_points(elab: Elaborator, event: Term) -> None:
    for test in terms.conjuncts(event.args[1]):
        if test.op == Op.COMPARE and (test.name == "=" or elab.context.mode.is_lenient):
            note_value(elab, *test.args)


def distribution_function(elab: Elaborator, call: Syntax, scope: Scope) -> Term | None:
    """F_X(x) is P(X ≤ x), M_X(t) is E[exp(tX)], and G_X(z) is E[z^X]."""
    letter, (inside, given) = stem(call.args[0]), sides_of(elab, call)
    has_owner = variables_in_subscript(elab.context, call.args[0])
    if not has_owner and (call.args[0].op == Node.SUB or letter == "G"):
        return None
    before, after = owners_of(elab, call, scope)
    if letter == "M" and not before and (only := only_variable(elab)):
        before = [only]
    outer = without_random(elab, scope)
    variables: Sequence[Term | None] = [elab.term(o, outer) for o in before] or [
        variable_for(elab, i, scope) for i in inside
    ]
    found, body = Evidence([], [], []), list[Term]()
    for variable, item in zip(variables, inside, strict=False):
        if variable is None:
            return None
        if loose_in(value := elab.term(item, scope)):
            found.observed.append((symbol := elab.shapes.fresh("y", value.shape), value))
            value = symbol
        if letter != "F":
            product = elab.shapes.product([terms.transpose(value), variable], call.at)
            if product.shape:
                raise Unreadable("a generating function needs an argument of its variable's size")
            body.append(
                terms.function("exp", product) if letter == "M" else terms.power(value, variable)
            )
        elif value is not terms.INFINITY:
            note_value(elab, variable, value)
            found.tests.append(elab.compare(variable, r"\le", value, call.at))
    if call.args[0].op == Node.NAME:
        role = "distribution" if letter == "F" else "moment generating"
        elab.assumptions.append(f"${letter}$ is the {role} function")
    whole = found.weighing(terms.mul(*body))
    known = evidence(
        elab, without_parameters(elab, given, [whole], ""), scope, Spike.CONDITION, after
    )
    return found.around(conditional(elab, known, mean_under(elab, scope))(whole))


def over_all_values(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """The integral of a density, if its limits leave none of the values out."""
    body, variable, lower, upper = node.args
    name, context = label(variable), elab.context
    if not any(
        is_density_call(part) and name in names_in(part) for part in context.reach([body])[1]
    ):
        return None
    if lower == NOTHING and {"F", "C"} & (elab.mentioned - context.types.keys()):
        return None  # an antiderivative
    kind = context.types.get(name) or context.types.get(capital_of(name), Type())
    x = elab.shapes.fresh(
        name,
        tuple(
            map(
                elab.size,
                kind.shape or (kind.lengths and (*kind.lengths, Syntax(Node.NUMBER, text="1"))),
            )
        ),
    )
    value = elab.term(body, {**scope, name: x})
    pins = [p for p in terms.walk(value) if p.op == Op.DENSITY and x.name in p.args[1].free]
    owners = [
        p.args[0]
        for p in pins
        if p.args[1] is x and p.args[0].op == Op.RANDOM and not p.args[0].args
    ]
    ends = (terms.neg(terms.INFINITY), terms.INFINITY)
    if upper != NOTHING:
        own = laws.ENDS.get(elab.variables[owners[0].name].domain) if owners else None
        if tuple(elab.scalar(end, scope, "a limit") for end in (lower, upper)) not in (ends, own):
            return None
    if owners:
        return make(Op.OUTCOMES, value, x, name="integral", shape=value.shape)
    return make(Op.INTEGRAL, value, x, *ends) if pins and not x.shape and not value.shape else None
