"""Which events an entity would take now, found by asking the guards and running no action."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import attrs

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
    # An event of which only the id is known.
    blank = object.__new__(event)
    object.__setattr__(blank, "id", entity.id)
    for row in chart.rows_for(entity.state, event):
        if row.kind is ArcKind.NEVER:
            continue
        try:
            # `match` and `getattr` hide that a field is missing, so a spy goes first. But only
            # the blank has the event's own type, so the answer is the blank's.
            if row.guard:
                with suppress(Exception):
                    row.guard(entity, _Spy(blank), view)
            if not row.guard or row.guard(entity, blank, view):
                yield row
                return
        except _NeedsField:
            yield row
        except AttributeError as error:
            if error.obj is not blank:
                raise
            yield row


class _NeedsField(BaseException):
    """Not an Exception, so that no guard catches it."""


class _Spy:
    """Stands for a blank event, and stops a guard that reads one of its fields."""

    def __init__(self, blank: Event[Any]) -> None:
        self._blank = blank

    def __getattribute__(self, name: str) -> Any:
        blank = object.__getattribute__(self, "_blank")
        if name in ("id", "name", "machine", "__class__"):
            return getattr(blank, name)
        if attrs.has(cls := type(blank)) and not (
            name in attrs.fields_dict(cls) or hasattr(cls, name)
        ):
            raise AttributeError(name)  # no event of this class has it
        raise _NeedsField
