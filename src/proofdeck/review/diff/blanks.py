"""Follows a note's blanks and steps through an edit. History belongs to their numbers."""

import re
from difflib import SequenceMatcher
from itertools import count

_SAME_BLANK = 0.6  # a blank whose text stays this alike was corrected, not replaced
_COMPARED_LENGTH = 500
_STYLING = re.compile(r"\\(?:math[a-z]+|boldsymbol|displaystyle|left|right|[,;:!()\[\]])|[{}]")


def is_correction(was: str, now: str) -> bool:
    was_words, now_words = (set(text.casefold().split()) for text in (was, now))
    return was_words <= now_words or now_words <= was_words or _likeness(was, now) >= _SAME_BLANK


def rightful_numbers(before: dict[int, str], after: dict[int, str]) -> list[int]:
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
