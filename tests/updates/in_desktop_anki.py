"""Run by `test_addon.py` inside desktop Anki, in a folder with the add-on and packages v0 to v3.

It uses the add-on through menus and buttons, and saves a picture of each dialog in `shots/`.
"""

import http.server
import os
import shutil
import sys
import threading
import time
import traceback
from pathlib import Path

import anki.lang
import aqt
from anki.collection import Collection
from aqt.import_export.importing import import_file
from aqt.main import AnkiQt
from aqt.profiles import ProfileManager, VideoDriver
from aqt.qt import (
    QAbstractButton,
    QAction,
    QApplication,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QPushButton,
    QTimer,
)
from aqt.theme import Theme

HERE = Path.cwd()
requests = []


class Releases(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        requests.append(self.path)

    def log_error(self, *_):
        """Anki takes anything on standard error for a fault."""


def new_profile():
    anki.lang.set_lang("en_US")
    profiles = ProfileManager(ProfileManager.get_created_base_folder(str(HERE / "anki")))
    profiles.setupMeta()
    profiles.meta.update(defaultLang="en_US", firstRun=False)
    profiles.create("learner")
    profiles.load("learner")
    profiles.set_update_check(False)
    profiles.profile.update(autoSync=False, syncMedia=False, autoSyncMediaMinutes=0)
    profiles.set_video_driver(VideoDriver.Software)
    profiles.set_theme(Theme.DARK if "--night" in sys.argv else Theme.LIGHT)
    profiles.save()
    profiles.db.close()


def until(condition):
    deadline = time.monotonic() + 15
    while not (value := condition()):
        shown = [one for one in QApplication.topLevelWidgets() if one.isVisible()]
        assert time.monotonic() < deadline, [
            getattr(one, "text", one.windowTitle)() for one in shown
        ]
        yield
    return value


def window(title):
    def shown():
        windows = QApplication.topLevelWidgets()
        return next((w for w in windows if w.isVisible() and title in w.windowTitle()), None)

    return (yield from until(shown))


def page(web, script):
    """Waits until the script gives something true."""
    answers = []
    yield from until(lambda: any(answers) or web.evalWithCallback(script, answers.append))
    return next(filter(None, answers))


def photograph(dialog, name):
    drawn = time.monotonic() + 0.5
    yield from until(lambda: time.monotonic() > drawn)
    (HERE / "shots").mkdir(exist_ok=True)
    dialog.grab().save(str(HERE / f"shots/{name}.png"))


def press(parent, text):
    """Later, since what is pressed may wait for an answer."""
    controls = parent.findChildren((QAbstractButton, QAction))
    control = next(one for one in controls if one.text().replace("&", "").startswith(text))
    QTimer.singleShot(0, control.trigger if isinstance(control, QAction) else control.click)
    yield


def learner(mw):
    def square():
        return mw.col.get_note(*mw.col.find_notes("ID:square"))

    yield from until(lambda: mw.col and mw.state == "deckBrowser")
    for addon in ("proofdeck", "earlier"):
        mw.addonManager.install(str(HERE / f"{addon}.ankiaddon"), force_enable=True)
    mw.addonManager.loadAddons()
    assert "proofdeck" not in sys.modules and not mw.addonManager.isEnabled("proofdeck")
    aqt.gui_hooks.profile_did_open()

    import_file(mw, str(HERE / "v0.apkg"))
    report = yield from window("Released was added")
    yield from page(report.web, "document.body.innerText.includes('6 notes added')")
    yield from photograph(report, "added")
    yield from press(report, "Close")
    assert mw.col.note_count() == 6
    mw.col.sched.set_due_date(mw.col.find_cards(""), "9")
    note = square()
    note["Back"] += "<br>My mnemonic"
    note.add_tag("leech")
    mw.col.update_note(note)

    mw.pm.set_custom_sync_url(os.environ["SYNC_ADDRESS"])
    mw.pm.set_sync_key(os.environ["SYNC_KEY"])
    phone, account = Collection(str(HERE / "phone.anki2")), mw.pm.sync_auth()
    for one in (mw.col, phone):
        one.close_for_full_sync()
        one.full_upload_or_download(auth=account, server_usn=None, upload=one is mw.col)
        one.reopen(after_full_sync=True)
    import_file(mw, str(HERE / "v1.apkg"))
    question = yield from window("proofdeck")
    assert "Sync every device" in question.text()
    yield from photograph(question, "sync-first")
    yield from press(question, "Sync")
    report = yield from window("Released was updated")
    yield from page(report.web, "document.querySelector('.after mark mjx-container') !== null")
    yield from page(report.web, "document.querySelector('.after').innerText.includes('mnemonic')")
    yield from photograph(report, "report")
    assert "2ab" in square()["Back"] and square().has_tag("leech")
    assert list(HERE.glob("anki/learner/backups/*.colpkg"))
    assert [one.text() for one in report.findChildren(QPushButton) if one.isDefault()] == ["Close"]
    yield from press(report, "Study")
    yield from until(lambda: list(mw.col.find_cards("is:due")) == square().card_ids())
    yield from until(lambda: not mw.progress.busy())
    assert mw.form.actionUndo.text() == "Undo \u2068Update Released\u2069"
    mw.col.undo()
    assert "2ab" not in square()["Back"] and not mw.col.find_cards("is:due")
    mw.col.redo()

    # A phone that has not had the correction marks the note, and so puts the mistake back.
    mw.col.sync_collection(account, sync_media=False)
    yield from until(lambda: time.time() > square().mod + 1)
    phone.tags.bulk_add([square().id], "marked")
    phone.sync_collection(account, sync_media=False)
    mw.on_sync_button_clicked()
    question = yield from window("proofdeck")
    assert "no longer in place" in question.text() and "2ab" not in square()["Back"]
    yield from photograph(question, "undone")
    yield from press(question, "Update")
    yield from press((yield from window("Released was updated")), "Close")
    assert "2ab" in square()["Back"] and square().has_tag("marked")
    mw.pm.clear_sync_auth()

    import_file(mw, str(HERE / "v0.apkg"))
    question = yield from window("proofdeck")
    assert "older release" in question.text()
    yield from photograph(question, "older")
    yield from press(question, "Cancel")

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Releases)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield from press(mw, "Subscriptions")
    sources = yield from window("Subscriptions")
    for name in ("private", "v2"):
        yield from press(sources, "Subscribe")
        prompt = yield from window("Subscribe")
        prompt.findChild(QLineEdit).setText(f"http://127.0.0.1:{server.server_port}/{name}.apkg")
        yield from press(prompt, "OK")
        question = yield from window("proofdeck")
        assert sources.findChild(QListWidget).count() == (name == "v2")
        if name == "private":
            yield from photograph(question, "not-subscribed")
            yield from press(question, "OK")
            yield from until(lambda: not QApplication.activeModalWidget())
    assert "2ab" in square()["Back"] and mw.col.note_count() == 6
    yield from photograph(question, "download")
    yield from press(question, "Update")
    yield from press((yield from window("Released was updated")), "Close")
    assert mw.col.note_count() == 7

    watched = shutil.copy(HERE / "v2.apkg", HERE / "watched.apkg")
    QFileDialog.getOpenFileName = lambda *_: (str(watched), "")
    yield from press(sources, "Watch")
    yield from photograph(sources, "sources")
    yield from press(sources, "Close")
    mw.col.decks.select(square().cards()[0].did)
    mw.moveToState("review")
    yield from page(mw.web, "document.body.innerText.includes('Expand')")
    saved = time.monotonic()
    shutil.copy(HERE / "v3.apkg", HERE / "draft").replace(watched)
    yield from page(mw.web, "document.body.innerText.includes('Multiply out')")
    print(f"shown after {time.monotonic() - saved:.2f} s")
    yield from photograph(mw, "watched")
    reviews = mw.col.db.scalar("SELECT count() FROM revlog")
    mw.reviewer._showAnswer()
    mw.reviewer._answerCard(3)
    yield from until(lambda: mw.col.db.scalar("SELECT count() FROM revlog") > reviews)

    aqt.gui_hooks.profile_will_close()
    aqt.gui_hooks.profile_did_open()
    import_file(mw, str(HERE / "foreign.apkg"))
    yield from photograph((yield from window("Import")), "foreign")
    assert requests == ["/private.apkg", "/v2.apkg"]


def advance():
    try:
        next(script)
    except StopIteration:
        print("done", flush=True)
        os._exit(0)
    except BaseException:
        fail(*sys.exc_info())
    QTimer.singleShot(30, advance)


def fail(*error):
    traceback.print_exception(*error, file=sys.stdout)
    sys.stdout.flush()
    os._exit(1)


os.environ["ANKI_SINGLE_INSTANCE_KEY"] = f"proofdeck{os.getpid()}"
new_profile()
# Anki would otherwise ask AnkiWeb about add-ons.
AnkiQt.maybe_check_for_addon_updates = lambda *_: None
app = aqt._run(["anki", "-b", str(HERE / "anki"), "-p", "learner", "-l", "en"], exec=False)
sys.excepthook = fail
script = learner(aqt.mw)
QTimer.singleShot(0, advance)
app.exec()
