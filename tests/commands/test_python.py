"""`import proofdeck`, and cards on standard input."""

import io
import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest
from support import report, run, snapshot, write

import proofdeck

RIGHT, WRONG = (f"## What is $\\frac{{d}}{{dx}} x^3$?\n\n${n}x^2$\n\n" for n in (3, 2))
CONFIG = "id = 'course'\n[macros]\nhalf = '\\frac{1}{2}'\n"


def python(folder, script):
    file = write(folder, {"script.py": script}) / "script.py"
    done = subprocess.run([sys.executable, file], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def test_a_report_has_the_keys_of_the_json_as_attributes(tmp_path, monkeypatch, capfd):
    write(tmp_path, {"a.md": WRONG + "## Who?\n\nGauss\n"})
    before = snapshot(tmp_path)
    monkeypatch.chdir(tmp_path)
    found = proofdeck.check("a.md")
    assert capfd.readouterr() == ("", "")
    assert not found.ok
    assert [one.status for one in found.answers] == ["refuted", "prose"]
    assert asdict(found) == report(tmp_path) | {"package": None}
    assert snapshot(tmp_path) == before


def test_text_stands_alone_unless_a_project_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"deck.toml": CONFIG}))
    text = "\ufeff## What is $\\half + \\half$?\r\n\r\n$1$\r\n"
    (unknown,) = proofdeck.check_text(text).diagnostics
    assert (unknown.path, unknown.line, unknown.column, unknown.code) == (
        "<text>",
        1,
        13,
        "unknown-command",
    )
    assert proofdeck.check_text(text, project=tmp_path).answers[0].status == "verified"
    assert [one.code for one in proofdeck.check_text("").diagnostics] == ["no-cards"]
    assert [one.code for one in proofdeck.check_text("## a\n\ud800").diagnostics] == ["encoding"]


def test_a_build_reports_its_package_and_the_lines_as_they_now_are(tmp_path, learner):
    write(tmp_path, {"deck/a.md": "## Who?\n\nGauss\n\n" + RIGHT})
    assert not proofdeck.build(tmp_path / "deck", frozen=True).ok
    built = proofdeck.build(tmp_path / "deck", tmp_path / "out.apkg")
    assert (built.ok, built.package) == (True, tmp_path / "out.apkg")
    checked = proofdeck.check(tmp_path / "deck")
    assert (built.answers, built.claims) == (checked.answers, checked.claims)
    learner.import_package(built.package)
    assert len(learner.cards()) == 2


@pytest.mark.parametrize("files", [{"a.md": WRONG}, {"a.md": RIGHT, "deck.toml": "id ="}])
def test_a_failed_build_writes_nothing(tmp_path, files):
    before = snapshot(write(tmp_path, files))
    built = proofdeck.build(tmp_path)
    assert (built.ok, built.package, snapshot(tmp_path)) == (False, None, before)


def test_wrong_usage_raises(tmp_path):
    write(tmp_path, {"a.md": RIGHT})
    with pytest.raises(proofdeck.UsageError, match="does not exist"):
        proofdeck.check(tmp_path / "missing")
    with pytest.raises(proofdeck.UsageError, match="does not exist"):
        proofdeck.check_text(RIGHT, project=tmp_path / "missing")
    with pytest.raises(proofdeck.UsageError, match="no name for a package"):
        proofdeck.build(tmp_path, tmp_path / "a.md")


def test_scripts_run_only_when_asked(tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w').close()\nprint('noise')\nraise ValueError"
    write(tmp_path, {"a.md": "## Shape?\n\n![A line](f.py)\n", "f.py": script})
    for call in (proofdeck.check, proofdeck.build):
        assert [one.code for one in call(tmp_path).diagnostics] == ["scripts-not-allowed"]
    assert not (tmp_path / "ran").exists()
    assert not proofdeck.check(tmp_path, allow_scripts=True).ok
    assert (tmp_path / "ran").exists()


def test_an_unguarded_script_with_threads_an_event_loop_and_a_pool_runs_once(tmp_path):
    script = f"""
import asyncio, multiprocessing, proofdeck
print("start", flush=True)
def status(text):
    return proofdeck.check_text(text).answers[0].status
async def both():
    return await asyncio.gather(*(asyncio.to_thread(status, text) for text in {[RIGHT, WRONG]!r}))
print(*asyncio.run(both()), flush=True)
if {hasattr(os, "fork")}:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(status, [{RIGHT!r}]) == "verified"
"""
    assert python(tmp_path, script) == (0, "start\nverified refuted\n", "")


def test_the_import_loads_nothing(tmp_path):
    script = "import sys; old = {*sys.modules}; import proofdeck; print({*sys.modules} - old)"
    assert python(tmp_path, script) == (0, "{'proofdeck'}\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_standard_input_is_checked_in_the_project_around(tmp_path, monkeypatch, encoding):
    text = "## What is $\\half + \\half$?\r\n<!-- id: a -->\r\n\r\n$2$\r\n"
    monkeypatch.chdir(write(tmp_path, {"deck.toml": CONFIG, "content/a.md": text}) / "content")

    def piped(*words):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
        return run("check", "-", *words)

    code, _, err = piped()
    assert code == 1
    assert err.startswith("<stdin>:4:2: error[refuted]") and "    4 | $2$\n" in err
    assert [one["code"] for one in json.loads(piped("--format", "json").out)["diagnostics"]] == [
        "refuted"
    ]
    assert piped("a.md").code == 2
