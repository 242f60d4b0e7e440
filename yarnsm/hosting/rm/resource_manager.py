"""YARN's whole lifecycle around a scheduler, in one object."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

from yarnsm import protocol
from yarnsm.engine import Engine
from yarnsm.hosting import hadoop_log
from yarnsm.hosting.arguments import check_input
from yarnsm.hosting.clock import Clock, SystemClock
from yarnsm.hosting.config.profiles import ResourceProfiles
from yarnsm.hosting.logfile import LogTarget
from yarnsm.hosting.rm.access import ANONYMOUS, Caller
from yarnsm.hosting.rm.client import ClientService
from yarnsm.hosting.rm.core import Core
from yarnsm.hosting.rm.launcher import Launcher
from yarnsm.hosting.rm.master import MasterService
from yarnsm.hosting.rm.observing import Metrics
from yarnsm.hosting.rm.tracker import TrackerService
from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.fifo import FifoScheduler
from yarnsm.hosting.scheduling.scheduler import Scheduler
from yarnsm.hosting.secrets import Secrets
from yarnsm.hosting.stores.base import MemoryStore, Snapshot, StateStore
from yarnsm.lifecycles import app
from yarnsm.lifecycles.context import require
from yarnsm.lifecycles.effects import Request
from yarnsm.lifecycles.inputs import Input, YarnEntity
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, State
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationId,
    ApplicationReport,
    ApplicationSubmissionContext,
    ContainerId,
    NodeId,
    Resource,
)

EntityId = ApplicationId | ApplicationAttemptId | ContainerId | NodeId

# Another thread may start an earlier timer while this one sleeps.
_LONGEST_SLEEP = 0.25


class ResourceManager:
    """Opening it recovers whatever `store` holds. It starts no thread: timers fire during calls.

    `client`, `master` and `tracker` are its three faces. With no `launcher`, a master counts as
    launched at once, and you run it yourself. `rack_of` gives a host's rack. The answers to
    effects of the classes in `hold` are not sent but collect in `held`, for tests.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        scheduler: Scheduler | None = None,
        store: StateStore | None = None,
        clock: Clock | None = None,
        launcher: Launcher | None = None,
        secrets: Secrets | None = None,
        profiles: ResourceProfiles | None = None,
        rack_of: Callable[[str], str] = lambda host: "/default-rack",
        charts: Iterable[Chart[Any, Any]] = (),
        log: LogTarget | None = None,
        hold: Collection[type[Request]] = (),
    ) -> None:
        store = MemoryStore() if store is None else store
        if isinstance(store, str | PathLike):
            raise TypeError(f"store must be a StateStore, such as SQLiteStore({store!r})")
        snapshot = store.open()
        try:
            self._core = core = Core(
                settings=settings,
                scheduler=FifoScheduler() if scheduler is None else scheduler,
                store=store,
                snapshot=snapshot,
                clock=clock or SystemClock(),
                launcher=launcher,
                secrets=secrets or Secrets(),
                profiles=profiles or ResourceProfiles(),
                charts=charts,
                log=log,
                hold=hold,
            )
            self.client = ClientService(core)
            self.master = MasterService(core)
            self.tracker = TrackerService(core, rack_of)
            self.engine: Engine = core.engine
            """For observers, and for reading inside `locked`. Never send to it directly."""
            self.hold, self.held = core.driver.hold, core.driver.held
            hadoop_log.log_start("ResourceManager")
            self._recover(snapshot)
        except BaseException:
            store.close()
            raise

    def submit(self, name: str, user: Caller | str = ANONYMOUS, **context: Any) -> ApplicationId:
        """Get an id and submit. Keywords are fields of ApplicationSubmissionContext."""
        caller = Caller(user) if isinstance(user, str) else user
        app_id = self.client.get_new_application().application_id
        context = {"application_name": name, "resource": Resource(1024, 1), **context}
        submission = ApplicationSubmissionContext(app_id, **context)
        self.client.submit_application(protocol.SubmitApplicationRequest(submission), caller)
        return app_id

    def report(self, app_id: ApplicationId, caller: Caller = ANONYMOUS) -> ApplicationReport:
        request = protocol.GetApplicationReportRequest(app_id)
        return self.client.get_application_report(request, caller).application_report

    def send(self, input: Input) -> None:
        """Send a raw event, such as one of a derived chart. An invalid one is only recorded."""
        check_input(input)
        with self._core.calls.call():
            self._core.send(input)

    @contextmanager
    def locked(self) -> Iterator[Cluster]:
        """Hold other threads off. Calls made inside share one write to the store, at the end."""
        with self._core.calls.call(durable=True):
            yield self._core.cluster

    def metrics(self) -> Metrics:
        with self._core.calls.call():
            return self._core.watch.metrics()

    def tick(self) -> float | None:
        """Fire the timers that are due, and return the seconds until the next, if there is one."""
        with self._core.calls.call():
            pass
        return self._core.calls.seconds_until_due()

    def wait(self, id: EntityId, *states: str, timeout: float | None = None) -> State:
        """Block until the entity is in one of these states, or in a final one; return which.

        Public and internal names both do, but a state that has already passed does not count.
        Timers fire meanwhile. `timeout` is in real seconds.
        """
        with self._waiting(id, states, timeout) as (future, naps):
            for nap in naps:
                wait([future], nap)
            return future.result()

    async def wait_async(self, id: EntityId, *states: str, timeout: float | None = None) -> State:
        """`wait`, for asyncio."""
        import asyncio  # slow to import, and few need it

        with self._waiting(id, states, timeout) as (future, naps):
            awaitable = asyncio.wrap_future(future)
            try:
                for nap in naps:
                    await asyncio.wait([awaitable], timeout=nap)
                return await awaitable
            finally:
                awaitable.cancel()

    def close(self) -> None:
        """Release the store. Nothing else is saved, so this is no kinder than a crash."""
        self._core.calls.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _recover(self, snapshot: Snapshot) -> None:
        attempts = defaultdict(list)
        for attempt in snapshot.attempts:
            attempts[attempt.id.application_id].append(attempt)
        with self._core.calls.call():
            # Those that have ended go by finish time, which is the order of eviction.
            for stored in sorted(snapshot.applications, key=lambda a: (a.finish_time, a.id)):
                self._core.send(app.Create(stored.id, stored.context, stored.submitter))
                self._core.send(app.Recover(stored.id, stored, attempts[stored.id]))

    @contextmanager
    def _waiting(
        self, id: EntityId, states: Collection[str], timeout: float | None
    ) -> Iterator[tuple[Future[State], Iterator[float]]]:
        core, started = self._core, time.monotonic()
        with core.calls.call():
            entity = self._entity(id)
            chart = self.engine.charts[entity.machine]
            if unknown := set(states) - {*chart.states, *chart.public.values()}:
                raise ValueError(f"{entity.machine} has no state {min(unknown)}")
            future = core.watch.wait_for(entity, states)

        def naps() -> Iterator[float]:
            while not future.done():
                due = self.tick()
                left = None if timeout is None else started + timeout - time.monotonic()
                if left is not None and left <= 0 and not future.done():
                    raise TimeoutError(
                        f"after {timeout} s, {entity.machine} {id} is {entity.state}"
                    )
                yield min(n for n in (due, left, _LONGEST_SLEEP) if n is not None)

        try:
            yield future, naps()
        finally:
            with core.calls.lock:
                core.watch.forget(entity, future)

    def _entity(self, id: EntityId) -> YarnEntity:
        match id:
            case ApplicationAttemptId():
                return require(self.engine.attempts, "attempt", id)
            case ContainerId():
                return require(self.engine.containers, "container", id)
            case NodeId():
                return require(self.engine.nodes, "node", id)
        return require(self.engine.apps, "app", id)
