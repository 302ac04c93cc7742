"""Random histories of an author and a learner, against a plain model of what each has done."""

import itertools
import os
import random
from dataclasses import dataclass, field

import pytest
from support import write

# The last three have found faults.
SEEDS = sorted({*range(int(os.environ.get("PROOFDECK_HISTORIES", "8"))), 64, 131, 133})
TITLES = ["One", "Two", "Three", "Two::Deeper", "Größe"]


@dataclass
class Source:
    title: str
    question: str
    answer: str
    blanks: set  # none for a basic card
    extra: str = ""
    tags: set = field(default_factory=set)
    is_reversed: bool = False
    is_removed: bool = False

    def markdown(self, name):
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
        return (
            set() if self.is_removed else {n - 1 for n in self.blanks} or {0, int(self.is_reversed)}
        )


class History:
    def __init__(self, course, seed):
        self.course, self.collection, self.random = course, course.collection, random.Random(seed)
        self._words = (f"w{n}x" for n in itertools.count())
        self.sources, self.deleted, self.has_merged = {}, set(), False
        self.own_words, self.own_tags, self.filed, self.paused, self.deck_names = (
            [],
            [],
            {},
            set(),
            {},
        )
        for file in (course.folder / "content").iterdir():
            file.unlink()
        for _ in range(8):
            self.add()

    def word(self):
        return next(self._words)

    def add(self):
        blanks = self.random.choice([set(), set(), {1, 2}])
        self.sources[self.word()] = Source(
            self.random.choice(TITLES), self.word(), self.word(), blanks
        )

    def author_acts(self):
        pick = self.random.choice
        card = self.sources[pick(list(self.sources)[2:])]  # two stay, so that it is the same deck
        match pick(
            "add question answer extra tags cards move retitle rename remove remove".split()
        ):
            case "add":
                self.add()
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

    def learner_acts(self):
        pick, collection, word = self.random.choice, self.collection, self.word()
        card = pick(
            sorted(self.course.learner.cards(), key=lambda one: (one.note()["ID"], one.ord))
        )
        note = card.note()
        match pick("study flag tag append rewrite file rename suspend delete".split()):
            case "study" if card.queue >= 0:
                card.start_timer()
                collection.sched.answerCard(card, 4)
            case "flag":
                collection.set_user_flag_for_cards(pick([1, 2]), [card.id])
            case "tag":
                tag = pick(["leech", "marked", word])
                collection.tags.bulk_add([note.id], tag)
                self.own_tags.append((note["ID"], tag))
            case "append" | "rewrite" as how:
                name = pick(note.keys()[: 2 if "Text" in note else 3])
                place = len(note[name]) if how == "append" else note[name].find("x") + 1
                self.course.change(
                    note["ID"], **{name: f"{note[name][:place]} {word} {note[name][place:]}"}
                )
                self.own_words.append((note["ID"], word))
            case "file":
                self.filed[card.id] = collection.decks.id("Mine")
                collection.set_deck([card.id], self.filed[card.id])
            case "rename" if card.id not in self.filed:
                deck = pick(
                    [card.did, *(parent["id"] for parent in collection.decks.parents(card.did))]
                )
                collection.decks.rename(
                    deck, "::".join([*collection.decks.name(deck).split("::")[:-1], word])
                )
                self.deck_names[deck] = word
            case "suspend" if card.queue >= 0:
                collection.sched.suspend_cards([card.id])
                self.paused.add(card.id)
            case "delete" if self.has_merged and note["ID"] not in list(self.sources)[:2]:
                collection.remove_notes([note.id])
                self.deleted.add(note["ID"])

    def release(self):
        live = {name: card for name, card in self.sources.items() if not card.is_removed}
        text = "".join(f"# {card.title}\n{card.markdown(name)}" for name, card in live.items())
        write(self.course.folder, {"content/a.md": text})
        return self.course.build()

    def schedule(self):
        rows = self.collection.db.all(
            "SELECT id, nid, ord, type, due, ivl, factor, reps, lapses, flags FROM cards"
        )
        return set(map(tuple, rows + self.collection.db.all("SELECT * FROM revlog")))

    def check(self):
        notes = {card.note()["ID"]: card.note() for card in self.course.learner.cards()}
        assert not self.deleted & notes.keys()
        assert len(notes) == self.collection.note_count()
        for name, word in self.own_words:
            assert name in self.deleted or word in notes[name].joined_fields()
        for name, tag in self.own_tags:
            assert name in self.deleted or tag in notes[name].tags
        for deck, word in self.deck_names.items():
            assert self.collection.decks.name(deck).rpartition("::")[2] == word
        homes = {}
        for name, source in self.sources.items():
            if name in self.deleted or (source.is_removed and name not in notes):
                continue
            note = notes[name]
            assert note.has_tag("proofdeck::retired") == source.is_removed
            assert {card.ord for card in note.cards()} >= source.ordinals
            for card in note.cards():
                assert (card.queue == -1) == (
                    card.id in self.paused or card.ord not in source.ordinals
                )
                if card.id in self.filed:
                    assert card.did == self.filed[card.id]
                elif not source.is_removed and not self.filed.keys() & set(note.card_ids()):
                    assert homes.setdefault(source.title, card.did) == card.did
            if not source.is_removed:
                shown = [text.partition("<details")[0] for text in note.fields]
                assert source.question in shown[0]
                assert source.answer in shown[0 if source.blanks else 1]
                assert source.extra in note["Extra"].partition("<details")[0]
                assert set(note.tags) & {"a", "b", "c::d"} == source.tags
        assert len(set(homes.values())) == len(homes)
        for title, deck in homes.items():
            leaf = self.collection.decks.name(deck).rpartition("::")[2]
            assert leaf == self.deck_names.get(deck, title.rpartition("::")[2])


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_and_every_edit_arrives(course, seed):
    """`Course.merge` also requires that a second merge changes nothing."""
    history = History(course, seed)
    if seed % 2:
        course.learner.import_package(history.release())
    else:
        course.merge(history.release())
    for _ in range(6):
        for act in (history.learner_acts, history.author_acts):
            for _ in range(history.random.randrange(9)):
                act()
        before, package = history.schedule(), history.release()
        if history.random.random() < 0.8:  # a learner may miss a release
            # A renamed deck with most of its few cards rewritten looks like another.
            assert "older" not in str(course.merge(package, may_doubt=True).doubts)
            history.has_merged = True
            assert history.schedule() >= before
            history.check()
