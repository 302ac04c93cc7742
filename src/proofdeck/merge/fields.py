"""Merges one note's fields and tags. "Ours" is the author's text, and "theirs" the learner's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .additions import addition_to, hints_on_drill, is_drill, own_lines
from .base import Base, checksum, tag_checksum
from .blanks import Blank, likely_own, unblanked, with_blanks
from .markup import HIDDEN, gist, top_level

_BLANK = re.compile(r"\{(?=\{c\d)")
_KEPT = '<details class="kept"'


class Merged(NamedTuple):
    fields: list[str]  # all but Spare
    kept_in: set[str]  # the fields that took in what the learner had elsewhere
    unshown: str  # for Spare


def merged_fields(
    names: Sequence[str], base: Base, theirs: Sequence[str], ours: Sequence[str]
) -> Merged:
    """A drill's old variants go where no card shows them, as they fit none of the new numbers."""
    fields, kept = [], {"Extra": "", "Spare": ""}
    for name, was, their_text, our_text in zip(names, base.fields, theirs, ours, strict=False):
        if name == "Extra" and _KEPT in their_text:
            their_text, old_variants = _without_kept_variants(their_text, "".join(ours))
            kept["Spare"] += old_variants
        if name == "Text":
            text, displaced = _merged_cloze(was, base.blanks, their_text, our_text)
        else:
            text, displaced = merged_text(was, their_text, our_text)
        fields.append(text)
        place = "Spare" if is_drill(displaced) else "Extra"
        kept[place] += kept_text(name, displaced, base.is_certain)
    fields[names.index("Extra")] += kept["Extra"]
    return Merged(fields, {place for place, text in kept.items() if text}, kept["Spare"])


def merged_text(base: int, theirs: str, ours: str) -> tuple[str, str]:
    """The new text, and whatever of theirs it displaces."""
    if checksum(theirs) == checksum(ours):
        return theirs, ""
    if checksum(theirs) == base:
        return ours, ""
    is_ours_unchanged = checksum(ours) == base
    if is_drill(theirs):
        before, after, is_all = hints_on_drill(base, theirs, ours)
        if is_all or not is_ours_unchanged:
            return before + ours + after, "" if is_all else theirs
    if is_ours_unchanged:
        return theirs, ""
    if gist(theirs) == gist(ours):  # as after `proofdeck pull`
        return ours, ""
    addition = addition_to(base, theirs)
    if (
        addition
        and (addition.is_at_end or addition.is_in_front)
        and addition.is_set_apart
        and addition.text not in ours  # or the author has taken up their words
    ):
        return addition.added_to(ours), ""
    return ours, theirs


def without_kept_text(field: str) -> str:
    if _KEPT not in field:
        return field
    return "".join(part for part in top_level(field) if not part.startswith(_KEPT))


def _without_kept_variants(extra: str, ours: str) -> tuple[str, str]:
    """Version 0.2.0 kept them under Extra. Returns that with only the hints, and the variants."""
    rest = variants = ""
    for part in top_level(extra):
        is_old = part.startswith(_KEPT) and is_drill(part)
        rest += own_lines(part.partition("</summary>")[2], ours) if is_old else part
        variants += part * is_old
    return rest, variants


def _merged_cloze(
    base: int, authors: frozenset[int] | None, theirs: str, ours: str
) -> tuple[str, str]:
    """Their own blanks are taken out for the merge, and put back after it."""
    text, displaced = merged_text(base, theirs, ours)
    if not displaced:
        return text, ""
    assumed: list[Blank] = []
    for own, is_likely in likely_own(theirs, ours, authors):
        merged, is_rewritten = merged_text(base, unblanked(theirs, own), ours)
        if not is_rewritten:
            merged, is_whole = with_blanks(theirs, own, merged, is_rewritten=False)
            return merged, "" if is_whole else theirs
        assumed = own if is_likely else assumed
    return with_blanks(theirs, assumed, text, is_rewritten=True)[0], theirs


def kept_text(name: str, text: str, is_certainly_theirs: bool) -> str:
    """What may be only the author's old mistake is folded away, so that it is not studied."""
    if not text:
        return ""
    text = _BLANK.sub("&#123;", HIDDEN.sub("", text))  # Anki makes a card of a blank in any field
    if is_certainly_theirs:
        return f"{_KEPT} open><summary>Your {name}</summary>{text}</details>"
    return f"{_KEPT}><summary>{name} before the update</summary>{text}</details>"


def merged_tags(
    base: Base, theirs: Sequence[str], ours: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The note's tags, and those that count as the author's, who may take them away again."""
    held, given = ({tag_checksum(tag): tag for tag in tags} for tags in (theirs, ours))
    tags = [tag for key, tag in held.items() if key in given or key not in base.tags]
    tags += (tag for key, tag in given.items() if key not in held and key not in base.tags)
    return tags, [tag for key, tag in given.items() if key in base.tags or key not in held]
