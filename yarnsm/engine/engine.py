"""The engine, which turns inputs into effects. It has no thread, clock, file or socket."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from types import MappingProxyType
from typing import Any, Literal, NoReturn, TypeVar

from yarnsm.engine.eventlog import EventLogWriter, Writable
from yarnsm.engine.extensions import STORED_MACHINES, Extensions
from yarnsm.engine.handlers import EventHandlers, Handler, change_handler
from yarnsm.engine.observers import Observer, ObserverMaker, Observers
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Effect
from yarnsm.lifecycles.inputs import Input, RefusedError
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, ChartError, Entity, Event, Outcome, State, Step, stranding
from yarnsm.machine.choices import Choices, choices

ObserverT = TypeVar("ObserverT", bound=Observer)


class Engine:
    """Runs YARN's six lifecycles, and any of your own.

    `charts` are your own, or derived ones to run in place of YARN's. With `on_invalid="record"` a
    caller's invalid event is recorded as a step, as in Hadoop, and raises nothing. Each entity
    remembers its last `history` changes. `log` is a text stream to write the event log to.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        charts: Iterable[Chart[Any, Any]] = (),
        on_invalid: Literal["raise", "record"] = "raise",
        history: int = 32,
        log: Writable | None = None,
    ) -> None:
        if on_invalid not in ("raise", "record"):
            raise ValueError(f'on_invalid must be "raise" or "record", not {on_invalid!r}')
        if not isinstance(settings, Settings | None):
            raise TypeError(f"settings must be a Settings, not a {type(settings).__name__}")
        self.settings = settings or Settings()
        self.charts = MappingProxyType({**CHARTS, **{chart.name: chart for chart in charts}})
        if strays := [name for name, chart in self.charts.items() if not isinstance(chart, Chart)]:
            raise ChartError(f"an engine runs a yarnsm Chart, and {strays[0]} is not one")
        for name, chart in self.charts.items():
            if name in CHARTS or chart.rules:  # in other charts any final state is an ending
                stranding.require(chart, stranding.dead_ends)
        self._log = None if log is None else EventLogWriter(log, self.settings, self.charts)

        self._ctx = ctx = Context(self.settings, self.charts)
        self._errors: list[Exception] = []
        self._observers = Observers(self._errors)
        self._extensions = {
            name: Extensions(self.charts[name], CHARTS[name], ctx)
            for name in STORED_MACHINES
            if self.charts[name] is not CHARTS[name]
        }
        self._event_handlers: dict[type, EventHandlers] = {}
        for name, chart in self.charts.items():
            extensions, strict = self._extensions.get(name), on_invalid == "raise"
            handlers = EventHandlers(chart, extensions, ctx, self._observers, history, strict)
            self._event_handlers.update(dict.fromkeys(chart.events, handlers))
        self._handlers: dict[type, Handler] = {}
        self.entities = MappingProxyType({k: MappingProxyType(v) for k, v in ctx.entities.items()})
        """For each machine's name, its entities by id."""
        self.totals = ctx.totals
        self.apps = MappingProxyType(ctx.apps)
        self.attempts = MappingProxyType(ctx.attempts)
        self.containers = MappingProxyType(ctx.containers)
        self.nodes = MappingProxyType(ctx.nodes)
        self.nm_containers = MappingProxyType(ctx.nm_containers)
        self.nm_apps = MappingProxyType(ctx.nm_apps)

        self.outcome: Outcome | None = None
        """Of the input last given to `send`; None if an observer gave it, so that it must wait."""
        self._busy = False
        self._deferred: deque[tuple[Input, int]] = deque()
        self._dequeued_since_input = 0
        self._unlogged: tuple[Input, int, int | None] | None = None
        """The caller's input, until it is clear that it will not be refused."""
        if self._log is not None:
            self.on_step(self._log_step)
        if self._extensions:
            self.on_step(self._save_extension)

    @property
    def now(self) -> int:
        """The time of the latest input."""
        return self._ctx.now

    @property
    def queued(self) -> Sequence[Input]:
        """The events that actions have raised and `step` has not handled yet."""
        return tuple(self._ctx.queue)

    def send(self, input: Input, now: int, *, settle: bool = True) -> list[Effect]:
        """Handle one input at time `now`, and all that follows from it; return the effects.

        With `settle=False` what follows is left queued, for `step`.

        If an observer or action raises, the queue still runs to its end before the error comes
        out, and the effects wait for the next call. An observer may send: its input is handled
        after the queue, and its effects go to the outer call.
        """
        if self._busy:
            self._deferred.append((input, now))
            self.outcome = None
            return []
        ctx = self._ctx
        self._busy = True
        try:
            outcome = self._take(input, now)
            if (ctx.queue or self._deferred) and settle:
                self._settle(False)
            self.outcome = outcome
        finally:
            self._busy = False
        if self._errors:
            self._raise_errors()
        effects = ctx.effects
        ctx.effects = []
        return effects

    def step(self) -> list[Effect]:
        """Handle the next queued event, if there is one."""
        return self._run(once=True)

    def settle(self) -> list[Effect]:
        """Handle all that is queued, and return every effect not yet returned."""
        return self._run(once=False)

    def accepts(self, entity: Entity) -> list[type[Event[Any]]]:
        """Return the events that are valid for this entity now, even if only to be ignored."""
        return self.charts[entity.machine].accepts(entity.state)

    def would_take(self, entity: Entity) -> Choices:
        """Return the events that would do something now, each with the state that would follow.

        Guards are asked, and no action runs. The state is None if the event's fields decide it.
        """
        return choices(self.charts[entity.machine], entity, self._ctx)

    def on_step(self, observer: ObserverT) -> ObserverT:
        """Call `observer(entity, step)` after every event, whatever its outcome.

        An async observer runs as a task, on the loop on which it subscribed if there was one.
        """
        self._observers.add(observer)
        self._drop_handlers()
        return observer

    def on_arc(self, make: ObserverMaker) -> None:
        """Observe only changes of state and invalid events, with an observer made for each arc.

        `make(event_class, source, target)` returns it, and may be asked more than once. The two
        states are the same for an invalid event. These observers are called before any others.
        """
        self._observers.add_maker(make)
        self._drop_handlers()

    def on_enter(self, state: State, observer: Observer) -> None:
        """Call `observer(entity, step)` whenever an entity enters this state."""
        if not any(state is known for chart in self.charts.values() for known in chart.states):
            raise ChartError(f"{type(state).__name__} {state} is a state of none of the charts")
        self._observers.add_for(state, observer)
        self._drop_handlers()

    def unsubscribe(self, observer: Observer | ObserverMaker) -> None:
        """Stop calling what was given to `on_step`, `on_arc` or `on_enter`."""
        self._observers.remove(observer)
        self._drop_handlers()

    def _drop_handlers(self) -> None:
        """Have the handlers built again, since they know who observes each move."""
        self._observers.changes += 1
        self._handlers.clear()

    def _add_handler(self, input: Any) -> Handler:
        if handlers := self._event_handlers.get(kind := type(input)):
            handler = handlers.build(kind)
        else:
            handler = change_handler(kind, self._extensions, self._ctx)
        return self._handlers.setdefault(kind, handler)

    def _run(self, *, once: bool) -> list[Effect]:
        if self._busy:
            raise RuntimeError("an observer may send, but not step the engine that called it")
        self._busy = True
        try:
            self._settle(once)
        finally:
            self._busy = False
        if self._errors:
            self._raise_errors()
        effects, self._ctx.effects = self._ctx.effects, []
        return effects

    def _raise_errors(self) -> NoReturn:
        error, *others = self._errors
        self._errors.clear()
        for other in others:
            error.add_note(f"also raised: {other!r}")
        raise error

    def _settle(self, once: bool) -> None:
        queue = self._ctx.queue
        while queue or self._deferred:
            try:
                if queue:
                    self._dequeued_since_input += 1
                    input = queue.popleft()
                    (self._handlers.get(type(input)) or self._add_handler(input))(input, True)
                else:
                    self._take(*self._deferred.popleft())
            except Exception as error:
                self._errors.append(error)
            if once:
                return

    def _take(self, input: Input, now: int) -> Outcome:
        """Handle a caller's input. If it is refused, nothing has changed and nothing is logged."""
        ctx = self._ctx
        if self._log is not None:
            self._unlogged = input, now, self._dequeued_since_input if ctx.queue else None
        before = ctx.now
        ctx.now = now
        try:
            outcome = (self._handlers.get(type(input)) or self._add_handler(input))(input, False)
        except RefusedError:
            ctx.now, self._unlogged = before, None
            raise
        except Exception as error:
            self._errors.append(error)
            outcome = Outcome.HANDLED
        if self._unlogged is not None:
            self._log_input()
        return outcome

    def _log_input(self) -> None:
        if self._log is not None and self._unlogged:
            unlogged, self._unlogged, self._dequeued_since_input = self._unlogged, None, 0
            try:
                self._log.write_input(*unlogged)
            except Exception as error:
                self._errors.append(error)

    def _log_step(self, entity: Entity, step: Step) -> None:
        assert self._log is not None
        self._log_input()
        self._log.write_step(step)

    def _save_extension(self, entity: Entity, step: Step) -> None:
        if extensions := self._extensions.get(entity.machine):
            extensions.save(entity)
