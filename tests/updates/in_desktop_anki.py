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
from aqt.import_export.importing import import_file
from aqt.main import AnkiQt
from aqt.profiles import ProfileManager, VideoDriver
from aqt.qt import QAbstractButton, QAction, QApplication, QFileDialog, QLineEdit, QTimer
from aqt.theme import Theme

HERE = Path.cwd()
requests = []


class Releases(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        requests.append(self.path)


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
    deadline = time.monotonic() + 60
    while not (value := condition()):
        titles = [one.windowTitle() for one in QApplication.topLevelWidgets() if one.isVisible()]
        assert time.monotonic() < deadline, titles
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
    mw.addonManager.install(str(HERE / "proofdeck.ankiaddon"))
    mw.addonManager.loadAddons()
    aqt.gui_hooks.profile_did_open()

    import_file(mw, str(HERE / "v0.apkg"))
    yield from press((yield from window("Released was updated")), "Close")
    assert mw.col.note_count() == 6
    mw.col.sched.set_due_date(mw.col.find_cards(""), "9")
    mw.col.tags.bulk_add([square().id], "leech")

    mw.pm.profile["syncKey"] = "never used"
    import_file(mw, str(HERE / "v1.apkg"))
    question = yield from window("proofdeck")
    assert "Sync every device" in question.text()
    yield from photograph(question, "sync-first")
    mw._sync_collection_and_media = lambda then: then()  # there is no server
    yield from press(question, "Sync")
    yield from until(lambda: (box := QApplication.activeModalWidget()) and box is not question)
    del mw.pm.profile["syncKey"]
    yield from press((yield from window("proofdeck")), "Update")
    report = yield from window("Released was updated")
    yield from page(report.web, "document.querySelector('.after mjx-container') !== null")
    yield from photograph(report, "report")
    assert "2ab" in square()["Back"] and square().has_tag("leech")
    assert mw.form.actionUndo.text() == "Undo \u2068Update Released\u2069"
    assert list(HERE.glob("anki/learner/backups/*.colpkg"))
    yield from press(report, "Study")
    yield from until(lambda: list(mw.col.find_cards("is:due")) == square().card_ids())

    import_file(mw, str(HERE / "v0.apkg"))
    question = yield from window("proofdeck")
    assert "older release" in question.text()
    yield from photograph(question, "older")
    yield from press(question, "Cancel")

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Releases)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield from press(mw, "Subscriptions")
    sources = yield from window("Subscriptions")
    yield from press(sources, "Subscribe")
    prompt = yield from window("Subscribe")
    prompt.findChild(QLineEdit).setText(f"http://127.0.0.1:{server.server_port}/v2.apkg")
    yield from press(prompt, "OK")
    question = yield from window("proofdeck")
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
    assert requests == ["/v2.apkg"]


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
