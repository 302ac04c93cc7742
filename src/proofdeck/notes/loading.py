"""Compiles a project's files, taking from the cache what has not changed."""

import hashlib
import zlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from proofdeck.cache import Answers, Unpickled, cache_key, pickled, recalling
from proofdeck.config import Config
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.notes.compiled import Compiled
from proofdeck.project import read_source
from proofdeck.world import World

if TYPE_CHECKING:
    from proofdeck.source.outline import Outline

_LARGE_FILE = 100_000  # bytes; a larger one is cached in parts, so that an edit redoes only one
_SECTIONS_PER_PART = 128  # on average
_BATCH_BYTES = 60_000  # of source: enough to be worth a worker's time
_WEIGHT_OF_TYPED = 20  # such a card's answer is worked out with sympy


class _Job(NamedTuple):
    key: bytes
    path: str
    size: int
    source: "bytes | Outline"
    line_offset: int = 0
    earlier: Answers | None = None  # what the libraries said of its last version

    @property
    def answers_key(self) -> bytes:
        """It outlasts an edit. A part is known by its first card."""
        sections = [] if isinstance(self.source, bytes) else self.source.sections[:1]
        return cache_key("answers", self.path, *(section.text for _, section in sections))

    @property
    def has_typed_cards(self) -> bool:
        if isinstance(self.source, bytes):
            return b"kind: typed" in self.source
        return any("kind: typed" in section.text for _, section in self.source.sections)


class _Done(NamedTuple):
    """Pickled once, for both the way back from a worker and the cache."""

    compiled: bytes
    answers: bytes


class Loaded(NamedTuple):
    compiled: Compiled
    digests: dict[str, bytes]  # of the files as they were read


def source_digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def load_files(files: list[str], config: Config, world: World, survey: bool) -> Loaded:
    whole, digests, jobs = Compiled.empty(), {}, []
    settings = repr((config, survey))
    for path in files:
        try:
            data = read_source(world.root, path)
        except InputError as error:
            whole.diagnostics.extend(error.diagnostics)
            continue
        digests[path] = source_digest(data)
        if len(data) < _LARGE_FILE:
            jobs.append(
                _Job(cache_key("file", settings, path, digests[path]), path, len(data), data)
            )
        else:
            jobs += _parts(data, path, config, settings)

    results: dict[bytes, Compiled] = world.cache.get(job.key for job in jobs)
    if missing := [job for job in jobs if job.key not in results]:
        results |= _compile_anew(missing, config, world, survey, whole.diagnostics)
    for job in jobs:
        if result := results.get(job.key):
            whole.extend(result.moved(job.line_offset) if job.line_offset else result)
    return Loaded(whole, digests)


def _compile_anew(
    jobs: list[_Job], config: Config, world: World, survey: bool, problems: list[Diagnostic]
) -> dict[bytes, Compiled]:
    if earlier := world.cache.get(job.answers_key for job in jobs):
        jobs = [job._replace(earlier=earlier.get(job.answers_key)) for job in jobs]
    results, entries = {}, Unpickled()
    for batch, done in _compile(jobs, config, survey):
        if done is None:
            message = "the process that read this file was killed; the machine may lack memory"
            problems.append(Diagnostic("killed", Span(batch[0].path), message))
        for job, (compiled, answers) in zip(batch, done or (), strict=False):
            entries.add(job.key, compiled)
            results[job.key] = entries[job.key]
            if answers:
                entries.add(job.answers_key, answers)
        world.progress("Reading cards", len(results), len(jobs))
    world.cache.put(entries)
    return results


def _parts(data: bytes, path: str, config: Config, settings: str) -> Iterator[_Job]:
    """Cuts where a card's own text says so, and counts lines from each cut, so that the parts
    after an edit stay the same."""
    from proofdeck.notes.compiling import outline_of

    outline = outline_of(data, path, config)
    yield _part(outline._replace(sections=[]), path, settings, 0)
    start = 0
    for end, (_, section) in enumerate(outline.sections, start=1):
        if (
            end == len(outline.sections)
            or not zlib.crc32(section.text.encode()) % _SECTIONS_PER_PART
        ):
            part = outline._replace(sections=outline.sections[start:end], problems=[])
            yield _part(part, path, settings, part.sections[0][1].line)
            start = end


def _part(outline: "Outline", path: str, settings: str, line: int) -> _Job:
    contexts = {id(setting): setting for setting, _ in outline.sections}
    # Check lines have places of their own, which only a part that stays put can keep.
    offset = 0 if any(setting.checks for setting in contexts.values()) else line
    text = "\n".join(section.text for _, section in outline.sections)
    key = cache_key(
        "part", settings, repr((*contexts.values(), outline.problems, line - offset)), text
    )
    return _Job(key, path, len(text), outline, offset)


def _compile(
    jobs: list[_Job], config: Config, survey: bool
) -> Iterator[tuple[list[_Job], list[_Done] | None]]:
    batches: list[list[_Job]] = []
    size = _BATCH_BYTES
    for job in jobs:
        if size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(job)
        size += job.size * (_WEIGHT_OF_TYPED if job.has_typed_cards else 1)
    task = partial(_compile_batch, config=config, survey=survey)
    if len(batches) < 3:
        yield from ((batch, task(batch)) for batch in batches)
        return
    import proofdeck.notes.compiling  # noqa: F401  (once, for all the workers)
    from proofdeck.workers import Stopped, run_in_workers

    for index, result in run_in_workers(task, batches):
        yield batches[index], None if isinstance(result, Stopped) else result


def _compile_batch(jobs: list[_Job], config: Config, survey: bool) -> list[_Done]:
    from proofdeck.notes.compiling import compile_outline, outline_of

    results = []
    for job in jobs:
        source = job.source
        outline = outline_of(source, job.path, config) if isinstance(source, bytes) else source
        with recalling(job.earlier or {}) as answers:
            compiled = compile_outline(outline, survey)
        compiled = compiled.moved(-job.line_offset) if job.line_offset else compiled
        results.append(_Done(pickled(compiled), pickled(answers) if answers else b""))
    return results
