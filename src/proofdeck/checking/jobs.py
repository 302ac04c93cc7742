"""Runs the algebra on whatever the cache does not hold."""

from collections.abc import Iterable
from typing import Any

from proofdeck.cache import cache_key
from proofdeck.checking.job import Job, Stop
from proofdeck.world import World

# Work is budgeted in steps. The clock gives no verdict: it only ends a build that would hang.
_SECONDS = 300
_LARGEST_BATCH = 40  # cards, which saves most of the cost of sending them one by one
_BATCHES = 64  # at least, so that the workers end together


def run_jobs(jobs: Iterable[Job], world: World) -> dict[Job, Any]:
    """For a card, an Outcome; for lines alone, a list of Faults. Or a Stop."""
    keys = {job: cache_key("checking", repr(tuple(job))) for job in jobs}
    cached = world.cache.get(keys.values())
    results = {job: cached[key] for job, key in keys.items() if key in cached}
    if missing := [job for job in keys if job not in results]:
        new, stopped = _computed(missing, world)
        world.cache.put({keys[job]: result for job, result in new.items()})
        results |= new | stopped
    return results


def _computed(jobs: list[Job], world: World) -> tuple[dict[Job, Any], dict[Job, Any]]:
    from proofdeck.checking.work import work_on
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
                stopped[batch[0]] = Stop(cause)
            world.progress("Checking cards", len(done) + len(stopped), len(jobs))
        batches = again
    return done, stopped


def preload() -> None:
    """Loads the algebra and sympy, for forked workers to inherit."""
    import proofdeck.checking.work  # noqa: F401
    from proofdeck.algebra.prove.prover import warm_up

    warm_up()
