"""Carries an edit over from one spelling of a card to another.

`old` and `new` are the importer's Markdown for the note before and after the edit. The source says
what `old` says in the author's own way, with macros, line breaks and comments, and that stays.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from proofdeck.importers.markup.segments import segments
from proofdeck.source.addresses import DEFINITION

_UNSHOWN, _PARAGRAPH = "\0", "\n\n"
_MOST_ALIGNED = 8_000  # tokens: aligning them all takes quadratic time
_CHECK_BLOCK = re.compile(r"[\s>]*[`~]{3,}[ \t{.]*check\b", re.IGNORECASE)
_SPACING = r"(?P<attached>(?:[ \t]*\n?\0+)+)|(?P<gap>(?:\n[ \t>]*|[ \t\0])+)"
# From the finest: words and signs, whole formulas, and whole paragraphs.
_GRAINS = (
    r"\\?\w+|.",
    r"\$\$(?s:[^\0]+?)\$\$|\$[^$\0]+\$|\\?\w+|.",
    r"(?:[^\n\0]|\n(?![ \t>]*[\n\0]))+",
)


def patched(source: str, old: str, new: str) -> Iterator[str]:
    """Guesses at the source with the edit, from the one that changes least."""
    for grain in _GRAINS:
        yield _merged(*(_Tokens(text, grain) for text in (source, old, new)))


class _Tokens:
    """Equal keys show the same, however a paragraph is wrapped."""

    def __init__(self, markdown: str, grain: str) -> None:
        self.texts: list[str] = []
        self.keys: list[str] = []
        self.unshown: set[int] = set()
        for index, token in enumerate(re.finditer(f"{_SPACING}|{grain}", _masked(markdown))):
            self.texts.append(markdown[token.start() : token.end()])
            self.unshown |= {index} if _UNSHOWN in token[0] else set()
            if token["gap"]:
                breaks = token[0].count("\n") + (self.keys[-1:] == [_UNSHOWN])
                self.keys.append(_PARAGRAPH if breaks > 1 else " ")
            else:
                self.keys.append(_UNSHOWN if token["attached"] else " ".join(token[0].split()))
        self.end = len(self.keys)  # before the space and the comments that end it
        while self.end and not self.keys[self.end - 1].strip(" \n\0"):
            self.end -= 1


def _masked(markdown: str) -> str:
    """With NUL for each character of what no field holds."""
    parts = []
    for kind, _, text in segments(markdown):
        if kind == "comment" or (kind == "fence" and _CHECK_BLOCK.match(text)):
            text = _UNSHOWN * len(text)
        elif kind == "prose":
            text = DEFINITION.sub(lambda link: re.sub(".", _UNSHOWN, link[0]), text)
        parts.append(text)
    return "".join(parts)


def _matches(first: list[str], second: list[str]) -> dict[int, int]:
    is_long = len(first) > _MOST_ALIGNED
    blocks = SequenceMatcher(None, first, second, autojunk=is_long).get_matching_blocks()
    return {a + step: b + step for a, b, size in blocks for step in range(size)}


def _merged(source: _Tokens, old: _Tokens, new: _Tokens) -> str:
    """Between the tokens that all three share, the source stays unless the edit lies there."""
    in_source = _matches(old.keys[: old.end], source.keys[: source.end])
    in_new = _matches(old.texts[: old.end], new.texts[: new.end])
    shared = [(at, in_source[at], in_new[at]) for at in sorted(in_source.keys() & in_new.keys())]
    places = [(-1, -1, -1), *shared, (old.end, source.end, new.end)]
    parts, done = [], 0
    for (o, s, n), (o_end, s_end, n_end) in pairwise(places):
        went, came = old.texts[o + 1 : o_end], new.texts[n + 1 : n_end]
        if went == came:
            continue
        start = in_source.get(o + 1, s + 1) if went else s + 1
        if went and came[: len(went)] == went:  # it adds to what the source spells otherwise
            went, came, start = [], came[len(went) :], s_end
        elif went and came[-len(went) :] == went:
            went, came = [], came[: -len(went)]
        elif not went and old.keys[o].isspace():  # an addition joins the word that it touches
            start = s_end
        if came and "\n" in came[0] and source.keys[start : start + 1] == [_UNSHOWN]:
            start += 1  # a heading keeps its comment
        stop = max(start, in_source.get(o_end - 1, s_end - 1) + 1) if went else start
        kept = [source.texts[at] for at in range(start, stop) if at in source.unshown]
        parts += [*source.texts[done:start], *came, *kept]
        done = stop
    return "".join(parts + source.texts[done:])
