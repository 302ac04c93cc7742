import gc
import itertools
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest
from support import Learner, run, write

from proofdeck.merge.applying import apply_plan
from proofdeck.merge.package import read_package
from proofdeck.merge.planning import plan_merge

FORMAT_1 = Path(__file__).with_name("format-1")  # sources, and what the first release made of them

# A forked worker would hang as it freed a collection that has synced, waiting for its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=gc.freeze)


class Course:
    """An author's working copy, and a learner who merges its packages."""

    def __init__(self, folder, learner):
        self.folder, self.learner, self.collection = folder / "course", learner, learner.collection
        self._numbers, self._kills = itertools.count(), itertools.count()
        self.start_from(FORMAT_1)

    def start_from(self, released):
        shutil.rmtree(self.folder, ignore_errors=True)
        built = shutil.ignore_patterns("*.apkg", "*.json", "*.zip")
        shutil.copytree(released, self.folder, ignore=built)

    def edit(self, old, new, path="content/algebra.md"):
        text = (self.folder / path).read_text(encoding="utf-8")
        assert old in text
        write(self.folder, {path: text.replace(old, new)})

    def build(self, *options, part=""):
        package = self.folder.with_name(f"v{next(self._numbers)}.apkg")
        self.result = run("build", self.folder / part, *options, "-o", package)
        assert self.result.code == 0, self.result.err
        return package

    def plan(self, package=None, **options):
        package = read_package((package or self.build()).read_bytes())
        return plan_merge(self.collection, package, **options)

    def merge(self, package=None, may_doubt=False, **options):
        """Also holds every merge to what must be true of all."""
        package, schema = package or self.build(), self.collection.db.scalar("SELECT scm FROM col")
        plan = self.plan(package, **options)
        assert may_doubt or not plan.doubts
        apply_plan(self.collection, plan)
        assert self.plan(package).changes_nothing
        assert self.collection.db.scalar("SELECT scm FROM col") == schema, "needs a full sync"
        return plan

    def change(self, card_id, **fields):
        """As the learner. A field's new text may hold its old one, as `…`."""
        note = self.learner.note(card_id)
        for name, text in fields.items():
            note[name] = text.replace("…", note[name])
        self.collection.update_note(note)

    def decks(self, card_id):
        cards = self.learner.note(card_id).cards()
        return [self.collection.decks.name(card.odid or card.did) for card in cards]

    def suspended(self):
        return {(card.note()["ID"], card.ord) for card in self.learner.cards("is:suspended")}

    def study(self):
        for card in self.learner.cards("-is:suspended"):
            card.start_timer()
            self.collection.sched.answerCard(card, 4)

    def state(self, collection=None):
        collection = collection or self.collection
        tables = ["notes", "cards", "revlog", "decks", "notetypes", "templates", "graves"]
        rows = {table: collection.db.all(f"SELECT * FROM {table}") for table in tables}
        return rows | {"config": collection.all_config()}

    def merge_and_kill(self, package, **options):
        """Also opens the files as a kill would leave them after each step. Returns how many."""
        before, path, copies = self.state(), Path(self.collection.path), []
        end_step = self.collection.merge_undo_entries

        def copy_files(entry):
            copies.append(self.folder.with_name(f"killed-{next(self._kills)}"))
            files = (path, path.with_name(f"{path.name}-wal"))
            write(copies[-1], {file.name: file.read_bytes() for file in files if file.exists()})
            return end_step(entry)

        with mock.patch.object(self.collection, "merge_undo_entries", copy_files):
            self.merge(package, **options)
        for folder in copies:
            with closing(Learner(folder)) as killed:
                assert self.state(killed.collection) == before
            shutil.rmtree(folder)
        return len(copies)


@pytest.fixture
def course(tmp_path, learner):
    return Course(tmp_path, learner)


@pytest.fixture
def format_1():
    return FORMAT_1


@pytest.fixture(scope="session")
def account(tmp_path_factory):
    """On Anki's own sync server, which runs here for the length of the tests."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("server")
    settings = {"SYNC_USER1": "a:b", "SYNC_BASE": str(folder), "RUST_LOG": "error"}
    settings |= {"SYNC_HOST": "127.0.0.1", "SYNC_PORT": str(port)}
    command = [sys.executable, "-m", "anki.syncserver"]
    with subprocess.Popen(command, env=os.environ | settings) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None
                time.sleep(0.05)
            with closing(Learner(tmp_path_factory.mktemp("login"))) as one:
                auth = one.collection.sync_login("a", "b", f"http://127.0.0.1:{port}/")
            yield auth
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Devices:
    """A desktop and a phone that sync, on a clock of their own, since Anki counts whole seconds."""

    def __init__(self, desktop, phone, account):
        self.desktop, self.phone, self._account = desktop, phone, account
        self.now = self._start = int(time.time()) + 3600
        for one, is_upload in ((desktop, True), (phone, False)):
            one.collection.close_for_full_sync()
            one.collection.full_upload_or_download(auth=account, server_usn=None, upload=is_upload)
            one.collection.reopen(after_full_sync=True)

    def wait(self):
        """What was done since the last wait happened at one moment, and what follows is later."""
        self.now += 10
        columns = {"notes": "mod", "cards": "mod", "decks": "mtime_secs", "notetypes": "mtime_secs"}
        for one, (table, column) in itertools.product((self.desktop, self.phone), columns.items()):
            rows = f"{column} < {self._start} AND usn = -1"
            if one.collection.db.scalar(f"SELECT 1 FROM {table} WHERE {rows}"):
                one.collection.db.execute(f"UPDATE {table} SET {column} = {self.now} WHERE {rows}")
        self.now += 10

    def sync(self, *order):
        self.wait()
        for one in order or (self.desktop, self.phone, self.desktop):
            answer = one.collection.sync_collection(self._account, sync_media=False)
            assert answer.required == answer.NO_CHANGES, "needs a full sync"


@pytest.fixture
def devices(learner, account, tmp_path):
    with closing(Learner(tmp_path / "phone")) as phone:
        yield Devices(learner, phone, account)
