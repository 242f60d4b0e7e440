"""The state that the three services share, and the handler of every effect."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import evolve

from yarnsm.hosting import hadoop_log
from yarnsm.hosting.clock import Clock
from yarnsm.hosting.config.profiles import ResourceProfiles
from yarnsm.hosting.container_token import unsigned_token
from yarnsm.hosting.driver import Driver
from yarnsm.hosting.errors import (
    InvalidLabelResourceRequestError,
    RejectedError,
    SchedulerError,
    StoppedError,
)
from yarnsm.hosting.logfile import LogTarget, open_log
from yarnsm.hosting.rm.calls import Calls
from yarnsm.hosting.rm.launcher import Launcher
from yarnsm.hosting.rm.observing import StepWatcher
from yarnsm.hosting.rm.sizing import Sizing
from yarnsm.hosting.scheduling.books import Books
from yarnsm.hosting.scheduling.calculator import Calculator, DominantCalculator
from yarnsm.hosting.scheduling.cluster import Cluster
from yarnsm.hosting.scheduling.demand import Demand, Rules
from yarnsm.hosting.scheduling.hooks import Hooks
from yarnsm.hosting.scheduling.labels import Labels
from yarnsm.hosting.scheduling.reservations import Plans
from yarnsm.hosting.scheduling.scheduler import QueueRules, Scheduler, SchedulerTraits
from yarnsm.hosting.secrets import Secrets
from yarnsm.hosting.stores.base import SaveValue, Snapshot, StateStore
from yarnsm.hosting.stores.values import StoredValues
from yarnsm.hosting.stores.writer import StoreWriter
from yarnsm.hosting.timeline import flow_environment
from yarnsm.lifecycles import app, attempt, container, effects, node
from yarnsm.lifecycles.diagnostics import AWAITING_MASTER, dated
from yarnsm.lifecycles.effects import Effect, Request
from yarnsm.lifecycles.node import Node
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, Step
from yarnsm.records import ANY, Container, ContainerLaunchContext

_QUEUE_LIMIT = 15
_LATEST_TIMESTAMP = 2**62
"""Past this, a stored id was made up by its client, and following it could overflow."""
_OPTIONAL: dict[type[Effect], tuple[str, str]] = {
    effects.SaveExtension: (
        "extensions",
        "a derived chart's states, data and timers, so a restart will lose them; "
        "see Snapshot.extensions",
    ),
    SaveValue: (
        "values",
        "labels, excluded hosts, reservations or the scheduler's state, so a restart will lose "
        "them; see Snapshot.values",
    ),
}
"""The changes that a store need not keep, each with the field of a snapshot that says it does."""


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
        hooks = Hooks(scheduler, Scheduler)
        self.consult, self.secrets, self.epoch = hooks.ask, secrets, snapshot.epoch
        self._launcher = launcher
        self._writer = StoreWriter(store)
        self._not_kept = {
            kind: what
            for kind, (name, what) in _OPTIONAL.items()
            if getattr(snapshot, name) is None
        }
        self._late_exits: list[effects.ReportMasterExit] | None = None
        traits: SchedulerTraits = self.consult("scheduler_traits")
        if traits.late_master_exit:
            settings = evolve(settings or Settings(), late_master_exit=True)

        self.driver = driver = Driver(
            settings, clock, charts, open_log(log), self._handlers(), hold
        )
        driver.flushes.append(hadoop_log.log_steps(driver.engine))
        self.engine, self.send = driver.engine, driver.send
        self.settings = self.engine.settings
        self.sizing = Sizing(driver, profiles.types, memory_only=traits.memory_only)
        self.profiles = profiles.within(self.sizing.types)
        self.watch = StepWatcher(self.engine)
        self.calls = Calls(driver, self._writer, self.watch)

        stored = StoredValues(snapshot.values or {}, self.save_if_kept)
        self.labels = Labels(stored, self.settings.max_departed_nodes)
        self.stored_secrets = stored.within("secrets")
        self.included_hosts = stored.within("included-hosts")
        self.excluded_hosts = stored.within("excluded-hosts")
        limit, length = (
            self.settings.opportunistic_queue_limit,
            self.settings.opportunistic_queue_length,
        )
        rules = Rules(
            memory_only=traits.memory_only,
            opportunistic_containers=self.settings.opportunistic_containers,
            opportunistic_queue_length=(length or _QUEUE_LIMIT) if limit is None else limit,
            labels=self.labels.exclusive,
            monotonic=lambda: driver.monotonic,
        )
        self.tell = hooks.teller(driver, lambda: self.cluster)
        calculator = Calculator() if traits.memory_only else DominantCalculator()
        on_plan = partial(self.tell, "on_plan_changed")
        self.plans = Plans(driver, stored.within("reservations"), calculator, on_plan)
        self.books = Books(
            rules, self.plans, stored.within("scheduler"), self.tell, self.calls.call
        )
        self.cluster: Cluster = Cluster(driver, self.books, self.epoch)
        if hooks.has("on_usage_changed"):
            self.cluster.usage()  # the ledger is kept from its first use

        # Later than any stored id's, even if the clock has been set back.
        earlier = (stored.id.cluster_timestamp + 1 for stored in snapshot.applications)
        self.cluster_timestamp = max([driver.now, *(t for t in earlier if t < _LATEST_TIMESTAMP)])
        recovering = any(stored.state is None for stored in snapshot.applications)
        self._schedule_from = driver.monotonic + self.settings.recovery_wait * recovering
        self.engine.on_enter(container.State.RUNNING, self._note_recovered_master)
        hadoop_log.log_summaries(self.engine)

    def rules_of(self, queue: str) -> QueueRules:
        rules: QueueRules | None = self.consult("queue_rules", queue, self.cluster)
        return rules or QueueRules()

    def check_label(self, label: str | None, queue: str, rules: QueueRules) -> None:
        if rules.labels is None or not (label := (label or "").strip()):
            return
        if label not in rules.labels and ANY not in rules.labels:
            raise InvalidLabelResourceRequestError(
                f"Invalid resource request, queue={queue} doesn't have permission to access all "
                f"labels in resource request. labelExpression of resource request={label}. "
                f"Queue labels={','.join(sorted(rules.labels))}"
            )
        if label not in self.labels.exclusive:
            raise InvalidLabelResourceRequestError(
                f"Invalid label resource request, cluster do not contain , label= {label}"
            )

    def admits(self, host: str) -> bool:
        included = self.included_hosts
        return host not in self.excluded_hosts and (not included or host in included)

    def describe_node(self, described: Node) -> None:
        """Give a node the labels and attributes that it should have now."""
        if (labels := self.labels.labels_of(described)) != described.labels:
            self.send(node.SetLabels(described.id, labels))
        if (attributes := self.labels.attributes_of(described)) != described.attributes:
            self.send(node.SetAttributes(described.id, attributes))

    def with_token(self, granted: Container) -> Container:
        token = self.secrets.container_token(granted)
        if (
            token is None
            and (held := self.engine.containers.get(granted.id))
            and self._gathers_logs(held.app)
        ):
            token = unsigned_token(granted, held)
        return granted if token is None else evolve(granted, container_token=token)

    def take_heartbeat(self, sender: Node, update: node.StatusUpdate) -> None:
        """Apply a node's status, and offer the node to the scheduler."""
        outer, self._late_exits = self._late_exits, []
        try:
            was_offered = sender.schedulable
            self.send(update)
            is_time = self.driver.monotonic >= self._schedule_from
            if was_offered and sender.takes_containers and is_time:
                self.books.rules.heartbeats += 1
                self.driver.guard(self.consult, "schedule", sender, self.cluster)
                self.cluster.reservation(sender)  # drops one that has lapsed
        finally:
            exits, self._late_exits = self._late_exits, outer
            for each in exits:
                self.driver.reply(each)

    def save_if_kept(self, change: effects.SaveExtension | SaveValue) -> None:
        if type(change) not in self._not_kept:
            self._writer.add(change)
        elif what := self._not_kept[type(change)]:
            self._not_kept[type(change)] = ""  # so that it is said once
            hadoop_log.log.warning("This state store does not keep %s.", what)

    def _gathers_logs(self, owner: app.App) -> bool:
        return self.settings.log_aggregation or owner.context.log_aggregation_context is not None

    def _handlers(self) -> dict[type[Effect], Callable[[Any], None]]:
        saves = effects.SaveApplication, effects.SaveAttempt
        return {
            **dict.fromkeys(
                (*saves, effects.DeleteAttempt, effects.DeleteApplication), self._writer.add
            ),
            **dict.fromkeys(
                (effects.AddNode, effects.UpdateNode, effects.RemoveNode), self._note_node
            ),
            effects.SaveExtension: self.save_if_kept,
            effects.AddApplication: self._admit,
            effects.UpdateApplication: self._note_app,
            effects.RemoveApplication: self._remove_app,
            effects.AddAttempt: self._add_attempt,
            effects.RemoveAttempt: self._remove_attempt,
            effects.RequestMaster: self._request_master,
            effects.UpdateContainer: self._note_container,
            effects.FreeContainer: self._free,
            effects.ReportMasterExit: self._report_exit,
            effects.LaunchMaster: self._launch,
            effects.StopMaster: self._stop,
        }

    def _admit(self, effect: effects.AddApplication) -> None:
        added = self.engine.apps.get(effect.id)
        if added is None or added.completing:
            return
        try:
            self.consult("admit", added, added.queue)
        except (RejectedError, SchedulerError) as error:
            # One that was accepted before a restart can no longer be rejected.
            event = app.Kill if effect.reply is None else app.AppRejected
            self.driver.answer(event(effect.id, str(error)))
            if isinstance(error, SchedulerError):
                raise
        else:
            self.books.add_app(added)
            self.driver.reply(effect)

    def _note_app(self, effect: effects.UpdateApplication) -> None:
        if changed := self.engine.apps.get(effect.id):
            self.books.note_app(changed)

    def _remove_app(self, effect: effects.RemoveApplication) -> None:
        if ended := self.books.apps.get(effect.id) or self.engine.apps.get(effect.id):
            self.books.remove_app(ended)

    def _add_attempt(self, effect: effects.AddAttempt) -> None:
        if added := self.engine.attempts.get(effect.id):
            self.books.by_attempt[effect.id] = Demand(added, self.books.rules)
            if added.app.id in self.books.apps:
                self.tell("on_attempt_added", added)
            if effect.reply is not None and not (added.app.unmanaged or added.launch_note):
                note = dated(AWAITING_MASTER, self.driver.now, self.settings.utc_offset_minutes)
                self.driver.answer(attempt.NoteLaunch(effect.id, note))
            self.driver.reply(effect)

    def _remove_attempt(self, effect: effects.RemoveAttempt) -> None:
        if demand := self.books.drop(effect.id):
            self.books.note_containers_of(demand.attempt.app)
            self.books.tell_of_usage()
            if demand.attempt.app.id in self.books.apps:
                self.tell("on_attempt_removed", demand.attempt)

    def _request_master(self, effect: effects.RequestMaster) -> None:
        if demand := self.books.by_attempt.get(effect.id):
            demand.avoid_for_master = effect.avoid
            for ask in demand.revise(effect.requests, for_master=True):
                self.books.put(ask)
            self.books.tell_of_usage()

    def _note_node(self, effect: effects.AddNode | effects.UpdateNode | effects.RemoveNode) -> None:
        self.sizing.nodes_changed()
        self.books.note_node(effect.id, self.engine.nodes)
        if (known := self.engine.nodes.get(effect.id)) is None or known.retired:
            self.labels.forget(effect.id)

    def _note_container(self, effect: effects.UpdateContainer | effects.FreeContainer) -> None:
        if changed := self.books.containers.get(effect.id) or self.engine.containers.get(effect.id):
            self.books.note_container(changed)

    def _free(self, effect: effects.FreeContainer) -> None:
        self.books.note_freed(effect.allocation, self.engine.apps.get(effect.id.application_id))
        self._note_container(effect)

    def _report_exit(self, effect: effects.ReportMasterExit) -> None:
        if self._late_exits is None:
            self.driver.reply(effect)
        else:
            self._late_exits.append(effect)

    def _note_recovered_master(self, running: container.RMContainer, step: Step) -> None:
        if running.is_master and step.source is container.State.NEW:
            self.books.count_master(running)

    def _launch(self, effect: effects.LaunchMaster) -> None:
        launcher = self._launcher
        if launcher is None or effects.LaunchMaster in self.driver.hold:
            self.driver.reply(effect)
            return

        owner = self.engine.attempts[effect.id].app
        context = effect.launch_context or ContainerLaunchContext()
        if self.settings.timeline_service:
            context = evolve(
                context, environment={**context.environment, **flow_environment(owner)}
            )

        def answer(error: BaseException | None) -> None:
            reason = f"Error launching {effect.id}. Got exception: {error!r}"
            event = (
                attempt.LaunchFailed(effect.id, reason) if error else attempt.Launched(effect.id)
            )
            with self.calls.call():
                self.driver.answer(event)

        def launch() -> object:
            with self.calls.lock:
                container = self.with_token(effect.container)
            return launcher.launch(container, context, owner.user)

        self.calls.tasks.append(partial(_attempt, launch, answer))

    def _stop(self, effect: effects.StopMaster) -> None:
        if (launcher := self._launcher) is None:
            return

        def warn(error: BaseException | None) -> None:
            if error:  # its node is told too, at the next heartbeat
                reason = hadoop_log.escape(repr(error))
                hadoop_log.log.warning("Error cleaning master of %s: %s", effect.id, reason)

        self.calls.tasks.append(partial(_attempt, partial(launcher.stop, effect.container), warn))


def _attempt(work: Callable[[], object], then: Callable[[BaseException | None], None]) -> None:
    """Pass on the error, if any, of some work or of the Future that it returns."""

    def later(done: Future[object]) -> None:
        with suppress(StoppedError):
            then(CancelledError() if done.cancelled() else done.exception())

    try:
        result = work()
    except Exception as error:
        return then(error)
    return result.add_done_callback(later) if isinstance(result, Future) else then(None)
