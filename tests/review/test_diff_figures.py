"""Figures count as changes, whether or not their scripts may run."""

import hashlib
import json
import re
import zipfile

import pytest
from support import run, write

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="9"/>'
DRAW = "import matplotlib.pyplot as plt\nplt.plot([0, %s])\n"
FILES = {
    "content/a.md": "".join(
        f"## {name}?\n<!-- id: {name} -->\n\n![A line](../media/{name}.py)\n\n"
        for name in ("plain", "shared", "data")
    ),
    "media/plain.py": DRAW % 1,
    "media/shared.py": "from numbers_used import N\n" + DRAW % "N",
    "media/numbers_used.py": "N = 2\n",
    "media/data.py": "from pathlib import Path\n"
    + DRAW % "int((Path(__file__).parent / 'tables' / 'n.txt').read_text())",
    "media/tables/n.txt": "3",
    "media/tables/unused.txt": "4",
}
EDITS = {
    "plain": {"media/plain.py": DRAW % 5},
    "shared": {"media/numbers_used.py": "N = 6\n"},
    "data": {"media/tables/n.txt": "7"},
}


@pytest.mark.parametrize("name", EDITS)
def test_only_the_figure_whose_input_changed_is_reported(project, commit, diff, name):
    commit(FILES)
    write(project, EDITS[name])
    report = diff()
    assert report["ids"] == {"changed": [name]}
    assert report["changed"][0]["what"] == ["figure"]


def test_other_files_line_endings_and_renames_change_no_figure(project, commit, diff):
    commit(FILES)
    (project / "media/plain.py").unlink()
    edits = {
        "content/a.md": FILES["content/a.md"].replace("plain.py", "line.py"),
        "media/line.py": FILES["media/plain.py"].replace("\n", "\r\n"),
        "media/tables/unused.txt": "9",
    }
    write(project, edits)
    assert diff()["ids"] == {}


def test_scripts_run_only_when_allowed(project, commit, diff, tmp_path):
    def script(mark):
        return f"open({str(tmp_path / mark)!r}, 'w').close()\n" + DRAW % 1

    commit({"a.md": "## Q\n<!-- id: x -->\n![A line](f.py)", "f.py": script("old ran")})
    write(project, {"f.py": script("new ran")})
    assert diff()["ids"] == {"changed": ["x"]}
    assert list(tmp_path.glob("* ran")) == []
    assert diff("HEAD", "--allow-scripts")["ids"] == {}  # the same picture after all
    assert len(list(tmp_path.glob("* ran"))) == 2


def test_a_package_says_what_its_figures_were_drawn_from(project, diff):
    write(project, FILES)
    assert run("build", "--allow-scripts", "-o", "../old.apkg").code == 0
    assert diff("../old.apkg")["ids"] == {}
    for name, edit in EDITS.items():
        write(project, FILES | edit)
        assert diff("../old.apkg")["ids"] == {"changed": [name]}

    # As when Anki has exported it again.
    with zipfile.ZipFile("../old.apkg") as old, zipfile.ZipFile("../bare.apkg", "w") as bare:
        for entry in set(old.namelist()) - {"proofdeck.json"}:
            bare.writestr(entry, old.read(entry))
    report = diff("../bare.apkg")
    assert report["ids"] == {}
    assert "Figures not compared" in report["limitations"][0]
    assert "plain, shared, data" in report["limitations"][0]


def test_a_package_of_the_first_format_has_digests_of_bytes(project, diff):
    script = "# A line\n" + DRAW % 1
    write(project, {"a.md": "## Q\n<!-- id: x -->\n![A line](f.py)", "f.py": script})
    assert run("build", "--allow-scripts", "-o", "../new.apkg").code == 0
    with zipfile.ZipFile("../new.apkg") as new, zipfile.ZipFile("../old.apkg", "w") as old:
        for entry in set(new.namelist()) - {"proofdeck.json"}:
            old.writestr(entry, new.read(entry))
        (name,) = json.loads(new.read("proofdeck.json"))["figures"]
        figures = {name: {"f.py": hashlib.sha256(script.encode()).hexdigest()}}
        old.writestr("proofdeck.json", json.dumps({"id": "test-deck", "figures": figures}))
    assert diff("../old.apkg")["ids"] == {}
    write(project, {"f.py": DRAW % 2})
    assert diff("../old.apkg")["ids"] == {"changed": ["x"]}


def test_pictures_are_compared_by_content(project, commit, diff):
    cards = "## A\n<!-- id: a -->\n![p](a.svg)\n\n## B\n<!-- id: b -->\n![p](%s.svg)"
    commit({"c.md": cards % "b", "a.svg": SVG % 1, "b.svg": SVG % 2})
    write(project, {"c.md": cards % "renamed", "a.svg": SVG % 3, "renamed.svg": SVG % 2})
    assert diff()["ids"] == {"changed": ["a"]}


def test_only_the_picture_that_came_is_named_but_a_swap_counts(project, commit, diff):
    def shows(*names):
        return {"c.md": "## A\n<!-- id: a -->\n" + " ".join(f"![p]({name}.svg)" for name in names)}

    commit(shows("a", "b") | {f"{name}.svg": SVG % ord(name) for name in "abc"})
    write(project, shows("c", "a", "b"))
    assert re.findall("figure: .*", run("diff", "HEAD").out) == ["figure: `c.svg`"]
    write(project, shows("b", "a"))
    assert diff()["ids"] == {"changed": ["a"]}


def test_a_picture_kept_in_git_lfs_is_read_from_its_store(project, commit, diff):
    picture = SVG % 1
    name = hashlib.sha256(picture.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 60\n"
    commit({"c.md": "## A\n<!-- id: a -->\n![p](a.svg)", "a.svg": pointer})
    write(project, {"a.svg": picture, f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": picture})
    report = diff()
    assert (report["ids"], report["limitations"]) == ({}, [])
