"""Connects a NodeManager's engine to its executor."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from yarnsm.hosting.clock import Clock
from yarnsm.hosting.driver import Driver, Handlers
from yarnsm.hosting.errors import YarnError
from yarnsm.hosting.hadoop_log import escape, log, log_steps
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.hosting.nm.aggregation import LogAggregator
from yarnsm.hosting.nm.applications import Application, Applications
from yarnsm.hosting.nm.executor import Executor, Exit, ProcessExecutor
from yarnsm.hosting.nm.folder import source_of
from yarnsm.hosting.nm.memory import MemoryMonitor
from yarnsm.hosting.nm.scheduler import ContainerScheduler
from yarnsm.hosting.nm.stderr import quote_errors
from yarnsm.hosting.shared_cache import SharedCache
from yarnsm.lifecycles import effects, nm_app
from yarnsm.lifecycles import nm_container as events
from yarnsm.lifecycles.effects import LaunchProcess, Request
from yarnsm.lifecycles.nm_container import State
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart
from yarnsm.records import ContainerId, ExitStatus, NodeId, Resource

_SIGNALLED = (ExitStatus.FORCE_KILLED, ExitStatus.TERMINATED)
_REMEMBERED = 10_000


class Runner:
    def __init__(
        self,
        node_id: NodeId,
        executor: Executor,
        capability: Resource,
        settings: Settings | None,
        clock: Clock,
        charts: Iterable[Chart[Any, Any]],
        log: LogTarget | None,
        hold: Collection[type[Request]],
        cache: SharedCache | None,
    ) -> None:
        self.executor, self._cache = executor, cache
        self._local = local = executor if isinstance(executor, ProcessExecutor) else None
        self.driver = driver = Driver(
            settings, clock, charts, open_log(log), self._handlers(), hold
        )
        driver.flushes.append(log_steps(driver.engine))
        settings = driver.engine.settings
        self.containers = driver.engine.nm_containers
        self.apps = Applications()
        self.scheduler = ContainerScheduler(driver, capability)
        self.logs = (
            LogAggregator(node_id, driver, local) if local and settings.log_aggregation else None
        )
        self._memory = MemoryMonitor(local, settings, driver.monotonic) if local else None
        self.running: dict[ContainerId, None] = {}
        self.earlier_runs: dict[ContainerId, int] = {}
        self.forgotten: dict[ContainerId, None] = {}
        """The last that have gone, so that a late or repeated request can't start one again."""
        self.save: Callable[[], None] = lambda: None
        self._after_exit: dict[ContainerId, LaunchProcess] = {}
        self._returning: Collection[ContainerId] = ()

    @contextmanager
    def taking_back(self, container_ids: Collection[ContainerId]) -> Iterator[None]:
        """Meanwhile these have the files, and the place in the queue, from before a restart."""
        self._returning = container_ids
        yield
        self._returning = ()

    def add_application(self, app: Application) -> None:
        self.apps.known[app.id] = app
        self.driver.send(nm_app.Create(app.id, app.user))
        self.driver.send(nm_app.InitApplication(app.id))

    def forget(self, container_id: ContainerId) -> None:
        self.forgotten[container_id] = None
        if len(self.forgotten) > _REMEMBERED:
            del self.forgotten[next(iter(self.forgotten))]

    def poll(self) -> None:
        for exited in self.executor.poll():
            if exited.container_id in self.running:
                self._report(exited)
        if self._memory:
            alive = (self.containers[each] for each in self.running)
            watched = (each.allocation for each in alive if each.state is not State.KILLING)
            for kill in self._memory.kills_due(watched, self.driver.monotonic):
                self.driver.answer(kill)
        if self.logs:
            self.logs.poll()
        self.scheduler.start_waiting()

    def shut_down(self) -> None:
        self.scheduler.waiting.clear()
        for app_id in list(self.driver.engine.nm_apps):
            self.driver.answer(nm_app.FinishApplication(app_id, "Application killed on shutdown"))
        self.executor.close()
        self.poll()

    def _handlers(self) -> Handlers:
        return {
            effects.Localize: self._localize,
            effects.LaunchProcess: self._launch,
            effects.StopProcess: self._stop,
            effects.PauseProcess: self._pause,
            effects.ResumeProcess: self._resume,
            effects.CleanUpContainer: lambda effect: self._do(self.executor.clean_up, effect),
            effects.ContainerDone: self._note_done,
            effects.StartLogHandling: self._start_logs,
            effects.PrepareApplication: self._prepare_app,
            effects.CleanUpApplication: self._clean_up_app,
            effects.FinishLogHandling: self._finish_logs,
        }

    def _do(self, work: Callable[[Any], object], effect: Request) -> None:
        def save_and_work() -> None:
            self.save()
            work(effect.id)

        self.driver.guard(save_and_work)
        self.driver.reply(effect)

    def _start_logs(self, effect: effects.StartLogHandling) -> None:
        if self.logs and (app := self.apps.known.get(effect.id)):
            self.logs.add(app)
        self.driver.reply(effect)

    def _prepare_app(self, effect: effects.PrepareApplication) -> None:
        if self._local:
            user = self.driver.engine.nm_apps[effect.id].user
            self.driver.guard(self._local.prepare_application, effect.id, user)
        self.driver.reply(effect)

    def _clean_up_app(self, effect: effects.CleanUpApplication) -> None:
        if self._local:
            self.driver.guard(self._local.clean_up_application, effect.id)
        self.driver.reply(effect)

    def _finish_logs(self, effect: effects.FinishLogHandling) -> None:
        def forget_app() -> None:
            self.apps.forget(effect.id)
            self.driver.reply(effect)
            self.driver.answer(nm_app.Forget(effect.id))

        if self.logs:
            self.logs.finish(effect.id, forget_app)
        else:
            forget_app()

    def _localize(self, effect: effects.Localize) -> None:
        if effect.id in self._returning or effects.Localize in self.driver.hold:
            self.driver.reply(effect)
            return
        try:
            location = self._fetch(effect)
        except Exception as error:
            self.driver.answer(events.ResourceFailed(effect.id, effect.link, str(error)))
        else:
            self.driver.answer(events.ResourceLocalized(effect.id, effect.link, location))

    def _fetch(self, effect: effects.Localize) -> str:
        link, resource, cache = effect.link, effect.resource, self._cache
        if cache and resource.resource and resource.resource.file:
            cache.verify(resource.resource.file)
        location = self.executor.localize(effect.id, link, resource)
        if cache and resource.should_be_uploaded_to_shared_cache:
            try:
                cache.upload(source_of(link, resource))
            except (OSError, ValueError, YarnError) as error:  # the container can do without
                log.warning("%s", escape(f"{link} was not uploaded to the shared cache: {error}"))
        return location

    def _launch(self, effect: LaunchProcess) -> None:
        if effect.id not in self.running:
            has_place = effect.id in self._returning
            self.scheduler.schedule(effect.id, partial(self._start, effect), has_place=has_place)
        elif effect.recovering:
            self.scheduler.note_running(effect.id)
            self.driver.reply(effect)
        else:  # its last process is still going down
            self._after_exit[effect.id] = effect

    def _start(self, effect: LaunchProcess) -> None:
        try:
            self.save()
            self.executor.start(self.containers[effect.id].allocation, effect.launch_context)
        except Exception as error:
            self.driver.answer(events.ContainerExitedWithFailure(effect.id, -1, str(error)))
        else:
            self.running[effect.id] = None
            self.driver.reply(effect)

    def _stop(self, effect: effects.StopProcess) -> None:
        self.scheduler.waiting.pop(effect.id, None)
        self._after_exit.pop(effect.id, None)
        if effect.id in self.running:
            self.driver.guard(self.save)
            self.executor.stop(effect.id, self.driver.engine.settings.kill_delay)
        elif effect.reply is not None:
            text = "Container terminated before launch."
            self.driver.answer(events.ContainerKilledOnRequest(effect.id, diagnostics=text))

    def _pause(self, effect: effects.PauseProcess) -> None:
        self._do(self.executor.pause, effect)
        self.scheduler.note_pause(effect.id)

    def _resume(self, effect: effects.ResumeProcess) -> None:
        self.scheduler.note_running(effect.id)
        self._do(self.executor.resume, effect)

    def _note_done(self, effect: effects.ContainerDone) -> None:
        self.earlier_runs.pop(effect.id, None)
        self.scheduler.remove(effect.id)
        if self.logs:
            self.logs.note_end(self.containers[effect.id].allocation, effect.exit_status)

    def _report(self, exited: Exit) -> None:
        container_id = exited.container_id
        note, event = self._events_for(exited)
        if note and container_id not in self._after_exit:
            self.driver.answer(events.UpdateDiagnosticsMsg(container_id, note))
        # No save may come between these lines and the event, or a restart would run it again.
        del self.running[container_id]
        self.earlier_runs[container_id] = self.earlier_runs.get(container_id, 0) + 1
        if replacement := self._after_exit.pop(container_id, None):
            self._launch(replacement)
        else:
            self.driver.answer(event)

    def _events_for(self, exited: Exit) -> tuple[str, events.NMContainerEvent]:
        """Return a line for a container's diagnostics, and the event of its exit."""
        container_id, code, output = exited
        text = f"Container exited with a non-zero exit code {code}. "
        # A process that is being replaced may take TERM gracefully, and must still be replaced.
        is_replaced = self.containers[container_id].state is State.REINITIALIZING_AWAITING_KILL
        if code in _SIGNALLED or is_replaced:
            note = f"Container killed on request. Exit code is {code}"
            return note, events.ContainerKilledOnRequest(container_id, code, text)
        if code == 0:
            return "", events.ContainerExitedWithSuccess(container_id)
        note = (
            f"Exception from container-launch.\nContainer id: {container_id}\nExit code: {code}\n"
        )
        text += quote_errors(output, self._local.log_folder(container_id) if self._local else None)
        return note, events.ContainerExitedWithFailure(container_id, code, text)
