"""Reads `let` lines."""

import difflib
import re
from typing import NamedTuple

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library.properties import PROPERTIES
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, label

_NUMBERS = ("real", "positive", "nonnegative", "integer", "natural", "complex", "probability")
_WHOLE = ("imaginary unit", "function", "event")
_FILLERS = ("of", "smooth", "analytic", "holomorphic")
_MEASURES = {"discrete": True, "continuous": False}
_ARITIES = {"vector": 1, "matrix": 2, "sequence": 1}
_KNOWN = sorted(
    (*_NUMBERS, *_WHOLE, *PROPERTIES, *_ARITIES, "random", *_MEASURES, *_FILLERS), key=len
)[::-1]
_WORD = re.compile(rf"[\s,]*({'|'.join(_KNOWN)})\b(?:\s*\(((?:[^()]|\([^()]*\))*)\))?")


class Type(NamedTuple):
    domain: str = "real"
    shape: tuple[Syntax, ...] = ()
    properties: frozenset[str] = frozenset()
    lengths: tuple[Syntax, ...] = ()
    choices: tuple[Syntax, ...] = ()
    is_random: bool = False
    is_discrete: bool | None = None  # of a random variable, if its line says

    def ends_at(self, index: str) -> bool:
        """Whether the letter is its size, so that x_N is the last member and not every one."""
        return index in map(label, (*self.shape, *self.lengths))


def read_declaration(tex: str) -> dict[str, Type]:
    """The symbols of `a, b : KIND`, each with that kind."""
    symbols, colon, description = tex.rpartition(":")
    if not colon or not symbols.strip():
        raise Unreadable(
            "a `let` line needs symbols, a colon and a kind", 0, "write `let x : real`"
        )
    kind = _read_kind(description, len(symbols) + 1)
    items = parse(tokenize(symbols), lambda name, stem: False).items()
    declared = {}
    for item in items:
        if item.op == Node.MUL and kind.domain == "function":
            item = item.args[0]
        if item.op == Node.SUB and kind.lengths and item.args[1].op == Node.NAME:
            item = item.args[0]
        if not label(item):
            hint = r"separate symbols with commas, and write a word as `\mathrm{word}`"
            raise Unreadable("only a single symbol can be declared", item.at, hint)
        declared[label(item)] = kind
    return declared


def _read_kind(text: str, at: int) -> Type:
    kind, position = Type(), 0
    plain = text.replace("-rank", " rank").replace("e-definite", "e definite").rstrip(" .")
    while match := _WORD.match(plain, position):
        word, position = match[1], match.end()
        sizes = _sizes(match[2], at + match.start(2)) if match[2] is not None else ()
        if len(sizes) != _ARITIES.get(word, 0) or (kind.shape and word != "of"):
            example = {"vector": "vector(n)", "matrix": "matrix(m, n)", "sequence": "sequence(N)"}
            hint = f"write `{example.get(word, word)}`, with any adjectives before it"
            raise Unreadable(f"`{match[0].strip()}` is not a kind", at + match.start(1), hint)
        if word in PROPERTIES:
            kind = kind._replace(properties=kind.properties | {word})
        elif word == "sequence":
            kind = kind._replace(lengths=kind.lengths + sizes)
        elif word in _ARITIES:
            kind = kind._replace(shape=(*sizes, UNIT)[:2])
        elif word in _MEASURES:
            kind = kind._replace(is_discrete=_MEASURES[word])
        elif word == "random":
            kind = kind._replace(is_random=True)
        elif word not in _FILLERS:
            whole = {kind.domain, word} >= {"integer"} and kind.domain != "real"
            counts = {"positive": "natural", "nonnegative": "count"}
            kind = kind._replace(domain=counts.get(kind.domain, word) if whole else word)
    rest = plain[position:].strip()
    if kind.is_random and rest == "variable":
        rest = ""
    if rest or not position:
        close = difflib.get_close_matches(rest.partition("(")[0], _KNOWN, 1)
        types = ", ".join(
            (*_NUMBERS, *_WHOLE, "random", "vector(n)", "matrix(m, n)", "sequence(N)")
        )
        hint = f"did you mean `{close[0]}`?" if close else f"the kinds are {types}"
        raise Unreadable(f"`{rest}` is not a kind", at + plain.find(rest, position), hint)
    if kind.properties and not kind.shape:
        raise Unreadable(f"`{text.strip()}` is not a kind", at, "end it with `matrix(m, n)`")
    numbers = [int(size.text) for size in kind.shape if size.op == Node.NUMBER]
    if "full rank" in kind.properties and len(numbers) == 2 and numbers[0] < numbers[1]:
        hint = "`full rank` means full column rank; declare the transpose"
        raise Unreadable("this matrix has more columns than rows", at, hint)
    adjective = min((word for word in kind.properties if PROPERTIES[word].is_square), default="")
    if adjective and kind.shape[0] != kind.shape[1]:
        raise Unreadable(f"a matrix that is {adjective} must be square", at, "write `matrix(n, n)`")
    return kind


def _sizes(text: str, at: int) -> tuple[Syntax, ...]:
    try:
        sizes = parse(tokenize(text), lambda name, stem: False).items()
    except Unreadable as error:
        raise Unreadable(error.message, at + error.at, error.hint) from None
    for node in (node for size in sizes for node in size.walk()):
        if node in sizes and node.op == Node.NEG:
            raise Unreadable("a size cannot be negative", at, "use a whole number or a letter")
        if node.op == Node.NUMBER and not (node.text.isdigit() and int(node.text) > 0):
            raise Unreadable(f"a size cannot be {node.text}", at, "use a whole number or a letter")
    return sizes
