"""Reads the events and values between the brackets of a probability, and conditions on them."""

from collections.abc import Sequence
from typing import NamedTuple

from proofdeck.algebra.context.densities import (
    capital_of,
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
    loose_in,
    observed,
    pin,
    random_in,
)
from proofdeck.algebra.probability.measures import Mean, is_about_chance, smooth_parameters
from proofdeck.algebra.probability.solving import where
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in, stem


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
            variable: Term | None = elab.term(owners[place], without_random(elab, scope))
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


def without_random(elab: Elaborator, scope: Scope) -> Scope:
    return {name: value for name, value in scope.items() if not elab.context.is_random(name)}


def without_parameters(
    elab: Elaborator, given: Sequence[Syntax], about: Sequence[Term], measure: str
) -> list[Syntax]:
    """What is left after the bar, without the parameters that the distribution has anyway."""
    context = elab.context
    stated = [context.laws[name].condition for name in random_in(*about) if name in context.laws]
    stated += [context.laws[n].condition for n in context.reach(stated)[0] if n in context.laws]
    fixed = context.reach(stated)[0].union(smooth_parameters(elab, measure))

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
