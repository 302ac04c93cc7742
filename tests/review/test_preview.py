"""The preview's server and its export, without a browser."""

import http.client
import json
import signal
import socket
import sys
import time
from urllib.parse import urlsplit

import pytest
from support import run, snapshot, write

from proofdeck.cli.printing import make_world
from proofdeck.review.preview.live import keep_current
from proofdeck.review.preview.server import Preview

CARD = "## Question\n<!-- id: x -->\n\n%s\n"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="9"/>'


def get(url, path, host=None):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request("GET", path, headers={"Host": host} if host else {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return result


def catalogue(script):
    return json.loads(script.removeprefix("receiveDeck(").removesuffix(");\n"))


def deck_when(url, condition):
    def read():
        deck = catalogue(get(url, "/deck.js")[1])
        return condition(deck) and deck

    return eventually(read)


def test_serves_the_deck_and_nothing_else(project, serve):
    files = {"a.md": CARD % "![p](p.svg)", "p.svg": PICTURE % 1, "media/unused.svg": PICTURE % 2}
    write(project, files)
    url = serve()
    assert url.startswith("http://127.0.0.1:")
    name = json.loads(get(url, "/pages/0.js")[1].split(",", 2)[2][:-3])[0]["media"][0]
    assert get(url, f"/media/{name}") == (200, PICTURE % 1)
    others = (
        "/a.md /deck.toml /media/unused.svg /media/../deck.toml /%2e%2e/course/a.md /pages/1.js"
    )
    for path in [*others.split(), f"/media/{project}/a.md", "/mathjax/../package.json", "/media/"]:
        assert get(url, path)[0] == 404, path
    assert get(url, "/deck.js", host="localhost:1234")[0] == 200
    assert get(url, "/deck.js", host="rebound.example")[0] == 403
    assert get(url, "/deck.js", host="localhost.example")[0] == 403


def test_follows_every_kind_of_edit_and_writes_nothing(project, serve):
    write(project, {"a.md": "## No id\n\nA"})
    url = serve()
    write(project, {"new/b.md": CARD % "![p](p.svg)"})
    deck_when(url, lambda deck: len(deck["notes"]) == 2 and deck["errors"] == 1)
    write(project, {"new/p.svg": PICTURE % 1})
    first = deck_when(url, lambda deck: not deck["errors"])
    write(project, {"new/p.svg": PICTURE % 2})
    deck_when(url, lambda deck: deck["version"] != first["version"])
    write(project, {"deck.toml": "id = 'd'\nname = 'Renamed'"})
    deck_when(url, lambda deck: deck["name"] == "Renamed")
    (project / "new/b.md").unlink()
    deck_when(url, lambda deck: len(deck["notes"]) == 1)
    assert set(snapshot(project)) == {"a.md", "deck.toml", "new/p.svg"}
    assert (project / "a.md").read_text(encoding="utf-8") == "## No id\n\nA"


def test_outlives_broken_settings_and_a_vanished_project(project, serve):
    write(project, {"a.md": CARD % "A", "deck.toml": "id = "})
    url = serve()
    assert deck_when(url, bool)["problems"][0]["path"] == "deck.toml"
    write(project, {"deck.toml": "id = 'd'"})
    deck_when(url, lambda deck: deck["notes"] and not deck["errors"])
    project.rename(project.with_name("away"))
    assert deck_when(url, lambda deck: deck["errors"])["notes"]
    project.with_name("away").rename(project)
    deck_when(url, lambda deck: not deck["errors"])


def test_an_edit_is_shown_before_its_verdict_and_never_with_the_old_one(project):
    write(project, {"deck.toml": "id = 'd'\ncheck = true", "a.md": CARD % "$1 + 1 = 2$"})
    published = []

    def report(deck):
        if deck.diagnostics:
            raise KeyboardInterrupt
        write(project, {"a.md": CARD % "$1 + 1 = 11$"})

    with pytest.raises(KeyboardInterrupt):
        keep_current(Preview("", published.append), project, make_world(project), report)
    decks = [catalogue(site.catalogue.decode()) for site in published if not isinstance(site, str)]
    seen = [("= 11" in str(deck["notes"]), deck["notes"][0][-1]) for deck in decks]
    assert seen == [(False, "verified"), (True, ""), (True, "refuted")]


def test_scripts_run_only_when_allowed(project, serve):
    script = "import matplotlib.pyplot as plt\nplt.plot([0, 1])"
    write(project, {"a.md": CARD % "![A line](f.py)", "f.py": script})
    assert "--allow-scripts" in deck_when(serve(), bool)["problems"][0]["message"]
    assert deck_when(serve("--allow-scripts"), bool)["problems"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(("sign", "code"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_leaves_no_server_behind(project, serve, sign, code):
    write(project, {"a.md": CARD % "A"})
    port = urlsplit(serve()).port
    serve.process.send_signal(getattr(signal, sign))
    assert serve.process.wait(30) == code

    def is_closed():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) != 0

    eventually(is_closed)


def test_a_port_in_use_is_named(project):
    write(project, {"a.md": CARD % "A"})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("preview", "--port", port)
    assert result.code == 2
    assert f"port {port}" in result.err


def test_an_export_replaces_an_earlier_one_and_keeps_other_files(project, tmp_path):
    site = write(tmp_path / "site", {"CNAME": "mine", "media/mine.txt": "mine"})
    write(project, {"a.md": CARD % "![p](p.svg)", "p.svg": PICTURE % 1})
    assert run("preview", "--export", site).code == 0
    write(project, {"p.svg": PICTURE % 2})
    assert run("preview", "--export", site).code == 0
    assert sorted(snapshot(site / "media").values()) == [(PICTURE % 2).encode(), b"mine"]
    assert (site / "CNAME").exists()
    assert not any(str(tmp_path).encode() in content for content in snapshot(site).values())


def test_students_get_nothing_of_a_card_that_is_withheld(project, tmp_path):
    def exported(*arguments):
        assert run("preview", "--export", tmp_path / "site", *arguments).code == 0
        files = b"".join(snapshot(tmp_path / "site").values())
        return [word for word in ("Okapi", "Quagga", PICTURE % 7) if word.encode() in files]

    draft = "## Okapi\n<!-- id: a; draft: true -->\n\n![p](p.svg)\n"
    later = "## Quagga\n<!-- id: b; release: 2999-01-01 -->\n\nA\n"
    write(project, {"a.md": CARD % "A" + draft + later, "p.svg": PICTURE % 7})
    assert exported("--review") == ["Okapi", "Quagga", PICTURE % 7]
    assert exported() == []
    assert exported("--on", "2999-01-01") == ["Quagga"]


def test_an_export_overwrites_no_one_elses_page(project, tmp_path):
    site = write(tmp_path / "site", {"index.html": "mine"})
    write(project, {"a.md": CARD % "A"})
    assert run("preview", "--export", site).code == 2
    assert snapshot(site) == {"index.html": b"mine"}


def test_an_export_with_errors_shows_them_and_fails(project, tmp_path):
    write(project, {"a.md": CARD % "$\\alpah$"})
    assert run("preview", "--export", tmp_path / "site").code == 1
    assert "alpah" in (tmp_path / "site/deck.js").read_text(encoding="utf-8")
