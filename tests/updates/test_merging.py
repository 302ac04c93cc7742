"""The merge, judged by the real Anki library."""

import shutil
import sys
import zipfile

import pytest
from anki.collection import Collection
from support import Learner, run, write

from proofdeck.apkg import notetypes
from proofdeck.merge import summary
from proofdeck.merge.applying import apply_plan
from proofdeck.merge.base import checksum
from proofdeck.merge.fields import merged_text

WRONG, RIGHT = "a^2 + ab + b^2", "a^2 + 2ab + b^2"
TRACE = "## Name the sum of a matrix's diagonal\n<!-- id: trace; kind: typed -->\n\ntrace\n"
NEW = "## New\n<!-- id: new -->\nCard\n"


@pytest.fixture(params=["merged", "imported", "format 1"])
def held(request, course, learner, format_1):
    """The learner has studied the deck, however it came."""
    write(course.folder, {".proofdeck/built.json": (format_1 / "built.json").read_bytes()})
    if request.param == "merged":
        course.merge()
    else:
        learner.import_package(
            course.build() if request.param == "imported" else format_1 / "Released.apkg"
        )
    course.study()
    course.came = request.param
    return course


@pytest.fixture
def merged(course):
    course.merge()
    return course


def test_a_first_merge_gives_what_an_import_gives(course, learner, tmp_path):
    def seen(one):
        cards = [
            (
                c.note().guid,
                c.note().mid,
                c.note().fields,
                c.note().tags,
                c.question(),
                c.answer(),
                one.collection.decks.name(c.did),
            )
            for c in one.cards()
        ]
        decks = sorted((deck["name"], deck["desc"]) for deck in one.collection.decks.all())
        return (
            cards,
            decks,
            one.collection.media.check().missing,
            one.collection._backend.get_import_anki_package_presets(),
        )

    package, other = course.build(), Learner(tmp_path / "other")
    course.merge(package)
    other.import_package(package)
    assert seen(learner) == seen(other)
    assert not learner.import_package(package).new
    other.close()


def test_a_correction_arrives_and_the_learners_work_stays(held, learner):
    collection, note = held.collection, learner.note("square")
    held.edit(WRONG, RIGHT)
    held.edit("tags: binomial", "tags: squares")
    package = held.build()
    collection.tags.bulk_add([note.id], "leech marked mine")
    collection.set_user_flag_for_cards(3, note.card_ids())
    held.change("square", Extra="…My mnemonic")
    held.change("reals", Back="…<br>The line")
    before = held.state()
    plan = held.merge(package)
    note = learner.note("square")
    assert note["Back"] == f"<p>\\({RIGHT}\\)</p>"
    assert {"leech", "marked", "mine", "maths", "squares"} <= set(note.tags)
    assert "My mnemonic" in note["Extra"].partition("<details")[0]
    assert learner.note("reals")["Back"].endswith("<br>The line")
    if held.came != "format 1":  # which cannot say what was the author's
        assert "binomial" not in note.tags
        assert WRONG not in note["Extra"]
    assert [held.state()[table] for table in ("cards", "revlog")] == [
        before["cards"],
        before["revlog"],
    ]
    ((card_id, _, (change,), studied, _),) = plan.corrections
    assert (card_id, change.formulas, studied) == (
        "square",
        [(f"\\({WRONG}\\)", f"\\({RIGHT}\\)")],
        note.card_ids(),
    )


def test_a_notes_last_tag_goes_and_comes_back(merged, learner):
    for old, new, tags in [
        ("", "; tags: a", ["a"]),
        ("; tags: a", "", []),
        ("", "; tags: a", ["a"]),
    ]:
        merged.edit(f"id: angle{old}", f"id: angle{new}", "content/geometry.md")
        merged.merge()
        assert learner.note("angle").tags == tags


def test_an_untouched_note_keeps_nothing_of_the_mistake(held, learner):
    held.edit(WRONG, RIGHT)
    held.merge()
    assert WRONG not in learner.note("square").joined_fields()


def test_where_both_changed_a_field_their_text_is_kept(held, learner):
    held.change("group", Text="A {{c1::monoid}} has {{c3::this}}")
    held.edit("one {{c2", "exactly one {{c2")
    held.merge()
    note = learner.note("group")
    assert "exactly one" in note["Text"]
    assert "monoid" in note.cards()[0].answer()
    assert note["Text"].endswith("<div>{{c3::this}}</div>")
    assert not held.suspended()


@pytest.mark.parametrize(
    ("theirs", "text", "displaced"),
    [
        ("<p>old</p>", "<p>new</p>", ""),
        ("<p>new</p>", "<p>new</p>", ""),
        ("", "<p>new</p>", ""),
        ("<p>old</p><p>mine</p>", "<p>new</p><p>mine</p>", ""),
        ("<p>old<br>mine</p>", "<p>new<br>mine</p>", ""),
        ("<p>Größe<br>old</p>", "<p>Größe<br>new</p>", ""),
        ("<p>old0</p>", "<p>new</p>", "<p>old0</p>"),
        ("mine<p>old</p>", "mine<p>new</p>", ""),
        ("<p>o mine ld</p>", "<p>new</p>", "<p>o mine ld</p>"),
        ("<p>old<br>a</p><p>b</p>", "<p>new<br>a</p><p>b</p>", ""),
    ],
)
def test_an_addition_stays_in_its_place(theirs, text, displaced):
    assert merged_text(checksum("<p>old</p>"), theirs, "<p>new</p>") == (text, displaced)


def test_an_addition_is_at_the_end_even_before_what_is_hidden():
    old, new = (f'<p>{key}</p><span hidden="" data-answer="{key}"></span>' for key in "ab")
    assert merged_text(checksum(old), old.replace("</p>", "<br>mine</p>"), new) == (
        f"{new}<br>mine",
        "",
    )


def test_removed_cards_and_blanks_are_retired_and_come_back(held, learner):
    original = (held.folder / "content/algebra.md").read_bytes()
    held.collection.sched.suspend_cards([learner.note("reals").card_ids()[1]])
    schedule = held.collection.db.all("SELECT id, queue, due, ivl FROM cards")
    held.edit(TRACE, "")
    held.edit("{{c2::identity}}", "identity")
    held.edit("; kind: reversed", "")
    held.merge()
    assert held.suspended() == {("trace", 0), ("group", 1), ("reals", 1)}
    assert [card.note()["ID"] for card in learner.cards("tag:proofdeck::retired")] == ["trace"]
    write(held.folder, {"content/algebra.md": original})
    held.merge()
    assert held.collection.db.all("SELECT id, queue, due, ivl FROM cards") == schedule
    assert not learner.cards("tag:proofdeck::retired")


def test_a_retired_card_that_the_learner_wants_is_left_to_them(merged, learner):
    merged.edit(TRACE, "")
    merged.merge()
    merged.collection.sched.unsuspend_cards(learner.note("trace").card_ids())
    merged.edit(WRONG, RIGHT)
    merged.merge()
    assert not merged.suspended()


def test_their_copies_and_own_cards_are_not_retired(held, learner):
    copy = held.collection.new_note(learner.note("trace").note_type())
    copy.fields = learner.note("trace").fields
    held.collection.add_note(copy, 1)
    held.change("square", Reverse="y")
    held.merge()
    assert not held.suspended()


def test_a_deleted_note_stays_deleted_until_it_is_asked_for(merged, learner):
    merged.collection.remove_notes([learner.note("square").id])
    merged.edit(WRONG, RIGHT)
    assert "1 note that you deleted" in summary.remarks(merged.merge())[0]
    assert not learner.cards("ID:square")
    merged.merge(restore_deleted=True)
    assert RIGHT in learner.note("square")["Back"]
    merged.collection.decks.remove([merged.collection.decks.id("Released")])
    assert len(merged.merge().added) == 6


@pytest.mark.parametrize("deleted", ["square", "trace", "angle"])
def test_a_note_deleted_before_the_first_merge(held, learner, deleted):
    held.collection.remove_notes([learner.note(deleted).id])
    held.edit("## A {{c1", f"{NEW}## A {{{{c1")
    plan = held.merge()
    assert [[one.fields[-2] for one in notes] for notes in (plan.deleted, plan.added)] == [
        [deleted],
        ["new"],
    ]


def test_the_rest_of_a_deck_arrives_after_a_part_was_imported(course, learner):
    write(course.folder, {"content/z.md": NEW})
    course.build()
    learner.import_package(course.build(course.folder / "content/z.md", part="content/algebra.md"))
    assert len(course.merge().added) == 2


def test_cards_move_but_not_out_of_the_learners_decks(held, learner):
    decks = held.collection.decks
    decks.rename(decks.id("Released"), "Uni::Maths")
    held.collection.set_deck([learner.note("reals").card_ids()[1]], decks.id("Hard"))
    filtered = held.collection.sched.get_or_create_filtered_deck(0)
    filtered.config.search_terms[0].search = "ID:group"
    del filtered.config.search_terms[1:]
    cram = held.collection.sched.add_or_update_filtered_deck(filtered).id
    held.edit("## The real", f"# Sets\n{NEW}## The real")
    held.merge()
    assert held.decks("square") == ["Uni::Maths::Algebra"]
    assert held.decks("reals") == ["Uni::Maths::Sets", "Hard"]
    assert held.decks("new") + held.decks("group") == ["Uni::Maths::Sets"] * 3
    assert {card.did for card in learner.cards("ID:group")} == {cram}
    assert not decks.by_name("Released")


def test_a_retitled_deck_keeps_its_options_and_a_renamed_one_its_name(held, learner):
    decks = held.collection.decks
    decks.rename(decks.id("Released::geometry"), "Released::Shapes")
    algebra = decks.id("Released::Algebra")
    held.edit("# Algebra", "# Rings")
    held.edit("Rules for", "Laws of")
    held.edit("## Which shape", f"{NEW}## Which shape", "content/geometry.md")
    assert not held.merge().corrections
    assert decks.name(algebra) == held.decks("square")[0] == "Released::Rings"
    assert decks.get(algebra)["desc"].startswith("<p>Laws of")
    assert "Rings" in learner.cards("ID:square")[0].question()
    held.edit('name = "Released"', 'name = "Course"', "deck.toml")
    held.edit("## New", "# Figures\n## New", "content/geometry.md")
    held.merge()
    assert [deck.name for deck in decks.all_names_and_ids()] == [
        "Course",
        "Course::Rings",
        "Course::Shapes",
        "Default",
    ]
    assert held.decks("new") == ["Course::Shapes"]


def test_a_deck_that_is_joined_to_another_goes(merged):
    merged.edit("## Which shape", "# Algebra\n## Which shape", "content/geometry.md")
    merged.merge()
    assert merged.decks("shape") == ["Released::Algebra"]
    assert not merged.collection.decks.by_name("Released::geometry")


def test_a_part_or_a_package_of_format_1_retires_nothing(held, format_1):
    held.edit(WRONG, RIGHT)
    held.edit(TRACE, NEW)
    assert len(held.merge(held.build(part="content/algebra.md")).corrections) == 1
    assert not held.suspended()
    assert not held.plan(format_1 / "Released.apkg").retired


@pytest.mark.parametrize(
    "edit", [(WRONG, RIGHT), (TRACE, ""), (TRACE, TRACE + NEW), ("# Algebra", "# Rings")]
)
def test_an_older_release_is_doubted(course, edit):
    old = course.build()
    course.edit(*edit)
    course.merge()
    assert "older release" in course.plan(old).doubts[0]


@pytest.mark.parametrize("setting", ["draft: true", "release: 2099-01-01"])
def test_a_card_that_is_held_back_is_neither_sent_nor_retired(held, learner, setting):
    held.edit("id: square", f"id: square; {setting}")
    held.edit(WRONG, RIGHT)
    held.edit(TRACE, TRACE + NEW.replace("id: new", f"id: new; {setting}"))
    assert not held.merge().corrections
    assert "held back     2 notes" in held.result.out
    assert (held.collection.note_count(), held.suspended()) == (6, set())
    held.edit("; draft: true" * ("draft" in setting), "")
    plan = held.merge(held.build("--on", "2099-01-01"))
    assert (len(plan.added), len(plan.corrections)) == (1, 1)


def test_an_older_release_than_was_imported_plainly_is_doubted(course, learner):
    old = course.build()
    course.edit(WRONG, RIGHT)
    learner.import_package(course.build())
    assert "older release" in course.plan(old).doubts[0]


@pytest.mark.parametrize(
    ("name", "card_id"), [("Biology", "square"), ("Biology", "cell"), ("Released", "cell")]
)
def test_another_deck_under_the_same_id_is_doubted(held, name, card_id):
    shutil.rmtree(held.folder / "content")
    write(
        held.folder,
        {
            "deck.toml": f"id = 'released'\nname = '{name}'",
            "a.md": f"## Cell\n<!-- id: {card_id} -->\nA",
        },
    )
    assert "another deck" in held.plan().doubts[0]


def test_other_decks_are_left_alone(held, learner, tmp_path):
    write(
        tmp_path / "b",
        {"deck.toml": "id = 'b'\nname = 'B'", "a.md": "## Cell\n<!-- id: square -->\nA"},
    )
    assert run("build", tmp_path / "b").code == 0
    held.merge(tmp_path / "b/dist/B.apkg")
    held.merge()
    assert (held.collection.note_count(), held.suspended()) == (7, set())


def test_a_note_type_that_the_learner_has_changed(held, learner, monkeypatch):
    models = held.collection.models
    basic = models.by_name("proofdeck Basic")
    models.add_field(basic, models.new_field("Mine"))
    models.reposition_field(basic, basic["flds"][-1], 1)
    models.rename_field(basic, basic["flds"][2], "Answer")
    basic["css"] += ".card { color: teal }"
    basic["tmpls"][0]["afmt"] += "{{Mine}}"
    models.update_dict(basic)
    held.change("square", Mine="Own")
    held.edit(WRONG, RIGHT)
    held.edit(TRACE, TRACE + NEW)
    monkeypatch.setattr(notetypes, "MODIFIED", notetypes.MODIFIED + 1)
    monkeypatch.setattr(notetypes, "style_sheet", lambda: ".newer {}")
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(held.folder / ".cache"))
    held.merge()
    assert (learner.note("square")["Mine"], learner.note("new")["Answer"]) == ("Own", "<p>Card</p>")
    assert RIGHT in learner.cards("ID:square")[0].answer()
    basic = models.by_name("proofdeck Basic")
    assert basic["css"].startswith(".newer")
    assert basic["css"].strip().endswith("teal }")
    assert basic["tmpls"][0]["afmt"].endswith("{{Mine}}")
    cloze = models.by_name("proofdeck Cloze")
    assert (cloze["tmpls"][0]["qfmt"], cloze["css"].count("{")) == (
        notetypes.CLOZE.templates[0].front,
        1,
    )


KINDS = r"""
## Double $\val{a}$
<!-- id: drill -->
$\val{2 a}$
```drill
a : 2 .. 4
```

## Which is a vowel?
<!-- id: choice; kind: choice -->
- [x] A
- [ ] B

## Make tea
<!-- id: steps; kind: steps -->
1. Boil
2. Pour
3. Wait

## Name the parts
<!-- id: parts; kind: occlusion -->
![](../media/shape.svg)
```masks
c1 : 10%, 20%, 30%, 15% : top
c2 : 55%, 40%, 25%, 10% : side
```

## {{c1,2::Both}} and {{c3::one}}
<!-- id: shared -->
"""


def test_every_kind_of_card(held, learner, tmp_path):
    write(held.folder, {"content/kinds.md": KINDS})
    held.merge()
    for old, new in [
        ("2 a", "a + a + 1"),
        ("] B", "] C"),
        ("3. Wait\n", ""),
        ("c2 : 55%", "c3 : 55%"),
    ]:
        held.edit(old, new, "content/kinds.md")
    package = held.build()
    assert len(held.merge(package).corrections) == 4
    assert held.suspended() == {("steps", 2), ("parts", 1)}
    other = Learner(tmp_path / "other")
    other.import_package(package)
    shown = [{card.answer() for card in one.cards("-is:suspended")} for one in (learner, other)]
    other.close()
    assert shown[0] == shown[1]


def test_a_note_of_another_type_is_reported_and_not_doubled(course, learner):
    note = course.collection.new_note(course.collection.models.by_name("Basic"))
    note["Front"], note.guid = "Mine", course.plan().added[0].guid
    course.collection.add_note(note, 1)
    assert "another note type" in summary.remarks(course.merge())[0]
    assert course.collection.note_count() == 6


def large_change(course):
    course.edit(WRONG, RIGHT)
    course.edit(TRACE, "".join(f"# Deck {n}\n## Q{n}\nA\n" for n in range(20)))
    course.edit('width="40"', 'width="50"', "media/shape.svg")
    return course.plan()


@pytest.mark.parametrize("is_first", [True, False])
def test_it_is_one_undo(course, is_first):
    if not is_first:
        course.merge()
    plan, before = large_change(course), course.state()
    apply_plan(course.collection, plan)
    assert course.collection.undo_status().undo == "Update Released"
    course.collection.undo()
    assert course.state() == before


@pytest.mark.parametrize(
    "failing", ["set_deck", "update_notes", "add_notes", "update_cards", "merge_undo_entries"]
)
def test_a_failure_changes_nothing(merged, monkeypatch, failing):
    plan, before = large_change(merged), merged.state()
    monkeypatch.setattr(Collection, failing, lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        apply_plan(merged.collection, plan)
    assert merged.state() == before
    assert not merged.collection.undo_status().redo


def sync(course, package, *options):
    course.collection.close()
    result = run("sync", package, "--collection", course.collection.path, *options)
    course.collection.reopen()
    return result


def test_the_command(course, learner, tmp_path):
    old = course.build()
    assert "6 notes added" in sync(course, old).out
    course.edit(WRONG, RIGHT)
    course.edit('width="40"', 'width="50"', "media/shape.svg")
    new, before = course.build(), course.state()
    assert f"- \\({WRONG}\\)\n    + \\({RIGHT}\\)" in sync(course, new, "--dry-run").out
    assert course.state() == before
    course.collection.db.execute("UPDATE col SET ls = 1")
    assert "Sync every device" in sync(course, new).err
    assert not course.collection.media.check().missing
    assert list(tmp_path.parent.glob("learner*/backups/*.colpkg"))
    before = course.state()
    assert sync(course, new) == (0, "Released: up to date\n", "")
    assert (sync(course, old).code, course.state()) == (1, before)
    assert sync(course, old, "--force").code == 0
    assert WRONG in learner.note("square")["Back"]


def test_what_the_command_refuses(course, tmp_path, monkeypatch):
    package, path = course.build(), course.collection.path
    assert "close Anki" in run("sync", package, "--collection", path).err
    assert run("sync", package, "--collection", tmp_path / "none.anki2").code == 2
    write(tmp_path, {"cut.apkg": package.read_bytes()[:-99]})
    assert "damaged" in sync(course, tmp_path / "cut.apkg").err
    for manifest, words in (
        ("other", "not built by proofdeck"),
        ("proofdeck.json", "later proofdeck"),
    ):
        with zipfile.ZipFile(tmp_path / "other.apkg", "w") as archive:
            archive.writestr(manifest, '{"format": 99}')
        assert words in sync(course, tmp_path / "other.apkg").err
    monkeypatch.setitem(sys.modules, "anki", None)
    assert "pip install anki" in run("sync", package, "--collection", path).err
