"""Whatever happens to a build, the sources and the last package stay whole."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time

import pytest
from support import run, snapshot, write

from proofdeck import publishing
from proofdeck.cache import Cache, cache_key
from proofdeck.notes import loading

pytestmark = pytest.mark.usefixtures("real_workers")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
CONFIG = {"deck.toml": 'id = "t"\nname = "T"\n'}


def cards(count, start=0, pinned=False):
    return "".join(
        f"## Question {n}\n{f'<!-- id: c{n} -->' * pinned}\nThe *answer* is $x^{{{n}}}$.\n\n"
        for n in range(start, start + count)
    )


def start(*words, **options):
    command = [sys.executable, "-m", "proofdeck", *map(str, words)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if "/." not in f"/{name}"}


@pytest.fixture
def built(tmp_path):
    write(tmp_path, CONFIG | {"a.md": cards(3)})
    assert run("build", tmp_path).code == 0
    return tmp_path


# Dies just before the nth file would be put in place, with no chance to tidy up.
KILLED_BUILD = """
import itertools, os, sys
from proofdeck.cli.main import main
renames = itertools.count()
def hook(event, arguments):
    if event == "os.rename" and "draft" in str(arguments[0]) and next(renames) == int(sys.argv[2]):
        os._exit(9)
sys.addaudithook(hook)
main(["build", sys.argv[1]])
"""


@pytest.mark.parametrize("step", range(4))
def test_a_killed_build(built, learner, step):
    before = visible(write(built, {"b.md": cards(2, 10), "c.md": cards(2, 20)}))
    killed = subprocess.run([sys.executable, "-c", KILLED_BUILD, built, str(step)])
    assert killed.returncode == 9
    after = visible(built)
    assert run("build", built).code == 0
    finished = visible(built)
    assert after["dist/T.apkg"] == before["dist/T.apkg"]
    assert all(data in (before[name], finished[name]) for name, data in after.items())
    assert not list(built.rglob("*draft"))
    learner.import_package(built / "dist/T.apkg")
    assert learner.collection.note_count() == 7


@posix_only
def test_a_full_disk(built):
    import resource

    before = visible(write(built, {"b.md": cards(300, 10)}))
    build = start(
        "build", built, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    assert build.communicate()[1].startswith("proofdeck: ")
    assert (build.returncode, visible(built)) == (1, before)
    assert not list(built.rglob("*draft"))


def test_builds_at_once(tmp_path, learner):
    write(tmp_path, CONFIG | {"a.md": cards(200)})
    builds = [start("build", tmp_path) for _ in range(3)]
    assert [(build.communicate()[1], build.returncode) for build in builds] == [("", 0)] * 3
    assert (tmp_path / "a.md").read_text().count("<!-- id:") == 200
    learner.import_package(tmp_path / "dist/T.apkg")
    assert learner.collection.note_count() == 200


@pytest.mark.parametrize("moment", ["stamp_notes", "write_package"])
def test_a_source_saved_during_a_build(built, monkeypatch, moment):
    step = getattr(publishing, moment)

    def saving(*arguments):
        write(built, {"b.md": "## Saved\nmeanwhile"})
        monkeypatch.setattr(publishing, moment, step)
        return step(*arguments)

    monkeypatch.setattr(publishing, moment, saving)
    assert run("build", write(built, {"b.md": cards(1, 10)})).code == 0
    assert re.fullmatch("## Saved\n<!-- id: .* -->\nmeanwhile", (built / "b.md").read_text())


def test_a_read_only_source(built):
    (write(built, {"b.md": cards(1, 10)}) / "b.md").chmod(0o444)
    before = visible(built)
    result = run("build", built)
    assert "read-only" in result.err
    assert "<!-- id: " in result.err
    assert (result.code, visible(built)) == (1, before)


def test_a_project_where_no_record_can_be_kept(built, tmp_path_factory, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(13, "Permission denied")

    before = snapshot(write(built, {"b.md": cards(1, 10, pinned=True)}))
    monkeypatch.setattr(publishing.records, "locked", refuse)
    result = run("build", built, "-o", tmp_path_factory.mktemp("out"))
    assert "warning[record]" in result.err
    assert (result.code, snapshot(built)) == (0, before)


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_stopping_a_build_leaves_no_process(built, tmp_path_factory, how):
    import fcntl

    lock = tmp_path_factory.mktemp("lock") / "held"
    holder = f"""import fcntl, time
file = open({str(lock)!r}, "w")
fcntl.flock(file, fcntl.LOCK_EX)
print("held", file=file, flush=True)
time.sleep(99)"""
    script = f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {holder!r}])"
    before = visible(write(built, {"b.md": "## Q\n![](slow.py)", "slow.py": script}))
    build = start(
        "build",
        built,
        "--allow-scripts",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: lock.exists() and lock.stat().st_size)
    build.send_signal(getattr(signal, how))
    assert "Traceback" not in build.communicate(timeout=20)[1]

    def released():
        with contextlib.suppress(BlockingIOError), lock.open() as file:
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB) is None

    wait_until(released)
    assert visible(built) == before


def test_a_build_opens_no_connection(built):
    # Making a socket is no connection: the pipe to a worker is a pair of them.
    reaches_out = "event.startswith('socket.') and event != 'socket.__new__'"
    guard = f"import sys; sys.addaudithook(lambda event, _: {reaches_out} and 1 / 0)"
    write(built, {"b.md": "## Q\n![](https://example.com/a.png) $\\cancel{x}$"})
    code = f"{guard}; from proofdeck.cli.main import main; sys.exit(main())"
    assert subprocess.run([sys.executable, "-c", code, "build", built]).returncode == 0


def scrambled(data):
    chance, data = random.Random(1), bytearray(data)
    for _ in range(200):
        data[chance.randrange(100, len(data))] ^= 1
    return bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data,
        lambda data: b"",
        lambda data: data[:5000],
        lambda data: b"x" * 999,
        scrambled,
    ],
)
def test_the_cache_never_changes_the_package(tmp_path, monkeypatch, damage):
    project = write(tmp_path / "p", CONFIG | {f"{n}.md": cards(50, 50 * n, True) for n in range(4)})
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path / "cache"))
    assert run("build", project).code == 0
    before, file = snapshot(project), tmp_path / "cache/cache.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert (run("build", project).err, snapshot(project)) == ("", before)
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(file / "no folder"))
    assert (run("build", project).err, snapshot(project)) == ("", before)


def test_the_cache_drops_its_oldest_entries(tmp_path):
    cache = Cache(tmp_path, max_bytes=200_000)
    keys = [cache_key(str(number)) for number in range(200)]
    for key in keys:
        cache.put({key: bytes(10_000)})
    assert list(cache.get([keys[0], keys[-1]])) == [keys[-1]]
    assert (tmp_path / "cache.sqlite").stat().st_size < 300_000


@pytest.mark.parametrize("header", ["", "```check\nlet x : real\n```\n"])
def test_a_large_file_in_parts_gives_what_it_gives_whole(tmp_path, monkeypatch, header):
    text = cards(900, pinned=True) + "# Later\n## Bad\n![](absent.png) $1 = 2$\n" + cards(900, 900)
    monkeypatch.setattr(loading, "_LARGE_FILE", 1000)
    run("check", write(tmp_path, CONFIG | {"a.md": header + text}))
    write(tmp_path, {"a.md": header + "## First\nnew\n\n" + text})
    in_parts = run("check", tmp_path)
    monkeypatch.setattr(loading, "_LARGE_FILE", 10**9)
    assert in_parts == run("check", tmp_path)
    assert f"a.md:{3606 + header.count(chr(10))}:1: error[missing-media]" in in_parts.err
