"""A simulated client, which submits a job, may kill it, and runs an unmanaged master."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from yarnsm import protocol as p
from yarnsm.hosting import (
    ApplicationNotFoundError,
    Caller,
    InvalidResourceRequestError,
    ResourceManager,
    StoppedError,
    StoreError,
)
from yarnsm.lifecycles import app, attempt
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Step
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationId,
    ApplicationSubmissionContext,
    ContainerId,
)
from yarnsm.simulation.actors.master import Master
from yarnsm.simulation.actors.network import Link
from yarnsm.simulation.actors.processes import MASTER
from yarnsm.simulation.faults.kinds import Fault
from yarnsm.simulation.workload import Job

if TYPE_CHECKING:
    from yarnsm.simulation.actors.node import WorkerNode
    from yarnsm.simulation.world import World

_START_UP = 100
_WRONG_QUEUE = 0.02
_EARLY_START = 0.05
_TRIES_THAT_COUNT = 20
_BEFORE_LAUNCH = attempt.State.SUBMITTED, attempt.State.LAUNCHED_UNMANAGED_SAVING
_HAS_MASTER = attempt.State.ALLOCATED_SAVING


class Client:
    def __init__(self, world: World, name: str, job: Job) -> None:
        self._world, self.name, self.job = world, name, job
        self._caller, self._queue = Caller(job.user), job.queue
        self._link = Link(world, f"{name}'s client")
        self._arrived_at = world.loop.now
        self._waited = False
        self._tries: Counter[int | None] = Counter()
        self.app_id: ApplicationId | None = None
        self.master: Master | None = None
        self.submitted = self.refused = False
        self.outcome: str | None = None
        # What a real job would keep in HDFS for its later attempts.
        self.done: set[int] = set()
        self.started: dict[ContainerId, int] = {}
        if world.injector.draw(Fault.MISUSE, name, _WRONG_QUEUE):
            world.trace.fault(f"{name} names a queue that does not exist")
            self._queue = "no-such-queue"

    def submit(self) -> None:
        try:
            if self.app_id is None:
                self.app_id = self._link.call("request for an id", _new_id)
                self._world.clients[self.app_id] = self
            request = p.SubmitApplicationRequest(self._submission())
            self._link.call(
                "submission", lambda rm: rm.client.submit_application(request, self._caller)
            )
        except (StoppedError, StoreError, InvalidResourceRequestError):
            self._world.loop.after(self._world.heartbeat, self.submit)
        else:
            self.submitted = True
            self._leave_if_over()

    def kill(self, link: Link | None = None) -> None:
        """Ask for a kill until it is confirmed, as Hadoop's client does."""
        assert self.app_id is not None
        request = p.KillApplicationRequest(self.app_id)
        link = link or Link(self._world, f"{self.name}'s killer")
        try:
            if link.call(
                "kill", lambda rm: rm.client.force_kill_application(request, self._caller)
            ).is_kill_completed:
                self._world.checker.on_killed(self)
                return
        except ApplicationNotFoundError:
            return
        except (StoppedError, StoreError):
            pass
        self._world.loop.after(self._world.heartbeat, self.kill, link)

    def notice_restart(self, rm: ResourceManager) -> None:
        """Record the outcome of an application that the store refused, or recovery evicted."""
        if self.outcome is None and self.submitted and self.app_id not in rm.engine.apps:
            stored = self._world.checker.stored_final_states.get(self.app_id, "FAILED")
            self.outcome = "SUCCEEDED" if stored == "FINISHED" else str(stored)
            self._leave_if_over()

    def start_master(
        self,
        attempt_id: ApplicationAttemptId,
        worker: WorkerNode | None = None,
        on_exit: Callable[[int], object] = lambda code: None,
        start_up: int = _START_UP,
    ) -> Master:
        master = Master(self._world, self, attempt_id, worker, on_exit)
        if self.master is None or self.master.attempt_id <= attempt_id:
            self.master = master
        master.start(start_up)
        return master

    def expect_work(self, task: int | None, length: int) -> None:
        """Count started work as progress, unless it has been started too many times."""
        self._tries[task] += 1
        if self._tries[task] <= _TRIES_THAT_COUNT:
            self._world.note_progress(length)

    def finish(self, task: int) -> None:
        self.done.add(task)
        self._world.note_progress()

    def observe(self, entity: YarnEntity, step: Step) -> None:
        world = self._world
        if isinstance(entity, app.App) and entity.ended and self.outcome is None:
            finished = entity.state is app.State.FINISHED
            self.outcome = str(entity.final_status if finished else entity.state)
            world.tally.turnarounds.append(world.loop.now - self._arrived_at)
            self._leave_if_over()
        elif isinstance(entity, attempt.Attempt):
            if step.target is _HAS_MASTER and not self._waited:
                self._waited = True
                world.tally.master_waits.append(world.loop.now - self._arrived_at)
            if self.job.master is None and self.master is None:
                self._launch_unmanaged(entity.id, step)

    def _launch_unmanaged(self, attempt_id: ApplicationAttemptId, step: Step) -> None:
        if step.target is attempt.State.LAUNCHED:
            self.start_master(attempt_id)
        elif step.target in _BEFORE_LAUNCH and self._world.injector.draw(
            Fault.MISUSE, f"{self.name} in {step.target}", _EARLY_START
        ):
            self._world.trace.fault(f"{self.name}'s master does not wait for LAUNCHED")
            self.start_master(attempt_id, start_up=0)

    def _leave_if_over(self) -> None:
        if self.submitted and self.outcome is not None:
            self._world.tally.outcomes[self.outcome] += 1
            del self._world.active[self.name]
            self._world.note_progress()

    def _submission(self) -> ApplicationSubmissionContext:
        job = self.job
        return ApplicationSubmissionContext(
            self.app_id,
            self.name,
            self._queue,
            am_container_spec=None if job.master is None else MASTER,
            resource=job.master,
            unmanaged_am=job.master is None,
            max_app_attempts=job.max_attempts,
            keep_containers_across_application_attempts=job.keeps_containers,
        )


def _new_id(rm: ResourceManager) -> ApplicationId:
    return rm.client.get_new_application().application_id
