"""Macros, and the ways to define one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from proofdeck.tex import packages
from proofdeck.tex.tokens import group_end

_MAX_DEFINITION = 5_000  # characters; MathJax itself allows a macro no more


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None  # makes the first argument optional
    delimiters: tuple[str, ...] = ()  # of a \def: the text before #1, and after each argument
    alias: bool = False  # made by \let: keeps MathJax's meaning of the body, if that is redefined
    overloads: tuple[tuple[str, str], ...] = ()  # bodies by the arguments given, such as "[]{}"


# By name, without the backslash. An environment is the two macros `begin{name}` and `end{name}`,
# and a colour is `color{name}`.
Macros = Mapping[str, Macro]

BUILT_IN: Macros = {
    "bm": Macro(r"\boldsymbol{#1}", 1),
    "argmin": Macro(r"\operatorname*{arg\,min}"),
    "argmax": Macro(r"\operatorname*{arg\,max}"),
    "mathbbm": Macro(r"\mathbb{#1}", 1),
}

_COMMAND_DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand")
DEFINERS = frozenset(
    "\\" + name
    for name in (
        *_COMMAND_DEFINERS,
        *("def", "gdef", "let", "newenvironment", "renewenvironment", "DeclareMathOperator"),
        *("DeclarePairedDelimiter", "DeclarePairedDelimiters", "definecolor", "require"),
        "DeclareSIUnit",
    )
)

DEFINER = re.compile("|".join(map(re.escape, sorted(DEFINERS))))
_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
_COMMAND_OR_COMMENT = re.compile(_COMMAND.pattern + r"|(?<![0-9])%[^\n]*", re.DOTALL)
_ONE_TOKEN = re.compile(_COMMAND.pattern + r"|[^{}]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_PARAMETER_TEXT = re.compile(r"(?:\\.|[^\\{}]){0,200}+(?=\{)")
_PARAMETER = re.compile(r"\\.|#([1-9#]?)", re.DOTALL)


def from_config(name: str, body: str) -> Macro:
    """The macro for one line of `[macros]`. Its highest `#n` is its number of arguments."""
    if not (name.isascii() and name.isalpha()):
        raise ValueError(f"`{name}` cannot name a macro: use the letters a to z, with no backslash")
    if control := re.search(r"[\b\f]|[\t\r](?=[A-Za-z])|\n(?=abla|eq?\b|u\b|ot)", body):
        escape = "\\" + "bftrn"["\b\f\t\r\n".index(control[0])]
        raise ValueError(
            f"TOML reads `{escape}` in double quotes as a control character: "
            f"put the macro `{name}` in single quotes"
        )
    if len(body) > _MAX_DEFINITION:
        raise ValueError(f"the macro `{name}` is longer than {_MAX_DEFINITION:,} characters")
    if group_end("{" + body + "}", 0, len(body) + 2) != len(body) + 2:
        raise ValueError(f"the braces in the macro `{name}` do not match")
    return Macro(body, _highest_parameter(body))


def definitions(source: str) -> dict[str, Macro]:
    """The macros that a formula defines. A faulty definition is left for `prepare` to report."""
    found: dict[str, Macro] = {}
    position = 0
    if not DEFINER.search(source):
        return found
    while match := _COMMAND_OR_COMMENT.search(source, position):
        position = match.end()
        if match[0] in DEFINERS:
            try:
                position = read_definition(source, match.start(), found)
            except ValueError:
                break
    return found


def definition_end(text: str, start: int) -> int | None:
    """The end of the definition that starts at `text[start]`, if one does."""
    command = _COMMAND.match(text, start)
    if not command or command[0] not in DEFINERS:
        return None
    try:
        return read_definition(text, start, {})
    except ValueError:
        return None


def read_definition(text: str, start: int, macros: dict[str, Macro]) -> int:
    """Adds the definition at `start` to `macros` and returns its end. Raises ValueError."""
    reader = _Reader(text, start)
    definer = reader.argument()[1:]
    starred = reader.accept("*")
    if definer.endswith("environment"):
        name = reader.argument().strip()
        count, default = reader.parameters()
        macros[f"begin{{{name}}}"] = Macro(reader.argument(), count, default)
        macros[f"end{{{name}}}"] = Macro(reader.argument())
    elif definer == "definecolor":
        name = reader.argument().strip()
        macros[f"color{{{name}}}"] = Macro(_colour(reader.argument(), reader.argument()))
    elif definer == "require":
        macros.update(_package(reader.argument().strip()))
    else:
        name = reader.name()
        macro = _read_macro(reader, definer, starred, macros)
        if definer != "providecommand" or name not in macros:
            macros[name] = macro
    return reader.position


def _read_macro(reader: "_Reader", definer: str, starred: bool, macros: Macros) -> Macro:
    if definer in _COMMAND_DEFINERS:
        count, default = reader.parameters()
        return Macro(reader.argument(), count, default)
    if definer == "DeclareMathOperator":
        return Macro(f"\\operatorname{'*' * starred}{{{reader.argument()}}}")
    if definer == "DeclareSIUnit":
        return Macro(reader.argument())
    if definer == "let":
        reader.accept("=")
        target = reader.argument()
        return (target[:1] == "\\" and macros.get(target[1:])) or Macro(target, alias=True)
    if definer.startswith("DeclarePairedDelimiter"):
        # The optional argument is a size such as \big, and a star asks for \left and \right.
        return Macro(f"\\left{reader.argument()} #2 \\right{reader.argument()}", 2, "*")
    first, *rest = re.split(r"#([1-9])", reader.parameter_text())
    if rest[::2] != [str(number + 1) for number in range(len(rest) // 2)]:
        raise ValueError("its parameters must be numbered in order, from #1")
    delimiters = tuple(text.strip() for text in (first, *rest[1::2]))
    return Macro(reader.argument(), len(rest) // 2, None, delimiters if any(delimiters) else ())


def _package(name: str) -> Macros:
    if name == "physics":
        return {
            **{name: from_config(name, body) for name, body in packages.PHYSICS.items()},
            **{
                name: Macro("", overloads=tuple(bodies.items()))
                for name, bodies in packages.PHYSICS_OVERLOADS.items()
            },
        }
    if name not in packages.NEEDLESS:
        raise ValueError(f"Anki cannot load a package `{name}` for one card")
    return {}


def _colour(model: str, values: str) -> str:
    """The colour as CSS writes it."""
    if model == "HTML" and re.fullmatch("[0-9A-Fa-f]{6}", values):
        return "#" + values
    full = {"rgb": 1, "gray": 1, "RGB": 255}.get(model)
    parts = values.split(",") * (3 if model == "gray" else 1)
    numbers = [float(part) for part in parts if re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*", part)]
    if not full or not len(parts) == len(numbers) == 3 or max(numbers) > full:
        raise ValueError("a colour is `{rgb}{1,0.5,0}`, `{RGB}{255,128,0}` or `{gray}{0.5}`")
    return "#" + bytes(int(255 * number / full) for number in numbers).hex()


def _highest_parameter(body: str) -> int:
    # A colour such as {#1f77b4} is no parameter.
    body = re.sub(r"(color(?:box)?\s*)\{#(?:[0-9A-Fa-f]{3}){1,2}\}", r"\1", body)
    return max((int(n) for n in _PARAMETER.findall(body) if n.isdigit()), default=0)


class _Reader:
    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self._limit = position + _MAX_DEFINITION
        self.position = position

    def accept(self, character: str) -> bool:
        found = self._next() == character
        self.position += found
        return found

    def argument(self) -> str:
        if self._next() == "{":
            return self._group()
        return self._take(_ONE_TOKEN, "a part of it is missing")

    def name(self) -> str:
        name = self.argument().strip().removeprefix("\\")
        if not re.fullmatch(r"[A-Za-z]+|.", name):
            raise ValueError("a macro's name is a backslash and the letters a to z")
        return name

    def parameters(self) -> tuple[int, str | None]:
        """The `[2][default]` of a \\newcommand."""
        count = self._group().strip() if self._next() == "[" else "0"
        if not re.fullmatch("[0-9]", count):
            raise ValueError("the number of arguments must be from 0 to 9")
        return int(count), self._group() if self._next() == "[" else None

    def parameter_text(self) -> str:
        return self._take(_PARAMETER_TEXT, "its body, in braces, is missing")

    def _next(self) -> str:
        self._take(_SPACE, "")
        return self._text[self.position : self.position + 1]

    def _take(self, pattern: re.Pattern[str], complaint: str) -> str:
        match = pattern.match(self._text, self.position)
        if not match:
            raise ValueError(complaint)
        self.position = match.end()
        return match[0]

    def _group(self) -> str:
        start = self.position
        end = group_end(self._text, start, self._limit)
        if end is None:
            raise ValueError(
                f"its `{self._text[start]}` is not closed within {_MAX_DEFINITION:,} characters"
            )
        self.position = end
        return self._text[start + 1 : end - 1]
