"""An import lists what it loses, and refuses a reading that cannot be what the source means."""

import datetime
import json
import shlex

import pytest
from support import run

from proofdeck.importers import accounting
from proofdeck.importers.formats import table

VAULT = {".obsidian/app.json": "{}"}
SETTINGS = ".obsidian/plugins/obsidian-spaced-repetition/data.json"


def sides(count, form):
    return "".join(form.format(n=n) for n in range(count))


def run_suggested(result):
    line = result.err.partition(": proofdeck ")[2].partition("\n")[0]
    return run(*shlex.split(line.replace("\\", "/")))


MISREAD = {
    "labels as headings": {"a.md": "# Note\n\n## Front\nCapital of Peru?\n\n## Back\nLima\n"},
    "numbered labels": {"a.md": sides(3, "## Question {n}\n\nWhat is {n}?\n\n**Yes**\n\n")},
    "a note a file": {f"{n}.md": f"## Note\n### Front\nq{n}\n### Back\na{n}\n" for n in range(3)},
    "labels in divs": {"a.md": sides(3, "::: {{.question}}\nq\n:::\n::: {{.answer}}\na\n:::\n")},
    "most files unread": {"notes.md": "## Bias\n\n" + "Systematic error. " * 9}
    | {f"{n}.md": f"Why {n}?\n\n***\n\nSo.\n" for n in range(3)},
    "one stray card": {"a.md": "Q: x\nA: y\n", "b.md": sides(9, "{n}. Why {n}?\n\n> Because.\n\n")},
    "a column of topics": {"a.csv": sides(9, "Biology,cell {n},part {n}\n")},
    "questions under topics": {"a.md": "## Cells\n\n" + sides(4, "### Why {n}?\n\nSo.\n\n")},
    "questions alone": {"a.md": sides(5, "## Why {n}?\n\n")},
}


@pytest.mark.parametrize("name", MISREAD)
def test_a_misreading_is_refused_with_a_command_that_takes_it(imported, name):
    result = imported(MISREAD[name])
    assert (result.code, result.root.exists()) == (1, False), result.out
    assert "error[misread]" in result.err
    taken = run_suggested(result)
    assert taken.code == 0


def test_a_reader_cannot_drop_a_column_unnoticed(imported, monkeypatch):
    columns = table._columns
    monkeypatch.setattr(table, "_columns", lambda *given: columns(*given)[:2])
    result = imported({"a.csv": "Front,Back,More\nq one,a one,\nq two,a two,![](gone.png) $x$\n"})
    assert "a.csv:3:1: warning[not-a-card]: 'gone x'" in result.err


def test_a_loss_is_put_down_to_its_own_line():
    account = accounting.compare("the cat\nthe odd cat\nthe cat\n", ["the cat", "the **cat**"])
    assert account.lost == {2: ["the", "odd", "cat"]}


def test_text_of_a_note_that_reaches_no_card_is_listed(imported):
    result = imported({"a.txt": "#html:true\nQ\t<font>un</font>do<canvas>fallback</canvas>\n"})
    assert "the note's 'fallback' did not reach" in result.err


NOTE = "%%ANKI\nBasic\n{n}+1?\nBack: {n}\n<!--ID: 170000000000{n}-->\nEND%%\n\n"
TYPOS = {
    "opening": (
        sides(3, NOTE) + "%%ANK\nBasic\nTypo?\nBack: yes\nEND%%\n\n" + sides(3, NOTE),
        6,
        22,
    ),
    "closing": (
        sides(2, NOTE) + "%%ANKI\nBasic\nTypo?\nBack: yes\nEND%\n\n" + sides(2, NOTE),
        4,
        15,
    ),
}


@pytest.mark.parametrize("name", TYPOS)
def test_a_mistyped_mark_costs_one_card(imported, name):
    text, cards, line = TYPOS[name]
    result = imported(VAULT | {"n.md": text})
    assert result.text.count("\n## ") == cards
    assert result.err.count("warning[") == 1
    assert f"n.md:{line}:1: warning[unread-card]" in result.err


@pytest.mark.parametrize("slip", ["```python\nx = 1", "$$\nx"])
@pytest.mark.parametrize(
    "form", ["## Why {}?\n\n{}\n\n", "Q: Why {}?\nA:\n{}\n\n", "Why {}\n?\n{}\n\n"]
)
def test_a_block_left_open_costs_one_card(imported, form, slip):
    whole = f"{slip}\n{slip[:3].strip()}"
    text = "".join(form.format(n, slip if n == 1 else whole) for n in range(4))
    assert len(imported({"a.md": text}).sides) == 4


def test_a_mistyped_number_costs_no_card(imported):
    result = imported({"a.txt": "Q1: a\nA1: b\nQ2: c\nA3: d\nQ3: e\nA3: f\n"})
    assert len(result.sides) == 3
    assert "a.txt:4:" in result.err


def test_a_note_without_its_type_keeps_its_question(imported):
    assert imported({"n.md": "START\nPeru?\nBack: Lima\nEND\n"}).sides == [("Peru?", "Lima")]


def test_a_heading_over_a_question_mark_starts_a_card(imported):
    text = "#flashcards\n\n## Peru?\n?\nLima\n## Chile?\n?\nSantiago\n"
    assert imported({"n.md": text}).sides == [("Peru?", "Lima"), ("Chile?", "Santiago")]


@pytest.mark.parametrize("text", ["#flashcards\n\na\n?\nb\nc\n?\nd\n", "Q: a\nA: b\nq: c\nA: d\n"])
def test_a_card_that_ran_into_another_is_listed(imported, text):
    assert "warning[card-boundaries]" in imported({"n.md": text}).err


def test_an_id_field_is_not_the_question(imported):
    text = "START\nMine\nID: x-1\nQuestion: Why?\nReply: So.\nEND\n"
    assert imported({"n.md": text}).sides == [("Why?", "So. ID: x-1")]


def test_both_sides_may_share_a_line(imported):
    result = imported({"qa.txt": "Q: one? A: 1\nQ: Is A: a drive?\nA: yes\n"})
    assert result.sides == [("one?", "1"), ("Is A: a drive?", "yes")]


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("to run,correr; andar\nto be,ser; estar\n", ("to run", "correr; andar")),
        ("half;0,5\nquarter;0,25\n", ("half", "0,5")),
        ('"a;b",c\n"d;e",f\n', ("a;b", "c")),
        ("Card,Meaning,Example\nStrength,will,a plan\n", ("Strength", "will Example: a plan")),
        ("Keyword,Meaning\nif,a branch\n", ("if", "a branch")),
        ("Number,French\n1,un\n", ("1", "un")),
        ("ID,Front,Back\nunit one,q,a\n", ("q", "a ID: unit one")),
    ],
)
def test_columns_are_cut_and_chosen_rightly(imported, text, card):
    result = imported({"a.csv": text})
    assert (result.sides[0], result.err) == (card, "")


def test_the_summary_names_the_form_and_the_separator(imported):
    assert "(table, separated by semicolons)" in imported({"a.csv": "q;a\n"}).out


def test_two_separators_that_fit_alike_are_not_chosen_between(imported):
    result = imported({"a.csv": "run,correr;andar\nbe,ser;estar\n"})
    assert result.code == 1
    assert "--separator comma" in result.err


def test_rows_that_a_lone_quote_swallows_are_listed(imported):
    result = imported({"a.csv": 'Front,Back\nq1,"open\nq2,a2\nq3,5"\nq4,"one, two\nthree, four"\n'})
    assert result.err.count("warning[") == 1
    assert "lines 2 to 4" in result.err


def test_a_wrong_encoding_gets_the_command_to_run(imported):
    result = imported({"my words.csv": "Größe;size\n".encode("cp1252")}, "--no-header")
    assert run_suggested(result).code == 0
    assert "## Größe" in (result.root / "content/my-words.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["cp932", "cp437", "utf-32", "utf_8_sig"])
def test_any_encoding_that_python_knows_is_read(imported, encoding):
    files = {"a.csv": "α,alpha\n".encode(encoding)}
    assert imported(files, "--encoding", encoding).sides == [("α", "alpha")]


def test_a_workbook_is_read_as_excel_shows_it(imported, tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    sheet.title = "Numbers"
    values = [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (-2.5, "$#,##0.00", "-$2.50"),
        (501, "00000", "00501"),
        (1234.5, '#,##0.00 "€"', "1,234.50 €"),
        (datetime.date(1989, 7, 14), "d/m/yy", "1989-07-14"),
        ('two\n"lines"\there', "General", 'two "lines" here'),
        ("=1+1", "General", "=1+1"),
    ]
    sheet.append(["Front", "Back"])
    for number, (value, shape, _) in enumerate(values, 2):
        sheet.append([number, value])
        sheet.cell(number, 2).number_format = shape
    book.create_sheet("Words").append(['"dog"', "chien"])
    book.create_sheet("Empty")
    book.create_sheet("Private").sheet_state = "hidden"
    book.save(tmp_path / "Book.xlsx")
    result = imported(tmp_path / "Book.xlsx")
    assert [back for _, back in result.sides[:-1]] == [shown for _, _, shown in values]
    assert result.sides[-1] == ('"dog"', "chien")
    assert set(result.decks) == {"Book::Numbers", "Book::Words"}
    assert "cell B9" in result.err
    assert "hidden sheet Private" in result.out


def test_a_vaults_own_blanks_and_ignored_folders_are_heeded(imported):
    settings = {
        "clozePatterns": ["{{[123::]answer[::hint]}}", r"<<answer>>[\\[hint\\]]"],
        "noteFoldersToIgnore": ["Templates", "**/*.excalidraw.md"],
    }
    files = dict.fromkeys(["Templates/t.md", "x.excalidraw.md"], "#flashcards\nq::a\n")
    files["Templates of mine.md"] = "#flashcards\n{{2::Lima::city}} {{1::Peru}}\n\n<<a>>[h] {{b}}\n"
    result = imported(files | {SETTINGS: json.dumps({"settings": settings})})
    assert [front for front, _ in result.sides] == ["Lima [...]", "[city] Peru", "[h] b", "a [...]"]
    assert "2 files that the vault's settings ignore" in result.out
    assert result.err == ""


def test_numbered_blanks_need_no_settings(imported):
    result = imported({"n.md": "#flashcards\n\nPeru: {{1::Lima::city}}\n"})
    assert result.sides == [("Peru: [city]", "Peru: Lima")]


def test_tags_widths_and_paths_in_a_vault(imported, picture):
    text = '---\ntags:\n  - "#card"\n---\n#flashcards\n\nq::![[p.png|120]] ![](../../Art/p.png)\n'
    result = imported(VAULT | {"Notes/n.md": text, "Art/p.png": picture()})
    assert result.notes[0].tags == ["card"]
    assert result.body.endswith('<img width="120" src="../media/p.png" alt=""> ![](../media/p.png)')
    assert result.err == ""


def test_a_part_of_another_note_is_embedded(imported):
    note = "# Go\nIntro.\n\nPadding is zeros. ^pad\n\n- one\n- two ^item\n\n## Rules: all\nBe fast.\n# End\n"
    cards = "#flashcards\n\na::![[Go 1.2#^pad]]\nb::![[Go 1.2#^item]]\nc::![[Go 1.2#Rules all]]\n"
    result = imported(VAULT | {"lib/Go 1.2.md": note, "n.md": cards})
    assert result.sides == [("a", "Padding is zeros."), ("b", "two"), ("c", "Be fast.")]
    assert result.err == ""


def test_a_formula_that_is_refuted_is_listed_and_set_aside(imported):
    text = "Q: Expand\nA: $(a + b)^2 = a^2 + b^2$ and $2 + 2 = 4$\n\nQ: Sum\nA: $$1 + 1\n= 3$$\n"
    result = imported({"a.md": text})
    assert result.err.count("warning[refuted]") == 2
    assert "```check\nignore (a + b)^2 = a^2 + b^2\n```" in result.text
    assert "```check\nignore 1 + 1 = 3\n```" in result.text
    assert len(result.sides) == 2


@pytest.mark.parametrize(
    "row",
    [
        "What is $6 \\times 7$?\t43",
        "$(a + b)^2 = {{c1::a^2 + b^2}}$\tmore",
        "Sum\tyes\t$1 + 1 = 3$ and again $1 + 1 = 3$",
    ],
)
def test_a_refuted_formula_is_set_aside_wherever_it_stands(imported, row):
    result = imported({"a.tsv": row})
    assert "warning[refuted]" in result.err
    assert result.text.count("\nignore ") == 1
    assert "ignore" not in "".join(result.sides[0])
