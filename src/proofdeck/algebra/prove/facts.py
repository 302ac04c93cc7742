"""What is known to hold in one branch of a proof, and how a proof splits into branches."""

from typing import NamedTuple

import sympy
from sympy import Function, Piecewise, S

from proofdeck.algebra.prove.atoms import Atoms, Delta, Expr, UnitStep, ordered
from proofdeck.algebra.prove.metering import metered

_SPLIT = (Delta, UnitStep, sympy.Abs, sympy.sign, sympy.Max, sympy.Min, Piecewise)
UNDEFINED = (S.NaN, S.ComplexInfinity)


class Facts(NamedTuple):
    positive: tuple[Expr, ...] = ()
    nonnegative: tuple[Expr, ...] = ()
    nonzero: tuple[Expr, ...] = ()
    zero: tuple[Expr, ...] = ()

    def plus(self, kind: str, expr: Expr) -> "Facts":
        return self._replace(**{kind: (*getattr(self, kind), expr)})

    def replaced(self, values: dict[Expr, Expr]) -> "Facts":
        return Facts(*(tuple(expr.xreplace(values) for expr in group) for group in self))

    def is_impossible(self) -> bool:
        return (
            any(metered(sympy.factor, expr).is_nonpositive for expr in self.positive)
            or any(metered(sympy.factor, expr).is_negative for expr in self.nonnegative)
            or any(expr.is_zero for expr in self.nonzero)
            or any(expr.is_zero is False for expr in self.zero)
        )


def generators(expr: Expr) -> list[Expr]:
    """The symbols and functions that an expression is a rational function of."""
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return list(dict.fromkeys(g for part in expr.args for g in generators(part)))
    return [] if expr.is_Rational or expr is S.ImaginaryUnit else [expr]


def solved_for(expr: Expr, unknown: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the root of an expression that is linear in one of its generators."""
    rest, part = sympy.expand_mul(expr).as_independent(unknown, as_Add=True)
    slope = sympy.expand_mul(part / unknown)
    return None if not part or slope.has(unknown) else (slope, -rest / slope)


def reparametrised(atoms: Atoms, expr: Expr, kind: str) -> dict[Expr, Expr]:
    """A change of one symbol that makes a fact plain to sympy, as b = a + s does for a < b."""
    for symbol in ordered(expr.free_symbols)[::-1]:
        line = solved_for(expr, symbol) if symbol.is_real and symbol not in atoms.outcomes else None
        line = line and (metered(sympy.factor, line[0]), line[1])
        if (
            line is None
            or line[0].is_zero is not False
            or any(atom.has(symbol) for atom in atoms.within(expr))
        ):
            continue
        if kind == "zero":
            if symbol.is_integer and not line[1].is_integer:
                continue
            return {symbol: line[1]}
        is_whole = symbol.is_integer and abs(line[0]) == 1 and line[1].is_integer
        slack = atoms.symbol(
            {"positive": "natural", "nonnegative": "count"}[kind] if is_whole else kind
        )
        value = line[1] + slack / line[0]
        keeps_sign = all(
            getattr(value, s) or not getattr(symbol, s) for s in ("is_positive", "is_nonnegative")
        )
        if keeps_sign and (is_whole or not symbol.is_integer) and symbol not in atoms.ranges:
            atoms.slacks[slack] = expr
            return {symbol: value}
    return {}


def branches(atoms: Atoms, expr: Expr, facts: Facts) -> list[tuple[Expr, Facts]] | None:
    """The cases of the innermost |x|, max, step or δ, or None if there is none."""
    parts = [
        part
        for part in ordered(expr.atoms(*_SPLIT))
        if not any(arg.has(*_SPLIT) for arg in part.args)
    ]
    for part in parts:
        if (options := _options(part)) is None:
            continue
        found = []
        for value, kind, test in options:
            values = {} if kind == "nonzero" else reparametrised(atoms, test, kind)
            kept = facts.plus(kind, test).replaced(values)
            for old, new in values.items():
                if old.is_nonnegative:
                    kept = kept.plus("positive" if old.is_positive else "nonnegative", new)
            if not kept.is_impossible():
                found.append((expr.xreplace({part: value}).xreplace(values), kept))
        return found
    return None


def _options(part: Function) -> list[tuple[Expr, str, Expr]] | None:
    """Each value that it takes, with the fact that holds when it does."""
    if part.func is Piecewise:
        first, *rest = part.args
        if first.cond.func not in (sympy.Eq, sympy.Ne) or not rest:
            return None
        types = ("zero", "nonzero") if first.cond.func is sympy.Eq else ("nonzero", "zero")
        gap = first.cond.lhs - first.cond.rhs
        return [(first.expr, types[0], gap), (Piecewise(*rest), types[1], gap)]
    x = part.args[0]
    if part.func is Delta:
        return [(S.One, "zero", x - part.args[1]), (S.Zero, "nonzero", x - part.args[1])]
    if x.has(S.ImaginaryUnit) or not all(symbol.is_real for symbol in x.free_symbols):
        return None
    if part.func in (sympy.Max, sympy.Min):
        other = part.func(*part.args[1:])
        gap = x - other if part.func is sympy.Max else other - x
        return [(x, "positive", gap), (x, "zero", gap), (other, "positive", -gap)]
    above, below = {
        sympy.Abs: (x, -x),
        sympy.sign: (S.One, S.NegativeOne),
        UnitStep: (S.One, S.Zero),
    }[part.func]
    return [(above, "positive", x), (S.Zero, "zero", x), (below, "positive", -x)]
