"""What a learner would lose, or not get, by importing the new version over the old."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from proofdeck.diagnostics import counted
from proofdeck.kinds import Kind
from proofdeck.model import Note
from proofdeck.project import source_lines
from proofdeck.review.diff.blanks import Hidden, hidden_by, is_correction, rightful_numbers
from proofdeck.review.diff.changes import Change, DeckComparison, changes_maker, changes_note_type
from proofdeck.review.diff.pairing import NotePair
from proofdeck.review.diff.searches import anki_searches
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import hidden_texts, shortened
from proofdeck.source.ids import derive_guid
from proofdeck.source.metadata import Metadata, comment, read_metadata

_QUOTE_LENGTH = 60
_SECOND_COPY = "learners get a second copy, without their history"
_RETIRED = "The add-on retires it. After a plain import, Tools > Empty Cards in Anki deletes it."
_MOVES = ("deck-changed", "deck-renamed")
_COMMENT_LINES = 6
_COMMENT = re.compile(r"\A.*?\s*<!--((?s:.*?))-->")  # the one that follows a heading


class Caveat(NamedTuple):
    code: str
    notes: Sequence[Note]
    message: str
    remedy: str = ""
    lines: Sequence[str] = ()  # to be copied as they are: source lines, or searches for Anki

    @property
    def is_loss(self) -> bool:
        return self.code not in _MOVES

    @property
    def risks_history(self) -> bool:
        return self.is_loss and self.code != "removed"


def find_caveats(comparison: DeckComparison) -> list[Caveat]:
    old, new = comparison.old, comparison.new
    differing = [
        pair
        for pair in comparison.pairs
        if pair.old != pair.new and _was_packed(comparison, pair.old)
    ]
    foreign = [pair for pair in differing if changes_maker(comparison, *pair)]
    pairs = [pair for pair in differing if not changes_maker(comparison, *pair)]
    edited = [
        change
        for change in comparison.changed
        if _was_packed(comparison, change.old)
        and not changes_maker(comparison, change.old, change.new)
        if change.figures or change.old.fields != change.new.fields
    ]
    restore = _Restorer(new)
    return [
        *_other_note_type(foreign),
        *_changed_identities(pairs, old, new, restore),
        *_mixed_up(comparison, restore),
        *(caveat for change in edited for caveat in _lost_cards(comparison, change, restore)),
        *_changed_decks(comparison),
        *_left_behind(comparison),
    ]


def _was_packed(comparison: DeckComparison, note: Note) -> bool:
    return note.id not in comparison.old.withheld


def _other_note_type(pairs: list[NotePair]) -> Iterator[Caveat]:
    if pairs:
        yield Caveat(
            "note-type-changed",
            [pair.new for pair in pairs],
            f"Anki's import skips {counted(len(pairs), 'note')} whose note type differs.",
            "Learners first change the note type of their copies, in Anki's browser.",
        )


def _changed_identities(
    pairs: list[NotePair], old: Version, new: Version, restore: "_Restorer"
) -> Iterator[Caveat]:
    """Notes that are new to Anki, though not to a reader."""
    by_deck_id = []
    for before, after in pairs:
        if before.guid == after.guid or changes_note_type(before, after):
            continue
        if before.id != after.id:
            yield restore.caveat("id-changed", _renamed(before, after, _SECOND_COPY), before, after)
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


def _mixed_up(comparison: DeckComparison, restore: "_Restorer") -> Iterator[Caveat]:
    for old, new in comparison.mixed_up:
        # No line would keep the history of a foreign note, or across note types.
        if old.id != old.guid and not changes_note_type(old, new):
            message = _renamed(old, new, "learners' history ends up on the wrong card")
            yield restore.caveat("id-changed", message, old, new)


def _renamed(old: Note, new: Note, outcome: str) -> str:
    return f"{_named(new)} looks like “{old.id}” under another id: {outcome}."


def _named(note: Note) -> str:
    """An id is often an ordinary word, so it does not start a sentence."""
    return f"The card “{note.id}”"


class _Restorer:
    """Writes the comment that gives a note of the new version its old identity back."""

    def __init__(self, version: Version) -> None:
        self._deck_id = version.deck_id
        self._lines_of = cache(partial(source_lines, version.root or Path()))

    def caveat(self, code: str, message: str, old: Note, new: Note, **settings: str) -> Caveat:
        derived = derive_guid(self._deck_id or "", old.id, old.kind.is_cloze) == old.guid
        identity = {"id": old.id, "guid": "" if derived or self._deck_id is None else old.guid}
        line = comment(**self._own_settings(new)._asdict() | identity | settings)
        place = f" (under {new.path}:{new.line})" if new.path else ""
        return Caveat(
            code, [new], message, f"To keep the history, make this its comment{place}:", [line]
        )

    def _own_settings(self, note: Note) -> Metadata:
        """Without those that the note gets from its file."""
        if not note.path:
            return Metadata(
                kind="" if note.kind.is_inferred else note.kind, tags=" ".join(note.tags)
            )
        below = "\n".join(self._lines_of(note.path)[note.line - 1 : note.line + _COMMENT_LINES])
        first = _COMMENT.search(below)
        own = read_metadata([(first[1], note.span)])[0] if first else Metadata()
        return own._replace(tags=own.tags.strip())


def _lost_cards(comparison: DeckComparison, change: Change, restore: _Restorer) -> Iterator[Caveat]:
    old, new = change.old, change.new
    if changes_note_type(old, new):
        was = f", which was “{old.id}”," if old.id != new.id else ""
        turn = f"{_named(new)}{was} turned from {old.kind} to {new.kind}"
        if old.guid == new.guid:
            message = f"{turn} but keeps its GUID: Anki skips it, and learners keep the old card."
            yield Caveat("kind-changed", [new], message, "Remove `guid:` to make it a new note.")
        else:
            message = f"{turn}: Anki takes it as a new note, without the learner's history."
            remedy = (
                f"To keep the history, leave “{old.id}” a {old.kind} card. Otherwise the add-on "
                "retires the old note; after a plain import, learners suspend what this finds:"
            )
            yield Caveat("kind-changed", [new], message, remedy, anki_searches(comparison, [old]))
    elif old.kind == new.kind == Kind.STEPS:
        yield from _changed_steps(old, new, restore)
    elif new.kind.is_cloze and (hidden := hidden_by(comparison, change)):
        yield from _changed_blanks(new, *hidden)
    elif new.kind.is_cloze:
        message = f"{_named(new)} gets its masks from a script: they may have swapped histories."
        yield Caveat("masks-unknown", [new], message, "--allow-scripts draws and compares them.")
    elif old.kind == Kind.REVERSED != new.kind:
        yield Caveat(
            "reverse-removed",
            [new],
            f"{_named(new)} is no longer reversed: learners lose its reverse card.",
            _RETIRED,
        )


def _changed_steps(old: Note, new: Note, restore: _Restorer) -> Iterator[Caveat]:
    before, after = hidden_texts(old), hidden_texts(new)
    numbers = rightful_numbers(before, after)
    shifted = [step for step, now in enumerate(after, start=1) if now != numbers[step - 1]]
    if shifted:
        message = (
            f"{_named(new)} has steps that changed places: from step {shifted[0]} on, "
            f"{counted(len(shifted), 'step')} would get another step's history, or none."
        )
        yield restore.caveat("step-shifted", message, old, new, steps=" ".join(map(str, numbers)))
    for number in sorted(before.keys() - numbers):
        message = f"{_named(new)} no longer has the step “{_quote(before[number])}”."
        yield Caveat("step-removed", [new], message, _RETIRED)


def _changed_blanks(new: Note, before: Hidden, after: Hidden) -> Iterator[Caveat]:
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
                f"{_named(new)} no longer has the cloze c{number} (“{_quote(was)}”): learners lose "
                "that card.",
                renumber if moved_to else _RETIRED,
            )
        elif moved_to and before.get(moved_to) == now:
            if number < moved_to:
                message = (
                    f"{_named(new)} swaps c{number} (“{_quote(was)}”) and c{moved_to} "
                    f"(“{_quote(now)}”): their cards swap histories."
                )
                yield Caveat("cloze-reused", [new], message, renumber)
        elif moved_to or now in before.values() or not is_correction(was, now):
            yield Caveat(
                "cloze-reused",
                [new],
                f"{_named(new)} reuses the cloze c{number}: it hid “{_quote(was)}” and now hides "
                f"“{_quote(now)}”, which takes over that history.",
                renumber if moved_to else "If this is another fact, give it an unused number.",
            )


def _quote(text: str) -> str:
    return shortened(text.replace(r"\displaystyle ", ""), _QUOTE_LENGTH)


def _changed_decks(comparison: DeckComparison) -> Iterator[Caveat]:
    renamed = comparison.renamed_decks
    moves: dict[tuple[str, str], list[NotePair]] = {}
    for pair in comparison.moved:
        old, new = pair.old.deck, pair.new.deck
        # Anki matches decks' names in any case.
        if old.casefold() == new.casefold() or pair.old.guid != pair.new.guid:
            continue
        if not _was_packed(comparison, pair.old):
            continue
        # Subdecks that only follow their parent's new name count with the parent.
        while (parent := old.rpartition("::")[0]) in renamed:
            if new != renamed[parent] + old.removeprefix(parent):
                break
            old, new = parent, renamed[parent]
        moves.setdefault((old, new), []).append(pair)
    for (old, new), pairs in moves.items():
        notes = [pair.new for pair in pairs]
        if renamed.get(old) == new:
            yield Caveat(
                "deck-renamed",
                notes,
                f"The deck “{old}” was renamed “{new}”.",
                "The add-on moves its cards. A plain import leaves them under the old name, unless "
                "learners rename the deck in Anki first.",
            )
        else:
            yield Caveat(
                "deck-changed",
                notes,
                f"{counted(len(notes), 'note')} moved from “{old}” to “{new}”.",
                "The add-on moves the cards. After a plain import, learners can use Change Deck on "
                "what this search finds:",
                anki_searches(comparison, [pair.old for pair in pairs]),
            )


def _left_behind(comparison: DeckComparison) -> Iterator[Caveat]:
    lives_on = {pair.old for pair in comparison.mixed_up}
    removed = [
        note
        for note in comparison.removed
        if _was_packed(comparison, note)
        and note.guid not in comparison.old.foreign
        and note not in lives_on
    ]
    if removed:
        yield Caveat(
            "removed",
            removed,
            f"{counted(len(removed), 'note')} left the deck.",
            "The add-on retires the cards and keeps their history. After a plain import they stay "
            "due, until learners suspend what this search finds:",
            anki_searches(comparison, removed),
        )
