"""Gives each symbol of a card a role, as far as the author's letters and words allow.

Renaming must not explain a slip away: TP / (TP + FP) is no recall with FN called FP.
"""

import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from itertools import islice
from typing import NamedTuple

from proofdeck.algebra.definitions.binding import MODEL, Bound
from proofdeck.algebra.definitions.notation import GRADIENT
from proofdeck.algebra.definitions.spelling import symbol_name, words
from proofdeck.algebra.definitions.variants import Setting, roles_of
from proofdeck.algebra.library.definitions import Role

Renaming = dict[str, str]
_MAX_RENAMINGS = 720
_NEVER_FIRST = {
    "count": ("negative", "1"),
    "natural": ("negative", "0"),
    "positive": ("negative",),
    "probability": ("negative",),
}
_USUAL, _RARER, _UNHEARD_OF, _ODD = 3, 1, 0, -100


class Hints(NamedTuple):
    """What the rest of the card says of the symbols."""

    words: Mapping[str, Set[str]]  # that introduce each
    starts: Mapping[str, str]  # the first of the values that are listed for it


def renamings(bound: Bound, setting: Setting, hints: Hints, odd: bool = False) -> list[Renaming]:
    """The most conventional ones. With `odd`, all that an author could mean."""
    if len(bound.ranks) > len(setting.roles):
        return []
    options = {symbol: _options(symbol, bound, setting, hints) for symbol in bound.ranks}
    if not odd:
        options = {s: {r: fit for r, fit in own.items() if fit >= 0} for s, own in options.items()}
    order = sorted(options, key=lambda symbol: len(options[symbol]))

    def extend(chosen: Renaming) -> Iterator[Renaming]:
        if len(chosen) == len(order):
            yield chosen
            return
        symbol = order[len(chosen)]
        for role in options[symbol]:
            if role not in chosen.values():
                yield from extend(chosen | {symbol: role})

    found = list(islice(extend({}), _MAX_RENAMINGS))
    fits = [sum(options[symbol][role] for symbol, role in each.items()) for each in found]
    best = max(fits, default=0)
    return [each for each, fit in zip(found, fits, strict=True) if odd or fit == best]


def is_usual(symbol: str, role: Role) -> bool:
    return _closeness(symbol, f"{role.symbol} {role.letters} {role.reserved}") > 0


def _options(symbol: str, bound: Bound, setting: Setting, hints: Hints) -> dict[str, int]:
    """The roles that it can play, and how well its letter fits each."""
    rivals = roles_of(setting.definition.name)
    said = hints.words.get(symbol) or hints.words.get(_spellings(symbol)[-1], set())
    described = [role.symbol for role in rivals if not said.isdisjoint(words(role.words))]
    is_reserved = any(_closeness(symbol, role.reserved) for role in rivals)
    is_taken = any(is_usual(symbol, role) for role in rivals)
    is_compound = symbol.startswith((MODEL, GRADIENT))
    options = {}
    for name, role in setting.roles.items():
        closeness = _closeness(symbol, f"{role.symbol} {role.letters} {role.reserved}")
        is_listed = closeness or _closeness(symbol, role.rarer)
        if (
            bound.ranks[symbol] not in (0, len(role.axes))
            or (described and role.symbol not in described)
            or hints.starts.get(symbol) in _NEVER_FIRST.get(role.kind, ())
            or (symbol in bound.sizes and not role.counts)
        ):
            continue
        if symbol in bound.sizes or (described and not is_reserved):
            options[name] = _USUAL
        elif is_listed:
            options[name] = _USUAL + closeness - 1 if closeness else _RARER
        elif not (role.is_closed or is_reserved or is_compound):
            options[name] = _ODD if is_taken else _UNHEARD_OF
    return options


@cache
def _spellings(symbol: str) -> tuple[str, ...]:
    """From the whole of `\\hat{p}(x)_k` down to its letter."""
    unindexed = re.sub(r"_[ijknt](?=_|$)", "", symbol)
    return symbol, unindexed, re.split(r"[_^(']", symbol)[0]


@cache
def _closeness(symbol: str, letters: str) -> int:
    """2 if the symbol is listed, 1 if only its letter or its hat is, or else 0."""
    listed = set(map(symbol_name, letters.split()))
    *whole, letter = _spellings(symbol)
    if not listed.isdisjoint(whole):
        return 2
    return int(letter in listed or (letter.startswith(r"\hat") and r"\hat" in listed))
