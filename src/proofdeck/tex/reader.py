"""Takes arguments from the tokens that are still to be expanded."""

from functools import lru_cache

from proofdeck.tex.blanks import closes_blank
from proofdeck.tex.macros import Macro
from proofdeck.tex.problems import MAX_LENGTH, ExpansionError
from proofdeck.tex.tokens import FIRST_MARK, Token, tokenize

BRACKETS = {"{": "}", "[": "]", "(": ")"}
_MAX_STEPS = 5 * MAX_LENGTH  # tokens moved; bounds macros that work hard and produce little


class Reader:
    """Each method's `call` is the command that wants the tokens, and is blamed for their lack."""

    def __init__(self, tokens: list[Token]) -> None:
        self.waiting = tokens[::-1]  # the next token is the last
        self._steps = 0

    def peek(self) -> str:
        while self.waiting and self.waiting[-1][0].isspace():
            self.waiting.pop()
        return self.waiting[-1][0] if self.waiting else ""

    def until(self, closer: tuple[str | int, ...], call: Token, opener: str = "{") -> list[Token]:
        """The tokens before `closer`, which is consumed. One inside braces does not count."""
        taken: list[Token] = []
        depth = 0
        while self.waiting and depth >= 0:
            text = self.waiting[-1][0]
            if not depth and text == closer[0]:
                ahead = self.waiting[: -len(closer) - 1 : -1]
                if tuple(token[0] for token in ahead) == closer:
                    del self.waiting[-len(closer) :]
                    self.spend(len(taken), call)
                    return taken
            closes = text == "}" or (opener != "{" and text == closer[0])
            depth += (text in ("{", opener)) - closes
            taken.append(self.waiting.pop())
        message = f"the argument of `{call[0]}` is never closed"
        wanted = "".join(map(str, closer))
        hint = f"add `{wanted}`" if wanted < FIRST_MARK else "keep pairs of braces inside the blank"
        raise ExpansionError(call[1], "unbalanced", message, hint)

    def argument(self, call: Token) -> list[Token] | None:
        """A group without its braces, a whole blank, or one token."""
        first = self.peek()
        if first in ("", "}") or closes_blank(first):
            return None
        token = self.waiting.pop()
        if first == "{":
            return self.until(("}",), call)
        if first >= FIRST_MARK:
            closer = chr(ord(first) + 1)
            return [token, *self.until((closer,), call), (closer, token[1], 0)]
        return [token]

    def arguments(self, call: Token, macro: Macro) -> list[list[Token]]:
        arguments = []
        if macro.default is not None and macro.arguments:
            if macro.default == "*" == self.peek():
                self.waiting.pop()
            if self.peek() == "[":
                self.waiting.pop()
                arguments.append(self.until(("]",), call))
            else:
                arguments.append(made_from(macro.default, call[1], call[2] + 1))
        before, *after = macro.delimiters or [""] * (macro.arguments + 1)
        if before and self.peek() and self.until(body_pieces(before), call):
            raise ExpansionError(
                call[1], "macro", f"`{call[0]}` must be followed by `{before}`", "add it"
            )
        for delimiter in after[len(arguments) :]:
            if delimiter:
                arguments.append(self.until(body_pieces(delimiter), call))
            elif (argument := self.argument(call)) is not None:
                arguments.append(argument)
            else:
                hint = f"write `{call[0]}{'{…}' * (macro.arguments - (macro.default is not None))}`"
                raise ExpansionError(
                    call[1], "missing-argument", f"`{call[0]}` lacks an argument", hint
                )
        return arguments

    def overload(self, call: Token, bodies: dict[str, str]) -> tuple[str, list[list[Token]]]:
        """Takes as many arguments as one of the bodies has use for."""
        given, arguments = "", []
        if self.peek() == "*":
            self.waiting.pop()
        while (opener := self.peek()) and any(key.startswith(given + opener) for key in bodies):
            closer = BRACKETS[self.waiting.pop()[0]]
            arguments.append(self.until((closer,), call, opener))
            given += opener + closer
        if given not in bodies:
            hint = f"write `{call[0]}{min(bodies, key=len).replace('}', '…}')}`"
            raise ExpansionError(
                call[1], "missing-argument", f"`{call[0]}` lacks an argument", hint
            )
        return bodies[given], arguments

    def spend(self, steps: int, token: Token) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or len(self.waiting) > MAX_LENGTH:
            message = f"`{token[0]}` makes this formula longer than {MAX_LENGTH:,} characters"
            hint = "look for a macro that uses itself, or split the formula"
            raise ExpansionError(token[1], "macro-limit", message, hint)


def braced(tokens: list[Token], offset: int) -> list[Token]:
    return [("{", offset, 0), *tokens, ("}", offset, 0)]


def made_from(tex: str, offset: int, depth: int) -> list[Token]:
    return [(str(piece), offset, depth) for piece in body_pieces(tex)]


@lru_cache(maxsize=4096)
def body_pieces(body: str, arguments: int = 0) -> tuple[str | int, ...]:
    """The tokens of a macro's body, with each `#n` as the index of its argument."""
    pieces: list[str | int] = []
    numbers = [str(number + 1) for number in range(arguments)]
    for text, _, _ in tokenize(body):
        if text in numbers and pieces[-1:] == ["#"]:
            pieces[-1] = int(text) - 1
        else:
            pieces.append(text)
    return tuple(pieces)
