"""Inputs in, effects out. There is no thread, clock, file or socket here."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import Any, Literal, TypeVar

from yarnsm.engine.errors import InvalidEventError
from yarnsm.engine.eventlog import EventLogWriter, Writable
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Effect
from yarnsm.lifecycles.inputs import (
    Creation,
    Input,
    RefusedError,
    UnknownEntityError,
    Update,
    YarnEntity,
)
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import ArcKind, Chart, ChartError, Event, Outcome, State, Step

Observer = Callable[[Any, Step], object]
"""Called with an entity and the step that it has just taken."""

ObserverT = TypeVar("ObserverT", bound=Observer)

# Looking a member up on its enum is slow, and these are on every event's path.
_HANDLED, _IGNORED, _INVALID = Outcome.HANDLED, Outcome.IGNORED, Outcome.INVALID
_IGNORING = ArcKind.IGNORED


class Engine:
    """Runs the six lifecycles.

    `charts` are derived charts to run in place of the stock ones. With `on_invalid="record"` a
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
        if strays := self.charts.keys() - CHARTS.keys():
            raise ChartError(f"an engine runs {', '.join(CHARTS)}, and not {min(strays)}")
        self._strict = on_invalid == "raise"
        self._history = history
        self._log = None if log is None else EventLogWriter(log, self.settings, self.charts)

        self._ctx = ctx = Context(self.settings)
        self._routes: dict[type, tuple[Any, ...]] = {}
        for name, chart in self.charts.items():
            ctx.initial_states[name] = chart.initial, chart.public.get(chart.initial, chart.initial)
            shown = {state: chart.public.get(state, state) for state in chart.states}
            for event, fire in chart.triggers.items():
                self._routes[event] = ctx.entities[name], fire, shown, chart.table.final_states
        self.totals = ctx.totals
        self.apps = MappingProxyType(ctx.apps)
        self.attempts = MappingProxyType(ctx.attempts)
        self.containers = MappingProxyType(ctx.containers)
        self.nodes = MappingProxyType(ctx.nodes)
        self.nm_containers = MappingProxyType(ctx.nm_containers)
        self.nm_apps = MappingProxyType(ctx.nm_apps)

        self._on_step: list[Observer] = []
        self._on_enter: dict[tuple[type, State], list[Observer]] = {}
        self._busy = False
        self._deferred: deque[tuple[Input, int]] = deque()
        self._errors: list[Exception] = []
        self._dequeued_since_input = 0

    @property
    def now(self) -> int:
        """The time of the latest input."""
        return self._ctx.now

    @property
    def queued(self) -> Sequence[Input]:
        """What actions have raised and `step` has not reached yet."""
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
            return []
        self._busy = True
        try:
            self._take(input, now)
            if settle:
                self._settle()
        finally:
            self._busy = False
        return self._collect()

    def step(self) -> list[Effect]:
        """Handle the next queued event, if there is one."""
        return self._run(self._next)

    def settle(self) -> list[Effect]:
        """Handle all that is queued, and return every effect not yet returned."""
        return self._run(self._settle)

    def accepts(self, entity: YarnEntity) -> list[type[Event[Any]]]:
        """The events that are valid for this entity now."""
        return self.charts[entity.machine].accepts(entity.state)

    def on_step(self, observer: ObserverT) -> ObserverT:
        """Call `observer(entity, step)` after every event, whatever its outcome."""
        self._on_step.append(observer)
        return observer

    def on_enter(self, state: State, observer: Observer) -> None:
        """Call `observer(entity, step)` whenever an entity enters this state."""
        if not any(state is known for chart in self.charts.values() for known in chart.states):
            raise ChartError(f"{type(state).__name__} {state} is a state of none of the charts")
        # With its enum, since states of one name in two machines are equal.
        self._on_enter.setdefault((type(state), state), []).append(observer)

    def _run(self, work: Callable[[], None]) -> list[Effect]:
        if self._busy:
            raise RuntimeError("an observer may send, but not step the engine that called it")
        self._busy = True
        try:
            work()
        finally:
            self._busy = False
        return self._collect()

    def _collect(self) -> list[Effect]:
        if self._errors:
            (error, *others), self._errors = self._errors, []
            for other in others:
                error.add_note(f"also raised: {other!r}")
            raise error
        effects, self._ctx.effects = self._ctx.effects, []
        return effects

    def _settle(self) -> None:
        while self._ctx.queue or self._deferred:
            self._next()

    def _next(self) -> None:
        try:
            if self._ctx.queue:
                self._dequeued_since_input += 1
                if taken := self._handle(self._ctx.queue.popleft(), raised=True):
                    self._announce(*taken)
            elif self._deferred:
                self._take(*self._deferred.popleft())
        except Exception as error:
            self._errors.append(error)

    def _take(self, input: Input, now: int) -> None:
        """Handle a caller's input. If it is refused, nothing has changed and nothing is logged."""
        ctx = self._ctx
        overtook = self._dequeued_since_input if ctx.queue else None
        before, ctx.now = ctx.now, now
        taken = None
        try:
            taken = self._handle(input, raised=False)
        except RefusedError:
            ctx.now = before
            raise
        except Exception as error:
            self._errors.append(error)
        self._dequeued_since_input = 0
        if self._log is not None:
            self._guarded(self._log.write_input, input, now, overtook)
        if taken:
            self._announce(*taken)

    def _handle(self, input: Any, *, raised: bool) -> tuple[YarnEntity, Step] | None:
        route = self._routes.get(type(input))
        if route is None:
            self._change(input, raised=raised)
            return None
        entities, fire, shown, final_states = route
        entity = entities.get(input.id)
        if entity is None or (raised and entity.retired):
            if raised:  # as in Hadoop, an event for what has gone is dropped
                return None
            raise UnknownEntityError(input.machine, input.id)

        ctx, source, awaited = self._ctx, entity.state, entity.awaiting
        row = fire(entity, input, ctx)
        if row is None:
            if self._strict and not raised:
                raise InvalidEventError(entity, input, self.accepts(entity))
            outcome = _INVALID
        else:
            outcome = _IGNORED if row.kind is _IGNORING else _HANDLED
        target = entity.state
        step = Step(ctx.now, entity.id, input, source, target, outcome, entity.entered_at)
        if target is not source or row is None:
            entity.public_state = shown[target] or entity.public_state
            entity.remember(step, self._history)
        if awaited:
            over = target is not source and target in final_states
            still = (
                () if over else (request for request in awaited if not request.answered_by(input))
            )
            entity.awaiting = (*still, *entity.awaiting[len(awaited) :])
        return entity, step

    def _change(self, input: object, *, raised: bool) -> None:
        if not isinstance(input, Creation | Update):
            raise RefusedError(f"{input!r} is not an event of any of this engine's charts")
        entity = self._ctx.entities[input.machine].get(input.id)
        if isinstance(input, Creation):
            if entity is not None and not entity.retired:
                raise RefusedError(f"{input.machine} {input.id} already exists")
            self._ctx.add(input.build(self._ctx))
        elif entity is not None:
            input.apply(entity, self._ctx)
        elif not raised:
            raise UnknownEntityError(input.machine, input.id)

    def _announce(self, entity: YarnEntity, step: Step) -> None:
        if self._log is not None:
            self._guarded(self._log.write_step, step)
        observers, target = self._on_step, step.target
        if target is not step.source and (entering := self._on_enter.get((type(target), target))):
            observers = observers + entering
        for observer in observers:
            try:
                observer(entity, step)
            except Exception as error:
                self._errors.append(error)

    def _guarded(self, function: Callable[..., object], *arguments: object) -> None:
        try:
            function(*arguments)
        except Exception as error:
            self._errors.append(error)
