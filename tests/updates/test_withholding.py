"""Nothing of a draft or a later release is in anything that students get."""

import zipfile

import pytest
from support import git, run, snapshot, write

OPEN = "# Week 1\nOpening words\n## Known\n<!-- id: known -->\nFact\n"
EXAM = "## Okapi question\n<!-- id: okapi-id; %s -->\nOkapi answer\n"
LATER = "release: 2999-01-01"
SECRETS = {
    "a later card": {"a.md": OPEN + EXAM % LATER},
    "a draft": {"a.md": OPEN + EXAM % "draft: true"},
    "a file for the same deck": {"okapi.md": f"---\n{LATER}\n---\n# Week 1\nOkapi\n## Okapi\nA"},
    "a file's only card": {"b.md": "# Week 1\nOkapi hints\n" + EXAM % LATER},
    "a title that comes again": {"a.md": OPEN + "# Week 1\nOkapi hints\n" + EXAM % LATER},
    "a file without cards": {"b.md": f"---\n{LATER}\n---\n# Week 1\nOkapi hints\n"},
    "the top deck": {"b.md": "# Course\nOkapi hints\n# Okapi\n" + EXAM % "draft: true"},
    "a picture": {"a.md": OPEN + EXAM % LATER + "![](p.svg)", "p.svg": "<svg>okapi</svg>"},
}
BROKEN = {
    "a formula": {"a.md": OPEN + EXAM % LATER + "\nOkapi $\\nosuch$\n"},
    "a false formula": {"a.md": OPEN + EXAM % LATER + "\nOkapi: $1 + 1 = 3$\n"},
    "a day": {"b.md": EXAM % "release: 1 Feb 2999"},
    "a setting's name": {"b.md": EXAM % "relase: 2999-01-01"},
    "front matter": {"b.md": f"---\n{LATER}\ntags: [\n---\n## Okapi\nA"},
    "a fence": {"b.md": "## Q\n```\nA\n" + EXAM % LATER},
    "a description": {"b.md": "# Week 1\nOkapi $\\nosuch$\n" + EXAM % LATER},
}


@pytest.fixture
def release(tmp_path, monkeypatch):
    root = write(tmp_path / "course", {"deck.toml": "id = 'c'\nname = 'Course'", "a.md": OPEN})
    monkeypatch.chdir(root)
    git(root, "init")

    def release(tag, files, time=None):
        write(root, files)
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", tag, time=time)
        git(root, "tag", tag)

    release("v0", {})
    return release


def notes(*sides):
    return run("diff", *sides, "--format", "markdown")


def leaks(*texts):
    return [text for text in texts if "okapi" in str(text).lower()]


@pytest.mark.parametrize("files", SECRETS.values(), ids=SECRETS)
def test_it_is_nowhere(release, files, tmp_path):
    release("v1", files)
    release("v2", {path: text.replace("Okapi", "Okapi anew") for path, text in files.items()})
    package, out = tmp_path / "deck.apkg", tmp_path / "out"
    assert run("build", "-o", package).code == 0
    assert run("preview", "--export", out).code == 0
    assert run("print", "-o", out / "sheet.html").code == 0
    zipfile.ZipFile(package).extractall(out / "package")
    assert not leaks(*snapshot(out).values())
    assert b"Opening words" in (out / "package/collection.anki2").read_bytes()
    for sides in (("v0", "v1"), ("v1", "v2"), ("v2", "v0"), ("v1", package), (package, "v2")):
        assert "No changes" in notes(*sides).out
        assert not leaks(notes(*sides).out)
    assert leaks(notes("v0", "v1", "--review").out)


@pytest.mark.parametrize("files", BROKEN.values(), ids=BROKEN)
def test_no_error_gives_it_away(release, files, tmp_path):
    release("v1", files)
    assert run("preview", "--export", tmp_path / "site").code == 1
    assert "Known" in (tmp_path / "site/deck.js").read_text(encoding="utf-8")
    assert notes("v0", "v1").code == 1
    assert not leaks(*snapshot(tmp_path / "site").values(), notes("v0", "v1").out)


def test_release_notes_go_by_the_day_of_each_release(release):
    release("v1", {"b.md": EXAM.replace("answer", "draft") % "release: 2020-02-01"}, 1_500_000_000)
    release("v2", {"b.md": EXAM % "release: 2020-02-01"})
    assert "1 added" in notes("v1", "v2").out
    assert "Okapi draft" not in notes("v1", "v2").out
    assert "1 changed" in notes("v1", "v2", "--released", "2020-02-01").out


def test_a_card_that_is_held_back_again_is_not_called_removed(release):
    release("v1", {"b.md": EXAM % "tags: a"})
    release("v2", {"b.md": EXAM % "draft: true"})
    assert "No changes" in notes("v1", "v2").out
