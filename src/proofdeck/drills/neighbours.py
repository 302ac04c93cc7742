"""A formula's tokens, and what those around a value make of it."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from proofdeck.tex.tokens import FIRST_MARK, join, tokenize
from proofdeck.tex.vocabulary import KINDS


class Filling(str):
    """The TeX of one value. It is one token until it has been fitted in."""


class Binding(Enum):
    """How a token holds a value beside it."""

    EDGE = auto()  # ends a sum
    SIGN = auto()
    TIMES = auto()
    POWER = auto()
    FUNCTION = auto()  # takes the term after it
    OPERATOR = auto()  # the same, and may have limits
    FACTOR = auto()


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega ell hbar"""
LETTER = re.compile(rf"[^\W\d_]|\\(?:var)?(?:{'|'.join(_GREEK.split())})", re.IGNORECASE)
_NO_FUNCTION = re.compile(r"\\(?:\s|dots|iff|implie)")
_BINDINGS = {
    **{
        name: Binding.FUNCTION
        for name, kind in KINDS.items()
        if kind == "n" and not _NO_FUNCTION.match(name)
    },
    **{name: Binding.OPERATOR for name, kind in KINDS.items() if kind == "o"},
    **dict.fromkeys(r"\nabla \partial \operatorname".split(), Binding.FUNCTION),
    **dict.fromkeys(r"+ - \pm \mp".split(), Binding.SIGN),
    **dict.fromkeys(r"\cdot \times \div \ast \bmod / *".split(), Binding.TIMES),
    **dict.fromkeys("^_!'", Binding.POWER),
}
_ARITIES = {**dict.fromkeys("fpqONBr", 1), "F": 2, "C": 2}  # by the kinds of tex.vocabulary
_UNSEEN = re.compile(
    rf"\s+|\\[,;:! ]|~|\\(?:displaystyle|textstyle|limits|[bB]igg?[lr]?)|[{FIRST_MARK}-\U0010ffff]"
)
_WORDS = re.compile(r"\\(?:text(?!color|style)[a-z]*|[mh]box)")
_OPENING = re.compile(r"(?:\\left)?[({\[]|\\(?:left.*|\{|langle|l[vV]ert|lfloor|lceil|begin.*)")
_CLOSING = re.compile(r"[)}\]]|\\(?:right.+|\}|rangle|r[vV]ert|rfloor|rceil|end.*)")
_LEIBNIZ = re.compile(
    r"\\[dt]?frac\{(?:d|\\partial|\\mathrm\{d\})(?:\^\{?\w+\}?)?\}\{(?:d|\\partial|\\mathrm\{d\}).*"
)
_UNIT = re.compile(r"\\(?:text|mathrm(?!\{[eij]\})|%|circ|degree)")


class Neighbourhood(list[str]):
    r"""`\left` and `\right` are one token with their delimiter, and a bar says if it opens."""

    @classmethod
    def of(cls, parts: Iterable[str]) -> "Neighbourhood":
        tokens = cls()
        for part in parts:
            for text in [part] if isinstance(part, Filling) else (one[0] for one in tokenize(part)):
                if tokens and tokens[-1] in (r"\left", r"\right"):
                    tokens[-1] += text.strip()
                else:
                    tokens.append(text)
        return tokens

    def tex(self) -> str:
        return re.sub(r"(?<!\\)  +", " ", join((token, 0, 0) for token in self)).strip(" ")

    def at(self, index: int) -> str:
        return self[index] if 0 <= index < len(self) else ""

    def beside(self, index: int, way: int) -> int:
        """The next token that shows, to the left for -1 and to the right for 1."""
        index += way
        while _UNSEEN.fullmatch(self.at(index)):
            index += way
        return index

    def has_blank(self, start: int, end: int) -> bool:
        return any(token >= FIRST_MARK for token in self[max(start, 0) : end + 1])

    def partner(self, index: int) -> int:
        """The other end of a group or bracket, or else the token itself."""
        way, depth = self._nesting(index), 0
        for other in range(index, len(self) if way > 0 else -1, way) if way else ():
            depth += self._nesting(other)
            if not depth:
                return other
        return index

    def head(self, index: int) -> int:
        r"""The start of what ends here: the `\int` of `\int_0^1`, or the `\frac` of a fraction."""
        while True:
            start = self.partner(index) if self.at(index) == "}" else index
            before = self.beside(start, -1)
            if self.at(before) in ("^", "_"):
                index = self.beside(before, -1)
            elif self.at(index) == "}" and self.is_argument(start):
                index = self.beside(self.partner(before), -1) if self.at(before) == "]" else before
            else:
                return start

    def is_argument(self, brace: int) -> bool:
        before = self.beside(brace, -1)
        if self.at(before) in ("}", "]"):
            command = self.at(self.beside(self.partner(before), -1))
            return command == r"\sqrt" if self[before] == "]" else self._arity(command) == 2
        return self.takes_next(before) or self._arity(self.at(before)) > 0

    def takes_next(self, index: int) -> bool:
        r"""Whether it is a `^` or `_`, or the bare first argument of `\frac12`."""
        is_first = KINDS.get(self.at(self.beside(index, -1))) == "F" and self.at(index) != "{"
        return is_first or self.at(index) in ("^", "_")

    def binding_before(self, index: int) -> Binding:
        """Of what ends just before this token."""
        end = self.beside(index, -1)
        if self._nesting(end) > 0 or self.at(end) in ("^", "_"):
            return Binding.EDGE
        head = self.head(end)
        if _LEIBNIZ.fullmatch("".join(self[max(head, 0) : end + 1]).replace(" ", "")):
            return Binding.FUNCTION
        binding = self._binding(head)
        return Binding.FACTOR if binding is Binding.POWER else binding

    def binding_after(self, index: int) -> Binding:
        """Of what starts just after this token. A unit or a `dx` is no factor."""
        start = self.beside(index, 1)
        if self._nesting(start) < 0 or self.is_unit(start) or self._is_differential(start):
            return Binding.EDGE
        binding = self._binding(start)
        return Binding.FACTOR if binding in (Binding.FUNCTION, Binding.OPERATOR) else binding

    def is_unit(self, index: int) -> bool:
        return bool(_UNIT.match("".join(self[index : index + 4]))) and not self._is_differential(
            index
        )

    def is_in_words(self, index: int) -> bool:
        r"""Whether it is in a `\text`, and outside any formula there."""
        for start, token in enumerate(self[:index]):
            if _WORDS.fullmatch(token) and self.partner(self.beside(start, 1)) > index:
                return not self[start:index].count("$") % 2
        return False

    def term_end(self, index: int) -> int:
        while self.binding_after(index) in (Binding.FACTOR, Binding.TIMES, Binding.POWER):
            operator = self._binding(index := self.beside(index, 1)) in (
                Binding.TIMES,
                Binding.POWER,
            )
            if operator and self[index] not in "!'" and self.beside(index, 1) < len(self):
                index = self.beside(index, 1)
            index = max(index, self.partner(index))
        return index

    def sum_has_letter(self, index: int) -> bool:
        start = end = index
        while self.binding_before(start) not in (Binding.EDGE, Binding.OPERATOR):
            start = self.head(self.beside(start, -1))
            start = min(start, self.partner(start))
        while self.binding_after(end := self.term_end(end)) is Binding.SIGN:
            end = self.beside(end, 1)
        return self.has_letter(start, end)

    def has_letter(self, start: int, end: int) -> bool:
        return any(map(LETTER.fullmatch, self._spelled_out(start, end)))

    def _spelled_out(self, start: int, end: int) -> Iterator[str]:
        for token in self[start : end + 1]:
            yield from (
                (one[0] for one in tokenize(token)) if isinstance(token, Filling) else [token]
            )

    def _binding(self, index: int) -> Binding:
        token = self.at(index)
        if token in _BINDINGS:
            return _BINDINGS[token]
        is_digit = token.isdigit() or (
            token == "." and self.at(index + 1).isdigit() and self.at(index - 1) != "."
        )
        is_operand = (
            isinstance(token, Filling) or is_digit or LETTER.fullmatch(token) or token == r"\infty"
        )
        has_operand = self._nesting(index) or KINDS.get(token, "") in _ARITIES
        return (
            Binding.FACTOR
            if (is_operand or has_operand) and token not in (r"\pmod", r"\mod")
            else Binding.EDGE
        )

    def _nesting(self, index: int) -> int:
        token = self.at(index)
        if isinstance(token, Filling):
            return 0
        if token in ("|", r"\|"):
            return -1 if self[:index].count(token) % 2 else int(token in self[index + 1 :])
        is_arrow = "arrow" in token or "harpoon" in token
        return (
            0 if is_arrow else 1 if _OPENING.fullmatch(token) else -bool(_CLOSING.fullmatch(token))
        )

    def _is_differential(self, index: int) -> bool:
        is_d = self.at(index) == "d" or "".join(self[index : index + 4]) == r"\mathrm{d}"
        return is_d and any(token.endswith("int") for token in self[:index])

    @staticmethod
    def _arity(command: str) -> int:
        if _WORDS.fullmatch(command):
            return 1
        is_unknown = command[1:].isalpha() and command[0] == "\\" and command not in KINDS
        return 2 if is_unknown else _ARITIES.get(KINDS.get(command, ""), 0)
