"""Reads the operators that come before their operand, and decides how far each one reaches."""

from dataclasses import replace

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library import functions
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.cursor import Reader
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in

LOOPS = (r"\sum", r"\prod", r"\bigcup", r"\bigcap")
COMMANDS = (*LOOPS, r"\int", r"\iint", r"\iiint", r"\nabla", r"\partial")
_INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_ONE = Token(Tok.NUMBER, "1")


def starts_operator(parser: Reader) -> bool:
    token = parser.peek()
    if token.text in (r"\mathbb{E}", "Var") and (
        parser.peek(1).kind == Tok.NAME or parser.peek(1).text in ("|", "||")
    ):
        return True
    if token.kind == Tok.WORD:
        if token.text in vocabulary.FUNCTIONS:
            return not parser.is_function(token.text, token.text)
        return token.text in vocabulary.OPTIMA or token.text == "lim"
    return token.is_op(*COMMANDS) or _is_derivative(token)


def read(parser: Reader) -> Syntax:
    token = parser.take()
    if token.kind == Tok.FRAC:
        return _derivative(parser, token)
    if token.text in LOOPS:
        return _sum(parser, token)
    if token.text in _INTEGRALS:
        return _integral(parser, token)
    if token.text in (r"\nabla", r"\partial"):
        return _gradient(parser, token)
    if token.text == "lim":
        return _limit(parser, token)
    if token.text in vocabulary.OPTIMA:
        return _optimum(parser, token)
    if token.text in vocabulary.STATISTICS:
        operand = parser.run(lambda: _ends_argument(parser))
        return Syntax(
            Node.CALL, (Syntax(Node.NAME, text=token.text), operand, NOTHING), at=token.at
        )
    return _function(parser, token)


def _optional(parser: Reader, tokens: Tokens) -> Syntax:
    return parser.inner(tokens) if tokens else NOTHING


def _function(parser: Reader, token: Token) -> Syntax:
    """`\\log 2\\pi` is log(2π), and `\\sin x \\cos x` is a product of two functions."""
    name, at = vocabulary.FUNCTIONS[token.text], token.at
    primes = 0
    while parser.peek().is_op("'") and parser.take():
        primes += 1
    base, power = parser.scripts()
    if spell(power) == "-1":
        if name not in functions.FUNCTIONS or not functions.FUNCTIONS[name].inverse:
            raise Unreadable(f"the inverse of `{token.text}` has no agreed meaning", at)
        name, power = functions.FUNCTIONS[name].inverse, ()
    following = parser.peek()
    bracketed = following.kind == Tok.GROUP and following.text in ("()", "[]", "{}")
    if bracketed and name == "log" and parser.peek(1).text == "^":
        bracketed = len(following.parts[0]) == 1  # \log (1-p)^n is the log of a power
    if bracketed:
        argument = parser.inner(parser.take().parts[0], at)
    elif parser.peek().is_op("-"):
        parser.take()
        argument = Syntax(Node.NEG, (parser.run(lambda: _ends_argument(parser)),), at=at)
    else:
        argument = parser.run(lambda: _ends_argument(parser))
        if parser.peek().is_op("/") and parser.peek(1).kind == Tok.NUMBER and name != "log":
            message = f"it is unclear whether `/` is inside `{token.text}`"
            raise Unreadable(message, parser.peek().at, "add brackets")
    node = Syntax(Node.FUNCTION, argument.items(), name, at)
    if primes:
        own = Syntax(Node.NAME, text="\0x")
        rate = Syntax(
            Node.DERIVATIVE,
            (Syntax(Node.FUNCTION, (own,), name, at), own, Syntax(Node.NUMBER, text=str(primes))),
        )
        node = Syntax(
            Node.EVALUATE, (rate, Syntax(Node.CHAIN, (own, argument), "="), NOTHING), at=at
        )
    if base and name == "log":
        node = Syntax(
            Node.DIV, (node, Syntax(Node.FUNCTION, (parser.inner(base),), name, at)), at=at
        )
    elif base:
        node = Syntax(Node.SUB, (node, parser.inner(base)), spell(base), at)
    if power:
        node = Syntax(Node.POW, (node, parser.inner(power)), at=at)
    return parser.postfix(node) if bracketed else node


def _ends_argument(parser: Reader) -> bool:
    token = parser.peek()
    is_exponential = token.text == "e" and parser.peek(1).text == "^"
    is_raised = token.kind == Tok.GROUP and parser.peek(1).text == "^"
    if token.kind == Tok.GROUP and not token.spaced:
        return not (is_raised and parser.tokens[parser.position - 1].text == "^")
    return starts_operator(parser) or token.spaced or is_exponential


def _sum(parser: Reader, token: Token) -> Syntax:
    """A sum or product ends at the next + or −, or at another that does not use its index."""
    lower, upper = parser.scripts()
    if any(inner.kind == Tok.ROW for inner in lower):
        lower = tuple(Token(Tok.OP, ",") if inner.kind == Tok.ROW else inner for inner in lower)
    index = next((inner for inner in lower if inner.kind == Tok.NAME), None)

    def starts_another() -> bool:
        ahead = 1 if parser.peek().is_op(r"\cdot", r"\times", "/") else 0
        if not parser.peek(ahead).is_op(r"\sum", r"\prod"):
            return False
        own = parser.peek(ahead + 1)
        if own.text == "_" and own.parts[0][:1] == (index,):
            return True
        rest = split(parser.tokens[parser.position :], Tok.OP, "+", "-")[0]
        return index is not None and index not in walk(rest)

    args = (parser.term(starts_another), _optional(parser, lower), _optional(parser, upper))
    return Syntax(Node(token.text[1:]), args, at=token.at)


def _reaching(parser: Reader, operator: Token, variables: set[str]) -> Syntax:
    """The terms up to the last that uses a variable, short of another such operator."""
    terms = [parser.term()]
    rest = split(parser.tokens[parser.position :], Tok.OP, "+", "-")[1:]
    count = 0
    for number, piece in enumerate(rest, 1):
        inside = walk(piece)
        if any(token.kind == Tok.WORD and token.text == operator.text for token in inside):
            break
        if operator.text.startswith("arg") or any(token.text in variables for token in inside):
            count = number
    while count and parser.peek().is_op("+", "-"):
        terms.append(parser.term())
        count -= 1
    return terms[0] if len(terms) == 1 else Syntax(Node.ADD, tuple(terms), at=terms[0].at)


def _limit(parser: Reader, token: Token) -> Syntax:
    sides = split(parser.scripts()[0], Tok.RELATION, r"\to")
    if len(sides) != 2 or not all(sides):
        raise Unreadable(
            "the limit does not say what tends where", token.at, r"write \lim_{x \to a}"
        )
    variable, target = sides
    side = spell(target[-1].parts[0]) if target[-1].text == "^" else target[-1].text
    if side in ("+", "-"):
        target = target[:-1]
    name = parser.inner(variable)
    args = (_reaching(parser, token, names_in(name)), name, parser.inner(target, token.at))
    return Syntax(Node.LIMIT, args, side if side in ("+", "-") else "", token.at)


def _optimum(parser: Reader, token: Token) -> Syntax:
    lower, upper = parser.scripts()
    if not lower:
        if token.text in ("min", "max") and parser.peek().kind == Tok.GROUP:
            items = parser.inner(parser.take().parts[0], token.at).items()
            return parser.postfix(Syntax(Node.FUNCTION, items, token.text, token.at))
        message = f"`{token.text}` does not say what varies"
        raise Unreadable(message, token.at, "add the variable as a subscript")
    over = parser.inner(tuple(Token(Tok.OP, ",") if t.is_op(":") else t for t in lower))
    body = _reaching(parser, token, names_in(over))
    return Syntax(Node.OPTIMUM, (body, over, _optional(parser, upper)), token.text, token.at)


def _is_d(token: Token) -> bool:
    return (token.kind, token.text) in ((Tok.NAME, "d"), (Tok.OP, r"\partial"))


def _is_derivative(token: Token) -> bool:
    if token.kind != Tok.FRAC:
        return False
    above, below = token.parts
    starts = bool(above) and len(below) > 1 and _is_d(above[0]) and _is_d(below[0])
    return starts and below[1].kind in (Tok.NAME, Tok.GROUP, Tok.WORD)


def _derivative(parser: Reader, token: Token) -> Syntax:
    above, below = token.parts[0][1:], token.parts[1]
    order: Tokens = (_ONE,)
    if above and above[0].text == "^":
        order, above = above[0].parts[0], above[1:]
    pieces = split(tuple(Token(Tok.CELL) if _is_d(t) else t for t in below), Tok.CELL)[1:]
    variables: list[tuple[Syntax, Syntax]] = []
    for piece in pieces:
        variable = parser.inner(piece, token.at).bare()
        if order != (_ONE,) and variable.op == Node.POW and label(variable.args[1]) != "T":
            variables.append((variable.args[0].bare(), variable.args[1]))
        else:
            variables.append((variable, Syntax(Node.NUMBER, text="1")))
    orders = [count for _, count in variables]
    if all(count.op == Node.NUMBER and count.text.isdigit() for count in orders):
        agrees = spell(order) == str(sum(int(count.text) for count in orders))
    else:
        agrees = orders == [parser.inner(order)]
    if not agrees:
        raise Unreadable("the orders above and below the line differ", token.at, "make them agree")
    node = parser.inner(above) if above else _differentiated(parser)
    # ∂w ∂wᵀ is a Hessian: the untransposed variable comes first.
    is_hessian = len(variables) == 2 and variables[1][0].op in (Node.MARK, Node.POW)
    for variable, count in variables if is_hessian else reversed(variables):
        node = Syntax(
            Node.DERIVATIVE, (node, variable, count), "" if above else "operator", token.at
        )
    return parser.postfix(node) if above else node


def _differentiated(parser: Reader) -> Syntax:
    """The rest of the term, unless square brackets or a dot mark off its first factor."""
    first = parser.peek()
    if first.kind == Tok.GROUP and parser.peek(1).kind != Tok.SCRIPT:
        is_marked_off = first.text == "[]" and parser.peek(1).text != "[]"
        if is_marked_off or parser.peek(1).is_op(r"\cdot", r"\times"):
            return parser.factor()
    return parser.term(
        lambda: _is_derivative(parser.peek(1 if parser.peek().is_op(r"\cdot") else 0))
    )


def _gradient(parser: Reader, token: Token) -> Syntax:
    lower, upper = parser.scripts()
    if parser.peek().is_op(r"\cdot", r"\times"):
        message = "divergence and curl are beyond the checker"
        raise Unreadable(message, token.at)
    if token.text == r"\partial" and not lower:
        raise Unreadable(
            r"cannot read `\partial` here", token.at, r"use \frac{\partial y}{\partial x}"
        )
    following = parser.peek()
    order = parser.inner(upper or (_ONE,))
    variable = _optional(parser, lower)
    if following.kind in (Tok.NAME, Tok.WORD) and parser.is_function(
        following.text, following.text
    ):
        head = parser.named()
        return parser.postfix(Syntax(Node.DERIVATIVE, (head, variable, order), at=token.at))
    return Syntax(Node.DERIVATIVE, (_differentiated(parser), variable, order), at=token.at)


def _differential(tokens: Tokens, position: int) -> int:
    """The length of the `dx` or `dx_1` that starts there, or 0."""
    rest = tokens[position : position + 3]
    if len(rest) < 2 or (rest[0].kind, rest[0].text) != (Tok.NAME, "d") or rest[1].kind != Tok.NAME:
        return 0
    return 3 if len(rest) == 3 and rest[2].text == "_" else 2


def _integral(parser: Reader, token: Token) -> Syntax:
    lower, upper = parser.scripts()
    if bool(lower) != bool(upper) or token.text != r"\int":
        if spell(lower) != r"\mathbb{R}" or token.text != r"\int":
            message = "an integral over a region is beyond the checker"
            raise Unreadable(message, token.at, "give each integral its two limits")
        lower, upper = (Token(Tok.OP, "-"), Token(Tok.OP, r"\infty")), (Token(Tok.OP, r"\infty"),)
    body, variable = _integrand(parser, token)
    args = (
        parser.inner(body or (_ONE,)),
        parser.inner(variable),
        _optional(parser, lower),
        _optional(parser, upper),
    )
    return Syntax(Node.INTEGRAL, args, at=token.at)


def _integrand(parser: Reader, sign: Token) -> tuple[Tokens, Tokens]:
    """Takes the tokens up to the differential that closes this integral."""
    tokens, start, inner = parser.tokens, parser.position, 0
    for position in range(start, len(tokens)):
        token = tokens[position]
        inner += token.is_op(r"\int")
        if length := _differential(tokens, position):
            body, variable = tokens[start:position], tokens[position + 1 : position + length]
        elif token.kind == Tok.FRAC and not _is_derivative(token):
            above = token.parts[0]
            place = next((n for n in range(len(above)) if _differential(above, n)), None)
            if place is None or any(t.is_op(r"\int") for t in above):
                continue
            length, size = 1, _differential(above, place)
            rest = above[:place] + above[place + size :]
            body = (
                *tokens[start:position],
                replace(token, parts=(rest or (_ONE,), token.parts[1])),
            )
            variable = above[place + 1 : place + size]
        else:
            continue
        if inner:
            inner -= 1
            continue
        parser.position = position + length
        if not body and parser.starts_factor() and not _differential(tokens, parser.position):
            before = parser.position  # the physicist's ∫ dx f(x)
            parser.term()
            body = parser.tokens[before : parser.position]
        return body, variable
    raise Unreadable("the integral has no differential", sign.at, r"end it with `\,dx`")
