"""Validation that a derived chart leaves every entity a way to end.

Each rule takes the derived chart and the one that it came from, and yields what is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any

from yarnsm.machine.model import Event, State
from yarnsm.machine.table import ArcKind

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart

Rule = Callable[["Chart[Any, Any]", "Chart[Any, Any]"], Iterator[str]]


def can_end(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
    """Require that a final state can be reached from every state, as it could before."""
    shown_at_end = {base.shows(state) for state in base.endings}
    new_endings = {s for s in chart.endings - {*base.states} if chart.shows(s) in shown_at_end}
    for state in chart.states if base.endings else ():
        could_end = state not in base.states or base.reached([state]) & base.endings
        can = chart.reached([state]) & (base.endings | new_endings)
        if could_end and not can and state in chart.reached([chart.initial]):
            shown = chart.shows(state)
            hint = f", and it shows as {shown}, which is no ending" * (state not in base.states)
            yield f"no row leads from {state} to an ending{hint if shown else ''}"


def waits_for(state: State, event: type[Event[Any]]) -> Rule:
    """Require that `event` ends the wait in `state`, and that each way in asks for it."""

    def rule(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
        if state not in chart.reached([chart.initial]):
            return
        if not any(row.target not in (None, state) for row in chart.rows_for(state, event)):
            yield f"{state} waits for {event.name}, which no longer leads out of it"
        for source, rows in chart.rows.items():
            for row in rows:
                enters = row.kind is ArcKind.HANDLED and row.target is state is not source
                # A new state that waits for the same may come between the asking and this one.
                if enters and row.action is None and chart.shows(source) is not None:
                    yield f"{source} leads to {state} with no action, so {event.name} never comes"

    return rule


def takes_throughout(event: type[Event[Any]]) -> Rule:
    """Require that no state loses `event`, unless the entity is ending there anyway."""

    def rule(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
        before_it = chart.reached([chart.initial], lambda row: event not in row.events)
        for state in losing(chart, base, before_it, event):
            yield f"{state} does not handle {event.name}, whose sender would wait for ever"

    return rule


def losing(
    chart: Chart[Any, Any], base: Chart[Any, Any], among: Collection[State], event: type[Event[Any]]
) -> Iterator[State]:
    """Yield the states that don't handle an event, but stand among those where it matters."""
    matters = {s for s in base.states if any(row.target for row in base.rows_for(s, event))}
    shown = {base.shows(state) for state in matters} - {None}
    for state in (each for each in chart.states if each in among):
        handled = any(row.kind is ArcKind.HANDLED for row in chart.rows_for(state, event))
        was_needed = state in matters or state not in base.states
        if (
            was_needed
            and not handled
            and (chart.shows(state) in shown or chart.reached([state]) & matters)
        ):
            yield state
