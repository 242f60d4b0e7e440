"""Keeping a derived chart's states, data and timers across a restart.

YARN's recovery knows only YARN's states, and may stop short of where an entity was: an application
that was RUNNING comes back ACCEPTED until its master registers again. So an entity shows its
derived state at once, and the events that recovery repeats go to the state that recovery reached.
"""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

from attrs import define, field

from yarnsm.engine import timeouts
from yarnsm.engine.inputs import load_input
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import (
    SaveApplication,
    SaveAttempt,
    SaveExtension,
    StartTimer,
    StopTimer,
    Timer,
)
from yarnsm.lifecycles.inputs import Update
from yarnsm.machine import Chart, Entity, Event, Row, State, ignore
from yarnsm.machine.dispatch import Fire
from yarnsm.records import StoredExtension, plain
from yarnsm.records.applications import StoredTimer

STORED_MACHINES = ("app", "attempt", "container", "node")

_KEPT_WHEN_FINAL = ("app", "attempt")
_YARNS_TIMERS = frozenset(Timer)


@define
class _Extension:
    came_from: State | None = None
    recovered_in: State | None = None
    """The state that recovery reached, until the entity has caught up with `came_from`."""
    timers: dict[str, StoredTimer] = field(factory=dict)
    saved: StoredExtension | None = None


class Extensions:
    """Saves and resumes what one derived chart adds to its entities."""

    def __init__(self, chart: Chart[Any, Any], base: Chart[Any, Any], ctx: Context) -> None:
        self._chart, self._base, self._ctx = chart, base, ctx
        self._states = {str(state): state for state in chart.states}
        self._of: WeakKeyDictionary[Entity, _Extension] = WeakKeyDictionary()
        self.expected: dict[str, StoredExtension] = {}
        """By id, for entities that have not been recovered yet."""

    def around(self, fire: Fire) -> Fire:
        """Wrap `fire` so that it follows each entity's extension."""

        def fire_and_follow(entity: Entity, event: Event[Any], ctx: Any) -> Row[Any, Any] | None:
            own = self._of.get(entity) or self._of.setdefault(entity, _Extension())
            if own.recovered_in and (row := self._catch_up(entity, event, own)):
                return row
            source, earlier_effects = entity.state, len(ctx.effects)
            row = fire(entity, event, ctx)
            if entity.state is not source and entity.state in self._base.states:
                own.recovered_in = own.recovered_in if entity.state is own.came_from else None
                own.came_from = entity.state
            if row and self.expected and (stored := self.expected.pop(str(entity.id), None)):
                self._resume(entity, stored, own)
            self._note_timers(entity, event, earlier_effects)
            return row

        return fire_and_follow

    def apply(self, update: Update[Any], entity: Entity) -> None:
        """Apply an update, and save what that changes."""
        earlier_effects = len(self._ctx.effects)
        update.apply(entity, self._ctx)
        self._note_timers(entity, update, earlier_effects)
        self.save(entity)

    def _note_timers(self, entity: Entity, input: Any, earlier_effects: int) -> None:
        """Drop the timer that sent this input, and follow those that the input started."""
        timers, now = self._of.setdefault(entity, _Extension()).timers, self._ctx.now
        for name in [n for n, t in timers.items() if t.due <= now and t.input == input.name]:
            del timers[name]
        for effect in self._ctx.effects[earlier_effects:]:
            if isinstance(effect, StopTimer) and effect.id == entity.id:
                timers.pop(effect.timer, None)
            elif isinstance(effect, StartTimer) and effect.timer not in _YARNS_TIMERS:
                then, due = effect.then, now + effect.after
                fields = plain.dump_fields(then)
                timers[effect.timer] = StoredTimer(
                    effect.timer, due, then.machine, then.name, fields
                )

    def save(self, entity: Entity) -> None:
        """Ask the host to store the entity's extension, if that has changed."""
        own = self._of.setdefault(entity, _Extension())
        if (stored := self._to_stored(entity, own)) != own.saved:
            own.saved = stored
            self._ctx.emit(SaveExtension.of(entity.id, stored))

    def _to_stored(self, entity: Entity, own: _Extension) -> StoredExtension | None:
        derived = entity.state not in self._base.states
        if entity.ended and not derived and entity.machine not in _KEPT_WHEN_FINAL:
            return None
        # After a restart nobody would confirm that save, and YARN's recovery acts on it anyway.
        saving = any(isinstance(each, SaveApplication | SaveAttempt) for each in entity.awaiting)
        states = {}
        if derived and not saving:
            named = {
                "state": entity.state,
                "came_from": own.came_from,
                "bound_for": entity.bound_for,
            }
            states = {name: str(state) for name, state in named.items() if state}
        if not (states or entity.data or own.timers):
            return None
        return StoredExtension(
            entity.machine,
            str(entity.id),
            **states,
            data=plain.dump(entity.data),
            timers=tuple(own.timers.values()),
        )

    def _resume(self, entity: Entity, stored: StoredExtension, own: _Extension) -> None:
        own.saved, ctx = stored, self._ctx
        entity.data.update(plain.dump(stored.data))
        if state := self._states.get(stored.state or ""):
            end_states, came_from = self._base.end_states, self._states.get(stored.came_from or "")
            could_end = came_from not in end_states and self._chart.reached([state]) & end_states
            if could_end and entity.state in end_states:
                return  # it ended while the host was down
            timeouts.stop(self._chart, entity.state, entity.id, ctx)
            entity.public_state = (
                self._chart.shows(came_from or entity.state) or entity.public_state
            )
            own.recovered_in, own.came_from, entity.state = entity.state, came_from, state
            entity.bound_for = self._states.get(stored.bound_for or "")
        for timer in stored.timers:
            then = load_input(ctx.charts, timer.machine, timer.input, timer.fields)
            ctx.emit(StartTimer(entity.id, timer.timer, max(timer.due - ctx.now, 0), then))

    def _catch_up(self, entity: Entity, event: Event[Any], own: _Extension) -> Row[Any, Any] | None:
        """Take an event that recovery repeats, leaving the state as it is; None for any other."""
        state, recovered_in, kind = entity.state, own.recovered_in, type(event)
        assert recovered_in is not None
        targets = {row.target for row in self._base.rows_for(recovered_in, kind)}
        if own.came_from in targets - {None, recovered_in}:
            entity.state, own.recovered_in = recovered_in, None
            try:
                return self._base.triggers[kind](entity, event, self._ctx)
            finally:
                entity.state = state
        repeated = targets == {None} or any(each.answered_by(event) for each in entity.awaiting)
        return ignore(kind) if repeated and not self._chart.rows_for(state, kind) else None
