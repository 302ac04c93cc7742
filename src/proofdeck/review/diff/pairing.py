"""Finds, for each note of one version, the same note in the other."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from proofdeck.model import Note
from proofdeck.review.plain import first_variant, parts_of, plain_text, revealed

_WORD = re.compile(r"\w+")
_ALIKE = 0.6  # the share of words in common from which two notes count as one
_ALIKE_WITH_SAME_ANSWER = 0.4
_ALIKE_IN_SAME_PLACE = 0.35
_ALIKE_IDS = 0.7
_COMMON = 20  # a word in more removed notes than this does not help to find one
_CANDIDATES = 5


class NotePair(NamedTuple):
    old: Note
    new: Note


class Pairing(NamedTuple):
    pairs: list[NotePair]  # in the new version's order
    only_old: list[Note]
    only_new: list[Note]
    mixed_up: list[NotePair]  # the same text, where an id has passed from one card to another


def pair_notes(old: list[Note], new: list[Note], may_be_renamed: Callable[[Note], bool]) -> Pairing:
    """By GUID, as Anki does, then by id, and last by likeness, for a card under another id."""
    unpaired = dict(enumerate(old))
    partners: dict[int, Note] = {}
    keys: list[Callable[[Note], str]] = [lambda note: note.guid, lambda note: note.id]
    for key in keys:
        places = {key(note): place for place, note in reversed(unpaired.items())}
        for index, note in enumerate(new):
            if index not in partners and key(note) in places:
                partners[index] = unpaired.pop(places.pop(key(note)))
    removed = list(unpaired.values())
    added = {note: index for index, note in enumerate(new) if index not in partners}
    edited = [NotePair(note, new[index]) for index, note in partners.items() if note != new[index]]
    mixed_up = _mixed_up(edited, removed, list(added))
    taken = {note for pair in mixed_up for note in pair}
    gone, come = (
        [note for note in notes if note not in taken and may_be_renamed(note)]
        for notes in (removed, added)
    )
    renamed = _renamed(gone, come, old, new) if gone and come else {}
    for before, after in renamed.items():
        partners[added.pop(after)] = before
    return Pairing(
        [NotePair(partners[index], new[index]) for index in sorted(partners)],
        [note for note in removed if note not in renamed],
        list(added),
        mixed_up,
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def _likeness(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _mixed_up(edited: list[NotePair], removed: list[Note], added: list[Note]) -> list[NotePair]:
    lost = {old.sides: old for old, new in edited if old.sides != new.sides}
    gained = [new for old, new in edited if old.sides != new.sides]
    gone = {note.sides: note for note in removed} | lost
    return [
        NotePair(sources[note.sides], note)
        for notes, sources in ((gained, gone), (added, lost))
        for note in notes
        if note.sides in sources
    ]


def _renamed(
    removed: list[Note], added: list[Note], all_old: list[Note], all_new: list[Note]
) -> dict[Note, Note]:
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
    renamed = {removed[place]: added[index] for index, place in found.items()}
    vacated = _places(all_old, set(removed) - renamed.keys(), renamed)
    for spot, note in _places(all_new, set(added) - set(renamed.values()), {}).items():
        if spot in vacated and _may_replace(vacated[spot], note):
            renamed[vacated[spot]] = note
    return renamed


def _places(
    notes: list[Note], wanted: set[Note], renamed: dict[Note, Note]
) -> dict[tuple[str, str, int], Note]:
    """Each wanted note by its deck, the id of the last other note, and the distance from that."""

    def placed() -> Iterator[tuple[tuple[str, str, int], Note]]:
        previous, distance = "", 0
        for note in notes:
            if note in wanted:
                yield (note.deck, previous, distance := distance + 1), note
            else:
                previous, distance = renamed.get(note, note).id, 0

    return dict(placed())


def _may_replace(old: Note, new: Note) -> bool:
    """A card that stands just where another stood needs less in common with it."""
    before, after = _texts(old), _texts(new)
    alike = _likeness(_words(" ".join(before)), _words(" ".join(after)))
    # Ids that are numbered in a series are alike without meaning anything.
    first, second = (re.sub(r"[\W\d_]", "", note.id) for note in (old, new))
    alike_ids = first != second and SequenceMatcher(None, first, second).ratio() >= _ALIKE_IDS
    return alike >= _ALIKE_IN_SAME_PLACE or bool(before[1] and before[1] == after[1]) or alike_ids


def _texts(note: Note) -> list[str]:
    return [plain_text(part) for part in parts_of(revealed(first_variant(note))).values()]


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
