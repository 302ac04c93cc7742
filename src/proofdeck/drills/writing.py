"""Values as TeX, the way a person writes them."""

import re
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

import sympy
from sympy.printing.latex import LatexPrinter

from proofdeck.source.accept import Precision

Expr = Any  # sympy has no types

_MAX_DECIMALS = 12  # a longer decimal is written as a fraction
_FIGURES = Precision(3, is_significant=True)  # of a number of science that has no short form
_WORKING = Context(prec=400)
_SHORT_BRACKETS = re.compile(r"\\left([(|])((?:(?!\\left|\\frac|\\begin).)*?)\\right([)|])")
_SPACE_IN_TERM = re.compile(
    r"( \\times |\\[A-Za-z]+ (?=[A-Za-z0-9]))"
    r"|(?<=[0-9A-Za-z)}]) (?=[A-Za-z(\\])|(?:(?<=^-)|(?<=[({]-)) "
)


class NoValue(Exception):
    """A formula has no value to show for these numbers. A second argument is the remedy."""


class DrillValue(NamedTuple):
    expr: Expr
    is_decimal: bool = False  # it was made from decimals, and is written as one
    is_data: bool = False  # a vector that is written as a list
    is_scientific: bool = False  # it was made from a number such as 3e8


class Notation(NamedTuple):
    """As the card itself writes these."""

    matrix: str = "pmatrix"
    logarithm: str = r"\ln"
    imaginary: str = "i"
    has_comma: bool = False  # in decimals
    has_mixed: bool = False  # numbers, where they are asked for


def shortest(*forms: Expr) -> Expr:
    return min(forms, key=sympy.count_ops)


def exact_tex(expr: Expr) -> str:
    return written(DrillValue(expr), Notation())


def written(value: DrillValue, style: Notation, precision: Precision | None = None) -> str:
    """Raises NoValue."""
    expr = value.expr
    if expr.is_Matrix:
        entries = _with_small_as_zero(list(expr), precision) if precision else expr
        cells = [written(value._replace(expr=one), style, precision) for one in entries]
        if value.is_data:
            return ", ".join(cells)
        rows = (" & ".join(cells[at : at + expr.cols]) for at in range(0, len(cells), expr.cols))
        return rf"\begin{{{style.matrix}}} " + r" \\ ".join(rows) + rf" \end{{{style.matrix}}}"
    if value.is_decimal and not precision:
        expr = _with_decimals(expr, value.is_scientific)
        if _is_unwieldy(expr, value.is_scientific):
            expr, precision = value.expr, _FIGURES
            is_extreme = expr.is_number and _is_extreme(rounded(abs(expr), _FIGURES))
            if not (value.is_scientific or is_extreme):
                hint = r"round it, as in `\val[2]{…}` or `\val[3 s.f.]{…}`"
                raise NoValue("it has no short exact form", hint)
    if precision:
        expr = _rounded(expr, precision, value.is_decimal)
    elif expr.is_Integer:
        return str(expr.p)
    tex: str = _Printer(style).doprint(expr)
    if expr.is_Symbol:
        return tex
    while (shorter := _SHORT_BRACKETS.sub(r"\1\2\3", tex)) != tex:
        tex = shorter
    return _SPACE_IN_TERM.sub(lambda found: found[1] or "", tex)


def rounded(number: Expr, precision: Precision) -> Decimal:
    """Halves go away from zero, as by hand. Its exponent is that of its last digit."""
    exact = number if number.is_Rational else sympy.Rational(number.evalf(_WORKING.prec))
    value = _WORKING.divide(exact.p, exact.q)
    last = -precision.digits
    if precision.is_significant:
        last += Context(precision.digits, ROUND_HALF_UP).plus(value).adjusted() + 1
    return value.quantize(Decimal(1).scaleb(last), ROUND_HALF_UP, Context(prec=MAX_PREC))


def _with_small_as_zero(entries: list[Expr], precision: Precision) -> list[Expr]:
    """Beside the others, an entry may well read as zero."""
    shown = [
        one if one.free_symbols or rounded(abs(one), precision) else 0 * one for one in entries
    ]
    return shown if any(shown) else entries


def _is_unwieldy(expr: Expr, is_scientific: bool) -> bool:
    """Whether it has a fraction that means nothing to one who gave decimals."""
    fractions = (one for one in expr.atoms(sympy.Rational) if one.q > 1)
    return any(max(abs(one.p), one.q) > 10 ** (4 if is_scientific else 7) for one in fractions)


def _is_extreme(number: Decimal) -> bool:
    """Whether a scientist would write it with a power of ten."""
    return bool(number) and not -3 <= number.adjusted() < 6


class _Numeral(sympy.Symbol):  # type: ignore[misc]
    """A decimal as a symbol that is named by its digits, which sympy then leaves as they are."""

    def sort_key(self, order: object = None) -> object:
        return sympy.S.One.sort_key()  # first in a product


def _numeral(number: Decimal, with_power: bool) -> Expr:
    numeral = _Numeral(format(number.copy_abs(), "e" if with_power else "f").replace("+", ""))
    return -numeral if number < 0 else numeral


def _rounded(expr: Expr, precision: Precision, is_decimal: bool) -> Expr:
    """Whole numbers inside a formula, such as its exponents, stay as they are."""
    if expr.is_number and expr.is_real:
        if not expr.is_Rational and abs(expr.evalf()) < 1e-100 and expr.equals(0):
            expr = sympy.S.Zero
        number = rounded(expr, precision)
        if expr and not number:
            raise NoValue(
                "rounding turns it to zero", r"keep more decimals, or write `\val[3 s.f.]{…}`"
            )
        if not precision.is_significant and is_decimal and number.adjusted() >= _MAX_DECIMALS:
            precision = Precision(precision.digits + 1, is_significant=True)  # as in 1.81 × 10²⁴
            number = rounded(expr, precision)
        return _numeral(number, precision.is_significant and _is_extreme(number))
    if expr.is_Atom:
        return expr
    args = list(expr.args)
    if expr.is_Add or expr.is_Mul:
        constants = [arg for arg in args if arg.is_number and arg.is_real]
        args = [expr.func(*constants), *(arg for arg in args if arg not in constants)]

    def is_kept(arg: Expr) -> bool:
        is_short = arg.is_Integer and not (is_decimal and abs(arg) > 10**7)
        return bool(is_short or (expr.is_Pow and arg is expr.exp and arg.is_Rational))

    return expr.func(
        *(arg if is_kept(arg) else _rounded(arg, precision, is_decimal) for arg in args)
    )


def _with_decimals(expr: Expr, is_scientific: bool) -> Expr:
    """Each number that has a short decimal, as that."""
    if expr.is_Rational:
        number = _WORKING.divide(expr.p, expr.q).normalize(_WORKING)
        _, digits, last = number.as_tuple()
        has_many_zeros = abs(int(last)) > _MAX_DECIMALS or (is_scientific and _is_extreme(number))
        if has_many_zeros and len(digits) <= _MAX_DECIMALS:
            return _numeral(number, with_power=True)
        return _numeral(number, with_power=False) if -_MAX_DECIMALS <= int(last) < 0 else expr
    if expr.is_Atom:
        return expr
    if expr.is_Pow and expr.exp.is_Rational:
        return sympy.Pow(_with_decimals(expr.base, is_scientific), expr.exp)
    return expr.func(*(_with_decimals(arg, is_scientific) for arg in expr.args))


class _Printer(LatexPrinter):  # type: ignore[misc]
    def __init__(self, style: Notation) -> None:
        super().__init__({"fold_frac_powers": True, "imaginary_unit": style.imaginary})
        self._style = style

    def _as_ordered_terms(self, expr: Expr, order: object = None) -> list[Expr]:
        """Falling powers, with a constant last; but a real part comes before an imaginary one."""
        numerals = {one: sympy.Rational(one.name) or 1 for one in expr.atoms(_Numeral)}
        by_value = {term.xreplace(numerals): term for term in expr.args}
        plain = sympy.Add(*by_value, evaluate=False)
        ordered = [
            by_value[term] for term in plain.as_ordered_terms(None if plain.is_number else "lex")
        ]
        if len(ordered) == 2 and (-ordered[0]).is_Symbol and ordered[1].is_positive:
            return ordered[::-1]  # 1 - x
        return ordered if len(ordered) == len(expr.args) else list(expr.args)

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        if isinstance(symbol, _Numeral):
            return re.sub("e(.*)", r" \\times 10^{\1}", symbol.name)
        return re.sub(r"^[A-Za-z]{2,}", r"\\mathrm{\g<0>}", symbol.name)

    def _print_Function(self, call: Expr, exp: str | None = None) -> str:
        name = type(call).__name__
        head = self._style.logarithm if name == "log" else self._hprint_Function(name)
        if re.fullmatch("a(?:sin|cos|tan)", name):
            head = rf"\arc{name[1:]}"
        is_unknown = isinstance(call, sympy.core.function.AppliedUndef)
        head = name if is_unknown else head
        inner = ", ".join(map(self._print, call.args))
        is_bare = (
            not is_unknown
            and len(call.args) == 1
            and (
                isinstance(call.args[0], sympy.Abs) or re.fullmatch(r"\\?[A-Za-z]+|[0-9.]+", inner)
            )
        )
        argument = f" {inner}" if is_bare else rf"\left({inner}\right)"
        if exp and (is_unknown or name == "log"):
            return rf"\left({head}{argument}\right)^{{{exp}}}"
        return f"{head}^{{{exp}}}{argument}" if exp else head + argument

    _print_log = _print_Function

    def _print_Abs(self, size: Expr, exp: str | None = None) -> str:
        return rf"\left|{self._print(size.args[0])}\right|" + (f"^{{{exp}}}" if exp else "")
