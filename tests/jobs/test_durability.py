import gc
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.hosting.streams import FlakyStream
from tests.jobs import sample
from yarnsm import Jobs, ResourceManager
from yarnsm.hosting import SQLiteStore, StoreError, VirtualClock
from yarnsm.jobs import JobError
from yarnsm.jobs.entry import Entry
from yarnsm.jobs.sql import SQLJobStore
from yarnsm.jobs.sqlite import SQLiteJobStore
from yarnsm.replay import replay

FORMATS = Path(__file__).parent / "formats"


def full(store):
    """Return what a statement in this store raises when the disk is full."""
    error = sqlite3.OperationalError if isinstance(store, SQLiteJobStore) else StoreError
    return error("disk is full")


def test_a_restart_changes_nothing(durable, clock):
    with Jobs(durable, clock=clock) as jobs:
        sample.fill(jobs, clock)
        before = sample.facts(jobs), jobs.running(), jobs.stopping(), jobs.waiting()
    with Jobs(durable, clock=clock) as jobs:
        assert (sample.facts(jobs), jobs.running(), jobs.stopping(), jobs.waiting()) == before
        [run] = jobs.running()
        run.finish(0)
        assert jobs["runs"].report().final_status == "SUCCEEDED"


def test_version_1_is_read_whole(clock):
    expected = Jobs(clock=clock)
    sample.fill(expected, clock)
    with Jobs(shutil.copy(FORMATS / "jobs-1.db", "jobs.db"), clock=clock) as jobs:
        assert sample.facts(jobs) == sample.facts(expected)
        assert [run.exit_code for run in jobs["nightly/ü 1"].runs] == [3, None, 0]
        assert [run.job.id for run in jobs.stopping()] == ["killed"]


def test_timers_count_the_time_that_the_host_was_down(durable, clock):
    with Jobs(durable, clock=clock) as jobs:
        jobs.submit("job", timeout=100)
        jobs.submit("run", run_timeout=10)
        jobs.submit("retry", max_attempts=2, backoff=70)
        jobs.start("run")
        jobs.start("retry").finish(1)
    with Jobs(durable, clock=(later := VirtualClock(clock.now() + 60_000))) as jobs:
        assert (jobs["run"].state, jobs["run"].runs[0].finish_time) == (
            "FAILED",
            clock.now() + 10_000,
        )
        assert (jobs.tick(), [job.id for job in jobs.waiting()]) == (10, ["job"])
        later.advance(40_000)
        assert (jobs["job"].state, [job.id for job in jobs.waiting()]) == ("KILLED", ["retry"])


@pytest.mark.usefixtures("frozen_heap")
def test_finished_jobs_leave_memory(durable):
    def entries():
        gc.collect()
        return sum(type(each) is Entry for each in gc.get_objects())

    with Jobs(durable, log="events.jsonl") as jobs:
        before = entries()
        for number in range(20):
            jobs.submit(str(number), timeout=60, run_timeout=60).report()
            jobs.start(str(number)).finish(number % 2)
        assert (jobs.tick(), entries(), len(jobs)) == (None, before, 20)


@pytest.mark.parametrize("failure", [None, KeyboardInterrupt()])
def test_a_call_that_fails_on_the_way_has_not_happened(durable, monkeypatch, failure):
    def save(store, entry, real=SQLJobStore.save):
        real(store, entry)
        raise failure or full(store)

    with Jobs(durable, log="events.jsonl") as jobs:
        job = jobs.submit("job")
        run = jobs.start("job")
        for call in (lambda: run.finish(0), lambda: jobs.kill("job"), lambda: jobs.submit("new")):
            with monkeypatch.context() as patch:
                patch.setattr(SQLJobStore, "save", save)
                with pytest.raises((StoreError, KeyboardInterrupt)):
                    call()
            assert (job.state, jobs.running(), list(jobs), jobs.stopping()) == (
                "RUNNING",
                [run],
                ["job"],
                [],
            )
        run.finish(1)
        assert job.state == "FAILED"
    result = replay("events.jsonl")
    assert (result.findings, [(a.id, a.state) for a in result.applications]) == (
        (),
        [("job", "FAILED")],
    )


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE calls SET body = CAST(replace(body, ':7', ':0') AS BLOB)",
        "DELETE FROM calls WHERE job = 2 AND position = 4",
        "DELETE FROM calls WHERE job = 2 AND position = 1",
        "UPDATE jobs SET ending = 'FINISHED' WHERE id = 'fails'",
    ],
)
def test_a_damaged_job_is_never_misread(damage):
    with closing(sqlite3.connect(shutil.copy(FORMATS / "jobs-1.db", "jobs.db"))) as db:
        db.executescript(damage)
    with Jobs("jobs.db") as jobs, pytest.raises(StoreError, match=r"damaged.*'fails'"):
        jobs["fails"]


def test_a_file_that_is_in_use_or_is_something_else_is_refused():
    with Jobs("jobs.db"), pytest.raises(StoreError, match="another writer"):
        Jobs("jobs.db")
    ResourceManager(store=SQLiteStore("state.db")).close()
    with pytest.raises(StoreError, match="not a yarnsm job store"):
        Jobs("state.db")
    with pytest.raises(JobError, match="both the store and the event log"):
        Jobs("jobs.db", log="./jobs.db")
    with pytest.raises(FileNotFoundError):
        Jobs("jobs.db", log="missing/events.jsonl")
    Jobs("jobs.db").close()  # that failure left no lock


@contextmanager
def full_store():
    def save(store, entry):
        raise full(store)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SQLJobStore, "save", save)
        yield


def test_reads_show_what_is_stored_while_a_timeout_cannot_be(durable, clock, caplog):
    with Jobs(durable, log="log", clock=clock) as jobs:
        jobs.kill(jobs.submit("over").id)
        jobs.submit("retry", max_attempts=2, backoff=1)
        jobs.start("retry").finish(1)
        job, run = jobs.submit("slow", run_timeout=5), jobs.start("slow")
        clock.advance(5000)
        with full_store():
            assert (job.state, run.outcome, run.status().state) == ("RUNNING", None, "C_RUNNING")
            assert (list(jobs), len(jobs), "slow" in jobs) == (["over", "retry", "slow"], 3, True)
            assert (jobs.waiting(), jobs.running(), jobs.stopping()) == ([jobs["retry"]], [run], [])
            assert jobs.wait("over").report().state == "KILLED"
            for call in jobs.tick, run.lost, lambda: jobs.start("retry"), lambda: jobs.wait("slow"):
                with pytest.raises(StoreError, match="disk is full"):
                    call()
                assert job.state == "RUNNING"
        assert caplog.text.count("disk is full") == 1
        clock.advance(1000)
        assert (job.state, run.finish_time, jobs.stopping()) == (
            "FAILED",
            run.start_time + 5000,
            [run],
        )
    assert logged("log") == (set(), {"over": "KILLED", "retry": "ACCEPTED", "slow": "FAILED"})


def test_retention_that_cannot_be_stored_stops_no_read_and_is_tried_again(
    durable, clock, monkeypatch
):
    def prune(store, *arguments):
        tries.append(arguments)
        raise full(store)

    tries = []
    with Jobs(durable, keep_for=5, clock=clock) as jobs:
        jobs.kill(jobs.submit("old").id)
        clock.advance(5000)
        with monkeypatch.context() as patch:
            patch.setattr(SQLJobStore, "prune", prune)
            assert (list(jobs), jobs["old"].state, len(tries)) == (["old"], "KILLED", 1)
        assert (jobs.tick(), list(jobs)) == (None, [])


def logged(path):
    result = replay(path)
    return {each.kind for each in result.findings}, {a.id: a.state for a in result.applications}


def test_log_lines_that_are_held_outlast_a_call_that_the_store_refuses():
    Path("logs").mkdir()
    with Jobs("jobs.db", log="logs/log") as jobs:
        jobs.submit("live")
        Path("logs").rename("away")
        for id in "ab":
            jobs.submit(id)
            jobs.start(id).finish(1)
            with full_store(), pytest.raises(StoreError):
                jobs.submit("refused")
        Path("away").rename("logs")
        jobs.kill("live")
    assert logged("logs/log") == (set(), {"live": "KILLED", "a": "FAILED", "b": "FAILED"})


@pytest.mark.parametrize("then", ["close", "mend and go on", "go on and mend"])
def test_log_lines_that_are_lost_before_such_a_call_are_a_gap(then):
    with Jobs("jobs.db", log=(stream := FlakyStream())) as jobs:
        jobs.kill(jobs.submit("before").id)
        stream.broken = True
        jobs.kill(jobs.submit("lost").id)
        with full_store(), pytest.raises(StoreError):
            jobs.submit("refused")
        if then != "close":
            stream.broken = then == "go on and mend"
            jobs.submit("after")
        stream.broken = False
    Path("log").write_text(stream.getvalue())
    assert logged("log")[0] == {"gap"}


def test_any_id_survives_a_restart(durable):
    longest = "".join(map(chr, range(0x4E00, 0x4E00 + 4096)))
    ids = ["\0", "%00", "'; --\\", "? %s", "a", "A", "a ", longest]
    with Jobs(durable) as jobs:
        for id in ids:
            jobs.kill(jobs.submit(id, metadata=id).id)
    with Jobs(durable) as jobs:
        assert list(jobs) == [jobs[id].metadata for id in ids] == ids


def test_retention_drops_many_pages_at_once(durable, monkeypatch):
    monkeypatch.setattr("yarnsm.jobs.sql._PAGE", 7)
    with Jobs(durable) as jobs:
        for number in range(110):
            jobs.kill(jobs.submit(str(number)).id)
    with Jobs(durable, keep=2) as jobs:
        assert list(jobs) == ["108", "109"]
