"""Compares a formula with the standard definition that its card names, if it names one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import FROM_WORST, Line, Result
from proofdeck.algebra.definitions.left_sides import Left, read_left
from proofdeck.algebra.definitions.naming import (
    Candidate,
    Certainty,
    called,
    candidates,
    unknown_name,
)
from proofdeck.algebra.syntax.statements import Chain, has_relation, statements, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize, walk

_DEFINING = ("=", r"\leftarrow", r"\gets")
_VALUE = re.compile(r"-?[\d.]+")
_LISTING = re.compile(r"\d+,\d.*")


def compare(tex: str, lines: Sequence[Line], question: str = "", name: str = "") -> Result | None:
    """None leaves the formula a definition. Of a chain, only the defining step is judged.

    `tex` may be a bare answer. `name` is that of an `is` line.
    """
    if hint := name and unknown_name(name):
        return Result("undecided", f"no standard definition is called `{name}`", hint)
    try:
        results = list(_results(tokenize(tex), lines, question.replace(f"${tex}$", " "), name))
    except Unreadable:
        results = []
    found = [result for result in results if result]
    worst = min(found, key=lambda result: FROM_WORST.index(result.verdict), default=None)
    if worst and (worst.verdict == "refuted" or name or len(found) == len(results)):
        return worst
    if not name:
        return None
    standard = called(name)[0]
    message = f"cannot match its symbols with those of the {standard.name}, `{standard.forms[0]}`"
    return Result("undecided", message, "write it closer to that form, or remove the `is` line")


def _results(
    tokens: Tokens, lines: Sequence[Line], question: str, name: str
) -> Iterator[Result | None]:
    found = statements(tokens) if has_relation(tokens) else []
    if any(statement.role in ("or", "implies") for statement in found):
        return
    beside = [s.chain for s in found if s.role == "condition" or _lists_values(s.chain)]
    claims = [s.chain for s in found if s.chain not in beside]
    if any(map(_sets_a_value, beside)):
        return
    sides = map(_sides, claims) if claims else [(None, _bare_answer(tokens))]
    for pair in sides:
        if pair is None:
            yield None
            continue
        left, right = pair
        named = [] if name else candidates(left, question)
        if name and (len(claims) < 2 or _may_define(left, name)):
            named = [Candidate(each, Certainty.DECLARED) for each in called(name)]
        if not named or not any(token.kind != Tok.NUMBER for token in walk(right)):
            yield None
            continue
        # numpy and the prover are loaded only for a card that names a definition.
        from proofdeck.algebra.definitions.verdict import Formula, verdict

        conditions = [*beside, *_givens(lines), *(c for c in claims if right not in c.sides)]
        yield verdict(Formula(left, right, question, conditions, bool(beside)), named)


def _may_define(left: Left | None, name: str) -> bool:
    return any(each.definition in called(name) for each in candidates(left, name))


def _sides(chain: Chain) -> tuple[Left | None, Tokens] | None:
    """The name and what defines it, or None if the chain opens with more than a name."""
    if chain.relations[0].text not in _DEFINING or not chain.sides[1]:
        return None
    first, second, *rest = map(trimmed, chain.sides)
    if not first:
        return None, second
    left = read_left(_spelled(first))
    if left and rest and rest[0] and chain.relations[1].text == "=" and _is_synonym(second):
        return left, rest[0]
    return (left, second) if left else None


def _is_synonym(side: Tokens) -> bool:
    """As TPR is in `Recall = TPR = …`; `\\max(0, x)` and `2x` are more than names."""
    other = read_left(_spelled(side))
    return other is not None and not other.arguments


def _spelled(tokens: Tokens) -> str:
    """`\\tanh x` is spelled as `\\tanh(x)`."""
    if tokens[0].kind == Tok.WORD and len(tokens) == 2 and tokens[1].kind == Tok.NAME:
        return f"{tokens[0].text}({tokens[1].text})"
    return spell(tokens)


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
