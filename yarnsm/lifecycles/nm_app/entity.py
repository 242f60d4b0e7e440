"""An application, as one NodeManager knows it."""

from __future__ import annotations

from enum import auto

from attrs import define, field

from yarnsm import machine
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.records import ApplicationId, ContainerId


class State(machine.State):
    NEW = auto()
    INITING = auto()
    RUNNING = auto()
    FINISHING_CONTAINERS_WAIT = auto()
    APPLICATION_RESOURCES_CLEANINGUP = auto()
    FINISHED = auto()


@define(eq=False, repr=False, kw_only=True)
class NMApp(YarnEntity):
    machine = "nm-app"

    id: ApplicationId
    user: str
    containers: dict[ContainerId, None] = field(factory=dict)
    """Those on this node that are not DONE."""
