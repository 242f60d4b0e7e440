"""Validation that a derived chart leaves every entity a way to end.

Each rule takes the derived chart and the one that it came from, and yields what is wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any

from yarnsm.machine.model import Event, State
from yarnsm.machine.rows import Row
from yarnsm.machine.table import ArcKind
from yarnsm.machine.validation import ChartError

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart

ChartRule = Callable[["Chart[Any, Any]", "Chart[Any, Any]"], Iterator[str]]


def require(chart: Chart[Any, Any], *rules: ChartRule) -> None:
    """Raise a ChartError if a derived chart breaks one of these rules."""
    for rule in rules:
        if chart.base and (problems := list(rule(chart, chart.base))):
            raise ChartError(f"chart {chart.name!r} can strand an entity: {'; '.join(problems)}")


def can_end(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
    """Require that a final state can be reached from every state, as it could before."""
    end_states = base.end_states | chart.end_states.difference(base.states)
    for state in chart.states if base.end_states else ():
        could_end = state not in base.states or base.reached([state]) & base.end_states
        can = chart.reached([state]) & end_states
        if could_end and not can and state in chart.reached([chart.initial]):
            yield f"no row leads from {state} to an ending"


def dead_ends(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
    """Require that a new final state shows as an ending, unless it comes after one.

    A later `derive` may yet give it rows, so this is checked when the chart is run.
    """
    shown_at_end = {base.shows(state) for state in base.end_states} - {None}
    live = chart.reached([chart.initial], lambda row: row.target not in base.end_states)
    for state in _new_end_states(chart, base) if base.end_states else ():
        if state in live and (shown := chart.shows(state)) not in shown_at_end:
            yield f"no row leads from {state} to an ending, and it shows as {shown or 'before'}"


def acts_before_the_end(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
    """Require an action on the way to a new final state, to tell those who wait for the end."""
    ends_silently = {
        state
        for state, rows in base.rows.items()
        if any(row.target in base.end_states and row.action is None for row in rows)
    }
    silent = chart.reached(
        {*base.states} - base.end_states - ends_silently,
        lambda row: row.action is None and row.target not in base.states,
    )
    for state in _new_end_states(chart, base):
        if state in silent:
            yield f"{state} is an ending reached with no action, so no other machine hears of it"


def waits_for(state: State, event: type[Event[Any]]) -> ChartRule:
    """Require that `event` ends the wait in `state`, and that each way in asks for it."""

    def rule(chart: Chart[Any, Any], base: Chart[Any, Any]) -> Iterator[str]:
        if state not in chart.reached([chart.initial]):
            return
        if not any(row.target not in (None, state) for row in chart.rows_for(state, event)):
            yield f"{state} waits for {event.name}, which no longer leads out of it"
        asking = own_actions(chart, base) | {
            row.action for _, row in _rows(base) if row.target is state and row.action
        }
        # A new state may come between the asking and this one, if it takes the answer too.
        deaf = [s for s in chart.states if s not in base.states and not _handles(chart, s, event)]
        answered = [
            row.target or source
            for source, row in _rows(chart)
            if event in row.events and row.action not in asking
        ]
        unasked = chart.reached(
            {*base.states, *deaf, *answered} - {state},
            lambda row: row.action not in asking and row.target is not state,
        )
        for source, row in _rows(chart):
            enters = row.kind is ArcKind.HANDLED and row.target is state
            if enters and source in unasked and row.action not in asking:
                yield f"{source} leads to {state} with no action that asks for {event.name}"

    return rule


def takes_throughout(event: type[Event[Any]]) -> ChartRule:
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
        was_needed = state in matters or state not in base.states
        if (
            was_needed
            and not _handles(chart, state, event)
            and (chart.shows(state) in shown or chart.reached([state]) & matters)
        ):
            yield state


def own_actions(chart: Chart[Any, Any], base: Chart[Any, Any]) -> set[object]:
    """Return the actions that the base lacks. No rule can see inside them, so each trusts them."""
    known = {row.action for _, row in _rows(base)}
    return {row.action for _, row in _rows(chart) if row.action and row.action not in known}


def _rows(chart: Chart[Any, Any]) -> Iterator[tuple[State, Row[Any, Any]]]:
    return ((state, row) for state, rows in chart.rows.items() for row in rows)


def _handles(chart: Chart[Any, Any], state: State, event: type[Event[Any]]) -> bool:
    return any(row.kind is ArcKind.HANDLED for row in chart.rows_for(state, event))


def _new_end_states(chart: Chart[Any, Any], base: Chart[Any, Any]) -> list[State]:
    return [
        state for state in chart.states if state in chart.end_states and state not in base.states
    ]
