"""The state that the three services share, and the handler of every effect."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any

from attrs import evolve

from yarnsm.hosting import hadoop_log
from yarnsm.hosting.clock import Clock
from yarnsm.hosting.config.profiles import ResourceProfiles
from yarnsm.hosting.driver import Driver
from yarnsm.hosting.errors import RejectedError, SchedulerError
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.hosting.rm.calls import Calls
from yarnsm.hosting.rm.launcher import Launcher
from yarnsm.hosting.rm.observing import StepWatcher
from yarnsm.hosting.rm.sizing import Sizing
from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.demand import Demand, Demands
from yarnsm.hosting.scheduling.scheduler import Scheduler
from yarnsm.hosting.secrets import Secrets
from yarnsm.hosting.stores.base import Snapshot, StateStore
from yarnsm.hosting.stores.writer import StoreWriter
from yarnsm.lifecycles import app, attempt, container, effects
from yarnsm.lifecycles.diagnostics import dated
from yarnsm.lifecycles.effects import Effect, Request
from yarnsm.lifecycles.node import Node
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, Step
from yarnsm.records import Container, ContainerLaunchContext

_AWAITING_MASTER = "Application is Activated, waiting for resources to be assigned for AM. "
_LATEST_TIMESTAMP = 2**62
"""Past this, a stored id was made up by its client, and following it could overflow."""


class Core:
    def __init__(
        self,
        *,
        settings: Settings | None,
        scheduler: Scheduler,
        store: StateStore,
        snapshot: Snapshot,
        clock: Clock,
        launcher: Launcher | None,
        secrets: Secrets,
        profiles: ResourceProfiles,
        charts: Iterable[Chart[Any, Any]],
        log: LogTarget | None,
        hold: Collection[type[Request]],
    ) -> None:
        self.scheduler, self.secrets = scheduler, secrets
        self.epoch = snapshot.epoch
        self.demands = Demands()
        self.excluded_hosts: set[str] = set()
        self._launcher = launcher
        self._writer = StoreWriter(store)
        self._keeps_extensions = snapshot.extensions is not None
        self._warned_of_extensions = False

        self.driver = driver = Driver(
            settings, clock, charts, open_log(log), self._handlers(), hold
        )
        driver.engine.on_step(hadoop_log.log_step)
        self.engine, self.send = driver.engine, driver.send
        self.settings = self.engine.settings
        self.sizing = Sizing(driver, profiles.types)
        self.profiles = profiles.within(self.sizing.types)
        self.cluster = Cluster(driver, self.demands, snapshot.epoch)
        self.watch = StepWatcher(self.engine)
        self.calls = Calls(driver, self._writer, self.watch)
        # Later than any stored id's, even if the clock has been set back.
        earlier = (stored.id.cluster_timestamp + 1 for stored in snapshot.applications)
        self.cluster_timestamp = max([driver.now, *(t for t in earlier if t < _LATEST_TIMESTAMP)])
        recovering = any(stored.state is None for stored in snapshot.applications)
        self._schedule_from = driver.monotonic + self.settings.recovery_wait * recovering
        self.engine.on_enter(container.State.RUNNING, self._note_recovered_master)
        hadoop_log.log_summaries(self.engine)

    def consult(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Call the scheduler. Whatever it raises, other than a refusal, is a SchedulerError."""
        try:
            return method(*arguments)
        except (RejectedError, SchedulerError):
            raise
        except Exception as error:
            name = f"{type(self.scheduler).__name__}.{method.__name__}"
            raise SchedulerError(f"{name} raised {error!r}") from error

    def with_token(self, granted: Container) -> Container:
        token = self.secrets.container_token(granted)
        return granted if token is None else evolve(granted, container_token=token)

    def schedule(self, node: Node) -> None:
        if node.takes_containers and self.driver.monotonic >= self._schedule_from:
            self.cluster.reservation(node)  # drops one that has lapsed
            self.driver.guard(self.consult, self.scheduler.schedule, node, self.cluster)

    def save_extension(self, change: effects.SaveExtension) -> None:
        if self._keeps_extensions:
            self._writer.add(change)
        elif not self._warned_of_extensions:
            self._warned_of_extensions = True
            hadoop_log.log.warning(
                "This state store does not keep a derived chart's states, data and timers, so a "
                "restart will lose them; see Snapshot.extensions."
            )

    def _handlers(self) -> dict[type[Effect], Callable[[Any], None]]:
        saves = effects.SaveApplication, effects.SaveAttempt
        return {
            **dict.fromkeys(
                (*saves, effects.DeleteAttempt, effects.DeleteApplication), self._writer.add
            ),
            **dict.fromkeys(
                (effects.AddNode, effects.RemoveNode), lambda _: self.sizing.nodes_changed()
            ),
            effects.SaveExtension: self.save_extension,
            effects.AddApplication: self._admit,
            effects.AddAttempt: self._add_attempt,
            effects.RemoveAttempt: lambda effect: self.demands.drop(effect.id),
            effects.RequestMaster: self._request_master,
            effects.FreeContainer: self._free,
            effects.LaunchMaster: self._launch,
            effects.StopMaster: self._stop,
        }

    def _admit(self, effect: effects.AddApplication) -> None:
        added = self.engine.apps.get(effect.id)
        if added is None or added.completing:
            return
        try:
            self.consult(self.scheduler.admit, added, added.queue)
        except (RejectedError, SchedulerError) as error:
            # One that was accepted before a restart can no longer be rejected.
            event = app.Kill if effect.reply is None else app.AppRejected
            self.driver.answer(event(effect.id, str(error)))
            if isinstance(error, SchedulerError):
                raise
        else:
            self.driver.reply(effect)

    def _add_attempt(self, effect: effects.AddAttempt) -> None:
        if added := self.engine.attempts.get(effect.id):
            self.demands.by_attempt[effect.id] = Demand(added)
            if effect.reply is not None and not added.app.unmanaged:
                note = dated(_AWAITING_MASTER, self.driver.now, self.settings.utc_offset_minutes)
                self.driver.answer(attempt.NoteLaunch(effect.id, note))
            self.driver.reply(effect)

    def _request_master(self, effect: effects.RequestMaster) -> None:
        if demand := self.demands.by_attempt.get(effect.id):
            demand.avoid_for_master = effect.avoid
            for ask in demand.revise(effect.requests, for_master=True):
                self.demands.put(ask)

    def _free(self, effect: effects.FreeContainer) -> None:
        self.demands.note_freed(effect.allocation, self.engine.apps.get(effect.id.application_id))

    def _note_recovered_master(self, running: container.RMContainer, step: Step) -> None:
        if running.is_master and step.source is container.State.NEW:
            self.demands.count_master(running)

    def _launch(self, effect: effects.LaunchMaster) -> None:
        launcher = self._launcher
        if launcher is None or effects.LaunchMaster in self.driver.hold:
            self.driver.reply(effect)
            return

        user = self.engine.attempts[effect.id].app.user

        def launch() -> None:
            answer: attempt.AttemptEvent = attempt.Launched(effect.id)
            try:
                context = effect.launch_context or ContainerLaunchContext()
                launcher.launch(self.with_token(effect.container), context, user)
            except Exception as error:
                reason = f"Error launching {effect.id}. Got exception: {error!r}"
                answer = attempt.LaunchFailed(effect.id, reason)
            with self.calls.call():
                self.driver.answer(answer)

        self.calls.tasks.append(launch)

    def _stop(self, effect: effects.StopMaster) -> None:
        if (launcher := self._launcher) is None:
            return

        def stop() -> None:
            try:
                launcher.stop(effect.container)
            except Exception as error:  # its node is told too, at the next heartbeat
                reason = hadoop_log.escape(repr(error))
                hadoop_log.log.warning("Error cleaning master of %s: %s", effect.id, reason)

        self.calls.tasks.append(stop)
