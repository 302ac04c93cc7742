"""`style`, `repository` and `[options]`, judged by the real Anki library."""

import html
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from support import git, report, run, write

from proofdeck.merge import summary
from proofdeck.merge.package import read_package

FONT = '@font-face { font-family: Own; src: url("fonts/My%20Own.woff2?v=2") }\n'
STYLE, GITHUB = 'style = "style.css"\n', 'repository = "https://github.com/o/r"\n'


def settle(course, lines="", css=None):
    settings = f"id = 'released'\nname = 'Released'\ncheck = false\n{lines}"
    write(course.folder, {"deck.toml": f"{settings}\n[macros]\nR = '\\mathbb{{R}}'"})
    if css is not None:
        write(course.folder, {"style.css": FONT + css, "fonts/My Own.woff2": b"glyphs"})


def sheet_of(collection, card):
    (name,) = set(re.findall(r'<style>@import "(.+?)"', card.question()))
    assert name in card.answer()
    return Path(collection.media.dir(), name).read_text()


def limits(collection, key="newLimit"):
    return {deck["name"]: deck[key] for deck in collection.decks.all() if deck[key] is not None}


def choose(collection, name="Released", **options):
    collection.decks.update_dict(collection.decks.by_name(name) | options)


@pytest.mark.parametrize("way", ["import", "merge"])
def test_a_style_arrives_with_its_font_and_on_no_other_deck(course, learner, tmp_path, way):
    other = write(tmp_path / "other", {"deck.toml": "id = 'o'", "a.md": "## Q\n<!-- id: q -->\nA"})
    assert run("build", other, "-o", tmp_path / "other.apkg").code == 0
    learner.import_package(tmp_path / "other.apkg")
    before = learner.cards("ID:q")[0].answer()
    settle(course, STYLE + GITHUB, ".card { color: teal }")
    learner.import_package(course.build()) if way == "import" else course.merge()
    for card in learner.cards("deck:Released"):
        css = sheet_of(course.collection, card)
        assert "teal" in css
    font = re.search(r'url\("(.+?)"', css)[1]
    assert Path(course.collection.media.dir(), font).read_bytes() == b"glyphs"
    assert not course.collection.media.check().unused
    assert learner.cards("ID:q")[0].answer() == before
    assert not learner.cards("github or import")


def test_no_setting_dates_a_note(course, learner):
    def dated(*options):
        package = read_package(course.build(*options).read_bytes())
        return [note.time for note in package.notes], package.release

    git(course.folder, "init")
    git(course.folder, "add", ".")
    git(course.folder, "commit", "-m", "First", time=1_700_000_000)
    times, release = dated()
    for number, lines in enumerate([STYLE, STYLE, GITHUB, "[options]\nnew_per_day = 3", ""]):
        settle(course, lines, f".card {{ order: {number} }}")
        earlier, (later_times, release) = release, dated()
        assert later_times == times and release > earlier
    settle(course, STYLE + GITHUB)
    assert dated("--since", course.folder.with_name("v0.apkg"))[0] == times
    git(course.folder, "add", ".")
    git(course.folder, "commit", "-m", "Styled", time=1_700_000_900)
    git(course.folder, "clean", "-xdf")
    assert dated()[0] == times


def test_restyling_keeps_tags_and_rewrites_no_note(course, learner):
    first = course.build()
    learner.import_package(first)
    course.collection.tags.bulk_add([learner.note("square").id], "mine")
    settle(course, STYLE + GITHUB, ".card { color: teal }")
    older = course.build()
    assert not learner.import_package(older).updated
    assert not course.merge(older).corrections
    (untitled,) = learner.cards("ID:shape")
    assert f">{course.decks('shape')[0].rpartition('::')[2]}<style" in untitled.question()
    notes = course.state()["notes"]
    settle(course, STYLE + GITHUB, ".card { color: navy }")
    assert summary.changes(course.merge()) == ["a new style"]
    assert "navy" in sheet_of(course.collection, learner.cards()[0])
    assert course.state()["notes"] == notes and learner.note("square").has_tag("mine")
    assert "older" in course.plan(older).doubts[0]
    assert "No changes" in run("diff", first, older).out
    settle(course, "style = false")
    assert not course.merge().corrections
    assert "@import" not in learner.cards()[0].question()


@pytest.mark.parametrize(
    ("repository", "path", "names"),
    [
        ("https://github.com/o/r.git", "/o/r/issues/new", ["title"]),
        ("https://git.uni.example/a/b/c/", "/a/b/c/issues/new", ["title", "issue[title]"]),
    ],
)
def test_the_link_to_a_report(course, learner, repository, path, names):
    settle(course, f"repository = '{repository}'")
    course.edit("id: square", "id: größe.1")
    learner.import_package(course.build())
    link = re.search(r'class="report" href="(.+?)"', learner.cards("ID:größe.1")[0].answer())
    address = urlsplit(html.unescape(link[1]))
    assert address.path == path
    assert parse_qs(address.query) == {name: ["Mistake in größe.1"] for name in names}


@pytest.mark.parametrize(
    ("lines", "css", "expected"),
    [
        ("", "", ("warning", "style", "style.css")),
        ("style = false", "", None),
        (STYLE, "/* url(gone.png) */ a::after { content: 'url(gone.png)' }", None),
        (STYLE, "a { background: url(data:image/png;base64,AA), url(media/shape.svg#a) }", None),
        (STYLE, "a { background: URL( gone.png ) }", ("error", "missing-media", "style.css")),
        (STYLE, "a { background: url(../../a.png) }", ("error", "outside-project", "style.css")),
        (STYLE, "@import 'style.css';", ("error", "media-type", "style.css")),
        (STYLE, "@import url(https://fonts.example/a);", ("warning", "style", "style.css")),
        ("style = 'gone.css'", None, ("error", "missing-media", "deck.toml")),
        ("style = '../a.css'", None, ("error", "config", "deck.toml")),
        ("repository = 'javascript:alert(1)//a/b'", None, ("error", "config", "deck.toml")),
        ("repository = 'https://a.example/b/\"c'", None, ("error", "config", "deck.toml")),
        ("new_per_day = 3", None, ("error", "config", "deck.toml")),
        ("[options]\nnew_per_day = true", None, ("error", "config", "deck.toml")),
        ("[options]\nretention = 90", None, ("error", "config", "deck.toml")),
        (f"[options]\n{STYLE}", None, ("error", "config", "deck.toml")),
    ],
)
def test_faults_in_the_settings(course, lines, css, expected):
    settle(course, lines, css)
    found = report(course.folder)["diagnostics"]
    assert [(one["severity"], one["code"], one["path"]) for one in found] == [expected] * bool(
        expected
    )


def test_options_hold_until_the_learner_changes_them(course):
    collection = course.collection
    presets = collection.decks.all_config()
    settle(course, "[options]\nnew_per_day = 2\nreviews_per_day = 50\nretention = 0.85")
    assert "new cards a day set to 2" in summary.changes(course.merge())
    assert limits(collection) == {"Released": 2}
    collection.decks.select(collection.decks.id("Released"))
    assert collection.sched.counts()[0] == 2
    assert set(limits(collection, "desiredRetention").values()) == {85}
    assert len(limits(collection, "desiredRetention")) == len(collection.decks.all()) - 1

    choose(collection, reviewLimit=70)
    settle(course, "[options]\nnew_per_day = 30\nreviews_per_day = 60")
    before = course.state()
    assert course.merge().pace == [
        "new cards a day set to 30",
        "desired retention left to the preset",
    ]
    assert limits(collection)["Released::Algebra"] == limits(collection)["Released"] == 30
    assert limits(collection, "reviewLimit") == {"Released": 70}
    assert not limits(collection, "desiredRetention")
    assert collection.decks.all_config() == presets
    collection.undo()
    assert course.state() == before

    choose(collection, newLimit=None)
    course.merge()
    assert "Released" not in limits(collection)


def test_options_stay_below_a_deck_that_others_share(course, learner):
    settle(course, "[options]\nretention = 0.8\nnew_per_day = 0")
    course.edit("'Released'", "'Uni::Released'", "deck.toml")
    learner.import_package(course.build())
    course.collection.decks.id("Uni::Released::Mine")
    course.merge()
    assert limits(course.collection) == {"Uni::Released": 0}
    assert not {"Uni", "Uni::Released::Mine"} & limits(course.collection, "desiredRetention").keys()


def test_options_survive_a_sync(course, devices):
    phone = devices.phone.collection
    settle(course, "[options]\nnew_per_day = 5")
    course.merge()
    devices.sync()
    settle(course, "[options]\nnew_per_day = 7")
    package = course.build()
    course.merge(package)
    devices.sync(devices.desktop)
    choose(phone, collapsed=False)  # as any review does, before it has heard of the merge
    devices.sync(devices.phone, devices.desktop)
    assert limits(course.collection) == {"Released": 5}
    assert course.merge(package).is_undone_in_part
    devices.sync()
    assert limits(phone) == {"Released": 7}

    choose(phone, newLimit=9)
    devices.sync(devices.phone, devices.desktop)
    settle(course, "[options]\nnew_per_day = 11")
    assert not course.merge().pace and limits(course.collection) == {"Released": 9}
