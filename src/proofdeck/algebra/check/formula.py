"""Gives a formula its verdict, from those of the statements that it makes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofdeck.algebra.check.chain import judge_alternatives, judge_chain, of_error, worst
from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.check.rivals import weighed
from proofdeck.algebra.context.context import Context, Mode
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.assumptions import Assumption, Rival
from proofdeck.algebra.core.errors import FormulaError, Unreadable
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.syntax.statements import (
    Chain,
    Statement,
    hidden_relation,
    own_conditions,
    statements,
)
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS

MAX_RELATIONS = 60
_DERIVATIVES = (r"\frac{d}", r"\frac{\partial}", r"\nabla")
_NOT_WHOLE = Result("skipped", "an implication that rests on more than the formula is not judged")


class _Formula:
    """Reads the contexts of one formula's statements, and gathers what they assume."""

    def __init__(self, tokens: Tokens, lines: Sequence[Line], mode: Mode) -> None:
        self.tokens, self._lines, self._mode = tokens, lines, mode
        self.assumptions: list[Assumption] = []

    def context(self, conditions: Sequence[Chain] = ()) -> Context:
        context = read_context(self._lines, self.tokens, conditions, self._mode)
        self.assumptions += context.assumptions
        return context

    def judged(self) -> Result:
        try:
            return _formula(self)
        except FormulaError as error:
            return of_error(error)


def judge(tex: str, lines: Sequence[Line], lenient: bool = False, brief: bool = False) -> Result:
    """With `lenient`, what any common convention makes true is not refuted.

    With `brief`, there is only a short search: no proof, and unless lenient no rival reading.
    """
    try:
        tokens = tokenize(tex)
    except FormulaError as error:
        return of_error(error)

    def retry(rival: Rival) -> Result:
        mode = Mode(rival.reading, True, lenient)
        return _Formula(tokens, [*lines, *rival.lines], mode).judged()

    formula = _Formula(tokens, lines, Mode(None, brief, lenient))
    result = formula.judged()
    return result if brief and not lenient else weighed(result, formula.assumptions, retry, lenient)


def _formula(formula: _Formula) -> Result:
    tokens = formula.tokens
    connectives = [token.text if token.kind == Tok.CONNECTIVE else "" for token in tokens]
    if "iff" in connectives or "exists" in connectives:
        return Result("skipped", "an equivalence, or a claim of existence, is not judged")
    found = statements(tokens)
    if sum(len(statement.chain.relations) for statement in found) > MAX_RELATIONS:
        raise Unreadable(f"the formula has more than {MAX_RELATIONS} relations", 0, "split it up")
    if not found and (hidden := hidden_relation(tokens)):
        raise Unreadable("cannot read a relation in this place", hidden.at, "move it out")
    if "implies" in connectives[1:]:
        return worst(list(_implication(formula, found)))
    claims = _grouped([statement for statement in found if statement.role != "condition"])
    if not claims:
        return Result("skipped", "it states only a condition, or what follows from something else")
    plain = formula.context([s.chain for s in found if s.role == "condition"])
    if len(claims) == 1:
        return _group(plain, claims[0])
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
        result = _group(context, [first, *rest])
        results.append(result._replace(at=first.relations[0].at) if result.at < 0 else result)
    return worst(results)


def _grouped(found: list[Statement]) -> list[list[Chain]]:
    """Each claim, with its alternatives."""
    groups: list[list[Chain]] = []
    for statement in found:
        if statement.role == "or" and groups:
            groups[-1].append(statement.chain)
        else:
            groups.append([statement.chain])
    return groups


def _group(context: Context, chains: list[Chain]) -> Result:
    return judge_alternatives(context, chains) if chains[1:] else judge_chain(context, chains[0])


def _defines(context: Context, chain: Chain) -> bool:
    return chain.relations[0].text == "=" and is_lone_name(context, chain.sides[0])


def _is_reworked(found: list[Statement], earlier: Chain, later: Chain) -> bool:
    """Whether `y = …` in a later row simplifies an earlier one, and is no second curve or case."""
    has_brackets = any(token.kind in (Tok.GROUP, Tok.FRAC) for token in earlier.sides[1])
    letters = _letters(earlier.sides[1])
    is_plain = all(statement.role == "claim" for statement in found) and found[-1].row > 0
    is_first = earlier.relations[0].at == found[0].chain.relations[0].at < later.relations[0].at
    return (
        is_plain
        and is_first
        and has_brackets
        and bool(letters)
        and letters == _letters(later.sides[1])
    )


def _implication(formula: _Formula, found: list[Statement]) -> Iterator[Result]:
    """Judges each stage with the one before it as its premise."""
    stages: list[list[Statement]] = [[]]
    conditions: list[Chain] = []
    for statement in found:
        if statement.role == "implies":
            stages.append([])
        if statement.role == "condition" and len(stages) > 1:
            conditions.append(statement.chain)
        else:
            stages[-1].append(statement)
    yield from _hypotheses(formula.context(), [statement.chain for statement in stages[0]])
    if len(stages) == 1:
        yield _NOT_WHOLE
    for earlier, later in pairwise(stages):
        if any(statement.role == "or" for statement in earlier):
            yield _NOT_WHOLE
            continue
        premises = [statement.chain for statement in earlier] + conditions
        context = formula.context(premises)
        for chains in _grouped(later):
            result = _group(context, chains)
            is_refuted = result.verdict == "refuted" and _is_whole(context, premises, chains)
            yield result if is_refuted or result.verdict in ("proved", "tested") else _NOT_WHOLE


def _hypotheses(context: Context, chains: list[Chain]) -> Iterator[Result]:
    """What is asserted, and not merely supposed, before the first arrow."""
    for chain in chains:
        start = chain.sides[0]
        is_worked_out = spell(start).startswith(_DERIVATIVES) or any(
            map(context.defines, _letters(start))
        )
        if len(chain.relations) > 1 and is_worked_out:  # as in f'(x) = 2x − 4 = 0
            yield judge_chain(context, chain.between(0, len(chain.relations) - 1))
        elif not _letters(*chain.sides):
            yield judge_chain(context, chain)


def _is_whole(context: Context, premises: list[Chain], conclusion: list[Chain]) -> bool:
    """Whether no letter of the conclusion needs the card's prose to say what it is."""
    supposed = _letters(*(side for chain in premises for side in chain.sides))
    on_every_side = set.intersection(*map(_letters, conclusion[0].sides))
    rest = (
        _letters(*(side for chain in conclusion for side in chain.sides)) - supposed - on_every_side
    )
    return all(name in context.types or context.defines(name) for name in rest)


def _letters(*sides: Tokens) -> set[str]:
    named = (
        token
        for side in sides
        for token in walk(side)
        if token.kind in (Tok.NAME, Tok.WORD, Tok.TEXT)
    )
    return {token.text for token in named if token.text not in FUNCTIONS}
