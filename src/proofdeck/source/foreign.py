"""Other tools' syntax that a card would show raw."""

import re
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span

DIAGRAMS = frozenset("geojson mermaid plantuml stl tikz topojson".split())


class _Markup(NamedTuple):
    pattern: str
    code: str
    effect: str
    hint: str


_MARKUPS = (
    _Markup(
        r"!\[\[[^\[\]\n]{1,200}\]\]|\[sound:[^\[\]\n]{1,200}\]",
        "foreign-media",
        "is shown as typed, and no file is packed",
        "write ![](path), with the path from this file",
    ),
    _Markup(
        r"\[(?:latex|\$\$?)\]",
        "foreign-syntax",
        "is Anki's own mark for a formula, and starts none here",
        "put the formula between dollars, without the marks",
    ),
    _Markup(
        r"\\\\\((?=[^\n]{0,999}?\\\\\))|\\\\\[(?=(?s:.){0,999}?\\\\\])",
        "foreign-syntax",
        "starts no formula here, so the TeX after it is shown as typed",
        "write one backslash, or dollars",
    ),
    _Markup(
        r"\\begin\s*\{[^{}\n]{1,50}\}|\\(?:xymatrix|tikz)(?![A-Za-z])",
        "foreign-syntax",
        "starts no formula here, so the TeX after it is shown as typed",
        "put a formula between `$$`, and TeX that is to be read in backticks; a diagram needs"
        " `\\begin{CD}` between `$$`, or a picture",
    ),
    _Markup(
        r"\[\^[0-9]{1,3}\]|\[\^[-\w]{1,50}\](?=:\s)|(?<=[a-z.,]\^)\[[^\[\]\n]{9,200}\]",
        "foreign-syntax",
        "is a footnote, which a card shows as typed",
        "put the note in a closing `> [!NOTE]`, or a citation in the setting `source`",
    ),
    _Markup(
        r"\[!(?!(?i:note|tip|important|warning|caution)\])[A-Za-z]{3,20}\]",
        "foreign-syntax",
        "is no alert, and is shown as typed",
        "the alerts are NOTE, TIP, IMPORTANT, WARNING and CAUTION",
    ),
    _Markup(
        r"(?<=\))\{:?\s*(?:width|height)\s*=[^{}\n]{1,100}\}",
        "foreign-syntax",
        "is shown as typed, and sets no size",
        'write <img src="…" width="200">',
    ),
)
_ANY = re.compile("|".join(f"({markup.pattern})" for markup in _MARKUPS))


def markup_at(text: str, offset: int) -> Diagnostic | None:
    """A warning, which has no place yet."""
    if not (found := _ANY.match(text, offset)) or not found.lastindex:
        return None
    _, code, effect, hint = _MARKUPS[found.lastindex - 1]
    return Diagnostic(code, Span(""), f"`{found[0]}` {effect}", hint, "warning")
