"""A place in a row of tokens, with the limits that keep a tree shallow."""

from collections.abc import Iterator
from contextlib import contextmanager

from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.reading.tokens import MAX_DEPTH, Token, Tokens, spell

END = Token("end")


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
        while self.peek().kind == "script" and self.peek().text not in found:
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


def unexpected(token: Token) -> Unreadable:
    if token.kind in ("open", "close"):
        return Unreadable(f"the bracket `{token.text}` has no partner", token.at, "add its partner")
    return Unreadable(f"cannot read `{spell((token,)) or token.kind}` here", token.at)
