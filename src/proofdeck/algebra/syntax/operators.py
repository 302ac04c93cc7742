"""Reads the operators that come before their operand, and decides how far each one reaches."""

from dataclasses import replace

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library import functions
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.cursor import Reader
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, is_d, spell, split, walk
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in

LOOPS = (r"\sum", r"\prod", r"\bigcup", r"\bigcap")
COMMANDS = (*LOOPS, r"\int", r"\iint", r"\iiint", r"\oint", r"\nabla", r"\partial")
INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3, r"\oint": 1}
_INFINITY = Token(Tok.OP, r"\infty")
_SMALL_RADIUS = Syntax(Node.NUMBER, text="1/2048")
_FREQUENCIES = ("k", "m", "n", r"\omega", r"\pi")
_ONE = Token(Tok.NUMBER, "1")


def starts_operator(parser: Reader) -> bool:
    token = parser.peek()
    if token.text in (r"\mathbb{E}", "Var", "E"):
        operand = parser.peek(1 + (parser.peek(1).text == "_"))
        is_bar = operand.text in ("|", "||") and not any(
            t.is_op("|") for t in parser.tokens[: parser.position]
        )
        is_named = operand.kind in (Tok.NAME, Tok.WORD) and token.text != "E"
        if is_named or (is_bar and (token.text != "E" or parser.peek(2).text.isupper())):
            return True
    if token.kind == Tok.WORD:
        if token.text in vocabulary.FUNCTIONS:
            return not parser.is_function(token.text, token.text)
        if token.text in vocabulary.FIELD_WORDS:
            return not parser.is_function(token.text, token.text)
        return token.text in (*vocabulary.OPTIMA, "lim", "Res")
    if token.kind == Tok.GROUP:
        if len(token.parts[0]) == 1 and _is_bare_derivative(token.parts[0][0]):
            return parser.peek(1).text == "^"
        return [inner.text for inner in token.parts[0][-2:]] == [r"\cdot", r"\nabla"]
    return token.is_op(*COMMANDS) or _is_derivative(token)


def read(parser: Reader) -> Syntax:
    token = parser.take()
    if token.kind == Tok.FRAC:
        return _derivative(parser, token)
    if token.kind == Tok.GROUP and len(token.parts[0]) == 1:  # (d/dx)ⁿ f
        order, variable = parser.inner(parser.take().parts[0]), token.parts[0][0].parts[1][1:]
        return Syntax(
            Node.DERIVATIVE, (parser.term(), parser.inner(variable), order), "operator", token.at
        )
    if token.kind == Tok.GROUP:  # (A · ∇) B
        rate = Syntax(Node.DERIVATIVE, (parser.factor(), NOTHING, UNIT), at=token.at)
        along = Syntax(Node.MARK, (rate,), r"\top", token.at)
        return Syntax(Node.MUL, (along, parser.inner(token.parts[0][:-2], token.at)), at=token.at)
    if is_d(token) and parser.peek().kind != Tok.SCRIPT:
        return Syntax(Node.DIFFERENTIAL, (parser.factor(),), at=token.at)
    if sign := vocabulary.FIELD_WORDS.get(token.text):
        return _of_field(parser, sign, token.at)
    if token.text in LOOPS:
        return _sum(parser, token)
    if token.text in INTEGRALS:
        return _integral(parser, token)
    if token.text in (r"\nabla", r"\partial", "grad"):
        return _gradient(parser, token)
    if token.text == "Res":
        return _residue(parser, token)
    if token.text == "lim":
        return _limit(parser, token)
    if token.text in vocabulary.OPTIMA:
        return _optimum(parser, token)
    if token.text in vocabulary.STATISTICS:
        head = Syntax(Node.NAME, text=token.text)
        if script := parser.scripts()[0]:
            head = Syntax(Node.SUB, (head, parser.inner(script)), spell(script))
        operand = parser.run(lambda: _ends_argument(parser))
        return Syntax(Node.CALL, (head, operand, NOTHING), at=token.at)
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
        # \log (1-p)^n is the log of a power, as is that of a fraction in brackets.
        bracketed = len(following.parts[0]) == 1 and following.parts[0][0].kind != Tok.FRAC
    if bracketed:
        argument = parser.inner(parser.take().parts[0], at)
    elif parser.peek().is_op("-"):
        parser.take()
        argument = Syntax(Node.NEG, (parser.run(lambda: _ends_argument(parser)),), at=at)
    else:
        argument = parser.run(lambda: _ends_argument(parser))
        is_coefficient = argument.op == Node.NUMBER or label(argument) in _FREQUENCIES
        if (
            is_coefficient
            and name != "log"
            and parser.peek().text == "()"
            and not parser.peek().spaced
        ):
            argument = Syntax(Node.MUL, (argument, parser.factor()), at=argument.at)  # sin 2(x + 1)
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


def _limits(parser: Reader) -> tuple[Tokens, Tokens]:
    """`i = 1, …, n` below is `i = 1` below and `n` above."""
    lower, upper = parser.scripts()
    items = split(lower, Tok.OP, ",")
    is_run = len(items) == 3 and spell(items[1]) == r"\dots" and spell(items[0][1:2]) == "="
    return (items[0], items[2]) if is_run and not upper else (lower, upper)


def _residue(parser: Reader, token: Token) -> Syntax:
    """At z = a, as the integral round a small circle."""
    place = _optional(parser, parser.scripts()[0])
    if place.text != "=":
        raise Unreadable(
            "cannot tell where this residue is taken", token.at, "write `z = a` below it"
        )
    variable, pole = place.args
    offset = Syntax(Node.ADD, (variable, Syntax(Node.NEG, (pole,))))
    return Syntax(
        Node.CONTOUR, (parser.term(), variable, offset, _SMALL_RADIUS), "residue", token.at
    )


def _sum(parser: Reader, token: Token) -> Syntax:
    """A sum or product ends at the next + or −, or at another that does not use its index."""
    lower, upper = _limits(parser)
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
    lower, upper = _limits(parser)
    if not lower:
        if token.text in ("min", "max") and parser.peek().kind == Tok.GROUP:
            items = parser.inner(parser.take().parts[0], token.at).items()
            return parser.postfix(Syntax(Node.FUNCTION, items, token.text, token.at))
        message = f"`{token.text}` does not say what varies"
        raise Unreadable(message, token.at, "add the variable as a subscript")
    over = parser.inner(tuple(Token(Tok.OP, ",") if t.is_op(":") else t for t in lower))
    body = _reaching(parser, token, names_in(over))
    return Syntax(Node.OPTIMUM, (body, over, _optional(parser, upper)), token.text, token.at)


def _is_derivative(token: Token) -> bool:
    if token.kind != Tok.FRAC:
        return False
    above, below = token.parts
    starts = bool(above) and len(below) > 1 and is_d(above[0]) and is_d(below[0])
    return starts and below[1].kind in (Tok.NAME, Tok.GROUP, Tok.WORD)


def _is_bare_derivative(token: Token) -> bool:
    return _is_derivative(token) and len(token.parts[0]) == 1


def _derivative(parser: Reader, token: Token) -> Syntax:
    above, below = token.parts[0][1:], token.parts[1]
    order: Tokens = (_ONE,)
    if above and above[0].text == "^":
        order, above = above[0].parts[0], above[1:]
    pieces = split(tuple(Token(Tok.CELL) if is_d(t) else t for t in below), Tok.CELL)[1:]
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
    subject = node if above else NOTHING
    # ∂w ∂wᵀ is a Hessian: the untransposed variable comes first.
    is_hessian = len(variables) == 2 and variables[1][0].op in (Node.MARK, Node.POW)
    for variable, count in variables if is_hessian else reversed(variables):
        node = Syntax(
            Node.DERIVATIVE, (node, variable, count), "" if above else "operator", token.at
        )
    point = parser.peek()
    if point.text == "()" and not point.spaced and label(subject) and _is_argument(point):
        node = Syntax(
            Node.CALL,
            (node, parser.inner(parser.take().parts[0], point.at), NOTHING),
            "()",
            token.at,
        )
    return parser.postfix(node) if above else node


def _is_argument(group: Token) -> bool:
    """Whether it is the (x) or (a, b) after df/dx, which no factor would be written as."""
    inside = [token for token in group.parts[0] if token.text != "_"]
    is_call = len(inside) == 2 and inside[0].kind == Tok.NAME and inside[1].text == "()"
    return len(inside) == 1 or is_call or any(token.is_op(",") for token in inside)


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
        if lower or upper:
            raise Unreadable("cannot tell which coordinates this is for", token.at)
        return _of_field(parser, parser.take().text, token.at)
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
    is_brief = not lower and following.kind == Tok.NAME  # as in ∇f · ∇g
    operand = parser.run(lambda: starts_operator(parser)) if is_brief else _differentiated(parser)
    return Syntax(Node.DERIVATIVE, (operand, variable, order), at=token.at)


def _of_field(parser: Reader, sign: str, at: int) -> Syntax:
    is_closed = parser.peek().kind == Tok.GROUP or starts_operator(parser)
    operand = parser.factor() if is_closed else parser.run(lambda: starts_operator(parser))
    return Syntax(Node.DIVERGENCE if sign == r"\cdot" else Node.CURL, (operand,), at=at)


def _differential(tokens: Tokens, position: int) -> int:
    """The length of the `dx` or `dx_1` that starts there, or 0."""
    rest = tokens[position : position + 3]
    if len(rest) < 2 or (rest[0].kind, rest[0].text) != (Tok.NAME, "d") or rest[1].kind != Tok.NAME:
        return 0
    return 3 if len(rest) == 3 and rest[2].text == "_" else 2


def _integral(parser: Reader, token: Token) -> Syntax:
    lower, upper = parser.scripts()
    if token.text == r"\oint" or (not upper and any(t.text == "=" for t in lower)):
        return _round_circle(parser, token, lower)
    ranges = _sides_of_box(lower) if lower and not upper else [(lower, upper)]
    if not ranges or INTEGRALS[token.text] not in (1, len(ranges)):
        ranges = [(lower, ())] * INTEGRALS[token.text]  # a region, which only a density can have
    if upper and (not lower or token.text != r"\int"):
        raise Unreadable("cannot read these limits", token.at, "give each integral its two limits")
    body, variable = _integrand(parser, token)
    node = parser.inner(body or (_ONE,))
    for number, ends in enumerate(ranges):
        if number:
            if not (length := _differential(parser.tokens, parser.position)):
                raise Unreadable("the integral needs a differential for each variable", token.at)
            variable = parser.tokens[parser.position + 1 : parser.position + length]
            parser.position += length
        limits = (_optional(parser, end) for end in ends)
        node = Syntax(Node.INTEGRAL, (node, parser.inner(variable), *limits), at=token.at)
    return node


def _sides_of_box(region: Tokens) -> list[tuple[Tokens, Tokens]]:
    """The limits of [a, b] × [c, d] or ℝ², or none for any other region."""
    found: list[tuple[Tokens, Tokens]] = []
    for side, *power in filter(None, split(region, Tok.OP, r"\times")):
        count = {"": 1, "^{2}": 2, "^{3}": 3}.get(spell(tuple(power)), 0)
        ends = (
            split(side.parts[0], Tok.OP, ",")
            if side.kind == Tok.GROUP and side.text != "{}"
            else []
        )
        if side.text == r"\mathbb{R}":
            ends = [(Token(Tok.OP, "-"), _INFINITY), (_INFINITY,)]
        if len(ends) != 2 or not count:
            return []
        found += [(ends[0], ends[1])] * count
    return found


def _round_circle(parser: Reader, sign: Token, circle: Tokens) -> Syntax:
    """∮ over |z − a| = r."""
    path = _optional(parser, circle)
    if path.text != "=" or path.args[0].op != Node.ABS:
        raise Unreadable("only an integral round a circle |z − a| = r can be checked", sign.at)
    body, variable = _integrand(parser, sign)
    parts = (
        parser.inner(body or (_ONE,)),
        parser.inner(variable),
        path.args[0].args[0],
        path.args[1],
    )
    return Syntax(Node.CONTOUR, parts, at=sign.at)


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


def is_curl(rows: list[list[Tokens]]) -> bool:
    """Whether a determinant has derivatives with nothing to act on for its middle row."""
    if [len(row) for row in rows] != [3, 3, 3]:
        return False
    return all(
        (len(cell) == 1 and _is_bare_derivative(cell[0]))
        or (len(cell) == 2 and cell[0].is_op(r"\partial"))
        for cell in rows[1]
    )


def curl_by_cofactors(parser: Reader, rows: list[list[Tokens]]) -> Syntax:
    def rate(i: int, j: int) -> Syntax:
        return parser.inner((*rows[1][i % 3], Token(Tok.GROUP, "[]", (rows[2][j % 3],))))

    minors = (
        Syntax(Node.ADD, (rate(n + 1, n + 2), Syntax(Node.NEG, (rate(n + 2, n + 1),))))
        for n in range(3)
    )
    parts = zip(map(parser.inner, rows[0]), minors, strict=True)
    return Syntax(Node.ADD, tuple(Syntax(Node.MUL, pair) for pair in parts))
