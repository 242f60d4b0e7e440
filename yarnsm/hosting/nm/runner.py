"""Connects a NodeManager's engine to its executor."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from yarnsm.hosting.clock import Clock
from yarnsm.hosting.driver import Driver, Handlers
from yarnsm.hosting.hadoop_log import log_step
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.hosting.nm.executor import Executor, Exit
from yarnsm.lifecycles import effects, nm_app
from yarnsm.lifecycles import nm_container as events
from yarnsm.lifecycles.effects import LaunchProcess, Request
from yarnsm.lifecycles.nm_container import State
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart
from yarnsm.records import ContainerId, ExecutionType, ExitStatus, Resource

_SIGNALLED = (ExitStatus.FORCE_KILLED, ExitStatus.TERMINATED)
_EVICTED = "Container Killed to make room for Guaranteed Container."
_QUEUE_FULL = "Opportunistic container queue is full."


class Runner:
    def __init__(
        self,
        executor: Executor,
        capability: Resource,
        settings: Settings | None,
        clock: Clock,
        charts: Iterable[Chart[Any, Any]],
        log: LogTarget | None,
        hold: Collection[type[Request]],
    ) -> None:
        self.executor, self.capability = executor, capability
        self.driver = Driver(settings, clock, charts, open_log(log), self._handlers(), hold)
        self.driver.engine.on_step(log_step)
        self.containers = self.driver.engine.nm_containers
        self.queue_limit = self.driver.engine.settings.opportunistic_queue_length
        self.running: dict[ContainerId, None] = {}
        self.waiting: dict[ContainerId, LaunchProcess] = {}

    def poll(self) -> None:
        for exited in self.executor.poll():
            if exited.container_id in self.running:
                del self.running[exited.container_id]
                self._report(exited)
        self._start_waiting()

    def shut_down(self) -> None:
        for app_id in list(self.driver.engine.nm_apps):
            self.driver.answer(nm_app.FinishApplication(app_id, "Application killed on shutdown"))
        self.waiting.clear()
        self.executor.close()
        self.poll()

    def is_opportunistic(self, container_id: ContainerId) -> bool:
        kind = self.containers[container_id].allocation.execution_type
        return kind == ExecutionType.OPPORTUNISTIC

    def size_of(self, container_ids: Iterable[ContainerId]) -> Resource:
        return sum(
            (self.containers[each].allocation.resource for each in container_ids), Resource()
        )

    def _handlers(self) -> Handlers:
        return {
            effects.Localize: self._localize,
            effects.LaunchProcess: self._launch,
            effects.StopProcess: self._stop,
            effects.PauseProcess: lambda effect: self._do(self.executor.pause, effect),
            effects.ResumeProcess: lambda effect: self._do(self.executor.resume, effect),
            effects.CleanUpContainer: lambda effect: self._do(self.executor.clean_up, effect),
            effects.FinishLogHandling: self._finish_app,
        }

    def _do(self, work: Any, effect: Request) -> None:
        self.driver.guard(work, effect.id)
        self.driver.reply(effect)

    def _finish_app(self, effect: effects.FinishLogHandling) -> None:
        self.driver.reply(effect)
        self.driver.answer(nm_app.Forget(effect.id))

    def _localize(self, effect: effects.Localize) -> None:
        if effects.Localize in self.driver.hold:
            self.driver.reply(effect)
            return
        try:
            location = self.executor.localize(effect.id, effect.link, effect.resource)
        except Exception as error:
            self.driver.answer(events.ResourceFailed(effect.id, effect.link, str(error)))
        else:
            self.driver.answer(events.ResourceLocalized(effect.id, effect.link, location))

    def _launch(self, effect: LaunchProcess) -> None:
        self.waiting[effect.id] = effect
        self._start_waiting()
        queued = sum(map(self.is_opportunistic, self.waiting))
        if (
            effect.id in self.waiting
            and self.is_opportunistic(effect.id)
            and queued > self.queue_limit
        ):
            self._kill(effect.id, _QUEUE_FULL)

    def _start_waiting(self) -> None:
        for container_id in sorted(self.waiting, key=self.is_opportunistic):
            # Its last process may still be going down, or an observer may just have stopped it.
            if container_id in self.running or container_id not in self.waiting:
                continue
            if not self.is_opportunistic(container_id):
                self._make_room(container_id)
            elif not self.size_of([*self.running, container_id]).fits_in(self.capability):
                return
            if effect := self.waiting.pop(container_id, None):
                self._start(effect)

    def _make_room(self, container_id: ContainerId) -> None:
        """Kill the newest opportunistic containers, so that a guaranteed one never waits."""
        victims = [each for each in self.running if self.is_opportunistic(each)]
        if not victims:
            return
        staying = [
            each for each in self.running if self.containers[each].state is not State.KILLING
        ]
        victims = [each for each in victims if each in staying]
        while victims and not self.size_of([*staying, container_id]).fits_in(self.capability):
            staying.remove(victim := victims.pop())
            self._kill(victim, _EVICTED)

    def _kill(self, container_id: ContainerId, reason: str) -> None:
        status = ExitStatus.KILLED_BY_CONTAINER_SCHEDULER.value
        self.driver.answer(events.KillContainer(container_id, reason, status))

    def _start(self, effect: LaunchProcess) -> None:
        try:
            self.executor.start(self.containers[effect.id].allocation, effect.launch_context)
        except Exception as error:
            self.driver.answer(events.ContainerExitedWithFailure(effect.id, -1, str(error)))
        else:
            self.running[effect.id] = None
            self.driver.reply(effect)

    def _stop(self, effect: effects.StopProcess) -> None:
        self.waiting.pop(effect.id, None)
        if effect.id in self.running:
            self.executor.stop(effect.id, self.driver.engine.settings.kill_delay)
        elif effect.reply is not None:
            text = "Container terminated before launch."
            self.driver.answer(events.ContainerKilledOnRequest(effect.id, diagnostics=text))

    def _report(self, exited: Exit) -> None:
        container_id, code, output = exited
        if container_id in self.waiting:  # a new version is about to take its place
            return
        container, answer = self.containers[container_id], self.driver.answer
        text = f"Container exited with a non-zero exit code {code}. "
        # A process that is being replaced may take TERM gracefully, and must still be replaced.
        if code in _SIGNALLED or container.state is State.REINITIALIZING_AWAITING_KILL:
            note = f"Container killed on request. Exit code is {code}"
            answer(events.UpdateDiagnosticsMsg(container_id, note))
            answer(events.ContainerKilledOnRequest(container_id, code, text))
        elif code == 0:
            answer(events.ContainerExitedWithSuccess(container_id))
        else:
            note = (
                f"Exception from container-launch.\nContainer id: {container_id}\n"
                f"Exit code: {code}\n"
            )
            answer(events.UpdateDiagnosticsMsg(container_id, note))
            tail = f"Last 4096 bytes of stderr :\n{output}\n" if output else ""
            answer(events.ContainerExitedWithFailure(container_id, code, text + tail))
