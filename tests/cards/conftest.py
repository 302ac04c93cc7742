import pytest
from support import report, run, write


@pytest.fixture
def project(tmp_path):
    """Writes a project: a text is its one card file, and a dict has files by name."""

    def make(files):
        files = files if isinstance(files, dict) else {"content/a.md": files}
        return write(
            tmp_path / "project", {"deck.toml": 'id = "t"\nname = "T"\ncheck = false\n', **files}
        )

    return make


@pytest.fixture
def imported(project, learner):
    """Builds a project and returns the cards that real Anki makes of it."""

    def build(files):
        result = run("build", project(files))
        assert result.code == 0, result.err
        (package,) = project({}).glob("dist/*.apkg")
        learner.import_package(package)
        return learner.cards()

    return build


@pytest.fixture
def problems(project):
    def check(files):
        found = report(project(files))["diagnostics"]
        return [(one["code"], one["line"], one["column"]) for one in found]

    return check
