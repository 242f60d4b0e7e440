"""A lifecycle, written once as rows and validated when it is built."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, Generic, get_args

from attrs import evolve, field, frozen

from yarnsm.machine import dispatch, stranding, views
from yarnsm.machine.model import Entity, EntityT, Event, State
from yarnsm.machine.rows import Row, Rows, StateT, Timeout
from yarnsm.machine.table import Arc, StateDetail, Table, notebook_bundle
from yarnsm.machine.validation import ChartError, validate


@frozen(kw_only=True, eq=False, repr=False)
class Chart(Generic[EntityT, StateT]):
    """A lifecycle: its states, its events, and for each state the rows that handle them."""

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
    timeouts: Mapping[StateT, Timeout] = field(factory=dict)
    """For a state, `after(milliseconds, Event)`. Leaving the state stops the timer."""
    rules: Sequence[stranding.ChartRule] = ()
    """What `derive` requires, because other machines wait on this one."""
    base: Chart[EntityT, Any] | None = None
    """The chart that this one was first derived from."""

    def __attrs_post_init__(self) -> None:
        validate(self)
        rows = MappingProxyType({state: tuple(rows) for state, rows in self.rows.items()})
        object.__setattr__(self, "rows", rows)

    def rows_for(self, state: StateT, event: type[Event[Any]]) -> list[Row[EntityT, StateT]]:
        """Return a state's rows for one event, in the order in which they are tried."""
        return [row for row in self.rows.get(state, ()) if event in row.events]

    def accepts(self, state: StateT) -> list[type[Event[EntityT]]]:
        """Return the events that are handled or ignored in this state."""
        return [event for event in self.events if self.rows_for(state, event)]

    def shows(self, state: StateT) -> State | None:
        """Return a state's public state, or None if it keeps what showed before it."""
        return self.public.get(state, state)

    def reached(
        self, starts: Iterable[StateT], by: Callable[[Row[EntityT, StateT]], bool] | None = None
    ) -> set[StateT]:
        """Return these states and all that they lead to, by any rows or by those that pass."""
        found = set(starts)
        frontier = list(found)
        while frontier:
            for row in filter(by, self.rows.get(frontier.pop(), ())):
                if row.target is not None and row.target not in found:
                    found.add(row.target)
                    frontier.append(row.target)
        return found

    @cached_property
    def end_states(self) -> frozenset[StateT]:
        """The final states, and those of its base, even if a derived row now leads on from one."""
        final = frozenset(state for state in self.states if state in self.table.final_states)
        return final | self.base.end_states if self.base else final

    @cached_property
    def entity_type(self) -> type[Entity]:
        """The class that its events name as `Event[Order]`, or else a plain entity."""
        bases = (base for event in self.events for base in getattr(event, "__orig_bases__", ()))
        named = (cls for base in bases for cls in get_args(base) if isinstance(cls, type))
        cls = next((cls for cls in named if issubclass(cls, Entity)), Entity)
        if getattr(cls, "machine", None) == self.name:
            return cls
        return type(cls.__name__, (cls,), {"machine": self.name})

    @cached_property
    def triggers(self) -> Mapping[type[Event[Any]], dispatch.Fire]:
        """For each event class, `fire(entity, event, context)`, which gives the row it took."""
        return dispatch.compile_chart(self)

    @cached_property
    def table(self) -> Table:
        """The chart reduced to names, for diagrams and log checks."""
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
            details=tuple(
                StateDetail(str(state), str(state), timeout=str(timeout))
                for state, timeout in self.timeouts.items()
            ),
        )

    @cached_property
    def views(self) -> Mapping[str, Table]:
        """The chart as reports show it: "public", and "sub-state" where there are two levels."""
        shows: dict[State, State | None] = {s: self.shows(s) for s in self.states}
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
        timeouts: Mapping[Any, Timeout] = MappingProxyType({}),
    ) -> Chart[EntityT, Any]:
        """Return a validated copy of the chart, with changes.

        `states` maps each new state to its public state. `rows` replace whatever their state did
        with the same events. `remove` makes events invalid in a state. A chart that could leave an
        entity with no way to end is refused, with a ChartError that names the state.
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
        base = self.base or self
        derived = evolve(
            self,
            states=(*self.states, *states),
            events=(*self.events, *events),
            rows=merged,
            public={**public, **states},
            timeouts={**self.timeouts, **timeouts},
            base=base,
        )
        unfinished = any(stranding.dead_ends(derived, base))
        stranding.require(derived, stranding.can_end, *(() if unfinished else self.rules))
        return derived

    def to_machine(self, model: object = None, **options: Any) -> dispatch.StockMachine:
        """Return a stock `transitions.Machine` with these states and arcs, and no actions.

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
