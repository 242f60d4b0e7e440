"""One container on a NodeManager, with real processes."""

from tests.conformance.script import scenario
from tests.conformance.steps.node_manager import (
    commit,
    finish_application,
    let_it_start,
    reinitialize,
    relaunch,
    rollback,
    start,
    status,
    stop,
    until,
)

_FOREVER = "sleep 600"
_FAILS_ONCE = "test -e tried || { touch tried; exit 3; }"


def _container(name, *steps):
    ending = [until("DONE"), status(), finish_application()]
    return scenario(f"process-{name}", steps, ending, daemon="nodemanager")


def _running(times=1):
    return [until("RUNNING", times), let_it_start(), status()]


SCENARIOS = [
    _container("succeeds", start("true")),
    _container("reads-a-localized-file", start("test -s present", file="present")),
    _container("fails", start("exit 3")),
    _container("dies-of-a-signal", start("exit 137", retries=2)),
    _container("fails-to-localize", start("true", file="missing")),
    _container("is-killed", start(_FOREVER), _running(), stop()),
    _container("is-retried-and-succeeds", start(_FAILS_ONCE, retries=2)),
    _container("runs-out-of-retries", start("exit 3", retries=1)),
    _container("is-not-retried-for-another-code", start("exit 3", retries=1, retry_on=[4])),
    _container(
        "is-upgraded-and-committed",
        start(_FOREVER),
        _running(),
        rollback(),
        reinitialize(_FOREVER, file="present"),
        _running(2),
        commit(),
        rollback(),
        stop(),
    ),
    _container(
        "is-upgraded-and-rolled-back",
        start(_FOREVER),
        _running(),
        reinitialize(_FOREVER),
        _running(2),
        rollback(),
        _running(3),
        stop(),
    ),
    _container(
        "rolls-back-a-failed-upgrade",
        start(_FOREVER),
        _running(),
        reinitialize("exit 3"),
        _running(3),
        stop(),
    ),
    _container(
        "fails-after-a-committed-upgrade",
        start(_FOREVER),
        _running(),
        reinitialize("exit 3", auto_commit=True),
    ),
    _container(
        "survives-an-upgrade-that-fails-to-localize",
        start(_FOREVER),
        _running(),
        reinitialize("true", file="missing"),
        _running(2),
        stop(),
    ),
    _container("is-restarted", start(_FOREVER), _running(), relaunch(), _running(2), stop()),
]
