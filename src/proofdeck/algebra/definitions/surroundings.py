"""What the left side, the question and the conditions say of a match."""

import re
from typing import NamedTuple

from proofdeck.algebra.definitions.binding import MODEL
from proofdeck.algebra.definitions.left_sides import Left
from proofdeck.algebra.definitions.matching import Match, is_piecewise
from proofdeck.algebra.definitions.notation import GRADIENT
from proofdeck.algebra.definitions.questions import introductions
from proofdeck.algebra.definitions.renaming import Hints, is_usual
from proofdeck.algebra.definitions.spelling import bare, symbol_name, words
from proofdeck.algebra.definitions.variants import Setting, variants_of
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, walk


class Formula(NamedTuple):
    left: Left | None
    right: Tokens
    question: str
    conditions: list[Chain]  # beside it, or in `given` lines
    is_conditional: bool  # whether some stand beside it

    def uses(self, symbol: str) -> bool:
        """Whether its letter occurs on the right, in either case."""
        found = {symbol_name(token.text).lower() for token in walk(self.right)}
        return _letter(symbol).lower() in found


def hints(formula: Formula, order: list[str]) -> Hints:
    """`order` has a word for the role of each of the left side's first arguments."""
    said: dict[str, set[str]] = {}
    for symbol, word in introductions(formula.question):
        said.setdefault(symbol, set()).add(word)
    arguments = formula.left.arguments[formula.left.is_event :] if formula.left else ()
    if len(arguments) >= len(order) or order[0] == "value":
        for letter, word in zip(arguments, order, strict=False):
            said = {letter.swapcase(): {word}} | said | {letter: {word}}
    starts = {}
    for chain in formula.conditions:
        bound = chain.relations[0].text + spell(chain.sides[1])
        if first := re.match(r"(?:=|\\in)\{?(\d),\d|\\ge(\d)$|(?:<|\\le)0$", bound):
            starts[symbol_name(spell(chain.sides[0]))] = first[1] or first[2] or "negative"
    return Hints(said, starts)


def fits_left(formula: Formula, match: Match) -> bool:
    """`\\sigma(z) = 1 / (1 + e^{-x})` is no sigmoid, but `J(\\theta)` can be any loss."""
    left, setting = formula.left, match.variant.setting
    if left is None:
        return True
    arguments = left.arguments[1:2] if left.is_event else left.arguments
    has_model = any(symbol.startswith(MODEL) for symbol in match.renaming)
    needed = [
        letter
        for letter in (() if has_model else arguments)
        if any(is_usual(letter, role) for role in setting.roles.values() if not role.counts)
    ]
    if match.slip and {_letter(symbol) for symbol in match.renaming} <= set(arguments):
        needed = []  # the slip has put one argument for another
    if not all(map(formula.uses, (*needed, *left.subjects))):
        return False
    return not setting.definition.updates or _updates(left, match)


def _updates(left: Left, match: Match) -> bool:
    """Whether the old value, and the gradient, are those of the left side's letter."""
    role = symbol_name(match.variant.setting.definition.updates)
    old = [symbol for symbol in match.renaming if match.renaming[symbol] == role]
    variables = [
        symbol[len(GRADIENT) + 1 :]
        for symbol in match.renaming
        if symbol.startswith(f"{GRADIENT}_")
    ]
    return all(
        _letter(each) == left.letter and "+" not in each.partition("(")[0]
        for each in old + variables
    )


def is_meant(formula: Formula, match: Match) -> bool:
    """Not if the question speaks of a role, such as a temperature, that the card does not fill."""
    setting = match.variant.setting
    introduced = list(introductions(formula.question))
    if any(word in _words_of(setting) and not formula.uses(symbol) for symbol, word in introduced):
        return False
    heeded = {word for symbol, word in introduced if formula.uses(symbol)}
    said = set(words(formula.question)) - heeded - set(words(" ".join(setting.definition.names)))
    others = (variant.setting for variant in variants_of(setting.definition.name))
    if any(said & _words_of(each) > said & _words_of(setting) for each in others):
        return False
    is_natural = any(token.kind == Tok.WORD and token.text == "ln" for token in walk(formula.right))
    is_other_unit = ("bit" in said and is_natural) or (
        "nat" in said and "log_" in spell(formula.right)
    )
    return match.variant.is_accepted and not is_other_unit


def can_be_held_to(formula: Formula, match: Match) -> bool:
    """Not if it is one of several cases, or if the card gives a letter a meaning of its own."""
    if formula.is_conditional and is_piecewise(match.variant):
        return False
    roles = match.variant.setting.roles
    for chain in formula.conditions:
        symbol, value = symbol_name(spell(chain.sides[0])), spell(chain.sides[1])
        if chain.relations[0].text == "=" and symbol in match.renaming and "," not in value[:2]:
            role = roles[match.renaming[symbol]]
            if (value.startswith(("-", "1-")) and not role.means) or not is_usual(symbol, role):
                return False
    return True


def _words_of(setting: Setting) -> set[str]:
    return {word for role in setting.roles.values() for word in words(role.words)}


def _letter(symbol: str) -> str:
    return re.split(r"[_^(']", bare(symbol))[0]
