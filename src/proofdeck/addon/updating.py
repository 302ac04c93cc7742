"""Takes one package from reading to report: plans it, asks what must be asked, and applies it."""

import html
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from anki.errors import BackendError
from aqt import mw
from aqt.operations import CollectionOp, QueryOp
from aqt.qt import QCheckBox, QMessageBox, Qt, QTimer
from aqt.utils import showWarning, tooltip

from ..merge import summary
from ..merge.applying import Applied, apply_plan, back_up
from ..merge.package import read_package
from ..merge.plan import Plan
from ..merge.planning import plan_merge
from .kept import keep
from .report import ReportDialog

_UNDONE = (
    "Part of the last update is no longer in place. That happens when a device changes a card"
    " before it has synced the update."
)
# Anki promises neither of these, so the add-on does without them if they go.
_SYNC, _REDRAW = "_sync_collection_and_media", "_redraw_current_card"


class Origin(Enum):
    IMPORT = auto()
    DOWNLOAD = auto()
    ROUTINE_DOWNLOAD = auto()  # at the start, where no news needs no word
    WATCHED_FILE = auto()
    KEPT = auto()  # the last one again, after a sync


class _Job(NamedTuple):
    read: Callable[[], bytes]
    origin: Origin
    on_taken: Callable[[], None]
    restores_deleted: bool = False
    agreed: list[str] | None = None  # the doubts in spite of which "Sync, Then Update" was chosen


class _Planned(NamedTuple):
    plan: Plan
    data: bytes
    at: int  # the collection's time
    is_synced: bool  # by the sync that was asked for


def notify(text: str) -> None:
    tooltip(html.escape(text), period=4000, parent=mw)


def warn(text: str) -> None:
    showWarning(text, parent=mw, title="proofdeck", textFormat="plain")


class Updater:
    def __init__(self) -> None:
        self.is_busy = False
        self._last: tuple[Plan, Applied] | None = None
        self._is_watching = False  # a watched file has been merged since the profile was opened
        self._declined: set[str] = set()  # the ids of decks that are not to be mended until then

    def forget(self) -> None:
        self._last, self._is_watching, self._declined = None, False, set()

    def show_last_report(self) -> None:
        if self._last:
            ReportDialog(*self._last).show()
        else:
            notify("No deck has been updated since Anki was opened.")

    def update(
        self, read: Callable[[], bytes], origin: Origin, on_taken: Callable[[], None] = lambda: None
    ) -> None:
        self._plan(_Job(read, origin, on_taken))

    def _plan(self, job: _Job) -> None:
        def planned(collection: Collection) -> _Planned:
            data, is_synced = job.read(), job.agreed is not None and _is_synced(collection)
            plan = plan_merge(collection, read_package(data), job.restores_deleted)
            return _Planned(plan, data, collection.mod, is_synced)

        self.is_busy = True
        planning = QueryOp(parent=mw, op=planned, success=lambda made: self._decide(job, made))
        if job.origin is Origin.IMPORT:
            planning = planning.with_progress()
        planning.failure(lambda error: self._fail(job, error)).run_in_background()

    def _decide(self, job: _Job, planned: _Planned) -> None:
        plan, is_kept = planned.plan, job.origin is Origin.KEPT
        if is_kept and (not plan.is_undone_in_part or plan.package.id in self._declined):
            self.is_busy = False
            return
        is_first_time = job.agreed is None
        offers_deleted = bool(plan.deleted) and job.origin is Origin.IMPORT and is_first_time
        is_routine = job.origin is Origin.WATCHED_FILE and self._is_watching
        reminds = bool(mw.pm.sync_auth()) and not (planned.is_synced or is_routine or is_kept)
        is_chosen = job.origin in (Origin.IMPORT, Origin.WATCHED_FILE) or planned.is_synced
        needs_consent = summary.changes(plan) and (reminds or not is_chosen)
        if needs_consent or offers_deleted or (plan.doubts and plan.doubts != job.agreed):
            news = [_UNDONE] * is_kept + ["The sync did not finish."] * (reminds > is_first_time)
            answer, restores = _ask(plan, news, reminds, offers_deleted)
            job = job._replace(restores_deleted=job.restores_deleted or restores)
            if answer == QMessageBox.ButtonRole.ActionRole:
                getattr(mw, _SYNC)(lambda: self._plan(job._replace(agreed=plan.doubts)))
                return
            if answer != QMessageBox.ButtonRole.AcceptRole:
                self._declined |= {plan.package.id} if is_kept else set()
                self.is_busy = False
                return
            planned = planned._replace(at=0) if restores else planned  # which makes a new plan
        self._apply(job, planned, is_routine)

    def _apply(self, job: _Job, planned: _Planned, is_routine: bool) -> None:
        plan = planned.plan

        def apply(collection: Collection) -> Applied:
            nonlocal plan
            if collection.mod != planned.at:
                plan = plan_merge(collection, plan.package, job.restores_deleted)
            applied = Applied(OpChanges())
            if not plan.changes_nothing:
                # A backup at each save would be slow, so those follow Anki's own interval.
                back_up(collection, force=not is_routine)
                applied = apply_plan(collection, plan)
            if plan.ledger.release == plan.package.release:
                keep(plan.package.id, planned.data)
            return applied

        # Otherwise the reviewer goes on to another card than the one that is being worked on.
        shown = mw.reviewer.card if mw.state == "review" else None
        stays = shown and all(card.id != shown.id for card in plan.retired)
        initiator = mw.reviewer if stays and hasattr(mw.reviewer, _REDRAW) else None

        def succeeded(applied: Applied) -> None:
            self._is_watching |= job.origin is Origin.WATCHED_FILE
            if applied.entry:
                QTimer.singleShot(0, lambda: _redraw(bool(initiator)))  # after Anki's own response
            self._finish(job, plan, applied)

        applying = CollectionOp(parent=mw, op=apply).success(succeeded)
        applying.failure(lambda error: self._fail(job, error))
        applying.run_in_background(initiator=initiator)

    def _finish(self, job: _Job, plan: Plan, applied: Applied) -> None:
        self.is_busy = False
        job.on_taken()
        changes = summary.changes(plan)
        has_news = changes or (plan.foreign and job.origin is not Origin.ROUTINE_DOWNLOAD)
        if has_news:
            self._last = plan, applied
        if has_news and job.origin is not Origin.WATCHED_FILE:
            self.show_last_report()
        elif changes or job.origin in (Origin.IMPORT, Origin.DOWNLOAD):
            notify(f"{plan.package.name}: {', '.join(changes) or 'up to date'}")

    def _fail(self, job: _Job, error: Exception) -> None:
        self.is_busy = False
        mw.update_undo_actions()
        # A watched file may be read while it is still being copied.
        say = notify if job.origin in (Origin.WATCHED_FILE, Origin.KEPT) else warn
        say(f"The deck was not updated, and nothing has changed: {error}.")


def _is_synced(collection: Collection) -> bool:
    try:
        status = collection.sync_status(mw.pm.sync_auth())
    except BackendError:
        return False
    return status.required == status.NO_CHANGES


def _ask(plan: Plan, news: list[str], reminds: bool, offers_deleted: bool) -> tuple[object, bool]:
    """The role of the button that was pressed, and whether to bring back the deleted notes."""
    icon = QMessageBox.Icon.Warning if plan.doubts else QMessageBox.Icon.Question
    box = QMessageBox(icon, "proofdeck", "", parent=mw)
    box.setTextFormat(Qt.TextFormat.PlainText)
    changes = "\n".join(f"•  {line}" for line in summary.changes(plan)) or "No card changes."
    verb = "Add" if plan.is_first else "Update"
    question = f"{verb} “{plan.package.name}”{' all the same' if plan.doubts else ''}?"
    reminder = [summary.SYNC_REMINDER] * reminds
    box.setText("\n\n".join([*news, *plan.doubts, question, changes, *reminder]))
    restoring = QCheckBox(f"Bring back {summary.counted(len(plan.deleted), 'note')} that I deleted")
    if offers_deleted:
        box.setCheckBox(restoring)
    default = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    if reminds and hasattr(mw, _SYNC):
        default = box.addButton(f"Sync, Then {verb}", QMessageBox.ButtonRole.ActionRole)
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(cancel if plan.doubts else default)
    box.exec()
    return box.buttonRole(box.clickedButton()), restoring.isChecked()


def _redraw(keeps_card: bool) -> None:
    """Anki waits for the focus to do so, and an author's focus is in their editor."""
    screens = {"review": mw.reviewer, "overview": mw.overview, "deckBrowser": mw.deckBrowser}
    if keeps_card and mw.state == "review":
        getattr(mw.reviewer, _REDRAW)()
    elif mw.state in screens:
        screens[mw.state].refresh_if_needed()
    mw.fade_in_webview()
