"""The little that the merge must know of a field's HTML."""

import re
from difflib import SequenceMatcher
from html import unescape
from itertools import accumulate
from typing import NamedTuple

TAG = re.compile(r"<(/?)(\w+)[^<>]*>")
FORMULA = re.compile(r"\\\(.*?\\\)|\\\[.*?\\\]", re.DOTALL)
HIDDEN = re.compile(r"<span hidden[^<>]*></span>")  # holds something for the card's script

_EMPHASIS = re.compile(r"<(/?)(strong|em)>")
_LAYOUT = re.compile(r'</?(?:p|div|br|blockquote|span)(?: class="[^"]*")?>| alt=""')
_VOID = frozenset("area br col embed hr img input source track wbr".split())
_MOST_ALIGNED = 4_000  # tokens: aligning them all takes quadratic time


class Stretch(NamedTuple):
    """A part of one text, and the part of another that stands in its place."""

    is_same: bool
    old: range
    new: range


def gist(html: str) -> str:
    """The same for a text as Anki's editor spells it, and as a build does."""
    html = _EMPHASIS.sub(lambda tag: f"<{tag[1]}{'b' if tag[2] == 'strong' else 'i'}>", html)
    return "".join(unescape(_LAYOUT.sub("", HIDDEN.sub("", html))).split())


def _nesting(tag: re.Match[str]) -> int:
    return 0 if tag[2].lower() in _VOID else -1 if tag[1] else 1


def is_balanced(html: str) -> bool:
    depths = [0, *accumulate(map(_nesting, TAG.finditer(html)))]
    return min(depths) == depths[-1] == 0


def top_level(html: str) -> list[str]:
    """Its outermost elements, and the text between them."""
    cuts, depth = [0], 0
    for tag in TAG.finditer(html):
        cuts += [tag.start()] * (not depth)
        depth = max(0, depth + _nesting(tag))
        cuts += [tag.end()] * (not depth)
    return [html[start:end] for start, end in zip(cuts, [*cuts[1:], len(html)], strict=True)]


def aligned(old: str, new: str, token: re.Pattern[str]) -> list[Stretch]:
    """`token` must match every character."""
    olds, news = ([found[0] for found in token.finditer(text)] for text in (old, new))
    old_at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in (olds, news))
    matcher = SequenceMatcher(None, olds, news, autojunk=len(olds) + len(news) > _MOST_ALIGNED)
    return [
        Stretch(kind == "equal", range(old_at[a], old_at[b]), range(new_at[c], new_at[d]))
        for kind, a, b, c, d in matcher.get_opcodes()
    ]
