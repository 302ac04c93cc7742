"""Brings the many notations of a definition down to a few operations on symbols.

A symbol is a NAME node. Its arguments are what could index it: a NAME for each subscript, and a
CALL for each letter in brackets, so that p_i, p^{(i)}, p(x_i) and p(x) can all be members of `p`.
A loop's arguments are its body, its index and its size; the last two may be NOTHING.
"""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, replace

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.definitions.spelling import bare, symbol_name
from proofdeck.algebra.syntax.ellipsis import without_dots
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS, STATISTICS

LOOPS = (Node.SUM, Node.PROD, Node.OPTIMUM)
MEAN = "mean"  # the text of a SUM that is divided by its length, as an expectation is
GRADIENT = r"\nabla"
ZERO, ONE, TWO = (Syntax(Node.NUMBER, text=digit) for digit in "012")
MINUS_ONE = Syntax(Node.NEG, (ONE,))
PI = Syntax(Node.FUNCTION, text="pi")

_AS_THEY_ARE = (Node.ADD, Node.NEG, Node.MUL, Node.DOT, Node.BINOM, Node.FLOOR, Node.AND, Node.OR)
_OF_LETTERS = {r"\Gamma": "gamma", r"\Phi": "normal cdf", r"\sigma": "sigmoid"}
_OF_SETS = {Node.AND: "intersection", Node.OR: "union"}  # their sizes
_NORMAL = r"\mathcal{N}"
_INDICATORS = ("1", "I")
_ALWAYS_CALLED = {*_OF_LETTERS, *_INDICATORS, "B", "beta", "f", "h", r"\phi", "C"}
_MAY_BE_CALLED = re.compile(r"[pPqQgFHJLydsKDm]|\\(?:hat.*|ell|pi|mu)|[a-z]{2,}")
_TYPED_BARE = frozenset({"softmax", "sigmoid", "relu", "softplus", "sign", "erf", "log", "exp"})
_LONGEST_WORD = 24


def function(name: str, *arguments: Syntax) -> Syntax:
    return Syntax(Node.FUNCTION, arguments, name)


def negated(node: Syntax) -> Syntax:
    return node.args[0] if node.op == Node.NEG else Syntax(Node.NEG, (node,))


def mean(body: Syntax) -> Syntax:
    return Syntax(Node.SUM, (body, NOTHING, NOTHING), MEAN)


@dataclass(frozen=True)
class Notation:
    """One way to read a formula."""

    names: Set[str]  # of roles, so that `TP` is no product and `\pi` may be no constant
    ignores_base: bool = False
    knows_sigmoid: bool = True  # or else σ(z) is just a prediction
    variables: Mapping[str, str] = field(default_factory=dict)  # new letters for those of p(x, y)

    def read(self, tokens: Tokens) -> Syntax:
        tokens = self._joined(tokens)
        called = _called(tokens) - {name for name in self.names if name[1:] and name.isalpha()}
        tree = parse(
            tokens,
            lambda _, stem: (
                stem not in FUNCTIONS
                and (stem in (*STATISTICS, _NORMAL) or symbol_name(stem) in called)
            ),
        )
        logs = [n for n in tree.walk() if n.op == Node.FUNCTION and n.text == "log"]
        bases = [n.args[1] for n in tree.walk() if _is_log_with_base(n)]
        is_one_base = len(logs) == 2 * len(bases) and len(set(bases)) == 1
        is_one_base &= all(
            label(b.args[0]) in ("b", "e") or b.args[0].text in ("2", "10") for b in bases
        )
        return replace(self, ignores_base=self.ignores_base and is_one_base).plain(tree)

    def _joined(self, tokens: Tokens) -> Tokens:
        """Makes words of the letters that spell a known one."""
        result: list[Token] = []
        while tokens:
            run = ""
            length = 1
            for count, token in enumerate(tokens[:_LONGEST_WORD], 1):
                if token.kind != Tok.NAME or len(token.text) > 1:
                    break
                run += token.text
                if count > 1 and symbol_name(run) in self.names | _TYPED_BARE:
                    length = count
            first = replace(tokens[0], parts=tuple(map(self._joined, tokens[0].parts)))
            result.append(replace(first, kind=Tok.WORD, text=run[:length]) if length > 1 else first)
            tokens = tokens[length:]
        return tuple(result)

    def plain(self, node: Syntax) -> Syntax:
        node = without_dots(node)
        args = node.args
        match node.op:
            case Node.NUMBER | Node.NOTHING:
                return node
            case Node.BRACKET if args[0].op == Node.CHAIN:
                return self._indicator(args[0])
            case Node.BRACKET:
                return self.plain(args[0])
            case Node.DIV if self.ignores_base and _is_log_with_base(node):
                return self.plain(args[0])
            case Node.DIV:
                return Syntax(Node.DIV, self._each(args))
            case Node.CROSS | Node.HADAMARD:
                return Syntax(Node.MUL, self._each(args))
            case Node.INNER if len(args[0].items()) == 2:
                return Syntax(Node.DOT, self._each(args[0].items()))
            case Node.ROOT:
                degree = self.plain(args[1]) if args[1:] else TWO
                return Syntax(Node.POW, (self.plain(args[0]), Syntax(Node.DIV, (ONE, degree))))
            case Node.ABS if args[0].op in _OF_SETS:
                return Syntax(Node.NAME, text=_OF_SETS[args[0].op])
            case Node.ABS:
                return function("abs", self.plain(args[0]))
            case Node.NORM:
                return Syntax(Node.NORM, (self.plain(args[0]), TWO))
            case Node.FUNCTION | Node.CHAIN | Node.CASES:
                return Syntax(node.op, self._each(args), node.text)
            case Node.SUM | Node.PROD | Node.OPTIMUM | Node.INTEGRAL:
                return self._loop(node)
            case Node.POW | Node.MARK | Node.SUB:
                return self._scripted(node)
            case Node.CALL:
                return self._call(node)
            case Node.DERIVATIVE if args[2] == ONE:
                variable = f"_{bare(label(args[1]))}" * (args[1] != NOTHING)
                return Syntax(Node.NAME, text=f"{GRADIENT}{variable}({_spelled(args[0])})")
            case Node.NAME if node.text == r"\pi" and node.text not in self.names:
                return PI
        if node.op in _AS_THEY_ARE:
            return Syntax(node.op, self._each(args))
        return self._symbol(node)

    def _each(self, nodes: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
        return tuple(map(self.plain, nodes))

    def _indicator(self, condition: Syntax) -> Syntax:
        return Syntax(Node.CASES, (ONE, self.plain(condition), ZERO, NOTHING))

    def _scripted(self, node: Syntax) -> Syntax:
        base, script = node.args[0], node.text or label(node.args[-1])
        if node.op != Node.SUB and script in (r"\top", "T"):
            return Syntax(Node.MARK, (self.plain(base),))
        if node.op == Node.POW and label(base) == "e":
            return function("exp", self.plain(node.args[1]))
        if node.op == Node.POW and script == "i":
            return self._symbol(replace(node, op=Node.UPPER))
        if node.op == Node.POW:
            return Syntax(Node.POW, self._each(node.args))
        if script == "+" and base.op == Node.BRACKET:
            return function("max", ZERO, self.plain(base))
        if node.op == Node.SUB and base.op == Node.POW:  # ‖x‖²₂
            lowered = replace(node, args=(base.args[0], node.args[1]))
            return self.plain(replace(base, args=(lowered, base.args[1])))
        if node.op == Node.SUB and base.op == Node.NORM:
            inside = self.plain(base.args[0])
            if script == r"\infty":
                return Syntax(Node.OPTIMUM, (function("abs", inside), NOTHING, NOTHING), "max")
            if script == "F":
                return function("frobenius", inside)
            return Syntax(Node.NORM, (inside, self.plain(node.args[1])))
        if node.op == Node.SUB and bare(label(base)) == "1" and node.args[1].op == Node.CHAIN:
            return self._indicator(node.args[1])
        return self._symbol(node)

    def _call(self, node: Syntax) -> Syntax:
        head, arguments = node.args[0], node.arguments()
        if head.op == Node.POW and head.args[1] == TWO:  # E²[X]
            call = replace(node, args=(head.args[0], *node.args[1:]))
            return Syntax(Node.POW, (self.plain(call), self.plain(head.args[1])))
        name, is_simple = symbol_name(label(head)), node.args[2] == NOTHING
        statistic = STATISTICS.get(label(head), "P")
        if statistic != "P" and is_simple:
            return _statistic(statistic, self._each(arguments))
        if label(head) == _NORMAL and len(arguments) == 3:
            return _normal_density(*self._each(arguments))
        if name == "area" and arguments[0].op in _OF_SETS:
            return Syntax(Node.NAME, text=_OF_SETS[arguments[0].op])
        if name in _INDICATORS and arguments[0].op == Node.CHAIN:
            return self._indicator(arguments[0])
        if name in _OF_LETTERS and is_simple and (self.knows_sigmoid or name != r"\sigma"):
            return function(_OF_LETTERS[name], *self._each(arguments))
        if name in ("B", "beta") and len(arguments) == 2:
            a, b = self._each(arguments)
            above = Syntax(Node.MUL, (function("gamma", a), function("gamma", b)))
            return Syntax(Node.DIV, (above, function("gamma", Syntax(Node.ADD, (a, b)))))
        if name == "C" and len(arguments) == 2:
            return Syntax(Node.BINOM, self._each(arguments))
        return self._symbol(node)

    def _symbol(self, node: Syntax) -> Syntax:
        if node.op in (Node.NAME, Node.BAR):
            name = symbol_name(node.text)
            return Syntax(Node.NAME, text=self.variables.get(name, name))
        if node.op not in (Node.SUB, Node.UPPER, Node.PRIME, Node.MARK, Node.CALL):
            raise Unreadable("the comparison cannot read this", node.at)
        base = self._symbol(node.args[0])
        if node.op in (Node.PRIME, Node.MARK):
            return replace(base, text=base.text + (f"^{node.text}" if node.text else "'"))
        if node.op == Node.CALL:
            sides = [sorted(map(self._argument, side.items()), key=_text) for side in node.args[1:]]
            text = "|".join(filter(None, (",".join(map(_text, side)) for side in sides)))
            ordered = sorted((each for side in sides for each in side), key=_text)
            marks = (mark for each in ordered for mark in each.args)
            return Syntax(Node.NAME, (*base.args, *marks), f"{base.text}({text})")
        marks = (Syntax(Node.NAME, text=self.variables.get(t, t)) for t in _subscripts(node))
        if node.op == Node.UPPER:
            return replace(base, args=(*marks, *base.args))
        return replace(base, args=(*base.args, *marks))

    def _argument(self, node: Syntax) -> Syntax:
        """Its spelling, with all that could index it."""
        if node.op == Node.CHAIN and node.text == "=" and node.args[1].op != Node.NUMBER:
            node = node.args[1]  # P(X = x) is P(x)
        if node.op in (Node.NOTHING, Node.DOTS):
            return NOTHING
        return as_one_symbol(self.plain(node))

    def _loop(self, node: Syntax) -> Syntax:
        body = self.plain(node.args[0])
        if node.op == Node.INTEGRAL:  # over everything, it obeys the same algebra as a sum
            ends = (Syntax(Node.NEG, (Syntax(Node.INFTY),)), Syntax(Node.INFTY))
            if node.args[2:] not in (ends, (NOTHING, NOTHING)):
                raise Unreadable("the comparison reads only integrals over everything", node.at)
            return Syntax(Node.SUM, (body, self._symbol(node.args[1]), NOTHING))
        lower, size = node.args[1].items(), node.args[2]
        for item in reversed(lower):
            index, size = _range(item, size)
            if index != NOTHING:
                index = self._symbol(index)
                index = index.args[-1] if index.args else index
            body = Syntax(node.op, (body, index, self.plain(size)), node.text)
        return body


def as_one_symbol(form: Syntax) -> Syntax:
    """A symbol that is named by the form's spelling, and has the indices of all its parts."""
    marks: list[Syntax] = []
    for symbol in symbols_in(form):
        marks += [*symbol.args, Syntax(Node.CALL, text=symbol.text)]
    return Syntax(Node.NAME, tuple(dict.fromkeys(marks)), _spelled(form, with_indices=False))


def symbols_in(form: Syntax) -> Iterator[Syntax]:
    if form.op == Node.NAME:
        yield form
    else:
        for arg in form.args[:1] if form.op in LOOPS else form.args:
            yield from symbols_in(arg)


def _text(node: Syntax) -> str:
    return node.text


def _spelled(node: Syntax, with_indices: bool = True) -> str:
    if not node.args or (node.op == Node.NAME and not with_indices):
        return node.text
    parts = " ".join(_spelled(arg, with_indices) for arg in node.args)
    return f"{node.op.value}{node.text}[{parts}]"


def _subscripts(node: Syntax) -> list[str]:
    """`ij` and `i, j` are two, and `pred` or `t - 1` is one."""
    script = node.args[1]
    items = script.args if script.op == Node.MUL and len(script.args) == 2 else script.items()
    if all(label(item) or item.op == Node.NUMBER for item in items):
        return [symbol_name(label(item) or item.text) for item in items]
    return [symbol_name(node.text)]


def _range(lower: Syntax, upper: Syntax) -> tuple[Syntax, Syntax]:
    """The index and the size of a loop over all members."""
    if lower.op != Node.CHAIN:
        return (NOTHING if lower == ONE else lower), upper
    if lower.text == r"\in":
        return lower.args[0], NOTHING
    if lower.text == r"\le \le" and lower.args[0] == ONE:
        return lower.args[1], lower.args[2]
    index, start = lower.args[:2]
    if upper.op == Node.INFTY:
        upper = Syntax(Node.NAME, text=r"\infty")
    if lower.text == "=" and upper.op == Node.ADD and (start, *upper.args[1:]) == (ZERO, MINUS_ONE):
        return index, upper.args[0]
    if lower.text == "=" and start in (ZERO, ONE) and upper.op not in (Node.ADD, Node.NUMBER):
        return index, upper if start == ONE else Syntax(Node.ADD, (upper, ONE))
    raise Unreadable("the comparison reads only sums over all members", lower.at)


def _statistic(name: str, variables: tuple[Syntax, ...]) -> Syntax:
    """In terms of means, since what holds for every sample holds for every distribution."""
    centred = [Syntax(Node.ADD, (each, negated(mean(each)))) for each in variables]
    variances = [mean(Syntax(Node.POW, (each, TWO))) for each in centred]
    match name, len(variables):
        case "E", 1:
            return mean(variables[0])
        case "Var", 1:
            return variances[0]
        case "SD", 1:
            return Syntax(Node.POW, (variances[0], Syntax(Node.DIV, (ONE, TWO))))
        case "Cov", 2:
            return mean(Syntax(Node.MUL, tuple(centred)))
    raise Unreadable(f"the comparison cannot read this use of `{name}`")


def _normal_density(x: Syntax, centre: Syntax, variance: Syntax) -> Syntax:
    square = Syntax(Node.POW, (Syntax(Node.ADD, (x, negated(centre))), TWO))
    exponent = Syntax(Node.DIV, (negated(square), Syntax(Node.MUL, (TWO, variance))))
    area = Syntax(Node.POW, (Syntax(Node.MUL, (TWO, PI, variance)), Syntax(Node.DIV, (ONE, TWO))))
    return Syntax(Node.DIV, (function("exp", exponent), area))


def _is_log_with_base(node: Syntax) -> bool:
    """The parser makes a quotient of `\\log_2 x`, both of whose parts start at one place."""
    parts = {(arg.op, arg.text, arg.at) for arg in node.args}
    return node.op == Node.DIV and parts == {(Node.FUNCTION, "log", node.at)}


def _called(tokens: Tokens) -> set[str]:
    """The names that take arguments: p in p(x) log p(x), but not in p(1 − p)."""
    called, factors = set(), set()
    for row in (tokens, *(part for t in walk(tokens) if t.kind != Tok.SCRIPT for part in t.parts)):
        row = tuple(token for token in row if token.text != "_")
        for token, following in zip(row, (*row[1:], Token(Tok.END)), strict=False):
            if token.kind not in (Tok.NAME, Tok.WORD, Tok.TEXT):
                continue
            name = symbol_name(token.text)
            if following.kind == Tok.GROUP and following.text in ("()", "[]", "{}"):
                is_sum = any(inner.is_op("+", "-") for inner in following.parts[0])
                if name in _ALWAYS_CALLED or (_MAY_BE_CALLED.fullmatch(name) and not is_sum):
                    called.add(name)
                    continue
            factors.add(name)
    return called - (factors - {r"\sigma"})
