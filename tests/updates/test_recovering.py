"""The merge after a sync, a plain import, a kill or an upgrade."""

import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import write

from proofdeck.merge import summary

WRONG, RIGHT = "a^2 + ab + b^2", "a^2 + 2ab + b^2"
NEW = "## New\n<!-- id: new -->\nCard\n"
FORMAT_2 = Path(__file__).with_name("format-2")


def review(device, search):
    for card in device.cards(search):
        card.start_timer()
        device.collection.sched.answerCard(card, 4)


def deck_names(course):
    return [
        deck.name for deck in course.collection.decks.all_names_and_ids(skip_empty_default=True)
    ]


def test_a_review_on_a_phone_erases_nothing_that_the_merge_knows(course, learner, devices):
    course.merge(old := course.build())
    devices.sync()
    course.edit("## The real", f"{NEW}## The real")
    course.edit(WRONG, RIGHT)
    course.merge(new := course.build())
    course.collection.remove_notes([learner.note("new").id])
    devices.sync(learner)
    review(devices.phone, "ID:trace")
    devices.sync(devices.phone, learner)
    assert course.plan(new).changes_nothing
    assert "older release" in course.plan(old).doubts[0]


def test_what_a_phone_puts_back_is_noticed_and_mended(course, learner, devices):
    course.merge()
    devices.sync()
    course.edit(WRONG, RIGHT)
    course.edit("# Algebra\n\nRules for", "# Rings\n\nLaws of")
    course.edit("## Which shape", "# Rings\n## Which shape", "content/geometry.md")
    course.edit("{{c2::identity}}", "identity")
    course.merge(package := course.build())
    devices.sync(learner)
    assert not course.plan(package).is_undone_in_part
    review(devices.phone, "")
    devices.phone.collection.tags.bulk_add([learner.note("square").id], "marked")
    devices.sync(devices.phone, learner)
    assert WRONG in learner.note("square")["Back"]
    assert course.merge(package).is_undone_in_part
    devices.sync()
    square = devices.phone.note("square")
    assert (RIGHT in square["Back"], square.has_tag("marked")) == (True, True)
    assert course.decks("shape") + course.decks("square") == ["Released::Rings"] * 2
    assert course.collection.decks.by_name("Released::Rings")["desc"].startswith("<p>Laws of")
    assert course.suspended() == {("group", 1)}
    assert course.collection.db.scalar("SELECT count() FROM revlog") == 8


def test_a_card_that_the_learner_moves_back_stays_there(course, learner):
    course.merge()
    course.edit("## The real", "# Sets\n## The real")
    course.merge(package := course.build())
    algebra = course.collection.decks.id("Released::Algebra")
    course.collection.set_deck(learner.note("reals").card_ids(), algebra)
    assert course.plan(package).changes_nothing


def test_a_note_that_both_devices_added_is_corrected_in_both_copies(course, learner, devices):
    course.merge()
    devices.sync()
    course.edit("## The real", f"{NEW}## The real")
    course.merge(package := course.build())
    devices.phone.import_package(package)
    devices.sync()
    course.edit("\nCard", "\nMended")
    course.merge()
    assert [card.note()["Back"] for card in learner.cards("ID:new")] == ["<p>Mended</p>"] * 2


@pytest.mark.parametrize("is_tagged", [False, True])
def test_a_merge_does_not_revert_a_plain_import_unasked(course, learner, is_tagged):
    course.merge(old := course.build())
    course.collection.db.execute("UPDATE notes SET mod = mod - 60")
    course.edit(WRONG, RIGHT)
    learner.import_package(course.build())
    course.collection.tags.bulk_add([learner.note("square").id], "marked" * is_tagged)
    assert "older release" in course.plan(old).doubts[0]


def test_a_note_that_was_touched_after_the_release_still_gets_it(course, learner):
    learner.import_package(course.build())
    course.edit(WRONG, RIGHT)
    package = course.build()
    course.collection.db.execute("UPDATE notes SET mod = mod + 60")  # as by marking and unmarking
    course.merge(package)
    assert RIGHT in learner.note("square")["Back"]


@pytest.mark.parametrize(
    "edits", [[], [("square*", "rectangle*")], [("square*", "rectangle*"), ("90", "ninety")]]
)
def test_a_deck_that_plain_imports_have_split_is_joined(course, learner, edits):
    decks = course.collection.decks
    learner.import_package(course.build())
    decks.update_dict(
        decks.by_name("Released::geometry") | {"conf": decks.add_config_returning_id("Mine")}
    )
    for old, new in [*edits, ("## Which", f"# Figures\n{NEW}## Which")]:
        course.edit(old, new, "content/geometry.md")
    learner.import_package(package := course.build())
    course.merge(package)
    assert {*course.decks("shape"), *course.decks("angle"), *course.decks("new")} == {
        "Released::Figures"
    }
    assert deck_names(course) == ["Released", "Released::Algebra", "Released::Figures"]
    assert decks.config_dict_for_deck_id(decks.id("Released::Figures"))["name"] == "Mine"


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_renamed_deck_that_a_plain_import_made_again_is_joined(course, learner, is_merged):
    course.merge() if is_merged else learner.import_package(course.build())
    course.collection.decks.rename(course.collection.decks.id("Released"), "Maths")
    course.edit("## The real", f"{NEW}## The real")
    learner.import_package(package := course.build())
    course.merge(package)
    assert deck_names(course) == ["Maths", "Maths::Algebra", "Maths::geometry"]
    assert course.decks("new") == ["Maths::Algebra"]


def test_a_new_card_is_queued_at_its_place_in_the_course(course, learner):
    course.merge()
    before = course.state()["cards"]
    course.edit("## Expand", f"{NEW.replace('new', 'first')}## Expand")
    course.edit("## Name the", f"{NEW}{NEW.replace('new', 'next')}## Name the")
    course.merge()
    course.collection.decks.select(course.collection.decks.id("Released::Algebra"))
    queued = course.collection.sched.get_queued_cards(fetch_limit=20).cards
    order = [course.collection.get_note(one.card.note_id)["ID"] for one in queued]
    assert list(dict.fromkeys(order)) == "first square reals new next trace group".split()
    assert all(row in course.state()["cards"] for row in before)


def test_a_new_blank_on_a_suspended_note_is_suspended(course, learner):
    course.merge()
    course.collection.sched.suspend_cards(learner.note("group").card_ids())
    course.collection.sched.suspend_cards(learner.note("reals").card_ids()[:1])
    course.edit("has one", "has {{c3::one}}")
    course.merge()
    assert course.suspended() == {("group", 0), ("group", 1), ("group", 2), ("reals", 0)}


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_bytes(b"<sv")])
def test_a_picture_that_is_missing_or_cut_short_is_put_back(course, damage):
    course.merge()
    (file,) = Path(course.collection.media.dir()).iterdir()
    damage(file)
    assert summary.changes(course.merge()) == ["1 missing media file put back"]
    assert file.read_bytes() == (course.folder / "media/shape.svg").read_bytes()


def test_a_kill_at_any_step_of_a_first_merge_leaves_nothing(course):
    assert course.merge_and_kill(course.build()) > 10


KILLED_SYNC = """
import os, signal, sys
from anki.collection import Collection
from proofdeck.cli.main import main
Collection.update_cards = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
main(sys.argv[1:])
"""


def test_a_command_that_is_terminated_leaves_nothing(course):
    course.merge()
    course.edit("{{c2::identity}}", "identity")
    package, before = course.build(), course.state()
    course.collection.close()
    command = [sys.executable, "-c", KILLED_SYNC, "sync", package, "--collection"]
    assert abs(subprocess.run([*command, course.collection.path]).returncode) == signal.SIGTERM
    course.collection.reopen()
    assert course.state() == before
    course.merge(package)
    assert course.suspended() == {("group", 1)}


def test_the_learners_next_note_is_not_of_the_ledgers_type(course):
    before = course.collection.models.current()["name"]
    course.merge()
    assert course.collection.models.current(for_deck=False)["name"] in (
        before,
        "proofdeck Basic",
        "proofdeck Cloze",
    )


@pytest.fixture
def format_2(course):
    """As 0.2.0 left it: studied, with a note deleted, one retired, one edited and a deck renamed."""
    course.start_from(FORMAT_2)
    write(course.folder, {".proofdeck/built.json": (FORMAT_2 / "built.json").read_bytes()})
    course.collection.close()
    with zipfile.ZipFile(FORMAT_2 / "merged.zip") as archive:
        archive.extractall(Path(course.collection.path).parent)
    course.collection.reopen()
    return course


def test_a_collection_of_format_2_is_not_rewritten(format_2):
    before = format_2.state()
    assert summary.changes(format_2.merge(FORMAT_2 / "Released.apkg")) == [
        "1 missing media file put back"
    ]
    for table in ("notes", "cards", "revlog", "decks"):
        assert format_2.state()[table] == before[table]


def test_a_collection_of_format_2_takes_a_new_release(format_2, learner):
    reviews = format_2.state()["revlog"]
    format_2.edit(WRONG, RIGHT)
    format_2.edit(r"$\R$", r"$\R$, in full")
    format_2.edit("## Wie", f"{NEW}## Wie", "content/geometry.md")
    format_2.edit(
        "## Make tea", "## Back\n<!-- id: retired -->\nAgain\n## Make tea", "content/kinds.md"
    )
    plan = format_2.merge()
    assert {one.id for one in plan.corrections} == {"square", "reals", "retired"}
    assert learner.note("square").has_tag("marked")
    assert learner.note("reals")["Back"].endswith("in full</p><br>The line")
    assert format_2.decks("new") == ["Released::Shapes"]
    assert (learner.cards("ID:deleted"), format_2.suspended()) == ([], set())
    assert format_2.state()["revlog"] == reviews
    assert "older release" in format_2.plan(FORMAT_2 / "Released.apkg").doubts[0]
