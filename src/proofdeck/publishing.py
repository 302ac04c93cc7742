"""The writing half of a build: ids, the record, then the package. Each file is replaced whole."""

import errno
import os
import re
import stat
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from proofdeck import git
from proofdeck.apkg.writing import Manifest, write_package
from proofdeck.cache import Cache, cache_key
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, counted
from proofdeck.files import remove_drafts, replacing
from proofdeck.merge.package import Package, Refusal, read_package
from proofdeck.model import Deck, Note
from proofdeck.notes.identity import missing_id
from proofdeck.notes.loading import source_digest
from proofdeck.project import Project, read_source, settings_to_save
from proofdeck.updates import record as records
from proofdeck.updates import roll as rolls
from proofdeck.updates import trials
from proofdeck.updates.commits import repository_fault
from proofdeck.updates.times import Stamps, stamp_notes
from proofdeck.world import World

# What Windows forbids, and what shells and release tools take for a pattern or a label.
_NOT_IN_FILE_NAMES = re.compile(r'\s*[<>:"/\\|?*#\[\]]+\s*')
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_COLLECTION_NAME = re.compile(r"(?is)(?:collection|backup-.*)\.apkg|.*\.colpkg")
_SINCE = "give the last release to --since"
_UPDATES = "so a learner who imports the package may miss edits, or lose their own tags"


class Order(NamedTuple):
    """What a build was asked for."""

    target: Path
    frozen: bool
    since: Package | None  # the last release
    trial: str | None  # its label


class Outcome(NamedTuple):
    warnings: list[Diagnostic]
    dating: str  # how the notes got their times, and what that leaves in doubt


def default_package(project: Project, trial: str | None = None) -> Path:
    """A part of a deck gets a name of its own, so that it never replaces the whole."""
    parts = (
        scope.removeprefix(f"{project.config.cards_folder}/").removesuffix(".md")
        for scope in (project.scopes if project.other_files else ())
    )
    name = "-".join([trials.labelled(project.config.name, trial), *parts])
    name = _NOT_IN_FILE_NAMES.sub("-", name).encode()[:200].decode(errors="ignore").strip(" .-")
    if _WINDOWS_DEVICE.match(name) or is_taken_for_a_collection(f"{name}.apkg"):
        name = f"deck-{name}"
    return project.root / "dist" / f"{name or 'deck'}.apkg"


def is_taken_for_a_collection(name: str) -> bool:
    """Anki offers to replace the learner's whole collection with a file of such a name."""
    return bool(_COLLECTION_NAME.fullmatch(name))


def with_new_id(project: Project) -> Project:
    """For a project without a deck.toml. Two decks of one name must not share their notes."""
    import secrets

    words = re.findall(r"[a-z0-9]+", project.config.name.lower())[:4]
    return project._replace(
        config=project.config._replace(id="-".join([*words, secrets.token_hex(4)]))
    )


def frozen_faults(project: Project, deck: Deck) -> list[Diagnostic]:
    """What a build would have to write into the sources."""
    faults = [missing_id(note, "--frozen writes none") for note in deck.unpinned]
    if not project.has_config:
        hint = f'create it with the line: id = "{with_new_id(project).config.id}"'
        message = f"there is no {CONFIG_FILE}, and --frozen writes none"
        faults.insert(0, Diagnostic("missing-config", Span(CONFIG_FILE), message, hint))
    return faults


def history_faults(project: Project, frozen: bool) -> list[Diagnostic]:
    fault = repository_fault(project.root)
    return [_history_fault(*fault, frozen)] if fault else []


def publish(deck: Deck, project: Project, world: World, order: Order, now: int) -> Outcome:
    """Raises InputError or OSError, and then the old package stays."""
    root, target = project.root, order.target
    with ExitStack() as stack:
        # A record that missed a build would hold back a later revert.
        keeps_record = not order.trial and (not order.frozen or (root / records.RECORD).is_file())
        if keeps_record:
            try:
                stack.enter_context(records.locked(root))
            except OSError as error:
                if not _is_read_only(error):
                    raise
                keeps_record = False
        if order.trial:
            stamps, record = Stamps([now] * len(deck.notes), now, {}, 0), records.Record()
            outcome, roll = Outcome([], "a deck of its own, which no release touches"), None
        else:
            record, warnings = _record(project, order, world.cache, keeps_record)
            released = records.record_of(order.since) if order.since else {}
            stamps = stamp_notes(deck, project, record, released, now, world.progress)
            roll, doubts = _call_the_roll(deck, project, order, stamps, keeps_record)
            warnings += doubts + _dating_faults(stamps, project, order, keeps_record)
            outcome = Outcome(warnings, _dating(stamps, order, bool(record)))

        pinned = _pinned_sources(deck, root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if keeps_record:
            written = [target, *(root / path for path in (records.RECORD, *pinned))]
            remove_drafts(file for file in written if file.is_relative_to(root))
        with replacing(target) as package:
            packed = trials.trial_deck(deck, order.trial) if order.trial else deck
            manifest = _manifest(packed, project, order, stamps.release)
            write_package(package, packed, manifest, stamps.times, world.cache)
            package.flush()
            # The package appears last: whatever a learner can get is already on record.
            _write_config(project)
            _write_sources(pinned, deck, root)
            if keeps_record and roll:
                rolls.write_roll(root, roll)
            if keeps_record and (stamps.news or not (root / records.RECORD).is_file()):
                records.write_record(root, record | stamps.news)
    return outcome


def _record(
    project: Project, order: Order, cache: Cache, keeps_record: bool
) -> tuple[records.Record, list[Diagnostic]]:
    try:
        if record := records.read_record(project.root):
            return record, []
        fault = ""
    except ValueError:
        fault = "is damaged"
    if not git.top_folder(project.root):  # the package that is replaced can stand in for both
        with suppress(OSError, Refusal):
            if (last := read_package(order.target.read_bytes())).id == project.config.id:
                return records.record_of(last), []
    if keeps_record:  # only the cache can tell a lost record from a first build
        key = cache_key("has kept a record", str(project.root), project.config.id)
        fault = fault or ("is gone" if cache.get([key]) else "")
        cache.put({key: True})
    if not fault or order.since:
        return {}, []
    message = f"this record of earlier builds {fault} and was started anew, {_UPDATES} once"
    return {}, [Diagnostic("record", Span(records.RECORD), message, _SINCE, "warning")]


def _call_the_roll(
    deck: Deck, project: Project, order: Order, stamps: Stamps, keeps_record: bool
) -> tuple[rolls.Roll | None, list[Diagnostic]]:
    """The new roll, if the cards may have changed places, and what it shows beside the last."""
    if project.other_files or not (order.since or (keeps_record and stamps.has_new_outline)):
        return None, []
    roll = rolls.roll_of(project.config.id, deck.name, deck.notes)
    since = order.since
    last = (
        rolls.roll_of(since.id, since.name, since.notes) if since else rolls.read_roll(project.root)
    )
    return roll, rolls.identity_warnings(last, roll, deck.notes, deck.unpinned) if last else []


def _dating_faults(
    stamps: Stamps, project: Project, order: Order, keeps_record: bool
) -> list[Diagnostic]:
    if stamps.fault == "partial":
        hint = "clone it without --filter, and its submodules in full"
        fault = _history_fault("this clone lacks old files", hint, order.frozen)
        if order.frozen:
            raise InputError(fault)
        return [fault]
    if stamps.fault == "future":
        return [_history_fault("a commit is dated in the future", _SINCE, frozen=False)]
    if order.since and order.since.is_whole is False and not project.other_files:
        cause = "the package given to --since is only a part of the deck"
        return [_history_fault(cause, "give it the whole of the last release", frozen=False)]
    if stamps.from_clock and not (keeps_record or order.since):
        message = f"this build has uncommitted notes and can keep no record of them, {_UPDATES}"
        hint = "commit them, or build without --frozen in a folder that can be written"
        return [Diagnostic("record", Span("."), message, hint, "warning")]
    return []


def _dating(stamps: Stamps, order: Order, had_record: bool) -> str:
    if order.since:
        return f"{counted(stamps.from_clock, 'note')} new or changed since the last release"
    if had_record:
        known = "dated by this folder's earlier builds; if learners have a package from elsewhere"
    elif stamps.from_git:
        known = "dated by git, which cannot know what was released; if there is a release"
    else:
        known = "all notes dated now, with no record of earlier builds; if there was a release"
    return f"{known}, pass it to --since"


def _manifest(deck: Deck, project: Project, order: Order, release: int) -> Manifest:
    drawn = [one for _, one in sorted(deck.media.items()) if isinstance(one.content, bytes)]
    figures = {}
    if inputs := {path for figure in drawn for path in figure.inputs}:
        from proofdeck.updates.figures import file_digest

        digests = {path: file_digest(project.root / path) for path in inputs}
        figures = {one.name: {p: digests[p] for p in one.inputs} for one in drawn if one.inputs}
    withheld = [note.guid for note in deck.withheld]
    deck_id = trials.labelled(project.config.id, order.trial)
    return Manifest(deck_id, deck.name, release, not project.other_files, withheld, figures)


def _is_read_only(error: OSError) -> bool:
    return error.errno in (0, errno.EACCES, errno.EPERM, errno.EROFS)


def _history_fault(cause: str, hint: str, frozen: bool) -> Diagnostic:
    message = f"{cause}, {_UPDATES}"
    return Diagnostic("history", Span("."), message, hint, "error" if frozen else "warning")


def _write_config(project: Project) -> None:
    file = project.root / CONFIG_FILE
    if not project.has_config and (file.exists() or file.is_symlink()):
        raise InputError(_saved_meanwhile(CONFIG_FILE))
    if settings := settings_to_save(project):
        with replacing(file) as draft:
            draft.write(settings)


def _pinned_sources(deck: Deck, root: Path) -> dict[str, bytes]:
    """The new bytes of each file that has cards without ids."""
    if not deck.unpinned:
        return {}
    from proofdeck.source.ids import with_ids

    by_file: dict[str, list[Note]] = defaultdict(list)
    for note in deck.unpinned:
        by_file[note.path].append(note)
    pinned, faults = {}, []
    for path, notes in by_file.items():
        data, file = read_source(root, path), root / path
        if source_digest(data) != deck.sources[path]:
            faults.append(_saved_meanwhile(path))
        elif not (file.stat().st_mode & stat.S_IWUSR and os.access(file.parent, os.W_OK)):
            faults += (missing_id(note, "its file is read-only") for note in notes)
        else:
            pinned[path] = with_ids(data, path, {note.line: note.id for note in notes})
    if faults:
        raise InputError(*faults)
    return pinned


def _write_sources(pinned: dict[str, bytes], deck: Deck, root: Path) -> None:
    for path, data in pinned.items():
        with replacing(root / path, keep_links=True) as draft:
            draft.write(data)
            # As late as can be, since an editor may save at any moment.
            if source_digest(read_source(root, path)) != deck.sources[path]:
                raise InputError(_saved_meanwhile(path))


def _saved_meanwhile(path: str) -> Diagnostic:
    message = "this file was saved during the build, and is left as it is"
    return Diagnostic("changed", Span(path), message, "build again")
