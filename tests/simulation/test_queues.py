"""The simulator with queues: its invariants, its figures and its plot."""

from xml.etree import ElementTree

import pytest
from attrs import evolve

from tests.lengths import FULL
from tests.simulation import configurations, schedulers
from yarnsm import YarnsmError
from yarnsm.hosting import CapacityScheduler, FifoScheduler, MemoryStore
from yarnsm.hosting import placement as place
from yarnsm.lifecycles.settings import SettingsError
from yarnsm.records import Resource
from yarnsm.simulation import Job, Task, Workload, compare, simulate

HALVES = {
    "root.queues": "a,b",
    "root.a.capacity": 50,
    "root.b.capacity": 50,
    "user-limit-factor": 2,
}
PREEMPTING = HALVES | {"yarn.resourcemanager.scheduler.monitor.enable": "true"}
NODE = Resource(8192, 8)
CROWDED = Workload(
    [Job(0, [Task(120_000)] * 15, queue="a"), Job(20_000, [Task(10_000)] * 6, queue="b")],
    [NODE] * 2,
)


def calm(scheduler, *jobs, nodes=(NODE,) * 2, **options):
    return simulate(scheduler, work=Workload(jobs, nodes), faults="none", **options)


@pytest.mark.parametrize("seed", range(25 if FULL else 6))
def test_the_capacity_scheduler_breaks_no_invariant(seed):
    configurations.run(seed).check()


def test_a_cluster_that_reserved_nodes_fill_has_no_room_to_withhold():
    configurations.run(1783).check()


def test_a_queue_that_passes_its_maximum_is_caught():
    failure = simulate(schedulers.Queued, runs=20, apps=12, faults="none").failure
    assert failure.invariant == "no queue passes its maximum"
    assert failure.message.endswith("its maximum is <memory:4096, vCores:4>")


def test_a_parents_maximum_counts_too():
    class Blind(CapacityScheduler):
        schedule, wants, grant = (
            getattr(schedulers.Greedy, name) for name in ("schedule", "wants", "grant")
        )

    keys = HALVES | {"root.a.maximum-capacity": 50, "root.a.queues": "x,y"}
    keys |= {"root.a.x.capacity": 50, "root.a.y.capacity": 50}
    jobs = [Job(2000, [Task(9000)] * 3, queue=name) for name in "xy"]
    assert "root.a holds <memory:5120" in calm(Blind(keys), *jobs, nodes=[NODE]).failure.message
    result = calm(CapacityScheduler(keys | {"user-limit-factor": 9}), *jobs, nodes=[NODE])
    assert (result.failure, result.queues["root.a.x"].maximum) == (None, 0.5)


@pytest.mark.parametrize(
    ("constraint", "words"),
    [
        (place.anti_affinity("w"), "that node has 1 tagged w, and must have at most 0"),
        (place.cardinality("w", most=1, scope="rack"), "that rack has 2 tagged w"),
        (place.affinity("db"), "has 0 tagged db, and must have at least 1"),
        (place.all_of(place.anti_affinity("db"), place.anti_affinity("w")), "1 tagged w"),
        (place.any_of(place.affinity("db"), place.anti_affinity("w")), "0 tagged db"),
        (place.delayed_or(place.affinity("db"), place.anti_affinity("db"), delay=9000), "0 tagged"),
        (place.attribute("os", "linux"), "it needs os"),
    ],
)
def test_a_broken_constraint_is_caught(constraint, words):
    job = Job(0, [Task(5000, tags=["w"], constraint=constraint)] * 3)
    failure = calm(schedulers.Unconstrained, job).failure
    assert failure.invariant == "no constraint is broken"
    assert words in failure.message


@pytest.mark.parametrize(
    ("namespace", "is_broken"),
    [
        ("self", False),
        ("not-self", True),
        ("all", True),
        ("app-tag/db", True),
        ("app-tag/x", False),
    ],
)
def test_a_constraint_counts_the_containers_of_its_namespace(namespace, is_broken):
    shy = Task(1000, constraint=place.anti_affinity("w", namespace=namespace))
    jobs = Job(0, [Task(20_000, tags=["w"])], tags=["db"]), Job(5000, [shy])
    assert bool(calm(schedulers.Unconstrained, *jobs, nodes=[NODE]).failure) == is_broken
    assert calm(schedulers.Greedy, *jobs, nodes=[NODE]).failure is None


BUSY = Job(0, [Task(ms) for ms in range(1000, 4000, 70)])
BOOKED = Job(5000, [Task(15_000)], deadline=27_000)


def test_a_reservation_that_is_passed_over_is_caught():
    failure = calm(schedulers.Bookable, BUSY, BOOKED, nodes=[NODE]).failure
    assert failure.invariant == "a reservation gets its capacity"
    assert "job2 has <memory:1024, vCores:1> reserved" in failure.message
    assert calm(schedulers.Punctual, BUSY, BOOKED, nodes=[NODE]).failure is None


def test_a_reservation_that_a_restart_loses_is_caught(monkeypatch):
    options = {"work": Workload([BOOKED]), "faults": "rm-restart", "runs": 10}
    assert simulate(schedulers.Punctual, **options).faults["rm-restart"]
    simulate(schedulers.Punctual, **options).check()
    real = MemoryStore.open
    monkeypatch.setattr(MemoryStore, "open", lambda store: evolve(real(store), values={}))
    assert "job1 was promised" in simulate(schedulers.Punctual, **options).failure.message


def test_a_reservation_takes_its_job_past_a_busy_queue():
    keys = {"root.queues": "default", "root.default.capacity": 100, "root.default.reservable": True}
    booked, unbooked = (
        calm(CapacityScheduler(keys), BUSY, job, nodes=[NODE])
        for job in (BOOKED, evolve(BOOKED, deadline=None))
    )
    assert (booked.failure, booked.notes) == (None, ())
    assert booked.master_wait.longest < 10_000 < 20_000 < unbooked.master_wait.longest


def test_a_job_whose_reservation_is_refused_runs_without():
    result = calm(None, BOOKED)
    assert result.outcomes == {"SUCCEEDED": 1}
    assert result.notes[0].startswith("1 job in default ran without a reservation: The specified")


@pytest.fixture(scope="module")
def both():
    sides = {"without": CapacityScheduler(HALVES), "with": CapacityScheduler(PREEMPTING)}
    return compare(sides, work=CROWDED, faults="none")


def test_preemption_shows_in_waits_and_fairness(both):
    without, preempting = (result.queues for result in both.results.values())
    assert (without["root.a"].preemptions, without["root.b"].preemptions) == (0, 0)
    assert (preempting["root.a"].preemptions, preempting["root.b"].preemptions) == (3, 0)
    assert preempting["root.b"].master_wait.longest < 25_000
    assert without["root.b"].master_wait.longest > 100_000
    assert without["root.b"].fairness < preempting["root.b"].fairness
    assert without["root.a"].fairness > 0.95
    assert both.results["without"].fairness < both.results["with"].fairness < 1


def test_the_queues_figures_add_up_to_the_whole(both):
    result = both.results["with"]
    queues = result.queues.values()
    assert sum(q.task_wait.count for q in queues) == result.task_wait.count == 15 + 6 + 3
    shares = [queue.utilisation["memory-mb"] for queue in queues]
    assert sum(shares) == pytest.approx(result.utilisation["memory-mb"])
    assert [(q.guarantee, q.maximum, q.peak) for q in queues] == [(0.5, 1, 1), (0.5, 1, 3 / 16)]
    times, shares = zip(*result.queues["root.b"].shares, strict=True)
    assert (min(times) > 20_000, max(shares), shares[-1]) == (True, 3 / 16, 0)


def test_a_faults_preemptions_are_not_the_schedulers():
    result = simulate(runs=5, faults="preemption")
    assert result.faults["preemption"]
    assert result.queues["default"].preemptions == 0


def test_a_comparison_is_a_table_with_a_column_each(both):
    lines = [line.split() for line in str(both).splitlines()]
    assert lines[0] == ["without", "with"]
    assert lines[lines.index(["root.a"]) + 8] == ["preempted", "0", "3"]


def test_a_comparison_runs_the_same_generated_work_and_matches_queues_by_name():
    found = compare({"fifo": None, "capacity": CapacityScheduler()}, faults="none")
    assert found.results["fifo"] == simulate(faults="none")
    assert "\nroot.default\n" in str(found)
    assert "\ndefault\n" not in str(found)
    halves = compare({"capacity": CapacityScheduler(HALVES), "fifo": None}, faults="none")
    capacity, fifo = ({n: q.outcomes for n, q in r.queues.items()} for r in halves.results.values())
    assert capacity == fifo
    with pytest.raises(YarnsmError, match="at least two"):
        compare({"fifo": None})


def test_a_plot_has_an_area_for_each_queue_and_escapes_names(both):
    areas = ElementTree.fromstring(both.plot()).findall(".//{*}path[@fill-opacity]")
    assert len(areas) == 4
    svg = calm(None, Job(0, queue="<script>&\x1b")).plot()
    texts = [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert "<script>&\\x1b" in texts


def test_generated_work_spreads_over_the_leaves_that_are_open():
    keys = HALVES | {"root.a.queues": "x,y,z", "root.a.z.state": "STOPPED"}
    keys |= {"root.a.x.capacity": 40, "root.a.y.capacity": 40, "root.a.z.capacity": 20}
    keys["yarn.resourcemanager.placement-constraints.handler"] = "disabled"
    result = simulate(CapacityScheduler(keys), apps=20, faults="none")
    assert list(result.queues) == ["root.a.x", "root.a.y", "root.b"]
    assert result.outcomes == {"SUCCEEDED": 20}


def test_priorities_order_a_queue():
    jobs = [Job(0, [Task(20_000, NODE)], None), Job(5000, [Task(20_000, NODE)], None)]
    urgent = Job(9000, [Task(20_000, NODE)], None, queue="urgent", priority=1)
    assert calm(None, *jobs, urgent, nodes=[NODE]).queues["urgent"].task_wait.longest < 20_000


def test_a_mapped_job_counts_in_the_queue_that_it_is_put_in():
    scheduler = CapacityScheduler(HALVES | {"queue-mappings": "u:erin:b"})
    assert list(calm(scheduler, Job(0, user="erin")).queues) == ["root.b"]


@pytest.mark.parametrize(
    ("keys", "job", "words"),
    [
        ({}, Job(0, queue="c"), "1 job in c could not be submitted: Application"),
        ({"root.acl_submit_applications": "erin"}, Job(0, queue="a"), "not have permission"),
        ({}, Job(0, master=Resource(4096, 1), queue="a"), "greater than maximum allowed"),
        ({}, Job(0, [Task(1, Resource(4096, 1))], queue="a"), "1 job in root.a had a request"),
    ],
)
def test_a_job_that_is_refused_fails_and_a_note_says_why(keys, job, words):
    limits = {"root.a.maximum-allocation-mb": 2048, "root.acl_administer_queue": "erin"}
    result = calm(CapacityScheduler(HALVES | limits | keys), job, settings={"acls": True})
    assert (result.failure, result.outcomes) == (None, {"FAILED": 1})
    assert words in result.notes[0]


def test_a_job_that_its_queue_can_never_hold_is_shown_with_the_queues_limits():
    scheduler = CapacityScheduler(HALVES | {"root.a.maximum-capacity": 50})
    failure = calm(scheduler, Job(0, [Task(1, Resource(8192, 1))], queue="a")).failure
    assert failure.invariant == "every application ends"
    assert "in root.a, which holds <memory:1024" in failure.message


@pytest.mark.parametrize("work", [None, CROWDED])
def test_a_configuration_that_the_cluster_rules_out_is_bad_input(work):
    with pytest.raises(SettingsError, match=r"root\.a\.maximum-allocation can't be larger"):
        simulate(CapacityScheduler(HALVES | {"root.a.maximum-allocation-mb": 10**6}), work=work)


def test_fifo_by_name_or_by_a_subclass_has_the_works_queues():
    class Own(FifoScheduler):
        def __init__(self):
            super().__init__(["only"])

    job = Job(0, [Task(1000)], queue="prod")
    assert (
        calm(None, job) == calm(FifoScheduler, job) == calm(type("Sub", (FifoScheduler,), {}), job)
    )
    assert calm(None, job).outcomes == {"SUCCEEDED": 1}
    assert "unknown queue: prod" in calm(Own, job).notes[0]
