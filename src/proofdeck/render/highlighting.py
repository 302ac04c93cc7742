"""Code as runs of text, each with its class in card.css."""

from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

# Lexers are regular expressions, and some take quadratic time on a very long line.
_LONGEST_CODE = 20_000
_LONGEST_LINE = 500
_CLASSES = {
    Token.Comment.Preproc: "keyword",
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Generic.Deleted: "keyword",
    Token.Generic.Inserted: "string",
    Token.String: "string",
    Token.Number: "number",
    Token.Name.Builtin: "name",
    Token.Name.Class: "name",
    Token.Name.Decorator: "name",
    Token.Name.Function: "name",
    Token.Name.Tag: "name",
}


def runs(code: str, language: str) -> list[tuple[str, str]]:
    """(class, text) pairs whose texts add up to `code`."""
    lexer = _lexer(language)
    if not lexer or len(code) > _LONGEST_CODE or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return [("", code)]
    found: list[tuple[str, str]] = []
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        name = _class_of(token)
        if found and found[-1][0] == name:
            text = found.pop()[1] + text
        found.append((name, text))
    if "".join(text for _, text in found) != code + "\n":  # a few lexers drop or reorder text
        return [("", code)]
    return [*found[:-1], (found[-1][0], found[-1][1][:-1])]


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@cache
def _class_of(token: _TokenType) -> str:
    return next((name for kind, name in _CLASSES.items() if token[: len(kind)] == kind), "")
