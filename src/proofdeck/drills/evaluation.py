"""Reads TeX as the checker does, and works it out for the parameters' values."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import S

from proofdeck.algebra.check.rules import FullElaborator
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.core.terms import Term
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import FIELD_NODES, label, names_in
from proofdeck.drills.arithmetic import Unworkable, exact_value, holds
from proofdeck.drills.writing import DrillValue, Expr, exact_tex

_NUMBER = re.compile(r"-?(?:[0-9]{1,30}(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?")
_WITH_POWER = re.compile(
    r"(-?[0-9](?:\.[0-9]{1,30})?) ?\\(?:times|cdot) ?10\^(?:([0-9])|\{(-?[0-9]{1,2})\})"
)
_CONJUGATE = re.compile(r"\\(?:bar|overline)|\^\{?(?:\*|\\ast)")
_MARKED_SUM = re.compile(r"\\(?!text)\w+\{[^{}]*[-+]")
_WORDS = re.compile(r"\\text\{[^{}]*\}")
_DATA = re.compile(r"(?:\[|\\\{)([^\[\]]*?)(?:\]|\\\})")
_DECIMAL = re.compile(r"\.[0-9]|\\%")
_PRIME = re.compile(r"(.+?)(?:\\text\{)?(?: is)?( not)? prime ?\}?")
_LETTERS = re.compile(r"\\(?:begin|end|math[a-z]+|operatorname)\{\w+\}|\\[A-Za-z]+|([A-Za-z]+)")
_COMMANDS = re.compile(r"\\(?:begin|end|text[a-z]*|mathrm|operatorname)\{[^{}]{2,}\}|\\[A-Za-z]+")
Values = Mapping[str, DrillValue]  # by the parameters' symbols


class _Meaning(NamedTuple):
    term: Term
    uses: frozenset[str]


@lru_cache(maxsize=256)
def symbol_of(name: str) -> str:
    """One spelling for `x_1` and `x_{1}`."""
    try:
        tokens = tokenize(name)
        symbol = label(read_context([], tokens).parse(tokens))
    except FormulaError:
        symbol = ""
    if not symbol:
        raise Unworkable(f"`{name}` is not one symbol")
    return symbol


def formula_value(tex: str, lines: tuple[Line, ...]) -> Expr:
    """Of a formula that has no parameters. Raises NoValue or Unworkable."""
    if _NUMBER.fullmatch(tex):
        return S(Fraction(tex))
    if imaginary_unit(tex, tex) == "j":
        lines = (Line("let", "j : imaginary unit"), *lines)
    return exact_value(_meaning(tex, lines, is_condition=False).term, {})


def imaginary_unit(worked_out: str, shown: str) -> str:
    """It is `j` if what is worked out has one and no `i`, unless it is shown as an index."""
    letters = _COMMANDS.sub(" ", worked_out)
    is_index = re.search(r"_\s*(?:j|\{[^{}]*j)", _COMMANDS.sub(" ", shown))
    return "j" if "j" in letters and "i" not in letters and not is_index else "i"


class Calculator:
    def __init__(self, spellings: Mapping[str, str], imaginary: str = "i") -> None:
        self._imaginary = imaginary
        self.used: set[str] = set()
        self._spellings = spellings  # the TeX of each parameter, by its symbol
        self._meanings: dict[object, _Meaning] = {}
        self._results: dict[object, Any] = {}
        self._mentions: dict[str, list[str]] = {}

    def value(self, tex: str, values: Values) -> DrillValue:
        if _NUMBER.fullmatch(tex):
            is_decimal = not tex.lstrip("-").isdigit()
            return DrillValue(S(Fraction(tex)), is_decimal, is_scientific="e" in tex.lower())
        if power := _WITH_POWER.fullmatch(tex):
            return self.value(f"{power[1]}e{power[2] or power[3]}", values)
        if _WORDS.fullmatch(tex):
            return DrillValue(sympy.Symbol(tex))
        if (data := _DATA.fullmatch(tex)) and "," in data[1]:
            return self.value(f"({data[1]})", values)._replace(is_data=True)
        if tex in values:
            self.used.add(tex)
            return values[tex]
        result: DrillValue = self._result(tex, values, is_condition=False)
        return result

    def holds(self, tex: str, values: Values) -> bool:
        if prime := _PRIME.fullmatch(tex):
            return bool(self.value(prime[1], values).expr.is_prime) != bool(prime[2])
        return bool(self._result(tex, values, is_condition=True))

    def _result(self, tex: str, values: Values, *, is_condition: bool) -> Any:
        if tex not in self._mentions:
            self._mentions[tex] = self._mentioned(tex)
        known = {name: values[name] for name in self._mentions[tex] if name in values}
        key = (tex, *known.values())
        if key not in self._results:
            self._results[key] = self._worked_out(tex, known, is_condition)
        return self._results[key]

    def _mentioned(self, tex: str) -> list[str]:
        """The parameters that it may use: `t_i` is an entry of `\\mathbf{t}`, or else `t_1`."""
        letters = {"", *tex.lower()}
        return [name for name in self._spellings if _letter_of(name) in letters]

    def _worked_out(self, tex: str, values: Values, is_condition: bool) -> Any:
        lines = tuple(self._lines(tex, values))
        if (tex, lines) not in self._meanings:
            meaning = _meaning(tex, lines, is_condition)
            _refuse_words(tex, meaning.term.free - values.keys())
            self._meanings[tex, lines] = meaning
        term, uses = self._meanings[tex, lines]
        used = [name for name in values if name in uses or name.partition("_")[0] in uses]
        self.used.update(used)
        scope = {name: value.expr for name, value in values.items()}
        if is_condition:
            return holds(term, scope)
        expr = exact_value(term, scope)
        if marked := [one for one in expr.free_symbols if _MARKED_SUM.match(one.name)]:
            raise Unworkable(f"`{min(map(str, marked))}` would be one letter")
        is_decimal = bool(_DECIMAL.search(tex)) or any(values[name].is_decimal for name in used)
        shaped = [values[name].is_data for name in used if values[name].expr.is_Matrix]
        is_data = bool(shaped) and all(shaped) and "matrix" not in tex
        is_data |= term.name == "eig"
        is_data &= expr.is_Matrix and expr.cols == 1
        is_scientific = any(values[name].is_scientific for name in used) or (
            "10^" in tex and any(abs(n) > 1e15 or n.q > 1e12 for n in expr.atoms(sympy.Rational))
        )
        return DrillValue(expr, is_decimal or is_scientific, is_data, is_scientific)

    def _lines(self, tex: str, values: Values) -> Iterator[Line]:
        """Numbers stay letters, so that a formula is read once for all its variants."""
        unit, is_conjugated = self._imaginary, _CONJUGATE.search(tex)
        if (
            (unit == "j" or is_conjugated)
            and unit in _COMMANDS.sub("", tex)
            and unit not in values
            and f"_{unit}" not in tex
        ):
            yield Line("let", f"{unit} : imaginary unit")
        for name, (expr, *_) in values.items():
            symbol = self._spellings[name]
            if expr.free_symbols or r"\nabla" in tex:  # a gradient is by every letter
                yield Line("given", f"{symbol} = {exact_tex(expr)}")
            elif not expr.is_Matrix:
                yield Line(
                    "let",
                    f"{symbol} : {'complex' if is_conjugated and not expr.is_real else 'real'}",
                )
            elif expr.cols > 1:
                yield Line("let", f"{symbol} : matrix({expr.rows}, {expr.cols})")
            else:
                yield Line("let", f"{symbol} : vector({expr.rows})")
                letter = re.sub(r"\\(?:mathbf|boldsymbol)\s*\{(.*)\}", r"\1", symbol)
                mean = rf"\bar{{{letter}}}"
                if r"\bar" in tex and mean not in values:
                    entries = " + ".join(f"{symbol}_{{{row + 1}}}" for row in range(expr.rows))
                    yield Line("given", rf"{mean} = \frac{{{entries}}}{{{expr.rows}}}")


def _letter_of(symbol: str) -> str:
    return re.sub("[^a-z]", "", symbol.partition("_")[0].lower())[-1:]


def _refuse_words(tex: str, unknowns: frozenset[str]) -> None:
    """`sqrt(a)` or `red` would come out as a product of its letters."""
    for word in _LETTERS.findall(tex):
        strays = unknowns.intersection(word) - set("xyz")
        if (len(word) > 2 and len(strays) > 1) or (word == "pi" and "p" in strays):
            raise Unworkable(
                rf"`{word}` would be a product of letters; write TeX, such as `\sqrt{{a}}`,"
                r" `\pi` or `\text{words}`, or put spaces between the factors"
            )


def _meaning(tex: str, lines: tuple[Line, ...], is_condition: bool) -> _Meaning:
    try:
        tokens = tokenize(tex)
        context = read_context(lines, tokens)
        node = context.parse(tokens)
        if any(part.op in FIELD_NODES for part in node.walk()):
            context.coordinates = ("x", "y", "z")
        elab = FullElaborator(context, [node])
        term = elab.condition(node, {}) if is_condition else elab.term(node, {})
        term = elab.shapes.settled(term, terms.ONE)
    except FormulaError as error:
        raise Unworkable(error.message) from None
    return _Meaning(term, term.free | names_in(node))
