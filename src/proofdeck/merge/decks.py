"""Matches the author's decks with the learner's, which either of them may have renamed."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping

from anki.collection import Collection
from anki.decks import DeckId

from .base import Base
from .package import Package


def lineage(name: str) -> list[str]:
    """The deck, then each one above it."""
    levels = name.split("::")
    return ["::".join(levels[:depth]) for depth in range(len(levels), 0, -1)]


def top_down(names: Iterable[str]) -> list[str]:
    """These decks and all above them, each after its parent."""
    return sorted({above for name in set(names) for above in lineage(name)})


def _leaf(name: str) -> str:
    return name.rpartition("::")[2]


class Decks:
    """`names` are the learner's, as they will be after `renames`. All others are the author's."""

    def __init__(self, collection: Collection, homes: Mapping[str, int]) -> None:
        listed = collection.decks.all_names_and_ids(include_filtered=False)
        self.names = {deck.id: deck.name for deck in listed}
        self.homes = {name: deck for name, deck in homes.items() if deck in self.names}
        self.retitled: dict[str, str] = {}  # new names by old
        self.heirs: dict[int, str] = {}  # of those whose new name another deck has already
        self.renames: list[tuple[int, str]] = []
        # Decks that plain imports made, and that are no one's home: whether the author named each.
        self.strays: dict[int, bool] = {}
        # Anki folds the decks that it makes, and only one with decks below it can be unfolded.
        self._unfolded = {one["id"] for one in collection.decks.all() if not one["collapsed"]}
        self._unfolded &= self.names.keys() - {1}
        folded = (name for deck, name in self.names.items() if deck not in self._unfolded)
        tops = {name.partition("::")[0] for name in self.names.values() if "::" in name}
        in_doubt = tops.union(top_down(folded))
        self._imported = {deck for deck in self._unfolded if self.names[deck] not in in_doubt}
        self._filtered = {
            deck.name.casefold()
            for deck in collection.decks.all_names_and_ids()
            if deck.id not in self.names
        }
        self._ids = {name.casefold(): deck for deck, name in self.names.items()}

    def name_for(self, name: str) -> str:
        """The learner's name for one of the author's decks, which need not exist yet."""
        return self.names[self.homes[name]] if name in self.homes else self._usual_name(name)

    def home_of(self, base: Base | None) -> int:
        return self.homes.get(base.deck, 0) if base else 0

    def is_renamed_by_learner(self, name: str) -> bool:
        held, usual = self.name_for(name).casefold(), self._usual_name(name).casefold()
        is_left_behind = "::" in name and name.rpartition("::")[0] not in self.homes
        return _leaf(held) != _leaf(usual) if is_left_behind else held != usual

    def recognise(self, places: Iterable[tuple[str, int, int]]) -> None:
        """Finds the decks that plain imports made, from where each card was packed and now is.

        The third value is the time of the package that it came in, or 0 if a later one renewed it.
        """
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        came_as: dict[int, Counter[str]] = defaultdict(Counter)
        since: dict[str, float] = defaultdict(lambda: math.inf)
        for name, deck, came_at in places:
            if name not in self.homes and deck in self.names:
                counts[name][deck] += 1
                came_as[deck].update([name] * bool(came_at))
                since[name] = min(since[name], came_at or math.inf)
        for deck, names in came_as.items():  # a learner may have filed a few from elsewhere
            came_as[deck] = Counter(dict((+names).most_common(1)))

        def likeliest(name: str) -> str:
            """Of two, the learner renamed the older one, before an import made it again."""
            alike = [one for one in counts[name] if _leaf(self.names[one]) == _leaf(name)]
            first = [
                deck
                for deck in counts[name]
                if name in came_as[deck] and (deck in alike or deck in self._imported)
            ]
            first.sort(key=lambda deck: (deck not in self._unfolded, deck))
            if not first and name.casefold() in self._ids:
                return name
            free = (deck for deck in first or alike if deck not in self.homes.values())
            return next((self.names[deck] for deck in free), name)

        for name in sorted(counts, key=lambda name: (since[name], likeliest(name) != name)):
            if likeliest(name) != name or self._usual_name(name) == name:  # else, a second copy
                self._adopt(name, likeliest(name))
        for name in top_down(counts):
            self._adopt_by_name(name)
            if name in counts and name not in self.homes:
                ((deck, cards),) = counts[name].most_common(1)
                if 2 * cards > counts[name].total() and self._may_be_renamed(name, deck):
                    self._adopt(name, self.names[deck])

    def find_strays(
        self, collection: Collection, our_names: Iterable[str], our_cards: Container[int]
    ) -> None:
        """An import leaves cards under a deck's old title, and makes a renamed deck again."""
        named = {self._ids.get(name.casefold()) for name in top_down(our_names)}
        for deck in (self._imported | (self._unfolded & named)) - set(self.homes.values()):
            cards = collection.decks.cids(DeckId(deck))
            if (cards or deck in named) and all(card in our_cards for card in cards):
                self.strays[deck] = deck in named

    def follow(self, package: Package, moves: Iterable[tuple[str, str]]) -> None:
        """`moves` has the author's old and new deck for each note.

        A deck whose notes went to a new one is renamed, so that it keeps the learner's options.
        """
        gone = self.homes.keys() - package.decks.keys()
        keep_name = set(filter(self.is_renamed_by_learner, gone))
        forebears = self._forebears(moves, gone) if package.is_whole else {}
        for name in top_down(package.decks):
            there = self._ids.get(self._usual_name(name).casefold())
            likely = [one for one in sorted(gone) if self.homes[one] == there]
            likely += forebears.get(name, ())
            old = next((one for one in likely if one in gone), "")
            if old and name not in self.homes and self._can_take_name(self.homes[old], name):
                gone.remove(old)
                self.retitled[old], self.homes[name] = name, self.homes.pop(old)
                if old not in keep_name:
                    self._rename(self.homes[name], self._usual_name(name))
            elif old:
                self.heirs[self.homes[old]] = name
        for name in top_down(package.decks):
            self._adopt_by_name(name)
        for home in self.homes.values():
            self.strays.pop(home, None)

    def _forebears(self, moves: Iterable[tuple[str, str]], gone: set[str]) -> dict[str, list[str]]:
        """By each new name, the old ones that it may stand for, the likeliest first."""
        heirs: Counter[tuple[str, str]] = Counter()
        for (old, new), notes in Counter(moves).items():
            heirs.update(dict.fromkeys(zip(lineage(old), lineage(new), strict=False), notes))
        # A sync can put back a deck's old title and leave those below it, which then tell of it.
        title_at = {self.names[self.homes[old]]: old for old in sorted(gone)}
        for name in sorted(self.homes.keys() - gone):
            for ours, theirs in zip(lineage(name), lineage(self.name_for(name)), strict=False):
                if ours not in self.homes and theirs in title_at:
                    heirs[title_at[theirs], ours] += 1
        forebears, bequeathed = defaultdict(list), set()
        for (old, new), _ in heirs.most_common():
            if old not in bequeathed:
                forebears[new].append(old)
                bequeathed |= {old} if new not in self.homes else set()
        return forebears

    def _usual_name(self, name: str) -> str:
        parent, _, leaf = name.rpartition("::")
        usual = f"{self.name_for(parent)}::{leaf}" if parent else leaf
        while usual.casefold() in self._filtered:  # which can be no card's home
            usual += "+"
        return usual

    def _adopt(self, name: str, found: str) -> None:
        """Where a deck is found also shows what has become of those above it."""
        for ours, theirs in zip(lineage(name), lineage(found), strict=False):
            usual, home = self._ids.get(ours.casefold()), self._ids.get(theirs.casefold())
            if usual and ours != name and not (home and home < usual):
                home = usual
            if home:
                self.homes.setdefault(ours, home)

    def _may_be_renamed(self, name: str, deck: int) -> bool:
        """As opposed to a deck of the learner's own, into which they have filed the cards."""
        parent, found = name.rpartition("::")[0], self.names[deck]
        if deck in self.homes.values():
            return False
        if parent in self.homes:
            return found.rpartition("::")[0] == self.name_for(parent)
        return found.count("::") >= name.count("::")

    def _adopt_by_name(self, name: str) -> None:
        if home := self._ids.get(self._usual_name(name).casefold()):
            self.homes.setdefault(name, home)

    def _can_take_name(self, deck: int, name: str) -> bool:
        """After a sync, there can be decks below a name that is not itself a deck's."""
        old, new = self.names[deck].casefold(), self._usual_name(name).casefold()
        moved = (new + one[len(old) :] for one in self._ids if f"{one}::".startswith(f"{old}::"))
        return new == old or not (new.startswith(f"{old}::") or self._ids.keys() & moved)

    def _rename(self, deck: int, new: str) -> None:
        if (old := self.names[deck]) == new:
            return
        self.renames.append((deck, new))
        for other, name in self.names.items():
            if other == deck or name.startswith(f"{old}::"):
                del self._ids[name.casefold()]
                self.names[other] = new + name[len(old) :]
                self._ids[self.names[other].casefold()] = other
