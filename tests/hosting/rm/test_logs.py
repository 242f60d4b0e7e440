"""Both kinds of log that a ResourceManager writes can be replayed."""

import logging

import pytest

from examples import held
from examples.own_scheduler import FairShare
from tests.hosting.rm.rig import SMALL, Master, Rig
from yarnsm import attempt, diagrams, reports
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.engine import eventlog
from yarnsm.engine.rerun import Rerun
from yarnsm.hosting import Caller, MemoryStore
from yarnsm.replay import replay


@pytest.fixture
def daemon_log(tmp_path):
    path, logger = tmp_path / "rm.log", logging.getLogger("yarnsm")
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    yield path
    logger.setLevel(logging.NOTSET)
    logger.removeHandler(handler)
    handler.close()


def test_the_lines_are_hadoops(daemon_log):
    rig = Rig()
    node, master = rig.node(), rig.master()
    node.beat(done=master.run(node))
    master.finish()
    assert f"{master.app_id} State change from ACCEPTED to RUNNING on event = " in (
        daemon_log.read_text()
    )
    result = replay(daemon_log)
    assert result.findings == ()
    assert (result.transitions["container"], result.transitions["node"]) == (4, 1)
    assert [(a.state, a.final_status) for a in result.applications] == [("FINISHED", "SUCCEEDED")]


def test_an_invalid_event_is_logged_as_hadoop_logs_it(daemon_log):
    rig = Rig()
    master = rig.master()
    rig.rm.send(attempt.Start(master.id))
    [finding] = replay(daemon_log).findings
    assert (finding.kind, finding.id) == ("invalid-event", str(master.id))


@pytest.mark.parametrize("start", ["", "\n", "\r", "\u2028", ",state=FINISHED,"])
def test_users_text_forges_nothing(daemon_log, start):
    forged = (
        f"{start}2026-01-01 00:00:00,000 INFO RMAppImpl: "
        "application_1_0009 State change from NEW to RUNNING on event = START"
    )
    rig = Rig()
    rig.node(f"a{forged}z".replace("\n", "\r"))  # a host with a newline is refused
    app_id = rig.rm.submit(forged, Caller(forged))
    rig.rm.client.force_kill_application(p.KillApplicationRequest(app_id, forged))
    result = replay(daemon_log)
    assert result.errors + result.warnings == ()
    assert [(each.id, each.state) for each in result.applications] == [(str(app_id), "KILLED")]


def test_an_unusual_run_replays_clean_and_gives_the_same_reports(tmp_path):
    log = tmp_path / "events.jsonl"
    options = {"scheduler": FairShare(), "charts": [held.CHART], "store": MemoryStore(), "log": log}
    settings = {"max_attempts": 4, "recovery_wait": 0, "utc_offset_minutes": 90}
    rig = Rig(**options, **settings)
    node, rm = rig.node(), rig.rm
    moved, waiting = rm.submit("moved", unmanaged_am=True), rm.submit("waiting")
    rm.send(held.Release(moved, by="alice"))
    [task] = Master(rm, moved).run(node)
    rm.client.move_application_across_queues(p.MoveApplicationAcrossQueuesRequest(moved, "etl"))
    rig.clock.advance(5000)
    rm.close()

    rig = Rig(clock=rig.clock, **options, **settings)
    running = r.NMContainerStatus(task.id, r.ContainerState.C_RUNNING, SMALL)
    node = rig.node(container_statuses=[running], running_applications=[moved])
    master = Master(rig.rm, moved)
    rig.clock.advance(5000)
    node.beat(done=[task])
    master.finish()

    result = replay(log, charts=[held.CHART])
    assert result.findings == ()
    assert [each.state for each in result.applications] == ["FINISHED", "SUBMITTED"]
    for line in map(eventlog.read_line, log.read_text().splitlines()):
        if isinstance(line, eventlog.Header):
            rerun = Rerun(line, [held.CHART])
        else:
            assert rerun.feed(line) is None
    again = [
        reports.application_report(rerun.engine.apps[id], rerun.engine) for id in (moved, waiting)
    ]
    assert again == [rig.rm.report(moved), rig.rm.report(waiting)]
    assert (again[0].queue, rerun.engine.apps[waiting].state) == ("etl", "HELD")
    assert 'data-source="SUBMITTED" data-target="HELD"' in diagrams.render(held.CHART, "svg")
