"""Worked numbers, which have to be right to the digits that they show."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from proofdeck.algebra.check.goals import Comparison, elaborator_for, with_premises
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.core.terms import Term
from proofdeck.algebra.elaborate.elaborator import Elaborator
from proofdeck.algebra.syntax.tree import Node, Syntax, names_in

_FEW_DIGITS = 2


class _Shown(NamedTuple):
    node: Syntax
    unit: Fraction  # of its last digit
    digits: int  # the significant ones


def without_tail(node: Syntax) -> Syntax:
    """3.14… is 3.14."""
    if node.op == Node.MUL and [arg.op for arg in node.args] == [Node.NUMBER, Node.DOTS]:
        return node.args[0]
    return replace(node, args=(without_tail(node.args[0]),)) if node.op == Node.NEG else node


def _shown(node: Syntax) -> _Shown:
    whole, _, decimals = node.text.partition(".")
    if decimals:
        return _Shown(node, Fraction(1, 10 ** len(decimals)), len((whole + decimals).lstrip("0")))
    digits = len(whole.rstrip("0")) or 1
    return _Shown(node, Fraction(10 ** (len(whole) - digits)), digits)


def _figures(side: Syntax, is_approximate: bool) -> list[Syntax]:
    """The numbers of a side that is no more than a figure with its scale, or a table of such."""
    args = side.args
    if side.op == Node.NUMBER:
        return [side] * ("." in side.text or is_approximate)
    if side.op in (Node.NEG, Node.BRACKET, Node.PM, Node.MARK) or (
        side.op == Node.DIV and (not side.text or names_in(args[1]))
    ):
        return (
            _figures(args[0], is_approximate or args[-1].text == "100")
            if side.op != Node.DIV or args[1].text == "100" or names_in(args[1])
            else []
        )
    if side.op in (Node.MUL, Node.DOT, Node.CROSS):
        is_scaled = not any(_decimals(arg) for arg in args[1:])
        return (
            _figures(args[0], is_approximate and r"\pi" not in names_in(side)) if is_scaled else []
        )
    is_table = side.op in (Node.LIST, Node.MATRIX)
    return [figure for arg in args for figure in _figures(arg, is_approximate)] if is_table else []


def _decimals(side: Syntax) -> list[Syntax]:
    return [node for node in side.walk() if node.op == Node.NUMBER and "." in node.text]


def has_figures(step: Comparison) -> bool:
    return bool(_figures(step.right, step.relation != "="))


def to_the_digits(
    context: Context, step: Comparison, neighbours: list[Syntax], is_cut: bool
) -> Result | None:
    """None if the sides are further apart than rounding explains. 3.141… is cut, not rounded."""
    is_approximate = step.relation != "="
    is_numeral = (step.right.op == Node.NUMBER and not is_cut) or _decimals(step.right)
    figures = _figures(step.right, is_approximate) or (
        [] if is_numeral else _figures(step.left, False)
    )
    shown = list(map(_shown, figures or _decimals(step.right)))
    shown = [one for one in shown if figures or one.digits > _FEW_DIGITS - is_approximate]
    if not shown:
        return None

    def is_within(
        units: Fraction, varied: list[_Shown] = shown, share: Fraction = Fraction(0)
    ) -> bool:
        elab = elaborator_for(context, neighbours)
        gap = _gap(elab, step)
        moves = (terms.sub(_gap(elab, _moved(step, one, units)), gap) for one in varied)
        room = terms.add(*(elab.shapes.entrywise("abs", move) for move in moves))
        if share:
            room = terms.mul(
                terms.number(share), elab.shapes.entrywise("abs", elab.term(step.right, {}))
            )
        claim = terms.compare(r"\le", elab.shapes.entrywise("abs", gap), room)
        found = with_premises(elab, claim, context.premises, "")
        return decide(found._replace(is_screening=True)).verdict == "tested"

    # One digit is too few for `=` to mean a rounding: 0.24 = 0.2 may as well be a slip.
    is_too_short = not is_approximate and max(one.digits for one in shown) == 1
    if not is_too_short and is_within(Fraction(1, 2) if figures and not is_cut else Fraction(1)):
        words = "The sides agree to the digits that are shown"
        return Result("tested", words.lower(), steps=(words + ".",))
    # 0.1 + 0.2 = 0.4 is off by exactly one, which no rounding explains.
    is_off_by_one = (
        not is_approximate and is_within(Fraction(1)) and not is_within(Fraction(999, 1000))
    )
    if (
        figures
        and not is_off_by_one
        and (max(one.digits for one in shown) > 1 or shown[0].unit <= 1)
        and is_within(Fraction(3, 2))
        and is_within(Fraction(0), share=Fraction(1, 3))
    ):
        message, hint = "the last digit is off by about one", "round it, or show another digit"
        return Result("undecided", message, hint, reason="rounding")
    inputs = [one for one in map(_shown, _decimals(step.left)) if one.digits > 1]
    is_later = bool(neighbours) and step.left != neighbours[0]
    if (
        is_later
        and inputs
        and is_within(Fraction(1), shown + inputs)
        and is_within(Fraction(0), share=Fraction(1, 100))
    ):
        message = "it holds only if the numbers on the left were rounded"
        return Result("undecided", message, "show more digits", reason="rounding")
    return None


def _gap(elab: Elaborator, step: Comparison) -> Term:
    left, right = (elab.term(side, {}) for side in (step.left, step.right))
    right = terms.transpose(right) if left.shape == right.shape[::-1] != right.shape else right
    return terms.sub(*elab.compare(left, "=", right, step.right.at).args)


def _moved(step: Comparison, shown: _Shown, units: Fraction) -> Comparison:
    def moved(node: Syntax) -> Syntax:
        if node is shown.node:
            return replace(node, text=str(Fraction(node.text) + units * shown.unit))
        return replace(node, args=tuple(map(moved, node.args))) if node.args else node

    return Comparison(moved(step.left), step.relation, moved(step.right))
