"""The smallest host: it says yes to everything at once, and keeps time by hand."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterable
from typing import Any, Literal

from yarnsm.engine import Engine
from yarnsm.hosting.arguments import check_input, requests_to_hold
from yarnsm.hosting.logfile import LogTarget, flush_log, open_log
from yarnsm.hosting.timers import Timers
from yarnsm.lifecycles import app, container, nm_app, nm_container, node
from yarnsm.lifecycles.effects import Effect, Request, StartTimer, StopTimer
from yarnsm.lifecycles.inputs import Input, RefusedError
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationId,
    ApplicationSubmissionContext,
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
        self._log = open_log(log)
        self.engine = Engine(settings, charts=charts, on_invalid=on_invalid, log=self._log)
        self.now = self._started = now
        self.hold = requests_to_hold(hold)
        self.held: list[Request] = []
        self._timers = Timers()
        self._replies: deque[Input] = deque()
        self._applications = 0
        self._containers: Counter[ApplicationAttemptId] = Counter()
        flush_log(self._log)

    def add_node(
        self, address: str = "localhost:8041", size: Resource = Resource(8192, 8)
    ) -> node.Node:
        node_id = NodeId.parse(address)
        self.send(node.Create(node_id, size))
        self.send(node.Started(node_id))
        return self.engine.nodes[node_id]

    def submit(self, name: str, user: str = "user", **context: Any) -> app.App:
        """Start an application. Keywords are fields of ApplicationSubmissionContext."""
        self._applications += 1
        app_id = ApplicationId(self._started, self._applications)
        context = {"application_name": name, "resource": Resource(1024, 1), **context}
        self.send(
            app.Create(app_id, ApplicationSubmissionContext(app_id, **context), Submitter(user))
        )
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
        self._containers[attempt.id] += 1
        container_id = ContainerId.of(attempt.id, self._containers[attempt.id])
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
        """Send one input and answer all that follows. Returns every effect along the way."""
        check_input(input)
        effects: list[Effect] = []
        errors: list[Exception] = []
        self._replies.append(input)
        while self._replies:
            try:
                new = self.engine.send(self._replies.popleft(), self.now)
            except Exception as error:  # the other replies must still be sent
                errors.append(error)
                new = self.engine.settle()
            effects += new
            for effect in new:
                self._perform(effect)
        flush_log(self._log)
        if errors:
            raise errors[0]
        return effects

    def advance(self, milliseconds: int) -> list[Effect]:
        """Let time pass, and fire the timers that come due."""
        if milliseconds < 0:
            raise ValueError("time only goes forward")
        until, effects = self.now + milliseconds, []
        while fired := self._timers.pop_due(until):
            self.now, timer = fired
            effects += self.send(timer.then)
        self.now = until
        return effects

    def _perform(self, effect: Effect) -> None:
        if isinstance(effect, StartTimer):
            self._timers.start(effect, self.now)
        elif isinstance(effect, StopTimer):
            self._timers.stop(effect)
        elif isinstance(effect, Request) and effect.reply is not None:
            if type(effect) in self.hold:
                self.held.append(effect)
            else:
                self._replies.append(effect.reply)
