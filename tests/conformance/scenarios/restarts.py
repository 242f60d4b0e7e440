"""A ResourceManager that restarts and recovers."""

from tests.conformance.scenarios.openings import (
    RECOVERY,
    accepted,
    master_exits,
    reports,
    running,
    start_master,
    with_task,
)
from tests.conformance.script import scenario
from tests.conformance.steps.client import app_report, kill
from tests.conformance.steps.cluster import elapse, expire_master, hold, restart
from tests.conformance.steps.master import allocate, register, unregister
from tests.conformance.steps.tracker import heartbeat, join


def _restart(name, *steps):
    return scenario(name, steps, settings=RECOVERY)


def _nodes_return():
    return [
        heartbeat("host1", running=["1.1.1"]),
        join("host1", apps=[1], running=["1.1.1"]),
        join("host2", apps=[1], running=["1.1.2"]),
    ]


SCENARIOS = [
    scenario(
        "restart-without-recovery",
        with_task(),
        restart(),
        app_report(1),
        allocate("1.1"),
        _nodes_return(),
        heartbeat("host1", running=["1.1.1"]),
    ),
    _restart(
        "restart-preserves-work",
        with_task(),
        restart(),
        reports(),
        allocate("1.1"),
        _nodes_return(),
        register("1.1"),
        allocate("1.1", ask=1),
        heartbeat("host2", running=["1.1.2"]),
        allocate("1.1"),
        reports(),
        heartbeat("host2", running=["1.1.2", "e1.1.1.1"]),
        unregister("1.1"),
        master_exits("1.1", 0),
        reports(),
    ),
    _restart(
        "restart-with-exits-meanwhile",
        with_task(),
        restart(),
        join("host2", apps=[1], exited={"1.1.2": 0}),
        join("host1", apps=[1], exited={"1.1.1": 1}),
        reports(),
        heartbeat("host1"),
        reports("1.2"),
    ),
    _restart(
        "restart-before-any-attempt-is-saved",
        accepted(),
        restart(),
        reports(),
        join("host1"),
        heartbeat("host1"),
        reports(),
    ),
    _restart(
        "restart-after-success",
        running(),
        unregister("1.1", why="Done", url="http://history:19888/job/1"),
        restart(),
        reports(),
        unregister("1.1"),
        join("host1", apps=[1], running=["1.1.1"]),
        heartbeat("host1"),
    ),
    _restart(
        "restart-after-a-kill",
        running(),
        kill(1, why="Not needed"),
        app_report(1),
        restart(),
        reports(),
    ),
    _restart(
        "restart-after-failure",
        running(max_attempts=1),
        master_exits("1.1", 1),
        restart(),
        reports(),
    ),
    _restart("restart-after-rejection", accepted(queue="nowhere"), restart(), app_report(1)),
    _restart(
        "restart-in-the-second-attempt",
        running(),
        master_exits("1.1", 1),
        start_master("1.2"),
        restart(),
        reports("1.2"),
        expire_master("1.2"),
        reports("1.2"),
    ),
    _restart(
        "restart-with-only-the-failure-saved",
        running(),
        hold("ATTEMPT_UPDATE_SAVED"),
        master_exits("1.1", 1),
        restart(),
        reports(),
        join("host1"),
        heartbeat("host1"),
        reports("1.2"),
    ),
    _restart(
        "restart-with-only-the-kill-saved",
        running(),
        hold("ATTEMPT_UPDATE_SAVED"),
        kill(1),
        restart(),
        reports(),
    ),
    _restart(
        "restart-with-an-unmanaged-master",
        accepted(unmanaged=True),
        register("1.1"),
        restart(),
        reports(),
        register("1.1"),
        unregister("1.1"),
        reports(),
    ),
    _restart(
        "restart-keeps-a-changed-url",
        running(),
        allocate("1.1", url="http://host1:4041/"),
        restart(),
        reports(),
    ),
    _restart(
        "restart-keeps-the-deadline",
        running(lifetime=300),
        restart(),
        app_report(1),
        elapse(7),
        reports(),
    ),
    _restart("restart-and-the-master-never-returns", running(), restart(), elapse(16), reports()),
]
