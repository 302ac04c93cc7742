"""Builds the deck again whenever a file is saved, and hands each result to the server."""

import functools
import json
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
from proofdeck.watching import Watcher, inputs_of
from proofdeck.workers import can_fork
from proofdeck.world import World

_REPORT_SECONDS = 0.3


def keep_current(
    preview: Preview, path: Path, world: World, report: Callable[[Deck], None]
) -> NoReturn:
    next_report = 0.0
    saved_id = ""

    def progress(work: str, done: int, total: int) -> None:
        world.progress(work, done, total)
        nonlocal next_report
        if time.monotonic() >= next_report and done < total:
            preview.publish(f"{work}: {done:,} of {total:,}")
            next_report = time.monotonic() + _REPORT_SECONDS

    def show_unchecked(notes: list[Note], note_media: dict[str, tuple[Media, ...]]) -> None:
        if deck.notes:  # an edit need not wait for its verdicts
            preview.publish(maker.make(_unchecked(deck, notes, note_media), "checking"))

    def rebuilt() -> Deck:
        nonlocal saved_id
        project = open_project(path)
        if project.has_config:
            saved_id = project.config.id
        elif saved_id:
            raise InputError(_lost_config(saved_id))
        now = world._replace(root=project.root, cache=cache, progress=progress)
        return compile_deck(project, now, before_checking=show_unchecked)

    maker = SiteMaker(world.root, live=True)
    deck = Deck(world.root.name, [], {}, {}, {}, [], [], [], {}, 0, 0, 0)
    watcher = Watcher(world.root)
    cache = _RecentCache(world.cache)
    while True:
        next_report = time.monotonic() + _REPORT_SECONDS
        try:
            deck, is_stale = rebuilt(), False
        except Exception as error:  # the next save may well avoid it, so the preview stays up
            deck = deck._replace(diagnostics=_explained(error), claims=[], answers=[])
            deck = deck._replace(unchecked=frozenset())
            is_stale = bool(deck.notes)
        cache.forget_unused()
        preview.publish(maker.make(deck, "stale" if is_stale else "current"))
        with suppress(OSError):  # the terminal or the current folder has gone
            report(deck)
        _preload(
            checker=bool(deck.claims),
            figures=bool(deck.figures),
            drills=any(n.variants for n in deck.notes),
        )
        watcher.wait_for_change(inputs_of(deck))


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
def _preload(*, checker: bool, figures: bool, drills: bool) -> None:
    """Loads, while the reader reads, what the next edit would otherwise have to wait for."""
    import_module("proofdeck.notes.compiling")
    import_module("proofdeck.render.prose")
    if checker and can_fork():  # workers that are not forked load their own
        from proofdeck.checking.jobs import preload

        preload()
    if drills and can_fork():
        import_module("proofdeck.drills.variants")
    if figures and can_fork():
        import_module("proofdeck.figures.plots")
        import_module("proofdeck.figures.scripts")


def _unchecked(last: Deck, notes: list[Note], note_media: dict[str, tuple[Media, ...]]) -> Deck:
    """The last deck with its notes as they are now. An edited note has no verdicts yet."""
    fields = {note.id: note.fields for note in last.notes}
    unchanged = {note.id: note.span for note in notes if fields.get(note.id) == note.fields}
    return last._replace(
        notes=notes,
        media={item.name: item for items in note_media.values() for item in items},
        note_media=note_media,
        claims=[claim for claim in last.claims if claim.card in unchanged],
        answers=[a._replace(span=unchanged[a.card]) for a in last.answers if a.card in unchanged],
    )


def _lost_config(deck_id: str) -> Diagnostic:
    message = f"{CONFIG_FILE} is gone, and with it the deck's id, name, macros and `check` setting"
    line = f"id = {json.dumps(deck_id, ensure_ascii=False)}"
    hint = f"restore it: without `{line}`, learners get a second copy of every card"
    return Diagnostic("config", Span(CONFIG_FILE), message, hint)


def _explained(error: Exception) -> list[Diagnostic]:
    if isinstance(error, InputError):
        return list(error.diagnostics)
    if isinstance(error, UsageError | OSError):
        return [Diagnostic("unreadable", Span("."), str(error))]
    message = "proofdeck itself failed; please report this with the text below"
    return [Diagnostic("internal", Span("."), message, traceback.format_exc())]
