"""Declarative state charts. Nothing here knows about YARN."""

from yarnsm.machine.chart import Chart
from yarnsm.machine.model import Entity, Event, Outcome, State, Step
from yarnsm.machine.rows import Row, Rows, after, bound_for, ignore, never, on
from yarnsm.machine.table import Arc, ArcKind, Table
from yarnsm.machine.validation import ChartError

__all__ = [
    "Arc",
    "ArcKind",
    "Chart",
    "ChartError",
    "Entity",
    "Event",
    "Outcome",
    "Row",
    "Rows",
    "State",
    "Step",
    "Table",
    "after",
    "bound_for",
    "ignore",
    "never",
    "on",
]
