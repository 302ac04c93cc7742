"""A card, read once: its formulas as tokens, its prose, and what it has supposed so far."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from proofdeck.algebra.cards.card import QUESTION, Card
from proofdeck.algebra.cards.descriptions import described
from proofdeck.algebra.cards.facts import Fact, bearing_on, definition, premise
from proofdeck.algebra.cards.names import is_number, listed, name_of, symbols_in, with_names_joined
from proofdeck.algebra.cards.prose import Prose
from proofdeck.algebra.cards.quantities import Quantities
from proofdeck.algebra.cards.trials import Trials
from proofdeck.algebra.cards.writing import related, tex_of
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.syntax.statements import Chain, Statement, statements
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize, walk

_RATIO = re.compile(r"(?:^|(?<==))\s*\d+\s*:\s*\d+\s*(?==|$)")
_CURRENCY = re.compile(r"(?:\\\$|[€£]|\\text\{[€£]\})(?=\s*\d)")
NAMING = ("=", r"\approx")
_CONSTANTS = {"e": 2.718, r"\pi": 3.142}


class Reading:
    def __init__(self, card: Card) -> None:
        self.card, self.prose, self.quantities = card, Prose(card), Quantities()
        self.own = read_context(card.lines)
        tokens = [self._tokens(one.tex) for one in card.passages]
        self.formulas = with_names_joined(tokens, self.own.types)
        self.statements = [_statements(tokens) for tokens in self.formulas]
        self.trials = Trials(card.lines, self.quantities, lenient=not card.is_strict)
        self.facts: list[Fact] = [
            fact
            for fact in dict.fromkeys(described(self.prose, self.formulas))
            if not self._is_declared(fact)
        ]
        self.unexplained: list[Fact] = []  # the equations that are neither supposed nor verified
        self.last_equation: Chain | None = None  # of a derivation
        self.is_solving = False  # the question's letters are unknowns

    def _tokens(self, tex: str) -> Tokens:
        """With ratios as quotients, and no signs of currency. Every offset stays as it was."""
        tex = _RATIO.sub(lambda found: found[0].replace(":", "/"), tex)
        tex = _CURRENCY.sub(lambda found: " " * len(found[0]), tex)
        with suppress(FormulaError):
            return tokenize(self.quantities.masked(tex))
        return ()

    def _is_declared(self, fact: Fact) -> bool:
        """Whether a `let` line has already said what kind of thing its symbol is."""
        subject, *sets = split(fact.tokens, Tok.RELATION, r"\in")
        is_kind = fact.kind or any(spell(one).startswith(r"\mathbb") for one in sets)
        names = ({name_of(one), one[0].text} for one in listed(subject))  # x_n, or its stem
        return bool(is_kind) and not any(either.isdisjoint(self.own.types) for either in names)

    def is_used_elsewhere(self, number: int) -> bool:
        """Whether anything could rest on a passage. If not, it need not be kept as a fact."""
        if self.card.numbers_in(QUESTION) or self.card.lines or self.statements[number][1:]:
            return True
        others = (tokens for n, tokens in enumerate(self.formulas) if n != number)
        return " of §" in self.prose.text or any(
            bearing_on(tokens, [Fact(self.formulas[number])]) for tokens in others
        )

    def is_partial(self, side: Tokens) -> bool:
        """Whether it is the f_{xy} of a function that is defined in terms of x and y."""
        fact = self.definition_of(side[0].text) if len(side) == 2 and side[1].text == "_" else None
        if not fact or not fact.is_function:
            return False
        return set(side[1].parts[0]) <= {t for t in fact.subject[-1].parts[0] if t.kind == Tok.NAME}

    def is_own(self, name: str) -> bool:
        """Whether the card's own lines say what the name stands for."""
        return self.own.defines(name) or name in self.own.constrained

    def shown(self, tokens: Tokens) -> str:
        return self.quantities.unmasked(tex_of(tokens))

    def chains(self, *parts: int) -> Iterator[tuple[int, Chain]]:
        """Each with the number of its passage."""
        for number, passage in enumerate(self.card.passages):
            if not passage.exemption and (not parts or passage.part in parts):
                yield from ((number, statement.chain) for statement in self.statements[number])

    @cached_property
    def values(self) -> dict[str, list[tuple[int, str]]]:
        """For each name, the passages that give it a number, and the numbers."""
        found: dict[str, list[tuple[int, str]]] = {}
        for number, chain in self.chains():
            name = self.defined_by(chain)
            if name and not symbols_in(chain.sides[-1]) - set(self.quantities.units):
                found.setdefault(name, []).append((number, spell(chain.sides[-1])))
        return found

    def defined_by(self, chain: Chain) -> str:
        """The name that the chain opens with, if it has the form of a definition."""
        is_naming = chain.relations[0].text in NAMING and not self.is_partial(chain.sides[0])
        name = name_of(chain.sides[0]) if is_naming else ""
        return "" if name in _CONSTANTS and _is_about_constant(name, chain) else name

    def definition_of(self, name: str, facts: Sequence[Fact] | None = None) -> Fact | None:
        facts = self.facts if facts is None else facts
        return next((fact for fact in reversed(facts) if name and fact.name == name), None)

    def supposed(self, chain: Chain, number: int) -> Fact | None:
        """The chain as a fact, unless the card's own lines overrule it or it cannot be one."""
        if not all(chain.sides):
            return None
        name = self.defined_by(chain)
        if self.is_own(name):
            return None
        if spell(chain.sides[-1]) == r"\sqrt{-1}":
            return None
        fact = self._definition(chain, number) if name else premise(_without_working(chain), number)
        return fact if fact and not self._is_declared(fact) and self._is_readable(fact) else None

    def _definition(self, chain: Chain, number: int) -> Fact | None:
        subject, *values = chain.sides
        known = {f.name for f in self.facts if f.is_value} | set(self.quantities.units)
        worked = (n for n, side in enumerate(values) if symbols_in(side) <= known | {*_CONSTANTS})
        place = next(worked, 0)
        if self.quantities.among(values[-1]) and self.quantities.is_quantity(values[-1]):
            place = len(values) - 1
        value = values[place]
        signs = {token.text for token in walk(value)}
        is_list = any(token.is_op(",") or token.kind == Tok.CONNECTIVE for token in value)
        head = subject[:-1] if subject[-1].kind == Tok.GROUP else subject
        if (
            (symbols_in(head) - COUNTERS or symbols_in(head)) & symbols_in(value)
            or is_list
            or signs & {r"\pm", r"\mp"}
        ):
            return None
        is_exact = all(relation.text == "=" for relation in chain.relations[: place + 1])
        if not is_exact and not self.quantities.is_quantity(value):
            return None
        fact = definition(subject, value, number)
        is_stated = self.card.passages[number].part == QUESTION
        has_decimals = any(t.kind == Tok.NUMBER and "." in t.text for t in walk(value))
        is_unique = len({value for _, value in self.values.get(fact.name, ())}) < 2
        return fact._replace(
            is_firm=is_unique,
            is_rounded=not is_exact
            or (has_decimals and not is_stated)
            or place == len(values) - 1 > 0,
        )

    def _is_readable(self, fact: Fact) -> bool:
        others = [
            one
            for one in bearing_on(fact.tokens, self.facts)
            if one.name != fact.name or not fact.name
        ]
        return not read_context(self.trials.lines([*others, fact])).errors

    def learn(self, chain: Chain, number: int) -> None:
        """A later definition of a name replaces the earlier."""
        if (fact := self.supposed(chain, number)) and fact not in self.facts:
            self.facts = [old for old in self.facts if not fact.name or old.name != fact.name]
            self.facts.append(fact)


def _statements(tokens: Tokens) -> list[Statement]:
    with suppress(FormulaError):
        return statements(tokens) if tokens else []
    return []


def _without_working(chain: Chain) -> Chain:
    """Of `P(A) = 3/6 = 0.5`, only the first step is a premise."""
    relations = [relation.text for relation in chain.relations]
    is_worked = (
        relations[0] == "=" and set(relations) <= set(NAMING) and not symbols_in(chain.sides[1])
    )
    return related(chain.sides[0], "=", chain.sides[1]) if is_worked else chain


def _is_about_constant(name: str, chain: Chain) -> bool:
    """`π ≈ 7` is, but an eccentricity `e = 0.5` or a proportion `π = 0.3` is not."""
    right = chain.sides[1]
    if not is_number(right):
        is_limit = any(token.text in (r"\infty", "arctan") for token in walk(right))
        return is_limit and symbols_in(right) <= {"n", "k", "x"}
    with suppress(ValueError):
        value = float(spell(right))
        is_near = abs(value / _CONSTANTS[name] - 1) < 0.1 and "." in spell(right)
        return is_near or (chain.relations[0].text != "=" and 1.5 < value < 10)
    return False
