"""The add-on: what is in it, where it fetches from, and its use in desktop Anki."""

import ast
import http.server
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from pathlib import Path

import pytest
from support import REPOSITORY, run, write

from proofdeck.addon.sources import download, package_address
from proofdeck.addon.versions import folder_for, version_in
from proofdeck.merge.package import Refusal

LATEST = "https://github.com/a/b.c/releases/latest/download/deck.apkg"


def test_it_needs_nothing_but_anki(tmp_path):
    assert run("addon", "-o", tmp_path).code == 0
    with zipfile.ZipFile(tmp_path / "proofdeck.ankiaddon") as addon:
        assert {"__init__.py", "manifest.json", "merge/planning.py"} <= set(addon.namelist())
        assert addon.read("LICENSE").split() == (REPOSITORY / "LICENSE").read_bytes().split()
        trees = [ast.parse(addon.read(name)) for name in addon.namelist() if name.endswith(".py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    names |= {one.name for node in nodes if isinstance(node, ast.Import) for one in node.names}
    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names == {"anki", "aqt"}


def test_it_replaces_no_other_file(tmp_path):
    write(tmp_path, {"cards.md": "mine"})
    assert run("addon", "-o", tmp_path / "cards.md").code == 2


@pytest.mark.parametrize(
    "typed",
    [
        "github.com/a/b.c",
        " https://github.com/a/b.c.git ",
        "https://www.github.com/a/b.c/releases/latest/",
        LATEST,
    ],
)
def test_a_repository_stands_for_its_latest_release(typed):
    assert package_address(typed) == LATEST


@pytest.mark.parametrize(
    "typed", ["http://example.org/a.apkg", "file:///a.apkg", "https://[", "https://"]
)
def test_only_https_is_taken(typed):
    with pytest.raises(Refusal, match="https"):
        package_address(typed)


def test_what_was_seen_is_not_fetched_again():
    class Release(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            is_seen = self.headers["If-None-Match"] == '"1"'
            self.send_response(404 if self.path != "/deck.apkg" else 304 if is_seen else 200)
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(b"" if is_seen else b"package")

    with http.server.HTTPServer(("127.0.0.1", 0), Release) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        assert download(f"{address}/deck.apkg", "") == (b"package", '"1"')
        assert download(f"{address}/deck.apkg", '"1"') == (None, '"1"')
        with pytest.raises(Refusal, match=r"404.*private"):
            download(f"{address}/other.apkg", "")
        server.shutdown()
    with pytest.raises(Refusal, match=r"^127.0.0.1 cannot be reached; check your internet"):
        download(f"{address}/deck.apkg", "")


def test_later_versions_sort_later():
    folders = ["proofdeck", *map(folder_for, ("0.3.0", "0.10.0", "1.0.0"))]
    assert sorted(folders, key=version_in) == folders
    assert max(folders) == "proofdeck", "Anki loads by name, and the others must come first"
    assert not version_in("2055492159")


@pytest.mark.skipif(
    not os.environ.get("PROOFDECK_DESKTOP_ANKI"),
    reason="set PROOFDECK_DESKTOP_ANKI to a folder with aqt[qt] for /usr/bin/python3",
)
def test_in_desktop_anki(course, tmp_path, account):
    course.build()
    course.edit("a^2 + ab", "a^2 + 2ab")
    course.edit("has one", "has exactly one")
    course.edit("id: trace; kind: typed -->", "id: sum-of-diagonal; draft: true -->")
    course.edit('width="40" height="40"/', 'width="30" height="30"/', "media/shape.svg")
    course.build()
    course.edit("; draft: true", "")
    course.build()
    course.edit("## Expand", "## Multiply out")
    course.build()
    assert run("addon", "-o", tmp_path).code == 0
    with (
        zipfile.ZipFile(tmp_path / "v0.apkg") as ours,
        zipfile.ZipFile(tmp_path / "foreign.apkg", "w") as foreign,
    ):
        foreign.writestr("collection.anki2", ours.read("collection.anki2"))
    with zipfile.ZipFile(tmp_path / "earlier.ankiaddon", "w") as earlier:  # as another course's
        earlier.writestr("manifest.json", '{"package": "proofdeck", "name": "proofdeck"}')
        earlier.writestr("__init__.py", "")

    with tempfile.TemporaryDirectory() as home:
        for file in (*tmp_path.glob("*.a*"), Path(__file__).with_name("in_desktop_anki.py")):
            shutil.copy(file, home)
        # As root, the web engine would need its sandbox turned off.
        user = (
            {"user": "nobody", "group": "nogroup"}
            if hasattr(os, "geteuid") and os.geteuid() == 0
            else {}
        )
        if user:
            shutil.chown(home, **user)
        variables = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": home, "TMPDIR": home}
        variables["PYTHONPATH"] = os.environ["PROOFDECK_DESKTOP_ANKI"]
        variables |= {"SYNC_ADDRESS": account.endpoint, "SYNC_KEY": account.hkey}
        screen = ["xvfb-run", "-a", "-s", "-screen 0 1280x1000x24 -nolisten tcp"]
        command = [*screen, "timeout", "300", "python3", "in_desktop_anki.py"]
        command += os.environ.get("PROOFDECK_DESKTOP_OPTIONS", "").split()
        done = subprocess.run(
            command, cwd=home, env=variables, capture_output=True, text=True, **user
        )
        if Path(home, "shots").is_dir():
            shutil.copytree(Path(home, "shots"), tmp_path / "shots")
    print(done.stdout, done.stderr)
    assert done.stdout.endswith("done\n")
