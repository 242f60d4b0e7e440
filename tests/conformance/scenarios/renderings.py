"""Reports beside the REST API's JSON and the `yarn` command's text for the same moment.

The ResourceManager stands still between steps, except for a live application's resource-seconds.
Those it refreshes every 3 s, so each rendering has its report on both sides.
"""

from tests.conformance.scenarios.openings import master_exits, start_master, with_task
from tests.conformance.script import scenario
from tests.conformance.steps.client import (
    app_report,
    attempt_report,
    container_report,
    list_nodes,
    submit,
)
from tests.conformance.steps.cluster import preempt, rest, sleep, yarn
from tests.conformance.steps.ids import app_name, attempt_name, container_name, node_name
from tests.conformance.steps.master import unregister
from tests.conformance.steps.tracker import heartbeat


def _both_ways(report, path, line):
    return [report, rest(path), report, yarn(line), report]


def _app(app):
    name = app_name(app)
    return _both_ways(app_report(app), f"apps/{name}", f"application -status {name}")


def _attempt(attempt):
    name, app = attempt_name(attempt), app_name(attempt[0])
    path = f"apps/{app}/appattempts"
    return _both_ways(attempt_report(attempt), path, f"applicationattempt -status {name}")


def _container(container):
    name, attempt, app = container_name(container), attempt_name(container[:3]), app_name(1)
    path = f"apps/{app}/appattempts/{attempt}/containers/{name}"
    return _both_ways(container_report(container), path, f"container -status {name}")


def _node(host):
    name = node_name(host)
    return _both_ways(list_nodes(), f"nodes/{name}", f"node -status {name}")


SCENARIO = scenario(
    "renderings",
    with_task(name="Größe 数", type="SPARK", tags=["etl", "nightly"], lifetime=3600),
    _app(1),
    _attempt("1.1"),
    _container("1.1.2"),
    _node("host2"),
    sleep(2000),
    preempt("1.1.2"),
    unregister("1.1", why="Done", url="http://history:19888/job/1"),
    master_exits("1.1", 0),
    _app(1),
    _attempt("1.1"),
    submit(2, max_attempts=1),
    _app(2),
    start_master("2.1"),
    master_exits("2.1", 1),
    _app(2),
    _attempt("2.1"),
    heartbeat("host2", healthy=False),
    _node("host2"),
)
