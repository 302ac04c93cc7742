"""Puts one formula to the checker, under a card's own lines and the facts that bear on it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from proofdeck.algebra.cards.facts import Fact, bearing_on
from proofdeck.algebra.cards.names import is_number
from proofdeck.algebra.cards.quantities import Quantities, System
from proofdeck.algebra.cards.writing import bracketed, related, rewritten, tex_of, tokens_of
from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, tokenize, walk

ARRAYS = re.compile(r"\\(?:mathbf|vec|top|det|\|)|\^T|\{[tT]r\}")
DIMENSIONS_DIFFER = "the two sides do not have the same dimensions"


@lru_cache(maxsize=4096)  # decks repeat their formulas
def judged(tex: str, lines: tuple[Line, ...], lenient: bool = False, brief: bool = False) -> Result:
    # A brief search wants no rival readings, but cannot do without the guess of what is a matrix.
    return judge(tex, lines, lenient and (not brief or bool(ARRAYS.search(tex))), brief)


def is_verified(result: Result) -> bool:
    return result.verdict in ("proved", "tested")


class Trials:
    def __init__(self, lines: tuple[Line, ...], quantities: Quantities, lenient: bool) -> None:
        self.own_lines, self.quantities, self.lenient = lines, quantities, lenient

    @cached_property
    def _own_facts(self) -> list[Fact]:
        found = []
        for line in self.own_lines:
            with suppress(FormulaError):
                found += [Fact(tokenize(line.tex))] if line.keyword == "given" else []
        return found

    def bearing_on(self, tokens: Tokens, facts: Sequence[Fact]) -> list[Fact]:
        """A fact may bear on a formula by way of the card's own `given` lines."""
        own = self._own_facts
        return [fact for fact in bearing_on(tokens, [*facts, *own]) if fact not in own]

    def lines(self, facts: Sequence[Fact], system: System = System.SI) -> tuple[Line, ...]:
        """The card's own `let` lines come later, and so win."""
        kinds = (Line("let", f"{tex_of(f.tokens)} : {f.kind}") for f in facts if f.kind)
        givens = (self.quantities.in_system(f.tokens, system) for f in facts if not f.kind)
        return (*kinds, *self.own_lines, *(Line("given", tex_of(tokens)) for tokens in givens))

    def context(self, tokens: Tokens, facts: Sequence[Fact]) -> Context:
        return read_context(self.lines(facts), self.quantities.in_system(tokens, System.SI))

    def formula(self, tokens: Tokens, facts: Sequence[Fact], brief: bool = False) -> Result:
        facts = self.bearing_on(tokens, facts)
        tex = tex_of(self.quantities.in_system(tokens, System.SI))
        return self._assuming(judged(tex, self.lines(facts), self.lenient, brief), facts)

    def holds(self, step: Chain, facts: Sequence[Fact]) -> bool:
        """By a brief search, which is no verdict."""
        return is_verified(self.step(step, facts, brief=True))

    def step(self, step: Chain, facts: Sequence[Fact], brief: bool = False) -> Result:
        """A bare number takes the unit, percent sign or degree sign of its neighbour."""
        facts = self.bearing_on(tokens_of(step), facts)
        units = [self.quantities.among(self.reach(side, facts)) for side in step.sides]
        if not brief and self.lenient and _is_about_any_series(step, facts):
            first = self.step(step, facts, brief=True)  # a long search would find no more
            if not is_verified(first):
                return first._replace(verdict="undecided", remedy=())
        result = self._in_system(step, facts, System.SI, brief)
        is_complete = all(units) and not self._has_bare_number(step, facts)
        if is_verified(result) and all(units):
            if self._in_system(step, facts, System.OTHER, True).verdict == "refuted":
                hint = "correct the unit, or give every quantity its own"
                return Result("refuted" if is_complete else "undecided", DIMENSIONS_DIFFER, hint)
        elif not is_verified(result) and (in_degrees := _in_degrees(step)):
            result = self._in_system(_without_signs(step), facts, System.NONE, brief)
            result = (
                result
                if is_verified(result)
                else self._in_system(in_degrees, facts, System.SI, brief)
            )
        elif result.verdict == "refuted":
            others = [(step, System.NONE)] if any(units) and not is_complete else []
            others += [(step, System.ABSOLUTE)] * any(u.zero for side in units for u in side)
            if (bare := _without_signs(step)) != step:
                others.append((bare, System.NONE))
            tried = (self._in_system(other, facts, system, brief) for other, system in others)
            result = next(filter(is_verified, tried), self._in_its_unit(result, step.sides[1]))
        return self._assuming(result, facts)

    def reach(self, side: Tokens, facts: Sequence[Fact]) -> Tokens:
        """The side, with the values of the definitions that it uses."""
        return (*side, *(t for fact in bearing_on(side, facts) if fact.name for t in fact.value))

    def _in_system(self, step: Chain, facts: list[Fact], system: System, brief: bool) -> Result:
        left, right = self.quantities.sides_in(step.sides[0], step.sides[1], system)
        tex = tex_of(tokens_of(related(left, step.relations[0].text, right)))
        return judged(tex, self.lines(facts, system), self.lenient, brief)

    def _in_its_unit(self, result: Result, right: Tokens) -> Result:
        if not self.quantities.is_quantity(right) or not self.quantities.among(right):
            return result
        unit = re.sub(r"\\(?:mathrm|text|,)|[{}]", "", self.quantities.unmasked(right[-1].text))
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

    def _assuming(self, result: Result, facts: Sequence[Fact]) -> Result:
        if not facts:
            return result
        assumed = (self.quantities.unmasked(fact.in_words()) for fact in facts)
        return result._replace(assumptions=(*assumed, *result.assumptions))


def _without_signs(step: Chain) -> Chain:
    """For `20/80 × 100 = 25%` and `180 − 30 = 150°`."""

    def bare(row: Tokens) -> Tokens:
        return tuple(t for t in row if not t.is_op(r"\%") and spell((t,)) != r"^{\circ}")

    left, right = step.sides
    is_sum = not any(token.kind == Tok.WORD for token in walk(left)) and not is_number(left)
    return (
        step._replace(sides=(rewritten(left, bare), bare(right)))
        if is_sum and is_number(right)
        else step
    )


def _is_about_any_series(step: Chain, facts: Sequence[Fact]) -> bool:
    """Whether it takes to infinity a sequence or function that the card leaves open."""
    tex = " ".join(map(tex_of, (tokens_of(step), *(fact.value for fact in facts if fact.name))))
    names = re.findall(r"(?<![\\a-zA-Z])([a-zA-Z])_\{?[nk]\b|(?<![\\a-z])([fg])'*\(", tex)
    defined = {fact.subject[0].text for fact in facts if fact.name}
    return r"\infty" in tex and any("".join(name) not in defined for name in names)


def _in_degrees(step: Chain) -> Chain | None:
    """`arctan 0.75 ≈ 36.9°`, with a right side that is its digits alone."""
    left, right = step.sides
    if not is_number(right) or spell(right[-1:]) != r"^{\circ}":
        return None
    return step._replace(sides=((*tokenize(r"\frac{180}{\pi}"), bracketed(left)), right[:-1]))
