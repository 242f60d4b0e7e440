"""The job service's calls on stock `transitions`, with no checks, timers, lock or reports."""

from __future__ import annotations

import time
from typing import Any

from transitions import Machine

TABLE: dict[str, Any] = {
    "states": ["ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"],
    "initial": "ACCEPTED",
    "transitions": [
        ["start", "ACCEPTED", "RUNNING"],
        ["succeed", "RUNNING", "FINISHED"],
        ["fail", "RUNNING", "ACCEPTED", "may_retry"],
        ["fail", "RUNNING", "FAILED"],
        ["lose", "RUNNING", "ACCEPTED"],
        ["kill", ["ACCEPTED", "RUNNING"], "KILLED"],
    ],
}


class StockJob:
    def __init__(self, id: str, max_attempts: int, metadata: object) -> None:
        self.id, self.max_attempts, self.metadata = id, max_attempts, metadata
        self.runs: list[StockRun] = []

    def may_retry(self) -> bool:
        return len(self.runs) < self.max_attempts


class StockRun:
    def __init__(self, service: StockJobs, job: Any, host: str) -> None:
        self.service, self.job, self.host, self.start_time = service, job, host, time.time()

    def finish(self, exit_code: int) -> None:
        self.exit_code, self.finish_time = exit_code, time.time()
        self.job.fail() if exit_code else self.job.succeed()
        if self.job.state == "ACCEPTED":
            self.service.queue[self.job.id] = self.job
        elif self.service.shared:
            self.service.shared.remove_model(self.job)  # adding one searches all that are there


class StockJobs(dict[str, Any]):
    def __init__(self, *, shared: bool = False, auto_transitions: bool = True) -> None:
        self.table = {**TABLE, "auto_transitions": auto_transitions}
        self.shared = Machine(None, **self.table) if shared else None
        self.queue: dict[str, Any] = {}

    def submit(self, id: str, *, max_attempts: int, metadata: object) -> None:
        job = self[id] = self.queue[id] = StockJob(id, max_attempts, metadata)
        self.shared.add_model(job) if self.shared else Machine(job, **self.table)

    def waiting(self) -> list[Any]:
        return list(self.queue.values())

    def start(self, id: str, host: str) -> StockRun:
        job = self.queue.pop(id)
        job.start()
        job.runs.append(StockRun(self, job, host))
        return job.runs[-1]
