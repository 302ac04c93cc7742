"""A place in a row of tokens, with the limits that keep a tree shallow."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.syntax.tokens import MAX_DEPTH, Tok, Token, Tokens, spell
from proofdeck.algebra.syntax.tree import Syntax

END = Token(Tok.END)
# Whether a symbol, given by its whole name and its stem, takes the bracket after it as arguments.
IsFunction = Callable[[str, str], bool]


class Cursor:
    def __init__(self, tokens: Tokens, depth: int) -> None:
        self.tokens = tokens
        self.position = 0
        self.depth = depth

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else END

    def take(self) -> Token:
        token = self.peek()
        if token is END:
            raise Unreadable("the expression stops short", self.tokens[-1].at, "complete it")
        self.position += 1
        return token

    def swap(self) -> None:
        before, after = self.tokens[: self.position], self.tokens[self.position + 2 :]
        self.tokens = (*before, self.peek(1), self.peek(), *after)

    def scripts(self) -> tuple[Tokens, Tokens]:
        """The subscript and the superscript that come next, in either order."""
        found: dict[str, Tokens] = {}
        while self.peek().kind == Tok.SCRIPT and self.peek().text not in found:
            token = self.take()
            found[token.text] = token.parts[0]
        return found.get("_", ()), found.get("^", ())

    def lengthen(self) -> None:
        """Counts a node that is put on top of what has been read."""
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:
            at = self.tokens[self.position - 1].at
            raise Unreadable("the formula nests too deeply", at, "name some of its parts")

    @contextmanager
    def nested(self) -> Iterator[None]:
        before = self.depth
        self.lengthen()
        yield
        self.depth = before


class Reader(Cursor, ABC):
    """What an operator needs of the parser, to read its operand."""

    is_function: IsFunction

    @abstractmethod
    def inner(self, tokens: Tokens, at: int = 0) -> Syntax: ...
    @abstractmethod
    def term(self, stops: Callable[[], bool] = ...) -> Syntax: ...
    @abstractmethod
    def run(self, stops: Callable[[], bool] = ...) -> Syntax: ...
    @abstractmethod
    def starts_factor(self) -> bool: ...
    @abstractmethod
    def factor(self) -> Syntax: ...
    @abstractmethod
    def named(self) -> Syntax: ...
    @abstractmethod
    def postfix(self, node: Syntax) -> Syntax: ...


def unexpected(token: Token) -> Unreadable:
    if token.kind in (Tok.OPEN, Tok.CLOSE):
        return Unreadable(f"the bracket `{token.text}` has no partner", token.at, "add its partner")
    return Unreadable(f"cannot read `{spell((token,)) or token.kind.value}` here", token.at)
