"""Random histories of an author and of a learner with two devices, against a plain model of what
each has done. PROOFDECK_HISTORIES says how many."""

import itertools
import os
import random
import re
from dataclasses import dataclass, field
from unittest import mock

import pytest
from support import write

from proofdeck import publishing
from proofdeck.merge.package import read_package
from proofdeck.updates.dating import stamp_notes

# In 1099 only a note's later card shows that a deck was renamed, and in 1186 only its subdecks.
SEEDS = sorted({*range(int(os.environ.get("PROOFDECK_HISTORIES", "6"))), 1099, 1186})
TITLES = ["One", "Two", "Three", "Two::Deeper", "Größe"]
DRILL = "## Double $\\val{a}$\n<!-- %s -->\n\n$\\val{2 a}$\n\n```drill\na : 2 .. %d\n```\n\n"


@dataclass
class Source:
    title: str
    question: str
    answer: str
    blanks: set  # none for a basic card
    largest: int = 0  # of a drill's numbers
    extra: str = ""
    tags: set = field(default_factory=set)
    is_reversed: bool = False
    is_removed: bool = False

    def markdown(self, name):
        if self.largest:
            return DRILL % (f"id: {name}", self.largest)
        settings = [
            f"id: {name}",
            *["kind: reversed"] * self.is_reversed,
            *[f"tags: {' '.join(sorted(self.tags))}"] * bool(self.tags),
        ]
        blanks = "".join(f" {{{{c{n}::blank}}}}" for n in sorted(self.blanks))
        extra = f"> [!NOTE]\n> {self.extra}\n" if self.extra else ""
        return f"## {self.question}{blanks}\n<!-- {'; '.join(settings)} -->\n\n{self.answer}\n\n{extra}\n"

    @property
    def ordinals(self):
        return {n - 1 for n in self.blanks} or {0, int(self.is_reversed)}


@dataclass
class Own:
    """What the learner has put into one note."""

    words: list = field(default_factory=list)
    hints: list = field(default_factory=list)
    tags: list = field(default_factory=list)
    blanks: set = field(default_factory=set)  # the ordinals of their cards


def cards_of(device):
    cards = device.cards()
    return sorted((card.note()["ID"], card.ord, card.id, card) for card in cards)


class History:
    def __init__(self, course, devices, seed):
        self.course, self.devices, self.random = course, devices, random.Random(seed)
        self._words = (f"w{n}x" for n in itertools.count())
        self.sources, self.packages, self.own = {}, [], {}
        self.edited_at, self.held_from = {}, {}  # the number of a release, by note
        self.merged, self.deleted, self.paused = set(), set(), set()
        self.filed, self.deck_names, self.unclear = {}, {}, set()
        self.reviews, self.flags = 0, {}
        self._packed, self._ever_deleted = {}, set()
        for file in (course.folder / "content").iterdir():
            file.unlink()
        for _ in range(7):
            self.add()
        self.sources["drill"] = Source("One", "", "", set(), largest=4)

    def word(self):
        return next(self._words)

    def add(self):
        blanks = self.random.choice([set(), {1, 2}])
        self.sources[self.word()] = Source(
            self.random.choice(TITLES), self.word(), self.word(), blanks
        )

    def author_acts(self):
        pick = self.random.choice
        card = self.sources[pick(list(self.sources)[2:])]  # two stay, so that it is the same deck
        acts = "add question answer extra tags cards range move retitle rename remove remove"
        match pick(acts.split()):
            case "add":
                self.add()
            case "range":
                self.sources["drill"].largest = pick([4, 5, 6])
            case "move":
                card.title = pick(TITLES)
            case "retitle":
                old, new = card.title, pick([self.word(), pick(TITLES)])
                for one in self.sources.values():
                    one.title = new if one.title == old else one.title
            case "rename":
                name = pick(["Released", "Course", "Uni::Course"])
                write(self.course.folder, {"deck.toml": f"id = 'released'\nname = '{name}'"})
            case "remove":
                card.is_removed = not card.is_removed
            case _ if card.largest:
                pass
            case "question" | "answer" as side:
                setattr(card, side, self.word())
            case "extra":
                card.extra = pick(["", self.word()])
            case "tags":
                card.tags ^= {pick(["a", "b", "c::d"])}
            case "cards" if card.blanks:
                card.blanks ^= {pick([2, 3])}
            case "cards":
                card.is_reversed = not card.is_reversed

    def learner_acts(self, device, acts):
        pick, collection, word = self.random.choice, device.collection, self.word()
        act, cards = pick(acts.split()), cards_of(device)
        name, *_, card = pick([one for one in cards if act != "hint" or one[0] == "drill"] or cards)
        note, own = card.note(), self.own.setdefault(name, Own())
        ids = [note.id, *note.card_ids()]
        match act:
            case "study" if card.queue >= 0:
                card.start_timer()
                collection.sched.answerCard(card, 4)
                self.reviews += 1
            case "flag":
                self.flags[card.id] = pick([1, 2])
                collection.set_user_flag_for_cards(self.flags[card.id], [card.id])
            case "tag":
                own.tags.append(pick(["leech", "marked", word]))
                collection.tags.bulk_add([note.id], own.tags[-1])
            case "hint" if name == "drill":
                own.hints.append(word)
                hint = pick([f"<br>{word}</p>", f"</p><p>{word}</p>", f" {word}</p>"])
                note["Back"] = note["Back"].replace("</p>", hint, 1)
                collection.update_note(note)
            case "append" | "rewrite" as how if name != "drill":
                key = pick(note.keys()[: 2 if "Text" in note else 3])
                found = re.search(r"w\d+x", note[key]) if how == "rewrite" else None
                place = found.end() if found else len(note[key])
                note[key] = f"{note[key][:place]} {word} {note[key][place:]}"
                collection.update_note(note)
                own.words.append(word)
            case "blank" if "Text" in note and not note.has_tag("proofdeck::retired"):
                number = max(one.ord for one in note.cards()) + 2
                if bare := re.findall(r"(?<!::)\bw\d+x(?![^{]*\}\})", note["Text"]):
                    hidden = pick(bare)
                    note["Text"] = note["Text"].replace(hidden, f"{{{{c{number}::{hidden}}}}}", 1)
                    collection.update_note(note)
                    own.blanks.add(number - 1)
                    *others, made = note.cards()
                    if made.did not in {one.did for one in others}:  # Anki's choice, if they differ
                        self.unclear.add(name)
            case "file":
                self.filed[card.id] = collection.decks.id("Mine")
                collection.set_deck([card.id], self.filed[card.id])
            case "rename" if collection.decks.name(card.did) != "Mine":
                deck = pick([card.did, *(one["id"] for one in collection.decks.parents(card.did))])
                above = collection.decks.name(deck).split("::")[:-1]
                collection.decks.rename(deck, "::".join([*above, word]))
                self.deck_names[deck] = word
            case "suspend" if card.queue >= 0:
                collection.sched.suspend_cards([card.id])
                self.paused.add(card.id)
            # Anki's own sync fails if an id comes back, as by an import, and goes again.
            case "delete" if name in self.merged and self._ever_deleted.isdisjoint(ids):
                if name in list(self.sources)[:2]:
                    return
                self._ever_deleted.update(ids)
                for gone in note.card_ids():  # a plain import may use their ids again
                    self.paused.discard(gone), self.filed.pop(gone, 0), self.flags.pop(gone, 0)
                collection.remove_notes([note.id])
                self.deleted.add(name)
                del self.own[name]

    def release(self):
        live = {name: card for name, card in self.sources.items() if not card.is_removed}
        for name, card in live.items():
            if self._packed.get(name) != card.markdown(name):
                self._packed[name], self.edited_at[name] = card.markdown(name), len(self.packages)
        text = "".join(f"# {card.title}\n{card.markdown(name)}" for name, card in live.items())
        write(self.course.folder, {"content/a.md": text})
        self.devices.wait()
        with mock.patch.object(
            publishing, "stamp_notes", lambda *given: stamp_notes(*given[:-1], self.devices.now)
        ):
            self.packages.append(self.course.build())
        return set(live)

    def import_plainly(self, device):
        """That wipes the learner's part of a note, but only of one that the author has edited."""
        log = device.import_package(self.packages[-1])
        for one in (*log.updated, *log.new):
            name = device.collection.get_note(one.id.nid)["ID"]
            assert one in log.new or self.edited_at[name] > self.held_from[name]
            self.held_from[name] = len(self.packages) - 1
            self.own.pop(name, None)
            self.deleted.discard(name)
            # No merge has seen where it came, and the import has now renewed its base.
            if name not in self.merged and one in log.updated:
                self.unclear.add(name)

    def merge(self, live, is_killed=False):
        def rows(query):
            return set(map(tuple, self.course.collection.db.all(query)))

        schedule = "SELECT id, nid, ord, type, due, ivl, factor, reps, lapses, flags FROM cards"
        before, in_study = rows(schedule), self.in_study()
        # A renamed deck with most of its few cards rewritten looks like another.
        assert "older" not in str(self.course.plan(self.packages[-1]).doubts)
        merge = self.course.merge_and_kill if is_killed else self.course.merge
        merge(self.packages[-1], may_doubt=True)
        assert rows(schedule) >= before
        for card, note, *_ in rows(schedule) - before:
            if in_study.get(note) and in_study[note] <= self.paused:
                self.paused.add(card)
        self.merged |= {name for name, *_ in cards_of(self.devices.desktop)}
        self.held_from |= dict.fromkeys(live, len(self.packages) - 1)

    def in_study(self):
        """By note, the cards that no merge has retired; if there are none, all."""
        every, left = {}, {}
        for card, note, data in self.course.collection.db.all("SELECT id, nid, data FROM cards"):
            every.setdefault(note, set()).add(card)
            if "pdgone" not in data:
                left.setdefault(note, set()).add(card)
        return every | left

    def try_an_older_release(self):
        plan = self.course.plan(self.random.choice(self.packages))
        number = [read_package(one.read_bytes()).release for one in self.packages].index(
            plan.package.release
        )
        reverted = [one.id for one in plan.corrections if one.changes]
        assert plan.doubts or all(self.held_from[name] <= number for name in reverted)

    def check(self, device):
        collection = device.collection
        notes = {name: card.note() for name, *_, card in cards_of(device)}
        assert not self.deleted & notes.keys()
        assert len(notes) == collection.note_count()
        assert collection.db.scalar("SELECT count() FROM revlog") == self.reviews
        for deck, word in self.deck_names.items():
            assert collection.decks.name(deck).rpartition("::")[2] == word
        packed = {one.fields[-2]: one for one in read_package(self.packages[-1].read_bytes()).notes}
        homes = {}
        for name, source in self.sources.items():
            if name in self.deleted or (source.is_removed and name not in notes):
                continue
            note, own = notes[name], self.own.get(name, Own())
            assert all(word in note.joined_fields() for word in own.words + own.hints)
            assert set(own.tags) <= set(note.tags)
            assert note.has_tag("proofdeck::retired") == source.is_removed
            asked = set() if source.is_removed else source.ordinals | own.blanks
            assert {card.ord for card in note.cards()} >= asked
            for card in note.cards():
                assert (card.queue == -1) == (card.id in self.paused or card.ord not in asked)
                assert card.user_flag() == self.flags.get(card.id, 0)
                if card.id in self.filed:
                    assert card.did == self.filed[card.id]
                elif not (source.is_removed or self.filed.keys() & set(note.card_ids())):
                    assert (
                        name in self.unclear or homes.setdefault(source.title, card.did) == card.did
                    )
            if not source.is_removed:
                self.check_text(note, source, own, packed[name])
        assert len(set(homes.values())) == len(homes)
        for title, deck in homes.items():
            leaf = collection.decks.name(deck).rpartition("::")[2]
            assert leaf == self.deck_names.get(deck, title.rpartition("::")[2])

    def check_text(self, note, source, own, packed):
        shown = [text.partition("<details")[0] for text in note.fields]
        assert source.question in shown[0]
        assert source.answer in shown[0 if source.blanks else 1]
        assert source.extra in note["Extra"].partition("<details")[0]
        assert set(note.tags) & {"a", "b", "c::d"} == source.tags
        assert all(f"{{{{c{ordinal + 1}::" in shown[0] for ordinal in own.blanks)
        if source.largest:
            assert note.fields[0] == packed.fields[0]
            assert note["Back"].startswith(packed.fields[1])
            assert all(hint in note["Back"].removeprefix(packed.fields[1]) for hint in own.hints)
            assert (note["Back"] + note["Extra"]).count("\\(") == packed.fields[1].count("\\(")


@pytest.fixture(scope="session")
def drills(tmp_path_factory):
    return tmp_path_factory.mktemp("one cache for all")


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_and_every_edit_arrives(course, devices, seed, drills, monkeypatch):
    """`Course.merge` also requires that a second merge changes nothing."""
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(drills))
    history = History(course, devices, seed)
    chance, both = history.random, (devices.desktop, devices.phone)
    live, killed_in = history.release(), chance.randrange(1, 6)
    history.import_plainly(devices.desktop) if seed % 2 else history.merge(live)
    devices.sync()
    for turn in range(1, 6):
        for _ in range(chance.randrange(9)):
            history.author_acts()
        live, device = history.release(), chance.choice(both)
        if chance.random() < 0.35:
            history.import_plainly(device)
        for _ in range(chance.randrange(9)):
            acts = "study flag tag append rewrite blank hint file rename suspend delete"
            history.learner_acts(device, acts)
        devices.sync(device, *both)
        history.try_an_older_release()
        if turn not in (killed_in, 5) and chance.random() < 0.3:  # a learner may miss a release
            continue
        history.merge(live, is_killed=turn == killed_in)
        history.check(devices.desktop)
        devices.sync(devices.desktop)
        # The phone has not heard of the merge, so the rows that it touches go back.
        for _ in range(chance.randrange(6)):
            history.learner_acts(devices.phone, "study study tag")
        devices.sync(devices.phone, devices.desktop)
        history.merge(live)  # as the add-on offers after a sync
        devices.sync(*both)
        history.check(chance.choice(both))
