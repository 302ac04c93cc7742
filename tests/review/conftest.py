import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from support import git, run, write

SETTINGS = 'id = "test-deck"\nname = "Course"\n'
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")


@pytest.fixture(scope="session")
def find_tool():
    """A missing tool skips the test, unless PROOFDECK_REQUIRE_TOOLS=1 makes that a failure."""

    def find(what, *names):
        for name in names:
            if found := shutil.which(name):
                return found
        stop = pytest.fail if os.environ.get("PROOFDECK_REQUIRE_TOOLS") == "1" else pytest.skip
        return stop(f"{what} is not installed (looked for {', '.join(names)})")

    return find


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """One for all these tests, so that a formula or a figure that recurs is worked out once."""
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "review-cache"))


@pytest.fixture(scope="module")
def browser(find_tool):
    """Stopped after each module, since other tests fork and expect no helper to be running."""
    chosen = os.environ.get("PROOFDECK_TEST_BROWSER")
    program = find_tool("A Chromium browser", *([chosen] if chosen else BROWSERS))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser, request):
    """One for a module: a new one costs a process, in which MathJax is compiled again."""
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    page = browser.new_page(**getattr(request.module, "SCREEN", LAPTOP))
    page.faults = faults = []
    local = re.compile(r"http://127\.0\.0\.1:|file:|data:")
    page.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: local.match(request.url) or faults.append(request.url))
    return page


@pytest.fixture
def page(tab):
    """Fails the test if the page logs an error, opens a dialog or asks another host for a file."""
    size = tab.viewport_size
    tab.faults.clear()
    yield tab
    faults = list(tab.faults)
    tab.evaluate("try { localStorage.clear(); sessionStorage.clear(); } catch {}")
    tab.goto("about:blank")
    tab.unroute_all()
    tab.set_viewport_size(size)
    assert faults == []


@pytest.fixture
def card(page):
    """The card in the preview or the exported site."""
    return page.frame_locator("#card").locator("body")


@pytest.fixture
def edit(project):
    def edit(name, old, new):
        text = (project / name).read_text(encoding="utf-8")
        assert old in text
        write(project, {name: text.replace(old, new)})

    return edit


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder: a project with no cards yet."""
    root = write(tmp_path / "course", {"deck.toml": SETTINGS})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def commit(project):
    git(project, "init", "--quiet", "--initial-branch=main")

    def commit(files):
        write(project, files)
        git(project, "add", "--all")
        git(project, "commit", "--quiet", "--allow-empty", "--message=Edit")

    return commit


@pytest.fixture
def diff():
    def diff(*arguments, code=0):
        result = run("diff", *(arguments or ["HEAD"]), "--format", "json")
        assert result.code == code, result.err
        report = json.loads(result.out)
        lists = ("added", "changed", "moved", "removed", "not_compared")
        report["ids"] = {key: [note["id"] for note in report[key]] for key in lists if report[key]}
        report["codes"] = [warning["code"] for warning in report["warnings"]]
        return report

    return diff


@pytest.fixture
def serve(project):
    """Starts `proofdeck preview` on a free port, and gives its address."""
    processes = []
    # Tests that a script starts with `&` ignore Ctrl-C, and the server would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def serve(*arguments, port=0):
        command = [sys.executable, "-m", "proofdeck", "preview", "--port", str(port), *arguments]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        processes.append(process)
        serve.process = process
        return re.search(r"http://\S+", process.stdout.readline())[0]

    yield serve
    for process in processes:
        process.send_signal(signal.SIGTERM)
        process.wait()
        process.stdout.close()
