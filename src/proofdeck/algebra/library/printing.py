"""Terms as TeX, for the steps of a proof."""

import math
from collections.abc import Sequence
from fractions import Fraction

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import HIDDEN
from proofdeck.algebra.core.terms import HALF, ONE, TRUE, E, Op, Term
from proofdeck.algebra.library import functions

_CONSTANTS = {"e": "e", "pi": r"\pi", "i": "i", "oo": r"\infty"}
_ENCLOSED = {
    "abs": r"\left|{}\right|",
    "floor": r"\lfloor {} \rfloor",
    "ceiling": r"\lceil {} \rceil",
    "conjugate": r"\overline{{{}}}",
    "binomial": r"\binom{{{}}}{{{}}}",
    "root": r"\sqrt[{1}]{{{0}}}",
}
_LOOPS = {Op.SUM: r"\sum", Op.PROD: r"\prod"}
_OPEN_ENDED = (Op.ADD, Op.SUM, Op.PROD, Op.LIMIT, Op.INTEGRAL, Op.EXTREME)
_COMMANDS = "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan ln min max".split()
_MAX_LENGTH = 600


class Unprintable(Exception):
    """The term has a part that no card would show."""


def formula(term: Term) -> str:
    """Between dollars."""
    if len(text := _tex(term)) > _MAX_LENGTH:
        raise Unprintable
    return f"${text}$"


def _tex(term: Term) -> str:
    args = term.args
    match term.op:
        case Op.NUMBER | Op.MUL:
            return _product(term)
        case Op.CONSTANT:
            return _CONSTANTS[term.name]
        case Op.VAR | Op.BOUND | Op.RANDOM:
            return _indexed(_name(term), args)
        case Op.ZEROS:
            return "0"
        case Op.ADD:
            return " + ".join(map(_tex, args)).replace("+ -", "- ")
        case Op.POW:
            return _power(term)
        case Op.FUNCTION | Op.APPLY:
            return _function(term)
        case Op.DELTA:
            return _indexed(r"\delta", args)
        case Op.MATMUL:
            return " ".join(_factor(arg) if arg.op != Op.MATMUL else _tex(arg) for arg in args)
        case Op.TRANSPOSE | Op.INVERSE:
            return _tight(args[0]) + (r"^\top" if term.op == Op.TRANSPOSE else "^{-1}")
        case Op.DET:
            return rf"\det({_tex(args[0])})"
        case Op.ENTRY:
            whole = args[0]
            places = [i for i, size in zip(args[1:], whole.shape, strict=True) if size is not ONE]
            return _indexed(_tight(whole) if not whole.args else f"({_tex(whole)})", places)
        case Op.MATRIX:
            width = int(term.columns.value)
            rows = (" & ".join(map(_tex, args[n : n + width])) for n in range(0, len(args), width))
            return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
        case Op.BUILD if args[0] is terms.delta(*args[1:]):
            return "I"
        case Op.SUM if args[0].op == Op.ENTRY and args[0].args[1:] == (args[1], args[1]):
            return rf"\operatorname{{tr}}({_tex(args[0].args[0])})"
        case Op.SUM | Op.PROD:
            limits = (
                "}"
                if args[3].name.startswith(HIDDEN)
                else f"={_tex(args[2])}}}^{{{_tex(args[3])}}}"
            )
            body = _tex(args[0]) if args[0].op != Op.ADD else _factor(args[0])
            return f"{_LOOPS[term.op]}_{{{_name(args[1])}{limits} {body}"
        case Op.INTEGRAL:
            sign = rf"\int_{{{_tex(args[2])}}}^{{{_tex(args[3])}}}"
            return rf"{sign} {_factor(args[0])} \, d{_name(args[1])}"
        case Op.LIMIT:
            side = f"^{term.name}" if term.name in ("+", "-") else ""
            return rf"\lim_{{{_name(args[1])} \to {_tex(args[2])}{side}}} {_factor(args[0])}"
        case Op.DERIVATIVE:
            return _derivative(term)
        case Op.EXPECT:
            is_event = args[0].op == Op.CASES and args[0].args[::2] == (ONE, terms.ZERO)
            return (
                f"P({_tex(args[0].args[1])})"
                if is_event
                else rf"\mathbb{{E}}\left[{_tex(args[0])}\right]"
            )
        case Op.CASES:
            rows = (
                f"{_tex(value)} & " + (r"\text{otherwise}" if test is TRUE else _tex(test))
                for value, test in zip(args[::2], args[1::2], strict=True)
            )
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case Op.COMPARE:
            return f"{_tex(args[0])} {term.name} {_tex(args[1])}"
        case Op.AND if args:
            return ", ".join(map(_tex, args))
    raise Unprintable


def _name(term: Term) -> str:
    if (term.name.startswith(HIDDEN) and term.op != Op.BOUND) or "?" in term.name:
        raise Unprintable
    name = term.name.partition("#")[0].removeprefix(HIDDEN)
    return (name.rstrip("'") if "#" in term.name else name).removesuffix("()").strip()


def _indexed(base: str, indices: Sequence[Term]) -> str:
    texts = list(map(_tex, indices))
    script = ("" if all(len(text) == 1 for text in texts) else ",").join(texts)
    return (
        base
        if not indices
        else f"{{{base}}}_{{{script}}}"
        if "_" in base
        else f"{base}_{{{script}}}"
    )


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text or r"\sum" in text else f"({text})"


def _factor(term: Term) -> str:
    text = _tex(term)
    return _bracketed(text) if term.op in _OPEN_ENDED or text.startswith("-") else text


def _tight(term: Term) -> str:
    text = _tex(term)
    is_atom = (
        term.op
        in (Op.VAR, Op.BOUND, Op.RANDOM, Op.CONSTANT, Op.ENTRY, Op.MATRIX, Op.APPLY, Op.EXPECT)
        or text.isdigit()
    )
    return text if (is_atom and "^" not in text) or term.name == "abs" else _bracketed(text)


def _factors(term: Term) -> list[Term]:
    return [f for arg in term.args for f in _factors(arg)] if term.op == Op.MUL else [term]


def _product(term: Term) -> str:
    factors = _factors(term)
    size = math.prod((f.value for f in factors if f.op == Op.NUMBER), start=Fraction(1))
    above, below, arrays = list[Term](), list[Term](), list[Term]()
    for factor in (f for f in factors if f.op != Op.NUMBER):
        if factor.op == Op.POW and factor.args[1].value < 0 and factor.args[0] is not E:
            below.append(terms.power(factor.args[0], terms.number(-factor.args[1].value)))
        else:
            (arrays if factor.shape or factor.op in _LOOPS else above).append(factor)

    def run(number: int, parts: list[Term], is_alone: bool) -> str:
        texts = list(map(_tex if is_alone and len(parts) == 1 and number == 1 else _factor, parts))
        spaced = (
            rf"\cdot {t}" if t[0].isdigit() and (n or number != 1) else t
            for n, t in enumerate(texts)
        )
        return " ".join([str(number)] * (number != 1) + list(spaced))

    is_fraction = bool(below) or size.denominator > 1
    text = run(abs(size.numerator), above, is_fraction)
    if is_fraction:
        text = rf"\frac{{{text or 1}}}{{{run(size.denominator, below, True)}}}"
    last = [_tex(a) if a.op in _LOOPS else _factor(a) for a in arrays[-1:]]
    text = " ".join(filter(None, [text, *map(_factor, arrays[:-1]), *last])) or "1"
    return "-" * (size < 0) + text


def _power(term: Term) -> str:
    base, exponent = term.args
    if exponent is HALF:
        return rf"\sqrt{{{_tex(base)}}}"
    if exponent.value < 0 and base is not E:
        return _product(term)
    return f"{_tight(base)}^{{{_tex(exponent)}}}"


def _function(term: Term) -> str:
    texts = list(map(_tex, term.args))
    if term.op == Op.APPLY:
        return _name(term) + _bracketed(", ".join(texts))
    if term.name in _ENCLOSED:
        return _ENCLOSED[term.name].format(*texts)
    if term.name in ("exp", "factorial"):
        return f"e^{{{texts[0]}}}" if term.name == "exp" else _tight(term.args[0]) + "!"
    record = functions.FUNCTIONS[term.name]
    word = (record.spellings.split() or [term.name])[0]
    command = f"\\{word}" if word in _COMMANDS else rf"\operatorname{{{word}}}"
    return (record.letter or command) + _bracketed(", ".join(texts))


def _derivative(term: Term) -> str:
    body, variable, point, order = term.args
    if body.op == Op.APPLY and body.args == (variable,) and 0 < order.value < 4:
        return _name(body) + "'" * int(order.value) + _bracketed(_tex(point))
    if point.op not in (Op.VAR, Op.BOUND) or point.name in body.free:
        raise Unprintable
    power = "" if order is ONE else f"^{{{_tex(order)}}}"
    d = "d" if len(body.free) < 2 else r"\partial"
    operand = _factor(terms.substitute(body, {variable.name: point}))
    return rf"\frac{{{d}{power}}}{{{d} {_tex(point)}{power}}} {operand}"
