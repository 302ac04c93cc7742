"""Which way a block runs: that of its first letter, as on GitHub.

It is settled here, since `dir="auto"` would go by a formula's TeX, and turn with a hidden blank.
"""

import re
import unicodedata
from collections.abc import Iterator

from proofdeck.source.blocks import Block, walk
from proofdeck.source.cards import Card
from proofdeck.source.pieces import PLACEHOLDER, Tag, index_of

_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_LANGUAGES = frozenset("ar ckb dv fa he ps sd syr ug ur yi".split())
_OPENING = re.compile(r'<\w+(?: class="[^"]*")?')


def needs_directions(card: Card) -> bool:
    """Whether a block of the card runs from right to left, and the author has not seen to it."""
    if card.is_ascii:
        return False
    texts = [card.heading, card.citation, *(one.text for one in walk(card.blocks))]
    if not any(_RIGHT_TO_LEFT.search(text) and direction(text, card) == "rtl" for text in texts):
        return False
    tags = (piece for piece in card.pieces if isinstance(piece, Tag))
    return not any(tag.name == "div" and "dir" in dict(tag.attributes) for tag in tags)


def text_of(blocks: list[Block]) -> str:
    return " ".join(block.text for block in walk(blocks))


def direction(text: str, card: Card) -> str:
    """Empty for scanned text without letters. Under `lang: ar`, any Arabic letter decides."""
    if card.settings.lang.partition("-")[0].lower() in _LANGUAGES and _RIGHT_TO_LEFT.search(text):
        return "rtl"
    classes = map(unicodedata.bidirectional, _own_letters(text, card))
    first = next((name for name in classes if name in ("L", "R", "AL")), "")
    return first and ("ltr" if first == "L" else "rtl")


def directed(html: str, way: str) -> str:
    """`html` starts with its block's tag."""
    return _OPENING.sub(rf'\g<0> dir="{way}"', html, count=1) if way else html


def _own_letters(text: str, card: Card) -> Iterator[str]:
    """Not those of a formula, of code, or of an element with a direction of its own."""
    closing = ""
    for character in text:
        if not PLACEHOLDER.match(character):
            yield " " if closing else character
        elif isinstance(piece := card.pieces[index_of(character)], Tag):
            if closing:
                closing = "" if piece.name == closing else closing
            elif piece.name == "bdi" or "dir" in dict(piece.attributes):
                closing = f"/{piece.name}"
