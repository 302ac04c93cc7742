"""Decides how far a typed `√` reaches."""

from collections.abc import Callable

from proofdeck.tex.arguments import SIGNATURES
from proofdeck.tex.macros import Macro
from proofdeck.tex.problems import ExpansionError
from proofdeck.tex.reader import BRACKETS, Reader, braced
from proofdeck.tex.tokens import SUBSCRIPTS, SUPERSCRIPTS, Token
from proofdeck.tex.vocabulary import KINDS

Lookup = Callable[[str], Macro | None]

ROOTS = {"√": r"\sqrt", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]"}
_SCRIPT_STARTS = "^_" + SUPERSCRIPTS + SUBSCRIPTS
_NO_OPERANDS = frozenset("dnoR;&")  # kinds of token: a bracket, a function, an operator, a break


def radicand(reader: Reader, root: Token, macro_named: Lookup) -> list[Token]:
    """What a `√` covers: a bracket, or a number or symbol with its sign and its scripts."""
    first = reader.peek()
    if first in BRACKETS:
        reader.waiting.pop()
        return reader.until((BRACKETS[first],), root, first)
    tokens = [reader.waiting.pop()] if first in ("-", "−", "|", r"\left") else []
    if first == "|":
        return [*tokens, *reader.until(("|",), root), *tokens]
    if first == r"\left":
        inside = reader.until((r"\right",), root, first)
        return [*tokens, *inside, (r"\right", root[1], 0), *(reader.argument(root) or [])]
    tokens += _number(reader) or _symbol(reader, root, macro_named)
    while reader.waiting and (script := reader.waiting[-1][0])[0] in _SCRIPT_STARTS:
        tokens.append(reader.waiting.pop())
        if script in "^_":
            tokens += braced(_symbol(reader, root, macro_named), root[1])
    return tokens


def _number(reader: Reader) -> list[Token]:
    number = []
    while reader.waiting and reader.waiting[-1][0] in "0123456789.":
        number.append(reader.waiting.pop())
    if number and number[-1][0] == ".":
        reader.waiting.append(number.pop())
    return number


def _symbol(reader: Reader, call: Token, macro_named: Lookup) -> list[Token]:
    """One argument; if that is a bare command, with the command's own arguments."""
    tokens = reader.argument(call)
    if tokens is None or (len(tokens) == 1 and KINDS.get(tokens[0][0]) in _NO_OPERANDS):
        raise ExpansionError(call[1], "missing-argument", "`√` covers nothing", "write `√(…)`")
    command = tokens[0][0] if len(tokens) == 1 else ""
    macro = macro_named(command[1:]) if command[:1] == "\\" else None
    count = macro.arguments if macro else sum(map(SIGNATURES.get(command, "").count, "mt"))
    for argument in reader.arguments(call, Macro("", count)):
        tokens += braced(argument, call[1])
    return tokens
