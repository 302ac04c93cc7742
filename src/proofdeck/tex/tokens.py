"""Splits TeX into tokens that remember their place in the source, and joins them again."""

import re
from collections.abc import Iterable
from string import ascii_letters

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
    rf"|(?:\\[A-Za-z]+|\\[^{FIRST_MARK}-\U0010ffff]|[^{{}}])[\u0300-\u036f\u20d0-\u20ef]{{0,4}}"
    r"|[{}]"
)
_GROUPING = re.compile(r"\\.|[{}\]]", re.DOTALL)


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Commands, `\\begin{name}`, runs of spaces or of raised letters, and single characters."""
    return [(match[0], offset + match.start(), 0) for match in _TOKEN.finditer(text)]


def join(tokens: Iterable[Token]) -> str:
    """The tokens' text, with a space wherever two would run into one."""
    return "".join(spaced(tokens))


def spaced(tokens: Iterable[Token]) -> list[str]:
    """The text of each token, after the space that it may need."""
    pieces = []
    clashes = ""
    for text, _, _ in tokens:
        first = text[0]
        pieces.append(" " + text if first in clashes else text)
        if first == "\\":
            # Anki would take the end of `\\)` for the end of the formula.
            clashes = ")]" if text == "\\\\" else ascii_letters if text[1:].isalpha() else ""
        elif clashes and first < FIRST_MARK:  # Anki removes the marks, so they separate nothing
            clashes = ""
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
