"""Puts one claim to the checker, under a card's own lines and the facts that bear on it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from mpmath import mp

from proofdeck.algebra.cards.reading.facts import Fact, bearing_on
from proofdeck.algebra.cards.reading.names import is_number, letters_of, symbols_in
from proofdeck.algebra.cards.reading.quantities import Quantities, System
from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.check.numeric import Numeric
from proofdeck.algebra.context.context import Context, Given
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.errors import FormulaError, OutOfSteps
from proofdeck.algebra.core.numbers import Number
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.core.work import Budget
from proofdeck.algebra.refute.search import BITS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.tree import Syntax
from proofdeck.algebra.syntax.writing import fill, related, rewritten, tex_of, tokens_of

_SCAN_STEPS = 150_000  # for one function, at all the points where it is evaluated
_DEGREE = r"^{\circ}"


def failure(error: Exception) -> Result:
    message = f"checking it failed ({type(error).__name__}), which is a bug in proofdeck"
    return Result("undecided", message, "please report it, with the card", reason="bug")


class Engine:
    def __init__(self, lines: tuple[Line, ...], quantities: Quantities, lenient: bool) -> None:
        self.own_lines, self.quantities, self.lenient = lines, quantities, lenient
        self._results: dict[object, Result] = {}
        self._trees: dict[object, tuple[Context, Syntax | None]] = {}

    @cached_property
    def own_facts(self) -> list[Fact]:
        """The card's `let` and `given` lines, to tell which of them bear on a formula."""
        found = []
        for keyword, tex in self.own_lines:
            symbols, _, kind = tex.rpartition(":") if keyword == "let" else (tex, "", "")
            with suppress(FormulaError):
                found.append(Fact(tokenize(symbols), kind.strip()))
        return found

    def bearing_on(self, tokens: Tokens, facts: Sequence[Fact]) -> list[Fact]:
        """A fact may bear on a formula by way of the card's own `given` lines."""
        found = bearing_on(tokens, [*facts, *self.own_facts]) if facts else []
        return [fact for fact in facts if fact in found or fact.tokens[0].text == "log"]

    def reach(self, side: Tokens, facts: Sequence[Fact]) -> Tokens:
        """The side, with the values of the definitions that it uses."""
        return (*side, *(t for fact in bearing_on(side, facts) if fact.name for t in fact.value))

    def _lines(self, facts: Sequence[Fact], system: System = System.SI) -> tuple[Given, ...]:
        """The card's own `let` lines come later, and so win."""
        kinds = (Line("let", f"{tex_of(f.tokens)} : {f.kind}") for f in facts if f.kind)
        givens = (self.quantities.in_system(f.tokens, system) for f in facts if not f.kind)
        return (*kinds, *self.own_lines, *givens)

    def _read(self, tokens: Tokens, facts: Sequence[Fact]) -> tuple[Context, Syntax | None]:
        key = (tokens, self._lines(self.bearing_on(tokens, facts)))
        if key not in self._trees:
            plain = self.quantities.in_system(tokens, System.NONE)
            context, tree = read_context(key[1], plain), None
            with suppress(FormulaError):
                tree = context.parse(plain) if plain else None
            self._trees[key] = context, tree
        return self._trees[key]

    def context(self, tokens: Tokens, facts: Sequence[Fact]) -> Context:
        return self._read(tokens, facts)[0]

    def tree(self, tokens: Tokens, facts: Sequence[Fact] = ()) -> Syntax | None:
        return self._read(tokens, facts)[1]

    def letters(self, tokens: Tokens, facts: Sequence[Fact] = ()) -> set[str]:
        """What its value depends on, once definitions are put in."""
        context, tree = self._read(tokens, facts)
        return letters_of(context, tree) if tree else set(symbols_in(tokens))

    def function(
        self, tokens: Tokens, names: Sequence[str], facts: Sequence[Fact]
    ) -> Numeric | None:
        lines = self._lines(self.bearing_on(tokens, facts))
        with suppress(FormulaError):
            plain = self.quantities.in_system(tokens, System.SI)
            return Numeric(plain, names, lines, Budget(_SCAN_STEPS))
        return None

    def number(self, tokens: Tokens, facts: Sequence[Fact] = ()) -> Number | None:
        """Any letter that is left open has the value that `function` gives it."""
        function = self.function(tokens, (), facts)
        with mp.workprec(BITS), suppress(OutOfSteps):
            return function() if function and not function.term.shape else None
        return None

    def _judged(self, tokens: Tokens, lines: tuple[Given, ...], brief: bool, claim: bool) -> Result:
        key = (tokens, lines, brief, claim)
        if key not in self._results:
            try:
                self._results[key] = judge(tokens, lines, self.lenient, brief, claim)
            except Exception as error:  # which costs this formula alone
                self._results[key] = failure(error)
        return self._results[key]

    def formula(self, tokens: Tokens, facts: Sequence[Fact], brief: bool = False) -> Result:
        """As it is written: it may have several statements, or only define a name."""
        facts = self.bearing_on(tokens, facts)
        plain, lines = self.quantities.in_system(tokens, System.SI), self._lines(facts)
        result = self._judged(plain, lines, brief, False)
        if result.verdict == "refuted" and not (self.lenient or brief):
            # A convention that would make it true excuses nothing here, but says what to declare.
            result = result._replace(remedy=judge(plain, lines, lenient=True).remedy)
        return self._assuming(result, tokens, facts)

    def written(self, tex: str) -> Result:
        """Of a formula that has no tokens, to say why."""
        return judge(tex, self.own_lines)

    def holds(self, step: Chain, facts: Sequence[Fact]) -> bool:
        """By a brief search, which is no verdict."""
        return self.compare(step, facts, brief=True).is_verified

    def compare(
        self, step: Chain, facts: Sequence[Fact], brief: bool = False, may_define: bool = False
    ) -> Result:
        """A bare number takes the unit, percent sign or degree sign of its neighbour."""
        facts, step = self.bearing_on(tokens_of(step), facts), _in_degrees(step)

        def judged(one: Chain, system: System, is_brief: bool = brief) -> Result:
            left, right = self.quantities.sides_in(one.sides[0], one.sides[1], system)
            tokens = (*left, one.relations[0], *right)
            return self._judged(tokens, self._lines(facts, system), is_brief, not may_define)

        units = [self.quantities.among(self.reach(side, facts)) for side in step.sides]
        result = judged(step, System.SI)
        is_complete = all(units) and not self._has_bare_number(step, facts)
        if result.is_verified and all(units):
            if judged(step, System.OTHER, True).verdict == "refuted":
                message = "the two sides do not have the same dimensions"
                hint = "correct the unit, or give every quantity its own"
                result = Result(
                    "refuted" if is_complete else "undecided", message, hint, reason="dimensions"
                )
        elif result.verdict == "refuted" or result.reason == "rounding":
            others = [(step, System.NONE)] if any(units) and not is_complete else []
            others += [(step, System.ABSOLUTE)] * any(u.zero for side in units for u in side)
            others += [(one, System.NONE) for one in _with_other_signs(step)]
            tried = (judged(*other) for other in others)
            result = next(
                (one for one in tried if one.is_verified), self._in_its_unit(result, step)
            )
        return self._assuming(result, tokens_of(step), facts)

    def _in_its_unit(self, result: Result, step: Chain) -> Result:
        right = step.sides[1]
        if not self.quantities.is_quantity(right) or not self.quantities.among(right):
            return result
        unit = re.sub(r"\\(?:mathrm|text|,)|[{}~]", "", self.quantities.unmasked(right[-1].text))
        return result._replace(message=f"in {unit.strip()}, {result.message}")

    def _has_bare_number(self, step: Chain, facts: list[Fact]) -> bool:
        """Whether a number may stand for a quantity whose unit was left out, as 9.8 often does."""
        rows = [*step.sides, *(fact.value for fact in facts if fact.name)]
        rows += [p for row in rows for t in walk(row) if t.kind != Tok.SCRIPT for p in t.parts]
        return any(
            token.kind == Tok.NUMBER
            and token.text not in ("1", "2", "10")
            and not self.quantities.opens_with_quantity(row[place:])
            for row in rows
            for place, token in enumerate(row)
        )

    def _assuming(self, result: Result, tokens: Tokens, facts: Sequence[Fact]) -> Result:
        """With every premise that bears on the claim, those of the `check` block too."""
        premises = bearing_on(tokens, [*self.own_facts, *facts])
        assumed = (self.quantities.unmasked(fact.in_words()) for fact in premises)
        return result._replace(assumptions=tuple(dict.fromkeys((*assumed, *result.assumptions))))


def _in_degrees(step: Chain) -> Chain:
    """An angle that is rounded has its digits in degrees."""
    (left, right), sign = step.sides, step.relations[0].text
    if sign != r"\approx" or not is_number(right) or spell(right[-1:]) != _DEGREE:
        return step
    is_angle = spell(left).strip("()").endswith(_DEGREE)
    return (
        related(fill(r"\frac{180}{\pi} \cdot (#x)", x=left), sign, right[:-1]) if is_angle else step
    )


def _with_other_signs(step: Chain) -> list[Chain]:
    """For `20/80 × 100 = 25%`, `180 − 30 = 150°` and `arctan 0.75 ≈ 36.9°`."""

    def is_sign(token: Token) -> bool:
        return token.is_op(r"\%") or (token.text == "^" and spell((token,)) == _DEGREE)

    def bare(row: Tokens) -> Tokens:
        return tuple(token for token in row if not is_sign(token))

    (left, right), sign = step.sides, step.relations[0].text
    if not is_number(right) or not is_sign(right[-1]):
        return []
    is_sum = not any(token.kind == Tok.WORD for token in walk(left)) and not is_number(left)
    lefts = [rewritten(left, bare)] * is_sum
    lefts += [fill(r"\frac{180}{\pi} \cdot #x", x=left)] * (right[-1].text == "^")
    return [related(one, sign, right[:-1]) for one in lefts]
