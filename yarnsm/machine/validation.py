"""Everything that can be wrong with a chart, found when it is built."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from yarnsm.errors import YarnsmError
from yarnsm.machine.model import Event, State
from yarnsm.machine.rows import BoundFor, Row
from yarnsm.machine.table import ArcKind

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart


class ChartError(YarnsmError):
    """A chart that must not run."""


def validate(chart: Chart[Any, Any]) -> None:
    # Each check relies on those before it, so stop at the first that finds anything.
    for check in (_declarations, _references, _choices, _reachability):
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

    yield from unknown(chart.initial, *chart.rows)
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


def _reachability(chart: Chart[Any, Any]) -> Iterator[str]:
    reached, frontier = {chart.initial}, [chart.initial]
    while frontier:
        for row in chart.rows.get(frontier.pop(), ()):
            if row.target is not None and row.target not in reached:
                reached.add(row.target)
                frontier.append(row.target)
    for state, rows in chart.rows.items():
        if rows and state not in reached:
            yield f"{state} has rows, but no row leads to it"
