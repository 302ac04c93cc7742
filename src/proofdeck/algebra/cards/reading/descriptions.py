"""The kinds that a card gives its symbols in words, as in "a symmetric matrix $A$"."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, takewhile

from proofdeck.algebra.cards.reading.facts import BASE_TEN, Fact
from proofdeck.algebra.cards.reading.names import has_any, listed, name_of, symbols_in
from proofdeck.algebra.cards.reading.prose import Prose, first
from proofdeck.algebra.library.properties import PROPERTIES
from proofdeck.algebra.library.words import Word
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import STATISTICS
from proofdeck.algebra.syntax.writing import fill, joined, tex_of

NOUNS = frozenset({"matrix", "vector", "real", "event", "random"})  # which narrow nothing
SIGNS = {"negative": "<", "nonpositive": r"\le", "nonzero": r"\ne"}
_NUMBERS = ("natural", "integer", "complex", "positive", "nonnegative", "event", "random")
_OF_PAIRS = {"disjoint": r"P(#a \cap #b) = 0", "uncorrelated": r"\mathrm{Cov}(#a, #b) = 0"}


class Descriptions:
    def __init__(self, prose: Prose, formulas: Sequence[Tokens]) -> None:
        self._prose, self._formulas = prose, formulas
        self._everything = [token for tokens in formulas for token in walk(tokens)]
        self._heeded: set[int] = set()  # the words that a fact records, by their identity
        self.misread: Word | None = None  # describes a symbol, but under a word that alters it
        self.facts = [*self._of_symbols(), *self._of_the_card(), *self._of_constants()]

    def is_heeded(self, word: Word) -> bool:
        return id(word) in self._heeded or (
            bool(kinds := word.named("kind:")) and {*kinds} <= NOUNS
        )

    def _of_symbols(self) -> Iterator[Fact]:
        described: dict[Tokens, tuple[set[str], Tokens]] = {}
        for words in self._prose.parts:
            for start, end in self._lists(words):
                symbols = [s for word in words[start:end] for s in self._symbols(word)]
                before = self._phrase(words[:start][::-1], is_before=True)
                links = len(list(takewhile(_is_link, words[end:])))
                said = before + self._phrase(words[end + links :], is_before=False)
                kinds = {kind for word in said for kind in word.named("kind:")}
                size = next((self._formulas[w.passage] for w in said if w.passage >= 0), ())
                self._heeded |= set(map(id, said))
                yield from _relations(kinds, symbols)
                for symbol in symbols if kinds else ():
                    known, stated = described.get(symbol, (set(), ()))
                    described[symbol] = known | kinds, stated or size
        for symbol, (kinds, size) in described.items():
            if kind := self._kind(symbol, kinds, self._stated_size(symbol) or size):
                yield Fact(symbol, kind)
            yield from (
                Fact(fill(f"#x {SIGNS[k]} 0", x=symbol)) for k in sorted(kinds) if k in SIGNS
            )

    def _symbols(self, word: Word) -> list[Tokens]:
        """Those of `a, b` or `A \\in …`; a definition has said what its symbol is."""
        tokens = self._formulas[word.passage] if word.passage >= 0 else ()
        subject = split(tokens, Tok.RELATION)[0]
        items = [] if spell(tokens[len(subject) :][:1]) == "=" else listed(subject)
        return items if all(name_of(one) and one[-1].kind != Tok.GROUP for one in items) else []

    def _lists(self, words: list[Word]) -> Iterator[tuple[int, int]]:
        """Where each "A, B and C" starts and ends."""
        places = [n for n, word in enumerate(words) if self._symbols(word)]
        start = None
        for place, following in pairwise((*places, -1)):
            start = place if start is None else start
            between = words[place + 1 : following] if following > 0 else []
            if not between or not all(word.means("and") or word.text == "," for word in between):
                yield start, place + 1
                start = None

    def _phrase(self, words: list[Word], is_before: bool) -> list[Word]:
        """The kinds next to a symbol, the nearest first. Only a whole adjective counts."""
        run = list(takewhile(lambda word: self._describes(word, is_before), words))
        while run and not run[-1].named("kind:") and run[-1].passage < 0:
            run.pop()
        beyond = words[len(run) :][:2]
        adjectives = [word for word in run if {*word.named("kind:")} - NOUNS]
        is_altered = first(beyond[: 1 + is_before], "negates", "or") or (
            bool(beyond) and not beyond[0].senses and (is_before or beyond[0].is_bound)
        )
        is_altered = is_altered or any(word.is_bound and word is run[-1] for word in adjectives)
        if not is_before and beyond and beyond[0].passage >= 0:
            return []  # they are said of the next symbol
        if adjectives and is_altered:
            self.misread = adjectives[0]
        return [word for word in run if not (is_altered and word in adjectives)]

    def _describes(self, word: Word, is_before: bool) -> bool:
        is_size = word.passage >= 0 and has_any(self._formulas[word.passage][:4], r"\times")
        return bool(word.named("kind:")) or is_size or (not is_before and word.means("and"))

    def _stated_size(self, symbol: Tokens) -> Tokens:
        """The m × n of `A \\in \\mathbb{R}^{m \\times n}`."""
        for tokens in self._formulas:
            subject, *sets = split(tokens, Tok.RELATION, r"\in")
            if sets and symbol in listed(subject) and sets[0][1:] and sets[0][1].text == "^":
                return sets[0][1].parts[0]
        return ()

    def _kind(self, symbol: Tokens, kinds: set[str], size: Tokens) -> str:
        adjectives = [word for word in PROPERTIES if word in kinds]
        sizes = [tex_of(side) for side in split(size, Tok.OP, r"\times") if side]
        is_capital = spell(symbol[:1]).rstrip("}")[-1].isupper() or symbol[0].text == r"\Sigma"
        if "vector" in kinds:
            has_cross = any(token.is_op(r"\times") for token in self._everything)
            return "" if size else f"vector({3 if has_cross else 'n'})"
        if "matrix" in kinds or (adjectives and is_capital):
            rows, columns = (sizes or ["n"])[0], (sizes or ["n"])[-1]
            return f"{' '.join(adjectives)} matrix({rows}, {columns})".strip()
        if kinds >= {"integer", "nonnegative"}:
            return "nonnegative integer"
        return next((kind for kind in _NUMBERS if kind in kinds), "")

    def _of_the_card(self) -> Iterator[Fact]:
        """A kind that stands by no symbol is said of all those that it fits."""
        letters = sorted(
            frozenset[str]().union(*map(symbols_in, self._formulas)) - {*"edITi", r"\pi"}
        )
        capitals = [name for name in letters if re.fullmatch("[A-Z]", name)]
        small = [name for name in letters if re.fullmatch("[a-eh-z]", name)]
        things = sorted({t.text for t in self._random_things() if t.text in capitals} - {"E"})
        is_plain = not any(t.text in (r"\in", "_") or t.kind == Tok.TABLE for t in self._everything)
        for before, word, after in zip(
            [None, *self._prose.words],
            self._prose.words,
            [*self._prose.words[1:], None],
            strict=False,
        ):
            if id(word) in self._heeded or word.is_bound or (before and before.means("negates")):
                continue
            kinds, facts = set(word.named("kind:")), []
            if kinds & {"independent", *_OF_PAIRS} and len(things) == 2 and is_plain:
                facts = list(_relations(kinds, [tokenize(name) for name in things]))
            elif (
                "matrix" in kinds
                and is_plain
                and capitals[1:]
                and not things
                and {*small} <= {*"nck"}
            ):
                facts = [Fact(tokenize(name), "matrix(n, n)") for name in capitals]
            elif "positive" in kinds and is_plain and after and after.means("kind:real"):
                facts = [Fact(tokenize(name), "positive") for name in small]
            elif "complex" in kinds and is_plain and {*letters} <= {*"zwn"}:
                facts = [Fact(tokenize(name), "complex") for name in letters if name != "n"]
            elif word.means("task:cross product") and is_plain and not capitals:
                facts = [Fact(tokenize(name), "vector(3)") for name in small if name in "abcuvw"]
            self._heeded |= {id(word)} if facts else set()
            yield from facts

    def _random_things(self) -> list[Token]:
        inside = (
            group.parts[0] if group.kind == Tok.GROUP else (head,)
            for tokens in self._formulas
            for head, group in pairwise(tokens)
            if group.text == r"\sim" or (group.kind == Tok.GROUP and head.text in STATISTICS)
        )
        return [token for tokens in inside for token in walk(tokens)]

    def _of_constants(self) -> Iterator[Fact]:
        """The imaginary unit, and the base of a logarithm."""
        scripts = [walk(token.parts[0]) for token in self._everything if token.text == "_"]
        letters = {token.text for token in self._everything if token.kind == Tok.NAME}
        free = letters - {token.text for script in scripts for token in script}
        spelled = " ".join(map(spell, self._formulas))
        for letter in sorted(free & {"i", "j"}) if not letters >= {"i", "j"} else ():
            is_valued = re.search(rf"(?<![a-z\\]){letter}=(?!\\sqrt)", spelled)
            is_usual = re.search(
                rf"e\^\{{[^{{}}]*{letter}|{letter}\\omega|[\d}}]{letter}|{letter}[\d^]|\d[-+]{letter}\b",
                spelled,
            )
            is_said = self._prose.says("imaginary", "kind:complex")
            if not is_valued and (is_said or (is_usual and "k" not in letters)):
                yield Fact((Token(Tok.NAME, letter),), "imaginary unit")
        if self._prose.says("ten") and has_any(tuple(self._everything), "log"):
            yield BASE_TEN


def _is_link(word: Word) -> bool:
    return word.means("copula", "article")


def _relations(kinds: set[str], symbols: list[Tokens]) -> Iterator[Fact]:
    for kind in sorted(kinds & {*_OF_PAIRS}):
        yield from (Fact(fill(_OF_PAIRS[kind], a=a, b=b)) for a, b in combinations(symbols, 2))
    if "independent" in kinds and symbols[1:] and all(one[0].text.isupper() for one in symbols):
        yield Fact(joined(symbols, r"\perp"))
