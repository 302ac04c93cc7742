"""Bad sources, and where they are reported."""

import pytest
from support import report, run, write

GOOD = "## Good\nFine\n\n"

CASES = [
    ("## Q\n", "no-answer", 1, 1),
    ("## Q\nmore\n\n---\n> [!NOTE]\n> Only extra", "no-answer", 1, 1),
    ("## Q\n$\\newcommand{\\a}{b}$", "no-answer", 1, 1),
    ("##\nA", "no-question", 1, 1),
    ("## Q\nA\n##R\nB", "not-a-card", 3, 1),
    ("## Q\n- a\n  ## R\n  B", "not-a-card", 3, 1),
    ("## Q\nA\n```\n## R\nB", "unclosed-code", 3, 1),
    ("## Q\n```py\na\n\n## R\n```py\nb\n```", "unclosed-code", 2, 1),
    ("## Q\n<!-- id: q\nA\n## R\n<!-- id: r -->\nB\n", "unclosed-comment", 2, 1),
    ("## Q\nA $$x^2\n\n## R\n$$y$$", "unclosed-formula", 2, 3),
    ("## Q\nA \\(\\alpha", "unclosed-formula", 2, 3),
    ("## Q\nIt is $ x^2$.", "stray-dollar", 2, 7),
    ("## Q\n```py print(1)\n```", "fence", 2, 1),
    ("## Q\n```\na\n## R\n<!-- id: r -->\n```\nb", "unclosed-code", 2, 1),
    ("## Q\nA\n<!-- to do\n## R\nB --> C", "unclosed-comment", 3, 1),
    ("## Q\nThe $ sign and the $ sign", "stray-dollar", 2, 7),
    ("## Q\nA\n\n<!-- id: r -->\n## R\nB", "metadata", 4, 1),
    ("## Q\n<!-- reversed -->\nA", "metadata", 2, 1),
    ("## Q\nRun\n# comment\nls\n## R\nB", "title", 3, 1),
    ("## Q\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", "conflict", 2, 1),
    ("## Q\nSo [latex]x[/latex]", "foreign-syntax", 2, 4),
    ("## Q\nSo \\\\(x\\\\)", "foreign-syntax", 2, 4),
    ("## Q\n\\begin{tikzcd} P \\arrow[r] & Q \\end{tikzcd}", "foreign-syntax", 2, 1),
    ("## Q\nSo `\\begin{a}` and \\begin {itemize}", "foreign-syntax", 2, 20),
    ("## Q\nSo \\xymatrix@C=1em{A \\ar[r] & B}", "foreign-syntax", 2, 4),
    ("## Q\nGauss^[in the year 1809]", "foreign-syntax", 2, 7),
    ("## Q\nGauss[^1], not [^a-z]", "foreign-syntax", 2, 6),
    ("## Q\n> [!info]\n> a", "foreign-syntax", 2, 3),
    ("## Q\nA\n> [!NOTE] Title\n> a", "foreign-syntax", 3, 1),
    ("## Q\n```mermaid\ngraph LR\n```", "foreign-syntax", 2, 1),
    ('## Q\nA <b style="color: red; display: none">b</b>', "style", 2, 3),
    ("# Using std::vector\n## Q\nA", "title", 1, 1),
    ("## Q\n" + "{{c1::" * 9 + "${{c1,2::x}}$" + "}}" * 9, "blank", 2, 56),
    ("## Q\nSee ![[a.png]]", "foreign-media", 2, 5),
    ("## Q\n![](C:\\a.png)", "missing-media", 2, 1),
    ("# " + "a::" * 40 + "\n" + GOOD, "limit", 1, 1),
    ("## Q\nA {{c1::b", "unclosed-blank", 2, 3),
    ("## Q\nA {{c1:b}}", "blank", 2, 3),
    ("## Q\n{{c0::a}}", "blank", 2, 1),
    ("## Q\nA\n---\n{{c1::a}}", "blank", 4, 1),
    ("## Q\n{{c1::a}}\n> [!NOTE]\n> {{c2::b}}", "blank", 4, 3),
    ("## Q\n{{c1::a\n> [!NOTE]\n> b}}", "blank", 4, 4),
    ("## Q\n<!-- kind: reversed -->\n{{c1::a}}", "blank", 3, 1),
    ("## Q\n<!-- kind: typed -->\n- a\n- b", "typed", 1, 1),
    ("## Q\n<!-- id: a; kind: reverse -->\nA", "metadata", 2, 13),
    ("## Q\n<!-- id: a b -->\nA", "metadata", 2, 6),
    ("## Q\n<!-- id: a; tag: x -->\nA", "metadata", 2, 13),
    ("## Q\n<!-- id: a -->\nA\nR\n<!-- id: b -->\nB", "metadata", 5, 6),
    ("### Q\n<!-- id: a -->\nA\n" + GOOD, "outside-card", 2, 1),
    ("## Q\n| a | b |\n|-|-|\n| 1 | 2 | 3 |", "table", 4, 1),
    ("## Q\n[notes](notes.md)", "local-link", 2, 1),
    ("## Q\n![](https://e.org/a.png)", "remote-media", 2, 1),
    ("## Q\nSee ![](absent.png)", "missing-media", 2, 5),
    ("## Q\n![](../../secret.png)", "outside-project", 2, 1),
    ("## Q\n![](../deck.toml)", "media-type", 2, 1),
    ("## Q\nA\x1fB", "control-character", 2, 2),
    ("## Q\nCaf\xe9".encode("latin-1"), "encoding", 2, 4),
    ("---\ntags: [a\n---\n" + GOOD, "front-matter", 2, 9),
    ("---\ntags: a\n" + GOOD + "---\n", "front-matter", 2, 1),
    ("---\ntag: a\n---\n" + GOOD, "front-matter", 2, 1),
    ("---\nkind: typed\n---\n" + GOOD, "front-matter", 2, 1),
    (GOOD + "# a shell comment\nlost", "no-cards", 4, 1),
    ("Only prose", "no-cards", 1, 1),
    ("## Q\n" + "> " * 40 + "a", "limit", 2, 1),
    ("## Q\n" + "a" * 100_001, "limit", 1, 1),
]


@pytest.mark.parametrize(("source", "code", "line", "column"), CASES, ids=lambda v: str(v)[:30])
def test_reports_one_problem_at_its_place(problems, source, code, line, column):
    assert problems(source) == [(code, line, column)]


@pytest.mark.parametrize(
    ("source", "line", "column"),
    [
        ("---\ntags: a\n---\n## Q\nIt is $x + \\alpah$", 5, 12),
        ("## Why $\\alpah$?\nA", 1, 9),
        ("## Q\n> - $$\n>   a +\n>     \\alpah\n>   $$", 4, 7),
        ("## Q\n| a | b |\n|-|-|\n| 1 | $\\alpah$ |", 4, 8),
        ("## Q\n$a {{c1::b \\alpah}}$", 2, 12),
    ],
)
def test_a_bad_command_is_found_to_the_column(project, source, line, column):
    (problem,) = report(project(source))["diagnostics"]
    assert (problem["line"], problem["column"], problem["severity"]) == (line, column, "error")
    assert "\\alpha" in problem["hint"]


def test_all_errors_come_in_one_run_with_their_source_lines(project):
    folder = project(
        {"content/a.md": "## Q\n\n## R\nSee $\\frac{a}{b$", "content/b.md": "## S\n![](x.png)"}
    )
    result = run("build", folder)
    assert result.code == 1
    assert result.err.count("error[") == 3
    assert "    2 | ![](x.png)\n      | ^\n  hint: " in result.err
    assert not (folder / "dist").exists()


def test_two_cards_with_one_id_name_both_places(project):
    card = "## Q\n<!-- id: same -->\nA"
    folder = project({"content/a.md": card, "content/b.md": "\n" + card})
    for path in (folder, folder / "content/b.md", folder / "content/a.md"):
        result = run("build", path)
        assert result.code == 1
        assert "a.md:1" in result.err
        assert "b.md:2" in result.err


def test_a_file_without_cards_is_named_and_a_deck_without_any_fails(project, problems):
    assert run("build", project({"content/a.md": ""})).code == 1
    assert problems({"content/b.md": GOOD}) == [("no-cards", 1, 1)]
    assert run("build", project({})).code == 0


def test_links_out_of_the_project_are_not_followed(project, tmp_path):
    folder = project("## Q\n![](a.png) ![](b.png)")
    (tmp_path / "outside").mkdir()
    for name in ("x.png", "x.md"):
        (tmp_path / "outside" / name).write_text("## Secret\nA")
    (folder / "content/a.png").symlink_to(tmp_path / "outside/x.png")
    (folder / "content/b.png").symlink_to(folder / "deck.toml")
    (folder / "content/b.md").symlink_to(tmp_path / "outside/x.md")
    (folder / "content/c").symlink_to(tmp_path / "outside")
    (folder / "content/loop").symlink_to(folder / "content")
    result = run("build", folder)
    assert result.err.count("error[outside-project]") == 3
    assert result.err.count("error[media-type]") == 1
    assert "Secret" not in result.err
    (write(folder, {"content/d/e.md": GOOD}) / "content/d/f.md").symlink_to("absent.md")
    assert "error[unreadable]" in run("build", folder / "content/d").err


def test_check_warns_of_duplicate_questions_and_unused_media(project):
    files = {"content/a.md": "## Why?\n![](../media/a.png)\n## why?\nB\n## $a$\nC\n## $A$\nD"}
    found = report(project(files | {"media/a.png": "a", "media/b.png": "b"}))["diagnostics"]
    assert [(one["code"], one["path"], one["severity"]) for one in found] == [
        ("unused-media", "media/b.png", "warning"),
        ("duplicate-question", "content/a.md", "warning"),
    ]


@pytest.mark.parametrize(
    ("config", "line", "words"),
    [
        ('name = "x"', 1, "no `id`"),
        ('id = "x"\nname = My deck', 2, "not valid TOML"),
        ('id = "x"\nchek = true', 2, "`chek` is no setting"),
        ('id = "x"\ncheck = "yes"', 2, "check = true"),
        ('id = "x"\n[macros]\nb = "\\beta"', 3, "single quotes"),
        ('id = "x"\n[macros]\ncheck = true', 3, "above [macros]"),
    ],
)
def test_bad_config(project, config, line, words):
    (problem,) = report(project({"deck.toml": config, "a.md": GOOD}))["diagnostics"]
    assert (problem["path"], problem["line"]) == ("deck.toml", line)
    assert words in problem["message"] + problem["hint"]


def test_a_runaway_macro_is_not_expanded_for_every_use(problems):
    config = "id = 't'\n[macros]\na = '\\a\\a'"
    found = problems({"deck.toml": config, "a.md": ("## Q\n" + "$\\a$ " * 5000 + "\n") * 3 + GOOD})
    assert [code for code, _, _ in found if "limit" in code] == ["macro-limit"] * 3 + ["limit"]
