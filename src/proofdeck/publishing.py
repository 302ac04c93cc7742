"""The writing half of a build: ids, the record, then the package. Each file is replaced whole."""

import errno
import os
import re
import stat
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from proofdeck.apkg.writing import write_package
from proofdeck.config import CONFIG_FILE, config_text
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import remove_drafts, replacing
from proofdeck.model import Deck, Note
from proofdeck.notes.identity import missing_id
from proofdeck.notes.loading import source_digest
from proofdeck.project import Project, read_source
from proofdeck.updates import record as records
from proofdeck.updates.commits import repository_fault
from proofdeck.updates.times import stamp_notes
from proofdeck.world import World

# What Windows forbids, and what shells and release tools take for a pattern or a label.
_NOT_IN_FILE_NAMES = re.compile(r'\s*[<>:"/\\|?*#\[\]]+\s*')
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_UPDATES = "so a learner who imports the package may miss edits, or lose their own tags"


def default_package(project: Project) -> Path:
    """A part of a deck gets a name of its own, so that it never replaces the whole."""
    name = project.config.name
    part = project.scope.removeprefix(f"{project.config.cards_folder}/").removesuffix(".md")
    if project.other_files:
        name += f"-{part}"
    name = _NOT_IN_FILE_NAMES.sub("-", name).encode()[:200].decode(errors="ignore").strip(" .-")
    name = f"deck-{name}" if _WINDOWS_DEVICE.match(name) else name or "deck"
    return project.root / "dist" / f"{name}.apkg"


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


def publish(
    deck: Deck, project: Project, world: World, target: Path, frozen: bool, now: int
) -> list[Diagnostic]:
    """Returns warnings. Raises InputError or OSError, and then the old package stays."""
    root, warnings = project.root, []
    with ExitStack() as stack:
        # A record that missed a build would hold back a later revert.
        keeps_record = not frozen or (root / records.RECORD).is_file()
        if keeps_record:
            try:
                stack.enter_context(records.locked(root))
            except OSError as error:
                if not _is_read_only(error):
                    raise
                keeps_record = False
        try:
            record = records.read_record(root)
        except ValueError:
            message = f"this record is damaged and was started anew, {_UPDATES} once"
            warnings.append(Diagnostic("record", Span(records.RECORD), message, "", "warning"))
            record = {}
        stamps = stamp_notes(deck, project, record, now, world.progress)
        if stamps.history_is_partial:
            fault = _history_fault(
                "this clone lacks old files", "clone it without --filter", frozen
            )
            if frozen:
                raise InputError(fault)
            warnings.append(fault)
        elif stamps.from_clock and not keeps_record:
            message = f"this build has uncommitted notes and can keep no record of them, {_UPDATES}"
            hint = "commit them, or build without --frozen in a folder that can be written"
            warnings.append(Diagnostic("record", Span("."), message, hint, "warning"))

        pinned = _pinned_sources(deck, root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if keeps_record:
            written = [target, *(root / path for path in (records.RECORD, *pinned))]
            remove_drafts(file for file in written if file.is_relative_to(root))
        with replacing(target) as package:
            write_package(package, deck, project.config.id, stamps.times, world)
            package.flush()
            # The package appears last: whatever a learner can get is already on record.
            if not project.has_config:
                _write_config(project)
            _write_sources(pinned, deck, root)
            if keeps_record and stamps.news:
                records.write_record(root, record | stamps.news)
    return warnings


def _is_read_only(error: OSError) -> bool:
    return error.errno in (0, errno.EACCES, errno.EPERM, errno.EROFS)


def _history_fault(cause: str, hint: str, frozen: bool) -> Diagnostic:
    message = f"{cause}, {_UPDATES}"
    return Diagnostic("history", Span("."), message, hint, "error" if frozen else "warning")


def _write_config(project: Project) -> None:
    file = project.root / CONFIG_FILE
    if file.exists() or file.is_symlink():
        raise InputError(_saved_meanwhile(CONFIG_FILE))
    with replacing(file) as draft:
        draft.write(config_text(project.config.id, project.config.name).encode())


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
        with replacing(root / path) as draft:
            draft.write(data)
            # As late as can be, since an editor may save at any moment.
            if source_digest(read_source(root, path)) != deck.sources[path]:
                raise InputError(_saved_meanwhile(path))


def _saved_meanwhile(path: str) -> Diagnostic:
    message = "this file was saved during the build, and is left as it is"
    return Diagnostic("changed", Span(path), message, "build again")
