"""Emacs's org-drill: Org's markup as Markdown, and the sides of an entry."""

import re
import textwrap
from collections.abc import Callable
from itertools import count

from proofdeck.importers.formats.table import role_of
from proofdeck.importers.markup.segments import Parts, replaced
from proofdeck.importers.markup.spelling import blank, code_span, joined, link_target
from proofdeck.importers.text_file import TextFile
from proofdeck.mediatypes import IMAGES

_DRILL = r"[ \t](?=:(?:[\w@\#%]+:)*drill:)"
_BODY = r"(?:(?!\*+[ ]).*\n)*+"
ENTRY = rf"""^(?P<level>\*+)[ ] (?P<title>.*?) {_DRILL}(?P<tags>\S+)[ \t]*\n (?P<front>{_BODY})
             (?P<back>(?:(?P=level)\*+[ ](?!.*{_DRILL}).*\n{_BODY})*+)
           | ^(?P<level2>\*+)[ ] (?P<topic>.*?) (?P<syntax>[ \t]:[\w@\#%:]+:[ \t]*)?$
           | ^(?i:\#\+title:(?P<deck>.*) | \#\+filetags:(?P<tags2>.*))"""

_DRAWER = re.compile(
    r"(?mi)^[ \t]*:(?:PROPERTIES|LOGBOOK):[ \t]*\n(?:(?!\*|:PROP).*\n)*?[ \t]*:END:"
)
_OTHER_LINE = re.compile(r"(?mi)^(?![ \t]*:(?:ID|DRILL_CARD_TYPE):).*")
_PROPERTY = re.compile(r"^[ \t]*:(ID|DRILL_CARD_TYPE):[ \t]*(\S*)", re.MULTILINE | re.IGNORECASE)
_BLOCK = re.compile(r"^([ \t]*)#\+(?:begin|end)_(?:src|example)\b[ ]?([\w+-]*).*", re.M | re.I)
_SUBHEADING = re.compile(r"^\*+[ ]+(?P<title>.*)", re.MULTILINE)
_BLANK = re.compile(r"(<)?(?<!!)(?<![-+] (?=\[[ X-]\]))\[(?!fn:)(?P<text>[^\[\]]+)\](?(1)>|(?!\())")
_HINT_MARK = re.compile(r"\|\|")
_BARE_TABLE = re.compile(r"(?<!\|\n)^(?=(?P<row>\|.*\|)[ ]*\n(?!\|-))", re.MULTILINE)
_WRAPPED = re.compile(r"(?<=[^\n|\\]{54}[^\n|\\.:?!])\n[ \t]*(?=[^\W\d])")


def _between(mark: str) -> str:
    inside = rf"(?P<text>(?![\s{mark}])[^\n{mark}]+(?<=\S))"
    return rf"""(?<![^\s("'\[]){mark}{inside}{mark}(?![^\s.,;:!?)"'\]-])"""


def _link(link: Parts) -> str:
    address, text = link["address"].removeprefix("file:"), link.get("text", "")
    if f".{address.rpartition('.')[2].lower()}" in IMAGES:
        return f"![{text}]({link_target(address)})"
    return f"[{text or address}]({link_target(address)})" if "://" in address else text or address


_REWRITES: list[tuple[str, str | Callable[[Parts], str]]] = [
    (r"^[ \t]*(?:(?:SCHEDULED|DEADLINE|CLOSED): .*|#(?: .*)?$)", ""),
    (r"^[ \t]*#\+(?i:caption:|(?!title|filetags).*)", ""),
    (r"^(?P<margin>[ \t]*): (?P<code>.*)", lambda line: line["margin"] + code_span(line["code"])),
    *((_between(mark), lambda parts: code_span(parts["text"])) for mark in "=~"),
    (_between(r"\*"), "**{text}**"),
    (_between("/"), "*{text}*"),
    (_between("_"), "<u>{text}</u>"),
    (_between(r"\+"), "~~{text}~~"),
    (r"(?<=[\w)])\*(?=[\w(])", r"\*"),
    (r"\[\[(?P<address>[^\[\]\n]+)\](?:\[(?P<text>[^\[\]\n]*)\])?\]", _link),
    (r"(?<=-)\+(?=-[-+]*\|[ ]*$)", "|"),
    (r"[ ]*\\\\$", "\\"),
]


def as_markdown(text: str) -> str:
    """On the same lines. Headlines stay, and so do the properties that bear on a card."""
    text = _DRAWER.sub(lambda drawer: _OTHER_LINE.sub("", drawer[0]), text)
    text = _BLOCK.sub(r"\1```\2", text)
    for pattern, replacement in _REWRITES:
        text = replaced(text, re.compile(pattern, re.MULTILINE), replacement, by_line=True)
    return text


def arrange(entry: Parts, _: TextFile) -> list[Parts]:
    """org-drill shows an entry's headline and text, and hides its brackets and subheadings."""
    properties = _PROPERTY.findall(entry["front"] + entry["back"])
    own = {key.upper(): value for key, value in _PROPERTY.findall(entry["front"])}
    kind, title, body = own.get("DRILL_CARD_TYPE", "simple"), entry["title"], _text(entry["front"])
    has_sides = "sided" in kind
    syntax = ["drill", *(word for pair in properties for word in pair)]
    shown, hidden = [body], list[str]()
    for section in replaced(entry["back"], _SUBHEADING, "\0{title}").split("\0")[1:]:
        name, _mark, text = section.partition("\n")
        role, text = role_of(re.sub(r"(?i)^\s*the ", "", name)), _text(text)
        is_label = bool(text) and (role in ("question", "answer") or (has_sides and not hidden[1:]))
        syntax += [name] * is_label
        is_named = text and not is_label
        text = joined(f"**{name.strip()}**", text) if is_named else text or name
        (shown if is_label and role == "question" and not body else hidden).append(text)
    front = _with_blanks(joined(title.strip(), *shown), kind)
    tags = " ".join(tag for tag in entry["tags"].split(":") if tag != "drill")
    parts = {"id": own.get("ID", ""), "tags": tags, "syntax": " ".join(syntax)}
    if not re.match("simple|twosided|hide1|hidefirst|hidelast|multicloze", kind):
        parts["remark"] = f"org-drill's card type {kind!r} has no like here, so this card asks less"
    if has_sides and hidden[1:]:
        extra = joined(title.strip(), *shown, *hidden[2:])
        return [parts | {"front": hidden[0], "back": hidden[1], "extra": extra, "reversed": ""}]
    if not hidden and "{{c" not in front:  # nothing is hidden, so only the headline can be asked
        front, hidden = title, shown
    return [parts | {"front": front, "back": joined(*hidden)}]


def _text(body: str) -> str:
    """Emacs shows every line break, but those of a filled paragraph mean nothing."""
    text = textwrap.dedent(_PROPERTY.sub("", body)).strip("\n").rstrip() + "\n"
    text = replaced(text, _BARE_TABLE, lambda t: _empty_header(t["row"].count("|") - 1))
    return replaced(text, _WRAPPED, " ").rstrip()


def _empty_header(width: int) -> str:
    return f"\n|{' |' * width}\n|{'---|' * width}\n"


def _with_blanks(text: str, kind: str) -> str:
    """A simple card hides all its brackets at once, and the others one at a time."""
    places, last = count(1), replaced(text, _BLANK, "\0").count("\0")
    only = {"hidefirst": 1, "hidelast": last}.get(kind)

    def written(bracket: Parts) -> str:
        place, hidden = next(places), replaced(bracket["text"], _HINT_MARK, "::")
        if only and place != only:
            return hidden
        return blank(1 if only or kind == "simple" else place, hidden)

    return replaced(text, _BLANK, written)
