"""The base classes of a chart's states, events and entities, and the Step that records a move."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from enum import StrEnum, auto
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from attrs import define, field

_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_PACKED = 5
"""How many values a step takes in an entity's packed history."""


class State(StrEnum):
    """Base of every state enum. A member equals its own name."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    def __repr__(self) -> str:
        return self.name


class Outcome(StrEnum):
    HANDLED = auto()
    IGNORED = auto()
    INVALID = auto()


@define(eq=False, repr=False)
class Entity:
    """Something that has a state in a chart, such as an application or an order."""

    machine: ClassVar[str]

    id: Hashable
    state: State = field(init=False)
    public_state: State = field(init=False)
    """The state that reports show."""
    ended: bool = field(init=False, default=False)
    """Whether its state is a final state of its chart, or of that chart's base."""
    bound_for: State | None = field(init=False, default=None)
    """The `then` of the last row that had one: where a waiting state will lead."""
    entered_at: int = field(init=False, default=0)
    awaiting: tuple[Any, ...] = field(init=False, default=())
    """The requests that its host has not answered yet."""
    retired: bool = field(init=False, default=False)
    """Kept only to be read: other entities' events pass it by, and its id may be used again."""
    _packed: list[Any] | None = field(init=False, factory=list)
    """Its history until that is read or is full, flat: less to store, and for the collector."""
    _history: list[Step] | None = field(init=False, default=None)
    _time_before_history: Counter[State] | None = field(init=False, default=None)
    _data: dict[str, Any] | None = field(init=False, default=None)

    @property
    def data(self) -> dict[str, Any]:
        """JSON values for your own guards and actions. A ResourceManager stores them."""
        if self._data is None:  # most entities have none
            self._data = {}
        return self._data

    @property
    def history(self) -> list[Step]:
        """The latest changes of state and invalid events, oldest first."""
        if self._history is None:
            packed, self._packed = self._packed or [], None
            starts = range(0, len(packed), _PACKED)
            self._history = [_unpack(self.id, *packed[at : at + _PACKED]) for at in starts]
        return self._history

    @history.setter
    def history(self, steps: list[Step]) -> None:
        self._history, self._packed = steps, None

    def time_in_states(self, now: int) -> dict[State, int]:
        """Return the milliseconds in each state since creation, dropped history included."""
        spent = Counter(self._time_before_history)
        for step in self.history:
            _add_stay(spent, step)
        spent[self.state] += max(now - self.entered_at, 0)
        return dict(spent)

    def remember(self, step: Step, limit: int) -> None:
        """Add a step to the history, which keeps the last `limit`."""
        if step.target is not step.source:
            self.entered_at = step.time
        history = self.history
        history.append(step)
        if len(history) > limit and (oldest := history.pop(0)).target is not oldest.source:
            self._time_before_history = spent = self._time_before_history or Counter()
            _add_stay(spent, oldest)

    def _pack(self, time: int, event: Any, source: State, limit: int) -> bool:
        """Add the change just made to a packed history; False if it is no longer packed or is full.

        An event's class may stand for the event.
        """
        if (packed := self._packed) is None or len(packed) >= _PACKED * limit:
            return False
        packed += time, event, source, self.state, self.entered_at
        self.entered_at = time
        return True

    def __repr__(self) -> str:
        return f"<{self.machine} {self.id} {self.state}>"


def _unpack(id: Hashable, time: int, event: Any, source: State, target: State, since: int) -> Step:
    event = event(id) if isinstance(event, type) else event
    return Step(time, id, event, source, target, Outcome.HANDLED, since)


def _add_stay(spent: Counter[State], step: Step) -> None:
    if step.target is not step.source:
        spent[step.source] += step.stay


EntityT = TypeVar("EntityT", bound=Entity)


class Event(Generic[EntityT]):
    """Something that happens to one entity. `AttemptFailed` is named ATTEMPT_FAILED."""

    __slots__ = ()

    machine: ClassVar[str]
    name: ClassVar[str]
    _has_only_id: ClassVar[bool] = False
    """If so, a packed history keeps the class alone. A user's event may not be rebuilt so."""

    if TYPE_CHECKING:

        @property
        def id(self) -> Hashable:
            """The entity's id: every event's first field."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = event_name(cls)
        fields = [each.name for each in vars(cls).get("__attrs_attrs__", ())]
        cls._has_only_id = fields == ["id"] and cls.__module__.startswith("yarnsm.")

    @classmethod
    def applies_to(cls, entity: EntityT) -> bool:
        """Return whether the event is of the entity's machine, tying the two for type checkers."""
        return cls.machine == entity.machine


def event_name(cls: type) -> str:
    return _WORD_BOUNDARY.sub("_", cls.__name__).upper()


def events_in(module: ModuleType) -> tuple[type[Event[Any]], ...]:
    """Return the event classes that a module defines, in order, without their common base."""
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Event)
        if value.__module__ == module.__name__
    ]
    return tuple(event for event in found if not any(event in other.__bases__ for other in found))


class Step(NamedTuple):
    """The record of one event sent to one entity: its outcome, and the states before and after."""

    time: int
    id: Hashable
    event: Event[Any]
    source: State
    target: State
    outcome: Outcome
    since: int
    """When the entity had entered `source`."""

    @property
    def stay(self) -> int:
        """How long the entity had been in `source`."""
        return max(self.time - self.since, 0)

    @property
    def machine(self) -> str:
        return self.event.machine

    @property
    def summary(self) -> str:
        if self.target is self.source:
            return f"{self.event.name} {self.outcome} in {self.source}"
        return f"{self.source} -> {self.target} on {self.event.name}"

    def __str__(self) -> str:
        return f"{self.id}: {self.summary}"
