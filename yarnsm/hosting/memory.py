"""An in-memory host that confirms every request at once, and whose time you advance."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, Literal, Unpack
from weakref import WeakKeyDictionary

from yarnsm.hosting.arguments import SubmissionFields, check_input, submission_context
from yarnsm.hosting.caps import warn_of_attempts
from yarnsm.hosting.clock import VirtualClock
from yarnsm.hosting.driver import Driver
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.lifecycles import app, container, nm_app, nm_container, node
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.effects import Effect, Request, StartTimer
from yarnsm.lifecycles.inputs import Input, RefusedError, UnknownEntityError
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart
from yarnsm.records import (
    ApplicationId,
    Container,
    ContainerId,
    ContainerLaunchContext,
    NodeId,
    Resource,
    Submitter,
)


class MemoryHost:
    """An engine whose saves are confirmed, applications accepted and masters launched.

    Effects of the classes in `hold` are not answered: they collect in `held`, and you send their
    `reply`, or something else, when you choose. `log` is a path or stream for the event log.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        charts: Iterable[Chart[Any, Any]] = (),
        on_invalid: Literal["raise", "record"] = "raise",
        log: LogTarget | None = None,
        hold: Collection[type[Request]] = (),
        now: int = 1_700_000_000_000,
    ) -> None:
        self._driver = _UntimedDriver(
            settings,
            VirtualClock(),
            charts,
            open_log(log),
            {},
            hold,
            on_invalid=on_invalid,
            history=32,
        )
        self.engine = self._driver.engine
        self.now = self._started = now
        self._applications = 0
        self._containers = WeakKeyDictionary[Attempt, int]()

    @property
    def now(self) -> int:
        """The time, in milliseconds since 1970. `advance` moves it."""
        return self._driver.now

    @now.setter
    def now(self, time: int) -> None:
        self._driver.now = self._driver.monotonic = time

    @property
    def held(self) -> list[Request]:
        """The effects that were not answered, oldest first."""
        return self._driver.held

    @held.setter
    def held(self, requests: list[Request]) -> None:
        self._driver.held = requests

    @property
    def hold(self) -> set[type[Request]]:
        """The classes of effect that are not answered."""
        return self._driver.hold

    @hold.setter
    def hold(self, classes: set[type[Request]]) -> None:
        self._driver.hold = classes

    def add_node(
        self, address: str = "localhost:8041", size: Resource = Resource(8192, 8)
    ) -> node.Node:
        """Register a node, which is then RUNNING."""
        node_id = NodeId.parse(address)
        self.send(node.Create(node_id, size))
        self.send(node.Started(node_id))
        return self.engine.nodes[node_id]

    def submit(self, name: str, user: str = "user", **context: Unpack[SubmissionFields]) -> app.App:
        """Start an application. Keywords are fields of ApplicationSubmissionContext."""
        self._applications += 1
        app_id = ApplicationId(self._started, self._applications)
        submission = submission_context(app_id, name, context)
        self.send(app.Create(app_id, submission, Submitter(user)))
        warn_of_attempts(app_id, submission, self.engine.settings)
        submitted = self.engine.apps[app_id]
        self.send(app.Start(app_id))
        return submitted

    def allocate(
        self, application: app.App, where: node.Node, size: Resource = Resource(1024, 1)
    ) -> container.RMContainer:
        """Give the current attempt a container. An attempt's first is for its master."""
        attempt = application.current_attempt
        if attempt is None or attempt.ended:
            raise RefusedError(f"app {application.id} is {application.state}, with no live attempt")
        number = self._containers[attempt] = self._containers.get(attempt, 0) + 1
        container_id = ContainerId.of(attempt.id, number)
        self.send(container.Create(Container(container_id, where.id, size, where.http_address, 0)))
        allocated = self.engine.containers[container_id]
        self.send(container.Start(container_id))
        return allocated

    def launch(
        self, granted: container.RMContainer, context: ContainerLaunchContext | None = None
    ) -> nm_container.NMContainer:
        """Start a container on its node, which runs the two NodeManager lifecycles."""
        app_id, known = granted.app.id, self.engine.nm_apps.get(granted.app.id)
        self.send(nm_container.Create(granted.allocation, context or ContainerLaunchContext()))
        if known is None or known.retired:
            self.send(nm_app.Create(app_id, granted.app.user))
            self.send(nm_app.InitApplication(app_id))
        self.send(nm_app.InitContainer(app_id, granted.id))
        return self.engine.nm_containers[granted.id]

    def send(self, input: Input) -> list[Effect]:
        """Send one input, answer all that follows, and return every effect along the way."""
        check_input(input)
        effects: list[Effect] = []
        if not self._driver.depth:  # an observer's effects go to the outer call
            self._driver.emitted = effects
        with self._driver.call():
            self._driver.send(input)
        return effects

    def advance(self, milliseconds: int) -> list[Effect]:
        """Let time pass, and fire the timers that come due."""
        if milliseconds < 0:
            raise ValueError("time only goes forward")
        until, effects = self.now + milliseconds, []
        while fired := self._driver.timers.pop_due(until):
            self.now, timer = fired
            with suppress(UnknownEntityError):
                assert isinstance(timer, StartTimer)  # this host sets no alarm
                effects += self.send(timer.then)
        self.now = until
        return effects


class _UntimedDriver(Driver):
    def begin(self) -> None:
        """Leave the time and the timers to `advance`."""
