"""Public charts, derived from the internal one.

A waiting state has no public state of its own: it shows whatever showed before it. A public arc
is therefore a path that leaves a shown state and crosses any waiting states to the next shown one.
It carries the event that began the path, and names the event that decided it, if another did.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from yarnsm.machine.model import State
from yarnsm.machine.rows import BoundFor, Row
from yarnsm.machine.table import Arc, ArcKind, Table

if TYPE_CHECKING:
    from yarnsm.machine.chart import Chart

VIEWS = ("internal", "public", "sub-state")


class _WaitingPath(NamedTuple):
    """A place among the waiting states, and the events that led to it."""

    state: State
    bound_for: State | None
    events: tuple[str, ...]
    guard: str | None


def project(
    chart: Chart[Any, Any],
    shows: Mapping[State, State | None],
    *,
    view: str,
    unreported: State | None = None,
) -> Table:
    """Return the public view that `shows` gives; `unreported` also names its start."""
    starts = [(state, shown) for state in chart.states if (shown := shows[state]) is not None]
    if unreported is not None:
        starts.insert(0, (chart.initial, unreported))
    arcs = dict.fromkeys(arc for start in starts for arc in _arcs_from(chart, shows, *start))
    states = type(starts[0][1])
    return Table(
        machine=chart.name,
        initial=str(unreported or shows[chart.initial]),
        states=tuple(map(str, dict.fromkeys([*states, *(shown for _, shown in starts)]))),
        events=chart.table.events,
        arcs=tuple(arcs),
        view=view,
    )


def _arcs_from(
    chart: Chart[Any, Any], shows: Mapping[State, State | None], start: State, shown: State
) -> Iterator[Arc]:
    source = str(shown)
    paths, seen = [_WaitingPath(start, None, (), None)], set()
    while paths:
        here = paths.pop(0)
        for event, row in _possible_rows(chart, here):
            there = _advance(here, event, row, shows)
            if (target := shows[there.state]) is not None:
                first, *later = there.events
                yield Arc(source, first, str(target), there.guard, row.kind)
                yield from (Arc(source, name, str(target), kind=ArcKind.HIDDEN) for name in later)
                continue
            yield Arc(source, event, source, kind=ArcKind.HIDDEN)
            if (key := (there.state, there.bound_for, there.events[0], there.guard)) not in seen:
                seen.add(key)
                paths.append(there)


def _advance(
    here: _WaitingPath, event: str, row: Row[Any, Any], shows: Mapping[State, State | None]
) -> _WaitingPath:
    if not here.events:
        return _WaitingPath(row.target or here.state, row.then, (event,), row.guard_name)
    if row.target is None and row.then is None:
        return here
    expected = here.bound_for and shows[here.bound_for]
    decided = shows[row.then or row.target or here.state] not in (None, expected)
    guard = f"then {event}" if decided else here.guard
    return _WaitingPath(
        row.target or here.state, row.then or here.bound_for, (*here.events, event), guard
    )


def _possible_rows(
    chart: Chart[Any, Any], here: _WaitingPath
) -> Iterator[tuple[str, Row[Any, Any]]]:
    for event in chart.events:
        for row in chart.rows_for(here.state, event):
            known = isinstance(row.guard, BoundFor) and row.guard.state
            if row.kind is ArcKind.NEVER or (known and known is not here.bound_for):
                continue
            yield event.name, row
            if known:
                break
