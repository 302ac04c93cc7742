"""Puts each drill's variants in place of its template, from the cache or from the workers."""

from collections.abc import Iterator
from functools import partial

from proofdeck import limits
from proofdeck.cache import cache_key
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.notes.compiled import Compiled, PendingDrill
from proofdeck.notes.media import with_media
from proofdeck.world import World


def with_variants(compiled: Compiled, seed: str, world: World) -> Compiled:
    keys = {one.span: cache_key(one.key, seed) for one in compiled.drills if one.job}
    results: dict[bytes, Compiled] = world.cache.get(keys.values())
    missing = [one for one in compiled.drills if one.job and keys[one.span] not in results]
    fresh, problems = {}, []
    for pending, result in _work_out(missing, seed, world) if missing else ():
        if isinstance(result, Diagnostic):
            problems.append(result)
        else:
            fresh[keys[pending.span]] = result
    world.cache.put(fresh)
    results |= fresh

    notes = {note.span: note for note in compiled.notes}
    media = dict(compiled.media)
    added = Compiled.empty()
    for span, _, _, file_lines in compiled.drills:
        # A drill that failed keeps its stand-in, without plots that have no numbers yet.
        notes[span] = with_media(notes[span], [""] * len(media.pop(span, ())), {})
        if keys.get(span) in results:
            drill = results[keys[span]].moved(span.line)
            formulas = [(span, one._replace(file_lines=file_lines)) for _, one in drill.formulas]
            added.extend(drill._replace(formulas=formulas))
    notes |= {note.span: note for note in added.notes}
    ranks = {path: rank for rank, path in enumerate(dict.fromkeys(span.path for span in notes))}
    return compiled._replace(
        notes=list(notes.values()),
        media=[*media.items(), *added.media],
        formulas=sorted(
            compiled.formulas + added.formulas, key=lambda one: (ranks.get(one[0].path, -1), one[0])
        ),
        drills=[],
        diagnostics=compiled.diagnostics + added.diagnostics + problems,
        unchecked_equations=compiled.unchecked_equations + added.unchecked_equations,
        unchecked=compiled.unchecked + added.unchecked,
    )


def _work_out(
    drills: list[PendingDrill], seed: str, world: World
) -> Iterator[tuple[PendingDrill, Compiled | Diagnostic]]:
    import proofdeck.notes.variants  # noqa: F401  (once, for all the workers)
    from proofdeck.notes.drills import compile_variants
    from proofdeck.workers import Stopped, run_in_workers

    task, jobs = partial(compile_variants, seed=seed), [pending.job for pending in drills]
    results = run_in_workers(task, jobs, seconds=limits.DRILL_SECONDS)
    for done, (index, result) in enumerate(results, start=1):
        world.progress("Working out drills", done, len(jobs))
        pending = drills[index]
        yield pending, _stopped(pending.span) if isinstance(result, Stopped) else result


def _stopped(span: Span) -> Diagnostic:
    message = f"this drill was not worked out within {limits.DRILL_SECONDS} seconds"
    hint = r"ask for fewer `variants`, or give `\val` the closed form of what is slow"
    return Diagnostic("drill", span, message, hint)
