"""What an engine takes besides events: creations, and updates for which Hadoop has no event."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from attrs import define, field

from yarnsm.errors import YarnsmError
from yarnsm.machine import Entity, Event
from yarnsm.machine.model import EntityT, event_name

if TYPE_CHECKING:
    from yarnsm.lifecycles.context import Context
    from yarnsm.lifecycles.effects import Request


class RefusedError(YarnsmError):
    """An input that does not apply. It changed nothing."""


class UnknownEntityError(RefusedError, LookupError):
    """An input for an entity that the engine does not have."""

    def __init__(self, machine: str, id: Hashable) -> None:
        unparsed = type(id) is str and machine in {name for name, _ in CHANGES}
        hint = "; an id is an object, not text: see its class's parse()" * unparsed
        super().__init__(f"there is no {machine} {id}{hint}")
        self.machine = machine
        self.id = id


@define(eq=False, repr=False)
class YarnEntity(Entity):
    """An entity of one of YARN's six machines."""

    if TYPE_CHECKING:
        awaiting: tuple[Request, ...] = field(init=False, default=())


CHANGES: dict[tuple[str, str], type] = {}
"""Every class of creation and update, by machine and name, so that a log can name it."""


class _Change(Generic[EntityT]):
    __slots__ = ()

    machine: ClassVar[str]
    name: ClassVar[str]

    if TYPE_CHECKING:

        @property
        def id(self) -> Hashable: ...

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = event_name(cls)
        if isinstance(getattr(cls, "machine", None), str):
            CHANGES[cls.machine, cls.name] = cls


class Creation(_Change[EntityT]):
    """Brings an entity into being, in its initial state."""

    __slots__ = ()

    def build(self, ctx: Context) -> EntityT:
        raise NotImplementedError


class Update(_Change[EntityT]):
    """Changes an entity's data, in whatever state it is."""

    __slots__ = ()

    def apply(self, entity: EntityT, ctx: Context) -> None:
        raise NotImplementedError


Input = Event[Any] | Creation[Any] | Update[Any]
