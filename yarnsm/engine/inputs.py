"""Inputs that work with any chart, and the loading of an input from its stored form."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from yarnsm.engine import timeouts
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import CHANGES, Creation, Input, RefusedError, Update
from yarnsm.machine import Chart, Entity
from yarnsm.records import StoredExtension, plain, record
from yarnsm.records.base import EMPTY


class UnknownInputError(YarnsmError):
    """A stored input that none of the charts has."""


@record
class Add(Creation[Entity]):
    """Create an entity of a chart of one's own. `fields` go to its class."""

    machine: str  # type: ignore[misc]
    id: Any
    fields: Mapping[str, Any] = EMPTY

    def build(self, ctx: Context) -> Entity:
        chart = ctx.charts[self.machine]
        entity = self.make(chart)
        timeouts.start(chart, chart.initial, self.id, ctx)
        return entity

    def make(self, chart: Chart[Any, Any]) -> Entity:
        try:
            return chart.entity_type(id=self.id, **plain.dump(self.fields))
        except TypeError as error:
            raise RefusedError(f"{self.machine} {self.id} can't be made: {error}") from error


@record
class Remove(Update[Entity]):
    """Forget an entity of a chart of one's own."""

    machine: str  # type: ignore[misc]
    id: Any

    def apply(self, entity: Entity, ctx: Context) -> None:
        timeouts.stop(ctx.charts[self.machine], entity.state, self.id, ctx)
        del ctx.entities[self.machine][self.id]


@record
class Resume(Update[Entity]):
    """Say, before an entity is recovered, what a derived chart had added to it."""

    machine: str  # type: ignore[misc]
    stored: StoredExtension

    @property
    def id(self) -> str:
        return self.stored.id


# In lower case, so that no chart's own event can have one of these names.
Add.name, Remove.name, Resume.name = "add", "remove", "resume"
_OF_ANY_MACHINE = {cls.name: cls for cls in (Add, Remove, Resume)}


def load_input(
    charts: Mapping[str, Chart[Any, Any]], machine: str, name: str, fields: Mapping[str, Any]
) -> Input:
    """Build an input from its machine, its name, and what `plain.dump_fields` made of it."""
    events = charts[machine].events if machine in charts else ()
    others = CHANGES.get((machine, name)) or _OF_ANY_MACHINE.get(name)
    if (cls := next((event for event in events if event.name == name), others)) is None:
        raise UnknownInputError(f"{machine} has no input named {name}")
    input: Input = plain.load_fields(cls, fields)
    return input
