"""Splits TeX into tokens that remember their place in the source, and joins them again."""

import re
from collections.abc import Iterable

from proofdeck.tex.problems import MAX_NESTING

# The text, its offset in the source, and how many macros deep it was made. A token from a macro's
# body has the offset of the call. Plain tuples: a large deck makes millions.
Token = tuple[str, int, int]

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵅᵝᵞᵟᶿᵠᵡ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ"
FIRST_MARK = "\U000f0000"  # from here on, characters stand for the two ends of each blank

_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[^{}\\]*\}"
    r"|\\verb(?![A-Za-z])\s*(?P<fence>\S)(?s:.){0,999}?(?P=fence)"
    r"|[ \t\n\r]+"
    rf"|[{SUPERSCRIPTS}]+|[{SUBSCRIPTS}]+"
    rf"|(?:\\[A-Za-z]+|\\[^{FIRST_MARK}-\U0010ffff]|[^{{}}])[\u0300-\u036f\u20d0-\u20ef]*"
    r"|[{}]"
)
_GROUPING = re.compile(r"\\.|[{}\]]", re.DOTALL)


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Commands, `\\begin{name}`, runs of spaces or of raised letters, and single characters."""
    return [(match[0], offset + match.start(), 0) for match in _TOKEN.finditer(text)]


def _is_word(text: str) -> bool:
    """Whether the token is a command that a following letter would become part of."""
    return text[0] == "\\" and text[1:].isalpha() and text.isascii()


def join(tokens: Iterable[Token]) -> str:
    """The tokens' text, with a space wherever two would run into one."""
    return "".join(spaced(tokens))


def spaced(tokens: Iterable[Token]) -> list[str]:
    """The text of each token, after the space that it may need."""
    pieces = []
    last = ""
    for text, _, _ in tokens:
        first = text[0]
        if last == "\\\\":  # Anki sees the formula's end in `\\)`, and an option in `\\[...]`
            apart = first in ")]" or first >= FIRST_MARK
        else:
            apart = last[:1] == "\\" and first.isalpha() and first.isascii() and _is_word(last)
        pieces.append(" " + text if apart else text)
        if first < FIRST_MARK or apart:  # Anki removes the marks, so they separate nothing
            last = text
    return pieces


def group_end(text: str, start: int, limit: int) -> int | None:
    """The offset after the `{…}` or `[…]` that opens at `start`, if it closes before `limit`."""
    closer = "}" if text[start] == "{" else "]"
    depth = 0
    for match in _GROUPING.finditer(text, start + 1, limit):
        if match[0] == closer and not depth:
            return match.end()
        depth += (match[0] == "{") - (match[0] == "}")
        if not 0 <= depth <= MAX_NESTING:
            break
    return None
