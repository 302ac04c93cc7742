"""The rule that evaluates each kind of term."""

from typing import Any

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.numbers import Divergent, Undefined
from proofdeck.algebra.core.terms import INFINITY, Op, Term
from proofdeck.algebra.refute import analysis, integrals, optima
from proofdeck.algebra.refute.evaluator import EXACT_RULES, Evaluator, Rule


def _where_convergent(rule: Rule) -> Rule:
    """A transform that diverges has no value, which is no counterexample."""

    def evaluate(evaluator: Evaluator, term: Term) -> Any:
        try:
            return rule(evaluator, term)
        except Divergent:
            if term.name == terms.TRANSFORM:
                raise Undefined from None
            raise

    return evaluate


def _accumulated(evaluator: Evaluator, term: Term) -> Any:
    _, _, first, last = term.args
    is_endless = last is INFINITY or INFINITY in first.args
    return (analysis.endless if is_endless else EXACT_RULES[term.op])(evaluator, term)


class FullEvaluator(Evaluator):
    rules = EXACT_RULES | {
        Op.SUM: _where_convergent(_accumulated),
        Op.PROD: _accumulated,
        Op.DERIVATIVE: analysis.derivative,
        Op.LIMIT: analysis.limit,
        Op.INTEGRAL: _where_convergent(integrals.integral),
        Op.OPTIMUM: optima.optimum,
    }
