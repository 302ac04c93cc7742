"""`⟹`, `⟸` and `⟺`: each stage is judged with its neighbour as the premise."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from proofdeck.algebra.check.chain import judge_chain
from proofdeck.algebra.check.statements import Formula, judge_group, letters_in, with_alternatives
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.syntax.statements import Chain, Statement
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell

ARROWS = ("implies", "because", "iff")
_MAX_CASES = 16
_DERIVATIVES = (r"\frac{d}", r"\frac{\partial}", r"\nabla")


_NOT_WHOLE = Result("skipped", "an implication that rests on more than the formula is not judged")


def _hypotheses(context: Context, chains: list[Chain]) -> Iterator[Result]:
    """What is asserted, and not merely supposed, before the first arrow."""
    for chain in chains:
        start = chain.sides[0]
        is_worked_out = spell(start).startswith(_DERIVATIVES) or any(
            map(context.defines, letters_in(start))
        )
        if len(chain.relations) > 1 and is_worked_out:  # as in f'(x) = 2x − 4 = 0
            yield judge_chain(context, chain.between(0, len(chain.relations) - 1))
        elif not letters_in(*chain.sides):
            yield judge_chain(context, chain)


def _is_whole(context: Context, premises: list[Chain], conclusion: list[Chain]) -> bool:
    """Whether no letter of the conclusion needs the card's prose to say what it is."""
    supposed = letters_in(*(side for chain in premises for side in chain.sides))
    on_every_side = set.intersection(*map(letters_in, conclusion[0].sides))
    rest = (
        letters_in(*(side for chain in conclusion for side in chain.sides))
        - supposed
        - on_every_side
    )
    return all(name in context.types or context.defines(name) for name in rest)


def judge_implication(formula: Formula, found: list[Statement]) -> Iterator[Result]:
    stages: list[list[Statement]] = [[]]
    conditions: list[Chain] = []
    for statement in found:
        if statement.role in ARROWS:
            stages.append([])
        is_aside = statement.role == "condition" and len(stages) > 1
        conditions += [statement.chain] * is_aside
        stages[-1] += [statement] * (not is_aside)
    yield from _hypotheses(formula.context(), [statement.chain for statement in stages[0]])
    arrows = sum(t.kind == Tok.CONNECTIVE and t.text in ARROWS for t in formula.tokens[1:])
    if len(stages) <= arrows:  # a stage is in words
        yield _NOT_WHOLE
        return
    for earlier, later in pairwise(stages):
        if later[0].role != "because":
            yield from _follows(formula, earlier, later, conditions)
        if later[0].role != "implies":
            yield from _follows(formula, later, earlier, conditions)


def _follows(
    formula: Formula, earlier: list[Statement], later: list[Statement], conditions: list[Chain]
) -> Iterator[Result]:
    groups = (
        [signed for chain in group for signed in _each_sign(chain)]
        for group in with_alternatives(earlier)
    )
    for case in islice(itertools.product(*groups), _MAX_CASES):
        premises = [*case, *conditions]
        context = formula.context(premises, is_supposing=True)
        for chains in with_alternatives(later):
            result = judge_group(context, chains)
            is_refuted = result.verdict == "refuted" and _is_whole(context, premises, chains)
            yield result if is_refuted or result.verdict in VERIFIED else _NOT_WHOLE


def _each_sign(chain: Chain) -> list[Chain]:
    """As a premise, x = ±2 is two cases."""

    def signed(tokens: Tokens, signs: dict[str, str]) -> Tokens:
        return tuple(
            replace(
                t, text=signs.get(t.text, t.text), parts=tuple(signed(p, signs) for p in t.parts)
            )
            for t in tokens
        )

    choices = ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})
    return list(
        dict.fromkeys(
            chain._replace(sides=tuple(signed(s, c) for s in chain.sides)) for c in choices
        )
    )
