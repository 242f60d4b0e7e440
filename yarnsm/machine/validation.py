"""Validation of a chart, when it is built."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from yarnsm.errors import YarnsmError
from yarnsm.machine.model import Event, State
from yarnsm.machine.rows import BoundFor, Row, Timeout
from yarnsm.machine.table import ArcKind

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart


class ChartError(YarnsmError):
    """A chart that is not valid, and so can't be built."""


def validate(chart: Chart[Any, Any]) -> None:
    # Each check relies on those before it, so stop at the first that finds anything.
    for check in (_declarations, _references, _choices, _timeouts, _reachability):
        if problems := list(check(chart)):
            raise ChartError(f"chart {chart.name!r}: " + "; ".join(problems))


def _declarations(chart: Chart[Any, Any]) -> Iterator[str]:
    for state in chart.states:
        if not isinstance(state, State) or state != state.name:
            yield f"{state!r} is not a member of a State enum whose values are its names"
    for event in chart.events:
        if not (isinstance(event, type) and issubclass(event, Event)):
            yield f"{event!r} is not an event class"
        elif getattr(event, "machine", None) != chart.name:
            yield f"{event.__qualname__} is not an event of {chart.name}"
    events = [getattr(event, "name", event) for event in chart.events]
    for kind, names in (("state", chart.states), ("event", events)):
        yield from (f"two {kind}s are named {name}" for name, n in Counter(names).items() if n > 1)


def _references(chart: Chart[Any, Any]) -> Iterator[str]:
    def unknown(*states: State | None) -> Iterator[str]:
        # By identity: members of two enums are equal if their names are.
        for state in states:
            if state is not None and not any(state is known for known in chart.states):
                yield f"unknown state {type(state).__name__}.{state}"

    yield from unknown(chart.initial, *chart.rows, *chart.timeouts)
    for state, rows in chart.rows.items():
        for row in rows:
            awaited = row.guard.state if isinstance(row.guard, BoundFor) else None
            yield from (f"{state}: {problem}" for problem in unknown(row.target, row.then, awaited))
            for event in row.events:
                if event not in chart.events:
                    yield f"{state}: unknown event {getattr(event, '__qualname__', event)}"
            if row.guard is not None and row.guard_name in (None, "<lambda>"):
                yield f"{state}: a guard must be a named function, so that it can be drawn"
    if chart.public:
        missing = (state for state in chart.states if state not in chart.public)
        yield from (f"{state} names no public state" for state in missing)


def _choices(chart: Chart[Any, Any]) -> Iterator[str]:
    for state in chart.rows:
        for event in chart.events:
            rows = [row for row in chart.rows_for(state, event) if row.kind is not ArcKind.NEVER]
            if rows and (problem := _bad_choice(rows)):
                yield f"{state} on {event.name}: {problem}"


def _bad_choice(rows: Sequence[Row[Any, Any]]) -> str | None:
    guards = [row.guard for row in rows]
    if None in guards[:-1]:
        return "a row with no guard shadows the rows after it"
    if guards[-1] is not None:
        return "the last row has a guard, so there is no default"
    if len(set(guards)) < len(guards):
        return "a row is shadowed by an earlier one with the same guard"
    return None


def _timeouts(chart: Chart[Any, Any]) -> Iterator[str]:
    for state, timeout in chart.timeouts.items():
        if not isinstance(timeout, Timeout) or type(timeout.milliseconds) is not int:
            yield f"{state}: a timeout is after(whole milliseconds, an event class)"
        elif timeout.milliseconds <= 0:
            yield f"{state}: a timeout must be longer than {timeout.milliseconds} ms"
        elif not chart.rows_for(state, timeout.event):
            yield f"{state} has no row for its timeout's event"
        elif len([p for p in _parameters(timeout.event) if p.default is p.empty]) != 1:
            yield f"{state}: a timeout's event is made from an id alone, and this one can't be"


def _parameters(cls: type) -> list[inspect.Parameter]:
    return list(inspect.signature(cls).parameters.values())


def _reachability(chart: Chart[Any, Any]) -> Iterator[str]:
    reached = chart.reached([chart.initial])
    for state, rows in chart.rows.items():
        if rows and state not in reached:
            yield f"{state} has rows, but no row leads to it"
