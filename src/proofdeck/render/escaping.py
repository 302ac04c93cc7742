"""Makes text safe from the browser, from MathJax, and from Anki's own markup."""

import re
from functools import lru_cache

from proofdeck.source.pieces import PLACEHOLDERS

# Each alternative starts with one plain character, which lets a search skip all others.
# Anki acts on these even inside <code>.
_ANKI_TAG = r"\[(?=sound:|/?latex\]|/?\$\$?\]|/?anki:)"
_TYPING_BOX = r"\[(?<=\[\[)(?=type:)"
_DELIMITER = r"\\(?=[()\[\]]|\Z)"
_IN_BASIC = re.compile(rf"{_ANKI_TAG}|{_TYPING_BOX}|{_DELIMITER}|\{{(?=\{{)")
_IN_CLOZE = re.compile(rf"{_ANKI_TAG}|{_TYPING_BOX}(?=type:\s)|{_DELIMITER}|\{{|\}}|:(?!\s)")
_IN_FORMULA = re.compile(f"{_ANKI_TAG}|{_TYPING_BOX}")
_DOUBLED_BRACE = re.compile(rf"\}}(?=[}}{PLACEHOLDERS}]|\Z)")
_HINT_COLON = re.compile(rf":(?<=::)|:(?=[{PLACEHOLDERS}]|\Z)")
_OLD_FORM = re.compile("[\uf900-\ufaff\U0002f800-\U0002fa1f]")
_PUNCTUATION = re.compile(r"[$&<>\[\\\]{}:]")


def markup_escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def disarmed(html: str, cloze: bool) -> str:
    """HTML in which Anki finds no sound, LaTeX image, formula or blank."""
    return (_IN_CLOZE if cloze else _IN_BASIC).sub(_entity, html)


def escaped(text: str, cloze: bool) -> str:
    return disarmed(markup_escaped(text), cloze)


def attribute(value: str) -> str:
    return escaped(value, cloze=True).replace('"', "&quot;").replace("&#58;//", "://")


@lru_cache(maxsize=256)  # a topic is on each card of its file
def verbatim(text: str) -> str:
    """Text that stays inert whatever stands beside it."""
    # MathJax looks for `\(` in the page's text, where only an element can part the two.
    return _PUNCTUATION.sub(_entity, text).replace("&#92;", "<span>&#92;</span>")


def formula(tex: str, cloze: bool) -> str:
    """TeX for a field. It may hold the marks of blanks."""
    html = markup_escaped(tex)
    if "[" in html:
        html = _IN_FORMULA.sub(_entity, html)
    if cloze:
        html = _HINT_COLON.sub(_entity, _DOUBLED_BRACE.sub("} ", html))
    return html


def with_old_forms(html: str) -> str:
    """Anki normalises a field, which would turn a compatibility kanji into its usual form."""
    return html if html.isascii() else _OLD_FORM.sub(_entity, html)


def _entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
