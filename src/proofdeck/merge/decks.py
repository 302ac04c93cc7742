"""Matches the author's decks with the learner's, which either of them may have renamed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from anki.collection import Collection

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
        self.renames: list[tuple[int, str]] = []
        self._filtered = {
            deck.name.casefold()
            for deck in collection.decks.all_names_and_ids()
            if deck.id not in self.names
        }
        self._ids = {name.casefold(): deck for deck, name in self.names.items()}

    def name_for(self, name: str) -> str:
        """The learner's name for one of the author's decks, which need not exist yet."""
        return self.names[self.homes[name]] if name in self.homes else self._usual_name(name)

    def is_renamed_by_learner(self, name: str) -> bool:
        return self.name_for(name).casefold() != self._usual_name(name).casefold()

    def recognise(self, places: Iterable[tuple[str, int]]) -> None:
        """Finds the decks that plain imports made, from where each card was packed and now is."""
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for name, deck in places:
            if name not in self.homes and deck in self.names:
                counts[name][deck] += 1
        for name, decks in counts.items():
            held_in = (self.names[deck] for deck, _ in decks.most_common())
            self._adopt(name, next((one for one in held_in if _leaf(one) == _leaf(name)), name))
        for name in top_down(counts):
            self._adopt_by_name(name)
            if name in counts and name not in self.homes:
                ((deck, cards),) = counts[name].most_common(1)
                if 2 * cards > counts[name].total() and self._may_be_renamed(name, deck):
                    self._adopt(name, self.names[deck])

    def follow(self, package: Package, moves: Iterable[tuple[str, str]]) -> None:
        """`moves` has the author's old and new deck for each note.

        A deck whose notes went to a new one is renamed, so that it keeps the learner's options.
        """
        heirs: Counter[tuple[str, str]] = Counter()
        for (old, new), notes in Counter(moves).items() if package.is_whole else ():
            heirs.update(dict.fromkeys(zip(lineage(old), lineage(new), strict=False), notes))
        gone = self.homes.keys() - package.decks.keys()
        keep_name = set(filter(self.is_renamed_by_learner, gone))
        forebears = defaultdict(list)
        for (old, new), _ in heirs.most_common():
            forebears[new].append(old)
        for name in top_down(package.decks):
            old = next((one for one in forebears[name] if one in gone), "")
            if old and name not in self.homes and self._can_take_name(self.homes[old], name):
                gone.remove(old)
                self.retitled[old], self.homes[name] = name, self.homes.pop(old)
                if old not in keep_name:
                    self._rename(self.homes[name], self._usual_name(name))
        for name in top_down(package.decks):
            self._adopt_by_name(name)

    def _usual_name(self, name: str) -> str:
        parent, _, leaf = name.rpartition("::")
        usual = f"{self.name_for(parent)}::{leaf}" if parent else leaf
        while usual.casefold() in self._filtered:  # which can be no card's home
            usual += "+"
        return usual

    def _adopt(self, name: str, found: str) -> None:
        """Where a deck is found also shows what has become of those above it."""
        for ours, theirs in zip(lineage(name), lineage(found), strict=False):
            if home := self._ids.get(ours.casefold()) or self._ids.get(theirs.casefold()):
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
        usual = self._usual_name(name).casefold()
        is_below = usual.startswith(f"{self.names[deck].casefold()}::")
        return self._ids.get(usual, deck) == deck and not is_below

    def _rename(self, deck: int, new: str) -> None:
        if (old := self.names[deck]) == new:
            return
        self.renames.append((deck, new))
        for other, name in self.names.items():
            if other == deck or name.startswith(f"{old}::"):
                del self._ids[name.casefold()]
                self.names[other] = new + name[len(old) :]
                self._ids[self.names[other].casefold()] = other
