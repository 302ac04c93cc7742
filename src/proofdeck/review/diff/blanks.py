"""Follows a note's blanks and steps through an edit. History belongs to their numbers."""

import re
from difflib import SequenceMatcher
from itertools import accumulate, count
from math import dist

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.kinds import Kind
from proofdeck.model import Note
from proofdeck.review.diff.changes import Change, DeckComparison
from proofdeck.review.diff.scripts import names_in
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import first_variant, hidden_texts
from proofdeck.source.blanks import numbers_of

Hidden = dict[int, str]  # what each number hides

_SAME_BLANK = 0.6  # a blank whose text stays this alike was corrected, not replaced
_COMPARED_LENGTH = 500
_STYLING = re.compile(r"\\(?:math[a-z]+|boldsymbol|displaystyle|left|right|[,;:!()\[\]])|[{}]")
_MASK = re.compile(
    r'data-mask="(\d+)" style="left:([\d.]+)%;top:([\d.]+)%;width:([\d.]+)%;height:([\d.]+)%'
)


def hidden_by(comparison: DeckComparison, change: Change) -> tuple[Hidden, Hidden] | None:
    """Before and after, in words that stay the same while a blank asks the same.

    None if only running a script could tell.
    """
    old, new = change.old, change.new
    before, after = hidden_texts(old), hidden_texts(new)
    sides = (comparison.old, old), (comparison.new, new)
    if old.kind == new.kind == Kind.OCCLUSION:
        labels = [_as_written(_labels(*side)) for side in sides]
        if all(labels):
            before, after = before | labels[0], after | labels[1]
        elif any(_labels(side, note) and side.scripts_refused for side, note in sides):
            return None if change.figures else ({}, {})
        return _by_place(before, after, _boxes(old), _boxes(new))
    was, now = (side.source_of(note) for side, note in sides)
    # A drill's blanks change with its numbers, and any blank with a macro.
    if was and now and ((old.variants and new.variants) or was.text == now.text):
        return _as_written(was.text), _as_written(now.text)
    if old.variants != new.variants and set(before.values()) != set(after.values()):
        kept = [text for number, text in before.items() if number in after]
        after |= zip([number for number in after if number in before], kept, strict=True)
    return before, after


def _as_written(text: str) -> Hidden:
    """Without hints. A blank ends where its braces pair up."""
    hidden: Hidden = {}
    for opening in BLANK_OPENING.finditer(text):
        rest = text[opening.end() :]
        depths = accumulate((letter == "{") - (letter == "}") for letter in rest)
        end = next((place for place, depth in enumerate(depths) if depth < 0), None)
        for number in numbers_of(opening):
            hidden[number] = f"{hidden.get(number, '')} {rest[:end].partition('::')[0]}".strip()
    return hidden


def _labels(version: Version, note: Note) -> str:
    """The strings of the note's figure scripts that hold a blank, or the start of one."""
    paths = (path for script in version.scripts_of(note) for path in script.inputs)
    files = (version.root / path for path in paths if version.root and path.endswith(".py"))
    return " ".join(sorted(text for file in files for text in names_in(file)[1] if "{{c" in text))


def _boxes(note: Note) -> dict[int, list[float]]:
    masks = sorted(_MASK.findall(first_variant(note).front))
    return {int(number): [*map(float, box)] for number, *box in masks}


def _by_place(
    before: Hidden, after: Hidden, old: dict[int, list[float]], new: dict[int, list[float]]
) -> tuple[Hidden, Hidden]:
    """A mask with no label is the earlier one that is nearest, if none is nearer to that."""
    places = {n: f"the mask at {box[0]:g}%, {box[1]:g}%" for n, box in old.items()}
    before = {number: text or places.get(number, "") for number, text in before.items()}
    earlier: dict[int, int] = {}
    for _, _, was, now in sorted((dist(old[a], new[b]), a != b, a, b) for a in old for b in new):
        if now not in earlier and was not in earlier.values():
            earlier[now] = was
    return before, {
        n: text or before.get(earlier.get(n, 0), "a new mask") for n, text in after.items()
    }


def is_correction(was: str, now: str) -> bool:
    was_words, now_words = (set(text.casefold().split()) for text in (was, now))
    return was_words <= now_words or now_words <= was_words or _likeness(was, now) >= _SAME_BLANK


def rightful_numbers(before: Hidden, after: Hidden) -> list[int]:
    """The numbers under which the new steps, in order, would keep their history."""
    old, new = list(before), list(after)
    earlier: dict[int, int] = {}  # a step's old number by its new one
    # The likest first, and of equals those that kept their number.
    pairs = (
        (_likeness(before[was], after[now]), was == now, was, now) for was in old for now in new
    )
    for likeness, _, was, now in sorted(pairs, reverse=True):
        is_free = now not in earlier and was not in earlier.values()
        # With as many steps as before, one that was reworded in place has not moved.
        if is_free and (likeness == 1 or (likeness >= _SAME_BLANK and len(old) != len(new))):
            earlier[now] = was
    earlier |= {now: now for now in new if now not in earlier and now not in earlier.values()}
    unused = (number for number in count(1) if number not in {*before, *earlier.values()})
    return [earlier.get(now) or next(unused) for now in new]


def _likeness(was: str, now: str) -> float:
    was, now = (_STYLING.sub("", text)[:_COMPARED_LENGTH] for text in (was, now))
    return SequenceMatcher(None, was.casefold(), now.casefold(), autojunk=False).ratio()
