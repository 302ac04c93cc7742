"""Joins the add-on to Anki: File → Import, the Tools menu, syncs, and the opening of a profile."""

from contextlib import suppress
from pathlib import Path

from aqt import gui_hooks, mw
from aqt.qt import QFileDialog

from ..merge.package import is_proofdeck_package
from .following import Follower
from .report import ReportDialog
from .sources_dialog import SourcesDialog
from .updating import Origin, Updater
from .versions import version_in


def start() -> None:
    if not _is_latest():
        return
    updater = Updater()
    follower = Follower(updater)

    def choose_package() -> None:
        path, _ = QFileDialog.getOpenFileName(mw, "Update From a File", "", "Packages (*.apkg)")
        if path:
            updater.update(Path(path).read_bytes, Origin.IMPORT)

    def close_profile() -> None:
        follower.stop()
        updater.forget()
        for dialog in mw.findChildren((ReportDialog, SourcesDialog)):
            dialog.close()

    with suppress(ImportError, AttributeError):  # then the menu is the way
        _take_over_imports(updater)
    menu = mw.form.menuTools.addMenu("proofdeck")
    menu.addAction("Check for Deck Updates", lambda: follower.check_addresses(is_asked=True))
    menu.addAction("Update From a File…", choose_package)
    menu.addAction("Subscriptions and Watched Files…", lambda: SourcesDialog(follower).show())
    menu.addAction("Show the Last Update", updater.show_last_report)
    gui_hooks.profile_did_open.append(follower.start)
    gui_hooks.sync_did_finish.append(follower.check_kept_packages)
    gui_hooks.profile_will_close.append(close_profile)


def _is_latest() -> bool:
    """Each course hands out its own version. The others are turned off."""
    addons = [one for one in mw.addonManager.all_addon_meta() if one.enabled and one.compatible()]
    ours = sorted((version_in(one.dir_name), one.dir_name) for one in addons)
    own = __name__.partition(".")[0]  # which has no version if the folder was renamed
    *earlier, latest = [folder for version, folder in ours if version] or [own]
    for folder in earlier:
        mw.addonManager.toggleEnabled(folder, enable=False)
    return bool(own == latest)


def _take_over_imports(updater: Updater) -> None:
    """Anki has no hook for this. It takes the first importer that accepts a file's name."""
    from aqt.import_export import importing

    class Importer(importing.ApkgImporter):
        @staticmethod
        def do_import(window: object, path: str) -> None:
            if is_proofdeck_package(Path(path)):
                updater.update(Path(path).read_bytes, Origin.IMPORT)
            else:
                importing.ApkgImporter.do_import(window, path)

    importing.IMPORTERS.insert(0, Importer)
