"""Gives a formula its verdict, from those of the statements that it makes."""

from collections.abc import Sequence

from proofdeck.algebra.check.chain import of_error, worst
from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.check.implication import ARROWS, judge_implication
from proofdeck.algebra.check.rivals import weighed
from proofdeck.algebra.check.statements import Formula, judge_group, letters_in, with_alternatives
from proofdeck.algebra.context.context import Context, Given, Mode
from proofdeck.algebra.core.assumptions import Rival
from proofdeck.algebra.core.errors import FormulaError, Unreadable
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import (
    Chain,
    Statement,
    hidden_relation,
    own_conditions,
    statements,
    with_connectives,
)
from proofdeck.algebra.syntax.tokens import Tok, Tokens, tokenize

MAX_RELATIONS = 60


def judge(
    written: str | Tokens,
    lines: Sequence[Given],
    lenient: bool = False,
    brief: bool = False,
    is_claim: bool = False,
) -> Result:
    """With `lenient`, what any common convention makes true is not refuted.

    With `brief`, there is only a short search: no proof, and no rival reading.
    """
    try:
        tokens = with_connectives(tokenize(written) if isinstance(written, str) else written)
    except FormulaError as error:
        return of_error(error)

    def retry(rival: Rival) -> Result:
        mode = Mode(rival.reading, True, lenient, is_claim)
        return _judged(Formula(tokens, [*lines, *rival.lines], mode))

    formula = Formula(tokens, lines, Mode(None, brief, lenient, is_claim))
    result = _judged(formula)
    return result if brief else weighed(result, formula.assumptions, retry, lenient)


def _judged(formula: Formula) -> Result:
    try:
        return _formula(formula)
    except FormulaError as error:
        return of_error(error)


def _formula(formula: Formula) -> Result:
    tokens = formula.tokens
    connectives = [token.text if token.kind == Tok.CONNECTIVE else "" for token in tokens]
    if "exists" in connectives:
        return Result("skipped", "a claim of existence is not judged")
    found = statements(tokens)
    if sum(len(statement.chain.relations) for statement in found) > MAX_RELATIONS:
        raise Unreadable(f"the formula has more than {MAX_RELATIONS} relations", 0, "split it up")
    if not found and (hidden := hidden_relation(tokens)):
        raise Unreadable("cannot read a relation in this place", hidden.at, "move it out")
    if set(ARROWS) & set(connectives[1:]):
        return worst(list(judge_implication(formula, found)))
    claims = with_alternatives([statement for statement in found if statement.role != "condition"])
    if not claims:
        return Result("skipped", "it states only a condition, or what follows from something else")
    plain = formula.context([s.chain for s in found if s.role == "condition"])
    if len(claims) == 1:
        return judge_group(plain, claims[0])
    # In `a = 2, b = 3, a + b = 5`, each definition serves the other statements.
    definitions = [
        chain.between(0, 1) for chain, *rest in claims if not rest and _defines(plain, chain)
    ]
    results = []
    for first, *rest in claims:
        others = [
            d for d in definitions if d.sides[0] != first.sides[0] or _is_reworked(found, d, first)
        ]
        context = formula.context(own_conditions(found, first) + others)
        result = judge_group(context, [first, *rest])
        results.append(result._replace(at=first.relations[0].at) if result.at < 0 else result)
    return worst(results)


def _defines(context: Context, chain: Chain) -> bool:
    return chain.relations[0].text == "=" and is_lone_name(context, chain.sides[0])


def _is_reworked(found: list[Statement], earlier: Chain, later: Chain) -> bool:
    """Whether `y = …` in a later row simplifies an earlier one, and is no second curve or case."""
    has_brackets = any(token.kind in (Tok.GROUP, Tok.FRAC) for token in earlier.sides[1])
    letters = letters_in(earlier.sides[1])
    is_plain = all(statement.role == "claim" for statement in found) and found[-1].row > 0
    is_first = earlier.relations[0].at == found[0].chain.relations[0].at < later.relations[0].at
    return (
        is_plain
        and is_first
        and has_brackets
        and bool(letters)
        and letters == letters_in(later.sides[1])
    )
