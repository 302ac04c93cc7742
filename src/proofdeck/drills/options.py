r"""What stands in the square brackets of a `\val`, and what that does to its value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import sympy

from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.writing import DrillValue, Expr, Notation, NoValue, written
from proofdeck.source.accept import Precision, read_precision

_FORMS = {"expand": sympy.expand, "factor": sympy.factor, "simplify": sympy.simplify}
_STYLES = (*_FORMS, "mixed", "degrees")
_SOLVE = re.compile(r"solve(?: +(?:for +)?(\S+))?")


class Options(NamedTuple):
    style: str = ""
    precision: Precision | None = None
    unknown: str | None = None  # to solve for; empty if the equation has only one


def read_options(text: str) -> Options:
    options = Options()
    for word in filter(None, map(str.strip, text.split(","))):
        if word in _STYLES and not options.style:
            options = options._replace(style=word)
        elif (precision := read_precision(word)) and not options.precision:
            options = options._replace(precision=precision)
        elif solve := _SOLVE.fullmatch(word):
            options = options._replace(unknown=solve[1] or "")
        else:
            known = f"a number of decimals, `3 s.f.`, solve, or one of {', '.join(_STYLES)}"
            raise Unworkable(f"`[{text}]` is not {known}")
    return options


def styled(value: DrillValue, options: Options, notation: Notation) -> str:
    """Raises NoValue or Unworkable."""
    expr, style = value.expr, options.style
    if style in _FORMS:
        expr = expr.applyfunc(_FORMS[style]) if expr.is_Matrix else _FORMS[style](expr)
    elif style and not (expr.is_number and expr.is_real):
        raise Unworkable(f"`[{style}]` needs a real number")
    elif style == "degrees":
        expr = sympy.expand(expr * 180 / sympy.pi)
        if not (expr.is_Rational or options.precision):
            raise NoValue("it is no exact number of degrees", r"round it: `\val[degrees, 1]{…}`")
        value = value._replace(is_decimal=True)
    elif style == "mixed":
        if not expr.is_Rational or options.precision:
            raise Unworkable("`[mixed]` needs a fraction that is not rounded")
        whole, part = divmod(abs(expr.p), expr.q)
        if whole and part and notation.has_mixed:
            return rf"{'-' * bool(expr < 0)}{whole}\frac{{{part}}}{{{expr.q}}}"
        value = DrillValue(expr)
    tex = written(value._replace(expr=expr), notation, options.precision)
    return tex + r"^\circ" if style == "degrees" else tex


def solutions(gaps: Sequence[Expr], unknown: str) -> list[tuple[Expr, Expr]]:
    """Each letter with its value, where all the gaps are zero: the real roots of one equation in
    order, or the one solution of several. Raises NoValue or Unworkable."""
    letters = sorted(set().union(*(gap.free_symbols for gap in gaps)), key=str)
    letters = [letter for letter in letters if unknown in ("", letter.name)]
    if len(letters) < len(gaps):
        raise NoValue("it has no unknown left")
    if len(letters) > len(gaps):
        raise Unworkable(f"it has {len(letters)} unknowns; name one, as in `[solve {letters[0]}]`")
    if len(gaps) > 1:
        found = sympy.solve(gaps, letters, dict=True)
        if len(found) != 1 or len(found[0]) < len(letters):
            raise NoValue("it has no single solution")
        return [(letter, found[0][letter]) for letter in letters]
    (gap,), (letter,) = gaps, letters
    # With other letters in it, solveset would leave open which of the roots are real.
    roots = (
        sympy.solveset(gap, letter, sympy.S.Reals)
        if gap.free_symbols == {letter}
        else sympy.FiniteSet(*sympy.solve(gap, letter))
    )
    if roots.is_empty:
        raise NoValue("it has no real solution")
    if not roots.is_FiniteSet or roots.has(sympy.CRootOf):
        raise Unworkable("sympy cannot list its solutions")
    in_order = sorted(roots, key=float if all(one.is_number for one in roots) else str)
    return [(letter, root) for root in in_order]
