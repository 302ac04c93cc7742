"""What a card supposes without a `check` block: its values, definitions, kinds and conditions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    is_squared_name,
    name_of,
    symbols_in,
)
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, tokenize
from proofdeck.algebra.syntax.writing import tex_of

_EQUALS = Token(Tok.RELATION, "=")


class Fact(NamedTuple):
    """One inferred line."""

    tokens: Tokens  # the relation of a `given`, or the symbols of a `let`
    kind: str = ""  # makes it a `let`
    name: str = ""  # what it defines, if it is a definition
    source: Item | None = None  # None if words state it, or a task

    @property
    def subject(self) -> Tokens:
        return self.tokens[: self.tokens.index(_EQUALS)] if self.name else self.tokens

    @property
    def value(self) -> Tokens:
        """Of a definition."""
        return self.tokens[len(self.subject) + 1 :]

    @property
    def is_value(self) -> bool:
        """Whether it gives a name a number, or a table of them."""
        letters = symbols_in(self.value) - CONSTANT_LETTERS
        return bool(self.name) and not self.is_function and not any(map(str.isascii, letters))

    @property
    def is_function(self) -> bool:
        return bool(self.name) and self.subject[-1].kind == Tok.GROUP and len(self.subject) > 1

    @property
    def is_declaration(self) -> bool:
        return bool(self.kind) or any(token.text in (r"\in", r"\sim") for token in self.tokens)

    @property
    def is_equation(self) -> bool:
        return not self.name and _EQUALS in self.tokens

    def in_words(self) -> str:
        tex = tex_of(self.tokens)
        return f"${tex}$: {self.kind}" if self.kind else f"${tex}$"


BASE_TEN = Fact(tokenize(r"\log x = \log_{10} x"))


def definition(subject: Tokens, value: Tokens, source: Item | None = None) -> Fact:
    name = name_of(subject) or tex_of(subject)
    if is_squared_name(subject):
        subject = tuple(token for token in subject if token.text != "^")
        value = (Token(Tok.SQRT, "", (value, ())),)
    return Fact((*subject, _EQUALS, *value), name=name, source=source)


def bearing_on(tokens: Tokens, facts: Sequence[Fact]) -> list[Fact]:
    """Those that the formula's symbols lead to, in their own order."""
    if not facts:
        return []
    symbols, found = set(symbols_in(tokens)), set[int]()
    while new := [n for n, fact in enumerate(facts) if n not in found and _bears(fact, symbols)]:
        found.update(new)
        for fact in (facts[n] for n in new if not facts[n].kind):
            own = symbols_in(fact.subject[-1:]) if fact.is_function else frozenset()
            symbols |= symbols_in(fact.tokens) - own
    return [facts[n] for n in sorted(found)]


def _bears(fact: Fact, symbols: set[str]) -> bool:
    about = symbols_in(fact.subject[:-1] if fact.is_function else fact.subject) - CONSTANT_LETTERS
    is_whole = not fact.is_value or any(
        token.kind in (Tok.TABLE, Tok.GROUP) for token in fact.value
    )
    own = _with_stems(about) & symbols if fact.is_equation else set()  # a_0 = 1 bears on a_n
    reached = _with_stems(symbols) if is_whole else symbols
    return bool(own) or not (about or symbols_in(fact.subject)).isdisjoint(reached)


def _with_stems(symbols: Iterable[str]) -> set[str]:
    """A fact about x bears on x_1 and x̄ too."""
    stems = {s.partition("_")[0] for s in symbols}
    return {*symbols, *stems, *(s[5:-1] for s in stems if s.startswith(r"\bar{"))}


def apart_from(unknowns: Iterable[str], facts: Sequence[Fact]) -> list[Fact]:
    """Those that say nothing of the unknowns. A function's parameter is its own."""
    names = set(unknowns)

    def about(fact: Fact) -> frozenset[str]:
        return symbols_in(fact.subject[:1] if fact.is_function else fact.tokens)

    return [fact for fact in facts if fact.kind or names.isdisjoint(about(fact))]
