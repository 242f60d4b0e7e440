"""The vocabulary of a chart: `on`, `ignore`, `never`, `bound_for` and `after`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Never, Protocol, TypeVar, cast

from attrs import frozen

from yarnsm.machine.model import Entity, EntityT, Event, State
from yarnsm.machine.table import ArcKind

EventT = TypeVar("EventT")
StateT = TypeVar("StateT", bound=State)
StateT_co = TypeVar("StateT_co", bound=State, covariant=True)
_Event_co = TypeVar("_Event_co", covariant=True)
_Entity_contra = TypeVar("_Entity_contra", contravariant=True)

if TYPE_CHECKING:
    import typing_extensions

    # A row that names no state fits any table.
    _Target = typing_extensions.TypeVar("_Target", bound=State, default=Never)


class EventClass(Protocol[_Entity_contra, _Event_co]):
    """An event's class, seen so that a type checker can tell whose event it is."""

    def __call__(self, *args: Any, **kwargs: Any) -> _Event_co: ...

    def applies_to(self, entity: _Entity_contra) -> bool: ...


@frozen
class Row(Generic[EntityT, StateT_co]):
    """What one state does with some events."""

    events: tuple[type[Event[Any]], ...]
    kind: ArcKind
    guard: Callable[[EntityT, Any, Any], bool] | None = None
    target: StateT_co | None = None
    then: StateT_co | None = None
    action: Callable[[EntityT, Any, Any], None] | None = None

    @property
    def guard_name(self) -> str | None:
        return name_of(self.guard)


Rows = Mapping[StateT, Sequence[Row[EntityT, StateT]]]
"""`Rows[State, Entity]`: annotate a table with it, and the type checker reads every row."""


def on(
    event: EventClass[EntityT, EventT],
    *,
    when: Callable[[EntityT, EventT, Any], bool] | None = None,
    to: _Target | None = None,
    then: _Target | None = None,
    do: Callable[[EntityT, EventT, Any], None] | None = None,
) -> Row[EntityT, _Target]:
    """Handle `event` if the guard `when` passes: run `do`, then move `to` a state, or stay.

    Of the rows for one event, the first whose guard passes wins, and the last has no guard.
    A row into a waiting state says with `then` where the wait will end; see `bound_for`.
    """
    return Row(_classes(event), ArcKind.HANDLED, when, to, then, do)


def ignore(*events: EventClass[EntityT, object]) -> Row[EntityT, Never]:
    """Accept these events and do nothing."""
    return Row(_classes(*events), ArcKind.IGNORED)


def never(event: EventClass[EntityT, object], *, to: StateT) -> Row[EntityT, StateT]:
    """Declare an arc that is legal in a log but that no guard ever chooses."""
    return Row(_classes(event), ArcKind.NEVER, target=to)


@frozen
class BoundFor:
    """The one guard that can be worked out from a chart alone, which keeps public views exact."""

    state: State

    @property
    def __name__(self) -> str:
        return f"bound_for_{self.state.lower()}"

    def __call__(self, entity: Entity, event: object, view: object) -> bool:
        return entity.bound_for is self.state


def bound_for(state: State) -> BoundFor:
    """Return a guard that passes if the last row with a `then` named this state."""
    return BoundFor(state)


@frozen
class Timeout:
    """An event that an entity is sent once it has stayed in a state for so long."""

    milliseconds: int
    event: type[Event[Any]]

    def __str__(self) -> str:
        return f"after {self.milliseconds / 1000:g} s: {self.event.name}"


def after(milliseconds: int, event: type[Event[Any]]) -> Timeout:
    """Make a timeout for a chart's `timeouts`. The event needs no field but its id."""
    return Timeout(milliseconds, event)


def name_of(function: object) -> str | None:
    return getattr(function, "__name__", None)


def _classes(*events: object) -> tuple[type[Event[Any]], ...]:
    return cast("tuple[type[Event[Any]], ...]", events)  # the chart checks when it is built
