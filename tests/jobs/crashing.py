"""Runs jobs in child processes that SIGKILL ends at seeded points, and notes what each was told.

A point is a count of Python calls, or of SQLite's own steps, so it may be inside a commit.
"""

import json
import os
import random
import signal
import sys
from itertools import count

from yarnsm import Jobs
from yarnsm.hosting import StoreError


def note(diary, **entry):
    os.write(diary, json.dumps(entry).encode() + b"\n")


def describe(job):
    return {"id": job.id, "state": job.state, "runs": [(r.host, r.exit_code) for r in job.runs]}


def fuse(steps):
    left = count(steps, -1)

    def burn(*details):
        if not next(left):
            os.kill(os.getpid(), signal.SIGKILL)

    return burn


def reopen(store):
    """PostgreSQL takes a moment to notice that the last life is over."""
    while True:
        try:
            return Jobs(store, log="events.jsonl")
        except StoreError as error:
            if "://" not in store or "another writer" not in str(error):
                raise


def live(store, life, diary):
    dice = random.Random(life)
    in_sqlite = life % 4 == 0 and "://" not in store
    if not in_sqlite:
        sys.setprofile(fuse(dice.randrange(80_000)))
    jobs = reopen(store)
    if in_sqlite:
        jobs._registry.store._db.set_progress_handler(fuse(dice.randrange(1500)), 1)
    for number in count():
        for run in jobs.running():
            run.lost() if dice.random() < 0.3 else run.finish(dice.choice([0, 0, 1, 2]))
            note(diary, **describe(run.job))
        if len(jobs.waiting()) < 2:
            note(diary, **describe(jobs.submit(f"{life}/{number}", max_attempts=2)))
        job = dice.choice(jobs.waiting())
        jobs.start(job.id, f"host{life}")
        note(diary, **describe(job))
        if dice.random() < 0.15:
            jobs.kill(job.id)
            note(diary, **describe(job))


def main(store, seed, kills):
    diary = os.open("diary", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    warm_up = Jobs(log=os.devnull)  # or most points would fall in work that is done only once
    for code in 0, 1:
        warm_up.start(warm_up.submit(str(code)).id).finish(code)
    if "://" in store:
        reopen(store).close()
    for life in range(seed * kills, (seed + 1) * kills):
        if not (child := os.fork()):
            live(store, life, diary)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
    with reopen(store) as jobs:
        for run in jobs.running():
            run.lost()
        while waiting := jobs.waiting():
            jobs.start(waiting[0].id).finish(0)
        for job in jobs.values():
            note(diary, **describe(job), last=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
