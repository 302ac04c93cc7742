"""Probabilities, densities and conditional means, under the names that a formula gives them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from proofdeck.algebra.context.densities import (
    DENSITY_LETTERS,
    capital_of,
    is_density_call,
    is_open,
    variables_in_subscript,
)
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import ZERO, Op, Term, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import laws
from proofdeck.algebra.probability.means import (
    UNDECLARED,
    Spike,
    expect,
    loose_in,
    observed,
    pin,
    random_in,
)
from proofdeck.algebra.probability.solving import where
from proofdeck.algebra.syntax.tokens import walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

Mean = Callable[[Term], Term]
_DUMMIES = {*"abijknstu", ""}  # the arguments of p that name no variable of their own


def is_about_chance(elab: Elaborator, node: Syntax) -> bool:
    return any(map(elab.context.is_random, elab.context.reach([node])[0]))


def _calls(elab: Elaborator) -> list[Syntax]:
    return [
        node for node in elab.nodes if is_density_call(node) and is_open(elab.context, node.args[0])
    ]


def _letter(head: Syntax) -> str:
    return DENSITY_LETTERS.get(stem(head), stem(head))


def measure_named(elab: Elaborator, head: Syntax) -> str:
    """Which distribution p, q or p_θ is. The usual one has no name."""

    def script(node: Syntax) -> str:
        is_own = node.op == Node.SUB and not variables_in_subscript(elab.context, node)
        return node.text if is_own else ""

    calls = [call for call in _calls(elab) if _letter(call.args[0]) == _letter(head)]
    scripts = {script(call.args[0]) for call in calls} | {script(head)}
    uses = {(script(call.args[0]), call.args[1:]) for call in calls}
    # In p_θ(x | z) p(z) they are parts of one model, but not in p_θ(x) / p(x).
    is_one = len(scripts) == 1 or (
        len(scripts - {""}) == 1
        and max(scripts).startswith("\\")
        and len(uses) == len({arguments for _, arguments in uses})
    )
    if not is_one and script(head):
        return label(head)
    laws_stated = (chain for _, chain in elab.context.givens if chain.relations[0].text == r"\sim")
    if _letter(head) != "p" and any(chain.sides[1][0].text == stem(head) for chain in laws_stated):
        elab.doubt(f"`{stem(head)}` is read as a second distribution", head.at, "call it `p`")
    return "" if _letter(head) == "p" else _letter(head)


def _after_semicolon(elab: Elaborator, item: Syntax) -> bool:
    """The tree does not keep the difference between p(x; θ) and p(x, θ)."""
    rows = [elab.context.formula, *(list(walk(s)) for _, c in elab.context.givens for s in c.sides)]
    start = min(node.at for node in item.walk() if node.at or node is item)
    groups = (part for row in rows for token in row for part in token.parts)
    return any(
        a.is_op(";") and b.at == start and b.text in names_in(item)
        for g in groups
        for a, b in pairwise(g)
    )


def sides_of(elab: Elaborator, call: Syntax) -> tuple[tuple[Syntax, ...], tuple[Syntax, ...]]:
    """The arguments that it is the density of, and those that it is given."""
    inside, given = call.args[1].items(), () if call.args[2] == NOTHING else call.args[2].items()
    cut = next((n for n in range(1, len(inside)) if _after_semicolon(elab, inside[n])), len(inside))
    return inside[:cut], inside[cut:] + given


def _varied(elab: Elaborator) -> set[str]:
    varying = (n for n in elab.nodes if n.op in (Node.DERIVATIVE, Node.OPTIMUM, Node.LIMIT))
    return {label(node.args[1]) for node in varying} - {""}


def _smooth_parameters(elab: Elaborator, measure: str) -> list[str]:
    """The θ of ∂/∂θ log p(x | θ), of which the distribution is an unknown function."""
    if not (varied := {name for name in _varied(elab) if not elab.context.is_random(name)}):
        return []
    found = []
    for call in (c for c in _calls(elab) if measure_named(elab, c.args[0]) == measure):
        inside, given = sides_of(elab, call)
        varied -= set(map(label, inside))
        found.append({*map(label, given), *names_in(call.args[0])})
    heads = (n.args[0] for n in elab.nodes if n.op == Node.CALL and stem(n.args[0]) in STATISTICS)
    found += [
        {label(h.args[1])}
        for h in heads
        if not measure and h.op == Node.SUB and label(h.args[1]) in varied
    ]
    names = sorted(varied.intersection(set[str]().union(*found)))
    if not elab.context.laws and not all(own >= set(names) for own in found):
        elab.doubt(f"nothing says which of these densities depend on `{names[0]}`", 0, "")
    return names


def mean_under(elab: Elaborator, scope: Scope, measure: str = "") -> Mean:
    """The expectation, at the values that binders have given to the parameters."""
    context = elab.context
    stated = context.reach([law.condition for law in context.laws.values()])[0] if scope else set()
    bound = {
        name: value
        for name, value in scope.items()
        if name in stated and isinstance(value, Term) and not context.is_random(name)
        if name not in context.law_indices.values() and not loose_in(value)
    }
    for name in _smooth_parameters(elab, measure):
        bound[name] = elab.term(Syntax(Node.NAME, text=name), scope)

    def mean(body: Term) -> Term:
        if not bound:
            return expect(body, measure)
        values = {p.args[1] for p in terms.walk(body) if p.op in (Op.COMPARE, Op.DENSITY)}
        counters = context.usage.counters  # the n of Σ_n P(X = n) is not that of Bin(n, p)
        return expect(
            body, measure, {n: v for n, v in bound.items() if v not in values or n not in counters}
        )

    return mean


def variable_for(elab: Elaborator, item: Syntax, scope: Scope) -> Term | None:
    """The X of which x is a value, if the lines make one random."""
    context, name = elab.context, label(item)
    outer = {
        key: value for key, value in scope.items() if key != name and not context.is_random(key)
    }
    if is_about_chance(elab, item):
        is_whole = name in context.laws and context.types[name].lengths
        return laws.vector(elab, item, outer) if is_whole else elab.term(item, outer)
    while item.op == Node.PRIME:
        item = item.args[0]
    owner = Syntax(Node.NAME, text=capital_of(label(item)), at=item.at)
    if item.op == Node.SUB and not is_about_chance(elab, owner):
        owner = Syntax(Node.NAME, text=capital_of(stem(item)), at=item.at)
        if owner.text in context.law_indices or context.types.get(owner.text, Type()).lengths:
            owner = Syntax(Node.SUB, (owner, item.args[1]), item.text, item.at)
    return variable_for(elab, owner, scope) if is_about_chance(elab, owner) else None


def _undeclared_variable(elab: Elaborator, item: Syntax) -> Term:
    name = label(item).rstrip("'")
    kind = elab.context.types.get(name, Type())
    plain = Type(kind.domain, kind.shape, choices=kind.choices) if not kind.lengths else Type()
    return symbols.free(elab, name + UNDECLARED, plain._replace(is_random=True), ())


def _value(elab: Elaborator, item: Syntax, scope: Scope, variable: Term) -> Term:
    name, context = label(item), elab.context
    kind = context.types.get(name)
    if name and name not in scope and not context.defines(name):
        if kind and kind.lengths:
            return (
                laws.vector(elab, item, scope)
                if variable.shape
                else symbols.free(elab, name + " ", None, ())
            )
        if not kind and (is_bold(name) or variable.shape or item.op == Node.PRIME):
            owner = context.types.get(variable.name, Type())
            return symbols.free(elab, name, Type(shape=owner.shape) if owner.shape else None, ())
    return elab.term(item, scope)


def note_value(elab: Elaborator, variable: Term, value: Term) -> None:
    """A formula for a density is about the values that the variable takes, unless it says more."""
    context = elab.context
    # A declared symbol keeps its kind, but no kind can say that a vector's entries add up to 1.
    is_symbol = value.op == Op.VAR and not value.args
    is_loose = is_symbol and (value.shape or value.name not in context.declared)
    if not is_loose or variable.op != Op.RANDOM or variable.name not in context.laws:
        return
    is_bounded = any(value.name in names_in(premise.condition) for premise in context.premises)
    if is_bounded or any(node.op == Node.CASES for node in elab.nodes):
        return
    law = laws.at_member(laws.law_of(elab, variable.name), next(iter(variable.args), terms.ONE))
    tests = [] if law.name == "table" else law.support(value, is_open=True)
    if tests := [t for t in tests if not random_in(t) and not any("#" in n for n in t.free)]:
        elab.requirements += tests
        elab.assumptions.append(f"${value.name}$ is one of the values of ${variable.name}$")
        own = elab.variables[value.name]
        if own.domain == "real":
            elab.variables[value.name] = own._replace(domain=laws.domain_of(law))


class Evidence(NamedTuple):
    """Events, and values of variables, as a factor under the expectation."""

    tests: list[Term]
    pins: list[Term]
    observed: list[tuple[Term, Term]]  # each symbol, and the random value that it stands for

    def weighing(self, body: Term) -> Term:
        if not self.tests:
            return terms.mul(*self.pins, body)
        if body.op == Op.CASES and body.args[::2] == (terms.ONE, ZERO):
            return terms.mul(*self.pins, terms.indicator(make(Op.AND, body.args[1], *self.tests)))
        return terms.mul(*self.pins, where(self.tests, terms.ONE), body)

    def around(self, body: Term) -> Term:
        for symbol, value in self.observed:
            body = observed(body, symbol, value)
        return body

    def fix(self, elab: Elaborator, variable: Term, value: Term, spike: Spike) -> None:
        if loose_in(value):
            self.observed.append((symbol := elab.shapes.fresh("y", variable.shape), value))
            value = symbol
        self.pins.append(pin(variable, value, spike))


def evidence(
    elab: Elaborator,
    items: Sequence[Syntax],
    scope: Scope,
    spike: Spike,
    owners: Sequence[Syntax] = (),
    invents: bool = False,
) -> Evidence:
    """With `invents`, a symbol that no line makes random is a value of a variable of its own."""
    found = Evidence([], [], [])
    for place, item in enumerate(items):
        is_equation = (item.op, item.text) == (Node.CHAIN, "=") and not elab.is_event(item.args[0])
        subject = item.args[0] if is_equation else item
        is_event = elab.is_event(item) or label(item) == r"\Omega" or item.bare().op == Node.CHAIN
        if place < len(owners) and not is_event:
            variable: Term | None = elab.term(owners[place], _without_random(elab, scope))
        elif is_equation or not is_event:
            variable = variable_for(elab, subject, scope)
        else:
            found.tests.append(elab.condition(item, scope))
            continue
        if variable is None and invents and label(subject):
            variable = _undeclared_variable(elab, subject)
        if variable is None and is_equation:
            found.tests.append(elab.condition(item, scope))
        elif variable is None:
            name = label(item) or "…"
            hint = f"add `let {name} : random` or `let {name} : event`"
            raise Unreadable(f"`{name}` is neither random nor an event", item.at, hint)
        elif not is_equation:
            value = _value(elab, item, scope, variable)
            note_value(elab, variable, value)
            found.fix(elab, variable, value, spike)
        elif loose_in(value := _value(elab, item.args[1], scope, variable)):
            found.pins.append(
                pin(
                    terms.sub(variable, value),
                    terms.zeros(value.shape),
                    Spike.CONDITION if spike is Spike.CONDITION else Spike.MASS,
                )
            )
        else:
            note_value(elab, variable, value)
            found.fix(elab, variable, value, spike if spike is Spike.CONDITION else Spike.MASS)
    return found


def _without_random(elab: Elaborator, scope: Scope) -> Scope:
    return {name: value for name, value in scope.items() if not elab.context.is_random(name)}


def without_parameters(
    elab: Elaborator, given: Sequence[Syntax], about: Sequence[Term], measure: str
) -> list[Syntax]:
    """What is left after the bar, without the parameters that the distribution has anyway."""
    context = elab.context
    stated = [context.laws[name].condition for name in random_in(*about) if name in context.laws]
    stated += [context.laws[n].condition for n in context.reach(stated)[0] if n in context.laws]
    fixed = context.reach(stated)[0].union(_smooth_parameters(elab, measure))

    def is_parameter(item: Syntax) -> bool:
        base = item.args[0] if item.op == Node.POW and item.args[1].op == Node.NUMBER else item
        name = label(base)
        is_value = is_about_chance(elab, base) or context.is_random(capital_of(name))
        return (name in fixed or stem(base) in fixed & context.types.keys()) and not is_value

    return [item for item in given if not is_parameter(item)]


def conditional(elab: Elaborator, given: Evidence, mean: Mean) -> Mean:
    if not given.tests and not given.pins:
        return mean
    return lambda body: given.around(
        terms.div(mean(given.weighing(body)), mean(given.weighing(terms.ONE)))
    )


def _reads_as_density(elab: Elaborator, call: Syntax) -> bool:
    """f, q and π are as often something else, and p may be a polynomial."""
    head, context, calls = call.args[0], elab.context, _calls(elab)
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
    is_function = not is_plain or is_primed or bool(values & _varied(elab))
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
    others = [call for call in _calls(elab) if call.args[0] != calls[0].args[0]]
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
    is_mass = is_capital and all(STATISTICS.get(stem(c.args[0])) == "P" for c in _calls(elab))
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
    outer = _without_random(elab, scope)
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
