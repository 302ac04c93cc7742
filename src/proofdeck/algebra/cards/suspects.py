"""A step that has a counterexample: what it depends on, and the slip that would explain it."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from functools import cached_property
from itertools import islice

from proofdeck.algebra.cards.facts import Fact
from proofdeck.algebra.cards.names import letters_of, symbols_in
from proofdeck.algebra.cards.quantities import System
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.slips import Slip, slips
from proofdeck.algebra.cards.writing import related, tokens_of
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.library.relations import FLIPPED, ORDERS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS, OPTIMA, STATISTICS

_SLOW = {r"\int", "lim", r"\infty", r"\|", "‖‖"}
_MAX_SLIPS = 120
_MAX_SLOW_SLIPS = 12  # of a formula with an integral, a limit or a series


class Promise(IntEnum):
    """How firmly the card says that the two sides are the same thing."""

    SHOWN = auto()  # it shows the formula
    ASKED = auto()  # one side is the question, and the other the answer
    WORKED = auto()  # the question names the operation that leads to the answer


class Suspect:
    def __init__(self, reading: Reading, number: int, step: Chain, facts: Sequence[Fact]) -> None:
        self.reading, self.number, self.step = reading, number, step
        self.prose, self.trials, self.quantities = reading.prose, reading.trials, reading.quantities
        self.facts = reading.trials.bearing_on(tokens_of(step), facts)
        self.left, self.right = step.sides
        self.relation = step.relations[0].text
        self.context = self.trials.context(tokens_of(step), self.facts)
        self.left_letters, self.right_letters = map(self._letters, step.sides)
        self.letters = self.left_letters | self.right_letters

    def _letters(self, side: Tokens) -> set[str]:
        try:
            node = self.context.parse(self.quantities.in_system(side, System.NONE))
        except FormulaError:
            return set(symbols_in(side))
        return letters_of(self.context, node)

    @cached_property
    def slip(self) -> Slip | None:
        """One change that makes it true, for a better reason than that the sides are the same."""
        if self.relation in ORDERS:
            turned = related(self.left, FLIPPED[self.relation], self.right)
            holds = self.trials.holds(turned, [*self.facts, *self._positive])
            at = self.step.relations[0].at
            return Slip(tokens_of(turned), "the inequality is turned round", at) if holds else None
        for mended, slip in islice(self._mended(), self._slips_to_try):
            if (
                not _is_trivial(mended)
                and self.trials.holds(mended, self.facts)
                and not self._vanishes(mended)
            ):
                return slip._replace(tokens=tokens_of(mended))
        return None

    @property
    def _slips_to_try(self) -> int:
        texts = {token.text for token in walk(self.trials.reach(tokens_of(self.step), self.facts))}
        lines = " ".join(line.tex for line in self.reading.card.lines)
        if texts & OPTIMA or re.search("min|max", lines) or (texts & _SLOW and not self.letters):
            return 1
        return _MAX_SLOW_SLIPS if texts & _SLOW or lines else _MAX_SLIPS

    @property
    def _positive(self) -> list[Fact]:
        """The classic inequalities are of positive numbers, whether or not a card says so."""
        letters = sorted(name for name in self.letters if len(name) == 1 and name.islower())
        is_classic = len(letters) > 1 and not self.facts
        return [Fact(tokenize(name), "positive") for name in letters if is_classic]

    def _mended(self) -> Iterator[tuple[Chain, Slip]]:
        letters = sorted(
            name for name in symbols_in(tokens_of(self.step)) if name not in ("e", "d", *STATISTICS)
        )[:5]
        rights = (
            (related(self.left, self.relation, s.tokens), s) for s in slips(self.right, letters)
        )
        lefts = (
            (related(s.tokens, self.relation, self.right), s) for s in slips(self.left, letters)
        )
        if self.quantities.is_quantity(self.right):
            yield from (
                pair
                for pair in (*rights, *lefts)
                if "sign" in pair[1].change or "side" in pair[1].change
            )
        else:
            yield from islice(rights, _MAX_SLIPS * 2 // 3)
            yield from lefts

    def _vanishes(self, mended: Chain) -> bool:
        """Whether the change only made both sides zero."""
        zero = (Token(Tok.NUMBER, "0"),)
        return (
            zero not in mended.sides
            and self.trials.holds(related(mended.sides[0], "=", zero), self.facts)
            and self.trials.holds(related(mended.sides[1], "=", zero), self.facts)
        )


def _is_trivial(step: Chain) -> bool:
    """Whether the sides are the same but for order, brackets and ones."""
    left, right = map(_skeleton, step.sides)
    is_linear = not any(token.parts for side in step.sides for token in side)
    if is_linear or left == right:
        return True
    has_order = any(text in (*FUNCTIONS, r"\top", "T", r"\times") for text in left)
    symbols = [sorted(text for text in side if text not in ("+", "-")) for side in (left, right)]
    is_flat = not any(token.text == "()" for token in step.sides[0])
    return not has_order and is_flat and symbols[0] == symbols[1] and len({*symbols[0]}) < 5


def _skeleton(side: Tokens) -> list[str]:
    ones = ((Token(Tok.NUMBER, "1"),),)
    texts = [t.text for t in walk(side) if t.text not in ("()", "1", r"\cdot") and t.parts != ones]
    return " ".join(texts).replace("- - ", "").split()
