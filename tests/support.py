"""Runs proofdeck as a user does, and asks real Anki what came of it."""

import io
import json
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from proofdeck.cli.main import main

REPOSITORY = Path(__file__).parents[1]
SCALE = int(os.environ.get("PROOFDECK_FUZZ", "1"))  # of the seeded random tests


class Result(NamedTuple):
    code: int
    out: str
    err: str


def run(*argv):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            code = main([str(word) for word in argv])
        except SystemExit as stop:
            code = stop.code
    return Result(code, out.getvalue(), err.getvalue())


def report(*argv):
    return json.loads(run("check", *argv, "--format", "json").out)


def write(folder, files):
    for name, content in files.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def snapshot(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def git(folder, *arguments, time=None):
    dates = {f"GIT_{role}_DATE": f"@{time} +0000" for role in ("AUTHOR", "COMMITTER") if time}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)],
        cwd=folder,
        env=os.environ | dates,
        check=True,
        capture_output=True,
        encoding="utf-8",
    ).stdout


class Learner:
    """A collection in the real Anki library."""

    def __init__(self, folder):
        from anki.collection import Collection

        Path(folder).mkdir(parents=True, exist_ok=True)
        self.collection = Collection(str(Path(folder, "collection.anki2")))

    def import_package(self, path):
        """With the import dialog's defaults. Returns Anki's log."""
        from anki.collection import ImportAnkiPackageRequest

        options = self.collection._backend.get_import_anki_package_presets()
        request = ImportAnkiPackageRequest(package_path=str(path), options=options)
        return self.collection.import_anki_package(request).log

    def cards(self, search=""):
        found = self.collection.find_cards(search, order="c.due, c.ord")
        return [self.collection.get_card(card) for card in found]

    def note(self, card_id):
        (found,) = self.collection.find_notes(f"ID:{card_id}")
        return self.collection.get_note(found)

    def close(self):
        self.collection.close()
