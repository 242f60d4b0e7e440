"""The calls that change a job. They are all that is stored, and each is an input of the engine.

A job is an application, and a run is an attempt whose master's container is the job's process.
Each call sends the events that YARN's client, scheduler, master and node would send.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum, auto

from attrs import define, field

from yarnsm.jobs import words
from yarnsm.jobs.facts import JobFacts
from yarnsm.lifecycles import app, attempt, container
from yarnsm.lifecycles.app.log_aggregation import LogAggregation
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import Creation, Update
from yarnsm.lifecycles.node import Node
from yarnsm.records import (
    ApplicationId,
    ApplicationSubmissionContext,
    Container,
    ContainerId,
    ContainerState,
    ContainerStatus,
    ExitStatus,
    FinalApplicationStatus,
    NodeId,
    Resource,
    Submitter,
    record,
)


class RunOutcome(StrEnum):
    """How a run ended."""

    EXITED = auto()
    LOST = auto()
    TIMED_OUT = auto()
    KILLED = auto()


_STATUS_WITHOUT_EXIT = {
    RunOutcome.LOST: ExitStatus.ABORTED.value,
    RunOutcome.TIMED_OUT: ExitStatus.KILLED_BY_APPMASTER.value,
    RunOutcome.KILLED: ExitStatus.KILLED_BY_RESOURCEMANAGER.value,
}


@define(eq=False, repr=False, kw_only=True)
class JobApp(app.App):
    """An application whose retries and diagnostics are those of a plain job."""

    facts: JobFacts
    run_containers: list[container.RMContainer] = field(factory=list)

    @property
    def diagnostics(self) -> str:
        return words.why_ended(self.public_state, self.facts)

    def may_retry(self, now: int) -> bool:
        # YARN goes by exit status, and with a limit of 1 forbids even the retries that are free.
        return self.facts.may_retry


@record
class SubmitJob(Creation[JobApp]):
    """Submit a job. Durations are milliseconds, and `metadata` is JSON."""

    machine = "app"
    id: ApplicationId
    job: str
    max_attempts: int = 1
    priority: int = 0
    timeout: int | None = None
    run_timeout: int | None = None
    backoff: Sequence[int] = ()
    metadata: str = "{}"

    def build(self, ctx: Context) -> JobApp:
        ctx.send(app.Start(self.id))
        return JobApp(
            id=self.id,
            facts=JobFacts(self, ctx.now),
            context=ApplicationSubmissionContext(
                self.id, self.job, priority=self.priority, application_type="JOB"
            ),
            submitter=Submitter("N/A"),
            max_attempts=self.max_attempts,
            submit_time=ctx.now,
            start_time=ctx.now,
            deadline=None if self.timeout is None else ctx.now + self.timeout,
            log_aggregation=LogAggregation(False, 0),
        )


@record
class _JobUpdate(Update[JobApp]):
    machine = "app"
    id: ApplicationId
    job: str


@record
class StartRun(_JobUpdate):
    run: int
    host: str

    def note(self, facts: JobFacts, time: int) -> None:
        facts.start_run(self.run, self.host, time)

    def apply(self, job: JobApp, ctx: Context) -> None:
        self.note(job.facts, ctx.now)
        assert job.current_attempt is not None
        id, where, size = ContainerId(job.current_attempt.id, 1), NodeId(self.host, 0), Resource()
        # The host places the run, so its node is none of the engine's, and is told nothing.
        node = Node(id=where, capability=size, http_port=0, rack="", version="", rejoined=False)
        job.containers[id] = node.containers[id] = granted = container.RMContainer(
            id=id,
            app=job,
            node=node,
            allocation=Container(id, where, size),
            confirmed_resource=size,
            creation_time=ctx.now,
        )
        job.run_containers.append(granted)
        ctx.add(granted)
        ctx.send(container.Start(id))


@record
class EndRun(_JobUpdate):
    run: int
    outcome: RunOutcome
    exit_code: int | None = None
    diagnostics: str = ""

    @property
    def uses_attempt(self) -> bool:
        return bool(self.exit_code) or self.outcome is RunOutcome.TIMED_OUT

    def note(self, facts: JobFacts, time: int) -> None:
        facts.end_run(self, time)

    def apply(self, job: JobApp, ctx: Context) -> None:
        self.note(job.facts, ctx.now)
        _end_container(self, job, ctx)


@record
class KillJob(_JobUpdate):
    reason: str = ""
    timed_out: bool = False

    def note(self, facts: JobFacts, time: int) -> None:
        facts.kill = self
        if run := facts.live_run:
            facts.end_run(EndRun(self.id, self.job, run.number, RunOutcome.KILLED), time)

    def apply(self, job: JobApp, ctx: Context) -> None:
        run = job.facts.live_run
        self.note(job.facts, ctx.now)
        ctx.send(app.Kill(self.id))
        if run and run.end:
            _end_container(run.end, job, ctx)


LaterCall = StartRun | EndRun | KillJob
Call = SubmitJob | LaterCall
TimedCall = tuple[int, Call]


def _end_container(end: EndRun, job: JobApp, ctx: Context) -> None:
    id = job.run_containers[-1].id
    if end.exit_code is None:
        text = f"The run {words.how_ended(end, job.facts)}."
        ctx.send(container.Kill(id, text, _STATUS_WITHOUT_EXIT[end.outcome]))
        return
    if end.exit_code == 0:
        ctx.send(attempt.Unregistered(id.attempt_id, FinalApplicationStatus.SUCCEEDED))
    code = (end.exit_code + 2**31) % 2**32 - 2**31  # Windows' codes have no sign
    status = ContainerStatus(id, ContainerState.C_COMPLETE, None, code, end.diagnostics)
    ctx.send(container.Finished(id, status))
