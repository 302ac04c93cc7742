r"""What stands in the square brackets of a `\val`, and what that does to its value."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import sympy

from proofdeck.algebra.library.tasks import Task, task_named, unknown_task
from proofdeck.algebra.library.words import ENGLISH, words_in
from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.evaluation import symbol_of
from proofdeck.drills.writing import DrillValue, Expr, Notation, NoValue, written
from proofdeck.source.accept import Precision, read_precision

_STYLES = ("mixed", "degrees")
_LETTER = re.compile(r"(.+?)(?: +for)? +(\S+)")
_LOST = {"sample": 1, "population": 0}  # degrees of freedom


class Options(NamedTuple):
    style: str = ""  # of a number, or the form in which a task's result is written
    precision: Precision | None = None
    task: Task | None = None  # that takes more than rewriting
    letter: str = ""  # its unknown or variable, if that is named
    lost: int | None = None


def read_options(text: str) -> Options:
    options = Options()
    for word in filter(None, map(str.strip, text.split(","))):
        if (precision := read_precision(word)) and not options.precision:
            options = options._replace(precision=precision)
            continue
        first, _, rest = word.partition(" ")
        name, letter = rest if first in _LOST else word, ""
        if not _task(name) and (found := _LETTER.fullmatch(name)):
            name, letter = found.groups()
        task = _task(name)
        style = word if word in _STYLES else task.written if task else ""
        if style and not options.style:
            options = options._replace(style=style, letter=letter or options.letter)
        elif task and not (style or options.task):
            options = options._replace(task=task, letter=letter, lost=_LOST.get(first))
        else:
            known = "a number of decimals, `3 s.f.`, mixed, a task, or one of each"
            raise Unworkable(f"`[{text}]` is not {known}; {unknown_task(word)}".strip("; "))
    return options


def _task(name: str) -> Task | None:
    """By its name, or by any other that a question could give it."""
    words = words_in(name, ENGLISH)
    names = words[0].named("task:") if len(words) == 1 else []
    task = task_named(name) or (task_named(names[0]) if len(names) == 1 else None)
    return None if task and task.is_plain and not task.written else task  # `[round]` would not


def _variable(expr: Expr, letter: str) -> Expr:
    letters = [one for one in expr.free_symbols if letter in ("", one.name)]
    if len(letters) != 1:
        raise Unworkable("it needs one variable; name it after the task")
    return letters[0]


def _one_square(expr: Expr, letter: str) -> Expr:
    x = _variable(expr, letter)
    if not expr.is_polynomial(x) or sympy.degree(expr, x) != 2:
        raise NoValue("it is no quadratic")
    a, b, c = sympy.Poly(expr, x).all_coeffs()
    return a * (x + b / (2 * a)) ** 2 + (c - b**2 / (4 * a))


_WRITTEN: dict[str, Callable[..., Expr]] = {
    "expanded": lambda expr, letter: sympy.expand(expr),
    "factored": lambda expr, letter: sympy.factor(expr),
    "simplest": lambda expr, letter: sympy.simplify(expr),
    "lowest terms": lambda expr, letter: sympy.cancel(expr),
    "partial fractions": lambda expr, letter: sympy.apart(expr, _variable(expr, letter)),
    "one square": _one_square,
}


def styled(value: DrillValue, options: Options, notation: Notation) -> str:
    """Raises NoValue or Unworkable."""
    expr, style = value.expr, options.style
    if style in _WRITTEN:
        rewrite = partial(_WRITTEN[style], letter=options.letter and symbol_of(options.letter))
        expr = expr.applyfunc(rewrite) if expr.is_Matrix else rewrite(expr)
    elif style == "echelon":
        if not expr.is_Matrix:
            raise Unworkable("`[row reduce]` needs a matrix")
        expr = expr.rref(pivots=False)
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
