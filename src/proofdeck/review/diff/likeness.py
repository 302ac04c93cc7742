"""Finds the new note that is really an old one under another id."""

import re
from collections import Counter
from collections.abc import Callable

from proofdeck.model import Note
from proofdeck.review.diff.changes import Pair
from proofdeck.review.plain import parts_of, plain_text

_WORD = re.compile(r"\w+")
_ALIKE = 0.6  # the share of words in common from which two notes count as one
_ALIKE_WITH_SAME_ANSWER = 0.4
_COMMON = 20  # a word in more removed notes than this does not help to find one
_CANDIDATES = 5


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def _likeness(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def mixed_up_notes(edited: list[Pair], removed: list[Note], added: list[Note]) -> list[Pair]:
    """Notes whose very text is now under another id, where an id has passed to another card."""
    lost = {old.sides: old for old, new in edited if old.sides != new.sides}
    gained = [new for old, new in edited if old.sides != new.sides]
    gone = {note.sides: note for note in removed} | lost
    return [
        Pair(sources[note.sides], note)
        for notes, sources in ((gained, gone), (added, lost))
        for note in notes
        if note.sides in sources
    ]


def same_notes(removed: list[Note], added: list[Note]) -> list[Pair]:
    if not (removed and added):
        return []
    old, new = (dict(enumerate(map(_texts, notes))) for notes in (removed, added))
    found: dict[int, int] = {}
    keys: list[Callable[[list[str]], object]] = [tuple, lambda texts: texts[0]]
    for key in keys:  # the same text, then the same question
        places = {key(texts): place for place, texts in reversed(old.items())}
        for index, texts in list(new.items()):
            if (place := places.pop(key(texts), None)) is not None:
                found[index] = place
                del old[place], new[index]
    found |= _reworded(old, new)
    return [Pair(removed[place], added[index]) for index, place in sorted(found.items())]


def _texts(note: Note) -> list[str]:
    return [plain_text(part) for part in parts_of(note).values()]


def _reworded(old: dict[int, list[str]], new: dict[int, list[str]]) -> dict[int, int]:
    """Each note is tried only against those that share its rarer words, not against all."""
    old_words = {place: _words(" ".join(texts)) for place, texts in old.items()}
    holders: dict[str, list[int]] = {}
    for place, words in old_words.items():
        for word in words:
            holders.setdefault(word, []).append(place)
    scored = []
    for index, texts in new.items():
        words = _words(" ".join(texts))
        rare = (
            holders[word] for word in sorted(words) if 0 < len(holders.get(word, ())) <= _COMMON
        )
        votes = Counter(place for places in rare for place in places)
        for place, _ in votes.most_common(_CANDIDATES):
            same_answer = texts[1] and texts[1] == old[place][1]
            score = _likeness(words, old_words[place])
            if score >= (_ALIKE_WITH_SAME_ANSWER if same_answer else _ALIKE):
                scored.append((-score, index, place))
    found: dict[int, int] = {}
    for _, index, place in sorted(scored):
        if index not in found and old_words.pop(place, None) is not None:
            found[index] = place
    return found
