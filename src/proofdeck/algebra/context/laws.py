"""Reads the name and the parameters of a distribution, as they are written."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library.distributions import MULTIVARIATES, NAMES, RECORDS, SPELLINGS
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, stem

INDEPENDENT = re.compile(r"i\.? ?i\.? ?d|\bind(ep|\b)")
_SQUARED = r"\chi"


class Stated(NamedTuple):
    name: str  # of its record
    arguments: tuple[Syntax, ...]


def parse_law(context: Context, tokens: Tokens) -> Syntax:
    """What stands on the right of `\\sim`."""
    tokens = tuple(t for t in tokens if not (t.text and INDEPENDENT.match(t.text)))
    if [token.text for token in tokens[:2]] in (["ln", r"\mathcal{N}"], ["log", r"\mathcal{N}"]):
        tokens = (Token(Tok.WORD, "LogNormal", at=tokens[0].at), *tokens[2:])
    if tokens[1:] and tokens[0].text.startswith("Student") and tokens[1].text in ("t", "T"):
        tokens = tokens[1:]
    if tokens[:1] and (word := tokens[0].text.replace(" ", "")) in SPELLINGS:
        tokens = (replace(tokens[0], kind=Tok.NAME, text=word), *tokens[1:])
    head = tokens[0].text if tokens else ""
    return parse(tokens, lambda name, base: base == head or context.is_function(name, base))


def renaming(chain: Chain) -> tuple[str, str] | None:
    """The two distributions of `\\mathrm{Exp} = \\mathrm{ExpScale}`, which picks a convention."""
    words = [side[0].text for side in chain.sides if len(side) == 1]
    if len(words) == len(chain.sides) == 2 and set(words) <= set(NAMES) and words[1][1:].isalpha():
        return NAMES[words[0]], NAMES[words[1]]
    return None


def conventions_of(context: Context) -> dict[str, str]:
    return dict(filter(None, (renaming(chain) for _, chain in context.givens)))


def named(context: Context, spelling: str, arguments: tuple[Syntax, ...]) -> Stated | None:
    """The distribution of that spelling which takes so many parameters."""
    for name, record in RECORDS.items():
        if spelling in record.spellings.split():
            count = len(record.parameters)
            if name in MULTIVARIATES and len(arguments) > count:  # its vector is written out
                arguments = (*arguments[: count - 1], Syntax(Node.LIST, arguments[count - 1 :]))
            if len(arguments) == count:
                return Stated(conventions_of(context).get(name, name), arguments)
    return None


def spelling_of(head: Syntax) -> str:
    """Without the square of χ², or the dimension of N_p."""
    is_squared = head.op == Node.POW and head.args[1].text == "2"
    word = stem(head.args[0] if is_squared else head)
    return word if is_squared == (word == _SQUARED) else ""


def as_density(context: Context, node: Syntax) -> tuple[Syntax, Stated] | None:
    """The point and the distribution of `N(x | m, v)`."""
    if node.op != Node.CALL or node.text == "{}" or not context.is_free(node.args[0]):
        return None
    word, (point, *rest) = spelling_of(node.args[0]), node.arguments()
    has_bar = node.args[2] != NOTHING
    if word not in NAMES or (len(word) == 1 and word != "N" and not has_bar):
        return None
    if NAMES[word] in MULTIVARIATES and any(item.op == Node.DOTS for item in node.args[1].items()):
        return None
    found = named(context, word, tuple(rest))
    return found and (point, found)


def read_law(context: Context, node: Syntax, is_expected: bool = True) -> Stated | None:
    """The N(m, v) that a node is, or that a `given` makes of it."""
    head = node.args[0] if node.op == Node.CALL else node
    if rule := context.values.get(label(node)):
        return read_law(context, rule.body, is_expected=False)
    if rule := context.functions.get(label(head)):
        found = as_density(context, rule.body)
        is_own = node is head or tuple(map(label, node.arguments())) == rule.parameters
        return found[1] if found and is_own and label(found[0]) == rule.parameters[0] else None
    items: tuple[Syntax, ...] = ()
    if node.op == Node.CALL:
        if is_expected and (found := as_density(context, node)):  # as in x ~ N(x | m, v)
            return found[1]
        items = node.args[1 if node.args[2] == NOTHING else 2].items()
    elif node.op == Node.MUL and len(node.args) == 2 and node.args[1].op == Node.BRACKET:
        head, items = node.args[0], node.args[1].args[0].items()
    word = spelling_of(head)
    if word not in (SPELLINGS if is_expected else NAMES) or context.defines(word):
        return None
    if not items:
        scripted = head.args[0] if head.op == Node.POW else head
        items = scripted.args[1].items() if scripted.op == Node.SUB else ()
    is_set = "{}" in (node.text, *(arg.text for arg in node.args[1:2]))
    if SPELLINGS[word] == "uniform" and len(items) == 1 and items[0].op == Node.BRACKET:
        is_set, items = items[0].text == "{}", items[0].args[0].items()
    if SPELLINGS[word] == "uniform" and is_set:
        if not _is_run(items):
            hint = r"write `\{1, \dots, n\}`, or give each `P(X = …)`"
            raise Unreadable("cannot tell which values this set holds", node.at, hint)
        return Stated("discrete uniform", (items[0], items[-1]))
    return named(context, word, items) if items else None


def _is_run(items: tuple[Syntax, ...]) -> bool:
    """Whether they are `1, 2, …, n`, in steps of one."""
    dots = [item.op == Node.DOTS for item in items]
    if dots.count(True) != 1 or dots[0] or dots[-1]:
        return False
    neighbours = (pair for pair in pairwise(items) if Node.DOTS not in (pair[0].op, pair[1].op))
    return all(fingerprint(Syntax(Node.ADD, (a, UNIT))) == fingerprint(b) for a, b in neighbours)


def unnamed_letter(context: Context, node: Syntax) -> str:
    """The F of `X \\sim F` or the p of `x \\sim p(x)`, which may be any distribution."""
    head = node.args[0] if node.op == Node.CALL else node
    is_letter = re.fullmatch(r"[fFGpPqQD]|\\math(cal|bb)\{[DP]\}|\\pi", stem(head))
    return label(head) if is_letter and not read_law(context, node) else ""


def listed_family(items: tuple[Syntax, ...]) -> tuple[str, Syntax] | None:
    """The X and n of `X_1, …, X_n`."""
    members = [item for item in items if item.op != Node.DOTS]
    is_listed = 1 < len(members) < len(items) and items[-1].op != Node.DOTS
    if is_listed and all(m.op == Node.SUB and m.args[0] == members[0].args[0] for m in members):
        return (stem(members[0]), members[-1].args[1]) if members[0].args[1] == UNIT else None
    return None
