"""A card, read once: its formulas, its prose, and what its words declare."""

import re
from collections import defaultdict
from functools import cached_property

from proofdeck.algebra.cards.card import ANSWER, MARK, QUESTION, Card
from proofdeck.algebra.cards.reading.descriptions import Descriptions
from proofdeck.algebra.cards.reading.engine import Engine
from proofdeck.algebra.cards.reading.facts import Fact, definition
from proofdeck.algebra.cards.reading.items import NAMING, Item, items_in
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    has_any,
    listed,
    name_of,
    symbols_in,
)
from proofdeck.algebra.cards.reading.notation import read_formulas
from proofdeck.algebra.cards.reading.prose import Prose
from proofdeck.algebra.cards.reading.quantities import Quantities
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split
from proofdeck.algebra.syntax.writing import tex_of, tokens_of

_PREMISES = {*COMPARISONS, r"\in", r"\ni", r"\sim", r"\perp", r"\subseteq", r"\subset"}
_OTHER_NUMBERS = re.compile(  # ℤ₅, a numeral with a base or a leading zero, a time of day
    r"\\mathbb\{[ZF]\}(?:_|\s*/)|GF|\\oplus|(?<![\d.,}])(?<!\\, )\b0[01]{2,}\b(?<!\\,000)"
    r"|\d\s*:\s*\d|\d\)?_\{?\d"
)


class Reading:
    def __init__(self, card: Card) -> None:
        self.card, self.prose, self.quantities = card, Prose(card.words), Quantities()
        self.own = read_context(card.lines)
        texs = [*(passage.tex for passage in card.passages), *card.said("answer")]
        formulas = read_formulas(texs, self.quantities, self.own.types, self.prose)
        self.formulas = formulas[: len(card.passages)]
        self.expected = formulas[len(card.passages) :]  # by the `answer` lines
        self.items = [
            item
            for number, (passage, tokens) in enumerate(
                zip(card.passages, self.formulas, strict=True)
            )
            for item in items_in(passage.tex, tokens, number, passage.part)
            if not passage.exemption and all(item.chain.sides)
        ]
        self.engine = Engine(card.lines, self.quantities, lenient=not card.is_strict)
        self.descriptions = Descriptions(self.prose, self.formulas)
        facts = dict.fromkeys(self.descriptions.facts)
        self.described = [fact for fact in facts if not self._is_declared(fact)]

    def items_of(self, part: int) -> list[Item]:
        return [item for item in self.items if item.part == part]

    def shown(self, tokens: Tokens) -> str:
        return self.quantities.unmasked(tex_of(tokens))

    @cached_property
    def question_text(self) -> str:
        """A cloze has no question, so its text stands in."""

        def written(mark: re.Match[str]) -> str:
            tex = self.card.passages[int(mark[1])].tex
            return tex if re.fullmatch(r"[\d.]+", tex) else f"${tex}$"

        words = self.card.words[QUESTION] or self.card.words[ANSWER]
        return MARK.sub(written, re.sub(r"\n+", "\n\n", words))

    def is_own(self, name: str) -> bool:
        """Whether the card's own lines say what the name stands for."""
        return self.own.defines(name) or name in self.own.constrained

    def is_closed(self, tokens: Tokens) -> bool:
        """Whether it is a number, however it is written."""
        return symbols_in(tokens) <= {*CONSTANT_LETTERS, *self.quantities.units, *self._imaginary}

    @cached_property
    def _imaginary(self) -> list[str]:
        return [fact.tokens[0].text for fact in self.described if fact.kind == "imaginary unit"]

    @cached_property
    def values(self) -> dict[str, list[Item]]:
        """For each name, the items that give it a number."""
        found: dict[str, list[Item]] = defaultdict(list)
        for item in self.items:
            if item.name and self.is_closed(item.right):
                found[item.name].append(item)
        return dict(found)

    def has_one_meaning(self, name: str) -> bool:
        """Whether the card gives the name no second value or definition, as in another case."""
        rights = {item.right for item in self.items if item.name == name}
        return len(rights) < 2 and not any(map(_is_choice, rights))

    @cached_property
    def other_notation(self) -> str:
        """A word or a sign by which the card's formulas may not mean what they usually do."""
        word = self.prose.says("notation")
        signs = (_OTHER_NUMBERS.search(passage.tex) for passage in self.card.passages)
        return word.text if word else next((sign[0] for sign in signs if sign), "")

    @cached_property
    def qualifier(self) -> str:
        """A word that narrows what a letter stands for, in a way that no fact records."""
        narrowing = (w for w in self.prose.words if w.means("qualifies") or w.named("kind:"))
        return next((w.text for w in narrowing if not self.descriptions.is_heeded(w)), "")

    def is_supposed(self, item: Item) -> bool:
        """Whether the card brings it in as a premise or a definition, and does not assert it."""
        return item.role in ("condition", "hypothesis") or (
            item.part == QUESTION or self.prose.is_brought_in_by(item.passage, "supposes")
        )

    def fact_of(self, chain: Chain, source: Item | None = None) -> Fact | None:
        """The chain as a fact, unless the card's own lines overrule it or it cannot be one."""
        signs = [relation.text for relation in chain.relations]
        name = name_of(chain.sides[0]) if signs and signs[0] in NAMING else ""
        if self.is_own(name) or spell(chain.sides[-1]) == r"\sqrt{-1}" or not signs:
            return None
        if name and (fact := self._definition(chain, source)):
            return fact
        if signs[0] == "=" and {*signs} <= {*NAMING} and self.is_closed(chain.sides[1]):
            chain, signs = chain.between(0, 1), signs[:1]  # of `P(A) = 3/6 = 0.5`
        is_choice = name and _is_choice(chain.sides[-1])
        fact = Fact(tokens_of(chain), source=source)
        is_usable = {*signs} <= _PREMISES and (not is_choice or has_any(chain.sides[-1], r"\dots"))
        return fact if is_usable and not self._is_declared(fact) else None

    def _definition(self, chain: Chain, source: Item | None) -> Fact | None:
        """A name takes the last exact number of its chain, or else its first meaning."""
        subject, *sides = chain.sides
        exact = next((n for n, sign in enumerate(chain.relations) if sign.text != "="), len(sides))
        is_function = subject[-1].kind == Tok.GROUP
        if self.quantities.is_quantity(sides[-1]) and (
            not exact or self.quantities.among(sides[-1])
        ):
            value = sides[-1]
        elif exact and self.is_closed(sides[exact - 1]) and not is_function:
            value = sides[exact - 1]
        else:
            value = next((side for side in sides[:exact] if not name_of(side)), sides[0])
        head = subject[:-1] if is_function else subject
        is_circular = (symbols_in(head) - COUNTERS or symbols_in(head)) & symbols_in(value)
        is_rough = not exact and not self.quantities.is_quantity(value)
        return (
            None
            if is_circular or _is_choice(value) or is_rough
            else definition(subject, value, source)
        )

    def _is_declared(self, fact: Fact) -> bool:
        """Whether a `let` line has already said what kind of thing its symbol is."""
        subject, *sets = split(fact.tokens, Tok.RELATION, r"\in")
        is_kind = fact.kind or any(spell(one).startswith(r"\mathbb") for one in sets)
        names = ({name_of(one), one[0].text} for one in listed(subject))  # x_n, or its stem
        return bool(is_kind) and not any(either.isdisjoint(self.own.types) for either in names)


def _is_choice(value: Tokens) -> bool:
    return bool(listed(value)[1:]) or has_any(value, r"\pm", r"\mp")
