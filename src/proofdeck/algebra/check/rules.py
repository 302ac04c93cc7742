"""Joins the rules for expressions, conditions and probability into one elaborator."""

from proofdeck.algebra.core.terms import Term
from proofdeck.algebra.elaborate import calls, conditions, expressions
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import statistics
from proofdeck.algebra.syntax.tree import Syntax


class FullElaborator(Elaborator):
    def by_rule(self, node: Syntax, scope: Scope) -> Term:
        return statistics.known(self, node, scope) or expressions.expression(self, node, scope)

    def condition(self, node: Syntax, scope: Scope) -> Term:
        return conditions.condition(self, node, scope)

    def apply(self, head: Syntax, values: list[Term], scope: Scope) -> Term:
        return calls.apply(self, head, values, scope)

    def implied(self, node: Syntax, scope: Scope) -> Term | None:
        return calls.implied(self, node, scope)
