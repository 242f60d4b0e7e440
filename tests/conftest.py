import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from tests.database_server import running

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"

# Each full collection walks all the recordings and all the tests.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--kill-seed", type=int, default=0, help="chooses the points of SIGKILL")


@pytest.fixture
def kill_seed(request):
    return request.config.getoption("--kill-seed")


@pytest.fixture(scope="session")
def shared():
    """The reference material that lies beside the checkout."""
    if not (SHARED / "hadoop").is_dir():
        pytest.skip("needs the reference material in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def postgresql_server():
    with running() as server:
        yield server


@pytest.fixture
def postgresql(postgresql_server):
    """The URL of a new database."""
    with postgresql_server.database() as url:
        yield url


@pytest.fixture
def frozen_heap():
    """For a test that calls the collector, which then walks only what the test has made."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _thaw():
    """Commands freeze the heap, where an old Hypothesis then can't see its own objects."""
    yield
    gc.unfreeze()


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no core is left alone with one at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("slow"))


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, where `-rs` has one for each test."""
    skipped = terminalreporter.stats.get("skipped", ())
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4} skipped: {reason}", yellow=True)


def pytest_sessionfinish(session):
    """CI installs everything, so there a skipped test is a hole."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("YARNSM_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
