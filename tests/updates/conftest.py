import itertools
import shutil
from pathlib import Path

import pytest
from support import run, write

from proofdeck.merge.applying import apply_plan
from proofdeck.merge.package import read_package
from proofdeck.merge.planning import plan_merge

FORMAT_1 = Path(__file__).with_name("format-1")  # sources, and what the first release made of them


class Course:
    """An author's working copy, and a learner who merges its packages."""

    def __init__(self, folder, learner):
        self.folder, self.learner, self.collection = folder / "course", learner, learner.collection
        self._numbers = itertools.count()
        self.start_from(FORMAT_1)

    def start_from(self, released):
        shutil.rmtree(self.folder, ignore_errors=True)
        built = shutil.ignore_patterns("*.apkg", "*.json", "*.zip")
        shutil.copytree(released, self.folder, ignore=built)

    def edit(self, old, new, path="content/algebra.md"):
        text = (self.folder / path).read_text(encoding="utf-8")
        assert old in text
        write(self.folder, {path: text.replace(old, new)})

    def build(self, *options, part=""):
        package = self.folder.with_name(f"v{next(self._numbers)}.apkg")
        self.result = run("build", self.folder / part, *options, "-o", package)
        assert self.result.code == 0, self.result.err
        return package

    def plan(self, package=None, **options):
        package = read_package((package or self.build()).read_bytes())
        return plan_merge(self.collection, package, **options)

    def merge(self, package=None, may_doubt=False, **options):
        """Also holds every merge to what must be true of all."""
        package, schema = package or self.build(), self.collection.db.scalar("SELECT scm FROM col")
        plan = self.plan(package, **options)
        assert may_doubt or not plan.doubts
        apply_plan(self.collection, plan)
        assert self.plan(package).changes_nothing
        assert self.collection.db.scalar("SELECT scm FROM col") == schema, "needs a full sync"
        return plan

    def change(self, card_id, **fields):
        """As the learner. A field's new text may hold its old one, as `…`."""
        note = self.learner.note(card_id)
        for name, text in fields.items():
            note[name] = text.replace("…", note[name])
        self.collection.update_note(note)

    def decks(self, card_id):
        cards = self.learner.note(card_id).cards()
        return [self.collection.decks.name(card.odid or card.did) for card in cards]

    def suspended(self):
        return {(card.note()["ID"], card.ord) for card in self.learner.cards("is:suspended")}

    def study(self):
        for card in self.learner.cards("-is:suspended"):
            card.start_timer()
            self.collection.sched.answerCard(card, 4)

    def state(self):
        tables = ["notes", "cards", "revlog", "decks", "notetypes", "templates", "graves"]
        rows = {table: self.collection.db.all(f"SELECT * FROM {table}") for table in tables}
        return rows | {"config": self.collection.all_config()}


@pytest.fixture
def course(tmp_path, learner):
    return Course(tmp_path, learner)


@pytest.fixture
def format_1():
    return FORMAT_1
