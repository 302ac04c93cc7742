"""Searches the readings of a formula, and the variants of a definition, for a pair that agree."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.definitions import slips
from proofdeck.algebra.definitions.binding import Bound, bind, with_models
from proofdeck.algebra.definitions.notation import LOOPS, Notation, symbols_in
from proofdeck.algebra.definitions.renaming import Hints, Renaming, is_usual, renamings
from proofdeck.algebra.definitions.screening import agree
from proofdeck.algebra.definitions.variants import (
    Misfit,
    Setting,
    Variant,
    letters_of,
    roles_of,
    variants_of,
)
from proofdeck.algebra.library.definitions import Definition
from proofdeck.algebra.syntax.tokens import Tokens, walk
from proofdeck.algebra.syntax.tree import Node, Syntax

_MAX_NODES = 200
_MAX_LOOP_DEPTH = 3
_KINKS = ("max", "min", "abs", "relu", "sign")


class Match(NamedTuple):
    variant: Variant
    renaming: Renaming
    placed: Syntax  # the card's form
    slip: str = ""


class Search:
    def __init__(
        self,
        definition: Definition,
        right: Tokens,
        hints: Hints,
        arguments: tuple[str, ...],
        entries: tuple[str, ...],
    ) -> None:
        self.hints = hints
        self.entries = entries
        self.forms = _readings(definition, right, arguments)
        self.settings: dict[Setting, list[Variant]] = {}
        has_cases = any(node.op == Node.CASES for form in self.forms for node in form.walk())
        for variant in variants_of(definition.name):
            # A form that holds on a part of the line says nothing of the other cases.
            is_cut_off = bool(definition.support) and variant.form.op == Node.CASES
            if is_piecewise(variant) if has_cases else not is_cut_off:
                self.settings.setdefault(variant.setting, []).append(variant)
        self._renamings: dict[object, list[Renaming]] = {}

    def keep_to(self, match: Match) -> None:
        """Leaves only the variant of an earlier side of the chain."""
        self.settings = {match.variant.setting: [match.variant]}

    def agreements(self, odd: bool = False) -> Iterator[Match]:
        """With `odd`, also where the letters have unusual roles."""
        for form in self.forms:
            yield from (match for match, agrees in self._compared(form, odd) if agrees)

    def differences(self) -> Iterator[Match]:
        """The variants that have the card's symbols and shape, but other values."""
        for form in self.forms:
            yield from (match for match, agrees in self._compared(form) if not agrees)

    def slip(self, with_omissions: bool) -> Match | None:
        """A variant that the card would be, but for one slip."""
        if any(form.op == Node.NAME for form in self.forms):
            return None  # `Precision = Recall` is a condition, and no attempt at a definition
        for form in self.forms:
            names = _names(form)
            undone = list(slips.changes(form))
            if with_omissions:
                undone += [*slips.omissions(form, of_symbols=False), *slips.with_bars(form)]
            for kind, mended in undone:
                # With fewer symbols, the card would be a special case of what it says.
                for match, agrees in self._compared(mended) if _names(mended) == names else ():
                    if agrees and match.variant.is_accepted:
                        return match._replace(slip=kind)
        for match in self.differences():
            played = {symbol.text for symbol in symbols_in(match.placed)}
            for kind, slipped in _slipped(match.variant, with_omissions):
                if _names(slipped) != played:
                    continue
                with suppress(Misfit):
                    if agree(match.placed, slipped, match.variant.setting):
                        return match._replace(slip=kind)
        return None

    def _compared(self, form: Syntax, odd: bool = False) -> Iterator[tuple[Match, bool]]:
        for reading in dict.fromkeys((form, with_models(form))):
            bound = bind(reading, self.entries)
            for setting, variants in self.settings.items():
                for renaming in self._renamed(bound, setting, odd):
                    with suppress(Misfit):
                        placed = setting.place(bound.form, renaming)
                        for variant in variants:
                            with suppress(Misfit):
                                agrees = agree(placed, variant.placed, setting)
                                yield Match(variant, renaming, placed), agrees

    def _renamed(self, bound: Bound, setting: Setting, odd: bool) -> list[Renaming]:
        key = (frozenset(bound.ranks.items()), bound.sizes, setting, odd)
        if key not in self._renamings:
            self._renamings[key] = renamings(bound, setting, self.hints, odd)
        return self._renamings[key]


def is_piecewise(variant: Variant) -> bool:
    return any(node.op == Node.CASES or node.text in _KINKS for node in variant.form.walk())


def _readings(definition: Definition, right: Tokens, arguments: tuple[str, ...]) -> list[Syntax]:
    """Where p(x, y) is a role, the left side says which variable is x; with none, either is."""
    orders: list[dict[str, str]] = [{}]
    if "p(x,y)" in definition.roles and any("p(x,y)" in form for form in definition.forms):
        pair = [letter.lower() for letter in arguments] if len(arguments) == 2 else []
        pairs = [pair] if pair else [["x", "y"], ["y", "x"]]
        orders = [dict(zip(each, "xy", strict=True)) for each in pairs]
    names = letters_of(definition.name)
    if not any(is_usual(r"\pi", role) for role in roles_of(definition.name)):
        names -= {r"\pi"}
    has_sigma = any(token.text == r"\sigma" for token in walk(right))
    forms = []
    for variables, knows_sigmoid in product(orders, (True, False) if has_sigma else (True,)):
        with suppress(Unreadable):
            notation = Notation(names, "base" in definition.also, knows_sigmoid, variables)
            forms.append(notation.read(right))
    return list(dict.fromkeys(filter(_is_small, forms)))


def _is_small(form: Syntax) -> bool:
    """No standard definition is larger, and the search for a slip grows fast."""

    def depth(node: Syntax) -> int:
        return (node.op in LOOPS) + max(map(depth, node.args), default=0)

    return not any(islice(form.walk(), _MAX_NODES, None)) and depth(form) <= _MAX_LOOP_DEPTH


def _names(form: Syntax) -> set[str]:
    return {symbol.text for symbol in symbols_in(form)}


@cache
def _slipped(variant: Variant, with_omissions: bool) -> list[tuple[str, Syntax]]:
    """To leave a parameter out is to take a special case, and no slip."""
    if not variant.is_accepted:
        return []
    roles = variant.setting.roles
    fixed = {name for name, role in roles.items() if role.is_closed and not role.words}
    sizes = {name for name in roles if roles[name].counts}
    spare = [
        Syntax(Node.NAME, text=name) for name in sorted(fixed - sizes) if not roles[name].means
    ]
    found = list(slips.changes(variant.form, spare, kept=sizes))
    if with_omissions:
        needed = _names(variant.form) - fixed
        left_out = slips.omissions(variant.form, of_symbols=True)
        found += [(kind, form) for kind, form in left_out if needed <= _names(form)]
    result = []
    for kind, form in found:
        with suppress(Misfit, KeyError):
            result.append((kind, variant.setting.place(bind(form).form)))
    return result
