"""Which files are a deck's."""

import os

import pytest
from support import run, write

from proofdeck.config import read_config, with_cards
from proofdeck.diagnostics import InputError, UsageError
from proofdeck.project import open_project

links = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
CONFIG = {"deck.toml": 'id = "t"\n'}
CARD = "## Why?\n\nBecause.\n"
PINNED = "## Why?\n<!-- id: why -->\n\nBecause.\n"


def codes(folder):
    return [(one.code, one.span.path) for one in open_project(folder).problems]


def test_several_paths_narrow_one_project(tmp_path):
    write(tmp_path, CONFIG | dict.fromkeys(["a/10.md", "a/2.md", "b.md", "c.md"], CARD))
    project = open_project(tmp_path / "c.md", tmp_path / "a", tmp_path / "a/2.md")
    assert (project.files, project.other_files) == (["a/2.md", "a/10.md", "c.md"], ["b.md"])
    assert open_project(tmp_path / "c.md", tmp_path).scopes == ()


def test_paths_of_two_projects_are_refused(tmp_path):
    with pytest.raises(UsageError, match="not all in one project"):
        open_project(*(write(tmp_path / name, CONFIG) for name in "ab"))


def test_a_deck_that_lists_its_cards_has_no_claim_on_other_folders(tmp_path):
    files = dict.fromkeys(["a.md", "b.md", "other/diary.md"], CARD)
    write(tmp_path, files | {"deck.toml": 'id = "t"\ncards = ["a.md", "gone.md"]'})
    assert open_project(tmp_path).files == ["a.md"]
    assert codes(tmp_path) == [("unreadable", "gone.md")]
    assert not open_project(tmp_path / "other").has_config


def test_a_file_joins_the_list_and_nothing_else_changes():
    before = b'id = "t"  # mine\r\ncards = [\r\n  "a.md",\r\n]\r\n'
    assert with_cards(before, ["b.md"]) == before.replace(b"[", b'["b.md", ')


@pytest.mark.parametrize(
    "line", ['lang = "Japanese"', "cards = []", 'cards = ["../x"]', "cards = ['C:\\x']"]
)
def test_impossible_settings_are_refused(line):
    with pytest.raises(InputError, match="cannot have this value"):
        read_config(f'id = "t"\n{line}'.encode())


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_long_dotted_key_is_refused_unread(line):
    with pytest.raises(InputError, match="dotted key"):
        read_config(line.format(".".join("a" * 40_000)).encode())


def test_a_card_with_an_id_outside_content_is_an_error(tmp_path):
    others = {"README.md": f"## Use\n\n```\n{PINNED}```\n", "old/deck.toml": "", "old/a.md": PINNED}
    write(tmp_path, CONFIG | others | {"content/a.md": CARD, "week1.md": PINNED})
    assert codes(tmp_path) == [("outside-deck", "week1.md")]
    assert run("check", tmp_path).code == 1
    write(tmp_path, {"deck.toml": 'id = "t"\ncards = ["content"]'})
    assert codes(tmp_path) == []
    assert open_project(tmp_path).config.cards_folder == "content"


def test_an_empty_submodule_among_the_cards_is_an_error(tmp_path):
    modules = "[submodule]\n\tpath = content/shared\n[submodule]\n\tpath = tools\n"
    write(tmp_path, CONFIG | {"content/a.md": CARD, ".gitmodules": modules, ".git/HEAD": ""})
    for name in ("content/shared", "tools"):
        (tmp_path / name).mkdir()
    assert codes(tmp_path) == [("empty-submodule", "content/shared")]


@links
def test_folders_that_link_to_each_other_are_read_once(tmp_path):
    write(tmp_path, CONFIG | {f"{name}/x.md": CARD for name in "abcdefgh"})
    for here in "abcdefgh":
        for there in "abcdefgh":
            (tmp_path / here / f"to-{there}").symlink_to(tmp_path / there)
    assert open_project(tmp_path).files == [f"{name}/x.md" for name in "abcdefgh"]


@links
def test_a_link_to_itself_is_named(tmp_path):
    (write(tmp_path, CONFIG) / "a.md").symlink_to("a.md")
    assert codes(tmp_path) == [("unreadable", "a.md")]
    assert "does not exist" in run("check", tmp_path / "a.md").err


@links
def test_folders_too_deep_are_refused(tmp_path):
    write(tmp_path, CONFIG | {"d/" * 120 + "a.md": CARD})
    assert [code for code, _ in codes(tmp_path)] == ["limit"]


def test_building_one_file_leaves_the_rest_of_its_folder_alone(tmp_path):
    write(tmp_path, dict.fromkeys(["cards.md", "more.md", "other/diary.md"], CARD))
    assert run("build", tmp_path / "cards.md").code == run("build", tmp_path).code == 0
    assert (tmp_path / "more.md").read_text() == (tmp_path / "other/diary.md").read_text() == CARD
    assert run("build", tmp_path / "more.md").code == 0
    assert open_project(tmp_path).files == ["cards.md", "more.md"]
