"""Cuts a formula into the things that it says: chains of relations, and bare expressions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from proofdeck.algebra.cards.reading.names import has_any, name_of, symbols_in
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.syntax.statements import Chain, Statement, has_relation, statements, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.writing import tokens_of

NAMING = ("=", r"\approx")
_WITH_RULES = frozenset({*"pHID", "KL"})
_BOX = re.compile(r"\\(?:boxed|fbox)\b")
_DEFINED_ON = re.compile(r"[a-z]\([a-z]\)=[^\[].*,\[.*\]")
_HYPOTHESIS = re.compile(r"H_\{(?:[01aA]|null|alt)\}:")


@dataclass(frozen=True, eq=False)
class Item:
    """A bare expression is a chain with one side."""

    passage: int
    part: int
    chain: Chain
    role: str = "claim"  # as a statement's, or "hypothesis"
    conditions: tuple[Chain, ...] = ()  # that stand beside it
    is_boxed: bool = False

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(self.chain)

    @cached_property
    def signs(self) -> tuple[str, ...]:
        return tuple(relation.text for relation in self.chain.relations)

    @property
    def left(self) -> Tokens:
        return self.chain.sides[0]

    @property
    def right(self) -> Tokens:
        return self.chain.sides[-1]

    @cached_property
    def name(self) -> str:
        """That it opens with, if it has the form of a definition."""
        is_naming = bool(self.signs) and self.signs[0] in NAMING and not self.is_rule
        return name_of(self.left) if is_naming else ""

    @property
    def is_rule(self) -> bool:
        """Bayes' rule and the chain rule of entropy only look like definitions."""
        head = self.left[0].text if self.left[-1].kind == Tok.GROUP else ""
        return head in _WITH_RULES and has_any(self.chain.sides[-1], head, "H")

    @cached_property
    def is_mention(self) -> bool:
        """Whether it is no more than a name, or a list of names."""
        names = split(self.left, Tok.OP, ",")
        return not self.signs and all(name_of(n) or spell(n) == r"\dots" for n in names)


def items_in(tex: str, tokens: Tokens, passage: int, part: int) -> list[Item]:
    if _HYPOTHESIS.match(spell(tokens)):
        return [Item(passage, part, Chain((tokens,), ()), "hypothesis")]
    found: list[Statement] = []
    with suppress(FormulaError):
        found = [statement for piece in _pieces(tokens) for statement in _statements(piece)]
    boxes = [box.end() for box in _BOX.finditer(tex)]
    items = []
    for place, (chain, role, _) in enumerate(found):
        later = (s for s in found[place + 1 :] if s.row == found[place].row or not found[-1].row)
        beside = tuple(s.chain for s in (*_leading(found), *later) if s.role == "condition")
        offsets = [token.at for token in walk(tokens_of(chain))]
        is_boxed = any(min(offsets) <= box + 12 and box <= max(offsets) for box in boxes)
        items.append(Item(passage, part, chain, role, beside * (role != "condition"), is_boxed))
    return items


def _leading(found: list[Statement]) -> list[Statement]:
    return found[: next((n for n, s in enumerate(found) if s.role != "condition"), 0)]


def _pieces(tokens: Tokens) -> Iterator[Tokens]:
    """`x > 2 : (2, \\infty)` and `R = 1; [0, 2]` are two things each, as `f(x) = x, [0, 1]` is."""
    *_, last = members = split(tokens, Tok.OP, ",")
    if len(members) == 2 and _DEFINED_ON.fullmatch(spell(tokens)) and len(last) == 1:
        tokens = (*members[0], Token(Tok.OP, ";"), *last)
    pieces = [piece for one in split(tokens, Tok.OP, ";", ":") if (piece := trimmed(one))]
    is_mixed = len({has_relation(piece) for piece in pieces}) > 1
    is_labelled = bool(pieces) and pieces[0][0].kind in (Tok.WORD, Tok.TEXT, Tok.CONNECTIVE)
    is_mapping = any(token.text == r"\to" for token in tokens)
    yield from pieces if is_mixed and not (is_labelled or is_mapping) else [trimmed(tokens)]


def _statements(tokens: Tokens) -> list[Statement]:
    """With the expression that may come before them, as in `t^n, \\quad n > 0`."""
    if not tokens:
        return []
    if (found := statements(tokens)) and len(tokens) == 1:
        return found
    ends = [n for n, token in enumerate(tokens) if _is_break(token)]
    first = next((n for n, token in enumerate(tokens) if token.kind == Tok.RELATION), len(tokens))
    if not found:
        kept = [t for t in tokens if not (t.kind == Tok.TEXT and t.text.startswith("("))]
        commas = [Token(Tok.OP, ",") if t.kind == Tok.CONNECTIVE else t for t in kept]
        return [Statement(Chain((trimmed(tuple(commas)),), ()), "claim", 0)] if kept else []
    head = trimmed(tokens[: max((end for end in ends if end < first), default=0)])
    is_names = all(name_of(one) for one in split(head, Tok.OP, ",")) and len(symbols_in(head)) > 0
    if head and head[0].kind not in (Tok.CONNECTIVE, Tok.TEXT) and not is_names:
        rest = statements(trimmed(tokens[tokens.index(head[-1], len(head) - 1) + 2 :]))
        is_beside = all(one.role == "condition" for one in found)
        rest = [one._replace(role="condition") if is_beside else one for one in rest]
        return [Statement(Chain((head,), ()), "claim", 0), *rest]
    return [one._replace(chain=_name_first(_without_open_ends(one.chain))) for one in found]


def _is_break(token: Token) -> bool:
    return token.kind in (Tok.GAP, Tok.CONNECTIVE) or token.is_op(",")


def _name_first(chain: Chain) -> Chain:
    """`3 = x` says what x is."""
    left, right = chain.sides[0], chain.sides[-1]
    is_letter = [t.kind for t in right] == [Tok.NAME] and right[0].text not in (*"eij", r"\pi")
    is_value = is_letter and not symbols_in(left) and [r.text for r in chain.relations] == ["="]
    return Chain((right, left), chain.relations) if is_value else chain


def _without_open_ends(chain: Chain) -> Chain:
    """`≈ 3` is the number 3, with a relation that nothing precedes."""
    last = len(chain.relations) - (not chain.sides[-1])
    return chain.between(min(int(not chain.sides[0]), last), last)
