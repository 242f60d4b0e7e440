import pytest

from tests.lifecycles.story import answer_held, exits, path, run_master, run_task, running
from yarnsm import MemoryHost, Settings, app, attempt, container, effects
from yarnsm.records import (
    ApplicationTimeoutType,
    FinalApplicationStatus,
    LogAggregationReport,
    LogAggregationStatus,
    NodeId,
)

SAVES = (effects.SaveApplication, effects.SaveAttempt)


def test_success_takes_hadoops_path(host):
    job, master = running(host)
    host.send(
        attempt.Unregistered(job.current_attempt.id, FinalApplicationStatus.FAILED, "bad input")
    )
    assert (job.state, job.public_state) == ("FINISHING", "FINISHED")
    exits(host, master, 0)
    assert path(job) == [
        "NEW_SAVING",
        "SUBMITTED",
        "ACCEPTED",
        "RUNNING",
        "FINAL_SAVING",
        "FINISHING",
        "FINISHED",
    ]
    assert path(master) == ["ALLOCATED", "ACQUIRED", "RUNNING", "COMPLETED"]
    assert (job.final_status, job.diagnostics, job.progress) == ("FAILED", "bad input", 1)


def test_a_master_that_exits_without_unregistering_has_failed_even_with_0(host):
    job, master = running(host)
    exits(host, master, 0)
    assert (job.state, job.current_attempt.id.attempt_id, job.progress) == ("ACCEPTED", 2, 0)
    exits(host, run_master(host, job), 1, "boom")
    assert (job.state, job.final_status) == ("FAILED", "FAILED")
    assert job.diagnostics.startswith(
        f"Application {job.id} failed 2 times due to AM Container for {job.current_attempt.id} "
        "exited with  exitCode: 1\nFailing this attempt.Diagnostics: boomFor more detailed output"
    )


@pytest.mark.parametrize(
    ("status", "counts"),
    [
        (-100, False),
        (-101, False),
        (-102, False),
        (-106, False),
        (-103, True),
        (-105, True),
        (143, True),
    ],
)
def test_which_exits_count(host, status, counts):
    job, master = running(host)
    exits(host, master, status)
    exits(host, run_master(host, job), status)
    assert job.state == ("FAILED" if counts else "ACCEPTED")


def test_a_limit_of_one_forbids_a_retry_even_after_preemption(host):
    job, master = running(host, max_app_attempts=1)
    exits(host, master, -102)
    assert "failed 1 times (global limit =2; local limit is =1) due to" in job.diagnostics


@pytest.mark.parametrize(("asked", "gets"), [(None, 3), (-1, 3), (4, 4), (9, 5)])
def test_max_attempts(asked, gets):
    host = MemoryHost(Settings(max_attempts=3, global_max_attempts=5))
    assert host.submit("job", max_app_attempts=asked).max_attempts == gets


@pytest.mark.parametrize(("gap", "ends"), [(5000, "FAILED"), (5001, "ACCEPTED")])
def test_a_failure_counts_up_to_the_very_end_of_the_validity_interval(host, gap, ends):
    job, master = running(host, attempt_failures_validity_interval=5000)
    exits(host, master, 1)
    master = run_master(host, job)
    host.advance(gap)
    exits(host, master, 1)
    assert job.state == ends


def test_attempts_that_no_longer_count_leave_the_store(host):
    job, _ = running(host, attempt_failures_validity_interval=10)
    deleted = []
    for _ in range(4):
        host.advance(100)
        emitted = host.send(attempt.Fail(job.current_attempt.id))
        deleted += [e.id.attempt_id for e in emitted if isinstance(e, effects.DeleteAttempt)]
    assert deleted == [1, 2]


def test_only_running_containers_are_kept_and_their_news_outlives_the_attempt(host):
    job, master = running(host, keep_containers_across_application_attempts=True)
    kept, done = run_task(host, job), run_task(host, job)
    unused = host.allocate(job, kept.node)
    exits(host, done, 0)
    host.send(attempt.DeliverCompletions(job.current_attempt.id))
    exits(host, master, 1)
    assert (kept.state, unused.state) == ("RUNNING", "KILLED")
    assert [status.container_id for _, status in job.completions] == [done.id, unused.id]
    exits(host, run_master(host, job), 1)
    assert (job.state, kept.state) == ("FAILED", "KILLED")


def test_a_completion_is_acknowledged_only_at_the_next_delivery(host):
    job, _ = running(host)
    exits(host, task := run_task(host, job), 0)
    host.send(attempt.DeliverCompletions(job.current_attempt.id))
    assert task.node.orders is None
    host.send(attempt.DeliverCompletions(job.current_attempt.id))
    assert list(task.node.orders.forget_containers) == [task.id]


def test_an_unmanaged_master_has_no_container_and_no_retry(host):
    job = host.submit("job", unmanaged_am=True)
    assert path(job.current_attempt) == ["SUBMITTED", "LAUNCHED_UNMANAGED_SAVING", "LAUNCHED"]
    host.advance(host.engine.settings.master_expiry)
    assert job.diagnostics == (
        f"Unmanaged application {job.id} failed due to ApplicationMaster for attempt "
        f"{job.current_attempt.id} timed out. Failing the application."
    )


def test_an_ending_shows_only_once_it_is_saved(host):
    job, master = running(host, max_app_attempts=1)
    host.hold.update(SAVES)
    exits(host, master, 7)
    first = job.current_attempt
    assert (first.state, first.public_state, first.diagnostics) == ("FINAL_SAVING", "RUNNING", "")
    assert first.finish_time == host.now
    answer_held(host)
    assert (first.master_exit_status, first.host, job.state) == (7, "N/A", "FAILED")


def test_the_target_moves_on_if_the_master_exits_while_saving(host):
    job, master = running(host)
    host.hold.update(SAVES)
    host.send(attempt.Unregistered(job.current_attempt.id, FinalApplicationStatus.SUCCEEDED))
    assert [held.stored.state for held in host.held] == ["FINISHED", "FINISHED"]
    exits(host, master, 0)
    answer_held(host)
    assert path(job)[-2:] == path(job.current_attempt)[-2:] == ["FINAL_SAVING", "FINISHED"]


@pytest.mark.parametrize(("limit", "ends"), [(2, "KILLED"), (1, "FAILED")])
def test_killing_does_not_promise_killed(host, limit, ends):
    job, master = running(host, max_app_attempts=limit)
    host.hold.update(SAVES)
    exits(host, master, 1)
    host.send(app.Kill(job.id, "by alice"))
    assert (job.state, job.public_state) == ("KILLING", "RUNNING")
    answer_held(host)
    assert job.state == ends


def test_a_kill_ends_every_container_and_tells_the_node(host):
    job, master = running(host)
    task = run_task(host, job)
    emitted = host.send(app.Kill(job.id, "by alice"))
    assert (job.state, job.diagnostics, job.progress) == ("KILLED", "by alice", 1)
    assert task.finished_status.exit_status == -100
    assert list(task.node.orders.clean_up_containers) == [master.id, task.id]
    assert list(task.node.orders.clean_up_apps) == [job.id]
    assert effects.StopMaster(job.current_attempt.id, master.allocation) in emitted


def test_expiry_in_finishing_is_no_failure(host):
    job, _ = running(host)
    host.send(attempt.Unregistered(job.current_attempt.id, FinalApplicationStatus.SUCCEEDED))
    host.advance(host.engine.settings.master_expiry)
    assert (job.state, job.final_status) == ("FINISHED", "SUCCEEDED")


def test_an_acquired_container_expires_unless_it_is_launched():
    host = MemoryHost(Settings(allocation_expiry=10))
    job, master = running(host)
    idle, waiting = host.allocate(job, master.node), host.allocate(job, master.node)
    host.send(container.Acquired(idle.id))
    host.advance(10)
    assert (master.state, idle.state, waiting.state) == ("RUNNING", "EXPIRED", "ALLOCATED")


def test_lifetime_runs_from_submission(host):
    job = host.submit("job", application_timeouts={ApplicationTimeoutType.LIFETIME: 5})
    host.advance(4999)
    assert job.state == "ACCEPTED"
    host.advance(1)
    assert (job.state, "exceeded the lifetime period" in job.diagnostics) == ("KILLED", True)


def test_diagnostics_keep_their_end_counted_in_java_chars():
    host = MemoryHost(Settings(diagnostics_limit_kc=1))
    first = host.submit("job").current_attempt
    host.send(attempt.Fail(first.id, "x" * 100 + "😀" * 512 + "!"))
    assert first.diagnostics == (
        "Diagnostic messages truncated, showing last 1024 chars out of 1125:\n...?"
        + "😀" * 511
        + "!"
    )


def test_a_master_is_kept_off_a_host_where_it_failed():
    host = MemoryHost(Settings(master_blacklisting=True, master_blacklist_limit=0.9))
    host.add_node("bad:1"), host.add_node("good:1")
    job, master = running(host)
    exits(host, master, 1)
    (asked,) = job.current_attempt.awaiting
    assert asked.avoid == ("bad",)


@pytest.mark.parametrize(
    ("reports", "live", "ended"),
    [
        ([], "NOT_START", "NOT_START"),
        (["a SUCCEEDED"], "RUNNING", "RUNNING"),
        (["a SUCCEEDED", "b SUCCEEDED"], "RUNNING", "SUCCEEDED"),
        (["a SUCCEEDED", "b FAILED"], "RUNNING", "FAILED"),
        (["a RUNNING_WITH_FAILURE", "a RUNNING"], "RUNNING_WITH_FAILURE", "RUNNING_WITH_FAILURE"),
    ],
)
def test_log_aggregation_rolls_up(reports, live, ended):
    host = MemoryHost(Settings(log_aggregation=True))
    job = host.submit("job")
    for name in "ab":
        host.send(app.AppRunningOnNode(job.id, NodeId(name, 1)))
    for name, status in map(str.split, reports):
        report = LogAggregationReport(job.id, LogAggregationStatus(status))
        host.send(app.NoteLogAggregation(job.id, NodeId(name, 1), report))
    assert job.log_aggregation_status == live
    host.send(app.Kill(job.id))
    assert job.log_aggregation_status == ended
    host.advance(host.engine.settings.log_aggregation_timeout)
    assert job.log_aggregation_status == (ended if ended in ("SUCCEEDED", "FAILED") else "TIME_OUT")


def test_completed_applications_are_evicted_in_order_of_completion():
    host = MemoryHost(Settings(max_completed_applications=1))
    (first, _), (second, master) = running(host), running(host)
    host.send(app.Kill(second.id))
    assert effects.DeleteApplication(second.id) in host.send(app.Kill(first.id))
    assert list(host.engine.apps) == [first.id]
    assert master.id not in host.engine.containers
    assert len(host.engine.attempts) == 1
