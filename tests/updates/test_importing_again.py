"""A learner imports one package after another, with Anki's default options."""

import itertools
import time

import pytest
from support import git, run, snapshot, write

START = 1_700_000_000
CONFIG = "id = 't'\nname = 'T'\n[macros]\nv = '\\mathbf{%s}'\nw = '\\v'\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="1"/>'
SCRIPT = "import matplotlib.pyplot as plt\nplt.plot([0, float(open('data.txt').read())])\n"


def card(name, answer="A"):
    return f"## Question {name}\n<!-- id: {name} -->\n\n{answer}\n\n"


FILES = {
    "deck.toml": CONFIG % "v",
    ".gitignore": "dist/\n",
    "content/a.md": "# A\n\n" + card("plain") + card("macro", "$\\w$") + card("steady"),
    "content/b.md": card("picture", "![](../media/p.svg)") + card("cloze", "{{c1::a}} {{c2::b}}"),
    "media/p.svg": SVG % 1,
}


class Author:
    """Publishes from the working copy, or from a fresh clone each time."""

    def __init__(self, folder, learner, clones):
        self.folder, self.learner, self.clones = folder / "work", learner, clones
        self._numbers = itertools.count()
        write(self.folder, FILES)
        git(self.folder, "init")
        self.commit()

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def commit(self, at=START):
        """All at one time by default, as a script or a rebase would make them."""
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "--allow-empty", "-m", "Edit", time=at)

    def clone(self, *options):
        clone = self.folder.with_name(f"clone{next(self._numbers)}")
        git(self.folder, "clone", *options, self.folder.as_uri(), clone)
        return clone

    def build(self):
        folder = self.clone() if self.clones else self.folder
        result = run("build", folder, "--allow-scripts", *["--frozen"] * self.clones)
        assert (result.code, result.err) == (0, "")
        return folder / "dist/T.apkg"

    def publish(self, commit=True):
        """The ids of the notes that the import rewrites."""
        if commit:
            self.commit()
        log = self.learner.import_package(self.build())
        assert not log.conflicting
        return {self.learner.collection.get_note(note.id.nid)["ID"] for note in log.updated}


@pytest.fixture(params=[False, True], ids=["working copy", "fresh clones"])
def author(request, tmp_path, learner):
    author = Author(tmp_path, learner, request.param)
    author.publish()
    return author


@pytest.fixture
def local(tmp_path, learner):
    author = Author(tmp_path, learner, clones=False)
    author.publish()
    return author


def test_an_edit_arrives_and_history_and_other_notes_tags_stay(author, learner):
    collection = learner.collection
    for studied in learner.cards():
        studied.start_timer()
        collection.sched.answerCard(studied, 4)
    collection.tags.bulk_add([learner.note("steady").id], "mine")
    before = collection.db.all("SELECT id, nid, due, ivl, reps FROM cards")

    author.edit("content/a.md", "Question plain", "Reworded")
    assert author.publish() == {"plain"}
    assert "Reworded" in learner.cards("ID:plain")[0].question()
    assert collection.db.all("SELECT id, nid, due, ivl, reps FROM cards") == before
    assert collection.db.scalar("SELECT count() FROM revlog") == 6
    assert learner.note("steady").tags == ["mine"]


@pytest.mark.parametrize(
    ("path", "old", "new", "rewritten"),
    [
        ("deck.toml", "{v}", "{u}", {"macro"}),
        ("media/p.svg", '"1" h', '"2" h', {"picture"}),
        ("content/a.md", "id: plain", "id: plain; tags: x", {"plain"}),
        ("content/a.md", "id: plain", "id: plain; kind: reversed", {"plain"}),
        ("content/a.md", "# A", "# B", set()),
        ("content/a.md", "# A\n", "# A\n\\newcommand{\\w}{z}\n", {"macro"}),
        ("content/b.md", "::b", "::c", {"cloze"}),
    ],
)
def test_each_kind_of_edit_and_its_revert(author, learner, path, old, new, rewritten):
    original = {name: learner.note(name).fields[:-1] for name in rewritten}
    author.edit(path, old, new)
    assert author.publish() == rewritten
    author.edit(path, new, old)
    assert author.publish() == rewritten
    assert {name: learner.note(name).fields[:-1] for name in rewritten} == original
    assert learner.collection.note_count() == 5


def test_what_changes_no_card_rewrites_no_note(author, learner):
    author.edit("content/a.md", "\n\nA\n", "\n\n\nA <!-- a remark -->\n")
    author.edit("content/a.md", "# A\n", "# A\nAbout.\n\n" + card("new"))
    author.edit("content/b.md", "}} {{", "}}\n{{")
    author.edit("deck.toml", "[macros]", "[macros]\nunused = 'x'")
    assert author.publish() == set()
    (author.folder / "content/deeper").mkdir()
    git(author.folder, "mv", "content/b.md", "content/deeper/c.md")
    git(author.folder, "mv", "media/p.svg", "media/q.svg")
    author.edit("content/deeper/c.md", "../media/p", "../../media/q")
    assert author.publish() == set()
    author.edit("deck.toml", "name = 'T'", "name = 'T' # for now")
    git(author.folder, "mv", "content/a.md", "content/z.md")
    assert author.publish() == set()
    assert learner.collection.note_count() == 6


def test_an_edit_from_before_a_move_still_arrives(author):
    author.edit("media/p.svg", '"1" h', '"3" h')
    author.edit("content/a.md", "Question plain", "Reworded")
    author.commit()
    git(author.folder, "mv", "media/p.svg", "media/q.svg")
    git(author.folder, "mv", "content/a.md", "content/z.md")
    author.edit("content/b.md", "p.svg", "q.svg")
    assert author.publish() == {"picture", "plain"}


def test_a_merge_brings_an_edit_that_was_committed_long_ago(author):
    git(author.folder, "switch", "-c", "side")
    author.edit("content/b.md", "::b", "::c")
    author.commit(at=START - 5000)
    git(author.folder, "switch", "-")
    author.edit("content/a.md", "Question plain", "Reworded")
    assert author.publish() == {"plain"}
    git(author.folder, "merge", "--no-ff", "side", "-m", "Merge", time=START - 9000)
    assert author.publish(commit=False) == {"cloze"}


@pytest.mark.parametrize("message", ["Merge branch 'main' of example.com:deck", "Merge"])
def test_main_merged_into_a_branch_that_then_becomes_main(author, message):
    git(author.folder, "branch", "-M", "main")
    git(author.folder, "branch", "side")
    author.edit("content/a.md", "Question plain", "Wrong")
    author.edit("content/b.md", "::b", "::c")
    assert author.publish() == {"plain", "cloze"}
    author.edit("content/a.md", "Wrong", "Question plain")
    author.commit()
    git(author.folder, "switch", "side")
    write(author.folder, {"README.txt": "Hello"})
    author.commit()
    git(author.folder, "merge", "main", "-m", message, time=START)
    # Only git's own message tells which line was published.
    unsure = {"cloze"} if author.clones and message == "Merge" else set()
    assert author.publish(commit=False) == {"plain"} | unsure


def test_cards_and_pictures_behind_links(author):
    write(author.folder, {"notes/c.md": card("linked", "![](/now.svg)"), "media/q.svg": SVG % 2})
    (author.folder / "content/c.md").symlink_to("../notes/c.md")
    (author.folder / "now.svg").symlink_to("media/p.svg")
    author.publish()
    assert author.publish() == set()
    author.edit("notes/c.md", "Question", "Reworded")
    assert author.publish() == {"linked"}
    (author.folder / "now.svg").unlink()
    (author.folder / "now.svg").symlink_to("media/q.svg")
    assert author.publish() == {"linked"}


def test_moving_the_cards_into_content_rewrites_nothing(author):
    author.edit("content/b.md", "../media", "/media")
    git(author.folder, "mv", "content/a.md", "content/b.md", ".")
    (author.folder / "content").rmdir()
    author.publish()
    (author.folder / "content").mkdir()
    git(author.folder, "mv", "a.md", "b.md", "content")
    assert author.publish() == set()


def test_a_figure_follows_the_files_that_it_finds(author):
    script = "import glob, matplotlib.pyplot as plt\nplt.plot([len(open(f).read()) for f in sorted(glob.glob('*.csv'))])"
    write(author.folder, {"content/c.md": card("figure", "![](/f.py)"), "f.py": script})
    write(author.folder, {"a.csv": "1", "b.csv": "22", "c.csv": "4444"})
    author.publish()
    git(author.folder, "rm", "c.csv")
    assert author.publish() == {"figure"}


def test_a_frozen_build_in_a_working_copy_does_not_hold_back_a_revert(local, learner):
    local.edit("content/a.md", "Question plain", "Reworded")
    local.commit()
    assert run("build", local.folder, "--frozen").err == ""
    learner.import_package(local.folder / "dist/T.apkg")
    local.edit("content/a.md", "Reworded", "Question plain")
    assert local.publish() == {"plain"}


def test_a_figure_follows_its_data_and_not_its_comments(author):
    files = {"content/c.md": card("figure", "![](../media/f.py)"), "media/data.txt": "1"}
    write(author.folder, files | {"media/f.py": SCRIPT})
    author.publish()
    author.edit("media/data.txt", "1", "2")
    assert author.publish() == {"figure"}
    author.edit("media/f.py", "plt.plot", "# A line.\nplt.plot")
    assert author.publish() == set()


def test_uncommitted_committed_and_discarded_edits(local):
    local.edit("content/a.md", "Question plain", "First")
    assert local.publish(commit=False) == {"plain"}
    local.commit(at=int(time.time()) + 60)
    assert local.publish(commit=False) == set()
    local.edit("content/a.md", "First", "Second")
    assert local.publish(commit=False) == {"plain"}
    git(local.folder, "checkout", ".")
    assert local.publish(commit=False) == {"plain"}
    git(local.folder, "checkout", "HEAD~1")
    assert local.publish(commit=False) == {"plain"}
    assert git(local.folder, "status", "--porcelain") == ""


def test_an_uncommitted_edit_in_a_new_clone_arrives(local):
    local.folder = local.clone()
    local.edit("content/a.md", "Question plain", "Reworded")
    local.edit("media/p.svg", '"1" h', '"2" h')
    assert local.publish(commit=False) == {"plain", "picture"}


def test_edits_arrive_without_git(tmp_path, learner):
    write(tmp_path, FILES)
    for answer in ("one", "two", "one"):
        write(tmp_path, {"content/c.md": card("edited", answer)})
        assert run("build", tmp_path).code == 0
        log = learner.import_package(tmp_path / "dist/T.apkg")
        assert learner.note("edited")["Back"] == f"<p>{answer}</p>"
        assert len(log.updated) <= 1


def test_basic_turned_cloze_is_a_new_note(author, learner):
    author.edit("content/a.md", "$\\w$", "{{c1::x}}")
    assert author.publish() == set()
    assert learner.collection.note_count() == 6


def test_fresh_clones_give_the_same_bytes(local, tmp_path, monkeypatch):
    write(local.folder, {"content/c.md": "## No id yet\nA\n", "media/p.svg": SVG % 1 + "\n"})
    local.commit()
    packages = set()
    for options in ([], ["-c", "core.autocrlf=true"], []):
        clone = local.clone(*options)
        monkeypatch.setattr(time, "time", lambda: START * 1.1 + len(packages) * 100)
        assert run("build", clone).code == 0
        packages.add((clone / "dist/T.apkg").read_bytes())
    assert len(packages) == 1


def test_a_project_in_a_subfolder_of_its_repository(tmp_path, learner):
    author = Author(tmp_path, learner, clones=True)
    (author.folder / "sub").mkdir()
    git(author.folder, "mv", "content", "media", "deck.toml", "sub")
    updated = []
    for old, new in [("Question plain", "Question plain"), ("Question plain", "Reworded")]:
        author.edit("sub/content/a.md", old, new)
        author.commit()
        clone = author.clone()
        assert run("build", clone / "sub", "--frozen").err == ""
        updated.append(len(learner.import_package(clone / "sub/dist/T.apkg").updated))
    assert updated == [0, 1]


def test_a_shallow_clone_warns_and_under_frozen_fails(local):
    clone = local.clone("--depth", "1")
    before = snapshot(clone)
    frozen = run("build", clone, "--frozen")
    assert (frozen.code, snapshot(clone)) == (1, before)
    assert "shallow" in frozen.err
    loose = run("build", clone)
    assert loose.code == 0
    assert "warning[history]" in loose.err


def test_a_damaged_record_is_reported(local):
    write(local.folder, {".proofdeck/built.json": "[1"})
    assert "warning[record]" in run("build", local.folder).err
    assert run("build", local.folder).err == ""
