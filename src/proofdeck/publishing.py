"""The writing half of a build: ids, the record, then the package. Each file is replaced whole."""

import errno
import os
import re
import stat
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from proofdeck.apkg.writing import Manifest, write_package
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import remove_drafts, replacing
from proofdeck.model import Deck, Note
from proofdeck.notes.identity import missing_id
from proofdeck.notes.loading import source_digest
from proofdeck.notes.look import with_look
from proofdeck.project import Project, read_source, settings_to_save
from proofdeck.updates import record as records
from proofdeck.updates import trials
from proofdeck.updates.dating import Dating, Order, put_on_record, stamp_notes
from proofdeck.updates.figures import figure_inputs
from proofdeck.updates.verified import keep_verified
from proofdeck.world import World

# What Windows forbids, and what shells and release tools take for a pattern or a label.
_NOT_IN_FILE_NAMES = re.compile(r'\s*[<>:"/\\|?*#\[\]]+\s*')
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_COLLECTION_NAME = re.compile(r"(?is)(?:collection|backup-.*)\.apkg|.*\.colpkg")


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


def publish(deck: Deck, project: Project, world: World, order: Order, now: int) -> Dating:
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
        dating = stamp_notes(deck, project, world, order, keeps_record, now)

        pinned = _pinned_sources(deck, root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if keeps_record:
            written = [target, *(root / path for path in (records.RECORD, *pinned))]
            remove_drafts(file for file in written if file.is_relative_to(root))
        with replacing(target) as package:
            packed = trials.trial_deck(deck, order.trial) if order.trial else deck
            manifest = _manifest(packed, project, order, dating.stamps.release)
            packed = with_look(packed, manifest.id)
            times, sources = dating.stamps.times, dating.stamps.sources
            write_package(package, packed, manifest, times, sources, world.cache)
            package.flush()
            # The package appears last: whatever a learner can get is already on record.
            _write_config(project)
            write_sources(pinned, deck.sources, root)
            if keeps_record:
                put_on_record(dating, project, world)
                dating = dating._replace(warnings=dating.warnings + keep_verified(deck, root))
    return dating


def _manifest(deck: Deck, project: Project, order: Order, release: int) -> Manifest:
    figures = figure_inputs(deck, project.root)
    withheld = [note.guid for note in deck.withheld]
    deck_id = trials.labelled(project.config.id, order.trial)
    is_whole, options, look = not project.other_files, dict(deck.options), records.look_digest(deck)
    return Manifest(deck_id, deck.name, release, is_whole, withheld, figures, options, look)


def _is_read_only(error: OSError) -> bool:
    return error.errno in (0, errno.EACCES, errno.EPERM, errno.EROFS)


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


def write_sources(files: dict[str, bytes], digests: dict[str, bytes], root: Path) -> None:
    """`digests` are those of the card files as they were read. Any other file is new."""
    for path, data in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        with replacing(root / path, keep_links=path in digests) as draft:
            draft.write(data)
            # As late as can be, since an editor may save at any moment.
            if path in digests and source_digest(read_source(root, path)) != digests[path]:
                raise InputError(_saved_meanwhile(path))


def _saved_meanwhile(path: str) -> Diagnostic:
    message = "this file was saved during the build, and is left as it is"
    return Diagnostic("changed", Span(path), message, "build again")
