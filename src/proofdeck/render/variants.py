"""A drill's variants, side by side in each field. All but the first are hidden."""

import hashlib
import re
from collections.abc import Sequence

from proofdeck.model import Note

_OPENING = re.compile(r'<div class="variants" data-key="\w+"><div class="variant">')
_SOUND = re.compile(r"\[sound:[^\[\]]*\]")
_BETWEEN = '</div><div class="variant" hidden="">'
_CLOSING = "</div></div>"


def state_key(card_id: str) -> str:
    """Names what the card's script remembers. The id itself may give the answer away."""
    return hashlib.sha256(card_id.encode()).hexdigest()[:8]


def joined(card_id: str, variants: Sequence[str]) -> str:
    """One field, from what each variant has there."""
    if len(variants) == 1 or not any(variants):
        return variants[0]
    opening = f'<div class="variants" data-key="{state_key(card_id)}"><div class="variant">'
    sounds = "".join(_SOUND.findall(variants[0]))  # Anki would play those of every variant
    return sounds + opening + _SOUND.sub("", _BETWEEN.join(variants)) + _CLOSING


def variants_of(note: Note) -> list[Note]:
    """A plain note for each variant. A note that is no drill is its own only variant."""
    columns = [_parted(field) for field in note.fields]
    count = max(map(len, columns))
    return [
        note._replace(
            fields=tuple(column[index % len(column)] for column in columns),
            variants=note.variants[index : index + 1],
        )
        for index in range(count)
    ]


def _parted(field: str) -> list[str]:
    if not (opening := _OPENING.search(field)):
        return [field]
    variants = field[opening.end() :].removesuffix(_CLOSING).split(_BETWEEN)
    return [field[: opening.start()] + variant for variant in variants]
