"""Every invariant can be broken, and says so in a few lines."""

import pytest

from examples import test_scheduler as example
from examples.own_scheduler import FairShare
from tests.simulation import schedulers
from yarnsm import app, attempt, container, node
from yarnsm.hosting import MemoryStore, Snapshot
from yarnsm.lifecycles.app import actions
from yarnsm.lifecycles.attempt.completions import acknowledge
from yarnsm.lifecycles.attempt.guards import is_task
from yarnsm.lifecycles.attempt.table import MASTER_EXITED
from yarnsm.machine import ignore, on
from yarnsm.simulation import BrokenInvariantError, Job, Task, Workload, simulate

pytestmark = pytest.mark.slow

A = app.State


def failure_of(*scheduler, faults="none", **options):
    failure = simulate(*scheduler, runs=30, faults=faults, **options).failure
    assert failure, "nothing was found"
    assert len(failure.trace) <= 12
    return failure


def with_rows(machine, state, *rows):
    return [machine.CHART.derive(rows={state: rows})]


def test_a_scheduler_that_leaks_containers_is_caught():
    failure = failure_of(schedulers.Leaky, faults="all")
    assert failure.invariant == "nothing is left behind"
    assert "the scheduler has leaked" in failure.message
    assert (failure.jobs, failure.nodes, failure.faults) == (1, 1, 1)
    assert any(line.endswith("-> KILLED on KILL") for line in failure.trace)


def test_a_scheduler_that_starves_an_application_is_caught():
    failure = failure_of(schedulers.Starving, faults="all")
    assert failure.invariant == "every application ends"
    assert "waits for <memory:4096, vCores:2>" in failure.message
    assert (failure.jobs, failure.faults) == (1, 0)


def test_work_that_starts_again_for_ever_is_no_progress():
    work = Workload([Job(0, [Task(5000)])])
    assert failure_of(schedulers.Restless, work=work).invariant == "every application ends"


def test_a_starved_job_is_noticed_before_the_next_arrives_a_year_later():
    big = Task(1000, Workload([]).nodes[0] * 0.5)
    work = Workload([Job(0, [big]), Job(365 * 86_400_000)])
    assert failure_of(schedulers.Starving, work=work).message.startswith("job1 ")


def test_overcommitting_is_caught_even_behind_the_clusters_back():
    assert failure_of(schedulers.Overcommitting, nodes=1).invariant == "an allocation fits its node"


def test_a_refused_decision_fails_the_run():
    failure = failure_of(schedulers.Careless, nodes=1)
    assert "over-committed" in failure.message
    assert "(at schedulers.py:" in failure.message


def test_an_error_names_the_schedulers_own_line():
    failure = failure_of(schedulers.Crashing)
    assert failure.invariant == "nothing raises"
    assert "ZeroDivisionError" in failure.message
    assert "(at schedulers.py:" in failure.message


@pytest.mark.parametrize("scheduler", [FairShare, schedulers.Greedy])
def test_a_sound_scheduler_passes(scheduler):
    assert simulate(scheduler, runs=6).failure is None


def test_the_example_passes():
    example.test_spread_masters()


def test_a_scheduler_that_holds_back_on_purpose_has_not_leaked():
    class Thrifty(schedulers.Greedy):
        def wants(self, ask, node):
            return ask.fits(node) and len(node.containers) < 5

    assert simulate(Thrifty, runs=3).failure is None


def test_ones_own_invariant_may_assert_or_return_false():
    def no_second_attempts(cluster):
        return all(id.attempt_id == 1 for id in cluster.attempts)

    failure = failure_of(invariants=[example.masters_are_spread])
    assert (failure.invariant, failure.jobs) == ("masters_are_spread", 2)
    with pytest.raises(BrokenInvariantError, match=r"seed \d+ .*no_second_attempts"):
        simulate(runs=30, invariants=[no_second_attempts]).check()


def test_an_ending_that_differs_from_the_stored_one():
    always_fails = on(app.AppUpdateSaved, to=A.FAILED, do=actions.end_as_saved)
    kept = app.CHART.rows_for(A.FINAL_SAVING, app.AppUpdateSaved)[0]
    failure = failure_of(charts=with_rows(app, A.FINAL_SAVING, kept, always_fails), faults="kill")
    assert failure.invariant == "a final state never changes"
    assert failure.message.endswith("and then became FAILED")


def test_a_final_state_that_is_left():
    revived = on(app.NodeUpdate, to=A.RUNNING), on(app.Kill, to=A.RUNNING)
    again = on(app.AttemptFinished, to=A.KILLED, do=lambda a, e, ctx: ctx.send(app.Kill(a.id)))
    chart = app.CHART.derive(rows={A.KILLED: revived, A.FINISHING: [again]})
    assert failure_of(charts=[chart]).invariant == "a final state never changes"


def test_two_live_attempts():
    twice = on(app.AttemptRegistered, to=A.RUNNING, do=actions.start_attempt)
    failure = failure_of(charts=with_rows(app, A.ACCEPTED, twice))
    assert failure.invariant == "at most one attempt is live"


def test_a_retry_past_the_limit():
    always = on(app.AttemptFailed, to=A.ACCEPTED, do=actions.retry)
    work = Workload([Job(0, [Task(3000)], max_attempts=1)])
    failure = failure_of(charts=with_rows(app, A.RUNNING, always), work=work, faults="master-crash")
    assert failure.invariant == "failures stay within the limit"


def test_resources_that_do_not_come_back():
    silent = on(container.Released, to=container.State.RELEASED)
    failure = failure_of(charts=with_rows(container, container.State.RUNNING, silent))
    assert failure.invariant == "resources come back once"


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (None, "answers without it"),
        (lambda a, e, ctx: acknowledge([(e.node_id, e.status)], ctx), "told to forget it"),
    ],
)
def test_a_completion_that_is_dropped(action, words):
    dropped = on(attempt.ContainerFinished, when=is_task, do=action)
    failure = failure_of(charts=with_rows(attempt, attempt.State.RUNNING, dropped, MASTER_EXITED))
    assert failure.invariant == "completions reach their master"
    assert words in failure.message


def test_a_store_that_forgets(monkeypatch):
    real = MemoryStore.open
    monkeypatch.setattr(MemoryStore, "open", lambda store: Snapshot(real(store).epoch))
    failure = failure_of(faults="rm-restart")
    assert failure.invariant == "nothing acknowledged is lost"


def test_an_application_that_stays_on_its_node():
    failure = failure_of(charts=with_rows(node, node.State.RUNNING, ignore(node.CleanupApp)))
    assert failure.invariant == "nothing is left behind"
    assert "node1 still has nm-" in failure.message
