"""The functions of numbers. What a record does not state is unknown, and no proof relies on it."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mpmath import mp, mpc

from proofdeck.algebra.core import numbers, terms
from proofdeck.algebra.core.numbers import Inconclusive, Number, Undefined
from proofdeck.algebra.core.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Op,
    Term,
    add,
    div,
    function,
    mul,
    neg,
    number,
    power,
    sub,
)
from proofdeck.algebra.library import evaluators as exact


class Smoothness(Enum):
    SMOOTH = auto()  # on one interval, which is its whole domain
    POLES = auto()  # wherever it is defined
    KINKED = auto()  # but for single points
    UNKNOWN = auto()


class Function(NamedTuple):
    spellings: str  # the words for it, as in `\sin` and `\mathrm{sgn}`; the first is printed
    evaluate: Callable[..., Number] | None = None
    sympy: str = ""  # its name there
    smoothness: Smoothness = Smoothness.UNKNOWN
    expand: Callable[[Term], Term] | None = None  # in place of the last three
    letter: str = ""  # that stands for it before a bracket, unless a line says otherwise
    arity: int | None = 1  # None for two or more
    inverse: str = ""  # what a superscript −1 makes of it
    is_entrywise: bool = False  # whether it has only that meaning for a matrix
    slope: Callable[[Term], Term] | None = None  # its derivative, if that spares loading sympy
    takes_vast: bool = False  # whether its value is cheap at any argument


_SMOOTH, _POLES, _KINKED = Smoothness.SMOOTH, Smoothness.POLES, Smoothness.KINKED


def _circular(
    name: str,
    evaluate: Callable[[Number], Number],
    kind: Smoothness,
    inverse_kind: Smoothness,
    also: str = "",
    slope: Callable[[Term], Term] | None = None,
) -> dict[str, Function]:
    """A trigonometric or hyperbolic function, and its inverse."""
    undo = "a" + name
    back = exact.arccot if name == "cot" else getattr(mp, undo)
    return {
        name: Function(f"{name} {also}", evaluate, name, kind, inverse=undo, slope=slope),
        undo: Function(
            f"arc{name} {undo} ar{name}", back, undo, inverse_kind, takes_vast=name == "tan"
        ),
    }


def _over(
    above: Callable[[Number], Number], below: Callable[[Number], Number]
) -> Callable[[Number], Number]:
    return lambda x: above(x) / mp.convert(below(x))


def _exp(x: Term) -> Term:
    return function("exp", x)


def _step(x: Term) -> Term:
    """Books disagree on its value at 0."""
    return terms.make(Op.CASES, ONE, terms.compare(">", x, ZERO), ZERO, terms.compare("<", x, ZERO))


def _log(x: Term) -> Term:
    return function("log", x)


FUNCTIONS: dict[str, Function] = {
    **_circular("sin", exact.sin, _SMOOTH, _SMOOTH, slope=lambda x: function("cos", x)),
    **_circular("cos", exact.cos, _SMOOTH, _SMOOTH, slope=lambda x: neg(function("sin", x))),
    **_circular("tan", _over(exact.sin, exact.cos), _POLES, _SMOOTH, "tg"),
    **_circular("cot", _over(exact.cos, exact.sin), _POLES, _POLES, "ctg cotan"),
    **_circular("sec", _over(lambda x: 1, exact.cos), _POLES, _POLES),
    **_circular("csc", _over(lambda x: 1, exact.sin), _POLES, _POLES, "cosec"),
    **_circular("sinh", mp.sinh, _SMOOTH, _SMOOTH),
    **_circular("cosh", mp.cosh, _SMOOTH, _SMOOTH),
    **_circular("tanh", mp.tanh, _SMOOTH, _SMOOTH, "Tanh"),
    **_circular("coth", mp.coth, _POLES, _POLES),
    **_circular("sech", mp.sech, _SMOOTH, _SMOOTH),
    **_circular("csch", mp.csch, _POLES, _POLES, "cosech"),
    "exp": Function("exp", mp.exp, "exp", _SMOOTH, slope=_exp),
    "log": Function(
        "ln log", exact.log, "log", _SMOOTH, slope=lambda x: div(ONE, x), takes_vast=True
    ),
    "root": Function("", exact.root, "", _POLES, arity=2, takes_vast=True),
    "cis": Function("cis", expand=lambda x: _exp(mul(terms.IMAGINARY, x))),
    "erf": Function("erf", mp.erf, "erf", _SMOOTH),
    "erfc": Function("erfc", mp.erfc, "erfc", _SMOOTH),
    "gamma": Function("", mp.gamma, "gamma", _POLES, letter=r"\Gamma"),
    "digamma": Function("digamma", mp.digamma, "digamma", _POLES),
    "zeta": Function("", exact.zeta, "zeta", _POLES, letter=r"\zeta"),
    "factorial": Function("", exact.factorial, "factorial", _POLES),
    "factorial2": Function("", lambda x: mp.fac2(numbers.integer(x)), "factorial2"),
    "binomial": Function("", exact.binomial, "binomial", arity=2),
    "falling": Function("", mp.ff, "ff", arity=2),
    "rising": Function("", mp.rf, "rf", arity=2),
    "abs": Function("abs", abs, "Abs", _KINKED, takes_vast=True),
    "sign": Function(
        "sgn sign", lambda x: int(mp.sign(numbers.real(x))), "sign", _KINKED, takes_vast=True
    ),
    "heaviside": Function("Heaviside", expand=_step),
    "min": Function(
        "", lambda *xs: min(map(numbers.real, xs)), "Min", _KINKED, arity=None, takes_vast=True
    ),
    "max": Function(
        "", lambda *xs: max(map(numbers.real, xs)), "Max", _KINKED, arity=None, takes_vast=True
    ),
    "floor": Function("floor", exact.floor, "floor"),
    "ceiling": Function("ceil", lambda x: -exact.floor(-x), "ceiling"),
    "mod": Function("", exact.mod, "Mod", arity=2),
    "gcd": Function("gcd GCD", lambda *xs: math.gcd(*map(numbers.integer, xs)), "igcd", arity=None),
    "lcm": Function("lcm", lambda *xs: math.lcm(*map(numbers.integer, xs)), "ilcm", arity=None),
    "re": Function("Re", mp.re, "re"),
    "im": Function("Im", mp.im, "im"),
    "arg": Function("arg Arg", exact.argument, "arg"),
    "conjugate": Function("", mp.conj, "conjugate"),
    "sigmoid": Function(
        "sigmoid Sigmoid logistic expit sigm",
        expand=lambda x: div(ONE, add(ONE, _exp(neg(x)))),
        letter=r"\sigma",
        inverse="logit",
        is_entrywise=True,
    ),
    "logit": Function("logit", expand=lambda x: _log(div(x, sub(ONE, x))), inverse="sigmoid"),
    "softplus": Function("softplus Softplus", expand=lambda x: _log(add(ONE, _exp(x)))),
    "relu": Function(
        "ReLU relu Relu", expand=lambda x: function("max", ZERO, x), is_entrywise=True
    ),
    "lg": Function("lg", expand=lambda x: div(_log(x), _log(number(10)))),
    "normal cdf": Function(
        "",
        expand=lambda x: mul(HALF, add(ONE, function("erf", div(x, power(TWO, HALF))))),
        letter=r"\Phi",
    ),
}
BY_LETTER = {record.letter: name for name, record in FUNCTIONS.items() if record.letter}


def term_of(name: str, *arguments: Term) -> Term:
    expand = FUNCTIONS[name].expand
    return expand(*arguments) if expand else function(name, *arguments)


def value_of(name: str, values: Sequence[Number], is_complex: bool) -> Number:
    record = FUNCTIONS[name]
    is_vast = max(map(numbers.magnitude, values)) > numbers.MAX_MAGNITUDE
    if record.evaluate is None or (is_vast and not record.takes_vast):
        raise Inconclusive
    try:
        result = record.evaluate(*values)
    except (ZeroDivisionError, ValueError):
        raise Undefined from None
    except (OverflowError, mp.NoConvergence):
        raise Inconclusive from None
    if type(result) is mpc:
        result = numbers.multiply((result, 1))
    if (type(result) is mpc and not is_complex) or not mp.isfinite(result):
        raise Undefined
    return result


def smoothness_of(part: Term) -> Smoothness:
    """Of the outermost operation alone."""
    if part.op == Op.FUNCTION:
        return FUNCTIONS[part.name].smoothness
    return _KINKED if part.op in (Op.CASES, Op.EXTREME) else _SMOOTH
