"""Dates a build's notes by the best evidence that there is, and says what stays in doubt."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from proofdeck import git
from proofdeck.cache import cache_key
from proofdeck.diagnostics import Diagnostic, InputError, Span, counted
from proofdeck.merge.package import Package, Refusal, read_package
from proofdeck.model import Deck, Note
from proofdeck.project import Project
from proofdeck.project.identity import ROLL
from proofdeck.updates.commits import repository_fault
from proofdeck.updates.figures import figure_inputs
from proofdeck.updates.record import (
    RECORD,
    Record,
    read_record,
    record_of,
    source_digests,
    write_record,
)
from proofdeck.updates.roll import Roll, identity_warnings, read_roll, roll_of, write_roll
from proofdeck.updates.times import Stamps, by_record, by_release
from proofdeck.world import World

if TYPE_CHECKING:
    from proofdeck.updates.history import Changes

_RISK = "so a learner who imports the package may miss edits, or lose their own tags"
_USE_SINCE = "give the last release to --since"


class Order(NamedTuple):
    """What a build was asked for."""

    target: Path
    frozen: bool
    since: Package | None  # the last release
    trial: str | None  # its label


class Dating(NamedTuple):
    stamps: Stamps
    basis: str  # in words, with what it cannot know
    warnings: list[Diagnostic]
    record: Record  # as it was
    roll: Roll | None  # if there is a new one


def history_faults(project: Project, order: Order) -> list[Diagnostic]:
    fault = None if order.since or order.trial else repository_fault(project.root)
    return [_history_fault(*fault, order.frozen)] if fault else []


def stamp_notes(
    deck: Deck, project: Project, world: World, order: Order, keeps_record: bool, now: int
) -> Dating:
    """Raises InputError."""
    if order.trial:
        stamps = Stamps([now] * len(deck.notes), (), now, {}, 0)
        return Dating(stamps, "a deck of its own, which no release touches", [], {}, None)
    record, warnings = _best_record(project, world, order, keeps_record)
    sources = source_digests(deck, project.root)

    def history(notes: list[Note]) -> "Changes | None":
        from proofdeck.updates.history import last_changes

        return last_changes(notes, deck, project, now, world.progress)

    def edited(notes: list[Note], known: Record) -> list[Note]:
        from proofdeck.updates.earlier import edited_notes

        last = order.since or _replaced_package(project, order)
        figures = figure_inputs(deck, project.root)
        return edited_notes(notes, known, history, figures, last.figures if last else {})

    if since := order.since:
        stamps = by_release(deck, sources, record_of(since), record, edited, now)
    else:
        stamps = by_record(deck, sources, record, edited, history, now)

    roll, root = None, project.root
    is_roll_stale = keeps_record and (stamps.has_new_outline or not (root / ROLL).is_file())
    if (since or is_roll_stale) and not project.other_files:
        roll = roll_of(project.config.id, deck.name, deck.notes)
        last = roll_of(since.id, since.name, since.notes) if since else read_roll(root)
        warnings += identity_warnings(last, roll, deck.notes, deck.unpinned) if last else []
    warnings += _faults(stamps, project, order, keeps_record)
    return Dating(stamps, _basis(stamps, order, bool(record)), warnings, record, roll)


def put_on_record(dating: Dating, project: Project, world: World) -> None:
    is_first = not (project.root / RECORD).is_file()
    if dating.roll:
        write_roll(project.root, dating.roll)
    if dating.stamps.news or is_first:
        write_record(project.root, dating.record | dating.stamps.news)
    if is_first:
        world.cache.put({_had_record(project): True})


def _had_record(project: Project) -> bytes:
    """Only the cache can tell a lost record from a first build."""
    return cache_key("had a record", str(project.root), project.config.id)


def _best_record(
    project: Project, world: World, order: Order, keeps_record: bool
) -> tuple[Record, list[Diagnostic]]:
    try:
        if record := read_record(project.root):
            return record, []
        fault = "is gone" if keeps_record and world.cache.get([_had_record(project)]) else ""
    except ValueError:
        fault = "is damaged"
    if not git.top_folder(project.root) and (last := _replaced_package(project, order)):
        return record_of(last), []  # it can stand in for both
    if not fault or order.since:
        return {}, []
    message = f"this record of earlier builds {fault} and was started anew, {_RISK} once"
    return {}, [Diagnostic("record", Span(RECORD), message, _USE_SINCE, "warning")]


def _replaced_package(project: Project, order: Order) -> Package | None:
    with suppress(OSError, Refusal):
        if (last := read_package(order.target.read_bytes())).id == project.config.id:
            return last
    return None


def _faults(stamps: Stamps, project: Project, order: Order, keeps_record: bool) -> list[Diagnostic]:
    if stamps.fault == "partial":
        hint = "clone it without --filter, and its submodules in full"
        fault = _history_fault("this clone lacks old files", hint, order.frozen)
        if order.frozen:
            raise InputError(fault)
        return [fault]
    if stamps.fault == "future":
        return [_history_fault("a commit is dated in the future", _USE_SINCE, is_error=False)]
    if order.since and order.since.is_whole is False and not project.other_files:
        cause = "the package given to --since is only a part of the deck"
        return [_history_fault(cause, "give it the whole of the last release", is_error=False)]
    if stamps.from_clock and not (keeps_record or order.since):
        message = f"this build has uncommitted notes and can keep no record of them, {_RISK}"
        hint = "commit them, or build without --frozen in a folder that can be written"
        return [Diagnostic("record", Span("."), message, hint, "warning")]
    return []


def _history_fault(cause: str, hint: str, is_error: bool) -> Diagnostic:
    message = f"{cause}, {_RISK}"
    return Diagnostic("history", Span("."), message, hint, "error" if is_error else "warning")


def _basis(stamps: Stamps, order: Order, had_record: bool) -> str:
    if order.since:
        return f"{counted(stamps.from_clock, 'note')} new or changed since the last release"
    if had_record:
        return "dated by this folder's builds; a release from elsewhere needs --since"
    if stamps.from_git:
        return "dated by git, which cannot know what was released; --since tells it"
    return "dated now, with no record of earlier builds; if there was a release, use --since"
