"""Builds formulas from the parts of others, and writes them as TeX for a reader."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, tokenize

_OPENING = {sign: tex for tex, sign in vocabulary.OPENING.items()} | {"|": "|", "‖": r"\|"}
_CLOSING = {sign: tex for tex, sign in vocabulary.CLOSING.items()} | {"|": "|", "‖": r"\|"}
_CONNECTIVES = {"implies": r"\implies", "iff": r"\iff", "exists": r"\exists"}
_SPACING = {Tok.GAP: r"\quad", Tok.ROW: r"\\", Tok.CELL: "&"}
_KINDS = {tex: words for words, tex in reversed(vocabulary.KINDS_IN_WORDS.items())}
_COMMAND_END = re.compile(r"\\[a-zA-Z]+$")
_SLOT = re.compile(r"#([a-zA-Z]+)")
_FIRST_SLOT = 0xA400  # of a script that no formula uses, whose letters stand in for slots
_BOUNDS = (Tok.RELATION, Tok.CELL, Tok.ROW)
_WHOLES = (Tok.NAME, Tok.GROUP, Tok.TABLE)
_INFIX = ("+", "-", r"\pm", r"\mp", r"\cdot", r"\times", r"\mid")


def tex_of(tokens: Tokens) -> str:
    tex, before = "", Token(Tok.END)
    for token in tokens:
        piece = _written(token)
        if token.spaced or before.kind == token.kind == Tok.NUMBER:
            tex += r"\," if tex else ""
        elif tex and token.kind != Tok.SCRIPT and _are_apart(tex, before, token, piece):
            tex += " "
        tex, before = tex + piece, token
    return tex


def _are_apart(tex: str, before: Token, token: Token, piece: str) -> bool:
    if tex == "-":
        return False
    return (
        _is_infix(before)
        or _is_infix(token)
        or before.is_op(",")
        or (before.kind == Tok.SCRIPT and piece[:1].isalnum())
        or (tex[-1] == "|" and piece[:1] == "|")
        or (piece[:1].isalnum() and bool(_COMMAND_END.search(tex[-20:])))
    )


def _is_infix(token: Token) -> bool:
    return token.kind in (Tok.RELATION, Tok.CONNECTIVE, *_SPACING) or token.is_op(*_INFIX)


def _written(token: Token) -> str:
    parts, text = [tex_of(part) for part in token.parts], token.text
    match token.kind:
        case Tok.WORD:
            is_command = f"\\{text}" in vocabulary.OPERATOR_COMMANDS and "argm" not in text
            return f"\\{text}" if is_command else rf"\mathrm{{{text}}}"
        case Tok.TEXT:
            return rf"\text{{{text}}}"
        case Tok.CONNECTIVE:
            return _CONNECTIVES.get(text, rf"\text{{ {text} }}")
        case Tok.KIND:
            return rf"\text{{ for {_KINDS[text]} }}"
        case Tok.OPEN | Tok.CLOSE:
            return (_OPENING if token.kind == Tok.OPEN else _CLOSING).get(text, "")
        case Tok.GROUP if text in ("()", "[]"):
            return text[0] + parts[0] + text[1]
        case Tok.GROUP:
            return (
                rf"\left{_OPENING.get(text[0], '.')} {parts[0]} \right{_CLOSING.get(text[1], '.')}"
            )
        case Tok.SCRIPT:
            return text + (parts[0] if len(parts[0]) == 1 else f"{{{parts[0]}}}")
        case Tok.FRAC | Tok.BINOM:
            return rf"\{token.kind.value}{{{parts[0]}}}{{{parts[1]}}}"
        case Tok.SQRT:
            return rf"\sqrt{f'[{parts[1]}]' if parts[1] else ''}{{{parts[0]}}}"
        case Tok.ACCENT:
            return f"{text}{{{parts[0]}}}"
        case Tok.TABLE:
            name = "matrix" if text == "array" else text
            return rf"\begin{{{name}}} {parts[0]} \end{{{name}}}"
    return _SPACING.get(token.kind, text)


def tokens_of(chain: Chain) -> Tokens:
    tokens = chain.sides[0]
    for relation, side in zip(chain.relations, chain.sides[1:], strict=True):
        tokens += (relation, *side)
    return tokens


def related(left: Tokens, relation: str, right: Tokens, at: int = -1) -> Chain:
    return Chain((left, right), (Token(Tok.RELATION, relation, at=at),))


def bracketed(tokens: Tokens) -> Token:
    return Token(Tok.GROUP, "()", (tokens,), tokens[0].at if tokens else 0)


def rewritten(tokens: Tokens, rewrite: Callable[[Tokens], Tokens]) -> Tokens:
    """With `rewrite` applied to every row of tokens, the innermost first."""
    return rewrite(
        tuple(
            Token(t.kind, t.text, tuple(rewritten(p, rewrite) for p in t.parts), t.at, t.spaced)
            if t.parts
            else t
            for t in tokens
        )
    )


def steps_of(chain: Chain) -> list[Chain]:
    return [chain.between(n, n + 1) for n in range(len(chain.relations))]


def joined(parts: Iterable[Tokens], sign: str = ",") -> Tokens:
    separator = tokenize(sign)
    return tuple(token for part in parts for token in (*separator, *part))[len(separator) :]


def replaced(tokens: Tokens, old: Tokens, new: Tokens) -> Tokens:
    """Everywhere."""

    def in_row(row: Tokens) -> Tokens:
        for place in range(len(row) - len(old) + 1):
            if row[place : place + len(old)] == old:
                return (*row[:place], *new, *in_row(row[place + len(old) :]))
        return row

    return rewritten(tokens, in_row)


def slots_in(template: str) -> list[str]:
    return list(dict.fromkeys(_SLOT.findall(template)))


@cache
def _template(template: str) -> tuple[Tokens, dict[str, str]]:
    letters = {slot: chr(_FIRST_SLOT + n) for n, slot in enumerate(slots_in(template))}
    tokens = tokenize(_SLOT.sub(lambda slot: f" {letters[slot[1]]}", template))
    return tokens, {letter: slot for slot, letter in letters.items()}


def fill(template: str, values: Mapping[str, Tokens] | None = None, **more: Tokens) -> Tokens:
    """With each `#name` replaced, in brackets unless it stands alone or is one symbol."""
    tokens, slots = _template(template)
    given = {**(values or {}), **more}

    def in_row(row: Tokens) -> Tokens:
        filled: list[Token] = []
        for place, token in enumerate(row):
            if token.text not in slots:
                filled.append(token)
                continue
            value = given[slots[token.text]]
            neighbours = (*row[max(place - 1, 0) : place], *row[place + 1 : place + 2])
            is_alone = all(one.kind in _BOUNDS or one.is_op(",") for one in neighbours)
            is_whole = value[0].kind in _WHOLES and all(t.text == "_" for t in value[1:])
            filled += value if is_alone or is_whole else (bracketed(value),)
        return tuple(filled)

    return rewritten(tokens, in_row)
