"""The GitHub workflows: their form, their rights, and the commands that they run."""

import json
import os
import re
import subprocess
import sysconfig

import pytest
import yaml
from support import REPOSITORY, git, run, write

from proofdeck.merge.package import read_package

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
            assert not checkouts
            assert re.fullmatch(r"\$\{\{ github.ref_type == 'tag'( && [^|]+)? }}", job["if"])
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
            "RUNNER_TEMP": tmp_path,
            "GITHUB_SHA": "abc",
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
    for name in ("Check the cards", "Build a package to try", "Summarise the changes"):
        done = step(name, PULL="7")
        assert done.returncode == 0, done.stdout + done.stderr
    assert "+ ## Multiply out" in (tmp_path / "summary").read_text()
    attached = {file.name for file in (repository / "dist").iterdir()}
    assert attached == {"deck.apkg", "changes.html", "preview"}
    assert read_package((repository / "dist/deck.apkg").read_bytes()).name == "deck (trial 7)"
    assert git(repository, "status", "--porcelain") == ""


def test_a_pull_request_with_a_false_formula(repository, step, tmp_path):
    merge_edit(repository, "a^2 + 2ab", "a^2 + 3ab")
    done = step("Check the cards")
    assert done.returncode == 1
    assert f"::error file={ALGEBRA},line=" in done.stdout
    assert step("Summarise the changes").returncode == 1
    assert "proved → false" in (tmp_path / "summary").read_text()
    assert (repository / "dist/preview/index.html").exists()


def test_the_summary_lists_every_error(repository, step, tmp_path):
    cards = "".join(f"## Q{n}\n<!-- id: q{n} -->\n$\\nosuch$\n" for n in range(12))
    write(repository, {"content/broken.md": cards})
    assert step("Check the cards").returncode == 1
    assert (tmp_path / "summary").read_text().count("\n    content/broken.md:") == 12


@pytest.fixture
def github(tmp_path, find_tool):
    """A stand-in for gh, which knows the given releases and prints whatever else it is asked."""
    jq = find_tool("jq", "jq")

    def github(*releases):
        write(tmp_path, {"releases.json": json.dumps(releases)})
        script = f"""
            for query; do :; done; cd {tmp_path}
            case $2 in
              list) {jq} -r "map(select(.isDraft | not)) | $query" releases.json ;;
              view) release=$({jq} -e --arg tag "$3" '.[] | select(.tagName == $tag)' releases.json) || exit 1
                    [ $# = 3 ] || echo "$release" | {jq} -r "$query" ;;
              download) cp "$3/$5" "$7" ;;
              *) echo "$@" ;;
            esac"""
        return {"gh": script}

    return github


def release(tag, day=1, assets=(), **state):
    files = [{"name": name} for name in assets]
    return {"tagName": tag, "publishedAt": f"2027-01-0{day}", "assets": files, "body": ""} | state


def test_each_release_is_built_since_the_last(repository, step, github, tmp_path, learner):
    def build(tag, *releases):
        git(repository, "tag", tag)
        for name in (
            "Fetch the last release",
            "Build the package",
            "Write the release notes",
            "Export the site",
        ):
            done = step(name, stubs=github(*releases), TAG=tag)
            assert done.returncode == 0, done.stderr
        (repository / "dist").rename(tmp_path / tag)
        assert (tmp_path / tag / "proofdeck.ankiaddon").is_file()
        assert (tmp_path / tag / "site/index.html").is_file()
        updated = learner.import_package(tmp_path / tag / "deck.apkg").updated
        return len(updated), (tmp_path / tag / "notes.md").read_text()

    assert "first release" in build("v1")[1]
    write(
        repository,
        {ALGEBRA: (repository / ALGEBRA).read_text().replace("## Expand", "## Multiply out")},
    )
    git(repository, "commit", "--quiet", "--all", "--message=Edit", time=4_000_000_000)
    others = [
        release("v0", 1, ["old.apkg"]),
        release("empty", 3),
        release("media", 4, ["deck.apkg"]),
    ]
    # A tag may share its name with a folder.
    updated, notes = build("media", release("v1", 2, ["a.txt", "deck.apkg"]), *others)
    assert (tmp_path / "last.apkg").read_bytes() == (tmp_path / "v1/deck.apkg").read_bytes()
    assert updated == (repository / ALGEBRA).read_text().count("## Multiply out")
    assert "v1 → media" in notes
    assert "+ ## Multiply out" in notes


FILES = "./deck.apkg ./proofdeck.ankiaddon"


@pytest.mark.parametrize(
    ("releases", "calls"),
    [
        ([], [f"create v1 {FILES} --verify-tag --title v1 --notes-file notes.md"]),
        ([release("v1")], [f"upload v1 {FILES} --clobber", "edit v1 --notes-file notes.md"]),
        (
            [release("v1", body="Mine", isDraft=True)],
            [f"upload v1 {FILES} --clobber", "edit v1 --draft=false"],
        ),
        (
            [release("v1", isImmutable=True)],
            [f"create v1-deck {FILES} --target abc --title v1 --notes-file notes.md --latest"],
        ),
        ([release("v1", assets=["deck.apkg"], isImmutable=True)], []),
    ],
)
def test_publishing(step, github, tmp_path, releases, calls):
    folder = write(tmp_path / "artifact", dict.fromkeys(FILES.split(), ""))
    done = step("Publish the release", folder, github(*releases), TAG="v1")
    assert (done.returncode, done.stdout.splitlines()) == (0, [f"release {call}" for call in calls])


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
