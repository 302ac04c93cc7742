"""`proofdeck init`, here and from an installed copy."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata

import pytest
from support import REPOSITORY, git, report, run, snapshot, write

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def requirements(project):
    lines = (project / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def test_the_project_builds_at_once_and_shows_each_feature(tmp_path, learner):
    project = tmp_path / "Analysis Ⅰ"
    assert run("init", project).code == 0
    sources = snapshot(project)
    assert {".gitignore", ".github/workflows/deck.yml"} <= set(sources)
    checked = report(project, "--frozen")
    assert checked["diagnostics"] == []
    assert set(checked["verdicts"]) == {"proved", "tested", "wrong", "definition"}
    assert run("build", project).code == 0
    assert sources.items() <= snapshot(project).items()
    learner.import_package(next(project.glob("dist/*.apkg")))
    kinds = (
        "card:Reverse",
        "TypeAnswer:_*",
        '"note:proofdeck Cloze"',
        "variants",
        "options",
        "steps",
    )
    for feature in (*kinds, "occlusion", "<img", "<table"):
        assert learner.cards(f'"deck:Analysis Ⅰ" {feature}'), feature
    git(project, "init", "--quiet")
    git(project, "add", "--all")
    assert set(git(project, "ls-files").splitlines()) == set(sources)


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("+ x \\cos x", "- x \\cos x"),
        ("$x = 3$", "$x = 4$"),
        ("4.24", "4.42"),
        ("(1 - s(x))", "(1 + s(x))"),
        ("9 - 4", "9 - 5"),
    ],
)
def test_a_slip_in_an_example_stops_the_build(tmp_path, right, slip):
    run("init", tmp_path)
    (file,) = (
        file for file in tmp_path.glob("content/*") if right in file.read_text(encoding="utf-8")
    )
    file.write_text(file.read_text(encoding="utf-8").replace(right, slip), encoding="utf-8")
    assert "refuted" in report(file)["verdicts"]


def test_the_examples_hold_no_formula_that_github_would_garble():
    for file in (REPOSITORY / "src/proofdeck/template/content").iterdir():
        formulas = re.findall(r"\$[^$`]+\$", file.read_text(encoding="utf-8"))
        assert [tex for tex in formulas if re.search(r"\\[^A-Za-z]|[*<>]|\{\{c", tex)] == []


def test_the_readmes_figure_script_works(tmp_path):
    run("init", tmp_path)
    script = (
        (tmp_path / "README.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    )
    write(tmp_path, {"media/s.py": script, "content/s.md": "## Q\n\n![Samples](../media/s.py)"})
    assert report(tmp_path / "content/s.md", "--allow-scripts")["diagnostics"] == []


def test_decks_of_one_name_get_different_ids(tmp_path):
    name = 'A "quoted" \\ name'
    settings = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        assert run("init", folder, "--name", name).code == 0
        settings.append(tomllib.loads((folder / "deck.toml").read_text(encoding="utf-8")))
    assert settings[0] == {"id": settings[0]["id"], "name": name}
    assert settings[0]["id"] != settings[1]["id"]


def test_files_that_are_there_stay(tmp_path):
    write(tmp_path, {"README.md": "Mine", "LICENSE": "Mine"})
    result = run("init", tmp_path)
    assert result.code == 0
    assert "Left as they were:\n  README.md" in result.out
    assert (tmp_path / "README.md").read_text(encoding="utf-8") == "Mine"


def test_cards_that_are_there_get_no_examples_beside_them(tmp_path):
    write(tmp_path, {"content/mine.md": "## Q\n\nA"})
    assert run("init", tmp_path).code == 0
    checked = report(tmp_path)
    assert (checked["notes"], checked["diagnostics"]) == (1, [])
    assert (tmp_path / ".github/workflows/deck.yml").exists()


def test_a_project_may_start_beside_the_cards_of_another(tmp_path):
    write(tmp_path, {"deck.toml": "id = 'd'", "content/a.md": "## Q\n\nA"})
    assert run("init", tmp_path / "x").code == 0
    assert report(tmp_path)["notes"] == 1


@pytest.mark.parametrize(
    "files",
    [{"x/deck.toml": "id = 'd'"}, {"x/cards.md": "## Q\nA"}, {"x": ""}, {"deck.toml": "id = 'd'"}],
    ids=["a project", "loose cards", "a file", "among another project's cards"],
)
def test_refuses_a_place_that_is_in_use(tmp_path, files):
    before = snapshot(write(tmp_path, files))
    assert run("init", tmp_path / "x").code == 2
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("url", "is_public"),
    [
        ("https://example.org/team/proofdeck.git", True),
        ("https://name:token@example.org/team/proofdeck.git", False),
        ("https://example.org/team/proofdeck.git?token=x", False),
        ("ssh://git@example.org/team/proofdeck.git", False),
        ("https://localhost/proofdeck", False),
        ("https://192.0.2.1/proofdeck", False),
        ("https://git.internal/proofdeck", False),
        ("file:///home/someone/proofdeck", False),
    ],
)
def test_only_a_public_origin_is_written_down(tmp_path, monkeypatch, url, is_public):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    about = {"direct_url.json": origin, "METADATA": "Name: proofdeck\nVersion: 7"}
    installed = metadata.Distribution.at(write(tmp_path / "info", about))
    monkeypatch.setattr(metadata, "distribution", lambda name: installed)
    assert run("init", tmp_path / "x").code == 0
    line = (
        f"proofdeck @ git+{url}@{COMMIT}" if is_public else "./tools/proofdeck-7-py3-none-any.whl"
    )
    assert requirements(tmp_path / "x") == [line]
    assert (tmp_path / "x/tools").exists() != is_public


def test_the_workflow_installs_the_versions_that_are_here(tmp_path):
    run("init", tmp_path)
    pins = dict(line.split("==") for line in requirements(tmp_path)[1:])
    assert {"matplotlib", "fonttools", "pygments"} <= pins.keys() - {"anki"} == pins.keys()
    assert all(metadata.version(name) == version for name, version in pins.items())
    python = f'python-version: "{sysconfig.get_python_version()}"'
    assert python in (tmp_path / ".github/workflows/deck.yml").read_text(encoding="utf-8")


def test_an_upgrade_renews_what_is_ours_and_keeps_the_rest(tmp_path):
    run("init", tmp_path)
    fresh, workflow = snapshot(tmp_path), ".github/workflows/deck.yml"
    shutil.rmtree(tmp_path / "tools")
    old = "tools/proofdeck-0.1-py3-none-any.whl"
    listed = f"# Mine\n./{old}\nMatplotlib>=3\nscipy==1.14\n./tools/mine.whl\n"
    write(tmp_path, {old: "old", "requirements.txt": listed, workflow: "edited"})
    assert run("init", tmp_path, "--upgrade").code == 0
    ours = fresh["requirements.txt"][fresh["requirements.txt"].index(b"./tools") :]
    assert snapshot(tmp_path) == fresh | {
        "requirements.txt": b"# Mine\nscipy==1.14\n./tools/mine.whl\n" + ours,
        f"{workflow}.old": b"edited",
    }
    assert run("init", tmp_path, "--upgrade").out == "It is up to date.\n"
    assert run("init", tmp_path / "none", "--upgrade").code == 2


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(tmp_path, way):
    """Only proofdeck is installed anew: its dependencies are borrowed from this environment."""
    source = tmp_path / "source"
    shutil.copytree(
        REPOSITORY / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, source)
    git(source, "init", "--quiet")
    git(source, "add", "--all")
    git(source, "commit", "--quiet", "--message=Source")

    def call(*command):
        unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        environment = {key: value for key, value in os.environ.items() if key not in unset}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    home = tmp_path / "environment"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, proofdeck = (f"{paths['scripts']}/{name}" for name in ("python", "proofdeck"))
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check")
    package = f"git+{source.as_uri()}"
    if way == "wheel":
        call(*pip, "wheel", "--no-deps", source)
        (package,) = tmp_path.glob("*.whl")
    call(*pip, "--python", shutil.which(python), "install", "--no-deps", "--no-compile", package)
    write(paths["purelib"], {"borrowed.pth": sysconfig.get_path("purelib")})
    shutil.rmtree(source / "src")

    assert str(home) in call(python, "-c", "import proofdeck; print(proofdeck.__file__)")
    call(proofdeck, "init", "x")
    call(proofdeck, "build", "x")
    call(proofdeck, "preview", "x", "--export", "site")
    call(proofdeck, "print", "x", "-o", "sheet.html")
    assert "<html" in call(proofdeck, "diff", "x/dist/x.apkg", "x", "--format", "html")[:100]
    assert {".gitignore", ".github/workflows/deck.yml"} <= set(snapshot(tmp_path / "x"))

    # As the workflow does, with the copy that the project has got.
    wheel = tmp_path / "x" / requirements(tmp_path / "x")[0]
    call(
        *pip,
        "--python",
        shutil.which(python),
        "install",
        "--no-deps",
        "--no-compile",
        "--force-reinstall",
        wheel,
    )
    call(proofdeck, "check", "x", "--frozen")
    call(proofdeck, "addon")
