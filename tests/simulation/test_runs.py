"""The quick, seeded part of `yarnsm simulate --runs 1000`, and what a run measures."""

import pytest

from tests.lengths import FULL
from tests.simulation.schedulers import Greedy, Leaky
from yarnsm import CHARTS, YarnsmError
from yarnsm.records import Resource
from yarnsm.replay import replay
from yarnsm.simulation import Job, Task, Workload, simulate
from yarnsm.simulation.actors import client, master, store
from yarnsm.simulation.faults.kinds import Fault
from yarnsm.simulation.invariants import checker
from yarnsm.simulation.invariants.races import RACES

pytestmark = pytest.mark.slow

RUNS, SHARE_REACHED = (200, 0.85) if FULL else (40, 0.75)


@pytest.fixture(scope="module")
def many():
    return simulate(runs=RUNS, processes=2)


def test_no_seed_breaks_an_invariant(many):
    many.check()
    assert many.seeds == range(RUNS)
    assert sum(many.outcomes.values()) == RUNS * 6


def test_every_fault_strikes(many):
    assert set(many.faults) == set(Fault)


def test_most_rows_are_reached(many):
    assert len(many.reached) >= SHARE_REACHED * (len(many.reached) + len(many.unreached))
    assert "container ALLOCATED -> EXPIRED on EXPIRE" in many.unreached


def test_each_of_hadoops_races_is_an_invalid_event():
    for machine, state, event in RACES:
        table = CHARTS[machine].table
        assert state in table.states
        assert event in table.events
        assert not any((arc.source, arc.event) == (state, event) for arc in table.arcs)


@pytest.mark.parametrize(
    ("faults", "races"),
    [
        (
            "kill,delay,store-failure",
            ["app FINAL_SAVING APP_ACCEPTED", "app FINAL_SAVING APP_SAVE_FAILED"],
        ),
        (
            "failed-attempt,delay,slow-store",
            ["attempt FAILED ATTEMPT_ADDED", "attempt FINAL_SAVING REGISTERED"],
        ),
        (
            "loss",
            [f"attempt {state} LAUNCH_FAILED" for state in ("RUNNING", "FINISHING", "FINISHED")],
        ),
    ],
)
def test_hadoops_races_happen_and_do_no_harm(faults, races, monkeypatch):
    monkeypatch.setattr(store, "_REFUSAL", 0.2)
    work, unmet = Workload([Job(0)] * 8), set(races)
    for seed in range(2000):
        result = simulate(seed=seed, work=work, faults=faults)
        result.check()
        if not (unmet := unmet - set(result.races)):
            break
    assert not unmet


def test_without_the_list_they_fail_a_run(monkeypatch, caplog):
    monkeypatch.setattr(checker, "RACES", {})
    assert simulate(runs=50, faults="loss").failure.invariant == "no event is invalid"
    assert not caplog.records


def test_processes_change_no_result():
    assert simulate(runs=16, apps=1, processes=2) == simulate(runs=16, apps=1)
    shared = simulate(Leaky, runs=40, apps=1, processes=2)
    assert shared.failure
    assert shared == simulate(Leaky, runs=40, apps=1)
    assert simulate(Leaky, seed=shared.failure.seed, apps=1).failure == shared.failure


def test_with_no_faults_everything_succeeds():
    result = simulate(runs=5, faults="none")
    assert (result.outcomes, result.faults, result.races) == ({"SUCCEEDED": 30}, {}, {})


def test_only_the_named_faults_strike():
    assert set(simulate(runs=5, faults=" Kill, node_loss,").faults) == {"kill", "node-loss"}


def test_waits_and_utilisation_are_those_of_the_work():
    """Two tasks that each fill the node, so that the second waits for the first."""
    tasks = [Task(100_000, Resource(8192, 4))] * 2
    result = simulate(work=Workload([Job(0, tasks, master=None)]), nodes=1, faults="none")
    assert result.task_wait.median <= 2000
    assert 100_000 <= result.task_wait.longest <= 104_000
    assert 200_000 <= result.turnaround.longest <= 208_000
    assert result.utilisation == pytest.approx({"memory-mb": 1, "vcores": 0.5}, abs=0.03)


def test_idle_time_is_skipped_and_the_log_still_shows_it(tmp_path):
    year = 365 * 86_400_000
    log = tmp_path / "run.jsonl"
    result = simulate(work=Workload([Job(0), Job(year)]), faults="none", log=log)
    assert result.outcomes == {"SUCCEEDED": 2}
    assert f'"time":{1_700_000_000_000 + year},"machine":"app"' in log.read_text()


@pytest.mark.parametrize("seed", range(4))
def test_the_log_replays_to_the_same_outcomes(seed, tmp_path):
    result = simulate(seed=seed, log=tmp_path / "run.jsonl")
    replayed = replay(tmp_path / "run.jsonl")
    assert [each.kind for each in replayed.findings] == ["invalid-event"] * sum(
        result.races.values()
    )
    statuses = [each.final_status for each in replayed.applications]
    assert statuses.count("SUCCEEDED") == result.outcomes.get("SUCCEEDED", 0)
    assert all(replayed.transitions.values())


def test_evicting_applications_loses_nothing():
    simulate(runs=10, settings={"max_completed_applications": 0}).check()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"faults": "kill,quake"}, "no fault is named 'quake'"),
        ({"runs": 0}, "runs must be from 1"),
        ({"nodes": 10**9}, "nodes must be from 1 to 10,000"),
        ({"runs": 2, "log": "never-written"}, "a log holds one run"),
        ({"scheduler": Greedy()}, "not a Greedy"),
        ({"scheduler": dict}, "has no schedule"),
        ({"settings": {"heartbeat": 5}}, "no setting is named 'heartbeat'"),
        ({"settings": {"heartbeat_interval": 10**14}}, "a day at most"),
        ({"settings": {"node_expiry": 500}}, "node_expiry must be at least 3,000 ms"),
        ({"work": Workload([Job(10**15)])}, "more than 1,000 years"),
        ({"invariants": [5]}, "an invariant must be a function"),
        ({"work": Workload([Job(0, duration=10**10)])}, "make the heartbeat longer"),
        ({"work": Workload([])}, "at least one job"),
        ({"work": Workload([Job(0, master=Resource(9999, 1))])}, "fits no node"),
    ],
)
def test_a_bad_argument_is_named(options, words):
    with pytest.raises(YarnsmError, match=words):
        simulate(**options)


@pytest.mark.parametrize(("beat", "seed"), [(1, 90000), (10, 9), (86_400_000, 0)])
def test_no_heartbeat_raises_a_false_alarm(beat, seed):
    simulate(seed=seed, apps=1 if beat == 1 else 6, settings={"heartbeat_interval": beat}).check()


def test_a_task_may_be_queued_on_its_node_for_longer_than_any_timeout():
    tasks = [Task(200_000, Resource(8192, 4), opportunistic=True)] * 3
    result = simulate(work=Workload([Job(0, tasks, master=None)]), nodes=1, faults="none")
    assert (result.failure, result.task_wait.count) == (None, 3)


def test_a_long_task_that_is_never_started_is_no_stall(monkeypatch):
    monkeypatch.setattr(master, "_UNUSED", 1)
    monkeypatch.setattr(client, "_WRONG_QUEUE", 0)
    work = Workload([Job(0, [Task(300_000)])])
    result = simulate(work=work, faults="misuse", settings={"allocation_expiry": 200_000})
    assert (result.failure, result.outcomes) == (None, {"SUCCEEDED": 1})
