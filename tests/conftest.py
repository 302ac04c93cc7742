import pytest
from support import Learner


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def learner(tmp_path_factory):
    learner = Learner(tmp_path_factory.mktemp("learner"))
    yield learner
    learner.close()
