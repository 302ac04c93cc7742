"""The GitHub workflows: their form, their rights, and the commands that they run."""

import os
import subprocess
import sysconfig

import pytest
import yaml
from support import REPOSITORY, git, run, write

TEMPLATE = REPOSITORY / "src/proofdeck/template"
TEMPLATE_WORKFLOW = TEMPLATE / "dot-github/workflows/deck.yml"
WORKFLOWS = [*sorted(REPOSITORY.glob(".github/workflows/*.yml")), TEMPLATE_WORKFLOW]
ALGEBRA = "content/2-checked-formulas.md"


def load(file):
    return yaml.safe_load(file.read_text(encoding="utf-8"))


def test_actionlint_accepts_them(find_tool):
    command = [find_tool("actionlint", "actionlint"), *WORKFLOWS]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("file", WORKFLOWS, ids=lambda file: f"{file.parents[1].name}/{file.name}")
def test_they_are_safe_for_forks(file):
    workflow = load(file)
    assert set(workflow[True]) <= {"pull_request", "push"}  # YAML reads `on` as true
    assert "secrets." not in str(workflow)
    for job in workflow["jobs"].values():
        checkouts = [step for step in job["steps"] if "checkout" in step.get("uses", "")]
        if "write" in job.get("permissions", workflow["permissions"]).values():
            assert (checkouts, job["if"]) == ([], "${{ github.ref_type == 'tag' }}")
        for step in checkouts:
            assert step["with"] == {"fetch-depth": 0, "persist-credentials": False}
        assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_this_repository_runs_the_templates_workflow_but_for_the_install():
    ours, theirs = load(REPOSITORY / ".github/workflows/deck.yml"), load(TEMPLATE_WORKFLOW)
    for workflow in (ours, theirs):
        (install,) = (step for step in workflow["jobs"]["build"]["steps"] if "id" in step)
        del install["run"]
    assert ours == theirs


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "deck"
    assert run("init", folder).code == 0
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Start")
    return folder


@pytest.fixture
def step(repository, tmp_path, find_tool):
    """Runs a step as GitHub's runner does. `stubs` are programs that stand in for others."""
    bash = find_tool("bash", "bash")
    jobs = load(repository / ".github/workflows/deck.yml")["jobs"].values()
    scripts = {step.get("name"): step.get("run") for job in jobs for step in job["steps"]}

    def step(name, folder=repository, stubs=(), **variables):
        for program, body in dict(stubs).items():
            write(tmp_path, {f"stubs/{program}": f"#!/bin/sh\n{body}\n"})
            (tmp_path / "stubs" / program).chmod(0o755)
        path = [str(tmp_path / "stubs"), sysconfig.get_path("scripts"), os.environ["PATH"]]
        variables |= {
            "BASE": "main",
            "PATH": os.pathsep.join(path),
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        }
        command = [bash, "--noprofile", "--norc", "-eo", "pipefail", "-c", scripts[name]]
        environment = os.environ | variables
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return step


def merge_edit(repository, old, new):
    """Leaves the repository as GitHub checks out a pull request."""
    git(repository, "switch", "--quiet", "--create", "edit")
    write(repository, {ALGEBRA: (repository / ALGEBRA).read_text().replace(old, new)})
    git(repository, "commit", "--quiet", "--all", "--message=Edit")
    git(repository, "switch", "--quiet", "--detach", "main")
    git(repository, "merge", "--quiet", "--no-ff", "--no-edit", "edit")


def test_a_good_pull_request(repository, step, tmp_path):
    merge_edit(repository, "## Expand", "## Multiply out")
    for name in ("Check the cards", "Build the package", "Summarise the changes"):
        done = step(name)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "+ Multiply out" in (tmp_path / "summary").read_text()
    attached = {file.name for file in (repository / "dist").iterdir()}
    assert attached == {"deck.apkg", "changes.html", "preview"}
    assert git(repository, "status", "--porcelain") == ""


def test_a_pull_request_with_a_false_formula(repository, step, tmp_path):
    merge_edit(repository, "a^2 + 2ab", "a^2 + 3ab")
    done = step("Check the cards")
    assert done.returncode == 1
    assert f"::error file={ALGEBRA},line=" in done.stdout
    assert step("Summarise the changes").returncode == 1
    assert "proved → refuted" in (tmp_path / "summary").read_text()
    assert (repository / "dist/preview/index.html").exists()


def test_releases(repository, step):
    def release(tag, exists):
        git(repository, "tag", tag)
        for name in ("Build the package", "Write the release notes"):
            done = step(name, TAG=tag)
            assert done.returncode == 0, done.stderr
        gh = f'if [ "$2" = view ]; then exit {int(not exists)}; fi; echo "$@"'
        done = step("Publish the release", repository / "dist", {"gh": gh}, TAG=tag)
        return done.stdout.splitlines(), (repository / "dist/notes.md").read_text()

    calls, notes = release("v1", exists=False)
    assert calls == ["release create v1 ./deck.apkg --verify-tag --title v1 --notes-file notes.md"]
    assert "first release" in notes
    merge_edit(repository, "## Expand", "## Multiply out")
    calls, notes = release("media", exists=True)  # a tag may share its name with a folder
    assert calls[0] == "release upload media ./deck.apkg --clobber"
    assert calls[1] == "release edit media --notes-file notes.md"
    assert "v1 → media" in notes
    assert "+ Multiply out" in notes


@pytest.mark.parametrize(
    ("line", "installs"),
    [
        ("", False),
        ("proofdeck", False),
        ("proofdeck @ git+https://example.org/proofdeck@v1", True),
        ("./tools/proofdeck-1-py3-none-any.whl", True),
    ],
)
def test_it_never_installs_by_name(repository, step, line, installs):
    comments = (TEMPLATE / "requirements.txt").read_text()
    write(repository, {"requirements.txt": f"{comments}{line}\n"})
    done = step("Install proofdeck", stubs={"python": 'echo "$@"'})
    assert (done.returncode == 0, "pip install" in done.stdout) == (installs, installs)
    assert ("::error file=requirements.txt" in done.stdout) != installs
