"""Plain text, as typed into a spreadsheet or a study site, where `*` and `_` are no markup."""

import html
import re
from itertools import groupby

from proofdeck.importers.markup.anki_syntax import KNOWN_TAG
from proofdeck.importers.markup.segments import Segment, delimited, segments

_BULLET = re.compile(r"\s*[•◦▪‣]\s*(?=\S)")
LIST_NUMBER = re.compile(r"\s*([0-9]{1,3})\.\s+(?=\S)")
_TEX = re.compile(r"\\[A-Za-z]|[\^_=]")
_WORDLESS = re.compile(r"(?!.*(?:[A-Za-z]{3}| [a-z]{2} )).*[\w)\]|!'] ?")  # such as 2 + 2
_NEXT_VARIABLE = re.compile(r"[-=+*/.,;:(\[<>&|\s]\$[A-Za-z_{]")  # of PHP or a shell: $a=$b
_SURELY_HTML = re.compile(r"</\w+>|<img [^<>]*src=|\S<br ?/?>|<br ?/?>\S", re.IGNORECASE)
_CODE = re.compile(r"<(?:code|pre|script)\b|=\"[^\"]*\$", re.IGNORECASE)  # where `$` is no formula
_ENTITY = re.compile(r"&nbsp;|\w ?&(?:lt|gt|amp); ?[\w\\]")
_INDENTATION = re.compile(r"^(?:[ ]{2,}|[ ]*\t)[ \t]*(?=\S)", re.MULTILINE)


def looks_like_html(text: str) -> bool:
    """True of `<b>x</b>` and `a<br>b`, but not of `what does <br> do?` or `vector<int>`."""
    return bool((_SURELY_HTML.search(text) and KNOWN_TAG.search(text)) or _ENTITY.search(text))


def cell_as_field(cell: str) -> str:
    """A table's cell is plain text, unless it was plainly made for Anki."""
    if not looks_like_html(cell):
        return plain_as_field(cell)
    return (cell if _CODE.search(cell) else _with_formulas(cell)).replace("\n", "<br>")


def plain_as_field(text: str, *, dollars: bool = True) -> str:
    """The Anki field that shows `text` as typed. With `dollars`, `$x^2$` is a formula."""
    text = html.escape((_with_formulas(text) if dollars else text).strip(), quote=False)
    if "\n" not in text and not _BULLET.match(text):
        return text
    parts = []
    for marker, run in groupby(text.split("\n"), _marker):
        lines = list(run)
        numbers = [int(found[1]) for found in map(LIST_NUMBER.match, lines) if found]
        counts_up = len(numbers) > 1 and numbers == list(range(1, len(lines) + 1))
        if marker and (marker is _BULLET or counts_up):
            items = "".join(f"<li>{marker.sub('', line, count=1)}</li>" for line in lines)
            parts.append(f"<ol>{items}</ol>" if counts_up else f"<ul>{items}</ul>")
        else:
            parts += [_INDENTATION.sub(_unbreakable, line) + "<br>" for line in lines]
    return "".join(parts)


def _unbreakable(indentation: re.Match[str]) -> str:
    return "&nbsp;" * len(indentation[0].expandtabs(4))


def _marker(line: str) -> re.Pattern[str] | None:
    return next((marker for marker in (_BULLET, LIST_NUMBER) if marker.match(line)), None)


def _with_formulas(text: str) -> str:
    return (
        "".join(_with_anki_delimiters(part, text) for part in segments(text))
        if "$" in text
        else text
    )


def _with_anki_delimiters(segment: Segment, whole: str) -> str:
    kind, start, text = segment
    if kind != "formula" or text[0] != "$":
        return text
    opener, tex, _ = delimited(text)
    is_wordless = _WORDLESS.fullmatch(tex) and not whole[start - 1 : start].isalnum()  # 5$-10$
    if not (_TEX.search(tex) or is_wordless) or re.fullmatch(r"[A-Z_]{3,}\W*", tex):  # $MY_HOME/$A
        return text
    if opener == "$" and _NEXT_VARIABLE.match(whole, start + len(text) - 2):
        return text
    return rf"\({tex}\)" if opener == "$" else rf"\[{tex}\]"
