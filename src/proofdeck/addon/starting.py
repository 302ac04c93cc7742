"""Joins the add-on to Anki: File → Import, the Tools menu, and the opening of a profile."""

from pathlib import Path

from aqt import gui_hooks, mw
from aqt.import_export import importing

from ..merge.package import is_proofdeck_package
from .following import Follower
from .report import ReportDialog
from .sources_dialog import SourcesDialog
from .updating import Origin, Updater


def start() -> None:
    updater = Updater()
    follower = Follower(updater)

    class Importer(importing.ApkgImporter):
        @staticmethod
        def do_import(window: object, path: str) -> None:
            if is_proofdeck_package(Path(path)):
                updater.update(Path(path).read_bytes, Origin.IMPORT)
            else:
                importing.ApkgImporter.do_import(window, path)

    def close_profile() -> None:
        follower.stop()
        updater.forget()
        for dialog in mw.findChildren((ReportDialog, SourcesDialog)):
            dialog.close()

    # Anki has no hook for imports. It takes the first importer that accepts a file's name.
    importing.IMPORTERS.insert(0, Importer)
    menu = mw.form.menuTools.addMenu("proofdeck")
    menu.addAction("Check for Deck Updates", lambda: follower.check_addresses(is_asked=True))
    menu.addAction("Subscriptions and Watched Files…", lambda: SourcesDialog(follower).show())
    menu.addAction("Show the Last Update", updater.show_last_report)
    gui_hooks.profile_did_open.append(follower.start)
    gui_hooks.profile_will_close.append(close_profile)
