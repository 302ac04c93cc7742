from functools import partial
from itertools import count

import pytest
from support import Learner

from proofdeck import workers

_CACHES = count()
_in_processes = workers.run_in_workers


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    pyfuncitem.obj = lambda **fixtures: workers.on_a_long_stack(partial(test, **fixtures))
    try:
        return (yield)
    finally:
        pyfuncitem.obj = test


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "caches" / str(next(_CACHES))
    folder.mkdir(parents=True)
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(folder))


@pytest.fixture(autouse=True, scope="session")
def work_in_this_process():
    """A new worker loads the algebra's tables again, which takes longer than most tests."""

    def run(task, items, **options):
        if options.get("fresh"):
            return _in_processes(task, items, **options)
        return enumerate(workers.on_a_long_stack(task, item) for item in items)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "run_in_workers", run)
        yield


@pytest.fixture
def real_workers(monkeypatch):
    monkeypatch.setattr(workers, "run_in_workers", _in_processes)


@pytest.fixture
def learner(tmp_path_factory):
    learner = Learner(tmp_path_factory.mktemp("learner"))
    yield learner
    learner.close()
