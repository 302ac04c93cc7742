"""Bad archives, paths that lead out, and folders that already hold something."""

import json
import sqlite3
import sys
import zipfile

import pytest
import zstandard
from support import run, snapshot, write

from proofdeck.apkg import reading


def repacked(package, changes, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(package) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(package, "w", compression) as archive:
        for name, content in (entries | changes).items():
            archive.writestr(name, content)
    return package


def assert_refused(result, words):
    assert result.code == 1
    assert words in result.err
    assert not result.root.exists()


@pytest.fixture
def legacy(author):
    author.add("Basic", "q", '<img src="x.png">')
    return author.package(legacy=True)


def test_a_damaged_archive_is_refused(imported, legacy):
    whole = legacy.read_bytes()
    for content in (b"", b"text", whole[: len(whole) // 2], whole[:200] + bytes(500) + whole[700:]):
        assert_refused(imported({"a.apkg": content}), "damaged")


@pytest.mark.parametrize(
    "changes",
    [{"collection.anki21": b"no database"}, {"collection.anki21b": b"no zstd"}, {"media": b"[1"}],
)
def test_a_damaged_part_is_refused(imported, legacy, changes):
    assert_refused(imported(repacked(legacy, changes)), "damaged")


@pytest.mark.parametrize("name", ["../x.png", "/tmp/x.png", "..\\x.png", "C:\\x.png", "a/../../x"])
def test_a_media_name_that_leaves_the_folder_is_refused(imported, legacy, name):
    package = repacked(legacy, {"media": json.dumps({"0": name}), "0": b"x"})
    assert_refused(imported(package), "leads out")


@pytest.mark.parametrize("entry", ["collection.anki21b", "collection.anki21", "0"])
def test_an_absurd_size_is_refused(imported, legacy, monkeypatch, entry):
    monkeypatch.setattr(reading, "FREE_BYTES", 2**20)
    zeros = bytes(2**25)
    content = zstandard.compress(zeros) if entry.endswith("b") else zeros
    assert_refused(imported(repacked(legacy, {entry: content})), "absurd size")


def test_a_list_of_media_is_bounded_by_what_it_lists(imported, legacy):
    assert_refused(imported(repacked(legacy, {"media": b"[" + b"[]," * 2**21})), "absurd size")


def test_compression_that_cannot_be_bounded_is_refused(imported, legacy):
    assert_refused(imported(repacked(legacy, {}, zipfile.ZIP_BZIP2)), "Anki never uses")


def test_a_database_that_never_ends_is_refused(imported, legacy, tmp_path):
    with zipfile.ZipFile(legacy) as archive:
        database = sqlite3.connect(archive.extract("collection.anki21", tmp_path))
    database.executescript(
        """DROP TABLE cards;
        CREATE VIEW cards AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT i nid, 0 ord, 1 did, 0 odid, 0 type, 0 queue, 0 due, 0 odue FROM n"""
    )
    database.close()
    endless = (tmp_path / "collection.anki21").read_bytes()
    assert_refused(imported(repacked(legacy, {"collection.anki21": endless})), "damaged")


def test_no_file_outside_the_source_is_copied(imported, tmp_path, picture):
    write(tmp_path, {"secret.png": picture()})
    text = (
        f"Q: a\nA: ![](../secret.png) ![]({(tmp_path / 'secret.png').as_posix()}) ![](link.png)\n"
    )
    source = write(tmp_path / "cards", {"a.md": text})
    if sys.platform != "win32":
        (source / "link.png").symlink_to(tmp_path / "secret.png")
    result = imported(source)
    assert not (result.root / "media").exists()
    assert result.err.count("missing-media") == 3


@pytest.mark.parametrize("taken", ["deck.toml", "content/a.md"])
def test_no_file_is_overwritten(tmp_path, taken):
    source = write(tmp_path, {"a.csv": "q,a\n"}) / "a.csv"
    target = write(tmp_path / "out", {taken: "mine"})
    result = run("import", source, "-o", target)
    assert result.code == 2
    assert taken in result.err
    assert snapshot(target) == {taken: b"mine"}


def test_other_files_stay_and_the_same_source_gives_the_same_project(tmp_path):
    source = write(tmp_path, {"a.csv": "q,a\nq,a\n"}) / "a.csv"
    first, second = write(tmp_path / "one", {"README.md": "mine"}), tmp_path / "two"
    assert run("import", source, "-o", first).code == run("import", source, "-o", second).code == 0
    assert snapshot(first) == snapshot(second) | {"README.md": b"mine"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.txt": " \n"}, "holds no cards"),
        ({"a.md": "# Title\n", "b.md": "Prose.\n"}, "holds no cards"),
        ({"a.csv": "Front,Back\n"}, "holds no cards"),
        ({"a.csv": "one\ntwo\n"}, "--separator"),
        ({"a.xlsx": b"PK\x03\x04"}, "save it as CSV"),
        ({"a.ods": b"PK\x03\x04"}, "save it as .xlsx"),
        ({"a.txt": "a\tb\nc\td\n".encode("utf-16-le")}, "--encoding"),
        ({"a.txt": "#separator:tab\n#tags column:x\na\tb\n"}, "a.txt:2:"),
    ],
)
def test_a_source_without_cards_says_why(imported, files, words):
    assert_refused(imported(files), words)


def test_a_missing_source_is_wrong_usage(imported, tmp_path):
    assert imported(tmp_path / "absent.apkg").code == 2
