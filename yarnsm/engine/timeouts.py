"""A chart's `timeouts`, as timers that start and stop with their states."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import StartTimer, StopTimer
from yarnsm.machine import Chart, Entity, Event, Row, State
from yarnsm.machine.dispatch import Fire


def with_timeouts(chart: Chart[Any, Any], fire: Fire) -> Fire:
    """Wrap `fire` so that a row with a target, even its own state, starts that state's timer."""

    def fire_and_time(entity: Entity, event: Event[Any], ctx: Context) -> Row[Any, Any] | None:
        source = entity.state
        if (row := fire(entity, event, ctx)) and row.target is not None:
            stop(chart, source, entity.id, ctx)
            start(chart, row.target, entity.id, ctx)
        return row

    return fire_and_time if chart.timeouts else fire


def start(chart: Chart[Any, Any], state: State, id: Hashable, ctx: Context) -> None:
    if timeout := chart.timeouts.get(state):
        make_event: Any = timeout.event
        ctx.emit(StartTimer(id, _name(chart, state), timeout.milliseconds, make_event(id)))


def stop(chart: Chart[Any, Any], state: State, id: Hashable, ctx: Context) -> None:
    if state in chart.timeouts:
        ctx.emit(StopTimer(id, _name(chart, state)))


def _name(chart: Chart[Any, Any], state: State) -> str:
    return f"{chart.name} in {state}"  # entities of two machines may share an id
