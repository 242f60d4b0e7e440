"""Which events an entity would take now, found by asking the guards and running no action."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from yarnsm.machine.chart import Chart
from yarnsm.machine.model import Entity, Event, State
from yarnsm.machine.rows import Row
from yarnsm.machine.table import ArcKind

Choices = dict[type[Event[Any]], State | None]


def choices(chart: Chart[Any, Any], entity: Entity, view: object) -> Choices:
    """Return each event that would be handled, and the next state unless its fields decide it."""
    found: Choices = {}
    for event in chart.events:
        possible = list(_possible_rows(chart, entity, event, view))
        if any(row.kind is ArcKind.HANDLED for row in possible):
            targets = {row.target or entity.state for row in possible}
            found[event] = targets.pop() if len(targets) == 1 else None
    return found


def _possible_rows(
    chart: Chart[Any, Any], entity: Entity, event: type[Event[Any]], view: object
) -> Iterator[Row[Any, Any]]:
    unfilled = _Unfilled(entity.id, event)
    for row in chart.rows_for(entity.state, event):
        try:
            if row.kind is not ArcKind.NEVER and (
                not row.guard or row.guard(entity, unfilled, view)
            ):
                yield row
                return
        except _NeedsFieldError:
            yield row


class _NeedsFieldError(Exception):
    pass


class _Unfilled:
    """A placeholder for an event of which only the id is known."""

    def __init__(self, id: object, event: type[Event[Any]]) -> None:
        self.id, self.name, self.machine = id, event.name, event.machine

    def __getattr__(self, name: str) -> Any:
        raise _NeedsFieldError
