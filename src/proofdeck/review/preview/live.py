"""Builds the deck again whenever a file is saved, and hands each result to the server."""

import functools
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from proofdeck.cache import Cache
from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span, UsageError
from proofdeck.model import Deck, Media, Note
from proofdeck.pipeline import compile_deck
from proofdeck.project import open_project
from proofdeck.review.preview.server import Preview
from proofdeck.review.preview.site import SiteMaker
from proofdeck.review.preview.watching import Watcher
from proofdeck.workers import can_fork
from proofdeck.world import World

_REPORT_SECONDS = 0.3


def keep_current(
    preview: Preview, path: Path, world: World, report: Callable[[Deck], None]
) -> NoReturn:
    next_report = 0.0

    def progress(work: str, done: int, total: int) -> None:
        world.progress(work, done, total)
        nonlocal next_report
        if time.monotonic() >= next_report and done < total:
            preview.publish(f"{work}: {done:,} of {total:,}")
            next_report = time.monotonic() + _REPORT_SECONDS

    def show_unchecked(notes: list[Note], note_media: dict[str, tuple[Media, ...]]) -> None:
        if deck.notes:  # an edit need not wait for its verdicts
            preview.publish(maker.make(_draft(deck, notes, note_media)))

    maker = SiteMaker(world.root, live=True)
    deck = Deck(world.root.name, [], {}, {}, {}, [], [], [], {}, 0, 0, 0)
    watcher = Watcher(world.root)
    cache = _RecentCache(world.cache)
    while True:
        next_report = time.monotonic() + _REPORT_SECONDS
        deck = _rebuilt(deck, path, world._replace(cache=cache, progress=progress), show_unchecked)
        cache.forget_unused()
        preview.publish(maker.make(deck))
        with suppress(OSError):  # the terminal or the current folder has gone
            report(deck)
        inputs = {CONFIG_FILE, *deck.sources}
        inputs.update(path for media in deck.media.values() for path in media.inputs)
        _preload(checker=bool(deck.claims), figures=bool(deck.figures))
        watcher.wait_for_change(inputs)


class _RecentCache(Cache):
    """Keeps what the last build used in memory, in front of the cache on disk."""

    def __init__(self, disk: Cache) -> None:
        self._disk = disk
        self._earlier: dict[bytes, Any] = {}
        self._used: dict[bytes, Any] = {}

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        wanted = list(keys)
        found = {key: self._earlier[key] for key in wanted if key in self._earlier}
        if len(found) < len(wanted):
            found |= self._disk.get(key for key in wanted if key not in self._earlier)
        self._used |= found
        return found

    def put(self, values: Mapping[bytes, object]) -> None:
        self._used |= values
        self._disk.put(values)

    def forget_unused(self) -> None:
        self._earlier, self._used = self._used, {}


@functools.cache
def _preload(*, checker: bool, figures: bool) -> None:
    """Loads, while the reader reads, what the next edit would otherwise have to wait for."""
    import_module("proofdeck.notes.compiling")
    import_module("proofdeck.render.prose")
    if checker and can_fork():  # workers that are not forked load their own
        from proofdeck.checking.jobs import preload

        preload()
    if figures and can_fork():
        import_module("proofdeck.figures.plots")
        import_module("proofdeck.figures.scripts")


def _draft(last: Deck, notes: list[Note], note_media: dict[str, tuple[Media, ...]]) -> Deck:
    """The last deck with its notes as they are now. An edited note has no verdicts yet."""
    fields = {note.id: note.fields for note in last.notes}
    unchanged = {note.id for note in notes if fields.get(note.id) == note.fields}
    return last._replace(
        notes=notes,
        media={item.name: item for items in note_media.values() for item in items},
        note_media=note_media,
        claims=[claim for claim in last.claims if claim.card in unchanged],
    )


def _rebuilt(
    last: Deck,
    path: Path,
    world: World,
    before_checking: Callable[[list[Note], dict[str, tuple[Media, ...]]], None],
) -> Deck:
    """The deck as it is now or, if nothing can be made of it, the last one with the reason."""
    try:
        project = open_project(path)
        return compile_deck(
            project, world._replace(root=project.root), before_checking=before_checking
        )
    except InputError as error:
        problems = list(error.diagnostics)
    except (UsageError, OSError) as error:
        problems = [Diagnostic("unreadable", Span("."), str(error))]
    except Exception:  # the next save may well avoid the fault, so the preview stays up
        message = "proofdeck itself failed; please report this with the text below"
        problems = [Diagnostic("internal", Span("."), message, traceback.format_exc())]
    return last._replace(diagnostics=problems)
