"""Finds what Anki and MathJax read in a field before any browser does: formulas, blanks, sounds.

Each becomes an element or a piece of markup, so that the field can then be parsed as plain HTML.
"""

import html
import re
from collections.abc import Iterator

from proofdeck.apkg.syntax import BLANK_OPENING, SOUND
from proofdeck.importers.markup.from_latex import formula_element, latex_as_html
from proofdeck.importers.markup.spelling import CLOSE, OPEN, markup

_ELEMENTS = (
    "a|abbr|address|anki-mathjax|article|aside|audio|b|bdi|bdo|big|blockquote|body|br|button|canvas|caption"
    "|center|cite|code|col|colgroup|dd|del|details|dfn|div|dl|dt|em|figcaption|figure|font|footer"
    "|h[1-6]|head|header|hr|html|i|iframe|img|input|ins|kbd|label|li|link|main|mark|math|meta|nav|ol"
    "|p|pre|q|rb|rp|rt|ruby|s|samp|script|section|small|source|span|strike|strong|style|sub|summary"
    "|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var|video|wbr"
)
# Strict about attributes, so that the middle of `a<b and c>d` is not taken for a tag.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>\\]+))*\s*/?"""
KNOWN_TAG = re.compile(rf"<(/?)({_ELEMENTS}){_ATTRIBUTES}>", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""(?=[<\\\[{{}}:]) (?:
        (?P<tag></?(?P<name>[a-z][\w:-]*+)(?:\s(?:"[^"]{{0,2000}}"|[^<>])*+|/)?>)
      | (?P<less><(?=[a-z/?] | !(?!--|\[if\b|\[endif|doctype)))
      | (?P<formula>\\[(\[] | \[\$\$?\] | \[latex\])
      | (?P<comment><!--)
      | \[sound:(?P<sound>[^\[\]\n]+)\]
      | (?P<speech>\[anki:tts[^\[\]]*\] | \[/anki:tts\])
      | (?-i:(?P<opening>{BLANK_OPENING.pattern})) | (?P<hint>::) | (?P<closing>\}}\}}) )""",
    re.VERBOSE | re.IGNORECASE,
)
_ENDS = {
    r"\(": re.compile(r"(?<!\\)(?:\\\\)*+(\\\))"),
    r"\[": re.compile(r"(?<!\\)(?:\\\\)*+(\\\])"),
    "[$]": re.compile(r"(\[/\$\])"),
    "[$$]": re.compile(r"(\[/\$\$\])"),
    "[latex]": re.compile(r"(\[/latex\])", re.IGNORECASE),
    "<!--": re.compile("(-->)"),
}
_BREAKS = r"(?:</?(?:div|p|br)\b[^<>]*>|\s|&nbsp;){1,20}+"
_BREAKS_AFTER_OPENING = re.compile(rf"({OPEN}\{{\{{c[\d,]+::{CLOSE})({_BREAKS})", re.IGNORECASE)
_BREAKS_BEFORE_CLOSING = re.compile(rf"({_BREAKS})({OPEN}\}}\}}{CLOSE})", re.IGNORECASE)


def as_html(field: str, *, blanks: bool) -> str:
    """The field with <anki-mathjax> for formulas, <audio> for sounds, and blanks as markup."""
    pieces: list[str] = []
    marks: list[tuple[str, int]] = []  # of blanks, with their places in `pieces`
    closed = {name.lower() for name in re.findall(r"</([\w:-]+)", field)}
    unended: set[str] = set()
    code_depth = position = 0
    while token := _TOKEN.search(field, position):
        pieces.append(field[position : token.start()])
        text, position, kind = token[0], token.end(), token.lastgroup
        if kind == "tag":
            name = token["name"].lower()
            if name in ("pre", "code", "script", "style", "anki-mathjax", "math"):
                code_depth = max(0, code_depth + (-1 if text[1] == "/" else 1))
            elif name not in closed and not _stands_alone(text, name):
                text, position = "&lt;", token.start() + 1  # such as vector<int>
        elif kind == "less":
            text = "&lt;"
        elif kind == "comment" or (kind == "formula" and not code_depth):
            opening = text.lower()
            if opening not in unended and (end := _ENDS[opening].search(field, position)):
                inside, position = field[position : end.start(1)], end.end()
                text = "" if kind == "comment" else _formula(opening, inside, blanks)
            else:
                unended.add(opening)
                text = html.escape(text)
        elif kind in ("sound", "speech"):
            text = _audio(token["sound"]) if token["sound"] else ""
        elif blanks and kind in ("opening", "hint", "closing"):
            marks.append((kind, len(pieces)))
        pieces.append(text)
    for index in _of_closed_blanks(marks):
        pieces[index] = markup(pieces[index])
    result = "".join(pieces) + field[position:]
    if OPEN in result:  # the editor leaves line breaks just inside a blank
        result = _BREAKS_BEFORE_CLOSING.sub(r"\2\1", _BREAKS_AFTER_OPENING.sub(r"\2\1", result))
    return result


def _of_closed_blanks(marks: list[tuple[str, int]]) -> Iterator[int]:
    """Any other mark is only text."""
    open_blanks: list[list[int]] = []
    for kind, index in marks:
        if kind == "opening":
            open_blanks.append([index])
        elif kind == "hint" and open_blanks and len(open_blanks[-1]) == 1:
            open_blanks[-1].append(index)
        elif kind == "closing" and open_blanks:
            yield from (*open_blanks.pop(), index)


def tex_without_blanks(tex: str) -> str:
    """A space, which means nothing to TeX, keeps `{{c1::` from opening a blank."""
    return BLANK_OPENING.sub(lambda match: "{ " + match[0][1:], tex)


def formulas_in(field: str) -> list[str]:
    found = re.findall(r"<anki-mathjax[^>]*>([^<]*)", as_html(field, blanks=False))
    return [html.unescape(tex) for tex in found]


def _stands_alone(tag: str, name: str) -> bool:
    return name in ("img", "source", "input", "hr", "mspace", "none", "mprescripts") or bool(
        tag.endswith(('"/>', '" />')) or KNOWN_TAG.fullmatch(tag)
    )


def _audio(name: str) -> str:
    return f'<audio src="{html.escape(html.unescape(name))}"></audio>'


def _formula(opening: str, inside: str, blanks: bool) -> str:
    """An editor leaves tags in a formula. Sounds, and tags with no partner, are put after it."""
    unpaired: list[re.Match[str]] = []

    def without(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if tag[1] and unpaired and not unpaired[-1][1] and unpaired[-1][2].lower() == name:
            unpaired.pop()
        elif name != "br":
            unpaired.append(tag)
        return "\n" if name in ("br", "div", "p") else ""

    sounds = "".join(map(_audio, SOUND.findall(inside)))
    tex = html.unescape(KNOWN_TAG.sub(without, SOUND.sub("", inside))).replace("\xa0", " ")
    if not blanks:
        tex = tex_without_blanks(tex)
    if opening == "[latex]":
        element = latex_as_html(tex)
    else:
        element = formula_element(tex, display=opening in (r"\[", "[$$]"))
    return element + "".join(tag[0] for tag in unpaired) + sounds
