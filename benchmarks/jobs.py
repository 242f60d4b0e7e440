"""The job service: beside raw SQLite, beside stock `transitions`, and with a long past."""

from __future__ import annotations

import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.durable import store_pragmas
from benchmarks.errors import check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_a_new_process, in_turns, resident_bytes, timed
from benchmarks.stock_jobs import StockJobs
from yarnsm import Jobs
from yarnsm.jobs.calls import EndRun, RunOutcome, StartRun, SubmitJob
from yarnsm.jobs.entry import Entry
from yarnsm.jobs.sqlite import SQLiteJobStore
from yarnsm.records import ApplicationId

PEERS = {
    "a Machine a job": StockJobs,
    "a Machine a job, no to_X": partial(StockJobs, auto_transitions=False),
    "one Machine, no to_X": partial(StockJobs, shared=True, auto_transitions=False),
}
_METADATA = {"argv": ["python", "nightly.py", "--day", "2024-03-01"]}


def run(quick: bool) -> Results:
    yield "A job is submitted, found among the waiting, started and finished with 0."
    with tempfile.TemporaryDirectory() as folder:
        yield from _durable(Path(folder), 20 if quick else 300)
        yield from _in_memory(200 if quick else 10_000)
        yield from _long_past(Path(folder), 10_000 if quick else 1_000_000)


def serve(service: Any, count: int) -> float:
    """Return the seconds that so many jobs take."""

    def work() -> None:
        for number in range(count):
            service.submit(f"job {number}", max_attempts=3, metadata=_METADATA)
            for job in service.waiting():
                service.start(job.id, host="w1").finish(0)

    seconds, _ = timed(work)
    finished = sum(service[f"job {number}"].state == "FINISHED" for number in range(count))
    check("finished jobs", finished, count)
    return seconds


def raw_commits(source: Path, target: Path) -> float:
    """Return the seconds to put a store's calls, already encoded, in one table, a commit each."""
    with closing(sqlite3.connect(source)) as db:
        [(schema,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'calls'")
        rows = db.execute("SELECT * FROM calls").fetchall()
    with closing(sqlite3.connect(target, isolation_level=None)) as db:
        for name, value in store_pragmas().items():
            db.execute(f"PRAGMA {name} = {value}")
        db.execute(schema)
        seconds, _ = timed(db.executemany, "INSERT INTO calls VALUES (?, ?, ?, ?)", rows)
        check("rows committed", db.execute("SELECT count(*) FROM calls").fetchone()[0], len(rows))
    return seconds


def fill(path: Path, count: int) -> None:
    """Write finished jobs through the store itself, in one commit."""
    with closing(SQLiteJobStore(path)) as store, store.transaction():
        for number in range(1, count + 1):
            ids = ApplicationId(1_700_000_000_000, number), f"old {number}"
            store.save(entry := Entry(number, [(0, SubmitJob(*ids))]))
            for call in StartRun(*ids, 1, "w1"), EndRun(*ids, 1, RunOutcome.EXITED, 0):
                entry.take(0, call)
                store.save(entry)


def open_and_use(path: Path, id: str) -> tuple[float, int]:
    """Return the seconds to open a store and see what waits, and the memory after one more job."""
    seconds, jobs = timed(Jobs, path)
    with jobs:
        seconds += timed(jobs.waiting)[0]
        jobs.start(jobs.submit(id).id).finish(0)
        check("an old job", jobs["old 1"].report().final_status, "SUCCEEDED")
        return seconds, resident_bytes()


def _durable(folder: Path, count: int) -> Results:
    ours, logged, raw = [], [], []
    for turn in range(5):
        with Jobs(folder / f"{turn}.db") as jobs:
            ours.append(serve(jobs, count))
        raw.append(raw_commits(folder / f"{turn}.db", folder / f"raw {turn}.db"))
        with Jobs(folder / f"logged {turn}.db", log=folder / f"{turn}.jsonl") as jobs:
            logged.append(serve(jobs, count))
    yield Figure("durable", [count / seconds for seconds in ours], "a second")
    yield Figure("our time / that of its three raw commits", ratios(ours, raw), "x", at_most=2)
    yield Figure("the same, with an event log", ratios(logged, raw), "x")


def _in_memory(count: int) -> Results:
    def sample(make: Any) -> float:
        return serve(make(), count)

    makers = {"ours": Jobs, **PEERS}
    seconds = in_turns({name: partial(sample, make) for name, make in makers.items()}, 5)
    yield Figure("in memory", [count / each for each in seconds["ours"]], "a second")
    for name in PEERS:
        yield Figure(f"our rate / {name}", ratios(seconds[name], seconds["ours"]), "x", at_least=1)


def _long_past(folder: Path, count: int) -> Results:
    few, many = folder / "few.db", folder / "many.db"
    fill(few, 1000)
    fill(many, count)
    turns = [
        [in_a_new_process(open_and_use, path, f"new {n}") for path in (few, many)] for n in range(7)
    ]
    yield f"{count:,} finished jobs take {many.stat().st_size / 1e6:,.0f} MB on disk."
    yield Figure(f"start-up with {count:,}", [1000 * big[0] for _, big in turns], "ms")
    for index, what in enumerate(("start-up", "memory")):
        shares = [big[index] / small[index] for small, big in turns]
        yield Figure(f"{what}, {count:,} finished / 1,000", shares, "x", at_most=1.5)
