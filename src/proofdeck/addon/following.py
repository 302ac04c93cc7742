"""Follows the sources that the learner has named. They are kept in the profile, and not synced."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from aqt import mw
from aqt.operations import QueryOp
from aqt.qt import QApplication, QTimer

from ..merge.package import read_package
from .kept import kept_packages
from .sources import Source, download, file_version
from .updating import Origin, Updater, notify, warn

_SETTING = "proofdeck"
_POLL_MILLISECONDS = 200  # QFileSystemWatcher loses a file once it is replaced by renaming


class Follower:
    def __init__(self, updater: Updater) -> None:
        self.sources: list[Source] = []
        self.checks_at_start = False
        self._updater = updater
        self._downloads: list[tuple[Source, bytes, str, Origin]] = []  # waiting their turn
        self._kept: list[Path] = []  # likewise
        self._timer = QTimer(mw, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def start(self) -> None:
        stored = mw.pm.profile.get(_SETTING, {})
        self.sources = [Source(**source) for source in stored.get("sources", ())]
        self.checks_at_start = stored.get("checks_at_start", False)
        self._timer.start()
        self.check_kept_packages()
        if self.checks_at_start:
            self.check_addresses(is_asked=False)

    def stop(self) -> None:
        self._timer.stop()
        self.sources, self._downloads, self._kept = [], [], []

    def save(self) -> None:
        sources = [asdict(source) for source in self.sources]
        mw.pm.profile[_SETTING] = {"sources": sources, "checks_at_start": self.checks_at_start}
        mw.pm.save()

    def add(self, source: Source, on_added: Callable[[], None]) -> None:
        """An address is listed only once it has given a deck."""

        def enlist() -> None:
            self.sources = [*(one for one in self.sources if one.place != source.place), source]
            self.save()
            on_added()

        if source.is_file:
            enlist()
        else:
            self._fetch(source, True, enlist)

    def check_kept_packages(self) -> None:
        self._kept = kept_packages() if self._timer.isActive() else []

    def check_addresses(self, *, is_asked: bool) -> None:
        addresses = [source for source in self.sources if not source.is_file]
        if is_asked and not addresses:
            notify("No deck is subscribed to. See Tools → proofdeck → Subscriptions.")
        for source in addresses:
            self._fetch(source, is_asked)

    def _fetch(
        self, source: Source, is_asked: bool, enlist: Callable[[], None] | None = None
    ) -> None:
        def fetch(_: object) -> tuple[bytes | None, str]:
            data, version = download(source.place, seen)
            if data is not None and enlist:
                read_package(data)
            return data, version

        def arrived(answer: tuple[bytes | None, str]) -> None:
            origin = Origin.DOWNLOAD if is_asked else Origin.ROUTINE_DOWNLOAD
            if enlist and self._timer.isActive():
                enlist()
            if answer[0] is not None and source in self.sources:
                self._downloads.append((source, answer[0], answer[1], origin))

        def failed(error: Exception) -> None:
            outcome = "You are not subscribed" if enlist else "The deck could not be fetched"
            # To be offline as Anki opens is no reason for a dialog.
            (warn if is_asked else notify)(f"{outcome}: {error}.\n\n{source.place}")

        # Whoever asks may have undone the last update, and want it again.
        seen = source.seen if kept_packages() and not is_asked else ""
        fetching = QueryOp(parent=mw, op=fetch, success=arrived)
        fetching.failure(failed).without_collection().run_in_background()

    def _poll(self) -> None:
        # A sync, another operation or an open question may each be changing the collection.
        if not mw.col or self._updater.is_busy or mw.progress.busy():
            return
        if QApplication.activeModalWidget():
            return
        if self._downloads:
            source, data, version, origin = self._downloads.pop(0)
            self._updater.update(lambda: data, origin, partial(self._saw, source, version))
            return
        if self._kept:
            self._updater.update(self._kept.pop().read_bytes, Origin.KEPT)
            return
        for source in self.sources:
            if source.is_file and (version := file_version(source.place)) not in ("", source.seen):
                self._saw(source, version)
                self._updater.update(Path(source.place).read_bytes, Origin.WATCHED_FILE)
                return

    def _saw(self, source: Source, version: str) -> None:
        source.seen = version
        self.save()
