import pytest

from yarnsm import Jobs
from yarnsm.hosting import VirtualClock


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture(params=[None, "jobs.db"], ids=["memory", "file"])
def path(request):
    return request.param


@pytest.fixture
def jobs(path, clock):
    with Jobs(path, clock=clock) as jobs:
        yield jobs
