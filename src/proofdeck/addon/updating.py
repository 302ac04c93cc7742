"""Takes one package from reading to report: plans it, asks what must be asked, and applies it."""

import html
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.operations import CollectionOp, QueryOp
from aqt.qt import QCheckBox, QMessageBox, Qt, QTimer
from aqt.utils import showWarning, tooltip

from ..merge import summary
from ..merge.applying import apply_plan, back_up
from ..merge.package import read_package
from ..merge.plan import Plan
from ..merge.planning import plan_merge
from .report import ReportDialog


class Origin(Enum):
    IMPORT = auto()
    DOWNLOAD = auto()
    ROUTINE_DOWNLOAD = auto()  # at the start, where no news needs no word
    WATCHED_FILE = auto()


class _Job(NamedTuple):
    read: Callable[[], bytes]
    origin: Origin
    on_taken: Callable[[], None]
    restores_deleted: bool = False
    has_synced: bool = False  # the sync may have failed or changed the plan, so it is asked again


def notify(text: str) -> None:
    tooltip(html.escape(text), period=4000, parent=mw)


def warn(text: str) -> None:
    showWarning(text, parent=mw, title="proofdeck", textFormat="plain")


class Updater:
    def __init__(self) -> None:
        self.is_busy = False
        self._last: Plan | None = None
        self._is_watching = False  # a watched file has been merged since the profile was opened

    def forget(self) -> None:
        self._last, self._is_watching = None, False

    def show_last_report(self) -> None:
        if self._last:
            ReportDialog(self._last).show()
        else:
            notify("No deck has been updated since Anki was opened.")

    def update(
        self, read: Callable[[], bytes], origin: Origin, on_taken: Callable[[], None] = lambda: None
    ) -> None:
        self._plan(_Job(read, origin, on_taken))

    def _plan(self, job: _Job) -> None:
        def planned(collection: Collection) -> tuple[Plan, int]:
            plan = plan_merge(collection, read_package(job.read()), job.restores_deleted)
            return plan, collection.mod

        self.is_busy = True
        planning = QueryOp(parent=mw, op=planned, success=lambda made: self._decide(job, *made))
        if job.origin is Origin.IMPORT:
            planning = planning.with_progress()
        planning.failure(lambda error: self._fail(job, error)).run_in_background()

    def _decide(self, job: _Job, plan: Plan, planned_at: int) -> None:
        offers_deleted = (
            bool(plan.deleted) and job.origin is Origin.IMPORT and not job.restores_deleted
        )
        if plan.changes_nothing and not offers_deleted:
            self._finish(job, plan)
            return
        is_routine = job.origin is Origin.WATCHED_FILE and self._is_watching
        reminds = bool(mw.pm.sync_auth()) and not (job.has_synced or is_routine)
        is_download = job.origin in (Origin.DOWNLOAD, Origin.ROUTINE_DOWNLOAD)
        if plan.doubts or reminds or offers_deleted or is_download or job.has_synced:
            answer, restores = _ask(plan, reminds, offers_deleted)
            job = job._replace(restores_deleted=job.restores_deleted or restores)
            if answer == QMessageBox.ButtonRole.ActionRole:
                mw._sync_collection_and_media(lambda: self._plan(job._replace(has_synced=True)))
                return
            if answer != QMessageBox.ButtonRole.AcceptRole:
                self.is_busy = False
                return
            planned_at = 0 if restores else planned_at  # which makes for a new plan
        self._apply(job, plan, planned_at, is_routine)

    def _apply(self, job: _Job, plan: Plan, planned_at: int, is_routine: bool) -> None:
        def applied(collection: Collection) -> OpChanges:
            nonlocal plan
            if collection.mod != planned_at:
                plan = plan_merge(collection, plan.package, job.restores_deleted)
            if plan.changes_nothing:
                return OpChanges()
            # A backup at each save would be slow, so those follow Anki's own interval.
            back_up(collection, force=not is_routine)
            return apply_plan(collection, plan)

        # Otherwise the reviewer goes on to another card than the one that is being worked on.
        shown = mw.reviewer.card if mw.state == "review" else None
        stays = shown and all(card.id != shown.id for card in plan.retired)
        initiator = mw.reviewer if stays else None

        def succeeded(_: OpChanges) -> None:
            self._is_watching |= job.origin is Origin.WATCHED_FILE
            QTimer.singleShot(0, lambda: _redraw(bool(stays)))  # after Anki's own response
            self._finish(job, plan)

        applying = CollectionOp(parent=mw, op=applied).success(succeeded)
        applying.failure(lambda error: self._fail(job, error))
        applying.run_in_background(initiator=initiator)

    def _finish(self, job: _Job, plan: Plan) -> None:
        self.is_busy = False
        job.on_taken()
        changes = summary.changes(plan)
        if changes or plan.foreign:
            self._last = plan
        if (changes or plan.foreign) and job.origin is not Origin.WATCHED_FILE:
            self.show_last_report()
        elif changes or job.origin in (Origin.IMPORT, Origin.DOWNLOAD):
            notify(f"{plan.package.name}: {', '.join(changes) or 'up to date'}")

    def _fail(self, job: _Job, error: Exception) -> None:
        self.is_busy = False
        mw.update_undo_actions()
        # A watched file may be read while it is still being copied.
        say = notify if job.origin is Origin.WATCHED_FILE else warn
        say(f"The deck was not updated, and nothing has changed: {error}.")


def _ask(plan: Plan, reminds: bool, offers_deleted: bool) -> tuple[object, bool]:
    """The role of the button that was pressed, and whether to bring back the deleted notes."""
    icon = QMessageBox.Icon.Warning if plan.doubts else QMessageBox.Icon.Question
    box = QMessageBox(icon, "proofdeck", "", parent=mw)
    box.setTextFormat(Qt.TextFormat.PlainText)
    changes = "\n".join(f"•  {line}" for line in summary.changes(plan)) or "No card changes."
    question = f"Update “{plan.package.name}”{' all the same' if plan.doubts else ''}?"
    box.setText("\n\n".join([*plan.doubts, question, changes, *[summary.SYNC_REMINDER] * reminds]))
    restoring = QCheckBox(f"Bring back {summary.counted(len(plan.deleted), 'note')} that I deleted")
    if offers_deleted:
        box.setCheckBox(restoring)
    default = box.addButton("Update", QMessageBox.ButtonRole.AcceptRole)
    if reminds:
        default = box.addButton("Sync, Then Update", QMessageBox.ButtonRole.ActionRole)
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(cancel if plan.doubts else default)
    box.exec()
    return box.buttonRole(box.clickedButton()), restoring.isChecked()


def _redraw(keeps_card: bool) -> None:
    """Anki waits for the focus to do so, and an author's focus is in their editor."""
    screens = {"review": mw.reviewer, "overview": mw.overview, "deckBrowser": mw.deckBrowser}
    if keeps_card and mw.state == "review":
        mw.reviewer._redraw_current_card()
    elif mw.state in screens:
        screens[mw.state].refresh_if_needed()
    mw.fade_in_webview()
