"""Two sources are two decks, and one source is one deck however often it is imported."""

import pytest
from support import run, snapshot, write

HEADER = "ID,Front,Back\n"


def test_tables_that_number_their_rows_alike_are_different_decks(imported, learner, picture):
    sources = [
        {"vocab.csv": HEADER + "1,perro,dog\n"},
        {"vocab.csv": HEADER + "1,pomme,apple\n"},
        {"动物.csv": HEADER + "1,狗,dog\n"},
        {"宠物.csv": HEADER + "1,狗,dog\n"},
        {"a.csv": "flag,<img src=1.png>\n", "1.png": picture("red")},
        {"a.csv": "flag,<img src=1.png>\n", "1.png": picture("blue")},
    ]
    for files in sources:
        learner.import_package(imported(files).package)
    assert len(learner.cards()) == len(sources)


@pytest.fixture
def again(tmp_path):
    def import_again(text, name="words.csv", **files):
        project = tmp_path / "project"
        before = snapshot(project) if project.exists() else {}
        source = write(tmp_path / "source", {name: text} | files) / name
        result = run("import", source, "-o", project)
        assert result.code == 0, result.err
        assert before.items() <= snapshot(project).items()
        return result

    return import_again


def decks_and_cards(tmp_path):
    files = sorted((tmp_path / "project/content").rglob("*.md"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    assert run("check", tmp_path / "project", "--frozen").code == 0
    return sorted(line for line in lines if line.startswith("#"))


@pytest.mark.parametrize("form", ["Front,Back\n{1}", HEADER + "{0}"])
def test_a_grown_table_adds_only_its_new_rows(again, tmp_path, form):
    def table(*rows):
        numbered = "".join(f"{n},{row}\n" for n, row in enumerate(rows, 1))
        return form.format(numbered, "\n".join(rows))

    again(table("dog,chien", "cat,chat"))
    assert "2 notes: in the project already" in again(table("dog,chien", "cat,chat")).out
    result = again(table("bee,abeille", "dog,chien", "cat,la chatte"), name="words (2).csv")
    assert decks_and_cards(tmp_path) == ["# words", "# words", "## bee", "## cat", "## dog"]
    assert "warning[differs]" in result.err


def test_a_card_that_was_edited_in_the_project_is_not_added_again(again, tmp_path):
    again("dog,chien\n")
    file = tmp_path / "project/content/words.md"
    file.write_text(file.read_text().replace("## dog", "## a dog").replace("chien", "un chien"))
    again("dog,chien\ncat,chat\n")
    assert decks_and_cards(tmp_path) == ["# words", "# words", "## a dog", "## cat"]


def test_another_table_with_the_same_questions_becomes_a_subdeck(again, tmp_path):
    again(HEADER + "1,dog,chien\n")
    again(HEADER + "1,dog,perro\n", name="spanish.csv")
    again(HEADER + "1,dog,perro\n2,cat,gato\n", name="spanish.csv")
    titles = ["# spanish", "# spanish", "# words"]
    assert decks_and_cards(tmp_path) == [*titles, "## cat", "## dog", "## dog"]


def test_new_pictures_and_macros_leave_the_old_alone(again, tmp_path, picture):
    again("red,<img src=p.png>\n", **{"p.png": picture("red")})
    text = "blue,<img src=p.png>\\(\\newcommand{\\R}{\\mathbb{R}}\\R\\)\n"
    again(text, name="more.csv", **{"p.png": picture("blue")})
    assert len(list((tmp_path / "project/media").iterdir())) == 2
    assert r"\(\mathbb{R}\)" in (tmp_path / "project/content/more.md").read_text()
