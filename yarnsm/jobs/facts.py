"""The data that a job's calls have set so far. Its state comes from the tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrs import define, field

if TYPE_CHECKING:
    from yarnsm.jobs.calls import EndRun, KillJob, SubmitJob


@define(eq=False)
class RunFacts:
    number: int
    host: str
    start_time: int
    finish_time: int | None = None
    end: EndRun | None = None


@define(eq=False)
class JobFacts:
    submission: SubmitJob
    submit_time: int
    runs: list[RunFacts] = field(factory=list)
    live_run: RunFacts | None = None
    failures: int = 0
    kill: KillJob | None = None

    @property
    def may_retry(self) -> bool:
        return self.failures < self.submission.max_attempts

    def start_run(self, number: int, host: str, time: int) -> None:
        self.live_run = RunFacts(number, host, time)
        self.runs.append(self.live_run)

    def end_run(self, end: EndRun, time: int) -> None:
        if run := self.live_run:  # a log may begin after its start
            run.end, run.finish_time, self.live_run = end, time, None
        self.failures += end.uses_attempt
