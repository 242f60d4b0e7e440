"""The function that handles each class of input, built when the first of that class comes.

All that is the same for every input of a class is worked out here, once.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from attrs import field, frozen

from yarnsm.engine.errors import InvalidEventError
from yarnsm.engine.extensions import Extensions
from yarnsm.engine.inputs import Resume
from yarnsm.engine.observers import Observers, Subscriptions
from yarnsm.engine.timeouts import with_timeouts
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import Creation, RefusedError, UnknownEntityError, Update
from yarnsm.machine import ArcKind, Chart, Entity, Event, Outcome, Row, State, Step
from yarnsm.machine.dispatch import with_own_code

Handler = Callable[[Any, bool], Outcome]
"""Takes an input, and whether an action raised it."""

_HANDLED, _INVALID = Outcome.HANDLED, Outcome.INVALID  # looking a member up on its enum is slow
_new_tuple: Any = tuple.__new__  # a NamedTuple's own constructor is a Python function


@frozen
class _Move:
    """All that follows from one row taking one class of event from one state to another."""

    action: Callable[[Any, Any, Any], None] | None
    outcome: Outcome
    target: State
    shown: State | None
    is_end: bool
    subscriptions: Subscriptions


@frozen
class _Moves:
    """The moves that one class of event has made so far."""

    _chart: Chart[Any, Any]
    _kind: type[Event[Any]]
    _observers: Observers
    only: dict[State, _Move] = field(init=False, factory=dict)
    """For the states of YARN's own charts that have one row, and so no guard to ask."""
    _all: dict[tuple[State, ArcKind, State, int], _Move] = field(init=False, factory=dict)

    def made_by(self, row: Row[Any, Any], source: State, target: State) -> _Move:
        key = source, row.kind, target, self._observers.changes  # the action may have subscribed
        if move := self._all.get(key):
            return move
        chart, kind, observers = self._chart, self._kind, self._observers
        move = self._all[key] = _Move(
            row.action,
            Outcome.IGNORED if row.kind is ArcKind.IGNORED else Outcome.HANDLED,
            target,
            chart.shows(target),
            target in chart.end_states,
            observers.of_steps if target is source else observers.of_arc(kind, source, target),
        )
        is_plain = chart is CHARTS.get(chart.name) and not chart.timeouts and row.then is None
        if is_plain and chart.rows_for(source, kind) == [row]:
            self.only[source] = move
        return move


@frozen
class EventHandlers:
    """Builds the handlers of one chart's events. They know only the observers there are then."""

    _chart: Chart[Any, Any]
    _extensions: Extensions | None
    _ctx: Context
    _observers: Observers
    _history: int
    _strict: bool

    def build(self, kind: type[Event[Any]]) -> Handler:
        chart, ctx, observers = self._chart, self._ctx, self._observers
        entities, stand_in = ctx.entities[chart.name], kind if kind._has_only_id else None
        # An entity that has its own `remember` must be given every step.
        packs = self._history if chart.entity_type.remember is Entity.remember else 0
        fire = with_timeouts(chart, chart.triggers[kind])
        fire = self._extensions.around(fire) if self._extensions else fire
        moves = _Moves(chart, kind, observers)

        def handle(event: Event[Any], raised: bool) -> Outcome:
            entity = entities.get(event.id)
            if entity is None or (raised and entity.retired):
                return _drop(event, raised)
            source = entity.state
            awaited = entity.awaiting
            if (move := moves.only.get(source)) is not None:
                if (action := move.action) is not None:
                    action(entity, event, ctx)
            elif (row := fire(entity, event, ctx)) is None:
                return self._refuse(entity, event, raised)
            else:
                move = moves.made_by(row, source, entity.state)
            since = entity.entered_at
            if (target := move.target) is not source:
                entity.state = target
                entity.ended = move.is_end
                entity.public_state = move.shown or entity.public_state
                if not entity._pack(ctx.now, stand_in or event, source, packs):
                    step = Step(ctx.now, entity.id, event, source, target, move.outcome, since)
                    entity.remember(step, self._history)
            if awaited:
                _stop_awaiting(entity, awaited, event, target is not source and move.is_end)
            if move.subscriptions:
                fields = ctx.now, entity.id, event, source, target, move.outcome, since
                observers.notify(move.subscriptions, entity, _new_tuple(Step, fields))
            return move.outcome

        return with_own_code(handle)

    def _refuse(self, entity: Entity, event: Event[Any], raised: bool) -> Outcome:
        state = entity.state
        if self._strict and not raised:
            raise InvalidEventError(entity, event, self._chart.accepts(state))
        if entity.awaiting:
            _stop_awaiting(entity, entity.awaiting, event, is_over=False)
        fields = self._ctx.now, entity.id, event, state, state, _INVALID, entity.entered_at
        entity.remember(step := _new_tuple(Step, fields), self._history)
        if subscriptions := self._observers.of_arc(type(event), state, state):
            self._observers.notify(subscriptions, entity, step)
        return _INVALID


def _drop(event: Event[Any], raised: bool) -> Outcome:
    if raised:  # as in Hadoop, an event for what has gone is dropped
        return Outcome.IGNORED
    raise UnknownEntityError(event.machine, event.id)


def _stop_awaiting(
    entity: Entity, awaited: tuple[Any, ...], event: Event[Any], is_over: bool
) -> None:
    """Drop the earlier requests that this event answers, or all of them once the entity ends."""
    still = () if is_over else [each for each in awaited if not each.answered_by(event)]
    entity.awaiting = (*still, *entity.awaiting[len(awaited) :])


def change_handler(kind: type, extensions_of: dict[str, Extensions], ctx: Context) -> Handler:
    """Return the handler of one class of creation or update."""
    is_creation, is_change = issubclass(kind, Creation), issubclass(kind, Creation | Update)
    is_resume = issubclass(kind, Resume)

    def handle(input: Any, raised: bool) -> Outcome:
        if not is_change or (machine := input.machine) not in ctx.entities:
            raise RefusedError(f"{input!r} is not an event of any of this engine's charts")
        entity, extensions = ctx.entities[machine].get(input.id), extensions_of.get(machine)
        if is_creation:
            if entity is not None and not entity.retired:
                raise RefusedError(f"{machine} {input.id} already exists")
            ctx.add(input.build(ctx))
        elif is_resume and extensions:
            extensions.expected[input.id] = input.stored
        elif entity is None:
            if not raised:
                raise UnknownEntityError(machine, input.id)
        elif extensions:
            extensions.apply(input, entity)
        else:
            input.apply(entity, ctx)
        return _HANDLED

    return with_own_code(handle)
