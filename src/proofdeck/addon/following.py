"""Follows the sources that the learner has named. They are kept in the profile, and not synced."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from aqt import mw
from aqt.operations import QueryOp
from aqt.qt import QApplication, QTimer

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
        self._timer = QTimer(mw, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def start(self) -> None:
        stored = mw.pm.profile.get(_SETTING, {})
        self.sources = [Source(**source) for source in stored.get("sources", ())]
        self.checks_at_start = stored.get("checks_at_start", False)
        if self.sources:
            self._timer.start()
        if self.checks_at_start:
            self.check_addresses(is_asked=False)

    def stop(self) -> None:
        self._timer.stop()
        self.sources, self._downloads = [], []

    def save(self) -> None:
        sources = [asdict(source) for source in self.sources]
        mw.pm.profile[_SETTING] = {"sources": sources, "checks_at_start": self.checks_at_start}
        mw.pm.save()

    def add(self, place: str, *, is_file: bool) -> None:
        source = Source(place, is_file)
        self.sources = [*(one for one in self.sources if one.place != place), source]
        self.save()
        self._timer.start()
        if not is_file:
            self._fetch(source, is_asked=True)

    def check_addresses(self, *, is_asked: bool) -> None:
        addresses = [source for source in self.sources if not source.is_file]
        if is_asked and not addresses:
            notify("No deck is subscribed to. See Tools → proofdeck → Subscriptions.")
        for source in addresses:
            self._fetch(source, is_asked)

    def _fetch(self, source: Source, is_asked: bool) -> None:
        def arrived(answer: tuple[bytes | None, str]) -> None:
            origin = Origin.DOWNLOAD if is_asked else Origin.ROUTINE_DOWNLOAD
            if answer[0] is not None and source in self.sources:
                self._downloads.append((source, answer[0], answer[1], origin))

        def failed(error: Exception) -> None:
            # To be offline as Anki opens is no reason for a dialog.
            (warn if is_asked else notify)(f"{source.place} could not be fetched: {error}")

        # Whoever asks may have undone the last update, and want it again.
        seen = "" if is_asked else source.seen
        fetching = QueryOp(parent=mw, op=lambda _: download(source.place, seen), success=arrived)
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
        for source in self.sources:
            if source.is_file and (version := file_version(source.place)) not in ("", source.seen):
                self._saw(source, version)
                self._updater.update(Path(source.place).read_bytes, Origin.WATCHED_FILE)
                return

    def _saw(self, source: Source, version: str) -> None:
        source.seen = version
        self.save()
