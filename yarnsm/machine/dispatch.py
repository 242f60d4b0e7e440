"""Dispatch of a chart's events through `transitions`.

Each chart compiles to one shared Machine to which entities are never added. Its events are
replaced by `Trigger`, which builds no EventData and runs none of the library's callback lists.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import transitions

from yarnsm.machine.model import Entity, Event, State
from yarnsm.machine.rows import BoundFor, Row
from yarnsm.machine.table import ArcKind

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart

Fire = Callable[[Entity, Event[Any], Any], Row[Any, Any] | None]
StockMachine = transitions.Machine
F = TypeVar("F", bound=Callable[..., Any])


class _RowTransition(transitions.Transition):
    def __init__(self, *args: Any, row: Row[Any, Any]) -> None:
        super().__init__(*args)
        self.row = row


class _Trigger(transitions.Event):
    transitions: Any

    def compile(self) -> Fire:
        """Return what takes the first row whose guard passes, or gives None if there is no row."""
        rows: dict[State, list[Row[Any, Any]]] = {
            state: [each.row for each in found] for state, found in self.transitions.items()
        }

        def fire(entity: Entity, event: Event[Any], context: Any) -> Row[Any, Any] | None:
            for row in rows.get(entity.state, ()):
                if (guard := row.guard) is None or guard(entity, event, context):
                    if row.then is not None:
                        entity.bound_for = row.then
                    if (action := row.action) is not None:
                        action(entity, event, context)  # sees the old state, as in Hadoop
                    if row.target is not None:
                        entity.state = row.target
                    return row
            return None

        return with_own_code(fire)


def with_own_code(function: F) -> F:
    """Give a closure its own copy of its code, which Python then tunes to the classes it meets."""
    function.__code__ = function.__code__.replace()
    return function


class _SharedMachine(transitions.Machine):
    event_cls = _Trigger
    transition_cls = _RowTransition


def compile_chart(chart: Chart[Any, Any]) -> dict[type[Event[Any]], Fire]:
    """Return, for each of the chart's events, the function that fires it."""
    machine: Any = _SharedMachine(None, list(chart.states), chart.initial, auto_transitions=False)
    for state, event, row in _live_rows(chart):
        machine.add_transition(event.name, state, row.target, row=row)
    nowhere = _Trigger("", machine)
    return {event: machine.events.get(event.name, nowhere).compile() for event in chart.events}


def stock_machine(chart: Chart[Any, Any], model: object, **options: Any) -> StockMachine:
    options = {"auto_transitions": False, **options}
    machine = StockMachine(None, list(chart.states), chart.initial, send_event=True, **options)
    for state, event, row in _live_rows(chart):
        machine.add_transition(
            event.name.lower(),
            state,
            row.target,
            conditions=[_stock_guard(row)] if row.guard else None,
            before=[_stock_aim(row.then)] if row.then else None,
        )
    if model is not None:
        machine.add_model(model)
    return machine


def _live_rows(chart: Chart[Any, Any]) -> Iterator[tuple[State, type[Event[Any]], Row[Any, Any]]]:
    for state, rows in chart.rows.items():
        for row in rows:
            if row.kind is not ArcKind.NEVER:
                yield from ((state, event, row) for event in row.events)


def _stock_guard(row: Row[Any, Any]) -> Callable[[transitions.EventData], bool]:
    def passes(data: transitions.EventData) -> bool:
        if isinstance(row.guard, BoundFor):
            return getattr(data.model, "bound_for", None) is row.guard.state
        answer = getattr(data.model, str(row.guard_name))
        # The library takes only True for a pass, not any true value.
        return bool(answer(*data.args, **data.kwargs) if callable(answer) else answer)

    return passes


def _stock_aim(state: State) -> Callable[[transitions.EventData], None]:
    return lambda data: setattr(data.model, "bound_for", state)
