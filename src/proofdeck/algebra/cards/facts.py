"""What a card supposes without a `check` block: its values, definitions, kinds and conditions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from proofdeck.algebra.cards.names import is_squared_name, name_of, symbols_in
from proofdeck.algebra.cards.writing import tex_of, tokens_of
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens


class Fact(NamedTuple):
    """One inferred line."""

    tokens: Tokens  # the relation of a `given`, or the symbols of a `let`
    kind: str = ""  # makes it a `let`
    name: str = ""  # what it defines, if it is a definition
    source: int = -1  # the passage that states it
    is_firm: bool = True  # it surely holds for the formulas after it
    is_rounded: bool = False

    @property
    def value(self) -> Tokens:
        """Of a definition."""
        return self.tokens[self._equals + 1 :]

    @property
    def subject(self) -> Tokens:
        return self.tokens[: self._equals] if self.name else self.tokens

    @property
    def _equals(self) -> int:
        return next(n for n, token in enumerate(self.tokens) if token.kind == Tok.RELATION)

    @property
    def is_value(self) -> bool:
        return bool(self.name) and not symbols_in(self.value)

    @property
    def is_function(self) -> bool:
        return bool(self.name) and self.subject[-1].kind == Tok.GROUP and len(self.subject) > 1

    @property
    def is_declaration(self) -> bool:
        return bool(self.kind) or any(token.text in (r"\in", r"\sim") for token in self.tokens)

    @property
    def is_equation(self) -> bool:
        return not self.name and Token(Tok.RELATION, "=") in self.tokens

    def in_words(self) -> str:
        tex = tex_of(self.tokens)
        return f"${tex}$: {self.kind}" if self.kind else f"${tex}$"


def definition(subject: Tokens, value: Tokens, source: int = -1) -> Fact:
    name = name_of(subject) or tex_of(subject)
    if is_squared_name(subject):
        subject = tuple(token for token in subject if token.text != "^")
        value = (Token(Tok.SQRT, "", (value, ())),)
    return Fact((*subject, Token(Tok.RELATION, "="), *value), name=name, source=source)


def premise(chain: Chain, source: int = -1) -> Fact:
    return Fact(tokens_of(chain), source=source)


def bearing_on(tokens: Tokens, facts: Sequence[Fact]) -> list[Fact]:
    """Those that the formula's symbols lead to, in their own order."""
    if not facts:
        return []
    symbols, found = set(symbols_in(tokens)), set[int]()
    while new := [n for n, fact in enumerate(facts) if n not in found and _bears(fact, symbols)]:
        found.update(new)
        for fact in (facts[n] for n in new):
            symbols |= symbols_in(fact.tokens) if not fact.kind else set()
    return [facts[n] for n in sorted(found)]


def _bears(fact: Fact, symbols: set[str]) -> bool:
    about = symbols_in(fact.subject[:-1] if fact.is_function else fact.subject)
    is_whole = not fact.is_value or any(token.kind == Tok.TABLE for token in fact.tokens)
    return not about.isdisjoint(_with_stems(symbols) if is_whole else symbols)


def _with_stems(symbols: Iterable[str]) -> set[str]:
    """A fact about x bears on x_1 and x̄ too."""
    stems = {s.partition("_")[0] for s in symbols}
    return {*symbols, *stems, *(s[5:-1] for s in stems if s.startswith(r"\bar{"))}


def apart_from(unknowns: set[str], facts: Sequence[Fact]) -> list[Fact]:
    """Those that say nothing of the unknowns. A function's parameter is its own."""

    def about(fact: Fact) -> set[str]:
        return _with_stems(symbols_in(fact.subject[:1] if fact.is_function else fact.tokens))

    return [fact for fact in facts if fact.kind or unknowns.isdisjoint(about(fact))]
