"""A question's formulas, sorted by their form."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from mpmath import mp

from proofdeck.algebra.cards.reading.facts import Fact, definition
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    UNKNOWN_FUNCTION,
    has_any,
    inside,
    listed,
    name_of,
    symbols_in,
)
from proofdeck.algebra.cards.reading.prose import first
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.core.errors import OutOfSteps
from proofdeck.algebra.core.terms import ONE
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.library.words import Word
from proofdeck.algebra.refute.search import BITS
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split

INTERVALS = ("()", "[]", "(]", "[)")
_NAMING_A_TASK = {
    "inverse": r"[a-z]\^\{-1\}(?:\(\w\))?",
    "projection": r"proj_\{.{1,14}\}.{1,16}",
    "line integral": r"\\o?int_\{C\}.{1,14}\\cdotd.{1,12}",
}
_SLOPE = re.compile(r"y'|y\^\{\\prime\}|\\frac\{dy\}\{dx\}|dy/dx")
_SIZE = re.compile(r"\w+\\times\w+")
_SPACE = re.compile(r"\\mathbb\{\w\}.{0,12}|\\triangle\w+")


class Part(NamedTuple):
    """Something that a question provides, with the formulas that it is taken from."""

    tokens: Tokens
    used: frozenset[Item] = frozenset()
    name: str = ""  # that the question gives it
    facts: tuple[Fact, ...] = ()  # that say what its symbols are


def _is_implicit(fact: Fact) -> bool:
    is_plain = not re.search(r"'|\\prime|d[xy]", spell(fact.tokens))
    return fact.is_equation and is_plain and symbols_in(fact.tokens) >= {"x", "y"}


def _goes_on(pair: tuple[Word, Word]) -> bool:
    word, following = pair
    is_command = following.means("asks", "task:solve", "task:simplify")
    return not word.means("punctuation") and not (word.means("and", "filler") and is_command)


class Question:
    def __init__(
        self, reading: Reading, words: Sequence[Word], items: Sequence[Item], facts: Sequence[Fact]
    ) -> None:
        self.reading, self.engine, self.words = reading, reading.engine, words
        self.facts = facts = [f for f in facts if not (f.source and self._is_form(f.source))]
        self._slots: dict[str, list[Part]] = {}
        self._has_points = sum(bool(inside(item.right, "()")[1:]) for item in items) > 1
        self.named_by_formulas = [name for item in items if (name := self._task_named_by(item))]
        self.items = [item for item in items if not self._is_idle(item)]
        stated = [fact.tokens for fact in (*facts, *self.engine.own_facts)]
        self.symbols = frozenset[str]().union(*map(symbols_in, stated + [i.tokens for i in items]))
        asked = (item for item in items if item.is_mention and not self._is_form(item))
        self.names = [name_of(one) for item in asked for one in listed(item.left)]

    def slot(self, name: str, find: Callable[["Question"], list[Part]]) -> list[Part]:
        if name not in self._slots:
            with mp.workprec(BITS), suppress(OutOfSteps):
                self._slots[name] = find(self)
        return self._slots.setdefault(name, [])

    def says(self, *senses: str) -> Word | None:
        return first(self.words, *senses)

    def around(self, word: Word | None) -> tuple[Sequence[Word], Sequence[Word]]:
        """The words before this very one, and those after it."""
        for place, one in enumerate(self.words):
            if one is word:
                return self.words[:place], self.words[place + 1 :]
        return [], []

    @cached_property
    def asides(self) -> list[Word]:
        """Those that say how to work, or what to do besides: "use … to", "or state that …"."""
        found: list[Word] = []
        for place in (n for n, word in enumerate(self.words) if word.means("aside")):
            rest = [*self.words[place:], Word("", frozenset())]
            clause = [word for word, _ in takewhile(_goes_on, pairwise(rest))]
            formulas = {word.passage for word in clause}
            if all(item.passage not in formulas for item in self.items):
                found += [word for word in clause if not word.means("diverts", "estimate")]
        return found

    def _task_named_by(self, item: Item) -> str:
        """A rate names one only along a curve: that of a defined function has a value."""
        spelled = spell(item.tokens)
        if _SLOPE.fullmatch(spelled) and any(map(_is_implicit, self.facts)):
            return "derivative"
        return next(
            (name for name, way in _NAMING_A_TASK.items() if re.fullmatch(way, spelled)), ""
        )

    def _is_form(self, item: Item) -> bool:
        return bool(first(self.reading.prose.before(item.passage)[:1], "terms"))

    def _is_call(self, item: Item) -> bool:
        """Whether it is a function or a sequence of the question at a number, as f(2) is."""
        rules = {fact.subject[0].text for fact in self.facts if fact.name and not fact.is_value}
        argument = item.left[-1].parts[0] if item.left[1:] and item.left[-1].parts else ()
        is_defined = any(
            fact.name == name_of(item.left) and not fact.is_function for fact in self.facts
        )
        return (
            item.left[0].text in rules
            and bool(argument)
            and self.reading.is_closed(argument)
            and not is_defined
        )

    def _is_idle(self, item: Item) -> bool:
        """Whether it only names something, or says how to write the answer."""
        spelled, after = spell(item.tokens), self.reading.prose.after(item.passage)[:1]
        is_constant = spelled in CONSTANT_LETTERS and not self._is_form(item)
        return (
            (item.is_mention and not is_constant and not self._is_call(item))
            or self._is_form(item)
            or bool(first(after, "digits") and spelled.isdigit())
            or bool(self._task_named_by(item) or _SPACE.fullmatch(spelled))
            or (spelled in ("(x,y)", "(x,y,z)") and not self._has_points)
            or bool(_SIZE.fullmatch(spelled) and self.reading.prose.says("kind:matrix"))
        )

    def letters(self, tokens: Tokens) -> set[str]:
        """With functions put in, but not values."""
        return self.engine.letters(tokens, [fact for fact in self.facts if not fact.is_value])

    @cached_property
    def expressions(self) -> list[Part]:
        """One with letters counts once, however often it stands there."""
        bare = [item for item in self.items if not item.signs]
        parts = []
        for item in bare:
            twins = [one for one in bare if one.left == item.left and symbols_in(one.left)]
            if item is next(iter(twins), item):
                parts += [Part(one, frozenset({item, *twins})) for one in listed(item.left)]
        return parts

    @cached_property
    def definitions(self) -> list[Fact]:
        """The question's, and then those of the card's `given` lines."""
        own = (split(fact.tokens, Tok.RELATION) for fact in self.engine.own_facts if not fact.kind)
        lines = [definition(sides[0], sides[1]) for sides in own if len(sides) == 2 and all(sides)]
        stated = [fact for fact in self.facts if fact.name and fact.source in self.items]
        return stated + [fact for fact in lines if self.reading.own.defines(fact.name)]

    @cached_property
    def things(self) -> list[Part]:
        """The bare expressions and the defined ones, in the order in which they stand."""
        defined = [
            Part(fact.value, frozenset(filter(None, [fact.source])), fact.name)
            for fact in self.definitions
        ]
        places = {item: place for place, item in enumerate(self.items)}
        return sorted(
            self.expressions + defined,
            key=lambda part: min((places[item] for item in part.used), default=len(places)),
        )

    def size(self, tokens: Tokens) -> tuple[int, int]:
        """The rows and columns of a vector or matrix that is written out, or else zeros."""
        is_array = any(t.kind in (Tok.TABLE, Tok.GROUP) or "{" in t.text for t in tokens)
        function = self.engine.function(tokens, (), self.facts) if is_array else None
        rows, columns = function.term.shape if function and function.term.shape else (ONE, ONE)
        return (0, 0) if rows is columns is ONE else (int(rows.value), int(columns.value))

    @cached_property
    def vectors(self) -> list[Part]:
        """Those between the braces of a span too. A product of vectors is none."""
        members = [
            part._replace(tokens=one)
            for part in self.things
            for one in inside(part.tokens[-1:], "{}") or [part.tokens]
            if self._is_written_out(one)
        ]
        return [part for part in members if min(self.size(part.tokens)) == 1]

    @cached_property
    def matrices(self) -> list[Part]:
        arrays = (part for part in self.things if self._is_written_out(part.tokens))
        return [part for part in arrays if min(self.size(part.tokens)) > 1]

    def _is_written_out(self, tokens: Tokens) -> bool:
        defined = {
            fact.name for fact in self.definitions if not fact.is_value or fact.value[-1].parts
        }
        return defined.isdisjoint(symbols_in(tokens)) and not has_any(tokens, r"\times")

    @cached_property
    def numbers(self) -> list[Part]:
        """The bare numbers, and the values that letters are given."""
        values = [
            Part(item.right, frozenset({item}), item.name)
            for item in self.items
            if item.name and item.left[-1].kind != Tok.GROUP
        ]
        places = {item: place for place, item in enumerate(self.items)}
        closed = (part for part in self.expressions + values if self.reading.is_closed(part.tokens))
        return sorted(
            (
                p
                for p in closed
                if not inside(p.tokens, *INTERVALS)[1:] and not any(self.size(p.tokens))
            ),
            key=lambda part: min(places[item] for item in part.used),
        )

    @cached_property
    def functions(self) -> list[Part]:
        """The expressions that have letters; failing those, the definitions that no other uses."""
        varying = [part for part in self.things if self.letters(part.tokens) - {"i"}]
        if bare := [part for part in varying if not part.name]:
            return bare
        if named := [part for part in varying if part.name in self.names]:
            return named
        used = frozenset[str]().union(*(symbols_in(part.tokens) for part in varying))
        return [part for part in varying if part.name not in used]

    @cached_property
    def relations(self) -> list[Item]:
        """The equations and inequalities, but for the definitions of functions."""
        functions = [fact.source for fact in self.definitions if fact.is_function]
        return [
            item
            for item in self.items
            if item.signs and {*item.signs} <= {*COMPARISONS, r"\in"} and item not in functions
            if not self.reading.is_closed(item.tokens)
        ]

    @cached_property
    def is_differential(self) -> bool:
        """Whether an equation holds the rate of an unknown function, or two of its members."""
        return any(map(self.has_rate, self.relations))

    def has_rate(self, item: Item) -> bool:
        letters = set[str]().union(*map(self.letters, item.chain.sides))
        spelled = spell(item.tokens)
        is_rate = re.search(r"'|\\prime|\\d?dot\{|\\frac\{d|\^\{\(\d\)\}|d[xyt]", spelled)
        is_recurrence = re.search(r"_\{[a-z][-+]\d\}", spelled)
        has_unknown = any(name.endswith(UNKNOWN_FUNCTION) for name in letters) or "d" in letters
        has_unknown |= len({*re.findall("d[xyt]", spelled)}) > 1
        return item.signs[0] == "=" and bool(is_recurrence or (is_rate and has_unknown))
