"""The GitHub workflows: their form, their rights, and the commands that they run."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from datetime import UTC, datetime

import pytest
import yaml
from support import REPOSITORY, git, run, write

from proofdeck.merge.package import read_package

TEMPLATE = REPOSITORY / "src/proofdeck/template"
TEMPLATE_WORKFLOW = TEMPLATE / "dot-github/workflows/deck.yml"
WORKFLOWS = [*sorted(REPOSITORY.glob(".github/workflows/*.yml")), TEMPLATE_WORKFLOW]
ON_TAGS, DAILY = "github.ref_type == 'tag'", "github.event_name == 'schedule'"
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
    assert set(workflow[True]) <= {
        "pull_request",
        "push",
        "release",
        "schedule",
    }  # YAML reads `on` as true
    assert "secrets." not in str(workflow)
    for job in workflow["jobs"].values():
        checkouts = [step for step in job["steps"] if "checkout" in step.get("uses", "")]
        if "write" in job.get("permissions", workflow["permissions"]).values():
            assert not checkouts
            assert re.fullmatch(
                rf"\$\{{\{{ (?:{ON_TAGS}|\({ON_TAGS} \|\| {DAILY}\))( && [^|]+)? }}}}", job["if"]
            )
        for step in (one for one in job["steps"] if "cache" in one.get("uses", "")):
            assert step["if"] == "${{ steps.plan.outputs.make == 'trial' }}"
        for step in checkouts:
            assert step["with"] == {"fetch-depth": 0, "persist-credentials": False}
        assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_this_repository_runs_the_templates_workflow_but_for_the_install():
    ours, theirs = load(REPOSITORY / ".github/workflows/deck.yml"), load(TEMPLATE_WORKFLOW)
    for workflow in (ours, theirs):
        (install,) = (
            one for one in workflow["jobs"]["build"]["steps"] if one.get("id") == "install"
        )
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
    return {
        "tagName": tag,
        "publishedAt": f"2020-01-0{day}T09:00:00Z",
        "assets": files,
        "body": "",
    } | state


def evaluated(text, context):
    """As much of GitHub's expressions as the workflow uses."""
    if not (found := re.fullmatch(r"\$\{\{ (.*) }}", text)):
        return text
    code = found[1].replace("!cancelled()", "True").replace("&&", "and").replace("||", "or")
    code = re.sub(
        r"(?:github|steps|needs|vars)\.[\w.]+", lambda name: repr(context.get(name[0], "")), code
    )
    return eval(code) or ""


@pytest.fixture
def event(repository, step, github, tmp_path):
    """Runs the whole workflow. Returns what it asked gh to change, and leaves `dist` under `ref`."""
    jobs = load(repository / ".github/workflows/deck.yml")["jobs"]

    def run_job(name, context, stubs):
        for one in jobs[name]["steps"]:
            if "run" not in one or not evaluated(one.get("if", "always"), context):
                continue
            output = write(tmp_path, {"output": ""}) / "output"
            variables = {key: evaluated(text, context) for key, text in one.get("env", {}).items()}
            variables |= {
                f"GITHUB_{key.upper()}": context[f"github.{key}"]
                for key in ("event_name", "ref_type")
            }
            folder = repository / "dist" if name == "release" else repository
            done = step(one["name"], folder, stubs, GITHUB_OUTPUT=output, TZ="UTC", **variables)
            assert done.returncode == 0, done.stdout + done.stderr
            yield from (line for line in done.stdout.splitlines() if line.startswith("release "))
            for key, _, value in (line.partition("=") for line in output.read_text().splitlines()):
                context[f"steps.{one['id']}.outputs.{key}"] = value
        for key, text in jobs[name].get("outputs", {}).items():
            context[f"needs.{name}.outputs.{key}"] = evaluated(text, context)
        context[f"needs.{name}.result"] = "success"

    def event(name, ref, *releases):
        if name == "push":
            git(repository, "tag", ref)
        kind = "branch" if name == "schedule" else "tag"
        context = {"github.event_name": name, "github.ref_type": kind, "github.ref_name": ref}
        context["vars.PUBLISH_SITE"] = "true"
        stubs, calls = github(*releases) | {"python": ":"}, []
        for job in jobs:
            if evaluated(jobs[job].get("if", "always"), context):
                calls += run_job(job, context, stubs)
        assert ("needs.site.result" in context) == (repository / "dist/site").exists()
        (tmp_path / "last").unlink(missing_ok=True)
        shutil.rmtree(tmp_path / ref, ignore_errors=True)
        if (repository / "dist").exists():
            (repository / "dist").rename(tmp_path / ref)
        return [call.removeprefix("release ") for call in calls]

    return event


def commit(repository, files, time=None):
    write(repository, files)
    git(repository, "add", "--all")
    git(repository, "commit", "--quiet", "--message=Edit", time=time)


FILES, NOTES = "./deck.apkg ./proofdeck.ankiaddon", "--notes-file notes.md"
V1 = release("v1", 2, ["a.txt", "deck.apkg"])
EXAM = "## Okapi\n<!-- id: okapi; release: %s -->\nAn animal\n"


def test_each_release_is_built_since_the_last(repository, event, tmp_path, learner):
    assert event("push", "v1") == [f"create v1 {FILES} --verify-tag --title v1 {NOTES} --latest"]
    assert "first release" in (tmp_path / "v1/notes.md").read_text()
    learner.import_package(tmp_path / "v1/deck.apkg")
    edited = (repository / ALGEBRA).read_text().replace("## Expand", "## Multiply out")
    # A tag may share its name with a folder.
    commit(
        repository, {ALGEBRA: edited, "content/z.md": EXAM % "2999-01-01", "2/a": ""}, 4_000_000_000
    )
    others = [
        release("v0", 1, ["old.apkg"]),
        release("v2-rc1", 4, ["deck.apkg"], isPrerelease=True),
        release("2", 5),
    ]
    assert event("push", "2", V1, *others) == [
        "edit v1 --latest",  # while the one that was made on the web page has no files
        f"upload 2 {FILES} --clobber",
        f"edit 2 {NOTES}",
        "edit 2 --draft=false --latest",
    ]
    assert len(learner.import_package(tmp_path / "2/deck.apkg").updated) == edited.count(
        "Multiply out"
    )
    notes = (tmp_path / "2/notes.md").read_text()
    assert ("v1 → 2" in notes, "+ ## Multiply out" in notes, "kapi" in notes) == (True, True, False)
    assert (tmp_path / "2/site/index.html").is_file()
    assert event("release", "2", release("2", 5, ["deck.apkg"]), V1) == []


@pytest.mark.parametrize(
    ("tag", "releases", "call"),
    [
        ("v2-rc1", [], f"create v2-rc1 ./trial.apkg --verify-tag --title v2-rc1 {NOTES} --prerelease"),
        ("v2", [release("v2", isPrerelease=True)], "edit v2 --draft=false --prerelease"),
    ],
)  # fmt: skip
def test_students_do_not_get_a_pre_release(event, tmp_path, tag, releases, call):
    assert event("push", tag, *releases)[-1] == call
    assert {file.name for file in (tmp_path / tag).iterdir()} == {"trial.apkg", "notes.md"}
    assert read_package((tmp_path / tag / "trial.apkg").read_bytes()).name == "deck (trial)"


def test_a_card_is_released_on_its_day_and_nothing_else_with_it(repository, event, tmp_path):
    assert event("schedule", "main") == []
    commit(repository, {"content/z.md": EXAM % "2020-01-03"})
    git(repository, "tag", "v1")
    options = ["--frozen", "--on", "2020-01-02", "-o", tmp_path / "v1/deck.apkg"]
    assert run("build", repository, *options).code == 0
    tagged, tag = git(repository, "rev-parse", "HEAD").strip(), f"v1-{datetime.now(UTC).date()}"
    commit(repository, {"content/y.md": "## Untagged\n<!-- id: untagged -->\nNot yet\n"})
    assert event("schedule", "main", V1) == [
        f"create {tag} {FILES} --target {tagged} --title {tag} {NOTES} --latest"
    ]
    ids = {
        note.fields[-2] for note in read_package((tmp_path / "main/deck.apkg").read_bytes()).notes
    }
    assert ids & {"okapi", "untagged"} == {"okapi"}
    assert "1 added" in (tmp_path / "main/notes.md").read_text()
    (tmp_path / "main").rename(tmp_path / tag)
    assert event("schedule", "main", V1, release(tag, 3, ["deck.apkg"])) == []


@pytest.mark.parametrize(
    ("state", "calls"),
    [
        ({"body": "Mine", "isDraft": True}, [f"upload v1 {FILES} --clobber", "edit v1 --draft=false --latest"]),
        ({"isImmutable": True}, [f"create v1-deck {FILES} --target abc --title v1 {NOTES} --latest"]),
        ({"isImmutable": True, "assets": ["deck.apkg"]}, []),
    ],
)  # fmt: skip
def test_a_release_that_was_made_on_the_web_page(step, github, state, calls):
    done = step("Publish the release", stubs=github(release("v1", **state)), TAG="v1", COMMIT="abc")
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
