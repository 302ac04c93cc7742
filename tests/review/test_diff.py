"""Which cards count as added, changed, moved and removed, for each kind of side."""

import os
import shutil

import pytest
from support import git, run, snapshot, write

needs_posix = pytest.mark.skipif(os.name != "posix", reason="makes a link")


def card(card_id, answer="An answer."):
    return f"## About {card_id}?\n<!-- id: {card_id} -->\n\n{answer}\n\n"


BEFORE = {
    "content/a.md": "# A\n\nFirst things.\n\n" + card("same") + card("edit", "Old.") + card("move"),
    "content/b.md": "# B\n\n" + card("stay") + card("drop", "Sheep graze on hills."),
}
AFTER = {
    "content/a.md": "# A\n\nFirst things.\n\n" + card("edit", "New.") + card("same"),
    "content/b.md": "# B\n\n" + card("stay") + card("move") + card("fresh", "Water boils."),
}
EXPECTED = {"added": ["fresh"], "changed": ["edit"], "moved": ["move"], "removed": ["drop"]}


@pytest.mark.parametrize("old", ["HEAD~1", "../before", "../before.apkg"])
@pytest.mark.parametrize("new", [None, "HEAD", ".", "../after.apkg"])
def test_every_kind_of_side_gives_the_same_answer(project, commit, diff, old, new):
    commit(BEFORE)
    shutil.copytree(project, "../before", ignore=shutil.ignore_patterns(".git"))
    assert run("build", "-o", "../before.apkg").code == 0
    commit(AFTER)
    assert run("build", "-o", "../after.apkg").code == 0
    report = diff(old, *filter(None, [new]))
    assert (report["ids"], report["descriptions"]) == (EXPECTED, [])
    assert report["changed"][0]["what"] == ["answer"]


def test_a_fresh_project_equals_its_own_package(tmp_path, diff):
    assert run("init", tmp_path / "x").code == 0
    assert run("build", tmp_path / "x", "-o", tmp_path / "x.apkg").code == 0
    report = diff(tmp_path / "x.apkg", tmp_path / "x")
    assert (report["ids"], report["descriptions"], report["warnings"]) == ({}, [], [])


def test_nothing_in_the_repository_is_touched(project, commit, diff):
    commit(BEFORE)
    write(project, AFTER | {"content/c.md": "## No id yet\n\nAnswer"})
    files = snapshot(project)
    assert len(diff()["added"]) == 2
    assert snapshot(project) == files


def test_line_endings_and_order_are_no_change(project, commit, diff):
    commit({"a.md": card("one") + card("two")})
    write(project, {"a.md": (card("two") + card("one")).replace("\n", "\r\n")})
    assert diff()["ids"] == {}
    assert "No changes" in run("diff", "HEAD").out


@pytest.mark.parametrize(
    ("before", "after", "what"),
    [
        ("## Q\n<!-- id: x -->\nA", "## R\n<!-- id: x -->\nA", ["question"]),
        ("## Q\n<!-- id: x -->\nA", "## Q\n<!-- id: x -->\n*A*", ["answer"]),
        ("## Q\n<!-- id: x -->\nA", "## Q\n<!-- id: x -->\nA\n\n> [!TIP]\n> T", ["extra"]),
        ("## Q\n<!-- id: x -->\nA", "## Q\n<!-- id: x; tags: t -->\nA", ["tags"]),
        ("## Q\n<!-- id: x -->\nA", "## Q\n<!-- id: x; kind: reversed -->\nA", ["kind"]),
        ("## Q\n<!-- id: x; guid: g -->\nA", "## Q\n<!-- id: y; guid: g -->\nA", ["id"]),
        ('## Q\n<!-- id: x -->\n`a src="b" c`', '## Q\n<!-- id: x -->\n`a src="d" c`', ["answer"]),
    ],
)
def test_names_what_changed(project, commit, diff, before, after, what):
    commit({"a.md": before})
    write(project, {"a.md": after})
    report = diff()
    assert [change["what"] for change in report["changed"]] == [what]
    assert report["warnings"] == []


def test_a_changed_macro_changes_the_cards_that_use_it(project, commit, diff):
    settings = "id = 'd'\n[macros]\nR = '\\%s{R}'"
    commit({"deck.toml": settings % "mathbb", "a.md": card("uses", "$\\R$") + card("other")})
    write(project, {"deck.toml": settings % "mathbf"})
    assert diff()["ids"] == {"changed": ["uses"]}


def test_a_verdict_counts_though_the_card_looks_the_same(project, commit, diff):
    source = card("sum", "$(x + 1)^2 = x^2 + 2x + 1$")
    commit({"deck.toml": "id = 'd'\ncheck = true", "a.md": source})
    write(project, {"a.md": source + "```check\nskip too hard\n```"})
    (change,) = diff()["changed"]
    assert change["what"] == ["verdicts"]
    assert [(one["old"], one["new"]) for one in change["verdicts"]] == [("proved", "skipped")]


def test_verdicts_are_paired_by_their_formulas(project, commit, diff):
    commit({"deck.toml": "id = 'd'\ncheck = true", "a.md": card("x", "$(x + 1)^2 = x^2 + 2x + 1$")})
    write(project, {"a.md": card("x", "$\\sin 0 = 0$\n\n$(x + 1)^2 = x^2 + 2x + 2$")})
    (change,) = diff(code=1)["changed"]
    assert [tuple(one.values()) for one in change["verdicts"]] == [
        ("(x + 1)^2 = x^2 + 2x + 2", "proved", "refuted"),
        ("\\sin 0 = 0", "none", "proved"),
    ]


def test_to_turn_checking_off_loses_each_verification(project, commit, diff):
    commit({"deck.toml": "id = 'd'\ncheck = true", "a.md": card("x", "$x + x = 2x$")})
    write(project, {"deck.toml": "id = 'd'\ncheck = false"})
    report = diff(code=1)
    assert "checking is off" in report["errors"][0]["message"]
    assert (report["outcome"], report["rewritten"]) == ("error", 0)


def test_an_edit_that_no_check_vouches_for_is_listed(project, commit, diff):
    settings = {"deck.toml": "id = 'd'\ncheck = true"}
    commit(settings | {"a.md": card("x", "$q := a + b$") + card("y", "$r := 2a$ here")})
    write(project, {"a.md": card("x", "$q := a - b$") + card("y", "$r := 2a$ there")})
    report = diff()
    assert [one["id"] for one in report["not_verified"]] == ["x"]
    assert report["answer"].endswith("no history at risk. Not verified: 2 new or edited answers.")


def test_an_answer_whose_question_is_no_longer_understood_is_no_longer_verified(
    project, commit, diff
):
    source = "## %s $x^3$\n<!-- id: x -->\n\n$3x^2$"
    commit({"a.md": source % "Differentiate"})
    write(project, {"a.md": source % "Play with"})
    report = diff(code=1)
    assert report["answer"] == "Not ready to merge: 1 error."
    assert report["errors"][0]["code"] == "no-longer-verified"
    assert report["changed"][0]["status"]["old"] == "verified"
    commit({})
    notes = run("diff", "HEAD~1", "HEAD", "--format", "markdown")
    assert (notes.code, notes.err) == (0, "")
    assert "answer: verified → partial" in notes.out
    assert run("diff", "HEAD~1", "HEAD", "--format", "markdown", "--review").code == 1


def test_a_description_counts(project, commit, diff):
    commit({"a.md": "# A\n\nOld words.\n\n" + card("x")})
    write(project, {"a.md": "# A\n\nNew words.\n\n" + card("x")})
    assert diff()["descriptions"] == ["Course::A"]


def test_a_renamed_file_is_a_move_that_learners_do_not_notice(project, commit, diff):
    commit({"a.md": "# A\n\n" + card("x")})
    (project / "a.md").rename(project / "b.md")
    report = diff()
    assert (report["ids"], report["warnings"]) == ({"moved": ["x"]}, [])


def test_a_project_in_a_subfolder_is_followed_when_it_moves(project, commit, diff):
    (project / "deck.toml").unlink()
    commit({"old/deck.toml": 'id = "d"', "old/a.md": card("x"), "README.md": "## Not a card"})
    (project / "old").rename(project / "new")
    write(project, {"new/a.md": card("x", "Edited.")})
    assert diff("HEAD", "new")["ids"] == {"changed": ["x"]}


def test_before_the_deck_existed_everything_is_added(project, commit, diff):
    (project / "deck.toml").rename(project.parent / "kept")
    commit({"README.md": "## Not a card\n\nText"})
    (project.parent / "kept").rename(project / "deck.toml")
    write(project, {"content/a.md": card("x")})
    report = diff()
    assert (report["ids"], report["limitations"]) == ({"added": ["x"]}, [])


@pytest.mark.parametrize("old", ["HEAD", "../before", "../before/content/a.md"])
def test_a_part_of_the_project_narrows_the_report(project, commit, diff, old):
    commit(BEFORE)
    shutil.copytree(project, "../before")
    write(project, AFTER | {"content/c.md": card("elsewhere", "$\\alpah$")})
    assert diff(old, "content/a.md")["ids"] == {"changed": ["edit"], "moved": ["move"]}


def test_a_copy_inside_the_project_is_not_passed_off_as_unchanged(project, diff):
    write(project, BEFORE)
    shutil.copytree("content", "old/content")
    write(project, AFTER)
    result = run("diff", "old")
    assert result.code == 2
    assert "its own deck.toml" in result.err
    shutil.copy("deck.toml", "old")
    assert diff("old")["ids"] == EXPECTED


def test_a_revision_from_before_the_first_build(project, commit, diff):
    (project / "deck.toml").unlink()
    commit({"a.md": "## Q\n\nA", "b.md": "## R\n\nB"})
    assert diff("HEAD", "a.md")["ids"] == {}
    assert run("build", ".").code == 0
    assert diff()["ids"] == {}


def test_plain_folders_need_neither_git_nor_settings(tmp_path, diff):
    write(tmp_path, {"v1/a.md": card("x") + card("y"), "v2/a.md": card("x", "B") + card("y")})
    report = diff(tmp_path / "v1", tmp_path / "v2")
    assert (report["ids"], report["warnings"]) == ({"changed": ["x"]}, [])


def test_errors_on_the_old_side_do_not_stop_the_diff(project, commit, diff):
    commit({"a.md": card("x", "$\\alpah$") + card("y")})
    write(project, {"a.md": card("x", "$\\alpha$") + card("y") + card("z", "Other words")})
    report = diff()
    assert report["ids"] == {"added": ["z"], "changed": ["x"]}
    assert "HEAD does not build" in report["limitations"][0]


@pytest.mark.parametrize("old", ["HEAD", "../before"])
def test_broken_old_settings_do_not_stop_the_diff(project, commit, diff, old):
    good = (project / "deck.toml").read_text(encoding="utf-8")
    commit({"deck.toml": good + "oops", "a.md": card("x")})
    shutil.copytree(project, "../before")
    write(project, {"deck.toml": good, "a.md": card("x", "Edited.")})
    report = diff(old)
    assert report["ids"] == {"changed": ["x"]}
    assert "deck.toml" in report["limitations"][0]


@pytest.mark.parametrize(
    "broken",
    [
        card("x", "```python\nnever closed") + card("y"),
        "---\ntags: [unclosed\n---\n" + card("x") + card("y"),
        card("x", "") + card("y", "$\\frac{a$"),
    ],
    ids=["open fence", "front matter", "bad cards"],
)
@pytest.mark.parametrize("old", ["HEAD", "../old.apkg"])
def test_cards_that_cannot_be_read_are_not_called_removed(project, commit, diff, broken, old):
    commit({"a.md": card("x") + card("y"), "b.md": card("kept") + card("gone")})
    assert run("build", "-o", "../old.apkg").code == 0
    write(project, {"a.md": broken, "b.md": card("kept")})
    assert diff(old, code=1)["ids"]["removed"] == ["gone"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_a_file_that_is_not_text_is_unread(project, commit, diff, encoding):
    commit({"a.md": card("x"), "b.md": card("y") + card("z")})
    write(project, {"a.md": card("x", "caf\xe9").encode(encoding), "b.md": card("y")})
    assert diff(code=1)["ids"] == {"not_compared": ["x", "z"]}


@needs_posix
def test_nothing_is_called_removed_while_a_file_cannot_be_opened(project, commit, diff):
    commit({"a.md": card("x"), "b.md": card("y") + card("z")})
    write(project, {"b.md": card("y")})
    (project / "a.md").unlink()
    (project / "a.md").symlink_to("nowhere.md")
    assert diff(code=1)["ids"] == {"not_compared": ["x", "z"]}


def test_a_card_really_removed_beside_an_error_is_reported(project, commit, diff):
    commit({"a.md": card("x") + card("y")})
    write(project, {"a.md": card("x", "$\\alpah$")})
    assert diff(code=1)["ids"] == {"changed": ["x"], "removed": ["y"]}


@needs_posix
def test_a_link_in_a_revision_brings_in_nothing_from_outside(project, commit):
    write(project.parent, {"private.md": card("secret")})
    (project / "b.md").symlink_to(project.parent / "private.md")
    commit({"a.md": card("x")})
    (project / "b.md").unlink()
    result = run("diff", "HEAD")
    assert "secret" not in result.out + result.err
    assert "b.md" in result.out


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("nonsense", "git log"),
        ("a.apkg", "no such file"),
        ("main..HEAD", "two sides apart"),
        ("", "empty"),
    ],
)
def test_an_unknown_side_is_wrong_usage(commit, name, hint):
    commit({"a.md": card("x")})
    result = run("diff", name)
    assert result.code == 2
    assert name in result.err
    assert hint in result.err


def test_a_name_that_is_a_folder_and_a_branch_must_be_made_clear(project, commit, diff):
    commit({"content/a.md": card("x")})
    git(project, "branch", "content")
    result = run("diff", "content")
    assert result.code == 2
    assert "./content" in result.err
    assert diff("content~0")["ids"] == {}


def test_a_damaged_package_gets_a_message(project):
    write(project, {"a.md": card("x"), "bad.apkg": b"not a zip"})
    result = run("diff", "bad.apkg")
    assert result.code == 1
    assert "not an Anki package" in result.err


def test_a_file_that_the_clone_lacks_does_not_upset_the_others(project, commit, diff):
    commit({f"content/{number}.md": card(f"n{number}") for number in range(150)})
    lacking = git(project, "rev-parse", "HEAD:content/100.md").strip()
    stored = project / ".git/objects" / lacking[:2] / lacking[2:]
    stored.chmod(0o600)
    stored.unlink()
    write(project, {"content/99.md": card("n99", "Edited.")})
    assert diff()["ids"] == {"changed": ["n99"], "not_compared": ["n100"]}
