"""A lifecycle, written once as rows and validated when it is built."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, Generic

from attrs import evolve, field, frozen

from yarnsm.machine import dispatch, views
from yarnsm.machine.model import EntityT, Event, State
from yarnsm.machine.rows import Row, Rows, StateT
from yarnsm.machine.table import Arc, Table, notebook_bundle
from yarnsm.machine.validation import ChartError, validate


@frozen(kw_only=True, eq=False, repr=False)
class Chart(Generic[EntityT, StateT]):
    name: str
    states: Sequence[StateT]
    events: Sequence[type[Event[EntityT]]]
    initial: StateT
    rows: Rows[StateT, EntityT]
    public: Mapping[StateT, State | None] = field(factory=dict)
    """What reports show for each state; None keeps what showed before. If empty, the state."""
    outer: Mapping[State, State] = field(factory=dict)
    """Where the public states are sub-states: the state around each."""
    unreported: State | None = None
    """A public state that comes before the first report."""

    def __attrs_post_init__(self) -> None:
        validate(self)
        rows = MappingProxyType({state: tuple(rows) for state, rows in self.rows.items()})
        object.__setattr__(self, "rows", rows)

    def rows_for(self, state: StateT, event: type[Event[Any]]) -> list[Row[EntityT, StateT]]:
        return [row for row in self.rows.get(state, ()) if event in row.events]

    def accepts(self, state: StateT) -> list[type[Event[EntityT]]]:
        """The events that are handled or ignored in this state."""
        return [event for event in self.events if self.rows_for(state, event)]

    @cached_property
    def triggers(self) -> Mapping[type[Event[Any]], dispatch.Fire]:
        """For each event class, `fire(entity, event, context)`, which gives the row it took."""
        return dispatch.compile_chart(self)

    @cached_property
    def table(self) -> Table:
        arcs = (
            Arc(str(state), event.name, str(row.target or state), row.guard_name, row.kind)
            for state, rows in self.rows.items()
            for row in rows
            for event in row.events
        )
        return Table(
            machine=self.name,
            initial=str(self.initial),
            states=tuple(map(str, self.states)),
            events=tuple(event.name for event in self.events),
            arcs=tuple(arcs),
        )

    @cached_property
    def views(self) -> Mapping[str, Table]:
        """The chart as reports show it: "public", and "sub-state" where there are two levels."""
        shows: dict[State, State | None] = {s: self.public.get(s, s) for s in self.states}
        found = {}
        if self.outer:
            found["sub-state"] = views.project(self, shows, view="sub-state")
            shows = {state: inner and self.outer[inner] for state, inner in shows.items()}
        public = views.project(self, shows, view="public", unreported=self.unreported)
        return {"public": public, **found}

    def derive(
        self,
        *,
        states: Mapping[Any, State | None] = MappingProxyType({}),
        events: Iterable[type[Event[EntityT]]] = (),
        rows: Mapping[Any, Sequence[Row[EntityT, Any]]] = MappingProxyType({}),
        remove: Mapping[Any, Iterable[type[Event[EntityT]]]] = MappingProxyType({}),
    ) -> Chart[EntityT, Any]:
        """A validated copy with changes.

        `states` maps each new state to its public state. `rows` replace whatever their state did
        with the same events. `remove` makes events invalid in a state.
        """
        public = self.public or {state: state for state in self.states}
        allowed = type(public[self.initial])
        for state, shown in states.items():
            if shown is not None and not isinstance(shown, allowed):
                raise ChartError(
                    f"chart {self.name!r}: the public state of {state} must be a member of "
                    f"{allowed.__name__}, not the {type(shown).__name__} {shown!r}"
                )
        merged = dict(self.rows)
        for state, unwanted in remove.items():
            if strays := (gone := set(unwanted)).difference(self.accepts(state)):
                raise ChartError(f"chart {self.name!r}: {state} has no row for {strays.pop()!r}")
            merged[state] = _without(merged.get(state, ()), gone)
        for state, added in rows.items():
            replaced = {event for row in added for event in row.events}
            merged[state] = [*added, *_without(merged.get(state, ()), replaced)]
        return evolve(
            self,
            states=(*self.states, *states),
            events=(*self.events, *events),
            rows=merged,
            public={**public, **states},
        )

    def to_machine(self, model: object = None, **options: Any) -> dispatch.StockMachine:
        """A stock `transitions.Machine` with these states and arcs, and none of the actions.

        Triggers are the events' names in lower case. A guard is the model's attribute or method
        of the same name. The machine has `send_event=True`; `options` go to its constructor.
        """
        return dispatch.stock_machine(self, model, **options)

    def __repr__(self) -> str:
        return f"<Chart {self.name}: {len(self.states)} states, {len(self.events)} events>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self)


def _without(
    rows: Iterable[Row[EntityT, StateT]], events: set[type[Event[Any]]]
) -> list[Row[EntityT, StateT]]:
    trimmed = (evolve(row, events=tuple(e for e in row.events if e not in events)) for row in rows)
    return [row for row in trimmed if row.events]
