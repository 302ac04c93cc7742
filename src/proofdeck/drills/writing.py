"""Values as TeX, the way a person writes them."""

import re
from decimal import Context
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy.printing.latex import LatexPrinter

Expr = Any  # sympy has no types

FORMS = {"expand": sympy.expand, "factor": sympy.factor, "simplify": sympy.simplify}
_MAX_DECIMALS = 12  # a longer decimal is written as a fraction
_SHORT_BRACKETS = re.compile(r"\\left([(|])((?:(?!\\left|\\frac|\\begin).)*?)\\right([)|])")
_SPACE_IN_TERM = re.compile(
    r"(\\[A-Za-z]+ (?=[A-Za-z0-9]))|(?<=[0-9A-Za-z)}]) (?=[A-Za-z(\\])|(?:(?<=^-)|(?<=[({]-)) "
)


class DrillValue(NamedTuple):
    expr: Expr
    is_decimal: bool = False  # it was made from decimals, and is written as one
    is_data: bool = False  # a vector that is written as a list


class Notation(NamedTuple):
    """As the card itself writes these."""

    matrix: str = "pmatrix"
    logarithm: str = r"\ln"


def shortest(*forms: Expr) -> Expr:
    return min(forms, key=sympy.count_ops)


def exact_tex(expr: Expr) -> str:
    return written(DrillValue(expr), Notation())


def written(value: DrillValue, style: Notation, digits: int | None = None) -> str:
    expr = value.expr
    if expr.is_Matrix:
        cells = [written(value._replace(expr=one), style, digits) for one in expr]
        if value.is_data:
            return ", ".join(cells)
        rows = (" & ".join(cells[at : at + expr.cols]) for at in range(0, len(cells), expr.cols))
        return rf"\begin{{{style.matrix}}} " + r" \\ ".join(rows) + rf" \end{{{style.matrix}}}"
    if digits is not None:
        expr = _rounded(expr, digits)
    elif value.is_decimal and (scientific := _scientific(expr)):
        return scientific
    elif expr.is_Integer:
        return str(expr.p)
    elif value.is_decimal:
        expr = _with_decimals(expr)
    tex: str = _Printer(style).doprint(expr)
    if expr.is_Symbol:
        return tex
    while (shorter := _SHORT_BRACKETS.sub(r"\1\2\3", tex)) != tex:
        tex = shorter
    return _SPACE_IN_TERM.sub(lambda found: found[1] or "", tex)


def _scientific(number: Expr) -> str:
    """Of a decimal that has few digits and too many zeros to count. Empty for any other."""
    if not number.is_Rational:
        return ""
    decimal = Context(prec=_MAX_DECIMALS).divide(number.p, number.q).normalize()
    if Fraction(decimal) != number or abs(int(decimal.as_tuple().exponent)) <= _MAX_DECIMALS:
        return ""
    power = decimal.adjusted()
    return rf"{decimal.scaleb(-power)} \times 10^{{{power}}}"


def _digits(number: Fraction, places: int) -> str:
    """Halves go away from zero, as by hand."""
    scaled = int(abs(number) * 10**places + Fraction(1, 2))
    whole, part = divmod(scaled, 10**places)
    return f"{whole}.{part:0{places}}" if places else str(whole)


class _Numeral(sympy.Symbol):  # type: ignore[misc]
    """A decimal as a symbol that is named by its digits, which sympy then leaves as they are."""

    def sort_key(self, order: object = None) -> object:
        return sympy.S.One.sort_key()  # first in a product


def _numeral(number: Expr, places: int) -> Expr:
    exact = number if number.is_Rational else sympy.Rational(number.evalf(places + 40))
    digits = _digits(Fraction(exact.p, exact.q), places)
    numeral = _Numeral(digits)
    return -numeral if exact < 0 and digits.strip("0.") else numeral


def _rounded(expr: Expr, places: int) -> Expr:
    """Whole numbers inside a formula, such as its exponents, stay as they are."""
    if expr.is_number and expr.is_real:
        return _numeral(expr, places)
    if expr.is_Atom:
        return expr
    args = list(expr.args)
    if expr.is_Add or expr.is_Mul:
        constants = [arg for arg in args if arg.is_number and arg.is_real]
        args = [expr.func(*constants), *(arg for arg in args if arg not in constants)]
    is_kept = [
        arg.is_Integer or (expr.is_Pow and arg is expr.exp and arg.is_Rational) for arg in args
    ]
    return expr.func(
        *(arg if kept else _rounded(arg, places) for arg, kept in zip(args, is_kept, strict=True))
    )


def _with_decimals(expr: Expr) -> Expr:
    if expr.is_Rational:
        places = next((n for n in range(_MAX_DECIMALS + 1) if not 10**n % expr.q), 0)
        return _numeral(expr, places) if places else expr
    if expr.is_Atom:
        return expr
    if expr.is_Pow and expr.exp.is_Rational:
        return sympy.Pow(_with_decimals(expr.base), expr.exp)
    return expr.func(*map(_with_decimals, expr.args))


class _Printer(LatexPrinter):  # type: ignore[misc]
    def __init__(self, style: Notation) -> None:
        super().__init__({"fold_frac_powers": True})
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
