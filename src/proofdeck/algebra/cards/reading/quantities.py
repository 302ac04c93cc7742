"""Finds the units in a formula, and writes its quantities as plain numbers."""

import re
from enum import Enum, auto
from fractions import Fraction

from proofdeck.algebra.cards.reading.names import is_number
from proofdeck.algebra.library.units import Unit, unit_named
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, walk
from proofdeck.algebra.syntax.writing import bracketed, rewritten

_FIRST_LETTER = 0xA000  # a script that no formula uses: each unit is read as one of its letters
_SPACE = r"(?:\s|\\[,;:! ]|~)*"
_UPRIGHT = r"\\(?:mathrm|text|textrm|operatorname)\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_DEGREE = r"(?:\{\})?\^\s*(?:\\circ|\{\\circ\})"
_ATOM = (
    rf"(?:(?:\\mu\b{_SPACE}|{_DEGREE}{_SPACE})?{_UPRIGHT}(?:\\Omega\b)?|{_DEGREE}{_SPACE}[CF]\b"
    r"|\\AA\b|(?<=[,; ])[kM]?\\Omega\b|\{\\rm\s[^{}]*\})(?:\^(?:\d|\{\s*-?\d\s*\}))?"
)
_QUANTITY = re.compile(
    rf"(?:(?<=[\d}})])|(?<=\\pi)){_SPACE}({_ATOM}(?:{_SPACE}(?:/|\\cdot\b)?{_SPACE}{_ATOM})*)"
)
_IS_APPLIED = re.compile(r"\s*(?:[_(\[]|\\left|[a-zA-Z\d])")
_PLAIN = (
    (r"\\mathring\s*\{A\}|\\AA\b", "Å"),
    (rf"{_DEGREE}{_SPACE}|°", " °"),
    (r"\\(?:mathrm|text|textrm|operatorname|rm)\b", ""),
    (r"\\Omega\b", "Ω"),
    (rf"\\mu\b{_SPACE}|μ", "µ"),
    (r"\\[,;:! ]|~|\\cdot\b|[·⋅*]", " "),
    (r"\}\s*\{", " "),
    (r"[{}]", ""),
    (r"(?<=[µ°])\s+|(?<=\b[kMm])\s+(?=Ω)", ""),
    (r"\bper\b", "/"),
    ("²", "^2"),
    ("³", "^3"),
)
_FACTOR = re.compile(r"\s*(?:([/()])|([^\W\d_]+|°[CF])(?:\^\s*(-?\d))?)")
_NOT_UNITS = {"e", "i", "j", "d", "a", "at", "as", "T", "mod", "pi", "π", "k", "c", "x", "E", "P"}
_SCALES = re.compile(
    r"illion|thousand|hundred|dozen|percent|cents?\b|lakh|crore|\bk\b|\b[MB]n?\b|pp[mb]"
)


class System(Enum):
    SI = auto()
    OTHER = auto()  # one in which no two dimensions have units of one size
    NONE = auto()  # the numbers as they are written
    ABSOLUTE = auto()  # SI, where a temperature is no difference


class Quantities:
    """The units of one card."""

    def __init__(self) -> None:
        self.units: dict[str, Unit] = {}  # by the letter that stands for each
        self._written: dict[str, str] = {}

    def masked(self, tex: str) -> str:
        """With a letter for each unit, and every offset as it was."""
        return (
            _QUANTITY.sub(self._mask, tex)
            if re.search(r"\\(?:mathrm|text|Omega|rm|circ|op|AA)", tex)
            else tex
        )

    def _mask(self, found: re.Match[str]) -> str:
        written, rest = found[1], found.string[found.end() :]
        factors = _factors(written)
        is_last = not rest.strip(" .,;\n")
        if not factors or _IS_APPLIED.match(rest) or not _follows_number(found):
            return found[0]
        words = {symbol for symbol, _ in factors}
        if (words - {"sec"}) & {*vocabulary.FUNCTIONS, "Var", "Cov"}:
            return found[0]
        is_spaced = found.start(1) > found.start() or "{ " in written
        is_letter = len(factors) == 1 and factors[0][0] in _NOT_UNITS
        if is_letter and not (
            is_spaced and words <= {"T", "d"} and not rest.lstrip().startswith("\\theta")
        ):
            return found[0]
        if words != {"dB"} and (unit := unit_named(factors)):
            letter = chr(_FIRST_LETTER + len(self.units) % 1000)
            self.units[letter], self._written[letter] = unit, written
            return letter.ljust(len(found[0]))
        is_word = len(max(words, key=len)) > 2 and not _SCALES.search(written)
        is_label = is_last and (is_word or words == {"dB"})
        return " " * len(found[0]) if is_label else found[0]  # as in "12 ways"

    def unmasked(self, text: str) -> str:
        return text.translate({ord(letter): rf"\,{tex}" for letter, tex in self._written.items()})

    def among(self, tokens: Tokens) -> list[Unit]:
        return (
            [self.units[t.text] for t in walk(tokens) if t.text in self.units] if self.units else []
        )

    def dimension(self, tokens: Tokens) -> Fraction | None:
        """Of a quantity with one unit, as a number that only equal dimensions share."""
        return next((unit.other_size / unit.size for unit in self.among(tokens)), None)

    def is_quantity(self, side: Tokens) -> bool:
        """Whether it is a number, with or without a unit."""
        return is_number(side[:-1] if side and side[-1].text in self.units else side)

    def opens_with_quantity(self, row: Tokens) -> bool:
        end = next((n for n, token in enumerate(row) if token.text in self.units), 0)
        return is_number(row[:end])

    def in_system(self, tokens: Tokens, system: System) -> Tokens:
        def convert(row: Tokens) -> Tokens:
            result: list[Token] = []
            for token in row:
                if not (unit := self.units.get(token.text)):
                    result.append(token)
                elif system != System.NONE:
                    is_after_number = bool(result) and result[-1].kind == Tok.NUMBER
                    number = (result.pop(),) if is_after_number else ()
                    value = (*number, bracketed(_fraction(_size(unit, system))))
                    if system == System.ABSOLUTE and unit.zero and number:
                        sign = (result.pop(),) if result == [Token(Tok.OP, "-")] else ()
                        value = (*sign, *value, Token(Tok.OP, "+"), *_fraction(unit.zero))
                    result.append(bracketed(value))
            return tuple(result)

        return rewritten(tokens, convert) if self.among(tokens) else tokens

    def sides_in(self, left: Tokens, right: Tokens, system: System) -> tuple[Tokens, Tokens]:
        """A result keeps its digits: its unit divides the other side."""
        unit = self.units.get(right[-1].text) if self.is_quantity(right) else None
        left = self.in_system(left, system)
        if not unit or system == System.NONE:
            return left, self.in_system(right, system)
        if system == System.ABSOLUTE:
            left = (*left, Token(Tok.OP, "-"), *_fraction(unit.zero))
        return (Token(Tok.FRAC, "", (left, _fraction(_size(unit, system)))),), right[:-1]


def dimension_of(written: str) -> Fraction | None:
    """As `Quantities.dimension` gives it. None for a plain number."""
    unit = unit_named(_factors(written)) if written not in ("", "dimensionless") else None
    return unit.other_size / unit.size if unit else None


def _follows_number(found: re.Match[str]) -> bool:
    """A number, a power of ten, a bracket or a fraction comes before it, and no subscript."""
    before = found.string[max(0, found.start() - 40) : found.start()]
    return not re.search(
        r"(?:_\{?\w*\}?|[a-zA-Z]\^\{?-?\d+\}?|\{[a-zA-Z\\ ]+\}|\\begin\{.*\})$", before
    )


def _size(unit: Unit, system: System) -> Fraction:
    return unit.other_size if system == System.OTHER else unit.size


def _fraction(value: Fraction) -> Tokens:
    above, below = (Token(Tok.NUMBER, str(n)) for n in value.as_integer_ratio())
    return (above,) if value.denominator == 1 else (Token(Tok.FRAC, "", ((above,), (below,))),)


def _factors(written: str) -> tuple[tuple[str, int], ...]:
    """Each symbol with its power. All that follows a slash is below it."""
    for pattern, plain in _PLAIN:
        written = re.sub(pattern, plain, written)
    factors, sign, position = [], 1, 0
    while found := _FACTOR.match(written, position):
        sign, position = -1 if found[1] == "/" else sign, found.end()
        if found[2]:
            factors.append((found[2], sign * int(found[3] or 1)))
    return () if written[position:].strip(" .,") else tuple(factors)
