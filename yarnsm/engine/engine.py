"""The engine, which turns inputs into effects. It has no thread, clock, file or socket."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from types import MappingProxyType
from typing import Any, Literal, NoReturn, TypeVar

from yarnsm.engine.errors import InvalidEventError
from yarnsm.engine.eventlog import EventLogWriter, Writable
from yarnsm.engine.extensions import STORED_MACHINES, Extensions
from yarnsm.engine.inputs import Resume
from yarnsm.engine.observers import Observer, Observers
from yarnsm.engine.timeouts import with_timeouts
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Effect
from yarnsm.lifecycles.inputs import Creation, Input, RefusedError, UnknownEntityError, Update
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import (
    ArcKind,
    Chart,
    ChartError,
    Entity,
    Event,
    Outcome,
    State,
    Step,
    stranding,
)
from yarnsm.machine.choices import Choices, choices

ObserverT = TypeVar("ObserverT", bound=Observer)

# Looking a member up on its enum is slow, and these are on every event's path.
_HANDLED, _IGNORED, _INVALID = Outcome.HANDLED, Outcome.IGNORED, Outcome.INVALID
_IGNORING = ArcKind.IGNORED
_new_tuple: Any = tuple.__new__  # a NamedTuple's own constructor is a Python function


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
        self._strict = on_invalid == "raise"
        self._history = history
        self._log = None if log is None else EventLogWriter(log, self.settings, self.charts)

        self._ctx = ctx = Context(self.settings, self.charts)
        self._routes: dict[type, tuple[Any, ...]] = {}
        self._arrivals: dict[str, dict[State, tuple[Any, ...]]] = {name: {} for name in self.charts}
        self._extensions: dict[str, Extensions] = {}
        for chart in self.charts.values():
            self._add_routes(chart)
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
        self._errors: list[Exception] = []
        self._observers = Observers(self._errors)
        self._dequeued_since_input = 0
        self._unlogged: tuple[Input, int, int | None] | None = None
        """The caller's input, until it is clear that it will not be refused."""
        if self._log is not None:
            self.on_step(self._log_step)
        if self._extensions:
            self.on_step(self._save_extension)
        self._compile_arrivals()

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
        self._busy, ctx = True, self._ctx
        try:
            outcome = self._take(input, now)
            if settle and (ctx.queue or self._deferred):
                self._settle()
            self.outcome = outcome
        finally:
            self._busy = False
        if self._errors:
            self._raise_errors()
        effects, ctx.effects = ctx.effects, []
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

    def on_step(self, observer: ObserverT, *, changes_only: bool = False) -> ObserverT:
        """Call `observer(entity, step)` after every event, whatever its outcome.

        With `changes_only` it hears only of changes of state and invalid events, which costs less.
        An async observer runs as a task, on the loop on which it subscribed if there was one.
        """
        self._observers.add(observer, changes_only=changes_only)
        self._compile_arrivals()
        return observer

    def on_enter(self, state: State, observer: Observer) -> None:
        """Call `observer(entity, step)` whenever an entity enters this state."""
        if not any(state is known for chart in self.charts.values() for known in chart.states):
            raise ChartError(f"{type(state).__name__} {state} is a state of none of the charts")
        self._observers.add_for(state, observer)
        self._compile_arrivals(only=state)

    def unsubscribe(self, observer: Observer) -> None:
        """Stop calling an observer that was given to `on_step` or `on_enter`."""
        self._observers.remove(observer)
        self._compile_arrivals()

    def _add_routes(self, chart: Chart[Any, Any]) -> None:
        name, extensions = chart.name, None
        if name in STORED_MACHINES and chart is not CHARTS[name]:
            extensions = self._extensions[name] = Extensions(chart, CHARTS[name], self._ctx)
        for event, fire in chart.triggers.items():
            fire = with_timeouts(chart, fire)
            fire = extensions.around(fire) if extensions else fire
            self._routes[event] = self._ctx.entities[name], fire, self._arrivals[name]

    def _compile_arrivals(self, only: State | None = None) -> None:
        """Work out, for each state, what it shows, whether it is an end, and who hears of it."""
        for name, chart in self.charts.items():
            for state in [each for each in chart.states if only is None or each is only]:
                shown, is_end = chart.shows(state), state in chart.end_states
                self._arrivals[name][state] = shown, is_end, self._observers.of_entering(state)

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

    def _settle(self, once: bool = False) -> None:
        queue = self._ctx.queue
        while queue or self._deferred:
            try:
                if queue:
                    self._dequeued_since_input += 1
                    self._handle(queue.popleft(), True)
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
        before, ctx.now = ctx.now, now
        try:
            outcome = self._handle(input, False)
        except RefusedError:
            ctx.now, self._unlogged = before, None
            raise
        except Exception as error:
            self._errors.append(error)
            outcome = _HANDLED
        if self._unlogged:
            self._log_input()
        return outcome

    def _handle(self, input: Any, raised: bool) -> Outcome:
        route = self._routes.get(type(input))
        if route is None:
            self._change(input, raised)
            return _HANDLED
        entities, fire, arrivals = route
        entity = entities.get(input.id)
        if entity is None or (raised and entity.retired):
            if raised:  # as in Hadoop, an event for what has gone is dropped
                return _IGNORED
            raise UnknownEntityError(input.machine, input.id)

        source, awaited = entity.state, entity.awaiting
        row = fire(entity, input, self._ctx)
        target = entity.state
        if row is not None:
            outcome = _IGNORED if row.kind is _IGNORING else _HANDLED
        elif self._strict and not raised:
            raise InvalidEventError(entity, input, self.accepts(entity))
        else:
            outcome = _INVALID
        if awaited:
            over = target is not source and arrivals[target][1]
            still = () if over else [each for each in awaited if not each.answered_by(input)]
            entity.awaiting = (*still, *entity.awaiting[len(awaited) :])

        is_change, observers = target is not source or row is None, self._observers.of_steps
        if not (is_change or observers):
            return outcome
        fields = self._ctx.now, entity.id, input, source, target, outcome, entity.entered_at
        step = _new_tuple(Step, fields)
        if is_change:
            shown, entity.ended, of_entering = arrivals[target]
            entity.public_state = shown or entity.public_state
            entity.remember(step, self._history)
            observers = self._observers.of_changes if target is source else of_entering
        if observers:
            self._observers.notify(observers, entity, step)
        return outcome

    def _change(self, input: object, raised: bool) -> None:
        ctx = self._ctx
        if not isinstance(input, (Creation, Update)) or input.machine not in ctx.entities:
            raise RefusedError(f"{input!r} is not an event of any of this engine's charts")
        entity = ctx.entities[input.machine].get(input.id)
        extensions, earlier_effects = self._extensions.get(input.machine), len(ctx.effects)
        if isinstance(input, Creation):
            if entity is not None and not entity.retired:
                raise RefusedError(f"{input.machine} {input.id} already exists")
            ctx.add(input.build(ctx))
        elif isinstance(input, Resume) and extensions:
            extensions.expected[input.id] = input.stored
        elif entity is not None:
            input.apply(entity, ctx)
            if extensions:
                extensions.note_timers(entity, input, earlier_effects)
                extensions.save(entity)
        elif not raised:
            raise UnknownEntityError(input.machine, input.id)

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
