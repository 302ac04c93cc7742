"""Reads an expression from tokens, by the conventions of written mathematics."""

import re
from collections.abc import Callable
from dataclasses import replace

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.work import account
from proofdeck.algebra.syntax import operators, vocabulary
from proofdeck.algebra.syntax.cursor import END, IsFunction, Reader, unexpected
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, stem

_SIGNS = {"+": Node.ADD, "-": Node.NEG, r"\pm": Node.PM, r"\mp": Node.MP}

_PRODUCTS = {
    r"\cdot": Node.DOT,
    r"\times": Node.CROSS,
    "*": Node.DOT,
    r"\odot": Node.HADAMARD,
    r"\circ": Node.HADAMARD,
    r"\otimes": Node.KRONECKER,
    r"\bmod": Node.MOD,
    r"\mod": Node.MOD,
    r"\cap": Node.AND,
}

_UNIONS = {r"\cup": Node.OR, r"\setminus": Node.WITHOUT}

_ENCLOSURES = {
    "||": Node.ABS,
    "‖‖": Node.NORM,
    "⌊⌋": Node.FLOOR,
    "⌈⌉": Node.CEILING,
    "<>": Node.INNER,
}

_JOINTS = (
    (Tok.CONNECTIVE, ("or",), Node.OR),
    (Tok.CONNECTIVE, ("and",), Node.AND),
    (Tok.OP, (",", ";"), Node.LIST),
)
_MARKS = {"*", "+", "-", r"\dagger", r"\top", r"\circ", r"\complement", r"\perp"}
_FACTORIAL_POWERS = {r"\underline": "falling", r"\overline": "rising"}
_ENTRY_INDICES = ("i", "j", "k", "n", "d", "ij", "ii")
_BARS = ("|", r"\|", "||")
_STARTERS = (*_BARS, *operators.COMMANDS, r"\infty", r"\dots", r"\emptyset", r"\neg")
_ATOMS = {
    Tok.NUMBER,
    Tok.NAME,
    Tok.WORD,
    Tok.TEXT,
    Tok.GROUP,
    Tok.FRAC,
    Tok.BINOM,
    Tok.SQRT,
    Tok.TABLE,
    Tok.ACCENT,
}


def parse(tokens: Tokens, is_function: IsFunction) -> Syntax:
    """A card reads a side many times. Its tree is kept with the answers on which it rests."""
    key = (parse, tokens, *(token.at for token in tokens))
    readings: list[tuple[dict[tuple[str, str], bool], Syntax]] = account().known.setdefault(key, [])
    for answers, tree in readings:
        if all(is_function(*symbol) == answer for symbol, answer in answers.items()):
            return tree
    asked: dict[tuple[str, str], bool] = {}
    tree = Parser(tokens, lambda *symbol: asked.setdefault(symbol, is_function(*symbol))).whole()
    readings.append((asked, tree))
    return tree


class Parser(Reader):
    def __init__(self, tokens: Tokens, is_function: IsFunction, depth: int = 0) -> None:
        super().__init__(
            tuple(t for t in tokens if t.kind not in (Tok.GAP, Tok.ROW, Tok.CELL)), depth
        )
        self.is_function = is_function
        self.open_bars: list[str] = []

    def inner(self, tokens: Tokens, at: int = 0) -> Syntax:
        if not tokens:
            raise Unreadable("something is missing here", at or self.peek().at, "complete it")
        return Parser(tokens, self.is_function, self.depth).whole()

    def whole(self) -> Syntax:
        """A list of conditions, one condition, or an expression."""
        if not self.tokens:
            raise Unreadable("a side of the relation is missing", hint="write both sides")
        at = self.peek().at
        present = {token.text for token in self.tokens}
        for kind, texts, op in _JOINTS:
            if not present.isdisjoint(texts) and (pieces := split(self.tokens, kind, *texts))[1:]:
                return Syntax(op, tuple(self.inner(piece) for piece in pieces), at=at)
        if relations := [token.text for token in self.tokens if token.kind == Tok.RELATION]:
            sides = tuple(self.inner(side) for side in split(self.tokens, Tok.RELATION))
            return Syntax(Node.CHAIN, sides, " ".join(relations), at)
        node = self.expression()
        if self.peek() is not END:
            raise unexpected(self.peek())
        return node

    def expression(self) -> Syntax:
        node = self.sum()
        while self.peek().is_op(*_UNIONS):
            token = self.take()
            self.lengthen()
            node = Syntax(_UNIONS[token.text], (node, self.sum()), at=token.at)
        return node

    def sum(self) -> Syntax:
        terms = [self.term()]
        while self.peek().is_op(*_SIGNS):
            terms.append(self.term())
        if self.evaluates():
            bar = self.take()
            if limits := self.limits(one_will_do=True):
                if len(terms) > 1:
                    message = "it is unclear how much the bar applies to"
                    raise Unreadable(message, bar.at, r"write \left[ … \right]_a^b")
                terms = [Syntax(Node.EVALUATE, (terms[0], *limits), at=bar.at)]
            while self.peek().is_op(*_SIGNS):
                terms.append(self.term())
        return terms[0] if len(terms) == 1 else Syntax(Node.ADD, tuple(terms), at=terms[0].at)

    def term(self, stops: Callable[[], bool] = lambda: False) -> Syntax:
        """A product or quotient, with its sign."""
        if self.peek().is_op(*_SIGNS):
            sign = self.take()
            with self.nested():
                operand = self.term(stops)
            return (
                operand if sign.text == "+" else Syntax(_SIGNS[sign.text], (operand,), at=sign.at)
            )
        node = self.run(stops)
        while self.peek().is_op("/", *_PRODUCTS) and not stops():
            token = self.take()
            self.lengthen()
            if token.text == "/":
                node = self.quotient(node, token)
            else:
                operand = self.term(stops) if self.peek().is_op(*_SIGNS) else self.run(stops)
                node = Syntax(
                    _PRODUCTS[token.text], (node, operand), "*" * (token.text == "*"), token.at
                )
        return node

    def quotient(self, numerator: Syntax, slash: Token) -> Syntax:
        """`a/2b` is a/(2b), but `1/N \\sum` multiplies the sum, and `1/2 x` could be either."""
        if self.peek().is_op("-"):
            self.take()
            numerator = Syntax(Node.NEG, (numerator,), at=numerator.at)
        below = self.run(lambda: operators.starts_operator(self) or self.peek().spaced)
        if below.op == Node.MUL and (
            numerator.op == below.args[0].op == Node.NUMBER
            or any(factor.op == Node.BRACKET for factor in below.args)
        ):
            raise Unreadable("it is unclear how much `/` divides by", slash.at, r"use \frac")
        node = Syntax(Node.DIV, (numerator, below), at=slash.at)
        return Syntax(Node.MUL, (node, self.run()), at=node.at) if self.starts_factor() else node

    def run(self, stops: Callable[[], bool] = lambda: False) -> Syntax:
        """Factors side by side."""
        factors = [self.factor()]
        while self.starts_factor() and not stops():
            factor = self.factor()
            if factors[-1].op == Node.NUMBER and _is_numeric_fraction(factor):
                message = "this could be a mixed number or a product"
                raise Unreadable(message, factor.at, r"write `+` or `\cdot` before the fraction")
            factors.append(factor)
        return (
            factors[0] if len(factors) == 1 else Syntax(Node.MUL, tuple(factors), at=factors[0].at)
        )

    def starts_factor(self) -> bool:
        token = self.peek()
        if token.is_op(*_BARS) and self.open_bars:
            closes = token.text == self.open_bars[-1] or token.text == "||"
            return not closes and not self.evaluates()
        return token.kind in _ATOMS or (token.is_op(*_STARTERS) and not self.evaluates())

    def evaluates(self) -> bool:
        """Whether the next token is the bar of `x^2 \\big|_0^1`."""
        return self.peek().is_op("|") and self.peek(1).text == "_" and not self.open_bars

    def factor(self) -> Syntax:
        with self.nested():
            if selection := self.selection():
                return selection
            if operators.starts_operator(self):
                return operators.read(self)
            return self.postfix(self.atom())

    def selection(self) -> Syntax | None:
        """{}^nC_k and {}_nP_k: combinations and permutations."""
        count, letter, chosen = map(self.peek, range(3))
        if count.kind != Tok.SCRIPT or letter.text not in ("C", "P") or chosen.text != "_":
            return None
        self.position += 3
        args = tuple(self.inner(script.parts[0], script.at) for script in (count, chosen))
        return (
            Syntax(Node.BINOM, args)
            if letter.text == "C"
            else Syntax(Node.FUNCTION, args, "falling")
        )

    def named(self) -> Syntax:
        """A function's name with its subscripts and arguments, but no power."""
        head = self.atom()
        while self.peek().text == "_":
            head = self.scripted(head, self.take())
        is_applied = self.peek().kind == Tok.GROUP and self.is_called(head, self.peek())
        return self.call(head, self.take()) if is_applied else head

    def atom(self) -> Syntax:
        token = self.take()
        at = token.at
        match token.kind:
            case Tok.NUMBER:
                return Syntax(Node.NUMBER, text=token.text, at=at)
            case Tok.NAME | Tok.WORD | Tok.TEXT:
                return Syntax(Node.NAME, text=token.text, at=at)
            case Tok.FRAC | Tok.BINOM:
                parts = tuple(self.inner(part, at) for part in token.parts)
                return Syntax(Node.DIV if token.kind == Tok.FRAC else Node.BINOM, parts, "frac", at)
            case Tok.SQRT:
                return Syntax(
                    Node.ROOT,
                    tuple(self.inner(p, at) for p in token.parts[: 1 + bool(token.parts[1])]),
                    at=at,
                )
            case Tok.ACCENT if token.text == r"\bar":
                name = spell((token,))
                return Syntax(Node.BAR, (self.inner(token.parts[0], at),), name, at)
            case Tok.ACCENT:
                return Syntax(Node.NAME, text=spell((token,)), at=at)
            case Tok.TABLE:
                return self.table(token)
            case Tok.GROUP:
                return self.group(token)
        if token.is_op(r"\infty", r"\dots", r"\emptyset"):
            return Syntax(Node(token.text[1:]), at=at)
        if token.is_op(r"\neg"):
            return Syntax(Node.NOT, (self.factor(),), at=at)
        if token.is_op(*_BARS):
            return self.between_bars(token)
        raise unexpected(token)

    def between_bars(self, bar: Token) -> Syntax:
        if bar.text == "||" and sum(token.is_op("||") for token in self.tokens) % 2:
            return self.between_bars(self.halve(self.position - 1))
        before = self.position
        self.open_bars.append(bar.text)
        inside = self.expression()
        self.open_bars.pop()
        if bar.text == "|" and self.peek().is_op("||"):
            self.halve(self.position)
        elif self.peek().is_op(bar.text):
            self.take()
        elif bar.text == "||":  # as in ||a| - |b||
            return self.between_bars(self.halve(before - 1))
        else:
            raise Unreadable("this bar is never closed", bar.at, r"use \lvert and \rvert")
        return Syntax(Node.ABS if bar.text == "|" else Node.NORM, (inside,), at=bar.at)

    def halve(self, position: int) -> Token:
        """Makes two bars of a double one, and takes the first."""
        bar = replace(self.tokens[position], text="|")
        self.tokens = (*self.tokens[:position], bar, bar, *self.tokens[position + 1 :])
        self.position = position + 1
        self.lengthen()
        return bar

    def group(self, token: Token) -> Syntax:
        inside, at = token.parts[0], token.at
        if token.text == "{." and len(inside) == 1 and inside[0].kind == Tok.TABLE:
            return self.cases(inside[0].parts[0], at)
        if token.text == "{.":
            return self.cases(inside, at)
        node = self.inner(inside, at)
        if token.text == "<>" and node.op != Node.LIST and self.peek().text != "_":
            return Syntax(Node.NAME, text=rf"\langle {spell(inside)} \rangle", at=at)  # an average
        if token.text in _ENCLOSURES:
            return Syntax(_ENCLOSURES[token.text], (node,), at=at)
        is_entry = self.peek().text == "_" and spell(self.peek().parts[0]) in _ENTRY_INDICES
        can_evaluate = token.text == ".|" or (token.text in ("[]", "()") and not is_entry)
        if can_evaluate and (limits := self.limits(token.text == ".|")):
            return Syntax(Node.EVALUATE, (node, *limits), at=at)
        return Syntax(Node.BRACKET, (node,), token.text, at)

    def limits(self, one_will_do: bool) -> tuple[Syntax, Syntax] | None:
        before = self.position
        lower, upper = self.scripts()
        if lower and (upper or one_will_do):
            return self.inner(lower), self.inner(upper) if upper else NOTHING
        self.position = before
        return None

    def table(self, token: Token) -> Syntax:
        if token.text in vocabulary.CASES:
            return self.cases(token.parts[0], token.at)
        cells = [split(row, Tok.CELL) for row in split(token.parts[0], Tok.ROW) if row]
        if token.text == "vmatrix" and operators.is_curl(cells):
            return operators.curl_by_cofactors(self, cells)
        rows = tuple(
            Syntax(Node.LIST, tuple(self.inner(cell, token.at) for cell in split(row, Tok.CELL)))
            for row in split(token.parts[0], Tok.ROW)
            if row
        )
        matrix = Syntax(Node.MATRIX, rows, at=token.at)
        enclosure = {"vmatrix": Node.ABS, "Vmatrix": Node.NORM}.get(token.text)
        return Syntax(enclosure, (matrix,), at=token.at) if enclosure else matrix

    def cases(self, tokens: Tokens, at: int) -> Syntax:
        """Values and their conditions, in turn."""
        args: list[Syntax] = []
        for row in filter(None, split(tokens, Tok.ROW)):
            cells = [cell for cell in split(row, Tok.CELL) if cell]
            if len(cells) == 1:
                cells = split(cells[0], Tok.CONNECTIVE, "if")
            if len(cells) < 2:
                raise Unreadable("this case has no condition", row[0].at, "put `&` before it")
            value = _without_punctuation(cells[0])
            condition = _without_punctuation(
                tuple(
                    t
                    for cell in cells[1:]
                    for t in cell
                    if (t.kind, t.text) != (Tok.CONNECTIVE, "if")
                )
            )
            otherwise = spell(condition).lower().strip(" .,") in ("otherwise", "else", "elsewhere")
            args += [self.inner(value, at), NOTHING if otherwise else self.inner(condition, at)]
        return Syntax(Node.CASES, tuple(args), at=at)

    def postfix(self, node: Syntax) -> Syntax:
        while True:
            token = self.peek()
            if (
                token.text == "^"
                and self.peek(1).text == "_"
                and (label(node) or node.op == Node.NORM)
            ):
                self.swap()  # x^2_i is x_i^2
                continue
            if token.kind == Tok.SCRIPT:
                node = self.scripted(node, self.take())
            elif token.is_op("'"):
                node = Syntax(Node.PRIME, (node,), at=self.take().at)
            elif token.is_op("!"):
                self.take()
                double = self.peek().is_op("!") and bool(self.take())
                node = Syntax(
                    Node.FUNCTION, (node,), "factorial2" if double else "factorial", token.at
                )
            elif token.is_op(r"\%"):
                node = Syntax(Node.DIV, (node, Syntax(Node.NUMBER, text="100")), at=self.take().at)
            elif token.kind == Tok.GROUP and self.is_called(node, token):
                node = self.call(node, self.take())
            else:
                return node
            self.lengthen()

    def scripted(self, node: Syntax, script: Token) -> Syntax:
        inside, text = script.parts[0], spell(script.parts[0])
        if not inside:
            return node
        if script.text == "_":
            try:
                index = self.inner(inside)
            except Unreadable:
                index = NOTHING  # a mere label
            return Syntax(Node.SUB, (node, index), text, node.at)
        if inside[0].kind == Tok.ACCENT and inside[0].text in _FACTORIAL_POWERS:
            count = self.inner(inside[0].parts[0], script.at)
            return Syntax(
                Node.FUNCTION, (node, count), _FACTORIAL_POWERS[inside[0].text], script.at
            )
        if all(token.is_op(r"\prime") for token in inside):
            for _ in inside:
                self.lengthen()
                node = Syntax(Node.PRIME, (node,), at=script.at)
            return node
        if text in (r"-\top", "-T"):
            minus_one = Syntax(Node.NEG, (Syntax(Node.NUMBER, text="1"),))
            inverse = Syntax(Node.POW, (node, minus_one), at=script.at)
            return Syntax(Node.MARK, (inverse,), r"\top", script.at)
        is_word = len(inside) == 1 and inside[0].kind in (Tok.WORD, Tok.TEXT)
        if text in _MARKS or is_word:
            return Syntax(Node.MARK, (node,), text, script.at)
        exponent = self.inner(inside)
        if label(node) and exponent.op == Node.BRACKET and exponent.text in ("()", "[]"):
            return Syntax(Node.UPPER, (node, exponent.args[0]), text, node.at)
        return Syntax(Node.POW, (node, exponent), at=script.at)

    def is_called(self, node: Syntax, group: Token) -> bool:
        head = node
        while head.op in (Node.PRIME, Node.UPPER, Node.POW):
            head = head.args[0]
        is_transformed = group.text != "()" or any(
            t.text in ("t", "s") for t in walk(group.parts[0])
        )
        if (
            label(head) in vocabulary.TRANSFORMS
            and group.text in ("{}", "[]", "()")
            and is_transformed
        ):
            return True
        if label(head).startswith(r"\mathcal") and group.text == "{}":
            return True
        if not label(head) or not self.is_function(label(head), stem(head)):
            return False
        is_statistic = stem(head) in vocabulary.STATISTICS or bool(
            re.match("[a-zA-Z]{2}", stem(head))
        )
        is_field = group.parts[0][:1] == (Token(Tok.OP, r"\nabla"),)
        if (is_field and not is_statistic) or (node.op == Node.POW and label(node.args[1]) == "T"):
            return False
        return group.text in ("()", "[]") or (group.text == "{}" and is_statistic)

    def call(self, head: Syntax, group: Token) -> Syntax:
        """The head, the arguments, and what they are conditioned on."""
        inside = group.parts[0]
        bars = [n for n, t in enumerate(inside) if t.is_op(r"\mid") or t.text == r"\parallel"]
        for bar in ("|", r"\|", "||"):
            places = [n for n, token in enumerate(inside) if token.is_op(bar)]
            if not bars and len(places) % 2:
                bars = [n for n in places[::2] if n][:1]
        if not bars:
            return Syntax(
                Node.CALL, (head, self.inner(inside, group.at), NOTHING), group.text, head.at
            )
        before, after = inside[: bars[0]], inside[bars[0] + 1 :]
        args = (head, self.inner(before, group.at), self.inner(after, group.at))
        return Syntax(Node.CALL, args, at=head.at)


def _without_punctuation(tokens: Tokens) -> Tokens:
    while tokens and (tokens[-1].is_op(",", ".", ";") or tokens[-1].kind == Tok.GAP):
        tokens = tokens[:-1]
    return tokens


def _is_numeric_fraction(node: Syntax) -> bool:
    return (
        node.text == "frac" and node.op == Node.DIV and all(a.op == Node.NUMBER for a in node.args)
    )
