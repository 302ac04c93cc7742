"""Tells names from expressions, and finds the letters that an expression depends on."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import groupby, pairwise

from proofdeck.algebra.cards.writing import rewritten, tex_of
from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.context.context import CONSTANTS, SPECIAL_FUNCTIONS, Context
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import LOOP_NODES, NOTHING, Node, Syntax, label, names_in, stem

UNKNOWN_FUNCTION = "()"  # ends the name of one, among an expression's letters
_ABBREVIATIONS = frozenset(
    """TP FP TN FN TPR FPR TNR FNR PPV NPV MSE RMSE MAE SSE SSR SST RSS TSS ESS AIC BIC AUC
    IQR SNR""".split()
)
_SQUARED_NAMES = ("S", "s", "R", r"\sigma", r"\chi", r"\tau", r"\hat{\sigma}")
_KNOWN_HEADS = {*vocabulary.STATISTICS, *SPECIAL_FUNCTIONS, r"\Phi", r"\mathcal{L}"}
_SYMBOLS = (Tok.NAME, Tok.WORD, Tok.TEXT)


def with_names_joined(formulas: Sequence[Tokens], declared: Container[str]) -> list[Tokens]:
    """Makes one symbol of `TP` or `MSE`, where the card uses it as one."""
    starts = [side for tokens in formulas for side in _subjects(tokens)]
    rows = [row for f in formulas for row in (f, *(p for t in walk(f) for p in t.parts))]
    runs = {spell(run) for row in rows for is_letters, run in _runs(row) if is_letters}
    subjects = set(map(spell, starts))
    valued = {
        spell(side)
        for f in formulas
        for side in _subjects(f)
        if is_number(split(f, Tok.RELATION)[-1])
    }
    words = (runs & _ABBREVIATIONS) | (subjects & {"df"})
    others = "".join(runs - subjects - words)
    words |= {
        w
        for w in subjects
        if re.fullmatch("[A-Z]{2,5}", w) and set(w).isdisjoint(others) and (w[2:] or w in valued)
    }
    words = {word for word in words if not any(letter in declared for letter in word)}
    if not words:
        return list(formulas)

    def join(row: Tokens) -> Tokens:
        joined: list[Token] = []
        for is_letters, run in _runs(row):
            is_word = is_letters and spell(run) in words
            joined += [Token(Tok.WORD, spell(run), at=run[0].at)] if is_word else run
        return tuple(joined)

    return [rewritten(tokens, join) for tokens in formulas]


def _subjects(tokens: Tokens) -> list[Tokens]:
    """The left side of each `=` or `\\in`."""
    sides, start = [], 0
    for place, token in enumerate(tokens):
        if token.kind == Tok.RELATION and token.text in ("=", r"\in"):
            sides.append(tokens[start:place])
        if token.kind in (Tok.GAP, Tok.ROW, Tok.CONNECTIVE) or token.is_op(",", ";"):
            start = place + 1
    return [tuple(t for t in side if t.kind != Tok.CELL) for side in sides]


def _runs(row: Tokens) -> list[tuple[bool, Tokens]]:
    def is_letter(token: Token) -> bool:
        return token.kind == Tok.NAME and len(token.text) == 1

    return [(is_letters, tuple(run)) for is_letters, run in groupby(row, is_letter)]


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


def symbols_in(tokens: Tokens) -> frozenset[str]:
    """Each symbol, with its subscript if that is a label, as in x_0, and without one, as in x_i."""
    found = set()
    for row in (tokens, *(part for token in walk(tokens) for part in token.parts)):
        for token, after in pairwise((*row, Token(Tok.END))):
            if token.kind in _SYMBOLS and not _is_operator(token):
                name = re.sub(r"^\\d?dot\{(.*)\}$", r"\1", token.text)
                script = spell(after.parts[0]) if after.text == "_" else ""
                found.add(name if set(script) <= COUNTERS else f"{name}_{script}")
    return frozenset(found)


def symbols_among(chains: Iterable[Chain]) -> frozenset[str]:
    return frozenset[str]().union(*(symbols_in(side) for chain in chains for side in chain.sides))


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
    return [item for item in split(tokens, Tok.OP, ",", ";") if item]


def letters_of(context: Context, node: Syntax, seen: frozenset[str] = frozenset()) -> set[str]:
    """What its value depends on, once definitions are put in."""

    def of(*nodes: Syntax) -> set[str]:
        return set[str]().union(*(letters_of(context, one, seen) for one in nodes))

    def through(name: str, body: Syntax) -> set[str]:
        return {name} if name in seen else letters_of(context, body, seen | {name})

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
