"""The new project in a scratch folder, where it is compiled and mended until it builds."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import pairwise
from typing import Self

from proofdeck import limits
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.importers import mending, writer
from proofdeck.importers.harvest import Harvest, ImportedCard
from proofdeck.importers.writer import CardFile, Entry
from proofdeck.model import Deck, Note
from proofdeck.pipeline import compile_deck
from proofdeck.project import open_project
from proofdeck.world import World

SET_ASIDE_FILE = "not-imported.txt"

_FAILED_CHECKS = ("refuted", "undecided")
_OPENS_A_BLOCK = re.compile(r"```|~~~|<!--(?! id:)|<pre")
_SPOT_ROUNDS = 4  # mending one fault of a card may uncover the next
_REPEATS_LISTED = 20  # of one fault in one card


class Draft:
    def __init__(self, world: World, config: str, files: list[CardFile]) -> None:
        self._world, self._files = world, files
        self._attempts: Counter[Entry] = Counter()
        self._set_aside: list[Diagnostic] = []
        self._next_line = 1  # of SET_ASIDE_FILE
        self._write(CONFIG_FILE, config)
        for file in files:
            for entry in [one for one in file.entries if len(one.text) > limits.CARD_CHARACTERS]:
                limit = limits.CARD_CHARACTERS
                error = limits.exceeded(Span(file.path), "this text", limit, "characters", "")
                self._put_aside(file, entry, error)

    @classmethod
    def of_new_project(cls, harvest: Harvest, macros: dict[str, str], world: World) -> Self:
        name = writer.top_name(harvest)
        files = writer.lay_out(harvest, name)
        return cls(world, writer.deck_toml(name, files, macros, harvest.media.digest), files)

    def mend_until_it_builds(self, *, checked: bool = True) -> Deck:
        changed = self._files
        while True:
            for file in changed:
                self._write(file.path, file.text())
            project = open_project(self._world.root)
            config = project.config if checked else project.config._replace(check=False)
            deck = compile_deck(project._replace(config=config), self._world)
            errors: dict[str, list[Diagnostic]] = {}
            for error in deck.diagnostics + [_false_start(note) for note in deck.unpinned]:
                if error.severity == "error":
                    errors.setdefault(error.span.path, []).append(error)
            errors = errors or self._swallowing(deck)
            if not errors:
                return deck
            changed = [file for file in self._files if file.path in errors]
            faults = [(f, *fault) for f in changed for fault in _by_entry(f, errors[f.path])]
            if not faults:
                raise InputError(*self._set_aside, *deck.diagnostics)
            claims = defaultdict(list)
            for claim in deck.claims:
                claims[claim.card].append(claim)
            for file, line, entry, found in faults:
                broken = [error for error in found if error.code not in _FAILED_CHECKS]
                if broken or "\nskip " in entry.text:
                    self._mend(file, line, entry, broken or found)
                else:
                    mending.set_aside(entry, found, claims[entry.id])

    def _swallowing(self, deck: Deck) -> dict[str, list[Diagnostic]]:
        """By file, the first entry that the build reads on into the card below it."""
        ids, errors = {note.id for note in deck.notes}, dict[str, list[Diagnostic]]()
        for file in self._files:
            for (line, above), (_, entry) in pairwise(file.lines()):
                if entry.id and entry.id not in ids and _OPENS_A_BLOCK.search(above.text):
                    message = "a block of this text has no end"
                    errors[file.path] = [
                        Diagnostic("unclosed-code", Span(file.path, line), message)
                    ]
                    break
        return errors

    def cards(self, deck: Deck) -> list[tuple[ImportedCard, Note]]:
        """Each card that was not set aside, with the note that it builds to."""
        notes = {note.id: note for note in deck.notes}
        entries = (entry for file in self._files for entry in file.entries)
        return [(one.card, notes[one.id]) for one in entries if one.card and one.id in notes]

    def spots(self, deck: Deck) -> list[Diagnostic]:
        """All that the owner should look at."""
        spots = [spot for file in self._files for spot in _remarks(file)] + deck.diagnostics
        return sorted(spots, key=lambda spot: spot.span) + self._set_aside

    def _mend(self, file: CardFile, line: int, entry: Entry, errors: list[Diagnostic]) -> None:
        """Each remedy that fails is followed by a blunter one, and the last cannot fail."""
        attempt = self._attempts[entry]
        if attempt < _SPOT_ROUNDS and not mending.mend_spots(entry, line, errors):
            attempt = _SPOT_ROUNDS
        if attempt > _SPOT_ROUNDS + 1:
            self._put_aside(file, entry, errors[0])
        elif attempt >= _SPOT_ROUNDS:
            mending.show_as_source(entry, errors[0], keep_blanks=attempt == _SPOT_ROUNDS)
        self._attempts[entry] = attempt + 1

    def _put_aside(self, file: CardFile, entry: Entry, error: Diagnostic) -> None:
        file.entries.remove(entry)
        with (self._world.root / SET_ASIDE_FILE).open("ab") as kept:
            kept.write(f"{entry.text}\n\n".encode(errors="replace"))
        message = f"{error.message}, so it is kept here and is not in the deck"
        span = Span(SET_ASIDE_FILE, self._next_line)
        self._set_aside.append(Diagnostic(error.code, span, message, error.hint, "warning"))
        self._next_line += entry.text.count("\n") + 2

    def _write(self, path: str, text: str) -> None:
        file = self._world.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode(errors="replace"))


def _false_start(note: Note) -> Diagnostic:
    """Every card is written with its id, so one without is a line of some other card's text."""
    return Diagnostic("not-a-card", note.span, "a line of this text would start a card")


def _by_entry(
    file: CardFile, errors: list[Diagnostic]
) -> list[tuple[int, Entry, list[Diagnostic]]]:
    """Each faulty entry, with its first line and its errors."""
    entries = list(file.lines())
    starts = [line for line, _ in entries]
    faults: dict[int, list[Diagnostic]] = {}
    for error in errors:
        if index := bisect_right(starts, error.span.line):
            faults.setdefault(index - 1, []).append(error)
        if error.code in ("unclosed-code", "unclosed-comment"):
            break  # it has swallowed other cards, whose errors mean nothing yet
    return [(*entries[index], found) for index, found in faults.items()]


def _remarks(file: CardFile) -> list[Diagnostic]:
    spots = []
    for line, entry in file.lines():
        for (code, message, excerpt, hint), count in Counter(entry.remarks).items():
            offset = -1
            for _ in range(min(count, _REPEATS_LISTED)):
                offset = entry.text.find(excerpt, offset + 1) if excerpt else 0
                span = Span(file.path, line).advanced(entry.text, max(0, offset))
                spots.append(Diagnostic(code, span, message, hint, "warning"))
    return list(dict.fromkeys(spots))
