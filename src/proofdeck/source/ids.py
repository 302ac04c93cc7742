"""A card's identity: its id, the GUID made from it, and the comment that pins it."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping

from proofdeck.files import decode, encode_like
from proofdeck.source.metadata import comment

_SLUG_LENGTH = 32
_FILLER = frozenset("a an are do does how in is of the to what which why".split())
_NOT_WORDS = re.compile(r"\\(?:math\w+|text\w*|frac|left|right)|\{\{c[0-9,]+::|<[^<>]*>")
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


def derive_id(question: str, text: str) -> str:
    """A few words of the question, and a hash of the card's text that ignores its spacing."""
    letters = unicodedata.normalize("NFKD", _NOT_WORDS.sub(" ", question[:200]).lower())
    words = re.findall(r"[a-z0-9]+", letters.encode("ascii", "ignore").decode())
    slug = "-".join(word for word in words if word not in _FILLER)
    if len(slug) > _SLUG_LENGTH:
        slug = slug[: _SLUG_LENGTH + 1].rpartition("-")[0]
    content = unicodedata.normalize("NFC", " ".join(text.split()))
    return f"{slug or 'card'}-{hashlib.sha256(content.encode()).hexdigest()[:6]}"


def derive_guid(deck_id: str, card_id: str, cloze: bool) -> str:
    """Learners' collections hold these, so the recipe can never change.

    Anki skips a note that changes its note type, so a cloze is another note than a basic card.
    """
    identity = "\0".join((deck_id, card_id, "cloze" if cloze else "basic"))
    return hashlib.sha256(unicodedata.normalize("NFC", identity).encode()).hexdigest()[:20]


def with_ids(data: bytes, path: str, ids: Mapping[int, str]) -> bytes:
    """A file with an id comment under each of the given lines, and no other byte changed."""
    parts = []
    ending = "\n"
    for number, (line, own_ending) in enumerate(_LINE.findall(decode(data, path)), start=1):
        ending = own_ending or ending
        parts.append(
            line + (ending + comment(id=ids[number]) if number in ids else "") + own_ending
        )
    return encode_like(data, "".join(parts))
