"""Merges a note type's style sheet and templates.

A comment at the end of the style sheet is their base: the date of that version, then a checksum of
the style sheet and of each side of each template.
"""

import copy
import re
from collections.abc import Iterable
from typing import NamedTuple

from .base import checksum
from .package import NoteTypeJson

# Topic holds links, whose words would match every note of a deck.
FIELD_OPTIONS = {
    "Topic": {"excludeFromSearch": True},
    "Spare": {"excludeFromSearch": True, "collapsed": True},
}
_MARK = re.compile(r"\n/\* proofdeck (\d+)((?: [0-9a-f]{8})+) \*/\n?")
_SIDES = ("qfmt", "afmt")
# Format 1 has no such comment. By whether the note type is a cloze.
_FORMAT_1 = {
    False: "\n/* proofdeck 1798848000 eabeeb4d 1186b151 ca8adf70 be703e0a 034ea6f9 */",
    True: "\n/* proofdeck 1798848000 eabeeb4d 07d61c3e 54e67a77 */",
}


class Styling(NamedTuple):
    note_type: NoteTypeJson
    kept_templates: list[str]  # those that both have changed; the learner's stay


def marked_style_sheet(css: str, sides: Iterable[str], version: int) -> str:
    sums = " ".join(f"{checksum(text):08x}" for text in (css, *sides))
    return f"{css}\n/* proofdeck {version} {sums} */\n"


def merged_styling(theirs: NoteTypeJson, ours: NoteTypeJson) -> Styling | None:
    """None unless ours is a later version. All decks share the note types, so none goes back."""
    version, (css_base, *side_bases), css, added_css = _read(theirs)
    if _read(ours)[0] <= version:
        return None
    merged = copy.deepcopy(theirs)
    # Their rules come after ours, and so still win.
    merged["css"] = ours["css"] + ("" if checksum(css) == css_base else f"{css}\n") + added_css
    templates = {template.get("id"): template for template in merged["tmpls"]}
    kept = []
    places = [(template, side) for template in ours["tmpls"] for side in _SIDES]
    for (template, side), base in zip(places, side_bases, strict=False):
        if (held := templates.get(template["id"])) and checksum(template[side]) != base:
            if checksum(held[side]) == base:
                held[side] = template[side]
            elif held[side] != template[side]:
                kept.append(f"{merged['name']}: {held['name']}")
    for field in merged["flds"]:
        field.update(FIELD_OPTIONS.get(field["name"], {}))
    return Styling(merged, list(dict.fromkeys(kept)))


def _read(note_type: NoteTypeJson) -> tuple[int, list[int], str, str]:
    """The version, the checksums, and the style sheet before and after the comment."""
    text = note_type["css"]
    found = _MARK.search(text) or _MARK.search(text + _FORMAT_1[note_type["type"] == 1])
    assert found
    sums = [int(word, 16) for word in found[2].split()]
    return int(found[1]), sums, text[: found.start()], text[found.end() :]
