"""Compares a formula with the standard definition that its card names, if it names one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.definitions.left_sides import Left, read_left
from proofdeck.algebra.definitions.naming import called, candidates, unknown_name
from proofdeck.algebra.definitions.questions import Candidate, Certainty, up_to
from proofdeck.algebra.definitions.spelling import bare
from proofdeck.algebra.syntax.statements import Chain, has_relation, statements, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize, walk

DEFINING = ("=", r"\leftarrow", r"\gets")
_SYMBOLS = (Tok.NAME, Tok.WORD, Tok.TEXT)
_VALUE = re.compile(r"-?[\d.]+")
_LISTING = re.compile(r"\d+,\d.*")


class _Sides(NamedTuple):
    left: Left | None  # None for a bare answer
    right: Tokens
    later: tuple[Tokens, ...] = ()


def compare(
    tex: str, lines: Sequence[Line], question: str = "", name: str = "", whole: bool = False
) -> Result | None:
    """None leaves the formula a definition. `name` is that of an `is` line.

    `tex` may be a bare answer. Of a chain only the defining step is judged, unless `whole` asks
    for every side to be that same definition.
    """
    if hint := name and unknown_name(name):
        return Result("undecided", f"no standard definition is called `{name}`", hint)
    with suppress(Unreadable):
        if result := _compare(tokenize(tex), lines, up_to(tex, question), name, whole):
            return result
    if not name or whole:
        return None
    standard = called(name)[0]
    message = f"cannot match its symbols with those of the {standard.name}, `{standard.forms[0]}`"
    return Result("undecided", message, "write it closer to that form, or remove the `is` line")


def _compare(
    tokens: Tokens, lines: Sequence[Line], question: str, name: str, whole: bool
) -> Result | None:
    found = statements(tokens) if has_relation(tokens) else []
    beside = [s.chain for s in found if s.role == "condition" or _lists_values(s.chain)]
    if any(s.role in ("or", "implies") for s in found) or any(map(_sets_a_value, beside)):
        return None
    claims = [s.chain for s in found if s.chain not in beside]
    sides = [_sides(chain) for chain in claims] or [_Sides(None, _bare_answer(tokens))]
    named = [_named(each, question, name, is_alone=len(sides) == 1) for each in sides]
    if not any(named):
        return None
    # numpy and the prover are loaded only for a card that names a definition.
    from proofdeck.algebra.definitions.surroundings import Formula
    from proofdeck.algebra.definitions.verdict import verdict, worst

    results: list[Result | None] = []
    for each, definitions in zip(sides, named, strict=True):
        if each and definitions:
            others = [chain for chain in claims if _sides(chain) != each]
            conditions = [*beside, *_givens(lines), *others]
            formula = Formula(each.left, each.right, question, conditions, bool(beside))
            results.append(verdict(formula, definitions, each.later if whole else ()))
        elif not name:
            results.append(None)
    return worst(results)


def _named(sides: _Sides | None, question: str, name: str, is_alone: bool) -> list[Candidate]:
    if sides is None or not any(token.kind in _SYMBOLS for token in walk(sides.right)):
        return []
    if not name and _is_circular(sides):
        return []
    if not name:
        return candidates(sides.left, question)
    fitting = [each.definition for each in candidates(sides.left, name)]
    return [
        Candidate(each, Certainty.DECLARED) for each in called(name) if is_alone or each in fitting
    ]


def _is_circular(sides: _Sides) -> bool:
    """`\\sigma(x) = 1 - \\sigma(-x)` is an identity or an equation, and no definition."""
    if not (sides.left and sides.left.arguments):
        return False
    rows = (sides.right, *(part for token in walk(sides.right) for part in token.parts))
    return any(
        bare(token.text) == sides.left.letter and following.kind == Tok.GROUP
        for row in rows
        for token, following in pairwise(row)
    )


def _sides(chain: Chain) -> _Sides | None:
    """None if the chain opens with more than a name."""
    first, right, *rest = map(trimmed, chain.sides)
    left = _left(first) if first else None
    if chain.relations[0].text not in DEFINING or (first and not left):
        return None
    # A side after any other relation is left empty, so that it agrees with nothing.
    later = [
        side * (sign.text == "=") for side, sign in zip(rest, chain.relations[1:], strict=True)
    ]
    synonym = _left(right) if right and later and later[0] else None
    if synonym and not synonym.arguments:  # Recall = TPR = …
        return _Sides(left, later[0], (*later[1:], right))
    return _Sides(left, right, tuple(later))


def _left(tokens: Tokens) -> Left | None:
    """`\\tanh x` is read as `\\tanh(x)`."""
    if [token.kind for token in tokens] == [Tok.WORD, Tok.NAME]:
        return read_left(f"{tokens[0].text}({tokens[1].text})")
    return read_left(spell(tokens))


def _bare_answer(tokens: Tokens) -> Tokens:
    """Without the conditions that follow it."""
    for kind, texts in ((Tok.OP, (",",)), (Tok.GAP, ()), (Tok.CONNECTIVE, ("if",))):
        first, *rest = split(trimmed(tokens), kind, *texts)
        if any(token.kind == Tok.RELATION for part in rest for token in part):
            tokens = first
    return trimmed(tokens)


def _lists_values(chain: Chain) -> bool:
    return bool(_LISTING.fullmatch(spell(chain.sides[-1])))


def _sets_a_value(chain: Chain) -> bool:
    return chain.relations[0].text == "=" and bool(_VALUE.fullmatch(spell(chain.sides[-1])))


def _givens(lines: Sequence[Line]) -> Iterator[Chain]:
    for line in lines:
        with suppress(Unreadable):
            if line.keyword == "given":
                yield from (statement.chain for statement in statements(tokenize(line.tex)))
