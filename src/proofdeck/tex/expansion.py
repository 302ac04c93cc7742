"""Rewrites a formula's tokens into TeX that means the same on any card, whatever came before."""

from string import ascii_letters, digits

from proofdeck.tex.arguments import Expectation
from proofdeck.tex.blanks import closes_blank
from proofdeck.tex.macros import BUILT_IN, DEFINERS, Macro, Macros, read_definition
from proofdeck.tex.packages import SIUNITX
from proofdeck.tex.problems import MAX_LENGTH, MAX_NESTING, ExpansionError, Problem
from proofdeck.tex.reader import Reader, body_pieces, braced, made_from
from proofdeck.tex.roots import ROOTS, radicand
from proofdeck.tex.tokens import FIRST_MARK, Token, join
from proofdeck.tex.unicode import translate
from proofdeck.tex.vocabulary import COMMON_TOKENS

_COLOURING = (r"\color", r"\textcolor", r"\colorbox")
_INERT = frozenset(ascii_letters + digits + "+-=(),.|<>/")  # skipped for speed
_FINAL = -1  # the depth of a token that is not to be expanded


class Expansion:
    """Expands macros, translates Unicode, drops definitions and comments, and braces blanks."""

    def __init__(
        self, source: str, tokens: list[Token], macros: Macros, *, unicode: bool = True
    ) -> None:
        self._source = source
        self._macros = macros
        self._unicode = unicode
        self._own_macros: dict[str, Macro] = {}
        self._reader = Reader(tokens)
        self._input = self._reader.waiting
        self._expected = Expectation()
        self._output: list[Token] = []
        self.warnings: list[Problem] = []
        self.marks_in_text: set[str] = set()

    def run(self) -> list[Token]:
        waiting, expected, output = self._input, self._expected, self._output
        while waiting:
            token = waiting.pop()
            text = token[0]
            if text[0] in " \n\t\r" or (text in _INERT and not expected.due):
                output.append(token)
            elif (text[0] != "\\" and text != "%" and text.isascii()) or not self._rewrite(token):
                output.append(token)
                expected.advance(text)
        if sum([len(token[0]) for token in output]) > MAX_LENGTH:
            message = f"once expanded, this formula is longer than {MAX_LENGTH:,} characters"
            raise ExpansionError(0, "macro-limit", message, "split the formula")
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
        elif text in SIUNITX and mode == "m" and self._is_siunitx(text):
            from proofdeck.tex import siunitx

            self._replace(token, siunitx.expand(self._reader, token, self._macro))
        elif text[0] == "\\" and (macro := self._macro(text[1:])):
            self._call(token, macro)
        elif text == group.closer == r"\)" or (text == r"\(" and mode == "t"):
            # Anki takes the first `\)` for the formula's end when it fills in a blank.
            self._output.append(("$", offset, depth))
            self._expected.advance(text)
        elif mode != "m":
            return False
        elif text == "%":
            self._drop_comment(token)
        elif text in DEFINERS:
            self._define(token)
        elif text == r"\label":  # MathJax would remember it, and refuse to show the card again
            self._reader.arguments(token, Macro("", 1))
        elif text in _COLOURING and self._reader.peek() == "{":
            self._name_colour(token)
        elif text.isascii() or not self._unicode:
            return False
        elif text in ROOTS:
            root = made_from(ROOTS[text], offset, _FINAL)
            self._replace(token, root + braced(radicand(self._reader, token, self._macro), offset))
        elif (tex := translate(text)) != text:
            self._replace(token, made_from(tex, offset, _FINAL))
        else:
            return False
        return True

    def _macro(self, name: str) -> Macro | None:
        return self._own_macros.get(name) or self._macros.get(name) or BUILT_IN.get(name)

    def _is_siunitx(self, command: str) -> bool:
        """An author's own macro wins. The physics package, which has overloads, shares `\\qty`."""
        from proofdeck.tex import siunitx

        macro = self._macro(command[1:])
        return not macro or (bool(macro.overloads) and siunitx.is_quantity(self._reader))

    def _define(self, token: Token) -> None:
        text, offset, depth = token
        try:
            if depth:
                raise ValueError("it is inside another macro")
            end = read_definition(self._source, offset, self._own_macros)
        except ValueError as error:
            hint = r"a definition looks like `\newcommand{\norm}[1]{\lVert #1 \rVert}`"
            hint = "remove it" if text == r"\require" else hint
            raise ExpansionError(offset, "macro", f"this `{text}` fails: {error}", hint) from None
        while self._input and offset <= self._input[-1][1] < end:
            self._input.pop()

    def _name_colour(self, command: Token) -> None:
        name = self._reader.argument(command) or []
        if colour := self._macro(f"color{{{join(name).strip()}}}"):
            name = made_from(colour.body, command[1], _FINAL)
        self._input += reversed([(command[0], command[1], _FINAL), *braced(name, command[1])])

    def _call(self, call: Token, macro: Macro) -> None:
        name, offset, depth = call
        if depth >= MAX_NESTING:
            message = f"`{name}` never finishes expanding"
            raise ExpansionError(
                offset, "macro-limit", message, "a macro cannot be defined by itself"
            )
        if macro.alias and macro.body in COMMON_TOKENS:
            self._input.append((macro.body, offset, _FINAL))
            return
        if macro.overloads:
            body, arguments = self._reader.overload(call, dict(macro.overloads))
        else:
            body, arguments = macro.body, self._reader.arguments(call, macro)
        result: list[Token] = []
        for piece in body_pieces(body, len(arguments)):
            if isinstance(piece, int):
                result += arguments[piece]
                self._reader.spend(len(arguments[piece]), call)
            else:
                result.append((piece, offset, depth + 1))
        self._replace(call, result)

    def _replace(self, token: Token, result: list[Token]) -> None:
        # `\hat\x` hats all that `\x` stands for.
        if len(result) != 1 and self._expected.required in ("m", "t", "r"):
            result = braced(result, token[1])
        self._reader.spend(len(result) + 1, token)
        self._input += reversed(result)

    def _drop_comment(self, percent: Token) -> None:
        """Drops the rest of the line, or of the argument if that ends sooner."""
        hidden: list[Token] = []
        group, depth = self._expected.group, 0
        while self._input and "\n" not in (text := self._input[-1][0]):
            depth += (text == "{") - (text == "}")
            if (depth < 0 and group.in_argument) or text == group.closer == "$":
                break
            hidden.append(self._input.pop())
        # A comment is surely meant if it has a line to itself, or only joins two lines.
        before = self._output[-1][0] if self._output else "\n" if self._input else ""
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
        if self._output and self._output[-1][0] == "\\\\":
            self._output.append((" ", offset, 0))  # or a `[` would start the row's spacing
        if depth == _FINAL or closes_blank(text):
            self._output.append(token)
        elif expected.required not in ("", "d") or expected.group.closer == "]":
            self._input.append((text, offset, _FINAL))
            self._input += reversed(braced(self._reader.argument(("{{", offset, 0)) or [], offset))
        elif "o" in expected.due:
            self._output.append(("{}" + text, offset, 0))
            expected.due = ""
        else:
            self._output.append(token)
