"""Sequences that many scenarios share. Only the node that heartbeats can be given a container."""

from tests.conformance.steps.client import app_report, list_attempts, list_containers, submit
from tests.conformance.steps.cluster import launched
from tests.conformance.steps.master import allocate, register
from tests.conformance.steps.tracker import heartbeat, join

RECOVERY = {
    "yarn.resourcemanager.recovery.enabled": True,
    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": 0,
}


def reports(attempt="1.1"):
    app = int(attempt.partition(".")[0])
    return [app_report(app), list_attempts(app), list_containers(attempt)]


def accepted(**submission):
    return [join("host1"), submit(1, **submission)]


def start_master(attempt, host="host1"):
    return [
        heartbeat(host),
        launched(attempt),
        heartbeat(host, running=[f"{attempt}.1"]),
        register(attempt),
    ]


def running(**submission):
    """The master of attempt 1.1 runs on host1, in container 1.1.1."""
    return [accepted(**submission), start_master("1.1")]


def with_task(**submission):
    """As `running`, with container 1.1.2 running on host2."""
    return [
        running(**submission),
        join("host2"),
        allocate("1.1", ask=1),
        heartbeat("host2"),
        allocate("1.1", progress=0.25),
        heartbeat("host2", running=["1.1.2"]),
    ]


def master_exits(attempt, status):
    return heartbeat("host1", exited={f"{attempt}.1": status})
