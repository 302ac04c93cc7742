"""What `build` writes, and what it leaves alone."""

import codecs
import re
import subprocess
import sys

import pytest
from support import report, run, snapshot, write

from proofdeck.cli.main import main

CONFIG = {"deck.toml": 'id = "t"\nname = "T"\n'}
CARDS = "# Größe\n\n## Wie groß?\nSo groß.  \n\n## Two\n<!-- kind: reversed -->\nB\n## {{c1::Last}}"
IDS = ["wie-gro-bbe94c", "two-699a0f", "last-9b6bf1"]
ID_LINE = r"(\r\n|\r|\n)<!-- id: ([-\w]+) -->"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_pins_the_same_ids_and_changes_no_other_byte(tmp_path, mark, encoding, ending):
    text = CARDS.replace("\n", ending)
    write(tmp_path, CONFIG | {"a.md": mark + text.encode(encoding)})
    assert "3 ids" in run("build", tmp_path).out
    data = (tmp_path / "a.md").read_bytes()
    pinned = data.removeprefix(mark).decode(encoding)
    assert data.startswith(mark)
    assert re.findall(ID_LINE, pinned) == [(ending, name) for name in IDS]
    assert re.sub(ID_LINE, "", pinned) == text

    before = snapshot(tmp_path)
    assert "Wrote" not in run("build", tmp_path).out
    assert snapshot(tmp_path) == before


def test_equal_cards_get_different_ids(tmp_path, learner):
    write(tmp_path, CONFIG | {"a.md": "## Q\nA\n## Q\nA\n", "b.md": "## Q\nA\n"})
    assert run("build", tmp_path / "b.md").code == 0
    assert run("build", tmp_path).code == 0
    learner.import_package(tmp_path / "dist/T.apkg")
    in_anki = {card.note()["ID"] for card in learner.cards()}
    text = (tmp_path / "a.md").read_text() + (tmp_path / "b.md").read_text()
    assert in_anki == {name for _, name in re.findall(ID_LINE, text)}
    assert len(in_anki) == 3


@pytest.mark.parametrize("command", ["build", "check"])
def test_frozen_gives_the_lines_to_add_and_writes_nothing(tmp_path, command):
    before = snapshot(write(tmp_path, {"a.md": CARDS}))
    result = run(command, tmp_path, "--frozen")
    assert (result.code, snapshot(tmp_path)) == (1, before)
    assert f"<!-- id: {IDS[0]} -->" in result.err
    assert 'id = "' in result.err


def test_check_and_a_failed_build_write_nothing(tmp_path):
    write(tmp_path, CONFIG | {"a.md": "## Q\nA"})
    assert run("build", tmp_path).code == 0
    before = snapshot(write(tmp_path, {"b.md": CARDS}))
    assert (run("check", tmp_path).code, snapshot(tmp_path)) == (0, before)
    before = snapshot(write(tmp_path, {"c.md": "## No answer"}))
    assert (run("build", tmp_path).code, snapshot(tmp_path)) == (1, before)


@pytest.mark.parametrize("named", ["Notes", "Notes/a.md"])
def test_a_folder_or_file_without_a_config_gets_one(tmp_path, learner, named):
    write(tmp_path, {"Notes/a.md": CARDS})
    assert "deck.toml" in run("build", tmp_path / named).out
    for _ in range(2):
        (package,) = tmp_path.glob("Notes/dist/*.apkg")
        learner.import_package(package)
        assert run("build", tmp_path / named).code == 0
    assert learner.collection.note_count() == 3


def test_a_path_narrows_the_work_and_spares_the_whole_package(tmp_path):
    write(tmp_path, CONFIG | {"content/x/a.md": "## Q\nA", "content/b.md": "## Broken"})
    assert report(tmp_path / "content/x")["notes"] == 1
    assert run("build", tmp_path / "content/x").code == 0
    assert [file.name for file in (tmp_path / "dist").iterdir()] == ["T-x.apkg"]


def test_several_paths(tmp_path):
    write(tmp_path, CONFIG | {f"content/{name}.md": f"## {name}\nA" for name in "abc"})
    assert "2 notes" in run("build", tmp_path / "content/a.md", tmp_path / "content/c.md").out
    assert (tmp_path / "dist/T-a-c.apkg").is_file()


def test_pinning_keeps_hard_links(tmp_path):
    write(tmp_path, {"deck/deck.toml": "id = 't'", "a.md": "## Q\nA"})
    (tmp_path / "deck/a.md").hardlink_to(tmp_path / "a.md")
    assert run("build", tmp_path / "deck").code == 0
    assert "<!-- id:" in (tmp_path / "a.md").read_text()


def test_a_closed_stdout(tmp_path, monkeypatch):
    write(tmp_path, CONFIG | {"a.md": "## No answer"})
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["check", str(tmp_path), "--format", "github"]) == 1
    sys.stdout.close()


def test_the_project_is_found_from_any_folder_in_it(tmp_path, monkeypatch):
    write(tmp_path, CONFIG | {"content/a.md": "## Q\nA", "notes/x.txt": ""})
    monkeypatch.chdir(tmp_path / "notes")
    assert report()["notes"] == 1


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("ML::Optimisers", "ML-Optimisers"),
        ("../a?", "a"),
        ("CON", "deck-CON"),
        ("Collection", "deck-Collection"),
        ("Backup: 1", "deck-Backup-1"),
    ],
)
def test_the_package_has_a_name_that_windows_allows_and_anki_imports(tmp_path, name, file):
    write(tmp_path, {"deck.toml": f"id = 't'\nname = '{name}'", "a.md": "## Q\nA"})
    assert run("build", tmp_path).code == 0
    assert (tmp_path / f"dist/{file}.apkg").is_file()


def test_wrong_usage(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.md": "## Q\nA", "b.txt": ""}))
    for words in (
        [],
        ["frob"],
        ["build"],
        ["build", "absent"],
        ["check", "b.txt"],
        ["build", ".", "-o", "a.md"],
        ["build", ".", "-o", "COLLECTION.apkg"],
        ["build", ".", "--on", "1/2/2027"],
    ):
        assert run(*words).code == 2
    assert (tmp_path / "a.md").read_text() == "## Q\nA"


def test_the_summary_counts_what_was_not_verified(tmp_path):
    write(
        tmp_path, {"deck.toml": "id = 't'\ncheck = false", "a.md": "## Q\n$x$, $a = b$ and $c < d$"}
    )
    assert "2 equations in unchecked files" in run("build", tmp_path).out


def test_github_annotations_keep_card_text_as_text(tmp_path):
    files = {"sub/a,b.md": "## Q\n<!-- kind: 5%::x -->\nA", "sub/deck.toml": "id = 't'", ".git": ""}
    result = run("check", write(tmp_path, files) / "sub", "--format", "github")
    (line,) = [line for line in result.out.splitlines() if line.startswith("::")]
    assert line.startswith("::error file=sub/a%2Cb.md,line=2,col=6,title=metadata::`5%25::x`")
    assert "%0Ahint: " in line


def test_text_is_intact_under_the_c_locale(tmp_path, learner, monkeypatch):
    write(tmp_path, CONFIG | {"Über/é.md": "## Größe\n![](ü.png)", "Über/ü.png": "png"})
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    subprocess.run([sys.executable, "-m", "proofdeck", "build", tmp_path], check=True)
    learner.import_package(tmp_path / "dist/T.apkg")
    assert "Größe" in learner.cards('"deck:T::Über::é"')[0].question()


def test_a_warm_build_loads_no_heavy_library(tmp_path):
    card = "## Q\n$1 + 1 = 2$\n```plot\ny = x\nx : 0 .. 1\n```\n```check\n```"
    write(tmp_path, CONFIG | {"a.md": card})
    command = [sys.executable, "-X", "importtime", "-m", "proofdeck", "build", tmp_path]
    for _ in range(3):  # the first pins the id, which changes the file
        imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert not re.findall(r"\| +(sympy|matplotlib|numpy|markdown|genanki|quickjs)$", imports, re.M)


def test_an_edit_loads_no_library_for_the_other_cards_of_its_file(tmp_path, monkeypatch):
    others = "## A\n<!-- id: a -->\n**Bold**, $\\ce{H2O}$\n\n| x |\n|-|\n| 1 |\n\n```python\nif x: pass\n```\n"
    command = [sys.executable, "-X", "importtime", "-m", "proofdeck", "build", tmp_path]

    def build(answer):
        write(tmp_path, CONFIG | {"a.md": f"{others}\n## B\n<!-- id: b -->\n{answer}"})
        imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        loaded = set(re.findall(r"\| +(markdown|pygments)$", imports, re.M))
        return loaded, (tmp_path / "dist/T.apkg").read_bytes()

    assert build("One")[0] == {"markdown", "pygments"}
    loaded, package = build("Two")
    assert not loaded
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path / ".empty"))
    assert build("Two") == ({"markdown", "pygments"}, package)
