"""Tells names from expressions, and finds the letters that an expression depends on."""

import re
from functools import lru_cache
from itertools import pairwise

from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.context.context import CONSTANTS, SPECIAL_FUNCTIONS, Context
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.statements import trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import (
    FIELD_NODES,
    LOOP_NODES,
    NOTHING,
    Node,
    Syntax,
    label,
    names_in,
    stem,
)
from proofdeck.algebra.syntax.writing import tex_of

CONSTANT_LETTERS = frozenset({"e", r"\pi"})
UNKNOWN_FUNCTION = "()"  # ends the name of one, among an expression's letters
_SQUARED_NAMES = ("S", "s", "R", r"\sigma", r"\chi", r"\tau", r"\hat{\sigma}")
_KNOWN_HEADS = {*vocabulary.STATISTICS, *SPECIAL_FUNCTIONS, r"\Phi", r"\mathcal{L}"}
_OPERATORS = {
    Node.BINOM: "binomial",
    **dict.fromkeys((Node.DERIVATIVE, Node.PRIME, *FIELD_NODES), "derivative"),
    **dict.fromkeys((Node.INTEGRAL, Node.CONTOUR), "integral"),
    **dict.fromkeys((Node.SUM, Node.PROD), "sum"),
    Node.LIMIT: "limit",
}
_SYMBOLS = (Tok.NAME, Tok.WORD, Tok.TEXT)


def _is_upper_label(script: Token) -> bool:
    return script.text == "^" and bool(re.fullmatch(r"[(\[]\d[)\]]", spell(script.parts[0])))


def name_of(side: Tokens) -> str:
    """The x_0 of `x_0`, the f of `f(x)` or the S of `S^2`; "" if the side is more than a name."""
    if not side or side[0].kind not in _SYMBOLS or side[0].text in vocabulary.FUNCTIONS:
        return ""
    head = side[:-1] if side[-1].kind == Tok.GROUP else side
    if not all(token.text == "_" or _is_mark(side[0], token) for token in head[1:]):
        return ""
    if head != side and not is_lone_name(read_context((), side), side):
        return ""
    return tex_of(tuple(token for token in head if not _is_square(token))).removeprefix(r"\,")


def _is_mark(letter: Token, token: Token) -> bool:
    if _is_square(token):
        return letter.text in _SQUARED_NAMES
    if _is_upper_label(token):
        return letter.text not in "fgy"  # whose derivatives are written so
    inside = token.parts[0] if token.text == "^" else ()
    return len(inside) == 1 and (inside[0].is_op("*") or inside[0].kind in (Tok.WORD, Tok.TEXT))


def _is_square(token: Token) -> bool:
    return token.text == "^" and spell(token.parts[0]) == "2"


def is_squared_name(side: Tokens) -> bool:
    return bool(name_of(side)) and any(map(_is_square, side))


@lru_cache(maxsize=1024)
def symbols_in(tokens: Tokens) -> frozenset[str]:
    """Each symbol, with its subscript if that is a label, as in x_0, and without one, as in x_i."""
    found = set()
    for row in (tokens, *(part for token in walk(tokens) for part in token.parts)):
        for token, after in pairwise((*row, Token(Tok.END))):
            if token.kind in _SYMBOLS and not _is_operator(token):
                name = _undotted(token.text)
                script = spell(after.parts[0]) if after.text == "_" else ""
                is_index = set(re.sub(r"[-+]\d$", "", script)) <= COUNTERS
                found.add(name if is_index else f"{name}_{script}")
    return frozenset(found)


def _is_operator(token: Token) -> bool:
    text = token.text
    is_statistic = len(text) > 1 and text in vocabulary.STATISTICS
    return is_statistic or text in vocabulary.FUNCTIONS or text == "lim"


def is_number(side: Tokens) -> bool:
    """A number as one writes a result: 3, −0.5, 37%, 8.07 × 10^{67}."""
    return bool(
        re.fullmatch(
            r"[-+]?[\d.]+(?:\\(?:times|cdot)10\^\{-?\d+\})?(?:\\%|\^\{\\circ\})?", spell(side)
        )
    )


def listed(tokens: Tokens) -> list[Tokens]:
    return [bare for item in split(tokens, Tok.OP, ",", ";") if (bare := trimmed(item))]


def inside(tokens: Tokens, *brackets: str) -> list[Tokens]:
    """The members of a list, if it is all between one of these pairs of brackets."""
    is_enclosed = len(tokens) == 1 and tokens[0].kind == Tok.GROUP and tokens[0].text in brackets
    return listed(tokens[0].parts[0]) if is_enclosed else []


def has_any(tokens: Tokens, *texts: str) -> bool:
    return any(token.text in texts for token in walk(tokens))


def has_decimals(tokens: Tokens) -> bool:
    return any(token.kind == Tok.NUMBER and "." in token.text for token in walk(tokens))


def operator_of(node: Syntax | None) -> str:
    """The operation that an expression waits to have carried out, if it is no more than that."""
    if node is None:
        return ""
    node = node.bare()
    if node.op == Node.CALL:
        head = node.args[0]
        is_transform = not names_in(head).isdisjoint(vocabulary.TRANSFORMS)
        own = "statistic" if stem(head) in vocabulary.STATISTICS else operator_of(head)
        return "transform" if is_transform else own
    if node.op in (Node.NEG, Node.EVALUATE):
        return operator_of(node.args[0]) or ("integral" if node.op == Node.EVALUATE else "")
    if node.op == Node.NAME:
        return "derivative" if label(node) != _undotted(label(node)) else ""
    if node.op == Node.FUNCTION:
        return node.text if node.text in vocabulary.OF_MATRICES else ""
    if node.op == Node.ABS and node.args[0].bare().op == Node.MATRIX:
        return "det"
    return _OPERATORS.get(node.op, "")


def letters_of(context: Context, node: Syntax, seen: frozenset[str] = frozenset()) -> set[str]:
    """What its value depends on, once definitions are put in."""

    def of(*nodes: Syntax) -> set[str]:
        return set[str]().union(*(letters_of(context, one, seen) for one in nodes))

    def through(name: str, body: Syntax) -> set[str]:
        return {name} if name in seen else letters_of(context, body, seen | {name})

    if node.op in (Node.CALL, Node.MUL) and node.args[0].op == Node.BRACKET:  # as (f + g)(2)
        heads, arguments = names_in(node.args[0]), node.args[1:]
        if heads and heads <= context.functions.keys():
            return of(*(Syntax(Node.CALL, (Syntax(Node.NAME, text=f), *arguments)) for f in heads))
    if node.op == Node.CALL:
        head = node.args[0]
        while head.op in (Node.PRIME, Node.POW, Node.UPPER):
            head = head.args[0]
        name = _undotted(label(head))
        if rule := context.functions.get(name):
            return through(name, rule.body) - set(rule.parameters) | of(*node.args[1:])
        if name in context.values:
            return of(head, *node.args[1:])
        is_known = (
            stem(head) in _KNOWN_HEADS
            or (name in NAMES and len(name) > 1)
            or any(node == law.condition for law in context.laws.values())
        )
        return of(*node.args[1:]) | (set() if is_known else {name + UNKNOWN_FUNCTION})
    if node.op in (Node.PRIME, Node.DERIVATIVE) or label(node) != _undotted(label(node)):
        body = node.args[0] if node.args else Syntax(Node.NAME, text=_undotted(node.text))
        inside, variables = of(body), of(*node.args[1:2])
        is_hidden = inside == {label(body)} != variables or (inside and not variables <= inside)
        return {name + UNKNOWN_FUNCTION for name in inside} if is_hidden else inside
    is_transposed = (
        node.op == Node.POW and label(node.args[1]) == "T" and context.usage.transposes_only
    )
    if is_transposed or (node.op == Node.MARK and node.text in (r"\top", r"\dagger", r"\circ")):
        return of(node.args[0])
    if context.partials(node):
        return of(node.args[0])
    if name := label(node):
        if rule := context.values.get(name) or context.functions.get(name):
            return through(name, rule.body)
        averaged = stem(node).removeprefix("\\bar{").removesuffix("}")
        if averaged != stem(node) and averaged in context.values:  # a conjugate
            return through(averaged, context.values[averaged].body)
        if drawn := next((one for one in (name, stem(node), averaged) if one in context.laws), ""):
            sizes = {"n"} if drawn == averaged != stem(node) else set()
            return {drawn} | sizes | of(*_parameters(context.laws[drawn].condition))
        if node.op == Node.SUB and (rule := context.families.get(stem(node))):
            return through(name, rule.body) - set(rule.indices) | of(node.args[1])
        if node.op == Node.SUB and COUNTERS & names_in(node.args[1]) and len(node.text) < 4:
            return {stem(node) + "_"} | of(node.args[1])
        kind = context.types.get(name)
        is_constant = kind.domain == "imaginary unit" if kind else name in CONSTANTS
        return set() if is_constant else {name}
    return of(*node.args) - _bound_by(node)


def _undotted(name: str) -> str:
    return re.sub(r"^\\d?dot\{(.*)\}$", r"\1", name)


def _bound_by(node: Syntax) -> set[str]:
    is_definite = node.op == Node.INTEGRAL and node.args[2] is not NOTHING
    if is_definite or node.op == Node.LIMIT:
        return names_in(node.args[1]) - set[str]().union(*map(names_in, node.args[2:]))
    if node.op in (*LOOP_NODES, Node.OPTIMUM, Node.EVALUATE):
        script = node.args[1]
        if node.op == Node.EVALUATE and script.op != Node.CHAIN:
            return names_in(node.args[0]) & {"x", "t", "u", r"\theta"}
        return names_in(script.args[0] if script.op == Node.CHAIN else script)
    return set()


def _parameters(law: Syntax) -> tuple[Syntax, ...]:
    """The arguments of a distribution, or its subscript, as in χ²_k."""
    subscripts = tuple(node.args[1] for node in law.walk() if node.op == Node.SUB)
    return law.args[1:] if law.op == Node.CALL else subscripts
