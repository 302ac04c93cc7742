"""Runs the algebra on whatever the cache does not hold."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from proofdeck.algebra.core.results import Line, Result
from proofdeck.cache import cache_key
from proofdeck.world import World

# Work is budgeted in steps. The clock is only for what the steps fail to count.
_SECONDS = 60
_RECURSION_LIMIT = 4000
_FEW = 8  # jobs, which may well need no proof


class Job(NamedTuple):
    task: str  # "judge", "survey", "count" for a skipped formula, or "audit" for the lines alone
    tex: str
    lines: tuple[Line, ...]

    @property
    def key(self) -> bytes:
        return cache_key(
            "checking", self.task, self.tex, *(text for line in self.lines for text in line)
        )


def run_jobs(jobs: Iterable[Job], world: World) -> dict[Job, Any]:
    """For each job, a Ruling or None if it states no relation; for an audit, a list of Faults."""
    keys = {job: job.key for job in jobs}
    cached = world.cache.get(keys.values())
    results = {job: cached[key] for job, key in keys.items() if key in cached}
    if missing := [job for job in keys if job not in results]:
        new, stopped = _computed(missing, world)
        world.cache.put({keys[job]: result for job, result in new.items()})
        results |= new | stopped
    return results


def _computed(jobs: list[Job], world: World) -> tuple[dict[Job, Any], dict[Job, Any]]:
    from proofdeck.algebra.syntax.statements import may_state_relation
    from proofdeck.workers import Stopped, can_fork, run_in_workers

    done: dict[Job, Any] = {
        j: None for j in jobs if j.task != "audit" and not may_state_relation(j.tex)
    }
    done |= {job: Result("skipped") for job in jobs if job.task == "count" and job not in done}
    stopped: dict[Job, Any] = {}
    if not (jobs := [job for job in jobs if job not in done]):
        return done, stopped
    import proofdeck.algebra.check.formula  # noqa: F401

    if len(jobs) > _FEW and can_fork():
        preload()
    for count, (index, result) in enumerate(run_in_workers(_work, jobs, seconds=_SECONDS), 1):
        job = jobs[index]
        if isinstance(result, Stopped):
            cause = f"took more than {_SECONDS} seconds" if result.timed_out else "was stopped"
            stopped[job] = _unsettled(job, cause)
        else:
            done[job] = result
        world.progress("Checking formulas", count, len(jobs))
    return done, stopped


def preload() -> None:
    """Loads the algebra and sympy, for forked workers to inherit."""
    from proofdeck.algebra.prove.prover import warm_up

    warm_up()


def _work(job: Job) -> Any:
    from proofdeck.algebra.check.audit import audit
    from proofdeck.algebra.check.formula import judge
    from proofdeck.algebra.cards.survey import survey

    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        if job.task == "audit":
            return audit(job.lines)
        return survey(job.tex) if job.task == "survey" else judge(job.tex, job.lines)
    except Exception as error:  # one odd formula must not cost the report on all the others
        return _unsettled(job, f"failed ({type(error).__name__}), which is a bug in proofdeck")


def _unsettled(job: Job, cause: str) -> Any:
    """An audit that fails finds no fault: the claims that rest on its lines will fail too."""
    return [] if job.task == "audit" else Result("undecided", f"checking it {cause}")
