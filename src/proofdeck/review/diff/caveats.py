"""What a learner would lose, or not get, by importing the new version over the old."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from proofdeck.diagnostics import counted
from proofdeck.kinds import Kind
from proofdeck.model import Note, deck_names
from proofdeck.project import source_lines
from proofdeck.review.diff.changes import Comparison, Pair, changes_note_type
from proofdeck.review.diff.likeness import mixed_up_notes, same_notes
from proofdeck.review.diff.searches import anki_searches
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import hidden_texts, shortened
from proofdeck.source.ids import derive_guid
from proofdeck.source.metadata import comment, read_metadata, split_tags

_SAME_BLANK = 0.6  # a blank whose text stays this alike was corrected, not replaced
_QUOTE_LENGTH = 60
_SECOND_COPY = "learners get a second copy, without their history"
_COMMENT_LINES = 6
_COMMENT = re.compile(r"\A.*?\s*<!--((?s:.*?))-->")  # the one that follows a heading


class Caveat(NamedTuple):
    code: str
    notes: Sequence[Note]
    message: str
    remedy: str = ""
    lines: Sequence[str] = ()  # to be copied as they are: source lines, or searches for Anki


def find_caveats(comparison: Comparison) -> list[Caveat]:
    old, new = comparison.old, comparison.new
    differing = [pair for pair in comparison.pairs if pair.old != pair.new]
    foreign = [pair for pair in differing if _changes_maker(pair, old, new)]
    pairs = [pair for pair in differing if not _changes_maker(pair, old, new)]
    edited = [pair for pair in pairs if pair.old.fields != pair.new.fields]
    restore = _Restorer(new)
    return [
        *_other_note_type(foreign),
        *_changed_identities(pairs, old, new, restore),
        *_changed_ids(comparison, edited, restore),
        *(caveat for pair in edited for caveat in _lost_cards(comparison, *pair)),
        *_changed_decks(comparison),
        *_left_behind(comparison),
    ]


def _changes_maker(pair: Pair, old: Version, new: Version) -> bool:
    return (pair.old.guid in old.foreign) != (pair.new.guid in new.foreign)


def _other_note_type(pairs: list[Pair]) -> Iterator[Caveat]:
    if pairs:
        yield Caveat(
            "note-type-changed",
            [pair.new for pair in pairs],
            f"Anki's import skips {counted(len(pairs), 'note')} whose note type differs.",
            "Learners first change the note type of their copies, in Anki's browser.",
        )


def _changed_identities(
    pairs: list[Pair], old: Version, new: Version, restore: "_Restorer"
) -> Iterator[Caveat]:
    """Notes that keep their id and yet are new to Anki."""
    by_deck_id = []
    for before, after in pairs:
        if before.guid == after.guid or changes_note_type(before, after):
            continue
        same_deck = old.deck_id == new.deck_id is not None
        if not same_deck and _is_derived(after, new) and _is_derived(before, old):
            by_deck_id.append(after)
            continue
        message = f"{_named(after)} has another GUID: {_SECOND_COPY}."
        yield restore.caveat("guid-changed", message, before, after)
    if by_deck_id:
        yield Caveat(
            "deck-id-changed",
            by_deck_id,
            f"The deck's id changed: learners get second copies of "
            f"{counted(len(by_deck_id), 'note')}, without their history.",
            "To keep the history, put the earlier id back in deck.toml.",
            [f"id = {json.dumps(old.deck_id, ensure_ascii=False)}"] if old.deck_id else [],
        )


def _is_derived(note: Note, version: Version) -> bool:
    """Whether the GUID comes from the ids, and not from a `guid:` in the card's comment."""
    if version.deck_id is None:
        return bool(re.fullmatch("[0-9a-f]{20}", note.guid))
    return note.guid == derive_guid(version.deck_id, note.id, note.kind.is_cloze)


def _changed_ids(
    comparison: Comparison, edited: list[Pair], restore: "_Restorer"
) -> Iterator[Caveat]:
    mixed_up = mixed_up_notes(edited, comparison.removed, comparison.added)
    taken_old, taken_new = {pair.old for pair in mixed_up}, {pair.new for pair in mixed_up}
    renamed = same_notes(
        [note for note in comparison.removed if note not in taken_old],
        [note for note in comparison.added if note not in taken_new],
    )
    for pairs, outcome in (
        (mixed_up, "learners' history ends up on the wrong card"),
        (renamed, _SECOND_COPY),
    ):
        for before, after in pairs:
            # No line would keep the history of a foreign note, or across note types.
            if before.id != before.guid and not changes_note_type(before, after):
                message = f"{_named(after)} looks like “{before.id}” under another id: {outcome}."
                yield restore.caveat("id-changed", message, before, after)


def _named(note: Note) -> str:
    """An id is often an ordinary word, so it does not start a sentence."""
    return f"The card “{note.id}”"


class _Restorer:
    """Writes the comment that gives a note of the new version its old identity back."""

    def __init__(self, version: Version) -> None:
        self._deck_id = version.deck_id
        self._lines_of = cache(partial(source_lines, version.root or Path()))

    def caveat(self, code: str, message: str, old: Note, new: Note) -> Caveat:
        derived = derive_guid(self._deck_id or "", old.id, old.kind.is_cloze) == old.guid
        line = comment(
            id=old.id,
            guid="" if derived or self._deck_id is None else old.guid,
            kind="" if new.kind.is_inferred else new.kind,
            tags=" ".join(self._own_tags(new)),
        )
        place = f" (under {new.path}:{new.line})" if new.path else ""
        return Caveat(
            code, [new], message, f"To keep the history, make this its comment{place}:", [line]
        )

    def _own_tags(self, note: Note) -> Sequence[str]:
        """Without those that the note gets from its file."""
        if not (note.tags and note.path):
            return note.tags
        below = "\n".join(self._lines_of(note.path)[note.line - 1 : note.line + _COMMENT_LINES])
        first = _COMMENT.search(below)
        return split_tags(read_metadata([(first[1], note.span)])[0].tags) if first else []


def _lost_cards(comparison: Comparison, old: Note, new: Note) -> Iterator[Caveat]:
    if changes_note_type(old, new):
        change = f"{_named(new)} turned from {old.kind} to {new.kind}"
        if old.guid == new.guid:
            message = f"{change} but keeps its GUID: Anki skips it, and learners keep the old card."
            yield Caveat("kind-changed", [new], message, "Remove `guid:` to make it a new note.")
        else:
            message = f"{change}: Anki takes it as a new note, without the learner's history."
            remedy = "The old note stays, and this search in Anki's browser finds it:"
            yield Caveat("kind-changed", [new], message, remedy, anki_searches(comparison, [old]))
    elif new.kind.is_cloze:
        yield from _changed_blanks(old, new)
    elif old.kind == Kind.REVERSED != new.kind:
        yield Caveat(
            "reverse-removed",
            [new],
            f"{_named(new)} is no longer reversed: learners are left with an empty reverse card.",
            "Tools > Empty Cards in Anki deletes it, and its history with it.",
        )


def _changed_blanks(old: Note, new: Note) -> Iterator[Caveat]:
    before, after = hidden_texts(old), hidden_texts(new)
    for number, was in sorted(before.items()):
        now = after.get(number)
        if now == was:
            continue
        moved_to = next((n for n, text in after.items() if text == was != before.get(n)), None)
        renumber = f"Give “{_quote(was)}” the number c{number} again: it is now c{moved_to}."
        if now is None:
            yield Caveat(
                "cloze-removed",
                [new],
                f"{_named(new)} no longer has the cloze c{number} (“{_quote(was)}”): learners are "
                "left with an empty card.",
                renumber if moved_to else "Tools > Empty Cards in Anki deletes it and its history.",
            )
        elif moved_to or now in before.values() or not _is_correction(was, now):
            yield Caveat(
                "cloze-reused",
                [new],
                f"{_named(new)} reuses the cloze c{number}: it hid “{_quote(was)}” and now hides "
                f"“{_quote(now)}”, which takes over that history.",
                renumber if moved_to else "If this is another fact, give it an unused number.",
            )


def _is_correction(was: str, now: str) -> bool:
    was, now = was.casefold()[:500], now.casefold()[:500]
    extended = set(was.split()) <= set(now.split()) or set(now.split()) <= set(was.split())
    return extended or SequenceMatcher(None, was, now, autojunk=False).ratio() >= _SAME_BLANK


def _quote(text: str) -> str:
    return shortened(text, _QUOTE_LENGTH)


def _changed_decks(comparison: Comparison) -> Iterator[Caveat]:
    groups: dict[tuple[str, str], list[Pair]] = {}
    for pair in comparison.moved:
        # Anki matches decks' names in any case.
        if pair.old.deck.casefold() != pair.new.deck.casefold() and pair.old.guid == pair.new.guid:
            groups.setdefault((pair.old.deck, pair.new.deck), []).append(pair)
    remaining = deck_names(comparison.new.notes)
    moves: dict[tuple[str, str], list[Pair]] = {}
    for (old, new), pairs in groups.items():
        # Subdecks that only follow their parent's new name count with the parent.
        while "::" in old and "::" in new and old.rpartition("::")[2] == new.rpartition("::")[2]:
            if old.rpartition("::")[0] in remaining:
                break
            old, new = old.rpartition("::")[0], new.rpartition("::")[0]
        moves.setdefault((old, new), []).extend(pairs)
    existed = deck_names(comparison.old.notes)
    for (old, new), pairs in moves.items():
        notes = [pair.new for pair in pairs]
        if old in remaining or new in existed:
            yield Caveat(
                "deck-changed",
                notes,
                f"{counted(len(notes), 'note')} moved from “{old}” to “{new}”, but Anki never "
                "moves a card that a learner already has.",
                "Learners can use Change Deck on what this search finds:",
                anki_searches(comparison, [pair.old for pair in pairs]),
            )
        else:
            yield Caveat(
                "deck-renamed",
                notes,
                f"The deck “{old}” was renamed “{new}”: learners' cards stay under the old name, "
                "and only new cards go under the new one.",
                "Learners avoid having both by renaming the deck in Anki before they import.",
            )


def _left_behind(comparison: Comparison) -> Iterator[Caveat]:
    if removed := [note for note in comparison.removed if note.guid not in comparison.old.foreign]:
        yield Caveat(
            "removed",
            removed,
            f"Learners keep {counted(len(removed), 'removed note')}, as an import deletes nothing.",
            "To delete what is left, they search for this in Anki's browser:",
            anki_searches(comparison, removed),
        )
