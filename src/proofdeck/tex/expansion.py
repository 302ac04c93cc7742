"""Rewrites a formula's tokens into TeX that means the same on any card, whatever came before."""

from functools import lru_cache
from string import ascii_letters, digits

from proofdeck.tex.arguments import SIGNATURES, Expectation
from proofdeck.tex.macros import BUILT_IN, DEFINERS, Macro, Macros, read_definition
from proofdeck.tex.problems import MAX_LENGTH, MAX_NESTING, ExpansionError, Problem
from proofdeck.tex.tokens import FIRST_MARK, Token, join, tokenize
from proofdeck.tex.unicode import ROOTS, translate
from proofdeck.tex.vocabulary import COMMON_TOKENS

_MAX_STEPS = 5 * MAX_LENGTH  # tokens moved; bounds macros that work hard and produce little
_COLOURING = (r"\color", r"\textcolor", r"\colorbox")
_INERT = frozenset(ascii_letters + digits + "+-=(),.|<>/")  # skipped for speed
_FINAL = -1  # the depth of a token that is not to be expanded


class Expansion:
    """Expands macros, translates Unicode, drops definitions and comments, and braces blanks."""

    def __init__(self, source: str, macros: Macros, *, unicode: bool = True) -> None:
        self._source = source
        self._macros = macros
        self._unicode = unicode
        self._own_macros: dict[str, Macro] = {}
        self._input: list[Token] = []  # the next token is the last
        self._expected = Expectation()
        self._steps = 0
        self.output: list[Token] = []
        self.warnings: list[Problem] = []
        self.marks_in_text: set[str] = set()

    def run(self, tokens: list[Token]) -> list[Token]:
        self._input = waiting = tokens[::-1]
        expected, output = self._expected, self.output
        while waiting:
            token = waiting.pop()
            text = token[0]
            if text[0] in " \n\t\r" or (text in _INERT and not expected.due):
                output.append(token)
            elif (text[0] != "\\" and text != "%" and text.isascii()) or not self._rewrite(token):
                output.append(token)
                expected.advance(text)
        return output

    def _rewrite(self, token: Token) -> bool:
        """Deals with the token, unless it is to stay as it is."""
        text, offset, depth = token
        group = self._expected.group
        mode = "t" if self._expected.required == "t" else group.mode
        if text >= FIRST_MARK:
            self._place_mark(token)
        elif depth == _FINAL:
            return False
        elif text[0] == "\\" and (macro := self._macro(text[1:])):
            self._call(token, macro)
        elif text == group.closer == r"\)" or (text == r"\(" and mode == "t"):
            # Anki takes the first `\)` for the formula's end when it fills in a blank.
            self.output.append(("$", offset, depth))
            self._expected.advance(text)
        elif mode != "m":
            return False
        elif text == "%":
            self._drop_comment(token)
        elif text in DEFINERS:
            self._define(token)
        elif text == r"\label":  # MathJax would remember it, and refuse to show the card again
            self._arguments(token, Macro("", 1))
        elif text in _COLOURING and self._peek() == "{":
            self._name_colour(token)
        elif text.isascii() or not self._unicode:
            return False
        elif text in ROOTS:
            root = _made(ROOTS[text], offset, _FINAL)
            self._replace(token, root + _braced(self._radicand(token), offset))
        elif (tex := translate(text)) != text:
            self._replace(token, _made(tex, offset, _FINAL))
        else:
            return False
        return True

    def _macro(self, name: str) -> Macro | None:
        return self._own_macros.get(name) or self._macros.get(name) or BUILT_IN.get(name)

    def _define(self, token: Token) -> None:
        text, offset, depth = token
        try:
            if depth:
                raise ValueError("it is inside another macro")
            end = read_definition(self._source, offset, self._own_macros)
        except ValueError as error:
            hint = r"a definition looks like `\newcommand{\norm}[1]{\lVert #1 \rVert}`"
            hint = "remove it" if text == r"\require" else hint
            raise _error(offset, "macro", f"this `{text}` fails: {error}", hint) from None
        while self._input and offset <= self._input[-1][1] < end:
            self._input.pop()

    def _name_colour(self, command: Token) -> None:
        name = self._argument(command) or []
        if colour := self._macro(f"color{{{join(name).strip()}}}"):
            name = _made(colour.body, command[1], _FINAL)
        self._input += reversed([(command[0], command[1], _FINAL), *_braced(name, command[1])])

    def _call(self, call: Token, macro: Macro) -> None:
        name, offset, depth = call
        if depth >= MAX_NESTING:
            message = f"`{name}` never finishes expanding"
            raise _error(offset, "macro-limit", message, "a macro cannot be defined by itself")
        if macro.alias and macro.body in COMMON_TOKENS:
            self._input.append((macro.body, offset, _FINAL))
            return
        if macro.overloads:
            body, arguments = self._overload(call, dict(macro.overloads))
        else:
            body, arguments = macro.body, self._arguments(call, macro)
        result: list[Token] = []
        for piece in _pieces(body, len(arguments)):
            if isinstance(piece, int):
                result += arguments[piece]
                self._spend(len(arguments[piece]), call)
            else:
                result.append((piece, offset, depth + 1))
        self._replace(call, result)

    def _replace(self, token: Token, result: list[Token]) -> None:
        # `\hat\x` hats all that `\x` stands for.
        if len(result) != 1 and self._expected.required in ("m", "t", "r"):
            result = _braced(result, token[1])
        self._spend(len(result) + 1, token)
        self._input += reversed(result)

    def _spend(self, steps: int, token: Token) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or len(self._input) + len(self.output) > MAX_LENGTH:
            message = f"`{token[0]}` makes this formula longer than {MAX_LENGTH:,} characters"
            hint = "look for a macro that uses itself, or split the formula"
            raise _error(token[1], "macro-limit", message, hint)

    def _arguments(self, call: Token, macro: Macro) -> list[list[Token]]:
        arguments = []
        if macro.default is not None and macro.arguments:
            if macro.default == "*" == self._peek():
                self._input.pop()
            if self._peek() == "[":
                self._input.pop()
                arguments.append(self._until(("]",), call))
            else:
                arguments.append(_made(macro.default, call[1], call[2] + 1))
        before, *after = macro.delimiters or [""] * (macro.arguments + 1)
        if before and self._peek() and self._until(_pieces(before), call):
            raise _error(call[1], "macro", f"`{call[0]}` must be followed by `{before}`", "add it")
        for delimiter in after[len(arguments) :]:
            if delimiter:
                arguments.append(self._until(_pieces(delimiter), call))
            elif (argument := self._argument(call)) is not None:
                arguments.append(argument)
            else:
                hint = f"write `{call[0]}{'{…}' * (macro.arguments - (macro.default is not None))}`"
                raise _error(call[1], "missing-argument", f"`{call[0]}` lacks an argument", hint)
        return arguments

    def _overload(self, call: Token, bodies: dict[str, str]) -> tuple[str, list[list[Token]]]:
        """Takes as many arguments as one of the bodies has use for."""
        given, arguments = "", []
        if self._peek() == "*":
            self._input.pop()
        while (opener := self._peek()) and any(key.startswith(given + opener) for key in bodies):
            closer = {"{": "}", "[": "]", "(": ")"}[self._input.pop()[0]]
            arguments.append(self._until((closer,), call, opener))
            given += opener + closer
        if given not in bodies:
            hint = f"write `{call[0]}{min(bodies, key=len).replace('}', '…}')}`"
            raise _error(call[1], "missing-argument", f"`{call[0]}` lacks an argument", hint)
        return bodies[given], arguments

    def _argument(self, call: Token) -> list[Token] | None:
        """A group without its braces, a whole blank, or one token."""
        first = self._peek()
        if first in ("", "}") or _closes_blank(first):
            return None
        token = self._input.pop()
        if first == "{":
            return self._until(("}",), call)
        if first >= FIRST_MARK:
            closer = chr(ord(first) + 1)
            return [token, *self._until((closer,), call), (closer, token[1], 0)]
        return [token]

    def _radicand(self, root: Token) -> list[Token]:
        """What a `√` covers: a bracket, a number, or one argument."""
        if self._peek() == "(":
            self._input.pop()
            return self._until((")",), root, "(")
        number = []
        while self._input and self._input[-1][0] in "0123456789.":
            number.append(self._input.pop())
        if number and number[-1][0] == ".":
            self._input.append(number.pop())
        tokens = number or self._argument(root) or []
        command = tokens[0][0] if len(tokens) == 1 else ""
        macro = self._macro(command[1:]) if command[:1] == "\\" else None
        for _ in range(macro.arguments if macro else SIGNATURES.get(command, "").count("m")):
            tokens += _braced(self._argument(root) or [], root[1])
        return tokens

    def _until(self, closer: tuple[str | int, ...], call: Token, opener: str = "{") -> list[Token]:
        """The tokens before `closer`, which is consumed. One inside braces does not count."""
        taken: list[Token] = []
        depth = 0
        while self._input and depth >= 0:
            text = self._input[-1][0]
            if not depth and text == closer[0]:
                ahead = self._input[: -len(closer) - 1 : -1]
                if tuple(token[0] for token in ahead) == closer:
                    del self._input[-len(closer) :]
                    self._spend(len(taken), call)
                    return taken
            depth += (text in ("{", opener)) - (
                text == "}" or (opener != "{" and text == closer[0])
            )
            taken.append(self._input.pop())
        message = f"the argument of `{call[0]}` is never closed"
        wanted = "".join(map(str, closer))
        hint = f"add `{wanted}`" if wanted < FIRST_MARK else "keep pairs of braces inside the blank"
        raise _error(call[1], "unbalanced", message, hint)

    def _peek(self) -> str:
        while self._input and self._input[-1][0].isspace():
            self._input.pop()
        return self._input[-1][0] if self._input else ""

    def _drop_comment(self, percent: Token) -> None:
        """Drops the rest of the line, or of the argument if that ends sooner."""
        hidden: list[Token] = []
        depth = 0
        while self._input and "\n" not in (text := self._input[-1][0]):
            depth += (text == "{") - (text == "}")
            if (
                depth < 0 and self._expected.group.in_argument
            ) or text == "$" == self._expected.group.closer:
                break
            hidden.append(self._input.pop())
        # A comment is surely meant if it has a line to itself, or only joins two lines.
        before = self.output[-1][0] if self.output else "\n" if self._input else ""
        joins_lines = (
            not hidden and self._input and "\n" in self._input[-1][0] and not before.isdigit()
        )
        if "\n" not in before and not joins_lines:
            message = "`%` starts a comment, so Anki shows neither it nor the rest of its line"
            hint = r"write `\%` for a percent sign; give a comment a line of its own"
            self.warnings.append(Problem(percent[1], "garbled", message, hint, "warning"))

    def _place_mark(self, token: Token) -> None:
        """Adds what braces a blank needs, also when Anki shows `[...]` in its place."""
        text, offset, depth = token
        expected = self._expected
        if expected.group.mode == "t":
            self.marks_in_text.add(text)
        if self.output and self.output[-1][0] == "\\\\":
            self.output.append((" ", offset, 0))  # or a `[` would start the row's spacing
        if depth == _FINAL or _closes_blank(text):
            self.output.append(token)
        elif expected.required not in ("", "d") or expected.group.closer == "]":
            self._input.append((text, offset, _FINAL))
            self._input += reversed(_braced(self._argument(("{{", offset, 0)) or [], offset))
        elif "o" in expected.due:
            self.output.append(("{}" + text, offset, 0))
            expected.due = ""
        else:
            self.output.append(token)


def _closes_blank(text: str) -> bool:
    return text >= FIRST_MARK and ord(text[0]) % 2 == 1


def _braced(tokens: list[Token], offset: int) -> list[Token]:
    return [("{", offset, 0), *tokens, ("}", offset, 0)]


def _made(tex: str, offset: int, depth: int) -> list[Token]:
    return [(str(piece), offset, depth) for piece in _pieces(tex)]


@lru_cache(maxsize=4096)
def _pieces(body: str, arguments: int = 0) -> tuple[str | int, ...]:
    """The tokens of a macro's body, with each `#n` as the index of its argument."""
    pieces: list[str | int] = []
    numbers = [str(number + 1) for number in range(arguments)]
    for text, _, _ in tokenize(body):
        if text in numbers and pieces[-1:] == ["#"]:
            pieces[-1] = int(text) - 1
        else:
            pieces.append(text)
    return tuple(pieces)


def _error(offset: int, code: str, message: str, hint: str) -> ExpansionError:
    return ExpansionError(Problem(offset, code, message, hint))
