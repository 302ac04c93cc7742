"""What git and the clock alone get wrong, for a learner who imports plainly."""

import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from support import git, run, write

from proofdeck.figures import drawing
from proofdeck.merge.package import SOURCES, read_package
from proofdeck.render.sides import Renderer

WRONG, RIGHT = "a^2 + ab + b^2", "a^2 + 2ab + b^2"
LONG_AGO, FUTURE = 1_700_000_000, 4_000_000_000


def commit(folder, at):
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Edit", time=at)


def rewritten(learner, package):
    return {
        learner.collection.get_note(one.id.nid)["ID"]
        for one in learner.import_package(package).updated
    }


@pytest.fixture
def first(course, learner):
    """A first release from a clean checkout, which the learner has."""
    commit(course.folder, LONG_AGO)
    learner.import_package(package := course.build("--frozen"))
    assert "dated by git" in course.result.out
    return package


def test_a_bad_release_that_is_reset_away(course, learner, first):
    course.edit(WRONG, "bad")
    commit(course.folder, LONG_AGO + 100)
    assert rewritten(learner, bad := course.build("--frozen", "--since", first)) == {"square"}
    git(course.folder, "reset", "--hard", "HEAD~")
    assert rewritten(learner, mended := course.build("--frozen", "--since", bad)) == {"square"}
    assert "1 note new or changed" in course.result.out
    assert course.build("--frozen", "--since", mended).read_bytes() == mended.read_bytes()


def test_a_fix_that_was_committed_before_the_learner_tagged_the_note(
    course, learner, first, monkeypatch
):
    course.edit(WRONG, RIGHT)
    commit(course.folder, LONG_AGO + 100)
    learner.collection.tags.bulk_add(learner.collection.find_notes(""), "leech")
    later = time.time() + 5
    monkeypatch.setattr(time, "time", lambda: later)
    assert rewritten(learner, course.build("--frozen", "--since", first)) == {"square"}


def test_packages_from_a_working_copy_and_from_a_clone(course, learner, first):
    course.edit(WRONG, "uncommitted")
    learner.import_package(local := course.build())
    git(course.folder, "clean", "-xfd")
    course.edit("uncommitted", RIGHT)
    commit(course.folder, LONG_AGO + 100)
    course.build()
    assert "warning[record]" in course.result.err
    assert rewritten(learner, course.build("--since", local)) == {"square"}
    assert rewritten(learner, course.build()) == set()


def test_a_commit_from_the_future(course, learner, first):
    write(course.folder, {"README.txt": "Hello"})
    commit(course.folder, FUTURE)
    course.edit(WRONG, RIGHT)
    commit(course.folder, LONG_AGO + 100)
    assert rewritten(learner, package := course.build("--frozen")) == {"square"}
    assert "dated in the future" in course.result.err
    assert read_package(package.read_bytes()).release == LONG_AGO + 100


def test_a_lost_record_without_git(course, learner):
    def build():
        shutil.rmtree(course.folder / ".proofdeck", ignore_errors=True)
        return run("build", course.folder)

    write(course.folder, {"dist/Released.apkg": course.build().read_bytes()})
    assert "no record of earlier builds" in course.result.out
    learner.import_package(course.folder / "dist/Released.apkg")
    course.edit(WRONG, RIGHT)
    assert build().err == ""
    assert rewritten(learner, course.folder / "dist/Released.apkg") == {"square"}
    shutil.rmtree(course.folder / "dist")
    assert "--since" in build().err


def test_cards_in_a_submodule(course, learner, tmp_path):
    cards = (course.folder / "content").rename(tmp_path / "cards")
    commit(cards, LONG_AGO)
    commit(course.folder, LONG_AGO)
    git(course.folder, "-c", "protocol.file.allow=always", "submodule", "add", cards, "content")
    commit(course.folder, LONG_AGO + 1)
    learner.import_package(course.build("--frozen"))
    course.edit(WRONG, RIGHT)
    commit(course.folder / "content", LONG_AGO + 2)
    commit(course.folder, LONG_AGO + 3)
    assert rewritten(learner, course.build("--frozen")) == {"square"}
    assert course.result.err == ""
    course.edit("has one", "has just one")
    assert rewritten(learner, course.build()) == {"group"}


def test_a_trial_is_a_deck_of_its_own(course, learner, first):
    course.edit(WRONG, "rejected")
    assert rewritten(learner, course.build("--frozen", "--trial", "try: 7")) == set()
    assert learner.collection.decks.by_name("Released (try  7)::Algebra")
    assert learner.collection.note_count() == 12
    assert not course.plan(first).doubts


@pytest.mark.parametrize("basis", ["record", "git", "package"])
@pytest.mark.parametrize(
    ("release", "path", "old", "new", "edited"),
    [
        ("format-1", "content/algebra.md", WRONG, RIGHT, "square"),
        ("format-1-forms", "cards.md", "In English", "In Latin", "right-to-left"),
        ("format-2", "content/kinds.md", "[x] A\n- [ ] B", "[ ] A\n- [x] B", "choice"),
    ],
)
def test_upgrading_rewrites_no_note(course, learner, basis, release, path, old, new, edited):
    released = Path(__file__).with_name(release)
    course.start_from(released)
    learner.import_package(package := next(released.glob("*.apkg")))
    if basis == "record":
        write(course.folder, {".proofdeck/built.json": (released / "built.json").read_bytes()})
    elif basis == "git":
        commit(course.folder, learner.note(edited).mod)
    course.edit(old, new, path)
    assert rewritten(learner, course.build(*["--since", package] * (basis == "package"))) == {
        edited
    }
    assert course.result.err == ""


PICTURES = {
    "content/z.md": "## Plot\n```plot\ny = x^2\nx : 0 .. 1\n```\n## Script\n![A line](../f.py)\n",
    "f.py": "import matplotlib.pyplot as plt\nplt.plot([0, 1])",
}


@pytest.fixture
def upgrade(course, monkeypatch):
    """From then on, every note and every figure comes out otherwise."""

    def upgrade(figures_only=False):
        blocks, figure = Renderer.blocks, drawing._figure
        if not figures_only:
            monkeypatch.setattr(Renderer, "blocks", lambda *a, **k: f"{blocks(*a, **k)}<wbr>")
        monkeypatch.setattr(
            drawing,
            "_figure",
            lambda one, drawn: figure(one._replace(content=one.content + b"\0"), drawn=drawn),
        )
        monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(course.folder / ".cache"))

    return upgrade


@pytest.mark.parametrize("basis", ["record", "package"])
def test_another_rendering_keeps_the_time_and_still_reaches_the_add_on(
    course, learner, upgrade, basis
):
    def build(last):
        if basis == "package":
            shutil.rmtree(course.folder / ".proofdeck")
        return course.build("--allow-scripts", *["--since", last] * (basis == "package"))

    write(course.folder, PICTURES)  # without ids, which the first build writes
    learner.import_package(first := course.build("--allow-scripts"))
    upgrade()
    course.edit(r"\mathbb{R}", r"\mathbf{R}", "deck.toml")
    course.edit('width="40"', 'width="50"', "media/shape.svg")
    second = build(first)
    assert rewritten(learner, second) == {"reals", "shape"}
    course.edit("[0, 1]", "[0, 2]", "f.py")
    (script,) = rewritten(learner, third := build(second))
    assert script.startswith("script")
    course.merge(third)
    assert all("<wbr>" in card.answer() for card in learner.cards("-ID:group"))
    assert not learner.collection.media.check().missing


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_package_of_format_2_says_what_its_figures_were_drawn_from(
    course, learner, upgrade, is_edited
):
    write(
        course.folder,
        {"content/z.md": "## ![](../f.py)\n<!-- id: f -->\nA", "f.py": PICTURES["f.py"]},
    )
    last = course.folder.with_name("last.apkg")
    with zipfile.ZipFile(course.build("--allow-scripts")) as new, zipfile.ZipFile(last, "w") as old:
        for name in set(new.namelist()) - {SOURCES}:
            old.writestr(name, new.read(name))
    learner.import_package(last)
    upgrade(figures_only=True)
    course.edit("[0, 1]", "[0, 2]" if is_edited else "[0,  1]", "f.py")
    assert len(rewritten(learner, course.build("--allow-scripts", "--since", last))) == is_edited


def test_git_shows_that_a_note_of_format_2_was_left_alone(course, learner, upgrade):
    released = Path(__file__).with_name("format-2")
    course.start_from(released)
    learner.import_package(released / "Released.apkg")
    commit(course.folder, learner.note("square").mod)
    upgrade()
    course.edit(WRONG, RIGHT)
    assert rewritten(learner, course.build("--since", released / "Released.apkg")) == {"square"}


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("real numbers\n<!-- id: reals; kind: reversed -->", "reals", "back to `reals`"),
        ("id: reals", "id: real", "from `real` back to `reals`"),
        ("real numbers\n<!-- id: reals", "rationals\n<!-- id: rationals", ""),
        ("## The real", "## Another\nCard\n## The real", ""),
    ],
)
def test_a_lost_id_is_noticed(course, has_record, old, new, warning):
    last = course.build()
    course.edit(old, new)
    if not has_record:
        shutil.rmtree(course.folder / ".proofdeck")
    course.build(*["--since", last] * (not has_record))
    assert warning in course.result.err
    assert ("warning[lost-id]" in course.result.err) == bool(warning)


@pytest.mark.parametrize(("old", "new"), [('"Released"', '"Biology"'), ('"released"', '"other"')])
def test_a_copied_project_or_a_changed_deck_id_is_noticed_once(course, old, new):
    course.build()
    course.folder = shutil.copytree(course.folder, course.folder.with_name("copy"))
    course.edit(old, new, "deck.toml")
    for is_first in (True, False):
        course.build()
        assert ("warning[deck-id]" in course.result.err) == is_first


def test_a_clone_that_is_renamed_to_start_another_deck(course):
    commit(course.folder, LONG_AGO)
    course.edit('"Released"', '"Biology"', "deck.toml")
    course.build()
    assert "was called `Released`" in course.result.err


def test_since_wants_a_whole_package_of_ours(course):
    assert run("build", course.folder, "--since", course.folder / "none.apkg").code == 2
    assert (
        "not an Anki package"
        in run("build", course.folder, "--since", course.folder / "deck.toml").err
    )
    course.build("--since", course.build(part="content/algebra.md"))
    assert "only a part" in course.result.err


def test_watching_builds_on_each_save_and_survives_mistakes(course):
    command = [sys.executable, "-m", "proofdeck", "build", "--watch", course.folder]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:

        def wait_for(text):
            assert any(text in line for line in process.stdout)

        try:
            wait_for("Watching")
            course.edit("name =", "name", "deck.toml")
            wait_for("deck.toml")
            course.edit("name", "name =", "deck.toml")
            wait_for("6 notes")
            course.edit("## The real", "## New\nCard\n## The real")
            wait_for("7 notes")
        finally:
            process.kill()
    assert len(read_package((course.folder / "dist/Released.apkg").read_bytes()).notes) == 7


@pytest.mark.parametrize("trace", ["record", "git", "package", "none"])
@pytest.mark.parametrize("line", ["", 'id = ""'])
def test_a_deck_that_has_lost_its_id_is_offered_that_and_no_other(course, trace, line):
    if trace == "record":
        course.build()
    elif trace == "package":
        shutil.copytree(Path(__file__).with_name("format-2"), course.folder / "dist")
    elif trace == "git":
        commit(course.folder, LONG_AGO)
    course.edit('id = "released"', line, "deck.toml")
    commit(course.folder, LONG_AGO + 1)
    offered = re.findall(r'id = "([\w-]+)"', run("build", course.folder).err)
    assert offered == ["released"] * (trace != "none")


def test_a_package_that_is_being_read_is_replaced_a_moment_later(course, monkeypatch):
    """Windows refuses to rename over an open file."""
    refusals, replace = [PermissionError()] * 2, Path.replace

    def refusing(draft, target):
        if target.suffix == ".apkg" and refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    assert read_package(course.build().read_bytes()).notes
    assert not refusals
