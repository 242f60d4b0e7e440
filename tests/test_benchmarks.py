"""The benchmarks' workloads do the work that they claim. Nothing here is timed."""

import re
import sqlite3
import sys
from contextlib import closing

import pytest

from benchmarks import churn, contenders, durable, events, jobs, million, queues, replay, suite
from benchmarks.big_log import BigLog
from benchmarks.cluster import BusyCluster, Shape, busy_cluster
from benchmarks.errors import MissingError, WorkNotDoneError
from benchmarks.figures import Figure
from yarnsm import Jobs, ResourceManager, container
from yarnsm.hosting import SQLiteStore

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("frozen_heap")]

SMALL = Shape(nodes=20, per_second=10)


@pytest.mark.parametrize(
    "set_up", [contenders.bare_dict, contenders.yarnsm_chart, contenders.stock_transitions]
)
def test_a_contender_runs_each_action_and_ends_each_life(set_up):
    calls = []
    ready = set_up(10, lambda *_: calls.append(None))
    assert set(ready.states()) == {"NEW"}
    ready.fire()
    assert list(ready.states()) == [*["COMPLETED"] * 7, "KILLED", "RELEASED", "EXPIRED"]
    assert len(calls) == 39  # FINISHED is ignored in RELEASED


def test_the_full_engine_ends_the_same_lives():
    ready = contenders.yarnsm_engine(10, None)
    ready.fire()
    assert list(ready.states()) == [*["COMPLETED"] * 7, "KILLED", "RELEASED", "EXPIRED"]


def test_a_contender_that_skips_its_work_gets_no_rate():
    def idle(count, action):
        return contenders.bare_dict(count, action)._replace(fire=lambda: None)

    with pytest.raises(WorkNotDoneError, match="final states in idle"):
        events.rate(idle, 10)
    with pytest.raises(WorkNotDoneError, match="actions run by idle"):
        events.check_actions(idle)


def test_the_busy_cluster_stays_full_while_containers_come_and_go():
    with busy_cluster(SMALL) as cluster:  # which checks the metrics and the log as it closes
        assert cluster.run(30) == 300
        assert cluster.live() == 200


@pytest.mark.parametrize("scheduler", ["CapacityScheduler", "FifoScheduler"])
def test_containers_come_and_go_in_many_queues_while_applications_wait(scheduler):
    assert queues.measure(scheduler, queues.shape_of(20), seconds=3) > 0  # it checks its own work


def test_the_busy_cluster_notices_a_container_that_did_not_complete():
    with ResourceManager() as rm:
        cluster = BusyCluster(rm, SMALL)
        cluster.fill()
        rm.send(container.Kill(next(iter(rm.engine.containers))))
        cluster.run(1)
        with pytest.raises(WorkNotDoneError, match="containers completed"):
            cluster.verify()


def test_jobs_come_and_go_fast_enough_to_fill_the_completed_list_in_the_first_tenth():
    with ResourceManager() as rm:
        cluster = BusyCluster(rm, million.SHAPE)
        million.play_until(cluster, 3000)
        cluster.verify()
        kept = rm.engine.settings.max_completed_applications
        assert cluster.finished_jobs / cluster.completed > kept / 100_000


def test_the_churn_notices_work_that_was_not_done():
    churning = churn.Churn("FifoScheduler", kept=2)
    churning.run(4)
    churning.verify()
    churning.rounds += 2
    with pytest.raises(WorkNotDoneError, match="nodes that left"):
        churning.verify()


def test_raw_commits_copy_every_stored_submission(tmp_path):
    durable.submit(tmp_path / "store.db", 8, clients=4)
    durable.copy_by_commits(tmp_path / "store.db", tmp_path / "raw.db", durable.store_pragmas(), 8)
    with closing(SQLiteStore(tmp_path / "store.db")) as store:
        submitted = {str(each.id) for each in store.open().applications}
    with closing(sqlite3.connect(tmp_path / "raw.db")) as raw:
        assert {row[0] for row in raw.execute("SELECT * FROM records")} == submitted
    assert len(submitted) == 8


def test_the_big_log_replays_cleanly_with_fresh_ids_and_later_days(shared, tmp_path):
    log, path = BigLog(14, shared / "logs"), tmp_path / "big.log"
    log.write(path)
    replay.check_replay(log, path)
    text = path.read_bytes()
    assert len(text) == log.size
    rounds = text[: log.size // 2], text[log.size // 2 :]
    first, second = (set(re.findall(rb"application_\d+_\d+", each)) for each in rounds)
    assert len(first) == len(second) > 100
    assert first.isdisjoint(second)
    first, second = (re.findall(rb"\n(\d{4}-\d\d-\d\d) ", each) for each in rounds)
    assert max(first) < min(second)


@pytest.mark.parametrize(
    ("bound", "ending"),
    [
        ({"at_least": 2}, "target >= 2: met"),
        ({"at_least": 3}, "target >= 3: MISSED"),
        ({"at_most": 2}, "target <= 2: met"),
        ({"at_most": 1.5}, "target <= 1.5: MISSED"),
        ({}, "n=3)"),
    ],
)
def test_a_figure_is_judged_by_its_median(bound, ending):
    line = " ".join(str(Figure("lead", [9, 1, 2], "x", **bound)).split())
    assert line.startswith("lead 2.00 x (1.00 to 9.00, n=3)")
    assert line.endswith(ending)


def test_missing_peers_are_named_and_the_rest_are_measured(monkeypatch, capsys):
    for module in ("automat", "statemachine", "sismic.model"):
        monkeypatch.setitem(sys.modules, module, None)
    *judged, last = suite.run_and_print("events", quick=True)
    assert (len(judged), last) == (1, "incomplete")
    advice = "pip install automat; pip install python-statemachine; pip install sismic"
    assert advice in capsys.readouterr().out


def test_missing_real_logs_are_named(tmp_path):
    with pytest.raises(MissingError, match="real ResourceManager logs"):
        BigLog(1, tmp_path)


def test_the_job_services_do_the_same_work_and_the_big_store_is_whole(tmp_path):
    for service in (Jobs(), *(make() for make in jobs.PEERS.values())):
        assert jobs.serve(service, 20) > 0
    jobs.fill(tmp_path / "big.db", 30)
    with Jobs(tmp_path / "big.db") as big:
        assert [len(job.runs) for job in big.in_state("FINISHED")] == [1] * 30
    assert jobs.raw_commits(tmp_path / "big.db", tmp_path / "raw.db") > 0
