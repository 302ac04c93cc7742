"""What the statements of one formula share."""

from collections.abc import Sequence

from proofdeck.algebra.check.chain import judge_alternatives, judge_chain
from proofdeck.algebra.context.context import Context, Given, Mode
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.assumptions import Assumption
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import Chain, Statement
from proofdeck.algebra.syntax.tokens import Tok, Tokens, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS


class Formula:
    """Reads the contexts of one formula's statements, and gathers what they assume."""

    def __init__(self, tokens: Tokens, lines: Sequence[Given], mode: Mode) -> None:
        self.tokens, self._lines, self._mode = tokens, lines, mode
        self.assumptions: list[Assumption] = []

    def context(self, conditions: Sequence[Chain] = (), is_supposing: bool = False) -> Context:
        context = read_context(
            self._lines, self.tokens, conditions, self._mode._replace(is_supposing=is_supposing)
        )
        self.assumptions += context.assumptions
        return context


def with_alternatives(found: list[Statement]) -> list[list[Chain]]:
    """Each claim, with its alternatives."""
    groups: list[list[Chain]] = []
    for statement in found:
        if statement.role == "or" and groups:
            groups[-1].append(statement.chain)
        else:
            groups.append([statement.chain])
    return groups


def judge_group(context: Context, chains: list[Chain]) -> Result:
    return judge_alternatives(context, chains) if chains[1:] else judge_chain(context, chains[0])


def letters_in(*sides: Tokens) -> set[str]:
    named = (
        token
        for side in sides
        for token in walk(side)
        if token.kind in (Tok.NAME, Tok.WORD, Tok.TEXT)
    )
    return {token.text for token in named if token.text not in FUNCTIONS}
