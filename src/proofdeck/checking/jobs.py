"""Runs the algebra on whatever the cache does not hold."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from proofdeck.algebra.core.results import Line, Result
from proofdeck.cache import cache_key
from proofdeck.world import World

# Work is budgeted in steps. The clock is only for what the steps fail to count.
_SECONDS = 60
_LARGEST_BATCH = 40  # cards, which saves most of the cost of sending them one by one
_BATCHES = 64  # at least, so that the workers end together


class Job(NamedTuple):
    """A card without its places, so that moving it is free. With no words, its lines alone."""

    lines: tuple[Line, ...]  # `let` and `given`
    texs: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    exceptions: tuple[tuple[str, str], ...] = ()  # the keyword and formula of `wrong` and `ignore`
    standard: str = ""
    is_strict: bool = False
    is_skipped: bool = False
    is_derivation: bool = False


class Finding(NamedTuple):
    """The ruling on one formula."""

    formula: int
    part: int
    tex: str
    result: Result
    cause: tuple[int, int]  # the formula that holds it, and the offset there
    exception: int = -1  # the line that names it
    is_implied: bool = False
    is_open: bool = False


class Outcome(NamedTuple):
    findings: tuple[Finding, ...] = ()
    used: tuple[int, ...] = ()  # the exceptions that name a formula
    bug: str = ""


def run_jobs(jobs: Iterable[Job], world: World) -> dict[Job, Any]:
    """For a card, an Outcome; for lines alone, a list of Faults."""
    keys = {job: cache_key("checking", repr(tuple(job))) for job in jobs}
    cached = world.cache.get(keys.values())
    results = {job: cached[key] for job, key in keys.items() if key in cached}
    if missing := [job for job in keys if job not in results]:
        new, stopped = _computed(missing, world)
        world.cache.put({keys[job]: result for job, result in new.items()})
        results |= new | stopped
    return results


def _computed(jobs: list[Job], world: World) -> tuple[dict[Job, Any], dict[Job, Any]]:
    from proofdeck.checking.work import unsettled, work_on
    from proofdeck.workers import Stopped, run_in_workers

    done: dict[Job, Any] = {}
    stopped: dict[Job, Any] = {}
    size = min(_LARGEST_BATCH, len(jobs) // _BATCHES + 1)
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    while batches:
        again = []
        for index, results in run_in_workers(work_on, batches, seconds=_SECONDS):
            batch = batches[index]
            if not isinstance(results, Stopped):
                done |= zip(batch, results, strict=True)
            elif batch[1:]:  # to find the one card that is to blame
                again += [[job] for job in batch]
            else:
                cause = f"took more than {_SECONDS} seconds" if results.timed_out else "was stopped"
                stopped[batch[0]] = unsettled(batch[0], cause)
            world.progress("Checking cards", len(done) + len(stopped), len(jobs))
        batches = again
    return done, stopped


def preload() -> None:
    """Loads the algebra and sympy, for forked workers to inherit."""
    import proofdeck.checking.work  # noqa: F401
    from proofdeck.algebra.prove.prover import warm_up

    warm_up()
