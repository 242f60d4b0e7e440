"""One run: a ResourceManager, its nodes and its jobs, from the first arrival until all is quiet."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from random import Random

from yarnsm.hosting import Cluster, InvalidResourceRequestError, ResourceManager, YarnError
from yarnsm.lifecycles import container
from yarnsm.lifecycles.effects import Request
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Outcome, Step
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationId,
    Container,
    ContainerId,
    NodeId,
    Resource,
)
from yarnsm.simulation.actors.client import Client
from yarnsm.simulation.actors.manager import Manager
from yarnsm.simulation.actors.node import WorkerNode
from yarnsm.simulation.faults.injector import FaultInjector
from yarnsm.simulation.faults.kinds import Fault
from yarnsm.simulation.faults.triggers import trigger_faults
from yarnsm.simulation.invariants.checker import LIVENESS, InvariantChecker
from yarnsm.simulation.invariants.completions import CompletionChecker
from yarnsm.simulation.invariants.constraints import ConstraintChecker
from yarnsm.simulation.invariants.maximums import MaximumChecker
from yarnsm.simulation.invariants.reservations import ReservationChecker
from yarnsm.simulation.logs import EventLogBuffer
from yarnsm.simulation.loop import EventLoop
from yarnsm.simulation.plan import Plan
from yarnsm.simulation.results.meter import QueueMeter
from yarnsm.simulation.results.tally import Tally
from yarnsm.simulation.results.trace import Trace

_BEATS_OF_FAULTS = 30
"""After each arrival."""
_BEATS_BEFORE_SKIPPING = 30
_LONGEST_LAG = 4


class World:
    def __init__(self, plan: Plan, *, logged: bool = False) -> None:
        self.plan, settings = plan, plan.settings
        self.heartbeat = settings.heartbeat_interval
        self.longest_silence = settings.allocation_expiry + 2 * settings.node_expiry
        """After which a master gives up on a container."""
        self._stall_timeout = 3 * (self.longest_silence + settings.master_expiry)
        self.loop = EventLoop()
        self.injector = FaultInjector(plan.seed, plan.faults, plan.only)
        self.logs, self.tally, self.trace = EventLogBuffer(logged), Tally(), Trace(self)
        self.checker, self.completions = InvariantChecker(self), CompletionChecker(self)
        self.maximums, self.constraints = MaximumChecker(self), ConstraintChecker(self)
        self.reservations, self.meter = ReservationChecker(self), QueueMeter(self)
        self.manager = Manager(self)
        workers = (WorkerNode(self, index, size) for index, size in enumerate(plan.nodes))
        self.workers = {worker.name: worker for worker in workers}
        self.hosts, self._size = list(self.workers), sum(plan.nodes, Resource())
        self.clients: dict[ApplicationId, Client] = {}
        self.active: dict[str, Client] = {}
        self.probing = False
        self._expected = deque(plan.jobs.items())
        self._skipped = self._busy_until = self._faults_until = 0
        self.reserved_until = 0
        """By the wall clock, when the last reservation ends."""

    @property
    def elapsed(self) -> int:
        """The time since the start, with what was skipped."""
        return self.loop.now + self._skipped

    @property
    def has_every_node(self) -> bool:
        cluster = self.manager.cluster
        return cluster.totals.nodes == len(self.workers) and cluster.totals.capacity == self._size

    def run(self) -> None:
        """Run until every job has ended and been cleaned up, or an invariant is broken."""
        self.loop.after(0, self.manager.start)
        for index, worker in enumerate(self.workers.values()):
            self.loop.every(self.heartbeat, index * self.heartbeat // len(self.hosts), worker.beat)
        self.loop.every(self.heartbeat, self.heartbeat, self._tick)
        self.loop.after(0, self._admit_arrivals)
        self.run_until(lambda: self._stalled() if self.active else not self._expected)
        if self.checker.violation is None and (stuck := next(iter(self.active.values()), None)):
            self.checker.fail(LIVENESS, self._describe_stall(stuck), stuck.app_id)
        self.injector.paused = True
        self._settle()
        self.tally.faults.update(map(str, self.injector.injected.values()))
        self.logs.close()

    def run_until(self, done: Callable[[], object]) -> None:
        checker = self.checker
        try:
            while checker.violation is None and not done():
                self.loop.run_next()
                checker.after_action()
                self.maximums.after_action()
        except Exception as error:
            checker.on_error(error)

    def run_for(self, milliseconds: int) -> None:
        until = self.loop.now + milliseconds
        self.run_until(lambda: self.loop.now >= until)

    def observe(
        self, entity: YarnEntity, step: Step, worker: WorkerNode | None = None, past: bool = False
    ) -> None:
        """Trace, check and count a step. It is `past` if the entity may have moved on since."""
        invalid = step.outcome is Outcome.INVALID
        if (step.target is step.source and not invalid) or self.probing or self.checker.violation:
            return
        host = worker.name if worker else None
        names = entity.machine, str(step.source), step.event.name
        self.trace.step(step, host)
        self.checker.on_step(entity, step, host)
        if invalid:
            self.tally.races["{} {} {}".format(*names)] += 1
            return
        self.tally.moves[*names, str(step.target), str(entity.bound_for)] += 1
        if entity.machine in ("app", "attempt"):
            client = self.client_of(entity.id)
            client.observe(entity, step)
            if past and client.outcome:
                return
        elif isinstance(entity, container.RMContainer):
            self.maximums.on_step(entity, step)
            self.meter.on_step(entity, step)
            if step.target is container.State.ALLOCATED:
                self.constraints.on_allocation(entity)
                self.reservations.on_allocation(entity)
            elif step.target is container.State.RESERVED:
                self.reservations.on_node_reserved()
        if self.plan.faults:
            trigger_faults(self, entity, step, worker)

    def on_recovery(self, cluster: Cluster) -> None:
        for each in (self.completions, self.maximums, self.reservations):
            each.on_recovery()
        self.checker.on_recovery(cluster)

    def is_final(self, refusal: YarnError) -> bool:
        """The largest size that may be asked for falls while the largest nodes are away."""
        return not isinstance(refusal, InvalidResourceRequestError) or self.has_every_node

    def note_progress(self, length: int = 0) -> None:
        """Note that work has progressed, or will have in `length` milliseconds."""
        self._busy_until = max(self._busy_until, self.loop.now + length)

    def beats(self, rng: Random, most: int) -> int:
        """Return a random duration of up to `most` heartbeats."""
        return rng.randrange(most * self.heartbeat)

    def lag(self, fault: Fault, request: Request, chance: float) -> int:
        """Return the extra delay that a fault adds to the answer to a request, or 0."""
        what = f"{type(request).__name__} of {self.name_of(request.id)}"
        if rng := self.injector.draw(fault, what, chance):
            self.trace.fault(f"{what} takes {(lag := self.beats(rng, _LONGEST_LAG))} ms")
            return lag
        return 0

    def client_of(self, id: Hashable) -> Client:
        if isinstance(id, ApplicationAttemptId | ContainerId):
            id = id.application_id
        assert isinstance(id, ApplicationId)
        return self.clients[id]

    def worker_of(self, container: Container) -> WorkerNode:
        return self.workers[container.node_id.host]

    def rack_of(self, host: str) -> str:
        return self.workers[host].rack

    def name_of(self, id: Hashable) -> str:
        """Return an entity's name: job2, its attempt job2.1, a container job2.1.3, or node1.

        Unlike ids, names stay the same when other jobs are taken out of the run.
        """
        match id:
            case NodeId():
                return id.host
            case ApplicationAttemptId():
                return f"{self.name_of(id.application_id)}.{id.attempt_id}"
            case ContainerId():
                epoch = f"e{id.epoch}" if id.epoch else ""
                return f"{self.name_of(id.attempt_id)}.{id.id % 2**40}{epoch}"
            case ApplicationId() if id in self.clients:
                return self.clients[id].name
        return str(id)

    def _admit_arrivals(self) -> None:
        loop, expected = self.loop, self._expected
        while expected and expected[0][1].arrival <= self.elapsed:
            self.injector.paused = False
            self._faults_until = loop.now + _BEATS_OF_FAULTS * self.heartbeat
            self.note_progress(_BEATS_OF_FAULTS * self.heartbeat)
            name, job = expected.popleft()
            self.active[name] = Client(self, name, job)
            self.active[name].arrive()
        if not expected:
            return
        wait = expected[0][1].arrival - self.elapsed
        pause = _BEATS_BEFORE_SKIPPING * self.heartbeat
        is_idle = not self.active and loop.clock.now() >= self.reserved_until
        if wait > pause and is_idle:  # only the wall clock moves, so that nothing expires
            self._skipped += wait - pause
            loop.clock.jump(wait - pause)
        loop.after(min(wait, pause), self._admit_arrivals)

    def _tick(self) -> None:
        if self.loop.now >= self._faults_until:
            self.injector.paused = True
        self.manager.try_call(ResourceManager.tick)
        if self.manager.rm and not self.probing:
            self.meter.on_tick()
            self.reservations.on_tick()

    def _stalled(self) -> bool:
        return self.loop.now > self._busy_until + self._stall_timeout

    def _describe_stall(self, stuck: Client) -> str:
        cluster = self.manager.cluster
        waiting = cluster.apps.get(stuck.app_id) if stuck.app_id else None
        text = f"{stuck.name} of {stuck.job.user} is {waiting.state if waiting else 'not admitted'}"
        if asks := [ask for ask in cluster.asks() if ask.app is waiting]:
            text += f" and waits for {asks[0].resource}"
            limits = self.manager.queues.limits.get(stuck.queue)
            if limits and limits.guarantee != cluster.totals.capacity:
                text += f" in {stuck.queue}, which holds {self.maximums.held[stuck.queue]}"
                text += f" with a guarantee of {limits.guarantee} and a maximum of {limits.maximum}"
        free = cluster.totals.capacity - cluster.totals.used
        return f"{text}; {free} is free, and nothing has moved for {self._stall_timeout // 1000} s"

    def _settle(self) -> None:
        self.note_progress()
        while self.checker.violation is None:
            self.run_for(self.heartbeat)
            if self.manager.rm is not None:
                leftover = next(self.checker.leftovers(), None)
                if leftover is None and self._at_rest():
                    return
                if leftover and self._stalled():
                    self.checker.fail(*leftover)

    def _at_rest(self) -> bool:
        """Whether no message is on its way, and no fault is still to be felt."""
        faulty_until = (
            max(each.unhealthy_until, each.cut_off_until) for each in self.workers.values()
        )
        if self.loop.clock.now() < self.reserved_until:
            return False
        now = self.loop.now
        return now > max(faulty_until) and (self.loop.only_periodic_actions_left or self._stalled())
