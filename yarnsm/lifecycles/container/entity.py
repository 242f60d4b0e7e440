"""A container, as the ResourceManager knows it."""

from __future__ import annotations

from collections.abc import Mapping
from enum import auto
from typing import TYPE_CHECKING

from attrs import define

from yarnsm import machine
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.records import Container, ContainerId, ContainerStatus, ExecutionType, Resource
from yarnsm.records.resources import MEMORY, VCORES

if TYPE_CHECKING:
    from yarnsm.lifecycles.app import App
    from yarnsm.lifecycles.node import Node


class State(machine.State):
    NEW = auto()
    RESERVED = auto()
    ALLOCATED = auto()
    ACQUIRED = auto()
    RUNNING = auto()
    COMPLETED = auto()
    EXPIRED = auto()
    RELEASED = auto()
    KILLED = auto()


# Looking a member up on its enum is slow.
_RUNNING, _OPPORTUNISTIC = State.RUNNING, ExecutionType.OPPORTUNISTIC


@define(eq=False, repr=False, kw_only=True)
class RMContainer(YarnEntity):
    """A container, as the ResourceManager knows it (Hadoop's RMContainer)."""

    machine = "container"

    id: ContainerId
    app: App
    node: Node
    allocation: Container
    confirmed_resource: Resource
    """The size that its node last vouched for, to which an unused increase rolls back."""
    creation_time: int
    finish_time: int = 0
    is_master: bool = False
    holds_resources: bool = False
    has_process: bool = False
    """Its node has reported it running, and not yet complete."""
    reserved_resource: Resource | None = None
    finished_status: ContainerStatus | None = None

    @property
    def running(self) -> bool:
        return self.state is _RUNNING

    @property
    def acquired(self) -> bool:
        """Whether its master has it, so that it may be running."""
        return self.state is _RUNNING or self.state is State.ACQUIRED

    @property
    def guaranteed(self) -> bool:
        return self.allocation.execution_type != _OPPORTUNISTIC

    def resource_seconds(self, until: int) -> Mapping[str, int]:
        """Return its resource-seconds since creation, not launch, rounded down as in Hadoop."""
        held = until - self.creation_time if until > self.creation_time else 0
        size = self.allocation.resource  # `amounts` is slower, and every container ends here
        spent = {MEMORY: size.memory * held // 1000, VCORES: size.vcores * held // 1000}
        for entry in size.custom:
            spent[entry.name] = entry.value * held // 1000
        return spent
