"""A formula as a function of some of its letters, for drawing it or scanning for its zeros."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any
from zlib import crc32

from proofdeck.algebra.check.rules import FullElaborator
from proofdeck.algebra.context.context import Given
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import INTEGER_DOMAINS, Goal
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.refute.points import Point
from proofdeck.algebra.refute.rules import FullEvaluator
from proofdeck.algebra.syntax.tokens import Tokens
from proofdeck.algebra.syntax.tree import Node


class Numeric:
    """Raises FormulaError for what has no value. Any other letter gets a fixed positive value."""

    def __init__(
        self, tokens: Tokens, names: Sequence[str], lines: Sequence[Given], budget: Budget
    ) -> None:
        context = read_context([*(Line("let", f"{n} : real") for n in names), *lines], tokens)
        node = context.parse(tokens)
        elab = FullElaborator(context, [node])
        self.arguments = [elab.shapes.fresh(name) for name in names]
        read = elab.condition if node.op in (Node.CHAIN, Node.AND, Node.OR) else elab.term
        self.term = read(node, dict(zip(names, self.arguments, strict=True)))
        if not FullEvaluator.has_rules_for(self.term):
            raise Unreadable("this formula has no single value")
        self.parameters = sorted(self.term.free - {one.name for one in self.arguments})
        is_complex = terms.IMAGINARY in terms.walk(self.term)
        self._goal, self._budget = Goal(self.term, (), elab.variables, is_complex), budget
        self._point = Point(0, "plain", [], 0)
        for name in self.parameters:
            seed, variable = crc32(name.encode()), elab.variables.get(name)
            if not variable:
                raise Unreadable("a size in it is left open")
            is_whole = variable.domain in INTEGER_DOMAINS
            value = Fraction(2 + seed % 3) if is_whole else Fraction(1009 + seed % 997, 2003)
            self._point.cells[name, ()] = value

    def __call__(self, *values: Number) -> Any:
        return self.value_of(self.term, *values)

    def value_of(self, part: Term, *values: Number) -> Any:
        """Of a part of the formula; None where it is undefined. It may raise OutOfSteps."""
        evaluator = FullEvaluator(self._goal, self._point, self._budget)
        for argument, value in zip(self.arguments, values, strict=False):
            evaluator.bind(argument, value)
        try:
            return evaluator.value(part)
        except (Undefined, Inconclusive, OverflowError, ZeroDivisionError):
            return None

    def parts(self, op: Op) -> list[Term]:
        return [part for part in terms.walk(self.term) if part.op == op]
