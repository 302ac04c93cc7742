"""The kinds that a card gives its symbols in words, as in "a symmetric matrix $A$"."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from proofdeck.algebra.cards.card import MARK
from proofdeck.algebra.cards.facts import Fact
from proofdeck.algebra.cards.names import listed, name_of, symbols_in
from proofdeck.algebra.cards.prose import Prose, any_of
from proofdeck.algebra.cards.writing import tex_of
from proofdeck.algebra.library.properties import PROPERTIES
from proofdeck.algebra.syntax.statements import has_relation
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_NUMBERS = {
    "positive integer": "natural",
    "natural number": "natural",
    "non-?negative integer": "nonnegative integer",
    "integer": "integer",
    "whole number": "integer",
    "complex": "complex",
    "positive": "positive",
    "non-?negative": "nonnegative",
    "event": "event",
    "random variable": "random",
}
_ADJECTIVE = (
    r"(?:symmetric|invertible|non-?singular|diagonal|orthogonal|square|real|full[ -]rank"
    r"|independent"
    r"|i\.?i\.?d\.?|(?:positive|negative)[ -](?:semi-?)?definite|two|both|mutually|disjoint"
    r"|exclusive"
    r"|uncorrelated|positive|non-?negative|column|unit)"
)
_NOUN = (
    r"(?:matri(?:x|ces)|vectors?|integers?|(?:natural|whole|complex|real) numbers?|events?"
    r"|random variables?|constants?|reals?|numbers?)"
)
_SYMBOLS = r"(?P<symbols>§\d+(?:(?:,? and |, )§\d+)*)"
_PHRASE = rf"(?:{_ADJECTIVE},? (?:and )?)*(?:§\d+ )?(?:{_ADJECTIVE} )*"
_DESCRIPTIONS = (
    re.compile(rf"\b(?P<kind>{_PHRASE}(?:{_NOUN}|{_ADJECTIVE})) {_SYMBOLS}"),
    re.compile(
        rf"{_SYMBOLS},? (?:(?:is|are|be|being) )?(?:an? |any )?"
        rf"(?P<kind>{_PHRASE}(?:{_NOUN}|{_ADJECTIVE}|complex))(?= ?(?:[,.;:?)\n]|$|then|and|with"
        r"|what|find|so))"
    ),
)
_SAMPLE = re.compile(
    r"(?:i\.?i\.?d|independent|random sample)[^?\n]* with (?:common )?(?:mean|expectation)"
    r" §(\d+),? and (?:finite )?variance §(\d+)"
)
_COMPLEX_WORDS = any_of(
    "complex|imaginary|modulus|conjugate|argand|euler's|moivre's|phasors?|impedance|fourier"
)
_COMPLEX_FORMS = r"e\^\{[^{}]*#|#\\omega|\d[-+]\d*#(?![a-z])|(?<![a-z\\])#\^|\(#[a-z]\)|#sin"
_OTHER_USES = any_of("interest|index|indices|unit vectors?|current|quaternions?")


def described(prose: Prose, formulas: Sequence[Tokens]) -> Iterator[Fact]:
    kinds: dict[Tokens, list[str]] = {}
    for found in chain(*(pattern.finditer(prose.text) for pattern in _DESCRIPTIONS)):
        words = found["kind"]
        numbers = map(int, MARK.findall(found["symbols"]))
        symbols = [symbol for number in numbers for symbol in _symbols(formulas[number])]
        for symbol in symbols:
            kinds.setdefault(symbol, []).append(words)
        yield from _relations(words, symbols, prose)
    for symbol, phrases in kinds.items():
        if kind := _kind(" ".join(phrases), symbol, formulas, prose):
            yield Fact(symbol, kind)
    if not kinds:
        yield from _of_all_letters(prose, formulas)
    yield from _independence(prose, formulas)
    yield from _sample(prose, formulas)
    yield from _imaginary_unit(prose, formulas)


def _symbols(tokens: Tokens) -> list[Tokens]:
    """Those of `a, b` or `A \\in …`; a definition has said what its symbol is."""
    sides = split(tokens, Tok.RELATION)
    if sides[1:] and tokens[len(sides[0])].text == "=":
        return []
    items = listed(sides[0])
    return items if all(name_of(item) and item[-1].kind != Tok.GROUP for item in items) else []


def _kind(words: str, symbol: Tokens, formulas: Sequence[Tokens], prose: Prose) -> str:
    words = re.sub("non-?singular", "invertible", words).replace("-", " ").replace("semi ", "semi")
    adjectives = [word for word in PROPERTIES if word in words]
    size = _stated_size(symbol, formulas) or next(
        (formulas[int(number)] for number in MARK.findall(words)), ()
    )
    if MARK.search(words) and not any(token.is_op(r"\times") for token in size):
        return ""  # the words are about that other formula
    sizes = [tex_of(side) for side in split(size, Tok.OP, r"\times")]
    is_capital = spell(symbol).rstrip("}")[-1].isupper() or symbol[0].text.isupper()
    if "matri" in words or (adjectives and is_capital):
        is_square = adjectives or "square" in words or len(sizes) != 2
        shape = ", ".join([sizes[0] or "n"] * 2 if is_square and len(set(sizes)) < 2 else sizes)
        prose.understood.update((*adjectives, "negative"))
        return f"{' '.join(adjectives)} matrix({shape})".strip() if "," in shape else ""
    if "vector" in words:
        has_cross = any(token.is_op(r"\times") for tokens in formulas for token in walk(tokens))
        return "" if size else f"vector({3 if has_cross else 'n'})"
    words = words.replace("non negative", "nonnegative")
    return next((kind for said, kind in _NUMBERS.items() if re.search(said, words)), "")


def _stated_size(symbol: Tokens, formulas: Sequence[Tokens]) -> Tokens:
    """The m × n of `A \\in \\mathbb{R}^{m \\times n}`."""
    for tokens in formulas:
        subject, *sets = split(tokens, Tok.RELATION, r"\in")
        if sets and symbol in listed(subject) and sets[0][1:] and sets[0][1].text == "^":
            return sets[0][1].parts[0]
    return ()


def _relations(words: str, symbols: list[Tokens], prose: Prose) -> Iterator[Fact]:
    names = [tex_of(symbol) for symbol in symbols]
    if len(names) == 2 and (said := re.search("exclusive|disjoint|uncorrelated", words)):
        prose.understood.add(said[0])
        form = r"\mathrm{Cov}(%s, %s) = 0" if said[0] == "uncorrelated" else r"P(%s \cap %s) = 0"
        yield Fact(tokenize(form % tuple(names)))
    elif len(names) > 1 and "independent" in words and all(name[0].isupper() for name in names):
        prose.understood.add("independent")
        yield Fact(tokenize(r" \perp ".join(names)))


def _independence(prose: Prose, formulas: Sequence[Tokens]) -> Iterator[Fact]:
    """A lone "independent" is said of the card's only two random things."""
    words = re.findall(r"(?:(?:not|linearly|conditionally) )?\bindependen\w+", prose.text)
    if words != ["independent"] or "independent" in prose.understood:
        return
    inside = (
        group.parts[0] if group.kind == Tok.GROUP else (head,)
        for tokens in formulas
        for head, group in pairwise(tokens)
        if group.text == r"\sim" or (group.kind == Tok.GROUP and head.text in STATISTICS)
    )
    things = [token for tokens in inside for token in walk(tokens)]
    names = sorted({token.text for token in things if re.fullmatch("[A-Z]", token.text)} - {"E"})
    if len(names) == 2 and not any(token.text == "_" for token in things):
        yield from _relations("independent", [tokenize(name) for name in names], prose)


def _imaginary_unit(prose: Prose, formulas: Sequence[Tokens]) -> Iterator[Fact]:
    everything = [token for tokens in formulas for token in walk(tokens)]
    indices = {
        inner.text for token in everything if token.text == "_" for inner in walk(token.parts[0])
    }
    letters = {token.text for token in everything if token.kind == Tok.NAME}
    spelled = " ".join(map(spell, formulas))
    for letter in sorted(letters & {"i", "j"} - indices):
        is_usual = re.search(_COMPLEX_FORMS.replace("#", letter), spelled)
        is_basis = {"i", "j"} <= letters or re.search(rf"(?<![a-z\\]){letter}=(?!\\sqrt)", spelled)
        is_said = _COMPLEX_WORDS.search(prose.text)
        if not is_basis and (is_said or (is_usual and not _OTHER_USES.search(prose.text))):
            yield Fact((Token(Tok.NAME, letter),), "imaginary unit")


def _of_all_letters(prose: Prose, formulas: Sequence[Tokens]) -> Iterator[Fact]:
    """A phrase such as "for positive numbers" speaks of every letter, if they are all alike."""
    if any(
        token.text in (r"\in", "_") or token.kind == Tok.TABLE
        for f in formulas
        for token in walk(f)
    ):
        return
    letters = sorted(
        frozenset[str]().union(*map(symbols_in, formulas)) - {"e", r"\pi", "d", "I", "T"}
    )
    capitals = [name for name in letters if re.fullmatch("[A-Z]", name)]
    has_statistics = any(token.text in STATISTICS for f in formulas for token in walk(f))
    is_algebra = {*letters} <= {*capitals, *"nck"} and not has_statistics
    if re.search(r"\bmatri(?:x|ces)\b", prose.text) and capitals[1:] and is_algebra:
        yield from (Fact(tokenize(name), "matrix(n, n)") for name in capitals)
    elif re.search(r"(?<!not )\bpositive (?:real )?(?:numbers|reals|values)", prose.text):
        yield from (
            Fact(tokenize(name), "positive")
            for name in letters
            if len(name) == 1 and name.islower() and name not in "fg"
        )


def _sample(prose: Prose, formulas: Sequence[Tokens]) -> Iterator[Fact]:
    """Independent draws with a stated mean and variance, on a card that averages them."""
    found = _SAMPLE.search(prose.text)
    means = {t.text for f in formulas for t in walk(f) if re.fullmatch(r"\\bar\{[A-Z]\}", t.text)}
    has_law = any(token.text == r"\sim" for tokens in formulas for token in tokens)
    moments = [formulas[int(number)] for number in found.groups()] if found else []
    if not moments or len(means) != 1 or has_law or any(map(has_relation, moments)):
        return
    letter, (mean, variance) = min(means)[-2], map(tex_of, moments)
    size = "N" if any("N" in symbols_in(tokens) for tokens in formulas) else "n"
    prose.understood.update(("i.i.d", "iid", "independent"))
    yield Fact(tokenize(letter), f"sequence({size}) of random")
    yield Fact(tokenize(rf"E[{letter}_i] = {mean}"))
    yield Fact(tokenize(rf"\mathrm{{Var}}({letter}_i) = {variance}"))
    yield Fact(tokenize(rf"\mathrm{{Cov}}({letter}_i, {letter}_j) = 0, i \ne j"))
